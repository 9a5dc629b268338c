package mail

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// aliases are the labels that the HTML standard lacks, which are mostly Windows
// code pages, and ASCII, which mail programs also write over UTF-8.
var aliases = map[string]string{
	"us-ascii": "utf-8", "ascii": "utf-8",
	"cp874": "windows-874", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "cp1200": "utf-16le", "cp10000": "macintosh",
	"cp20866": "koi8-r", "cp21866": "koi8-u", "cp28591": "iso-8859-1", "cp28592": "iso-8859-2", "cp28594": "iso-8859-4", "cp28595": "iso-8859-5",
	"cp28596": "iso-8859-6", "cp28597": "iso-8859-7", "cp28598": "iso-8859-8", "cp28599": "iso-8859-9", "cp28605": "iso-8859-15",
	"cp50220": "iso-2022-jp", "cp50221": "iso-2022-jp", "cp50222": "iso-2022-jp", "cp51932": "euc-jp", "cp51949": "euc-kr", "cp54936": "gb18030",
}

// decode turns bytes into text: by their byte-order mark, else by the declared
// charset, else as UTF-8. Bytes that do not fit become U+FFFD.
func decode(raw []byte, charset string) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(encodingOf(charset).NewDecoder()), raw) // these decoders never fail
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

func encodingOf(charset string) encoding.Encoding {
	charset = strings.ToLower(strings.Trim(charset, `"' `))
	known, err := htmlindex.Get(cmp.Or(aliases[charset], charset))
	if err != nil || known == encoding.Replacement {
		return unicode.UTF8
	}
	return known
}
