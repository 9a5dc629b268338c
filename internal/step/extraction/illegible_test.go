package extraction

import (
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/extracttest"
)

// In these scans, a word of # could not be read, and one with a ? only with doubt.
func TestAnIllegibleValueDoesNotPassForAbsent(t *testing.T) {
	catalog := componenttest.Catalog(t, "c", "fields: {order_number: text, iban: text, weight: {type: decimal, labels: [Gewicht]}}")
	step, _ := build(t, "", catalog)
	for text, want := range map[string]string{
		"Bestellnummer:      ########":                          "order_number",
		"Gewicht bis 1?0 frei":                                  "",
		"Gewicht\n######":                                       "weight",
		"IBAN DE89 37?4 0044 0532":                              "iban",
		"Bestellnummer:      Gewicht:   ######":                 "weight",
		"########   Bestellnummer:\n\n\n########":               "",
		"Bestellnummer: 4500017   ########":                     "",
		"Mit Dank\n" + strings.Repeat("######## ########\n", 3): "illegible_page",
	} {
		d := extracttest.Typed(t, catalog, text)
		page := &d.Pages[0]
		page.Recognized = true
		for i, line := range page.Lines {
			for j, w := range line.Words {
				if w.Text[0] == '#' {
					page.Illegible = append(page.Illegible, w.Box)
				} else if strings.Contains(w.Text, "?") {
					line.Words[j].Confidence = 0.4
				}
			}
			page.Lines[i].Words = slices.DeleteFunc(line.Words, func(w doc.Word) bool { return w.Text[0] == '#' })
		}
		page.Lines = slices.DeleteFunc(page.Lines, func(l doc.Line) bool { return len(l.Words) == 0 })
		extracttest.Run(t, step, d)
		var got []string
		for _, f := range d.Findings {
			if f.Field == "" {
				f.Field = f.Code
			}
			got = append(got, f.Field)
		}
		if strings.Join(got, " ") != want || d.Blocked() != (want != "") {
			t.Errorf("%q gave findings on %q, want %q", text, got, want)
		}
	}
}
