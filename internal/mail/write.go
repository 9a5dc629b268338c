package mail

import (
	"cmp"
	"io"
	"mime"
	"strings"
	"time"

	"github.com/emersion/go-message"

	"rohrpost/internal/doc"
	"rohrpost/internal/media"
)

// writeMIME makes a file of a message that is attached to an Outlook message,
// where it is none. The same message always gives the same bytes.
func (m *Message) writeMIME(w io.Writer) error {
	date := m.Date
	if sent, err := time.Parse(time.RFC3339, date); err == nil {
		date = sent.Format(time.RFC1123Z)
	}
	var header message.Header
	header.SetContentType("multipart/mixed", map[string]string{"boundary": "=_part"}) // which Base64 never has
	for _, field := range [][2]string{{"Message-ID", m.MessageID}, {"Date", date}, {"Subject", m.Subject}, {"Cc", m.Cc}, {"To", m.To}, {"From", m.From}} {
		if field[1] != "" {
			header.Set(field[0], strings.Map(spaceForControl, field[1]))
		}
	}
	whole, err := message.CreateWriter(w, header)
	if err != nil {
		return err
	}
	add := func(header message.Header, write func(io.Writer) error) {
		var part *message.Writer
		header.Set("Content-Transfer-Encoding", "base64")
		if err == nil {
			part, err = whole.CreatePart(header)
		}
		if err == nil {
			err = cmp.Or(write(part), part.Close())
		}
	}
	add(textHeader(media.Text), doc.Bytes([]byte(m.Plain)))
	if m.HTML != "" {
		add(textHeader(media.HTML), doc.Bytes([]byte(m.HTML)))
	}
	for _, name := range m.Missing {
		add(Part{Name: name, Declared: "message/external-body"}.header(), doc.Bytes(nil))
	}
	for _, part := range m.Parts {
		add(part.header(), part.Write)
	}
	return cmp.Or(err, whole.Close())
}

func textHeader(mediaType string) (header message.Header) {
	header.SetContentType(mediaType, map[string]string{"charset": "utf-8"})
	return header
}

func (p Part) header() (header message.Header) {
	disposition, declared := "attachment", mime.FormatMediaType(p.Declared, nil)
	if p.Embedded {
		disposition = "inline"
	}
	if declared == "" || strings.HasPrefix(declared, "multipart/") {
		declared = media.Unknown
	}
	header.Set("Content-Type", declared)
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": p.Name}))
	return header
}
