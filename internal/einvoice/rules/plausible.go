package rules

import (
	"io"

	"github.com/shopspring/decimal"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var (
	unlikelyDate   = i18n.Define("einvoice_unlikely_date", "{term} is {value}, which can hardly be meant.", "{term} ist {value}, was kaum gemeint sein kann.")
	dueTooEarly    = i18n.Define("einvoice_due_before_issue", "{term} is {value}, before the invoice date.", "{term} ist {value} und liegt vor dem Rechnungsdatum.")
	lineArithmetic = i18n.Define("einvoice_line_arithmetic", "{term} is {stated}, but quantity, price, allowances and charges give {computed}.", "{term} ist {stated}, Menge, Preis, Nachlässe und Zuschläge ergeben aber {computed}.")
	taxArithmetic  = i18n.Define("einvoice_tax_arithmetic", "{term} is {stated}, while {rate} % of {base} is {computed}. Rounding does not explain that.", "{term} ist {stated}, {rate} % von {base} sind aber {computed}. Rundung erklärt das nicht.")
	wrongIBAN      = i18n.Define("einvoice_iban", "{term} is {value}, whose length or check digits are wrong.", "{term} ist {value}; Länge oder Prüfziffern stimmen nicht.")
	onlyATest      = i18n.Define("einvoice_test", "The sender marks this invoice as a test.", "Der Absender kennzeichnet diese Rechnung als Test.")
	notBase64      = i18n.Define("einvoice_not_base64", `The embedded file "{value}" is not valid Base64.`, "Die eingebettete Datei „{value}“ ist kein gültiges Base64.")

	// DoubleNegative is about a credit note with a negative total.
	DoubleNegative = i18n.Define("einvoice_double_negative",
		"This credit note has a negative total. Read strictly it asks for money, but its sender may mean a refund.",
		"Diese Gutschrift hat einen negativen Betrag. Streng gelesen ist das eine Forderung; gemeint sein kann eine Erstattung.")
)

// The years outside of which a date is a program's default rather than a fact.
const firstYear, lastYear = 1990, 2099

// plausibility looks for what no official rule forbids, but is probably wrong.
func (c *checker) plausibility() {
	c.likely("BT-2", c.Issued)
	c.likely("BT-9", c.Due)
	c.likely("BT-72", c.Delivery.Date)
	if c.Due.Valid() && c.Due.Day.Before(c.Issued.Day) && c.Totals.Due.Exact.IsPositive() {
		c.warn("BT-9", c.Due.Origin, dueTooEarly, "value", day(c.Due))
	}
	if iban, _ := c.IBAN(); iban.Filled() && c.fired["BR-DE-19"] == 0 && !checkdigit.IBAN(iban.Value) {
		c.warn("BT-84", iban.Origin, wrongIBAN, "value", iban.Value)
	}
	if einvoice.IsCredit(c.TypeCode.Value) && c.Totals.Gross.Exact.IsNegative() {
		c.warn("BT-112", c.Totals.Gross.Origin, DoubleNegative)
	}
	if c.Test {
		c.warn("", einvoice.Origin{}, onlyATest)
	}
	for _, d := range c.Documents {
		if _, err := io.Copy(io.Discard, d.Open()); err != nil {
			c.reject(d.Content.Line, notBase64, "value", shown(d.Filename.Value))
		}
	}
	// A seller may round the tax line by line, by half a cent each.
	slack := cent.Add(halfCent.Mul(decimal.NewFromInt(int64(len(c.Lines) + len(c.Adjustments)))))
	c.eachTaxRow(func(row *einvoice.TaxRow) {
		computed := percentOf(row.Base.Exact, row.Tax.Rate.Exact)
		if c.taxFits(row, row.Tax.Rate) && distance(row.Amount.Exact, computed).GreaterThan(decimal.Max(slack, c.slack())) {
			c.warn("BT-117", row.Amount.Origin, taxArithmetic, taxArguments(row, row.Tax.Rate)...)
		}
	})
	for i := range c.Lines {
		c.enter(c.Lines[i].Origin, i+1)
		c.multiplied(&c.Lines[i])
	}
	c.leave()
}

func (c *checker) likely(term einvoice.Term, d einvoice.Date) {
	if d.Valid() && (d.Day.Year() < firstYear || d.Day.Year() > lastYear) {
		c.warn(term, d.Origin, unlikelyDate, "value", day(d))
	}
}

func (c *checker) multiplied(line *einvoice.Line) {
	price := line.Price.PerUnit()
	if !c.counts(line) || !price.Valid || !line.Quantity.Valid || !line.Net.Valid {
		return
	}
	computed := sum{total: line.Quantity.Exact.Mul(price.Exact)}
	for _, a := range line.Adjustments {
		computed.add(a.Amount, a.Direction)
	}
	if gap := distance(line.Net.Exact, computed.total); gap.GreaterThan(c.slack()) {
		rule := string(lineArithmetic)
		if c.profile.xrechnung {
			rule = peppolRule + "120"
		}
		c.add(rule, doc.Warning, "BT-131", line.Net.Origin, lineArithmetic, []string{"stated", line.Net.Value, "computed", money(computed.total)})
	}
}

// Correctable reports whether the finding is about a value rather than the file,
// so that it no longer holds once a person has corrected that value's field.
func (f Finding) Correctable() bool {
	return f.Code == string(wrongIBAN) || f.Code == string(dueTooEarly)
}
