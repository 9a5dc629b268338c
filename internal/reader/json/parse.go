package json

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"io"

	"rohrpost/internal/budget"
	"rohrpost/internal/charset"
	"rohrpost/internal/fault"
)

// Parse reads a file into maps, lists and scalars, with numbers as they were
// written. Several values in a row, as in JSON Lines, make a list.
func (t *tree) Parse(file *io.SectionReader, memory *budget.Memory) (record, error) {
	text := func() io.Reader { return t.encoding.NewReader(io.NewSectionReader(file, 0, file.Size())) }
	p := parser{jsontext.NewDecoder(text()), t.depth, memory}
	var values []any
	for {
		value, err := p.value()
		switch {
		case err == nil:
			values = append(values, value)
		case err != io.EOF: //nolint:errorlint // only the bare EOF is the end between values
			return record{}, explain(err, text())
		case len(values) == 0:
			return record{}, fault.Permanentf("the JSON is empty")
		case len(values) == 1:
			return record{Root: values[0]}, nil
		default:
			return record{Root: values}, nil
		}
	}
}

type parser struct {
	*jsontext.Decoder

	depth  int
	memory *budget.Memory
}

// The memory that a value takes beside its text, that an object takes beyond
// that, and that an element of a list takes more once a path has found it.
const valueSize, objectSize, elementSize = 64, 256, 160

func (p parser) value() (any, error) {
	token, err := p.ReadToken()
	if err != nil {
		return nil, err
	}
	if p.StackDepth() > p.depth {
		return nil, fault.Limit("depth", "the JSON is nested more than %d levels deep", p.depth)
	}
	switch token.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.list()
	case '"':
		text := token.String()
		return text, p.memory.Spend(valueSize + len(text))
	case '0':
		text := token.String()
		return json.Number(text), p.memory.Spend(valueSize + len(text))
	case 't', 'f':
		return token.Bool(), p.memory.Spend(valueSize)
	default:
		return nil, p.memory.Spend(valueSize)
	}
}

func (p parser) object() (any, error) {
	object := map[string]any{}
	for size := valueSize + objectSize; ; size = 0 {
		token, err := p.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, cmp.Or(err, p.memory.Spend(size))
		}
		name := token.String()
		if err := p.memory.Spend(size + len(name)); err != nil {
			return nil, err
		}
		if object[name], err = p.value(); err != nil {
			return nil, err
		}
	}
}

func (p parser) list() (any, error) {
	list := []any{}
	for p.PeekKind() != ']' {
		element, err := p.value()
		if err := cmp.Or(err, p.memory.Spend(elementSize)); err != nil {
			return nil, err
		}
		list = append(list, element)
	}
	_, err := p.ReadToken()
	return list, cmp.Or(err, p.memory.Spend(valueSize))
}

func explain(err error, text io.Reader) error {
	if errors.Is(err, charset.ErrNotUTF8) {
		return charset.ErrNotUTF8
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if !isSyntax {
		return err
	}
	line := lineCounter(1)
	_, _ = io.CopyN(&line, text, syntax.ByteOffset) // it was read that far before
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Permanentf("the JSON is cut off in line %d", line)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fault.Permanentf("the JSON has %q twice in one object, in line %d", syntax.JSONPointer.LastToken(), line)
	}
	return fault.Permanentf("the JSON is malformed in line %d: %w", line, syntax.Err)
}

type lineCounter int

func (n *lineCounter) Write(text []byte) (int, error) {
	*n += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}
