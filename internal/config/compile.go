package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"rohrpost/internal/alert"
	"rohrpost/internal/component"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Surroundings are what a configuration is compiled with.
type Surroundings struct {
	Components component.Set
	// Catalogs is the YAML of the built-in catalogs.
	Catalogs []byte
	Memory   component.Memory
	Log      *slog.Logger
	// Probe also tries what the components depend on, such as folders and servers.
	Probe bool
	// OnlyCatalogs leaves out scenarios and alerts, for a plan that only serves to
	// look at documents.
	OnlyCatalogs bool
}

// compiler goes through a file once, gathering faults instead of stopping at one.
type compiler struct {
	Surroundings

	file   *File
	plan   *Plan
	faults spec.Faults
	filing sync.Mutex // guards plan.Files
}

// Compile builds the plan, or reports every fault in the file.
func (f *File) Compile(ctx context.Context, s Surroundings) (*Plan, error) {
	plan := &Plan{Settings: f.Settings, Version: f.version, Fills: map[string][]Fill{}, Files: map[string][]byte{}}
	if plan.Workers == 0 {
		plan.Workers = max(4, 2*runtime.GOMAXPROCS(0))
	}
	for _, unpacker := range s.Components.Unpackers {
		plan.Unpackers = append(plan.Unpackers, unpacker(plan.Limits))
	}
	c := &compiler{Surroundings: s, file: f, plan: plan, faults: slices.Clone(f.faults)}
	if s.OnlyCatalogs {
		c.faults = f.storeFaults()
	}
	c.catalogs()
	if !s.OnlyCatalogs {
		c.alerts()
		for name, node := range f.Scenarios.All() {
			plan.Scenarios = append(plan.Scenarios, c.scenario(name, node))
		}
	}
	if s.Probe {
		c.probe(ctx)
	}
	if err := f.report(c.faults); err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	return plan, nil
}

func (c *compiler) alerts() {
	if c.file.Alerts == nil || !c.file.faults.Usable() {
		return
	}
	sender, err := alert.New(*c.file.Alerts)
	if c.fail(path{"alerts"}, err); err == nil {
		c.plan.Alerter = sender
		c.plan.parts = append(c.plan.parts, part{sender, path{"alerts"}})
	}
}

// path is the way to a value, in keys and list positions.
type path []string

func (p path) to(keys ...string) path { return slices.Concat(p, keys) }

func (c *compiler) fail(at path, err error) { c.faults.Add(err, at...) }

func (c *compiler) decode(at path, node *spec.Node, target any) {
	c.fail(at, spec.Decoder{Dir: c.file.Dir}.Decode(node, target).Err())
}

func (c *compiler) readFile(name spec.Path) ([]byte, error) {
	text, err := c.file.readFile(string(name))
	if err == nil {
		c.filing.Lock()
		defer c.filing.Unlock()
		c.plan.Files[c.file.relative(string(name))] = text
	}
	return text, err
}

func (c *compiler) macros(locale string) *macro.Compiler {
	return macro.New(c.plan.Catalogs, c.Memory).WithLocale(locale)
}

// expr returns nil for an empty source.
func (c *compiler) expr(at path, macros *macro.Compiler, source string) *macro.Expr {
	if source == "" {
		return nil
	}
	compiled, err := macros.Expr(source)
	c.fail(at, err)
	return compiled
}

var (
	identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	urlSafe    = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)
)

// checkIdentifier is for names that expressions and index files use bare.
func checkIdentifier(name string) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("%q cannot be a name here; use letters, digits and _, and start with a letter", name)
	}
	return nil
}

// checkName is for names that stand in URLs and on command lines.
func checkName(name string) error {
	if !urlSafe.MatchString(name) {
		return fmt.Errorf("%q cannot be a name here; use letters, digits, _ and -", name)
	}
	return nil
}
