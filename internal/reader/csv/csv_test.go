package csv_test

import (
	"strings"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/reader/csv"
)

const plain = `fields: {number: Order no, total: Total}`

func file(content string) []string { return []string{"a.csv", content} }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	var cases []readertest.Case
	for name, content := range map[string]string{
		"clean":             "Order no,Total\nA,1234.50\nB,2\n",
		"semicolons":        "Order no;Total\r\nA;1.234,50\r\nB;2",
		"tabs":              "Order no\tTotal\nA\t1,234.50\nB\t2\n",
		"bars and old Macs": "Order no|Total\rA|1234,50\rB|2\r",
		"mark and quotes":   "\ufeff\"Order no\",\"Total\"\n\"A\",\"1,234.50\"\nB,2\n",
		"titles":            "Orders, March; final\nTotal;1236,50\n;\n\nOrder no;Total\nA;1234,50\n\n;\nB;2\n\n",
		"other headings":    " TOTAL: , x,order_No.\n1234.50,,A\n2,,B\n",
		"padding":           "Order no , Total,\n A , \"1234.50\" ,\nB, 2,,\n",
		"fixed width":       "Order no;Total\nA\x00\x00;1234,50\nB;2\x00\n",
		"delimiter line":    "sep=~\nOrder no~Total\nA~1234.50\nB~2\n",
		"page break":        "Order no;Total\nA;1234,50\nOrder no;Total\n# page 2\nB;2\n",
		"totals":            "Order no;Total\nA;1.234,50\nB;2\nSumme:;1.236,50\n",
		"kept as text":      "Order no;Total\n=\"A\";1234,50\nB;2\n",
	} {
		cases = append(cases, readertest.Case{Name: name, Settings: plain, Files: file(content), Want: "number=A total=1234.50\nnumber=B total=2"})
	}
	readertest.Run(t, csv.Kind, cases)
}

