package extraction

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/extract/extracttest"
	"rohrpost/internal/extract/layout/layouttest"
	"rohrpost/internal/fault"
	"rohrpost/internal/pages"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/specimen"
)

func TestACatalogOfOnesOwn(t *testing.T) {
	catalog := componenttest.Catalog(t, "delivery", `
fields:
  note_number: {labels: [Lieferschein-Nr.]}
  shipped: {type: date, labels: [Versandtag]}
  weight: {type: decimal, labels: [Gewicht, Weight]}
  parcels: {type: integer, labels: [Packstücke]}
  carrier: {labels: [Spedition]}
  signed: {type: bool, labels: [Unterschrieben]}
  plate: {labels: [Fahrzeug], pattern: '[A-Z]{1,3}-[A-Z]{1,2} \d+'}
  account: {check: iban}
  seal: {pattern: 'SL\d{5}'}
  site: {labels: [Baustelle], default: yard}
  remark: text
  order_number: text
tables:
  goods:
    sku: {labels: [Sachnr.], check: gtin}
    item: {labels: [Ware]}
    count: {type: integer, labels: [geliefert]}`)
	step, _ := build(t, "", catalog)
	d := extracttest.Typed(t, catalog, `
Lieferschein Nr 80/4711 vom 03.01.2027
Versandtag        Gewicht         Packstücke
4. Januar 2027    1.250,5 kg      12

Spedition: Merle Transporte           Unterschrieben: ja
Fahrzeug: KI-AB 123 mit Anhänger      Ihre Bestellung: 450001
Pfand auf DE89 3704 0044 0532 0130 00, Plombe SL00815

Sachnr.           Ware                        bestellt    geliefert
4012345001235     Kunstrasen, grün,           5           4
                  drei Meter breit
4000050986429     Dünger                      2           2`)
	extracttest.Run(t, step, d)
	expect(t, d, `
		note_number: 80/4711
		shipped: 2027-01-04
		weight: 1250.5
		parcels: 12
		carrier: Merle Transporte
		signed: true
		plate: KI-AB 123
		account: DE89370400440532013000
		seal: SL00815 ?
		site: yard
		remark:
		order_number: 450001`)
	if got, want := rows(d, "goods", "item", "count"), "Kunstrasen, grün, drei Meter breit=4; Dünger=2"; got != want {
		t.Errorf("goods are %q, want %q", got, want)
	}
	if got := d.Doubtful(); len(got) != 2 || got[1].String() != "goods[2].sku" {
		t.Errorf("doubted %v, want the seal and the article number with the wrong check digit", got)
	}
}

func TestOwnLabelsAddToThoseOfAnInvoice(t *testing.T) {
	catalog := componenttest.Catalog(t, "bill", `fields:
  invoice_number: {labels: [Vorgang]}
  gross_total: {type: decimal, labels: [Macht zusammen]}`)
	step, _ := build(t, "", catalog)
	d := extracttest.Typed(t, catalog, "Vorgang: 77-1\nBeleg-Nr.: 555\n\nSumme   90,00\nMacht zusammen   80,00")
	extracttest.Run(t, step, d)
	expect(t, d, "invoice_number: 77-1\ngross_total: 80.00")
}

func TestWhatAReaderFilledStays(t *testing.T) {
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "", catalog)
	inv, layout := specimen.Random(1, 2)
	d := drawn(t, catalog, layout, inv)
	d.Set("order_number", doc.From(doc.TextValue("from the index"), "index.json"))
	extracttest.Run(t, step, d)
	expect(t, d, "order_number: from the index\ninvoice_number: "+inv.Number)
}

func TestOurOwnCompanyIsNeverTheSeller(t *testing.T) {
	const page = `Birkental Logistik AG
Lindenstraße 8
50667 Köln
USt-IdNr. DE136695976

Ahornbach Software GmbH
Am Hafen 1
24103 Kiel
USt-IdNr. DE812871812

Rechnung 4711
IBAN DE89 3704 0044 0532 0130 00
IBAN DE02 1203 0000 0000 2020 51`
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "own: {names: [Birkental Logistik], vat_ids: [DE 136695976], ibans: [DE89370400440532013000]}", catalog)
	d := extracttest.Typed(t, catalog, page)
	extracttest.Run(t, step, d)
	expect(t, d, `
		seller_name: Ahornbach Software GmbH ~
		seller_vat_id: DE812871812
		buyer_name: Birkental Logistik AG
		iban: DE02120300000000202051`)
}

