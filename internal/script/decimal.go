package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/token"
	"github.com/shopspring/decimal"

	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
)

// JavaScript has no decimals and no way to overload an operator: a + b would join
// two objects as text, a === b compare their identity, and null + 1 give 1. So
// each operator in a script is rewritten into a call that treats decimals and
// null as expressions do. What that does not reach, such as Math.round, throws
// when it tries to make a float of a decimal.

// exact is what stands behind a decimal object.
type exact struct {
	readOnly

	n decimal.Decimal
}

func (r *run) decimalOf(v goja.Value) (decimal.Decimal, bool) {
	object, ok := v.(*goja.Object)
	if !ok || r.decimals == nil || object.Prototype() != r.decimals {
		return decimal.Zero, false
	}
	e, ok := object.Export().(exact)
	return e.n, ok
}

func (r *run) newDecimal(c call) any {
	v, err := r.value(c.Argument(0), "decimal()").As(doc.Decimal)
	r.check(err)
	return macro.FromValue(v)
}

func (r *run) decimalPrototype() *goja.Object {
	if r.decimals != nil {
		return r.decimals
	}
	spell := func(c call) any { return r.value(c.This, "this").String() }
	r.decimals = r.vm.NewObject()
	r.check(r.decimals.Set("toString", r.function(spell)))
	r.check(r.decimals.Set("toJSON", r.function(spell)))
	r.check(r.decimals.Set("toFixed", r.function(func(c call) any {
		rounded := r.callLibrary(macro.Functions()["round"], call{Arguments: []goja.Value{c.This, c.Argument(0)}})
		return r.toJS(rounded).String()
	})))
	r.check(r.decimals.SetSymbol(goja.SymToPrimitive, r.function(func(c call) any {
		if c.Argument(0).String() != "string" {
			r.throwf("the decimal %s would become a float here; use + - * / and round(), abs(), min(), max() or sortBy()", spell(c))
		}
		return spell(c)
	})))
	return r.decimals
}

// operatorPrefix begins the global name of an operator, which no script can write.
const operatorPrefix = "operator "

const negation = "-x"

var (
	arithmetic  = []token.Token{token.PLUS, token.MINUS, token.MULTIPLY, token.SLASH, token.REMAINDER}
	comparisons = []token.Token{
		token.LESS, token.LESS_OR_EQUAL, token.GREATER, token.GREATER_OR_EQUAL,
		token.EQUAL, token.NOT_EQUAL, token.STRICT_EQUAL, token.STRICT_NOT_EQUAL,
	}
)

// operators holds, for each operator, a program that makes its function. That
// asks Go only about objects and null, and leaves the rest to JavaScript.
var operators = sync.OnceValue(func() map[string]*goja.Program {
	const form = `ours => (a, b) => {
		if (typeof a === "object" || typeof b === "object") {
			const result = ours(a, b);
			if (result !== undefined) return result;
		}
		return %s;
	}`
	programs := map[string]*goja.Program{negation: goja.MustCompile("", fmt.Sprintf(form, "-a"), true)}
	for _, t := range slices.Concat(arithmetic, comparisons) {
		programs[t.String()] = goja.MustCompile("", fmt.Sprintf(form, "a "+t.String()+" b"), true)
	}
	return programs
})

func (r *run) operator(name string) goja.Value {
	if operators()[name] == nil {
		return r.sizeCheck(name)
	}
	maker, err := r.vm.RunProgram(operators()[name])
	r.check(err)
	bind, _ := goja.AssertFunction(maker)
	f, err := bind(goja.Undefined(), r.function(func(c call) any {
		if name == negation {
			return r.apply("-", r.vm.ToValue(0), c.Argument(0))
		}
		return r.apply(name, c.Argument(0), c.Argument(1))
	}))
	r.check(err)
	// As the global object's own, it is found faster from now on.
	r.check(r.vm.GlobalObject().DefineDataProperty(operatorPrefix+name, f, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	return f
}

var looksLikeNumber = regexp.MustCompile(`^\s*[-+]?[\d.,']*\d\s*$`)

// apply gives undefined where JavaScript's own operator is right.
func (r *run) apply(operator string, a, b goja.Value) any {
	_, leftDecimal := r.decimalOf(a)
	_, rightDecimal := r.decimalOf(b)
	hasDecimal, hasNull := leftDecimal || rightDecimal, goja.IsNull(a) || goja.IsNull(b)
	equality := operator[0] == '=' || operator[0] == '!'
	var result any
	var err error
	switch {
	case operator != "+" && (isDate(a) && goja.IsString(b) || goja.IsString(a) && isDate(b)):
		err = fmt.Errorf("%s has text and a Date; dates are ISO text, so use today(), date() or daysBetween()", operator)
	case !hasDecimal && !hasNull, equality && (absent(a) || absent(b)):
		return goja.Undefined()
	case operator == "+" && (goja.IsString(a) || goja.IsString(b)):
		return r.join(a, b, hasDecimal)
	case equality:
		result, err = macro.Equal(r.single(a), r.single(b))
		result = result == (operator[0] == '=')
	case operator[0] == '<' || operator[0] == '>':
		result, err = macro.Ordered(operator, r.single(a), r.single(b))
	case goja.IsUndefined(a) || goja.IsUndefined(b):
		err = fmt.Errorf("cannot apply %s to undefined", operator)
	default:
		result, err = macro.Calculate(operator, r.single(a), r.single(b))
	}
	r.check(err)
	return result
}

func (r *run) join(a, b goja.Value, hasDecimal bool) string {
	var joined strings.Builder
	for _, v := range []goja.Value{a, b} {
		if hasDecimal && goja.IsString(v) && looksLikeNumber.MatchString(v.String()) {
			r.throwf("+ has a decimal and the text %q; add with number(text), or join with `${a}${b}`", v)
		}
		if !goja.IsNull(v) {
			joined.WriteString(v.String())
		}
	}
	return joined.String()
}
