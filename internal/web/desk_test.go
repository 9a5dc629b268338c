package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/engine"
	"rohrpost/internal/specimen"
	"rohrpost/internal/testbrowser"
)

func focusIsOn(tab *testbrowser.Tab, id string) { tab.Until("document.activeElement.id == %q", id) }

func valueIs(tab *testbrowser.Tab, ref, text string) {
	tab.Until("document.getElementById('cell-%s').value == %q", ref, text)
}

func showsDocument(tab *testbrowser.Tab, id string) {
	tab.Until(`$("main").dataset.document == %q`, id)
}

// savedAs waits until the server has a cell's text.
func savedAs(tab *testbrowser.Tab, ref, text string) {
	tab.Until("document.getElementById('cell-%s').defaultValue == %q", ref, text)
}

func TestVerifyingByKeyboard(t *testing.T) {
	o := newOffice(t, "")
	batch := o.send("orders",
		file{"first.json", `{"sum": "much", "date": "soon", "note": "two\nlines", "items": [{"sku": "A", "qty": 1}, {"sku": "B", "qty": "x"}]}`},
		file{"second.json", `{"no": "B-2"}`})
	other := o.order(`{"no": "C-3"}`)
	must(o.access.AddUser(t.Context(), "test", "anna", "a long password", auth.Grant{Role: auth.Verifier}))

	tab := testbrowser.Open(t, "de-DE")
	tab.Go(o.url + "/verify?batch=" + batch[0].Batch)
	tab.Until(`document.activeElement.name == "name"`)
	tab.Type("anna\ta long password\r")
	focusIsOn(tab, "cell-number")
	accessible(t, tab)
	tab.Type("A-1\r1.234,5\r31.2.2027\r2,5\r") // without a pause, and the date is none
	focusIsOn(tab, "cell-ordered")
	tab.Until(`$(".slip").innerText.includes("31.2.2027")`)
	valueIs(tab, "total", "1.234,5")
	tab.Type("4.1.2027\r")

	showsDocument(tab, batch[1].ID)
	focusIsOn(tab, "release")
	tab.Press("Alt+a", "ArrowUp", "F2", "F2", "Enter") // the second allowed value
	valueIs(tab, "unit", "m")
	focusIsOn(tab, "release")
	tab.Press("Enter")
	tab.Shows("Dieser Stapel ist fertig")

	o.want(batch[0].ID, doc.Done, "number", "A-1", "total", "1234.5", "ordered", "2027-01-04", "note", "two\nlines", "lines[2].quantity", "2.5")
	o.wantHistory(batch[0].ID, `anna: Changed total from "" to "1234.5".`, "anna: Released.")
	o.want(batch[1].ID, doc.Done, "unit", "m")
	o.want(other, doc.Verification)
}

func TestTableEditor(t *testing.T) {
	o := newOffice(t, "")
	id := o.order(`{"no": "A-1", "items": [{"sku": "Toner", "qty": 1}, {"sku": "black"}, {"sku": "Subtotal"}]}`)
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Press("Alt+t", "ArrowDown", "Alt+m")
	valueIs(tab, "lines[1].sku", "Toner black")
	focusIsOn(tab, "cell-lines[1].sku")
	tab.Press("Alt+i")
	focusIsOn(tab, "cell-lines[2].sku")
	tab.Type("Paper\r2,5\r")
	focusIsOn(tab, "cell-lines[3].sku")
	tab.Press("Alt+w")
	focusIsOn(tab, "cell-lines[2].sku")
	tab.Press("Alt+w")
	focusIsOn(tab, "cell-lines[1].sku")
	tab.Press("Alt+b")
	valueIs(tab, "lines[2].sku", "Paper")
	tab.Press("Ctrl+Enter")
	tab.Shows("Nichts zu prüfen")
	o.want(id, doc.Done, "lines[1].sku", "Toner black", "lines[1].quantity", "1", "lines[2].sku", "Paper", "lines[2].quantity", "2.5", "lines[3].sku", "")
}

