// Package pdfa converts scans to searchable PDF/A.
package pdfa

import (
	"context"
	"slices"

	"rohrpost/internal/component"
	"rohrpost/internal/converted"
	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
	"rohrpost/internal/pages"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/spec"
)

type config struct {
	converted.Naming
	pages.Recognition

	Files    doc.Selection `yaml:"files" doc:"The files to convert. By default all PDF, TIFF, JPEG and PNG files."`
	Level    string        `yaml:"level" default:"2b" enum:"2b,3b" doc:"The level of PDF/A. A file with embedded files is always 3b."`
	Embed    doc.Selection `yaml:"embed" doc:"The document's files that are embedded. What a PDF had embedded already is always taken over."`
	Merge    bool          `yaml:"merge" doc:"Makes one PDF/A of the pages of all files, digital ones too."`
	Digital  string        `yaml:"digital" default:"skip" enum:"skip,render" doc:"What becomes of a PDF that has no scanned page. render makes an image of each page, with the page's own text behind it."`
	Title    string        `yaml:"title" doc:"A template for the title."`
	Author   string        `yaml:"author" doc:"A template for the author."`
	Subject  string        `yaml:"subject" doc:"A template for the subject."`
	Keywords string        `yaml:"keywords" doc:"A template for the keywords."`
}

// Kind declares the converter.
func Kind(pool *pages.Pool) component.Kind[component.Converter] {
	return component.Declare(component.About{
		Name: "pdfa",
		Doc: "Makes a searchable PDF/A-2b or PDF/A-3b of each scan or image. The images are kept as they are, stood upright, with the " +
			"text invisibly over them. Pages are recognised if no `ocr` step has done so. Digital PDFs are passed over.",
		Example: "embed: [\"*.xml\"]\ntitle: \"{{ input }}\"",
	}, func(c config, env component.Env) (component.Converter, error) {
		var faults spec.Faults
		template := func(key, source string) *macro.Template {
			t, err := macro.For(env).Template(source)
			faults.Add(err, key)
			return t
		}
		namer, err := c.Compile("pdfa", env)
		faults.Add(err)
		about := [...]*macro.Template{template("title", c.Title), template("author", c.Author), template("subject", c.Subject), template("keywords", c.Keywords)}
		return &converter{c, pool, env.Limits, namer, about}, faults.Err()
	})
}

type converter struct {
	config

	pool   *pages.Pool
	limits doc.Limits
	namer  converted.Namer
	about  [4]*macro.Template // title, author, subject and keywords
}

func (c *converter) Convert(ctx context.Context, d *doc.Document) error {
	files, size := pages.Files(d, c.Files), 1
	if c.Merge {
		size = max(1, len(files))
	}
	var asked []pages.Enclosure
	if c.Embed != nil {
		for _, f := range c.Embed.Of(d.Files) {
			asked = append(asked, pages.Enclosure{Name: f.Name, Media: f.Media, Content: f.Content})
		}
	}
	for sources := range slices.Chunk(files, size) {
		if err := c.convert(ctx, d, sources, asked); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) convert(ctx context.Context, d *doc.Document, sources []doc.File, asked []pages.Enclosure) error {
	work := c.pool.For(d, c.limits)
	text, err := work.Text(ctx, c.Recognition, sources...)
	if err != nil {
		return err
	}
	enclosures, err := work.Enclosed(ctx, sources...)
	if err != nil {
		return err
	}
	// A PDF that embeds an invoice is no scan merely because of a picture in it.
	recognized := enclosures == nil && slices.ContainsFunc(text, func(p doc.Page) bool { return p.Recognized })
	if !recognized && len(sources) == 1 && c.Digital == "skip" {
		if scanned, err := work.Scanned(ctx, sources[0]); err != nil || !scanned {
			return err
		}
	}
	for _, e := range asked {
		if !slices.ContainsFunc(enclosures, func(known pages.Enclosure) bool { return known.Content.SHA256 == e.Content.SHA256 }) {
			enclosures = append(enclosures, e)
		}
	}
	info := pdfwrite.Info{Part3: c.Level == "3b"}
	for i, value := range []*string{&info.Title, &info.Author, &info.Subject, &info.Keywords} {
		if *value, err = c.about[i].Render(ctx, d, nil); err != nil {
			return err
		}
	}
	file, err := c.namer.File(ctx, d, sources[0], ".pdf")
	if err == nil {
		_, err = work.Archive(ctx, file, info, text, enclosures...)
	}
	return err
}
