package json_test

import (
	"strings"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/reader/json"
)

const (
	plain = `fields: {number: $.no, total: $.sum}`
	pdf   = "%PDF-1.4"
)

func file(content string) []string { return []string{"a.json", content} }

func TestValues(t *testing.T) {
	readertest.Run(t, json.Kind, []readertest.Case{
		{Name: "example", Settings: json.Kind.Example,
			Files: file(`{"no": 7, "sum": 12345678901234567.10, "date": "4.3.26", "items": [{"sku": " A ", "qty": "1,5"}, {}, {"sku": "B", "qty": null}]}`),
			Want:  "number=7 total=12345678901234567.10 ordered=2026-03-04 lines[1].sku=A lines[1].quantity=1.5 lines[2].sku=B"},
		{Name: "no locale for numbers", Settings: plain + "\nlocale: de", Files: file(`{"no": 1.50, "sum": 1.234}`), Want: "number=1.50 total=1.234"},
		{Name: "a locale for strings", Settings: plain + "\nlocale: de", Files: file(`{"sum": "1.234"}`), Want: "total=1234"},
		{Name: "ambiguous", Settings: plain, Files: file(`{"sum": "1.234"}`), Want: "!value_ambiguous"},
		{Name: "the file settles it", Settings: json.Kind.Example, Files: file(`{"sum": "1.234", "items": [{"qty": "2,5"}]}`), Want: "total=1234 lines[1].quantity=2.5"},
		{Name: "a number settles nothing", Settings: json.Kind.Example, Files: file(`{"sum": "1.234", "items": [{"qty": 2.5}]}`), Want: "lines[1].quantity=2.5 !value_ambiguous"},
		{Name: "a fraction is no integer", Settings: `fields: {count: $.n, ordered: $.d, paid: $.p}`, Files: file(`{"n": 1.234, "d": 20260304, "p": false}`),
			Want: "ordered=2026-03-04 paid=false !value_no_integer"},
		{Name: "unreadable cell", Settings: json.Kind.Example, Files: file(`{"items": [{"sku": "A", "qty": "some"}]}`), Want: "lines[1].sku=A !value_no_number"},
		{Name: "several values", Settings: `fields: {number: $..no, total: $..sum, note: {from: $.tags, join: "+"}}`,
			Files: file(`{"no": "A", "sum": 1.5, "x": {"no": "B", "sum": "1,50"}, "tags": ["a", "b"]}`), Want: "total=1.5 note=a+b !several_values"},
		{Name: "an object is no value", Settings: plain, Files: file(`{"no": {"a": 1}, "sum": 1e400}`), Want: "!not_a_value !not_a_value"},
		{Name: "rows of an object", Settings: `tables: {lines: {rows: $.items.*, fields: {sku: $, quantity: $$.n}}}`,
			Files: file(`{"n": 2, "items": {"b": "B", "a": "A"}}`), Want: "lines[1].sku=A lines[1].quantity=2 lines[2].sku=B lines[2].quantity=2"},
		{Name: "another catalog's field", Settings: `fields: {number: $.no, refund: $.no}`, Files: file(`{"no": "A"}`), Want: "number=A"},
		{Name: "nothing found", Settings: plain, Files: file(`{"other": 1}`), Want: "!nothing_read"},
		{Name: "byte-order mark", Settings: plain, Files: file("\xff\xfe{\x00\"\x00n\x00o\x00\"\x00:\x001\x00}\x00"), Want: "number=1"},
		{Name: "encoding", Settings: plain + "\nencoding: cp1252", Files: file("{\"no\": \"\xfc\x80\"}"), Want: "number=ü€"},
	})
}

