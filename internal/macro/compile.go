package macro

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// term is a compiled part of an expression.
type term struct {
	shape

	eval func(*Run) (any, error)
}

func constant(v any) term {
	return term{shape{kind: kindOf(v)}, func(*Run) (any, error) { return v, nil }}
}

// then is a term that passes t's value through f.
func (t term) then(result shape, f func(any) (any, error)) term {
	return term{result, func(r *Run) (any, error) {
		v, err := t.eval(r)
		if err != nil {
			return nil, err
		}
		return f(v)
	}}
}

// both is a term that passes the values of two terms through f.
func both(left, right term, result shape, f func(a, b any) (any, error)) term {
	return term{result, func(r *Run) (any, error) {
		a, err := left.eval(r)
		if err != nil {
			return nil, err
		}
		b, err := right.eval(r)
		if err != nil {
			return nil, err
		}
		return f(a, b)
	}}
}

// scope is what names mean at one place in an expression.
type scope struct {
	*Compiler

	source []rune
	locals []local // in step with Run.locals
	uses   *uses   // of the part that is being compiled
}

type local struct {
	name string
	shape
}

// currentItem is the name of the item that a formula is applied to.
const currentItem = "#"

func (s *scope) with(name string, sh shape) *scope {
	return &scope{s.Compiler, s.source, append(slices.Clip(s.locals), local{name, sh}), s.uses}
}

// with evaluates t with one more local.
func (r *Run) with(v any, t term) (any, error) {
	if err := r.ctx.Err(); err != nil { // nested formulas can take long
		return nil, Outside(err)
	}
	r.locals = append(r.locals, v)
	v, err := t.eval(r)
	r.locals = r.locals[:len(r.locals)-1]
	return v, err
}

func (s *scope) compileNode(node ast.Node) (term, error) {
	switch n := node.(type) {
	case *ast.NilNode:
		return constant(nil), nil
	case *ast.BoolNode:
		return constant(n.Value), nil
	case *ast.StringNode:
		return constant(n.Value), nil
	case *ast.IntegerNode, *ast.FloatNode:
		return s.number(n)
	case *ast.ArrayNode:
		return s.list(n)
	case *ast.IdentifierNode:
		return s.name(n.Value)
	case *ast.PointerNode:
		return s.name(currentItem + n.Name)
	case *ast.ChainNode:
		return s.compile(n.Node)
	case *ast.MemberNode:
		return s.member(n)
	case *ast.UnaryNode:
		return s.unary(n)
	case *ast.BinaryNode:
		return s.binary(n)
	case *ast.ConditionalNode:
		return s.conditional(n)
	case *ast.VariableDeclaratorNode:
		return s.let(n)
	case *ast.BuiltinNode:
		return s.call(n.Name, n.Arguments)
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return s.call(name.Value, n.Arguments)
		}
		return term{}, fmt.Errorf("%s: values have no methods; write it like upper(name)", n)
	case *ast.SliceNode:
		return term{}, fmt.Errorf("%s: use substring, left or right for a part of a text", n)
	}
	return term{}, fmt.Errorf("%s is not possible in an expression", node)
}

// expect compiles a node whose value must be of the wanted kind. What cannot be
// settled now is checked when it runs.
func (s *scope) expect(node ast.Node, wanted Kind, role string) (term, error) {
	if literal, ok := node.(*ast.StringNode); ok && wanted == Time {
		v, err := parseTime(literal.Value)
		return constant(v), err
	}
	t, err := s.compile(node)
	switch {
	case err != nil || t.kind&^wanted == 0:
		return t, err
	case !t.kind.fits(wanted):
		return t, fmt.Errorf("%s must be %s, but %s is %s%s", role, wanted, node, t.kind, advice(t.kind, wanted))
	}
	narrowed := t.shape
	narrowed.kind &= wanted
	return t.then(narrowed, func(v any) (any, error) { return v, checkKind(v, wanted, role) }), nil
}

func checkKind(v any, wanted Kind, role string) error {
	if kindOf(v).fits(wanted) {
		return nil
	}
	return fmt.Errorf("%s must be %s, not %s%s", role, wanted, describe(v), advice(kindOf(v), wanted))
}

func advice(given, wanted Kind) string {
	switch {
	case wanted == Text && given&Scalar != 0:
		return "; convert it with text()"
	case wanted == Number && given == Text:
		return "; convert it with number()"
	case wanted == Time && given == Text:
		return "; convert it with date()"
	case wanted == Bool:
		return "; compare it with something, as in != nil"
	}
	return ""
}

