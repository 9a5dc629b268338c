package object

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestValuesAsFilesSpellThem(t *testing.T) {
	for text, want := range map[string]Value{
		`(a\(b\051 (c) \n\` + "\r\n" + `d)`: String("a(b) (c) \nd"),
		"<4 1 4>":                           String("A@"),
		"/text#2Fxml":                       Name("text/xml"),
		"[1 0 R 1 0 -.5 +2 true]":           Array{Ref(1), Number(1), Number(0), Number(-0.5), Number(2), Bool(true)},
		"<</A%note\n<</B[]>>/C null>>":      Dict{"A": Dict{"B": Array{}}},
	} {
		if got, err := NewScanner([]byte(text)).Next(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %#v, %v", text, got, err)
		}
	}
}

func anyValue(t *rapid.T, depth int) Value {
	text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
	number := rapid.IntRange(0, 1e6).Draw(t, "number")
	if depth == 0 {
		return []Value{String(text), Name(text), Number(number) / -8, Number(number), Ref(number), Bool(true)}[number%6]
	}
	return []Value{Array{anyValue(t, depth-1), anyValue(t, 0), anyValue(t, 0)}, Dict{Name(text): anyValue(t, depth-1)}}[number%2]
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := anyValue(t, 3)
		if got, err := NewScanner(want.Append(nil)).Next(); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gave %#v, %v", want.Append(nil), got, err)
		}
		if text := "ä" + rapid.String().Draw(t, "text") + "."; Text(text).Text() != text {
			t.Fatalf("%q came back as %q", text, Text(text).Text())
		}
	})
}

const (
	original = "%PDF-1.4\n1 0 obj\n(old)\nendobj\nxref\n1 1\n0000000009 00000 n \ntrailer\n<</Root 1 0 R>>\nstartxref\n30\n%%EOF\n"
	update   = "1 0 obj\n(new)\nendobj\nxref\n1 1\n0000000102 00000 n \ntrailer\n<</Root 1 0 R/Prev 30>>\nstartxref\n123\n%%EOF\n"
)

func open(data []byte) (*File, error) {
	return Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func TestTheEndOfAFile(t *testing.T) {
	for file, want := range map[string]String{original: "old", original + update: "new", original + string(make([]byte, 9000)): "old"} {
		if f, err := open([]byte(file)); err != nil || f.Resolve(f.Trailer["Root"]) != want {
			t.Errorf("%.200q did not give %s: %v", file, want, err)
		}
	}
	for _, file := range []string{"", original[:60], original + update[:40]} {
		if _, err := open([]byte(file)); !errors.Is(err, ErrCutOff) {
			t.Errorf("%q gave %v", file, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte(original + update))
	f.Add([]byte("%PDF-1.5\n1 0 obj<</Type/XRef/W[1 1 1]/Size 4/Root 3 0 R/Filter/AHx/Length 24>>stream\n000000010900017800020200\nendstream\n" +
		"2 0 obj<</N 1/First 4/Length 7>>stream\n3 0 [1]\nendstream\nstartxref\n9\n%%EOF"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := open(data)
		if err != nil {
			return
		}
		for ref, v := range file.Excerpt(file.Trailer, nil, func(s Stream) Stream { return s }) {
			if s, ok := v.(Stream); ok {
				_, _ = file.ReadAll(s)
			}
			if _, err := NewScanner(v.Append(nil)).Next(); err != nil {
				t.Errorf("object %d is written as %q: %v", ref, v.Append(nil), err)
			}
		}
	})
}
