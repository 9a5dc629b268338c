// Package doc is the vocabulary that all other packages share: a document with
// its files, fields, pages and findings, and the catalog that types its fields.
package doc

import (
	"maps"
	"slices"
	"time"

	"rohrpost/internal/i18n"
)

// Document is files plus fields. One goroutine works on it at a time. Its JSON
// is the stored form; users see a [View].
type Document struct {
	ID       string    `json:"-"`
	Batch    string    `json:"-"`
	Input    string    `json:"-"` // what it arrived as, such as a file name or a subject
	Scenario string    `json:"-"`
	State    State     `json:"-"`
	Priority Priority  `json:"-"`
	Created  time.Time `json:"-"`
	Catalog  *Catalog  `json:"-"`
	Storage  Storage   `json:"-"` // holds the content of Files

	// Pages is set once text was read. Drafts share it: replace it, never edit it.
	Pages []Page `json:"-"`

	// Fields and Tables are read freely, and written through Set and AddRow.
	// Clones share the rows of a table, so a write replaces the row.
	Fields   Row                `json:"fields,omitempty"`
	Tables   map[string][]Row   `json:"tables,omitempty"`
	Findings []Finding          `json:"findings,omitempty"`
	Files    []File             `json:"files,omitempty"`
	Receipts map[string]Receipt `json:"receipts,omitempty"` // by target name
	// Notes carry what one component tells a later one, under "package.name".
	Notes map[string]string `json:"notes,omitempty"`
}

// Receipt is what a target said about a delivery, such as the archive's "id".
type Receipt map[string]string

// Get returns the value of a header field; it is empty if there is no such field.
func (d *Document) Get(field string) Value { return d.Fields[field].Value }

// Set writes a header field, converted to its type, and drops the finding about
// an earlier value that could not be read. A field that the catalog lacks is
// skipped. A value that does not fit is treated as by [Document.Unreadable].
func (d *Document) Set(field string, c Cell) { d.SetAt(Ref{Field: field}, c) }

// AddRow appends a row to a table, with each cell written as by [Document.Set],
// and returns its number, counted from 1. A table that the catalog lacks is
// skipped and gives 0.
func (d *Document) AddRow(table string, row Row) int {
	columns := d.Catalog.Columns(table)
	if columns == nil {
		return 0
	}
	if d.Tables == nil {
		d.Tables = map[string][]Row{}
	}
	added := make(Row, len(row))
	d.Tables[table] = append(d.Tables[table], added)
	number := len(d.Tables[table])
	for _, column := range columns {
		if c, given := row[column.Name]; given {
			d.put(added, Ref{table, number, column.Name}, column, c)
		} else if column.Default != "" {
			d.put(added, Ref{table, number, column.Name}, column, column.preset())
		}
	}
	return number
}

// KeepRows reduces a table to the rows with the given numbers, in that order.
// Findings go with their rows. No numbers empty the table.
func (d *Document) KeepRows(table string, numbers ...int) {
	old := d.Tables[table]
	if old == nil {
		return
	}
	rows, moved := make([]Row, len(numbers)), make(map[int]int, len(numbers))
	for i, number := range numbers {
		rows[i], moved[number] = old[number-1], i+1
	}
	d.Tables[table] = rows
	kept := d.Findings[:0]
	for _, f := range d.Findings {
		if f.Table == table && f.Row > 0 {
			if f.Row = moved[f.Row]; f.Row == 0 {
				continue
			}
		}
		kept = append(kept, f)
	}
	d.Findings = kept
}

// At returns the cell that ref names; it is empty if there is none.
func (d *Document) At(ref Ref) Cell { return d.row(ref)[ref.Field] }

// SetAt is [Document.Set] for a header field or a cell of an existing row.
func (d *Document) SetAt(ref Ref, c Cell) {
	field := d.writable(ref)
	if field == nil {
		return
	}
	if old := d.At(ref); old.Doubtful && old.Value.IsZero() {
		d.Findings = slices.DeleteFunc(d.Findings, func(f Finding) bool { return f.Ref == ref && f.Code == codeUnreadable })
	}
	d.put(d.ownRow(ref), ref, field, c)
}

