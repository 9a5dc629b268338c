package register_test

import (
	"testing"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract/extracttest"
	"rohrpost/internal/extract/register"
)

func TestCorrectingTheFirstHolderKeepsItsSuccessor(t *testing.T) {
	memory := &extracttest.Memory{States: map[string]doc.State{"first": doc.Failed}}
	r := register.Register{Memory: memory, Space: "test"}
	claim := func(id string) string {
		holders, err := r.Claim(t.Context(), register.Entry{ID: id}, []string{"number 1"})
		if err != nil {
			t.Fatal(err)
		}
		return holders[0].ID
	}
	if first, second := claim("first"), claim("second"); first != "" || second != "" {
		t.Fatalf("the holders are %q and %q, want none: a failed document gives way", first, second)
	}
	if err := r.Amend(t.Context(), register.Entry{ID: "first"}, []string{"number 1"}, []string{"number 2"}); err != nil {
		t.Fatal(err)
	}
	if holder := claim("third"); holder != "second" {
		t.Errorf("the holder is %q, want the second document", holder)
	}
}
