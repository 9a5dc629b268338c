package pages_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/pages"
	pt "rohrpost/internal/pages/pagestest"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/raster"
	"rohrpost/internal/spec"
)

func TestMain(m *testing.M) { pt.Main(m) }

func deliver(tb testing.TB, content []byte) (pages.Work, *doc.Document, doc.File) {
	d := componenttest.Document(tb, nil)
	f := componenttest.Deliver(tb, d, "a.pdf", content)
	return pt.Pool.For(d, spec.Defaults[doc.Limits]()), d, f
}

func ownText(t *testing.T, content []byte) []doc.Page {
	t.Helper()
	w, _, f := deliver(t, content)
	read, err := w.OwnText(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestEmbeddedFilesWhereverTheyAreListed(t *testing.T) {
	files := []string{"<</F(old.xml)/UF<FEFF00E4002E0078006D006C>/AFRelationship/Data/EF<</F 6 0 R>>>>", pt.Stream("/Subtype/text#2Fxml", "<a/>")}
	flat := pt.RawPage("/Names<</EmbeddedFiles<</Names[(k)5 0 R]>>>>/AF[5 0 R]", "", "", "", files...)
	for name, content := range map[string][]byte{
		"flat":            flat,
		"tree":            pt.RawPage("/Names<</EmbeddedFiles<</Kids[<</Kids[<</Names[(k)5 0 R]>>]>>]>>>>", "", "", "", files...),
		"associated":      pt.RawPage("/AF 5 0 R", "", "", "", files...),
		"of a page":       pt.RawPage("", "/AF[5 0 R]", "", "", files...),
		"annotation":      pt.RawPage("", "/Annots[<</Subtype/FileAttachment/FS 5 0 R>>]", "", "", files...),
		"object streams":  pt.Tool(t, flat, "qpdf", "--object-streams=generate", "--linearize", "{in}", "-"),
		"encrypted":       pt.Tool(t, flat, "qpdf", "--encrypt", "", "owner", "256", "--", "{in}", "-"),
		"shifted objects": bytes.Replace(flat, []byte("\n"), []byte("\n% a gateway was here\n"), 1),
		"wrong length":    bytes.Replace(flat, []byte("/Length 4"), []byte("/Length 2"), 1),
	} {
		w, d, f := deliver(t, content)
		got, err := w.Embedded(t.Context(), f)
		if err != nil || len(got) != 1 || got[0].Name != "ä.xml" || got[0].Relationship != "Data" || got[0].Media != "text/xml" {
			t.Errorf("%s: %+v, %v", name, got, err)
			continue
		}
		if data, _ := d.ReadFile(t.Context(), doc.File{Content: got[0].Content}); string(data) != "<a/>" {
			t.Errorf("%s: the content is %q", name, data)
		}
	}
}

func TestBadFilesFailWithTheirCause(t *testing.T) {
	good := pt.Digital(t, "one", "two", "three")
	huge := pt.RawPage("", "", "/XObject<</I 5 0 R>>", "298 0 0 420 0 0 cm /I Do",
		pt.Stream("/Subtype/Image/Width 20000/Height 20000/ColorSpace/DeviceGray/BitsPerComponent 1", ""))
	limits := spec.Defaults[doc.Limits]()
	limits.Pages = 2
	for want, content := range map[string][]byte{
		"needs a password":  pt.Tool(t, good, "qpdf", "--encrypt", "user", "owner", "256", "--", "{in}", "-"),
		"is cut off":        good[:len(good)/2],
		"is damaged: its":   []byte("%PDF-1.4\nnothing\n%%EOF"),
		"is damaged: a pag": pt.Raw("<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 2/Kids[3 0 R 9 0 R]>>", "<</Type/Page/Parent 2 0 R>>"),
		"cannot be decoded": pt.RawPage("", "/Contents 5 0 R", "", "", pt.Stream("/Filter/FlateDecode", "not deflated")),
		"limits.pages":      good,
		"limits.megapixels": huge,
	} {
		_, d, f := deliver(t, content)
		_, err := pt.Pool.For(d, limits).Read(t.Context(), pages.Recognition{}, pages.Auto, f)
		if fault.ClassOf(err) != fault.ClassPermanent || !strings.HasPrefix(err.Error(), "a.pdf") || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOwnTextIsReadAsItIsSeen(t *testing.T) {
	const form = "/AcroForm<</Fields[6 0 R 7 0 R]/NeedAppearances true/DR<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
	const filled = "<</Subtype/Widget/FT/Tx/DA(/F 10 Tf 0 g)/F 4/Rect[60 299 200 312]"
	field := "/Annots[<</Subtype/Widget/F 4/Rect[60 300 200 312]/AP<</N 5 0 R>>>>]"
	value := pt.Stream("/Subtype/Form/BBox[0 0 140 12]/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>", "BT /F 10 Tf 0 2 Td (119,00) Tj ET")
	for _, c := range []struct{ name, page, content, want string }{
		{"a wide gap", "", "30 300 Td (Net total) Tj 150 0 Td (100,00) Tj", "Net total\n100,00"},
		{"a gap made of spaces", "", "30 300 Td (Net       100,00) Tj", "Net\n100,00"},
		{"drawn backwards", "", "60 100 Td (below) Tj -10 200 Td (two) Tj -20 0 Td (one) Tj", "one two\nbelow"},
		{"kerned", "", "30 300 Td [(T)120(ot)-30(al)] TJ", "Total"},
		{"a hyphen at the end", "", "30 300 Td (Rech-) Tj 0 -12 Td (nung) Tj", "Rech-\nnung"},
		{"off the page", "/CropBox[0 200 298 420]", "30 300 Td (seen) Tj 0 -200 Td (unseen) Tj", "seen"},
		{"along the margin", "", "30 300 Td (two words) Tj 0 1 -1 0 15 290 Tm (note) Tj", "two words\nnote"},
		{"a form that leaves its looks to the viewer", "/Annots[6 0 R]", "30 302 Td (Total) Tj", "Total 119,00"},
		{"a form that still shows an old value", "/Annots[7 0 R]", "30 302 Td (Total) Tj", "Total 7,50"},
		{"a form", field, "30 302 Td (Total) Tj", "Total 119,00"},
	} {
		if got := ownText(t, pt.RawPage(form, c.page, "", "BT /F 10 Tf "+c.content+" ET", value, filled+"/T(a)/V(119,00)>>", filled+"/T(b)/V(7,50)/AP<</N 5 0 R>>>>"))[0].Text(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestALongDocumentIsCopiedAndReadInOrder(t *testing.T) {
	texts := make([]string, 40)
	for i := range texts {
		texts[i] = fmt.Sprint("Seite ", i+1)
	}
	w, d, f := deliver(t, pt.Digital(t, texts...))
	all, err := w.List(t.Context(), f)
	if err == nil {
		f, _, err = w.Assemble(t.Context(), doc.File{Name: "copy.pdf"}, pages.Picks(all))
	}
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, page := range ownText(t, pt.Content(t, d, f.Name)) {
		if got = append(got, page.Text()); page.Number != len(got) || page.File != "a.pdf" {
			t.Errorf("page %d is called %s, %d", len(got), page.File, page.Number)
		}
	}
	if !slices.Equal(got, texts) {
		t.Errorf("got %q", got)
	}
}

func near(a, b doc.Box) bool {
	return !slices.ContainsFunc([]float32{a.X0 - b.X0, a.Y0 - b.Y0, a.X1 - b.X1, a.Y1 - b.Y1}, func(d float32) bool { return math.Abs(float64(d)) > 4 })
}

func TestBoxesAndImageShareOneFrameHoweverAPageIsTurned(t *testing.T) {
	digital := pt.Digital(t, pt.Prose)
	upright, want := pt.Picture(t, digital, 200), doc.Box{X0: 30, Y0: 42, X1: 51, Y1: 52}
	for quarters := range 4 {
		turned, sides := raster.Turned(quarters).Apply(upright), [2]int{pt.Width, pt.Height}
		for name, content := range map[string][]byte{
			"text by /Rotate": pt.Tool(t, digital, "qpdf", fmt.Sprint("--rotate=", 90*quarters), "{in}", "-"),
			"scan by /Rotate": pt.Scanned(t, upright, pt.Width, pt.Height, fmt.Sprint("/Rotate ", 90*quarters)),
			"scan by pixels":  pt.Scanned(t, turned, sides[quarters%2], sides[1-quarters%2], ""),
		} {
			w, _, f := deliver(t, content)
			read, err := w.Read(t.Context(), pages.Recognition{}, pages.Auto, f)
			if err != nil {
				t.Fatal(err)
			}
			page := read[0]
			if page.Turn != -quarters&3 || page.Width != pt.Width || !strings.HasPrefix(page.Text(), "Sehr geehrte") || !near(page.Lines[0].Words[0].Box, want) {
				t.Errorf("%s, %d quarters: turn %d, width %v, %.80v", name, quarters, page.Turn, page.Width, fmt.Sprint(page.Lines))
			}
			var file bytes.Buffer
			if err := w.Render(t.Context(), &file, page, pages.Rendering{DPI: 72}); err != nil {
				t.Fatal(err)
			}
			if img, err := jpeg.Decode(&file); err != nil || img.Bounds().Dx() != pt.Width || slices.Min(raster.Row(raster.ToGray(img), 47)[30:51]) > 180 {
				t.Errorf("%s, %d quarters: the image has no ink in the first word's box: %v", name, quarters, err)
			}
		}
	}
}

func TestAQRCodeOfRectangles(t *testing.T) {
	const text = "BCD\n002\n1\nSCT\n\nLieferant GmbH\nDE02120300000000202051\nEUR529.87\n\n\n471102"
	code, err := qrcode.NewQRCodeWriter().Encode(text, gozxing.BarcodeFormat_QR_CODE, 0, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	const module = 1.3 // 2 cm in all
	w, _, f := deliver(t, pt.Draw(t, func(_ *pdfwrite.Writer, p *pdfwrite.Page) {
		for y := range code.GetHeight() {
			for x := range code.GetWidth() {
				if code.Get(x, y) {
					p.Fill(200+module*float64(x), 300+module*float64(y), module, module, pdfwrite.Color{})
				}
			}
		}
	}))
	found, err := w.Barcodes(t.Context(), doc.Page{File: f.Name, Number: 1}, pages.QR)
	if err != nil || len(found) != 1 || found[0].Text != text || !near(found[0].Box, doc.Box{X0: 209, Y0: 309, X1: 244, Y1: 344}) {
		t.Errorf("found %v, %v", found, err)
	}
}

func TestAssembleTurnsAndJoinsPages(t *testing.T) {
	w, d, digital := deliver(t, pt.Digital(t, "one", "two", "three"))
	photo := pt.JPEG(t, image.NewGray(image.Rect(0, 0, 300, 150)))
	componenttest.Deliver(t, d, "b.jpg", photo)
	d.Pages, _ = w.OwnText(t.Context(), digital)
	all, err := w.List(t.Context(), pages.Files(d, nil)...)
	if err != nil {
		t.Fatal(err)
	}
	made, got, err := w.Assemble(t.Context(), doc.File{Name: "c.pdf", Role: doc.Generated}, []pages.Pick{{all[2], 0}, {all[3], 1}, {all[0], 2}})
	if err != nil {
		t.Fatal(err)
	}
	file := pt.Content(t, d, made.Name)
	pt.Tool(t, file, "qpdf", "--check", "{in}")
	if words := pt.Words(t, file); words != "three one" || !bytes.Contains(file, photo) || bytes.Contains(file, []byte("pdfaid")) {
		t.Errorf("the file says %q, lacks the JPEG, or claims to be PDF/A", words)
	}
	again := ownText(t, file)
	if again[1].Width != 72 || got[1].Width != 72 || again[2].Turn != 2 || got[2].Lines[0].Box().Y0 < 300 || d.Pages[0].Lines[0].Box().Y0 > 50 {
		t.Errorf("the pages are %v, and were said to be %v", again, got)
	}
}

func TestAPartCarriesNoImageOfAnotherPage(t *testing.T) {
	image := "/Subtype/Image/Width 8/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8"
	w, d, f := deliver(t, pt.RawPage("", "", "/XObject<</A 5 0 R/B 6 0 R>>", "/A Do", pt.Stream(image, "my pixel"), pt.Stream(image, "a secret")))
	made, _, err := w.Assemble(t.Context(), doc.File{Name: "c.pdf"}, []pages.Pick{{Page: doc.Page{File: f.Name, Number: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	if file := pt.Content(t, d, made.Name); !bytes.Contains(file, []byte("my pixel")) || bytes.Contains(file, []byte("a secret")) {
		t.Errorf("the part is %q", file)
	}
}

func TestAFormBringsNoImageOfAnotherPage(t *testing.T) {
	image := "/Subtype/Image/Width 8/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8"
	w, d, f := deliver(t, pt.RawPage("", "", "/XObject 8 0 R", "/Form Do", pt.Stream(image, "my pixel"), pt.Stream(image, "a secret"),
		pt.Stream("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject 8 0 R>>", "/A Do"), "<</A 5 0 R/B 6 0 R/Form 7 0 R>>"))
	made, _, err := w.Assemble(t.Context(), doc.File{Name: "c.pdf"}, []pages.Pick{{Page: doc.Page{File: f.Name, Number: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	if file := pt.Content(t, d, made.Name); !bytes.Contains(file, []byte("my pixel")) || bytes.Contains(file, []byte("a secret")) {
		t.Errorf("the part is %q", file)
	}
}

func TestATreeThatHoldsItselfEnds(t *testing.T) {
	for name, content := range map[string][]byte{
		"pages": pt.Raw("<</Type/Catalog/Pages<</Kids 2 0 R>>>>", "[<</Kids 2 0 R>>]"),
		"files": pt.RawPage("/Names<</EmbeddedFiles<</Kids 5 0 R>>>>", "", "", "", "[<</Kids 5 0 R>>]"),
	} {
		_, d, f := deliver(t, content)
		limits := spec.Defaults[doc.Limits]()
		limits.PageTime = 5 * time.Second
		if _, err := pt.Pool.For(d, limits).Embedded(t.Context(), f); err != nil && !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// BenchmarkAssemble copies pages that share a megabyte, as they might a font.
func BenchmarkAssemble(b *testing.B) {
	for _, count := range []int{20, 200} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			w, _, f := deliver(b, pt.RawPage("", "", "/Properties<</P 5 0 R>>", "", pt.Stream("", strings.Repeat("x", 1<<20))))
			picks := slices.Repeat([]pages.Pick{{Page: doc.Page{File: f.Name, Number: 1}}}, count)
			for b.Loop() {
				if _, _, err := w.Assemble(b.Context(), doc.File{Name: "copy.pdf"}, picks); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkDigitalPage(b *testing.B) {
	text := strings.Repeat(pt.Prose+"\n", 6)
	w, d, _ := deliver(b, nil)
	files := []doc.File{componenttest.Deliver(b, d, "a.pdf", pt.Digital(b, text)), componenttest.Deliver(b, d, "b.pdf", pt.Digital(b, text+"."))}
	read := func(i int) { // in turn, so that each is opened afresh
		if _, err := w.Read(b.Context(), pages.Recognition{}, pages.Auto, files[i%2]); err != nil {
			b.Fatal(err)
		}
	}
	read(1)
	for i := 0; b.Loop(); i++ {
		read(i)
	}
}
