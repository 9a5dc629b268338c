package componenttest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"uuid"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// Target is an empty target for one case of the [Exporter] suite. Each document
// has a text field "title", a table "lines" with a text column "item", and one
// original, "scan.txt".
type Target struct {
	// Settings should name files by "{{ title }}".
	Settings string
	// Copies lists what the target holds: an entry for each copy of a document.
	Copies func() []Copy
	// AtMostOnce is set if the target cannot be asked whether it has a document.
	AtMostOnce bool
}

// Copy is one copy of a document in a target.
type Copy struct {
	Name    string // of the file, as a slash-separated path; "" if the target keeps none
	Content string // of scan.txt
}

// TargetCatalog is the catalog of the documents that [NewParcel] makes.
func TargetCatalog(tb testing.TB) *doc.Catalog {
	tb.Helper()
	return Catalog(tb, "letter", "{fields: {title: text, total: decimal, sent: date}, tables: {lines: {item: text}}}")
}

// NewParcel returns a parcel whose Save keeps the memo for the next Export, as the engine would.
func NewParcel(tb testing.TB, title, content string) *component.Parcel {
	tb.Helper()
	d := Document(tb, TargetCatalog(tb))
	d.Set("title", doc.Cell{Value: doc.TextValue(title)})
	d.AddRow("lines", doc.Row{"item": {Value: doc.TextValue(title)}})
	Deliver(tb, d, "scan.txt", []byte(content))
	p := &component.Parcel{Key: uuid.New().String(), Doc: d}
	p.Save = func(_ context.Context, memo string) error {
		p.Memo = memo
		return nil
	}
	return p
}

// Exporter runs the cases that every target must pass.
func Exporter(t *testing.T, kind component.Kind[component.Exporter], start func(*testing.T) Target) {
	t.Helper()
	for name, run := range map[string]func(*exportCase){
		"the same key twice":           (*exportCase).sameKeyTwice,
		"a crash at each commit point": (*exportCase).crashes,
		"nothing before the memo":      (*exportCase).memoFirst,
		"cancellation":                 (*exportCase).cancellation,
		"awkward names":                (*exportCase).awkwardNames,
		"many at once":                 (*exportCase).manyAtOnce,
		"a probe changes nothing":      (*exportCase).probe,
	} {
		t.Run(name, func(t *testing.T) {
			c := &exportCase{T: t, Target: start(t), kind: kind, env: Env(t, TargetCatalog(t))}
			c.restart()
			run(c)
		})
	}
}

type exportCase struct {
	*testing.T
	Target

	kind     component.Kind[component.Exporter]
	env      component.Env
	exporter component.Exporter
}

// restart makes the exporter forget all but what is in its memos.
func (c *exportCase) restart() {
	if closer, ok := c.exporter.(io.Closer); ok {
		_ = closer.Close()
	}
	c.exporter = Build(c, c.kind, c.Settings, c.env)
}

func (c *exportCase) count(content string) int {
	return len(slices.DeleteFunc(c.Copies(), func(got Copy) bool { return got.Content != content }))
}

// settle exports p again, and wants one copy, or at most one and a doubt.
func (c *exportCase) settle(p *component.Parcel, content string) {
	c.Helper()
	_, err := c.exporter.Export(c.Context(), p)
	if c.AtMostOnce && fault.ClassOf(err) == fault.ClassInDoubt {
		if n := c.count(content); n > 1 {
			c.Fatalf("%s: %d copies", content, n)
		} else if n == 1 {
			return
		}
		p.Memo = "" // a person says to send it again
		_, err = c.exporter.Export(c.Context(), p)
	}
	if n := c.count(content); err != nil || n != 1 {
		c.Fatalf("%s: %d copies, error %v", content, n, err)
	}
}

func (c *exportCase) sameKeyTwice() {
	p := NewParcel(c, "twice", "twice")
	if _, err := c.exporter.Export(c.Context(), p); err != nil {
		c.Fatal(err)
	}
	c.settle(p, "twice")
	c.restart()
	c.settle(p, "twice")
}

var errCrash = errors.New("crashed")

// crashes stops the exporter at each memo, once before its commit and once after.
func (c *exportCase) crashes() {
	for point, reached := 0, true; reached; point++ {
		content := fmt.Sprint("crash ", point)
		p, saves := NewParcel(c, "crash", content), 0
		save := p.Save
		p.Save = func(ctx context.Context, memo string) error {
			if saves++; 2*saves <= point+1 {
				_ = save(ctx, memo)
			}
			if 2*saves > point {
				return errCrash
			}
			return nil
		}
		_, err := c.exporter.Export(c.Context(), p)
		if reached = 2*saves > point; !reached && err != nil {
			c.Fatal(err)
		}
		p.Save = save
		c.restart()
		c.settle(p, content)
	}
}