// longOrder has rows with the numbers from 1 as their quantities, but for those that are unreadable.
func longOrder(rows int, unreadable ...int) string {
	items := make([]string, rows)
	for i := range items {
		if items[i] = fmt.Sprintf(`{"sku": "S%d", "qty": %[1]d}`, i+1); slices.Contains(unreadable, i+1) {
			items[i] = fmt.Sprintf(`{"sku": "S%d", "qty": "x"}`, i+1)
		}
	}
	return `{"no": "A-1", "items": [` + strings.Join(items, ",") + "]}"
}

func TestLongTablesComeInParts(t *testing.T) {
	o := newOffice(t, "")
	id := o.order(longOrder(230, 70, 220))
	tab := o.browse("anna", auth.Verifier, "/verify")
	focusIsOn(tab, "cell-lines[70].quantity")
	tab.Until(`document.querySelectorAll(".grid tbody tr").length == 50`)
	tab.Shows("2 zu prüfen")
	accessible(t, tab)
	tab.Press("Alt+PageUp")
	focusIsOn(tab, "cell-lines[50].sku")
	tab.Press("Alt+i")
	focusIsOn(tab, "cell-lines[51].sku")
	tab.Type("new\tnone")
	tab.Press("ArrowUp")
	focusIsOn(tab, "cell-lines[50].quantity")
	tab.Press("Ctrl+Enter") // leads to the slip
	focusIsOn(tab, "cell-lines[51].quantity")
	tab.Type("5\r")
	focusIsOn(tab, "cell-lines[71].quantity")
	tab.Type("7\r")
	focusIsOn(tab, "cell-lines[221].quantity")
	tab.Type("22\r")
	tab.Shows("Nichts zu prüfen")
	o.want(id, doc.Done, "lines[50].quantity", "50", "lines[51].sku", "new", "lines[51].quantity", "5", "lines[71].quantity", "7",
		"lines[221].quantity", "22", "lines[231].quantity", "230")
}

func TestKeysDoNotReachTheRowThatMovesUp(t *testing.T) {
	o := newOffice(t, "")
	id := o.order(longOrder(2))
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Press("Alt+t")
	focusIsOn(tab, "cell-lines[1].sku")
	testbrowser.Eval[any](tab, `((send) => {
		const slow = new Promise((resolve) => (window.answer = resolve));
		window.fetch = (...request) => slow.then(() => send(...request));
		performance.now = () => 0; // no pause between keys, however busy the machine
	})(fetch)`)
	tab.Press("Alt+w", "Enter")
	tab.Type("9")
	testbrowser.Eval[any](tab, "answer()")
	tab.Until(`document.querySelectorAll(".grid tbody tr").length == 1`)
	tab.Type("7") // the rest of the same entry
	tab.Shows("Nicht übernommen")
	tab.Press("Ctrl+Enter")
	tab.Shows("Nichts zu prüfen")
	o.want(id, doc.Done, "lines[1].sku", "S2", "lines[1].quantity", "2")
}

func TestPointingAtValues(t *testing.T) {
	o := newOffice(t, "")
	inv, _ := specimen.Random(1, 2)
	layout := specimen.Layout{Labels: map[string]string{"invoice_number": "Vorgang"}}
	r := o.send("invoices", printed("a.pdf", inv, layout))[0]
	o.want(r.ID, doc.Verification)
	o.check(o.Store().LoadPages(t.Context(), r))

	tab := o.browse("anna", auth.Verifier, "/verify/"+r.ID)
	// corners returns where on the screen the line or word with a text is.
	corners := func(text string) (from, to [2]float64) {
		var box doc.Box
		for _, line := range r.Pages[0].Lines {
			for _, w := range append(line.Words, doc.Word{Text: line.Text(), Box: line.Box()}) {
				if w.Text == text && box == (doc.Box{}) {
					box = w.Box
				}
			}
		}
		at := testbrowser.Eval[[2][2]float64](tab, fmt.Sprintf(`($(".view").scrollTop = Math.max(0, %v * 1.5 - 150), [[%v, %[1]v], [%[3]v, %v]]
			.map(([x, y]) => new DOMPoint(x, y).matrixTransform($(".page svg").getScreenCTM())).map((p) => [p.x, p.y]))`, box.Y0, box.X0, box.X1, box.Y1))
		return at[0], at[1]
	}
	focusIsOn(tab, "cell-invoice_number")
	tab.Drag(corners(inv.Buyer.Name))
	valueIs(tab, "invoice_number", inv.Buyer.Name)
	from, to := corners(inv.Number)
	middle := [2]float64{(from[0] + to[0]) / 2, (from[1] + to[1]) / 2}
	tab.Drag(middle, middle)
	valueIs(tab, "invoice_number", inv.Number)
	tab.Until(`document.elementsFromPoint(%v, %v).includes($(".page .place"))`, middle[0], middle[1])
	accessible(t, tab)
	tab.Press("Ctrl+Enter")
	tab.Shows("Nichts zu prüfen")
	o.want(r.ID, doc.Done, "invoice_number", inv.Number)

	next := inv.Next(2, "de", 2)
	next.Number = strings.NewReplacer("4", "5", "7", "8").Replace(inv.Number)
	o.want(o.send("invoices", printed("b.pdf", next, layout))[0].ID, doc.Done, "invoice_number", next.Number) // it was learned
}

