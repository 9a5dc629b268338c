package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Report returns the faults as one error that has a line for each, with the
// file's name and the position, or nil if there are none. root is the parsed
// file, or nil if it could not be parsed.
func (fs Faults) Report(file string, root *Node) error {
	if len(fs) == 0 {
		return nil
	}
	fs = slices.Clone(fs)
	if root != nil {
		fs.locate(root)
	}
	slices.SortStableFunc(fs, func(a, b Fault) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", file, f.Line, f.Column, f.Error())
	}
	return errors.New(strings.Join(slices.Compact(lines), "\n"))
}

// locate gives each fault that has no position that of the deepest node which
// its path reaches from root.
func (fs Faults) locate(root *Node) {
	for i, f := range fs {
		if f.Line == 0 {
			node := descend(root, f.Path)
			fs[i].Line, fs[i].Column = node.Line, node.Column
		}
	}
}

func descend(node *Node, path []string) *Node {
	node = resolve(node)
	if len(path) == 0 {
		return node
	}
	if i, err := strconv.Atoi(path[0]); err == nil && node.Kind == yaml.SequenceNode && i < len(node.Content) {
		return descend(node.Content[i], path[1:])
	}
	for key, value := range Pairs(node) {
		if key.Value != path[0] {
			continue
		}
		if found := descend(value, path[1:]); found != resolve(value) || found.Kind == yaml.ScalarNode {
			return found
		}
		return key
	}
	return node
}
