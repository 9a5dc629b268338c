// Package archive lists the files of a ZIP archive under the plain names that
// a document's files have.
package archive

import (
	"archive/zip"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"rohrpost/internal/fault"
)

// Entry is one file of an archive.
type Entry struct {
	Path string // in the archive, in UTF-8 and with slashes
	// Name is the last element of Path or, where entries share that, the whole
	// path with underscores for slashes.
	Name string
	file *zip.File
}

// List returns the files of an archive, without folders, links and what file
// managers leave behind. A damaged archive is a permanent error.
func List(r *io.SectionReader) ([]Entry, error) {
	listing := &rationed{r, maxDirectory}
	archive, err := zip.NewReader(listing, r.Size())
	if listing.left < 0 {
		return nil, fault.Permanentf("the ZIP file lists too many files")
	}
	listing.left = math.MaxInt64
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no path is ever used as one
		return nil, explain("the ZIP file", err)
	}
	var entries []Entry
	uses := map[string]int{}
	for _, f := range archive.File {
		name := norm.NFC.String(strings.ReplaceAll(decodeName(f), `\`, "/"))
		if f.Mode().IsRegular() && !strings.HasSuffix(name, "/") && !isLitter(name) {
			entries = append(entries, Entry{Path: name, Name: path.Base(name), file: f})
			uses[strings.ToLower(path.Base(name))]++
		}
	}
	for i, e := range entries {
		if uses[strings.ToLower(e.Name)] > 1 {
			entries[i].Name = Names(e.Path)[0]
		}
	}
	return entries, nil
}

// maxDirectory bounds the list of an archive's files, which is held in memory before
// they can be counted. It has room for some hundred thousand.
const maxDirectory = 32 << 20

// rationed ends after so many bytes, wherever they are read.
type rationed struct {
	file io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	return r.file.ReadAt(p, offset)
}

// Names lists what the file at a path, as an index writes it, may be called
// among a document's files, the most specific first.
func Names(filePath string) []string {
	elements := strings.FieldsFunc(norm.NFC.String(filePath), func(r rune) bool { return r == '/' || r == '\\' })
	elements = slices.DeleteFunc(elements, func(e string) bool { return e == "." || e == ".." })
	names := make([]string, max(1, len(elements)))
	for i := range elements {
		names[i] = strings.Join(elements[i:], "_")
	}
	return names
}

func isLitter(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(name, "__MACOSX/") || base == ".ds_store" || base == "thumbs.db" || base == "desktop.ini"
}

// decodeName takes the Unicode name that some tools add, else UTF-8, else the
// code page of Western European Windows, which has the letters of the format's own 437.
func decodeName(f *zip.File) string {
	const unicodePath, header, preamble = 0x7075, 4, 5 // the preamble is a version and the checksum of the plain name
	for extra := f.Extra; len(extra) >= header; {
		end := min(len(extra), header+int(binary.LittleEndian.Uint16(extra[2:])))
		if field := extra[header:end]; binary.LittleEndian.Uint16(extra) == unicodePath && len(field) > preamble &&
			binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(f.Name)) && utf8.Valid(field[preamble:]) {
			return string(field[preamble:])
		}
		extra = extra[end:]
	}
	if utf8.ValidString(f.Name) {
		return f.Name
	}
	name, _ := charmap.CodePage850.NewDecoder().String(f.Name) // every byte has a character
	return name
}

// Size is the unpacked size. Reading never gives more.
func (e Entry) Size() uint64 { return e.file.UncompressedSize64 }

// Open opens the entry. Errors about the archive, from reading too, are
// permanent and name the entry.
func (e Entry) Open() (io.ReadCloser, error) {
	const encrypted = 1
	if e.file.Flags&encrypted != 0 {
		return nil, fault.Permanentf("%s is protected by a password; deliver the archive without one", e.Path)
	}
	r, err := e.file.Open()
	if err != nil {
		return nil, explain(e.Path, err)
	}
	return explained{r, e.Path}, nil
}

type explained struct {
	io.ReadCloser

	name string
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = explain(e.name, err)
	}
	return n, err
}

func explain(what string, err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch _, ofDisk := errors.AsType[*fs.PathError](err); {
	case ofDisk:
		return err
	case errors.Is(err, zip.ErrAlgorithm):
		return fault.Permanentf("%s is compressed by a method other than Deflate, which is the one we can unpack", what)
	case corrupt || errors.Is(err, zip.ErrChecksum):
		return fault.Permanentf("%s is damaged", what)
	}
	return fault.Permanentf("%s is cut off or damaged", what)
}
