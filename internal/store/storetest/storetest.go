// Package storetest makes large stores for benchmarks.
package storetest

import (
	"cmp"
	"database/sql"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"rohrpost/internal/store"
)

// How many different ones [Fill] spreads its documents over.
const (
	Senders = 10
	Sellers = 500
)

// ID is the id of document i, and of its batch.
func ID(i int) string { return fmt.Sprintf("00000000-0000-7000-8000-%012d", i) }

// Fill adds n finished invoices to a scenario, and indexes them. Their files are
// purged, and their history is one entry each, whose hash is not valid. The store
// may be open elsewhere, but must not have been filled before.
//
// Document i, from 1, is scan-i.pdf from the sender token:robot-(i % Senders). Its
// invoice_number is RE-i, its seller_name "Seller (i % Sellers) GmbH", and its
// gross_total (i % 1000).90. It was created n-i times 30 seconds ago.
func Fill(tb testing.TB, o store.Options, scenario string, n int) {
	tb.Helper()
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	s, err := store.Open(tb.Context(), o)
	must(err)
	defer func() { must(s.Close()) }()

	driver, source, last := "pgx", o.URL, "ANALYZE"
	if o.URL == "" {
		driver, last = "sqlite", "PRAGMA wal_checkpoint(TRUNCATE)"
		source = filepath.Join(o.Dir, store.SQLiteFile) + "?_pragma=busy_timeout(60000)&_pragma=synchronous(OFF)&_pragma=cache_size(-200000)"
	}
	db, err := sql.Open(driver, source)
	must(err)
	defer func() { must(db.Close()) }()
	for _, statement := range append(statements(scenario, n), last) {
		_, err := db.ExecContext(tb.Context(), statement)
		must(err)
	}
	must(s.Index(tb.Context()))
}

func statements(scenario string, n int) []string {
	const apart, quarter = 30_000, 900_000 // milliseconds
	numbers := fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d) ", n)
	id := "'00000000-0000-7000-8000-' || substr(CAST(1000000000000 + i AS TEXT), 2)"
	at := fmt.Sprintf("(%d + i * %d)", time.Now().UnixMilli()-int64(n)*apart, apart)
	return []string{
		fmt.Sprintf(numbers+`INSERT INTO documents (id, batch, created, updated, source, sender, input, version, grouped, arrival, scenario,
			catalog, state, phase, priority, due, expires, instance, lease, crashes, reason, body)
			SELECT %[1]s, %[1]s, %[2]s, %[2]s, 'api', 'token:robot-' || (i %% %d), 'scan-' || i || '.pdf', 1, 0, '', '%s',
			'invoice', 'done', %d, 0, 0, 0, '', '', 0, '', %s FROM n`, id, at, Senders, scenario, store.Finished, body),
		fmt.Sprintf(numbers+`INSERT INTO history SELECT seq + i, %s, %s, '', '{"code":"state_done"}', '' FROM n, history_head`, id, at),
		fmt.Sprint("UPDATE history_head SET seq = seq + ", n),
		fmt.Sprintf(numbers+`INSERT INTO tallies SELECT '%s', %s / %d * %[3]d AS q, count(*), count(*), count(*), count(*) FROM n WHERE true GROUP BY q
			ON CONFLICT (quarter, scenario) DO UPDATE SET received = tallies.received + excluded.received, settled = tallies.settled + excluded.settled,
			finished = tallies.finished + excluded.finished, untouched = tallies.untouched + excluded.untouched`, scenario, at, quarter),
	}
}

// body is SQL for the stored form of document i.
var body = fmt.Sprintf(`'{"progress":{"purged":true},"document":{"fields":{`+
	`"invoice_number":{"value":"text:RE-' || i || '"},`+
	`"seller_name":{"value":"text:Seller ' || (i %% %d) || ' GmbH"},`+
	`"gross_total":{"value":"decimal:' || (i %% 1000) || '.90"}},`+
	`"files":[{"name":"scan-' || i || '.pdf","role":"original","size":20000,"media":"application/pdf"}]}}'`, Sellers)
