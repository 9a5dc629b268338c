package macro

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// Function is the one declaration of a function of the library. Type checks,
// the reference page and the declarations for scripts all come from it.
type Function struct {
	// Signature reads like "padLeft(value, width: whole, fill?: text): text". A
	// parameter with no type is of the type that it is named after.
	Signature string
	Doc       string
	// Example is an expression, and Gives the spelling of its value. A test runs it.
	Example, Gives string

	// Name, Params and Result are taken from the signature.
	Name   string
	Params []Param
	Result string

	// takesEmpty has run called even if a required argument is empty. Otherwise
	// the result is empty too, or false.
	takesEmpty bool
	varies     bool // no two calls give the same
	run        func(*Run, args) (any, error)
}

// Param is a parameter of a function.
type Param struct {
	Name, Type string
	Optional   bool
}

// Topic is the functions about one subject.
type Topic struct {
	Title     string
	Functions []*Function
}

// typeKinds are the types of signatures. Three more are only for results: "same"
// is the type of the first argument, "item" that of its items, and "mapped" a
// list of what the formula gives.
var typeKinds = map[string]Kind{
	"text": Text, "pattern": Text, "number": Number, "whole": Number, "bool": Bool, "date": Time,
	"value": Scalar, "list": List, "texts": List, "files": List, "formula": Formula, "test": Formula, "any": Any,
}

// Library returns all functions by topic.
var Library = sync.OnceValue(func() []Topic {
	topics := []Topic{
		{"Text", textFunctions()}, {"Regular expressions", patternFunctions()}, {"Numbers", numberFunctions()},
		{"Dates", dateFunctions()}, {"Rows and lists", listFunctions()}, {"Files and counters", documentFunctions()},
		{"Check digits", checkFunctions()},
	}
	for _, topic := range topics {
		for _, f := range topic.Functions {
			f.readSignature()
		}
	}
	return topics
})

// Functions returns all functions by name.
var Functions = sync.OnceValue(func() map[string]*Function {
	byName := map[string]*Function{}
	for _, topic := range Library() {
		for _, f := range topic.Functions {
			byName[f.Name] = f
		}
	}
	return byName
})

func (f *Function) readSignature() {
	var params string
	f.Name, params, _ = strings.Cut(f.Signature, "(")
	params, f.Result, _ = strings.Cut(params, "): ")
	for param := range strings.FieldsFuncSeq(params, func(r rune) bool { return r == ',' }) {
		var p Param
		p.Name, p.Type, _ = strings.Cut(strings.TrimSpace(param), ": ")
		if p.Name, p.Optional = strings.CutSuffix(p.Name, "?"); p.Type == "" {
			p.Type = p.Name
		}
		f.Params = append(f.Params, p)
	}
}

func (f *Function) checkCount(given int) error {
	if given > len(f.Params) || given < len(f.Params) && !f.Params[given].Optional {
		return fmt.Errorf("wrong number of arguments; write %s", f.Signature)
	}
	return nil
}

func (f *Function) role(p Param) string { return fmt.Sprintf("the %s of %s", p.Name, f.Name) }

// Call calls a function with arguments that nothing has checked yet. ISO text
// passes for a date.
func (r *Run) Call(f *Function, values []any) (any, error) {
	if err := f.checkCount(len(values)); err != nil {
		return nil, err
	}
	for i, v := range values {
		p := f.Params[i]
		var err error
		switch text, isText := v.(string); {
		case isText && p.Type == "pattern":
			values[i], err = compilePattern(text)
		case isText && p.Type == "date":
			values[i], err = parseTime(text)
		case !kindOf(v).fits(typeKinds[p.Type]):
			err = checkKind(v, typeKinds[p.Type], f.role(p))
		}
		if err != nil {
			return nil, err
		}
	}
	return r.apply(f, values)
}

func (r *Run) apply(f *Function, values []any) (result any, err error) {
	for i, v := range values {
		p := f.Params[i]
		switch {
		case v == nil && !p.Optional && !f.takesEmpty && f.Result == "bool":
			return false, nil
		case v == nil && !p.Optional && !f.takesEmpty:
			return nil, nil
		case v != nil && p.Type == "whole":
			if values[i], err = asWhole(v); err != nil {
				return nil, fmt.Errorf("%s: %w", f.role(p), err)
			}
		}
	}
	if result, err = f.run(r, values); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return result, nil
}

func (s *scope) call(name string, nodes []ast.Node) (term, error) {
	f, ok := Functions()[name]
	if !ok {
		return term{}, spec.Unknown("function", name, slices.Sorted(maps.Keys(Functions())))
	}
	s.uses.varies = s.uses.varies || f.varies
	err := f.checkCount(len(nodes))
	terms := make([]term, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		switch p := f.Params[i]; p.Type {
		case "pattern":
			terms[i], err = s.pattern(nodes[i], f.role(p))
		case "formula":
			terms[i], err = s.formula(nodes[i], terms[0].itemShape(), f.formulaKind(), f.role(p))
		case "test":
			terms[i], err = s.formula(nodes[i], terms[0].itemShape(), Bool, f.role(p))
		default:
			terms[i], err = s.expect(nodes[i], typeKinds[p.Type], f.role(p))
		}
	}
	if err != nil {
		return term{}, err
	}
	return term{f.resultShape(terms), func(r *Run) (any, error) {
		values, err := r.all(terms)
		if err != nil {
			return nil, err
		}
		return r.apply(f, values)
	}}, nil
}

// formulaKind is what f's formula has to give: numbers, if f makes a number of them.
func (f *Function) formulaKind() Kind {
	if f.Result == "number" {
		return Number
	}
	return Any
}

// formula compiles a term whose value is an [Each], and whose shape is that of
// what the Each gives.
func (s *scope) formula(node ast.Node, item shape, wanted Kind, role string) (term, error) {
	if predicate, ok := node.(*ast.PredicateNode); ok {
		node = predicate.Node
	}
	body, err := s.with(currentItem, item).expect(node, wanted, role)
	return term{body.shape, func(r *Run) (any, error) {
		return Each(func(item any) (any, error) { return r.with(item, body) }), nil
	}}, err
}

func (f *Function) resultShape(args []term) shape {
	switch f.Result {
	case "same":
		return args[0].shape
	case "item":
		return args[0].itemShape()
	case "mapped":
		return listOf(args[1].shape)
	case "texts":
		return listOf(shape{kind: Text})
	case "files":
		return facts()["files"].shape
	}
	return shape{kind: typeKinds[f.Result]}
}

// args are a call's arguments, checked against the signature. One that is empty
// or left out reads as the zero value.
type args []any

func arg[T any](a args, i int) (v T) {
	if i < len(a) {
		v, _ = a[i].(T)
	}
	return v
}

func (a args) given(i int) bool             { return i < len(a) && a[i] != nil }
func (a args) text(i int) string            { return spell(arg[any](a, i)) }
func (a args) whole(i int) int              { return arg[int](a, i) }
func (a args) date(i int) doc.Value         { return arg[doc.Value](a, i) }
func (a args) list(i int) []any             { return arg[[]any](a, i) }
func (a args) pattern(i int) *regexp.Regexp { return arg[*regexp.Regexp](a, i) }

// pure adapts a function that needs no document and cannot fail.
func pure[T any](f func(args) T) func(*Run, args) (any, error) {
	return func(_ *Run, a args) (any, error) { return f(a), nil }
}

// ofText adapts a function of one text.
func ofText[T any](f func(string) T) func(*Run, args) (any, error) {
	return pure(func(a args) T { return f(a.text(0)) })
}
