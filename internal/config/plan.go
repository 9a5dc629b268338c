package config

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"rohrpost/internal/alert"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Plan is a compiled configuration. It never changes.
type Plan struct {
	Settings

	// Version is the configuration's number in the store, or 0 if it is not there.
	Version   int64
	Catalogs  doc.Catalogs
	Scenarios []*Scenario
	Unpackers []component.Unpacker
	Alerter   *alert.Sender // nil if nobody is to be told
	// Fills say what each catalog, by name, adds after reading.
	Fills map[string][]Fill
	// Files are the scripts and templates that were read, by their path from the
	// configuration's folder.
	Files map[string][]byte

	parts []part
}

// part is a component with its place in the file.
type part struct {
	component any
	path      []string
}

// Fill is a generated header field, or a row that the configuration adds.
type Fill struct {
	Table  string // "" for a header field
	Values spec.Map[*macro.Expr]
}

// Scenario is one configured flow.
type Scenario struct {
	Name           string
	Locale         locale.Locale
	Catalog        *doc.Catalog
	Sources        []Entry[component.Source]
	Readers        []Entry[component.Reader]
	SwitchScenario *macro.Expr
	SwitchCatalog  *macro.Expr
	Batch          Batching
	Steps          []Entry[component.Step]
	BeforeExport   []Entry[component.Step]
	Converters     []Entry[component.Converter]
	Targets        []Entry[component.Exporter]
	AfterExport    []Entry[component.Step]
	Retry          Retry
	Keep           time.Duration
}

// Entry is a component in one of a scenario's lists.
type Entry[C any] struct {
	Name      string // unique in its list
	When      *macro.Condition
	Component C
}

// Batching is how a scenario groups documents.
type Batching struct {
	By       *macro.Expr
	Size     int
	Wait     time.Duration
	Together bool
	Merge    *Merge
}

// Gathers reports whether a batch's documents wait for anything before export.
func (b Batching) Gathers() bool { return b.Together || b.Wait > 0 }

// Merge is how members with equal keys become one document.
type Merge struct {
	By         *macro.Expr
	Sum, First []string
}

// Scenario returns the scenario with that name, or an error with a suggestion.
func (p *Plan) Scenario(name string) (*Scenario, error) {
	if i := slices.IndexFunc(p.Scenarios, func(s *Scenario) bool { return s.Name == name }); i >= 0 {
		return p.Scenarios[i], nil
	}
	return nil, spec.Unknown("scenario", name, p.ScenarioNames())
}

// ScenarioOrMain is like [Plan.Scenario], but takes "" for the only scenario, or
// the only one with a source.
func (p *Plan) ScenarioOrMain(name string) (*Scenario, error) {
	withSource := slices.DeleteFunc(slices.Clone(p.Scenarios), func(s *Scenario) bool { return len(s.Sources) == 0 })
	switch {
	case name != "":
		return p.Scenario(name)
	case len(p.Scenarios) == 0:
		return nil, errors.New("the configuration has no scenario")
	case len(p.Scenarios) == 1:
		return p.Scenarios[0], nil
	case len(withSource) == 1:
		return withSource[0], nil
	}
	return nil, fmt.Errorf("say which scenario to use: %s", strings.Join(p.ScenarioNames(), ", "))
}

// ScenarioNames lists the scenarios in the order of the file.
func (p *Plan) ScenarioNames() []string {
	names := make([]string, len(p.Scenarios))
	for i, s := range p.Scenarios {
		names[i] = s.Name
	}
	return names
}

// Close lets go of what the components hold.
func (p *Plan) Close() error {
	var errs []error
	for _, part := range p.parts {
		if closer, ok := part.component.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}
