package split

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/oned"
	"pgregory.net/rapid"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/corpus"
	"rohrpost/internal/doc"
	"rohrpost/internal/pages"
	pt "rohrpost/internal/pages/pagestest"
	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/raster"
)

func TestMain(m *testing.M) { pt.Main(m) }

// stackOf makes a page of each word: "_" is a blank sheet with dust and punch
// holes, and a word that starts with "#" is a faint, skewed bar code.
func stackOf(t *testing.T, words string) []byte {
	var draws []func(*pdfwrite.Writer, *pdfwrite.Page)
	for word := range strings.FieldsSeq(words) {
		draws = append(draws, func(w *pdfwrite.Writer, p *pdfwrite.Page) {
			switch value, isCode := strings.CutPrefix(word, "#"); {
			case word == "_":
				p.Fill(8, 150, 15, 15, pdfwrite.Color{})
				for i := range 20 {
					p.Fill(40+11*float64(i), 30+17*float64(i), 0.6, 0.6, pdfwrite.Color{})
					p.Fill(40, 30+17*float64(i), 200, 6, pdfwrite.Color{235, 235, 235})
				}
			case isCode:
				code, err := oned.NewCode128Writer().Encode(value, gozxing.BarcodeFormat_CODE_128, 600, 10, nil)
				if err != nil {
					t.Fatal(err)
				}
				faint := raster.ToGray(code)
				for i, level := range faint.Pix {
					faint.Pix[i] = max(level, 170)
				}
				images, _ := pdfwrite.Lossless(faint, object.Matrix{200, 25, -5, 40, 50, 100})
				p.Images("", images)
			default:
				pt.Text(word)(w, p)
			}
		})
	}
	return pt.Draw(t, draws...)
}

func split(t *testing.T, settings string, files ...[]byte) (parts []*doc.Document, state doc.State) {
	t.Helper()
	catalog := componenttest.Catalog(t, "c", "fields: {order: integer}")
	d := componenttest.Document(t, catalog)
	for _, content := range files {
		componenttest.Deliver(t, d, "stack.pdf", content)
	}
	outcome, err := componenttest.Build(t, Kind(pt.Pool), settings, componenttest.Env(t, catalog)).Run(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	if outcome.Parts == nil {
		return []*doc.Document{d}, outcome.State
	}
	for part, err := range outcome.Parts {
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, part)
	}
	return parts, outcome.State
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ settings, stack, want string }{
		{"{}", "a b #PATCHT c d", "a b|c d"},
		{"{}", "#PATCHT _ #PATCHT a #PATCHT _", "a"},
		{"{}", "a #PATCHTX b", "a b"},
		{"blank: true", "a _ _ b c _", "a|b c"},
		{"{every: 2, drop_blank: true}", "a _ b _ c _", "a b|c"},
		{"text: ^Rechnung", "Brief Rechnung a Rechnung", "Brief|Rechnung a|Rechnung"},
		{"{text: Ende, separator: last}", "a Ende b", "a Ende|b"},
		{"{text: Trennblatt, separator: drop}", "a Trennblatt b", "a|b"},
		{`{barcode: 'A-\d+', fields: {order: 'A-(\d+)'}}`, "a #A-5 #A-17 b #A-18 c", "a|b=17|c=18"},
		{`fields: {order: 'A-(\d+)'}`, "a #A-5", "a=5"},
		{`fields: {order: 'A-(\d+)'}`, "a #A-5 #A-6", "a blocked"},
	} {
		parts, _ := split(t, c.settings, stackOf(t, c.stack))
		var got []string
		for _, part := range parts {
			own := pages.Files(part, nil)
			if len(own) != 1 || part.Files[0].Role != doc.Original {
				t.Fatalf("%s: a part has the files %v", c.settings, part.Files)
			}
			text := pt.Words(t, pt.Content(t, part, own[0].Name))
			if order := part.Get("order"); !order.IsZero() {
				text += "=" + order.String()
			}
			if part.Blocked() {
				text += " blocked"
			}
			got = append(got, text)
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s on %q gave %q, want %q", c.settings, c.stack, got, c.want)
		}
	}
}

func TestAPartSaysWhatItHas(t *testing.T) {
	parts, _ := split(t, "{text: Neu, drop_blank: true}", stackOf(t, "a Neu b _ c"))
	last := parts[1]
	if got := last.Findings[0].Message.String() + " " + last.Findings[1].Message.String(); got !=
		"Part 2 of 2: pages 2-3, 5 of the 5 in stack.pdf. Left out as separator sheets or blank: pages 4." {
		t.Error(got)
	}
	if p := last.Pages[2]; p.File != "stack-2.pdf" || p.Number != 3 || p.Text() != "c" || !last.Files[0].Spent {
		t.Errorf("the last page is %v, of %v", p, last.Files)
	}
}

