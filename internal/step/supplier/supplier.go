// Package supplier is the step that finds an invoice's supplier in the master data,
// and stops an invoice that asks for payment to an unknown account.
package supplier

import (
	"context"
	"errors"
	"slices"
	"strings"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/register"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/masterdata"
	"rohrpost/internal/spec"
)

type config struct {
	masterdata.Config

	Columns columns          `yaml:"columns" doc:"The headings of the columns, where they are not the usual English or German ones."`
	Fields  spec.Map[string] `yaml:"fields" doc:"Further fields to fill from the supplier's row, each with its column's heading."`
	Unknown string           `yaml:"unknown" default:"verify" enum:"verify,pass" doc:"What happens when the supplier is not in the master data. With pass it goes on, and its IBAN is compared with that of its first invoice."`
}

type columns struct {
	ID       string `yaml:"id" doc:"The supplier's number, which fills supplier_id. Rows with the same number are one supplier."`
	Name     string `yaml:"name" doc:"The supplier's name."`
	VATID    string `yaml:"vat_id" doc:"The VAT id."`
	IBAN     string `yaml:"iban" doc:"The accounts that may be paid: one a row, or several with commas between them."`
	Street   string `yaml:"street" doc:"The street and number."`
	Postcode string `yaml:"postcode" doc:"The postcode."`
	City     string `yaml:"city" doc:"The city."`
}

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "supplier",
	Doc: "Finds the supplier in the master data by VAT id, then IBAN, then name and address, and stops an invoice whose IBAN is not on file for it. " +
		"With no master data it stops one whose IBAN differs from that of the supplier's first invoice.",
	Example: "file: suppliers.csv\ncolumns: {id: Kreditor, name: Firma}",
}, build)

type step struct {
	config

	data     *masterdata.Source[*index] // nil where there is none
	locale   locale.Locale
	accounts register.Register
}

func build(c config, env component.Env) (component.Step, error) {
	s := &step{config: c, accounts: register.Register{Memory: env.Memory, Space: "accounts"}}
	var faults spec.Faults
	var err error
	s.locale, err = locale.Parse(env.Locale)
	faults.Add(err)
	for field := range c.Fields.All() {
		faults.Add(env.Catalogs.CheckField(field), "fields", field)
	}
	switch {
	case c.Given():
		wanted := slices.DeleteFunc([]string{c.Columns.ID, c.Columns.Name, c.Columns.VATID, c.Columns.IBAN}, func(heading string) bool { return heading == "" })
		s.data, err = masterdata.Open(c.Config, env, wanted, c.build)
		faults.Add(err)
	case c.Columns != columns{} || len(c.Fields) > 0 || c.Table+c.Query != "":
		faults.Add(errors.New(`give the master data as "file" or "database"`))
	}
	return s, faults.Err()
}

var (
	notListed = i18n.Define("unknown_supplier",
		"The supplier is not in the master data. Choose it, or add it there, or override this finding.",
		"Der Lieferant steht nicht in den Stammdaten. Bitte auswählen, dort anlegen oder diesen Befund übergehen.")
	noSuchID = i18n.Define("unknown_supplier_id",
		"There is no supplier {id} in the master data. Choose another, or add it there first.",
		"In den Stammdaten gibt es keinen Lieferanten {id}. Bitte einen anderen wählen oder ihn dort zuerst anlegen.")
	notOnFile = i18n.Define("iban_not_on_file",
		"For {name}, the IBAN {iban} is not on file. Before you pay, ask the supplier at a telephone number that you already have.",
		"Die IBAN {iban} ist für {name} nicht hinterlegt. Fragen Sie vor der Zahlung beim Lieferanten nach, unter einer bereits bekannten Telefonnummer.")
	ibanChanged = i18n.Define("iban_changed",
		"The IBAN {iban} differs from {earlier}, which this supplier gave in {twin}. Before you pay, ask the supplier at a telephone number that you already have.",
		"Die IBAN {iban} weicht von {earlier} ab, die dieser Lieferant in {twin} nannte. Fragen Sie vor der Zahlung beim Lieferanten nach, unter einer bereits bekannten Telefonnummer.")
	fromList = i18n.Define("supplier_from_list", "from the master data of supplier {id}", "aus den Stammdaten des Lieferanten {id}")
)

const codeUnknownIBAN = "unknown_iban"

type holders func(context.Context, register.Entry, []string) ([]register.Entry, error)

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	return component.Outcome{}, s.check(ctx, d, s.accounts.Claim)
}

// Check implements [component.Checker].
func (s *step) Check(ctx context.Context, d *doc.Document) error {
	return s.check(ctx, d, s.accounts.Look)
}

// Learn implements [component.Learner]. It only keeps a misreading on a supplier's
// first invoice from becoming the measure for the later ones: an approval never
// adds an account.
func (s *step) Learn(ctx context.Context, read, approved *doc.Document) error {
	keys := accountKeys(approved)
	if slices.ContainsFunc(approved.Findings, func(f doc.Finding) bool { return f.Code == codeUnknownIBAN }) {
		keys = nil
	}
	return s.accounts.Amend(ctx, register.EntryOf(approved), accountKeys(read), keys)
}

// Forget implements [component.Forgetter].
func (s *step) Forget(ctx context.Context, read *doc.Document) error {
	return s.accounts.Amend(ctx, register.EntryOf(read), accountKeys(read), nil)
}

