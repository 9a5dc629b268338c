package mapi

import (
	"io"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// The attributes of winmail.dat, without their types.
const (
	attSubject        = 0x8004
	attBody           = 0x800c
	attData           = 0x800f
	attTitle          = 0x8010
	attNextAttachment = 0x9002
	attOfMessage      = 0x9003
	attOfAttachment   = 0x9005
	attCodePage       = 0x9007
)

const guidSize = 16

// cursor walks through a section. Past its end it yields nothing and is broken.
type cursor struct {
	r      *io.SectionReader
	at     int64
	broken bool
}

func (c *cursor) take(size int64) *io.SectionReader {
	if c.broken = c.broken || size > c.r.Size()-c.at; c.broken {
		size = 0
	}
	c.at += size
	return io.NewSectionReader(c.r, c.at-size, size)
}

func (c *cursor) number(size int64) uint64 {
	var b [8]byte
	_, err := io.ReadFull(c.take(size), b[:size])
	c.broken = c.broken || err != nil
	return le.Uint64(b[:])
}

// counted takes a value that has its length before it and is padded to four bytes.
func (c *cursor) counted() *io.SectionReader {
	value := c.take(int64(c.number(4)))
	c.take(min(-value.Size()&3, c.r.Size()-c.at))
	return value
}

func streamOf(r *io.SectionReader, from int64, wide bool) stream {
	size := max(0, r.Size()-from)
	return stream{size, wide, func() io.Reader { return io.NewSectionReader(r, from, size) }}
}

// ReadTNEF reads winmail.dat. A message that is attached to it is one more such file.
func ReadTNEF(file *io.SectionReader, limits doc.Limits) (*Object, error) {
	const signatureAndKey, smallestAttribute, checksum = 6, 11, 2
	c := &cursor{r: file}
	c.take(signatureAndKey)
	message, attachment := newObject(), newObject()
	vacant := false                                          // the attachment has no data yet
	for !c.broken && file.Size()-c.at >= smallestAttribute { // senders leave line breaks at the end
		level, name := c.number(1), uint16(c.number(4))
		if level == 0 && name == 0 { // and zeros
			break
		}
		value := c.take(int64(c.number(4)))
		c.take(checksum)
		if name == attNextAttachment || name == attData && !vacant {
			if attachment = newObject(); len(message.Attachments) == limits.ContainerFiles {
				return nil, tooMany(limits)
			}
			message.Attachments, vacant = append(message.Attachments, attachment), true
		}
		switch name {
		case attSubject:
			message.streams[Subject] = streamOf(value, 0, false)
		case attBody:
			message.streams[Body] = streamOf(value, 0, false)
		case attCodePage:
			message.numbers[messageCodePage] = (&cursor{r: value}).number(4)
		case attTitle:
			attachment.streams[FileName] = streamOf(value, 0, false)
		case attData:
			attachment.streams[attachedData], vacant = streamOf(value, 0, false), false
		case attOfMessage:
			message.readProperties(&cursor{r: value})
		case attOfAttachment:
			attachment.readProperties(&cursor{r: value})
		}
	}
	if c.broken {
		return nil, fault.Permanentf("the Outlook attachment is damaged or cut off")
	}
	return message, nil
}

// fixedSizes are those of the types whose values have no length before them.
var fixedSizes = map[uint64]int64{0x01: 4, 0x02: 4, typeInteger: 4, 0x04: 4, 0x05: 8, 0x06: 8, 0x07: 8, 0x0a: 4, 0x0b: 4, 0x14: 8, typeTime: 8, 0x48: guidSize}

// readProperties stops at the first that it cannot step over.
func (o *Object) readProperties(c *cursor) {
	const firstNamed, multiple = 0x8000, 0x1000
	for count := c.number(4); count > 0 && !c.broken; count-- {
		kind, id := c.number(2), ID(c.number(2))
		if id >= firstNamed {
			if c.take(guidSize); c.number(4) == 0 {
				c.take(4)
			} else {
				c.counted()
			}
		}
		switch single := kind &^ multiple; {
		case kind == typeInteger || kind == typeTime:
			o.numbers[id] = c.number(fixedSizes[kind])
		case fixedSizes[kind] > 0:
			c.take(fixedSizes[kind])
		case fixedSizes[single] > 0:
			c.take(int64(c.number(4)) * fixedSizes[single])
		case single == typeNarrow || single == typeWide || single == typeBinary || single == typeObject:
			o.readValues(c, id, single)
		default:
			return
		}
	}
}

func (o *Object) readValues(c *cursor, id ID, kind uint64) {
	var from int64
	if kind == typeObject {
		from = guidSize // of its interface
	}
	for count := c.number(4); count > 0 && !c.broken; count-- {
		if value := c.counted(); !c.broken {
			o.streams[id] = streamOf(value, from, kind == typeWide)
		}
	}
}
