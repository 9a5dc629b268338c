package store

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"
)

func TestAKeptStatementCanRunInsideItselfAndAfterAFailure(t *testing.T) {
	db, err := openCaching(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	tx, err := db.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()
	const query = "SELECT value FROM json_each($1)"
	q := &Snapshot{tx: tx}
	for i := range 2 * mostStatements {
		if _, err := all(t.Context(), q, column[int], query, "not JSON"); err == nil {
			t.Fatal("the query did not fail")
		}
		var got []int
		err := each(t.Context(), q, func(rows *sql.Rows) error {
			outer, _ := column[int](rows)
			inner, err := all(t.Context(), q, column[int], query, "[8, 9]")
			other, _ := first(t.Context(), q, column[int], fmt.Sprint("SELECT ", i))
			got = slices.Concat(got, []int{outer, other}, inner)
			return err
		}, query, "[1, 2]")
		if want := []int{1, i, 8, 9, 2, i, 8, 9}; err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v: %v", got, want, err)
		}
	}
}
