package web_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/testbrowser"
)

// accessible checks the page that is shown for what a program can tell of WCAG AA:
// that each control has a name, and each text enough contrast.
func accessible(t *testing.T, tab *testbrowser.Tab) {
	t.Helper()
	for _, fault := range testbrowser.Eval[[]string](tab, `(() => {
		const rgb = (color) => color.match(/[\d.]+/g).map(Number);
		const light = (c) => c.slice(0, 3).map((v) => v / 255).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
			.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
		const ground = (e) => { const c = rgb(getComputedStyle(e).backgroundColor); return c.length == 3 ? c : ground(e.parentElement) };
		const faults = [], ids = new Set();
		for (const e of document.querySelectorAll("body *")) {
			if (e.id && ids.has(e.id)) faults.push("the id is taken: " + e.id);
			ids.add(e.id);
			if (!e.checkVisibility({visibilityProperty: true}) || e.disabled) continue;
			const isInput = e.matches("input, select, textarea");
			const name = e.getAttribute("aria-label") || (isInput ? e.labels[0]?.innerText : e.innerText);
			if (e.matches("img:not([alt])") || (isInput || e.matches("a, button")) && !name?.trim()) faults.push("no name: " + e.outerHTML);
			if (!isInput && ![...e.childNodes].some((n) => n.nodeType == Node.TEXT_NODE && n.data.trim())) continue;
			const pair = [light(rgb(getComputedStyle(e).color)), light(ground(e))];
			if (Math.max(...pair) / Math.min(...pair) < 4.5) faults.push("too pale: " + e.outerHTML);
		}
		return faults;
	})()`) {
		t.Error(fault)
	}
}

func TestRetryingAndSettling(t *testing.T) {
	var status, taken atomic.Int32
	erp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		switch code := int(status.Load()); code {
		case 0:
			panic(http.ErrAbortHandler)
		case http.StatusOK:
			taken.Add(1)
		default:
			http.Error(w, "no such cost centre", code)
		}
	}))
	defer erp.Close()
	o := newOffice(t, "  erp: {export: [{name: erp, http: {url: "+erp.URL+"}}]}")
	unsure := o.send("erp", file{"unsure.txt", "0"})[0]
	status.Store(http.StatusUnprocessableEntity)
	failed := o.send("erp", file{"a.txt", "1"}, file{"b.txt", "2"}, file{"c.txt", "3"})
	status.Store(http.StatusOK)

	tab := o.browse("ada", auth.Admin, "/overview")
	tab.Until(`["received", "settled", "open", "failed", "rejected"].map((id) => $("#" + id).innerText).join() == "4,0,1,3,0"`)
	accessible(t, tab)
	tab.Click("nav a[href='/exceptions']")
	tab.Shows("no such cost centre")
	tab.Shows("Die Übergabe an das Ziel ist gescheitert")
	accessible(t, tab)
	tab.Click("[aria-label='c.txt']")
	tab.Click("#orders [name=reason]")
	tab.Type("a test\r") // Enter gives no order
	tab.Click("[value=reject]")
	tab.Shows("Ausgeführt.")
	tab.Click("[data-all]")
	tab.Click("[value=retry]")
	tab.Shows("Für 2 Dokumente ausgeführt.")
	o.want(failed[0].ID, doc.Done)
	o.want(failed[1].ID, doc.Done)
	o.wantHistory(failed[2].ID, "ada: Rejected: a test")

	tab.Click("[value=happened]")
	tab.Until(`!$("[value=happened]")`)
	o.want(unsure.ID, doc.Done)
	if taken.Load() != 2 {
		t.Errorf("the target took %d documents, want 2", taken.Load())
	}
	tab.Go(o.url + "/overview")
	tab.Until(`["received", "settled", "open", "failed", "rejected"].map((id) => $("#" + id).innerText).join() == "4,3,0,0,1"`)
}

