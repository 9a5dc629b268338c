package xmlout_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"rohrpost/internal/charset"
	"rohrpost/internal/xmlin"
	"rohrpost/internal/xmlout"
)

func TestTextStaysTextInEveryEncoding(t *testing.T) {
	const text = "</a>&amp; \"Łódź\" 'ü'\r\n\t]]>"
	for _, name := range []string{"utf-8", "windows-1252"} {
		var encoding charset.Encoding
		if err := encoding.UnmarshalText([]byte(name)); err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		x := xmlout.New(&out, encoding)
		x.Start("a")
		x.Leaf("b", text+"\x00", "c", text)
		if err := errors.Join(x.Base64("d", strings.NewReader("a;b\n")), x.Close()); err != nil {
			t.Fatal(err)
		}
		d := xmlin.NewDecoder(&out, xmlin.Options{Depth: 2})
		start, _ := d.Root() // Tree repeats the error
		root, err := d.Tree(start)
		if err != nil {
			t.Fatal(err)
		}
		if c, _ := root.First("b").Attr("c"); c != text || root.First("b").Text != text+"\uFFFD" || root.First("d").Text != "YTtiCg==" {
			t.Errorf("%s: %+v and %+v", name, root.First("b"), root.First("d"))
		}
	}
}

func TestAFailedWriteShowsInClose(t *testing.T) {
	r, w := io.Pipe()
	full := errors.New("disk full")
	r.CloseWithError(full)
	x := xmlout.New(w, charset.Encoding{})
	x.Leaf("a", "b")
	if err := x.Close(); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
