// Package macro compiles the expressions and templates of a configuration, and
// holds the one library of functions that they share with scripts.
//
// The syntax is that of expr-lang, whose parser is used. Its evaluator is not,
// even with operators overloaded for decimals: it makes floats of literals and of
// 1 / 3, lets whole numbers overflow, fails on nil + 1 and on nil > 0, has built-in
// sums and roundings that know no decimals, and cannot tell which cells a value
// was made of, by which doubt is passed on.
//
// All that is compiled here is safe for concurrent use.
package macro

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
)

// Counters hands out running numbers.
type Counters interface {
	Next(ctx context.Context, name string) (int64, error)
}

// Compiler compiles expressions for documents in some catalogs.
type Compiler struct {
	catalogs doc.Catalogs
	counters Counters
	locale   string
	table    string
}

// New returns a compiler that knows the fields and tables of the catalogs.
func New(catalogs doc.Catalogs, counters Counters) *Compiler {
	return &Compiler{catalogs: catalogs, counters: counters}
}

// For returns the compiler for a component's expressions and templates.
func For(env component.Env) *Compiler { return New(env.Catalogs, env.Memory).WithLocale(env.Locale) }

// WithLocale returns a compiler whose functions read what people wrote in a
// locale such as "de". Without one they refuse what is ambiguous.
func (c *Compiler) WithLocale(locale string) *Compiler {
	with := *c
	with.locale = locale
	return &with
}

// ForRows returns a compiler for expressions about one row of a table, in which
// its columns are names too. The table "" stands for the header.
func (c *Compiler) ForRows(table string) *Compiler {
	with := *c
	with.table = table
	return &with
}

// Expr is an expression that gives a single value.
type Expr struct {
	compiler *Compiler
	source   string
	root     term
	reason   i18n.Message
}

// Expr compiles an expression.
func (c *Compiler) Expr(src string) (*Expr, error) { return c.compile(src, Scalar) }

// ExprFor compiles an expression for a header field, or for a column after
// [Compiler.ForRows], and refuses one whose value could never be put there.
func (c *Compiler) ExprFor(field, src string) (*Expr, error) {
	err := c.catalogs.CheckField(field)
	if c.table != "" {
		err = c.catalogs.CheckColumn(c.table, field)
	}
	if err != nil {
		return nil, err
	}
	e, err := c.Expr(src)
	if err != nil && !strings.ContainsAny(src, `()[]{}"'+*?`) && src != "" {
		return nil, fmt.Errorf(`%w (fixed text needs quotes of its own: '"%s"')`, err, src)
	} else if err != nil {
		return nil, err
	}
	// Anything can be spelled as text, and text is parsed when it is put.
	wanted, _ := c.declared(c.table, field)
	if wanted.kind&Text == 0 && !e.root.kind.fits(wanted.kind|Text) {
		return nil, fmt.Errorf("%s is %s, but %s gives %s", field, wanted.kind, src, e.root.kind)
	}
	return e, nil
}

func (c *Compiler) compile(src string, wanted Kind) (*Expr, error) {
	if src = strings.TrimSpace(src); src == "" {
		return nil, errors.New("the expression is empty")
	}
	tree, err := parser.Parse(src)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, syntaxError(src, syntax)
	} else if err != nil {
		return nil, err
	}
	root, err := (&scope{Compiler: c, source: []rune(src), uses: new(nothing)}).expect(tree.Node, wanted, "the result")
	if err != nil {
		return nil, err
	}
	return &Expr{c, src, root, computed.With("expression", src)}, nil
}

func syntaxError(src string, cause *file.Error) error {
	var hint string
	switch {
	case strings.Contains(src, "{{"):
		hint = "; an expression stands without {{ }}, and joins texts with +"
	case strings.Contains(cause.Message, `Operator("=")`):
		hint = "; compare with =="
	case strings.Contains(cause.Message, "escape"):
		hint = "; put a regular expression in `backticks`"
	}
	return fmt.Errorf("cannot read %s: %s at character %d%s", src, cause.Message, cause.From+1, hint)
}

// String returns the expression as it was written.
func (e *Expr) String() string { return e.source }

// Kind is the kinds of value that the expression may give.
func (e *Expr) Kind() Kind { return e.root.kind }

// Value evaluates the expression. An error is permanent unless it is that of a
// counter or of the storage.
func (e *Expr) Value(ctx context.Context, d *doc.Document) (doc.Value, error) {
	return e.ValueAt(ctx, d, 0)
}

// ValueAt is [Expr.Value] for a row, counted from 1; see [Compiler.ForRows].
func (e *Expr) ValueAt(ctx context.Context, d *doc.Document, row int) (doc.Value, error) {
	return e.run(e.start(ctx, d, row, new(pass)))
}

func (e *Expr) start(ctx context.Context, d *doc.Document, row int, p *pass) *Run {
	return &Run{Compiler: e.compiler, ctx: ctx, doc: d, row: row, pass: p}
}

func (e *Expr) run(r *Run) (doc.Value, error) {
	result, err := e.root.eval(r)
	if err != nil {
		return doc.Value{}, Classify(fmt.Errorf("%s: %w", e.source, err))
	}
	v, err := ToValue(result)
	return v, fault.Permanent(err)
}

// Condition is an expression that is true or false. A nil Condition holds.
type Condition Expr

// Condition compiles a condition. Empty source gives nil.
func (c *Compiler) Condition(src string) (*Condition, error) {
	if strings.TrimSpace(src) == "" {
		return nil, nil
	}
	e, err := c.compile(src, Bool)
	return (*Condition)(e), err
}

// String returns the condition as it was written.
func (c *Condition) String() string { return c.source }

// Holds evaluates the condition. An empty result does not hold.
func (c *Condition) Holds(ctx context.Context, d *doc.Document) (bool, error) {
	if c == nil {
		return true, nil
	}
	v, err := (*Expr)(c).Value(ctx, d)
	return v.Bool(), err
}

// HoldsForRows is [Condition.Holds] for each of the [Rows].
func (c *Condition) HoldsForRows(ctx context.Context, d *doc.Document) ([]bool, error) {
	cells, err := (*Expr)(c).Cells(ctx, d)
	holds := make([]bool, len(cells))
	for i, cell := range cells {
		holds[i] = cell.Value.Bool()
	}
	return holds, err
}

// Run is one evaluation for one document.
type Run struct {
	*Compiler

	ctx    context.Context
	doc    *doc.Document
	row    int
	pass   *pass
	locals []any // the values of let, and the items that lists are being walked at

	evidence map[doc.Ref]bool // the cells with a doubt or a place that were read
	doubt    bool             // whether any of them is still in doubt
}

// Start begins a run in which a script calls functions of the library.
func (c *Compiler) Start(ctx context.Context, d *doc.Document) *Run {
	return &Run{Compiler: c, ctx: ctx, doc: d, pass: new(pass)}
}

type outside struct{ error }

func (o outside) Unwrap() error { return o.error }

// Outside marks an error as that of the surroundings, such as the database, and
// not of what the user wrote.
func Outside(err error) error {
	if err == nil {
		return nil
	}
	return outside{err}
}

// Classify makes an error permanent unless it came from [Outside].
func Classify(err error) error {
	if _, ok := errors.AsType[outside](err); ok {
		return err
	}
	return fault.Permanent(err)
}
