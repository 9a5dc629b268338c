package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"rohrpost/internal/child"
	"rohrpost/internal/fault"
)

// compiled is PDFium as machine code. Compiling takes seconds, so the result is
// cached on disk, and processes that start together wait for the first.
var compiled = sync.OnceValues(func() (pool pdfium.Pool, err error) {
	child.SetUp(func() { pool, err = compileCached() })
	return pool, err
})

func compileCached() (pdfium.Pool, error) {
	if dir, err := cacheDir(); err == nil {
		lock := flock.New(filepath.Join(dir, "lock"))
		_ = lock.Lock() // without it, work is merely done twice
		defer func() { _ = lock.Unlock() }()
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "code")); err == nil {
			if pool, err := compile(cache); err == nil {
				return pool, nil
			}
			_ = os.RemoveAll(filepath.Join(dir, "code")) // the next process makes it afresh
		}
	}
	return compile(nil)
}

func cacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "rohrpost", "pdfium")
	return dir, os.MkdirAll(dir, 0o700)
}

func compile(cache wazero.CompilationCache) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxIdle:  1,
		MaxTotal: -1,
		FSConfig: wazero.NewFSConfig(), // nothing is mounted
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCompilationCache(cache).
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
}

// spare is an instance of PDFium that the last document left in good order.
var spare pdfium.Pdfium

// Rest gives back the memory that PDFium has grown to.
func Rest() {
	if spare != nil {
		_ = spare.Close()
		spare = nil
	}
}

// session is a document in PDFium. After the first error, every call is skipped.
type session struct {
	pdfium.Pdfium

	document references.FPDF_DOCUMENT
	err      error
}

// call makes one call to PDFium, and gives the zero answer once the session has failed.
func call[Request, Answer any](s *session, function func(*Request) (*Answer, error), request Request) (zero Answer) {
	if s.err != nil {
		return zero
	}
	answer, err := function(&request)
	if err != nil {
		s.err = err
		return zero
	}
	return *answer
}

func (d *Document) session() (*session, error) {
	if d.drawn != nil && d.drawn.err == nil {
		return d.drawn, nil
	}
	d.Close()
	s := &session{}
	if s.Pdfium, spare = spare, nil; s.Pdfium == nil {
		pool, err := compiled()
		if err == nil {
			s.Pdfium, err = pool.GetInstanceWithContext(context.Background())
		}
		if err != nil {
			return nil, fault.Unavailable(fmt.Errorf("start PDFium: %w", err), 0)
		}
	}
	d.drawn = s
	whole := io.NewSectionReader(d.r, 0, d.r.Size())
	s.document = call(s, s.OpenDocument, requests.OpenDocument{FileReader: whole, FileReaderSize: whole.Size()}).Document
	return s, s.failure()
}

// failure words the session's error for people.
func (s *session) failure() error {
	switch {
	case s.err == nil:
		return nil
	case errors.Is(s.err, pdfiumerrors.ErrPassword):
		return fault.Permanentf("the PDF needs a password")
	case errors.Is(s.err, pdfiumerrors.ErrSecurity):
		return fault.Permanentf("the PDF is encrypted for a certificate or a rights server")
	case errors.Is(s.err, pdfiumerrors.ErrFormat):
		return damaged(errors.New("its structure cannot be read"))
	case errors.Is(s.err, pdfiumerrors.ErrPage):
		return damaged(errors.New("a page cannot be loaded"))
	}
	cause, _, _ := strings.Cut(s.err.Error(), "\n") // a stack trace follows
	return damaged(errors.New(cause))
}

func (s *session) close() {
	call(s, s.FPDF_CloseDocument, requests.FPDF_CloseDocument{Document: s.document})
	if Rest(); s.err == nil {
		spare = s.Pdfium
	} else {
		_ = s.Kill() // a trap may have left its memory in any state
	}
}

// cleanCopy writes the document afresh, without encryption.
func (s *session) cleanCopy() ([]byte, error) {
	var clean bytes.Buffer
	call(s, s.FPDF_SaveAsCopy, requests.FPDF_SaveAsCopy{Document: s.document, Flags: requests.SaveFlagRemoveSecurity, FileWriter: &clean})
	return clean.Bytes(), s.err
}

// withPage loads a page for use. Form fields and stamps become part of its content,
// in memory only, so that they are read and drawn like the rest.
func (d *Document) withPage(number int, use func(*session, requests.Page)) error {
	var annotated, undressed bool
	if err := d.sound(func() { annotated, undressed = d.annotated(d.pages[number-1]), d.needsDressing(d.pages[number-1]) }); err != nil {
		return err
	}
	s, err := d.session()
	if err != nil {
		return err
	}
	load := func(use func(*session, requests.Page)) {
		loaded := call(s, s.FPDF_LoadPage, requests.FPDF_LoadPage{Document: s.document, Index: number - 1}).Page
		use(s, requests.Page{ByReference: &loaded})
		call(s, s.FPDF_ClosePage, requests.FPDF_ClosePage{Page: loaded})
	}
	if annotated {
		load(func(s *session, p requests.Page) {
			if undressed {
				s.dressFields(p)
			}
			call(s, s.FPDFPage_Flatten, requests.FPDFPage_Flatten{Page: p})
		})
	}
	load(use)
	return s.failure()
}
