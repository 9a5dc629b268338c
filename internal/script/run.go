package script

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/macro"
)

// run is one script at work on one document. The functions that it hands to the
// script throw by panicking, as goja wants it.
type run struct {
	*Script

	ctx      context.Context
	vm       *goja.Runtime
	document *document
	clones   []*doc.Document

	decimals *goja.Object           // the prototype of decimals, once there is one
	thrown   map[goja.Value]error   // what we threw, by the object that the script sees
	rejected map[*goja.Promise]bool // with nothing to handle the rejection
}

func newRun(ctx context.Context, s *Script, d *doc.Document) *run {
	r := &run{Script: s, ctx: ctx, vm: goja.New(), thrown: map[goja.Value]error{}, rejected: map[*goja.Promise]bool{}}
	r.document = r.newDocument(d)
	r.vm.SetMaxCallStackSize(maxCallDepth)
	r.vm.SetParserOptions(parser.WithDisableSourceMaps) // or eval would read files
	r.vm.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		r.rejected[p] = operation == goja.PromiseRejectionReject
	})
	return r
}

func (r *run) execute() (end ending) {
	defer func() {
		if cause := recover(); cause != nil {
			end = ending{err: fault.Permanentf("%s: the script broke its runtime: %T", r.name, cause)}
		}
		end.outcome.Clones = r.clones
	}()
	// Globals are made when the script first asks for them, which keeps a run cheap.
	r.check(r.vm.GlobalObject().SetPrototype(r.lazy(nil, r.global)))
	if _, err := r.vm.RunProgram(r.program); err != nil {
		return r.explain(err)
	}
	for promise, unhandled := range r.rejected {
		if unhandled {
			return ending{err: fmt.Errorf("%s: in an async function: %w", r.name, r.cause(promise.Result()))}
		}
	}
	return ending{}
}

func (r *run) explain(err error) (end ending) {
	var stack []goja.StackFrame
	if interrupt, ok := errors.AsType[*goja.InterruptedError](err); ok {
		end, _ = interrupt.Value().(ending)
		stack = interrupt.Stack()
	} else if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		end.err, stack = fault.Permanentf("calls are nested more than %d deep", maxCallDepth), overflow.Stack()
	} else if exception, ok := errors.AsType[*goja.Exception](err); ok {
		end.err, stack = r.cause(exception.Value()), exception.Stack()
	} else {
		end.err = fault.Permanent(err)
	}
	if end.err == nil {
		return end
	}
	place := r.name
	if i := slices.IndexFunc(stack, func(f goja.StackFrame) bool { return f.SrcName() == r.name }); i >= 0 {
		place = stack[i].Position().String()
	}
	return ending{err: fmt.Errorf("%s: %w", place, end.err)}
}

// cause is the error behind a value that was thrown and not caught.
func (r *run) cause(thrown goja.Value) error {
	if object, ok := thrown.(*goja.Object); ok && r.thrown[object] != nil {
		if r.ctx.Err() != nil {
			return context.Cause(r.ctx)
		}
		return macro.Classify(r.thrown[object])
	}
	return fault.Permanentf("%.500s", thrown.String())
}

// check throws err, if there is one, in the script.
func (r *run) check(err error) {
	switch err.(type) { //nolint:errorlint // only what goja itself returned goes back to it
	case nil:
		return
	case *goja.Exception, *goja.InterruptedError, *goja.StackOverflowError:
		panic(err)
	}
	thrown := r.vm.NewTypeError("%s", err)
	r.thrown[thrown] = err
	panic(thrown)
}

func (r *run) throwf(format string, args ...any) { r.check(fmt.Errorf(format, args...)) }

type call = goja.FunctionCall

// function hands a Go function to the script. Its result goes through [run.toJS].
func (r *run) function(f func(call) any) goja.Value {
	return r.vm.ToValue(func(c call) goja.Value { return r.toJS(f(c)) })
}

// procedure is [run.function] for one with no result.
func (r *run) procedure(f func(call)) goja.Value {
	return r.function(func(c call) any { f(c); return goja.Undefined() })
}

// lazy makes a read-only object whose members are made when first asked for.
func (r *run) lazy(names []string, member func(string) goja.Value) *goja.Object {
	return r.vm.NewDynamicObject(&lazyObject{names: names, member: member, made: map[string]goja.Value{}})
}

type lazyObject struct {
	readOnly

	names  []string
	member func(string) goja.Value
	made   map[string]goja.Value
}

func (o *lazyObject) Keys() []string { return o.names }

func (o *lazyObject) Has(name string) bool {
	return slices.Contains(o.names, name) || o.names == nil && o.Get(name) != nil
}

func (o *lazyObject) Get(name string) goja.Value {
	if o.made[name] == nil {
		o.made[name] = o.member(name)
	}
	return o.made[name]
}

// readOnly is a [goja.DynamicObject] that has nothing and takes nothing.
type readOnly struct{}

func (readOnly) Get(string) goja.Value       { return nil }
func (readOnly) Set(string, goja.Value) bool { return false }
func (readOnly) Has(string) bool             { return false }
func (readOnly) Delete(string) bool          { return false }
func (readOnly) Keys() []string              { return nil }
