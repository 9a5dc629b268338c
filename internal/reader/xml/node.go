package xml

import (
	"encoding/xml"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"rohrpost/internal/budget"
	"rohrpost/internal/xmlin"
)

// node is the document, an element, an attribute or text. It has no way to its
// parent, so that the records of one file can share what surrounds them.
type node struct {
	Name     string  `json:"name,omitempty"`
	Space    string  `json:"space,omitempty"`
	Text     string  `json:"text,omitempty"`
	Attrs    []*node `json:"attrs,omitempty"`
	Children []*node `json:"children,omitempty"`
}

func (n *node) isText() bool { return n.Name == "" && n.Children == nil }

func (n *node) isWords() bool { return n.isText() && strings.TrimSpace(n.Text) != "" }

func (n *node) value() string {
	switch len(n.Children) {
	case 0:
		return n.Text
	case 1:
		return n.Children[0].value()
	}
	var text strings.Builder
	for _, child := range n.Children {
		text.WriteString(child.value())
	}
	return text.String()
}

// nodeSize is the memory that a node takes beside its name and its text.
const nodeSize = 128

func parse(decoder *xmlin.Decoder, memory *budget.Memory) (*node, error) {
	open := []*node{{}}
	var text []byte
	for size := 0; ; {
		if err := memory.Spend(size); err != nil {
			return nil, err
		}
		token, err := decoder.Token()
		parent := open[len(open)-1]
		size = 0
		switch token := token.(type) {
		case nil:
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return parent, err
		case xml.CharData:
			text, size = append(text, token...), nodeSize+len(token)
		case xml.StartElement:
			child := element(token)
			size = child.size()
			parent.addText(text)
			parent.Children, open, text = append(parent.Children, child), append(open, child), text[:0]
		case xml.EndElement:
			if parent.addText(text); !slices.ContainsFunc(parent.Children, (*node).isWords) {
				parent.Children = slices.DeleteFunc(parent.Children, (*node).isText) // it was only indentation
			}
			open, text = open[:len(open)-1], text[:0]
		}
	}
}

func (n *node) addText(text []byte) {
	if len(text) > 0 && n.Name != "" {
		n.Children = append(n.Children, &node{Text: string(text)})
	}
}

func element(start xml.StartElement) *node {
	e := &node{Name: start.Name.Local, Space: start.Name.Space}
	for _, a := range start.Attr {
		if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" {
			e.Attrs = append(e.Attrs, &node{Name: a.Name.Local, Space: a.Name.Space, Text: a.Value})
		}
	}
	return e
}

func (n *node) size() int {
	size := nodeSize + len(n.Name) + len(n.Text)
	for _, a := range n.Attrs {
		size += a.size()
	}
	return size
}

// cursor is a node with the way to it. It is an [xpath.NodeNavigator].
type cursor struct {
	*node

	parent *cursor // never changed
	index  int     // among the parent's children or attributes
	isAttr bool
}

func (c *cursor) NodeType() xpath.NodeType {
	switch {
	case c.parent == nil:
		return xpath.RootNode
	case c.isAttr:
		return xpath.AttributeNode
	case c.Name == "":
		return xpath.TextNode
	}
	return xpath.ElementNode
}

func (c *cursor) LocalName() string         { return c.Name }
func (c *cursor) Prefix() string            { return "" }
func (c *cursor) NamespaceURL() string      { return c.Space }
func (c *cursor) Value() string             { return c.value() }
func (c *cursor) Identity() uint64          { return uint64(reflect.ValueOf(c.node).Pointer()) }
func (c *cursor) Copy() xpath.NodeNavigator { return new(*c) }
func (c *cursor) MoveToFirst() bool         { return c.index > 0 && c.moveToSibling(0) }
func (c *cursor) MoveToNext() bool          { return c.moveToSibling(c.index + 1) }
func (c *cursor) MoveToPrevious() bool      { return c.moveToSibling(c.index - 1) }

func (c *cursor) moveToSibling(index int) bool {
	if c.parent == nil || c.isAttr || index < 0 || index >= len(c.parent.Children) {
		return false
	}
	c.node, c.index = c.parent.Children[index], index
	return true
}

func (c *cursor) MoveToRoot() {
	for c.parent != nil {
		*c = *c.parent
	}
}

func (c *cursor) MoveToParent() bool {
	if c.parent == nil {
		return false
	}
	*c = *c.parent
	return true
}

func (c *cursor) MoveToChild() bool {
	if len(c.Children) == 0 {
		return false
	}
	*c = c.child(0)
	return true
}

func (c *cursor) child(index int) cursor {
	return cursor{node: c.Children[index], parent: new(*c), index: index}
}

func (c *cursor) MoveToNextAttribute() bool {
	switch {
	case !c.isAttr && len(c.Attrs) > 0:
		*c = cursor{node: c.Attrs[0], parent: new(*c), isAttr: true}
	case c.isAttr && c.index+1 < len(c.parent.Attrs):
		c.node, c.index = c.parent.Attrs[c.index+1], c.index+1
	default:
		return false
	}
	return true
}

func (c *cursor) MoveTo(other xpath.NodeNavigator) bool {
	to, ok := other.(*cursor)
	if ok {
		*c = *to
	}
	return ok
}
