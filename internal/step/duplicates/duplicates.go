// Package duplicates is the step that finds a document that came before.
package duplicates

import (
	"context"
	"slices"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/register"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/i18n"
)

type config struct {
	By    []string `yaml:"by" default:"[bytes, number, amount]" enum:"bytes,number,amount" doc:"What makes a twin: the same bytes; the same supplier and invoice number; the same supplier, date and gross total."`
	Group string   `yaml:"group" doc:"Documents are compared with all others of the same group, in any scenario. Give each client or company its own."`
}

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "duplicates",
	Doc: "Stops a document that came before, by any channel and at any time, and links it to its twin. The same number with another IBAN " +
		"is reported as possible fraud. A twin that was rejected or has failed does not count. Only an override of this very finding passes it.",
	Example: "by: [bytes, number]",
}, func(c config, env component.Env) (component.Step, error) {
	return &step{c, register.Register{Memory: env.Memory, Space: "duplicates"}}, nil
})

type step struct {
	config

	seen register.Register
}

var (
	sameBytes  = i18n.Define("duplicate_file", "The same file came before, as {twin}.", "Dieselbe Datei kam bereits als {twin}.")
	sameNumber = i18n.Define("duplicate_number", "Invoice {number} of this supplier came before, as {twin}.", "Die Rechnung {number} dieses Lieferanten kam bereits als {twin}.")
	sameAmount = i18n.Define("duplicate_amount", "An invoice of this supplier with the same date and total came before, as {twin}.",
		"Eine Rechnung dieses Lieferanten mit gleichem Datum und Betrag kam bereits als {twin}.")
	otherIBAN = i18n.Define("duplicate_other_iban",
		"Possible fraud: invoice {number} came before, as {twin}, with the IBAN {earlier}, and now asks for {iban}. Ask the supplier, at a telephone number that you already have.",
		"Betrugsverdacht: Die Rechnung {number} kam bereits als {twin} mit der IBAN {earlier} und nennt jetzt {iban}. Fragen Sie beim Lieferanten nach, unter einer bereits bekannten Telefonnummer.")
)

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	return component.Outcome{}, s.flag(ctx, d, s.seen.Claim)
}

// Check implements [component.Checker].
func (s *step) Check(ctx context.Context, d *doc.Document) error { return s.flag(ctx, d, s.seen.Look) }

// Learn implements [component.Learner]: later documents are compared with the corrected values.
func (s *step) Learn(ctx context.Context, read, approved *doc.Document) error {
	return s.seen.Amend(ctx, entryOf(approved), s.keys(read), s.keys(approved))
}

// Forget implements [component.Forgetter].
func (s *step) Forget(ctx context.Context, read *doc.Document) error {
	return s.seen.Amend(ctx, entryOf(read), s.keys(read), nil)
}

// flag reports the strongest likeness only, so that one override passes one twin.
func (s *step) flag(ctx context.Context, d *doc.Document, holders func(context.Context, register.Entry, []string) ([]register.Entry, error)) error {
	me, keys := entryOf(d), s.keys(d)
	twins, err := holders(ctx, me, keys)
	if err != nil {
		return err
	}
	var finding doc.Finding
	for i, twin := range twins {
		kind, _, _ := strings.Cut(keys[i], " ")
		number := d.Get("invoice_number").String()
		switch first := finding.Twin == ""; {
		case twin.ID == "", kind == "bytes" && twin.Origin == me.Origin: // parts of one file
		case kind == "number" && twin.IBAN != "" && me.IBAN != "" && twin.IBAN != me.IBAN:
			finding = doc.Finding{Field: "iban", Twin: twin.ID, Message: otherIBAN.With("number", number, "twin", twin.Input, "earlier", twin.IBAN, "iban", me.IBAN)}
		case first && kind == "bytes":
			finding = doc.Finding{Twin: twin.ID, Message: sameBytes.With("twin", twin.Input)}
		case first && kind == "number":
			finding = doc.Finding{Twin: twin.ID, Message: sameNumber.With("number", number, "twin", twin.Input)}
		case first:
			finding = doc.Finding{Twin: twin.ID, Message: sameAmount.With("twin", twin.Input)}
		}
	}
	if finding.Twin != "" {
		finding.Code, finding.Level, finding.Guarded = string(finding.Message.Code), doc.Error, true
		d.Findings = append(d.Findings, finding)
	}
	return nil
}

func entryOf(d *doc.Document) register.Entry {
	entry := register.EntryOf(d)
	if files := received(d); len(files) > 0 {
		entry.Origin = d.Batch + "/" + files[0].Name
	}
	return entry
}

// keys returns what a twin would have in common with d, the strongest first.
func (s *step) keys(d *doc.Document) (keys []string) {
	add := func(kind string, parts ...string) {
		if slices.Contains(s.By, kind) && !slices.Contains(parts, "") {
			keys = append(keys, kind+" "+s.Group+" "+strings.Join(parts, " "))
		}
	}
	var hashes []string
	for _, f := range received(d) {
		hashes = append(hashes, f.SHA256)
	}
	slices.Sort(hashes)
	add("bytes", strings.Join(hashes, " "))

	// A credit note may repeat the number and the total of the invoice that it cancels.
	total, hasTotal := d.Get("gross_total").Decimal()
	side := "debit"
	if einvoice.IsCredit(d.Get("type_code").String()) != total.IsNegative() {
		side = "credit"
	}
	suppliers := register.Suppliers(d)
	for _, supplier := range suppliers {
		add("number", supplier, side, layout.Fold(d.Get("invoice_number").String()))
	}
	for _, supplier := range suppliers {
		if hasTotal && !total.IsZero() {
			add("amount", supplier, side, d.Get("invoice_date").String(), total.Abs().String())
		}
	}
	return keys
}

// received returns the files that the document was read from, as they arrived:
// neither the mail around them, nor its enclosures, nor what a step made of them.
func received(d *doc.Document) (files []doc.File) {
	read := subject.Files(d)
	if xml := d.File(d.Notes[carrier.Note]); xml != nil {
		read = []doc.File{*xml}
	} else if len(read) == 0 {
		read = doc.Selection{}.Inputs(d.Files)
	}
	for _, f := range read {
		for hops := 0; !f.Role.Delivered() && d.File(f.Parent) != nil && hops < len(d.Files); hops++ {
			f = *d.File(f.Parent)
		}
		if f.Role.Delivered() && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	if files == nil { // a script has put its own files in their place
		files = slices.DeleteFunc(slices.Clone(d.Files), func(f doc.File) bool { return f.Role != doc.Original })
	}
	return files
}
