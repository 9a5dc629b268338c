package pages

import (
	"strconv"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
)

var illegiblePage = i18n.Define("illegible_page",
	"Much of page {page} of {file} is illegible, so values may be missing.",
	"Seite {page} von {file} ist großenteils unleserlich, daher können Werte fehlen.")

// Illegible returns a message if so much of a page could not be read that a logo,
// a stamp or a signature does not explain it, and else the zero message.
func Illegible(page doc.Page) i18n.Message {
	const fewestPlaces, share = 5, 0.25
	var lost, read float32
	for _, box := range page.Illegible {
		lost += box.Width()
	}
	for _, w := range wordsOf(page) {
		read += w.Box.Width()
	}
	if len(page.Illegible) < fewestPlaces || lost < share*(lost+read) {
		return i18n.Message{}
	}
	return illegiblePage.With("page", strconv.Itoa(page.Number), "file", page.File)
}
