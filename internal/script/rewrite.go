package script

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// A script's tree is rewritten before it is compiled: each operator becomes a call
// (see decimal.go), and each size that it asks for is checked (see sizes.go).

func rewrite(program *ast.Program) { rewriteWithin(reflect.ValueOf(program.Body)) }

// rewriteWithin walks by reflection, since goja has no visitor for its tree.
func rewriteWithin(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		rewriteWithin(v.Elem())
	case reflect.Interface:
		rewriteWithin(v.Elem())
		if e, ok := reflect.TypeAssert[ast.Expression](v); ok {
			v.Set(reflect.ValueOf(rewritten(e)))
		}
	case reflect.Slice:
		for i := range v.Len() {
			rewriteWithin(v.Index(i))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "DeclarationList" { // which repeats what is in the body
				rewriteWithin(value)
			}
		}
	default:
	}
}

func rewritten(e ast.Expression) ast.Expression {
	switch e := e.(type) {
	case *ast.BinaryExpression:
		if slices.Contains(arithmetic, e.Operator) || slices.Contains(comparisons, e.Operator) {
			return operatorCall(e, e.Operator.String(), e.Left, e.Right)
		}
	case *ast.UnaryExpression:
		if _, literal := e.Operand.(*ast.NumberLiteral); e.Operator == token.MINUS && !literal {
			return operatorCall(e, negation, e.Operand)
		}
	case *ast.CallExpression:
		checkSize(e.Callee, e.ArgumentList)
	case *ast.NewExpression:
		checkSize(e.Callee, e.ArgumentList)
	case *ast.AssignExpression:
		checkLength(e)
		if slices.Contains(arithmetic, e.Operator) && repeatable(e.Left) {
			return &ast.AssignExpression{Operator: token.ASSIGN, Left: e.Left, Right: operatorCall(e, e.Operator.String(), e.Left, e.Right)}
		}
	}
	return e
}

// repeatable reports whether evaluating e twice does no more than once.
func repeatable(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.Identifier, *ast.ThisExpression, *ast.NumberLiteral, *ast.StringLiteral:
		return true
	case *ast.DotExpression:
		return repeatable(e.Left)
	case *ast.BracketExpression:
		return repeatable(e.Left) && repeatable(e.Member)
	case *ast.CallExpression:
		callee, named := e.Callee.(*ast.Identifier)
		return named && strings.HasPrefix(callee.Name.String(), operatorPrefix) &&
			!slices.ContainsFunc(e.ArgumentList, func(operand ast.Expression) bool { return !repeatable(operand) })
	}
	return false
}

func operatorCall(at ast.Node, operator string, operands ...ast.Expression) ast.Expression {
	return &ast.CallExpression{
		Callee:       &ast.Identifier{Name: unistring.String(operatorPrefix + operator), Idx: at.Idx0()},
		ArgumentList: operands, LeftParenthesis: at.Idx0(), RightParenthesis: at.Idx1() - 1,
	}
}
