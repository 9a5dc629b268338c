package scripting_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/script"
	"rohrpost/internal/step/scripting"
)

func order(tb testing.TB, phase component.Phase) (component.Env, *doc.Document) {
	tb.Helper()
	catalog := componenttest.Catalog(tb, "order", `{
		fields: {out: text, number: text, a: decimal, b: decimal, missing: decimal, count: integer, ordered: date},
		tables: {lines: {sku: text, amount: decimal}}}`)
	d := componenttest.Document(tb, catalog)
	cell := func(text string) doc.Cell { return doc.Cell{Value: doc.TextValue(text)} }
	for field, text := range map[string]string{"number": "r-17", "a": "0.10", "b": "0.2", "count": "3", "ordered": "2027-01-04"} {
		d.Set(field, cell(text))
	}
	d.AddRow("lines", doc.Row{"sku": cell("A"), "amount": cell("80.00")})
	d.AddRow("lines", doc.Row{"sku": cell("B"), "amount": cell("9.95")})
	componenttest.Deliver(tb, d, "order.txt", []byte("Grüße"))
	env := componenttest.Env(tb, catalog)
	env.Phase = phase
	return env, d
}

func run(t *testing.T, env component.Env, d *doc.Document, code, more string) (component.Outcome, error) {
	t.Helper()
	return componenttest.Build(t, scripting.Kind, "code: "+strconv.Quote(code)+"\n"+more, env).Run(t.Context(), d)
}

func TestValues(t *testing.T) {
	env, original := order(t, component.Steps)
	for code, want := range map[string]string{
		`a + b`:         "0.30",
		`a * 1.19 - -b`: "0.319",
		`[a + b === 0.3, a === fields.a, a !== b, a < b, a == null].join()`:              "true,true,true,true,false",
		`(() => { let s = 0; for (const l of tables.lines) s += l.amount; return s })()`: "89.95",
		`tables.lines.reduce((s, l) => s + l.amount, 0)`:                                 "89.95",
		`sum(tables.lines, l => l.amount).toFixed(1)`:                                    "90.0",
		`sortBy(tables.lines, l => l.amount)[0].sku`:                                     "B",
		"`${a} and ` + b + fields.out":                                                   "0.10 and 0.2",
		`(tables.lines[tables.lines.length - 1].amount += 1)`:                            "10.95",
		`["ab".repeat(2), Array(2).fill(1), Array(...[1, 2]), Array.from(tables.lines).length, Array.from(new Set("aa")), ({}).length = 2e9].join()`: "abab,1,1,1,2,2,a,2000000000",
		`Array.from("4006381333931").length + new Uint32Array(1e7).length`:                                                                           "10000013",
		`fields.missing + 1`:                                 "",
		`fields.missing >= 0`:                                "false",
		`fields.count + 1 + "x" + (7 % 4) + -(2n)`:           "4x3-2",
		`addDays(fields.ordered, 30) + upper(fields.number)`: "2027-02-03R-17",
		`JSON.stringify(tables)`:                             `{"lines":[{"sku":"A","amount":"80.00"},{"sku":"B","amount":"9.95"}]}`,
		`doc.readText(findFiles("*.txt")[0]) + doc.readBytes("order.txt").length`:                            "Grüße7",
		`[typeof require, typeof process, typeof fetch, typeof globalThis.seen, globalThis.seen = 1].join()`: "undefined,undefined,undefined,undefined,1",
	} {
		step := componenttest.Build(t, scripting.Kind, strconv.Quote("const {a, b} = fields; fields.out = "+code), env)
		for range 2 { // the second run must see nothing of the first
			d := original.Clone()
			if _, err := step.Run(t.Context(), d); err != nil || d.Get("out").String() != want {
				t.Errorf("%s = %q, %v; want %q", code, d.Get("out"), err, want)
			}
		}
	}
}

// The operators are rewritten wherever the language allows them, and must mean
// what they always do unless a decimal or null is involved.
func TestJavaScriptStaysItself(t *testing.T) {
	env, d := order(t, component.Steps)
	_, err := run(t, env, d, `
		var text = "t";
		function sum(x = 1 + 1, {y = x * 2} = {}, ...rest) { var z = x + y; return z - rest.length }
		class Box { #n = 1 + 1; static k = 2 * 3; get n() { return this.#n += 1 } ["a" + "b"]() { return #n in this } }
		function* steps() { for (let i = 0; i < 2; i += 1) yield i + 1 }
		let i = 0, list = [5, 6], box = new Box();
		list[i++] += 1;
		const {["x" + 1]: short = 9 % 5} = {}, count = {i};
		switch (i + 1) { case 1 + 1: text += "wo" }
		fields.out = [text, sum(), box.n, Box.k, box.ab(), ...steps(), list, count.i, short, box?.none?.x + 1, 1 / -i, [1] + [2],
			new Date(5) - new Date(3), {} === {}, null == undefined, null === undefined, typeof nothing === "undefined", "2" * "3"].join(" ")`, "")
	if want := "two 6 3 6 true 1 2 6,6 1 4 NaN -1 12 2 false true false true 6"; err != nil || d.Get("out").String() != want {
		t.Errorf("got %q, %v; want %q", d.Get("out"), err, want)
	}
}

