// Package spec reads a tagged struct as the declaration of some configuration.
// Decoding, faults with their positions, the JSON Schema and the reference
// pages all come from the same tags:
//
//	yaml:"settle"     the key
//	doc:"..."         what it means, in a sentence or two
//	default:"5s"      the value when the key is absent, written as YAML
//	required:"true"   the key must be there
//	enum:"json,xml"   the allowed values, of a text or of each text in a list
//	min:"1"           the lowest allowed number
//	shorthand:"true"  a plain value in place of the whole struct goes here
//	verbatim:"true"   ${NAME} is not taken from the environment
//
// An embedded struct lends its keys. One value may stand for a list of one.
// A type with UnmarshalText reads itself.
package spec

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v4"
)

// Node is YAML that has been parsed but not decoded. A struct field of type
// *Node keeps its part of the file for a later [Decoder.Decode].
type Node = yaml.Node

// Path is a file or folder. Decoding makes it absolute, starting from the
// folder of the configuration file.
type Path string

// Secret is a password or key. It does not print.
type Secret string

func (Secret) String() string { return "[secret]" }

// Size is a number of bytes, written like 500MB or 2GiB.
type Size int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	// The parser drops commas, so that 1,5GB would be 15GB.
	if err != nil || int64(n) <= 0 || slices.Contains(text, ',') {
		return fmt.Errorf("%q is not a size; write it like 500MB or 1.5GB", text)
	}
	*s = Size(n)
	return nil
}

func (s Size) String() string { return humanize.Bytes(uint64(s)) }

// Map is a mapping that keeps the order of the file.
type Map[T any] []Entry[T]

// Entry is one key of a [Map] with its value.
type Entry[T any] struct {
	Key   string
	Value T
}

// All yields the entries in order.
func (m Map[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, e := range m {
			if !yield(e.Key, e.Value) {
				return
			}
		}
	}
}

// Get returns the value of key.
func (m Map[T]) Get(key string) (value T, ok bool) {
	for _, e := range m {
		if e.Key == key {
			return e.Value, true
		}
	}
	return value, false
}

// Keys lists the keys in order.
func (m Map[T]) Keys() []string {
	keys := make([]string, len(m))
	for i, e := range m {
		keys[i] = e.Key
	}
	return keys
}

func (Map[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

type ordered interface{ valueType() reflect.Type }

// mapValue returns T if t is a Map[T].
func mapValue(t reflect.Type) (reflect.Type, bool) {
	if t.Kind() != reflect.Slice {
		return nil, false
	}
	m, ok := reflect.TypeAssert[ordered](reflect.Zero(t))
	if !ok {
		return nil, false
	}
	return m.valueType(), true
}

// key is one tagged field of a struct.
type key struct {
	reflect.StructField

	name string
}

func (k key) is(tag string) bool { return k.Tag.Get(tag) == "true" }

func keysOf(t reflect.Type) []key {
	var keys []key
	for _, f := range reflect.VisibleFields(t) {
		if name := f.Tag.Get("yaml"); name != "" && f.IsExported() {
			keys = append(keys, key{f, name})
		}
	}
	return keys
}

func enumOf(tag reflect.StructTag) []string {
	if values := tag.Get("enum"); values != "" {
		return strings.Split(values, ",")
	}
	return nil
}

// Given lists the keys that the file has set. The decoder fills it in where a struct embeds it.
type Given struct{ keys []string }

func (g *Given) given() *Given { return g }

type noting interface{ given() *Given }

// Over returns base with the values of the keys that the file has set in own.
func Over[T any, P interface {
	*T
	noting
}](base, own T) T {
	for _, k := range keysOf(reflect.TypeFor[T]()) {
		if slices.Contains(P(&own).given().keys, k.name) {
			reflect.ValueOf(&base).Elem().FieldByIndex(k.Index).Set(reflect.ValueOf(own).FieldByIndex(k.Index))
		}
	}
	return base
}