func TestPaymentCodes(t *testing.T) {
	const giro = "BCD\n002\n1\nSCT\nCOBADEFFXXX\nAhornbach GmbH\nDE89370400440532013000\nEUR119.00\n\n\nRE 4711"
	bill := "SPC\r\n0200\r\n1\r\nCH4431999123000889012\r\nS\r\nTannenstein AG\r\nSeestrasse\r\n14\r\n8002\r\nZürich\r\nCH" + strings.Repeat("\r\n", 8) +
		"50.00\r\nCHF\r\nK\r\nPia Muster\r\nBergweg 2\r\n3011 Bern\r\n\r\n\r\nCH\r\nQRR\r\n210000000003139471430009017\r\n\r\nEPD\r\n//S1/10/26\\/08/11/260803/30/116281710"
	const sums = "Netto  100,00\nMwSt. 19%  19,00\nGesamt  119,00\n"
	for name, c := range map[string]struct{ page, code, want string }{
		"fills the gaps":  {sums, giro, "iban: DE89370400440532013000\nbic: COBADEFFXXX\nseller_name: Ahornbach GmbH\npayment_reference: RE 4711\namount_due: 119.00"},
		"another account": {sums + "IBAN DE02 1203 0000 0000 2020 51", giro, "iban: DE02120300000000202051 ?"},
		"another amount":  {sums, strings.Replace(giro, "119.00", "191.00", 1), "gross_total: 119.00\namount_due: 119.00 ?"},
		"Swiss": {"Zahlteil", bill, `iban: CH4431999123000889012
			currency: CHF
			gross_total: 50.00
			seller_name: Tannenstein AG
			buyer_name: Pia Muster
			invoice_number: 26/08
			invoice_date: 2026-08-03
			seller_vat_id: CHE116281710
			payment_reference: 210000000003139471430009017`},
	} {
		t.Run(name, func(t *testing.T) {
			catalog := extracttest.Invoices(t)
			step, _ := build(t, "", catalog)
			d := extracttest.Typed(t, catalog, c.page)
			d.Pages[0].Barcodes = []doc.Barcode{{Text: c.code}}
			extracttest.Run(t, step, d)
			expect(t, d, c.want)
		})
	}
}

func TestFromARealPDFWithAGiroCode(t *testing.T) {
	code, err := qrcode.NewQRCodeWriter().Encode("BCD\n002\n1\nSCT\n\nAhornbach GmbH\nDE89370400440532013000\nEUR119.00", gozxing.BarcodeFormat_QR_CODE, 300, 300, nil)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w := pdfwrite.New(&file, pdfwrite.Info{})
	page := w.Page(pdfwrite.A4Width, pdfwrite.A4Height)
	for i, line := range []string{"Rechnung Nr. 4711 vom 04.01.2027", "Wir berechnen für die Wartung der Anlage im Dezember:", "Gesamtbetrag 119,00 €"} {
		page.Text(60, 100+20*float64(i), pdfwrite.Style{}, line)
	}
	page.Picture(60, 200, 120, 120, image.Image(code))
	page.Finish()
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	pool := pages.NewPool()
	t.Cleanup(func() { _ = pool.Close() })
	catalog := extracttest.Invoices(t)
	d := componenttest.Document(t, catalog)
	componenttest.Deliver(t, d, "a.pdf", file.Bytes())
	extracttest.Run(t, componenttest.Build(t, Kind(pool), "{}", componenttest.Env(t, catalog)), d)
	expect(t, d, "invoice_number: 4711\ngross_total: 119.00\niban: DE89370400440532013000")
}

func TestNothingToReadFails(t *testing.T) {
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "", catalog)
	d := componenttest.Document(t, catalog)
	componenttest.Deliver(t, d, "notes.txt", []byte("hello"))
	if _, err := step.Run(t.Context(), d); fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), "notes.txt (text/plain") {
		t.Errorf("got %v, want a permanent error that names the file and its type", err)
	}
}

func TestAScanIsMendedByCheckDigits(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		doubts []doc.Doubt
		want   string
	}{
		"letters for digits":     {"DE8937O4OO44O532O13OOO", nil, "iban: DE89370400440532013000"},
		"the recogniser's doubt": {"DE89370400440582013000", []doc.Doubt{{Index: 14, Confidence: 0.6, Alternatives: "63"}}, "iban: DE89370400440532013000 ?"},
		"beyond repair":          {"DE89370400440582013000", nil, "iban: DE89370400440582013000 ?"},
	} {
		t.Run(name, func(t *testing.T) {
			catalog := extracttest.Invoices(t)
			step, _ := build(t, "", catalog)
			d := extracttest.Typed(t, catalog, "IBAN "+c.text)
			d.Pages[0].Recognized, d.Pages[0].Lines[0].Words[1].Doubts = true, c.doubts
			extracttest.Run(t, step, d)
			expect(t, d, c.want)
		})
	}
}

