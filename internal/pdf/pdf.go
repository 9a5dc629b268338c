// Package pdf reads PDF files. Their structure, embedded files and scanned images
// are read directly. PDFium is started only for text, for drawing, and to repair
// or decrypt a file.
//
// Nothing here has a deadline or is safe for concurrent use: it is meant for the
// child processes of package pages.
package pdf

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"rohrpost/internal/fault"
	"rohrpost/internal/pdf/object"
)

// Document is an open PDF.
type Document struct {
	r        *io.SectionReader
	file     *object.File
	pages    []page
	embedded []embeddedStream // nil until they are asked for
	repaired bool
	drawn    *session // nil until PDFium is needed
}

// page is a leaf of the page tree, with what it inherits.
type page struct {
	dict   object.Dict
	box    object.Rect
	rotate int // clockwise quarter turns
}

// Open reads the structure of a PDF. One that opens without a password is decrypted.
func Open(r *io.SectionReader) (*Document, error) {
	d := &Document{r: r}
	err := d.parse(r)
	switch {
	case errors.Is(err, object.ErrCutOff):
		err = fault.Permanent(err)
	case err != nil:
		err = d.repair()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close frees what PDFium holds for the document.
func (d *Document) Close() {
	if d.drawn != nil {
		d.drawn.close()
		d.drawn = nil
	}
}

// Pages counts the pages. Methods count them from 1.
func (d *Document) Pages() int { return len(d.pages) }

// Size is a page's size in points, as a viewer shows it.
func (d *Document) Size(number int) (width, height float64) { return d.pages[number-1].size() }

func (p page) size() (width, height float64) {
	if p.rotate%2 == 1 {
		return p.box.Height(), p.box.Width()
	}
	return p.box.Width(), p.box.Height()
}

// view maps the page's own space to points from the top left of what a viewer shows.
func (p page) view() object.Matrix {
	return object.Move(-p.box.X0, 0).Then(object.Flip(p.box.Y1)).Then(object.Turn(p.rotate, p.box.Width(), p.box.Height()))
}

func damaged(cause error) error { return fault.Permanentf("the PDF is damaged: %w", cause) }

func (d *Document) parse(r *io.SectionReader) (err error) {
	if d.file, err = object.Open(r); err != nil {
		return err
	}
	d.pages = nil
	root := d.catalog()["Pages"]
	d.gatherPages(root, object.Dict{}, map[object.Ref]bool{})
	switch {
	case d.file.Err() != nil:
		return d.file.Err()
	case len(d.pages) == 0:
		return errors.New("it has no pages")
	}
	return nil
}

// repair goes on with the clean copy that PDFium makes of the file.
func (d *Document) repair() error {
	d.repaired = true
	s, err := d.session()
	if err != nil {
		return err
	}
	clean, err := s.cleanCopy()
	if err == nil {
		err = d.parse(io.NewSectionReader(bytes.NewReader(clean), 0, int64(len(clean))))
	}
	if err != nil {
		return damaged(err)
	}
	return nil
}

// sound runs read, which looks at d.file, again on a repaired file if it met a fault.
func (d *Document) sound(read func()) error {
	if read(); d.file.Err() != nil && !d.repaired {
		count := len(d.pages)
		if err := d.repair(); err != nil {
			return err
		}
		if len(d.pages) != count {
			return damaged(errors.New("its pages cannot be counted"))
		}
		read()
	}
	if err := d.file.Err(); err != nil {
		return damaged(err)
	}
	return nil
}

func (d *Document) catalog() object.Dict { return d.file.Dict(d.file.Trailer["Root"]) }

var inheritable = []object.Name{"Resources", "MediaBox", "CropBox", "Rotate"}

// revisits reports whether a walk through a tree has met a node, or its list of kids, before.
func (d *Document) revisits(seen map[object.Ref]bool, node object.Value) (again bool) {
	own := []object.Value{node}
	if kids := d.file.Dict(node)["Kids"]; object.As[object.Array](d.file, kids) != nil {
		own = append(own, kids)
	}
	for _, v := range own {
		if ref, indirect := v.(object.Ref); indirect {
			again, seen[ref] = again || seen[ref], true
		}
	}
	return again
}

func (d *Document) gatherPages(node object.Value, inherited object.Dict, seen map[object.Ref]bool) {
	dict := maps.Clone(d.file.Dict(node))
	if dict == nil || dict["Kids"] != nil && d.revisits(seen, node) {
		d.file.Fail(errors.New("a page is missing"))
		return
	}
	for _, key := range inheritable {
		if dict[key] == nil && inherited[key] != nil {
			dict[key] = inherited[key]
		}
	}
	if dict["Kids"] == nil {
		d.pages = append(d.pages, page{dict, d.visibleBox(dict), d.file.Int(dict["Rotate"]) / 90 & 3})
		return
	}
	for _, kid := range d.file.List(dict["Kids"]) {
		d.gatherPages(kid, dict, seen)
	}
}

func (d *Document) visibleBox(dict object.Dict) object.Rect {
	media := d.rect(dict["MediaBox"])
	if media.Area() == 0 {
		media = object.Rect{X1: 612, Y1: 792} // what viewers assume
	}
	if crop := media.Intersect(d.rect(dict["CropBox"])); crop.Area() > 0 {
		return crop
	}
	return media
}

func (d *Document) rect(v object.Value) object.Rect {
	n := d.file.Numbers(v)
	if len(n) != 4 {
		return object.Rect{}
	}
	return object.Rect{X0: min(n[0], n[2]), Y0: min(n[1], n[3]), X1: max(n[0], n[2]), Y1: max(n[1], n[3])}
}

func (d *Document) annotations(p page) []object.Dict {
	var found []object.Dict
	for _, annotation := range d.file.List(p.dict["Annots"]) {
		found = append(found, d.file.Dict(annotation))
	}
	return found
}

// annotated reports whether a viewer draws more than the page's content, such as
// a stamp or a filled-in form.
func (d *Document) annotated(p page) bool {
	return slices.ContainsFunc(d.annotations(p), func(a object.Dict) bool {
		kind := d.file.Name(a["Subtype"])
		return kind != "Link" && kind != "Popup" && d.rect(a["Rect"]).Area() > 0
	})
}
