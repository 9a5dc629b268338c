package macro

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"rohrpost/internal/doc"
)

// In amount / sum(lines, .amount) the sum is the same for every row, and adding
// it up for each would take the square of their number. Such a part is found when
// it is compiled, and evaluated once in a pass over the document.

// uses is what a part of an expression depends on.
type uses struct {
	whole  bool // a table or a fact, which can be large
	varies bool // the row, or a function that never gives the same twice
	local  int  // the position of the outermost local
}

var nothing = uses{local: math.MaxInt}

// pass is what the runs of one expression on one unchanged document share.
type pass struct {
	known    map[*term]known
	evidence map[doc.Ref]bool // as in [Run], of the known parts
	// unreadable spares an assignment to many rows a search of the findings for each.
	unreadable map[doc.Ref]bool
}

type known struct {
	value any
	doubt bool
}

func (s *scope) compile(node ast.Node) (term, error) {
	outer := *s.uses
	*s.uses = nothing
	t, err := s.compileNode(node)
	own := *s.uses
	*s.uses = uses{outer.whole || own.whole, outer.varies || own.varies, min(outer.local, own.local)}

	repeated := s.table != "" || slices.ContainsFunc(s.locals, func(l local) bool { return l.name == currentItem })
	if repeated && own.whole && !own.varies && own.local >= len(s.locals) {
		return t.once(), err
	}
	return t, err
}

func (t term) once() term {
	return term{t.shape, func(r *Run) (any, error) {
		k, found := r.pass.known[&t]
		if !found {
			if r.pass.known == nil {
				r.pass.known, r.pass.evidence = map[*term]known{}, map[doc.Ref]bool{}
			}
			first := *r
			first.evidence, first.doubt = r.pass.evidence, false
			value, err := t.eval(&first)
			if err != nil {
				return nil, err
			}
			k = known{value, first.doubt}
			r.pass.known[&t] = k
		}
		r.doubt = r.doubt || k.doubt
		return k.value, nil
	}}
}
