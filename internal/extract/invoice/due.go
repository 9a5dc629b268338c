package invoice

import (
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract/layout"
)

// remainder finds an amount under the gross total, with a label that we do not
// know, that is the total less some other amount.
func (l *ledger) remainder(t totals) *amount {
	const rowsBelow = 4
	gross := l.best(t.gross, asGross)
	for i, a := range l.amounts {
		if gross == nil || a.Row.Index <= gross.Row.Index || a.Row.Index > gross.Row.Index+rowsBelow || layout.Overlap(a.Box(), gross.Box()) <= 0 {
			continue
		}
		rest := t.gross - a.cents
		unnamed := a.roles.strongest() == 0 || a.label.Row != a.Row && len(a.Row.Numbers) == 1 && a.roles[asGross] == a.roles.strongest()
		deducted := func(b *amount) bool {
			return rest != t.tax && rest != t.net || gross.Row.Index < b.Row.Index && b.Row.Index < a.Row.Index && b.fit(asNet, asTax, asBase) == 0
		}
		if unnamed && a.cents > 0 && rest > 0 && slices.ContainsFunc(slices.Concat(l.byValue[rest], l.byValue[-rest]), deducted) {
			return &l.amounts[i]
		}
	}
	return nil
}

// readDue finds what is left to pay, and what was paid to explain it.
func (r *reader) readDue(l *ledger, t totals, gross doc.Cell) {
	const least = 0.5
	dues, paid := l.with(asDue, least), l.with(asPaid, least)
	explained := func(due cents) bool {
		if due == t.gross || due == l.coded && due != 0 {
			return true
		}
		var sum cents
		for _, a := range paid {
			sum += a.cents.abs()
		}
		gap := t.gross - due
		return gap.abs() == sum || l.isRounding(gap) || l.adjusts(t.gross, due) || l.byValue[gap] != nil || l.byValue[-gap] != nil
	}
	// Of "Total payable" and a later "Balance", the one after the payments counts.
	i := slices.IndexFunc(dues, func(a *amount) bool {
		return a.cents != t.gross && l.fit(t.gross-a.cents, asPaid)+l.fit(a.cents-t.gross, asPaid) > 0
	})
	if i < 0 {
		i = slices.IndexFunc(dues, func(a *amount) bool { return explained(a.cents) })
	}
	cell, due := gross, t.gross
	cell.Reason, cell.Others = allIsDue.With(), nil
	switch {
	case i >= 0:
		due = dues[i].cents
		c := l.candidate(due, asDue)
		c.Score, c.Proven = 1, true
		cell = c.Cell()
		cell.Doubtful = gross.Doubtful && due == t.gross
	case len(dues) > 0:
		due = dues[0].cents
		c := l.candidate(due, asDue)
		c.Doubt = unconfirmed.With()
		cell = c.Cell()
	case l.remainder(t) != nil:
		due = l.remainder(t).cents
		c := l.candidate(due)
		c.Doubt = unconfirmed.With()
		cell = c.Cell()
	case len(paid) > 0 && paid[0].cents.abs() <= t.gross && paid[0].roles[asPaid] == 1:
		due -= paid[0].cents.abs()
		cell.Value, cell.Doubtful = due.value(), cell.Doubtful || due != 0 && due != t.gross && l.byValue[due] == nil
	}
	if code := r.code(); l.coded != 0 && l.coded != due {
		cell.Doubtful, cell.Reason = true, codeDisagrees.With("code", code.Kind, "value", code.Amount.String())
	}
	r.set("amount_due", cell)
	if gap := t.gross - due; l.isRounding(gap) && t.rounding == 0 {
		r.setRounding(l, -gap)
	} else if gap != 0 && !cell.Doubtful && (gap > 0) == (t.gross > 0) {
		prepaid := l.candidate(gap, asPaid)
		prepaid.Score, prepaid.Proven, prepaid.Reason = 1, true, allIsDue.With()
		r.set("prepaid_amount", prepaid.Cell())
	}
}
