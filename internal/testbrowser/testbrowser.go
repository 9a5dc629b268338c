// Package testbrowser drives Chromium for tests and benchmarks. A process has one
// browser, in which each tab has cookies of its own.
package testbrowser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const patience = 30 * time.Second

var (
	start = sync.OnceValues(launch)
	stop  = func() {}
)

func launch() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, cancel := chromedp.NewContext(allocator)
	stop = func() {
		cancel()
		release()
	}
	return browser, chromedp.Do(browser)
}

// Close ends the browser, if one was started. Call it when no tab is open any more.
func Close() {
	stop()
	start = sync.OnceValues(launch)
}

// Tab is one user's window. Whatever goes wrong in it fails the test, as do an
// uncaught exception and a breach of the content security policy.
type Tab struct {
	tb  testing.TB
	ctx context.Context
}

// Open returns a laptop's window that prefers a language. It skips the test where there is no Chromium.
func Open(tb testing.TB, language string) *Tab {
	tb.Helper()
	browser, err := start()
	if errors.Is(err, exec.ErrNotFound) {
		tb.Skip("this needs chromium on PATH")
	} else if err != nil {
		tb.Fatal(err)
	}
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	t := &Tab{tb, ctx}
	var listening sync.WaitGroup
	tb.Cleanup(func() {
		cancel()
		listening.Wait()
	})
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy")) {
				tb.Error("in the browser:", m.Text)
			}
		}
	})
	t.Resize(1366, 768)
	t.check(chromedp.Call(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "test", AcceptLanguage: language}))
	t.check(chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	return t
}

func (t *Tab) check(_ any, err error) {
	t.tb.Helper()
	if err != nil {
		t.tb.Fatal(err)
	}
}

// Do runs chromedp's actions.
func (t *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	t.check(nil, chromedp.Do(ctx, actions...))
}

// Resize sets the size of the window's inside.
func (t *Tab) Resize(width, height int64) { t.Do(chromedp.EmulateViewport(width, height)) }

// Go loads an address.
func (t *Tab) Go(url string) {
	t.tb.Helper()
	t.Do(chromedp.Navigate(url))
}

// prelude gives scripts $(selector).
const prelude = "const $ = (s) => document.querySelector(s);"

func (t *Tab) eval(script string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("(async () => {"+prelude+"return JSON.stringify(await ("+script+") ?? null)})()", chromedp.EvalAwaitPromise))
	return json.RawMessage(text), err
}

// Eval returns the value of a JavaScript expression, in which $ finds an element.
func Eval[T any](t *Tab, expression string) (value T) {
	t.tb.Helper()
	encoded, err := t.eval(expression)
	t.check(nil, err)
	t.check(nil, json.Unmarshal(encoded, &value))
	return value
}

// Until waits for an expression to be true, across any loads of the page.
func (t *Tab) Until(format string, args ...any) {
	t.tb.Helper()
	condition := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		value, err := t.eval(`document.readyState === "complete" && Boolean(` + condition + ")")
		if err == nil && string(value) == "true" {
			return
		}
		if time.Now().After(deadline) {
			t.tb.Fatalf("waited in vain until %s (%v); the page says:\n%s", condition, err, Eval[string](t, "document.body.innerText"))
		}
	}
}

// Shows waits for the page to show a text.
func (t *Tab) Shows(text string) {
	t.tb.Helper()
	t.Until("document.body.innerText.includes(%q)", text)
}

// Type types text into what has the focus.
func (t *Tab) Type(text string) {
	t.tb.Helper()
	t.Do(chromedp.KeyEvent(text))
}

var (
	keyCodes  = map[string]int64{"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowUp": 38, "ArrowDown": 40}
	keyTexts  = map[string]string{"Enter": "\r", " ": " "}
	modifiers = map[string]int64{"Alt": 1, "Ctrl": 2, "Shift": 8}
)

func (t *Tab) key(event input.DispatchKeyEventType, name string, repeated bool) {
	t.tb.Helper()
	modifier, key, modified := strings.Cut(name, "+")
	if !modified {
		key = name
	}
	t.check(chromedp.Call(t.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: event, Key: key, Code: key, Text: keyTexts[name], WindowsVirtualKeyCode: keyCodes[key], Modifiers: modifiers[modifier], AutoRepeat: &repeated,
	}))
}

// Press presses keys one after the other, such as "Enter" or "Alt+p".
func (t *Tab) Press(keys ...string) {
	t.tb.Helper()
	for _, key := range keys {
		t.Hold(key, 0)
	}
}

// Hold presses a key, and lets it repeat so often before it is released.
func (t *Tab) Hold(key string, repeats int) {
	t.tb.Helper()
	for i := range repeats + 1 {
		t.key("keyDown", key, i > 0)
	}
	t.key("keyUp", key, false)
}

// Click clicks the middle of an element, as soon as there is one.
func (t *Tab) Click(selector string) {
	t.tb.Helper()
	t.Until("$(%q)?.checkVisibility()", selector)
	at := Eval[[2]float64](t, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect();
		return [r.x + r.width / 2, r.y + r.height / 2];
	})($(%q))`, selector))
	t.Do(chromedp.MouseClickXY(at[0], at[1]))
}

// Drag presses the mouse button at one point of the window and releases it at another.
func (t *Tab) Drag(from, to [2]float64) {
	t.tb.Helper()
	t.Do(chromedp.MouseEvent(chromedp.MousePressed, from[0], from[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, to[0], to[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to[0], to[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}
