package specimen

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
	"rohrpost/internal/pdfwrite"
)

// Layout is how an invoice looks. The zero Layout is a German letter.
type Layout struct {
	Language string // de, en, fr or nl
	// Wording chooses among the language's labels and ways to write a date.
	Wording uint64
	// Labels replace those of the language, by the field's name.
	Labels map[string]string

	Parties     Parties
	Details     Details
	Centred     bool // an item's numbers stand on the middle of its lines
	DueInText   bool
	SignFirst   bool // €5.00 rather than 5.00 €
	Typewritten bool
	Size        float64 // of the type; by default 9.5 points
}

// Parties is how seller and buyer are shown.
type Parties int

// The ways to show the parties.
const (
	Window     Parties = iota // a return address over the buyer, and the rest in the footer
	SideBySide                // the seller, and beside it the buyer under a label
	Letterhead                // the seller at the top right, and the buyer with no label
)

// Details is how the number and the dates are shown.
type Details int

// The ways to show the details.
const (
	Tabbed Details = iota // labels and values in two columns
	Colons                // each value right after its label
	Headed                // labels in a row, and values in the next
)

func randomLayout(r *rand.Rand) Layout {
	coin := func() bool { return r.IntN(2) == 0 }
	return Layout{
		Language: pick(r, "de", "de", "de", "en", "en", "fr", "nl"), Wording: r.Uint64(), Parties: Parties(r.IntN(3)), Details: Details(r.IntN(3)),
		Centred: coin(), DueInText: coin(), SignFirst: coin(), Typewritten: r.IntN(6) == 0, Size: pick(r, 8, 9, 9.5, 10),
	}
}

// PDF draws the invoice.
func (l Layout) PDF(out io.Writer, inv Invoice) error {
	return l.Draw(inv).PDF(out, pdfwrite.Info{Title: inv.Number, Language: l.Language, Created: inv.Date})
}

// The margins of the text.
const left, right, top, bottom = 60.0, 540.0, 60.0, 730.0

type drawing struct {
	Layout
	Invoice

	words   wording
	choices *rand.Rand
	dates   string
	numbers locale.Locale
	plain   pdfwrite.Style

	pages Print
	y     float64
}

// Draw sets the invoice in the layout.
func (l Layout) Draw(inv Invoice) Print {
	l.Language = cmp.Or(l.Language, "de")
	d := &drawing{Layout: l, Invoice: inv, words: wordings[l.Language], choices: rand.New(rand.NewPCG(l.Wording, 2)), pages: Print{nil}}
	d.dates, d.plain = pick(d.choices, d.words.dates...), pdfwrite.Style{Size: cmp.Or(l.Size, 9.5)}
	d.numbers, _ = locale.Parse(l.Language) // an unknown one writes as programs do
	if l.Typewritten {
		d.plain.Face, d.plain.Size = pdfwrite.Mono, min(d.plain.Size, 8.5)
	}
	d.parties()
	d.details()
	d.items()
	d.totals()
	d.footers()
	return d.pages
}

func (d *drawing) label(field string, choices []string) string {
	return cmp.Or(d.Labels[field], pick(d.choices, choices...))
}

func (d *drawing) put(x, y float64, align pdfwrite.Align, s string) {
	d.styled(x, y, d.plain, align, s)
}

func (d *drawing) styled(x, y float64, style pdfwrite.Style, align pdfwrite.Align, s string) {
	style.Align = align
	d.pages[len(d.pages)-1] = append(d.pages[len(d.pages)-1], text{x, y, style, s})
}

func (d *drawing) stack(x, y float64, align pdfwrite.Align, lines ...string) {
	for i, line := range lines {
		d.put(x, y+float64(i)*d.plain.Leading(), align, line)
	}
}

func (d *drawing) day(t time.Time) string { return t.Format(d.dates) }

func (d *drawing) money(n decimal.Decimal) string {
	amount := strings.ReplaceAll(d.numbers.Format(doc.DecimalValue(n.Round(2))), "\u202f", " ")
	if d.SignFirst {
		return "€" + amount
	}
	return amount + " €"
}

func (p Party) lines() []string { return []string{p.Name, p.Street, p.Postcode + " " + p.City} }

func (d *drawing) parties() {
	switch d.Parties {
	case Window:
		d.styled(right, top, pdfwrite.Style{Face: pdfwrite.Bold, Size: 15}, pdfwrite.Right, d.Seller.Name)
		d.styled(left, 135, pdfwrite.Style{Size: 7}, pdfwrite.Left, strings.Join(d.Seller.lines(), " · "))
		d.stack(left, 155, pdfwrite.Left, d.Buyer.lines()...)
	case SideBySide:
		d.stack(left, 110, pdfwrite.Left, d.Seller.lines()...)
		d.stack(320, 110, pdfwrite.Left, slices.Concat([]string{d.label("buyer_name", d.words.billTo)}, d.Buyer.lines())...)
	case Letterhead:
		d.stack(right, top, pdfwrite.Right, append(d.Seller.lines(), "Tel. 0000 123456")...)
		d.stack(left, 150, pdfwrite.Left, d.Buyer.lines()...)
	}
}

