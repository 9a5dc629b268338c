package pages

import (
	"context"
	"fmt"
	"io"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/ocr"
	"rohrpost/internal/pdf"
	"rohrpost/internal/raster"
	"rohrpost/internal/spec"
)

// firstPages is how many pages of own text one call reads, so that the usual
// digital document takes one call and one process.
const firstPages = 8

// Recognition is the settings of every component that may recognise pages.
type Recognition struct {
	Languages []string  `yaml:"languages" default:"[deu, eng]" doc:"The languages on the pages, by Tesseract's names, the main one first."`
	Engine    string    `yaml:"engine" default:"auto" enum:"auto,native,tesseract" doc:"What recognises the text. auto takes the built-in engine where it can read the languages quickly on this CPU, and else the tesseract program."`
	Data      spec.Path `yaml:"data" doc:"The folder of the .traineddata files, if they are not where the system keeps them."`
}

func (r Recognition) options() ocr.Options {
	return ocr.Options{Languages: r.Languages, Engine: r.Engine, Data: string(r.Data)}
}

// Probe names the language data or the program that is missing.
func (r Recognition) Probe(context.Context) error {
	_, err := ocr.New(r.options())
	return err
}

// When says which pages are recognised.
type When string

// With Auto, a page is recognised if its own text is missing, garbled or not all of it.
const (
	Auto   When = "auto"
	Always When = "always"
	Never  When = "never"
)

type reading struct {
	Recognition Recognition
	When        When
}

type readResult struct {
	Count int // of the whole file
	Pages []doc.Page
}

// Read returns the text of all pages of the files.
func (w Work) Read(ctx context.Context, r Recognition, when When, files ...doc.File) ([]doc.Page, error) {
	var pages []doc.Page
	var left []int // the pages that need a call of their own
	for _, f := range files {
		first, err := call(ctx, w, readPages, place{file: f}, reading{r, when}, nil)
		if err != nil {
			return nil, err
		}
		for i := range first.Count {
			page := doc.Page{Number: i + 1}
			if i < len(first.Pages) {
				page = first.Pages[i]
			} else {
				left = append(left, len(pages))
			}
			page.File = f.Name
			pages = append(pages, page)
		}
		if err := w.withinLimit(len(pages)); err != nil {
			return nil, err
		}
	}
	return pages, inOrder(ctx, w, len(left), func(ctx context.Context, i int) (readResult, error) {
		return onPage(ctx, w, readPages, pages[left[i]], reading{r, when}, nil)
	}, func(i int, read readResult) error {
		read.Pages[0].File = pages[left[i]].File
		pages[left[i]] = read.Pages[0]
		return nil
	})
}

func (w Work) withinLimit(pages int) error {
	if pages > w.limits.Pages {
		return fault.Limit("pages", "the document has more than %d pages", w.limits.Pages)
	}
	return nil
}

// OwnText is [Work.Read] with no page recognised.
func (w Work) OwnText(ctx context.Context, f doc.File) ([]doc.Page, error) {
	return w.Read(ctx, Recognition{}, Never, f)
}

// Text is [Work.Read], but takes what the document has of a file already.
func (w Work) Text(ctx context.Context, r Recognition, files ...doc.File) ([]doc.Page, error) {
	var pages []doc.Page
	for _, f := range files {
		known := w.known(f)
		if known == nil || slices.ContainsFunc(known, func(p doc.Page) bool { return !p.Recognized && p.Lines == nil }) {
			var err error
			if known, err = w.Read(ctx, r, Auto, f); err != nil {
				return nil, err
			}
		}
		pages = append(pages, known...)
	}
	return pages, w.withinLimit(len(pages))
}

func (w Work) known(f doc.File) (pages []doc.Page) {
	for _, p := range w.d.Pages {
		if p.File == f.Name {
			pages = append(pages, p)
		}
	}
	return pages
}

// Keep gives a document pages that were read. One that was read before keeps its
// position, which values refer to, and its codes.
func Keep(d *doc.Document, read []doc.Page) {
	type key struct {
		file   string
		number int
	}
	all, positions := slices.Clone(d.Pages), map[key]int{}
	for i, page := range all {
		positions[key{page.File, page.Number}] = i
	}
	for _, page := range read {
		i, known := positions[key{page.File, page.Number}]
		if !known {
			all = append(all, page)
			continue
		}
		if page.Turn == all[i].Turn {
			page.Barcodes = all[i].Barcodes
		}
		all[i] = page
	}
	d.Pages = all
}

