package mail

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/media"
)

// multipartsPerContainer is how many multiparts may be nested for each level of
// limits.container_depth: a plain mail with pictures already has three.
const multipartsPerContainer = 4

// longestLine is that of a header, by RFC 5322.
const longestLine = 1000

// walker gathers a message from its entities, which are sections of its file.
type walker struct {
	Message

	limits      doc.Limits
	entities    int
	plain, html strings.Builder
}

// position is what an entity knows of those around it.
type position struct {
	depth int
	in    string // the type of the multipart that it is in
	last  bool   // no boundary follows it
}

func readMIME(file *io.SectionReader, limits doc.Limits) (*Message, error) {
	head := make([]byte, min(file.Size(), longestLine))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return nil, fault.Permanentf("the mail was saved as UTF-16 text; save it from the mail program as an .eml file")
	}
	if bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")) {
		file = io.NewSectionReader(returnsOnly{file}, 0, file.Size())
	}
	f, body, err := readFields(rest(file, int64(len(head)-len(bytes.TrimLeft(head, "\ufeff \t\r\n")))))
	if err != nil {
		return nil, err
	}
	w := &walker{Header: f.header(), limits: limits}
	if err := w.entity(f, body, position{last: true}); err != nil {
		return nil, err
	}
	w.Plain, w.HTML = w.plain.String(), w.html.String()
	w.Encrypted = w.Encrypted || strings.HasPrefix(strings.TrimSpace(w.Plain), "-----BEGIN PGP MESSAGE-----")
	return &w.Message, nil
}

// returnsOnly reads a file whose lines end in a carriage return alone.
type returnsOnly struct{ file io.ReaderAt }

func (r returnsOnly) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

func (w *walker) entity(f fields, body *io.SectionReader, at position) error {
	declared, ofType := parseParams(f["content-type"])
	disposition, ofDisposition := parseParams(f["content-disposition"])
	switch {
	case declared == "" && at.in == "multipart/digest":
		declared = media.Mail
	case declared == "multipart/encrypted":
		w.Encrypted = true
	case strings.HasPrefix(declared, "multipart/") && at.depth >= w.limits.ContainerDepth*multipartsPerContainer:
		return fault.Limit("container_depth", "its parts are nested more than %d deep", at.depth)
	}
	if strings.HasPrefix(declared, "multipart/") {
		boundary, _ := ofType.joined("boundary")
		if found, err := w.multipart(body, boundary, position{depth: at.depth + 1, in: declared}); found || err != nil {
			return err
		}
		declared = media.Text
	}
	part := Part{
		Name: cmp.Or(ofDisposition.text("filename"), ofType.text("name")), Declared: declared, Last: at.last,
		// Some programs give every attachment a Content-ID.
		Embedded: f["content-id"] != "" && disposition != "attachment" || disposition == "inline" || at.in == "multipart/related",
		Write:    decoded(body, f["content-transfer-encoding"]),
	}
	isText := declared == media.Text || declared == media.HTML || declared == "text/enriched" || !strings.Contains(declared, "/")
	switch {
	case declared == "message/external-body" || declared == "message/partial":
		w.Missing = append(w.Missing, cmp.Or(part.Name, ofType.text("url"), declared))
	case isText && part.Name == "" && disposition != "attachment":
		return w.text(part, ofType["charset"])
	case body.Size() > 0 || part.Name != "":
		w.Parts = append(w.Parts, part)
	}
	return nil
}

// multipart reports whether it found any parts.
func (w *walker) multipart(body *io.SectionReader, boundary string, at position) (bool, error) {
	most := w.limits.ContainerFiles - w.entities
	found, err := split(body, boundary, most)
	if err == nil && len(found.sections) == 0 && !found.closed {
		found, err = split(body, guessBoundary(body), most)
	}
	sections := found.sections
	if err != nil || len(sections) == 0 {
		return false, err
	}
	if w.entities += len(sections); w.entities > w.limits.ContainerFiles {
		return false, fault.Limit("container_files", "it has more than %d parts", w.limits.ContainerFiles)
	}
	w.Unfinished, w.Stray = w.Unfinished || !found.closed, w.Stray || found.stray
	for i, section := range sections {
		f, content, err := readFields(section)
		if err != nil {
			return false, err
		}
		if err := w.entity(f, content, position{at.depth, at.in, !found.closed && i == len(sections)-1}); err != nil {
			return false, err
		}
	}
	return true, nil
}

// division is a multipart's body, cut up.
type division struct {
	sections []*io.SectionReader
	closed   bool // by its last boundary
	stray    bool // a file starts outside the sections
}

// split cuts a multipart's body at its boundary, into at most one more than most
// sections. It reads on after the closing one, which an inner multipart may share.
func split(body *io.SectionReader, boundary string, most int) (d division, err error) {
	if boundary = strings.TrimSpace(boundary); boundary == "" {
		return d, nil
	}
	delimiter := []byte("--" + boundary)
	var at, lineBreak int64
	start, atLineStart := int64(-1), true
	cut := func(end int64) {
		if start >= 0 && end > start && len(d.sections) <= most {
			d.sections = append(d.sections, io.NewSectionReader(body, start, end-start))
		}
	}
	err = eachLine(body, func(line []byte) error {
		if tail, found := bytes.CutPrefix(line, delimiter); found && atLineStart {
			if tail = bytes.TrimSpace(tail); len(tail) == 0 || string(tail) == "--" {
				cut(at - lineBreak)
				if start, d.closed = at+int64(len(line)), len(tail) > 0; d.closed {
					start = -1
				}
			}
		}
		d.stray = d.stray || start < 0 && fileStart.Match(line)
		at, lineBreak, atLineStart = at+int64(len(line)), 1, line[len(line)-1] == '\n'
		if bytes.HasSuffix(line, []byte("\r\n")) {
			lineBreak = 2
		}
		return nil
	})
	if !atLineStart {
		lineBreak = 0
	}
	cut(at - lineBreak)
	return d, err
}

var boundaryLine = regexp.MustCompile(`(?im)^--(\S[^\r\n]*)\r?\ncontent-`)

// guessBoundary serves a multipart that names none, or another than it uses.
func guessBoundary(body *io.SectionReader) string {
	head := make([]byte, min(body.Size(), lineBuffer))
	n, _ := body.ReadAt(head, 0) // an error would have shown when the body was split
	if match := boundaryLine.FindSubmatch(head[:n]); match != nil {
		return string(match[1])
	}
	return ""
}
