package unbundle

import (
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/mail"
	"rohrpost/internal/mail/letter"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
)

// kind is what a file was found to be.
type kind int

const (
	enclosure  kind = iota // it asks for no money, or is of a harmless kind
	unreadable             // it might be an invoice, but we cannot look
	cover                  // the text of a mail that brings nothing else
	claim                  // it is no sure invoice, or it is damaged, and a person must see it by itself
	printed                // an invoice on pages
	electronic             // an e-invoice
)

// item is a file with what is known of it.
type item struct {
	doc.File

	kind kind
	// Of an e-invoice: its number, what is the same in each of its forms, and
	// whether it has pages of its own.
	number, identity string
	hybrid           bool
	// Of a file with pages: the words of the first, folded, and in pairs and
	// threes too, as a number may have spaces in it.
	words map[string]bool
	// recognised are its pages, if that was costly, to spare later steps the work.
	recognised []doc.Page
}

func (it *item) standsAlone() bool { return it.kind >= cover }

// survey looks at each file, and at the text of each mail that brings no invoice.
func (r *reader) survey(ctx context.Context, d *doc.Document) (items []*item, err error) {
	files := slices.DeleteFunc(doc.Selection{}.Inputs(d.Files), func(f doc.File) bool { return !f.Role.Delivered() })
	var mails []doc.File
	for _, f := range slices.Backward(d.Files) { // the innermost first
		if mail.Is(f) && f.Spent {
			mails = append(mails, f)
		}
	}
	// The usual mail brings one file, which later steps look at anyway.
	if len(files) == 1 && len(mails) <= 1 && files[0].Media == media.PDF && !mayBeReceipt(ctx, d, mails, r.limits) {
		return []*item{{File: files[0], kind: claim}}, nil
	}
	served := map[string]bool{} // the mails that bring something
	add := func(it *item) {
		if items = append(items, it); it.standsAlone() {
			for _, f := range mail.Around(d, it.File) {
				served[f.Name] = true
			}
		}
	}
	for _, f := range files {
		it, err := r.examine(ctx, d, f)
		if err != nil {
			return nil, err
		}
		add(it)
	}
	for _, f := range mails {
		if served[f.Name] {
			continue
		}
		if it, err := r.examineText(ctx, d, f); err != nil {
			return nil, err
		} else if it != nil {
			add(it)
		}
	}
	return items, nil
}

// mayBeReceipt reports whether a mail's text has an amount in it, or cannot be read.
func mayBeReceipt(ctx context.Context, d *doc.Document, mails []doc.File, limits doc.Limits) bool {
	return slices.ContainsFunc(mails, func(f doc.File) bool {
		m, err := mail.Load(ctx, d, f, limits)
		return err != nil || amount.MatchString(m.Shown())
	})
}

// amount does not take the start of a date.
var amount = regexp.MustCompile(`\d[.,]\d\d\.?(?:[^.\d]|$)`)

// harmless are the kinds of file that nobody sends as an invoice.
var harmless = []string{media.Text, media.CSV, media.JSON, media.XML, "text/calendar", "image/svg+xml"}

// examine leaves the errors of a damaged file to the document that it will be.
func (r *reader) examine(ctx context.Context, d *doc.Document, f doc.File) (*item, error) {
	it := &item{File: f}
	found, err := carrier.Finder{Pool: r.pool, Limits: r.limits}.In(ctx, d, f)
	switch {
	case err == nil:
		iban, _ := found.IBAN()
		it.kind, it.hybrid, it.number = electronic, found.Hybrid, layout.Fold(found.Number.Value)
		it.identity = strings.Join([]string{found.Number.Value, found.Seller.Name.Value, found.Totals.Gross.Exact.String(), iban.Value}, "\n")
		return it, nil
	case !errors.Is(err, einvoice.ErrNoInvoice):
	case pages.Has(f):
		err = r.weighPages(ctx, d, it)
	default:
		if !slices.Contains(harmless, f.Media) && !isEmptyPage(ctx, d, f) || strings.EqualFold(path.Ext(f.Name), ".pdf") {
			it.kind = unreadable
		}
		return it, nil
	}
	if fault.ClassOf(err) == fault.ClassPermanent {
		it.kind, err = claim, nil
	}
	return it, err
}

// isEmptyPage finds the scraps of HTML that some mail programs put between attachments.
func isEmptyPage(ctx context.Context, d *doc.Document, f doc.File) bool {
	const scrap = 16 << 10
	if f.Media != media.HTML || f.Size > scrap {
		return false
	}
	source, err := d.ReadFile(ctx, f)
	return err == nil && !amount.MatchString((&mail.Message{HTML: string(source)}).Text())
}

func (r *reader) weighPages(ctx context.Context, d *doc.Document, it *item) error {
	const fewestWords, longestNumber = 5, 3
	text, err := r.pool.For(d, r.limits).Text(ctx, r.Recognition, it.File)
	if err != nil || len(text) == 0 {
		return err
	}
	if slices.ContainsFunc(text, func(p doc.Page) bool { return p.Recognized }) {
		it.recognised = text
	}
	words := strings.Fields(text[0].Text())
	it.words = map[string]bool{}
	for i := range words {
		for n := 1; n <= longestNumber && i+n <= len(words); n++ {
			it.words[layout.Fold(strings.Join(words[i:i+n], " "))] = true
		}
	}
	switch invoice, asks := r.weigh(text); {
	case invoice:
		it.kind = printed
	case asks:
		it.kind = claim
	case len(words) < fewestWords && len(text) == 1: // such as a blurred photograph
		it.kind = unreadable
	}
	return nil
}

// examineText makes a PDF of a mail's text. That of a forwarded mail is kept only
// if it asks for money; that of the mail itself is what a person will be shown.
func (r *reader) examineText(ctx context.Context, d *doc.Document, f doc.File) (*item, error) {
	m, err := mail.Load(ctx, d, f, r.limits)
	attached := len(mail.Around(d, f)) > 0
	if err != nil || attached && (m.IsWrapping() || !amount.MatchString(m.Shown())) {
		return nil, err
	}
	pdf, err := d.AddFile(ctx, doc.File{Name: f.Stem() + ".pdf", Role: doc.Converted, Parent: f.Name}, func(w io.Writer) error { return letter.Write(w, m, i18n.English) })
	if err != nil {
		return nil, err
	}
	it := &item{File: pdf}
	switch err := r.weighPages(ctx, d, it); {
	case err != nil || it.standsAlone():
		return it, err
	case attached:
		d.DropFile(pdf.Name)
		return nil, nil
	}
	it.kind = cover
	return it, nil
}
