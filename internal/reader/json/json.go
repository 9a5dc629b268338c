// Package json reads fields from JSON files by JSONPath.
package json

import (
	"iter"
	"slices"

	"github.com/theory/jsonpath"

	"rohrpost/internal/charset"
	"rohrpost/internal/component"
	"rohrpost/internal/mapping"
	"rohrpost/internal/media"
)

// Kind declares the reader.
var Kind = component.Declare(component.About{
	Name: "json",
	Doc: "Reads fields and tables from a JSON file by JSONPath. `$` is the record, or the row within a table; `$$` is the whole file. " +
		"Numbers are taken exactly as they stand, and strings are read as people write numbers and dates.",
	Example: `file: "*.json"
fields: {number: $.no, total: $.sum, ordered: $.date}
tables:
  lines: {rows: "$.items[*]", fields: {sku: $.sku, quantity: $.qty}}`,
}, build)

// Config is the reader's settings.
type Config struct {
	mapping.TreeConfig

	Encoding charset.Encoding `yaml:"encoding" doc:"The encoding of a file without a byte-order mark, if it is not UTF-8."`
}

func build(config Config, env component.Env) (component.Reader, error) {
	t := &tree{cut: config.Records, encoding: config.Encoding, depth: env.Limits.Depth, byName: true}
	var err error
	if t.cut != "" {
		t.records, err = compile(t.cut)
	}
	traits := mapping.Traits{Media: []string{media.JSON}, Extensions: []string{".json", ".jsonl", ".ndjson"}}
	return mapping.NewTree(config.TreeConfig, env, traits, t, err)
}

type tree struct {
	cut      string
	records  *path
	encoding charset.Encoding
	depth    int
	// byName is set while all paths start with a member's name. They can find
	// nothing in a file that is a list, so its elements must be the records.
	byName bool
}

func (t *tree) Compile(source string) (mapping.Path[record], error) {
	p, err := compile(source)
	t.byName = t.byName && err == nil && p.startsWithName()
	return p, err
}

func (t *tree) Cut(r record) iter.Seq[record] {
	if t.records != nil {
		return cutOut(r.Root, locate(t.records.query, r.Root), t.cut)
	}
	if _, isList := r.Root.([]any); isList && t.byName {
		return cutOut(r.Root, locate(jsonpath.MustParse("$"), r.Root), t.cut)
	}
	return slices.Values([]record{{Root: r.Root, value: r.Root}})
}

func (t *tree) Revive(r record) (record, bool) {
	return r.revived(), r.Cut == t.cut && (t.cut != "" || t.byName)
}