// Confirm marks a cell as approved by a person.
func (d *Document) Confirm(ref Ref) {
	if d.row(ref) != nil {
		c := d.At(ref)
		c.Confirmed = true
		d.ownRow(ref)[ref.Field] = c
	}
}

// Declared returns the catalog's declaration of what ref names, or nil.
func (d *Document) Declared(ref Ref) *Field {
	if ref.Table == "" {
		return d.Catalog.Field(ref.Field)
	}
	return d.Catalog.Columns(ref.Table).Get(ref.Field)
}

// writable is [Document.Declared], but nil for a row that is not there.
func (d *Document) writable(ref Ref) *Field {
	if ref.Table != "" && d.row(ref) == nil {
		return nil
	}
	return d.Declared(ref)
}

func (d *Document) row(ref Ref) Row {
	if ref.Table == "" {
		return d.Fields
	}
	if rows := d.Tables[ref.Table]; ref.Row >= 1 && ref.Row <= len(rows) {
		return rows[ref.Row-1]
	}
	return nil
}

// ownRow returns an existing row, or the header, for writing.
func (d *Document) ownRow(ref Ref) Row {
	if ref.Table != "" {
		rows := d.Tables[ref.Table]
		rows[ref.Row-1] = maps.Clone(rows[ref.Row-1])
	} else if d.Fields == nil {
		d.Fields = Row{}
	}
	return d.row(ref)
}

func (d *Document) put(row Row, ref Ref, field *Field, c Cell) {
	converted, err := c.Value.As(field.Type)
	if err != nil {
		d.leaveEmpty(row, ref, notOfType.With("text", c.Value.String(), "type", string(field.Type)))
		return
	}
	c.Value = converted
	row[ref.Field] = c
}

var (
	notOfType = i18n.Define("not_of_type", `"{text}" is not a valid {type}.`, `„{text}“ ist kein gültiger Wert vom Typ {type}.`)
	byDefault = i18n.Define("by_default", "the catalog's default", "Vorgabe des Katalogs")
)

const codeUnreadable = "unreadable_value"

// Unreadable leaves a cell empty and doubtful, with an error finding. The
// message should quote the text that could not be read.
func (d *Document) Unreadable(ref Ref, why i18n.Message) {
	if d.writable(ref) != nil {
		d.leaveEmpty(d.ownRow(ref), ref, why)
	}
}

func (d *Document) leaveEmpty(row Row, ref Ref, why i18n.Message) {
	row[ref.Field] = Cell{Reason: why, Doubtful: true}
	d.Findings = append(d.Findings, Finding{Code: codeUnreadable, Level: Error, Ref: ref, Message: why})
}

func (f *Field) preset() Cell { return Cell{Value: TextValue(f.Default), Reason: byDefault.With()} }

// UseCatalog drops all values and the findings about them, and starts on c
// with its defaults.
func (d *Document) UseCatalog(c *Catalog) {
	d.Catalog, d.Fields, d.Tables = c, Row{}, nil
	d.Findings = slices.DeleteFunc(d.Findings, func(f Finding) bool { return f.Ref != Ref{} })
	if c == nil {
		return
	}
	for _, field := range c.Fields {
		if field.Default != "" {
			d.Set(field.Name, field.preset())
		}
	}
}

// Note leaves a value for a later component.
func (d *Document) Note(key, value string) {
	if d.Notes == nil {
		d.Notes = map[string]string{}
	}
	d.Notes[key] = value
}

// Clone returns a copy that can be edited without touching d.
func (d *Document) Clone() *Document {
	c := *d
	c.Fields, c.Tables = maps.Clone(d.Fields), maps.Clone(d.Tables)
	for name, rows := range c.Tables {
		c.Tables[name] = slices.Clone(rows)
	}
	c.Findings, c.Files = slices.Clone(d.Findings), slices.Clone(d.Files)
	c.Receipts, c.Notes = maps.Clone(d.Receipts), maps.Clone(d.Notes)
	return &c
}
