package ocr_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"

	"rohrpost/internal/corpus"
	"rohrpost/internal/doc"
	"rohrpost/internal/ocr"
	"rohrpost/internal/ocr/kernel"
	"rohrpost/internal/raster"
)

var letter = []string{
	"Sehr geehrte Damen und Herren,",
	"für die Lieferung vom 14.03.2026 berechnen wir 1.234,56 EUR.",
	"Bitte überweisen Sie den Betrag auf unser Konto:",
	"DE89 3704 0044 0532 0130 00",
}

func recognizer(tb testing.TB, options ocr.Options) ocr.Recognizer {
	tb.Helper()
	r, err := ocr.New(options)
	if err != nil && strings.Contains(err.Error(), "apt install") {
		tb.Skipf("skipped: %v", err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func native(tb testing.TB, languages ...string) ocr.Recognizer {
	tb.Helper()
	return recognizer(tb, ocr.Options{Engine: ocr.Native, Languages: languages})
}

func read(t *testing.T, r ocr.Recognizer, img *image.Gray) doc.Page {
	t.Helper()
	before := slices.Clone(img.Pix)
	page, err := r.Recognize(t.Context(), img, dpi)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(before, img.Pix) {
		t.Error("the image was changed")
	}
	return page
}

func wantLines(t *testing.T, page doc.Page, want ...string) {
	t.Helper()
	if got := page.Text(); got != strings.Join(want, "\n") {
		t.Fatalf("read:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func letterSheet(t *testing.T) *sheet {
	t.Helper()
	s := newSheet(t, 1100, 600)
	s.print(100, 200, letter...)
	return s
}

func TestEveryTurnGivesTheSameUprightPage(t *testing.T) {
	for _, engine := range []string{ocr.Native, ocr.Tesseract} {
		r := recognizer(t, ocr.Options{Engine: engine, Languages: []string{"deu"}})
		for turn := range 4 {
			if engine == ocr.Tesseract && turn > 1 {
				break // it is slow
			}
			t.Run(fmt.Sprint(engine, turn), func(t *testing.T) {
				page := read(t, r, raster.Turned(-turn).Apply(letterSheet(t).Gray))
				page.Lines = page.Lines[:min(3, len(page.Lines))] // Tesseract misreads slashed zeros
				wantLines(t, page, letter[:3]...)
				if page.Turn != turn || int(page.Width+0.5) != 396 || int(page.Height+0.5) != 216 || !page.Recognized {
					t.Errorf("turn %d, %g x %g points", page.Turn, page.Width, page.Height)
				}
				// "Sehr" starts 36 points from the left, on a baseline 72 from the top.
				if box := page.Lines[0].Words[0].Box; math.Abs(float64(box.X0-36.5)) > 1.5 || math.Abs(float64(box.X1-59)) > 1.5 ||
					math.Abs(float64(box.Y0-63.5)) > 1.5 || box.Y1 < 71.5 || box.Y1 > 75 {
					t.Errorf("the first word is at %v", box)
				}
			})
		}
	}
}

func TestEveryKernelSetReads(t *testing.T) {
	for _, set := range kernel.Supported() {
		t.Setenv(kernel.LimitVariable, set.Name)
		s := newSheet(t, 400, 80)
		s.print(20, 50, "Gesamtbetrag 119,00")
		wantLines(t, read(t, native(t, "deu"), s.Gray), "Gesamtbetrag 119,00")
	}
}

func TestSkew(t *testing.T) {
	r := native(t)
	for _, degrees := range []float64{-12, -3, 0.4, 7} {
		s := letterSheet(t)
		s.skew(degrees)
		page := read(t, r, s.Gray)
		wantLines(t, page, letter...)
		if got := math.Atan(float64(page.Skew)) * 180 / math.Pi; math.Abs(got-degrees) > 0.2 {
			t.Errorf("the skew is %.2f degrees, want %g", got, degrees)
		}
	}
}

func TestDifficultPrint(t *testing.T) {
	receipt := []string{"SUMME EUR 27,45", "Gegeben 50,00", "Vielen Dank"}
	for name, c := range map[string]struct {
		print func(*sheet)
		want  []string
	}{
		"white on black": {func(s *sheet) {
			s.fill(s.Rect, 20)
			s.ink = 240
			s.print(100, 200, letter...)
		}, letter},
		"white in bars": {func(s *sheet) {
			s.fill(image.Rect(80, 60, 1000, 112), 30)
			s.fill(image.Rect(80, 460, 500, 512), 130)
			s.print(100, 200, letter...)
			s.ink = 255
			s.print(100, 96, "Artikel und Menge")
			s.print(800, 96, "Betrag")
			s.print(100, 496, "Gesamt 119,00")
		}, slices.Concat([]string{"Artikel und Menge", "Betrag"}, letter, []string{"Gesamt 119,00"})},
		"black in a gray bar": {func(s *sheet) {
			s.fill(image.Rect(80, 168, 1000, 211), 160)
			s.print(100, 200, letter...)
		}, letter},
		"on a black lid": {func(s *sheet) {
			s.fill(s.Rect, 10)
			s.fill(image.Rect(60, 140, 1040, 400), 230)
			s.print(100, 200, letter...)
		}, letter},
		"faint": {func(s *sheet) {
			s.ink = 215
			s.print(100, 200, letter...)
			s.wear(2, 0)
		}, letter},
		"in a shadow": {func(s *sheet) {
			s.print(100, 200, letter...)
			s.wear(8, 0.6)
		}, letter},
		"speckled": {func(s *sheet) {
			s.print(100, 200, letter...)
			for i, r := 0, rand.New(rand.NewPCG(5, 6)); i < len(s.Pix); i += 1 + r.IntN(60) {
				s.Pix[i] = 0
			}
		}, letter},
		"on a dithered tint": {func(s *sheet) {
			for y := 150; y < 400; y += 2 {
				for x := 80 + y%4; x < 1000; x += 4 {
					s.fill(image.Rect(x, y, x+1, y+1), 0)
				}
			}
			s.print(100, 200, letter...)
		}, letter},
		"in poor light": {func(s *sheet) {
			s.fill(s.Rect, 90)
			s.print(100, 200, letter...)
		}, letter},
		"dot matrix": {func(s *sheet) { s.needles(t, 100, 200, receipt...) }, receipt},
		"large and small": {func(s *sheet) {
			s.print(100, 200, letter...)
			s.use(t, gobold.TTF, 40)
			s.print(100, 120, "Rechnung")
			s.use(t, goregular.TTF, 6)
			s.print(100, 500, "Amtsgericht Bremen HRB 48213")
		}, slices.Concat([]string{"Rechnung"}, letter, []string{"Amtsgericht Bremen HRB 48213"})},
		"within the corners of a logo": {func(s *sheet) {
			s.fill(image.Rect(60, 100, 75, 220), 0)
			s.fill(image.Rect(60, 100, 180, 130), 0)
			s.print(100, 200, letter...)
		}, letter},
		"underlined": {func(s *sheet) {
			s.print(100, 200, letter...)
			s.fill(image.Rect(100, 203, 560, 205), 0)
		}, letter},
		"table with tight rules": {func(s *sheet) {
			for i := range 4 {
				s.fill(image.Rect(92, 172+43*i, 692, 174+43*i), 0)
				s.fill(image.Rect(92+200*i, 172, 94+200*i, 303), 0)
			}
			for i, row := range [][]string{{"Bezeichnung", "Menge", "Preis"}, {"Kopierpapier", "1", "4,99"}, {"Toner", "7", "89,00"}} {
				for column, text := range row {
					s.print(99+200*column, 204+43*i, text)
				}
			}
			s.skew(1)
		}, strings.Fields("Bezeichnung Menge Preis Kopierpapier 1 4,99 Toner 7 89,00")},
		"table with faint, broken rules": {func(s *sheet) {
			for y := 150; y < 330; y += 9 {
				s.fill(image.Rect(280, y, 281, y+6), 150)
			}
			s.print(180, 200, "Papier", "Toner", "Mappe")
			s.print(292, 200, "1", "1", "11")
		}, strings.Fields("Papier 1 Toner 1 Mappe 11")},
		"two languages": {func(s *sheet) {
			s.print(100, 200, "Gebühren gemäß § 14 für das Café am Markt", "Thank you for your order of $25")
		}, []string{"Gebühren gemäß § 14 für das Café am Markt", "Thank you for your order of $25"}},
		"small letters alone": {func(s *sheet) {
			s.print(100, 200, letter...)
			s.print(100, 450, "von", "zusammen", "1")
		}, slices.Concat(letter, []string{"von", "zusammen", "1"})},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSheet(t, 1100, 600)
			c.print(s)
			wantLines(t, read(t, native(t), s.Gray), c.want...)
		})
	}
}

func TestASpoiledDigitIsDoubted(t *testing.T) {
	r := native(t)
	printed := func(text string) *sheet {
		s := newSheet(t, 500, 100)
		s.print(20, 60, text)
		return s
	}
	eight, three, doubted := printed("Summe 485,17"), printed("Summe 435,17"), 0
	for share := range 21 {
		mixed := printed("")
		for i := range mixed.Pix {
			mixed.Pix[i] = uint8((int(eight.Pix[i])*share + int(three.Pix[i])*(20-share)) / 20)
		}
		word := read(t, r, mixed.Gray).Lines[0].Words[1]
		if (share == 0 || share == 20) && word.Confidence < 0.95 {
			t.Errorf("clean print is doubted: %+v", word)
		}
		for _, d := range word.Doubts {
			if both := word.Text[1:2] + d.Alternatives[:1]; d.Index == 1 && (both == "83" || both == "38") && word.Confidence < 0.9 {
				doubted++
			}
		}
	}
	if doubted == 0 {
		t.Error("on its way from 3 to 8, the digit was never in doubt")
	}
}

func TestANumberUnderABlotIsDoubted(t *testing.T) {
	r := native(t)
	for x := 190; x < 330; x += 10 {
		s := newSheet(t, 500, 100)
		s.print(20, 60, "Beleg 2026-14230")
		s.fill(image.Rect(x, 32, x+24, 56), 60)
		for _, word := range read(t, r, s.Gray).Lines[0].Words[1:] {
			if word.Text != "2026-14230" && word.Confidence > 0.7 {
				t.Errorf("with a blot at %d, %+v is trusted", x, word)
			}
		}
	}
}

func TestASpoiledNumberIsDoubtedOrMarkedIllegible(t *testing.T) {
	r, number := native(t), image.Rect(396, 424, 572, 452)
	across := func(thickness, beyond int) func(*sheet) {
		return func(s *sheet) {
			s.fill(image.Rect(number.Min.X-beyond, 439-thickness/2, number.Max.X+beyond, 439+thickness/2), 0)
		}
	}
	for name, spoil := range map[string]func(*sheet){
		"clean": nil, "struck out": across(2, 0), "ruled through": across(2, 80), "marker": across(12, 5), "blacked out": across(32, 5),
		"smeared": func(s *sheet) {
			for shift := range 12 {
				s.print(400+shift, 448+shift%4, "4517342159")
			}
		},
	} {
		for turn := range 2 {
			s := letterSheet(t)
			s.print(100, 450, "Bestellnummer")
			if s.print(400, 450, "4517342159"); spoil != nil {
				spoil(s)
			}
			page := read(t, r, raster.Turned(-turn).Apply(s.Gray))
			there := func(b doc.Box) bool { return b.X0 < 200 && b.X1 > 150 && b.Y0 < 158 && b.Y1 > 158 }
			noticed := slices.ContainsFunc(page.Illegible, there)
			for _, line := range page.Lines {
				noticed = noticed || slices.ContainsFunc(line.Words, func(w doc.Word) bool { return there(w.Box) && w.Confidence < 0.5 })
			}
			if noticed != (spoil != nil) {
				t.Errorf("%s, turn %d: %v, illegible at %v", name, turn, page.Lines[len(page.Lines)-1], page.Illegible)
			}
		}
	}
}

func TestPagesWithoutText(t *testing.T) {
	r, random := native(t), rand.New(rand.NewPCG(3, 4))
	for _, size := range []image.Point{{0, 0}, {1, 1}, {7, 900}, {900, 3}, {9, 9}, {400, 300}} {
		for name, shade := range map[string]func() byte{
			"white": func() byte { return 255 },
			"black": func() byte { return 0 },
			"grain": func() byte { return byte(215 + random.IntN(40)) },
			"snow":  func() byte { return byte(255 * random.IntN(2)) },
			"dust":  func() byte { return byte(255 * min(1, random.IntN(50))) },
		} {
			img := image.NewGray(image.Rectangle{Max: size})
			for i := range img.Pix {
				img.Pix[i] = shade()
			}
			if page := read(t, r, img); len(page.Lines) > 0 && name != "snow" || page.Turn != 0 {
				t.Errorf("%s at %v: turn %d, %q", name, size, page.Turn, page.Text())
			}
		}
	}
}

func TestTurnedScans(t *testing.T) {
	for name, turn := range map[string]int{"tess_phototest.tif": 0, "tess_phototest-rotated-L.png": 1, "tess_phototest-rotated-180.png": 2} {
		data, err := os.ReadFile(filepath.Join(corpus.Dir(t, "scans"), name))
		if err != nil {
			t.Fatal(err)
		}
		pages, err := raster.Open(bytes.NewReader(data), int64(len(data)), doc.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		img, _, err := pages[0].Gray()
		if err != nil {
			t.Fatal(err)
		}
		if page := read(t, native(t, "eng"), img); page.Turn != turn || !strings.HasPrefix(page.Text(), "This is a lot of 12 point text to test the\n") {
			t.Errorf("%s: turn %d, %q", name, page.Turn, page.Text())
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, engine := range []string{ocr.Native, ocr.Tesseract} {
		if _, err := recognizer(t, ocr.Options{Engine: engine}).Recognize(ctx, letterSheet(t).Gray, dpi); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", engine, err)
		}
	}
}

func TestFaultyOptionsSayWhatToDo(t *testing.T) {
	native(t)
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "deu.traineddata"), []byte("<html>Not found</html>"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, options := range map[string]ocr.Options{
		"apt install tesseract-ocr-chi-tra-vert": {Languages: []string{"deu", "chi_tra_vert"}},
		"has no eng.traineddata":                 {Data: folder},
		"not Tesseract's language data":          {Data: folder, Languages: []string{"deu"}, Engine: ocr.Native},
		"must be auto, native or tesseract":      {Engine: "fast"},
	} {
		if _, err := ocr.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
