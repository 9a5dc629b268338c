package sheet

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"rohrpost/internal/archive"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/xmlin"
)

// parts are the XML files within a workbook.
type parts struct {
	entries map[string]archive.Entry // by path in lower case
	depth   int
}

func openParts(file *io.SectionReader, limits doc.Limits) (parts, error) {
	entries, err := archive.List(file)
	p, room := parts{map[string]archive.Entry{}, limits.Depth}, uint64(limits.Unpacked)
	for _, e := range entries {
		if e.Size() > room {
			return p, fault.Limit("unpacked", "the workbook unpacks to more than %s", limits.Unpacked)
		}
		p.entries[strings.ToLower(e.Path)], room = e, room-e.Size()
	}
	return p, err
}

// tag is the start of an element. Whoever visits it may read on to its end.
type tag struct {
	name    string
	attrs   []xml.Attr
	decoder *xmlin.Decoder
}

func (t tag) attr(name string) string {
	for _, a := range t.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// errEnough ends [parts.each] without an error.
var errEnough = errors.New("enough")

// each visits the elements of a part as they come.
func (p parts) each(part string, visit func(tag) error) error {
	entry, found := p.entries[strings.ToLower(part)]
	if !found {
		return fault.Permanentf("the file is no Excel workbook (.xlsx): it lacks %s", part)
	}
	r, err := entry.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	// A cell holds 32,767 characters at most, but a few megabytes unpack to one that is far longer.
	const longest = 8 << 20
	stretch := &io.LimitedReader{R: r, N: longest}
	for decoder := xmlin.NewDecoder(stretch, xmlin.Options{Depth: p.depth}); err == nil; {
		var token xml.Token
		token, err = decoder.Token()
		if start, ok := token.(xml.StartElement); ok {
			stretch.N = longest
			err = visit(tag{start.Name.Local, start.Attr, decoder})
		}
	}
	switch {
	case stretch.N == 0:
		return fault.Permanentf("%s has a text that is longer than any cell can be", part)
	case errors.Is(err, io.EOF), errors.Is(err, errEnough):
		return nil
	}
	return fmt.Errorf("%s: %w", part, err)
}
