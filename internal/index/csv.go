package index

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/sheet"
)

type csvFormat struct{ Config }

func newCSV(config Config) csvFormat {
	if config.Delimiter == 0 {
		config.Delimiter = ','
		if config.Locale.HasDecimalComma() {
			config.Delimiter = ';'
		}
	}
	return csvFormat{config}
}

// write gives a line of headings, then a line for each table row with the header
// fields repeated, or one line if there are no rows.
func (f csvFormat) write(_ context.Context, w io.Writer, d *doc.Document) error {
	catalog := cmp.Or(d.Catalog, &doc.Catalog{})
	tables := slices.DeleteFunc(slices.Clone(catalog.Tables), func(t doc.Table) bool {
		return f.Tables != nil && !slices.Contains(f.Tables, t.Name)
	})
	headings, starts := catalog.Fields.Names(), make([]int, len(tables))
	for i, table := range tables {
		starts[i] = len(headings)
		for _, column := range table.Columns {
			headings = append(headings, table.Name+"."+column.Name)
		}
	}
	header := make([]string, len(headings))
	f.fill(header, catalog.Fields, d.Fields)

	var out bytes.Buffer
	f.line(&out, headings)
	empty := out.Len()
	for i, table := range tables {
		for _, row := range d.Tables[table.Name] {
			cells := slices.Clone(header)
			f.fill(cells[starts[i]:], table.Columns, row)
			f.line(&out, cells)
		}
	}
	if out.Len() == empty {
		f.line(&out, header)
	}
	return f.Encoding.Write(w, out.Bytes())
}

func (f csvFormat) fill(cells []string, fields doc.Fields, row doc.Row) {
	for i, field := range fields {
		if cells[i] = f.Locale.Plain(row[field.Name].Value); field.Type == doc.Text {
			cells[i] = sheet.Guard(cells[i])
		}
	}
}

func (f csvFormat) line(out *bytes.Buffer, cells []string) {
	for i, cell := range cells {
		if i > 0 {
			out.WriteByte(byte(f.Delimiter))
		}
		out.WriteString(quoteCSV(cell, f.Delimiter))
	}
	out.WriteString("\r\n")
}

// quoteCSV also quotes for the delimiters that a spreadsheet might assume in
// place of ours, lest it find a formula in the middle of a cell.
func quoteCSV(cell string, delimiter sheet.Delimiter) string {
	hidesFormula := strings.Contains(cell, ",") && strings.ContainsAny(cell[1:], "=+-@")
	if !hidesFormula && !strings.ContainsAny(cell, "\"\r\n\t;"+string(rune(delimiter))) && cell == strings.TrimSpace(cell) {
		return cell
	}
	return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
}
