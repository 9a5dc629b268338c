package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"rohrpost/internal/spec"
)

// ownKeys are those that each instance has for itself. They never go into the
// database, which so does not come to hold its own password.
var ownKeys = []string{"database", "listen", "tls", "workers"}

func has(mapping *spec.Node, key string) bool {
	for name := range spec.Pairs(mapping) {
		if name.Value == key {
			return true
		}
	}
	return false
}

// Joins reports whether the file only names a database, which holds the rest.
func (f *File) Joins() bool { return f.Database != "" && !has(f.node, "scenarios") }

// Shared returns the text that all instances share: all but the instance's own
// keys, with ${NAME} as it was written.
func (f *File) Shared() ([]byte, error) {
	whole, err := spec.Parse(f.text) // afresh, because dumping changes the nodes
	if err != nil {
		return nil, err
	}
	spellNulls(whole, false)
	shared := *whole
	shared.Content = nil
	for key, value := range spec.Pairs(whole) {
		if !slices.Contains(ownKeys, key.Value) {
			shared.Content = append(shared.Content, key, value)
		}
	}
	text, err := yaml.Dump(&shared, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if err == nil {
		_, err = spec.Parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be stored without the keys %v, which each instance has for itself: %w", f.Name, ownKeys, err)
	}
	return text, nil
}

// spellNulls writes out the values that are missing between braces, as in {index: }.
// They would be dumped as empty text, which does not mean the default.
func spellNulls(node *spec.Node, inFlow bool) {
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if inFlow && !isKey && child.Kind == yaml.ScalarNode && child.ShortTag() == "!!null" {
			child.Value = "null"
		}
		spellNulls(child, inFlow)
	}
}

// With returns a version from the database as this instance runs it: with its own
// keys, and with its own data folder if it names one or none has to be shared.
func (f *File) With(version int64, dir string, text []byte, files map[string][]byte) (*File, error) {
	stored, err := Parse(fmt.Sprint("configuration ", version), dir, text)
	if err != nil {
		return nil, err
	}
	stored.version, stored.files = version, files
	stored.Database, stored.Listen, stored.TLS, stored.Workers = f.Database, f.Listen, f.TLS, f.Workers
	if has(f.node, "data") || f.Database == "" || stored.Blobs != nil {
		stored.Data = f.Data
	}
	stored.PublicURL = cmp.Or(stored.PublicURL, f.PublicURL)
	return stored, nil
}

func (f *File) readFile(path string) ([]byte, error) {
	if f.version == 0 {
		return os.ReadFile(path)
	}
	text, stored := f.files[f.relative(path)]
	if !stored {
		return nil, &fs.PathError{Op: "look up in the database", Path: path, Err: fs.ErrNotExist}
	}
	return text, nil
}

// relative spells a path from the configuration's folder if it is below it.
func (f *File) relative(path string) string {
	if below, err := filepath.Rel(f.Dir, path); err == nil && filepath.IsLocal(below) {
		return filepath.ToSlash(below)
	}
	return path
}
