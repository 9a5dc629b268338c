package invoice

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/vocabulary"
)

// block is a name with what stands under or after it.
type block struct {
	name    layout.Span
	names   []layout.Span // all its lines that name someone
	rival   layout.Span   // one of those that may as well be the name
	address address
	lines   []layout.Span
	party   *party

	label       layout.Hit // such as "Bill to"
	oneLine     bool
	underSender bool // it stands under a return address, as in a window envelope
	saluted     bool
	contact     bool // a telephone number or the like follows
}

const (
	lineGap  = 1.3 // line heights between two lines of a block
	looseGap = 2.6 // or between a label or a name and the rest

	nearCells = 4 // between the parts of a one-line address whose bullets are no text

	mostBlocks = 200 // bounds the work of finding whose each id and date is
	mostCells  = 16  // in a row that holds addresses
	bullets    = "•·●∙▪■◆|⋅–"
)

var partyLabels = []string{"seller", "buyer", "ship_to", "payee"}

// blockSearch keeps a line from being part of two blocks.
type blockSearch struct {
	*reader

	taken   map[layout.Span]bool
	senders map[*layout.Row]layout.Span // the one-line addresses so far
}

// findBlocks looks at the first two pages and the last.
func (r *reader) findBlocks() {
	s := blockSearch{r, map[layout.Span]bool{}, map[*layout.Row]layout.Span{}}
	for label := range r.Labels(partyLabels...) {
		if r.isOuter(label.Row) {
			s.add(r.labelledBlock(label))
		}
	}
	for _, row := range r.Rows {
		if r.isOuter(row) && !r.itemRow[row] && len(row.Cells) <= mostCells {
			for _, group := range joinedCells(row, nearCells) {
				s.within(group)
			}
		}
	}
}

func (s blockSearch) add(b *block) {
	if b == nil || s.taken[b.name] || len(s.blocks) == mostBlocks {
		return
	}
	for _, line := range slices.Concat(b.lines, b.names) {
		s.taken[line] = true
	}
	if last := b.lines[len(b.lines)-1]; b.oneLine {
		s.senders[last.Row] = last
	}
	s.blocks = append(s.blocks, b)
}

// within takes cells that stand near each other as one address if they make a whole one, and else singly.
func (s blockSearch) within(group layout.Span) {
	if b := s.oneLineBlock(group); b != nil && !s.taken[group.Cell()] && !b.address.postal.IsEmpty() && !b.address.street.IsEmpty() {
		s.add(b)
		return
	}
	for _, line := range joinedCells(group.Row, 0) {
		if !group.Contains(line) || s.taken[line] {
			continue
		}
		if b := s.oneLineBlock(line); b != nil {
			s.add(b)
		} else if len(s.LabelsIn(line)) == 0 && s.isAddressLine(line) {
			s.add(s.blockAround(line, s.senders))
		}
	}
}

func (r *reader) isOuter(row *layout.Row) bool {
	return row.Page <= r.Rows[0].Page+1 || row.Page == r.Rows[len(r.Rows)-1].Page
}

// joinedCells returns a row's cells, with those joined that only a bullet parts, or a
// gap of no more than so many line heights.
func joinedCells(row *layout.Row, gap float32) (lines []layout.Span) {
	for i, cell := range row.Cells {
		if text := []rune(cell.Text()); i > 0 && (cell.Box().X0-row.Cells[i-1].Box().X1 < gap*cell.Box().Height() || strings.ContainsRune(bullets, text[0]) || strings.TrimRight(row.Cells[i-1].Text(), bullets) != row.Cells[i-1].Text()) {
			lines[len(lines)-1].To = cell.To
		} else {
			lines = append(lines, cell)
		}
	}
	return lines
}

func (r *reader) isAddressLine(line layout.Span) bool {
	street, _ := isStreet(line)
	_, firm := legalForm(line)
	return !firm && (street || isPostal(line))
}

