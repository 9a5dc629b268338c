package excel_test

import (
	"html"
	"strings"
	"testing"
	"time"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/reader/excel"
)

// The styles of the workbooks below.
const general, date, postcode, money, percent, stamp, hours, dollars = "0", "1", "2", "3", "4", "5", "6", "7"

func text(s string) string          { return `<c t="inlineStr"><is><t>` + s + `</t></is></c>` }
func number(n, style string) string { return `<c s="` + style + `"><v>` + n + `</v></c>` }
func row(cells ...string) string    { return "<row>" + strings.Join(cells, "") + "</row>" }

// workbook has a sheet Cover, and a sheet Orders with the rows.
func workbook(tb testing.TB, properties string, rows ...string) []string {
	return []string{"a.xlsx", readertest.StoredZIP(tb,
		"xl/workbook.xml", `<workbook xmlns:r="r">`+properties+`<sheets><sheet name="Cover" r:id="1"/><sheet name="Orders" r:id="2"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="1" Type="x/worksheet" Target="one.xml"/><Relationship Id="2" Type="x/worksheet" Target="/xl/two.xml"/>
			<Relationship Type="x/sharedStrings" Target="strings.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/strings.xml", `<sst><si><r><t>A_x000A_</t></r><r><t>B</t></r><rPh><t>hint</t></rPh></si></sst>`,
		"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="#,##0.00\ &quot;DM&quot;;[Red]\-#,##0.00"/>
			<numFmt numFmtId="166" formatCode="[h]:mm"/><numFmt numFmtId="167" formatCode="0.00 USD"/></numFmts>
			<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="9"/><xf numFmtId="22"/><xf numFmtId="166"/><xf numFmtId="167"/></cellXfs></styleSheet>`,
		"xl/one.xml", `<worksheet><sheetData>`+row(text("Shop"))+row(text("North"))+`</sheetData></worksheet>`,
		"xl/two.xml", `<worksheet><sheetData>`+strings.Join(rows, "")+`</sheetData></worksheet>`)}
}

var headings = row(text("Order"), text("Total"), text("Date"))

const plain = "locale: de\nfields: {number: Order, total: Total, ordered: Date}"

func TestRead(t *testing.T) {
	noon := doc.DateTimeValue(time.Date(2026, 3, 4, 12, 0, 0, 0, time.Local)).String()
	shops := workbook(t, "", row(text("Shop")), row(text("South")), row(text("West")))
	readertest.Run(t, excel.Kind, []readertest.Case{
		{Name: "cells", Settings: plain, Files: workbook(t, "", row(text("March")), row(), headings,
			row(number("1067", postcode), number("1.234", general), number("46085", date)),
			row(`<c t="s"><v>0</v></c>`, text("1.234"), text("4. März 2026")),
			row(number("4.7110815E+11", general), number("0.30000000000000004", money)),
			row(`<c r="B9"><f>1+1</f><v>2</v></c>`), row(`<c/>`, number("0.07", percent))),
			Want: "number=01067 total=1.234 ordered=2026-03-04\nnumber=A\nB total=1234 ordered=2026-03-04\nnumber=471108150000 total=0.30\ntotal=2\ntotal=7"},
		{Name: "no values", Settings: plain, Files: workbook(t, "", headings, row(`<c t="e"><v>#REF!</v></c>`, `<c><f>1+1</f></c>`, number("46085", general))),
			Want: "!not_a_value !not_a_value !value_no_date"},
		{Name: "time and truth", Settings: `fields: {sent: Date, paid: Total}`, Files: workbook(t, `<workbookPr date1904="1"/>`, headings, row(`<c/><c t="b"><v>1</v></c>`, number("44623.5", stamp))),
			Want: "sent=" + noon + " paid=true"},
		{Name: "as other programs write", Settings: plain, Files: workbook(t, "", headings,
			row(number("340123450000000017", general), number("46085.5", dollars)),
			row(number("62.5", hours), `<c r="C3" t="d"><v>2026-03-04T00:00:00</v></c><c r="B3"><v>1</v></c>`)),
			Want: "number=340123450000000017 total=46085.50\nnumber=1500:00:00 total=1 ordered=2026-03-04"},
		{Name: "results left to Excel", Settings: plain, Files: workbook(t, `<calcPr fullCalcOnLoad="1"/>`, headings,
			row(`<c t="str"><f>A1</f></c>`, `<c><f>1+1</f><v>0</v></c>`), row(`<c t="str"><f>""</f><v></v></c>`, `<c><f>1+1</f><v>2</v></c>`), row(text("A"), number("0", general))),
			Want: "!not_a_value !not_a_value\ntotal=2\nnumber=A total=0"},
		{Name: "digits lost", Settings: plain, Files: workbook(t, "", headings, row(number("3.4012345E+17", general))), Want: "!not_a_value"},
		{Name: "digits replaced by zeros", Settings: plain, Files: workbook(t, "", headings, row(number("1234567890123450", general))), Want: "!not_a_value"},
		{Name: "a result of 0", Settings: plain, Files: workbook(t, "", headings, row(`<c/><c><f>1-1</f><v>0</v></c>`)), Want: "total=0"},
		{Name: "two sheets fit", Settings: "fields: {note: Shop}", Files: shops, Fails: `"Cover" and "Orders" both have the headings`},
		{Name: "sheet by number", Settings: `{sheet: "#2", fields: {note: Shop}}`, Files: shops, Want: "note=South\nnote=West"},
		{Name: "endless text", Settings: plain, Files: workbook(t, "", headings, row(text(strings.Repeat("x", 9<<20)))), Fails: "longer than any cell"},
		{Name: "unknown sheet", Settings: plain + "\nsheet: Order", Files: workbook(t, ""), Fails: `did you mean "Orders"?`},
		{Name: "old format", Settings: plain, Files: []string{"a.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"}, Fails: "save it as .xlsx"},
		{Name: "cut off", Settings: plain, Files: []string{"a.xlsx", workbook(t, "")[1][:300]}, Fails: "cut off"},
	})
}

