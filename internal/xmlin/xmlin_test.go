package xmlin_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"rohrpost/internal/fault"
	"rohrpost/internal/xmlin"
)

var shallow = xmlin.Options{Depth: 3}

func TestEncodings(t *testing.T) {
	declare := func(name string) string { return `<?xml version="1.0" encoding="` + name + `"?>` }
	for name, c := range map[string]struct {
		head            string
		written, chosen encoding.Encoding
	}{
		"plain":                      {"", unicode.UTF8, nil},
		"UTF-8 with a mark":          {declare("UTF-8"), unicode.UTF8BOM, nil},
		"the mark wins":              {declare("ISO-8859-1"), unicode.UTF8BOM, nil},
		"UTF-16 LE":                  {declare("UTF-16"), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil},
		"UTF-16 BE":                  {declare("UTF-8"), unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil},
		"UTF-16 only by declaration": {declare("utf-16"), unicode.UTF8, nil},
		"Latin 1":                    {declare("ISO-8859-1"), charmap.ISO8859_1, nil},
		"configured":                 {"", charmap.Windows1252, charmap.Windows1252},
		"declared over configured":   {declare("UTF-8"), unicode.UTF8, charmap.Windows1252},
	} {
		data, _ := c.written.NewEncoder().Bytes([]byte(c.head + "<a><b>Müller</b></a>"))
		root, err := parse(bytes.NewReader(data), xmlin.Options{Depth: 3, Encoding: c.chosen})
		if got := root.First("b").Value(); got != "Müller" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for input, want := range map[string]string{
		"":                        "is empty",
		`<?xml version="1.0"?>`:   "is empty",
		"<a>\n<b>1":               "cut off in line 2",
		"<a>\n\n</b>":             "line 3",
		"<a/><a/>":                "second root",
		`<a b="1" b="2"/>`:        "attribute b twice",
		"hello":                   "text outside",
		"<a>M\xfcller</a>":        "not in UTF-8",
		"<a><a><a><a/></a></a>":   "limits.depth",
		`<?xml version="7"?><a/>`: "unsupported version",
		`<?xml version="1.0" encoding="morse"?><a/>`: `unknown encoding "morse"`,
		`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`:   "not expanded",
	} {
		_, err := parse(strings.NewReader(input), shallow)
		if err == nil || !strings.Contains(err.Error(), want) || fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("%q: got %v, want a permanent error with %q", input, err, want)
		}
	}
}

func TestAFailingDiskIsNotTheFilesFault(t *testing.T) {
	broken := errors.New("input/output error")
	for _, start := range []string{"<a>", "<a>" + strings.Repeat("x", 9000)} {
		_, err := parse(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)), shallow)
		if !errors.Is(err, broken) || fault.ClassOf(err) != fault.ClassPassing {
			t.Errorf("got %v", err)
		}
	}
}

func TestPaths(t *testing.T) {
	root, err := parse(strings.NewReader(`<a xmlns:n="u"><bb><c>0</c></bb><b/><b><n:c id="7"> 1<!-- -->2 </n:c></b><b><c><![CDATA[<]]></c></b></a>`), shallow)
	if err != nil {
		t.Fatal(err)
	}
	var values []string
	for c := range root.All("b/c") {
		values = append(values, c.Value())
	}
	id, _ := root.First("b/c").Attr("id")
	if got := strings.Join(values, "|"); got != "12|<" || id != "7" || root.First("x").First("y") != nil {
		t.Errorf("got %q and id %q", got, id)
	}
}

func TestASmallFileCannotFillTheMemory(t *testing.T) {
	crowded := `<b a="" b="" c="" d="" e="" f="" g=""/>`
	_, err := parse(strings.NewReader("<a>"+strings.Repeat(crowded, 400_000)), shallow)
	if fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), "too many to hold") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("\xff\xfe<\x00a\x00/\x00>\x00"))
	f.Add([]byte(`<!DOCTYPE a [<!ENTITY e "x">]><n:a xmlns:n="u"><!-- c --><b><![CDATA[<]]>&#65;</b> </n:a> `))
	f.Add([]byte(`<?xml version="1.0" encoding="latin1"?><a b="c"><d>&amp;</d></a>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if root, err := parse(bytes.NewReader(data), shallow); root == nil && fault.ClassOf(err) != fault.ClassPermanent {
			t.Errorf("neither a tree nor a permanent error: %v", err)
		}
	})
}

func parse(r io.Reader, options xmlin.Options) (*xmlin.Element, error) {
	d := xmlin.NewDecoder(r, options)
	root, err := d.Root()
	if err != nil {
		return nil, err
	}
	return d.Tree(root)
}
