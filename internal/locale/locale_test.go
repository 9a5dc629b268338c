package locale_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
)

func must(tb testing.TB, tag string) locale.Locale {
	tb.Helper()
	l, err := locale.Parse(tag)
	if err != nil {
		tb.Fatal(err)
	}
	return l
}

func spell(values []doc.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func TestReadings(t *testing.T) {
	local := func(hour, minute int) string {
		return doc.DateTimeValue(time.Date(2026, 3, 4, hour, minute, 0, 0, time.Local)).String()
	}
	for typ, cases := range map[doc.Type]map[string][]string{
		doc.Decimal: {
			"1234.56": {"1234.56", "1234,56", "1.234,56", "1,234.56", "1 234,56", "1\u202f234,56", "1'234.56", "1’234.56", "€ 1.234,56",
				"1.234,56€", "EUR1234,56", "1234.56 usd", "US$1,234.56", "Fr. 1'234.56", "+1234,56", "\u200e1234,56\u00a0", "1.234,56 Euro"},
			"-12.50":     {"-12,50", "12,50-", "12,50 -", "−12.50", "(12.50)", "($12.50)", "-€12,50", "€ -12,50", "12,50- EUR", "12,50 €-"},
			"12.00":      {"12,-", "12.--", "12,– €", "CHF 12.–"},
			"1234.00":    {"1.234,-"},
			"1234567":    {"1.234.567", "1,234,567", "1 234 567"},
			"1234567.80": {"12,34,567.80"},
			"0.123":      {"0.123", "0,123", ",123"},
			"1234.567":   {"1234.567", "1234,567"},
			"19":         {"19 %", "19%", "019", "Fr.19"},
			"1500":       {"1.5E+3", "1,5e3"},
			"1.234 1234": {"1.234", "1,234", "€1,234"},
			"-0.50 0.50": {"-,50"},
			"": {"", "abc", "1,2,3", "1.23.456", "12 34", "1.234,567.8", "--1", "-1-", "1-2", "12 kg", "1e999999", "04.03.2026",
				"(12", "1/2", "12,50 S", "1.5 Mio", "5k", "50¢", "0.123.456", "NaN"},
		},
		doc.Integer: {"1234": {"1234", "1.234", "1 234", "1234,00"}, "1 1000": {"1.000"}, "": {"12,5", "99999999999999999999"}},
		doc.Date: {
			"2026-03-04": {"2026-03-04", "2026/3/4", "2026.03.04", "20260304", "04.03.2026", "4.3.26", "4. 3. 2026", "4. März 2026", "4. Ma\u0308rz 2026",
				"4 MRZ 26", "March 4, 2026", "Mar. 4th, 2026", "Wednesday, the 4th of March 2026", "04-Mar-26", "04MAR2026", "le 4 mars 2026",
				"4 maart 2026", "Mi., 04.03.2026", "2026-Mar-04", "04.03.2026 23:59", "2026-03-04T23:30:00-08:00", "2026-03-04+01:00", "2026-03-04Z"},
			"2026-11-27":                       {"27/11/2026", "11/27/2026", "27-11-2026", "11/27/26", "27112026"},
			"2026-08-04":                       {"mar. 4 août 2026"},
			"1999-12-31":                       {"31.12.99"},
			"2026-04-04":                       {"04/04/2026"},
			"2026-03-04 2026-04-03":            {"03/04/2026", "3/4/26", "03-04-2026", "03/04/2026 10:00"},
			"2003-04-26 2026-03-04 2026-04-03": {"03-04-26"},
			"": {"31.02.2026", "31-02-26", "00.00.0000", "13/13/2026", "March 2026", "4.3.", "4.3.202", "04.13.2026", "today", "46085", "4 Foo 2026",
				"04.03.2026 25:00", "1.2.3.4", "4 May June 2026"},
		},
		doc.DateTime: {
			local(14, 30): {"04.03.2026 14:30", "4. März 2026 um 14.30 Uhr", "March 4, 2026 at 2:30 PM", "4 mars 2026 à 14h30", "2026-03-04T14:30",
				"2026-03-04 14:30:00", "04.03.26, 14:30"},
			local(0, 0):                 {"04.03.2026", "Mar 4 2026 12 am"},
			"2026-03-04T14:30:05+01:00": {"Wed, 04 Mar 2026 14:30:05 +0100 (CET)", "04.03.2026 14:30:05 MEZ", "2026-03-04T14:30:05+01:00"},
			"2026-03-04T14:30:05.25Z":   {"2026-03-04T14:30:05.250Z"},
			"2026-03-04T14:30:00-03:30": {"2026-03-04 14:30-03:30"},
			"":                          {"14:30", "04.03.2026 14:30 pm", "04.03.2026 14:30 XYZ"},
		},
		doc.Bool: {"true": {"Ja", "YES", "x", "1", "WAHR", "oui"}, "false": {"nein", "No", "0", "FALSCH", "nee"}, "": {"maybe", "2"}},
	} {
		for want, texts := range cases {
			for _, text := range texts {
				if got := spell(locale.Readings(typ, text)); got != want {
					t.Errorf("%s %q reads as %q, want %q", typ, text, got, want)
				}
			}
		}
	}
}

func TestWhatSettlesAText(t *testing.T) {
	for _, c := range []struct {
		locale       string
		typ          doc.Type
		file, column string
		text, want   string
	}{
		{"", doc.Decimal, "", "", "1.234", ""},
		{"de", doc.Decimal, "", "", "1.234", "1234"},
		{"de", doc.Decimal, "", "", "12.50", "12.50"},
		{"en", doc.Decimal, "", "", "1.234", "1.234"},
		{"en", doc.Integer, "", "", "1.234", ""},
		{"de-CH", doc.Decimal, "", "", "1.234", "1.234"},
		{"de-CH", doc.Decimal, "12.50", "", "1,234", ""},
		{"", doc.Decimal, "12,50", "", "1.234", "1234"},
		{"", doc.Decimal, "12 7", "", "1.234", ""},
		{"", doc.Decimal, "12,50 12.50", "", "1.234", ""},
		{"", doc.Decimal, "12,50 12.50", "12.50", "1.234", "1.234"},
		{"de", doc.Decimal, "1,000.50", "", "1.234", ""},
		{"de", doc.Decimal, "1,000.50", "1,000.50", "1.234", "1.234"},
		{"de", doc.Decimal, "12,50 12.50", "", "1.234", "1234"},
		{"en", doc.Date, "", "", "03/04/2026", ""},
		{"en-US", doc.Date, "", "", "03/04/2026", "2026-03-04"},
		{"en_GB", doc.Date, "", "", "03/04/2026", "2026-04-03"},
		{"de", doc.Date, "", "", "2027-01-04", "2027-01-04"},
		{"nl", doc.Date, "", "", "03-04-26", "2026-04-03"},
		{"de", doc.Date, "11/27/2026", "11/27/2026", "3/10/2026", "2026-03-10"},
		{"", doc.Date, "04/04/2026 27.11.2026", "", "03/04/2026", ""},
	} {
		var file, column locale.Evidence
		for text := range strings.FieldsSeq(c.file) {
			file.Observe(c.typ, text)
		}
		column.Observe(c.typ, c.column)
		got, why := must(t, c.locale).InColumn(file, column).Read(c.typ, c.text)
		if got.String() != c.want || strings.Contains(why.String(), c.text) != (c.want == "") {
			t.Errorf("%+v: got %q, %q", c, got, why)
		}
	}
}

func TestUnknownLocale(t *testing.T) {
	for _, tag := range []string{"german", "ja", "de-"} {
		if _, err := locale.Parse(tag); err == nil {
			t.Errorf("%q was taken for a locale", tag)
		}
	}
}

func anyValue() *rapid.Generator[doc.Value] {
	return rapid.Custom(func(t *rapid.T) doc.Value {
		day := time.Date(1900, 1, 1, 12, 0, 0, 0, time.Local).AddDate(0, 0, rapid.IntRange(0, 100_000).Draw(t, "day"))
		return rapid.SampledFrom([]doc.Value{
			doc.DecimalValue(decimal.New(rapid.Int64().Draw(t, "digits"), -rapid.Int32Range(0, 6).Draw(t, "places"))),
			doc.IntegerValue(rapid.Int64().Draw(t, "integer")),
			doc.DateValue(day), doc.DateTimeValue(day.AddDate(2000-day.Year(), 0, 0)), doc.BoolValue(rapid.Bool().Draw(t, "bool")),
		}).Draw(t, "value")
	})
}

// A value comes back in the locale that wrote it. With no locale it comes back
// or is called ambiguous, but never turns into another.
func TestFormatThenRead(t *testing.T) {
	tags := rapid.SampledFrom([]string{"de", "de-CH", "en", "en-US", "en-GB", "fr", "fr-CH", "it", "nl"})
	rapid.Check(t, func(r *rapid.T) {
		l, v := must(t, tags.Draw(r, "locale")), anyValue().Draw(r, "v")
		for _, text := range []string{l.Format(v), l.Plain(v)} {
			if got, why := l.Read(v.Type(), text); got != v {
				r.Fatalf("%s reads %q as %q (%s), want %q", l, text, got, why, v)
			}
			if got, why := (locale.Locale{}).Read(v.Type(), text); got != v && why.Code != locale.Ambiguous {
				r.Fatalf("no locale reads %q as %q (%s), want %q", text, got, why, v)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{"1.234,56 €", "(1,234.-)", "Mi., 4. März 2026 14:30 Uhr", "03/04/26", "-,50", "2026-03-04+01:00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range []doc.Type{doc.Integer, doc.Decimal, doc.Date, doc.DateTime, doc.Bool} {
			v, why := locale.Locale{}.Read(typ, text)
			if !v.IsZero() && (v.Type() != typ || !why.IsZero()) {
				t.Fatalf("%s %q gave %s with %q", typ, text, v.Encode(), why)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for typ, text := range map[doc.Type]string{doc.Decimal: "1.234,56 €", doc.Date: "04.03.2026", doc.DateTime: "4. März 2026 14:30"} {
		b.Run(string(typ), func(b *testing.B) {
			for b.Loop() {
				locale.Locale{}.Read(typ, text)
			}
		})
	}
}
