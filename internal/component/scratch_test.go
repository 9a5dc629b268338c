package component_test

import (
	"testing"

	"rohrpost/internal/component"
)

func TestOfADryRunOnlyTokensLast(t *testing.T) {
	lasting := &component.Scratch{}
	dry := &component.Scratch{Under: lasting}
	for space, want := range map[string]string{component.TokenSpace: "new", "learned": ""} {
		if err := dry.Put(t.Context(), space, "key", "new"); err != nil {
			t.Fatal(err)
		}
		seen, _ := dry.Get(t.Context(), space, "key")
		if kept, _ := lasting.Get(t.Context(), space, "key"); seen != "new" || kept != want {
			t.Errorf("in %s the dry run sees %q, and %q was kept", space, seen, kept)
		}
	}
}
