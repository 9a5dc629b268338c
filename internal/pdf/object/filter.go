package object

import (
	"bufio"
	"bytes"
	"encoding/ascii85"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/tiff/lzw"

	"rohrpost/internal/raster"
)

// maxInMemory bounds a stream that is decoded as a whole.
const maxInMemory = 512 << 20

// Filter is one encoding of a stream.
type Filter struct {
	Name       Name
	Parameters Dict
}

// Filters lists a stream's encodings in the order in which they are undone.
func (f *File) Filters(s Stream) []Filter {
	var filters []Filter
	parameters := f.List(s.Dict["DecodeParms"])
	for i, name := range f.List(s.Dict["Filter"]) {
		filters = append(filters, Filter{Name: f.Name(name)})
		if i < len(parameters) {
			filters[i].Parameters = f.Dict(parameters[i])
		}
	}
	return filters
}

// ReadAll returns a stream's decoded data.
func (f *File) ReadAll(s Stream) ([]byte, error) {
	r, err := f.Decode(s.Raw(), f.Filters(s))
	if err != nil {
		return nil, err
	}
	return readAll(r)
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInMemory))
	if len(data) == maxInMemory {
		return nil, errors.New("a stream is too large")
	}
	return data, err
}

// Decode undoes general-purpose filters. Those for images are an error.
func (f *File) Decode(r io.Reader, filters []Filter) (_ io.Reader, err error) {
	for _, filter := range filters {
		switch filter.Name {
		case "FlateDecode", "Fl":
			r, err = zlib.NewReader(r)
		case "LZWDecode", "LZW":
			r = lzw.NewReader(r, lzw.MSB, 8)
		case "ASCII85Decode", "A85":
			r, err = upTo(r, '~', func(text []byte) io.Reader { return ascii85.NewDecoder(bytes.NewReader(text)) })
		case "ASCIIHexDecode", "AHx":
			r, err = upTo(r, '>', func(text []byte) io.Reader { return bytes.NewReader(unhex(text)) })
		case "Crypt":
		default:
			err = fmt.Errorf("the filter %s is not supported here", filter.Name)
		}
		if err == nil {
			r, err = f.unpredict(r, filter.Parameters)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// upTo decodes the text before an end mark.
func upTo(r io.Reader, end byte, decode func([]byte) io.Reader) (io.Reader, error) {
	text, err := readAll(r)
	text, _, _ = bytes.Cut(text, []byte{end})
	return decode(text), err
}

func (f *File) unpredict(r io.Reader, parameters Dict) (io.Reader, error) {
	const firstPNG, maxColumns = 10, 1 << 20
	predictor := f.Int(parameters["Predictor"])
	if predictor <= 1 {
		return r, nil
	}
	depth := 8
	if parameters["BitsPerComponent"] != nil {
		depth = f.Int(parameters["BitsPerComponent"])
	}
	colors, columns := max(1, f.Int(parameters["Colors"])), max(1, f.Int(parameters["Columns"]))
	if predictor < firstPNG || depth < 1 || depth > 16 || colors > 32 || columns > maxColumns {
		return nil, errors.New("the predictor is not supported here")
	}
	size := 1 + (columns*colors*depth+7)/8
	return &pngRows{r: bufio.NewReader(r), pixel: (colors*depth + 7) / 8, row: make([]byte, size), above: make([]byte, size)}, nil
}

// pngRows undoes the row filters of PNG. A row starts with the number of its filter.
type pngRows struct {
	r          io.Reader
	pixel      int
	row, above []byte
	unread     []byte
}

func (p *pngRows) Read(out []byte) (int, error) {
	if len(p.unread) == 0 {
		p.row, p.above = p.above, p.row
		if _, err := io.ReadFull(p.r, p.row); err != nil {
			return 0, err
		}
		if err := raster.Unfilter(p.row, p.above, p.pixel); err != nil {
			return 0, err
		}
		p.unread = p.row[1:]
	}
	n := copy(out, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}
