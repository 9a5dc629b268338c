package raster_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/ccitt"
	"pgregory.net/rapid"

	"rohrpost/internal/corpus"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/raster"
)

// sample has white paper, sharp edges and a gradient, and no side is a multiple of 8.
func sample() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 203, 77))
	for y := range 77 {
		for x := range 203 {
			c := color.RGBA{255, 255, 255, 255}
			switch {
			case y > 50:
				c = color.RGBA{uint8(x), uint8(3 * y), 90, 255}
			case x > 90 && (x/5+y/7)%3 == 0:
				c = color.RGBA{A: 255}
			}
			img.SetRGBA(x, y, c)
		}
	}
	return img
}

func samplePNG() []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, sample())
	return b.Bytes()
}

func sampleJPEG() []byte {
	var b bytes.Buffer
	_ = jpeg.Encode(&b, sample(), nil)
	return b.Bytes()
}

const bilevel = "-threshold 50% -type Bilevel "

// convert passes a file through ImageMagick, whose last argument names the format.
func convert(tb testing.TB, input []byte, args string) []byte {
	tb.Helper()
	if _, err := exec.LookPath("convert"); err != nil {
		tb.Skip("skipped, because ImageMagick is not installed")
	}
	cmd := exec.CommandContext(tb.Context(), "convert", strings.Fields("- "+args+":-")...)
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("convert %s: %v", args, err)
	}
	return out
}

func open(data []byte, limits doc.Limits) ([]raster.Page, error) {
	return raster.Open(bytes.NewReader(data), int64(len(data)), limits)
}

func firstPage(tb testing.TB, data []byte) (raster.Page, *image.Gray) {
	tb.Helper()
	pages, err := open(data, doc.Limits{})
	if err != nil {
		tb.Fatal(err)
	}
	img, _, err := pages[0].Gray()
	if err != nil {
		tb.Fatal(err)
	}
	return pages[0], img
}

func apart(a, b uint8) int { return int(max(a, b) - min(a, b)) }

func wantAlike(t *testing.T, got, want *image.Gray, tolerance int) {
	t.Helper()
	if got.Rect.Size() != want.Rect.Size() {
		t.Fatalf("the size is %v, want %v", got.Rect.Size(), want.Rect.Size())
	}
	for y := range want.Rect.Dy() {
		for x, w := range raster.Row(want, y) {
			if g := raster.Row(got, y)[x]; apart(g, w) > tolerance {
				t.Fatalf("pixel %d,%d is %d, want %d", x, y, g, w)
			}
		}
	}
}

func TestPagesLookAsImageMagickShowsThem(t *testing.T) {
	const alpha = "-alpha set -channel A -evaluate set 60% +channel "
	for _, args := range []string{
		"jpg", "-colorspace Gray jpg", "-sampling-factor 2x2 jpg", "-sampling-factor 2x1 -quality 100 jpg",
		"-interlace Plane jpg", "-colorspace CMYK jpg",
		"png24", "png48", "png8", "-interlace PNG png", "-colorspace Gray png", "-colorspace Gray -depth 2 png",
		"-quality 91 png24", "-quality 94 png24", "-define png:compression-filter=4 png24",
		bilevel + "png", alpha + "png32", alpha + "-colorspace Gray png",
		"-compress None tiff", "-compress LZW tiff", "-compress Zip -depth 16 tiff", "-compress RLE tiff",
		"-type Palette tiff", "-define tiff:tile-geometry=32x32 tiff", "-define tiff:endian=msb -depth 16 -compress LZW tiff",
		"-compress JPEG -define tiff:rows-per-strip=16 tiff", "-colorspace YCbCr -compress JPEG tiff", "-colorspace Gray -compress JPEG tiff",
		alpha + "-colorspace Gray -compress LZW tiff",
		bilevel + "-compress None -depth 1 tiff", bilevel + "-compress Fax tiff", bilevel + "-compress Group4 tiff",
		bilevel + "-compress Group4 -define tiff:fill-order=lsb -define tiff:rows-per-strip=10 tiff",
		bilevel + "-compress Group4 -define quantum:polarity=min-is-black tiff",
		"-orient TopRight tiff", "-orient BottomRight tiff", "-orient BottomLeft tiff", "-orient LeftTop tiff",
		"-orient RightTop tiff", "-orient RightBottom tiff", "-orient LeftBottom tiff",
	} {
		t.Run(args, func(t *testing.T) {
			file := convert(t, samplePNG(), args)
			shown, err := png.Decode(bytes.NewReader(convert(t, file, "-auto-orient -colorspace sRGB -background white -alpha remove png24")))
			if err != nil {
				t.Fatal(err)
			}
			tolerance := 2
			if strings.Contains(args, "jpg") || strings.Contains(args, "JPEG") {
				tolerance = 16 // decoders differ where colours are clipped
			}
			page, got := firstPage(t, file)
			wantAlike(t, got, raster.ToGray(shown), tolerance)
			colored, err := page.Image()
			if err != nil {
				t.Fatal(err)
			}
			wantAlike(t, page.Orientation.Apply(raster.ToGray(colored)), got, tolerance)
			if stream, err := page.Stream(); stream != nil || err != nil {
				streamed, err := stream.Gray(page.Width)
				if err != nil {
					t.Fatal(err)
				}
				wantAlike(t, streamed, got, 0)
			}
		})
	}
}

