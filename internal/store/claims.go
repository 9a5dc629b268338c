package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// Claim keeps a document from being offered to other clerks until it expires. One
// without a clerk is a postponement.
type Claim struct {
	Clerk   string
	Expires time.Time
}

// Pile is the documents that a clerk works through.
type Pile struct {
	Clerk     string
	Scenarios []string // none stands for all
	// IDs, unless nil, names the documents in place of all that wait for verification.
	IDs []string
}

// candidates returns the query for the pile's documents that nobody else has, and its arguments.
func (s *Store) candidates(p Pile) (string, []any) {
	query, args := "SELECT id FROM documents WHERE state = 'verification'", []any{p.Clerk, millis(time.Now())}
	if p.IDs != nil {
		args = append(args, s.list(p.IDs))
		query = "SELECT id FROM documents WHERE state IN ('verification', 'held') AND id " + s.anyOf(len(args))
	}
	if len(p.Scenarios) > 0 {
		args = append(args, s.list(p.Scenarios))
		query += " AND scenario " + s.anyOf(len(args))
	}
	return query + " AND id NOT IN (SELECT document FROM claims WHERE clerk <> $1 AND expires > $2)", args
}

const (
	mostUrgent = " ORDER BY priority DESC, id LIMIT 1"
	ownClaims  = "(SELECT document FROM claims WHERE clerk = $1 AND expires > $2)"
)

// ClaimNext claims a document of the pile and returns its id, or "" if none is
// free. One that the clerk has already comes first, then the most urgent and oldest.
func (s *Store) ClaimNext(ctx context.Context, p Pile, life time.Duration) (id string, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		query, args := s.candidates(p)
		id, err = first(ctx, tx, column[string], query+" AND id IN "+ownClaims+" LIMIT 1", args...)
		if err == nil && id == "" {
			id, err = first(ctx, tx, column[string], query+mostUrgent, args...)
		}
		if err != nil || id == "" {
			return err
		}
		return tx.putClaim(id, Claim{p.Clerk, time.Now().Add(life)})
	})
	return id, err
}

// Upcoming returns the document that the clerk would get after those they have, or "".
func (s *Store) Upcoming(ctx context.Context, p Pile) (string, error) {
	query, args := s.candidates(p)
	return first(ctx, s, column[string], query+" AND id NOT IN "+ownClaims+mostUrgent, args...)
}

// ClaimedError says that another clerk has the document.
type ClaimedError struct{ Claim }

func (e ClaimedError) Error() string { return fmt.Sprintf("%s has the document", e.Clerk) }

// Claim claims a document or renews the claim. That ends a postponement. It fails
// with a [ClaimedError] while another clerk's claim lasts.
func (s *Store) Claim(ctx context.Context, document, clerk string, life time.Duration) error {
	var held Claim
	err := s.Write(ctx, func(tx *Tx) (err error) {
		if held, err = claimOn(ctx, tx, document); err != nil || held.bars(clerk) {
			return err
		}
		return tx.putClaim(document, Claim{clerk, time.Now().Add(life)})
	})
	if err == nil && held.bars(clerk) {
		return ClaimedError{held}
	}
	return err
}

func (c Claim) bars(clerk string) bool { return c.Clerk != "" && c.Clerk != clerk }

// ClaimOn returns the claim that is in force on a document, or the zero Claim.
func (s *Store) ClaimOn(ctx context.Context, document string) (Claim, error) {
	return claimOn(ctx, s, document)
}

func claimOn(ctx context.Context, q querier, document string) (Claim, error) {
	return first(ctx, q, func(rows *sql.Rows) (c Claim, err error) {
		var expires int64
		err = rows.Scan(&c.Clerk, &expires)
		c.Expires = fromMillis(expires)
		return c, err
	}, "SELECT clerk, expires FROM claims WHERE document = $1 AND expires > $2", document, millis(time.Now()))
}

func (tx *Tx) putClaim(document string, c Claim) error {
	_, err := tx.exec("INSERT INTO claims VALUES ($1, $2, $3) ON CONFLICT (document) DO UPDATE SET clerk = excluded.clerk, expires = excluded.expires",
		document, c.Clerk, millis(c.Expires))
	return err
}

// Postpone offers a document to nobody until the given time.
func (s *Store) Postpone(ctx context.Context, document string, until time.Time) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.putClaim(document, Claim{Expires: until}) })
}

// Unclaim ends a clerk's claim on a document. It also clears away all claims that
// have expired, and all drafts whose documents have moved on.
func (s *Store) Unclaim(ctx context.Context, document, clerk string) error {
	return s.Write(ctx, func(tx *Tx) error {
		_, err := tx.exec("DELETE FROM claims WHERE document = $1 AND clerk = $2 OR expires <= $3", document, clerk, millis(time.Now()))
		if err == nil {
			_, err = tx.exec("DELETE FROM drafts WHERE version < (SELECT version FROM documents WHERE id = drafts.document)")
		}
		return err
	})
}

// Neighbours returns the ids of up to n documents of the same scenario on either
// side of r, in the order of arrival, that wait for verification.
func (s *Store) Neighbours(ctx context.Context, r *Record, n int) ([]string, error) {
	const waiting = "SELECT id FROM documents WHERE " + isOpen + " AND state = 'verification' AND due = 0 AND scenario = $1"
	return all(ctx, s, column[string], "SELECT id FROM ("+waiting+" AND id < $2 ORDER BY id DESC LIMIT $3) AS earlier"+
		" UNION ALL SELECT id FROM ("+waiting+" AND id > $2 ORDER BY id LIMIT $3) AS later", r.Scenario, r.ID, n)
}