// number reads a literal again from the source, since the parser made a float of
// 1.19 and would take 0x10 for a number.
func (s *scope) number(node ast.Node) (term, error) {
	text := strings.ReplaceAll(string(s.source[node.Location().From:node.Location().To]), "_", "")
	typ := doc.Decimal
	if _, whole := node.(*ast.IntegerNode); whole {
		typ = doc.Integer
		if len(text) > 1 && text[0] == '0' {
			return term{}, fmt.Errorf("%s would lose its leading zero; text goes in quotes", text)
		}
	}
	v, err := doc.Parse(typ, text)
	return constant(FromValue(v)), err
}

func (s *scope) list(n *ast.ArrayNode) (term, error) {
	var item shape
	items := make([]term, len(n.Nodes))
	for i, node := range n.Nodes {
		var err error
		if items[i], err = s.compile(node); err != nil {
			return term{}, err
		}
		item = item.or(items[i].shape)
	}
	return term{listOf(item), func(r *Run) (any, error) { return r.all(items) }}, nil
}

func (r *Run) all(terms []term) (values []any, err error) {
	values = make([]any, len(terms))
	for i, t := range terms {
		if values[i], err = t.eval(r); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s *scope) let(n *ast.VariableDeclaratorNode) (term, error) {
	value, err := s.compile(n.Value)
	if err != nil {
		return term{}, err
	}
	body, err := s.with(n.Name, value.shape).compile(n.Expr)
	return term{body.shape, func(r *Run) (any, error) {
		v, err := value.eval(r)
		if err != nil {
			return nil, err
		}
		return r.with(v, body)
	}}, err
}

func (s *scope) conditional(n *ast.ConditionalNode) (term, error) {
	test, err := s.expect(n.Cond, Bool, "the condition")
	if err != nil {
		return term{}, err
	}
	yes, no, err := s.pair(n.Exp1, n.Exp2)
	return term{yes.or(no.shape), func(r *Run) (any, error) {
		switch v, err := test.eval(r); {
		case err != nil:
			return nil, err
		case v == true:
			return yes.eval(r)
		}
		return no.eval(r)
	}}, err
}

func (s *scope) pair(left, right ast.Node) (a, b term, err error) {
	if a, err = s.compile(left); err == nil {
		b, err = s.compile(right)
	}
	return a, b, err
}

func (s *scope) member(n *ast.MemberNode) (term, error) {
	if t, ok, err := s.documentMember(n); ok {
		return t, err
	}
	owner, err := s.expect(n.Node, List|Record, "what stands before . or [")
	if err != nil {
		return term{}, err
	}
	keys := Text | Number
	switch owner.kind {
	case List:
		if name, ok := n.Property.(*ast.StringNode); ok {
			return term{}, fmt.Errorf("%[1]s is a list; write %[1]s[0].%[2]s or map(%[1]s, .%[2]s)", n.Node, name.Value)
		}
		keys = Number
	case Record:
		keys = Text
	}
	key, err := s.expect(n.Property, keys, "what stands in [ ]")
	if err != nil {
		return term{}, err
	}
	result := owner.itemShape()
	if name, ok := n.Property.(*ast.StringNode); ok && owner.members != nil {
		if result, ok = owner.members[name.Value]; !ok {
			return term{}, spec.Unknown("name", name.Value, slices.Sorted(maps.Keys(owner.members)))
		}
	}
	return term{result, func(r *Run) (any, error) {
		o, err := owner.eval(r)
		if err != nil {
			return nil, err
		}
		k, err := key.eval(r)
		if err != nil {
			return nil, err
		}
		if row, ok := o.(doc.Ref); ok {
			row.Field = spell(k)
			return r.Read(row), nil
		}
		return memberOf(o, k)
	}}, nil
}

// memberOf gives a record's member or a list's item, or nil if there is none.
// Negative positions count from the end.
func memberOf(owner, key any) (any, error) {
	if owner == nil || key == nil {
		return nil, nil
	}
	list, isList := owner.([]any)
	if !isList {
		record, isRecord := owner.(map[string]any)
		if !isRecord {
			return nil, errors.New("only lists and records have members")
		}
		return record[spell(key)], nil
	}
	i, err := asWhole(key)
	if i < 0 {
		i += len(list)
	}
	if err != nil || i < 0 || i >= len(list) {
		return nil, err
	}
	return list[i], nil
}
