package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Account is a user or a token. What its kinds and roles mean is package auth's matter.
type Account struct {
	ID, Kind, Name, Role string
	Scenarios            []string
	Password             string // its hash
	Created              time.Time
}

// Secret is the hash of something that proves an account.
type Secret struct {
	Hash, Purpose, Account string
	Expires                time.Time
}

const accountColumns = "id, kind, name, role, scenarios, password, created"

// scanAccount returns a pointer so that "none" is nil.
func scanAccount(rows *sql.Rows) (*Account, error) {
	var a Account
	var scenarios []byte
	var created int64
	if err := rows.Scan(&a.ID, &a.Kind, &a.Name, &a.Role, &scenarios, &a.Password, &created); err != nil {
		return nil, err
	}
	a.Created = fromMillis(created)
	return &a, json.Unmarshal(scenarios, &a.Scenarios)
}

func accounts(ctx context.Context, q querier, kind string) ([]*Account, error) {
	return all(ctx, q, scanAccount, "SELECT "+accountColumns+" FROM accounts WHERE kind = $1 ORDER BY name, created", kind)
}

// Accounts lists those of one kind, by name.
func (s *Store) Accounts(ctx context.Context, kind string) ([]*Account, error) {
	return accounts(ctx, s, kind)
}

// Accounts is [Store.Accounts] within a write.
func (tx *Tx) Accounts(kind string) ([]*Account, error) { return accounts(tx.ctx, tx, kind) }

// PutAccount adds an account, or replaces the one with its id.
func (tx *Tx) PutAccount(a Account) error {
	scenarios, _ := json.Marshal(append([]string{}, a.Scenarios...)) // strings always encode
	_, err := tx.exec("INSERT INTO accounts ("+accountColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id)
		DO UPDATE SET role = excluded.role, scenarios = excluded.scenarios, password = excluded.password`,
		a.ID, a.Kind, a.Name, a.Role, string(scenarios), a.Password, millis(a.Created))
	return err
}

// DropAccount removes an account and its secrets.
func (tx *Tx) DropAccount(id string) error {
	if _, err := tx.exec("DELETE FROM accounts WHERE id = $1", id); err != nil {
		return err
	}
	return tx.DropSecrets(id)
}

// DropSecrets removes all secrets of an account.
func (tx *Tx) DropSecrets(account string) error {
	_, err := tx.exec("DELETE FROM secrets WHERE account = $1", account)
	return err
}

// PutSecret adds a secret, and removes those that have expired.
func (tx *Tx) PutSecret(s Secret) error {
	if _, err := tx.exec("DELETE FROM secrets WHERE expires > 0 AND expires <= $1", millis(time.Now())); err != nil {
		return err
	}
	_, err := tx.exec("INSERT INTO secrets VALUES ($1, $2, $3, $4)", s.Hash, s.Purpose, s.Account, millis(s.Expires))
	return err
}

const liveSecret = "hash = $1 AND purpose = $2 AND (expires = 0 OR expires > $3)"

// TakeSecret removes a secret. It reports whether it was valid, and for which account.
func (tx *Tx) TakeSecret(hash, purpose string) (account string, valid bool, err error) {
	taken, err := all(tx.ctx, tx, column[string], "DELETE FROM secrets WHERE "+liveSecret+" RETURNING account", hash, purpose, millis(time.Now()))
	if err != nil || len(taken) == 0 {
		return "", false, err
	}
	return taken[0], true, nil
}

// HasSecret reports whether a secret is valid.
func (s *Store) HasSecret(ctx context.Context, hash, purpose string) (bool, error) {
	return exists(ctx, s, "secrets WHERE "+liveSecret, hash, purpose, millis(time.Now()))
}

// AccountOf returns the account that a valid secret proves, or nil.
func (s *Store) AccountOf(ctx context.Context, hash, purpose string) (*Account, error) {
	return first(ctx, s, scanAccount, "SELECT "+accountColumns+" FROM accounts WHERE id = (SELECT account FROM secrets WHERE "+liveSecret+")",
		hash, purpose, millis(time.Now()))
}
