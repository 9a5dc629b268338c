package extract

import (
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/locale"
)

const (
	longestValue = 12 // words

	fitAfterWords = 0.8 // a date or number that a word or two lead up to
	fitInSentence = 0.6 // a code with an address or a sentence after it
	fitOddCode    = 0.4 // a code that looks like a date or an amount
)

// TakeText takes all of a slot.
func TakeText(slot layout.Span) (Candidate, bool) {
	slot = slot.Trim(",;|")
	return Candidate{At: slot, Value: doc.TextValue(slot.Text()), Score: 1}, !slot.IsBlank()
}

// TakeDate takes a date.
func TakeDate(slot layout.Span) (Candidate, bool) {
	date, found := layout.DateIn(slot)
	if !found {
		return Candidate{}, false
	}
	c := DateCandidate(date)
	c.Score = leadIn(slot.Until(date.From))
	return c, c.Score > 0
}

// DateCandidate is a date with its readings and no score.
func DateCandidate(date layout.Date) Candidate {
	c := Candidate{At: date.Span, Value: date.Readings[0]}
	if len(date.Readings) > 1 {
		c.Other = date.Readings[1]
	}
	return c
}

// TakeNumber takes a number.
func TakeNumber(slot layout.Span) (Candidate, bool) {
	numbers := layout.NumbersIn(slot)
	if len(numbers) == 0 {
		return Candidate{}, false
	}
	c, lead := NumberCandidate(numbers[0]), slot.Until(numbers[0].From).Trim("(-")
	if c.Score = leadIn(lead); layout.Currency(lead.Text()) != "" {
		c.Score = 1
	}
	return c, c.Score > 0
}

// NumberCandidate is a number with its readings and no score.
func NumberCandidate(n layout.Number) Candidate {
	return Candidate{At: n.Span, Value: n.Value, Other: n.Other}
}

func leadIn(words layout.Span) float32 {
	const most = 3
	switch {
	case words.IsBlank():
		return 1
	case len(words.Words()) <= most:
		return fitAfterWords
	}
	return 0
}

// TakeCode takes a number such as 4711, RE 2027/12 or INV-0042.
func TakeCode(slot layout.Span) (Candidate, bool) {
	const longestPrefix, longestCode = 4, 40
	words := slot.Words()
	if len(words) > 1 && slices.Contains([]string{"nr", "no", "n", "nummer", "number"}, layout.Fold(words[0].Text())) {
		words = slot.Since(words[1].From).TrimLeft(separators).Words()
	}
	if len(words) == 0 {
		return Candidate{}, false
	}
	if sign := "n°"; len(words[0].Text()) > len(sign) && strings.HasPrefix(strings.ToLower(words[0].Text()), sign) {
		words[0].From += len(sign)
	}
	end := 1
	for end < len(words) && continuesCode(words[end-1], words[end]) {
		end++
	}
	for end > 1 && !hasDigit(words[end-1].Text()) {
		end--
	}
	code := words[0].Until(words[end-1].To).Trim(`.,;:()[]"„“”*!`)
	first, text := words[0].Text(), code.Text()
	if !hasDigit(text) || len(text) > longestCode || !hasDigit(first) && (len(first) > longestPrefix || !isCapitals(first)) || strings.ContainsAny(text, "@%€$£") {
		return Candidate{}, false
	}
	c := Candidate{At: code, Value: doc.TextValue(text), Score: 1}
	numbers := layout.NumbersIn(code)
	switch rest := code.After().Trim(""); {
	case slices.ContainsFunc(code.Row.Dates, func(d layout.Date) bool { return d.Meets(code) }),
		len(numbers) == 1 && numbers[0].Span == code && numbers[0].IsMoney():
		c.Score = fitOddCode
	case len(text) == 1 && !code.After().IsBlank():
		c.Score = fitOddCode
	case code.Row.Scanned && code.After().IsBlank() && goesOn(code):
		c.Score = fitInSentence
	case !rest.IsBlank() && code.Before().IsBlank() && unicode.IsUpper([]rune(rest.Text())[0]):
		c.Score = fitInSentence
	}
	return c, true
}

// goesOn reports whether digits follow close behind, as where a scan has lost the dash in "158 - 11023".
func goesOn(code layout.Span) bool {
	const near = 3 // line heights
	next := code.Row.CellAt(code.Cell().To + 1)
	_, dated := layout.DateIn(next)
	return next.From > code.To && !dated && unicode.IsDigit([]rune(next.TrimLeft("-").Text() + " ")[0]) && next.Box().X0-code.Box().X1 < near*code.Box().Height()
}

func isCapitals(word string) bool { return !strings.ContainsFunc(word, unicode.IsLower) }

func continuesCode(last, next layout.Span) bool {
	const longestWord = 4
	text := next.Text()
	if strings.ContainsAny(last.Text()[len(last.Text())-1:], ",;.)") || strings.ContainsAny(text, "(:|") || !isCapitals(text) {
		return false
	}
	if slices.ContainsFunc(next.Row.Dates, func(d layout.Date) bool { return d.Meets(next) }) {
		return false
	}
	return hasDigit(text) || len(text) <= longestWord && (next.IsBlank() || !hasDigit(last.Text()))
}

// TakeMatch takes the most words that fit.
func TakeMatch(fits func(string) bool) Taker {
	return func(slot layout.Span) (Candidate, bool) {
		words := slot.Words()
		for n := min(len(words), longestValue); n > 0; n-- {
			for _, at := range []layout.Span{slot.Until(words[n-1].To).Trim(".,;:()"), slot.Until(words[n-1].To)} {
				if !at.IsBlank() && fits(at.Text()) {
					return Candidate{At: at, Value: doc.TextValue(at.Text()), Score: 1}, true
				}
			}
		}
		return Candidate{}, false
	}
}

// takeParsed takes the most words that read as a value of the type.
func takeParsed(t doc.Type, language string) Taker {
	habits, _ := locale.Parse(language) // a sheet's language is known
	take := TakeMatch(func(text string) bool { return len(habits.Readings(t, text)) > 0 })
	return func(slot layout.Span) (Candidate, bool) {
		c, ok := take(slot)
		if ok {
			readings := append(habits.Readings(t, c.At.Text()), doc.Value{})
			c.Value, c.Other = readings[0], readings[1]
		}
		return c, ok
	}
}
