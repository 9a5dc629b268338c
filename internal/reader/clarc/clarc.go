// Package clarc reads CLARC Document XML into fields, tables and files.
package clarc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"rohrpost/internal/clarc"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/mapping"
	"rohrpost/internal/media"
	"rohrpost/internal/spec"
	"rohrpost/internal/xmlin"
)

// Kind declares the reader.
var Kind = component.Declare(component.About{
	Name: "clarc",
	Doc: "Reads CLARC Document XML, alone or from a ZIP file, with its rows and blobs. Fields, tables and columns go to those " +
		"of the same name, in any letter case. An element that is not understood stops the document with a finding.",
	Example: `fields: {number: DOCNO, ordered: SHIPPED}`,
}, build)

// Config is the reader's settings.
type Config struct {
	File   doc.Selection           `yaml:"file" doc:"Which files to read. By default they are all that hold CLARC Document XML."`
	Fields spec.Map[mapping.Field] `yaml:"fields" doc:"The CLARC name of each field that is called otherwise there."`
	Tables spec.Map[Table]         `yaml:"tables" doc:"The CLARC names of each table that is called otherwise there."`
	Ignore []string                `yaml:"ignore" doc:"What may be passed over without a finding: names of fields and tables, and paths such as Options/Owner."`
	Locale locale.Locale           `yaml:"locale" doc:"How to read ambiguous numbers and dates. By default it is the scenario's."`
	Memory spec.Size               `yaml:"memory" default:"1GB" doc:"About how much memory the rows of one document may take."`
}

// Table gives the CLARC names of a table and its columns.
type Table struct {
	Rows   string                  `yaml:"rows" shorthand:"true" doc:"The table's name."`
	Fields spec.Map[mapping.Field] `yaml:"fields" doc:"The name of each column that is called otherwise."`
}

type reader struct {
	names     mapping.Config
	mapping   *mapping.Mapping[record]
	selection doc.Selection
	ignore    []string
	limits    doc.Limits
}

func build(config Config, env component.Env) (component.Reader, error) {
	r := &reader{names: complete(config, env.Catalogs), selection: config.File, ignore: config.Ignore, limits: env.Limits}
	var err error
	r.mapping, err = mapping.Compile(r.names, env, syntax{})
	return r, err
}

// index is a file with what it describes.
type index struct {
	*clarc.Document

	file doc.File
}

func (r *reader) Read(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	if mapping.FlagRest(d) {
		return component.Outcome{}, nil
	}
	indexes, err := r.find(ctx, d)
	if err != nil {
		return component.Outcome{}, err
	}
	switch len(indexes) {
	case 0:
		return component.Outcome{}, nil
	case 1:
		return component.Outcome{}, r.fill(ctx, d, indexes[0])
	}
	if len(indexes) > r.limits.BatchDocuments {
		return component.Outcome{}, fault.Limit("batch_documents", "the delivery holds more than %d documents", r.limits.BatchDocuments)
	}
	return component.Outcome{Parts: r.parts(ctx, d, indexes)}, nil
}

// find reads the CLARC files of a document. XML that is too broken to tell may be
// a blob, so it counts only where there is nothing else.
func (r *reader) find(ctx context.Context, d *doc.Document) (indexes []index, broken error) {
	for _, f := range r.selection.Inputs(d.Files) {
		if f.Media != media.XML || !f.Role.Delivered() && r.selection == nil {
			continue
		}
		switch parsed, err := r.parse(ctx, d, f); {
		case err == nil:
			indexes = append(indexes, index{parsed, f})
		case !errors.Is(err, clarc.ErrOther):
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		case fault.ClassOf(err) == fault.ClassPermanent:
			broken = fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if indexes == nil {
		return nil, broken
	}
	return withoutBlobs(indexes, d), nil
}

func (r *reader) parse(ctx context.Context, d *doc.Document, f doc.File) (*clarc.Document, error) {
	file, err := d.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return clarc.Parse(file, xmlin.Options{Depth: r.limits.Depth})
}

// withoutBlobs drops the files that are only the blobs of another, as an
// exported document's original is, unless that leaves none.
func withoutBlobs(indexes []index, d *doc.Document) []index {
	if len(indexes) < 2 {
		return indexes
	}
	delivery, isIndex, isBlob := newFinder(d.Files), map[string]bool{}, map[string]bool{}
	for _, x := range indexes {
		isIndex[x.file.Name] = true
		for _, name := range delivery.names(x) {
			isBlob[name] = isBlob[name] || name != x.file.Name
		}
	}
	own := slices.DeleteFunc(slices.Clone(indexes), func(x index) bool { return isBlob[x.file.Name] || isIndex[x.file.Parent] })
	if len(own) == 0 {
		return indexes[:1]
	}
	return own
}

func (r *reader) parts(ctx context.Context, d *doc.Document, indexes []index) iter.Seq2[*doc.Document, error] {
	files := make([]doc.File, len(indexes))
	for i, x := range indexes {
		files[i] = x.file
	}
	delivery, splitter := newFinder(d.Files), mapping.NewSplitter(d, files, true)
	return func(yield func(*doc.Document, error) bool) {
		for _, x := range indexes {
			part := splitter.Part(x.file, delivery.names(x))
			if err := r.fill(ctx, part, x); !yield(part, err) || err != nil {
				return
			}
		}
		if rest := splitter.Rest(); rest != nil {
			yield(rest, nil)
		}
	}
}

// finder finds the blobs that came as files.
type finder struct {
	byName mapping.Delivery
	byID   map[string]doc.File // an upload is delivered as ID.ext
}

func newFinder(files []doc.File) finder {
	f := finder{mapping.NewDelivery(files), map[string]doc.File{}}
	for _, file := range files {
		f.byID[strings.ToLower(file.Stem())] = file
	}
	return f
}

// enclosures gives each blob that came as a file the name that it has here.
func (f finder) enclosures(x index) []mapping.Enclosure {
	all := make([]mapping.Enclosure, len(x.Blobs))
	for i, b := range x.Blobs {
		all[i] = mapping.Enclosure{Name: b.Name, Content: b.Content}
		switch {
		case b.Content != "":
		case b.ID != "":
			all[i].Name = cmp.Or(f.byID[strings.ToLower(b.ID)].Name, b.ID)
		default:
			file, _ := f.byName.Find(b.Name)
			all[i].Name = cmp.Or(file.Name, b.Name)
		}
	}
	return all
}

func (f finder) names(x index) []string { return mapping.Named(f.enclosures(x)) }

var notUnderstood = i18n.Define("clarc_unknown",
	`{file} holds what we do not understand, and may have files or values in it: {paths}.`,
	`{file} enthält Unbekanntes, in dem Dateien oder Werte stehen können: {paths}.`)

func (r *reader) fill(ctx context.Context, d *doc.Document, x index) error {
	if unknown := slices.DeleteFunc(slices.Clone(x.Unknown), r.ignores); len(unknown) > 0 {
		mapping.FlagOnce(d, doc.Error, "", notUnderstood.With("file", x.file.Name, "paths", strings.Join(unknown, ", ")))
	}
	if err := r.mapping.Enclose(ctx, d, x.file, newFinder(d.Files).enclosures(x)); err != nil {
		return err
	}
	r.flagUnplaced(d, x)
	return r.mapping.Fill(ctx, d, x.file, record{x.Fields, x.Tables})
}

func (r *reader) ignores(name string) bool {
	return slices.ContainsFunc(r.ignore, func(ignored string) bool { return strings.EqualFold(ignored, name) })
}
