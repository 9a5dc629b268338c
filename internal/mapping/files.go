package mapping

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/archive"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/media"
)

var (
	missingFile = i18n.Define("missing_file",
		`{file} names the file "{name}", which is not part of the delivery.`, `{file} nennt die Datei „{name}“, die nicht zur Lieferung gehört.`)
	notBase64 = i18n.Define("damaged_embedded_file",
		`The file "{name}" in {file} is not valid Base64.`, `Die Datei „{name}“ in {file} ist kein gültiges Base64.`)
)

// Delivery finds files by what an index calls them. It knows only a document's
// own files, so no path leads outside.
type Delivery map[string]doc.File

// NewDelivery lists the files for finding.
func NewDelivery(files []doc.File) Delivery {
	byName := make(Delivery, len(files))
	for _, f := range files {
		byName[strings.ToLower(f.Name)] = f
	}
	return byName
}

// Find returns the file with that name or path, in any letter case.
func (dl Delivery) Find(name string) (doc.File, bool) {
	for _, candidate := range archive.Names(strings.ToLower(strings.TrimSpace(name))) {
		if f, found := dl[candidate]; found {
			return f, true
		}
	}
	return doc.File{}, false
}

// Enclosure is a file that an index embeds or, without Content, names.
type Enclosure struct {
	Name    string
	Content string // in Base64
}

// Enclose adds the embedded files to d, unless an earlier read did, and flags the
// named ones that did not come with the index.
func (m *Mapping[R]) Enclose(ctx context.Context, d *doc.Document, index doc.File, enclosures []Enclosure) error {
	if len(enclosures) > m.limits.ContainerFiles {
		return fault.Limit("container_files", "%s has more than %d files for one document", index.Name, m.limits.ContainerFiles)
	}
	const mostNamed = 100 // one is enough to stop the document
	delivery, missing := NewDelivery(d.Files), 0
	for _, e := range enclosures {
		if e.Content != "" {
			if err := embed(ctx, d, index, e); err != nil {
				return err
			}
		} else if _, found := delivery.Find(e.Name); !found && missing < mostNamed {
			missing++
			FlagOnce(d, doc.Error, "", missingFile.With("file", index.Name, "name", e.Name))
		}
	}
	return nil
}

// embed calls a file without a name after the index.
func embed(ctx context.Context, d *doc.Document, index doc.File, e Enclosure) error {
	if strings.HasPrefix(e.Content, "data:") {
		_, e.Content, _ = strings.Cut(e.Content, ";base64,")
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.Map(standardBase64, strings.TrimRight(e.Content, "= \t\r\n")))
	if e.Name == "" {
		e.Name = index.Stem() + media.Extension(media.Detect("", data[:min(len(data), media.HeadSize)]))
	}
	if err != nil || len(data) == 0 {
		FlagOnce(d, doc.Error, "", notBase64.With("file", index.Name, "name", e.Name))
		return nil
	}
	f := doc.File{Name: e.Name, Role: doc.Attachment, Parent: index.Name}
	sum, stem := fmt.Sprintf("%x", sha256.Sum256(data)), new(doc.Document).Attach(f).Stem()
	if !slices.ContainsFunc(d.Files, func(old doc.File) bool {
		return old.SHA256 == sum && old.Parent == f.Parent && (old.Stem() == stem || strings.HasPrefix(old.Stem(), stem+"-")) // as numbered
	}) {
		_, err = d.AddFile(ctx, f, doc.Bytes(data))
	}
	return err
}

// standardBase64 drops line breaks and reads the alphabet for URLs too.
func standardBase64(r rune) rune {
	switch {
	case r == '-':
		return '+'
	case r == '_':
		return '/'
	case unicode.IsSpace(r):
		return -1
	}
	return r
}

func (p place[R]) texts(record R) (texts []string) {
	if p.Path != nil {
		for _, datum := range p.Values(record) {
			texts = append(texts, strings.TrimSpace(datum.Text))
		}
	}
	return texts
}

// enclosures lists the files that records name or embed.
func (m *Mapping[R]) enclosures(records []R) (all []Enclosure) {
	seen := map[Enclosure]bool{{}: true}
	for _, a := range m.attachments {
		for _, entry := range a.rows.rowsOf(records) {
			names, contents := a.name.texts(entry), a.content.texts(entry)
			switch {
			case !slices.ContainsFunc(contents, func(content string) bool { return content != "" }):
				contents = make([]string, len(names))
			case len(names) != len(contents): // which name goes with which file is unknown
				names = make([]string, len(contents))
			}
			for i, name := range names {
				if e := (Enclosure{name, contents[i]}); !seen[e] {
					all, seen[e] = append(all, e), true
				}
			}
		}
	}
	return all
}

// Named lists the names of those that are not embedded.
func Named(enclosures []Enclosure) (names []string) {
	for _, e := range enclosures {
		if e.Content == "" {
			names = append(names, e.Name)
		}
	}
	return names
}
