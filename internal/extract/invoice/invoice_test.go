package invoice

import (
	"testing"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/layout/layouttest"
)

// FuzzRead reaches the rules without the step around them. What they make of whole
// pages is tested with that step.
func FuzzRead(f *testing.F) {
	f.Add("Ahornbach GmbH · Am Hafen 1 · 24103 Kiel\nRechnung Nr. 1 vom 1.2.27\nPos  Text  Menge  Preis  Betrag\n1    A     2      1,00   2,00\nGesamt  2,00 €\nIBAN DE89 3704 0044 0532 0130 00", false)
	f.Add("Bill to:  From:\nA, Inc.   B\nDue: 3/4/27 - (5.00) 19%\n=====\nTotal\n$1,000", true)
	f.Add("Verkäufer\nName:  A GmbH\nUSt-IdNr.: DE136695976\n\nKunde  : B\nHerr C\nWeg 1\n12345 Ort\nNetto  100,00\nMwSt. 19%  19,00\nBrutto  119,00\nRest  100,00\n2% Skonto bis 8.2.27", true)
	columns := doc.Fields{{Name: "description", Type: doc.Text}, {Name: "quantity", Type: doc.Decimal}}
	f.Fuzz(func(t *testing.T, text string, scanned bool) {
		pages := layouttest.Pages("a.pdf", text)
		pages[0].Recognized = scanned
		for field, cell := range Read(extract.NewFinder(layout.New(pages, nil), &layout.Lexicon{}), Own{}, columns).Fields {
			if cell.Place.Page > len(pages) || cell.Doubtful && cell.Reason.IsZero() {
				t.Errorf("%s is on no page, or doubted for no reason: %+v", field, cell)
			}
		}
	})
}
