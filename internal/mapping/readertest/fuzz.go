package readertest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/media"
)

// Fuzz wants every file to be read or refused for good.
func Fuzz(f *testing.F, kind Kind, settings, name string, seeds ...string) {
	FuzzWithin(f, kind, settings, name, func(_ testing.TB, content string) string { return content }, seeds...)
}

// FuzzWithin is [Fuzz] for what pack makes a file of.
func FuzzWithin(f *testing.F, kind Kind, settings, name string, pack func(testing.TB, string) string, seeds ...string) {
	env := Env(f)
	reader, deliver := componenttest.Build(f, kind, settings, env), Quick(f, env)
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		documents, err := Read(t, reader, deliver(t, name, pack(t, content)))
		if (err == nil) == (len(documents) == 0) {
			t.Errorf("got %d documents and %v", len(documents), err)
		}
	})
}

// Quick returns a [Deliver] for one file that is fast enough for fuzzing. Each
// document takes over the storage of the one before.
func Quick(tb testing.TB, env component.Env) func(tb testing.TB, name, content string) *doc.Document {
	tb.Helper()
	file, err := os.Create(filepath.Join(tb.TempDir(), "files"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = file.Close() })
	return func(tb testing.TB, name, content string) *doc.Document {
		d := &doc.Document{Storage: &oneFile{file: file}}
		d.UseCatalog(env.Catalogs[0])
		componenttest.Deliver(tb, d, name, []byte(content))
		return d
	}
}

// oneFile stores all contents one after the other.
type oneFile struct {
	file *os.File
	end  int64
}

func (s *oneFile) Put(_ context.Context, name string, write func(io.Writer) error) (doc.Content, error) {
	var buffer bytes.Buffer
	if err := write(&buffer); err != nil {
		return doc.Content{}, err
	}
	data := buffer.Bytes()
	c := doc.Content{Offset: s.end, Size: int64(len(data)), SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), Media: media.Detect(name, data)}
	s.end += c.Size
	_, err := s.file.WriteAt(data, c.Offset)
	return c, err
}

func (s *oneFile) Locate(_ context.Context, c doc.Content) (doc.Span, error) {
	return doc.Span{Path: s.file.Name(), Offset: c.Offset, Size: c.Size}, nil
}
