package unbundle

import (
	"strings"
	"testing"

	"rohrpost/internal/media"
)

// file makes an item that has pages if its name is that of a PDF or an image.
func file(name string, k kind, words ...string) *item {
	it := &item{Name: name, SHA256: name, kind: k}
	if strings.HasSuffix(name, ".pdf") {
		it.Media = media.PDF
	}
	if it.Media == media.PDF || strings.HasSuffix(name, ".jpg") {
		it.words = map[string]bool{}
	}
	for _, word := range words {
		it.words[word] = true
	}
	return it
}

func xml(name, number string) *item {
	it := file(name, electronic)
	it.number, it.identity = number, number
	return it
}

func TestBundle(t *testing.T) {
	twin := file("copy.pdf", printed)
	twin.SHA256 = "a.pdf"
	for want, items := range map[string][]*item{
		"a.pdf + terms.pdf | b.pdf + terms.pdf":    {file("a.pdf", printed), file("terms.pdf", enclosure), file("b.pdf", printed)},
		"1001.pdf | 1002.pdf + hours 1002.pdf":     {file("1001.pdf", printed), file("1002.pdf", printed), file("hours 1002.pdf", enclosure)},
		"a.pdf + x.docx | b.pdf":                   {file("a.pdf", printed), file("b.pdf", printed), file("x.docx", unreadable)},
		"a.xml, a.pdf | b.xml, view.pdf":           {xml("a.xml", "r17"), xml("b.xml", "r18"), file("view.pdf", printed, "r18"), file("a.pdf", enclosure)},
		"a.xml | other.pdf":                        {xml("a.xml", "17"), file("other.pdf", printed, "17")},
		"ubl.xml, cii.xml":                         {xml("ubl.xml", "r17"), xml("cii.xml", "r17")},
		"a.pdf + copy.pdf":                         {file("a.pdf", printed), twin},
		"1.jpg, 2.jpg | 3.jpg":                     {file("1.jpg", printed), file("2.jpg", enclosure), file("3.jpg", printed)},
		"mail.pdf, terms.pdf + note.txt, mail.pdf": {file("note.txt", enclosure), file("terms.pdf", enclosure), file("mail.pdf", cover)},
		"note.txt, x.docx":                         {file("note.txt", enclosure), file("x.docx", unreadable)},
	} {
		var groups []string
		for _, g := range bundle(items) {
			groups = append(groups, strings.TrimSuffix(strings.Join(names(g.own, nil), ", ")+" + "+strings.Join(names(g.enclosures, nil), ", "), " + "))
		}
		if got := strings.Join(groups, " | "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
