// Package checkinvoice is the step that checks an invoice's sums and check digits.
package checkinvoice

import (
	"context"
	"slices"

	"github.com/shopspring/decimal"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/i18n"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "check_invoice",
	Doc: "Checks that an invoice's totals, tax rows and items add up, that its dates are in order, and that its IBAN and VAT id " +
		"have the right check digits. The checks run again whenever a person edits a value.",
	Example: "tolerance: 2",
}, func(s step, _ component.Env) (component.Step, error) { return s, nil })

type step struct {
	Tolerance int `yaml:"tolerance" min:"0" doc:"By how many cents the totals may be off."`
}

var (
	totalsOff = i18n.Define("sum_mismatch", "The net total {net} and the tax {tax} make {sum}, but the gross total is {gross}.",
		"Netto {net} und Steuer {tax} ergeben {sum}, der Bruttobetrag ist aber {gross}.")
	dueOff = i18n.Define("due_mismatch", "The gross total less what was paid is {sum}, but the amount due is {due}.",
		"Der Bruttobetrag abzüglich Zahlungen ist {sum}, der Zahlbetrag ist aber {due}.")
	taxesOff = i18n.Define("taxes_mismatch", "The tax rows add up to {sum}, but the tax is {tax}.", "Die Steuerzeilen ergeben {sum}, der Steuerbetrag ist aber {tax}.")
	rateOff  = i18n.Define("tax_rate_mismatch", "{rate}% of {base} is {sum}, not {tax}.", "{rate} % von {base} sind {sum}, nicht {tax}.")
	linesOff = i18n.Define("lines_mismatch", "The items add up to {sum}, but the net total is {net}.", "Die Positionen ergeben {sum}, der Nettobetrag ist aber {net}.")
	badIBAN  = i18n.Define("invalid_iban", "{iban} is no valid IBAN: its length or its check digits are wrong.", "{iban} ist keine gültige IBAN: Länge oder Prüfziffern stimmen nicht.")
	badVATID = i18n.Define("invalid_vat_id", "{id} is no valid VAT id: its form or its check digit is wrong.", "{id} ist keine gültige USt-IdNr.: Aufbau oder Prüfziffer stimmen nicht.")
	inFuture = i18n.Define("date_in_future", "The invoice date {date} is more than a year ahead.", "Das Rechnungsdatum {date} liegt mehr als ein Jahr in der Zukunft.")
	dueEarly = i18n.Define("due_before_invoice", "The due date {due} is before the invoice date {date}.", "Die Fälligkeit {due} liegt vor dem Rechnungsdatum {date}.")
)

func (s step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	return component.Outcome{}, s.Check(ctx, d)
}

// Check implements [component.Checker].
func (s step) Check(_ context.Context, d *doc.Document) error {
	// An e-invoice's reader has checked its sums by the norm, as long as they are the XML's.
	edited := slices.ContainsFunc([]string{"net_total", "tax_total", "gross_total", "amount_due"}, func(field string) bool { return d.Fields[field].Confirmed })
	if !subject.IsEInvoice(d) || edited {
		s.checkTotals(d)
		s.checkTaxes(d)
		s.checkLines(d)
	}
	if iban := d.Get("iban").String(); iban != "" && !checkdigit.IBAN(iban) {
		d.Flag(doc.Error, "iban", badIBAN.With("iban", iban))
	}
	if id := checkdigit.Compact(d.Get("seller_vat_id").String()); len(id) > 2 && checkdigit.VATCountry(id[:2]) && !checkdigit.VATID(id) {
		d.Flag(doc.Warning, "seller_vat_id", badVATID.With("id", id))
	}
	if date, dated := d.Get("invoice_date").Time(); dated && !d.Created.IsZero() && date.After(d.Created.AddDate(1, 0, 0)) {
		d.Flag(doc.Error, "invoice_date", inFuture.With("date", d.Get("invoice_date").String()))
	}
	if date, due := d.Get("invoice_date").String(), d.Get("due_date").String(); due != "" && due < date {
		d.Flag(doc.Warning, "due_date", dueEarly.With("due", due, "date", date))
	}
	return nil
}

func (s step) differ(a, b decimal.Decimal) bool {
	return a.Sub(b).Abs().GreaterThan(decimal.New(int64(s.Tolerance), -2))
}

// amount is 0 for an empty field.
func amount(d *doc.Document, field string) decimal.Decimal {
	n, _ := d.Get(field).Decimal()
	return n
}

func money(n decimal.Decimal) string { return n.StringFixed(max(2, -n.Exponent())) }

func (s step) checkTotals(d *doc.Document) {
	gross, hasGross := d.Get("gross_total").Decimal()
	net, hasNet := d.Get("net_total").Decimal()
	tax, rounding := amount(d, "tax_total"), amount(d, "rounding_amount")
	sum := net.Add(tax)
	// Printed invoices round the gross total, and e-invoices the amount due.
	if !s.differ(sum.Add(rounding), gross) {
		rounding = decimal.Zero
	} else if hasGross && hasNet && s.differ(sum, gross) {
		d.Flag(doc.Error, "gross_total", totalsOff.With("net", money(net), "tax", money(tax), "sum", money(sum), "gross", money(gross)))
	}
	left := gross.Sub(amount(d, "prepaid_amount")).Add(rounding)
	if due, hasDue := d.Get("amount_due").Decimal(); hasGross && hasDue && s.differ(left, due) {
		d.Flag(doc.Error, "amount_due", dueOff.With("sum", money(left), "due", money(due)))
	}
}

func (s step) checkTaxes(d *doc.Document) {
	slack := decimal.New(int64(3+s.Tolerance), -2) // some round the tax of each item
	var sum decimal.Decimal
	for i, row := range d.Tables["taxes"] {
		rate, hasRate := row["rate"].Value.Decimal()
		base, hasBase := row["base_amount"].Value.Decimal()
		tax, hasTax := row["tax_amount"].Value.Decimal()
		sum = sum.Add(tax)
		if exact := base.Mul(rate).Shift(-2).Round(2); hasRate && hasBase && hasTax && exact.Sub(tax).Abs().GreaterThan(slack) {
			d.Findings = append(d.Findings, doc.Finding{
				Table: "taxes", Row: i + 1, Field: "tax_amount", Code: string(rateOff), Level: doc.Error,
				Message: rateOff.With("rate", rate.String(), "base", money(base), "sum", money(exact), "tax", money(tax)),
			})
		}
	}
	if tax, hasTax := d.Get("tax_total").Decimal(); hasTax && len(d.Tables["taxes"]) > 0 && s.differ(sum, tax) {
		d.Flag(doc.Error, "tax_total", taxesOff.With("sum", money(sum), "tax", money(tax)))
	}
}

// checkLines only warns, since nothing is booked from the items, and extraction
// has doubted those that it could not add up.
func (s step) checkLines(d *doc.Document) {
	sum := amount(d, "charge_total").Sub(amount(d, "allowance_total"))
	for _, row := range d.Tables["lines"] {
		n, hasAmount := row["net_amount"].Value.Decimal()
		if kind := row["kind"].Value.String(); kind == "group" || kind == "information" {
			continue
		}
		if !hasAmount {
			return
		}
		sum = sum.Add(n)
	}
	rounded := decimal.New(int64(len(d.Tables["lines"])), -2)
	if net, hasNet := d.Get("net_total").Decimal(); hasNet && !rounded.IsZero() && s.differ(sum, net) && sum.Sub(net).Abs().GreaterThan(rounded) {
		d.Flag(doc.Warning, "net_total", linesOff.With("sum", money(sum), "net", money(net)))
	}
}
