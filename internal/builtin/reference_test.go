package builtin_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rohrpost/internal/builtin"
	"rohrpost/internal/config"
)

var update = flag.Bool("update", false, "write the generated pages")

func TestReferenceIsCurrent(t *testing.T) {
	for name, page := range config.Reference(builtin.Components(nil)) {
		want := "<!-- Generated from the declarations by `make docs`. -->\n" + page
		path := filepath.Join("..", "..", "docs", "reference", name+".md")
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(path)
		if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
			t.Errorf("%s is out of date; run `make docs` (%v):\n%s", name, err, diff)
		}
	}
}
