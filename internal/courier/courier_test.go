package courier

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const content = "the result"

// stage is a courier with one file to send, and a server that says what a test wants.
type stage struct {
	*testing.T
	Options

	root  string
	state *State
	batch wire.Batch
	// interfere may answer in the server's place.
	interfere func(http.ResponseWriter, *http.Request) bool
	confirmed atomic.Int64
}

func newStage(t *testing.T, batch wire.Batch) *stage {
	s := &stage{T: t, root: t.TempDir(), batch: batch, interfere: func(http.ResponseWriter, *http.Request) bool { return false }}
	s.batch.ID = "b"
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.Options = Options{
		Server: server.URL, Scenario: "s", In: filepath.Join(s.root, "in"), Out: filepath.Join(s.root, "deep", "down", "out"), Roles: Roles, Once: true,
		IterationTimeout: time.Hour, OtherStageTimeout: time.Millisecond, VerificationTimeout: time.Hour, Links: io.Discard, Log: slog.New(slog.DiscardHandler),
	}
	s.check(os.Mkdir(s.In, 0o755))
	s.check(os.MkdirAll(s.Out, 0o755))
	s.check(os.WriteFile(filepath.Join(s.In, "a.txt"), []byte("text"), 0o644))
	var err error
	s.state, err = Open(t.Context(), t.TempDir(), s.Log)
	s.check(err)
	t.Cleanup(func() { s.check(s.state.Close()) })
	return s
}

func (s *stage) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	var answer any = s.batch
	switch path := r.URL.EscapedPath(); {
	case s.interfere(w, r):
		return
	case strings.Contains(path, "/files/"):
		fmt.Fprint(w, content)
		return
	case strings.HasSuffix(path, "/me"):
		answer = wire.Caller{Role: "sender", Scenarios: []string{"s"}, FileSize: 1000}
	case strings.HasSuffix(path, "/fetched"):
		s.confirmed.Add(1)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *stage) run() Status {
	s.Helper()
	_, err := Run(s.Context(), s.state, s.Options)
	s.check(err)
	status, err := s.state.Status(s.Context())
	s.check(err)
	return status
}

// wantFiles names all that is below the root and not hidden.
func (s *stage) wantFiles(want ...string) {
	s.Helper()
	var got []string
	s.check(fs.WalkDir(os.DirFS(s.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, "deep/down/out/.") {
			got = append(got, strings.TrimPrefix(path, "deep/down/"))
		}
		return err
	}))
	if !slices.Equal(got, want) {
		s.Errorf("the files are %q, want %q", got, want)
	}
}

func finished(id string, names ...string) wire.Document {
	d := wire.Document{ID: id, State: doc.Done, Unfetched: true}
	for _, name := range names {
		d.Files = append(d.Files, doc.FileView{Name: name, Role: doc.Original, Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content)))})
	}
	return d
}

func TestTheServersNamesStayInTheFolder(t *testing.T) {
	s := newStage(t, wire.Batch{Stage: doc.StageProcessed, Documents: []wire.Document{
		finished("../../../up", "../../x.txt"), finished("2", `..\..\y.txt`, `z.\..\..\w`), finished("3", ".."), finished("4", "CON.txt"),
	}})
	s.run()
	s.wantFiles("out/_", "out/_._.._x.index.json", "out/_._.._x.txt", "out/_._.._y._w", "out/_._.._y.index.json", "out/_._.._y.txt",
		"out/_.index.json", "out/_CON.index.json", "out/_CON.txt")
}

func TestAnExceptionStillSavesWhatIsFinishedAndARetryOnlyTheRest(t *testing.T) {
	failed, merged, record := finished("2", "b.txt"), finished("3", "c.txt"), finished("4", "all.csv")
	failed.State, merged.MergedInto, record.Input = doc.Failed, "1", "all.csv #7"
	s := newStage(t, wire.Batch{Stage: doc.StageExceptions, Reason: "the ERP said no", Documents: []wire.Document{finished("1", "a.txt"), failed, merged, record}})
	if exceptions := s.run().Exceptions; len(exceptions) != 1 || exceptions[0].Note != "the ERP said no" {
		t.Errorf("the exceptions are %+v", exceptions)
	}
	s.wantFiles("out/a.index.json", "out/a.txt", "out/all-7.index.json")

	s.batch.Stage, s.batch.Documents[1].State = doc.StageProcessed, doc.Done
	_, err := s.state.Retry(t.Context(), "a.txt")
	s.check(err)
	if exceptions := s.run().Exceptions; len(exceptions) != 0 {
		t.Errorf("the exceptions are %+v", exceptions)
	}
	s.wantFiles("out/a.index.json", "out/a.txt", "out/all-7.index.json", "out/b.index.json", "out/b.txt")
}

func TestAChangedResultIsNeitherSavedNorConfirmed(t *testing.T) {
	changed := finished("1", "a.txt")
	changed.Files[0].SHA256 = strings.Repeat("0", 64)
	s := newStage(t, wire.Batch{Stage: doc.StageProcessed, Documents: []wire.Document{changed}})
	if exceptions := s.run().Exceptions; len(exceptions) != 1 || exceptions[0].Queue != FetcherQueue || s.confirmed.Load() > 0 {
		t.Errorf("the exceptions are %+v, after %d confirmations", exceptions, s.confirmed.Load())
	}
	s.wantFiles()
}

func TestAProxysAnswerIsNotTakenForTheServers(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
	}{{200, "<html>Please sign in</html>"}, {200, "{}"}, {404, "not found"}, {502, ""}} {
		s := newStage(t, wire.Batch{Stage: doc.StageProcessed, Documents: []wire.Document{finished("1", "a.txt")}})
		ctx, cancel := context.WithCancel(t.Context())
		var uploads atomic.Int64
		s.interfere = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodPost || ctx.Err() != nil {
				return false
			}
			if uploads.Add(1) == 2 {
				cancel()
			}
			http.Error(w, c.body, c.status)
			return true
		}
		if _, err := Run(ctx, s.state, s.Options); err == nil {
			t.Errorf("%v passed for success", c)
		}
		s.wantFiles("in/a.txt")
		s.run()
		s.wantFiles("out/a.index.json", "out/a.txt")
		cancel()
	}
}

func TestOnlyWebLinksAreOpened(t *testing.T) {
	s := newStage(t, wire.Batch{Stage: doc.StageVerification, VerificationURL: "--help", Documents: []wire.Document{
		{VerificationURL: "file:///notes.txt"}, {VerificationURL: "https://post.example.com/verify/2"}, {VerificationURL: "https://post.example.com/verify/3"},
	}})
	var opened []string
	s.Browse = func(url string) error {
		opened = append(opened, url)
		return nil
	}
	if open := s.run().Queues[VerifierQueue].Open; len(open) != 1 || open[0].Status != store.ItemOpen || !slices.Equal(opened, []string{"https://post.example.com/verify/2"}) {
		t.Errorf("%v was opened for %+v", opened, open)
	}
}
