package set_test

import (
	"strconv"
	"strings"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/step/set"
)

const order = "{fields: {number: text, net: decimal, gross: decimal, due: date}, tables: {lines: {position: integer, amount: decimal}}}"

func TestSet(t *testing.T) {
	catalog := componenttest.Catalog(t, "order", order)
	other := componenttest.Catalog(t, "other", "{fields: {reason: text}}")
	for _, test := range []struct{ name, settings, values, want string }{
		{"in order", "{net: net * 2, gross: net * 1.19}", "net=50.00", "net=100.00 gross=119.00"},
		{"empty stays empty", "{gross: net * 1.19}", "gross=1", ""},
		{"another catalog's field", `{reason: '"x"'}`, "", ""},
		{"text as people write it", "{net: number}", "number=1.234,50", "number=1.234,50 net=1234.50"},
		{"ambiguous text", "{net: number}", "number=1.234", "number=1.234 net=? !unreadable_value@net"},
		{"an unreadable value is not zeroed", "{net: 'net ?? 0'}", "net=abc", "net=? !unreadable_value@net"},
		{"but can be replaced", "{net: gross}", "net=abc gross=5", "net=5 gross=5"},
	} {
		d := componenttest.Document(t, catalog)
		componenttest.Fill(d, test.values)
		_, err := componenttest.Build(t, set.Kind, test.settings, componenttest.Env(t, catalog, other)).Run(t.Context(), d)
		if got := componenttest.Summary(d); got != test.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestDoubtAndPlaceSurvive(t *testing.T) {
	catalog := componenttest.Catalog(t, "order", order)
	d := componenttest.Document(t, catalog)
	d.Set("number", doc.Cell{Value: doc.TextValue("r-1"), Doubtful: true, Place: doc.Place{Page: 2}})
	d.AddRow("lines", componenttest.Row("amount=1.50"))
	d.AddRow("lines", doc.Row{"amount": {Value: doc.IntegerValue(2), Doubtful: true}})
	step := componenttest.Build(t, set.Kind, "{number: upper(number), lines.position: 'row * 10 + 0 * sum(lines, .amount)', net: 'sum(lines, .amount)'}", componenttest.Env(t, catalog))
	_, err := step.Run(t.Context(), d)
	want := "number=R-1? net=3.50? lines[1].position=10? lines[1].amount=1.50 lines[2].position=20? lines[2].amount=2?"
	if got := componenttest.Summary(d); got != want || err != nil || d.Fields["number"].Place.Page != 2 {
		t.Errorf("got %q at %v, %v; want %q", got, d.Fields["number"].Place, err, want)
	}
}

func TestRowsSeeTheTableAsItWas(t *testing.T) {
	catalog := componenttest.Catalog(t, "order", order)
	for settings, want := range map[string]string{
		"lines.amount: amount / sum(lines, .amount)":                           "[1].amount=0.1 [2].amount=0.3 [3].amount=0.6",
		"lines.amount: let f = 2; amount * f / sum(lines, .amount * f)":        "[1].amount=0.1 [2].amount=0.3 [3].amount=0.6",
		"lines.amount: 'row == 1 ? 0 : amount - lines[row - 2].amount'":        "[1].amount=0 [2].amount=20 [3].amount=30",
		"lines.amount: count(lines, .amount <= amount)":                        "[1].amount=1 [2].amount=2 [3].amount=3",
		`lines.amount: len(lines) + counter("n")`:                              "[1].amount=4 [2].amount=5 [3].amount=6",
		"lines.amount: sum(lines, let a = .amount; count(lines, .amount < a))": "[1].amount=3 [2].amount=3 [3].amount=3",
	} {
		d := componenttest.Document(t, catalog)
		for _, row := range []string{"amount=10", "amount=30", "amount=60"} {
			d.AddRow("lines", componenttest.Row(row))
		}
		_, err := componenttest.Build(t, set.Kind, settings, componenttest.Env(t, catalog)).Run(t.Context(), d)
		if got := strings.ReplaceAll(componenttest.Summary(d), "lines", ""); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", settings, got, err, want)
		}
	}
}

func TestAllFaultsAtOnce(t *testing.T) {
	env := componenttest.Env(t, componenttest.Catalog(t, "order", order))
	_, err := componenttest.Try(t, set.Kind, "{numbr: 1, due: net, number: shop, lines.amont: 1, line.amount: 1}", env)
	for _, want := range []string{`"number"?`, "due is a date", `'"shop"'`, `"amount"?`, `"lines"?`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %s", err, want)
		}
	}
}

func BenchmarkThreeFields(b *testing.B) {
	catalog := componenttest.Catalog(b, "order", order)
	d := componenttest.Document(b, catalog)
	componenttest.Fill(d, "number=r-17 net=1234.56 due=2027-01-04")
	step := componenttest.Build(b, set.Kind, `{number: upper(number), gross: net * 1.19, due: 'addDays(due, 0)'}`, componenttest.Env(b, catalog))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := step.Run(b.Context(), d); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkShareOfTotal should take as long for a row of the large table as of the small.
func BenchmarkShareOfTotal(b *testing.B) {
	catalog := componenttest.Catalog(b, "order", order)
	step := componenttest.Build(b, set.Kind, "lines.amount: amount / sum(lines, .amount)", componenttest.Env(b, catalog))
	for _, rows := range []int{100, 10_000} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			d := componenttest.Document(b, catalog)
			for range rows {
				d.AddRow("lines", componenttest.Row("amount=12.50"))
			}
			for b.Loop() {
				if _, err := step.Run(b.Context(), d.Clone()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
