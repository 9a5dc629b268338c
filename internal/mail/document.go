package mail

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// Load reads the header and the body of one of a document's mails, without its
// parts. Where the body is in a wrapping that was unpacked, it is taken from there.
func Load(ctx context.Context, d *doc.Document, f doc.File, limits doc.Limits) (*Message, error) {
	m, err := load(ctx, d, f, limits)
	if err != nil || m.Text() != "" {
		return m, err
	}
	for _, inner := range d.Files {
		if !Is(inner) || !inner.Spent || !slices.Contains(Around(d, inner), f) {
			continue
		}
		wrapped, err := load(ctx, d, inner, limits)
		if err != nil {
			return nil, err
		}
		if wrapped.IsWrapping() && wrapped.Text() != "" {
			m.Plain, m.HTML = wrapped.Plain, wrapped.HTML
			break
		}
	}
	return m, nil
}

func load(ctx context.Context, d *doc.Document, f doc.File, limits doc.Limits) (*Message, error) {
	file, err := d.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := Read(file.SectionReader, f.Media, limits)
	if err == nil {
		m.Parts = nil
	}
	return m, err
}

// Around returns the mails that a file came out of, the nearest first.
func Around(d *doc.Document, f doc.File) (mails []doc.File) {
	for range d.Files {
		parent := d.File(f.Parent)
		if parent == nil {
			break
		}
		if f = *parent; Is(f) {
			mails = append(mails, f)
		}
	}
	return mails
}

// Index returns what index.json says of a mail. One that is attached to another
// has keys of its own, and a wrapping has only the body to give.
func (m *Message) Index(attached bool) map[string]string {
	switch {
	case attached && m.IsWrapping():
		return map[string]string{"Body": m.Text()}
	case attached:
		return map[string]string{"ForwardedFrom": m.From, "ForwardedFromAddress": m.Address, "ForwardedSubject": m.Subject, "ForwardedDate": m.Date}
	}
	return map[string]string{
		"Subject": m.Subject, "Body": m.Text(), "From": m.From, "FromAddress": m.Address, "To": m.To, "Cc": m.Cc, "Date": m.Date, "MessageId": m.MessageID,
	}
}

// AddToIndex writes values into the document's index.json, which it adds if there
// is none. Unless told to replace them, it leaves the values that are there,
// but for an empty body, which a wrapping fills.
func AddToIndex(ctx context.Context, d *doc.Document, values map[string]string, replace bool) error {
	index := map[string]json.RawMessage{}
	i := slices.IndexFunc(d.Files, func(f doc.File) bool { return f.Role == doc.Index })
	if i >= 0 {
		data, err := d.ReadFile(ctx, d.Files[i])
		if err != nil {
			return err
		}
		if json.Unmarshal(data, &index) != nil || index == nil {
			return fault.Permanentf("%s is no JSON object, so the mail's header cannot be added to it", d.Files[i].Name)
		}
	}
	changed := false
	for key, value := range values {
		if old := string(index[key]); replace || old == "" || key == "Body" && old == `""` && value != "" {
			index[key], _ = json.Marshal(value) // strings always encode
			changed = true
		}
	}
	if !changed {
		return nil
	}
	const name = "index.json"
	content, err := d.Storage.Put(ctx, name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(index)
	})
	switch {
	case err != nil:
	case i >= 0:
		d.Files[i].Content = content
	default:
		d.Attach(doc.File{Content: content, Name: name, Role: doc.Index})
	}
	return err
}
