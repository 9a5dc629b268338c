// Package mail unpacks mails, and the wrappings that their content comes in.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"rohrpost/internal/archive"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/intact"
	"rohrpost/internal/mail"
	"rohrpost/internal/mail/cms"
	"rohrpost/internal/media"
	"rohrpost/internal/safename"
)

// senderNote lets a search find a mail by its sender.
const senderNote = "mail.from"

var (
	encrypted = i18n.Define("mail_encrypted", "{name} is encrypted. Open it in a mail program that has the key, and send in what it holds.",
		"{name} ist verschlüsselt. Öffnen Sie die Mail in einem Mailprogramm, das den Schlüssel hat, und reichen Sie den Inhalt ein.")
	unfinished = i18n.Define("mail_unfinished", "{name} lacks its closing boundary. All that it holds was taken out.",
		"In {name} fehlt die abschließende Trennzeile. Alles Enthaltene wurde entnommen.")
	cutOff = i18n.Define("mail_cut_off", "The mail breaks off within {name}. Ask the sender to send it again.",
		"Die Mail bricht mitten in {name} ab. Bitten Sie den Absender, sie erneut zu senden.")
	damaged = i18n.Define("mail_damaged", "The encoding of {name} was damaged on its way, so the file may not be the one that was sent. Look at it, or ask the sender to send it again.",
		"Die Kodierung von {name} wurde unterwegs beschädigt, daher ist die Datei vielleicht nicht die gesendete. Prüfen Sie sie, oder bitten Sie den Absender, sie erneut zu senden.")
	stray = i18n.Define("mail_stray_file", "{name} has a file within its text that could not be taken out. Open it in a mail program, or ask the sender to send it again.",
		"{name} enthält im Text eine Datei, die sich nicht entnehmen ließ. Öffnen Sie die Mail in einem Mailprogramm, oder bitten Sie den Absender, sie erneut zu senden.")
	garbled = i18n.Define("mail_garbled", "{name} has text in a charset that it does not declare. Those characters are shown as �.",
		"{name} enthält Text in einem Zeichensatz, der nicht angegeben ist. Diese Zeichen erscheinen als �.")
	missing = i18n.Define("mail_missing_part", "{mail} names the attachment {name}, but holds only a link to it or a piece of it.",
		"{mail} nennt den Anhang {name}, enthält aber nur einen Verweis darauf oder ein Stück davon.")
	unopened = i18n.Define("mail_unopened", "{name} could not be opened: {cause}", "{name} ließ sich nicht öffnen: {cause}")
	setAside = i18n.Define("mail_set_aside", "Set aside as logos, signatures or reports: {names}.", "Als Logos, Signaturen oder Berichte beiseitegelegt: {names}.")
)

// New returns the unpacker.
func New(limits doc.Limits) component.Unpacker { return unpacker{limits} }

type unpacker struct{ limits doc.Limits }

func (u unpacker) Unpack(ctx context.Context, d *doc.Document, f doc.File) error {
	if f.Role == doc.Aside || !mail.Is(f) && f.Media != media.Envelope {
		return nil
	}
	file, err := d.Open(ctx, f)
	if err != nil {
		return err
	}
	defer file.Close()
	if f.Media == media.Envelope {
		return unwrap(ctx, d, f, file)
	}
	m, err := mail.Read(file.SectionReader, f.Media, u.limits)
	if err != nil {
		return excuse(d, f, err)
	}
	attached := len(mail.Around(d, f)) > 0
	index := m.Index(attached)
	if err := mail.AddToIndex(ctx, d, index, false); err != nil {
		return err
	}
	if !attached && m.From != "" && d.Notes[senderNote] == "" {
		d.Note(senderNote, m.From)
	}
	report(d, f, m, slices.Collect(maps.Values(index)))
	d.File(f.Name).Spent = true
	return takeOut(ctx, d, f, m.Parts)
}

// report raises what is amiss with a mail as a whole, or with the texts taken from it.
func report(d *doc.Document, f doc.File, m *mail.Message, texts []string) {
	if m.Encrypted {
		d.Flag(doc.Error, "", encrypted.With("name", f.Name))
	}
	if m.Stray {
		d.Flag(doc.Error, "", stray.With("name", f.Name))
	}
	if m.Unfinished {
		d.Flag(doc.Warning, "", unfinished.With("name", f.Name))
	}
	for _, name := range m.Missing {
		d.Flag(doc.Error, "", missing.With("mail", f.Name, "name", name))
	}
	for _, part := range m.Parts {
		texts = append(texts, part.Name)
	}
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "\uFFFD") }) {
		d.Flag(doc.Warning, "", garbled.With("name", f.Name))
	}
}

// excuse keeps a damaged attachment from failing the mail that it came in.
func excuse(d *doc.Document, f doc.File, err error) error {
	if f.Role == doc.Original || fault.ClassOf(err) != fault.ClassPermanent {
		return err
	}
	d.Flag(doc.Error, "", unopened.With("name", f.Name, "cause", err.Error()))
	d.File(f.Name).Role = doc.Aside
	return nil
}

