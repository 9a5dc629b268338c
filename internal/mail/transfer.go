package mail

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"sync"

	"rohrpost/internal/fault"
)

// lineBuffer is the longest line that is looked at in one piece.
const lineBuffer = 64 << 10

var lineReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, lineBuffer) }}

// eachLine yields each line with its end, and a very long one in pieces.
func eachLine(section *io.SectionReader, yield func(line []byte) error) error {
	lines, _ := lineReaders.Get().(*bufio.Reader)
	defer lineReaders.Put(lines)
	lines.Reset(rest(section, 0))
	for {
		line, err := lines.ReadSlice('\n')
		if len(line) > 0 {
			if err := yield(line); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// ErrDamaged says that a part's encoding has lost or gained characters on its way.
var ErrDamaged = fault.Permanentf("its encoding is damaged")

// lineDecoder undoes a transfer encoding. Those of the standard library give up at
// the first stray byte.
type lineDecoder interface {
	// decode appends to out, and is given a nil line at the end.
	decode(out, line []byte) []byte
	damaged() bool
}

// decoded returns what writes the content of a body in a transfer encoding.
func decoded(body *io.SectionReader, encoding string) func(io.Writer) error {
	return func(w io.Writer) error {
		var decoder lineDecoder
		switch encoding = strings.ToLower(encoding); {
		case strings.Contains(encoding, "base64"):
			decoder = &base64Lines{}
		case strings.Contains(encoding, "printable"):
			decoder = &quotedLines{}
		case strings.Contains(encoding, "uue"):
			decoder = &uuLines{}
		default:
			_, err := io.Copy(w, rest(body, 0))
			return err
		}
		out := make([]byte, 0, min(body.Size(), lineBuffer))
		err := eachLine(body, func(line []byte) (err error) {
			if out = decoder.decode(out, line); len(out) >= lineBuffer/2 {
				_, err = w.Write(out)
				out = out[:0]
			}
			return err
		})
		if err == nil {
			_, err = w.Write(decoder.decode(out, nil))
		}
		if err == nil && decoder.damaged() {
			return ErrDamaged
		}
		return err
	}
}

// base64Lines skips what is not base64. After padding it goes on only with more
// base64, and not with the footer of a mailing list.
type base64Lines struct {
	group                 []byte
	count                 int // of the characters that belong, padding included
	padded, ended, litter bool
}

const base64Group = 4

func (b *base64Lines) damaged() bool { return b.litter || b.ended || b.count%base64Group != 0 }

func isBase64(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/'
}

func (b *base64Lines) decode(out, line []byte) []byte {
	if line == nil {
		return b.flush(out)
	}
	line = bytes.TrimSpace(line)
	b.ended = b.ended || b.padded && bytes.ContainsFunc(line, func(r rune) bool { return !isBase64(r) && r != '=' })
	if b.ended || len(line) == 0 {
		return out
	}
	if len(b.group) == 0 {
		if whole, err := base64.StdEncoding.AppendDecode(out, line); err == nil {
			b.padded = line[len(line)-1] == '='
			return whole
		}
	}
	for _, c := range line {
		switch {
		case isBase64(rune(c)):
			b.group, b.padded, b.count = append(b.group, c), false, b.count+1
		case c == '=':
			b.padded, b.count = b.padded || len(b.group) > 1, b.count+1
		case c > ' ':
			b.litter = true
		}
		if len(b.group) == base64Group || b.padded {
			out = b.flush(out)
		}
	}
	return out
}

func (b *base64Lines) flush(out []byte) []byte {
	out, _ = base64.RawStdEncoding.AppendDecode(out, b.group) // a lone character holds no byte
	b.group = b.group[:0]
	return out
}

// quotedLines decodes quoted-printable, and keeps an "=" that escapes nothing.
type quotedLines struct{ held []byte }

func (*quotedLines) damaged() bool { return false }

func (q *quotedLines) decode(out, line []byte) []byte {
	const escapeSize = 3
	whole := line == nil || line[len(line)-1] == '\n'
	if len(q.held) > 0 {
		line, q.held = append(q.held, line...), nil
	}
	if i := bytes.LastIndexByte(line, '='); !whole && i >= 0 && i > len(line)-escapeSize {
		line, q.held = line[:i], bytes.Clone(line[i:])
	} else if soft, found := bytes.CutSuffix(bytes.TrimRight(line, " \t\r\n"), []byte("=")); found {
		line = soft
	}
	return unescape(out, line, '=')
}

// unescape appends text, with a byte for each mark that two hex digits follow.
func unescape(out, text []byte, mark byte) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte{mark})
		if out = append(out, before...); !found {
			return out
		}
		var c [1]byte
		if n, _ := hex.Decode(c[:], after[:min(2, len(after))]); n == 1 {
			out, text = append(out, c[0]), after[2:]
		} else {
			out, text = append(out, mark), after
		}
	}
}

// uuLines decodes what stands between "begin" and "end".
type uuLines struct{ inside, ended bool }

func (u *uuLines) damaged() bool { return !u.ended }

func (u *uuLines) decode(out, line []byte) []byte {
	line = bytes.TrimRight(line, "\r\n")
	switch {
	case !u.inside:
		u.inside = bytes.HasPrefix(line, []byte("begin "))
	case string(bytes.TrimSpace(line)) == "end":
		u.inside, u.ended = false, true
	case len(line) > 0:
		sixBits := func(i int) byte {
			if i >= len(line) { // trailing spaces get lost on the way
				return 0
			}
			return (line[i] - ' ') & 0x3f
		}
		for n := range int(sixBits(0)) {
			at, shift := 1+n/3*4+n%3, 2+n%3*2
			out = append(out, sixBits(at)<<shift|sixBits(at+1)>>(6-shift))
		}
	}
	return out
}
