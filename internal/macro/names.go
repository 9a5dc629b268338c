package macro

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// Names that stand for no value of their own. Like those of the facts, they give
// way to a field of the same name.
const (
	documentName = "document" // document.id is always the fact
	fieldsName   = "fields"   // fields.id is always the header field
	rowName      = "row"      // the number of the row, in an expression for rows
)

// name finds what a name means: a local, a column, a header field, a table or a
// fact about the document, in that order.
func (s *scope) name(name string) (term, error) {
	for i, l := range slices.Backward(s.locals) {
		if l.name == name {
			s.uses.local = min(s.uses.local, i)
			return term{l.shape, func(r *Run) (any, error) { return r.locals[i], nil }}, nil
		}
	}
	if sh, ok := s.declared(s.table, name); ok && s.table != "" {
		s.uses.varies = true
		return term{sh, func(r *Run) (any, error) {
			return r.Read(doc.Ref{Table: s.table, Row: r.row, Field: name}), nil
		}}, nil
	}
	if t, ok := s.field(name); ok {
		return t, nil
	}
	if s.catalogs.CheckTable(name) == nil {
		s.uses.whole = true
		return s.rows(name), nil
	}
	if name == rowName && s.table != "" {
		s.uses.varies = true
		return term{shape{kind: Number}, func(r *Run) (any, error) { return int64(r.row), nil }}, nil
	}
	if f, ok := facts()[name]; ok {
		s.uses.whole = true
		return f, nil
	}
	return term{}, spec.Unknown("field", name, s.known())
}

// known lists the names that are worth suggesting.
func (s *scope) known() []string {
	var names []string
	for _, c := range s.catalogs {
		names = slices.Concat(names, c.Fields.Names(), c.Columns(s.table).Names())
		for _, table := range c.Tables {
			names = append(names, table.Name)
		}
	}
	slices.Sort(names)
	return append(slices.Compact(names), slices.Sorted(maps.Keys(facts()))...)
}

// declared gives the shape that a header field or a column has in any of the catalogs.
func (c *Compiler) declared(table, name string) (sh shape, ok bool) {
	for _, catalog := range c.catalogs {
		field := catalog.Field(name)
		if table != "" {
			field = catalog.Columns(table).Get(name)
		}
		if field != nil {
			sh.kind |= kindOfType(field.Type)
		}
	}
	return sh, sh.kind != 0
}

func (s *scope) field(name string) (term, bool) {
	sh, ok := s.declared("", name)
	return term{sh, func(r *Run) (any, error) { return r.Read(doc.Ref{Field: name}), nil }}, ok
}

func (s *scope) rows(table string) term {
	row := shape{kind: Record, members: map[string]shape{}}
	for _, c := range s.catalogs {
		for _, column := range c.Columns(table) {
			row.members[column.Name], _ = s.declared(table, column.Name)
		}
	}
	return term{listOf(row), func(r *Run) (any, error) {
		records := make([]any, len(r.doc.Tables[table]))
		for i := range records {
			records[i] = doc.Ref{Table: table, Row: i + 1}
		}
		return records, nil
	}}
}

// documentMember compiles document.NAME and fields.NAME, if that is what n is.
func (s *scope) documentMember(n *ast.MemberNode) (t term, ok bool, err error) {
	owner, isName := n.Node.(*ast.IdentifierNode)
	member, isFixed := n.Property.(*ast.StringNode)
	switch {
	case isName && isFixed && owner.Value == fieldsName:
		t, _ = s.field(member.Value)
		return t, true, s.catalogs.CheckField(member.Value)
	case isName && isFixed && owner.Value == documentName:
		s.uses.whole = true
		if t, ok = facts()[member.Value]; !ok {
			err = spec.Unknown("name", member.Value, slices.Sorted(maps.Keys(facts())))
		}
		return t, true, err
	}
	return term{}, false, nil
}

func mapped[T any](items []T, f func(T) any) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = f(item)
	}
	return values
}
