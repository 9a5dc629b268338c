package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/web/draft"
)

// Form is a document's values, each with what speaks for or against it.
type Form struct {
	Fields []Cell
	Tables []Table
	// Findings are those that no field shows. Further counts those of rows that are not shown.
	Findings []Finding
	Further  int
	// Beyond is where to go for a look at the rows that are not shown: to a slip, or
	// else to the first cell that needs one.
	Beyond Beyond
	// Guarded has the open errors that each need a reason, by code. Blocking has the rest.
	Guarded  [][]Finding
	Blocking []Finding
	Twin     string // the id of the document to compare this one with
	// Stops counts the cells that a clerk has yet to look at, and Spare the fields that are folded away.
	Stops, Spare int
}

// Finding is a finding in words.
type Finding struct {
	doc.Finding

	About, Text string
}

// Status is how a cell stands.
type Status string

// The statuses.
const (
	Empty     Status = "empty"
	Passed    Status = "passed"
	Confirmed Status = "confirmed"
	Doubtful  Status = "doubtful"
	Wrong     Status = "wrong"
)

// Cell is a header field or a cell of a table.
type Cell struct {
	doc.Ref

	ID, Label, Text string
	Status          Status
	Reason          string // why it passed, or why it needs a look
	Slip            string // why its text is no value
	Findings        []Finding
	Evidence        Evidence
	// Stop is set where Enter leads. Spare is set on an empty field that nothing asks for.
	Stop, Spare                  bool
	Numeric, Multiline, Required bool
}

// Evidence is what the screen shows around the cell that has the focus.
type Evidence struct {
	Place  doc.Place   `json:"place,omitzero"`
	Read   []Glyph     `json:"read,omitempty"` // what stands there, if some of it is doubtful
	Others []Candidate `json:"others,omitempty"`
}

// Glyph is a character on a page. A doubtful one has a box, and perhaps other readings.
type Glyph struct {
	Text string  `json:"text"`
	Box  doc.Box `json:"box,omitzero"`
	Or   string  `json:"or,omitempty"`
}

// Candidate is another value for a cell, with the change that takes it.
type Candidate struct {
	Label  string       `json:"label"`
	Why    string       `json:"why"`
	Place  doc.Place    `json:"place,omitzero"`
	Change draft.Change `json:"change"`
}

// Form shows d, which is what a draft with the given slips has made of stored.
func (r Reader) Form(d, stored *doc.Document, slips map[doc.Ref]draft.Slip, window Window) Form {
	b := builder{Reader: r, d: d, stored: stored, slips: slips, findings: map[doc.Ref][]Finding{}}
	for _, f := range d.Findings {
		b.addFinding(f)
	}
	if d.Catalog == nil {
		return b.form
	}
	for _, field := range d.Catalog.Fields {
		cell := b.cell(doc.Ref{Field: field.Name}, field)
		if b.form.Fields = append(b.form.Fields, cell); cell.Spare {
			b.form.Spare++
		}
		if cell.Stop {
			b.form.Stops++
		}
	}
	// A document with nothing in it would leave nowhere to type.
	if b.form.Spare == len(b.form.Fields) {
		for i := range b.form.Fields {
			b.form.Fields[i].Spare = false
		}
		b.form.Spare = 0
	}
	for _, table := range d.Catalog.Tables {
		b.addTable(table, window)
	}
	return b.form
}

type builder struct {
	Reader

	form      Form
	d, stored *doc.Document
	slips     map[doc.Ref]draft.Slip
	findings  map[doc.Ref][]Finding
}

func (b *builder) addFinding(raised doc.Finding) {
	f, form := Finding{raised, b.name(raised.Ref), raised.Message.In(b.Lang)}, &b.form
	b.findings[f.Ref] = append(b.findings[f.Ref], f)
	if f.Table != "" || b.d.Declared(f.Ref) == nil {
		form.Findings = append(form.Findings, f)
	}
	if !f.Blocks() {
		return
	}
	form.Twin = cmp.Or(form.Twin, f.Twin)
	switch i := slices.IndexFunc(form.Guarded, func(same []Finding) bool { return same[0].Code == f.Code }); {
	case !f.Guarded:
		form.Blocking = append(form.Blocking, f)
	case i >= 0:
		form.Guarded[i] = append(form.Guarded[i], f)
	default:
		form.Guarded = append(form.Guarded, []Finding{f})
	}
}

