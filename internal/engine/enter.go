package engine

import (
	"fmt"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
)

var noSuchCell = i18n.Define("no_such_cell", "The document has no {field}.", "Das Dokument hat kein Feld {field}.")

// Enter writes what a person typed, or pointed at, into a cell. Text that is no
// value of the field's type is refused, and says why.
func Enter(d *doc.Document, ref doc.Ref, typed string, place doc.Place, l locale.Locale, actor string) error {
	field := d.Declared(ref)
	if field == nil || ref.Table != "" && (ref.Row < 1 || ref.Row > len(d.Tables[ref.Table])) {
		return Refusal{noSuchCell.With("field", ref.String())}
	}
	value, problem := l.Read(field.Type, strings.TrimSpace(typed))
	if !problem.IsZero() {
		return Refusal{problem}
	}
	cell := d.At(ref)
	if !cell.Value.Equal(value) || place != (doc.Place{}) {
		cell = doc.Cell{Value: value, Reason: enteredBy.With("by", actor), Place: place, Others: cell.Others}
	}
	cell.Confirmed, cell.Doubtful = true, false
	d.SetAt(ref, cell)
	return nil
}

// Assign is [Enter] for text like total=119.00 or lines[2].quantity=3. It takes the
// row after a table's last for a new one.
func Assign(d *doc.Document, assignment string, l locale.Locale, actor string) error {
	name, typed, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("%q is not like FIELD=VALUE", assignment)
	}
	ref := doc.ParseRef(name)
	if ref.Table == "" && d.Catalog != nil {
		if err := (doc.Catalogs{d.Catalog}).CheckField(ref.Field); err != nil {
			return err
		}
	}
	if ref.Table != "" && ref.Row == len(d.Tables[ref.Table])+1 {
		d.AddRow(ref.Table, nil)
	}
	return Enter(d, ref, typed, doc.Place{}, l, actor)
}
