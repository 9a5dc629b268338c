// Package xml reads fields from XML files by XPath.
package xml

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"rohrpost/internal/budget"
	"rohrpost/internal/charset"
	"rohrpost/internal/component"
	"rohrpost/internal/mapping"
	"rohrpost/internal/media"
	"rohrpost/internal/xmlin"
)

// Kind declares the reader.
var Kind = component.Declare(component.About{
	Name: "xml",
	Doc: "Reads fields and tables from an XML file by XPath 1.0. Names match in any namespace and under any prefix, " +
		"unless `namespaces` binds the prefix. Relative paths start at the record, or at the row within a table.",
	Example: `fields: {number: /order/@no, total: /order/sum, ordered: /order/date}
tables:
  lines: {rows: /order/item, fields: {sku: "@sku", quantity: qty}}`,
}, build)

// Config is the reader's settings.
type Config struct {
	mapping.TreeConfig

	Namespaces map[string]string `yaml:"namespaces" doc:"Prefixes that are to match one namespace only, with its URI."`
	Encoding   charset.Encoding  `yaml:"encoding" doc:"The encoding of a file that declares none and has no byte-order mark, if it is not UTF-8."`
}

func build(config Config, env component.Env) (component.Reader, error) {
	t := &tree{cut: config.Records, namespaces: config.Namespaces, options: xmlin.Options{Depth: env.Limits.Depth, Encoding: config.Encoding.Codec()}}
	var err error
	if t.cut != "" {
		t.records, err = compile(t.cut, t.namespaces)
	}
	return mapping.NewTree(config.TreeConfig, env, mapping.Traits{Media: []string{media.XML}, Extensions: []string{".xml"}}, t, err)
}

type tree struct {
	cut        string
	records    *path
	namespaces map[string]string
	options    xmlin.Options
}

func (t *tree) Compile(source string) (mapping.Path[record], error) {
	return compile(source, t.namespaces)
}

func (t *tree) Parse(file *io.SectionReader, memory *budget.Memory) (record, error) {
	root, err := parse(xmlin.NewDecoder(file, t.options), memory)
	if errors.Is(err, xmlin.ErrEncoding) {
		err = fmt.Errorf(`%w; set "encoding" to the one it was saved in`, err)
	}
	return record{Root: root}, err
}

func (t *tree) Cut(r record) iter.Seq[record] {
	whole := record{Root: r.Root}.revived()
	if t.records == nil {
		return slices.Values([]record{whole})
	}
	return cutOut(t.records.Rows(whole), t.cut)
}

func (t *tree) Revive(r record) (record, bool) { return r.revived(), r.Cut == t.cut }
