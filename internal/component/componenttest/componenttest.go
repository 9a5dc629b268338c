// Package componenttest builds components from YAML, as a user would, and holds
// the conformance suites that all components of one contract pass.
package componenttest

import (
	"io"
	"log/slog"
	"os"
	"testing"
	"time"
	"uuid"

	"rohrpost/internal/blob"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// Env returns surroundings with an empty folder, the default limits and a
// memory of their own.
func Env(tb testing.TB, catalogs ...*doc.Catalog) component.Env {
	tb.Helper()
	return component.Env{
		Dir: tb.TempDir(), Scenario: "test", Phase: component.Steps, Catalogs: catalogs,
		Limits: spec.Defaults[doc.Limits](), Memory: &component.Scratch{}, Log: slog.New(slog.DiscardHandler),
		ReadFile: func(path spec.Path) ([]byte, error) { return os.ReadFile(string(path)) },
	}
}

// Try builds a component and returns the faults in its settings.
func Try[C any](tb testing.TB, kind component.Kind[C], settings string, env component.Env) (C, error) {
	tb.Helper()
	built, err := kind.Build(parse(tb, settings), env)
	if closer, ok := any(built).(io.Closer); ok && err == nil {
		tb.Cleanup(func() { _ = closer.Close() })
	}
	return built, err
}

// Build builds a component from settings that must be sound.
func Build[C any](tb testing.TB, kind component.Kind[C], settings string, env component.Env) C {
	tb.Helper()
	built, err := Try(tb, kind, settings, env)
	if err != nil {
		tb.Fatalf("build %s: %v", kind.Name, err)
	}
	return built
}

// Catalog reads a catalog from its fields and tables, as in
// "{fields: {total: decimal}, tables: {lines: {sku: text}}}".
func Catalog(tb testing.TB, name, declaration string) *doc.Catalog {
	tb.Helper()
	var layout doc.Layout
	if err := (spec.Decoder{}).Decode(parse(tb, declaration), &layout).Err(); err != nil {
		tb.Fatalf("catalog %s: %v", name, err)
	}
	return layout.Catalog(name, nil)
}

// Document returns a document in the catalog, which may be nil, with real storage
// and no files.
func Document(tb testing.TB, catalog *doc.Catalog) *doc.Document {
	tb.Helper()
	storage := blob.Open(tb.TempDir()).NewWriter()
	tb.Cleanup(func() { _ = storage.Close() })
	id := uuid.New().String()
	d := &doc.Document{ID: id, Batch: id, Scenario: "test", State: doc.Running, Created: time.Now(), Storage: storage}
	d.UseCatalog(catalog)
	return d
}

// Deliver adds an original to d.
func Deliver(tb testing.TB, d *doc.Document, name string, content []byte) doc.File {
	tb.Helper()
	f, err := d.AddFile(tb.Context(), doc.File{Name: name, Role: doc.Original}, doc.Bytes(content))
	if err != nil {
		tb.Fatal(err)
	}
	if d.Input == "" {
		d.Input = name
	}
	return f
}

func parse(tb testing.TB, text string) *spec.Node {
	tb.Helper()
	node, err := spec.Parse([]byte(text))
	if err != nil {
		tb.Fatalf("parse %q: %v", text, err)
	}
	return node
}
