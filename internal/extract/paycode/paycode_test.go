package paycode

import "testing"

const giro = "BCD\r\n002\r\n1\r\nSCT\r\n\r\nAhornbach GmbH\r\nDE89 3704 0044 0532 0130 00\r\n"

func TestGiroCode(t *testing.T) {
	for rest, want := range map[string]string{"": "", "EUR": "", "EUR0.00": "", "EUR12.5\r\n\r\nRF18539007547034": "12.5"} {
		p, ok := Parse(giro + rest)
		if !ok || p.IBAN != "DE89370400440532013000" || p.Creditor != "Ahornbach GmbH" || p.Amount.String() != want {
			t.Errorf("%q gives %+v", rest, p)
		}
	}
	for _, text := range []string{"", "https://example.com", "BCD\n002", "SPC"} {
		if _, ok := Parse(text); ok {
			t.Errorf("%q passes for a payment", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(giro + "EUR1")
	f.Add("SPC\n0200\n1\nCH4431999123000889012\nK\nA\nB\n8002 Zürich")
	f.Fuzz(func(t *testing.T, text string) {
		p, ok := Parse(text)
		if amount, given := p.Amount.Decimal(); ok && p.IBAN == "" || given && !amount.IsPositive() {
			t.Errorf("got %+v", p)
		}
	})
}
