// Package script runs users' JavaScript on a document, in a fresh runtime each
// time and with nothing but the document and what the configuration grants.
package script

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

const (
	maxCallDepth = 1000
	// watchEvery is how often the memory of a script that runs long is looked at.
	watchEvery = 10 * time.Millisecond
	// grace is how long an interrupted script may take to leave a built-in function.
	grace = time.Second
)

// Grants are what a script may use beyond its document.
type Grants struct {
	Settings map[string]spec.Secret `yaml:"settings" doc:"Values that the script reads as settings.NAME, such as a token from the environment."`
	Folders  map[string]Folder      `yaml:"folders" doc:"Folders that the script may open as folder(NAME)."`
	Hosts    []Host                 `yaml:"hosts" doc:"Hosts that the script may send requests to, with the port unless it is the scheme's own."`
	Memory   spec.Size              `yaml:"memory" default:"512MB" doc:"How much the server's memory may grow while the script runs."`
}

// Script is a compiled script. It is safe for concurrent use.
type Script struct {
	name    string
	program *goja.Program
	grants  Grants
	env     component.Env
	library *macro.Compiler
}

var limitPatterns sync.Once

// Compile compiles a script, in strict mode, for the phase of env. The name
// stands in its messages.
func Compile(name, source string, grants Grants, env component.Env) (*Script, error) {
	// An interrupt does not reach a regular expression that backtracks. Its own
	// timeout is one for the whole process, and ends it just after the deadline.
	limitPatterns.Do(func() {
		regexp2.DefaultMatchTimeout = max(env.Limits.Script, spec.Defaults[doc.Limits]().Script) + grace
	})

	tree, err := parser.ParseFile(nil, name, source, 0, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok && len(list) > 0 {
		return nil, fmt.Errorf("%s: %s", list[0].File.Position(list[0].Offset), list[0].Message)
	} else if err != nil {
		return nil, err
	}
	rewrite(tree)
	program, err := goja.CompileAST(tree, true)
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		return nil, fmt.Errorf("%s: %s", syntax.File.Position(syntax.Offset), syntax.Message)
	} else if err != nil {
		return nil, err
	}
	return &Script{name, program, grants, env, macro.For(env)}, nil
}

// ending is how a run ends. As an interrupt's value it cannot be caught.
type ending struct {
	outcome component.Outcome
	err     error
}

// Run runs the script. The document is only changed if there is no error.
func (s *Script) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.env.Limits.Script, errDeadline)
	defer cancel()
	// The script has a goroutine and a copy of its own, so that we can leave it
	// behind if it is stuck where no interrupt reaches.
	draft := d.Clone()
	r := newRun(ctx, s, draft)
	done := make(chan ending, 1)
	go func() { done <- r.execute() }()

	end, why := s.watch(ctx, done)
	if why != nil {
		r.vm.Interrupt(ending{err: why})
		cancel()
		select {
		case end = <-done:
		case <-time.After(grace):
			end.err = fmt.Errorf("%s: %w", s.name, why)
		}
	}
	if errors.Is(end.err, errDeadline) {
		end.err = fault.Limit("script", "%v of %s", end.err, s.env.Limits.Script)
	}
	if end.err == nil {
		*d = *draft
	}
	return end.outcome, end.err
}

var errDeadline = errors.New("the script ran past its time")

// watch waits for the run's ending, or for a reason to stop it. Go cannot tell
// whose memory has grown, so that reason is a passing one.
func (s *Script) watch(ctx context.Context, done <-chan ending) (ending, error) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	heap, least := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, ^uint64(0)
	for {
		select {
		case end := <-done:
			return end, nil
		case <-ctx.Done():
			return ending{}, context.Cause(ctx)
		case <-ticker.C:
			metrics.Read(heap)
			used := heap[0].Value.Uint64()
			if least = min(least, used); used-least > uint64(s.grants.Memory) {
				return ending{}, fmt.Errorf(`memory grew by more than %s; the setting is the script's "memory"`, s.grants.Memory)
			}
		}
	}
}
