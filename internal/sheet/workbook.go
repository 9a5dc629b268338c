package sheet

import (
	"cmp"
	"io"
	"path"
	"strings"

	"rohrpost/internal/budget"
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
)

// workbook is an Office Open XML spreadsheet. Its shared strings are held in
// memory, and its sheets are streamed.
type workbook struct {
	parts

	memory  *budget.Memory
	sheets  []worksheet
	strings []string
	formats []numberFormat // by style
	mac     bool           // days count from 1904
	// uncalculated is set by programs that write formulas and leave the results to Excel.
	uncalculated bool
}

type worksheet struct {
	Sheet

	part   string
	hidden bool
}

func readWorkbook(file *io.SectionReader, options Options, yield func(Row, error) bool) error {
	p, err := openParts(file, options.Limits)
	if err != nil {
		return err
	}
	w := &workbook{parts: p, memory: options.Memory}
	if err := w.load(); err != nil {
		return err
	}
	chosen, err := w.choose(options)
	if err != nil {
		return err
	}
	chosen.head.Sheet = chosen.Sheet
	for row, err := range w.rows(chosen.worksheet) {
		if err != nil {
			return err
		}
		if row.Head = chosen.head; chosen.isData(row) && !yield(row, nil) {
			break
		}
	}
	return nil
}

// candidate is a sheet that might be the one to read.
type candidate struct {
	worksheet
	layout

	filled bool // it has a row below the headings
}

func (w *workbook) choose(options Options) (best candidate, err error) {
	var names []string
	var rival Sheet
	for _, sheet := range w.sheets {
		names = append(names, sheet.Name)
		if options.Sheet == "" && sheet.hidden || options.Sheet != "" && !sheet.Is(options.Sheet) {
			continue
		}
		switch c, err := w.examine(sheet, options); {
		case err != nil:
			return c, err
		case best.head == nil || c.matches > best.matches || c.matches == best.matches && c.filled && !best.filled:
			best, rival = c, Sheet{}
		case c.matches == best.matches && c.matches > 0 && c.filled:
			rival = cmp.Or(rival, c.Sheet)
		}
	}
	switch {
	case options.Sheet != "" && best.part == "":
		return best, fault.Permanent(spec.Unknown("sheet", options.Sheet, names))
	case options.OneSheet && rival != Sheet{}:
		return best, fault.Permanentf(`the sheets %q and %q both have the headings; set "sheet" to a name, or to a number such as "#1"`, best.Name, rival.Name)
	}
	return best, best.check(options)
}

func (w *workbook) examine(sheet worksheet, options Options) (c candidate, err error) {
	c.worksheet = sheet
	if c.layout, err = findLayout(w.rows(sheet), options); err != nil || c.head == nil {
		return c, err
	}
	for row, err := range w.rows(sheet) {
		if c.filled = err != nil || c.isData(row); c.filled { // the reading meets the error again
			break
		}
	}
	return c, nil
}

// keep counts the memory of an entry in one of the workbook's lists.
func (w *workbook) keep(text string) error {
	const entrySize = 64
	return w.memory.Spend(entrySize + len(text))
}

// load reads the list of sheets and all that their cells refer to.
func (w *workbook) load() error {
	sheets, others := map[string]string{}, map[string]string{} // parts by their id, and by their type
	relationsErr := w.each("xl/_rels/workbook.xml.rels", func(t tag) error {
		target, absolute := strings.CutPrefix(t.attr("Target"), "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		if typ := path.Base(t.attr("Type")); typ == "worksheet" {
			sheets[t.attr("Id")] = target
		} else {
			others[typ] = target
		}
		return w.keep(target + t.attr("Id") + t.attr("Type"))
	})
	if err := cmp.Or(w.loadSheets(sheets), relationsErr); err != nil {
		return err
	}
	if part := others["sharedStrings"]; part != "" {
		if err := w.loadStrings(part); err != nil {
			return err
		}
	}
	if part := others["styles"]; part != "" {
		return w.loadFormats(part)
	}
	return nil
}

func (w *workbook) loadSheets(parts map[string]string) error {
	return w.each("xl/workbook.xml", func(t tag) error {
		switch t.name {
		case "workbookPr": // a second one, of an extension, says nothing of dates
			w.mac = w.mac || isTrue(t.attr("date1904"))
		case "calcPr":
			w.uncalculated = isTrue(t.attr("fullCalcOnLoad"))
		case "sheet":
			if part, state := parts[t.attr("id")], t.attr("state"); part != "" {
				w.sheets = append(w.sheets, worksheet{Sheet{t.attr("name"), len(w.sheets) + 1}, part, state != "" && state != "visible"})
				return w.keep(t.attr("name"))
			}
		}
		return nil
	})
}

func isTrue(text string) bool { return text == "1" || text == "true" }

func (w *workbook) loadStrings(part string) error {
	return w.each(part, func(t tag) error {
		if t.name != "si" {
			return nil
		}
		c, err := readContent(t.decoder)
		w.strings = append(w.strings, c.text)
		return cmp.Or(err, w.keep(c.text))
	})
}

func (w *workbook) loadFormats(part string) error {
	list, formats := "", map[string]numberFormat{}
	return w.each(part, func(t tag) error {
		switch id := t.attr("numFmtId"); {
		case t.name == "numFmts", t.name == "cellStyleXfs", t.name == "cellXfs", t.name == "dxfs":
			list = t.name
		case t.name == "numFmt" && list == "numFmts":
			formats[id] = parseFormat(t.attr("formatCode"))
			return w.keep(id)
		case t.name == "xf" && list == "cellXfs":
			format, own := formats[id]
			if !own {
				format = builtinFormat(id)
			}
			w.formats = append(w.formats, format)
			return w.keep("")
		}
		return nil
	})
}
