// Package sheet streams the rows of CSV and Excel files as people save them:
// with any common delimiter, titles above the headings, and empty rows.
//
// Workbooks are not read with excelize. Its iterator over rows gives only text,
// raw or rounded to the cell's format, so 46085 cannot be told from a date, nor the
// number 1.234 from that text. Asking for a cell's type, style or formula loads
// the whole sheet, at several times the memory that a row takes here.
package sheet

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/budget"
	"rohrpost/internal/charset"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/locale"
)

// Options say how to read a file.
type Options struct {
	// Want are the headings that the caller will ask for. The row with most of
	// them holds the headings; without any, the first with several cells does.
	Want []string
	// NoHeadings makes every row data, whose columns are known as #1, #2 and so on.
	NoHeadings bool
	Limits     doc.Limits
	Memory     *budget.Memory // for the texts of a workbook

	Encoding  charset.Encoding // of a CSV file
	Delimiter Delimiter        // of a CSV file; found from its content if zero
	// Sheet is the name of a workbook's sheet, or its number as #2. If "", it is the
	// first visible one with most of the wanted headings.
	Sheet string
	// OneSheet refuses a workbook in which a second sheet fits as well as that.
	OneSheet bool
}

// maxColumns is Excel's own limit.
const maxColumns = 16384

// Row is a row that is not empty.
type Row struct {
	Number int // the line or row, counted from 1
	Cells  []locale.Datum
	Head   *Head
}

// Get returns the cell under a heading, or nil if there is no such column. A
// heading that is used several times gives several cells.
func (r Row) Get(heading string) []locale.Datum {
	columns := r.Head.Columns(heading)
	if len(columns) == 1 && columns[0] < len(r.Cells) {
		return r.Cells[columns[0]:][:1:1]
	}
	var cells []locale.Datum
	for _, column := range columns {
		if cells = append(cells, locale.Datum{}); column < len(r.Cells) {
			cells[len(cells)-1] = r.Cells[column]
		}
	}
	return cells
}

func (r Row) isEmpty() bool { return !slices.ContainsFunc(r.Cells, isFilled) }

func (r Row) filled() (cells int) {
	for _, c := range r.Cells {
		if isFilled(c) {
			cells++
		}
	}
	return cells
}

func (r Row) texts() []string {
	texts := make([]string, len(r.Cells))
	for i, c := range r.Cells {
		texts[i] = c.Text
	}
	return texts
}

// Rows yields the rows below the headings of a CSV file or an Excel workbook.
// An error ends them, and is permanent if it is the file's fault.
func Rows(file *io.SectionReader, options Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		magic := make([]byte, 4)
		_, err := file.ReadAt(magic, 0)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
		case bytes.Equal(magic, []byte("PK\x03\x04")):
			err = readWorkbook(file, options, yield)
		case bytes.Equal(magic, []byte("\xd0\xcf\x11\xe0")):
			err = fault.Permanentf("the workbook is in the old .xls format or protected by a password; save it as .xlsx without one")
		default:
			err = readCSV(file, options, yield)
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}

// Sheet is a sheet of a workbook.
type Sheet struct {
	Name   string
	Number int // counted from 1
}

// Is reports whether a name, or a number such as #2, means this sheet.
func (s Sheet) Is(name string) bool {
	number, numbered := position(name)
	return fold(name) == fold(s.Name) || numbered && number == s.Number
}

// Head is the headings of a sheet. One goroutine uses it at a time.
type Head struct {
	Sheet    Sheet // zero for a CSV file
	Headings []string

	found map[string][]int
}

// Columns returns the positions, counted from 0, of a heading or of a number
// such as #3. Letter case does not matter, nor do spaces and punctuation unless
// they tell two headings apart.
func (h *Head) Columns(heading string) []int {
	columns, known := h.found[heading]
	if !known {
		if h.found == nil {
			h.found = map[string][]int{}
		}
		columns = h.search(heading)
		h.found[heading] = columns
	}
	return columns
}

func (h *Head) search(heading string) (columns []int) {
	for _, key := range []func(string) string{strings.TrimSpace, fold, loosen} {
		wanted := key(heading)
		for i, candidate := range h.Headings {
			if wanted != "" && key(candidate) == wanted {
				columns = append(columns, i)
			}
		}
		if columns != nil {
			return columns
		}
	}
	if number, ok := position(heading); ok {
		return []int{number - 1}
	}
	return nil
}

func position(heading string) (int, bool) {
	digits, numbered := strings.CutPrefix(heading, "#")
	number, err := strconv.Atoi(digits)
	return number, numbered && err == nil && number > 0
}

func fold(heading string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.ToLower(doc.TextValue(heading).String())), " "), "ß", "ss")
}

func loosen(heading string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-.:*\u200b\ufeff", r) {
			return -1
		}
		return r
	}, fold(heading))
}
