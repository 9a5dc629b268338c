package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"rohrpost/internal/charset"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
	"rohrpost/internal/media"
	"rohrpost/internal/sheet"
	"rohrpost/internal/spec"
)

type templateFormat struct {
	sections []section
	escape   func(string) string
	encoding charset.Encoding
}

// section is rendered once, or once for each row of a table.
type section struct {
	table    string
	template *macro.Template
}

var escapes = map[string]func(string) string{
	"xml": func(value string) string {
		var out strings.Builder
		_ = xml.EscapeText(&out, []byte(value)) // a Builder takes everything
		return out.String()
	},
	"json": func(value string) string {
		quoted, _ := jsontext.AppendQuote(nil, value) // values are valid UTF-8
		return string(quoted[1 : len(quoted)-1])
	},
	"csv": func(value string) string { return quoteCSV(sheet.Guard(value), ',') },
	"line": func(value string) string {
		return strings.Map(func(r rune) rune {
			if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
				return ' '
			}
			return r
		}, value)
	},
}

var byExtension = map[string]struct{ media, escape string }{
	"xml": {media.XML, "xml"}, "html": {media.HTML, "xml"}, "htm": {media.HTML, "xml"},
	"json": {media.JSON, "json"}, "csv": {media.CSV, "csv"}, "tsv": {media.Text, "csv"},
}

func newTemplate(config Config, env component.Env) (*Format, error) {
	var faults spec.Faults
	ownExtension := filepath.Ext(strings.TrimSuffix(string(config.Template), ".tmpl"))
	extension := strings.TrimPrefix(cmp.Or(config.Extension, ownExtension, "txt"), ".")
	if strings.ContainsFunc(extension, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		faults.Add(errors.New("use only letters and digits"), "extension")
	}
	kind := byExtension[strings.ToLower(extension)]
	escape := cmp.Or(config.Escape, kind.escape, "line")
	f := templateFormat{escape: escapes[escape], encoding: config.Encoding}

	compiler := macro.For(env)
	add := func(c *macro.Compiler, table, source string, at ...string) {
		if escape == "csv" && strings.Contains(source, `"{{`) {
			faults.Add(errors.New("leave out the quotes around {{ }}: a value gets them where it needs them"), at...)
		}
		template, err := c.Template(source)
		faults.Add(err, at...)
		f.sections = append(f.sections, section{table, template})
	}
	switch {
	case config.Template != "" && config.Text != "":
		faults.Add(errors.New(`give "template" or "text", not both`))
	case config.Template != "":
		source, err := charset.ReadSource(env.ReadFile(config.Template))
		faults.Add(err, "template")
		add(compiler, "", source, "template")
	case config.Text != "":
		add(compiler, "", config.Text, "text")
	case config.Rows == nil:
		faults.Add(errors.New(`needs "template", "text" or "rows"`))
	}
	for table, source := range config.Rows.All() {
		if err := env.Catalogs.CheckTable(table); err != nil {
			faults.Add(err, "rows", table)
			continue
		}
		add(compiler.ForRows(table), table, source, "rows", table)
	}
	add(compiler, "", config.Footer, "footer")
	return &Format{"." + extension, cmp.Or(kind.media, media.Text) + "; charset=" + config.Encoding.String(), f.write}, faults.Err()
}

func (f templateFormat) write(ctx context.Context, w io.Writer, d *doc.Document) error {
	var out bytes.Buffer
	for _, s := range f.sections {
		text, err := s.template.RenderRows(ctx, d, macro.Rows(d, s.table), f.escape)
		if err != nil {
			return err
		}
		out.WriteString(text)
	}
	return f.encoding.Write(w, out.Bytes())
}
