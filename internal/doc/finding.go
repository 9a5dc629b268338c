package doc

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"

	"rohrpost/internal/i18n"
)

// Level is how much a finding weighs.
type Level string

// An open Error keeps a document from being exported. The others only inform.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// Ref names a header field, a table, or a cell of a table. The zero Ref is the
// document as a whole.
type Ref struct {
	Table string `json:"table,omitzero"`
	Row   int    `json:"row,omitzero"` // counted from 1
	Field string `json:"field,omitzero"`
}

// String spells the reference as iban, lines, lines[2] or lines[2].quantity.
func (r Ref) String() string {
	switch {
	case r.Row == 0:
		return r.Table + r.Field
	case r.Field == "":
		return fmt.Sprintf("%s[%d]", r.Table, r.Row)
	}
	return fmt.Sprintf("%s[%d].%s", r.Table, r.Row, r.Field)
}

var cellRef = regexp.MustCompile(`^(.+)\[(\d{1,9})\]\.(.+)$`)

// ParseRef reads a reference to a header field or a cell, as [Ref.String] spells it.
func ParseRef(text string) Ref {
	match := cellRef.FindStringSubmatch(text)
	if match == nil {
		return Ref{Field: text}
	}
	row, _ := strconv.Atoi(match[2]) // it is at most nine digits
	return Ref{match[1], row, match[3]}
}

// Finding is something about a document that a person should know.
type Finding struct {
	Ref

	Code    string       `json:"code"`
	Level   Level        `json:"level"`
	Message i18n.Message `json:"message"`
	// Guarded findings, such as an unknown IBAN, are only passed by an override
	// of their own, never by approving the document as a whole.
	Guarded bool `json:"guarded,omitzero"`
	// Twin is the id of another document that the finding is about.
	Twin string `json:"twin,omitzero"`
	// By is the reader or step that raised it. The engine fills it in.
	By string `json:"by,omitzero"`
	// Override is set once a person has accepted the document in spite of it.
	Override Override `json:"override,omitzero"`
}

// Override records who passed a finding, and why.
type Override struct {
	By     string `json:"by"`
	Reason string `json:"reason,omitzero"`
}

// Blocks reports whether the finding is an error that nobody has passed.
func (f Finding) Blocks() bool { return f.Level == Error && f.Override.By == "" }

// Flag adds a finding about a header field, or about the whole document if
// field is "". Its code is the message's. Append to Findings for anything more.
func (d *Document) Flag(level Level, field string, m i18n.Message) {
	d.Findings = append(d.Findings, Finding{Field: field, Code: string(m.Code), Level: level, Message: m})
}

// Blocked reports whether an open error finding keeps the document from export.
func (d *Document) Blocked() bool { return slices.ContainsFunc(d.Findings, Finding.Blocks) }

// Cells yields every header field and every cell of every row, in the
// catalog's order, with its declaration.
func (d *Document) Cells() iter.Seq2[Ref, *Field] {
	return func(yield func(Ref, *Field) bool) {
		if d.Catalog == nil {
			return
		}
		for _, field := range d.Catalog.Fields {
			if !yield(Ref{Field: field.Name}, field) {
				return
			}
		}
		for _, table := range d.Catalog.Tables {
			for i := range d.Tables[table.Name] {
				for _, column := range table.Columns {
					if !yield(Ref{table.Name, i + 1, column.Name}, column) {
						return
					}
				}
			}
		}
	}
}

// Doubtful lists the cells that a person should look at: those that were read
// with doubt, and those with an open error finding.
func (d *Document) Doubtful() []Ref {
	blocked := map[Ref]bool{}
	for _, f := range d.Findings {
		blocked[f.Ref] = blocked[f.Ref] || f.Blocks()
	}
	var refs []Ref
	for ref := range d.Cells() {
		if c := d.At(ref); c.Doubtful && !c.Confirmed || blocked[ref] {
			refs = append(refs, ref)
		}
	}
	return refs
}
