package einvoice

import (
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/rules"
	"rohrpost/internal/i18n"
)

var (
	noNumber = i18n.Define("einvoice_unreadable_number", `The invoice states "{text}", which is not a number written like 1234.50.`, "Die Rechnung nennt „{text}“; das ist keine Zahl der Form 1234.50.")
	noDate   = i18n.Define("einvoice_unreadable_date", `The invoice states "{text}", which is not a day of the calendar in its format.`, "Die Rechnung nennt „{text}“; das ist kein Kalendertag in ihrem Format.")
	dueLater = i18n.Define("einvoice_due_later",
		"This is the first of several due dates, perhaps that of a cash discount or an instalment. The last is {last}.",
		"Dies ist die erste von mehreren Fälligkeiten, vielleicht die für Skonto oder eine Rate. Die letzte ist {last}.")
	twoTypes = i18n.Define("einvoice_two_types",
		"The file is a credit note, but its type code {code} is that of an invoice.", "Die Datei ist eine Gutschrift, ihre Belegart {code} aber die einer Rechnung.")
	partial = i18n.Define("einvoice_partial_discount", "The cash discount is only on {base}.", "Das Skonto gilt nur für {base}.")
)

const creditNote = "381"

// entry is what the invoice states for one field: a value, or why there is none.
type entry struct {
	field string
	term  einvoice.Term
	value doc.Value
	fault i18n.Message
}

// The entries go to the field that the glossary gives their term.

func text(term einvoice.Term, t einvoice.Text) entry {
	return entry{field: term.Ref().Field, term: term, value: doc.TextValue(t.Value)}
}

func number(term einvoice.Term, n einvoice.Number) entry {
	e := entry{field: term.Ref().Field, term: term}
	if n.Valid {
		e.value = doc.DecimalValue(n.Exact)
	} else if n.Filled() {
		e.fault = noNumber.With("text", n.Value)
	}
	return e
}

func amount(term einvoice.Term, n einvoice.Number) entry { return number(term, n.Money()) }

func date(term einvoice.Term, d einvoice.Date) entry {
	e := entry{field: term.Ref().Field, term: term}
	if d.Valid() {
		e.value = doc.DateValue(d.Day)
	} else if d.Filled() {
		e.fault = noDate.With("text", d.Value)
	}
	return e
}

func (e entry) into(field string) entry {
	e.field = field
	return e
}

// filler writes into a document. What the invoice does not state is left as it is.
type filler struct {
	d    *doc.Document
	file string
}

func (f filler) cell(e entry) doc.Cell { return doc.From(e.value, f.file+" "+string(e.term)) }

func (f filler) header(entries ...entry) {
	for _, e := range entries {
		if !e.fault.IsZero() {
			f.d.Unreadable(doc.Ref{Field: e.field}, e.fault)
		} else if !e.value.IsZero() {
			f.d.Set(e.field, f.cell(e))
		}
	}
}

// table replaces the rows of a table, if the invoice has any.
func table[T any](f filler, name string, items []T, entriesOf func(*T) []entry) {
	if len(items) > 0 {
		f.d.KeepRows(name)
	}
	cells := map[einvoice.Term]doc.Cell{} // all rows share a column's reason
	for i := range items {
		entries := entriesOf(&items[i])
		row := make(doc.Row, len(entries))
		for _, e := range entries {
			if e.value.IsZero() {
				continue
			}
			cell, known := cells[e.term]
			if !known {
				cell = f.cell(e)
				cells[e.term] = cell
			}
			cell.Value = e.value
			row[e.field] = cell
		}
		number := f.d.AddRow(name, row)
		for _, e := range entries {
			if !e.fault.IsZero() {
				f.d.Unreadable(doc.Ref{Table: name, Row: number, Field: e.field}, e.fault)
			}
		}
	}
}