func (c *exportCase) memoFirst() {
	p, saved := NewParcel(c, "memo", "memo"), false
	p.Save = func(_ context.Context, memo string) error {
		if !saved && (memo == "" || len(c.Copies()) > 0) {
			c.Errorf("the first memo is %q, and the target holds %v", memo, c.Copies())
		}
		saved = true
		return errCrash
	}
	if _, err := c.exporter.Export(c.Context(), p); err == nil || len(c.Copies()) > 0 {
		c.Errorf("without a memo: error %v, and the target holds %v", err, c.Copies())
	}
}

func (c *exportCase) cancellation() {
	for _, when := range []string{"before", "at the memo"} {
		ctx, cancel := context.WithCancel(c.Context())
		p := NewParcel(c, "cancelled", when)
		save := p.Save
		p.Save = func(ctx context.Context, memo string) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			defer cancel()
			return save(ctx, memo)
		}
		if when == "before" {
			cancel()
		}
		_, err := c.exporter.Export(ctx, p)
		if class := fault.ClassOf(err); class == fault.ClassPermanent || class == fault.ClassInDoubt || when == "before" && err == nil {
			c.Errorf("cancelled %s: %v", when, err)
		}
		cancel()
		if p.Save = save; err != nil {
			_, err = c.exporter.Export(c.Context(), p)
		}
		if n := c.count(when); err != nil || n != 1 {
			c.Errorf("cancelled %s: %d copies, error %v", when, n, err)
		}
	}
}

func (c *exportCase) awkwardNames() {
	titles := []string{
		"RE/27:1", "..", "../../up", `..\up`, "/etc/passwd", "CON", "nul.txt", "GmbH.", " ", "", ".hidden", "a|b*?", `"quoted"`,
		"Müller € Łódź", "line\r\nBcc: x@example.org", "'); DROP TABLE lines; --", "{{ id }}", "100% #1 & a+b", strings.Repeat("ü", 400),
		"same", "same", "SAME",
	}
	for i, title := range titles {
		content := fmt.Sprint("name ", i)
		if _, err := c.exporter.Export(c.Context(), NewParcel(c, title, content)); err != nil {
			c.Errorf("%q: %v", title, err)
		}
	}
	c.wantEach("name ", len(titles))
	for _, got := range c.Copies() {
		if got.Name != "" && (!filepath.IsLocal(got.Name) || len(got.Name) > 255 || got.Name[0] == '.' || strings.ContainsAny(got.Name, "/\\:|*?\"\r\n")) {
			c.Errorf("the name %q is not safe", got.Name)
		}
	}
}

func (c *exportCase) manyAtOnce() {
	const parcels = 40
	exporters := []component.Exporter{c.exporter, Build(c, c.kind, c.Settings, c.env)}
	var exports sync.WaitGroup
	for i := range parcels {
		p := NewParcel(c, "same", fmt.Sprint("parcel ", i))
		exports.Go(func() {
			if _, err := exporters[i%2].Export(c.Context(), p); err != nil {
				c.Error(err)
			}
		})
	}
	exports.Wait()
	c.wantEach("parcel ", parcels)
}

func (c *exportCase) wantEach(prefix string, n int) {
	c.Helper()
	copies := c.Copies()
	for i := range n {
		if !slices.ContainsFunc(copies, func(got Copy) bool { return got.Content == fmt.Sprint(prefix, i) }) {
			c.Errorf("%s%d is missing", prefix, i)
		}
	}
	if len(copies) != n {
		c.Errorf("%d copies of %d documents", len(copies), n)
	}
}

func (c *exportCase) probe() {
	prober, ok := c.exporter.(component.Prober)
	if !ok {
		c.Fatal("the target has no Probe")
	}
	if err := prober.Probe(c.Context()); err != nil || len(c.Copies()) > 0 {
		c.Errorf("error %v, and the target holds %v", err, c.Copies())
	}
}

// NewTarget builds a target for the documents that [NewParcel] makes.
func NewTarget(tb testing.TB, kind component.Kind[component.Exporter], settings string, args ...any) component.Exporter {
	tb.Helper()
	return Build(tb, kind, fmt.Sprintf(settings, args...), Env(tb, TargetCatalog(tb)))
}

// WantFault fails the test unless err has the class and holds the words.
func WantFault(tb testing.TB, err error, class fault.Class, words string) {
	tb.Helper()
	if err == nil || fault.ClassOf(err) != class || !strings.Contains(err.Error(), words) {
		tb.Errorf("got class %d: %v\nwant class %d: %s", fault.ClassOf(err), err, class, words)
	}
}
