package layout

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract/layout/layouttest"
)

func firstRow(text string, scanned bool) *Row {
	pages := layouttest.Pages("a.pdf", text)
	pages[0].Recognized = scanned
	return New(pages, nil).Rows[0]
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"1.234,56 € and 27,80":           "1234.56EUR 27.80",
		"$1,234.56  2 $5.00":             "1234.56$ 2 5.00$",
		"5,00 € 7,00 €":                  "5.00EUR 7.00EUR",
		"CHF 1'540.00  Fr. 12.–":         "1540.00CHF 12.00CHF",
		"1 234,56  19 %":                 "1234.56 19%",
		"2 198,00  1.198,00":             "2 198.00 1198.00",
		"-5,00  6,00-  (7,00)  - 8,00 €": "-5.00 -6.00 -7.00 -8.00EUR",
		"€ -9,32  -$4.00  ($3.00)":       "-9.32EUR -4.00$ -3.00$",
		"Wartung - 200,00":               "200.00",
		"2x4,50  3kg":                    "4.50 3",
		"RE-2027/17  04.01.2027  12:30":  "",
	} {
		var got []string
		for _, n := range firstRow(text, false).Numbers {
			got = append(got, n.Value.String()+n.Currency+map[bool]string{true: "%"}[n.Percent])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has %v, want %s", text, got, want)
		}
	}
}

func TestNumbersThatAScanHasTorn(t *testing.T) {
	for text, want := range map[string]string{"12, 50": "12.50", "1.234 ,56": "1234.56", "1.234.56": "1234.56"} {
		if numbers := firstRow(text, true).Numbers; len(numbers) != 1 || numbers[0].Value.String() != want {
			t.Errorf("%q has %v, want %s", text, numbers, want)
		}
	}
}

func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"4. Januar 2027, Jan 5th, 2027 or 6-Jan-27": "[2027-01-04] [2027-01-05] [2027-01-06]",
		"le 1er août 2026":                          "[2026-08-01]",
		"01.05.26-31.05.26":                         "[2026-05-01] [2026-05-31]",
		"2027-01-04T10:00":                          "[2027-01-04]",
		"03/04/2027":                                "[2027-04-03 2027-03-04]",
		"03/04/2027 to 03/31/2027":                  "[2027-03-04] [2027-03-31]",
		"10.1.12.4 RE-2027-01-04 31.02.2027":        "",
	} {
		var got []string
		for _, d := range firstRow(text, false).Dates {
			got = append(got, fmt.Sprint(d.Readings))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has %v, want %s", text, got, want)
		}
	}
}

func TestLexicon(t *testing.T) {
	var l Lexicon
	for _, phrase := range []string{"date", "due date", "USt-IdNr", "Fälligkeit", "inv", "Rechnungsnummer"} {
		l.Add(phrase, Sense{phrase, 1})
	}
	for _, c := range []struct {
		text    string
		scanned bool
		want    string
	}{
		{"Due Date: and date", false, "due date,date"},
		{"Ust. ID Nr. FAELLIGKEIT", false, "USt-IdNr,Fälligkeit"},
		{"Due  date update", false, "date"},
		{"INV-100 date@example.com", false, ""},
		{"Rechnunqsnummer", false, ""},
		{"Rechnunqsnummer dote", true, "Rechnungsnummer"},
	} {
		var got []string
		for _, h := range l.In(firstRow(c.text, c.scanned).All()) {
			got = append(got, h.Senses[0].Meaning)
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%q has %v, want %s", c.text, got, c.want)
		}
	}
}

func TestSkewDoesNotChangeTheRows(t *testing.T) {
	const text = "Netto                                                        100,00\nSteuer                                                       19,00"
	rapid.Check(t, func(t *rapid.T) {
		pages := layouttest.Pages("a.pdf", text)
		pages[0].Skew = rapid.Float32Range(-0.08, 0.08).Draw(t, "skew")
		for _, line := range pages[0].Lines {
			for i, w := range line.Words {
				rise := pages[0].Skew * (w.Box.X0 + w.Box.X1) / 2
				line.Words[i].Box = doc.Box{X0: w.Box.X0, Y0: w.Box.Y0 + rise, X1: w.Box.X1, Y1: w.Box.Y1 + rise}
			}
		}
		s := New(pages, nil)
		if len(s.Rows) != 2 || s.Rows[0].Text != "Netto\t100,00" || s.At(s.Rows[1].Cells[1].Place()).Text() != "19,00" {
			t.Errorf("%d rows, the first %q", len(s.Rows), s.Rows[0].Text)
		}
	})
}

func TestADoubtHidesNoLowConfidence(t *testing.T) {
	for _, c := range []struct {
		word, colon float32
		legible     bool
	}{{0.85, 0.85, true}, {0.8, 0.97, false}, {0.7, 0.95, false}, {0.5, 0.5, false}} {
		pages := layouttest.Pages("a.pdf", "4711:")
		word := &pages[0].Lines[0].Words[0]
		word.Confidence, word.Doubts = c.word, []doc.Doubt{{Index: len("4711"), Confidence: c.colon}}
		if got := New(pages, nil).Rows[0].All().Legibility(); got >= 0.9 != c.legible {
			t.Errorf("a word at %v with a colon at %v has legibility %v", c.word, c.colon, got)
		}
	}
}

func FuzzNumbersAndDatesLieWithinTheirRow(f *testing.F) {
	f.Add("1.234,56 €  (5.00)  1 000,00  19 %  € - 3,-  12,50-", false)
	f.Add("4. Januar 2027 - 3/10/26  Jan 4th, 2027  2027-01-04T12:00  04,01.27  1.234.56", true)
	f.Fuzz(func(t *testing.T, text string, scanned bool) {
		pages := layouttest.Pages("a.pdf", text)
		pages[0].Recognized = scanned
		for _, row := range New(pages, nil).Rows {
			for _, n := range row.Numbers {
				if !row.All().Contains(n.Span) || n.IsBlank() || n.Value.IsZero() {
					t.Errorf("the number %+v in %q", n, row.Text)
				}
			}
			for _, d := range row.Dates {
				if !row.All().Contains(d.Span) || len(d.Readings) == 0 {
					t.Errorf("the date %q in %q", d.Text(), row.Text)
				}
			}
		}
	})
}
