// Package paycode reads the QR codes that ask for a payment: the EPC's GiroCode
// and the Swiss QR bill.
package paycode

import (
	"cmp"
	"strings"
	"time"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
)

// Payment is what a code says. Any part but the IBAN may be empty.
type Payment struct {
	Kind                string // "GiroCode" or "QR bill"
	IBAN, BIC           string
	Creditor, Debtor    string // their names
	Amount              doc.Value
	Currency, Reference string

	// These come from the billing information of a QR bill.
	InvoiceNumber, BuyerReference, VATID string
	InvoiceDate                          doc.Value
}

// Parse reports false for any other text, and for a code without an IBAN.
func Parse(text string) (Payment, bool) {
	const mostLines = 34
	lines := make([]string, mostLines)
	for i, line := range strings.SplitN(strings.TrimLeft(text, "\ufeff \r\n"), "\n", mostLines) {
		lines[i] = strings.TrimSpace(line)
	}
	var p Payment
	switch lines[0] {
	case "BCD":
		p = giroCode(lines)
	case "SPC":
		p = qrBill(lines)
	}
	p.IBAN = checkdigit.Compact(p.IBAN)
	return p, p.IBAN != ""
}

func giroCode(lines []string) Payment {
	p := Payment{Kind: "GiroCode", BIC: lines[4], Creditor: lines[5], IBAN: lines[6], Reference: cmp.Or(lines[9], lines[10])}
	if sum := lines[7]; len(sum) >= len("EUR") {
		p.Currency, p.Amount = sum[:3], amount(sum[3:])
	}
	return p
}

func qrBill(lines []string) Payment {
	p := Payment{
		Kind: "QR bill", IBAN: lines[3], Creditor: lines[5], Amount: amount(lines[18]), Currency: lines[19],
		Debtor: lines[21], Reference: cmp.Or(lines[28], lines[29]),
	}
	billing, found := strings.CutPrefix(lines[31], "//S1/")
	if !found {
		return p
	}
	parts := strings.Split(strings.ReplaceAll(billing, `\/`, "\x00"), "/")
	for i := 0; i+1 < len(parts); i += 2 {
		switch value := strings.ReplaceAll(parts[i+1], "\x00", "/"); parts[i] {
		case "10":
			p.InvoiceNumber = value
		case "11":
			if day, err := time.Parse("060102", value); err == nil {
				p.InvoiceDate = doc.DateValue(day)
			}
		case "20":
			p.BuyerReference = value
		case "30":
			p.VATID = "CHE" + value
		}
	}
	return p
}

// amount is empty where the payer is to fill it in, which some write as 0.
func amount(text string) doc.Value {
	v, _ := doc.Parse(doc.Decimal, text) // a faulty amount is as good as none
	if n, _ := v.Decimal(); !n.IsPositive() {
		return doc.Value{}
	}
	return v
}
