package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	netmail "net/mail"
	"regexp"
	"strings"
	"time"
)

// maxHeader is where a header that never ends is taken to be the body.
const maxHeader = 1 << 20

// fields holds the first value of each header field, unfolded, by its name in lower case.
type fields map[string]string

// ReadHeader reads the header that a MIME mail starts with.
func ReadHeader(raw []byte) Header {
	f, _, _ := readFields(io.NewSectionReader(bytes.NewReader(raw), 0, int64(len(raw)))) // memory cannot fail
	return f.header()
}

// readFields returns an entity's header and body. A line that is no field continues
// the one before if more fields follow, and otherwise is the start of the body.
func readFields(entity *io.SectionReader) (fields, *io.SectionReader, error) {
	const maxStrays = 8
	lines := bufio.NewReader(io.NewSectionReader(entity, 0, maxHeader))
	var unfolded [][]byte
	var strays []byte
	var read, body int64
	for count := 0; count < maxStrays; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, nil, err
		}
		read += int64(len(line))
		line = bytes.TrimRight(line, "\r\n")
		last := len(unfolded) - 1
		if len(line) == 0 {
			if count == 0 {
				body = read
			}
			break
		}
		switch {
		case isField(line) && (last >= 0 || count == 0):
			if count > 0 {
				unfolded[last] = append(unfolded[last], strays...)
			}
			unfolded, strays, count, body = append(unfolded, line), nil, 0, read
		case last >= 0 && count == 0 && continues(unfolded[last], line):
			unfolded[last], body = append(unfolded[last], line...), read
		case last < 0 && count == 0 && bytes.HasPrefix(bytes.TrimPrefix(line, []byte(">")), []byte("From ")): // as in a mailbox file
			body = read
		case bytes.HasPrefix(line, []byte("--")):
			count = maxStrays
		default:
			strays, count = append(append(strays, ' '), line...), count+1
		}
	}
	f := fields{}
	for _, line := range unfolded {
		name, value, _ := strings.Cut(string(line), ":")
		if name = strings.ToLower(strings.TrimSpace(name)); f[name] == "" {
			f[name] = strings.Trim(value, " \t")
		}
	}
	return f, rest(entity, body), nil
}

func isField(line []byte) bool {
	name, _, found := bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	return found && len(name) > 0 && name[0] != '-' && !bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '"' })
}

// continues also takes a parameter that has lost its indentation.
func continues(field, line []byte) bool {
	return line[0] == ' ' || line[0] == '\t' || bytes.HasSuffix(bytes.TrimSpace(field), []byte(";")) && bytes.Contains(bytes.TrimRight(line, "="), []byte("="))
}

func rest(r *io.SectionReader, from int64) *io.SectionReader {
	return io.NewSectionReader(r, from, r.Size()-from)
}

func (f fields) header() Header {
	h := Header{
		Subject: decodeWords(f["subject"]), From: addresses(f["from"]), To: addresses(f["to"]), Cc: addresses(f["cc"]),
		MessageID: decodeWords(f["message-id"]), Date: decodeWords(f["date"]), Address: decode([]byte(addressIn(f["from"])), ""),
	}
	if date, err := netmail.ParseDate(h.Date); err == nil {
		h.Date = date.Format(time.RFC3339)
	}
	return h
}

// addresses decodes a list, and takes comments and spaces out of its addresses.
func addresses(list string) string {
	var out strings.Builder
	for {
		before, after, opened := strings.Cut(list, "<")
		address, after, closed := strings.Cut(after, ">")
		if !opened || !closed {
			return decodeWords(out.String() + list)
		}
		out.WriteString(before + "<" + strings.Join(strings.Fields(uncommented(address, true)), "") + ">")
		list = after
	}
}

// addressIn finds the first address of a list, never one in a name or a comment.
func addressIn(list string) string {
	list = uncommented(list, false)
	if _, after, found := strings.Cut(list, "<"); found {
		address, _, _ := strings.Cut(after, ">")
		return strings.Join(strings.Fields(address), "")
	}
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(" \t,;:", r) }) {
		if strings.Contains(word, "@") {
			return word
		}
	}
	return ""
}

// uncommented drops what stands in parentheses and, if asked to, in quotation marks.
func uncommented(text string, keepQuoted bool) string {
	var out []byte
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"' && depth == 0:
			if quoted = !quoted; keepQuoted {
				out = append(out, c)
			}
		case c == '(' && !quoted:
			depth++
		case c == ')' && depth > 0:
			depth--
		case depth == 0 && (keepQuoted || !quoted):
			out = append(out, c)
		}
	}
	return string(out)
}

var encodedWord = regexp.MustCompile(`=\?([^?\s]*)\?([bBqQ])\?([^?]*(?:\?[^=?][^?]*)*\??)\?=`)

// decodeWords decodes a header's text. Unlike [mime.WordDecoder] it takes
// neighbouring words as one, since senders cut them in the middle of a character.
func decodeWords(text string) string {
	var out strings.Builder
	var run bytes.Buffer
	charset, end := "", 0
	flush := func() {
		out.WriteString(decode(run.Bytes(), charset))
		run.Reset()
	}
	for _, at := range encodedWord.FindAllStringSubmatchIndex(text, -1) {
		label, _, _ := strings.Cut(text[at[2]:at[3]], "*")
		between, content := text[end:at[0]], text[at[6]:at[7]]
		if separate := strings.TrimSpace(between) != ""; separate || !strings.EqualFold(label, charset) {
			if flush(); separate {
				out.WriteString(decode([]byte(between), ""))
			}
		}
		if charset, end = label, at[1]; strings.EqualFold(text[at[4]:at[5]], "b") {
			run.Write(new(base64Lines).decode(nil, []byte(content+"=")))
		} else {
			run.Write(unescape(nil, []byte(strings.ReplaceAll(content, "_", " ")), '='))
		}
	}
	flush()
	return strings.TrimSpace(strings.Map(spaceForControl, out.String()+decode([]byte(text[end:]), "")))
}

func spaceForControl(r rune) rune { return max(r, ' ') }