func TestErrorsNameTheirLineAndChangeNothing(t *testing.T) {
	env, d := order(t, component.Steps)
	for code, want := range map[string]string{
		`fields.numbr`:                       `did you mean "number"?`,
		`doc.number`:                         "unknown member",
		`fields.a = 0.1 + 0.2`:               "is not exact",
		`fields.a = 0 / 0`:                   "NaN",
		`fields.a = {}.x`:                    "undefined",
		`fields.out = "0.1" + fields.b`:      "number(text)",
		`Math.round(fields.a)`:               "would become a float",
		`eval("fields.a + fields.b")`:        "would become a float",
		`fields.ordered < new Date()`:        "today()",
		`fields.a / 0`:                       "division by zero",
		`tables.lines.reverse()`:             "assign a new array",
		`doc.files[0].name = "x"`:            "read only",
		`doc.clone()`:                        "before_export",
		`undeclared = 1`:                     "not defined",
		`throw new Error("no good")`:         "no good",
		`try { abort("stop") } catch (e) {}`: "stop",
		`(function f() { f() })()`:           "nested",
		`folder("etc")`:                      `not among the script's "folders"`,
	} {
		_, err := run(t, env, d, "fields.number = 'changed';\n"+code, "")
		if err == nil || !strings.HasPrefix(err.Error(), "script:2:") || !strings.Contains(err.Error(), want) || fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("%s: %v; want a permanent error in line 2 with %q", code, err, want)
		}
		if d.Get("number").String() != "r-17" {
			t.Fatalf("%s: the change was kept", code)
		}
	}
	if _, err := run(t, env, d, `(async () => { throw new Error("lost") })()`, ""); err == nil {
		t.Error("an error in an async function was lost")
	}
}

func TestSyntaxErrorInAFileWithAByteOrderMark(t *testing.T) {
	env, _ := order(t, component.Steps)
	if err := os.WriteFile(filepath.Join(env.Dir, "stamp.js"), []byte("\ufefflet a;\r\nlet = = 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := componenttest.Try(t, scripting.Kind, "file: stamp.js", env); err == nil || !strings.Contains(err.Error(), "stamp.js:2:") {
		t.Errorf("got %v", err)
	}
}

func TestRunawayScriptsAreStopped(t *testing.T) {
	env, d := order(t, component.Steps)
	_, err := run(t, env, d, `const all = []; for (;;) all.push(new Uint8Array(1e5))`, "memory: 20MB")
	if err == nil || !strings.Contains(err.Error(), `"memory"`) {
		t.Errorf("got %v", err)
	}
	for _, code := range []string{
		`"x".repeat(1e10)`, `const s = "x".repeat(1e5); s.repeat(1e5)`, `"".padStart("9999999999")`, `new Array(2e9).fill(0)`, `Array.from({length: 2e9})`,
		`new Uint8Array(1e10)`, `new Float64Array(2e9)`, `new ArrayBuffer(1e10)`, `const a = []; a.length = 2e9; a.fill(0)`,
	} {
		if _, err := run(t, env, d, code, ""); err == nil || !strings.Contains(err.Error(), `"memory"`) || fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("%s: %v", code, err)
		}
	}
	env.Limits.Script = 50 * time.Millisecond
	for _, code := range []string{`for (;;) try { for (;;); } catch (e) {}`, `filter([1], () => { for (;;); })`, `(async () => { for (;;) await 1 })()`} {
		if _, err := run(t, env, d, code, ""); err == nil || !strings.Contains(err.Error(), "limits.script") || fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("%s: %v", code, err)
		}
	}
}

