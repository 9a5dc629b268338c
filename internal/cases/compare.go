package cases

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// Compare returns each way in which the documents are not as the case expects.
func (c Case) Compare(documents []doc.View) (differences []string) {
	if len(documents) != len(c.Expect) {
		differences = append(differences, fmt.Sprintf("want %d documents, got %d", len(c.Expect), len(documents)))
	}
	for i, d := range documents[:min(len(documents), len(c.Expect))] {
		var diff comparison
		if len(c.Expect) > 1 {
			diff.prefix = fmt.Sprintf("document %d: ", i+1)
		}
		diff.document(c.Expect[i], d)
		differences = append(differences, diff.found...)
	}
	return differences
}

type comparison struct {
	prefix string
	found  []string
}

func (c *comparison) note(format string, args ...any) {
	c.found = append(c.found, c.prefix+fmt.Sprintf(format, args...))
}

func (c *comparison) document(want Expectation, got doc.View) {
	switch {
	case want.State == "" && got.State == doc.Failed:
		c.note("it failed: %s", got.Reason)
		return
	case want.State != "" && want.State != string(got.State):
		c.note("state: want %s, got %s", want.State, strings.TrimSuffix(string(got.State)+": "+got.Reason, ": "))
	case !strings.Contains(got.Reason, want.Reason):
		c.note("reason: want %q in %q", want.Reason, got.Reason)
	}
	c.text("scenario", want.Scenario, got.Scenario)
	c.text("catalog", want.Catalog, got.Catalog)
	c.values("", want.Fields, got.Fields)
	for name, rows := range want.Tables.All() {
		c.table(name, rows, got.Tables)
	}
	var codes []string
	for _, f := range got.Findings {
		if f.Level != doc.Info {
			codes = append(codes, f.Code)
		}
	}
	c.set("findings", want.Findings, codes)
	c.set("doubtful", want.Doubtful, got.Doubtful)
	for _, name := range want.Files {
		if !slices.ContainsFunc(got.Files, func(f doc.FileView) bool { return f.Name == name }) {
			c.note("files: there is no %s", name)
		}
	}
}

func (c *comparison) text(what, want, got string) {
	if want != "" && want != got {
		c.note("%s: want %s, got %s", what, want, got)
	}
}

func (c *comparison) set(what string, want, got []string) {
	sorted := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	if want != nil && !slices.Equal(sorted(want), sorted(got)) {
		c.note("%s: want %v, got %v", what, sorted(want), sorted(got))
	}
}

func (c *comparison) table(name string, want []spec.Map[string], tables doc.Object[doc.TableView]) {
	got, err := member(tables, "table", name)
	switch {
	case err != nil:
		c.note("%v", err)
	case len(got) != len(want):
		c.note("%s: want %d rows, got %d", name, len(want), len(got))
	default:
		for i, row := range want {
			c.values(name+"["+strconv.Itoa(i+1)+"].", row, got[i])
		}
	}
}

func (c *comparison) values(prefix string, want spec.Map[string], values doc.Object[doc.Value]) {
	for name, text := range want.All() {
		got, err := member(values, "field", name)
		if err != nil {
			c.note("%s%v", prefix, err)
			continue
		}
		if wanted, err := doc.Parse(got.Type(), text); text != got.String() && (err != nil || !wanted.Equal(got)) {
			c.note("%s%s: want %q, got %q", prefix, name, text, got.String())
		}
	}
}

func member[T any](object doc.Object[T], what, name string) (value T, err error) {
	var names []string
	for _, m := range object {
		if names = append(names, m.Name); m.Name == name {
			return m.Value, nil
		}
	}
	return value, spec.Unknown(what, name, names)
}
