package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Fault is one thing wrong with the configuration.
type Fault struct {
	Path         []string // keys and list positions, from the value that was checked
	Line, Column int      // zero until the path has been looked up in the file
	Err          error

	stray bool // an unknown key, which leaves the rest of its struct sound
}

func (f Fault) Error() string {
	if len(f.Path) == 0 {
		return f.Err.Error()
	}
	return strings.Join(f.Path, ".") + ": " + f.Err.Error()
}

func (f Fault) Unwrap() error { return f.Err }

// Faults gathers everything that is wrong, so that one run reports it all.
type Faults []Fault

// Add notes err, if there is one, at a path of keys. Faults within err keep
// their own paths below it.
func (fs *Faults) Add(err error, path ...string) {
	if err == nil {
		return
	}
	nested, ok := errors.AsType[Faults](err)
	if !ok {
		nested = Faults{{Err: err}}
	}
	for _, f := range nested {
		f.Path = slices.Concat(path, f.Path)
		*fs = append(*fs, f)
	}
}

// At is a single fault at a path of keys, or nil if err is.
func At(err error, path ...string) error {
	var fs Faults
	fs.Add(err, path...)
	return fs.Err()
}

// Err returns the faults as an error, or nil if there are none.
func (fs Faults) Err() error {
	if len(fs) == 0 {
		return nil
	}
	return fs
}

func (fs Faults) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.Error()
	}
	return strings.Join(lines, "\n")
}

// Usable reports whether a value that was decoded with these faults is whole
// enough to be checked further.
func (fs Faults) Usable() bool {
	return !slices.ContainsFunc(fs, func(f Fault) bool { return !f.stray })
}

// Unknown says that name is none of the known ones, and suggests what to write.
func Unknown(what, name string, known []string) error {
	best, least := "", max(2, utf8.RuneCountInString(name)/3)+1
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	switch {
	case best != "":
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, best)
	case len(known) == 0:
		return fmt.Errorf("unknown %s %q; there are none here", what, name)
	}
	return fmt.Errorf("unknown %s %q; use one of: %s", what, name, strings.Join(known, ", "))
}