func TestTheCorpusDecodesAsWithTheStandardLibrary(t *testing.T) {
	for _, pattern := range []string{"sroie_[12]*9.jpg", "*receipt*.png", "*table_05.png", "*.tif"} {
		paths, _ := filepath.Glob(filepath.Join(corpus.Dir(t, "scans"), pattern))
		if len(paths) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			want, _, err := image.Decode(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			page, got := firstPage(t, data)
			wantAlike(t, got, page.Orientation.Apply(raster.ToGray(want)), 2)
		}
	}
}

// Ghostscript writes the kinds of fax that ImageMagick cannot.
func TestEveryFaxCodingGivesTheSamePixels(t *testing.T) {
	if _, err := exec.LookPath("gs"); err != nil {
		t.Skip("skipped, because Ghostscript is not installed")
	}
	fax := func(device string) []byte {
		path := filepath.Join(t.TempDir(), "fax.tif")
		const drawing = "20 setlinewidth 200 200 90 0 360 arc stroke 300 50 200 4 rectfill showpage"
		if out, err := exec.CommandContext(t.Context(), "gs", "-q", "-r204x196", "-sDEVICE="+device, "-o", path, "-c", drawing).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		data, _ := os.ReadFile(path)
		return data
	}
	_, want := firstPage(t, fax("tiffg4"))
	if !slices.Contains(want.Pix, 0) || want.Pix[0] != 255 {
		t.Fatal("the drawing is not black on white")
	}
	for _, device := range []string{"tiffcrle", "tiffg3", "tiffg32d"} {
		_, got := firstPage(t, fax(device))
		wantAlike(t, got, want, 0)
	}

	spoiled := fax("tiffg3")
	copy(spoiled[len(spoiled)/2:], "\x55\x55")
	_, got := firstPage(t, spoiled)
	rows := 0
	for y := range want.Rect.Dy() {
		if !bytes.Equal(raster.Row(got, y), raster.Row(want, y)) {
			rows++
		}
	}
	if rows > 100 {
		t.Errorf("noise on the line spoiled %d rows", rows)
	}
}

func TestAJPEGWithRestartMarkers(t *testing.T) {
	data, err := os.ReadFile("testdata/restarts.jpg")
	if err != nil {
		t.Fatal(err)
	}
	want, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	_, got := firstPage(t, data)
	wantAlike(t, got, raster.ToGray(want), 2)
}

func TestResolution(t *testing.T) {
	for args, want := range map[string]struct {
		dpi    float32
		pixels image.Point
	}{
		"-units PixelsPerInch -density 300 png":                    {300, image.Pt(203, 77)},
		"-units PixelsPerCentimeter -density 80 jpg":               {203, image.Pt(203, 77)},
		"-units PixelsPerInch -density 204x98 -compress Fax tiff":  {204, image.Pt(203, 160)},
		"-units PixelsPerInch -density 100x200 tiff":               {200, image.Pt(406, 77)},
		"-units PixelsPerInch -density 72 -sample 1654x1700! tiff": {200, image.Pt(1654, 1700)},
		"-units Undefined jpg":                                     {150, image.Pt(203, 77)},
	} {
		page, img := firstPage(t, convert(t, samplePNG(), args))
		if dpi := max(page.DPIX, page.DPIY); dpi != want.dpi || img.Rect.Size() != want.pixels {
			t.Errorf("%s: %v at %g dpi, want %v", args, img.Rect.Size(), dpi, want)
		}
	}
}