func TestRead(t *testing.T) {
	readertest.Run(t, csv.Kind, []readertest.Case{
		{Name: "groups", Settings: csv.Kind.Example,
			Files: file("Order;Date;Article;Quantity\n1;03/04/2026;A;1.000\n2;27/04/2026;B;2,5\n;;C;3\n1;;D;4\n"),
			Want: "number=1 ordered=2026-04-03 lines[1].sku=A lines[1].quantity=1000 lines[2].sku=D lines[2].quantity=4\n" +
				"number=2 ordered=2026-04-27 lines[1].sku=B lines[1].quantity=2.5 lines[2].sku=C lines[2].quantity=3"},
		{Name: "one table", Settings: `{fields: {number: No}, tables: {lines: {fields: {sku: Sku}}}}`, Files: file("No,Sku\n1,A\n2,B\n"),
			Want: "lines[1].sku=A lines[2].sku=B !several_values"},
		{Name: "ambiguous", Settings: plain, Files: file("Order no;Total\nA;1.234\nB;2\n"), Want: "number=A !value_ambiguous\nnumber=B total=2"},
		{Name: "unproven totals", Settings: `fields: {total: Total}`, Files: file("No;Total\nA;1\nSubtotal;1\nB;2\nTotal;7\n"), Want: "total=1\n!not_a_value\ntotal=2\n!not_a_value"},
		{Name: "a supplier called Total", Settings: plain, Files: file("Order no;Total;x\nA;1;a\nTotal;1;b\n"), Want: "number=A total=1\nnumber=Total total=1"},
		{Name: "sum without a label", Settings: plain, Files: file("Order no;Total\nA;1,50\nB;2\n;3,50\n"), Want: "number=A total=1.50\nnumber=B total=2\n!not_a_value"},
		{Name: "sum with a longer label", Settings: plain, Files: file("Order no;Total;x\nA;1;EUR\nB;2;EUR\nTotal net;3;EUR\n"),
			Want: "number=A total=1\nnumber=B total=2\n!not_a_value !not_a_value"},
		{Name: "a sum by chance", Settings: plain, Files: file("Order no;Total\n1;1\n2;2\n3;3\n"), Want: "number=1 total=1\nnumber=2 total=2\nnumber=3 total=3"},
		{Name: "one column", Settings: `fields: {total: Total}`, Files: file("Total\n12,50\n"), Want: "total=12.50"},
		{Name: "quotes as text", Settings: `fields: {number: a, note: b}`, Files: file("a,b\n5\" disk,\"Adler\" AG\n\"x\"\"\r\ny\",'=1\n"),
			Want: "number=5\" disk note=\"Adler\" AG\nnumber=x\"\ny note==1"},
		{Name: "no headings", Settings: `{headings: false, fields: {number: "#1", total: "#2"}}`, Files: file("A;1,5\nB;2,5\n"), Want: "number=A total=1.5\nnumber=B total=2.5"},
		{Name: "missing column", Settings: plain, Files: file("Order no,Sum\nA,1\n"), Want: "number=A !missing_column"},
		{Name: "repeated heading", Settings: plain, Files: file("Order no,Total,Total\nA,1,2\n"), Want: "number=A !several_values"},
		{Name: "two files", Settings: plain, Files: []string{"a.csv", "Order no,Total\nA,1\n", "b.csv", "Total;Order no\n2;B\n"}, Want: "number=A total=1\nnumber=B total=2"},
		{Name: "encoding", Settings: plain + "\nencoding: windows-1252", Files: file("Order no;Total\nM\xfcller;1 \x80\n"), Want: "number=Müller total=1"},

		{Name: "no encoding", Settings: plain, Files: file("Order no;Total\nM\xfcller;1\n"), Fails: `line 2: the text is not in UTF-8; set "encoding"`},
		{Name: "empty", Settings: plain, Files: file(""), Fails: "the file is empty"},
		{Name: "only headings", Settings: plain, Files: file("Order no,Total\n"), Fails: "no records"},
		{Name: "other file", Settings: plain, Files: file("a,b\n1,2\n"), Fails: `no row has any of the headings Order no, Total; row 1 has "a, b"`},
		{Name: "shifted cells", Settings: plain, Files: file("Order no,Total\nA,12,50\n"), Fails: "line 2 has 3 cells under 2 headings"},
		{Name: "open quote", Settings: plain, Files: file("Order no,Total\n\"A,1\nB,2\n"), Fails: "opens in line 2 is never closed"},
		{Name: "stray quotes", Settings: plain, Files: file("Order no,Total\n\"A,1\n\"B,2\n"), Fails: "opens in line 2"},
		{Name: "cut off", Settings: plain, Files: file("Order no,Total,x\nA,1,x\nB,2"), Fails: "cut off"},
		{Name: "too wide", Settings: plain, Files: file("Order no,Total\nA" + strings.Repeat(",", 20_000)), Fails: "line 2 has more than 16384 cells"},
		{Name: "too many rows", Settings: `{memory: 1MB, tables: {lines: {fields: {sku: Article}}}}`, Files: file(orders(1000)), Fails: `the reader's "memory"`},
		{Name: "rows", Settings: `tables: {lines: {rows: x, fields: {sku: a}}}`, Fails: `leave "rows" out`},
	})
}

func TestOnlyOpenGroupsTakeMemory(t *testing.T) {
	env := readertest.Env(t)
	reader := componenttest.Build(t, csv.Kind, csv.Kind.Example+"\nmemory: 20KB", env)
	if parts, err := readertest.Read(t, reader, readertest.Deliver(t, env, file(orders(100))...)); len(parts) != 100 || err != nil {
		t.Errorf("got %d documents and %v", len(parts), err)
	}
	if _, err := readertest.Read(t, reader, readertest.Deliver(t, env, file(orders(100)+"\nA1;;S;1")...)); err == nil {
		t.Error("all rows were held for the first group")
	}
}

func orders(rows int) string {
	return "Order;Date;Article;Quantity\n" + readertest.Repeat(rows, "A#;04.03.2026;S#;#,5", "\n")
}

func FuzzRead(f *testing.F) {
	readertest.Fuzz(f, csv.Kind, csv.Kind.Example, "a.csv", orders(2), orders(2)+"\nSumme;;;4", orders(2)+"\n;;;4", "sep=,\nx\nOrder,Date\n\"a\"\"\" ,\"\n\"")
}

func BenchmarkTable(b *testing.B) {
	readertest.Linear(b, csv.Kind, `tables: {lines: {fields: {sku: Article, quantity: Quantity}}}`, "a.csv", orders)
}

func BenchmarkSplit(b *testing.B) { readertest.Linear(b, csv.Kind, csv.Kind.Example, "a.csv", orders) }
