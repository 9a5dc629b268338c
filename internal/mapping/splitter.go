package mapping

import (
	"fmt"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
)

var unclaimedFiles = i18n.Define("unclaimed_files",
	"No record of the delivery names {files}.", "Kein Datensatz der Lieferung nennt {files}.")

// Splitter shares out the files of a delivery among the documents it becomes.
type Splitter struct {
	common   *doc.Document // with the files that every part gets
	loose    []doc.File    // the files that go to whoever names them
	delivery Delivery
	claimed  map[string]bool
	parts    int
}

// NewSplitter starts to split d by its index files. If byName is set, a part
// gets only those of the other delivered files that it names.
func NewSplitter(d *doc.Document, indexes []doc.File, byName bool) *Splitter {
	s := &Splitter{common: d.Clone(), claimed: map[string]bool{}}
	s.common.Files = nil
	isIndex := NewDelivery(indexes)
	for _, f := range d.Files {
		switch _, index := isIndex.Find(f.Name); {
		case index:
		case byName && !f.Spent && (f.Role == doc.Original || f.Role == doc.Attachment):
			s.loose = append(s.loose, f)
		default:
			s.common.Files = append(s.common.Files, f)
		}
	}
	s.delivery = NewDelivery(s.loose)
	return s
}

// Part returns the next document: the named files first, then its index and the
// files that all have.
func (s *Splitter) Part(index doc.File, names []string) *doc.Document {
	var own []doc.File
	taken := map[string]bool{}
	for _, name := range names {
		if f, found := s.delivery.Find(name); found && !taken[f.Name] {
			own, taken[f.Name], s.claimed[f.Name] = append(own, f), true, true
		}
	}
	s.parts++
	part := s.common.Clone()
	part.Input = fmt.Sprintf("%s #%d", part.Input, s.parts)
	part.Files = slices.Concat(own, []doc.File{index}, part.Files)
	return part
}

// Rest returns a document with the files that no part named, for a person to
// look at, or nil if there are none.
func (s *Splitter) Rest() *doc.Document {
	files := slices.DeleteFunc(slices.Clone(s.loose), func(f doc.File) bool { return s.claimed[f.Name] })
	if len(files) == 0 {
		return nil
	}
	rest := s.common.Clone()
	rest.Files = append(files, rest.Files...)
	rest.Note(unclaimedNote, listNames(files))
	FlagRest(rest)
	return rest
}

const unclaimedNote = "mapping.unclaimed"

// FlagRest reports whether d is what [Splitter.Rest] returned, in which there is
// nothing to read. It gives d its finding again, as a switch drops all findings.
func FlagRest(d *doc.Document) bool {
	files, isRest := d.Notes[unclaimedNote]
	if isRest {
		FlagOnce(d, doc.Error, "", unclaimedFiles.With("files", files))
	}
	return isRest
}
