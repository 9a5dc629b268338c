package cases

import (
	"strings"
	"testing"

	"rohrpost/internal/doc"
)

func TestEachDifferenceIsNamed(t *testing.T) {
	total, err := doc.Parse(doc.Decimal, "980.00")
	if err != nil {
		t.Fatal(err)
	}
	row := doc.Object[doc.Value]{{Name: "total", Value: total}, {Name: "note"}}
	got := doc.View{
		Scenario: "orders", Catalog: "order", State: doc.Verification, Reason: "Please check", Doubtful: []string{"total"},
		Fields: row, Tables: doc.Object[doc.TableView]{{Name: "lines", Value: doc.TableView{row}}},
	}
	for expect, want := range map[string]string{
		"{state: verification, reason: check, fields: {total: 980, note: null}, findings: [], doubtful: total}": "",

		"[{}, {}]":                         "want 2 documents, got 1",
		"{state: done}":                    "state: want done, got verification: Please check",
		"{reason: IBAN}":                   `reason: want "IBAN" in "Please check"`,
		"{scenario: a, catalog: b}":        "scenario: want a, got orders; catalog: want b, got order",
		"{fields: {total: 98}}":            `total: want "98", got "980.00"`,
		"{fields: {total: null}}":          `total: want "", got "980.00"`,
		"{fields: {totl: 980}}":            `unknown field "totl"; did you mean "total"?`,
		"{tables: {lines: []}}":            "lines: want 0 rows, got 1",
		"{tables: {lines: [{note: a}]}}":   `lines[1].note: want "a", got ""`,
		"{findings: [late], doubtful: []}": "findings: want [late], got []; doubtful: want [], got [total]",
		"{files: a.pdf}":                   "files: there is no a.pdf",
	} {
		all, err := parse("a.test.yaml", []byte("- {name: a, files: a.json, expect: "+expect+"}"))
		if err != nil {
			t.Fatal(err)
		}
		if differences := strings.Join(all[0].Compare([]doc.View{got}), "; "); differences != want {
			t.Errorf("%s gave %q, want %q", expect, differences, want)
		}
	}
}

func TestAFailureMustBeExpected(t *testing.T) {
	if (Case{Expect: []Expectation{{}}}).Compare([]doc.View{{State: doc.Failed}}) == nil {
		t.Error("a failed document passes")
	}
}

func TestAFileThatComparesNothingIsRefused(t *testing.T) {
	for _, text := range []string{"", "[]", "- {name: a, files: a.json}", "- {name: a, files: a.json, expect: {feilds: {}}}"} {
		if _, err := parse("a.test.yaml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "a.test.yaml:1:") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
