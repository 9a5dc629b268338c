package decode

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/doc"
)

const (
	// A character is in doubt when others have together this share of the vote.
	leastDoubt       = 0.005
	mostAlternatives = 4
)

// wordsOf splits the first candidate into words, and judges them by its rivals.
func wordsOf(candidates []candidate) []Word {
	var seen, weighed float32
	for _, c := range candidates {
		seen, weighed = seen+c.p, weighed+c.p*c.prior
	}
	// What the search dropped counts against every word.
	best := candidates[0]
	weighed += max(0, 1-seen) * best.prior
	var words []Word
	start := 0
	for text := range strings.FieldsSeq(best.text) {
		length := len([]rune(text))
		var support, eye float32
		for _, c := range candidates {
			if slices.Contains(strings.Fields(c.text), text) {
				support, eye = support+c.p*c.prior, eye+c.p
			}
		}
		confidence := min(1, support/weighed)
		legibility := float32(math.Pow(float64(confidence), 1/float64(length)))
		if strings.ContainsFunc(text, unicode.IsDigit) {
			// A number or a code is never surer than it looks.
			confidence = min(confidence, eye/max(1, seen))
		}
		words = append(words, Word{
			Text: text, Confidence: confidence, Doubts: doubts(candidates, start, length),
			Places:     best.places[start : start+length],
			Legibility: legibility,
		})
		start += length + 1
	}
	return words
}

// doubts compares some characters of the first candidate with the rivals of the
// same length. Only the eye counts here, so a choice that was swayed by a prior
// shows as a low confidence.
func doubts(candidates []candidate, start, length int) []doc.Doubt {
	type rival struct {
		character rune
		p         float32
	}
	if len(candidates) == 1 {
		return nil
	}
	best, total := []rune(candidates[0].text), candidates[0].p
	rivals := make([][]rival, length)
	for _, c := range candidates[1:] {
		total += c.p
		text := []rune(c.text)
		for i := 0; i < length && len(text) == len(best); i++ {
			r := text[start+i]
			if at := slices.IndexFunc(rivals[i], func(known rival) bool { return known.character == r }); at >= 0 {
				rivals[i][at].p += c.p
			} else if r != best[start+i] && r != ' ' {
				rivals[i] = append(rivals[i], rival{r, c.p})
			}
		}
	}
	var found []doc.Doubt
	for i, against := range rivals {
		slices.SortStableFunc(against, func(a, b rival) int { return cmp.Compare(b.p, a.p) })
		doubt := doc.Doubt{Index: i, Confidence: 1}
		for n, r := range against {
			if doubt.Confidence = max(0, doubt.Confidence-r.p/total); n < mostAlternatives {
				doubt.Alternatives += string(r.character)
			}
		}
		if 1-doubt.Confidence >= leastDoubt {
			found = append(found, doubt)
		}
	}
	return found
}
