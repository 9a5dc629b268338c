package doc_test

import (
	"encoding/json/v2"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
)

func TestParseNeverGuesses(t *testing.T) {
	for _, c := range []struct {
		typ        doc.Type
		text, want string
	}{
		{doc.Decimal, " 119.00 ", "119.00"},
		{doc.Decimal, "1.5e2", "150"},
		{doc.Decimal, "1,5", ""},
		{doc.Decimal, "1e999999999", ""},
		{doc.Integer, "12.0", "12"},
		{doc.Integer, "12.5", ""},
		{doc.Integer, "9223372036854775808", ""},
		{doc.Date, "2027-01-04T23:30:00-05:00", "2027-01-04"},
		{doc.Date, "2027-02-30", ""},
		{doc.Date, "04.01.2027", ""},
		{doc.Bool, "TRUE", "true"},
		{doc.Text, "Mu\u0308ller", "Müller"},
	} {
		if got, err := doc.Parse(c.typ, c.text); got.String() != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s %q gave %q, %v; want %q", c.typ, c.text, got, err, c.want)
		}
	}
}

func order() *doc.Document {
	d := &doc.Document{}
	d.UseCatalog(&doc.Catalog{
		Fields: doc.Fields{{Name: "total", Type: doc.Decimal}},
		Tables: []doc.Table{{Name: "lines", Columns: doc.Fields{{Name: "quantity", Type: doc.Integer}}}},
	})
	return d
}

func text(s string) doc.Cell { return doc.Cell{Value: doc.TextValue(s)} }

func TestNoEditOfACloneReachesItsOriginal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		edit := func(d *doc.Document) {
			ref := rapid.SampledFrom([]doc.Ref{{Field: "total"}, {Table: "lines", Row: 1, Field: "quantity"}, {Table: "lines", Row: 2, Field: "quantity"}}).Draw(t, "ref")
			cell := text(rapid.SampledFrom([]string{"", "1", "2", "many"}).Draw(t, "text"))
			rapid.SampledFrom([]func(){
				func() { d.SetAt(ref, cell) },
				func() { d.Confirm(ref) },
				func() { d.Unreadable(ref, i18n.Verbatim("smudged")) },
				func() { d.AddRow("lines", doc.Row{"quantity": cell}) },
			}).Draw(t, "edit")()
		}
		d := order()
		for range 6 {
			edit(d)
		}
		before, clone := fmt.Sprint(*d), d.Clone()
		for range 6 {
			edit(clone)
		}
		if after := fmt.Sprint(*d); after != before {
			t.Fatalf("%s became %s", before, after)
		}
	})
}

func TestAViewKeepsItsOrderAndTypesThroughJSON(t *testing.T) {
	const written = `{"input":"a","scenario":"s","catalog":"c","state":"done","fields":{"z":"1.50","a":null,"n":7,"b":true},` +
		`"tables":{"t":[{"y":"\"","x":1}],"none":[]},"doubtful":[],"findings":[],"files":[]}`
	var v doc.View
	if err := json.Unmarshal([]byte(written), &v); err != nil {
		t.Fatal(err)
	}
	ours, _ := v.JSON()
	standard, _ := json.Marshal(v)
	if string(ours) != written || string(standard) != written {
		t.Errorf("got\n%s\n%s", ours, standard)
	}
}

func TestAValueThatDoesNotFitIsAFindingUntilItIsReplaced(t *testing.T) {
	d := order()
	d.Set("total", text("a lot"))
	if got := d.View(i18n.German); !d.Blocked() || !d.Get("total").IsZero() || got.Findings[0].Message != "„a lot“ ist kein gültiger Wert vom Typ decimal." {
		t.Errorf("got %+v", got)
	}
	if d.Set("total", text("5")); d.Blocked() || len(d.Doubtful()) > 0 {
		t.Errorf("the findings are still %v", d.Findings)
	}
}

func TestFindingsGoWithTheirRows(t *testing.T) {
	d := order()
	for _, quantity := range []string{"one", "2", "three"} {
		d.AddRow("lines", doc.Row{"quantity": text(quantity)})
	}
	draft := d.Clone()
	draft.KeepRows("lines", 3, 2)
	if diff := cmp.Diff([][]string{{"lines[1].quantity"}, {"lines[1].quantity", "lines[3].quantity"}},
		[][]string{draft.View(i18n.English).Doubtful, d.View(i18n.English).Doubtful}); diff != "" {
		t.Error(diff)
	}
}

func TestFileNamesAreUniqueAndNeverPaths(t *testing.T) {
	var d doc.Document
	var names []string
	for _, name := range []string{"a.pdf", "A.PDF", `..\..\a.pdf`, "/etc/..", ""} {
		names = append(names, d.Attach(doc.File{Name: name}).Name)
	}
	if want := []string{"a.pdf", "A-2.PDF", "a-3.pdf", "file", "file-2"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestSelection(t *testing.T) {
	files := []doc.File{{Name: "A.PDF", Role: doc.Original}, {Name: "b.pdf", Role: doc.Converted}, {Name: "c.xml", Role: doc.Converted}}
	for want, selectors := range map[string][]string{
		"A.PDFb.pdfc.xml": nil, "A.PDFb.pdf": {"*.pdf"}, "b.pdf": {"*.pdf", "role:converted"}, "A.PDF": {"!role:converted"}, "": {"*.tif"},
	} {
		selection := make(doc.Selection, len(selectors))
		for i, s := range selectors {
			if err := selection[i].UnmarshalText([]byte(s)); err != nil {
				t.Fatal(err)
			}
		}
		got := ""
		for _, f := range selection.Of(files) {
			got += f.Name
		}
		if got != want {
			t.Errorf("%v chose %s, want %s", selectors, got, want)
		}
	}
}