func TestANameThatAScanMayHaveSpoiltIsDoubted(t *testing.T) {
	const page = "Verkäufer:\n%s\nWeg 1\n12345 Ort\n\n%s"
	for _, c := range []struct{ name, text, doubt string }{
		{"Taxiunternehmen Merle GmbH", "", ""},
		{"Taxiunter nehmen Merle GmbH", "", " ?"},
		{"Merle Metallbau e.K.", "", ""},
		{"Merle Pflege gGmbH", "", ""},
		{"Hötel du Port SARL", "Facture pour la nuit, montant TTC", " ?"},
	} {
		catalog := extracttest.Invoices(t)
		step, _ := build(t, "", catalog)
		d := extracttest.Typed(t, catalog, fmt.Sprintf(page, c.name, c.text))
		d.Pages[0].Recognized = true
		extracttest.Run(t, step, d)
		expect(t, d, "seller_name: "+c.name+c.doubt)
	}
}

func TestAGTINIsNoPartOfTheArticleNumber(t *testing.T) {
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "", catalog)
	d := extracttest.Typed(t, catalog, `
Art.-Nr.                Bezeichnung     Betrag
TB100A4                 Trennblätter    198,00
4012345001235 (GTIN)
4000050986428           Joghurt         275,00
4006381333931 XL        Kittel           10,00`)
	extracttest.Run(t, step, d)
	if got, want := rows(d, "lines", "article_number", "net_amount"), "TB100A4=198.00; 4000050986428=275.00; 4006381333931 XL=10.00"; got != want {
		t.Errorf("the items are %q, want %q", got, want)
	}
}

func TestInAHybridTheXMLLeads(t *testing.T) {
	inv, layout := specimen.Random(3, 2)
	for field, other := range map[string]string{"": "", "invoice_number": "X-1", "gross_total": "1.00", "iban": specimen.IBAN(7)} {
		t.Run("differs in "+field, func(t *testing.T) {
			catalog := extracttest.Invoices(t)
			step, _ := build(t, "", catalog)
			xml := inv.Fields()
			xml[field] = other
			delete(xml, "order_number")
			d := extracttest.Filled(t, catalog, xml)
			extracttest.AddPDF(d, layout.Draw(inv).Pages("a.pdf"))
			d.Note(carrier.Note, d.Attach(doc.File{Name: "factur-x.xml", Role: doc.Attachment, Parent: "a.pdf"}).Name)
			extracttest.Run(t, step, d)

			expect(t, d, "order_number:\ninvoice_number: "+xml["invoice_number"]+"\ngross_total: "+xml["gross_total"])
			var flagged []string
			for _, f := range d.Findings {
				flagged = append(flagged, f.Field)
			}
			if !slices.Equal(flagged, strings.Fields(field)) || field != "" && !d.Blocked() {
				t.Errorf("findings are %v", extracttest.Codes(d))
			}
		})
	}
}

func FuzzPages(f *testing.F) {
	f.Add("Ahornbach GmbH · Am Hafen 1 · 24103 Kiel\nRechnung Nr. 1 vom 1.2.27\nPos  Text  Menge  Preis  Betrag\n1  A  2  1,00  2,00\nGesamt  2,00 €\nIBAN DE89 3704 0044 0532 0130 00", false)
	f.Add("Bill to:  From:\nA, Inc.  B\nDue: 3/4/27 - (5.00) 19%\n=====\nTotal\n$1,000", true)
	f.Add("Verkäufer\nName:  A GmbH\nUSt-IdNr.: DE136695976\n\nKunde  : B\nHerr C\nWeg 1\n12345 Ort\nDatum 1.2.27\nNetto  100,00\nMwSt. 19%  19,00\nBrutto  119,00\nAnzahlung  -19,00\nRest  100,00\n2% Skonto bis 8.2.27", true)
	catalog := extracttest.Invoices(f)
	f.Fuzz(func(t *testing.T, text string, scanned bool) {
		step, _ := build(t, "", catalog) // with nothing learned from other inputs
		d := &doc.Document{}
		d.UseCatalog(catalog)
		extracttest.AddPDF(d, layouttest.Pages("a.pdf", text))
		for i := range d.Pages {
			d.Pages[i].Recognized = scanned || d.Pages[i].Lines == nil
		}
		extracttest.Run(t, step, d)
		extracttest.Correct(t, step, d, map[string]string{"seller_name": "A", "invoice_number": "1", "gross_total": "2.00", "invoice_date": "2027-02-01"})
		again := extracttest.Typed(t, catalog, text)
		again.Pages = d.Pages
		extracttest.Run(t, step, again) // applies the rules
		for _, finding := range d.Findings {
			t.Errorf("a value did not fit its field: %v", finding.Message)
		}
	})
}
