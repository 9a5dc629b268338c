package component

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// Phase is the list of a scenario that a component stands in.
type Phase string

// The phases in which a step can run.
const (
	Steps        Phase = "steps"
	BeforeExport Phase = "before_export"
	AfterExport  Phase = "after_export"
)

// MayWait returns a fault where a document cannot be deferred, held or verified.
func (p Phase) MayWait() error {
	if p == BeforeExport || p == AfterExport {
		return fmt.Errorf("a document cannot wait in %s; move this to the steps", p)
	}
	return nil
}

// Env is what a constructor may know of the configuration around it.
type Env struct {
	Dir      string // the folder of the configuration file
	Scenario string
	Phase    Phase
	// Locale is the scenario's, such as "de" or "en-US", or "" if it has none.
	Locale   string
	Catalogs doc.Catalogs
	Limits   doc.Limits
	Memory   Memory
	Log      *slog.Logger
	// ReadFile reads a file that is part of the configuration, such as a script or
	// a template. What is read through it is versioned with the configuration.
	ReadFile func(spec.Path) ([]byte, error)
}

// About is what the reference says of a component, beside its settings.
type About struct {
	Name string
	Doc  string // Markdown; the first sentence stands alone as a summary
	// Example is the YAML that goes under the name. A test decodes it.
	Example string
}

// Kind is a component's one declaration: a name, a tagged config struct and a
// constructor. C is the contract that it fulfils.
type Kind[C any] struct {
	About

	Config reflect.Type
	build  func(*spec.Node, Env) (C, error)
}

// Declare makes a Kind. The constructor only checks and compiles: it opens no
// connection and creates no file, since `check` and `try` call it too. It reports
// all its faults at once, as [spec.Faults] with the keys that they are about.
// A component that comes to hold resources also implements [io.Closer].
func Declare[Config, C any](about About, construct func(Config, Env) (C, error)) Kind[C] {
	return Kind[C]{About: about, Config: reflect.TypeFor[Config](), build: func(node *spec.Node, env Env) (built C, err error) {
		var config Config
		faults := spec.Decoder{Dir: env.Dir}.Decode(node, &config)
		if faults.Usable() {
			built, err = construct(config, env)
			faults.Add(err)
		}
		return built, faults.Err()
	}}
}

// Build makes a component from its settings.
func (k Kind[C]) Build(settings *spec.Node, env Env) (C, error) { return k.build(settings, env) }

// Set is a list of the components that scenarios can use.
type Set struct {
	Sources    []Kind[Source]
	Readers    []Kind[Reader]
	Steps      []Kind[Step]
	Converters []Kind[Converter]
	Exporters  []Kind[Exporter]
	// Unpackers have no settings: every document is offered to all of them.
	Unpackers []func(doc.Limits) Unpacker
}

// StepsAndConverters lists all that can stand in a list of steps.
func (s Set) StepsAndConverters() []Kind[Step] {
	steps := slices.Clone(s.Steps)
	for _, kind := range s.Converters {
		steps = append(steps, Kind[Step]{About: kind.About, Config: kind.Config, build: func(node *spec.Node, env Env) (Step, error) {
			converter, err := kind.build(node, env)
			return converting{converter}, err
		}})
	}
	return steps
}

type converting struct{ Converter }

func (c converting) Run(ctx context.Context, d *doc.Document) (Outcome, error) {
	return Outcome{}, c.Convert(ctx, d)
}

// Unwrap returns a component as its constructor made it, so that it can be asked
// for optional interfaces even if it is a converter that stands as a step.
func Unwrap(c any) any {
	if step, ok := c.(converting); ok {
		return step.Converter
	}
	return c
}
