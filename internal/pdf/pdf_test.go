package pdf

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
)

// FuzzObjects takes the bodies of objects, one a line, and writes a sound table for
// them, so that every change reaches what reads pages, images and embedded files.
// PDFium is left out.
func FuzzObjects(f *testing.F) {
	const front = "<</Pages 2 0 R/Names<</EmbeddedFiles<</Kids[<</Names[(a)<</EF<</F 4 0 R>>>>]>>]>>>>>>\n<</Kids[3 0 R]/MediaBox[0 0 9 9]/Rotate 90>>\n" +
		"<</Contents 4 0 R/Annots[<</Subtype/Link>>]/Resources<</XObject<</I 5 0 R/F 6 0 R>>/ExtGState<</G<</ca 1>>>>>>>>\n"
	const image = "\n<</Subtype/Image/Width 2/Height 1/BitsPerComponent 1"
	f.Add(front + "<<>>|q 9 0 0 9 0 0 cm /I Do Q" + image + "/ImageMask true/Filter[/AHx/CCITTFaxDecode]/DecodeParms[null<</K -1/Columns 2>>]>>|80>")
	f.Add(front + "<<>>|0 0 9 9 re W n /G gs 1 g /F Do 3 Tr(a)Tj BI ID a EI " + image + "/ColorSpace[/Indexed/DeviceRGB 1<000000ffffff>]/Filter[/AHx/FlateDecode]" +
		"/DecodeParms[null<</Predictor 15/Columns 2/BitsPerComponent 1>>]>>|789c6368000000820081>\n<</Subtype/Form/BBox[0 0 9 9]/Matrix[1 0 0 1 0 0]>>|/I Do")
	f.Add(front + "<</Filter/A85/DecodeParms<</Predictor 12/Columns 3>>>>|z~>" + image + "/ColorSpace[/ICCBased 6 0 R]/SMask 6 0 R>>|a\n<</N 1>>|profile")
	f.Fuzz(func(t *testing.T, bodies string) {
		d := &Document{repaired: true}
		if d.parse(numbered(strings.Split(bodies, "\n"))) != nil {
			return
		}
		files, _ := d.Embedded()
		for i := range files {
			if r, err := d.OpenEmbedded(i); err == nil {
				_, _ = io.CopyN(io.Discard, r, 1<<16)
			}
		}
		paint, _ := d.Paint(1)
		for _, i := range paint.Images {
			if i.Width > 1000 || i.Height > 1000 {
				continue
			}
			if img := d.Gray(i); img != nil && (img.Rect.Dx() != i.Width || img.Rect.Dy() != i.Height) {
				t.Errorf("an image of %d x %d has the pixels %v", i.Width, i.Height, img.Rect)
			}
			d.Colors(i)
		}
		_, _ = d.Archival(paint)
		_, _ = d.Copy(1, 0, nil)
	})
}

// numbered makes a file of objects. In each, a bar starts the data of a stream.
func numbered(bodies []string) *io.SectionReader {
	file, table := []byte("%PDF-1.7\n"), ""
	for i, body := range bodies {
		if dict, data, isStream := strings.Cut(body, ">>|"); isStream {
			body = fmt.Sprintf("%s/Length %d>>stream\n%s\nendstream", dict, len(data), data)
		}
		table += fmt.Sprintf("%d 0 n\n", len(file))
		file = fmt.Appendf(file, "%d 0 obj %s endobj\n", i+1, body)
	}
	file = fmt.Appendf(file, "xref 1 %d\n%strailer<</Root 1 0 R>>startxref %d\n%%%%EOF", len(bodies), table, len(file))
	return io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
}
