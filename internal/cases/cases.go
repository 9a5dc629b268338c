// Package cases reads the sample cases that users write for their scenarios, and
// compares documents with what those expect.
package cases

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"rohrpost/internal/spec"
)

// Case is some sample files and what should come of them.
type Case struct {
	Name     string        `yaml:"name" required:"true" doc:"What the case shows."`
	Scenario string        `yaml:"scenario" doc:"The scenario that gets the files, if there are several."`
	Files    []spec.Path   `yaml:"files" required:"true" doc:"The sample files. An index beside one is paired with it as the scenario's folder would."`
	Expect   []Expectation `yaml:"expect" required:"true" doc:"One entry for each document that comes of the files, in order."`
}

// Expectation is what one document should be. What it leaves out is not compared,
// but for the state.
type Expectation struct {
	State    string                       `yaml:"state" enum:"done,deferred,held,verification,failed,rejected" doc:"Where the document stops. Without it, any state will do but failed."`
	Reason   string                       `yaml:"reason" doc:"A part of the reason why it stops."`
	Scenario string                       `yaml:"scenario" doc:"The scenario that it ends in."`
	Catalog  string                       `yaml:"catalog" doc:"The catalog that it ends in."`
	Fields   spec.Map[string]             `yaml:"fields" verbatim:"true" doc:"Values of header fields, spelled as a program would; null for an empty one."`
	Tables   spec.Map[[]spec.Map[string]] `yaml:"tables" verbatim:"true" doc:"All rows of a table, each with the columns to compare."`
	Findings []string                     `yaml:"findings" doc:"The codes of all its errors and warnings, in any order."`
	Doubtful []string                     `yaml:"doubtful" doc:"All its doubtful fields, in any order."`
	Files    []string                     `yaml:"files" doc:"Names of files that it must have."`
}

// Find returns the files with cases that belong to the configuration in dir.
func Find(dir string) (paths []string) {
	for _, pattern := range []string{"*.test.yaml", "tests/*.yaml"} {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, name := range found {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// Read returns the cases in the files, or all that is wrong with them.
func Read(paths []string) (all []Case, err error) {
	var errs []error
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		found, err := parse(path, text)
		all, errs = append(all, found...), append(errs, err)
	}
	return all, errors.Join(errs...)
}

func parse(path string, text []byte) (all []Case, err error) {
	var faults spec.Faults
	node, err := spec.Parse(text)
	if faults.Add(err); err == nil {
		faults = spec.Decoder{Dir: filepath.Dir(path)}.Decode(node, &all)
	}
	if len(faults)+len(all) == 0 {
		faults.Add(errors.New("the file has no case"))
	}
	return all, faults.Report(path, node)
}
