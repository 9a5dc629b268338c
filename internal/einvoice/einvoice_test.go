package einvoice_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/einvoicetest"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/fault"
)

const depth = 20

var ubl, cii = sample.UBL("R-1", 1), sample.CII("R-1", 1)

func parse(t *testing.T, xml string, edits ...string) *einvoice.Invoice {
	t.Helper()
	inv, err := einvoice.Parse(strings.NewReader(einvoicetest.Edit(t, xml, edits...)), depth)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func TestAnInvoiceIsKnownByItsRoot(t *testing.T) {
	const space = ` xmlns="` + einvoice.UBLSpaces
	for xml, want := range map[string]einvoice.Syntax{
		"<Invoice" + space + `Invoice-2"/>`:       einvoice.UBLInvoice,
		"<CreditNote" + space + `CreditNote-2"/>`: einvoice.UBLCreditNote,
		"<CrossIndustryInvoice/>":                 einvoice.CII,
		"<CrossIndustryDocument/>":                einvoice.ZUGFeRD1,
		"<Order" + space + `Order-2"/>`:           "",
		"<Invoice/>":                              "",
	} {
		inv, err := einvoice.Parse(strings.NewReader(xml), depth)
		if sniffed := einvoice.Sniff(strings.NewReader(xml)); sniffed != (want != "") || sniffed && inv.Syntax != want || !sniffed && !errors.Is(err, einvoice.ErrNoInvoice) {
			t.Errorf("%s: sniffed %v, error %v", xml, sniffed, err)
		}
	}
}

func TestAnAbsentValueIsToldFromAnEmptyOne(t *testing.T) {
	inv := parse(t, cii, "Einkauf Nord", " ")
	if empty, absent := inv.BuyerReference, inv.Contract; !empty.Given() || empty.Filled() || absent.Given() {
		t.Errorf("empty: %+v, absent: %+v", empty, absent)
	}
}

func TestNumbersAreOnlyThoseOfXMLSchema(t *testing.T) {
	for stated, want := range map[string]string{
		"+2": "2", "-.5": "-0.5", "2.": "2", " 002.50 ": "2.5",
		"2,5": "", "1e3": "", "1 000": "", "-": "", ".": "", "--1": "", "1.2.3": "", "٢": "", strings.Repeat("9", 61): "",
	} {
		if n := parse(t, cii, ">2<", ">"+stated+"<").Lines[0].Quantity; n.Valid != (want != "") || n.Valid && n.Exact.String() != want {
			t.Errorf("%q is %s, valid %v", stated, n.Exact, n.Valid)
		}
	}
}

func TestADateIsTheDayThatWasWritten(t *testing.T) {
	for stated, want := range map[string]string{
		"2026-12-01+14:00": "2026-12-01", "2026-12-01T23:30:00-05:00": "2026-12-01", "202612012359": "2026-12-01",
		"01.12.2026": "", "01122026": "", "202612": "", "2026-02-29": "",
	} {
		if d := parse(t, ubl, "2026-12-01", stated).Issued; d.Valid() != (want != "") || d.Valid() && d.Day.Format(time.DateOnly) != want {
			t.Errorf("%q is %s", stated, d.Day)
		}
	}
}

func TestTheTaxInEachCurrency(t *testing.T) {
	inv := parse(t, ubl, "<cbc:BuyerReference>", "<cbc:TaxCurrencyCode>CHF</cbc:TaxCurrencyCode><cbc:BuyerReference>",
		"<cac:TaxTotal>", `<cac:TaxTotal><cbc:TaxAmount currencyID="CHF">17.50</cbc:TaxAmount></cac:TaxTotal><cac:TaxTotal>`)
	if got := fmt.Sprint(inv.TaxTotal().Value, " ", inv.AccountingTaxTotal().Value, " ", len(inv.Breakdown())); got != "19.00 17.50 1" {
		t.Error(got)
	}
}

func TestEmbeddedFilesMayBeWrappedAndIndented(t *testing.T) {
	for encoded, want := range map[string]string{"YTtiCg==": "a;b\n", "YTti\r\n\t Cg=\n=": "a;b\n", "YTtiCg": "a;b\n", "YTtiC": "", "YQ==YQ==": ""} {
		got, err := io.ReadAll(einvoice.Document{Content: einvoice.Text{Value: encoded}}.Open())
		if (err == nil) != (want != "") || err == nil && string(got) != want {
			t.Errorf("%q gave %q, %v", encoded, got, err)
		}
	}
}

func TestEmptyLinesCannotFillTheMemory(t *testing.T) {
	xml := einvoicetest.Edit(t, ubl, "</cac:InvoiceLine>", strings.Repeat("<SubInvoiceLine/>", 200_000)+"</cac:InvoiceLine>")
	if _, err := einvoice.Parse(strings.NewReader(xml), depth); fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), "200000 lines") {
		t.Errorf("got %v", err)
	}
}
