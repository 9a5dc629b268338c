package datev

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"rohrpost/internal/component"
	"rohrpost/internal/datev"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

const taxes = "taxes"

var fieldNames = slices.Sorted(maps.Keys(datev.Fields))

var notWorkedOut = i18n.Define("datev_value", "A value for DATEV cannot be worked out: {cause}", "Ein Wert für DATEV lässt sich nicht ermitteln: {cause}")

// values takes what is to be booked from a document.
type values struct {
	fields   map[string]*macro.Expr
	settings map[string]*macro.Expr // by their keys in the configuration
}

func compile(c Config, env component.Env, faults *spec.Faults) *values {
	v := &values{map[string]*macro.Expr{}, map[string]*macro.Expr{}}
	header := macro.For(env)
	var err error
	for name, source := range c.Fields.All() {
		if _, known := datev.Fields[name]; known {
			v.fields[name], err = header.Expr(source)
		} else {
			err = spec.Unknown("field", name, fieldNames)
		}
		faults.Add(err, "fields", name)
	}
	rows := header
	if env.Catalogs.CheckTable(taxes) == nil {
		rows = header.ForRows(taxes)
	}
	for _, s := range []struct {
		key, source string
		compiler    *macro.Compiler
	}{
		{"text", c.Text, header}, {"account", c.Account, rows}, {"tax_key", c.TaxKey, rows},
		{"cost_centre", c.CostCentre, rows}, {"cost_centre2", c.CostCentre2, rows},
	} {
		if s.source != "" {
			v.settings[s.key], err = s.compiler.Expr(s.source)
			faults.Add(err, s.key)
		}
	}
	return v
}

func (v *values) of(ctx context.Context, d *doc.Document) (invoice datev.Invoice, err error) {
	invoice.Fields = map[string]doc.Value{}
	for _, name := range fieldNames {
		if invoice.Fields[name], err = v.field(ctx, d, name); err != nil {
			return invoice, fmt.Errorf("%s: %w", name, err)
		}
	}
	invoice.Text = invoice.Fields["seller_name"].String()
	if err := v.setting(ctx, d, "text", 0, &invoice.Text); err != nil {
		return invoice, err
	}

	invoice.Parts, err = v.parts(ctx, d, invoice.Fields["gross_total"])
	return invoice, err
}

// parts has one for each tax row, with the accounts that the settings give it.
func (v *values) parts(ctx context.Context, d *doc.Document, total doc.Value) (parts []datev.Part, err error) {
	rows := d.Tables[taxes]
	if len(rows) == 0 { // the whole invoice is one part, at a rate that is not known
		gross, _ := total.Decimal()
		tax, _ := d.Get("tax_total").Decimal()
		parts = []datev.Part{{Gross: gross, Tax: tax}}
		d = d.Clone()
		d.AddRow(taxes, doc.Row{"base_amount": d.Fields["net_total"], "tax_amount": d.Fields["tax_total"]})
	}
	for i, row := range rows {
		base, _ := row["base_amount"].Value.Decimal()
		tax, _ := row["tax_amount"].Value.Decimal()
		rate, stated := row["rate"].Value.Decimal()
		parts = append(parts, datev.Part{Row: i + 1, Gross: base.Add(tax), Tax: tax, Rate: decimal.NullDecimal{Decimal: rate, Valid: stated}})
	}
	for i := range parts {
		part, row := &parts[i], i+1
		if err := cmp.Or(
			v.setting(ctx, d, "account", row, &part.Account), v.setting(ctx, d, "tax_key", row, &part.TaxKey),
			v.setting(ctx, d, "cost_centre", row, &part.CostCentre), v.setting(ctx, d, "cost_centre2", row, &part.CostCentre2),
		); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (v *values) field(ctx context.Context, d *doc.Document, name string) (value doc.Value, err error) {
	if expr, mapped := v.fields[name]; !mapped {
		value = d.Get(name)
	} else if value, err = expr.Value(ctx, d); err != nil {
		return value, err
	}
	value, err = value.As(datev.Fields[name])
	return value, fault.Permanent(err)
}

// setting works out an expression, if there is one.
func (v *values) setting(ctx context.Context, d *doc.Document, key string, row int, into *string) error {
	expr, set := v.settings[key]
	if !set {
		return nil
	}
	value, err := expr.ValueAt(ctx, d, row)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	*into = strings.TrimSpace(value.String())
	return nil
}
