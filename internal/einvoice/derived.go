package einvoice

import (
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

const vat = "VAT"

// IsVAT reports whether the tax is value added tax.
func (t Tax) IsVAT() bool { return strings.EqualFold(t.Scheme.Value, vat) }

// creditTypes are the codes of UNTDID 1001 whose amounts the seller owes.
var creditTypes = []string{"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532"}

// IsCredit reports whether a document with that type code (BT-3) states as
// positive what the buyer gets back. Negative amounts turn the direction again.
func IsCredit(typeCode string) bool { return slices.Contains(creditTypes, typeCode) }

// TaxTotal returns BT-110, the tax in the invoice's own currency.
func (inv *Invoice) TaxTotal() Number {
	if main := inv.mainTaxTotal(); main >= 0 {
		return inv.TaxTotals[main].Amount
	}
	return Number{}
}

// AccountingTaxTotal returns BT-111, the tax in the currency of BT-6.
func (inv *Invoice) AccountingTaxTotal() Number {
	for _, total := range inv.TaxTotals {
		if inv.TaxCurrency.Given() && total.Amount.Unit.Given() && total.Amount.Unit.Value == inv.TaxCurrency.Value {
			return total.Amount
		}
	}
	return Number{}
}

// Breakdown returns the tax rows in the invoice's own currency.
func (inv *Invoice) Breakdown() []TaxRow {
	if main := inv.mainTaxTotal(); main >= 0 && inv.TaxTotals[main].Rows != nil {
		return inv.TaxTotals[main].Rows
	}
	for _, total := range inv.TaxTotals {
		if total.Rows != nil {
			return total.Rows
		}
	}
	return nil
}

// mainTaxTotal returns the index of the total in the invoice's currency, else of
// the first that is not in the accounting currency, or -1.
func (inv *Invoice) mainTaxTotal() int {
	if i := slices.IndexFunc(inv.TaxTotals, func(t TaxTotal) bool { return t.Amount.Unit.Value == inv.Currency.Value }); i >= 0 {
		return i
	}
	return slices.IndexFunc(inv.TaxTotals, func(t TaxTotal) bool {
		return !inv.TaxCurrency.Filled() || t.Amount.Unit.Value != inv.TaxCurrency.Value
	})
}

var ibanShape = regexp.MustCompile(`^[A-Z]{2}\d{2}[A-Z0-9]{10,30}$`)

func asIBAN(account string) string { return strings.ToUpper(strings.Join(strings.Fields(account), "")) }

// IBAN returns the first account to pay to that is shaped like an IBAN, without
// spaces, and its bank's BIC. The check digits may be wrong.
func (inv *Invoice) IBAN() (iban, bic Text) {
	for _, means := range inv.Means {
		iban = means.Transfer.Account
		if iban.Value = asIBAN(iban.Value); ibanShape.MatchString(iban.Value) {
			return iban, means.Transfer.BIC
		}
	}
	return Text{}, Text{}
}

// LastDue returns the latest day on which any of the terms fall due. It is later
// than Due where they start with a cash discount or a first instalment.
func (inv *Invoice) LastDue() Date {
	last := inv.Due
	for _, terms := range inv.Terms {
		if terms.Due.Day.After(last.Day) {
			last = terms.Due
		}
	}
	return last
}

// Discount is a cash discount (Skonto).
type Discount struct {
	Origin
	Percent decimal.Decimal
	Until   time.Time           // zero if the invoice does not say
	Base    decimal.NullDecimal // what it is taken off, if not the whole amount due
}

// CodedDiscount matches XRechnung's way to put a cash discount into BT-20, more
// leniently than XRechnung asks.
var CodedDiscount = regexp.MustCompile(`(?i)#SKONTO#TAGE=(\d{1,4})#PROZENT=(\d{1,3}(?:[.,]\d{1,4})?)(?:#BASISBETRAG=(-?\d{1,15}(?:\.\d{1,4})?))?#?`)

// Discounts returns the cash discounts that are stated as data, in the file's
// order. Terms in free text are not interpreted.
func (inv *Invoice) Discounts() []Discount {
	var all []Discount
	for _, terms := range inv.Terms {
		if terms.Percent.Valid {
			all = append(all, Discount{terms.Percent.Origin, terms.Percent.Exact, terms.deadline(inv.Issued), decimal.NullDecimal{Decimal: terms.Base.Exact, Valid: terms.Base.Valid}})
			continue
		}
		for _, m := range CodedDiscount.FindAllStringSubmatch(terms.Note.Value, -1) {
			days, _ := strconv.Atoi(m[1]) // the pattern lets only numbers through
			base, err := decimal.NewFromString(m[3])
			percent := decimal.RequireFromString(strings.Replace(m[2], ",", ".", 1))
			all = append(all, Discount{terms.Note.Origin, percent, inv.Issued.after(days), decimal.NullDecimal{Decimal: base, Valid: err == nil}})
		}
	}
	return slices.DeleteFunc(all, func(d Discount) bool { return d.Percent.IsZero() })
}

func (t Terms) deadline(issued Date) time.Time {
	if t.From.Given() {
		issued = t.From
	}
	days, err := strconv.ParseInt(t.Days.Exact.String(), 10, 16)
	if t.Days.Valid && err == nil && (t.Days.Unit.Value == "DAY" || !t.Days.Unit.Filled()) {
		return issued.after(int(days))
	}
	return t.Due.Day
}

func (d Date) after(days int) time.Time {
	if !d.Valid() {
		return time.Time{}
	}
	return d.Day.AddDate(0, 0, days)
}

// pricePlaces is how finely a price is divided by its base quantity.
const pricePlaces = 10

// PerUnit returns the net price of one unit, which differs from the stated one
// where that is for, say, a hundred.
func (p Price) PerUnit() Number {
	if !p.Net.Valid || !p.Per.Valid || p.Per.Exact.IsZero() || p.Per.Exact.Equal(decimal.New(1, 0)) {
		return p.Net
	}
	single := p.Net
	single.Value = p.Net.Exact.DivRound(p.Per.Exact, pricePlaces).String()
	single.Exact = decimal.RequireFromString(single.Value)
	return single
}

// Open returns the bytes of the embedded file. Reading fails if they are not Base64.
func (d Document) Open() io.Reader {
	encoded := strings.TrimRight(d.Content.Value, "= \t\r\n")
	if strings.Contains(encoded, " ") || strings.Contains(encoded, "\t") { // the decoder skips only line breaks
		encoded = blanks.Replace(encoded)
	}
	return base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(encoded))
}

var blanks = strings.NewReplacer(" ", "", "\t", "")
