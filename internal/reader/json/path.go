package json

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
	jsonspec "github.com/theory/jsonpath/spec"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
)

// path is a JSONPath that starts at the record, or with $$ at the file.
type path struct {
	source   string
	query    *jsonpath.Path
	fromRoot bool
	singular bool
}

func compile(source string) (*path, error) {
	p := &path{source: source, fromRoot: strings.HasPrefix(source, "$$")}
	if p.fromRoot {
		source = source[1:]
	}
	var err error
	if p.query, err = jsonpath.Parse(source); err != nil {
		return p, fmt.Errorf("%q is not a JSONPath such as $.total or $['Order no.']: %s", p.source, strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	p.singular = p.query.Query().Singular() != nil
	return p, nil
}

func (p *path) startsWithName() bool {
	segments := p.query.Query().Segments()
	if p.fromRoot || len(segments) == 0 || segments[0].IsDescendant() {
		return false
	}
	_, isName := segments[0].Selectors()[0].(jsonspec.Name)
	return isName
}

// locate returns what a query finds, in a fixed order. Where that is one list,
// as $.items in place of $.items[*] gives, it returns its elements.
func locate(query *jsonpath.Path, start any) []*jsonspec.LocatedNode {
	found := query.SelectLocated(start)
	if len(found) == 1 && query.Query().Singular() != nil {
		if list, isList := found[0].Node.([]any); isList {
			elements := make([]*jsonspec.LocatedNode, len(list))
			for i, element := range list {
				elements[i] = &jsonspec.LocatedNode{Node: element, Path: append(slices.Clip(found[0].Path), jsonspec.Index(i))}
			}
			return elements
		}
	}
	found.Sort()
	return found
}

func (p *path) find(r record) []any {
	start := r.value
	if p.fromRoot {
		start = r.Root
	}
	if !p.singular {
		return slices.Collect(jsonpath.LocatedNodeList(locate(p.query, start)).Nodes())
	}
	found := p.query.Select(start)
	if len(found) == 1 {
		if list, isList := found[0].([]any); isList {
			return list
		}
	}
	return found
}

func (p *path) Rows(r record) []record {
	found := p.find(r)
	rows, shared := make([]record, len(found)), map[*path][]locale.Datum{}
	for i, value := range found {
		rows[i] = record{Root: r.Root, value: value, shared: shared}
	}
	return rows
}

func (p *path) Values(r record) []locale.Datum {
	if !p.fromRoot || r.shared == nil {
		return dataOf(p.find(r))
	}
	if r.shared[p] == nil {
		r.shared[p] = dataOf(p.find(r))
	}
	return r.shared[p]
}

func dataOf(found []any) []locale.Datum {
	data := make([]locale.Datum, len(found))
	for i, value := range found {
		switch value := value.(type) {
		case string:
			data[i] = locale.Datum{Text: strings.TrimSpace(value)}
		case json.Number:
			exact, err := doc.Parse(doc.Decimal, string(value))
			data[i] = locale.Datum{Text: string(value), Exact: exact, Broken: err != nil}
		case bool:
			data[i] = locale.Datum{Text: strconv.FormatBool(value), Exact: doc.BoolValue(value)}
		case map[string]any:
			data[i] = locale.Datum{Text: "{…}", Broken: true}
		case []any:
			data[i] = locale.Datum{Text: "[…]", Broken: true}
		}
	}
	return data
}

func (p *path) Describe(record) string { return p.source }
