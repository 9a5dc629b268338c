package doc

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"syscall"
)

// Role is how a file came to be among a document's files.
type Role string

// The roles of files.
const (
	Original   Role = "original"   // as it was delivered; never changed
	Attachment Role = "attachment" // taken whole out of a mail, an archive or a PDF
	Aside      Role = "aside"      // an attachment that is no document, such as a logo or a signature
	Index      Role = "index"      // the index.json that we add to a delivery
	Generated  Role = "generated"  // made by a step or a script
	Converted  Role = "converted"  // made by a converter from its Parent
	Working    Role = "working"    // needed only until the document is finished
)

// Roles lists all roles.
var Roles = []Role{Original, Attachment, Aside, Index, Generated, Converted, Working}

// Delivered reports whether the bytes came from outside.
func (r Role) Delivered() bool { return r == Original || r == Attachment || r == Aside }

// File is one of a document's files. Its content never changes.
type File struct {
	Content

	Name   string `json:"name"` // unique in its document, whatever the letter case, and never a path
	Role   Role   `json:"role"`
	Parent string `json:"parent,omitzero"` // the file that it was taken from or made of
	// Spent is set on a file that later readers, steps and converters pass over,
	// because other files of the document stand in for it: a container that was
	// unpacked, or a stack that was split.
	Spent bool `json:"spent,omitzero"`
}

// Stem is the name without its extension.
func (f File) Stem() string { return strings.TrimSuffix(f.Name, path.Ext(f.Name)) }

// Content is stored bytes. Any number of files and documents may share it.
type Content struct {
	Blob   string `json:"blob"`
	Offset int64  `json:"offset,omitzero"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	Media  string `json:"media"` // the media type, by content; see package media
}

// Storage holds the content of files. It is safe for concurrent use.
type Storage interface {
	// Put stores what write produces. The name only helps to tell its media type.
	Put(ctx context.Context, name string, write func(io.Writer) error) (Content, error)
	// Locate says where on this machine the content can be read.
	Locate(ctx context.Context, c Content) (Span, error)
}

// Span is a stretch of a local file. It can be handed to a child process.
type Span struct {
	Path         string
	Offset, Size int64
}

// Reader reads the content of one file.
type Reader struct {
	*io.SectionReader
	io.Closer
}

// Open opens the span for reading.
func (s Span) Open() (Reader, error) {
	// O_NONBLOCK means nothing to a regular file, but spares Go four calls to set and clear it.
	file, err := os.OpenFile(s.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Reader{}, err
	}
	return Reader{io.NewSectionReader(file, s.Offset, s.Size), file}, nil
}

// Open opens one of the document's files for reading.
func (d *Document) Open(ctx context.Context, f File) (Reader, error) {
	span, err := d.Storage.Locate(ctx, f.Content)
	if err != nil {
		return Reader{}, fmt.Errorf("open %s: %w", f.Name, err)
	}
	return span.Open()
}

// ReadFile returns a file's whole content, for formats that cannot be streamed.
func (d *Document) ReadFile(ctx context.Context, f File) ([]byte, error) {
	r, err := d.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, f.Size)
	_, err = io.ReadFull(r, data)
	return data, err
}

// Bytes writes data, for [Document.AddFile].
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Copy writes all of r, for [Document.AddFile].
func Copy(r io.Reader) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	}
}
