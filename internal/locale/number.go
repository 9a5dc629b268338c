package locale

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"rohrpost/internal/doc"
)

// isBlank includes the invisible marks that come along when text is copied.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDash(r rune) bool { return r == '-' || r == '−' || '‐' <= r && r <= '—' }

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !isDigit(r) })
}

// numbers returns the readings of a number with whatever stands around it.
func numbers(text string) []reading {
	start, end := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)+1
	if start < 0 {
		return nil
	}
	before, digits, after := text[:start], text[start:end], text[end:]
	var found []reading
	if rest, mark := cutMark(before); mark != "" {
		// Price lists write fifty cents as -,50 and programs mean minus by it.
		if len(digits) == 2 && allDigits(digits) && strings.TrimRightFunc(rest, isDash) != rest {
			found = numbers(strings.TrimRightFunc(rest, isDash) + "0" + mark + digits + after)
		}
		before, digits = rest, "0"+mark+digits
	}
	if after != "" && (after[0] == ',' || after[0] == '.') {
		if rest := strings.TrimLeftFunc(after[1:], isDash); rest != after[1:] { // 12,- has no cents
			digits, after = digits+after[:1]+"00", rest
		}
	}
	sign, ok := signOf(before, after)
	if !ok {
		return nil
	}
	for _, r := range magnitudes(digits) {
		if v, err := doc.Parse(doc.Decimal, sign+r.plain); err == nil && (len(found) == 0 || !found[0].value.Equal(v)) {
			found = append(found, reading{v, r.needs, r.shows})
		}
	}
	return found
}

// cutMark takes the decimal mark of ,50 off the text before the digits. The
// point of Fr.50 is none.
func cutMark(before string) (rest, mark string) {
	if !strings.HasSuffix(before, ",") && !strings.HasSuffix(before, ".") {
		return before, ""
	}
	rest, mark = before[:len(before)-1], before[len(before)-1:]
	if last, _ := utf8.DecodeLastRuneInString(rest); unicode.IsLetter(last) {
		return before, ""
	}
	return rest, mark
}

// signOf reads what surrounds the digits: at most one sign or pair of
// brackets, and one currency or per cent sign.
func signOf(before, after string) (sign string, ok bool) {
	signs := 0
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", " ", 1), strings.Replace(after, ")", " ", 1)
		sign, signs = "-", 1
	}
	unit := strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case isDash(r):
			sign = "-"
			signs++
		case r == '+':
			signs++
		case !isBlank(r):
			return r
		}
		return ' '
	}, before+" "+after))
	return sign, signs <= 1 && (unit == "" || unit == "%" || isCurrency(unit))
}

var currencyWords = []string{"euro", "euros", "fr", "sfr", "frs", "franken", "dollar", "dollars", "kr", "zł", "kč", "ft", "lei"}

func isCurrency(unit string) bool {
	if strings.ContainsAny(unit, "¢￠") { // 50 ¢ is not 50
		return false
	}
	// A sign may come with a country, as in US$, or with its code, as in € EUR.
	word := strings.TrimSpace(strings.TrimFunc(unit, func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
	if word == "" || strings.HasSuffix(unit, "$") && slices.Contains([]string{"US", "A", "AU", "C", "CA", "NZ", "HK", "S", "R"}, word) {
		return true
	}
	_, err := currency.ParseISO(word)
	return err == nil || slices.Contains(currencyWords, strings.ToLower(strings.TrimSuffix(word, ".")))
}

// magnitude is a reading of digits and marks, spelled as a program would.
type magnitude struct {
	plain        string
	needs, shows habits
}

func magnitudes(digits string) []magnitude {
	if allDigits(digits) {
		return []magnitude{{plain: digits}}
	}
	digits = strings.Map(func(r rune) rune {
		switch {
		case isBlank(r):
			return ' '
		case strings.ContainsRune("’‘´`ʼ", r):
			return '\''
		}
		return r
	}, digits)
	var found []magnitude
	if plain, ok := ungroup(digits, ",", "."); ok {
		found = append(found, marked(plain, digits, ",", ".", decimalComma, groupingPoint))
	}
	if plain, ok := ungroup(digits, ".", ","); ok && (found == nil || found[0].plain != plain) {
		found = append(found, marked(plain, digits, ".", ",", decimalPoint, groupingComma))
	}
	return found
}

// marked says which habits it takes to read digits with the given marks.
func marked(plain, digits, point, group string, asPoint, asGroup habits) magnitude {
	m := magnitude{plain: plain}
	if strings.Contains(digits, point) {
		m.needs |= asPoint
	}
	if strings.Contains(digits, group) {
		m.needs |= asGroup
	}
	if m.shows = m.needs; m.needs != 0 && !strings.Contains(digits, "'") {
		m.shows = asPoint | asGroup
	}
	return m
}

// ungroup reads digits that have the given decimal mark, and are grouped by the
// given mark, by spaces, by apostrophes or not at all.
func ungroup(digits, point, group string) (plain string, ok bool) {
	if i := strings.IndexAny(digits, "eE"); i >= 0 {
		return strings.Replace(digits, point, ".", 1), !strings.Contains(digits, group)
	}
	whole, fraction, hasFraction := strings.Cut(digits, point)
	if !allDigits(fraction) {
		return "", false
	}
	if i := strings.IndexAny(whole, group+" '"); i >= 0 {
		groups := strings.Split(whole, whole[i:i+1])
		if !wellGrouped(groups, hasFraction && whole[i] == ',') {
			return "", false
		}
		whole = strings.Join(groups, "")
	}
	if hasFraction {
		return whole + "." + fraction, allDigits(whole)
	}
	return whole, allDigits(whole)
}

// wellGrouped wants threes, or where indian is set also the twos of 12,34,567.
func wellGrouped(groups []string, indian bool) bool {
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	allOf := func(size int) bool {
		return len(first) <= size && !slices.ContainsFunc(middle, func(g string) bool { return len(g) != size })
	}
	return first != "" && first[0] != '0' && len(last) == 3 && (allOf(3) || indian && allOf(2))
}