func TestDoubtfulCharactersAndCandidates(t *testing.T) {
	o := newOffice(t, "")
	inv, _ := specimen.Random(1, 2)
	id := o.send("invoices", printed("a.pdf", inv, specimen.Layout{Labels: map[string]string{"invoice_number": "Vorgang"}}))[0].ID
	must(o.Correct(t.Context(), engine.Order{Document: id, Actor: "test"}, func(d *doc.Document) error {
		word := doc.Word{Text: "R-18", Box: doc.Box{X0: 100, Y0: 100, X1: 140, Y1: 110}, Doubts: []doc.Doubt{{Index: 3, Alternatives: "3"}}}
		d.Pages = slices.Clone(d.Pages)
		d.Pages[0].Lines = []doc.Line{{Words: []doc.Word{word}}}
		d.Set("invoice_number", doc.Cell{
			Value: doc.TextValue(word.Text), Place: doc.Place{Page: 1, Box: word.Box}, Doubtful: true, Others: []doc.Cell{{Value: doc.TextValue("R-13")}},
		})
		return nil
	}))
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Until(`$("#evidence mark").innerText == "8" && $(".page .doubt").getAttribute("x") == 130`)
	tab.Press("F2")
	accessible(t, tab)
	tab.Press("Enter")
	tab.Shows("Nichts zu prüfen")
	o.want(id, doc.Done, "invoice_number", "R-13")
}

func TestHeldMail(t *testing.T) {
	o := newOffice(t, "  mails: {steps: [{verify: {always: true}}]}")
	mail := file{"a.eml", "From: a@example.com\r\nTo: b@example.com\r\nSubject: Hello\r\n\r\nPay <b>now</b>.\r\n"}
	id := o.sendLike(engine.Submission{Hold: true}, "mails", mail)[0].Batch
	tab := o.browse("anna", auth.Verifier, "/verify?batch="+id)
	tab.Shows("angehalten eingegangen")
	tab.Press("Enter")
	tab.Until(`$(".desk") && !$(".state.held")`) // it was read, and is back
	tab.Shows("Pay <b>now</b>.")
	tab.Press("Enter")
	tab.Shows("Dieser Stapel ist fertig")
}

func TestTwoClerks(t *testing.T) {
	o := newOffice(t, "")
	first, second := o.order(`{"no": "A-1"}`), o.order(`{"no": "B-2"}`)
	anna, ben := o.browse("anna", auth.Verifier, "/verify"), o.browse("ben", auth.Verifier, "/verify")
	showsDocument(anna, first)
	showsDocument(ben, second)
	ben.Go(o.url + "/verify/" + first)
	ben.Shows("anna bearbeitet es")

	o.check(o.Store().Claim(t.Context(), first, "anna", 0)) // her claim runs out
	showsDocument(ben, first)
	anna.Press("ArrowDown")
	anna.Type("X")
	anna.Shows("ben bearbeitet dieses Dokument")
	ben.Press("Ctrl+Enter")
	showsDocument(ben, second)
	o.want(first, doc.Done, "number", "A-1")
}