func (d *drawing) details() {
	title := d.label("title", d.words.title)
	if d.Credit {
		title = pick(d.choices, d.words.credit...)
	}
	d.styled(left, 240, pdfwrite.Style{Face: pdfwrite.Bold, Size: 16}, pdfwrite.Left, title)
	pairs := [][2]string{
		{d.label("invoice_number", d.words.number), d.Number},
		{d.label("invoice_date", d.words.date), d.day(d.Date)},
		{d.label("order_number", d.words.order), d.Order},
		{d.label("customer", d.words.customer), "10482"},
	}
	if due := d.label("due_date", d.words.due); !d.DueInText {
		pairs[3] = [2]string{due, d.day(d.Due)}
	}
	d.y = 268
	for i, pair := range slices.DeleteFunc(pairs, func(p [2]string) bool { return p[1] == "" }) {
		switch y := d.y + float64(i)*d.plain.Leading(); d.Details {
		case Tabbed:
			d.put(320, y, pdfwrite.Left, pair[0])
			d.put(right, y, pdfwrite.Right, pair[1])
		case Colons:
			d.put(left, y, pdfwrite.Left, pair[0]+": "+pair[1])
		case Headed:
			d.stack(left+125*float64(i), d.y, pdfwrite.Left, pair[0], pair[1])
		}
	}
	d.y += 75
}

// need starts a new page unless there is so much room, and reports whether it did.
func (d *drawing) need(height float64) bool {
	if d.y+height <= bottom {
		return false
	}
	d.pages, d.y = append(d.pages, nil), top
	return true
}

func (d *drawing) items() {
	const describedWidth, gap = 190, 5
	headings, leading := pick(d.choices, d.words.columns...), d.plain.Leading()
	row := func(y float64, cells [5]string) {
		for i, x := range []float64{left, left + 35, 360, 450, right} {
			if align := pdfwrite.Right; cells[i] != "" {
				if i < 2 {
					align = pdfwrite.Left
				}
				d.put(x, y, align, cells[i])
			}
		}
	}
	for i, line := range d.Lines {
		wrapped := d.plain.Wrap(line.Description, describedWidth)
		if height := leading * float64(len(wrapped)); d.need(height) || i == 0 {
			row(d.y, headings)
			d.put(0, d.y+gap, pdfwrite.Left, "")
			d.y += leading + 2*gap
		}
		y := d.y
		if d.Centred {
			y += leading * float64(len(wrapped)-1) / 2
		}
		d.stack(left+35, d.y, pdfwrite.Left, wrapped...)
		row(y, [5]string{fmt.Sprint(i + 1), "", fmt.Sprint(line.Quantity), d.money(decimal.New(line.Cents, -2)), d.money(line.Net())})
		d.y += leading*float64(len(wrapped)) + gap
	}
}

func (d *drawing) totals() {
	net, _, gross := d.Totals()
	rows, tax := [][2]string{{d.label("net_total", d.words.net), d.money(net)}}, d.label("tax_total", d.words.tax)
	for _, t := range d.Taxes() {
		rows = append(rows, [2]string{fmt.Sprintf(tax, t.Rate), d.money(t.Amount)})
	}
	rows = append(rows, [2]string{d.label("gross_total", d.words.gross), d.money(gross)})
	d.need(110)
	d.put(0, d.y-4, pdfwrite.Left, "")
	for _, row := range rows {
		d.y += d.plain.Leading() + 2
		d.put(320, d.y, pdfwrite.Left, row[0])
		d.put(right, d.y, pdfwrite.Right, row[1])
	}
	if sentence := pick(d.choices, d.words.payBy...); d.DueInText {
		d.put(left, d.y+35, pdfwrite.Left, fmt.Sprintf(sentence, d.day(d.Due)))
	}
}

func (d *drawing) footers() {
	var groups []string
	for group := range slices.Chunk([]byte(d.IBAN), 4) {
		groups = append(groups, string(group))
	}
	small, vatID := pdfwrite.Style{Size: 7.5}, d.label("seller_vat_id", d.words.vatID)
	for i := range d.pages {
		add := func(x, y float64, s string) { d.pages[i] = append(d.pages[i], text{x, y, small, s}) }
		add(0, 770, "")
		if d.Parties == Window {
			for j, line := range d.Seller.lines() {
				add(left, 784+10*float64(j), line)
			}
		}
		if d.Seller.VATID != "" {
			add(235, 784, vatID+": "+d.Seller.VATID)
		}
		if d.IBAN != "" {
			add(395, 784, "IBAN "+strings.Join(groups, " "))
		}
		add(right-20, 818, fmt.Sprintf("%d / %d", i+1, len(d.pages)))
	}
}
