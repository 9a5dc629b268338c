package engine

import (
	"fmt"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
)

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
