// Package converted names the files that converters make.
package converted

import (
	"context"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Naming is the setting that all converters share.
type Naming struct {
	Name string `yaml:"name" doc:"The new file's name without its extension, as a template such as {{ invoice_number }}. By default, or where that gives nothing, it is that of the file converted."`
}

// Namer names the files of one converter.
type Namer struct {
	converter string
	template  *macro.Template
}

// Compile returns the namer of a converter. Its name tells a new file from an
// original that is called the same.
func (n Naming) Compile(converter string, env component.Env) (Namer, error) {
	template, err := macro.For(env).Template(n.Name)
	return Namer{converter, template}, spec.At(err, "name")
}

// File returns a converted file that is yet to be added. The ending is its
// extension with the dot, and anything that goes before that.
func (n Namer) File(ctx context.Context, d *doc.Document, source doc.File, ending string) (doc.File, error) {
	stem, err := n.template.Render(ctx, d, strings.NewReplacer("/", "_", `\`, "_").Replace)
	if strings.HasSuffix(strings.ToLower(stem), ending) {
		stem = stem[:len(stem)-len(ending)]
	}
	if stem = strings.TrimSpace(stem); stem == "" {
		stem = source.Stem()
	}
	if d.File(stem+ending) != nil {
		stem += "-" + n.converter
	}
	return doc.File{Name: stem + ending, Role: doc.Converted, Parent: source.Name}, err
}
