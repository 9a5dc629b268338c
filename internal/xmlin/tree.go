package xmlin

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strings"

	"rohrpost/internal/fault"
)

// Element is a lean tree for formats that keep their values in leaves. Its
// methods take paths of local names, such as "Party/Name", and treat a nil
// Element as one with nothing in it.
type Element struct {
	Name     xml.Name
	Attrs    []xml.Attr
	Text     string // as written; empty unless the element is a leaf
	Children []*Element
	Line     int
}

// maxNodes bounds a tree's memory to about 500 MB. The size of the file does not,
// since an element takes a few bytes there and a few hundred here.
const maxNodes = 3_000_000

// Tree reads the rest of the document, after [Decoder.Root] has returned root.
func (d *Decoder) Tree(root xml.StartElement) (*Element, error) {
	top := &Element{Name: root.Name, Attrs: root.Attr, Line: d.Line()}
	open, nodes := []*Element{top}, 1
	var text strings.Builder
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return top, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if nodes += 1 + len(token.Attr); nodes > maxNodes {
				return nil, fault.Permanentf("the XML has more than %d elements and attributes, which is too many to hold in memory", maxNodes)
			}
			parent, child := open[len(open)-1], &Element{Name: token.Name, Attrs: token.Attr, Line: d.Line()}
			parent.Children = append(parent.Children, child)
			open = append(open, child)
			text.Reset()
		case xml.CharData:
			if len(open) > 0 && open[len(open)-1].Children == nil {
				text.Write(token)
			}
		case xml.EndElement:
			open[len(open)-1].Text = text.String()
			open = open[:len(open)-1]
			text.Reset()
		}
	}
}

// All yields every element at the path, in the order of the document.
func (e *Element) All(path string) iter.Seq[*Element] {
	return func(yield func(*Element) bool) { e.walk(path, yield) }
}

func (e *Element) walk(path string, yield func(*Element) bool) bool {
	if e == nil {
		return true
	}
	name, rest, deeper := strings.Cut(path, "/")
	for _, child := range e.Children {
		if child.Name.Local == name && (deeper && !child.walk(rest, yield) || !deeper && !yield(child)) {
			return false
		}
	}
	return true
}

// First returns the first element at the path, or nil.
func (e *Element) First(path string) (first *Element) {
	e.walk(path, func(found *Element) bool {
		first = found
		return false
	})
	return first
}

// Attr returns the value of the attribute with that local name, and whether there is one.
func (e *Element) Attr(name string) (string, bool) {
	if e != nil {
		for _, a := range e.Attrs {
			if a.Name.Local == name && a.Name.Space != "xmlns" {
				return a.Value, true
			}
		}
	}
	return "", false
}

// Value is the text without the white space around it.
func (e *Element) Value() string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(e.Text)
}