func takeOut(ctx context.Context, d *doc.Document, from doc.File, parts []mail.Part) error {
	var aside []string
	uses := map[string]int{}
	for _, part := range parts {
		name := nameOf(part)
		content, sound, err := store(ctx, d, name, part)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		f := doc.File{Content: content, Name: withExtension(name, content.Media), Role: doc.Attachment, Parent: from.Name}
		if uses[f.Name]++; uses[f.Name] > 1 { // spares Attach its search for a free number
			f.Name = fmt.Sprintf("%s-%d%s", f.Stem(), uses[f.Name], path.Ext(f.Name))
		}
		trimming, whole, err := inspect(ctx, d, f, part)
		if err != nil {
			return err
		}
		if trimming {
			f.Role = doc.Aside
		}
		if f = d.Attach(f); trimming {
			aside = append(aside, f.Name)
		}
		if err := excuse(d, f, tryArchive(ctx, d, f)); err != nil {
			return err
		}
		if !whole {
			d.Flag(doc.Error, "", cutOff.With("name", f.Name))
		} else if !sound {
			d.Flag(doc.Error, "", damaged.With("name", f.Name))
		}
		if strings.HasSuffix(f.Name, ".rpmsg") { // Microsoft's rights management
			d.Flag(doc.Error, "", encrypted.With("name", from.Name))
		}
	}
	if aside != nil {
		d.Flag(doc.Info, "", setAside.With("names", strings.Join(aside, ", ")))
	}
	return nil
}

// store keeps what there is of a part whose encoding is not sound.
func store(ctx context.Context, d *doc.Document, name string, part mail.Part) (content doc.Content, sound bool, err error) {
	content, err = d.Storage.Put(ctx, name, func(w io.Writer) error {
		err := part.Write(w)
		if sound = !errors.Is(err, mail.ErrDamaged); sound {
			return err
		}
		return nil
	})
	return content, sound, err
}

func inspect(ctx context.Context, d *doc.Document, f doc.File, part mail.Part) (trimming, whole bool, err error) {
	if !part.Last && !isImage(f) {
		return isTechnical(f, part), true, nil
	}
	file, err := d.Open(ctx, f)
	if err != nil {
		return false, false, err
	}
	defer file.Close()
	whole = !part.Last || intact.Check(f.Name, file, f.Size) == nil
	return isTechnical(f, part) || isImage(f) && isDecoration(file, f, part.Embedded), whole, nil
}

// tryArchive finds a ZIP file that is locked or damaged before it can fail the
// invoices that came beside it.
func tryArchive(ctx context.Context, d *doc.Document, f doc.File) error {
	if f.Media != media.ZIP {
		return nil
	}
	file, err := d.Open(ctx, f)
	if err != nil {
		return err
	}
	defer file.Close()
	entries, err := archive.List(file.SectionReader)
	if err == nil && len(entries) == 0 {
		return fault.Permanentf("the ZIP file is empty")
	}
	for _, e := range entries {
		content, err := e.Open()
		if err != nil {
			return err
		}
		_ = content.Close()
	}
	return err
}

// nameOf gives a mail the ending by which it is known even if its header is odd.
func nameOf(part mail.Part) string {
	if part.Declared != media.Mail && part.Declared != "message/global" {
		return cmp.Or(safename.Name(part.Name[strings.LastIndexAny(part.Name, `/\`)+1:]), "attachment")
	}
	name := cmp.Or(safename.Name(part.Name), "forwarded")
	if !strings.EqualFold(path.Ext(name), ".eml") {
		name += ".eml"
	}
	return name
}

// withExtension lets patterns such as *.pdf find a file whose name does not say what it is.
func withExtension(name, mediaType string) string {
	ending := media.Extension(mediaType)
	if path.Ext(name) == "" || slices.Contains([]string{media.PDF, media.ZIP}, mediaType) && !strings.EqualFold(path.Ext(name), ending) {
		return name + ending
	}
	return name
}

// unwrap takes what was signed out of its envelope: the rest of a mail, or a file.
func unwrap(ctx context.Context, d *doc.Document, f doc.File, file doc.Reader) error {
	write, err := cms.Open(file)
	switch {
	case errors.Is(err, cms.ErrEncrypted):
		d.Flag(doc.Error, "", encrypted.With("name", cmp.Or(f.Parent, f.Name)))
		d.File(f.Name).Spent = true
		return nil
	case errors.Is(err, cms.ErrNoContent):
		if f.Role == doc.Attachment {
			d.File(f.Name).Role = doc.Aside
		}
		return nil
	case err != nil:
		return excuse(d, f, err)
	}
	name := f.Stem()
	if path.Ext(name) == "" {
		name += ".eml"
	}
	content, err := d.Storage.Put(ctx, name, write)
	if err != nil {
		return excuse(d, f, err)
	}
	if content.Media != media.Mail {
		name = withExtension(f.Stem(), content.Media)
	}
	d.Attach(doc.File{Content: content, Name: name, Role: doc.Attachment, Parent: f.Name})
	d.File(f.Name).Spent = true
	return nil
}
