package sql_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/export/sql"
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
	"rohrpost/internal/sqldb"
	"rohrpost/internal/testserver"
)

const (
	schema = `
		CREATE TABLE letters (id SERIAL PRIMARY KEY, delivery_key varchar(36) UNIQUE, title text, total AMOUNT, sent DAY);
		CREATE TABLE lines (letter integer, position integer, item varchar(500) CHECK (item <> 'forbidden'));
		CREATE TABLE files (letter integer, name text, content BINARY);
		CREATE TABLE ledger (delivery_key varchar(36) PRIMARY KEY);
		CREATE TABLE careless (delivery_key varchar(36))`
	settings = `{url: %q, table: letters, id: id, columns: {title: title, total: total, sent: sent},
		rows: {lines: {table: lines, link: letter, position: position, columns: {item: item}}},
		files: {table: files, link: letter, name: "{{ title }}"}, %s}`
)

type database struct {
	*testing.T
	*sqldb.DB

	url string
}

func open(t *testing.T, url string, types ...string) database {
	db, err := sqldb.Open(spec.Secret(url), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	d := database{t, db, url}
	for statement := range strings.SplitSeq(strings.NewReplacer(types...).Replace(schema), ";") {
		d.rows(statement)
	}
	return d
}

func postgres(t *testing.T) database {
	return open(t, testserver.Postgres(t), "AMOUNT", "numeric", "DAY", "date", "BINARY", "bytea")
}

func sqlite(t *testing.T) database {
	path := filepath.Join(t.TempDir(), "erp.db")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return open(t, "sqlite:"+path, "SERIAL", "integer", "AMOUNT", "text", "DAY", "text", "BINARY", "blob")
}

func each(t *testing.T, test func(t *testing.T, start func(*testing.T) database)) {
	t.Run("PostgreSQL", func(t *testing.T) { test(t, postgres) })
	t.Run("SQLite", func(t *testing.T) { test(t, sqlite) })
}

// rows returns the two columns that a query selects.
func (d database) rows(query string) (all [][2]string) {
	d.Helper()
	rows, err := d.QueryContext(d.Context(), query)
	if err != nil {
		d.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var row [2]string
		if err := rows.Scan(&row[0], &row[1]); err != nil {
			d.Fatal(err)
		}
		all = append(all, row)
	}
	if rows.Err() != nil {
		d.Fatal(rows.Err())
	}
	return all
}

func (d database) want(query string, first, second string) {
	d.Helper()
	if got := d.rows(query); !slices.Equal(got, [][2]string{{first, second}}) {
		d.Errorf("%s: got %q", query, got)
	}
}

func TestConformance(t *testing.T) {
	each(t, func(t *testing.T, start func(*testing.T) database) {
		componenttest.Exporter(t, sql.Kind, func(t *testing.T) componenttest.Target {
			d := start(t)
			return componenttest.Target{Settings: fmt.Sprintf(settings, d.url, ""), Copies: func() (copies []componenttest.Copy) {
				for _, row := range d.rows("SELECT name, content FROM letters JOIN files ON files.letter = id JOIN lines ON lines.letter = id") {
					copies = append(copies, componenttest.Copy{Name: row[0], Content: row[1]})
				}
				return copies
			}}
		})
	})
}

func TestValuesArriveExactly(t *testing.T) {
	each(t, func(t *testing.T, start func(*testing.T) database) {
		d, p := start(t), componenttest.NewParcel(t, "", "text")
		p.Doc.Set("total", doc.Cell{Value: doc.TextValue("12345678901234567.89")})
		p.Doc.Set("sent", doc.Cell{Value: doc.TextValue("2027-01-04")})
		for i := range 999 {
			p.Doc.AddRow("lines", doc.Row{"item": {Value: doc.TextValue(fmt.Sprint("item ", i+2))}})
		}
		target := componenttest.NewTarget(t, sql.Kind, settings, d.url, "")
		for range 2 {
			if receipt, err := target.Export(t.Context(), p); err != nil || receipt["id"] != "1" {
				t.Fatal(receipt, err)
			}
		}
		d.want("SELECT total, CAST(sent AS text) FROM letters WHERE title IS NULL", "12345678901234567.89", "2027-01-04")
		d.want("SELECT count(*), max(position) FROM lines WHERE letter = 1 AND (item IS NULL OR item = 'item ' || position)", "1000", "1000")
	})
}

func TestARefusedRowTakesTheHeaderWithIt(t *testing.T) {
	each(t, func(t *testing.T, start func(*testing.T) database) {
		d, p := start(t), componenttest.NewParcel(t, "forbidden", "text")
		_, err := componenttest.NewTarget(t, sql.Kind, settings, d.url, "").Export(t.Context(), p)
		componenttest.WantFault(t, err, fault.ClassPermanent, "table lines")
		d.want("SELECT count(*), '"+p.Memo+"' FROM letters", "0", "")
	})
}

func TestTheLedgerRemembersRowsThatWereCollected(t *testing.T) {
	each(t, func(t *testing.T, start func(*testing.T) database) {
		d, p := start(t), componenttest.NewParcel(t, "a", "text")
		target := componenttest.NewTarget(t, sql.Kind, settings, d.url, "ledger: ledger")
		for _, want := range []string{"1", "0"} {
			if _, err := target.Export(t.Context(), p); err != nil {
				t.Fatal(err)
			}
			d.want("SELECT count(*), '' FROM letters", want, "")
			d.rows("DELETE FROM letters")
		}
	})
}

func TestFaultsInTheSchemaAreTheTargets(t *testing.T) {
	each(t, func(t *testing.T, start func(*testing.T) database) {
		d := start(t)
		target := componenttest.NewTarget(t, sql.Kind, "{url: %q, table: letters, columns: {titel: title}}", d.url)
		_, err := target.Export(t.Context(), componenttest.NewParcel(t, "a", "text"))
		componenttest.WantFault(t, err, fault.ClassUnavailable, "titel")
		componenttest.WantFault(t, target.(component.Prober).Probe(t.Context()), fault.ClassPassing, "titel")
		careless := componenttest.NewTarget(t, sql.Kind, "{url: %q, table: careless}", d.url)
		componenttest.WantFault(t, careless.(component.Prober).Probe(t.Context()), fault.ClassPassing, "is not UNIQUE")
	})
}

func TestAnOutagePauses(t *testing.T) {
	d, p, server := postgres(t), componenttest.NewParcel(t, "a", "text"), testserver.PostgresServer(t)
	target := componenttest.NewTarget(t, sql.Kind, settings, d.url, "")
	server.Stop(t)
	_, err := target.Export(t.Context(), p)
	componenttest.WantFault(t, err, fault.ClassUnavailable, "cannot be reached")
	server.Start(t)
	if receipt, err := target.Export(t.Context(), p); err != nil || receipt["id"] != "1" {
		t.Error(receipt, err)
	}
}

func TestTheTimeoutIsForEachStatement(t *testing.T) {
	d, p := postgres(t), componenttest.NewParcel(t, "a", "text")
	d.rows("CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END'")
	d.rows("CREATE TRIGGER slow AFTER INSERT ON lines EXECUTE FUNCTION slow()")
	for range 7500 { // 25 statements
		p.Doc.AddRow("lines", doc.Row{})
	}
	if _, err := componenttest.NewTarget(t, sql.Kind, settings, d.url, "timeout: 2s").Export(t.Context(), p); err != nil {
		t.Error(err)
	}
}
