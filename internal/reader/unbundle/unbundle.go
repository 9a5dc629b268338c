// Package unbundle makes one document of each invoice in a mail or an archive.
package unbundle

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/i18n"
	"rohrpost/internal/mail"
	"rohrpost/internal/pages"
)

type config struct {
	pages.Recognition

	Unreadable string `yaml:"unreadable" default:"verify" enum:"verify,warn" doc:"What happens to an invoice that comes with a file which cannot be read but might be another one, such as a Word file."`
}

// Scales say whether pages surely are an invoice, and whether they may ask for money at all.
type Scales func([]doc.Page) (invoice, claim bool)

// Kind declares the reader.
func Kind(pool *pages.Pool, weigh Scales) component.Kind[component.Reader] {
	return component.Declare(component.About{
		Name: "unbundle",
		Doc: "Makes one document of each invoice in a mail or a ZIP file. It goes first among the readers. The XML and the PDF of one invoice stay together, " +
			"and terms and other enclosures stay with their invoice without being read as one. The text of a mail that brings no invoice is made a PDF, " +
			"and waits for a person unless it is a receipt.",
		Example: "unreadable: warn",
	}, func(c config, env component.Env) (component.Reader, error) {
		return &reader{c, pool, env.Limits, weigh}, nil
	})
}

type reader struct {
	config

	pool   *pages.Pool
	limits doc.Limits
	weigh  Scales
}

// partNote keeps a document that is read again from being taken apart again.
const partNote = "unbundle.part"

var (
	oneOf    = i18n.Define("unbundle_part", "Document {part} of {parts} in {input}: {names}.", "Dokument {part} von {parts} in {input}: {names}.")
	enclosed = i18n.Define("unbundle_enclosures", "Kept as enclosures, not as invoices: {names}.", "Als Anlagen behalten, nicht als Rechnungen: {names}.")
	unread   = i18n.Define("unbundle_unread", "{names} came with it and could not be read. Make sure that there is no invoice in there.",
		"{names} kam mit und ließ sich nicht lesen. Vergewissern Sie sich, dass darin keine Rechnung steht.")
	nothing = i18n.Define("unbundle_nothing", "The mail has no invoice that can be read, neither attached nor in its text.",
		"Die Mail enthält keine lesbare Rechnung, weder im Anhang noch im Text.")
)

func (r *reader) Read(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	if d.Notes[component.ArrangedNote] != "" || !slices.ContainsFunc(d.Files, func(f doc.File) bool { return f.Spent && f.Role == doc.Original }) {
		return component.Outcome{}, nil
	}
	if d.Notes[partNote] != "" {
		r.report(d)
		return component.Outcome{}, nil
	}
	items, err := r.survey(ctx, d)
	if err != nil {
		return component.Outcome{}, err
	}
	bundles := bundle(items)
	if len(bundles) == 1 {
		return component.Outcome{}, r.become(ctx, d, bundles, 0)
	}
	return component.Outcome{Parts: func(yield func(*doc.Document, error) bool) {
		whole, tree := *d, treeOf(d.Files)
		for i, b := range bundles {
			whole.Files = tree.around(b.files())
			part := whole.Clone()
			if !yield(part, r.become(ctx, part, bundles, i)) {
				return
			}
		}
	}}, nil
}

// become makes d the document of one of the bundles.
func (r *reader) become(ctx context.Context, d *doc.Document, bundles []*group, i int) error {
	b, number := bundles[i], strconv.Itoa(i+1)
	d.Note(partNote, number)
	if len(b.enclosures) > 0 {
		d.Note(subject.EnclosuresNote, strings.Join(names(b.enclosures, nil), "\n"))
	}
	note(d, enclosedNote, names(b.enclosures, func(it *item) bool { return it.kind == enclosure }))
	note(d, unreadNote, names(b.enclosures, func(it *item) bool { return it.kind == unreadable }))
	if len(b.own) > 0 && b.own[0].kind == cover {
		d.Note(nothingNote, "true")
	}
	for _, it := range b.own {
		if !slices.ContainsFunc(d.Pages, func(p doc.Page) bool { return p.File == it.Name }) {
			d.Pages = slices.Concat(d.Pages, it.recognised)
		}
	}
	r.report(d)
	if len(bundles) == 1 {
		return nil
	}
	d.Flag(doc.Info, "", oneOf.With("part", number, "parts", strconv.Itoa(len(bundles)), "input", d.Input, "names", strings.Join(names(b.own, nil), ", ")))
	if !slices.ContainsFunc(d.Files, func(f doc.File) bool { return f.Role == doc.Original && mail.Is(f) }) {
		d.Input += " #" + number // by which targets know not to send the whole archive with each invoice
	}
	return r.reindex(ctx, d, b.own[0].File)
}

// What was found is kept in notes, since a reader's findings go when it reads again.
const (
	enclosedNote = "unbundle.enclosed"
	unreadNote   = "unbundle.unread"
	nothingNote  = "unbundle.nothing"
)

func note(d *doc.Document, key string, names []string) {
	if len(names) > 0 {
		d.Note(key, strings.Join(names, ", "))
	}
}

func (r *reader) report(d *doc.Document) {
	if d.Notes[nothingNote] != "" && !d.Blocked() {
		d.Flag(doc.Error, "", nothing.With())
	}
	if names := d.Notes[unreadNote]; names != "" {
		level := doc.Error
		if r.Unreadable == "warn" {
			level = doc.Warning
		}
		d.Flag(level, "", unread.With("names", names))
	}
	if names := d.Notes[enclosedNote]; names != "" {
		d.Flag(doc.Info, "", enclosed.With("names", names))
	}
}

// reindex makes index.json speak of the mails that this invoice came in, where
// the delivery held several.
func (r *reader) reindex(ctx context.Context, d *doc.Document, invoice doc.File) error {
	mails, values := mail.Around(d, invoice), map[string]string{}
	for i, f := range slices.Backward(mails) {
		if f.Role == doc.Original {
			continue
		}
		m, err := mail.Load(ctx, d, f, r.limits)
		if err != nil {
			return err
		}
		if attached := i < len(mails)-1; !attached || !m.IsWrapping() {
			maps.Copy(values, m.Index(attached))
		}
	}
	if len(values) == 0 {
		return nil
	}
	return mail.AddToIndex(ctx, d, values, true)
}

// tree finds a few of many files in time that does not grow with their number.
type tree struct {
	files  []doc.File
	place  map[string]int
	asides map[string][]int // by their parent; under "" are the files that every part has
}

func treeOf(files []doc.File) tree {
	t := tree{files, map[string]int{}, map[string][]int{}}
	for i, f := range files {
		if t.place[f.Name] = i; f.Role == doc.Aside || f.Role == doc.Index || f.Role == doc.Original && f.Spent {
			t.asides[f.Parent] = append(t.asides[f.Parent], i)
		}
	}
	return t
}

// around returns the named files, the containers that they were in, and what was
// set aside from those.
func (t tree) around(names []string) (files []doc.File) {
	places, seen := slices.Clone(t.asides[""]), map[string]bool{"": true}
	for _, name := range names {
		for ; !seen[name]; name = t.files[t.place[name]].Parent {
			places, seen[name] = append(append(places, t.place[name]), t.asides[name]...), true
		}
	}
	slices.Sort(places)
	for _, i := range slices.Compact(places) {
		files = append(files, t.files[i])
	}
	return files
}
