package mail

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	rtfToken = regexp.MustCompile(`(?s)\\([a-z]+)(-?\d+)? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}\r\n]+`)
	// rtfUnseen start the groups that hold no text.
	rtfUnseen = []string{"fonttbl", "colortbl", "stylesheet", "info", "pict", "object"}
	rtfText   = map[string]string{"par": "\n", "line": "\n", "row": "\n", "tab": "\t", "cell": "\t", "emdash": "—", "endash": "–", "bullet": "•"}
)

// textOfRTF serves the Outlook messages that have their body in no other form.
func textOfRTF(rtf []byte) string {
	var out strings.Builder
	var run []byte // in the code page
	charset, depth, unseenFrom, standIn := "cp1252", 0, 0, false
	write := func(text string) {
		out.WriteString(decode(run, charset) + text)
		run = run[:0]
	}
	for match := rtfToken.FindSubmatch(rtf); match != nil; match = rtfToken.FindSubmatch(rtf) {
		token, word := match[0], string(match[1])
		_, rtf, _ = bytes.Cut(rtf, token)
		var text []byte
		switch {
		case token[0] == '{':
			depth++
		case token[0] == '}':
			if depth--; depth < unseenFrom {
				unseenFrom = 0
			}
		case unseenFrom > 0:
		case string(token) == `\*` || slices.Contains(rtfUnseen, word):
			unseenFrom = depth
		case word == "ansicpg":
			charset = "cp" + string(match[2])
		case word == "u":
			code, _ := strconv.Atoi(string(match[2]))
			write(string(rune(uint16(code))))
			standIn = true
		case word != "":
			write(rtfText[word])
		case bytes.HasPrefix(token, []byte(`\'`)):
			text = unescape(nil, token[1:], '\'')
		default:
			text = bytes.ReplaceAll(token, []byte(`\~`), []byte(" "))
			text = bytes.TrimPrefix(text, []byte(`\`))
		}
		if standIn && len(text) > 0 { // for readers that know no Unicode
			text, standIn = text[1:], false
		}
		run = append(run, text...)
	}
	write("")
	return strings.TrimSpace(strings.TrimRight(out.String(), "\x00"))
}