func TestChoiceOfFile(t *testing.T) {
	both := []string{"index:index.json", `{"no": "generated"}`, "data", `{"no": "delivered"}`}
	readertest.Run(t, json.Kind, []readertest.Case{
		{Name: "delivered first", Settings: plain, Files: both, Want: "number=delivered"},
		{Name: "named", Settings: plain + "\nfile: index.json", Files: both, Want: "number=generated"},
		{Name: "none", Settings: plain, Files: []string{"a.pdf", pdf}, Want: "+a.pdf"},
		{Name: "two", Settings: plain, Files: []string{"a.json", `{"no": 1}`, "b.json", `{"no": 2}`}, Want: "number=1 !several_files"},
	})
}

func TestRecords(t *testing.T) {
	const named = "records: $\nfields: {number: $.no}\nfiles: [$.file]"
	readertest.Run(t, json.Kind, []readertest.Case{
		{Name: "a list", Settings: plain, Files: file(`[{"no": "A", "sum": "1.234"}, {"no": "B", "sum": "2,5"}]`), Want: "number=A total=1234\nnumber=B total=2.5"},
		{Name: "lines", Settings: plain, Files: file("{\"no\": 1}\n{\"no\": 2, \"sum\": 0.10}\n"), Want: "number=1\nnumber=2 total=0.10"},
		{Name: "nested", Settings: `{records: "$.shops[*].orders[1:]", fields: {number: $.no, note: "$$.shops[*].name"}}`,
			Files: file(`{"shops": [{"name": "X", "orders": [0, {"no": 1}, {"no": 2}]}, {"name": "Y", "orders": [0, {"no": 3}]}]}`),
			Want:  "number=1 note=X\nnumber=2 note=X\nnumber=3 note=Y"},
		{Name: "grouped", Settings: `{group_by: $.no, fields: {number: $.no}, tables: {lines: {fields: {sku: $.sku}}}}`,
			Files: file(`[{"no": 1, "sku": "A"}, {"no": 2, "sku": "B"}, {"no": 1, "sku": "C"}]`),
			Want:  "number=1 lines[1].sku=A lines[2].sku=C\nnumber=2 lines[1].sku=B"},
		{Name: "named files", Settings: named,
			Files: []string{"i.json", `[{"no": 1, "file": "C:\\scans\\A.PDF"}, {"no": 2, "file": ["y/b.pdf", "../../etc/passwd"]}]`,
				"a.pdf", pdf, "x_b.pdf", pdf, "y_b.pdf", pdf},
			Want: "number=1 +a.pdf\nnumber=2 !missing_file +y_b.pdf\n!unclaimed_files +x_b.pdf"},
		{Name: "embedded files", Settings: `files: [{rows: $.files, name: $.name, content: $.data}]`,
			Files: file(`{"files": [{"name": "../x.txt", "data": "aGk="}, {"data": "JVBE\nRi0x"}, {"name": "bad", "data": "*"}]}`),
			Want:  "!damaged_embedded_file +x.txt +a.pdf"},
		{Name: "embedded JSON", Settings: `{fields: {number: $.no}, files: [{content: $.data}]}`,
			Files: []string{"attachment:a.json", `{"no": 1, "data": "e30="}`}, Want: "number=1 +a.json +a-2.json"},
		{Name: "no records", Settings: "records: $.orders\n" + plain, Files: file(`{"orders": []}`), Fails: "a.json: the file holds no records"},
		{Name: "too large", Settings: plain + "\nmemory: 1MB", Files: file(`{"x": [` + strings.Repeat("{},", 5000) + `1]}`), Fails: `1.0 MB of memory; the setting is the reader's "memory"`},
		{Name: "large but plain", Settings: plain + "\nmemory: 1MB", Files: file(`{"no": 1, "x": "` + strings.Repeat("x", 900_000) + `"}`), Want: "number=1"},
		{Name: "alike but for the name", Settings: `files: [{rows: $.files, name: $.name, content: $.data}]`,
			Files: file(`{"files": [{"name": "a1.txt", "data": "aGk="}, {"name": "a.txt", "data": "aGk="}]}`), Want: "+a1.txt +a.txt"},
		{Name: "named among embedded", Settings: `files: [{name: "$.f[*].name", content: "$.f[*].data"}]`,
			Files: file(`{"f": [{"name": "a.txt", "data": "aGk="}, {"name": "b.txt", "data": ""}]}`), Want: "!missing_file +a.txt"},
		{Name: "too many files", Settings: `files: [{rows: $.f, name: $.n, content: $.d}]`,
			Files: file(`{"f": [` + readertest.Repeat(10_001, `{"n": "#", "d": "aGk="}`, ",") + `]}`), Fails: "limits.container_files"},
		{Name: "too many", Settings: plain, Files: file("[" + readertest.Repeat(10_001, "{}", ",") + "]"), Fails: "limits.batch_documents"},
	})
}

