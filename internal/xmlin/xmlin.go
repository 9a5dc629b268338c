// Package xmlin is the one place where XML bytes become tokens. It settles the
// encoding, bounds the depth, expands no entities beyond XML's own five, and
// says why a file cannot be read.
package xmlin

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rohrpost/internal/fault"
)

// Options say how to read a file.
type Options struct {
	// Depth is the deepest nesting allowed: limits.depth.
	Depth int
	// Encoding is that of a file with neither a byte-order mark nor a declared
	// encoding. Nil means UTF-8.
	Encoding encoding.Encoding
}

// ErrEncoding is within the error about bytes that do not fit the encoding, so
// that a component with an encoding setting can point to it.
var ErrEncoding = errors.New("the text is not in UTF-8, and the file declares no other encoding")

// Decoder yields the tokens of one XML document. It is an [xml.TokenReader].
type Decoder struct {
	xml      *xml.Decoder
	limit    int
	depth    int
	rootSeen bool
	err      error
}

// declaration finds the declared encoding. It cannot match after a byte-order
// mark, which therefore wins.
var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*?\sencoding\s*=\s*["']([^"']+)["']`)

const headSize = 256

// NewDecoder starts to read r.
func NewDecoder(r io.Reader, options Options) *Decoder {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return &Decoder{xml: xml.NewDecoder(r), err: err}
	}
	fallback, err := decoding(head, options.Encoding)
	var decoded io.Reader = buffered
	if fallback != transform.Nop || !bytes.HasPrefix(head, []byte("<")) { // plain UTF-8 is spared three buffers
		decoded = transform.NewReader(buffered, unicode.BOMOverride(fallback))
	}
	d := xml.NewDecoder(decoded)
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return &Decoder{xml: d, limit: options.Depth, err: err}
}

// decoding returns what turns a file without a byte-order mark into UTF-8. UTF-8
// itself passes as it is, so that the parser sees bytes that do not fit.
func decoding(head []byte, chosen encoding.Encoding) (transform.Transformer, error) {
	if declared := declaration.FindSubmatch(head); declared != nil {
		var err error
		if chosen, err = htmlindex.Get(string(declared[1])); err != nil {
			return transform.Nop, fault.Permanentf("the XML declares the unknown encoding %q", declared[1])
		}
		// A declaration that could be read byte by byte is not in UTF-16, whatever it says.
		if name, _ := htmlindex.Name(chosen); strings.HasPrefix(name, "utf-") {
			chosen = nil
		}
	}
	if chosen == nil || chosen == unicode.UTF8 {
		return transform.Nop, nil
	}
	return chosen.NewDecoder(), nil
}

// Token returns the next token, with namespaces resolved, as [xml.Decoder.Token]
// does. It returns io.EOF only after a whole document with one root element.
// A fault of the file is permanent; an error of the underlying reader is not.
func (d *Decoder) Token() (xml.Token, error) {
	if d.err != nil {
		return nil, d.err
	}
	token, err := d.xml.Token()
	if err != nil {
		d.err = d.explain(err)
	} else {
		d.err = d.follow(token)
	}
	if d.err != nil {
		return nil, d.err
	}
	return token, nil
}

// Line is the line that the decoder has reached, counted from 1.
func (d *Decoder) Line() int {
	line, _ := d.xml.InputPos()
	return line
}

// Root reads up to the root element and returns its start tag.
func (d *Decoder) Root() (xml.StartElement, error) {
	for {
		token, err := d.Token()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start, err
		}
	}
}

func (d *Decoder) follow(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		if d.depth == 0 && d.rootSeen {
			return d.malformed(fmt.Errorf("a second root element <%s>", token.Name.Local))
		}
		d.rootSeen = true
		if d.depth++; d.depth > d.limit {
			return fault.Limit("depth", "the XML is nested more than %d levels deep in line %d", d.limit, d.Line())
		}
		if name, twice := repeated(token.Attr); twice {
			return d.malformed(fmt.Errorf("<%s> has the attribute %s twice", token.Name.Local, name))
		}
	case xml.EndElement:
		d.depth--
	case xml.CharData:
		if d.depth == 0 && len(bytes.TrimSpace(token)) > 0 {
			return d.malformed(errors.New("text outside the root element"))
		}
	}
	return nil
}

// repeated finds an attribute that is given twice. The parser lets that pass, and
// other programs would not agree on which value counts.
func repeated(attributes []xml.Attr) (string, bool) {
	if len(attributes) < 2 {
		return "", false
	}
	seen := make(map[xml.Name]bool)
	for _, a := range attributes {
		if seen[a.Name] {
			return a.Name.Local, true
		}
		seen[a.Name] = true
	}
	return "", false
}

func (d *Decoder) explain(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) && !d.rootSeen:
		return fault.Permanentf("the XML is empty: it has no element")
	case !isSyntax && strings.HasPrefix(err.Error(), "xml: "):
		return d.malformed(errors.New(strings.TrimPrefix(err.Error(), "xml: ")))
	case !isSyntax:
		return err
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return fault.Permanentf("the XML is cut off in line %d", syntax.Line)
	case syntax.Msg == "invalid UTF-8":
		return d.malformed(ErrEncoding)
	case strings.HasPrefix(syntax.Msg, "invalid character entity"):
		return d.malformed(fmt.Errorf("%s; an ampersand is written &amp;, and a file's own entities are not expanded", syntax.Msg))
	}
	return d.malformed(errors.New(syntax.Msg))
}

func (d *Decoder) malformed(cause error) error {
	return fault.Permanentf("the XML is malformed in line %d: %w", d.Line(), cause)
}