func TestAWholeFileIsNotRewritten(t *testing.T) {
	parts, _ := split(t, "every: 1", stackOf(t, "a"), pt.PNG(t, image.NewGray(image.Rect(0, 0, 9, 9))))
	if own := pages.Files(parts[1], nil); len(parts[1].Files) != 2 || len(own) != 1 || own[0].Name != "stack-2.pdf" {
		t.Errorf("the second part has %v", parts[1].Files)
	}
}

func TestWhatAPersonArrangedIsNotCutAgain(t *testing.T) {
	d := componenttest.Document(t, nil)
	componenttest.Deliver(t, d, "a.pdf", stackOf(t, "a b"))
	d.Note(component.ArrangedNote, "yes")
	outcome, err := componenttest.Build(t, Kind(pt.Pool), "every: 1", componenttest.Env(t)).Run(t.Context(), d)
	if err != nil || outcome.Parts != nil || len(d.Files) != 1 {
		t.Errorf("the files are %v: %v", pt.Names(d), err)
	}
}

func TestSeparatorsAloneAreRejected(t *testing.T) {
	if _, state := split(t, "{}", stackOf(t, "#PATCHT _")); state != doc.Rejected {
		t.Errorf("the state is %q", state)
	}
}

func TestEveryPageIsAccountedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := step{barcode: regexp.MustCompile("X"),
			Blank: rapid.Bool().Draw(t, "blank"), DropBlank: rapid.Bool().Draw(t, "drop"), Every: rapid.IntRange(0, 3).Draw(t, "every"),
			Separator: rapid.SampledFrom([]fate{"", drop, first, last}).Draw(t, "separator")}
		var leaves []leaf
		var seen []int
		for i, kind := range rapid.SliceOf(rapid.SampledFrom([]string{"X", "_", "a"})).Draw(t, "stack") {
			leaves = append(leaves, leaf{doc.Page{Barcodes: []doc.Barcode{{Text: kind}}}, i, kind == "_"})
		}
		ordinary := func(l leaf) bool { return l.Barcodes[0].Text == "a" }
		parts := s.cut(leaves)
		for _, p := range parts {
			if !p.hasContent() || slices.ContainsFunc(p.omitted, ordinary) || s.Every > 0 && len(p.kept) > s.Every {
				t.Fatalf("a part keeps %s and leaves out %s", ranges(p.kept), ranges(p.omitted))
			}
			for _, l := range slices.Concat(p.kept, p.omitted) {
				seen = append(seen, l.position)
			}
		}
		slices.Sort(seen)
		if (parts != nil || slices.ContainsFunc(leaves, ordinary)) && (len(seen) != len(leaves) || len(slices.Compact(seen)) != len(leaves)) {
			t.Fatalf("the parts account for %v", seen)
		}
	})
}

func TestFaultsInTheSettings(t *testing.T) {
	_, err := componenttest.Try(t, Kind(pt.Pool), "{barcode: '(', fields: {nowhere: .+}}", componenttest.Env(t))
	if err == nil || !strings.Contains(err.Error(), "barcode: ") || !strings.Contains(err.Error(), "fields.nowhere: ") {
		t.Errorf("got %v", err)
	}
}

func TestTheSeparatorsOfTheCorpus(t *testing.T) {
	dir := corpus.Dir(t, "scans")
	truths, err := os.ReadFile(filepath.Join(dir, "truth.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(truths)) {
		var truth struct {
			File, Kind string
			Fields     struct {
				Barcode string `json:"separator_barcode"`
				Pages   []int  `json:"separator_pages"`
			}
		}
		if err := json.Unmarshal([]byte(line), &truth); err != nil || truth.Kind != "separator" {
			continue
		}
		t.Run(truth.File, func(t *testing.T) {
			content, _ := os.ReadFile(filepath.Join(dir, truth.File))
			parts, state := split(t, "barcode: "+truth.Fields.Barcode, content)
			switch {
			case len(truth.Fields.Pages) == 0 && len(parts) == 1 && len(parts[0].Files) == 1 && state == "":
			case slices.Equal(truth.Fields.Pages, []int{1}) && state == doc.Rejected:
			case slices.Equal(truth.Fields.Pages, []int{2}) && len(parts) == 2 && parts[1].Findings[1].Message.Args["pages"] == "2":
			default:
				t.Errorf("separators on pages %v gave %d parts and the state %q", truth.Fields.Pages, len(parts), state)
			}
		})
	}
}
