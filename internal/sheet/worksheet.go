package sheet

import (
	"cmp"
	"encoding/xml"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/locale"
	"rohrpost/internal/xmlin"
)

func (w *workbook) rows(sheet worksheet) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var (
			row    Row
			column int // counted from 1
		)
		err := w.each(sheet.part, func(t tag) error {
			switch t.name {
			case "row":
				done := row
				number, _ := strconv.Atoi(t.attr("r")) // rows and cells need not say where they are
				row, column = Row{Number: max(number, done.Number+1)}, 0
				if len(done.Cells) > 0 && !yield(done, nil) {
					return errEnough
				}
				row.Cells = make([]locale.Datum, 0, len(done.Cells))
			case "c":
				column = cmp.Or(columnOf(t.attr("r")), column+1)
				return w.addCell(t, &row, column)
			}
			return nil
		})
		if err != nil {
			yield(Row{}, err)
		} else if len(row.Cells) > 0 {
			yield(row, nil)
		}
	}
}

// columnOf returns 28 for AB7.
func columnOf(reference string) (column int) {
	for _, letter := range reference {
		if letter < 'A' || letter > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column
}

func (w *workbook) addCell(t tag, row *Row, column int) error {
	c, err := readContent(t.decoder)
	if err != nil {
		return err
	}
	if column > maxColumns {
		return fault.Permanentf("row %d has more than %d columns", row.Number, maxColumns)
	}
	if datum := w.datum(c, t.attr("t"), t.attr("s")); !datum.IsBlank() {
		row.Cells = append(row.Cells, make([]locale.Datum, max(0, column-len(row.Cells)))...)
		row.Cells[column-1] = datum
	}
	return nil
}

// lacksResult knows the ways in which programs that cannot calculate write a
// formula: with no result, with an empty one that is no text, or with 0.
func (w *workbook) lacksResult(c content, typ string) bool {
	return c.hasFormula && (!c.hasValue || c.text == "" && typ != "str" || c.text == "0" && w.uncalculated && typ != "s" && typ != "b")
}

func (w *workbook) datum(c content, typ, style string) locale.Datum {
	switch {
	case w.lacksResult(c, typ):
		return locale.Datum{Text: "a formula that was never calculated", Broken: true}
	case c.text == "" || typ == "str" || typ == "inlineStr":
		return locale.Datum{Text: c.text}
	case typ == "s":
		if i, err := strconv.Atoi(c.text); err == nil && i >= 0 && i < len(w.strings) {
			return locale.Datum{Text: w.strings[i]}
		}
	case typ == "b":
		return exactly(doc.BoolValue(isTrue(c.text)))
	case typ == "d":
		if v, err := doc.Parse(doc.DateTime, c.text); err == nil {
			t, _ := v.Time()
			return moment(t)
		}
		return locale.Datum{Text: c.text} // a time of day
	default:
		var format numberFormat
		if i, _ := strconv.Atoi(style); i >= 0 && i < len(w.formats) {
			format = w.formats[i]
		}
		if typ != "e" {
			return format.datum(c.text, w.mac)
		}
	}
	return locale.Datum{Text: c.text, Broken: true}
}

func exactly(v doc.Value) locale.Datum { return locale.Datum{Text: v.String(), Exact: v} }

// content is what a cell or a shared string holds.
type content struct {
	text       string
	hasFormula bool
	hasValue   bool
}

// readContent reads to the end of the element that has just started. It joins
// the runs of rich text, without their phonetic hints.
func readContent(d *xmlin.Decoder) (c content, err error) {
	var (
		text             strings.Builder
		wanted, phonetic bool
	)
	for depth := 1; depth > 0; {
		token, err := d.Token()
		switch token := token.(type) {
		case nil:
			return c, err
		case xml.StartElement:
			name := token.Name.Local
			c.hasFormula, phonetic = c.hasFormula || name == "f", phonetic || name == "rPh"
			wanted = !phonetic && (name == "v" || name == "t")
			c.hasValue = c.hasValue || wanted
			depth++
		case xml.EndElement:
			wanted = false
			depth--
		case xml.CharData:
			if wanted {
				text.Write(token)
			}
		}
	}
	c.text = strings.TrimSpace(unescape(text.String()))
	return c, nil
}

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

// unescape reads _x000D_, by which Excel writes what XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern has checked it
		return string(rune(code))
	})
}
