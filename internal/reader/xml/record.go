package xml

import (
	"iter"
	"slices"

	"rohrpost/internal/locale"
)

// record is an element within a document from which all other records were taken out.
type record struct {
	Root *node  `json:"document"`
	At   []int  `json:"at,omitempty"`  // the position among its siblings of each element on the way
	Cut  string `json:"cut,omitempty"` // the path that chose the records

	cursor cursor
	// shared is what paths that lead out of a row gave for another row of the same table.
	shared map[outward][]locale.Datum
}

// outward is a path with the element above a row at which it turns down again.
type outward struct {
	path *path
	top  *node
}

// revived finds the element again in a record that was stored or just made.
func (r record) revived() record {
	r.cursor = cursor{node: r.Root}
	for _, index := range r.At {
		r.cursor = r.cursor.child(index)
	}
	return r
}

// branch is an element that records lie in.
type branch struct {
	names  map[string]bool // of the children that are or hold records
	rest   []*node         // the children with other names
	before int             // how many of those come first
}

func (b *branch) prune(n *node) {
	b.before = slices.IndexFunc(n.Children, func(child *node) bool { return b.names[child.Name] })
	for _, child := range n.Children {
		if !b.names[child.Name] {
			b.rest = append(b.rest, child)
		}
	}
}

// cutOut makes a record of each of the found elements.
func cutOut(found []record, cut string) iter.Seq[record] {
	found = slices.DeleteFunc(found, func(r record) bool { return r.cursor.isAttr })
	branches := map[*node]*branch{}
	for _, r := range found {
		for c := &r.cursor; c.parent != nil; c = c.parent {
			if branches[c.parent.node] == nil {
				branches[c.parent.node] = &branch{names: map[string]bool{}}
			}
			branches[c.parent.node].names[c.Name] = true
		}
	}
	for n, b := range branches {
		b.prune(n)
	}
	return func(yield func(record) bool) {
		for _, r := range found {
			own := record{Root: r.cursor.node, Cut: cut}
			for c := r.cursor.parent; c != nil; c = c.parent {
				b, around := branches[c.node], *c.node
				around.Children = slices.Concat(b.rest[:b.before], []*node{own.Root}, b.rest[b.before:])
				own.Root, own.At = &around, append(own.At, b.before)
			}
			if slices.Reverse(own.At); !yield(own.revived()) {
				return
			}
		}
	}
}
