package pages_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"testing"

	"rohrpost/internal/doc"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
	pt "rohrpost/internal/pages/pagestest"
	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/raster"
	"rohrpost/internal/specimen"
)

// A scan is decoded directly, but the same page with a rule on it is drawn by PDFium.
func TestDecodingAgreesWithDrawing(t *testing.T) {
	picture := pt.Picture(t, pt.Digital(t, pt.Prose), 200)
	negative := &image.Gray{Pix: make([]byte, len(picture.Pix)), Stride: picture.Stride, Rect: picture.Rect}
	for i, level := range picture.Pix {
		negative.Pix[i] = ^level
	}
	size := picture.Rect.Size()
	fax, gray := fmt.Sprintf("/BitsPerComponent 1/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns %d", size.X), "/ColorSpace/DeviceGray"
	for name, c := range map[string]struct {
		keys, place string
		data        []byte
	}{
		"fax":      {gray + fax + ">>", "", raster.EncodeG4(picture)},
		"BlackIs1": {gray + fax + "/BlackIs1 true>>", "", raster.EncodeG4(negative)},
		"both":     {gray + "/Decode[1 0]" + fax + "/BlackIs1 true>>", "", raster.EncodeG4(picture)},
		"stencil":  {"/ImageMask true" + fax + ">>", "", raster.EncodeG4(picture)},
		"in hex":   {gray + "/BitsPerComponent 8/Filter[/ASCIIHexDecode/DCTDecode]", "", fmt.Appendf(nil, "%x>", pt.JPEG(t, picture))},
		"inset":    {gray + fax + ">>", "0.8 0 0 0.8 40 10 cm", raster.EncodeG4(picture)},
		"sideways": {gray + fax + ">>", "0 0.7 -0.7 0 296 50 cm", raster.EncodeG4(picture)},
		"mirrored": {gray + fax + ">>", "1 0 0 -1 0 420 cm", raster.EncodeG4(raster.FlipVertical.Apply(picture))},
	} {
		var read [2]doc.Page
		var shown [2]image.Image
		for i, rule := range []string{"", "0 0 m 0 1 l S "} {
			w, _, f := deliver(t, pt.RawPage("", "", "/XObject<</I 5 0 R>>", rule+c.place+" 298 0 0 420 0 0 cm /I Do",
				pt.Stream(fmt.Sprintf("/Subtype/Image/Width %d/Height %d%s", size.X, size.Y, c.keys), string(c.data))))
			all, err := w.Read(t.Context(), pages.Recognition{}, pages.Auto, f)
			if err != nil || all[0].Lines == nil {
				t.Fatalf("%s: %v, %v", name, all, err)
			}
			read[i], shown[i] = all[0], rendered(t, w, all[0])
		}
		wantSameLook(t, name, shown[0], shown[1])
		if a, b := read[0].Lines[0], read[1].Lines[0]; a.Text() != b.Text() || !near(a.Box(), b.Box()) || read[0].Turn != read[1].Turn {
			t.Errorf("%s: decoded %v, drawn %v", name, a, b)
		}
	}
}

func rendered(t *testing.T, w pages.Work, page doc.Page) image.Image {
	t.Helper()
	var file bytes.Buffer
	if err := w.Render(t.Context(), &file, page, pages.Rendering{Media: media.PNG, DPI: 72}); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// wantSameLook compares coarsely, as no two programs scale alike.
func wantSameLook(t *testing.T, name string, got, want image.Image) {
	t.Helper()
	const side, tolerance = 14, 20 << 8
	a, b := raster.Fit(got, raster.Upright, image.Pt(side, side)), raster.Fit(want, raster.Upright, image.Pt(side, side))
	for i := range side * side {
		red, _, blue, _ := a.At(i%side, i/side).RGBA()
		wantRed, _, wantBlue, _ := b.At(i%side, i/side).RGBA()
		if got.Bounds() != want.Bounds() || max(red, wantRed)-min(red, wantRed) > tolerance || max(blue, wantBlue)-min(blue, wantBlue) > tolerance {
			t.Fatalf("%s: part %d,%d of %v is %v, but of %v it is %v", name, i%side, i/side, got.Bounds(), a.At(i%side, i/side), want.Bounds(), b.At(i%side, i/side))
		}
	}
}

func TestAScanKeepsItsColors(t *testing.T) {
	photo := image.NewRGBA(image.Rect(0, 0, 596, 840))
	draw.Draw(photo, photo.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(photo, image.Rect(40, 60, 300, 200), image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	for name, content := range map[string][]byte{"bare": pt.JPEG(t, photo), "in a PDF": inPDF(t, pt.JPEG(t, photo), pt.Width, pt.Height)} {
		w, _, f := deliver(t, content)
		got := rendered(t, w, doc.Page{File: f.Name, Number: 1, Turn: 1})
		wantSameLook(t, name, got, raster.Fit(photo, raster.TurnRight, got.Bounds().Size()))
	}
}

func inPDF(tb testing.TB, file []byte, width, height float64) []byte {
	var pdf bytes.Buffer
	w := pdfwrite.New(&pdf, pdfwrite.Info{})
	page := w.Page(width, height)
	images, err := pdfwrite.FromFile(file, object.Scale(width, height))
	page.Images("", images)
	if page.Finish(); err != nil || w.Close() != nil {
		tb.Fatal(err, w.Err())
	}
	return pdf.Bytes()
}

// BenchmarkScanForTheScreen draws an A4 page that was scanned at 300 dpi.
func BenchmarkScanForTheScreen(b *testing.B) {
	var pdf bytes.Buffer
	invoice, layout := specimen.Random(1, 8)
	if err := layout.PDF(&pdf, invoice); err != nil {
		b.Fatal(err)
	}
	scan := pt.PNG(b, specimen.Wear(pt.Picture(b, pdf.Bytes(), 300)))
	for name, options := range map[string][]string{
		"bilevel": {"-threshold", "50%", "-compress", "Group4", "tif:-"},
		"gray":    {"-quality", "75", "jpg:-"},
		"color":   {"+level-colors", "navy,ivory", "-quality", "75", "jpg:-"},
	} {
		file := pt.Tool(b, scan, "convert", append([]string{"{in}"}, options...)...)
		for form, content := range map[string][]byte{"bare": file, "pdf": inPDF(b, file, pdfwrite.A4Width, pdfwrite.A4Height)} {
			b.Run(name+"/"+form, func(b *testing.B) {
				w, _, f := deliver(b, content)
				for b.Loop() {
					if err := w.Render(b.Context(), io.Discard, doc.Page{File: f.Name, Number: 1}, pages.Rendering{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
