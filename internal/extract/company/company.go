// Package company compares the names of firms.
package company

import (
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/extract/layout"
)

var legalForms = strings.Fields(`gmbh ggmbh mbh ug haftungsbeschrankt ag se kg kgaa ohg gbr ek ev eg co und and the
	ltd limited llc llp inc incorporated corp corporation plc pty pvt pte sdn bhd sarl sas sasu eurl sa bv nv vof srl spa ab as aps oy`)

var shortVowels = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u")

// Words returns the words that tell a firm from others: without case, accents
// and legal form. "Müller & Söhne GmbH" and "MUELLER UND SOEHNE" have the same.
func Words(name string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",-&+/()", r) }) {
		if word = shortVowels.Replace(layout.Fold(word)); word != "" {
			words = append(words, word)
		}
	}
	if telling := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(legalForms, w) }); len(telling) > 0 {
		return telling
	}
	return words
}

// IsLegalForm reports whether a word is one such as "mbH" or "e.K.".
func IsLegalForm(word string) bool { return slices.Contains(legalForms, layout.Fold(word)) }

// Key is the same for two spellings of one name.
func Key(name string) string { return strings.Join(Words(name), "") }
