package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"rohrpost/internal/component"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// entryList is one of a scenario's lists of components.
type entryList struct {
	*compiler

	at     path
	nodes  []*spec.Node
	macros *macro.Compiler
	env    component.Env
}

// build makes the list's components. what is the word for one of them.
func build[C any](list entryList, what string, kinds []component.Kind[C]) []Entry[C] {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	entries := make([]Entry[C], len(list.nodes))
	taken := map[string]int{}
	for i, node := range list.nodes {
		at, entry := list.at.to(strconv.Itoa(i)), &entries[i]
		common, kind, settings := list.split(at, node, what, names)
		var err error
		entry.When, err = list.macros.Condition(common.When)
		list.fail(at.to("when"), err)
		if kind == "" {
			continue
		}

		entry.Name = list.name(at, common.Name, kind, taken)
		entry.Component, err = kinds[slices.Index(names, kind)].Build(settings, list.env)
		if list.fail(at.to(kind), err); err == nil {
			list.plan.parts = append(list.plan.parts, part{component.Unwrap(entry.Component), at.to(kind)})
		}
	}
	return entries
}

// split takes an entry apart. The kind is "" if it names none that is known.
func (list entryList) split(at path, node *spec.Node, what string, known []string) (common entryConfig, kind string, settings *spec.Node) {
	own := &spec.Node{Kind: yaml.MappingNode}
	var others [][2]*spec.Node
	if node.Kind == yaml.ScalarNode && node.Value != "" {
		others = append(others, [2]*spec.Node{node, nil})
	}
	for key, value := range spec.Pairs(node) {
		switch {
		case key.Value == "name" || key.Value == "when":
			own.Content = append(own.Content, key, value)
		case kind == "" && slices.Contains(known, key.Value):
			kind, settings = key.Value, value
		default:
			others = append(others, [2]*spec.Node{key, value})
		}
	}
	faults := spec.Decoder{}.Decode(own, &common)
	if has(own, "when") && faults == nil && strings.TrimSpace(common.When) == "" {
		faults.Add(errors.New("the condition is empty; write one, or remove the key"), "when")
	}
	list.fail(at, faults.Err())

	if kind == "" && len(others) == 0 {
		list.fail(at, fmt.Errorf("this entry names no %s", what))
	}
	for _, pair := range others {
		var err error
		switch key := pair[0].Value; {
		case kind == "" && slices.Contains(known, key):
			kind = key
		case slices.Contains(known, key):
			err = fmt.Errorf("%q and %q need an entry each; start the second with a dash", kind, key)
		case kind != "":
			err = fmt.Errorf("%w (settings of %s go indented under it)", spec.Unknown("key", key, []string{"name", "when"}), kind)
		default:
			err = spec.Unknown(what, key, known)
		}
		if err != nil {
			list.faults = append(list.faults, spec.Fault{Path: at, Line: pair[0].Line, Column: pair[0].Column, Err: err})
		}
	}
	return common, kind, settings
}

// name returns the given name, or else the kind's, numbered from its second use.
// Checkpoints go by a target's name, so there a number that depends on the order
// of the file will not do.
func (list entryList) name(at path, given, kind string, taken map[string]int) string {
	name := given
	if given == "" {
		name = kind
	}
	switch taken[name]++; {
	case taken[name] == 1:
		return name
	case given == "" && list.env.Phase != "export":
		return fmt.Sprintf("%s#%d", name, taken[name])
	}
	list.fail(at.to("name"), fmt.Errorf(`another entry of this list is called %q; give each a "name" of its own`, name))
	return name
}
