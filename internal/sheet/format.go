package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
)

// numberFormat is what a cell's format says about the meaning of its number.
type numberFormat struct {
	date, clock bool
	percent     bool
	digits      int // the fewest before the point, as in a postcode's 00000
	places      int // the fewest after it
}

// builtinFormat stands for a format that a workbook only numbers.
func builtinFormat(id string) numberFormat {
	switch n, _ := strconv.Atoi(id); {
	case slices.Contains([]int{2, 4, 7, 8, 39, 40, 43, 44}, n):
		return numberFormat{places: 2}
	case n == 9:
		return numberFormat{percent: true}
	case n == 10:
		return numberFormat{percent: true, places: 2}
	case 18 <= n && n <= 21, 32 <= n && n <= 35, 45 <= n && n <= 47:
		return numberFormat{clock: true}
	case 14 <= n && n <= 22, 27 <= n && n <= 36, 50 <= n && n <= 58:
		return numberFormat{date: true}
	}
	return numberFormat{}
}

// literals matches the parts of a format that are only shown: quoted and escaped
// text, padding, colours and currencies. The [h] of a duration is none.
var literals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|[\\_*].|\[([hms]+)\]|\[[^\]]*\]|general`)
})

func parseFormat(code string) numberFormat {
	code, _, _ = strings.Cut(literals().ReplaceAllString(strings.ToLower(code), "$1"), ";")
	// Letters beside digits are a unit, as in 0.00 USD, but for the fractions of ss.00.
	if beforeFraction, _, _ := strings.Cut(code, "s.0"); !strings.ContainsAny(beforeFraction, "0#") {
		clock := strings.ContainsAny(code, "hs")
		return numberFormat{clock: clock, date: strings.ContainsAny(code, "dy") || strings.Contains(code, "m") && !clock}
	}
	f := numberFormat{percent: strings.Contains(code, "%")}
	if whole, fraction, _ := strings.Cut(code, "."); !strings.Contains(code, "e+") && !strings.Contains(code, "e-") && !strings.Contains(code, "?/") {
		f.digits, f.places = strings.Count(whole, "0"), strings.Count(fraction, "0")
	}
	return f
}

// datum returns a number as the sheet shows it, but never rounded.
func (f numberFormat) datum(stored string, mac bool) locale.Datum {
	number, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return locale.Datum{Text: stored, Broken: true}
	case f.date || f.clock:
		return f.moment(number, mac)
	case f.percent:
		number *= 100
	}
	// Excel keeps 15 digits, and any more are zeros or the noise of binary fractions.
	// But other programs write a long whole number, such as an SSCC, as it is.
	const kept = 15
	asWritten := !f.percent && strings.Trim(stored, "0123456789") == ""
	if math.Abs(number) >= 1e15 && (!asWritten || len(strings.TrimRight(stored, "0")) <= kept) {
		return locale.Datum{Text: "a number that may have lost its last digits (" + stored + ")", Broken: true}
	}
	if !asWritten {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
		stored = strconv.FormatFloat(number, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(stored, ".")
	if !strings.HasPrefix(whole, "-") {
		whole = strings.Repeat("0", max(0, f.digits-len(whole))) + whole
	}
	text := strings.TrimSuffix(whole+"."+fraction+strings.Repeat("0", max(0, f.places-len(fraction))), ".")
	exact, err := doc.Parse(doc.Decimal, text)
	return locale.Datum{Text: text, Exact: exact, Broken: err != nil}
}

func (f numberFormat) moment(serial float64, mac bool) locale.Datum {
	const (
		secondsADay = 24 * 60 * 60
		lastDay     = 2958465 // 9999-12-31
		falseLeap   = 60      // Excel counts a 29 February 1900
	)
	if !(serial >= 0 && serial < lastDay+1) || f.date && !mac && serial < falseLeap+1 {
		return locale.Datum{Text: strconv.FormatFloat(serial, 'g', -1, 64), Broken: true}
	}
	total := int64(math.Round(serial * secondsADay))
	days, seconds := int(total/secondsADay), int(total%secondsADay)
	if !f.date {
		return locale.Datum{Text: fmt.Sprintf("%02d:%02d:%02d", total/3600, seconds/60%60, seconds%60)}
	}
	if mac {
		return moment(time.Date(1904, 1, 1+days, 0, 0, seconds, 0, time.Local))
	}
	return moment(time.Date(1899, 12, 30+days, 0, 0, seconds, 0, time.Local))
}

// moment takes midnight for a date.
func moment(t time.Time) locale.Datum {
	if hour, minute, second := t.Clock(); hour+minute+second == 0 {
		return exactly(doc.DateValue(t))
	}
	return locale.Datum{Text: t.Format(time.DateTime), Exact: doc.DateTimeValue(t)}
}
