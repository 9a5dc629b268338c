package mail

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"rohrpost/internal/media"
)

// fileStart matches the lines with which a file begins in MIME, uuencode, yEnc and BinHex.
var fileStart = regexp.MustCompile(`(?i)^(?:content-transfer-encoding: *base64|content-disposition: *attachment|` +
	`(?-i:begin)(?:-base64)? [0-7]{3,4} |=ybegin |\(this file must be converted with binhex)`)

// text adds a part without a name to the body, unless its content shows it to be
// a file. One that is too long for the body is kept as a file as well.
func (w *walker) text(part Part, charset string) error {
	room := maxBody - w.plain.Len() - w.html.Len()
	head := &capped{room: max(room, media.HeadSize)}
	err := part.Write(head)
	if err != nil && !errors.Is(err, errFull) && !errors.Is(err, ErrDamaged) {
		return err
	}
	raw := head.data
	if room <= 0 || isFile(part.Declared, raw) {
		w.Parts = append(w.Parts, part)
		return nil
	} else if errors.Is(err, errFull) {
		w.Parts = append(w.Parts, part)
	}
	if part.Declared == media.HTML {
		w.html.WriteString(decode(raw, cmp.Or(charset, charsetOfHTML(raw))))
	} else {
		raw = w.takeOutUuencoded(raw)
		w.plain.WriteString(decode(raw, charset) + "\n")
	}
	for line := range bytes.Lines(raw) {
		w.Stray = w.Stray || fileStart.Match(line)
	}
	return nil
}

// isFile tells a file from the text that it is declared as, or taken for in want of a type.
func isFile(declared string, head []byte) bool {
	switch kind := media.Detect("", head); kind {
	case media.XML:
		return declared != media.HTML && bytes.Contains(head, []byte("xmlns"))
	case media.Unknown: // such as text with a control code in it
		return !strings.HasPrefix(declared, "text/")
	default:
		return !slices.Contains([]string{media.Text, media.HTML, media.CSV, media.JSON, media.Mail}, kind)
	}
}

var uuencoded = regexp.MustCompile(`(?m)^begin [0-7]{3,4} ([^\r\n]+)\r?\n(?:[ -\x60]*\r?\n)+end\b`)

// takeOutUuencoded makes parts of the files that old systems put into the text itself.
func (w *walker) takeOutUuencoded(text []byte) []byte {
	if !bytes.Contains(text, []byte("begin ")) {
		return text
	}
	return uuencoded.ReplaceAllFunc(text, func(block []byte) []byte {
		name := decode(uuencoded.FindSubmatch(block)[1], "")
		w.Parts = append(w.Parts, Part{Name: name, Write: decoded(io.NewSectionReader(bytes.NewReader(block), 0, int64(len(block))), "uuencode")})
		return nil
	})
}

var errFull = errors.New("there is no more room")

// capped keeps the start of what is written to it.
type capped struct {
	data []byte
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(len(p), c.room-len(c.data))
	if c.data = append(c.data, p[:n]...); n < len(p) {
		return n, errFull
	}
	return n, nil
}
