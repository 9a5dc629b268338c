// Package ocr is the step that reads the text of a document's pages.
package ocr

import (
	"context"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pages"
)

type config struct {
	pages.Recognition

	Files     doc.Selection `yaml:"files" doc:"The files to read. By default all PDF, TIFF, JPEG and PNG files, but not a converted copy beside its original."`
	Recognize pages.When    `yaml:"recognize" default:"auto" enum:"auto,always,never" doc:"Which pages are recognised. auto takes a PDF's own text where that is sound and complete. always also reads the images of digital pages, such as a letterhead, and replaces the text that another OCR program left."`
}

// Kind declares the step.
func Kind(pool *pages.Pool) component.Kind[component.Step] {
	return component.Declare(component.About{
		Name: "ocr",
		Doc: "Reads the text of PDFs and images, as words with their places. Page by page, it takes a PDF's own text where that is " +
			"sound, and recognises the page where it is missing or garbled. It changes no file, and does nothing to a document that has no pages.",
		Example: "languages: [deu, eng]",
	}, func(c config, env component.Env) (component.Step, error) { return &step{c, pool, env.Limits}, nil })
}

type step struct {
	config

	pool   *pages.Pool
	limits doc.Limits
}

var otherImage = i18n.Define("ocr_other_image",
	"{file} was not read, because it is {type}. Save it as PDF, TIFF, JPEG or PNG.",
	"{file} wurde nicht gelesen, weil es vom Typ {type} ist. Bitte als PDF, TIFF, JPEG oder PNG speichern.")

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	files := pages.Files(d, s.Files)
	for _, f := range s.Files.Inputs(d.Files) {
		if len(files) == 0 && strings.HasPrefix(f.Media, "image/") {
			d.Flag(doc.Warning, "", otherImage.With("file", f.Name, "type", f.Media))
		}
	}
	read, err := s.pool.For(d, s.limits).Read(ctx, s.Recognition, s.Recognize, files...)
	if err != nil || read == nil {
		return component.Outcome{}, err
	}
	pages.Keep(d, read)
	for _, page := range read {
		if why := pages.Illegible(page); !why.IsZero() {
			d.Flag(doc.Warning, "", why)
		}
	}
	return component.Outcome{}, nil
}
