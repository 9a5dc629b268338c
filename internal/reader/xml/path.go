package xml

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
)

// path is a compiled XPath.
type path struct {
	source string
	starts []string  // the first step of each relative path in it
	climbs int       // how many levels it goes up before it goes only down, if that is all it does
	exprs  sync.Pool // evaluating changes an expression, so each goroutine needs its own
}

// tokens matches what a path is searched for: literals, to pass over them,
// axes, prefixes, and the function that would add up amounts as floats.
var tokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|[\pL_][\pL\pN_.-]*(?:::?|\s*\()?`)
})

func compile(source string, namespaces map[string]string) (*path, error) {
	var refusal error
	unprefixed := tokens().ReplaceAllStringFunc(source, func(token string) string {
		if strings.Join(strings.Fields(token), "") == "sum(" {
			refusal = errors.New("XPath's sum() is not exact and passes over decimal commas; read the values into a table and add them up in a step")
		}
		if prefix, isPrefix := strings.CutSuffix(token, ":"); isPrefix && !strings.HasSuffix(prefix, ":") && namespaces[prefix] == "" {
			return ""
		}
		return token
	})
	if _, err := xpath.CompileWithNS(unprefixed, namespaces); err != nil {
		return nil, fmt.Errorf("%q is not an XPath such as /order/total or @id: %w", source, err)
	}
	return &path{source, firstSteps(unprefixed), climbs(unprefixed), sync.Pool{New: func() any {
		expr, _ := xpath.CompileWithNS(unprefixed, namespaces) // it compiled above
		return expr
	}}}, refusal
}

var (
	predicate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(?:"[^"]*"|'[^']*'|[^][])*\]`) })
	upAndDown = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(/|(?:\.\./)+)(?:/?@?(?:[\pL_][\pL\pN_.:-]*(?:\(\))?|\*)(?:/|$))+$`)
	})
)

var firstStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|(?:^|[\s(,|=<>+])(?:\./)?(?:[\pL_][\pL\pN_.-]*:)?([\pL_][\pL\pN_.-]*|\*/)`)
})

func firstSteps(source string) (steps []string) {
	for _, match := range firstStep().FindAllStringSubmatch(predicate().ReplaceAllString(source, ""), -1) {
		steps = append(steps, match[1])
	}
	return steps
}

// climbs is 2 for ../../currency, more than any depth for /order/currency, and 0
// for a path that may depend on where exactly it starts.
func climbs(source string) int {
	switch match := upAndDown().FindStringSubmatch(predicate().ReplaceAllString(source, "")); {
	case match == nil:
		return 0
	case match[1] == "/":
		return math.MaxInt
	default:
		return len(match[1]) / len("../")
	}
}

// evaluate returns the nodes that the path finds, or else its one plain result.
// People start a relative path above the root element or below it: both order/item
// and item find the items, and both count(order/item) and count(item) count them.
func (p *path) evaluate(start cursor) (found []cursor, result any) {
	found, result = p.evaluateAt(start)
	if found != nil || start.parent != nil || p.climbs > 0 {
		return found, result
	}
	root := start.child(0)
	if result != nil && (slices.Contains(p.starts, root.Name) || slices.Contains(p.starts, "*/")) {
		return nil, result
	}
	return p.evaluateAt(root)
}

func (p *path) evaluateAt(start cursor) (found []cursor, result any) {
	defer func() {
		if problem := recover(); problem != nil { // how the library reports an argument of the wrong type
			found, result = nil, fmt.Errorf("%v", problem)
		}
	}()
	expr := p.exprs.Get().(*xpath.Expr)
	result = expr.Evaluate(new(start))
	if nodes, isNodes := result.(*xpath.NodeIterator); isNodes {
		for result = nil; nodes.MoveNext(); {
			found = append(found, *nodes.Current().(*cursor))
		}
	}
	p.exprs.Put(expr)
	return found, result
}

func (p *path) Rows(r record) []record {
	found, _ := p.evaluate(r.cursor)
	rows, shared := make([]record, len(found)), map[outward][]locale.Datum{}
	for i, c := range found {
		rows[i] = record{cursor: c, shared: shared}
	}
	return rows
}

// Values spares each row of a table the search through all the others for ../currency.
func (p *path) Values(r record) []locale.Datum {
	if p.climbs == 0 || r.shared == nil {
		return dataOf(p.evaluate(r.cursor))
	}
	top := &r.cursor
	for up := 0; up < p.climbs && top.parent != nil; up++ {
		top = top.parent
	}
	key := outward{p, top.node}
	if r.shared[key] == nil {
		r.shared[key] = dataOf(p.evaluate(r.cursor))
	}
	return r.shared[key]
}

func dataOf(found []cursor, result any) []locale.Datum {
	switch result := result.(type) {
	case string:
		return []locale.Datum{{Text: strings.TrimSpace(result)}}
	case bool:
		return []locale.Datum{{Text: strconv.FormatBool(result), Exact: doc.BoolValue(result)}}
	case float64:
		text := strconv.FormatFloat(result, 'g', 15, 64)
		exact, err := doc.Parse(doc.Decimal, text)
		return []locale.Datum{{Text: text, Exact: exact, Broken: err != nil}}
	case error:
		return []locale.Datum{{Text: result.Error(), Broken: true}}
	}
	data := make([]locale.Datum, len(found))
	for i, c := range found {
		// The texts of several elements would run together, 1 and 9 to 19.
		if data[i].Text = strings.TrimSpace(c.value()); data[i].Text != "" && c.isStructure() {
			data[i] = locale.Datum{Text: "<" + c.Name + ">…", Broken: true}
		}
	}
	return data
}

func (n *node) isStructure() bool {
	if len(n.Children) == 1 {
		return n.Children[0].isStructure()
	}
	return len(n.Children) > 1 && !slices.ContainsFunc(n.Children, (*node).isText)
}

func (p *path) Describe(record) string { return p.source }
