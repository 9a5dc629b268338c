package mail

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/mail/mapi"
	"rohrpost/internal/media"
)

func readOutlook(file *io.SectionReader, mediaType string, limits doc.Limits) (*Message, error) {
	read := mapi.ReadMSG
	if mediaType == media.TNEF {
		read = mapi.ReadTNEF
	}
	item, err := read(file, limits)
	if err != nil {
		return nil, err
	}
	return messageOf(item), nil
}

// texts reads the strings of a message and of all that belongs to it.
type texts struct{ charset string }

// first returns the first of the properties that is set.
func (t texts) first(o *mapi.Object, ids ...mapi.ID) string {
	for _, id := range ids {
		raw, wide := o.Bytes(id, maxBody)
		charset := t.charset
		if wide {
			charset = "utf-16le"
		}
		if text := strings.TrimSpace(strings.TrimRight(decode(raw, charset), "\x00")); text != "" {
			return text
		}
	}
	return ""
}

// mailbox prefers an Internet address to Exchange's own kind.
func (t texts) mailbox(o *mapi.Object, name mapi.ID, addresses ...mapi.ID) (shown, address string) {
	for _, id := range addresses {
		if candidate := t.first(o, id); address == "" || strings.Contains(candidate, "@") && !strings.Contains(address, "@") {
			address = candidate
		}
	}
	if shown = t.first(o, name); shown == "" || address == "" || shown == address {
		return cmp.Or(shown, address), address
	}
	return shown + " <" + address + ">", address
}

func messageOf(item *mapi.Object) *Message {
	t := texts{fmt.Sprintf("cp%d", item.CodePage())}
	m := &Message{Header: t.header(item), Plain: t.first(item, mapi.Body)}
	raw, _ := item.Bytes(mapi.HTMLBody, maxBody)
	ofHTML := texts{cmp.Or(charsetOfHTML(raw), t.charset)}
	if page := item.Number(mapi.InternetCodePage); page != 0 {
		ofHTML.charset = fmt.Sprintf("cp%d", page)
	}
	m.HTML = ofHTML.first(item, mapi.HTMLBody)
	if m.Plain == "" && m.HTML == "" {
		m.Plain = textOfRTF(item.RTF(maxBody))
	}
	for i, a := range item.Attachments {
		part := Part{
			Name:     t.first(a, mapi.LongFileName, mapi.FileName, mapi.DisplayName),
			Declared: strings.ToLower(t.first(a, mapi.MediaType)), Embedded: t.first(a, mapi.ContentID) != "" || a.IsOLE(),
		}
		switch content := a.Content(); {
		case a.Message != nil:
			part.Declared, part.Write = media.Mail, messageOf(a.Message).writeMIME
		case content != nil:
			part.Write = content
		default:
			m.Missing = append(m.Missing, cmp.Or(part.Name, fmt.Sprint("#", i+1)))
			continue
		}
		m.Parts = append(m.Parts, part)
	}
	return m
}

// header trusts the header that the mail travelled with, if it has one, for the addresses.
func (t texts) header(item *mapi.Object) Header {
	transport := t.first(item, mapi.TransportHeader)
	if first, others, _ := strings.Cut(transport, "\n"); !isField([]byte(first)) { // Exchange's own heading
		transport = others
	}
	h := ReadHeader([]byte(transport))
	h.Subject = cmp.Or(t.first(item, mapi.Subject, mapi.NormalizedSubject), h.Subject)
	h.MessageID = cmp.Or(h.MessageID, t.first(item, mapi.MessageID))
	if !strings.Contains(h.Address, "@") {
		h.From, h.Address = t.mailbox(item, mapi.AuthorName, mapi.AuthorSMTP, mapi.AuthorAddress)
	}
	if from, address := t.mailbox(item, mapi.SenderName, mapi.SenderSMTP, mapi.SenderAddress); h.From == "" || !strings.Contains(h.Address, "@") && strings.Contains(address, "@") {
		h.From, h.Address = from, address
	}
	recipients := map[uint64][]string{}
	for _, r := range item.Recipients {
		shown, _ := t.mailbox(r, mapi.DisplayName, mapi.SMTPAddress, mapi.Address)
		kind := r.Number(mapi.RecipientType)
		recipients[kind] = append(recipients[kind], shown)
	}
	h.To = cmp.Or(h.To, strings.Join(recipients[mapi.To], ", "), t.first(item, mapi.DisplayTo))
	h.Cc = cmp.Or(h.Cc, strings.Join(recipients[mapi.Cc], ", "), t.first(item, mapi.DisplayCc))
	if sent := cmp.Or(item.Time(mapi.Submitted), item.Time(mapi.Delivered)); h.Date == "" && !sent.IsZero() {
		h.Date = sent.Format(time.RFC3339)
	}
	return h
}
