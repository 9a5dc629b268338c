package invoice

import (
	"strings"

	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
)

// labelledBlock reads the party after a label such as "Bill to".
func (r *reader) labelledBlock(label layout.Hit) *block {
	rest := label.After().Trim("")
	marked := hasColon(label.Span)
	if !label.Before().IsBlank() && !marked && !label.Is("seller") || r.HeadsItems(label.Row) || r.itemRow[label.Row] ||
		label.Weight(partyLabels...) < 1 && (!label.Before().IsBlank() || !marked && !rest.IsBlank()) {
		return nil
	}
	b := &block{label: label}
	slot, beside := r.Beside(label.Span)
	name, named := layout.Span{}, false
	if beside && slot.Fit > extract.Convincing {
		name, named = r.nameIn(slot.Span)
	}
	sameCell := named && slot.Cell() == label.Cell()
	if sameCell && !marked && !isFirm(name) && !label.Is("payee") && len(label.Words()) < 2 || sameCell && isFirm(label.Cell()) && !marked && len(label.Words()) < 2 {
		return nil // the label is part of a name or a sentence
	}
	start, under := r.Below(label.Part(0, 1), looseGap)
	if other, found := r.Below(label.Span, looseGap); found && (!under || other.Row.Index < start.Row.Index) {
		start, under = other, true
	}
	namedUnder := false
	if under {
		_, namedUnder = r.nameIn(start)
		// What starts after a gap is something new, if the label has a name beside it.
		namedUnder = namedUnder && start.Box().Y0-label.Box().Y1 < lineGap*label.Box().Height()
	}
	inLabels := under && r.opensWithLabel(start) && !r.LabelsIn(start)[0].Is("name")
	if named && (sameCell || !under || inLabels && label.Weight(partyLabels...) >= 1 && slot.Box().X0-label.Box().X1 < label.Row.PageWidth/6 || marked && !namedUnder && slot.Box().X0-label.Box().X1 < label.Row.PageWidth/3) {
		start = slot.Span
	} else if !under || !rest.IsBlank() {
		return nil
	}
	r.namesFrom(b, start)
	if len(b.names) == 0 {
		return nil
	}
	r.chooseName(b)
	r.extend(b, start)
	return b
}

// hasColon reports whether a colon follows the span, be it in the next cell.
func hasColon(s layout.Span) bool {
	return strings.HasPrefix(strings.TrimLeft(s.Row.Text[s.To:], " \t"), ":")
}

func (r *reader) opensWithLabel(cell layout.Span) bool {
	labels := r.LabelsIn(cell)
	return len(labels) > 0 && labels[0].From == cell.From && (labels[0].After().IsBlank() || hasColon(labels[0].Span))
}

// namesFrom gathers the names from start down to the address, past lines such as "Number: 17".
func (r *reader) namesFrom(b *block, start layout.Span) {
	const mostLines = 6
	for at, n := start, 0; n < mostLines; n++ {
		labels := r.LabelsIn(at)
		labelled := r.opensWithLabel(at)
		name, named := r.nameIn(at)
		switch {
		case labelled && labels[0].Is(partyLabels...) && n > 0:
			return
		case labelled && labels[0].Is("name"):
			b.names = r.nameAt(labels[0])
			return
		case labelled && len(b.names) > 0, !named && !labelled && (r.isAddressLine(at) || countryOf(at) != ""):
			return
		case named && !labelled:
			b.names = append(b.names, name)
		}
		gap := float32(looseGap)
		if len(b.names) > 0 {
			gap = lineGap
		}
		below, found := r.Below(at, gap)
		if !found || b.label.Is("payee") && len(b.names) > 0 || r.HeadsItems(below.Row) {
			return
		}
		at = below
	}
}

// nameAt takes whatever stands beside "Name:", with its second line.
func (r *reader) nameAt(label layout.Hit) []layout.Span {
	slot, found := r.Beside(label.Span)
	if !found {
		return nil
	}
	name, named := r.nameIn(slot.Span)
	if strings.HasSuffix(slot.Text(), ":") { // the label of the next column
		return nil
	} else if !named {
		name = slot.Span
	}
	if below, found := r.Below(slot.Span, 1); found && below.From == 0 && slot.Before().IsBlank() { // no label of its own
		if more, wraps := r.nameIn(below); wraps && named {
			r.tails[name] = more
		} else if wraps {
			name = more // after a salutation
		}
	}
	return []layout.Span{name}
}
