package doc

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
)

// JSON writes the view on one line. Names cannot repeat, so none are compared.
func (v View) JSON() ([]byte, error) {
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
