package doc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
)

// Type is what a field holds.
type Type string

// The types of a catalog's fields.
const (
	Text     Type = "text"
	Integer  Type = "integer"
	Decimal  Type = "decimal"
	Date     Type = "date"
	DateTime Type = "datetime"
	Bool     Type = "bool"
)

var types = []Type{Text, Integer, Decimal, Date, DateTime, Bool}

// Value is a typed value, or empty. It is held in its canonical spelling, so it
// is exact, cheap to copy, and a decimal keeps the places it was given.
type Value struct {
	typ  Type
	text string
}

// TextValue holds s as valid UTF-8 in NFC. Blank text is the empty value.
func TextValue(s string) Value {
	if strings.TrimSpace(s) == "" {
		return Value{}
	}
	return Value{Text, norm.NFC.String(strings.ToValidUTF8(s, "\uFFFD"))}
}

// IntegerValue holds n.
func IntegerValue(n int64) Value { return Value{Integer, strconv.FormatInt(n, 10)} }

// DecimalValue holds n with all its places.
func DecimalValue(n decimal.Decimal) Value {
	return Value{Decimal, n.StringFixed(max(0, -n.Exponent()))}
}

// DateValue holds the day that t has in its own zone.
func DateValue(t time.Time) Value { return Value{Date, t.Format(time.DateOnly)} }

// DateTimeValue holds t with its offset.
func DateTimeValue(t time.Time) Value { return Value{DateTime, t.Format(time.RFC3339Nano)} }

// BoolValue holds b.
func BoolValue(b bool) Value { return Value{Bool, strconv.FormatBool(b)} }

// Type is the value's type, or "" if it is empty.
func (v Value) Type() Type { return v.typ }

// IsZero reports whether the value is empty. The number 0 is not.
func (v Value) IsZero() bool { return v.typ == "" }

// String is the canonical spelling: 1234.50, 2027-01-04, true, or "" if empty.
func (v Value) String() string { return v.text }

// Decimal returns the number, if the value is an integer or a decimal.
func (v Value) Decimal() (decimal.Decimal, bool) {
	if v.typ != Decimal && v.typ != Integer {
		return decimal.Zero, false
	}
	n, err := decimal.NewFromString(v.text)
	return n, err == nil
}

// Int returns the number, if the value is an integer.
func (v Value) Int() (int64, bool) {
	n, err := strconv.ParseInt(v.text, 10, 64)
	return n, err == nil && v.typ == Integer
}

// Time returns the moment, if the value is a datetime, or midnight UTC of a date.
func (v Value) Time() (time.Time, bool) {
	layout := time.RFC3339Nano
	if v.typ == Date {
		layout = time.DateOnly
	}
	t, err := time.Parse(layout, v.text)
	return t, err == nil && v.typ != Text
}

// Bool reports whether the value is the bool true.
func (v Value) Bool() bool { return v == BoolValue(true) }

// Equal is like ==, but takes 1.5 and 1.50 for the same number.
func (v Value) Equal(w Value) bool {
	a, isNumber := v.Decimal()
	b, alsoNumber := w.Decimal()
	return v == w || isNumber && alsoNumber && a.Equal(b)
}

// As converts the value to t where nothing is lost or guessed, except that a
// datetime gives its day. Text is read by [Parse].
func (v Value) As(t Type) (Value, error) {
	if v.typ == t || v.IsZero() {
		return v, nil
	}
	return Parse(t, v.text)
}

// Parse reads text that a program wrote: numbers with a point and no grouping,
// ISO dates, true and false. No locale applies. Blank text is the empty value.
func Parse(t Type, text string) (Value, error) {
	if t == Text {
		return TextValue(text), nil
	}
	if text = strings.TrimSpace(text); text == "" {
		return Value{}, nil
	}
	if v, ok := parseMachine(t, text); ok {
		return v, nil
	}
	return Value{}, fmt.Errorf("%q is not a valid %s", text, t)
}

// The short exponent keeps 1e999999999 from being written out.
var machineNumber = regexp.MustCompile(`^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?$`)

// longestNumber is far more than any amount needs, and keeps arithmetic quick.
const longestNumber = 128

func parseMachine(t Type, text string) (Value, bool) {
	switch t {
	case Integer, Decimal:
		if len(text) > longestNumber || !machineNumber.MatchString(text) {
			return Value{}, false
		}
		n, err := decimal.NewFromString(text)
		if t == Integer {
			return IntegerValue(n.IntPart()), err == nil && n.IsInteger() && n.BigInt().IsInt64()
		}
		v := DecimalValue(n)
		return v, err == nil && len(v.text) <= longestNumber
	case Date, DateTime:
		moment, ok := parseISO(text)
		if t == Date {
			return DateValue(moment), ok
		}
		return DateTimeValue(moment), ok
	case Bool:
		b, err := strconv.ParseBool(text)
		return BoolValue(b), err == nil
	default:
		return Value{}, false
	}
}

func parseISO(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02Z07:00"} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Encode spells the value with its type, for storage.
func (v Value) Encode() string {
	if v.IsZero() {
		return ""
	}
	return string(v.typ) + ":" + v.text
}

// DecodeValue reads what [Value.Encode] wrote.
func DecodeValue(encoded string) (Value, error) {
	if encoded == "" {
		return Value{}, nil
	}
	name, text, _ := strings.Cut(encoded, ":")
	i := slices.Index(types, Type(name))
	if i < 0 {
		return Value{}, errors.New("a stored value has no type")
	}
	return Value{types[i], text}, nil
}