func TestEXIFTurnsAPhoto(t *testing.T) {
	const exif = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	_, stored := firstPage(t, sampleJPEG())
	page, shown := firstPage(t, slices.Insert(sampleJPEG(), 2, []byte(exif)...))
	wantAlike(t, shown, raster.TurnRight.Apply(stored), 0)
	if width, height := page.Size(); width >= height {
		t.Errorf("the page is %g x %g points, want it upright", width, height)
	}
}

func TestEachPageOfATIFFIsItsOwn(t *testing.T) {
	file := convert(t, samplePNG(), "( +clone -crop 50x20+0+0 ) ( +clone -rotate 90 ) -type Palette tiff")
	pages, err := open(file, doc.Limits{Pages: 3})
	if err != nil || len(pages) != 3 {
		t.Fatalf("%d pages, %v", len(pages), err)
	}
	for i, want := range []image.Point{{203, 77}, {50, 20}, {20, 50}} {
		if img, _, err := pages[i].Gray(); err != nil || img.Rect.Size() != want {
			t.Errorf("page %d is not %v: %v", i+1, want, err)
		}
	}
	if _, err := open(file, doc.Limits{Pages: 2}); err == nil || !strings.Contains(err.Error(), "limits.pages") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	huge := sampleJPEG()
	binary.BigEndian.PutUint32(huge[bytes.Index(huge, []byte{0xff, 0xc0})+5:], 60000<<16|60000)
	flipped := samplePNG()
	flipped[len(flipped)/2]++
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "not a JPEG, PNG or TIFF"},
		{huge, "limits.megapixels"},
		{sampleJPEG()[:1500], "cut short"},
		{samplePNG()[:200], "cut short"},
		{flipped, "checksum"},
		{[]byte("II*\x00\xff\x00\x00\x00"), "cut short"},
		{[]byte("II+\x00\x08\x00\x00\x00"), "BigTIFF"},
	} {
		pages, err := open(c.file, doc.Limits{Megapixels: 100})
		if err == nil {
			_, _, err = pages[0].Gray()
		}
		if fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want a permanent error with %q", err, c.want)
		}
	}
}

func TestGroup4RoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.OneOf(rapid.IntRange(1, 40), rapid.IntRange(2500, 6000)).Draw(t, "width")
		img := image.NewGray(image.Rect(0, 0, width, rapid.IntRange(1, 6).Draw(t, "height")))
		for i, shade := 0, byte(255); i < len(img.Pix); shade = ^shade {
			length := rapid.OneOf(rapid.IntRange(0, 5), rapid.IntRange(1, width)).Draw(t, "run")
			i += copy(img.Pix[i:], bytes.Repeat([]byte{shade}, length))
		}
		data := raster.EncodeG4(img)
		stream := raster.Stream{Encoding: raster.Fax, K: -1, Strips: []raster.Strip{{Rows: img.Rect.Dy(), Data: data}}}
		if ours, err := stream.Gray(width); err != nil || !bytes.Equal(ours.Pix, img.Pix) {
			t.Fatalf("we decode something else: %v", err)
		}
		theirs := image.NewGray(img.Rect)
		if err := ccitt.DecodeIntoGray(theirs, bytes.NewReader(data), ccitt.MSB, ccitt.Group4, nil); err != nil || !bytes.Equal(theirs.Pix, img.Pix) {
			t.Fatalf("another decoder sees something else: %v", err)
		}
	})
}

func TestAJPEGHasTheColorsThatTheLibrarySees(t *testing.T) {
	for _, sampling := range []string{"1x1", "2x1", "1x2", "2x2", "4x1"} {
		file := convert(t, samplePNG(), "-sampling-factor "+sampling+" jpg")
		page, _ := firstPage(t, file)
		got, err := page.Image()
		want, libraryErr := jpeg.Decode(bytes.NewReader(file))
		if err != nil || libraryErr != nil {
			t.Fatal(err, libraryErr)
		}
		for i := range page.Width * page.Height {
			x, y := i%page.Width, i/page.Width
			g, w := got.(*image.YCbCr).YCbCrAt(x, y), want.(*image.YCbCr).YCbCrAt(x, y)
			if apart(g.Y, w.Y) > 2 || apart(g.Cb, w.Cb) > 2 || apart(g.Cr, w.Cr) > 2 {
				t.Fatalf("at %s, pixel %d,%d is %v, want %v", sampling, x, y, g, w)
			}
		}
	}
}

