// Package mapi reads the two files in which Outlook keeps a message as numbered
// properties: .msg (MS-OXMSG) and winmail.dat (MS-OXTNEF).
package mapi

import (
	"encoding/binary"
	"io"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// ID names a property.
type ID uint16

// The properties of messages, recipients and attachments that we use.
const (
	Subject           ID = 0x0037
	Submitted         ID = 0x0039
	AuthorName        ID = 0x0042
	AuthorAddress     ID = 0x0065
	TransportHeader   ID = 0x007d
	RecipientType     ID = 0x0c15
	SenderName        ID = 0x0c1a
	SenderAddress     ID = 0x0c1f
	DisplayCc         ID = 0x0e03
	DisplayTo         ID = 0x0e04
	Delivered         ID = 0x0e06
	NormalizedSubject ID = 0x0e1d
	Body              ID = 0x1000
	compressedRTF     ID = 0x1009
	HTMLBody          ID = 0x1013
	MessageID         ID = 0x1035
	DisplayName       ID = 0x3001
	Address           ID = 0x3003
	attachedData      ID = 0x3701
	FileName          ID = 0x3704
	attachMethod      ID = 0x3705
	LongFileName      ID = 0x3707
	MediaType         ID = 0x370e
	ContentID         ID = 0x3712
	SMTPAddress       ID = 0x39fe
	InternetCodePage  ID = 0x3fde
	localeID          ID = 0x3ff1
	messageCodePage   ID = 0x3ffd
	SenderSMTP        ID = 0x5d01
	AuthorSMTP        ID = 0x5d02
)

// The values of [RecipientType].
const (
	To = 1
	Cc = 2
)

// The types of properties.
const (
	typeInteger = 0x0003
	typeObject  = 0x000d
	typeNarrow  = 0x001e
	typeWide    = 0x001f
	typeTime    = 0x0040
	typeBinary  = 0x0102
)

var le = binary.LittleEndian

// Object is a message, or one of its recipients or attachments.
type Object struct {
	Recipients, Attachments []*Object
	// Message is what an attachment holds in place of a file, or nil.
	Message *Object

	numbers map[ID]uint64
	streams map[ID]stream
}

// stream is a long value, which stays in the file.
type stream struct {
	size int64
	wide bool
	open func() io.Reader
}

func newObject() *Object { return &Object{numbers: map[ID]uint64{}, streams: map[ID]stream{}} }

// Bytes returns what can be read of a property, up to a size, and whether it is UTF-16.
func (o *Object) Bytes(id ID, most int64) (data []byte, wide bool) {
	s := o.streams[id]
	return s.head(most), s.wide
}

func (s stream) head(most int64) []byte {
	if s.size == 0 {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(s.open(), most)) // a damaged text is better than none
	return data
}

// Number returns an integer property, or 0.
func (o *Object) Number(id ID) uint64 { return o.numbers[id] }

// Time returns a time property, or the zero time.
func (o *Object) Time(id ID) time.Time {
	const perSecond, from1601To1970 = 10_000_000, 11_644_473_600
	if o.numbers[id] == 0 {
		return time.Time{}
	}
	return time.Unix(int64(o.numbers[id]/perSecond)-from1601To1970, 0).UTC()
}

// IsOLE reports whether an attachment is an object within the text.
func (o *Object) IsOLE() bool {
	const ole = 6
	return o.numbers[attachMethod] == ole
}

// Content returns what writes an attachment's file, or nil if it has none.
func (o *Object) Content() func(io.Writer) error {
	s, found := o.streams[attachedData]
	if !found {
		return nil
	}
	return func(w io.Writer) error { return doc.Copy(&whole{s.open(), s.size})(w) }
}

// whole fails permanently unless its reader has as many bytes as were promised.
type whole struct {
	r    io.Reader
	left int64
}

func (w *whole) Read(p []byte) (int, error) {
	if w.left == 0 {
		return 0, io.EOF
	}
	n, err := io.ReadFull(w.r, p[:min(int64(len(p)), w.left)])
	if w.left -= int64(n); err != nil {
		return n, fault.Permanentf("an attachment is damaged or cut off: %v", err)
	}
	return n, nil
}

// western is the code page of the languages of Western Europe and America.
const western = 1252

// languagePages are the code pages of the languages that do not use the Western one.
var languagePages = map[uint64]uint64{
	0x01: 1256, 0x02: 1251, 0x04: 936, 0x05: 1250, 0x08: 1253, 0x0d: 1255, 0x0e: 1250, 0x11: 932, 0x12: 949, 0x15: 1250, 0x18: 1250, 0x19: 1251,
	0x1a: 1250, 0x1b: 1250, 0x1e: 874, 0x1f: 1254, 0x22: 1251, 0x23: 1251, 0x24: 1250, 0x25: 1257, 0x26: 1257, 0x27: 1257, 0x2a: 1258,
}

// internetPages gives the Windows code page of the script that a mail was sent in.
var internetPages = map[uint64]uint64{
	0: western, 20127: western, 28591: western, 20866: 1251, 21866: 1251, 28592: 1250, 28595: 1251, 28597: 1253, 28605: western,
	50220: 932, 50221: 932, 51932: 932,
}

// CodePage returns that of a message's 8-bit strings.
func (o *Object) CodePage() uint64 {
	const languageBits, taiwan, hongKong, big5, utf16, utf8 = 0x3ff, 0x0404, 0x0c04, 950, 1200, 65001
	switch locale, internet := o.numbers[localeID], o.numbers[InternetCodePage]; {
	case o.numbers[messageCodePage] != 0 && o.numbers[messageCodePage] != utf16:
		return o.numbers[messageCodePage]
	case locale == taiwan || locale == hongKong:
		return big5
	case languagePages[locale&languageBits] != 0:
		return languagePages[locale&languageBits]
	case internetPages[internet] != 0:
		return internetPages[internet]
	case internet == utf8 && locale != 0: // Outlook stores in its language's page whatever it sent in
		return western
	default:
		return internet
	}
}

func tooMany(limits doc.Limits) error {
	return fault.Limit("container_files", "it holds more than %d files", limits.ContainerFiles)
}
