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

// rtfGroup is what holds within a pair of braces.
type rtfGroup struct {
	unseen   bool
	standIns int // how many bytes follow a Unicode character, for readers that know none
}

// textOfRTF serves the Outlook messages that have their body in no other form.
func textOfRTF(rtf []byte) string {
	var out strings.Builder
	var run []byte // in the code page
	var around []rtfGroup
	charset, group, skip := "cp1252", rtfGroup{standIns: 1}, 0
	write := func(text string) {
		if len(run) > 0 {
			out.WriteString(decode(run, charset))
		}
		out.WriteString(text)
		run, skip = run[:0], 0
	}
	for match := rtfToken.FindSubmatch(rtf); match != nil; match = rtfToken.FindSubmatch(rtf) {
		token, word := match[0], string(match[1])
		number, _ := strconv.Atoi(string(match[2]))
		_, rtf, _ = bytes.Cut(rtf, token)
		var text []byte
		switch {
		case token[0] == '{':
			around = append(around, group)
		case token[0] == '}':
			if last := len(around) - 1; last >= 0 {
				group, around, skip = around[last], around[:last], 0
			}
		case group.unseen || string(token) == `\*` || slices.Contains(rtfUnseen, word):
			group.unseen = true
		case word == "ansicpg":
			charset = "cp" + strconv.Itoa(number)
		case word == "uc":
			group.standIns = max(0, number)
		case word == "u":
			write(string(rune(uint16(number))))
			skip = group.standIns
		case word != "":
			write(rtfText[word])
		case bytes.HasPrefix(token, []byte(`\'`)):
			text = unescape(nil, token[1:], '\'')
		default:
			text = bytes.TrimPrefix(bytes.ReplaceAll(token, []byte(`\~`), []byte(" ")), []byte(`\`))
		}
		skipped := min(skip, len(text))
		run, skip = append(run, text[skipped:]...), skip-skipped
	}
	write("")
	return strings.TrimSpace(strings.TrimRight(out.String(), "\x00"))
}
