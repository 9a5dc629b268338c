package sql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/payload"
)

const (
	// maxArguments in one statement is within what all the databases take.
	maxArguments = 900
	// fileMemory is how much of their files the deliveries hold at once. A larger file goes alone.
	fileMemory = 64 << 20
)

// entry is what one document writes. The first value of each row, the link, is
// filled in once the header is in.
type entry struct {
	key    string
	header []any
	rows   [][][]any // by table
	files  []payload.Item
}

// memory is the entry's share of [fileMemory]. It holds one file at a time.
func (en *entry) memory() (largest int64) {
	for _, item := range en.files {
		largest = max(largest, item.Size)
	}
	return min(largest, fileMemory)
}

// Export implements [component.Exporter].
func (e *exporter) Export(ctx context.Context, p *component.Parcel) (receipt doc.Receipt, err error) {
	entry, err := e.entry(ctx, p)
	if err != nil {
		return nil, err
	}
	repeat := p.Memo != ""
	if err := p.Save(ctx, dispatch.Sending); err != nil {
		return nil, err
	}
	err = e.gate.Do(ctx, func() (err error) {
		if repeat {
			if receipt, err = e.find(ctx, p.Key); receipt != nil || err != nil {
				return e.classify(ctx, err)
			}
		}
		if receipt, err = e.write(ctx, entry); err == nil {
			return nil
		}
		// The commit's answer may have been lost, or an earlier attempt's came first.
		if receipt, _ = e.find(ctx, p.Key); receipt != nil {
			return nil
		}
		return e.classify(ctx, err)
	})
	if !repeat && fault.ClassOf(err) == fault.ClassPermanent {
		err = errors.Join(err, p.Save(ctx, "")) // nothing was booked, so the document can start over
	}
	return receipt, err
}

func (e *exporter) entry(ctx context.Context, p *component.Parcel) (_ *entry, err error) {
	en := &entry{key: p.Key, rows: make([][][]any, len(e.rows))}
	if en.header, err = e.values(ctx, e.header, p.Doc, 0); err != nil {
		return nil, err
	}
	for i, t := range e.rows {
		for n := range p.Doc.Tables[t.source] {
			row, err := e.values(ctx, t.table, p.Doc, n+1)
			if err != nil {
				return nil, err
			}
			if t.numbered {
				row[1] = bind(e.db.Dialect, doc.IntegerValue(int64(n+1)))
			}
			en.rows[i] = append(en.rows[i], row)
		}
	}
	if e.packer == nil {
		return en, nil
	}
	load, err := e.packer.Pack(ctx, p.Doc)
	if err != nil {
		return nil, err
	}
	en.files, err = load.Items(ctx, load.Names(1))
	return en, err
}

// values evaluates a table's expressions for a row, or for the header at 0.
func (e *exporter) values(ctx context.Context, t table, d *doc.Document, row int) ([]any, error) {
	values := make([]any, len(t.columns)-len(t.values), len(t.columns))
	for _, expr := range t.values {
		value, err := expr.ValueAt(ctx, d, row)
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", t.name, t.columns[len(values)], err)
		}
		values = append(values, bind(e.db.Dialect, value))
	}
	return values, nil
}

func (e *exporter) write(ctx context.Context, en *entry) (doc.Receipt, error) {
	if err := e.memory.Acquire(ctx, en.memory()); err != nil {
		return nil, err
	}
	defer e.memory.Release(en.memory())
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // rolls back what was not committed
	silence := time.AfterFunc(e.Timeout, cancel)
	defer silence.Stop()
	tx, err := e.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // fails after a commit
	insert := func(t table, link string, rows ...[]any) error {
		for chunk := range slices.Chunk(rows, max(1, maxArguments/len(t.columns))) {
			silence.Reset(e.Timeout)
			if err := e.insert(ctx, tx, t, link, chunk); err != nil {
				return fmt.Errorf("table %s: %w", t.name, err)
			}
		}
		return nil
	}
	if e.ledger != nil {
		if err := insert(*e.ledger, en.key, []any{nil}); err != nil {
			return nil, err
		}
	}
	if err := insert(e.header, en.key, en.header); err != nil {
		return nil, err
	}
	receipt, link := doc.Receipt{"key": en.key}, en.key
	if e.ID != "" {
		if err := tx.QueryRowContext(ctx, e.selectByKey(e.ID, e.header), en.key).Scan(&link); err != nil {
			return nil, err
		}
		receipt["id"] = link
	}
	for i, t := range e.rows {
		if err := insert(t.table, link, en.rows[i]...); err != nil {
			return nil, err
		}
	}
	for _, item := range en.files {
		content, err := readAll(ctx, item)
		if err == nil {
			err = insert(e.files, link, []any{nil, item.Name, content})
		}
		if err != nil {
			return nil, err
		}
	}
	if err := tx.Commit(); err != nil {
		return nil, err
	}
	return receipt, nil
}

// readAll is needed because no driver streams an argument.
func readAll(ctx context.Context, item payload.Item) ([]byte, error) {
	r, err := item.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := make([]byte, item.Size)
	_, err = io.ReadFull(r, content)
	return content, err
}

// insert writes rows in one statement.
func (e *exporter) insert(ctx context.Context, tx *sql.Tx, t table, link string, rows [][]any) error {
	tuples, arguments := make([]string, len(rows)), make([]any, 0, len(rows)*len(t.columns))
	for i, row := range rows {
		row[0] = link
		marks := make([]string, len(row))
		for j := range row {
			marks[j] = e.db.Placeholder(len(arguments) + j + 1)
		}
		tuples[i], arguments = "("+strings.Join(marks, ", ")+")", append(arguments, row...)
	}
	_, err := tx.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", e.db.QuoteTable(t.name), e.list(t.columns), strings.Join(tuples, ", ")), arguments...)
	return err
}

func (e *exporter) list(columns []string) string {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = e.db.Quote(column)
	}
	return strings.Join(quoted, ", ")
}

func (e *exporter) selectByKey(column string, t table) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s = %s", e.db.Quote(column), e.db.QuoteTable(t.name), e.db.Quote(e.Key), e.db.Placeholder(1))
}

// keeper is the table whose keys say what was delivered.
func (e *exporter) keeper() table {
	if e.ledger != nil {
		return *e.ledger
	}
	return e.header
}

// find returns the receipt of a delivery that was committed, or nil.
func (e *exporter) find(ctx context.Context, key string) (doc.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	var found string
	if err := e.db.QueryRowContext(ctx, e.selectByKey(e.Key, e.keeper()), key).Scan(&found); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if e.ID == "" {
		return doc.Receipt{"key": key}, nil
	}
	var id string // stays empty if the row was deleted since
	if err := e.db.QueryRowContext(ctx, e.selectByKey(e.ID, e.header), key).Scan(&id); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return doc.Receipt{"key": key, "id": id}, nil
}
