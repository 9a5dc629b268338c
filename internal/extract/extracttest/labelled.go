package extracttest

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Labelled is the description of a document with its true values.
type Labelled struct {
	Name, Pages string
	Fields      map[string]string
}

// ReadLabelled reads a txtar archive whose files start with a line such as
// "invoice_number=17|gross_total=119.00".
func ReadLabelled(tb testing.TB, path string) []Labelled {
	tb.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	var all []Labelled
	for _, file := range archive.Files {
		truth, pages, _ := strings.Cut(string(file.Data), "\n")
		fields := map[string]string{}
		for pair := range strings.SplitSeq(truth, "|") {
			field, value, _ := strings.Cut(pair, "=")
			fields[field] = value
		}
		all = append(all, Labelled{file.Name, pages, fields})
	}
	return all
}
