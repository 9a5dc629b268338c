package mapping

import (
	"io"
	"iter"
	"slices"

	"rohrpost/internal/budget"
	"rohrpost/internal/component"
	"rohrpost/internal/spec"
)

// TreeConfig is the settings that the JSON and XML readers share.
type TreeConfig struct {
	Config

	Records string `yaml:"records" doc:"The path of the records, in a file that holds many."`
}

// Tree is a kind of file that is parsed whole, and whose records are cut out of it.
type Tree[R any] interface {
	Syntax[R]

	// Parse returns the whole file as one record, and counts the memory that it takes.
	Parse(file *io.SectionReader, memory *budget.Memory) (R, error)
	// Cut yields the records within the file that r is part of.
	Cut(r R) iter.Seq[R]
	// Revive readies a record that was stored, if it was cut as this Tree cuts.
	Revive(r R) (R, bool)
}

// NewTree returns the reader for a tree. BadRecords is the fault of its path of records, if any.
func NewTree[R any](config TreeConfig, env component.Env, traits Traits, tree Tree[R], badRecords error) (component.Reader, error) {
	var faults spec.Faults
	faults.Add(badRecords, "records")
	traits.Lists = config.Records != ""
	reader, err := newReader(config.Config, env, traits, treeFormat[R]{tree})
	faults.Add(err)
	return reader, faults.Err()
}

type treeFormat[R any] struct{ Tree[R] }

func (f treeFormat[R]) Records(file *io.SectionReader, memory *budget.Memory) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		whole, err := f.Parse(file, memory)
		if err != nil {
			yield(whole, err)
			return
		}
		for r := range f.Cut(whole) {
			if !yield(r, nil) {
				return
			}
		}
	}
}

// Size is that of the way to a record, of which each has its own copy.
func (treeFormat[R]) Size(R) int { return 500 }

func (f treeFormat[R]) Resume(records []R) (resumed []R, _ bool) {
	for _, r := range records {
		if revived, ok := f.Revive(r); ok {
			resumed = append(resumed, revived)
		} else {
			resumed = slices.AppendSeq(resumed, f.Cut(r))
		}
	}
	return resumed, true
}
