package script

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
)

// A script's memory is watched as it grows, but "x".repeat(n) or new Array(n).fill(0)
// takes it in one step that no interrupt reaches, and n may well come from the
// document. So the sizes that such built-ins are given pass through a check first.

// The checks are called like operators, with the size and what it is about.
const (
	sizeOfBytes   = "size of bytes"
	sizeOfNumbers = "size of numbers"
	sizeOfArray   = "size of array"
)

// itemSizes is the memory that each item takes.
var itemSizes = map[string]int{sizeOfBytes: 1, sizeOfNumbers: 8, sizeOfArray: 64}

func checkSize(callee ast.Expression, arguments []ast.Expression) {
	if len(arguments) == 0 {
		return
	}
	if _, spread := arguments[0].(*ast.SpreadElement); spread {
		return
	}
	var name string
	var owner ast.Expression
	switch callee := callee.(type) {
	case *ast.Identifier:
		name = callee.Name.String()
	case *ast.DotExpression:
		name, owner = "."+callee.Identifier.Name.String(), callee.Left
	}
	switch size := arguments[0]; {
	case name == ".repeat" && repeatable(owner):
		arguments[0] = operatorCall(size, sizeOfBytes, size, owner)
	case name == ".repeat", name == ".padStart", name == ".padEnd", name == "ArrayBuffer", name == "Uint8Array":
		arguments[0] = operatorCall(size, sizeOfBytes, size)
	case name == "Array" && len(arguments) == 1, name == ".from" && isNamed(owner, "Array"):
		arguments[0] = operatorCall(size, sizeOfArray, size)
	case isTypedArray(name):
		arguments[0] = operatorCall(size, sizeOfNumbers, size)
	}
}

func isNamed(e ast.Expression, name string) bool {
	identifier, ok := e.(*ast.Identifier)
	return ok && identifier.Name.String() == name
}

func isTypedArray(name string) bool {
	return strings.HasSuffix(name, "Array") && slices.ContainsFunc([]string{"Int", "Uint", "Float", "BigInt", "BigUint"},
		func(kind string) bool { return strings.HasPrefix(name, kind) })
}

// checkLength sees to list.length = n.
func checkLength(e *ast.AssignExpression) {
	if target, ok := e.Left.(*ast.DotExpression); ok && target.Identifier.Name == "length" && repeatable(target.Left) {
		e.Right = operatorCall(e.Right, sizeOfArray, e.Right, target.Left)
	}
}

// sizeCheck returns a function that hands its first argument back, unless that is
// more than the script's memory has room for. It is nil for any other name.
func (r *run) sizeCheck(name string) goja.Value {
	if itemSizes[name] == 0 {
		return nil
	}
	return r.function(func(c call) any {
		size, owner, each := c.Argument(0), c.Argument(1), itemSizes[name]
		count := size
		switch {
		case name == sizeOfBytes && goja.IsString(owner):
			each = len(owner.String())
		case name == sizeOfArray && (goja.IsString(size) || len(c.Arguments) > 1 && !isArray(owner)):
			return size // the characters of a text, or the length of something else
		case isClass(size, "Object"):
			count = member(size, "length") // as in Array.from({length: n})
		}
		if count != nil && (goja.IsNumber(count) || goja.IsString(count)) && count.ToFloat()*float64(each) > float64(r.grants.Memory) {
			r.throwf(`a length of %s takes more than %s; the setting is the script's "memory"`, count, r.grants.Memory)
		}
		return size
	})
}
