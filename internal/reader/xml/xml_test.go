package xml_test

import (
	"strings"
	"sync"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/reader/xml"
)

func file(content string) []string { return []string{"a.xml", content} }

func TestRead(t *testing.T) {
	const spaces = `<x:o xmlns:x="urn:a" xmlns="urn:b"><x:id>A</x:id><id>B</id><x:sum x:unit="a:b">1,5</x:sum></x:o>`
	readertest.Run(t, xml.Kind, []readertest.Case{
		{Name: "example", Settings: xml.Kind.Example,
			Files: file("<order no='7'>\n <sum> 1.234,50 € </sum><date>2026-<!-- -->03-04</date><item sku='A'><qty><![CDATA[1.000]]></qty></item><item sku='B'/></order>"),
			Want:  "number=7 total=1234.50 ordered=2026-03-04 lines[1].sku=A lines[1].quantity=1000 lines[2].sku=B"},
		{Name: "any prefix", Settings: `fields: {total: "/y:o/child::z:sum[@unit='a:b']", number: /o/id}`, Files: file(spaces), Want: "total=1.5 !several_values"},
		{Name: "bound prefix", Settings: `{namespaces: {b: "urn:b"}, fields: {number: "/o/b:id"}}`, Files: file(spaces), Want: "number=B"},
		{Name: "below the root", Settings: `fields: {total: sum, note: o/sum/@unit}`, Files: file(spaces), Want: "total=1.5 note=a:b"},
		{Name: "functions below the root", Settings: `fields: {count: count(id), total: count(o/id), number: "concat(id[1], '-', id[2])", paid: not(sum)}`,
			Files: file(spaces), Want: "number=A-B total=2 count=2 paid=false"},
		{Name: "the root's name further down", Settings: `fields: {number: normalize-space(head/o), count: count(all/*/i), total: count(*/all)}`,
			Files: file(`<o><head><o> A </o></head><all><x><i/><i/></x></all></o>`), Want: "number=A total=1 count=2"},
		{Name: "a predicate moves no other operand", Settings: `tables: {lines: {rows: //i, fields: {sku: "concat(n[@k='a'], '-', n[@k='b'])", quantity: "n[@k='a'] * q"}}}`,
			Files: file(`<o><i><n k="a">2</n><n k="b">B</n><q>3</q></i></o>`), Want: "lines[1].sku=2-B lines[1].quantity=6"},
		{Name: "rows look up", Settings: `tables: {lines: {rows: //i, fields: {sku: "../n[@k='a]']", quantity: /o/q}}}`,
			Files: file(`<o><g><i/><i/><n k="a]">A</n></g><g><n k="a]">B</n><i/></g><q>2</q></o>`),
			Want:  "lines[1].sku=A lines[1].quantity=2 lines[2].sku=A lines[2].quantity=2 lines[3].sku=B lines[3].quantity=2"},
		{Name: "too large", Settings: `{memory: 1MB, fields: {note: /a/c}}`, Files: file("<a>" + strings.Repeat("<b/>", 10_000) + "</a>"), Fails: `the reader's "memory"`},
		{Name: "functions", Settings: `fields: {number: "concat(//id[1], '-', //id[2])", count: count(//id), paid: "//id = 'B'", total: number(//id)}`,
			Files: file(spaces), Want: "number=A-B count=2 paid=true !not_a_value"},
		{Name: "mixed text", Settings: `fields: {note: //p, total: //t}`, Files: file(`<a><p>pay <b>it</b> <i>now</i></p><t> <n>1</n> <n>9</n> </t></a>`),
			Want: "note=pay it now !not_a_value"},
		{Name: "records", Settings: `{records: "//order[position() > 1]", fields: {number: "@no", note: ../name, ordered: /all/@day, count: count(//order)}}`,
			Files: file(`<all day="4.3.26"><shop><order/><order no="1"/><order no="2"/><name>X</name></shop><shop><name>Y</name><order/><order no="3"/></shop></all>`),
			Want:  "number=1 count=1 ordered=2026-03-04 note=X\nnumber=2 count=1 ordered=2026-03-04 note=X\nnumber=3 count=1 ordered=2026-03-04 note=Y"},
		{Name: "files", Settings: `{records: /all/d, files: [{rows: f, name: "@name", content: .}]}`,
			Files: []string{"a.xml", `<all><d><f name="a.txt">aGk=</f></d><d><f name="b.pdf"/></d></all>`, "b.pdf", "%PDF-"}, Want: "+a.txt\n+b.pdf"},
		{Name: "encoding", Settings: `{encoding: latin1, fields: {note: /a}}`, Files: file("<a>\xfc</a>"), Want: "note=ü"},
		{Name: "no encoding", Settings: `fields: {note: /a}`, Files: file("<a>\xfc</a>"), Fails: `set "encoding"`},
		{Name: "cut off", Settings: `fields: {note: /a}`, Files: file("<a><b>"), Fails: "a.xml: the XML is cut off"},
		{Name: "bad path", Settings: `fields: {note: "/a["}`, Fails: "not an XPath"},
		{Name: "inexact sum", Settings: `fields: {total: sum(//n)}`, Fails: "not exact"},
	})
}

func order(rows int) string {
	return `<order no="A">` + readertest.Repeat(rows, `<item sku="S#"><qty>#,5</qty></item>`, "\n") + `<sum>1</sum></order>`
}

func TestReadersShareNoState(t *testing.T) {
	env := readertest.Env(t)
	reader := componenttest.Build(t, xml.Kind, xml.Kind.Example, env)
	var all sync.WaitGroup
	for rows := 50; rows < 54; rows++ {
		d := readertest.Deliver(t, env, file(order(rows))...)
		all.Go(func() {
			if _, err := reader.Read(t.Context(), d); err != nil || len(d.Tables["lines"]) != rows {
				t.Errorf("got %d rows and %v, want %d", len(d.Tables["lines"]), err, rows)
			}
		})
	}
	all.Wait()
}

func FuzzRead(f *testing.F) {
	readertest.Fuzz(f, xml.Kind, `{records: "//item|//text()", fields: {total: .//qty, note: ../@no}}`, "a.xml", order(2))
}

func BenchmarkTable(b *testing.B) { readertest.Linear(b, xml.Kind, xml.Kind.Example, "a.xml", order) }

func BenchmarkRowsThatLookUp(b *testing.B) {
	readertest.Linear(b, xml.Kind, `tables: {lines: {rows: /order/item, fields: {sku: ../sum, quantity: /order/sum}}}`, "a.xml", order)
}

func BenchmarkSplit(b *testing.B) {
	readertest.Linear(b, xml.Kind, `{records: //item, fields: {number: "@sku", total: qty, count: /order/sum}}`, "a.xml", order)
}
