package mapping

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rohrpost/internal/budget"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
)

var (
	severalValues = i18n.Define("several_values",
		"{source} has several different values: {values}.", "{source} hat mehrere verschiedene Werte: {values}.")
	noValue = i18n.Define("not_a_value",
		"{source} holds {text} in place of a value.", "{source} enthält {text} statt eines Werts.")
	noColumn = i18n.Define("missing_column",
		`{file} has no column "{heading}".`, `{file} hat keine Spalte „{heading}“.`)
	nothingRead = i18n.Define("nothing_read",
		"{file} has none of the values that the reader looks for.", "{file} enthält keinen der Werte, nach denen der Leser sucht.")
)

// filling writes one document's records into it.
type filling[R any] struct {
	d        *doc.Document
	file     doc.File
	locale   locale.Locale
	evidence evidence
	ofFile   locale.Evidence
	memory   *budget.Memory
	columns  bool
	asked    bool // whether the catalog has any of the mapped fields
	found    bool
}

// Fill writes records of a file into d.
func (m *Mapping[R]) Fill(ctx context.Context, d *doc.Document, file doc.File, records ...R) error {
	e := evidence{}
	m.observe(d, e, records...)
	return m.fill(ctx, d, file, records, e, budget.New(m.memory))
}

func (m *Mapping[R]) fill(ctx context.Context, d *doc.Document, file doc.File, records []R, e evidence, memory *budget.Memory) error {
	f := filling[R]{d: d, file: file, locale: m.locale, evidence: e, ofFile: e.ofFile(), columns: m.flat, memory: memory}
	for _, mapped := range m.fields {
		if declared := d.Catalog.Field(mapped.name); declared != nil {
			f.header(mapped, declared.Type, records)
		}
	}
	for _, t := range m.tables {
		if d.Catalog.Columns(t.name) == nil {
			continue
		}
		if err := f.table(t, records); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	if m.expectsValues && f.asked && !f.found && file.Role.Delivered() {
		FlagOnce(d, doc.Warning, "", nothingRead.With("file", file.Name))
	}
	if m.attachments == nil {
		return nil
	}
	return m.Enclose(ctx, d, file, m.enclosures(records))
}

// header leaves a field as it is where the file has nothing for it.
func (f *filling[R]) header(mapped field[R], t doc.Type, records []R) {
	f.expect(mapped, records)
	switch c := f.cell(mapped, t, f.localeOf("", mapped), records); {
	case c.Doubtful:
		f.d.Unreadable(doc.Ref{Field: mapped.name}, c.Reason)
	case !c.Value.IsZero():
		f.d.Set(mapped.name, c)
	}
}

// What a row and each of its cells take on their way to the targets, in the
// document, its drafts and its stored form.
const rowSize, cellSize = 2000, 800

func (f *filling[R]) table(t table[R], records []R) error {
	declared := f.d.Catalog.Columns(t.name)
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c field[R]) bool { return declared.Get(c.name) == nil })
	locales := make([]locale.Locale, len(columns))
	for i, column := range columns {
		f.expect(column, records)
		locales[i] = f.localeOf(t.rows.source, column)
	}
	for source := range slices.Chunk(t.rows.rowsOf(records), 1) {
		row := make(doc.Row, len(columns))
		for i, column := range columns {
			if c := f.cell(column, declared.Get(column.name).Type, locales[i], source); c.Doubtful || !c.Value.IsZero() {
				row[column.name] = c
			}
		}
		if len(row) == 0 {
			continue
		}
		if err := f.memory.Spend(rowSize + len(row)*cellSize); err != nil {
			return err
		}
		number := f.d.AddRow(t.name, row)
		for _, column := range columns {
			if c := row[column.name]; c.Doubtful {
				f.d.Unreadable(doc.Ref{Table: t.name, Row: number, Field: column.name}, c.Reason)
			}
		}
	}
	return nil
}

func (f *filling[R]) localeOf(rows string, mapped field[R]) locale.Locale {
	return f.locale.InColumn(f.ofFile, f.evidence[columnKey(rows, mapped.source)])
}

func (f *filling[R]) expect(mapped field[R], records []R) {
	if f.asked = true; f.columns && len(records) > 0 && mapped.Values(records[0]) == nil {
		FlagOnce(f.d, doc.Warning, "", noColumn.With("file", f.file.Name, "heading", mapped.source))
	}
}

// cell reads the one value that the records have at a place. A doubtful cell
// says why there is none.
func (f *filling[R]) cell(mapped field[R], t doc.Type, l locale.Locale, records []R) doc.Cell {
	const enough = 6 // to show that values differ
	var (
		source string
		values []doc.Value
		texts  []string
	)
	for _, record := range records {
		for _, datum := range mapped.Values(record) {
			if datum.IsBlank() {
				continue
			}
			if f.found = true; source == "" {
				source = f.file.Name + " " + mapped.Describe(record)
			}
			switch v, why := datum.Read(t, l); {
			case datum.Broken:
				return doc.Cell{Doubtful: true, Reason: noValue.With("source", source, "text", datum.Text)}
			case !why.IsZero():
				return doc.Cell{Doubtful: true, Reason: why}
			case mapped.join != "":
				texts = append(texts, v.String())
			case len(values) < enough && !slices.ContainsFunc(values, v.Equal):
				values, texts = append(values, v), append(texts, v.String())
			}
		}
	}
	switch {
	case len(texts) == 0:
		return doc.Cell{}
	case mapped.join != "":
		return doc.From(doc.TextValue(strings.Join(texts, mapped.join)), source)
	case len(values) > 1:
		return doc.Cell{Doubtful: true, Reason: severalValues.With("source", source, "values", abridge(texts))}
	}
	return doc.From(values[0], source)
}