// oneLineBlock reads a return address or a line of the footer.
func (r *reader) oneLineBlock(line layout.Span) *block {
	parts := segments(line)
	if len(parts) < 2 || !hasDigit(line.Text()) {
		return nil
	}
	b := &block{lines: []layout.Span{line}, oneLine: true}
	var named bool
	if b.name, named = r.nameIn(parts[0]); !named {
		return r.twoLineBlock(line, parts)
	}
	rest := line.Since(parts[1].From)
	b.address.take(rest)
	_, firm := legalForm(b.name)
	hasStreet, hasPostal := !b.address.street.IsEmpty(), slices.ContainsFunc(parts[1:], isPostal)
	if hasStreet && hasPostal || firm && (hasStreet || hasPostal) || len(parts) > 2 && hasPostal && isSureStreet(parts[1]) {
		return b
	}
	return nil
}

// twoLineBlock reads a return address whose name has a line of its own.
func (r *reader) twoLineBlock(line layout.Span, parts []layout.Span) *block {
	street, _ := isStreet(parts[0])
	above, found := r.Above(line, lineGap)
	if !street || !found || !strings.ContainsAny(line.Text(), bullets) || !aligned(line.Box(), above.Box()) {
		return nil
	}
	name, named := r.nameIn(above)
	if !named {
		return nil
	}
	b := &block{name: name, lines: []layout.Span{above, line}, oneLine: true}
	b.address.take(line)
	return b
}

func aligned(a, b doc.Box) bool {
	slack := 1.5 * min(a.Height(), b.Height())
	near := func(x, y float32) bool { return max(x-y, y-x) <= slack }
	return near(a.X0, b.X0) || near(a.X1, b.X1) || near((a.X0+a.X1)/2, (b.X0+b.X1)/2)
}

// blockAround climbs from the first line of an address to the name over it.
func (r *reader) blockAround(first layout.Span, senders map[*layout.Row]layout.Span) *block {
	const mostNames = 4
	b, opened := &block{}, false
	for at := first; len(b.names) < mostNames; {
		above, found := r.Above(at, 2*looseGap)
		if !found {
			break
		}
		if sender, is := senders[above.Row]; is && sender.Contains(above) {
			b.underSender = above.Row.Depth() < senderDepth
			break
		}
		gap := (at.Box().Y0 - above.Box().Y1) / max(at.Box().Height(), above.Box().Height())
		if gap > looseGap || gap > lineGap && len(b.names) > 0 || !aligned(at.Box(), above.Box()) {
			break
		}
		hits := vocabulary.Parties().In(above)
		saluted := len(hits) > 0 && hits[0].From == above.From && hits[0].Is("salutation", "attention")
		name, named := r.nameIn(above)
		saluted = saluted && (!named || name.From > above.From)
		if _, firm := legalForm(name); !named && !saluted && !r.isAddressLine(above) && !isRegistration(above) || !firm && slices.ContainsFunc(b.names, isFirm) && gap > lineGap/2 {
			break
		}
		if opened && !isFirm(name) { // only a firm stands over a line such as "Herrn"
			break
		}
		opened = saluted && !named
		if b.saluted = b.saluted || saluted; named {
			b.names = append([]layout.Span{name}, b.names...)
		}
		b.lines, at = append(b.lines, above), above
	}
	r.extend(b, first)
	if len(b.names) == 0 || !b.isPostable() {
		return nil
	}
	r.chooseName(b)
	return b
}

// isPostable reports whether the lines make an address even with no label to say so.
func (b *block) isPostable() bool {
	return slices.ContainsFunc(b.lines, isPostal) || slices.ContainsFunc(b.lines, isSureStreet) || b.address.country != "" && !b.address.street.IsEmpty()
}

// isRegistration is true of the company number that stands under some names.
func isRegistration(s layout.Span) bool {
	return hasDigit(s.Text()) && (strings.HasPrefix(s.Text(), "(") || len(s.Words()) == 1) && !hasValue(s)
}

func isFirm(name layout.Span) bool {
	_, firm := legalForm(name)
	return firm
}

// chooseName prefers a firm to the person or the brand above it, unless the two lines are one name.
func (r *reader) chooseName(b *block) {
	i := max(0, slices.IndexFunc(b.names, isFirm))
	if i > 0 && continuesName(b.names[i-1], b.names[i]) {
		i--
	}
	if b.name = b.names[i]; i+1 < len(b.names) && continuesName(b.name, b.names[i+1]) {
		r.tails[b.name] = b.names[i+1]
	}
	if !mayBePerson(b.name) {
		return
	}
	for _, other := range b.names { // the person may work for the other, which has no legal form
		// A person who is addressed under a name is only its contact.
		contact := other.Row.Index > b.name.Row.Index && !other.Before().IsBlank()
		if other != b.name && other != r.tails[b.name] && !contact && b.rival.IsEmpty() && mayBeFirm(other) {
			b.rival = other
		}
	}
}

