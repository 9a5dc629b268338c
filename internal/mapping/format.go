package mapping

import (
	"io"
	"iter"

	"rohrpost/internal/budget"
	"rohrpost/internal/locale"
)

// format is one kind of file. R is a record, or a row within one. A record must
// survive a round trip through JSON, and hold nothing of the other records.
type format[R any] interface {
	Syntax[R]

	// Records yields the records of a file, and counts the memory that it holds
	// meanwhile. The file's faults are permanent errors.
	Records(file *io.SectionReader, memory *budget.Memory) iter.Seq2[R, error]
	// Size is the further memory that it takes to keep a record.
	Size(record R) int
	// Resume takes the records that a document was split off with, perhaps by a
	// reader with other settings, and returns what this reader sees of them. It
	// returns false if this reader wants another section of the file.
	Resume(records []R) ([]R, bool)
}

// Syntax is a language of paths.
type Syntax[R any] interface {
	// Compile prepares a path of the configuration.
	Compile(path string) (Path[R], error)
}

// Traits describe a format.
type Traits struct {
	Media      []string
	Extensions []string // a file so named is read whatever it holds, so that damage shows
	// Lists is set if a file is expected to hold many records. Every such file of
	// a delivery is then split, not only one.
	Lists bool
	// Columns is set if records are flat, and every one should have every path.
	Columns bool
}

// Path is a place within a record.
type Path[R any] interface {
	// Values returns what stands there, blanks included.
	Values(record R) []locale.Datum
	// Rows returns what stands there as places to start other paths from.
	Rows(record R) []R
	// Describe says where the values are, for people.
	Describe(record R) string
}
