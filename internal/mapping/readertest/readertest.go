// Package readertest runs a reader on files, from YAML as a user would write it.
package readertest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// Kind is a reader's declaration.
type Kind = component.Kind[component.Reader]

// Env has the catalogs "order", in which documents start, and "return".
func Env(tb testing.TB) component.Env {
	tb.Helper()
	return componenttest.Env(tb,
		componenttest.Catalog(tb, "order", `{
			fields: {number: text, total: decimal, count: integer, ordered: date, sent: datetime, paid: bool, note: text},
			tables: {lines: {sku: text, quantity: decimal}}}`),
		componenttest.Catalog(tb, "return", `{fields: {number: text, refund: decimal}}`))
}

// Case is one delivery and what must come of it.
type Case struct {
	Name, Settings string
	// Files are pairs of name and content. A name may start with a role, as in index:index.json.
	Files []string
	// Want has a line for each document, as by [Summary].
	Want string
	// Fails is part of the configuration's fault or of the permanent error, if one is expected.
	Fails string
}

// Run checks each case. It also reads every document a second time, as after a
// catalog switch, which must give the same and never split again.
func Run(t *testing.T, kind Kind, cases []Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			env := Env(t)
			reader, err := componenttest.Try(t, kind, c.Settings, env)
			var documents []*doc.Document
			if err == nil {
				documents, err = Read(t, reader, Deliver(t, env, c.Files...))
			}
			if c.Fails != "" || err != nil {
				if c.Fails == "" || !strings.Contains(fmt.Sprint(err), c.Fails) {
					t.Fatalf("got the error %v, want one with %q", err, c.Fails)
				}
				return
			}
			if got := Summary(documents...); got != c.Want {
				t.Fatalf("got\n%s\nwant\n%s", got, c.Want)
			}
			for _, d := range documents {
				before := Summary(d)
				d.UseCatalog(d.Catalog)
				d.Findings = nil
				if again, err := Read(t, reader, d); err != nil || Summary(again...) != before {
					t.Errorf("a second read gave %v\n%s\nwant\n%s", err, Summary(again...), before)
				}
			}
		})
	}
}

// Deliver returns a document with files as in [Case].
func Deliver(tb testing.TB, env component.Env, files ...string) *doc.Document {
	tb.Helper()
	d := componenttest.Document(tb, env.Catalogs[0])
	for pair := range slices.Chunk(files, 2) {
		role, name, hasRole := strings.Cut(pair[0], ":")
		if !hasRole {
			role, name = string(doc.Original), role
		}
		d.File(componenttest.Deliver(tb, d, name, []byte(pair[1])).Name).Role = doc.Role(role)
	}
	return d
}

// Read returns the documents that d becomes. Any error must be permanent.
func Read(tb testing.TB, reader component.Reader, d *doc.Document) (documents []*doc.Document, err error) {
	tb.Helper()
	outcome, err := reader.Read(tb.Context(), d)
	if err == nil && outcome.Parts == nil {
		return []*doc.Document{d}, nil
	}
	if err == nil {
		for part, problem := range outcome.Parts {
			documents, err = append(documents, part), problem
		}
	}
	if err != nil && fault.ClassOf(err) != fault.ClassPermanent {
		tb.Fatalf("the error is not permanent: %v", err)
	}
	return documents, err
}

// Summary spells each document as its values, its findings as !code, and its
// attachments and PDF files as +name.
func Summary(documents ...*doc.Document) string {
	lines := make([]string, len(documents))
	for i, d := range documents {
		var words, codes []string
		for ref := range d.Cells() {
			if v := d.At(ref).Value; !v.IsZero() {
				words = append(words, ref.String()+"="+v.String())
			}
		}
		for _, f := range d.Findings {
			codes = append(codes, "!"+string(f.Message.Code))
		}
		words = append(words, slices.Sorted(slices.Values(codes))...)
		for _, f := range d.Files {
			if f.Role == doc.Attachment || strings.HasSuffix(f.Name, ".pdf") {
				words = append(words, "+"+f.Name)
			}
		}
		lines[i] = strings.Join(words, " ")
	}
	return strings.Join(lines, "\n")
}

// Linear times a reader on a file of some rows and on one of a hundred times as
// many. Their ns/row should be alike.
func Linear(b *testing.B, kind Kind, settings, name string, file func(rows int) string) {
	for _, rows := range []int{100, 10_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			env := Env(b)
			reader, d := componenttest.Build(b, kind, settings, env), Deliver(b, env, name, file(rows))
			for b.Loop() {
				documents, err := Read(b, reader, d.Clone())
				if err != nil || max(len(documents), len(documents[0].Tables["lines"])) != rows {
					b.Fatalf("got %d documents and %v", len(documents), err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}

// Repeat joins rows in which each # is the row's number.
func Repeat(rows int, row, between string) string {
	texts := make([]string, rows)
	for i := range texts {
		texts[i] = strings.ReplaceAll(row, "#", fmt.Sprint(i+1))
	}
	return strings.Join(texts, between)
}

// ZIP packs pairs of name and content.
func ZIP(tb testing.TB, files ...string) string { return pack(tb, zip.Deflate, files) }

// StoredZIP is [ZIP] without compression, which is much faster.
func StoredZIP(tb testing.TB, files ...string) string { return pack(tb, zip.Store, files) }

func pack(tb testing.TB, method uint16, files []string) string {
	tb.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for pair := range slices.Chunk(files, 2) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		if err == nil {
			_, err = entry.Write([]byte(pair[1]))
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return packed.String()
}
