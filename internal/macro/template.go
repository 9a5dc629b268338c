package macro

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/spec"
)

// Template is text with {{ expressions }} in it.
type Template struct {
	source string
	texts  []string // one before each expression, and one after the last
	exprs  []*Expr
}

// Template compiles a template.
func (c *Compiler) Template(src string) (*Template, error) {
	t := &Template{source: src}
	var faults spec.Faults
	for {
		text, rest, found := strings.Cut(src, "{{")
		for strings.HasPrefix(rest, "{") { // in {{{ id }}}, the outer braces are text
			text, rest = text+"{", rest[1:]
		}
		if t.texts = append(t.texts, text); !found {
			break
		}
		end := closingBraces(rest)
		if end < 0 {
			return nil, errors.New("a {{ is not closed by }}, or a quote in it is left open")
		}
		e, err := c.Expr(rest[:end])
		faults.Add(err)
		t.exprs, src = append(t.exprs, e), rest[end+len("}}"):]
	}
	if faults != nil {
		return nil, faults
	}
	return t, nil
}

// closingBraces finds the first }} that is not in quotes.
func closingBraces(s string) int {
	var quote byte
	for i := 0; i < len(s); i++ {
		switch b := s[i]; {
		case quote == 0 && strings.HasPrefix(s[i:], "}}"):
			return i
		case quote == 0 && (b == '"' || b == '\'' || b == '`'):
			quote = b
		case b == quote:
			quote = 0
		case b == '\\' && quote != '`':
			i++
		}
	}
	return -1
}

// String returns the template as it was written.
func (t *Template) String() string { return t.source }

// Render fills in the template. Each value, an empty one too, passes through
// escape, which may be nil. A value is never read as a template in its turn.
func (t *Template) Render(ctx context.Context, d *doc.Document, escape func(string) string) (string, error) {
	return t.RenderAt(ctx, d, 0, escape)
}

// RenderAt is [Template.Render] for a row, counted from 1; see [Compiler.ForRows].
func (t *Template) RenderAt(ctx context.Context, d *doc.Document, row int, escape func(string) string) (string, error) {
	return t.RenderRows(ctx, d, []int{row}, escape)
}

// RenderRows joins what [Template.RenderAt] gives for each of the rows.
func (t *Template) RenderRows(ctx context.Context, d *doc.Document, rows []int, escape func(string) string) (string, error) {
	var out strings.Builder
	shared := new(pass)
	for _, row := range rows {
		for i, e := range t.exprs {
			v, err := e.run(e.start(ctx, d, row, shared))
			if err != nil {
				return "", fmt.Errorf("template: %w", err)
			}
			text := v.String()
			if escape != nil {
				text = escape(text)
			}
			out.WriteString(t.texts[i])
			out.WriteString(text)
		}
		out.WriteString(t.texts[len(t.exprs)])
	}
	return out.String(), nil
}
