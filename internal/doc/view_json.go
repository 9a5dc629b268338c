package doc

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON writes the view on one line.
func (v View) JSON() ([]byte, error) { return marshal(v) }

// marshal replaces invalid UTF-8, as encoding/json does. Names cannot repeat, so
// none are compared.
func marshal[T any](v T) ([]byte, error) {
	return json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// MarshalJSONTo writes the members in their order.
func (o Object[T]) MarshalJSONTo(e *jsontext.Encoder) error {
	if err := e.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for i := range o {
		if err := cmp.Or(e.WriteToken(jsontext.String(o[i].Name)), json.MarshalEncode(e, &o[i].Value)); err != nil {
			return err
		}
	}
	return e.WriteToken(jsontext.EndObject)
}

// MarshalJSON is [Object.MarshalJSONTo] for encoding/json.
func (o Object[T]) MarshalJSON() ([]byte, error) { return marshal(o) }

// UnmarshalJSONFrom keeps the order of the members.
func (o *Object[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.New("an object was expected")
	}
	for *o = nil; ; {
		name, err := d.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		*o = append(*o, Member[T]{Name: name.String()})
		if err := json.UnmarshalDecode(d, &(*o)[len(*o)-1].Value); err != nil {
			return err
		}
	}
}

// UnmarshalJSON is [Object.UnmarshalJSONFrom] for encoding/json.
func (o *Object[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, o) }

// MarshalJSONTo writes the value as users see it: null if empty, integers and
// bools as such, and all else, decimals too, as a string.
func (v Value) MarshalJSONTo(e *jsontext.Encoder) error {
	switch v.typ {
	case "":
		return e.WriteToken(jsontext.Null)
	case Integer, Bool:
		return e.WriteValue(jsontext.Value(v.text))
	default:
		return e.WriteToken(jsontext.String(v.text))
	}
}

// MarshalJSON is [Value.MarshalJSONTo] for encoding/json.
func (v Value) MarshalJSON() ([]byte, error) { return marshal(v) }

// UnmarshalJSON reads a value as users see it. That does not tell decimals and
// dates from text, so they become text, which is written the same way.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	switch text := string(data); {
	case text == "null":
		*v = Value{}
	case text == "true" || text == "false":
		*v, err = Parse(Bool, text)
	case data[0] == '"':
		err = json.Unmarshal(data, &text)
		*v = TextValue(text)
	case data[0] == '{' || data[0] == '[':
		err = errors.New("a value is text, a number, true, false or null")
	case bytes.ContainsAny(data, ".eE"):
		*v, err = Parse(Decimal, text)
	default:
		*v, err = Parse(Integer, text)
	}
	return err
}