func TestReloadAndStaleTab(t *testing.T) {
	o := newOffice(t, "")
	id := o.order(`{"no": "A-1", "sum": 5, "date": "2027-01-01"}`)
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Press("ArrowDown")
	tab.Type("A-2\t1.500\tbald")
	savedAs(tab, "ordered", "bald")
	tab.Go(o.url + "/verify")
	valueIs(tab, "number", "A-2")
	valueIs(tab, "total", "1.500")
	focusIsOn(tab, "cell-ordered")
	valueIs(tab, "ordered", "bald")
	o.want(id, doc.Verification, "number", "A-1")

	tab.Click("[name=language]") // what was typed the German way keeps its meaning
	valueIs(tab, "total", "1,500")

	// Another tab of hers moves the draft on.
	saved := must(o.Store().Draft(t.Context(), o.want(id, doc.Verification), "anna"))
	o.check(o.Store().SaveDraft(t.Context(), &saved))
	tab.Type("2027-02-03\r")
	tab.Shows("This tab is out of date")
	o.want(id, doc.Verification)
	tab.Press("Enter")
	valueIs(tab, "ordered", "bald")
	focusIsOn(tab, "cell-ordered")
	tab.Type("2027-02-03\r")
	tab.Shows("Nothing to verify")
	o.want(id, doc.Done, "number", "A-2", "total", "1500", "ordered", "2027-02-03")
}

func TestEnterPassesNoGuardedFinding(t *testing.T) {
	o := newOffice(t, "")
	inv, _ := specimen.Random(1, 2)
	forged := inv.Next(2, "de", 2)
	forged.IBAN = specimen.IBAN(4711)
	o.want(o.send("invoices", printed("first.pdf", inv, specimen.Layout{}))[0].ID, doc.Done)
	suspects := map[string]string{
		"duplicate_file": o.send("invoices", printed("again.pdf", inv, specimen.Layout{}))[0].ID,
		"unknown_iban":   o.send("invoices", printed("forged.pdf", forged, specimen.Layout{}))[0].ID,
	}
	tab, script := o.browse("anna", auth.Verifier, "/documents"), o.stranger()
	_, secret, _ := strings.Cut(must(o.access.SignInLink(t.Context(), "test", "anna")), "#")
	script.post("/signin", "secret", secret)
	for code, id := range suspects {
		tab.Go(o.url + "/verify/" + id)
		tab.Until(`$(".twin img").naturalWidth > 0 && $(".twin h2").innerText.includes("first.pdf")`)
		tab.Until(`((note) => note == document.elementFromPoint(note.getBoundingClientRect().x + 9, note.getBoundingClientRect().bottom - 9))($(".fields .error"))`)
		tab.Hold("Enter", 20)
		tab.Until(`$("#override").open`)
		tab.Hold("Enter", 20)
		tab.Press("Enter", "Enter", "Ctrl+Enter", " ", "Enter")
		accessible(t, tab)
		script.act("anna", id, "release", "override.*", "all is well", "override."+code, " ").is(422, code)
		o.want(id, doc.Verification)

		tab.Type("rang them\r")
		tab.Until(`$("main").dataset.document != %q`, id)
		o.want(id, doc.Done)
		o.wantHistory(id, "anna: Passed in spite of "+code+": rang them")
	}
}

func TestHeldEnterReleasesOneDocument(t *testing.T) {
	o := newOffice(t, "")
	first, second := o.order(`{"no": "A-1"}`), o.order(`{"no": "B-2"}`)
	tab := o.browse("anna", auth.Verifier, "/verify")
	focusIsOn(tab, "release")
	tab.Hold("Enter", 60)
	showsDocument(tab, second)
	o.want(first, doc.Done)
	o.want(second, doc.Verification)
}

