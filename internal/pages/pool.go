// Package pages does PDF and OCR work in child processes of the same binary, so
// that one bad file costs one document. Long documents are worked on page by
// page, on all cores, and take turns with the others.
package pages

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"rohrpost/internal/child"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/media"
	"rohrpost/internal/parallel"
	"rohrpost/internal/pdf/object"
)

// Pool starts its processes when they are first needed.
type Pool struct {
	children *child.Pool
}

// NewPool returns a pool with no processes yet.
func NewPool() *Pool { return &Pool{child.NewPool(runtime.GOMAXPROCS(0))} }

// Close ends the processes.
func (p *Pool) Close() error {
	p.children.Close()
	return nil
}

// ServeIfChild never returns in a process that a pool started. Call it first
// thing in main, and in the TestMain of tests that use a pool.
func ServeIfChild() {
	if child.Is() {
		registerValues()
		child.Serve(rest, listEmbedded, copyEmbedded, countPages, readPages, inspectPage, renderPage, takeSheet, findScan)
	}
}

var registerValues = sync.OnceFunc(object.RegisterGob)

// Work is the pool at the service of one document. Its errors name the file.
type Work struct {
	children *child.Pool
	d        *doc.Document
	limits   doc.Limits
}

// For returns the means to work on d's files, at d's priority.
func (p *Pool) For(d *doc.Document, limits doc.Limits) Work {
	registerValues()
	return Work{p.children, d, limits}
}

// Has reports whether a file is of a kind that has pages.
func Has(f doc.File) bool {
	return slices.Contains([]string{media.PDF, media.TIFF, media.JPEG, media.PNG}, f.Media)
}

// Files returns the chosen inputs that have pages. One that was converted from
// another of them is left out, since its pages are the same.
func Files(d *doc.Document, chosen doc.Selection) []doc.File {
	all := slices.DeleteFunc(chosen.Inputs(d.Files), func(f doc.File) bool { return !Has(f) })
	return slices.DeleteFunc(slices.Clone(all), func(f doc.File) bool {
		return f.Role == doc.Converted && slices.ContainsFunc(all, func(source doc.File) bool { return source.Name == f.Parent })
	})
}

// input is a file, and perhaps one of its pages, as a child is told of it.
type input struct {
	Span   doc.Span
	PDF    bool
	Limits doc.Limits
	Number int
}

// task is the argument of a function in a child.
type task[Options any] struct {
	Input   input
	Options Options
}

// function declares what a child does with an open file.
func function[Options, Out any](name string, run func(source, int, Options, io.Writer) (Out, error)) child.Func[task[Options], Out] {
	return child.Func[task[Options], Out]{Name: name, Run: func(t task[Options], stream io.Writer) (out Out, err error) {
		file, err := open(t.Input)
		if err != nil {
			return out, err
		}
		return run(file, t.Input.Number, t.Options, stream)
	}}
}

// place is a page of a file, or with the number 0 the file as a whole.
type place struct {
	file   doc.File
	number int
}

// onPage is [call] for a page of the document.
func onPage[Options, Out any](ctx context.Context, w Work, f child.Func[task[Options], Out], page doc.Page, options Options, stream io.Writer) (out Out, err error) {
	file := w.d.File(page.File)
	if file == nil {
		return out, fault.Permanentf("the document has no file %q", page.File)
	}
	return call(ctx, w, f, place{*file, page.Number}, options, stream)
}

// call runs a function in a child.
func call[Options, Out any](ctx context.Context, w Work, f child.Func[task[Options], Out], at place, options Options, stream io.Writer) (out Out, err error) {
	span, err := w.d.Storage.Locate(ctx, at.file.Content)
	if err == nil {
		terms := child.Terms{Priority: int(w.d.Priority), Time: w.limits.PageTime, Memory: w.limits.PageMemory}
		out, err = f.Call(ctx, w.children, terms, task[Options]{input{span, at.file.Media == media.PDF, w.limits, at.number}, options}, stream)
	}
	switch {
	case err == nil:
		return out, nil
	case at.number == 0:
		return out, fmt.Errorf("%s: %w", at.file.Name, err)
	}
	return out, fmt.Errorf("%s, page %d: %w", at.file.Name, at.number, err)
}

// inOrder makes count things on all cores and uses them in order. Only a few are
// under way at any time, which bounds memory and lets other documents in between.
func inOrder[T any](ctx context.Context, w Work, count int, produce func(context.Context, int) (T, error), use func(int, T) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	for i, made := range parallel.InOrder(ctx, numbers, w.children.Size()+2, func(i int) T {
		made, err := produce(ctx, i)
		if err != nil {
			fail(err)
		}
		return made
	}) {
		if ctx.Err() != nil {
			break
		}
		if err := use(i, made); err != nil {
			fail(err)
		}
	}
	return context.Cause(ctx)
}