// List returns all pages of the files. Those whose text the document does not
// have yet come with their size alone.
func (w Work) List(ctx context.Context, files ...doc.File) ([]doc.Page, error) {
	var pages []doc.Page
	for _, f := range files {
		known := w.known(f)
		if known == nil {
			var err error
			if known, err = call(ctx, w, countPages, place{file: f}, struct{}{}, nil); err != nil {
				return nil, err
			}
		}
		for _, p := range known {
			p.File = f.Name
			pages = append(pages, p)
		}
	}
	return pages, w.withinLimit(len(pages))
}

var countPages = function("count", func(s source, _ int, _ struct{}, _ io.Writer) ([]doc.Page, error) {
	pages := make([]doc.Page, s.Pages())
	for i := range pages {
		pages[i] = blankPage(s, i+1, 0)
	}
	return pages, nil
})

// readPages reads the given page. Given none, it reads the first ones until one
// would have to be recognised.
var readPages = function("read", func(s source, number int, r reading, _ io.Writer) (readResult, error) {
	result := readResult{Count: s.Pages()}
	if number > 0 {
		page, enough, err := ownText(s, number, r.When)
		if err == nil && !enough {
			page, err = recognize(s, page, r.Recognition)
		}
		result.Pages = []doc.Page{page}
		return result, err
	}
	for i := range min(firstPages, s.Pages()) {
		page, enough, err := ownText(s, i+1, r.When)
		if err != nil || !enough {
			return result, err
		}
		result.Pages = append(result.Pages, page)
	}
	return result, nil
})

func ownText(s source, number int, when When) (page doc.Page, enough bool, err error) {
	file, isPDF := s.(pdfSource)
	if page = blankPage(s, number, 0); !isPDF {
		return page, when == Never, nil
	}
	paint, err := file.Paint(number)
	if err == nil && (paint.Text || paint.Hidden || paint.Effects) {
		page, err = file.Text(number)
		page.Number = number
	}
	switch {
	case err != nil:
		return page, false, err
	case paint.Broken:
		return page, false, fault.Permanentf("the PDF is damaged: the content of page %d cannot be decoded", number)
	case paint.Hidden && !paint.Text && when == Always:
		page.Lines = nil
	case paint.Hidden && !paint.Text:
		page.Recognized = page.Lines != nil // by another program, and to be trusted no more than ours
	}
	return page, when == Never || when == Auto && suffices(page, paint, file.area(number)), nil
}

// recognizers hold the models that this child has loaded, by their options.
var recognizers = map[string]ocr.Recognizer{}

// recognize reads the pixels of a page, and keeps what is sound of its own text.
func recognize(s source, own doc.Page, r Recognition) (doc.Page, error) {
	key := fmt.Sprint(r)
	if recognizers[key] == nil {
		recognizer, err := ocr.New(r.options())
		if err != nil {
			return own, fault.Unavailable(err, 0)
		}
		recognizers[key] = recognizer
	}
	v, err := s.gray(own.Number, scanDPI)
	if err != nil {
		return own, err
	}
	read, err := recognizers[key].Recognize(context.Background(), v.Gray, float32(v.likelyDPI()))
	if err != nil {
		return own, err
	}
	pdf.MapBoxes(&read, v.toPage(s, own.Number, read.Turn, float64(read.Width), float64(read.Height)))
	page := blankPage(s, own.Number, read.Turn)
	page.Skew, page.Lines, page.Illegible, page.Recognized = read.Skew, read.Lines, read.Illegible, true
	return combine(own, page), nil
}

// likelyDPI does not believe a sheet that is coarse and huge at once: some
// programs make a point of every pixel.
func (v view) likelyDPI() float64 {
	const coarse, sheetWidth = 100, 595.0 / raster.PointsPerInch
	if v.dpi > coarse {
		return v.dpi
	}
	return max(v.dpi, float64(min(v.Rect.Dx(), v.Rect.Dy()))/sheetWidth)
}