func TestEInvoiceAndTypeAhead(t *testing.T) {
	o := newOffice(t, `
  listed:
    catalog: invoice
    read: [{einvoice: {}}]
    steps: [{supplier: {file: `+saved(t, file{"suppliers.csv", "id,name\n70001,Alpha GmbH\n70002,Alpaka AG\n"})+`}}, {check_invoice: {}}]
`)
	id := o.send("listed", file{"x.xml", sample.UBL("X-1", 2)})[0].ID
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Until(`$(".invoice h2").innerText.includes("X-1")`)
	focusIsOn(tab, "cell-supplier_id")
	tab.Type("Alpak")
	tab.Shows("70002")
	accessible(t, tab)
	tab.Press("ArrowDown")
	tab.Click("#choice-0")
	valueIs(tab, "seller_name", "Alpaka AG")

	tab.Click("#cell-gross_total")
	tab.Until(`$(".invoice .shown").dataset.shows == "gross_total"`)
	tab.Press("F4")
	tab.Until(`$("a[download]").checkVisibility()`)
	tab.Press("Ctrl+Enter")
	tab.Shows("Nichts zu prüfen")
	o.want(id, doc.Done, "supplier_id", "70002")
}

func TestPuttingAside(t *testing.T) {
	o := newOffice(t, "")
	later, unclear, wrong, returned := o.order(`{}`), o.order(`{}`), o.order(`{}`), o.order(`{"why": "broken"}`)
	tab := o.browse("anna", auth.Verifier, "/verify")
	focusIsOn(tab, "cell-number")
	tab.Type("A-1")
	tab.Press("Alt+p", "Enter")
	showsDocument(tab, unclear)
	tab.Press("Alt+x")
	tab.Type("ask purchasing\r")
	showsDocument(tab, wrong)
	tab.Press("Alt+r")
	tab.Type("not ours\r")
	showsDocument(tab, returned)
	tab.Press("Alt+k")
	tab.Click("[value=return]")
	tab.Press("Enter")
	valueIs(tab, "why", "broken")
	tab.Press("Ctrl+Enter")
	tab.Shows("Vertagt bis")

	o.want(later, doc.Verification, "number", "A-1")
	o.want(unclear, doc.Failed)
	o.want(wrong, doc.Rejected)
	o.wantHistory(wrong, "anna: Rejected: not ours")
	o.want(returned, doc.Done, "why", "broken")
}

func TestMergingAndSplitting(t *testing.T) {
	o := newOffice(t, `
  stacks:
    catalog: invoice
    steps: [{classify: {}}, {extract: {}}, {duplicates: {}}, {verify: {always: true}}]
`)
	a, _ := specimen.Random(1, 2)
	b, _ := specimen.Random(2, 2)
	first, second := o.send("stacks", printed("a.pdf", a, specimen.Layout{}))[0], o.send("stacks", printed("b.pdf", b, specimen.Layout{}))[0]
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Press("Alt+o")
	tab.Until(`$(".thumb img").naturalWidth > 0`)
	tab.Click("[name=other]")
	tab.Until(`document.querySelectorAll(".desk .page").length == 2`)
	o.want(second.ID, doc.Done)
	o.wantHistory(second.ID, "anna: Merged into the document "+first.ID)

	tab.Press("Alt+o")
	tab.Click(`[data-page="2"] [data-move="-1"]`)
	tab.Click(`[data-page="1"] [data-cut]`)
	for range 2 {
		tab.Click(`[data-page="1"] [data-turn]`)
	}
	accessible(t, tab)
	tab.Click("#arrange .primary")
	valueIs(tab, "invoice_number", b.Number)
	o.wantHistory(first.ID, "anna: Arranged the pages as 2 | 1↻↻, of 2.")
	o.want(first.ID, doc.Verification)
	parts := must(o.Batch(t.Context(), first.Batch)).Documents
	if len(parts) != 2 {
		t.Fatalf("the batch has %d documents, want 2", len(parts))
	}
	for i, inv := range []specimen.Invoice{b, a} {
		part := o.want(parts[i].ID, doc.Verification, "invoice_number", inv.Number)
		if part.Blocked() || part.File("a.pdf") == nil || part.File("b.pdf") == nil {
			t.Errorf("part %d should have both originals and be nobody's duplicate: %v %v", i+1, part.Files, part.Findings)
		}
	}
}
