package script

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

func (r *run) global(name string) goja.Value {
	if operator, ok := strings.CutPrefix(name, operatorPrefix); ok {
		return r.operator(operator)
	}
	if f, ok := macro.Functions()[name]; ok {
		return r.function(func(c call) any { return r.callLibrary(f, c) })
	}
	switch name {
	case "doc":
		return r.document.object()
	case "fields", "tables":
		return r.document.Get(name)
	case "settings":
		return r.settings()
	case "decimal":
		return r.function(r.newDecimal)
	case "folder":
		return r.function(r.folder)
	case "request":
		return r.function(r.request)
	case "log":
		return r.logger(slog.LevelInfo)
	case "console":
		return r.toJS(map[string]any{
			"debug": r.logger(slog.LevelDebug), "log": r.logger(slog.LevelInfo), "info": r.logger(slog.LevelInfo),
			"warn": r.logger(slog.LevelWarn), "error": r.logger(slog.LevelError),
		})
	case "abort":
		return r.failer(fault.Permanent)
	case "retry":
		return r.failer(func(err error) error { return err })
	}
	if state, ok := stops[name]; ok {
		return r.stopper(state)
	}
	return nil
}

var stops = map[string]doc.State{"hold": doc.Held, "reject": doc.Rejected, "verify": doc.Verification, "defer": doc.Deferred}

// failer makes a function that ends the script with an error of some class.
func (r *run) failer(classify func(error) error) goja.Value {
	return r.procedure(func(c call) { r.vm.Interrupt(ending{err: classify(errors.New(r.reason(c.Argument(0)).String()))}) })
}

func (r *run) callLibrary(f *macro.Function, c call) any {
	args := make([]any, len(c.Arguments))
	for i, v := range c.Arguments {
		args[i] = r.toGo(v, i < len(f.Params) && f.Params[i].Type == "test")
	}
	result, err := r.document.macros.Call(f, args)
	r.check(err)
	return result
}

func (r *run) settings() goja.Value {
	names := slices.Sorted(maps.Keys(r.grants.Settings))
	return r.lazy(names, func(name string) goja.Value {
		value, ok := r.grants.Settings[name]
		if !ok {
			r.checkName(name, spec.Unknown("setting", name, names))
			return nil
		}
		return r.vm.ToValue(string(value))
	})
}

// checkName throws an error about an unknown name, unless it is one that
// JavaScript itself asks every object for.
func (r *run) checkName(name string, err error) {
	if err != nil && name != "toJSON" && name != "then" && r.vm.NewObject().Get(name) == nil {
		r.check(err)
	}
}

func (r *run) logger(level slog.Level) goja.Value {
	return r.procedure(func(c call) {
		parts := make([]string, len(c.Arguments))
		for i, v := range c.Arguments {
			parts[i] = v.String()
			if object, ok := v.(*goja.Object); ok && parts[i] == "[object Object]" {
				parts[i] = string(r.json(object))
			}
		}
		r.env.Log.Log(r.ctx, level, fmt.Sprintf("%.10000s", strings.Join(parts, " ")), "script", r.name, "document", r.document.ID)
	})
}

var byScript = i18n.Define("by_script", "decided by the script {script}", "vom Skript {script} bestimmt")

// reason reads a message, which is text or {en, de}.
func (r *run) reason(v goja.Value) i18n.Message {
	text := i18n.Text{EN: option(v, "en"), DE: option(v, "de")}
	switch {
	case absent(v):
		return byScript.With("script", r.name)
	case text == i18n.Text{}:
		text.EN = v.String()
	}
	return text.Message()
}

// stopper makes a function that ends the script and stops the document in a state.
func (r *run) stopper(state doc.State) goja.Value {
	return r.procedure(func(c call) {
		if r.env.Phase != component.Steps {
			r.throwf("only a script among the steps can put a document in the state %s; in %s, use abort()", state, r.env.Phase)
		}
		outcome := component.Outcome{State: state, Reason: r.reason(c.Argument(0))}
		if state == doc.Deferred {
			wait, err := spec.ParseDuration(r.text(c.Argument(0), "the time to wait"))
			r.check(err)
			outcome.Until, outcome.Reason = time.Now().Add(wait), r.reason(c.Argument(1))
			outcome.Again = option(c.Argument(2), "again") == "true"
		}
		r.vm.Interrupt(ending{outcome: outcome})
	})
}