func accountKeys(d *doc.Document) []string {
	if !checkdigit.IBAN(d.Get("iban").String()) {
		return nil
	}
	return register.Suppliers(d)
}

func (s *step) check(ctx context.Context, d *doc.Document, earlier holders) error {
	if s.data != nil {
		x, err := s.data.Get(ctx)
		if err != nil {
			return err
		}
		if found := s.identify(d, x); x.hasIBANs && (found != nil || s.Unknown == "verify") {
			checkOnFile(d, found)
			return nil
		}
	}
	me := register.EntryOf(d)
	firsts, err := earlier(ctx, me, accountKeys(d))
	if i := slices.IndexFunc(firsts, func(first register.Entry) bool { return first.ID != "" && first.IBAN != me.IBAN }); i >= 0 {
		flagIBAN(d, firsts[i].ID, ibanChanged.With("iban", me.IBAN, "earlier", firsts[i].IBAN, "twin", firsts[i].Input))
	}
	return err
}

func flagIBAN(d *doc.Document, twin string, m i18n.Message) {
	d.Findings = append(d.Findings, doc.Finding{Field: "iban", Code: codeUnknownIBAN, Level: doc.Error, Guarded: true, Twin: twin, Message: m})
}

func checkOnFile(d *doc.Document, s *supplier) {
	cell := d.Fields["iban"]
	switch iban := checkdigit.Compact(cell.Value.String()); {
	case iban == "":
	case s == nil:
		flagIBAN(d, "", notOnFile.With("iban", iban, "name", d.Get("seller_name").String()))
	case !slices.Contains(s.ibans, iban):
		flagIBAN(d, "", notOnFile.With("iban", iban, "name", s.name))
	case cell.Doubtful && cell.Others == nil:
		cell.Doubtful, cell.Reason = false, fromList.With("id", s.id)
		d.Set("iban", cell)
	}
}

// identify takes the supplier that someone has named, or else the one that matches.
func (s *step) identify(d *doc.Document, x *index) *supplier {
	given := d.Fields["supplier_id"]
	if id := given.Value.String(); id != "" && (given.Confirmed || !slices.Contains(matchReasons, given.Reason.Code)) {
		if x.byID[id] == nil {
			d.Flag(doc.Error, "supplier_id", noSuchID.With("id", id))
			return nil
		}
		s.fill(d, x, x.byID[id][0], true)
		return x.byID[id][0]
	}
	m := x.match(sellerOf(d))
	if m.suppliers == nil {
		d.Set("supplier_id", doc.Cell{})
		if s.Unknown == "verify" {
			d.Flag(doc.Error, "supplier_id", notListed.With())
		}
		return nil
	}
	cell := doc.Cell{Value: doc.TextValue(m.suppliers[0].id), Reason: m.reason, Doubtful: !m.sure}
	for _, other := range m.suppliers[1:] {
		cell.Others = append(cell.Others, doc.Cell{Value: doc.TextValue(other.id), Reason: i18n.Verbatim(other.label())})
	}
	d.Set("supplier_id", cell)
	s.fill(d, x, m.suppliers[0], m.sure)
	return m.suppliers[0]
}

// fill copies the further fields, and puts the name on file in place of one that was missing or doubted.
func (s *step) fill(d *doc.Document, x *index, from *supplier, sure bool) {
	reason := fromList.With("id", from.id)
	if name := d.Fields["seller_name"]; sure && !name.Confirmed && (name.Value.IsZero() || name.Doubtful || name.Reason.Code == fromList) {
		d.Set("seller_name", doc.Cell{Value: doc.TextValue(from.name), Reason: reason})
	}
	for field := range s.Fields.All() {
		declared := d.Catalog.Field(field)
		if declared == nil || d.Fields[field].Confirmed {
			continue
		}
		if v, problem := from.row[x.copied[field]].Read(declared.Type, s.locale); !problem.IsZero() {
			d.Unreadable(doc.Ref{Field: field}, problem)
		} else if !v.IsZero() || d.Fields[field].Reason.Code == fromList {
			d.Set(field, doc.Cell{Value: v, Reason: reason})
		}
	}
}

func (s *supplier) label() string {
	return strings.Join(slices.DeleteFunc([]string{s.id, s.name, strings.TrimSpace(s.postcode + " " + s.city)}, func(part string) bool { return part == "" }), " · ")
}

// Suggest implements [component.Suggester]. It never offers an IBAN, which must be the one on the invoice.
func (s *step) Suggest(ctx context.Context, field, typed string) (found []component.Suggestion, _ error) {
	const most = 10
	if s.data == nil || !slices.Contains([]string{"supplier_id", "seller_name", "seller_vat_id"}, field) {
		return nil, nil
	}
	x, err := s.data.Get(ctx)
	if err != nil {
		return nil, err
	}
	for _, supplier := range x.completing(typed, most) {
		fields := map[string]string{"supplier_id": supplier.id, "seller_name": supplier.name}
		if supplier.vatID != "" {
			fields["seller_vat_id"] = supplier.vatID
		}
		found = append(found, component.Suggestion{Label: supplier.label(), Fields: fields})
	}
	return found, nil
}

// Probe implements [component.Prober].
func (s *step) Probe(ctx context.Context) error {
	if s.data == nil {
		return nil
	}
	return s.data.Probe(ctx)
}

// Close closes the connections to a database.
func (s *step) Close() error {
	if s.data == nil {
		return nil
	}
	return s.data.Close()
}