func TestAPartIsReadWithOtherSettings(t *testing.T) {
	env := readertest.Env(t)
	d := readertest.Deliver(t, env, file(`{"orders": [{"no": "A", "sum": "2,5"}, {"no": "B", "back": "1.000"}]}`)...)
	parts, err := readertest.Read(t, componenttest.Build(t, json.Kind, "records: $.orders\n"+plain, env), d)
	if err != nil {
		t.Fatal(err)
	}
	parts[1].UseCatalog(env.Catalogs.Get("return"))
	again, err := readertest.Read(t, componenttest.Build(t, json.Kind, "fields: {number: $..no, refund: $..back}", env), parts[1])
	if got := readertest.Summary(again...); got != "number=B refund=1000" || parts[1].Input != "a.json #2" {
		t.Errorf("%s: got %q, %v", parts[1].Input, got, err)
	}
}

func TestFaults(t *testing.T) {
	var cases []readertest.Case
	for content, want := range map[string]string{
		"":                       "a.json: the JSON is empty",
		"{\n\"no\": [1":          "cut off in line 2",
		"[":                      "cut off",
		"{\n\n\"no\": 1,}":       "malformed in line 3",
		`{"no": 1, "no": 2}`:     `"no" twice`,
		"{\"no\": \"\xfc\"}":     `set "encoding"`,
		strings.Repeat("[", 201): "limits.depth",
	} {
		cases = append(cases, readertest.Case{Name: want, Settings: plain, Files: file(content), Fails: want})
	}
	for settings, want := range map[string]string{
		`fields: {numbr: $.no}`:                  `fields.numbr: unknown field "numbr"; did you mean "number"?`,
		`fields: {number: no}`:                   "not a JSONPath",
		`tables: {lines: {fields: {colour: $}}}`: "tables.lines.fields.colour: unknown column",
		`tables: {rows: {fields: {sku: $}}}`:     "unknown table",
		`{group_by: $.no, split: false}`:         "cannot be false",
		`locale: klingon`:                        "unknown locale",
		`encoding: morse`:                        "unknown encoding",
	} {
		cases = append(cases, readertest.Case{Name: want, Settings: settings, Fails: want})
	}
	readertest.Run(t, json.Kind, cases)
}

func FuzzRead(f *testing.F) {
	readertest.Fuzz(f, json.Kind, `{records: $..o, fields: {total: $..s}, files: [{name: $.n, content: $.c}]}`, "a.json",
		`{"a": [{"o": {"s": "1,5", "o": 1}}, {"o": {"n": "x", "c": "aGk="}}]}`)
}

func BenchmarkTable(b *testing.B) {
	readertest.Linear(b, json.Kind, json.Kind.Example, "a.json", func(rows int) string {
		return `{"no": "A", "items": [` + readertest.Repeat(rows, `{"sku": "S#", "qty": #.5}`, ",") + `]}`
	})
}

func BenchmarkSplit(b *testing.B) {
	readertest.Linear(b, json.Kind, "records: $.orders\n"+plain, "a.json", func(rows int) string {
		return `{"orders": [` + readertest.Repeat(rows, `{"no": "A#", "sum": #.5}`, ",") + `]}`
	})
}
