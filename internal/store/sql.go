package store

import (
	"context"
	"database/sql"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// querier is the store itself or a transaction, so that a query is written once.
type querier interface {
	query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (s *Store) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return s.reader.QueryContext(ctx, query, args...)
}

func (tx *Tx) query(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := tx.flush(); err != nil {
		return nil, err
	}
	return tx.sql.QueryContext(tx.ctx, query, args...)
}

// exec returns the number of rows that were changed.
func (tx *Tx) exec(query string, args ...any) (int64, error) {
	if err := tx.flush(); err != nil {
		return 0, err
	}
	result, err := tx.sql.ExecContext(tx.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// insert writes rows into a table, given with its columns, and returns how many
// were written. Each statement takes a power of two, so few need to be prepared.
func (tx *Tx) insert(table, onConflict string, rows [][]any) (written int64, err error) {
	var statement string
	for size := 0; len(rows) > 0; rows = rows[size:] {
		if fits := 1 << (bits.Len(uint(min(len(rows), tx.store.maxRows))) - 1); fits != size {
			size = fits
			statement = "INSERT INTO " + table + " VALUES " + placeholders(size, len(rows[0])) + " " + onConflict
		}
		n, err := tx.exec(statement, slices.Concat(rows[:size]...)...)
		if err != nil {
			return 0, err
		}
		written += n
	}
	return written, nil
}

func placeholders(rows, columns int) string {
	var text strings.Builder
	for i := range rows * columns {
		switch {
		case i == 0:
			text.WriteString("($")
		case i%columns == 0:
			text.WriteString("),($")
		default:
			text.WriteString(",$")
		}
		text.WriteString(strconv.Itoa(i + 1))
	}
	return text.String() + ")"
}

// exec runs one statement as a write of its own.
func (s *Store) exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = s.Write(ctx, func(tx *Tx) (err error) {
		changed, err = tx.exec(query, args...)
		return err
	})
	return changed, err
}

// each calls visit for every row that a query finds.
func each(ctx context.Context, q querier, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.query(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// all returns what scan makes of each row.
func all[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var found []T
	err := each(ctx, q, func(rows *sql.Rows) error {
		value, err := scan(rows)
		found = append(found, value)
		return err
	}, query, args...)
	return found, err
}

// first returns the zero T if the query finds nothing.
func first[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) (value T, err error) {
	found, err := all(ctx, q, scan, query, args...)
	if err != nil || len(found) == 0 {
		return value, err
	}
	return found[0], nil
}

// exists reports whether "SELECT ... FROM" finds anything in what follows it.
func exists(ctx context.Context, q querier, from string, args ...any) (bool, error) {
	found, err := first(ctx, q, column[int], "SELECT 1 FROM "+from+" LIMIT 1", args...)
	return found == 1, err
}

// column scans a row of one column.
func column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// pairs returns the rows of a query with two text columns as a map.
func pairs(ctx context.Context, q querier, query string, args ...any) (map[string]string, error) {
	found := map[string]string{}
	err := each(ctx, q, func(rows *sql.Rows) error {
		var key, value string
		err := rows.Scan(&key, &value)
		found[key] = value
		return err
	}, query, args...)
	return found, err
}

// storable makes outside text fit a text column: PostgreSQL takes neither
// invalid UTF-8 nor NUL.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