// mayBePerson is true of two capitalised words, with any titles and initials.
func mayBePerson(name layout.Span) bool {
	words := slices.DeleteFunc(name.Words(), func(w layout.Span) bool { return strings.HasSuffix(w.Text(), ".") })
	trade := slices.ContainsFunc(vocabulary.Parties().In(name), func(h layout.Hit) bool { return h.Is("trade", "business", "legal_form") })
	return !trade && len(words) == 2 && !slices.ContainsFunc(words, func(w layout.Span) bool { return !isCapitalised(w) })
}

func isCapitalised(s layout.Span) bool {
	first, _ := utf8.DecodeRuneInString(s.Text())
	return unicode.IsUpper(first)
}

func mayBeFirm(line layout.Span) bool {
	return isCapitalised(line) && !hasDigit(line.Text()) &&
		!slices.ContainsFunc(vocabulary.Parties().In(line), func(h layout.Hit) bool { return h.Is("department") })
}

// continuesName is true of "Ahorn Bau und" over "Handel", and of "Ahorn" over "Vertriebs GmbH".
func continuesName(upper, lower layout.Span) bool {
	if isFirm(upper) {
		return false
	}
	words := upper.Words()
	if last := words[len(words)-1].Text(); strings.HasSuffix(last, "-") || slices.Contains([]string{"&", "und", "and", "für", "et"}, last) {
		return true
	}
	rest := lower.TrimLeft("&")
	for _, h := range vocabulary.Parties().In(lower) {
		if !h.Is("legal_form", "trade") || !rest.Until(h.From).IsBlank() {
			break
		}
		rest = rest.Since(h.To)
	}
	return rest.IsBlank() || strings.HasPrefix(lower.Text(), "& ")
}

// fullName is a name with its second line, if it has one.
func (r *reader) fullName(name layout.Span) string {
	if text, tail := name.Text(), r.tails[name].Text(); strings.HasSuffix(text, "-") || tail == "" {
		return text + tail
	}
	return name.Text() + " " + r.tails[name].Text()
}

// extend adds the lines from first down to the next gap or party.
func (r *reader) extend(b *block, first layout.Span) {
	const mostLines = 20
	for at, n := first, 0; n < mostLines; n++ {
		line := at
		if labels := r.LabelsIn(at); len(labels) > 0 && labels[0].From == at.From {
			if n > 0 && (labels[0].Is(partyLabels...) || labels[0].Is("invoice_number", "invoice_date")) {
				return
			}
			b.contact = b.contact || labels[0].Is("contact", "vat_id", "seller_tax_number")
			if slot, found := r.Beside(labels[0].Span); found {
				b.lines, line = append(b.lines, slot.Span), slot.Span
			}
		}
		b.lines = append(b.lines, at)
		b.address.take(line)
		gap := float32(lineGap)
		if b.address.country == "" && !slices.ContainsFunc(b.lines, isPostal) {
			gap = looseGap
		}
		below, found := r.Below(at, gap)
		if !found || !aligned(at.Box(), below.Box()) || r.HeadsItems(below.Row) {
			return
		}
		at = below
	}
}

// ownerOf returns the party in whose block the span stands, or nil.
func (r *reader) ownerOf(s layout.Span) *party {
	const reach = 3.5 // line heights below a block's last line
	var nearest *block
	for _, b := range r.blocks {
		if slices.ContainsFunc(b.lines, func(line layout.Span) bool { return line.Meets(s) }) {
			return b.party
		}
		if last := b.lines[len(b.lines)-1]; last.Row.Page == s.Row.Page && !b.label.Is("payee") {
			start, box := s.Cell(), last.Box()
			if label, labelled := r.LabelOf(s); labelled {
				start = label.Cell()
			}
			if gap := start.Box().Y0 - box.Y1; gap > -1 && gap < reach*box.Height() && aligned(box, start.Box()) && (b.oneLine || b.label.Row != nil) {
				nearest = b
			}
		}
	}
	if nearest == nil {
		return nil
	}
	return nearest.party
}
