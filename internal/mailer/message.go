package mailer

import (
	"bufio"
	"errors"
	"io"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message"
	mimemail "github.com/emersion/go-message/mail"

	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
)

const maxSubject = 900 // a header's line may have 998 characters

// Message is a mail that a program sends.
type Message struct {
	Key           string // the part of the Message-ID before the sender's domain
	From          *mail.Address
	To, Cc, Bcc   []*mail.Address
	Subject, Text string
	Attachments   []Attachment
}

// Attachment is a file, which is streamed.
type Attachment struct {
	Name, Media string
	Write       func(io.Writer) error
}

// ID returns the Message-ID.
func (m *Message) ID() string {
	return "<" + m.Key + m.From.Address[strings.LastIndex(m.From.Address, "@"):] + ">"
}

func (m *Message) recipients() []*mail.Address { return slices.Concat(m.To, m.Cc, m.Bcc) }

// envelope spells an address for the server.
func envelope(a *mail.Address) string { return (&mail.Address{Address: a.Address}).String() }

// write streams the mail, which the SMTP library's own messages do not.
func (m *Message) write(w io.Writer) error {
	out := bufio.NewWriterSize(w, dispatch.WriteBuffer)
	whole, err := message.CreateWriter(out, m.header())
	if err != nil {
		return err
	}
	var text message.Header
	text.Set("Content-Type", "text/plain; charset=utf-8")
	text.Set("Content-Transfer-Encoding", "quoted-printable")
	if err := writePart(whole, text, doc.Bytes([]byte(m.Text))); err != nil {
		return err
	}
	for _, a := range m.Attachments {
		if err := writePart(whole, a.header(), a.Write); err != nil {
			return err
		}
	}
	return errors.Join(whole.Close(), out.Flush())
}

func (m *Message) header() message.Header {
	var h mimemail.Header
	subject := dispatch.OneLine(m.Subject)
	h.Set("Content-Type", "multipart/mixed")
	h.Set("Auto-Submitted", "auto-generated") // so that no absence notice comes back
	h.Set("Message-ID", m.ID())
	h.SetDate(time.Now())
	h.SetSubject(strings.ToValidUTF8(subject[:min(len(subject), maxSubject)], ""))
	h.SetAddressList("Cc", m.Cc)
	h.SetAddressList("To", m.To)
	h.SetAddressList("From", []*mail.Address{m.From})
	return h.Header
}

func (a Attachment) header() (h message.Header) {
	if strings.HasPrefix(a.Media, "message/") { // which may not be in Base64, and would not stay byte for byte
		a.Media = "application/octet-stream"
	}
	h.Set("Content-Type", a.Media)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.Name}))
	h.Set("Content-Transfer-Encoding", "base64")
	return h
}

func writePart(whole *message.Writer, header message.Header, write func(io.Writer) error) error {
	part, err := whole.CreatePart(header)
	if err != nil {
		return err
	}
	return errors.Join(write(part), part.Close())
}
