package cli

import (
	"strings"
	"testing"
)

func TestATableStaysAlignedAndPlain(t *testing.T) {
	var out strings.Builder
	table := newTable(&out, "")
	table.row("a", "long name", "why")
	table.row("b", "x", "")
	table.row("c", "y\x1b\n", "because")
	table.flush()
	if want := "a  long name  why\nb  x\nc  y          because\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}