// name words a reference, such as "Line items, row 2, Quantity".
func (b *builder) name(ref doc.Ref) string {
	var parts []string
	if ref.Table != "" {
		parts = append(parts, Word(ref.Table, b.Lang))
	}
	if ref.Row > 0 {
		parts = append(parts, fmt.Sprint(b.Say("row ", "Zeile "), ref.Row))
	}
	if field := b.d.Declared(ref); field != nil {
		parts = append(parts, field.Title(b.Lang))
	}
	return strings.Join(parts, ", ")
}

func isNumeric(f *doc.Field) bool { return f.Type == doc.Decimal || f.Type == doc.Integer }

// isStop reports whether a clerk has yet to look at a cell.
func (b *builder) isStop(ref doc.Ref) bool {
	_, slipped := b.slips[ref]
	value := b.d.At(ref)
	return slipped || !value.Confirmed && (value.Doubtful || slices.ContainsFunc(b.findings[ref], Finding.Blocks))
}

func (b *builder) cell(ref doc.Ref, field *doc.Field) Cell {
	value := b.d.At(ref)
	c := Cell{
		Ref: ref, ID: "cell-" + ref.String(), Label: b.name(ref), Text: b.Locale.Format(value.Value), Findings: b.findings[ref],
		Numeric: isNumeric(field), Required: field.Required, Evidence: b.evidence(ref, field), Stop: b.isStop(ref),
	}
	slip, slipped := b.slips[ref]
	switch blocking := slices.IndexFunc(c.Findings, Finding.Blocks); {
	case slipped:
		c.Status, c.Text, c.Slip = Wrong, slip.Text, slip.Why.In(b.Lang)
	case blocking >= 0:
		c.Status, c.Reason = Wrong, c.Findings[blocking].Text
	case value.Confirmed:
		c.Status, c.Reason = Confirmed, b.Say("confirmed", "bestätigt")
	case value.Doubtful:
		c.Status, c.Reason = Doubtful, b.Say("read with doubt", "unsicher gelesen")
	case value.Value.IsZero():
		c.Status, c.Reason = Empty, b.Say("not found, and not required", "nicht gefunden und kein Pflichtfeld")
		c.Spare = c.Findings == nil && b.stored.At(ref).Value.IsZero()
	default:
		c.Status, c.Reason = Passed, b.Say("no check speaks against it", "keine Prüfung spricht dagegen")
	}
	if !value.Reason.IsZero() && c.Status != Wrong {
		c.Reason = value.Reason.In(b.Lang)
	}
	// A one-line input would drop line breaks without a word.
	c.Multiline = strings.ContainsAny(c.Text+b.stored.At(ref).Value.String(), "\r\n")
	return c
}

func (b *builder) evidence(ref doc.Ref, field *doc.Field) Evidence {
	value := b.d.At(ref)
	e := Evidence{Place: value.Place}
	// While a value is typed over, the clerk still needs to see where it stands.
	if e.Place.Page == 0 && len(b.d.Tables[ref.Table]) == len(b.stored.Tables[ref.Table]) {
		e.Place = b.stored.At(ref).Place
	}
	e.Read = glyphs(draft.WordsAt(b.d, e.Place))
	for _, other := range value.Others {
		text := b.Locale.Format(other.Value)
		c := Candidate{Label: text, Place: other.Place, Change: draft.Change{Kind: draft.Choose, Ref: ref, Text: text}}
		if !other.Reason.IsZero() {
			c.Why = other.Reason.In(b.Lang)
		}
		e.Others = append(e.Others, c)
	}
	for _, allowed := range field.Allowed {
		if v, err := doc.Parse(field.Type, allowed); err == nil {
			text := b.Locale.Format(v)
			e.Others = append(e.Others, Candidate{Label: text, Change: draft.Change{Kind: draft.Enter, Ref: ref, Text: text}})
		}
	}
	return e
}

// glyphs spells the words out if any has a doubtful character. Its box is an equal share of the word's.
func glyphs(words []doc.Word) (all []Glyph) {
	if !slices.ContainsFunc(words, func(w doc.Word) bool { return len(w.Doubts) > 0 }) {
		return nil
	}
	for _, w := range words {
		runes := []rune(w.Text)
		width := w.Box.Width() / float32(len(runes))
		for i, r := range runes {
			g := Glyph{Text: string(r)}
			if j := slices.IndexFunc(w.Doubts, func(d doc.Doubt) bool { return d.Index == i }); j >= 0 {
				g.Box, g.Or = w.Box, w.Doubts[j].Alternatives
				g.Box.X0 += float32(i) * width
				g.Box.X1 = g.Box.X0 + width
			}
			all = append(all, g)
		}
		all = append(all, Glyph{Text: " "})
	}
	return all
}
