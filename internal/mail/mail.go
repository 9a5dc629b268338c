// Package mail reads a mail in any of its forms: MIME, Outlook's .msg and
// winmail.dat. It takes mails as they are really sent, which is often not as the
// standards have it, and it leaves attachments on disk until they are asked for.
//
// MIME is split here, since no library does both. enmime holds every part in memory.
// go-message, which builds on mime/multipart, streams, but gives up at a mailbox's
// "From " line, a header line that has lost its indentation, and a boundary that
// lacks its quotes. Both recode attached text, and lose a file in Base64 that is
// padded line by line, or behind a boundary that is used twice.
package mail

import (
	"cmp"
	"io"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/media"
)

// maxBody is how much of a mail's text is held in memory.
const maxBody = 4 << 20

// Message is one mail. Mails that are attached to it are among its parts, unopened.
type Message struct {
	Header

	Plain, HTML string
	Parts       []Part
	// Missing names the attachments of which the mail holds only a link or a stub.
	Missing []string
	// Encrypted is set if the content needs a key. That of S/MIME shows only in its part.
	Encrypted bool
	// Unfinished is set if the mail lacks the mark that ends it.
	Unfinished bool
	// Stray is set if the start of a file stands in the text or between the parts,
	// from where it cannot be taken out.
	Stray bool
}

// Header is what a mail says of itself, decoded.
type Header struct {
	Subject, From, To, Cc, MessageID string
	// Address is the sender's, without the name that anyone can choose.
	Address string
	// Date is in RFC 3339 form, or as it was written if it is no date.
	Date string
}

// Part is an attachment or an embedded picture.
type Part struct {
	Name     string // may be empty
	Declared string // the media type that the sender claims
	Embedded bool   // it is meant to be shown within the text
	Last     bool   // the mail ends in it, with no boundary to show that it is whole
	// Write decodes the content. It works while the mail's file is open, and
	// returns [ErrDamaged] only after it has written all that it could.
	Write func(io.Writer) error
}

// Is reports whether [Read] takes the file.
func Is(f doc.File) bool {
	return f.Media == media.Mail || f.Media == media.Outlook || f.Media == media.TNEF
}

// Read reads a mail of the given media type.
func Read(file *io.SectionReader, mediaType string, limits doc.Limits) (*Message, error) {
	if mediaType == media.Mail {
		return readMIME(file, limits)
	}
	return readOutlook(file, mediaType, limits)
}

// Text returns the body as plain text.
func (m *Message) Text() string {
	if text := strings.TrimSpace(strings.ReplaceAll(m.Plain, "\r\n", "\n")); text != "" {
		return text
	}
	return textOfHTML(m.HTML)
}

// Shown is like [Message.Text], but prefers what a mail program shows: beside
// HTML, the plain text is often a mere stub.
func (m *Message) Shown() string { return cmp.Or(textOfHTML(m.HTML), m.Text()) }

// IsWrapping reports whether this is no mail of its own but the content of the
// one around it, as winmail.dat and the inside of a signature are.
func (m *Message) IsWrapping() bool { return m.From == "" }