func TestFitTakesTheMeanOfWhatAPixelCovers(t *testing.T) {
	stripes := image.NewRGBA(image.Rect(0, 0, 33, 12))
	for i := range 33 * 12 {
		stripes.SetRGBA(i%33, i/33, color.RGBA{R: uint8(i % 3 * 90), G: uint8(i / 33 % 2 * 200), B: uint8(i / 33 / 2 * 50), A: 255})
	}
	got := raster.Fit(stripes, raster.TurnRight, image.Pt(6, 11)).(*image.RGBA)
	for i := range 6 * 11 {
		if c := got.RGBAAt(i%6, i/6); apart(c.R, 90) > 1 || c.G != 100 || int(c.B) != 250-i%6*50 || c.A != 255 {
			t.Fatalf("pixel %d,%d is %v", i%6, i/6, c)
		}
	}
}

// faxTIFF has a page of each width, all flagged as being of one kind.
func faxTIFF(kind int, widths ...int) []byte {
	le, file := binary.LittleEndian, []byte("II*\x00")
	for _, width := range widths {
		data := raster.EncodeG4(raster.Fit(raster.ToGray(sample()), raster.Upright, image.Pt(width, 8)).(*image.Gray))
		start := len(file) + 4
		file = le.AppendUint16(append(le.AppendUint32(file, uint32(start+len(data))), data...), 6)
		for _, tag := range [][2]int{{254, kind}, {256, width}, {257, 8}, {259, 4}, {273, start}, {279, len(data)}} {
			file = le.AppendUint32(append(le.AppendUint16(file, uint16(tag[0])), 4, 0, 1, 0, 0, 0), uint32(tag[1]))
		}
	}
	return le.AppendUint32(file, 0)
}

func TestOnlyASmallImageIsTakenForAThumbnail(t *testing.T) {
	if pages, err := open(faxTIFF(1, 200, 200, 40, 190), doc.Limits{}); err != nil || len(pages) != 3 {
		t.Errorf("%d pages, %v", len(pages), err)
	}
}

// fuzzFiles starts from files of a few hundred bytes, in which it soon hits the headers.
func fuzzFiles(f *testing.F, pattern string) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		seed, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		firstPage(f, seed)
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		pages, _ := open(data, doc.Limits{Megapixels: 1, Pages: 3})
		for _, page := range pages {
			_, streamErr := page.Stream()
			_, _, grayErr := page.Gray()
			img, err := page.Image()
			if err == nil {
				raster.Fit(img, page.Orientation, image.Pt(9, 5))
			}
			for _, err := range []error{streamErr, grayErr, err} {
				if err != nil && fault.ClassOf(err) != fault.ClassPermanent {
					t.Errorf("not permanent: %v", err)
				}
			}
		}
	})
}

func FuzzJPEG(f *testing.F) { fuzzFiles(f, "testdata/*.jpg") }

func FuzzTIFF(f *testing.F) {
	f.Add(faxTIFF(0, 30, 20))
	fuzzFiles(f, "testdata/*.tif")
}

// FuzzPNGRows starts behind the checksums and the compression, which no fuzzer gets past.
func FuzzPNGRows(f *testing.F) {
	f.Add([]byte("\x01abc\x04def\x03ghi"), []byte(nil), uint8(1), uint8(3), uint8(8))
	f.Add([]byte("\x00a\x02b\x04c"), []byte("rgbRGB"), uint8(3), uint8(1), uint8(2))
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(nil, zlib.NoCompression)
	f.Fuzz(func(t *testing.T, rows, palette []byte, width, components, bits uint8) {
		packed.Reset()
		z.Reset(&packed)
		_, _ = z.Write(rows)
		_ = z.Close()
		stream := raster.Stream{Encoding: raster.PNG, Components: int(components), Bits: int(bits), Palette: palette, Strips: []raster.Strip{{Rows: 3, Data: packed.Bytes()}}}
		if img, err := stream.Gray(int(width)); err == nil && len(img.Pix) != 3*int(width) {
			t.Errorf("%d pixels", len(img.Pix))
		}
	})
}

func FuzzFax(f *testing.F) {
	for k := -1; k <= 1; k++ {
		f.Add(raster.EncodeG4(raster.ToGray(sample())), k, k == 0)
	}
	f.Fuzz(func(t *testing.T, data []byte, k int, aligned bool) {
		stream := raster.Stream{Encoding: raster.Fax, K: k, ByteAligned: aligned, Strips: []raster.Strip{{Rows: 77, Data: data}}}
		if img, err := stream.Gray(203); err == nil && len(img.Pix) != 203*77 {
			t.Errorf("%d pixels", len(img.Pix))
		}
	})
}
