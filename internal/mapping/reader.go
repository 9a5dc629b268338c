package mapping

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"rohrpost/internal/budget"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/media"
)

// reader reads the files of one format.
type reader[R any] struct {
	*Mapping[R]

	format    format[R]
	traits    Traits
	selection doc.Selection
}

var severalFiles = i18n.Define("several_files",
	`Only {file} was read, but {others} would fit the same reader. Deliver them one by one, or set "file" to choose.`,
	`Nur {file} wurde gelesen, aber {others} passt zum selben Leser. Liefern Sie die Dateien einzeln oder wählen Sie mit „file“ aus.`)

// Read implements [component.Reader].
func (r *reader[R]) Read(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	if FlagRest(d) {
		return component.Outcome{}, nil
	}
	if resumed, err := r.resume(ctx, d); resumed || err != nil {
		return component.Outcome{}, err
	}
	files := r.choose(d)
	if len(files) > 1 && (!r.split || !r.traits.Lists) {
		FlagOnce(d, doc.Error, "", severalFiles.With("file", files[0].Name, "others", listNames(files[1:])))
		files = files[:1]
	}
	var surveys []*survey[R]
	documents := 0
	for _, f := range files {
		s, err := r.survey(ctx, d, f, r.limits.BatchDocuments-documents)
		if err != nil {
			return component.Outcome{}, fmt.Errorf("%s: %w", f.Name, err)
		}
		surveys, documents = append(surveys, s), documents+s.documents
	}
	switch documents {
	case 0:
		return component.Outcome{}, nil
	case 1:
		s := surveys[0]
		return component.Outcome{}, r.fill(ctx, d, s.file, s.first, s.evidence, s.memory)
	}
	return component.Outcome{Parts: r.parts(ctx, d.Clone(), surveys)}, nil
}

// FlagOnce is [doc.Document.Flag] for readers, which may run several times.
func FlagOnce(d *doc.Document, level doc.Level, field string, m i18n.Message) {
	if !slices.ContainsFunc(d.Findings, func(f doc.Finding) bool {
		return f.Field == field && f.Message.Code == m.Code && maps.Equal(f.Message.Args, m.Args)
	}) {
		d.Flag(level, field, m)
	}
}

func listNames(files []doc.File) string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	return abridge(names)
}

func abridge(items []string) string {
	const most = 5
	if len(items) > most {
		items = append(items[:most:most], "…")
	}
	return strings.Join(items, ", ")
}

// fits reports whether the file is one for this reader. Plain text of any name
// is, where the settings name it.
func (r *reader[R]) fits(f doc.File) bool {
	return r.selection.Matches(f) && (slices.Contains(r.traits.Media, f.Media) ||
		slices.Contains(r.traits.Extensions, strings.ToLower(path.Ext(f.Name))) && f.Role != doc.Index ||
		r.selection != nil && (f.Media == media.Text || f.Media == media.Unknown))
}

func (r *reader[R]) choose(d *doc.Document) []doc.File {
	files := preferred(slices.DeleteFunc(r.selection.Inputs(d.Files), func(f doc.File) bool { return !r.fits(f) }))
	if len(files) < 2 {
		return files
	}
	rivals := NewDelivery(files)
	return slices.DeleteFunc(files, func(f doc.File) bool {
		_, embedded := rivals.Find(f.Parent) // by an earlier read
		return embedded
	})
}

// preferred returns those of the files that a reader takes first: what was
// delivered before what was generated.
func preferred(files []doc.File) []doc.File {
	for _, role := range []doc.Role{doc.Original, doc.Attachment, doc.Generated, doc.Converted, doc.Working, doc.Index} {
		if hasRole := func(f doc.File) bool { return f.Role == role }; slices.ContainsFunc(files, hasRole) {
			return slices.DeleteFunc(files, func(f doc.File) bool { return !hasRole(f) })
		}
	}
	return nil
}

// records opens a file and yields its records, until ctx ends.
func (r *reader[R]) records(ctx context.Context, d *doc.Document, f doc.File, memory *budget.Memory) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		file, err := d.Open(ctx, f)
		if err != nil {
			yield(none, err)
			return
		}
		defer file.Close()
		for record, err := range r.format.Records(file.SectionReader, memory) {
			if err == nil {
				err = ctx.Err()
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}
