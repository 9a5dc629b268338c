package invoice

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/vocabulary"
)

var addressPatterns = sync.OnceValue(func() (p struct{ separator, postcodeFirst, postcodeLast, american, canadian, street, streetSuffix, web *regexp.Regexp }) {
	p.separator = regexp.MustCompile(`\s*[•·●∙▪■◆|⋅◦]\s*|\s[-–—+*/»«.®°]\s|,\s|\t`)
	p.postcodeFirst = regexp.MustCompile(`^(?:([A-Z]{1,2}) ?[- ] ?)?(\d{4} ?[A-Z]{2}\b|\d{4}-\d{3,4}|\d{3} \d\d|\d{4,6}),? +(\p{Lu}[\pL.'/() -]+\d{0,2})$`)
	p.american = regexp.MustCompile(`(?:\b[A-Z]{2},?|, \p{Lu}[\pL ]+,?) \d{5}(?:-\d{4})?(?:,? [\pL ]+)?$`)
	p.canadian = regexp.MustCompile(`\b[A-Z]\d[A-Z] ?\d[A-Z]\d$`)
	p.postcodeLast = regexp.MustCompile(`\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|\b[A-Z]\d\d [A-Z\d]{4}\b|^\p{Lu}[\pL .,-]+ \d{4,6}$`)
	p.street = regexp.MustCompile(`^(?:\p{Lu}[\pL.' -]{3,} ?\d{1,4} ?[a-zA-Z]?(?: ?[-/–] ?\d{1,4}[a-z]?)?|\d{1,5}[A-Za-z]?,? \pL[\pL\d.,'#/ -]{4,}),?$`)
	p.streetSuffix = regexp.MustCompile(`(?i)\pL(?:stra(?:ß|ss)e|str\.|platz|allee|gasse|straat|laan|plein)(?: ?\d|$)|\pLweg ?\d|^(?:(?:am|im|alter) )?\S+weg$`) // Hollweg is also a surname
	p.web = regexp.MustCompile(`(?i)(@|www\.|https?://)(?:[a-z0-9-]+\.)*?([a-z0-9-]{3,})\.(?:co\.|com\.)?[a-z]{2,8}(?:$|[^a-z0-9.-]|\.(?:$|\s))`)
	return p
})

// segments cuts "Acme GmbH · Weg 1 · 12345 Ort" into its parts. "Acme, Inc." stays whole.
func segments(s layout.Span) (parts []layout.Span) {
	const longestForm = len("GmbH & Co. KGaA")
	start := 0
	for _, m := range addressPatterns().separator.FindAllStringIndex(withGaps(s), -1) {
		if hits := vocabulary.Parties().In(s.Part(m[1], min(m[1]+longestForm, s.To-s.From))); len(hits) > 0 && hits[0].From == s.From+m[1] && hits[0].Weight("legal_form") == 1 {
			continue
		}
		if rest := s.Since(s.From + m[1]).Text(); start == 0 && s.Row.Text[s.From+m[0]] == ',' && joinsPartners(rest) && !hasDigit(s.Text()) {
			continue // "Ahorn, Birke & Partner"
		}
		parts, start = append(parts, s.Part(start, m[0]).Trim("")), m[1]
	}
	return slices.DeleteFunc(append(parts, s.Since(s.From+start).Trim(",")), layout.Span.IsBlank)
}

func joinsPartners(text string) bool {
	return !strings.Contains(text, "& Co") && slices.ContainsFunc([]string{"& ", " and ", " und ", " et "}, func(and string) bool { return strings.Contains(text, and) })
}

// withGaps is the span's text with a tab where a scan has lost a bullet.
func withGaps(s layout.Span) string {
	const wide = 0.85 // line heights
	text, words := []byte(s.Row.Text[s.From:s.To]), s.Words()
	for i := 1; i < len(words) && s.Row.Scanned; i++ {
		last, box := words[i-1].Box(), words[i].Box()
		if each := box.Width() / float32(len(words[i].Text())); box.X0-last.X1 > max(wide*box.Height(), 1.8*each) {
			text[words[i-1].To-s.From] = '\t'
		}
	}
	return string(text)
}

func isPostal(s layout.Span) bool {
	p, text := addressPatterns(), s.Trim(",").Text()
	return hasDigit(text) && !strings.Contains(text, ":") && !hasValue(s) &&
		(p.postcodeFirst.MatchString(text) || p.american.MatchString(text) || p.postcodeLast.MatchString(text))
}

// isStreet is sure of a street that has a word for one.
func isStreet(s layout.Span) (is, sure bool) {
	p, text := addressPatterns(), s.Text()
	if strings.Contains(text, ":") || hasValue(s) {
		return false, false
	}
	sure = p.streetSuffix.MatchString(text) || hasDigit(text) && slices.ContainsFunc(vocabulary.Parties().In(s), func(h layout.Hit) bool { return h.Is("street") })
	return sure || p.street.MatchString(text), sure
}

// hasValue reports whether there is a date or an amount in the span.
func hasValue(s layout.Span) bool {
	_, dated := layout.DateIn(s)
	return dated || slices.ContainsFunc(layout.NumbersIn(s), func(n layout.Number) bool { return n.IsMoney() || n.Percent })
}

// countryOf returns the code of the country that ends the span.
func countryOf(s layout.Span) string {
	for _, h := range vocabulary.Parties().In(s) {
		if code := h.Senses[0].Meaning; len(code) == len("DE") && s.Since(h.To).IsBlank() && (s.Until(h.From).IsBlank() || strings.ContainsAny(s.Until(h.From).Text(), ",/-0123456789")) {
			return code
		}
	}
	return ""
}

