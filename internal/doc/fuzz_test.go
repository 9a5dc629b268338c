package doc_test

import (
	"encoding/json"
	"testing"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
)

func FuzzAValueReadsBackFromItsOwnSpelling(f *testing.F) {
	for _, text := range []string{"119.00", "-.5e-3", "9e99", "123456789012345678901234567890e99", "2027-01-04", "2027-01-04T23:30:00.5-05:00", "2027-01-04 08:00:00", "TRUE", "Mu\u0308ller"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range []doc.Type{doc.Text, doc.Integer, doc.Decimal, doc.Date, doc.DateTime, doc.Bool} {
			v, err := doc.Parse(typ, text)
			if err != nil {
				continue
			}
			if again, err := doc.Parse(typ, v.String()); err != nil || again != v {
				t.Errorf("the %s %q is spelled %q, which gives %q: %v", typ, text, v, again, err)
			}
			if stored, err := doc.DecodeValue(v.Encode()); err != nil || stored != v {
				t.Errorf("%q was stored as %q: %v", v, stored, err)
			}
		}
	})
}

// FuzzView reads what a server might send to the courier.
func FuzzView(f *testing.F) {
	f.Add(`{"fields":{"a":"1.5","b":7,"c":null},"tables":{"t":[{"x":true},{}]},"doubtful":["a","t[1].x"],"findings":[{"field":"t[2].x"}],"files":[{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var v doc.View
		if json.Unmarshal([]byte(text), &v) != nil {
			return
		}
		if written, err := v.Document().View(i18n.English).JSON(); err != nil || !json.Valid(written) {
			t.Errorf("it was written as %s: %v", written, err)
		}
	})
}
