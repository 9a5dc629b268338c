// Package charset turns bytes into text and back. It detects nothing: a
// byte-order mark decides, else the configured encoding, else UTF-8.
package charset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rohrpost/internal/fault"
)

// Encoding is a character encoding as the configuration names it. The zero
// Encoding is UTF-8 without a byte-order mark.
type Encoding struct {
	codec encoding.Encoding
	name  string
}

// UTF8BOM is UTF-8 with the mark by which Excel recognises it.
var UTF8BOM = Encoding{unicode.UTF8BOM, "UTF-8"}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (e *Encoding) UnmarshalText(text []byte) error {
	switch label := strings.ToLower(string(text)); label {
	case "utf-8-bom":
		*e = UTF8BOM
	case "utf-16":
		*e = Encoding{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16"}
	default:
		codec, _ := ianaindex.MIME.Encoding(label)
		if codec == nil {
			codec, _ = htmlindex.Get(label)
		}
		name, err := ianaindex.MIME.Name(codec)
		if codec == nil || err != nil {
			return fmt.Errorf("unknown encoding %q; use one such as utf-8, utf-8-bom, utf-16, windows-1252, iso-8859-15 or cp850", text)
		}
		*e = Encoding{codec, name}
	}
	return nil
}

// IsZero reports whether no encoding was named.
func (e Encoding) IsZero() bool { return e.codec == nil }

// String is the name by which XML and HTTP declare the encoding.
func (e Encoding) String() string {
	if e.IsZero() {
		return "UTF-8"
	}
	return e.name
}

// Codec is the encoding for package x/text, or nil if none was named.
func (e Encoding) Codec() encoding.Encoding { return e.codec }

func (e Encoding) isUTF8() bool { return e.String() == "UTF-8" }

// ErrNotUTF8 is the permanent error about bytes that do not fit.
var ErrNotUTF8 = fault.Permanent(errors.New(`the text is not in UTF-8; set "encoding" to the one it was saved in, such as windows-1252`))

// NewReader streams r as valid UTF-8, or fails with [ErrNotUTF8].
func (e Encoding) NewReader(r io.Reader) io.Reader {
	var decoder transform.Transformer = transform.Nop // that of UTF-8 would hide bytes which do not fit
	if !e.isUTF8() {
		decoder = e.codec.NewDecoder()
	}
	return validated{transform.NewReader(r, transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator))}
}

// Decode is [Encoding.NewReader] for bytes that are in memory.
func (e Encoding) Decode(data []byte) (string, error) {
	var text strings.Builder
	text.Grow(len(data))
	_, err := io.Copy(&text, e.NewReader(bytes.NewReader(data)))
	return text.String(), err
}

// ReadSource takes what reading a script or a template gave, and returns its text.
// Such a file has no setting for its encoding.
func ReadSource(data []byte, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, err := Encoding{}.Decode(data)
	if err != nil {
		return "", errors.New("the file is not in UTF-8; save it so")
	}
	return text, nil
}

type validated struct{ io.Reader }

func (v validated) Read(p []byte) (int, error) {
	n, err := v.Reader.Read(p)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = ErrNotUTF8
	}
	return n, err
}

// Has reports whether r can be written.
func (e Encoding) Has(r rune) bool {
	if r < utf8.RuneSelf || e.isUTF8() {
		return true
	}
	_, err := e.codec.NewEncoder().String(string(r))
	return err == nil
}

// Encode converts UTF-8 text. A character that the encoding lacks is a
// permanent error that names it.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e.IsZero() {
		return text, nil
	}
	encoded, err := e.codec.NewEncoder().Bytes(text)
	if err != nil {
		for _, r := range string(text) {
			if !e.Has(r) {
				return nil, fault.Permanentf(`%q cannot be written in %s; set "encoding" to utf-8, or replace the character`, r, e)
			}
		}
	}
	return encoded, fault.Permanent(err)
}

// Write writes what [Encoding.Encode] gives.
func (e Encoding) Write(w io.Writer, text []byte) error {
	encoded, err := e.Encode(text)
	if err == nil {
		_, err = w.Write(encoded)
	}
	return err
}
