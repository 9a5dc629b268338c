// Package sql exports documents as rows of a database.
package sql

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
	"rohrpost/internal/payload"
	"rohrpost/internal/spec"
	"rohrpost/internal/sqldb"
)

// Kind declares the target.
var Kind = component.Declare(component.About{
	Name: "sql",
	Doc: "Inserts a document's header, rows and files into PostgreSQL, SQLite, SQL Server or MySQL, in one " +
		"transaction and exactly once. Values are always bound, never part of a statement.",
	Example: `{url: "postgres://rohrpost@db.example.org/erp", table: documents, columns: {source: input, received: created}}`,
}, newExporter)

type config struct {
	URL     spec.Secret          `yaml:"url" required:"true" doc:"The database: postgres://user:password@host/db, sqlserver://user:password@host?database=db, mysql://user:password@host/db or sqlite:file.db."`
	Table   string               `yaml:"table" required:"true" doc:"The table that gets one row for each document."`
	Columns spec.Map[string]     `yaml:"columns" doc:"Its columns, each with an expression for the value."`
	Key     string               `yaml:"key" default:"delivery_key" doc:"Its column for the delivery's key, 36 characters of text. It must be UNIQUE: by it a repeated delivery is recognised."`
	ID      string               `yaml:"id" doc:"Its column that the database numbers. The value becomes the receipt's id, and links the rows and files."`
	Ledger  string               `yaml:"ledger" doc:"A further table with nothing but the key column, for when another program deletes the rows that it has read."`
	Rows    spec.Map[rowsConfig] `yaml:"rows" doc:"For tables of the catalog, where their rows go."`
	Files   *filesConfig         `yaml:"files" doc:"Where the files go. By default they are not stored."`
	dispatch.Limits
}

type rowsConfig struct {
	Table    string           `yaml:"table" required:"true" doc:"The table in the database."`
	Link     string           `yaml:"link" doc:"Its column for the header's id, or for the key if there is no id. By default it is called as the key column is."`
	Position string           `yaml:"position" doc:"Its column for the row's number, counted from 1."`
	Columns  spec.Map[string] `yaml:"columns" required:"true" doc:"Its other columns, each with an expression, in which the row's columns are names too."`
}

type filesConfig struct {
	Table         string `yaml:"table" required:"true" doc:"The table that gets one row for each file."`
	Link          string `yaml:"link" doc:"Its column for the header's id, or for the key if there is no id. By default it is called as the key column is."`
	NameColumn    string `yaml:"name_column" default:"name" doc:"Its column for the file's name."`
	ContentColumn string `yaml:"content_column" default:"content" doc:"Its binary column for the file's content."`
	payload.Config
}

// table is a table of the database with the columns that are written to it.
type table struct {
	name    string
	columns []string      // the key or the link comes first
	values  []*macro.Expr // of the last columns
}

// rowTable is a table that takes the rows of one of the catalog.
type rowTable struct {
	table

	source   string
	numbered bool // its second column is the position
}

type exporter struct {
	config

	db     *sqldb.DB
	gate   *dispatch.Gate
	memory *semaphore.Weighted
	header table
	ledger *table // nil if the header serves as it
	rows   []rowTable
	files  table
	packer *payload.Packer // nil if files are not stored
}

func newExporter(c config, env component.Env) (component.Exporter, error) {
	var faults spec.Faults
	var err error
	faults.Add(c.Check())
	e := &exporter{config: c, gate: dispatch.NewGate(c.Concurrency), memory: semaphore.NewWeighted(fileMemory)}
	e.header, err = newTable(c.Table, []string{c.Key}, c.Columns, macro.For(env))
	faults.Add(err, "columns")
	if c.Ledger != "" {
		e.ledger = &table{name: c.Ledger, columns: []string{c.Key}}
	}
	for source, rows := range c.Rows.All() {
		if err := env.Catalogs.CheckTable(source); err != nil {
			faults.Add(err, "rows", source)
			continue
		}
		fixed := []string{cmp.Or(rows.Link, c.Key)}
		if rows.Position != "" {
			fixed = append(fixed, rows.Position)
		}
		t, err := newTable(rows.Table, fixed, rows.Columns, macro.For(env).ForRows(source))
		faults.Add(err, "rows", source, "columns")
		e.rows = append(e.rows, rowTable{t, source, rows.Position != ""})
	}
	if f := c.Files; f != nil {
		e.files = table{name: f.Table, columns: []string{cmp.Or(f.Link, c.Key), f.NameColumn, f.ContentColumn}}
		e.packer, err = payload.New(f.Config, env)
		faults.Add(err, "files")
	}
	if e.db, err = sqldb.Open(c.URL, env.Dir); err != nil {
		faults.Add(err, "url")
	} else if len(faults) > 0 {
		faults.Add(e.db.Close())
	} else if e.db.SetMaxIdleConns(c.Concurrency); e.db.Dialect == sqldb.SQLite {
		e.gate = dispatch.NewGate(1) // it has one writer at a time, and makes the others sleep
	}
	return e, faults.Err()
}

func newTable(name string, fixed []string, columns spec.Map[string], compiler *macro.Compiler) (table, error) {
	var faults spec.Faults
	t := table{name: name, columns: fixed}
	for column, source := range columns.All() {
		if slices.ContainsFunc(t.columns, func(other string) bool { return strings.EqualFold(other, column) }) {
			faults.Add(errors.New("this column is filled already"), column)
		}
		value, err := compiler.Expr(source)
		faults.Add(err, column)
		t.columns, t.values = append(t.columns, column), append(t.values, value)
	}
	return t, faults.Err()
}

// bind turns a value into an argument. Decimals stay text, which every database
// converts exactly.
func bind(dialect sqldb.Dialect, v doc.Value) any {
	switch kind := v.Type(); {
	case v.IsZero():
		return nil
	case dialect == sqldb.PostgreSQL: // parses text into whatever the column is
	case kind == doc.Integer:
		n, _ := v.Int()
		return n
	case kind == doc.Bool:
		return v.Bool()
	case kind == doc.DateTime && dialect != sqldb.SQLite, kind == doc.Date && dialect == sqldb.SQLServer:
		t, _ := v.Time() // SQL Server would read the text by the login's language
		return t
	}
	return v.String()
}

// Close implements [io.Closer].
func (e *exporter) Close() error { return e.db.Close() }
