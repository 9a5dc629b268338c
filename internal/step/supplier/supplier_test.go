package supplier

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/extracttest"
	"rohrpost/internal/specimen"
)

type fields = map[string]string

const (
	known, second, shared, strange = "DE89370400440532013000", "DE02120300000000202051", "AT611904300234573201", "GB29NWBK60161331926819"

	list = `Kreditor;Firma;USt-IdNr.;IBAN;Straße;PLZ;Ort;Referenz
70001;Müller & Söhne GmbH;DE 136695976;DE89 3704 0044 0532 0130 00;Lindenstraße 8;04109;Leipzig;Einkauf
70001;Müller & Söhne GmbH;DE136695976;` + second + `;Lindenstraße 8;04109;Leipzig;Einkauf
70002;Ahornbach Software GmbH;;` + shared + `;Am Hafen 1;24103;Kiel;IT
70003;Kiesel Bau;;` + shared + `;Mühlenweg 2;10115;Berlin;
70004;Kiesel Bau;;;Bergweg 5;80331;München;
`
)

func withList(tb testing.TB, csv, settings string) (component.Step, *doc.Catalog) {
	tb.Helper()
	catalog := extracttest.Invoices(tb)
	env := componenttest.Env(tb, catalog)
	if err := os.WriteFile(filepath.Join(env.Dir, "suppliers.csv"), []byte(csv), 0o600); err != nil {
		tb.Fatal(err)
	}
	return componenttest.Build(tb, Kind, "file: suppliers.csv\n"+settings, env), catalog
}

func TestHeadings(t *testing.T) {
	for _, c := range []struct{ headings, settings, fault string }{
		{"Kreditoren-Nr.;Name 1;IBAN-Nr.", "", ""},
		{"Vendor No.;Vendor Name;IBAN", "", ""},
		{"Kreditor;Bezeichnung;IBAN", "", `"columns: {name: HEADING}"`},
		{"Kreditor;Firma;IBAN Hausbank", "", `"IBAN Hausbank" seems to hold accounts`},
		{"Kreditor;Firma;IBAN Hausbank", "columns: {iban: IBAN Hausbank}", ""},
	} {
		built, _ := withList(t, c.headings+"\n70001;Kiesel Bau;"+known+"\n", c.settings)
		x, err := built.(*step).data.Get(t.Context())
		if c.fault == "" && (err != nil || x.byIBAN[known] == nil) || !strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%s: got the error %v, want %q and else the account", c.headings, err, c.fault)
		}
	}
}

func TestMatching(t *testing.T) {
	step, catalog := withList(t, list, "")
	for name, c := range map[string]struct {
		given            fields
		id, reason, code string
	}{
		"by VAT id":                 {fields{"seller_vat_id": "DE136695976", "seller_name": "Logo", "iban": second}, "70001", "supplier_by_vat_id", ""},
		"by IBAN":                   {fields{"iban": known}, "70001", "supplier_by_iban", ""},
		"by a factor's IBAN":        {fields{"iban": shared, "seller_name": "Ahornbach Software"}, "70002", "supplier_by_iban", ""},
		"by name":                   {fields{"seller_name": "MUELLER UND SOEHNE"}, "70001", "supplier_by_name", ""},
		"by name and postcode":      {fields{"seller_name": "Kiesel Bau GmbH", "seller_postcode": "80331"}, "70004", "supplier_by_name", ""},
		"by address":                {fields{"seller_name": "Ahombach Softvare", "seller_postcode": "24103"}, "70002", "supplier_by_address", ""},
		"one of two":                {fields{"seller_name": "Kiesel Bau"}, "70003?", "supplier_one_of_many", ""},
		"only similar":              {fields{"seller_name": "Ahornbach Softvare"}, "70002?", "supplier_by_looks", ""},
		"another VAT id":            {fields{"seller_name": "Müller & Söhne", "seller_vat_id": "DE812871812"}, "70001?", "supplier_other_vat_id", ""},
		"an account not on file":    {fields{"seller_vat_id": "DE136695976", "iban": strange}, "70001", "supplier_by_vat_id", "unknown_iban"},
		"another supplier's":        {fields{"seller_name": "Ahornbach Software", "iban": known}, "70002", "supplier_by_name", "unknown_iban"},
		"no account on file at all": {fields{"supplier_id": "70004", "iban": known}, "70004", "", "unknown_iban"},
		"a stranger":                {fields{"seller_name": "Zeder AG", "iban": strange}, "", "", "unknown_supplier unknown_iban"},
		"one that was never made":   {fields{"supplier_id": "Zeder"}, "Zeder", "", "unknown_supplier_id"},
	} {
		t.Run(name, func(t *testing.T) {
			d := extracttest.Filled(t, catalog, c.given)
			extracttest.Run(t, step, d)
			cell := d.Fields["supplier_id"]
			id, doubted := strings.CutSuffix(c.id, "?")
			if cell.Value.String() != id || cell.Doubtful != doubted || string(cell.Reason.Code) != c.reason {
				t.Errorf("supplier is %s, doubted %v: %s", cell.Value, cell.Doubtful, cell.Reason)
			}
			if got := extracttest.Codes(d); !slices.Equal(got, strings.Fields(c.code)) {
				t.Errorf("findings are %v", got)
			}
			if slices.ContainsFunc(d.Findings, func(f doc.Finding) bool { return f.Code == codeUnknownIBAN && !f.Guarded }) {
				t.Error("an unknown IBAN must be guarded")
			}
		})
	}
}

