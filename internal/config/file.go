package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rohrpost/internal/spec"
)

// File is a configuration that has been parsed but not yet compiled.
type File struct {
	root

	Name string // as messages call it
	Dir  string // where its relative paths start

	text   []byte
	node   *spec.Node
	faults spec.Faults

	// Of a version from the database:
	version int64
	files   map[string][]byte
}

// Read parses the configuration file at path.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return Parse(path, dir, text)
}

// Parse fails only for text that is not YAML. All other faults are kept for
// [File.Compile], which reports them together with its own.
func Parse(name, dir string, text []byte) (*File, error) {
	f := &File{Name: name, Dir: dir, text: text}
	var err error
	if f.node, err = spec.Parse(text); err != nil {
		f.faults.Add(err)
		return nil, f.report(f.faults)
	}
	f.faults = spec.Decoder{Dir: dir}.Decode(f.node, &f.root)
	if url := string(f.Database); has(f.node, "database") && f.faults.Usable() && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		f.faults.Add(errors.New("this is not a postgres:// URL; leave the key out to use SQLite"), "database")
	}
	f.faults.Add(f.check())
	return f, nil
}

// Sound returns the faults in the settings that the database and the files depend
// on. It looks at no catalog, scenario or alert, and so needs none of their secrets.
func (f *File) Sound() error { return f.report(f.storeFaults()) }

func (f *File) storeFaults() spec.Faults {
	return slices.DeleteFunc(slices.Clone(f.faults), func(fault spec.Fault) bool { return len(fault.Path) > 0 && fault.Path[0] == "alerts" })
}

// FaultAt reports err, if there is one, at a key of the file.
func (f *File) FaultAt(err error, keys ...string) error {
	var faults spec.Faults
	faults.Add(err, keys...)
	return f.report(faults)
}

func (f *File) report(faults spec.Faults) error { return faults.Report(f.Name, f.node) }