func TestAPartReadsAnotherSheet(t *testing.T) {
	env := readertest.Env(t)
	d := readertest.Deliver(t, env, workbook(t, "", headings, row(text("A")), row(text("B")))...)
	parts, err := readertest.Read(t, componenttest.Build(t, excel.Kind, plain, env), d)
	if err != nil {
		t.Fatal(err)
	}
	again, err := readertest.Read(t, componenttest.Build(t, excel.Kind, "fields: {note: Shop}", env), parts[1])
	if got := readertest.Summary(again...); got != "number=B note=North" {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzSheet takes a number format, a shared string and rows, with a bar between them.
func FuzzSheet(f *testing.F) {
	readertest.FuzzWithin(f, excel.Kind, plain, "a.xlsx", func(tb testing.TB, content string) string {
		format, rest, _ := strings.Cut(content, "|")
		shared, rows, _ := strings.Cut(rest, "|")
		return readertest.StoredZIP(tb, "xl/workbook.xml", `<w><sheet name="A" id="1"/></w>`,
			"xl/_rels/workbook.xml.rels", `<r><r Id="1" Type="worksheet" Target="a"/><r Type="sharedStrings" Target="b"/><r Type="styles" Target="c"/></r>`,
			"xl/a", "<w>"+headings+rows+"</w>", "xl/b", "<s><si>"+shared+"</si></s>",
			"xl/c", `<s><numFmts><numFmt numFmtId="1" formatCode="`+html.EscapeString(format)+`"/></numFmts><cellXfs><xf numFmtId="1"/></cellXfs></s>`)
	}, `[h]:mm:ss.00|<t>Sum</t>|<row r="7"><c r="B7"><v>46085.5</v></c></row><row><c t="s"><v>0</v></c><c><f/><v>1</v></c></row>`,
		`#,##0.00 "€"%;-0|<r><t>_x000A_</t></r>|<row><c t="d"><v>2026-03-04</v></c><c><v>-1E+3</v></c><c t="b"><v>1</v></c></row>`,
		`d.m.yy||<row><c><v>61</v></c></row>`)
}

func BenchmarkSplit(b *testing.B) {
	readertest.Linear(b, excel.Kind, plain, "a.xlsx", func(rows int) string {
		return workbook(b, "", headings, readertest.Repeat(rows, row(text("A#"), number("#.5", money), number("46085", date)), ""))[1]
	})
}
