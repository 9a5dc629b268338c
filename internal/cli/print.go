package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// printJSON writes one value on one line.
func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// systemLanguage is the language that the environment asks for.
func systemLanguage() i18n.Language {
	tag, _, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), ".")
	return i18n.Match(tag)
}

// plain keeps a document's text from steering the terminal or breaking a line.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// table prints aligned columns of plain text.
type table struct {
	out     io.Writer
	indent  string
	columns *tabwriter.Writer
	aligned bytes.Buffer
}

func newTable(w io.Writer, indent string) *table {
	t := &table{out: w, indent: indent}
	t.columns = tabwriter.NewWriter(&t.aligned, 0, 0, 2, ' ', 0)
	return t
}

func (t *table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = plain(cell)
	}
	fmt.Fprintln(t.columns, t.indent+strings.Join(cells, "\t"))
}

// flush prints the rows so far. Those that follow are aligned afresh.
func (t *table) flush() {
	_ = t.columns.Flush() // into memory
	var trimmed []byte
	for line := range bytes.Lines(t.aligned.Bytes()) {
		trimmed = append(append(trimmed, bytes.TrimRight(line, " \n")...), '\n')
	}
	t.aligned.Reset()
	_, _ = t.out.Write(trimmed) // a closed pipe ends the process by itself
}

const (
	widestValue = 48
	mostRows    = 20
)

// printDocument shows each value and where it came from, then findings and files.
func printDocument(w io.Writer, r *store.Record) {
	d := r.Shown()
	view := r.View(i18n.English)
	fmt.Fprintf(w, "%s: %s (scenario %s", plain(d.Input), d.State, d.Scenario)
	if view.Catalog != "" {
		fmt.Fprintf(w, ", catalog %s", view.Catalog)
	}
	fmt.Fprintln(w, ")")
	if view.Reason != "" {
		fmt.Fprintf(w, "  %s\n", plain(view.Reason))
	}
	printFields(w, d, view)
	for _, rows := range view.Tables {
		printRows(w, rows.Name, rows.Value)
	}
	t := newTable(w, "  ")
	for _, f := range view.Findings {
		if f.Override.By != "" {
			f.Message += fmt.Sprintf(" (passed by %s: %s)", f.Override.By, f.Override.Reason)
		}
		t.row(string(f.Level), f.Code, cmp.Or(f.Field, "-"), f.Message)
	}
	t.flush()
	for _, f := range view.Files {
		t.row("file", f.Name, string(f.Role), f.Media, humanize.Bytes(uint64(f.Size)))
	}
	t.flush()
}

func printFields(w io.Writer, d *doc.Document, view doc.View) {
	t := newTable(w, "  ")
	var empty []string
	for _, field := range view.Fields {
		cell := d.Fields[field.Name]
		origin := ""
		if !cell.Reason.IsZero() {
			origin = cell.Reason.String()
		}
		if cell.Place.Page > 0 {
			origin = fmt.Sprintf("page %d: %s", cell.Place.Page, origin)
		}
		if cell.Doubtful && !cell.Confirmed {
			origin = "DOUBTFUL: " + origin
		}
		if field.Value.IsZero() && !cell.Doubtful {
			empty = append(empty, field.Name)
			continue
		}
		t.row(field.Name, cmp.Or(shorten(field.Value.String(), widestValue), "-"), origin)
	}
	t.flush()
	if len(empty) > 0 {
		fmt.Fprintf(w, "  empty: %s\n", strings.Join(empty, ", "))
	}
}

func printRows(w io.Writer, name string, rows doc.TableView) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "  %s:\n", name)
	t := newTable(w, "    ")
	for i, row := range rows[:min(len(rows), mostRows)] {
		var names, values []string
		for _, cell := range row {
			names, values = append(names, cell.Name), append(values, cmp.Or(shorten(cell.Value.String(), widestValue), "-"))
		}
		if i == 0 {
			t.row(names...)
		}
		t.row(values...)
	}
	if t.flush(); len(rows) > mostRows {
		fmt.Fprintf(w, "    and %d more rows\n", len(rows)-mostRows)
	}
}

// describeStates spells counts as "3 done, 1 failed".
func describeStates(counts map[doc.State]int) string {
	var parts []string
	for _, state := range doc.States {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no documents")
}