func TestAPageThatCannotRefreshSaysSo(t *testing.T) {
	o := newOffice(t, "")
	tab := o.browse("anna", auth.Verifier, "/verify")
	tab.Shows("Nichts zu prüfen")
	testbrowser.Eval[any](tab, `void ([window.online, window.fetch] = [fetch, () => Promise.reject()])`)
	tab.Shows("nicht aktuell")
	o.check(o.access.RemoveUser(t.Context(), "test", "anna"))
	testbrowser.Eval[any](tab, `void (window.fetch = online)`)
	tab.Until(`location.pathname == "/signin"`)
}

func TestFailuresComeWithAdviceUnlessAPersonStoppedThem(t *testing.T) {
	o := newOffice(t, "")
	anna := o.signIn("anna", auth.Verifier)
	const advice = "The file could not be read."
	anna.get("/documents/"+o.order(`{"no": `)).is(http.StatusOK, advice)
	held := o.sendLike(engine.Submission{Hold: true}, "orders", file{"a.json", "{}"})[0].ID
	anna.act("anna", held, "fail", "reason", "ask purchasing").is(http.StatusSeeOther)
	if strings.Contains(anna.get("/documents/"+held).is(http.StatusOK, "ask purchasing").body, advice) {
		t.Error("a clerk's reason is taken for a reader's")
	}
}

func TestUploadingAndSearching(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	o := newOffice(t, "")
	o.order(`{"no": "B-2"}`)
	tab := o.browse("ada", auth.Admin, "/upload")
	accessible(t, tab)
	path := saved(t, file{markup + ".json", `{"no": "Findling", "note": "` + markup + `", "sum": "` + markup + `"}`})
	for _, event := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
				Type: event, X: 680, Y: 300, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1},
			})
			return err
		}))
	}
	tab.Until(`$(".uploads .verification")`)

	tab.Go(o.url + "/documents")
	tab.Click("[name=q]")
	tab.Type("findl\r")
	tab.Until(`document.querySelectorAll("tbody tr").length == 1`)
	for _, onwards := range []string{"a.name", "a.primary", "h1 a"} { // the list, the document's page, and its screen
		tab.Until(`$(%q) && document.body.innerText.includes(%q) && !$("img[onerror]")`, onwards, markup)
		accessible(t, tab)
		tab.Click(onwards)
	}
}

func TestFirstUserAndAccounts(t *testing.T) {
	o := newOffice(t, "")
	tab := testbrowser.Open(t, "de")
	tab.Go(must(o.access.SetupLink(t.Context())))
	tab.Click("[name=language]")
	tab.Shows("Welcome")
	accessible(t, tab)
	tab.Click("[name=name]")
	tab.Type("ada\ta long password\tanother one\r")
	tab.Shows("The two passwords differ.")
	tab.Click("[name=password]")
	tab.Type("a long password\ta long password\r")
	tab.Click("nav a[href='/accounts']")
	tab.Click("[data-open=new-user]")
	tab.Type("ben")
	tab.Click("#new-user [value=orders]")
	accessible(t, tab)
	tab.Click("[value=add]")
	tab.Until(`$("#secret").value.includes("/signin#")`)
	if ben := must(o.access.Users(t.Context()))[1]; ben.Role != auth.Verifier || !ben.Covers("orders") || ben.Covers("invoices") {
		t.Errorf("ben is %+v", ben)
	}

	tab.Click("[data-open=new-token]")
	tab.Click("[value=token]")
	tab.Until(`$("#secret").value.startsWith("rp_")`)
	token := testbrowser.Eval[string](tab, `$("#secret").value`)
	o.stranger().do(http.MethodGet, "/documents", http.Header{"Authorization": {"Bearer " + token}}).is(http.StatusOK)
	tab.Go(o.url + "/accounts")
	if strings.Contains(testbrowser.Eval[string](tab, "document.body.innerHTML"), token) {
		t.Error("the token is shown a second time")
	}
}
