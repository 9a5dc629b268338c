package spec

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"
)

// Decoder fills tagged structs from YAML.
type Decoder struct {
	Dir string // where relative paths start
}

// Decode fills the value that target points to and returns every fault. A nil
// node gives the defaults.
func (d Decoder) Decode(node *Node, target any) Faults {
	run := decoding{Decoder: d}
	run.value(node, reflect.ValueOf(target).Elem(), "", nil)
	return run.faults
}

// Defaults returns a T that holds nothing but its declared defaults.
func Defaults[T any]() T {
	var value T
	_ = Decoder{}.Decode(nil, &value) // a required key stays empty
	return value
}

type decoding struct {
	Decoder

	faults Faults
}

func (d *decoding) fail(at *Node, path []string, err error) {
	f := Fault{Path: slices.Clone(path), Err: err}
	if at != nil {
		f.Line, f.Column = at.Line, at.Column
	}
	d.faults = append(d.faults, f)
}

var (
	nodeType = reflect.TypeFor[*Node]()
	textType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

func readsItself(t reflect.Type) bool { return reflect.PointerTo(t).Implements(textType) }

func (d *decoding) value(node *Node, v reflect.Value, tag reflect.StructTag, path []string) {
	t := v.Type()
	if node != nil {
		node = resolve(node)
	}
	_, isMap := mapValue(t)
	switch {
	case t == nodeType:
		v.Set(reflect.ValueOf(node))
	case t.Kind() == reflect.Struct && !readsItself(t):
		d.structure(node, v, path)
	case isNull(node):
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(node, v.Elem(), tag, path)
	case isMap || t.Kind() == reflect.Map:
		d.mapping(node, v, tag, path)
	case t.Kind() == reflect.Slice && !readsItself(t):
		d.list(node, v, tag, path)
	case node.Kind != yaml.ScalarNode:
		d.fail(node, path, errors.New("expected a single value; put text that starts with { or [ in quotes"))
	default:
		if err := d.scalar(node.Value, v, tag); err != nil {
			d.fail(node, path, err)
		}
	}
}

func (d *decoding) list(node *Node, v reflect.Value, tag reflect.StructTag, path []string) {
	items := []*Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, v.Index(i), tag, append(path, strconv.Itoa(i)))
	}
}

func (d *decoding) mapping(node *Node, v reflect.Value, tag reflect.StructTag, path []string) {
	if node.Kind != yaml.MappingNode {
		d.fail(node, path, errors.New("expected names with values, as in {name: value}"))
		return
	}
	t := v.Type()
	if t.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(t))
	}
	d.eachPair(node, path, func(key, value *Node) {
		item := reflect.New(t.Elem()).Elem()
		if t.Kind() == reflect.Map {
			d.value(value, item, tag, append(path, key.Value))
			v.SetMapIndex(reflect.ValueOf(key.Value).Convert(t.Key()), item)
			return
		}
		item.FieldByName("Key").SetString(key.Value)
		d.value(value, item.FieldByName("Value"), tag, append(path, key.Value))
		v.Set(reflect.Append(v, item))
	})
}

// eachPair visits each key of a mapping once, and reports those that repeat.
func (d *decoding) eachPair(node *Node, path []string, visit func(key, value *Node)) {
	first := map[string]int{}
	for key, value := range Pairs(node) {
		if line, repeated := first[key.Value]; repeated {
			d.fail(key, path, fmt.Errorf("%q is already set in line %d", key.Value, line))
			continue
		}
		first[key.Value] = key.Line
		visit(key, value)
	}
}

func (d *decoding) structure(node *Node, v reflect.Value, path []string) {
	keys := keysOf(v.Type())
	given, ok := d.given(node, keys, path)
	if !ok {
		return
	}
	if notes, ok := reflect.TypeAssert[noting](v.Addr()); ok {
		notes.given().keys = slices.Sorted(maps.Keys(given))
	}
	for _, k := range keys {
		value, field := given[k.name], v.FieldByIndex(k.Index)
		if fallback, has := k.Tag.Lookup("default"); has && isNull(value) {
			value = parseDefault(fallback)
		}
		before := len(d.faults)
		if !isNull(value) || !k.is("required") {
			d.value(value, field, k.Tag, append(path, k.name))
		}
		blank := isNull(value) || (field.Kind() == reflect.String || field.Kind() == reflect.Slice) && field.Len() == 0
		if k.is("required") && blank && len(d.faults) == before {
			d.fail(node, path, fmt.Errorf("%q is missing: %s", k.name, k.Tag.Get("doc")))
		}
	}
}

// given returns what node says for each of the keys.
func (d *decoding) given(node *Node, keys []key, path []string) (map[string]*Node, bool) {
	names := make([]string, len(keys))
	for i, k := range keys {
		if names[i] = k.name; k.is("shorthand") && !isNull(node) && node.Kind != yaml.MappingNode {
			return map[string]*Node{k.name: node}, true
		}
	}
	if !isNull(node) && node.Kind != yaml.MappingNode {
		d.fail(node, path, errors.New("expected settings, as in {key: value}"))
		return nil, false
	}
	given := map[string]*Node{}
	d.eachPair(node, path, func(key, value *Node) {
		given[key.Value] = value
		if !slices.Contains(names, key.Value) {
			d.fail(key, path, Unknown("key", key.Value, names))
			d.faults[len(d.faults)-1].stray = true
		}
	})
	return given, true
}

// parseDefault takes what is not YAML, such as *.pdf, for text.
func parseDefault(text string) *Node {
	node, err := Parse([]byte(text))
	if err != nil {
		return &Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	}
	return node
}