func (f filler) invoice(inv *einvoice.Invoice) {
	seller, totals := &inv.Seller, &inv.Totals
	iban, bic := inv.IBAN()
	delivered := date("BT-72", inv.Delivery.Date)
	if !inv.Delivery.Date.Filled() {
		delivered = date("BT-74", inv.Period.End).into(delivered.field)
	}
	typeCode := inv.TypeCode
	if inv.Syntax == einvoice.UBLCreditNote && !typeCode.Filled() { // or its amounts would pass for a debt
		typeCode.Value = creditNote
	}
	f.header(
		text("BT-1", inv.Number), date("BT-2", inv.Issued), text("BT-3", typeCode), text("BT-5", inv.Currency),
		date("BT-9", inv.Due), delivered, text("BT-10", inv.BuyerReference), text("BT-13", inv.Order),
		text("BT-25", joined(inv.Preceding, ", ", func(p einvoice.Preceding) einvoice.Text { return p.Number })),

		text("BT-27", seller.Name.Or(seller.TradingName)), text("BT-31", compact(seller.VATID)), text("BT-32", seller.TaxNumber),
		text("BT-35", seller.Address.Street), text("BT-38", seller.Address.Postcode), text("BT-37", seller.Address.City), text("BT-40", seller.Address.Country),
		text("BT-44", inv.Buyer.Name.Or(inv.Buyer.TradingName)), text("BT-48", compact(inv.Buyer.VATID)),

		text("BT-84", iban), text("BT-86", compact(bic)), text("BT-83", inv.PaymentReference),
		text("BT-20", joined(inv.Terms, "\n", func(t einvoice.Terms) einvoice.Text { return t.Note })),

		amount("BT-107", totals.Allowances), amount("BT-108", totals.Charges), amount("BT-109", totals.Net), amount("BT-110", inv.TaxTotal()),
		amount("BT-112", totals.Gross), amount("BT-113", totals.Prepaid), amount("BT-114", totals.Rounding), amount("BT-115", totals.Due),
	)
	f.discount(inv)
	f.laterDue(inv)
	switch credit := einvoice.IsCredit(typeCode.Value); {
	case credit && totals.Gross.Exact.IsNegative():
		f.doubt("gross_total", rules.DoubleNegative.With())
	case !credit && inv.Syntax == einvoice.UBLCreditNote:
		f.doubt("type_code", twoTypes.With("code", typeCode.Value))
	}
	table(f, "lines", inv.Lines, lineEntries)
	table(f, "taxes", inv.Breakdown(), taxEntries)
}

func (f filler) discount(inv *einvoice.Invoice) {
	const percentField = "discount_percent"
	discounts := inv.Discounts()
	if len(discounts) == 0 {
		return
	}
	first := discounts[0]
	f.header(entry{field: percentField, term: "BT-20", value: doc.DecimalValue(first.Percent)})
	if !first.Until.IsZero() {
		f.header(entry{field: "discount_date", term: "BT-20", value: doc.DateValue(first.Until)})
	}
	if base := first.Base.Decimal; first.Base.Valid && !base.Equal(inv.Totals.Due.Exact) && !base.Equal(inv.Totals.Gross.Exact) {
		f.doubt(percentField, partial.With("base", doc.DecimalValue(base).String()))
	}
}

// laterDue keeps a discount's deadline or a first instalment from passing for the day when all is due.
func (f filler) laterDue(inv *einvoice.Invoice) {
	if last := inv.LastDue(); inv.Due.Valid() && last.Day.After(inv.Due.Day) {
		first, other := date("BT-9", inv.Due), date("BT-9", last)
		f.d.Set(first.field, doc.Cell{Value: first.value, Others: []doc.Cell{f.cell(other)}})
		f.doubt(first.field, dueLater.With("last", other.value.String()))
	}
}

// doubt also raises a finding, so that an e-invoice never waits without one that says why.
func (f filler) doubt(field string, why i18n.Message) {
	if f.d.Catalog.Field(field) != nil {
		f.d.Set(field, doc.Cell{Value: f.d.Get(field), Reason: why, Doubtful: true, Others: f.d.Fields[field].Others})
		f.d.Flag(doc.Warning, field, why)
	}
}

func lineEntries(line *einvoice.Line) []entry {
	item := &line.Item
	return []entry{
		text("BT-126", line.ID), text("BT-155", item.SellerID.Or(item.StandardID.Text)),
		text("BT-153", item.Name.Or(item.Description).Or(line.Note)),
		number("BT-129", line.Quantity), text("BT-130", line.Quantity.Unit), amount("BT-146", line.Price.PerUnit()),
		number("BT-152", line.Tax.Rate), amount("BT-131", line.Net),
		{field: "kind", term: "BG-25", value: doc.TextValue(string(line.Kind))},
	}
}

func taxEntries(row *einvoice.TaxRow) []entry {
	return []entry{text("BT-118", row.Tax.Category), number("BT-119", row.Tax.Rate), amount("BT-116", row.Base), amount("BT-117", row.Amount)}
}

func compact(t einvoice.Text) einvoice.Text {
	return einvoice.Text{Value: strings.Join(strings.Fields(t.Value), "")}
}

func joined[T any](items []T, separator string, textOf func(T) einvoice.Text) einvoice.Text {
	var parts []string
	for _, item := range items {
		if t := textOf(item); t.Filled() {
			parts = append(parts, t.Value)
		}
	}
	return einvoice.Text{Value: strings.Join(parts, separator)}
}
