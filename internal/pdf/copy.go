package pdf

import (
	"errors"
	"io"
	"maps"

	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
)

var (
	pageKeys = []object.Name{"Contents", "Group", "UserUnit", "MediaBox", "CropBox"}
	// tiedKeys tie an annotation to the rest of its document.
	tiedKeys = []object.Name{"P", "Parent", "Popup", "IRT", "Dest", "StructParent"}
)

// Copy takes a page out of the document, turned clockwise by quarters. It leaves
// out the objects that the receiver has from other pages.
func (d *Document) Copy(number, quarters int, has []object.Ref) (c pdfwrite.Copied, err error) {
	err = d.sound(func() {
		p, layers := d.pages[number-1], d.file.Dict(d.catalog()["OCProperties"])
		c = pdfwrite.Copied{
			Page:   only(p.dict, pageKeys),
			Layers: d.file.List(layers["OCGs"]), LayersOff: d.file.List(d.file.Dict(layers["D"])["OFF"]),
		}
		if d.rect(p.dict["MediaBox"]).Area() == 0 {
			c.Page["MediaBox"] = object.Numbers(p.box.X0, p.box.Y0, p.box.X1, p.box.Y1)
		}
		c.Page["Rotate"], c.Page["Resources"] = object.Number((p.rotate+quarters)&3*90), d.usedResources(p.dict["Resources"], d.file.List(p.dict["Contents"])...)
		if annotations := d.looseAnnotations(p); annotations != nil {
			c.Page["Annots"] = annotations
		}
		c.Needs = d.file.Excerpt(object.Array{c.Page, c.Layers, c.LayersOff}, has, d.frugal)
	})
	return c, err
}

// looseAnnotations look as they did, but a signature no longer claims to hold.
func (d *Document) looseAnnotations(p page) (loose object.Array) {
	for _, annotation := range d.annotations(p) {
		if annotation == nil || d.file.Name(annotation["Subtype"]) == "Popup" {
			continue
		}
		annotation = maps.Clone(annotation)
		for _, key := range tiedKeys {
			delete(annotation, key)
		}
		if d.file.Name(annotation["FT"]) == "Sig" {
			delete(annotation, "V")
		}
		loose = append(loose, annotation)
	}
	return loose
}

// frugal returns a form or a pattern with only the resources that it uses.
func (d *Document) frugal(s object.Stream) object.Stream {
	if s.Dict["Resources"] != nil {
		s.Dict = maps.Clone(s.Dict)
		s.Dict["Resources"] = d.usedResources(s.Dict["Resources"], s)
	}
	return s
}

// usedResources leaves out the images and forms that some contents do not name. Many
// programs list those of all pages together, and one customer's part of a stack
// must not carry another's pages.
func (d *Document) usedResources(listed object.Value, contents ...object.Value) object.Dict {
	resources := object.Dict{}
	maps.Copy(resources, d.file.Dict(listed))
	if resources["XObject"] == nil {
		return resources
	}
	all, used := d.file.Dict(resources["XObject"]), object.Dict{}
	w := walker{f: d.file}
	for pending := [][]byte{w.content(contents...)}; len(pending) > 0; pending = pending[1:] {
		for s := object.NewScanner(pending[0]); ; {
			v, err := s.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			if v == object.Operator("ID") {
				s.SkipInlineImage()
			}
			if name, _ := v.(object.Name); all[name] != nil && used[name] == nil {
				used[name] = all[name]
				if form := d.file.Dict(all[name]); d.file.Name(form["Subtype"]) == "Form" && form["Resources"] == nil {
					pending = append(pending, w.content(all[name]))
				}
			}
		}
	}
	if !w.unsure {
		resources["XObject"] = used
	}
	return resources
}