func TestEditsAndOutcome(t *testing.T) {
	env, d := order(t, component.Steps)
	original := d.Files[0]
	d.Set("number", doc.Cell{Value: doc.TextValue("r-17"), Doubtful: true})
	outcome, err := run(t, env, d, `
		fields.number = upper(fields.number);
		doc.flag("odd", {row: tables.lines[1], field: "amount", level: "warning"});
		tables.lines.push({sku: "C", amount: 1.5});
		tables.lines = tables.lines.filter(l => l.amount < 50);
		const bytes = doc.readBytes("order.txt");
		bytes[0] = 103;
		doc.replaceFile("order.txt", bytes);
		doc.removeFile(doc.addFile("gone.txt", "x"));
		doc.renameFile("order.txt", "new.txt");
		defer("10m", {en: "later", de: "später"}, {again: true});
		fields.number = "not reached";`, "")
	if err != nil || outcome.State != doc.Deferred || !outcome.Again || outcome.Reason.In("de") != "später" {
		t.Fatalf("%+v, %v", outcome, err)
	}
	tables, _ := json.Marshal(d.View("en").Tables)
	was, _ := d.ReadFile(t.Context(), original)
	is, _ := d.ReadFile(t.Context(), d.Files[0])
	got := fmt.Sprintf("%s %v %s %s %s %s %s/%s/%d", d.Get("number"), d.Doubtful(), tables, d.Findings[0].Ref, was, is, d.Files[0].Name, d.Files[0].Role, len(d.Files))
	if want := `R-17 [number] {"lines":[{"sku":"B","amount":"9.95"},{"sku":"C","amount":"1.5"}]} lines[1].amount Grüße grüße new.txt/generated/1`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestClonesSurviveAnAbort(t *testing.T) {
	env, d := order(t, component.BeforeExport)
	outcome, err := run(t, env, d, `doc.clone().fields.number = "copy"; fields.number = "x"; abort()`, "")
	if err == nil || len(outcome.Clones) != 1 || outcome.Clones[0].Get("number").String() != "copy" || d.Get("number").String() != "r-17" {
		t.Errorf("%+v, %v", outcome, err)
	}
}

func TestAfterExportReachesOnlyWhatIsGranted(t *testing.T) {
	env, d := order(t, component.AfterExport)
	d.Receipts = map[string]doc.Receipt{"archive": {"id": "A77"}}
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a host that was not granted was reached") }))
	defer other.Close()
	erp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", other.URL)
		w.WriteHeader(http.StatusFound)
		fmt.Fprint(w, r.Method, string(body))
	}))
	defer erp.Close()
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(env.Dir, "link")); err != nil {
		t.Skip(err)
	}
	grants := fmt.Sprintf("hosts: [%q]\nsettings: {erp: %q, other: %q}\nfolders: {out: {path: ., write: true}, in: .}", erp.Listener.Addr(), erp.URL, other.URL)
	_, err := run(t, env, d, `folder("out").write("a/reply", request(settings.erp, {json: {id: doc.receipts.archive.id, a: fields.a}}).text())`, grants)
	if got, _ := os.ReadFile(filepath.Join(env.Dir, "a", "reply")); err != nil || string(got) != `POST{"id":"A77","a":"0.10"}` {
		t.Errorf("got %s, %v", got, err)
	}
	for _, code := range []string{
		`request(settings.other)`, `folder("in").write("x", "")`, `folder("in").list("..")`, `folder("out").write("link/x", "")`,
		`fields.number = "x"`, `doc.removeFile("order.txt")`, `hold()`,
	} {
		if _, err := run(t, env, d, code, grants); err == nil {
			t.Errorf("%s was allowed", code)
		}
	}
	erp.Close()
	if _, err := run(t, env, d, `request(settings.erp)`, grants); err == nil || fault.ClassOf(err) != fault.ClassPassing {
		t.Errorf("a host that is down gave %v", err)
	}
}

// FuzzRewrite wants whatever JavaScript parses to compile or be refused, once its
// operators are rewritten. It runs nothing.
func FuzzRewrite(f *testing.F) {
	env, _ := order(f, component.Steps)
	f.Add(`let [a = 1 + 2, ...b] = new Array(3).fill(-x); a.length += b?.c.repeat(2); for (a[i - 1] of c) ({d = a < b} = e)`)
	f.Add("class A { static #x = `${1 * 2}`; async *[a % 2](b = -c) { yield await Array.from(b) === 1 } }")
	f.Fuzz(func(t *testing.T, code string) {
		if compiled, err := script.Compile("a.js", code, script.Grants{}, env); (compiled == nil) == (err == nil) {
			t.Errorf("got %v and %v", compiled, err)
		}
	})
}

func BenchmarkTypicalScript(b *testing.B) {
	env, d := order(b, component.Steps)
	step := componenttest.Build(b, scripting.Kind, strconv.Quote(`
		let net = 0;
		for (const line of tables.lines) net += line.amount;
		fields.a = round(net * 1.19, 2);
		fields.out = upper(fields.number) + "/" + year(fields.ordered);
		if (fields.a > 10000) doc.flag("A large order", {field: "a"});`), env)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := step.Run(b.Context(), d); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoopOfPlainNumbers(b *testing.B) {
	env, d := order(b, component.Steps)
	step := componenttest.Build(b, scripting.Kind, strconv.Quote(`let s = 0; for (let i = 0; i < 10000; i++) s += i * 2`), env)
	for b.Loop() {
		if _, err := step.Run(b.Context(), d); err != nil {
			b.Fatal(err)
		}
	}
}
