// Package view turns documents and counts into what templates draw: plain text in
// the reader's language, and geometry. It writes no HTML.
package view

import (
	"cmp"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

// Reader is who a view is for.
type Reader struct {
	Lang   i18n.Language
	Locale locale.Locale
}

// Say chooses the reader's wording.
func (r Reader) Say(english, german string) string {
	return i18n.Text{EN: english, DE: german}.In(r.Lang)
}

// words are the names of states, priorities, roles, and the shipped catalog's tables.
var words = map[string]i18n.Text{
	"waiting": {EN: "Waiting", DE: "Wartet"}, "running": {EN: "Running", DE: "In Arbeit"},
	"deferred": {EN: "Deferred", DE: "Zurückgestellt"}, "held": {EN: "Held", DE: "Angehalten"},
	"verification": {EN: "To verify", DE: "Zu prüfen"}, "failed": {EN: "Failed", DE: "Fehlgeschlagen"},
	"rejected": {EN: "Rejected", DE: "Abgelehnt"}, "done": {EN: "Done", DE: "Erledigt"},

	"low": {EN: "Low", DE: "Niedrig"}, "normal": {EN: "Normal"}, "high": {EN: "High", DE: "Hoch"}, "urgent": {EN: "Urgent", DE: "Dringend"},

	"admin": {EN: "Admin"}, "verifier": {EN: "Verifier", DE: "Prüfung"}, "sender": {EN: "Sender", DE: "Einlieferung"}, "auditor": {EN: "Auditor", DE: "Revision"},

	"original": {EN: "Original"}, "attachment": {EN: "Attachment", DE: "Anhang"}, "aside": {EN: "Set aside", DE: "Beigabe"},
	"index": {EN: "Index"}, "generated": {EN: "Generated", DE: "Erzeugt"}, "converted": {EN: "Converted", DE: "Konvertiert"},

	"lines": {EN: "Line items", DE: "Positionen"}, "taxes": {EN: "Taxes", DE: "Steuern"},
}

// Word translates one of the product's fixed names. Any other stays as it is.
func Word(name string, lang i18n.Language) string { return cmp.Or(words[name].In(lang), name) }

// Summary is a document as a list shows it.
type Summary struct {
	*store.Record

	// Gist is the values that tell it from others.
	Gist string
	// Advice says what to do about its failure, if it has one.
	Advice string
}

// Summary takes for the gist the catalog's required fields or, without any, its first ones.
func (r Reader) Summary(record *store.Record) Summary {
	const most = 4
	var required, others []string
	if record.Catalog != nil {
		for _, field := range record.Catalog.Fields {
			switch text := r.Locale.Format(record.Get(field.Name)); {
			case text == "":
			case field.Required:
				required = append(required, text)
			default:
				others = append(others, text)
			}
		}
	}
	if required == nil {
		required = others
	}
	return Summary{record, strings.Join(required[:min(most, len(required))], " · "), engine.Advice(record).In(r.Lang)}
}

// File is a file with where to download it. A file that is gone has no URL.
type File struct {
	doc.File

	URL string
}

// FilesOf lists a document's files, as users see them.
func FilesOf(r *store.Record) (files []File) {
	for _, f := range r.Shown().Files {
		switch {
		case f.Role == doc.Working:
		case r.Purged:
			files = append(files, File{File: f})
		default:
			files = append(files, File{f, wire.FilePath(r.ID, f.Name)})
		}
	}
	return files
}
