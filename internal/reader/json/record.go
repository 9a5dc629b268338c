package json

import (
	"iter"
	"maps"

	"rohrpost/internal/locale"

	jsonspec "github.com/theory/jsonpath/spec"
)

// record is a value within a file from which all other records were taken out.
type record struct {
	Root any      `json:"root"`
	At   []string `json:"at,omitempty"`  // a name for each object on the way, "" for each list
	Cut  string   `json:"cut,omitempty"` // the path that chose the records

	value any
	// shared is what paths from the root gave for another row of the same table.
	shared map[*path][]locale.Datum
}

// revived finds the value again in a record that was stored.
func (r record) revived() record {
	r.value = r.Root
	for _, name := range r.At {
		switch parent := r.value.(type) {
		case map[string]any:
			r.value = parent[name]
		case []any:
			r.value = parent[0]
		}
	}
	return r
}

// branch is a value that records lie in.
type branch struct {
	rest  map[string]any // of an object, the members that hold no record
	below map[jsonspec.NormalSelector]*branch
	value any
}

func newBranch(value any) *branch {
	object, _ := value.(map[string]any)
	return &branch{rest: maps.Clone(object), value: value}
}

// mark notes that a record lies at the path.
func (b *branch) mark(path jsonspec.NormalizedPath) {
	if len(path) <= 1 {
		if len(path) == 1 {
			b.take(path[0])
		}
		return
	}
	if b.below == nil {
		b.below = map[jsonspec.NormalSelector]*branch{}
	}
	if b.below[path[0]] == nil {
		b.below[path[0]] = newBranch(b.take(path[0]))
	}
	b.below[path[0]].mark(path[1:])
}

func (b *branch) take(step jsonspec.NormalSelector) any {
	if name, inObject := step.(jsonspec.Name); inObject {
		delete(b.rest, string(name))
		return b.value.(map[string]any)[string(name)]
	}
	return b.value.([]any)[step.(jsonspec.Index)]
}

// around returns the branch with no record in it but the one at the path.
func (b *branch) around(path jsonspec.NormalizedPath, value any) any {
	if len(path) == 0 {
		return value
	}
	inner := b.below[path[0]].around(path[1:], value)
	name, inObject := path[0].(jsonspec.Name)
	if !inObject {
		return []any{inner}
	}
	object := make(map[string]any, len(b.rest)+1)
	maps.Copy(object, b.rest)
	object[string(name)] = inner
	return object
}

// cutOut makes a record of each of the found values.
func cutOut(root any, found []*jsonspec.LocatedNode, cut string) iter.Seq[record] {
	top := newBranch(root)
	for _, node := range found {
		top.mark(node.Path)
	}
	return func(yield func(record) bool) {
		for _, node := range found {
			at := make([]string, len(node.Path))
			for i, step := range node.Path {
				name, _ := step.(jsonspec.Name)
				at[i] = string(name)
			}
			if !yield(record{Root: top.around(node.Path, node.Node), At: at, Cut: cut, value: node.Node}) {
				return
			}
		}
	}
}
