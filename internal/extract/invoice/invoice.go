// Package invoice reads the fields of an invoice from its pages. It chooses them
// jointly: totals that add up, a due date after the invoice date, a seller that
// is not the buyer.
package invoice

import (
	"slices"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/company"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/vocabulary"
	"rohrpost/internal/i18n"
)

// Own is the company that receives the invoices, and so is never their seller.
type Own struct {
	Names  []string `yaml:"names" doc:"Our company's names."`
	VATIDs []string `yaml:"vat_ids" doc:"Our VAT ids."`
	IBANs  []string `yaml:"ibans" doc:"Our accounts, which invoices show when they are paid by direct debit."`
}

func (o Own) hasName(name string) bool {
	key := company.Key(name)
	return slices.ContainsFunc(o.Names, func(own string) bool { return company.Key(own) == key })
}

func among(codes []string, v doc.Value) bool {
	return slices.ContainsFunc(codes, func(own string) bool { return checkdigit.Compact(own) == checkdigit.Compact(v.String()) })
}

// Invoice is what was read, under the names of the shipped catalog.
type Invoice struct {
	Fields doc.Row
	Tables map[string][]doc.Row
	// IBANs are all the accounts on the pages that might be the seller's.
	IBANs []string
}

// Fields names the header fields that [Read] looks for.
var Fields = []string{
	"invoice_number", "invoice_date", "due_date", "delivery_date", "type_code", "currency",
	"seller_name", "seller_vat_id", "seller_tax_number", "seller_street", "seller_postcode", "seller_city", "seller_country",
	"buyer_name", "buyer_vat_id", "buyer_reference", "order_number", "preceding_invoice",
	"iban", "bic", "payment_reference", "payment_terms", "discount_percent", "discount_date",
	"allowance_total", "charge_total", "net_total", "tax_total", "gross_total", "prepaid_amount", "rounding_amount", "amount_due",
}

type reader struct {
	*extract.Finder
	Invoice

	own     Own
	terms   [][]layout.Hit // by row
	tables  []extract.Table
	itemRow map[*layout.Row]bool
	codes   []paymentCode

	seller, buyer *party
	blocks        []*block
	tails         map[layout.Span]layout.Span // the second lines of names
}

// Read reads an invoice. The columns are those that the catalog has for its lines.
func Read(f *extract.Finder, own Own, columns doc.Fields) Invoice {
	r := &reader{Finder: f, own: own, Fields: doc.Row{}, Tables: map[string][]doc.Row{}, itemRow: map[*layout.Row]bool{}, tails: map[layout.Span]layout.Span{}}
	if len(f.Rows) == 0 {
		return r.Invoice
	}
	for _, row := range f.Rows {
		r.terms = append(r.terms, vocabulary.Terms().In(row.All()))
	}
	r.tables = f.FindTables(columns)
	for _, t := range r.tables {
		for _, item := range t.Items {
			r.itemRow[item.Row] = true
		}
	}
	r.readCodes()
	r.readParties()
	r.readTaxIDs()
	r.readAccount()
	r.readDates(r.readNumber())
	r.readReferences()
	amounts := r.readLedger()
	totals := r.readTotals(amounts)
	r.readLines(totals, amounts, columns)
	r.readType(totals)
	return r.Invoice
}

func (r *reader) set(field string, c doc.Cell) {
	if !c.Value.IsZero() {
		r.Fields[field] = c
	}
}

// doubt has a person look at a field, unless it is empty or doubted already.
func (r *reader) doubt(field string, why i18n.Message) {
	if cell, filled := r.Fields[field]; filled && !cell.Doubtful {
		r.Fields[field] = extract.Doubted(cell, why)
	}
}

// says reports whether a phrase of the terms with one of the meanings starts within the span.
func (r *reader) says(s layout.Span, meanings ...string) bool {
	return slices.ContainsFunc(r.terms[s.Row.Index], func(h layout.Hit) bool { return s.From <= h.From && h.From < s.To && h.Is(meanings...) })
}

func (r *reader) saysAnywhere(meaning string) bool {
	return slices.ContainsFunc(r.Rows, func(row *layout.Row) bool { return r.says(row.All(), meaning) })
}
