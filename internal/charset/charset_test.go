package charset_test

import (
	"errors"
	"testing"

	"rohrpost/internal/charset"
)

func TestAMarkDecidesElseTheSettingElseUTF8(t *testing.T) {
	for _, c := range []struct{ setting, data, want string }{
		{"", "Müller", "Müller"},
		{"", "\ufeffMüller", "Müller"},
		{"", "\xff\xfeM\x00\xfc\x00", "Mü"},
		{"", "\xfe\xff\x00M\x00\xfc", "Mü"},
		{"windows-1252", "M\xfcller \x80", "Müller €"},
		{"windows-1252", "\ufeffMüller", "Müller"},
		{"cp850", "M\x81ller", "Müller"},
		{"", "M\xfcller", ""},
		{"utf-8", "M\xfcller", ""},
		{"utf-8-bom", "\ufeffM\xfcller", ""},
		{"", "M\xc3", ""},
	} {
		var e charset.Encoding
		if c.setting != "" {
			if err := e.UnmarshalText([]byte(c.setting)); err != nil {
				t.Fatal(err)
			}
		}
		got, err := e.Decode([]byte(c.data))
		if c.want == "" && !errors.Is(err, charset.ErrNotUTF8) || c.want != "" && (got != c.want || err != nil) {
			t.Errorf("%q as %q: got %q, %v; want %q", c.data, c.setting, got, err, c.want)
		}
	}
}
