package mapping

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"rohrpost/internal/budget"
	"rohrpost/internal/component"
	"rohrpost/internal/locale"
	"rohrpost/internal/sheet"
)

// SheetConfig is the settings that the CSV and Excel readers share.
type SheetConfig struct {
	Config

	Headings bool `yaml:"headings" default:"true" doc:"Whether the file has a row of headings. Columns can always be named by number, as \"#1\"."`
}

// NewSheet returns a reader whose records are rows and whose paths are headings.
func NewSheet(config SheetConfig, env component.Env, traits Traits, options sheet.Options) (component.Reader, error) {
	traits.Lists, traits.Columns = true, true
	options.NoHeadings, options.OneSheet, options.Limits = !config.Headings, true, env.Limits
	return newReader(config.Config, env, traits, &sheetFormat{options})
}

type sheetFormat struct{ options sheet.Options }

func (f *sheetFormat) Compile(name string) (Path[sheet.Row], error) {
	if f.options.NoHeadings && new(sheet.Head).Columns(name) == nil {
		return nil, fmt.Errorf(`a file without headings has no column %q; give its number, as "#1"`, name)
	}
	if !slices.Contains(f.options.Want, name) {
		f.options.Want = append(f.options.Want, name)
	}
	return heading(name), nil
}

func (f *sheetFormat) Records(file *io.SectionReader, memory *budget.Memory) iter.Seq2[sheet.Row, error] {
	return sheet.WithoutTotals(func(yield func(sheet.Row, error) bool) {
		options := f.options
		options.Memory, memory = memory, nil // a second pass, for the totals, holds the same texts
		sheet.Rows(file, options)(yield)
	})
}

func (*sheetFormat) Size(row sheet.Row) int {
	const perCell = 80
	size := perCell * (1 + len(row.Cells))
	for _, cell := range row.Cells {
		size += len(cell.Text)
	}
	return size
}

func (f *sheetFormat) Resume(rows []sheet.Row) ([]sheet.Row, bool) {
	head := rows[0].Head
	if f.options.Sheet != "" {
		return rows, head.Sheet.Is(f.options.Sheet)
	}
	return rows, head.Sheet.Name == "" || slices.ContainsFunc(f.options.Want, func(name string) bool { return head.Columns(name) != nil })
}

type heading string

func (h heading) Values(row sheet.Row) []locale.Datum { return row.Get(string(h)) }

func (heading) Rows(sheet.Row) []sheet.Row { return nil }

func (h heading) Describe(row sheet.Row) string {
	return "row " + strconv.Itoa(row.Number) + ", " + string(h)
}
