package web

import (
	"context"
	"net/http"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// deciding makes the handler for a decision after which the clerk goes on to their next document.
func (s *Site) deciding(decide func(*visit, work) error) func(*visit) error {
	return func(v *visit) error {
		if err := s.conclude(v, decide); err != nil {
			return err
		}
		return v.redirect("/verify" + v.Pile())
	}
}

// rereading makes the handler for a decision after which the clerk waits for the same document.
func (s *Site) rereading(decide func(*visit, work) error) func(*visit) error {
	return func(v *visit) error {
		if err := s.conclude(v, decide); err != nil {
			return err
		}
		return v.redirect("/verify/" + v.r.PathValue("id") + v.Pile())
	}
}

func (s *Site) conclude(v *visit, decide func(*visit, work) error) error {
	w, err := s.resume(v)
	if err == nil {
		err = decide(v, w)
	}
	if err != nil {
		return err
	}
	return s.store.Unclaim(v.ctx, w.ID, v.Actor())
}

var errSlip = refusal{http.StatusUnprocessableEntity, i18n.Text{
	EN: "A field holds text that is no valid value. Please correct it first.",
	DE: "Ein Feld enthält Text, der kein gültiger Wert ist. Bitte zuerst korrigieren.",
}}

// release takes the reason for passing a finding from the field "override.CODE".
func (s *Site) release(v *visit, w work) error {
	approval := engine.Approval{Overrides: v.prefixed("override.")}
	if w.editable() {
		approval.Edit = func(d *doc.Document) error {
			if len(w.changes.Play(d, v.Actor())) > 0 {
				return errSlip
			}
			return nil
		}
	}
	_, err := s.engine.Release(v.ctx, w.order(v), approval)
	return err
}

// keepDraft commits the draft's valid changes, so that whoever comes next has them.
// It returns the order for the document as it is then.
func (s *Site) keepDraft(v *visit, w work) (engine.Order, error) {
	order := w.order(v)
	if len(w.changes) == 0 || !w.editable() {
		return order, nil
	}
	r, err := s.engine.Correct(v.ctx, order, func(d *doc.Document) error {
		w.changes.Play(d, v.Actor())
		return nil
	})
	if err == nil {
		order.Version = r.Version
	}
	return order, err
}

// command is an order that the engine carries out.
type command func(context.Context, engine.Order) (*store.Record, error)

// ending makes a decision that takes a document out of verification unapproved.
func (s *Site) ending(end command) func(*visit, work) error {
	return func(v *visit, w work) error {
		order, err := s.keepDraft(v, w)
		if err == nil {
			_, err = end(v.ctx, order)
		}
		return err
	}
}

func (s *Site) postpone(v *visit, w work) error {
	const longest = 31 * 24 * time.Hour
	pause, err := time.ParseDuration(v.Given("for"))
	if err != nil || pause <= 0 || pause > longest {
		return errMalformed
	}
	return s.ending(func(ctx context.Context, o engine.Order) (*store.Record, error) {
		return s.engine.Postpone(ctx, o, time.Now().Add(pause))
	})(v, w)
}

func (s *Site) reclassify(v *visit, w work) error {
	_, err := s.engine.Reclassify(v.ctx, w.order(v), v.Given("class"))
	return err
}