// legalForm finds the end of a name such as "Acme GmbH & Co. KG".
func legalForm(s layout.Span) (end int, found bool) {
	for _, h := range vocabulary.Parties().In(s) {
		text, rest := h.Text(), s.Since(h.To)
		plain := h.Weight("legal_form") < 1
		switch {
		case !h.Is("legal_form"), s.Until(h.From).IsBlank(), found && !s.Since(end).Until(h.From).IsBlank() && !awaitsForm(s.Until(end)):
		case plain && (!strings.ContainsFunc(text, unicode.IsUpper) || len(text) == 2 && text != strings.ToUpper(text) && text != "eG" && text != "Co" || !rest.IsBlank() && !strings.HasPrefix(rest.Text(), " (") || hasDigit(s.Until(h.From).Text())):
		case !strings.ContainsFunc(text, unicode.IsUpper) && !rest.IsBlank():
		default:
			end, found = h.To, true
			if strings.HasPrefix(rest.Text(), ".") && (strings.Contains(text, ".") || len(text) <= len("Corp") && text != "GmbH" && text != "AG") || strings.HasPrefix(rest.Text(), ")") {
				end++
			}
		}
	}
	return end, found
}

// awaitsForm is true of the start of "Acme GmbH & Co. Handels KG".
func awaitsForm(name layout.Span) bool { return strings.HasSuffix(name.Trim(".").Text(), "& Co") }

// nameIn returns the name with which a line of an address begins.
func (r *reader) nameIn(line layout.Span) (name layout.Span, ok bool) {
	const mostWords, longest = 9, 80
	parts := segments(line)
	if len(parts) == 0 {
		return name, false
	}
	if name = parts[0].Trim(",;*"); strings.HasSuffix(name.Text(), ":") || hasColon(name) {
		return name, false
	}
	for _, h := range vocabulary.Parties().In(name) {
		switch opens := h.From == name.From; {
		case opens && h.Is("salutation") && isFirm(name) && len(h.Text()) == len("Mr") && layout.Fold(h.Text()) != "an": // part of the firm's name
		case opens && h.Is("salutation", "attention") && (h.To == name.To || name.Row.Text[h.To] != '-') && layout.Fold(h.Text()) != "an":
			name = name.Since(h.To).Trim(":./")
		case opens && h.Is("heading", "closing", "greeting", "copyright", "salutation") && len(name.Since(h.To).Words()) < mostWords/2:
			if _, firm := legalForm(name); !firm {
				return name, false
			}
		}
	}
	if end, firm := legalForm(name); firm && (len(name.Since(end).Words()) != 1 || len(name.Since(end).Text()) <= len(" e.") || hasDigit(name.Since(end).Text())) {
		name = name.Until(end)
	}
	text := name.Text()
	if len(layout.Fold(text)) < 2 || len(text) > longest || len(name.Words()) > mostWords || strings.ContainsAny(text, ":@#=!?%€$") || strings.HasPrefix(text, "www.") || hasValue(name) {
		return name, false
	}
	_, firm := legalForm(name)
	return name, firm || r.couldBeName(name)
}

// couldBeName is false of addresses, labels, titles and sentences.
func (r *reader) couldBeName(s layout.Span) bool {
	const mostLower = 2
	if street, sure := isStreet(s); sure || street && len(s.Words()) > 1 || isPostal(s) || countryOf(s) != "" || r.itemRow[s.Row] || r.HeadsItems(s.Row) {
		return false
	}
	var letters, lower int
	for _, w := range s.Words() {
		if first := []rune(w.Text())[0]; unicode.IsLower(first) {
			lower++
		}
		if !hasDigit(w.Text()) || strings.ContainsFunc(w.Text(), unicode.IsLower) {
			letters += len(layout.Fold(w.Text()))
		}
	}
	covered := 0
	for _, h := range slices.Concat(r.LabelsIn(s), vocabulary.Amounts().In(s)) {
		covered = max(covered, len(layout.Fold(h.Text())))
	}
	titled := slices.ContainsFunc(vocabulary.Titles().In(s), func(h layout.Hit) bool { return h.From == s.From || h.To == s.To })
	digits := len(layout.Fold(s.Text())) - len(strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, layout.Fold(s.Text())))
	return lower <= mostLower && 2*digits < letters && !titled && 2*covered < letters && 2*letters > len(layout.Fold(s.Text()))
}

// address is where a party is.
type address struct {
	street, postal layout.Span
	country        string
}

func (a *address) take(line layout.Span) {
	p := addressPatterns()
	for _, part := range segments(line) {
		street, _ := isStreet(part)
		switch m := p.postcodeFirst.FindStringSubmatch(part.Text()); {
		case m != nil && (!a.street.IsEmpty() || !isSureStreet(part)):
			if a.postal = part; len(m[1]) == len("DE") {
				a.country = m[1]
			}
		case street && a.street.IsEmpty() && a.postal.IsEmpty():
			a.street = part
		}
	}
	if country := countryOf(line); country != "" {
		a.country = country
	} else if a.country == "" && p.american.MatchString(line.Text()) {
		a.country = "US"
	} else if a.country == "" && p.canadian.MatchString(line.Text()) {
		a.country = "CA"
	}
}

func isSureStreet(s layout.Span) bool {
	_, sure := isStreet(s)
	return sure
}
