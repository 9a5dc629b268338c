package sheet

import (
	"encoding/json"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
)

// storedRow is a row with all that it takes to read it without its file.
type storedRow struct {
	Sheet       string         `json:"sheet,omitempty"`
	SheetNumber int            `json:"sheet_number,omitempty"`
	Headings    []string       `json:"headings"`
	Number      int            `json:"number"`
	Cells       []string       `json:"cells"`
	Exact       map[int]string `json:"exact,omitempty"`
	Broken      []int          `json:"broken,omitempty"`
}

// MarshalJSON writes the row with its headings and the types of its cells.
func (r Row) MarshalJSON() ([]byte, error) {
	stored := storedRow{Sheet: r.Head.Sheet.Name, SheetNumber: r.Head.Sheet.Number, Headings: r.Head.Headings, Number: r.Number, Cells: r.texts(), Exact: map[int]string{}}
	for i, c := range r.Cells {
		if c.Broken {
			stored.Broken = append(stored.Broken, i)
		} else if !c.Exact.IsZero() {
			stored.Exact[i] = c.Exact.Encode()
		}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what [Row.MarshalJSON] wrote.
func (r *Row) UnmarshalJSON(data []byte) error {
	var stored storedRow
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*r = Row{Number: stored.Number, Head: &Head{Sheet: Sheet{stored.Sheet, stored.SheetNumber}, Headings: stored.Headings}}
	for i, text := range stored.Cells {
		exact, err := doc.DecodeValue(stored.Exact[i])
		if err != nil {
			return err
		}
		r.Cells = append(r.Cells, locale.Datum{Text: text, Exact: exact, Broken: slices.Contains(stored.Broken, i)})
	}
	return nil
}