func TestAnEditMatchesAgainAndApprovalAddsNoAccount(t *testing.T) {
	step, catalog := withList(t, list, "fields: {buyer_reference: Referenz}")
	d := extracttest.Filled(t, catalog, fields{"seller_name": "Ahornbach Software", "iban": strange})
	extracttest.Run(t, step, d)
	d.Set("seller_vat_id", doc.Cell{Value: doc.TextValue("DE136695976"), Confirmed: true})
	if extracttest.Recheck(t, step, d); d.Get("supplier_id").String() != "70001" || d.Get("buyer_reference").String() != "Einkauf" {
		t.Errorf("after the edit the supplier is %s of %s", d.Get("supplier_id"), d.Get("buyer_reference"))
	}
	extracttest.Correct(t, step, d, fields{"iban": strange})
	next := extracttest.Filled(t, catalog, fields{"seller_vat_id": "DE136695976", "iban": strange})
	if extracttest.Run(t, step, next); !next.Blocked() {
		t.Error("the approved IBAN is now trusted")
	}
}

func TestWithNoMasterData(t *testing.T) {
	catalog, memory := extracttest.Invoices(t), &extracttest.Memory{States: map[string]doc.State{}}
	env := componenttest.Env(t, catalog)
	env.Memory = memory
	step := componenttest.Build(t, Kind, "{}", env)
	run := func(name, iban string, twin *doc.Document) *doc.Document {
		t.Helper()
		d := extracttest.Filled(t, catalog, fields{"seller_name": name, "iban": iban})
		extracttest.Run(t, step, d)
		if d.Blocked() != (twin != nil) || twin != nil && (d.Findings[0].Code != codeUnknownIBAN || d.Findings[0].Twin != twin.ID) {
			t.Fatalf("%s with %s: findings are %v", name, iban, d.Findings)
		}
		return d
	}
	run("Ahornbach GmbH", "DE00123", nil) // no IBAN at all, so no measure
	first := run("Ahornbach GmbH", known, nil)
	run("AHORNBACH", known, nil)
	extracttest.Correct(t, step, run("Ahornbach GmbH", strange, first), nil)
	run("Ahornbach GmbH", strange, first)

	fraud := run("Zeder AG", strange, nil)
	memory.States[fraud.ID] = doc.Rejected
	misread := run("Zeder AG", known, nil)
	extracttest.Correct(t, step, misread, fields{"iban": second})
	run("Zeder AG", second, nil)
	run("Zeder AG", known, misread)

	// One that was rejected, retried and overridden does not get its first place back.
	forged := run("Linde KG", strange, nil)
	memory.States[forged.ID] = doc.Rejected
	genuine := run("Linde KG", known, nil)
	delete(memory.States, forged.ID)
	extracttest.Run(t, step, forged)
	extracttest.Correct(t, step, forged, nil)
	run("Linde KG", known, nil)
	run("Linde KG", strange, genuine)
}

func TestSuggestions(t *testing.T) {
	step, _ := withList(t, list, "")
	for typed, want := range map[string]string{"mül": "70001", "bau kie": "70003 70004", "70002": "70002", "DE136695976": "70001", "xy": "", "": ""} {
		found, err := step.(component.Suggester).Suggest(t.Context(), "seller_name", typed)
		var ids []string
		for _, s := range found {
			ids = append(ids, s.Fields["supplier_id"]+s.Fields["iban"])
		}
		if got := strings.Join(ids, " "); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestAListWithoutTheColumnsIsReported(t *testing.T) {
	step, _ := withList(t, "Nr;Firma\n1;A\n", "columns: {id: Nr, iban: Konto}")
	if err := step.(component.Prober).Probe(t.Context()); err == nil || !strings.Contains(err.Error(), "Konto") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMatchAmong100000(b *testing.B) {
	csv := madeUpList(100_000)
	step, catalog := withList(b, csv, "")
	inv, _ := specimen.Random(77, 1)
	for name, given := range map[string]fields{
		"vat_id":   {"seller_vat_id": inv.Seller.VATID, "iban": inv.IBAN},
		"misspelt": {"seller_name": strings.Replace(inv.Seller.Name, "e", "c", 1), "seller_postcode": inv.Seller.Postcode},
		"stranger": {"seller_name": "Nirgendwo Software Logistik GmbH"},
	} {
		b.Run(name, func(b *testing.B) {
			d := extracttest.Filled(b, catalog, given)
			extracttest.Run(b, step, d.Clone())
			for b.Loop() {
				extracttest.Run(b, step, d.Clone())
			}
		})
	}
}

func madeUpList(count uint64) string {
	var csv strings.Builder
	csv.WriteString("id;name;vat_id;iban;postcode\n")
	for id := range count {
		inv, _ := specimen.Random(id, 0)
		fmt.Fprintf(&csv, "%d;%s;%s;%s;%s\n", id, inv.Seller.Name, inv.Seller.VATID, inv.IBAN, inv.Seller.Postcode)
	}
	return csv.String()
}
