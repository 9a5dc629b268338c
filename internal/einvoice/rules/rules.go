// Package rules judges an invoice by EN 16931 and XRechnung. Each rule is
// written once, on the model that UBL and CII share, and is reported under its
// official id. Where the official artefacts treat the two syntaxes differently,
// so does the rule, because a verdict must agree with theirs.
package rules

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

// Check runs every rule that the invoice's own profile calls for.
func Check(inv *einvoice.Invoice) *Report {
	c := newChecker(inv)
	if !c.profile.extended && !c.profile.sparse {
		c.unused()
		bySyntax(c, c.ublSyntax, c.ciiSyntax)()
	}
	if inv.Syntax != einvoice.ZUGFeRD1 {
		c.structure()
	}
	c.spelling(inv.Root)
	c.header()
	c.parties()
	c.payment()
	c.documents()
	c.adjustments()
	c.lines()
	c.breakdown()
	c.totals()
	c.categories()
	if inv.Syntax.IsUBL() {
		c.anywhere(inv.Root)
	}
	if c.profile.xrechnung {
		c.xrechnung()
		c.peppol()
	}
	if c.profile.extension {
		c.extension()
	}
	if c.profile.vehicles {
		c.vehicles()
	}
	c.plausibility()
	return c.report()
}

// Totals checks only that the totals which the invoice states add up.
func Totals(inv *einvoice.Invoice) []Finding {
	c := newChecker(inv)
	c.profile.sparse = true
	c.sums()
	return c.findings
}

// maxRepeats is how often one rule is listed. A fault in each of 10,000 lines
// is no clearer for being told 10,000 times.
const maxRepeats = 20

// warnings are the official rules that an invoice may break and still be valid.
// BR-CO-25 is in the standard, but no longer in its artefacts.
var warnings = []string{
	"BR-51", "BR-CO-25", "BR-DE-17", "BR-DE-19", "BR-DE-20", "BR-DE-21", "BR-DE-26", "BR-DE-27", "BR-DE-28", "BR-DEX-02", "BR-DEX-15", "BR-TMP-2",
	"UBL-CR-002", "UBL-CR-665", "CII-SR-003", "CII-SR-030", "CII-SR-039", "CII-SR-040", "CII-SR-119",
	"CII-SR-449", "CII-SR-450", "CII-SR-451", "CII-SR-452", "CII-SR-453", "CII-SR-454", "CII-SR-457", "CII-SR-458",
	"CII-SR-465", "CII-SR-466", "CII-SR-474", "CII-SR-475", "CII-SR-476",
}

type checker struct {
	*einvoice.Invoice

	profile profile
	// group is what is being checked, which is where a missing value belongs,
	// and row is its number among the lines or the tax rows.
	group einvoice.Origin
	row   int

	findings  []Finding
	fired     map[string]int
	banned    map[*xmlin.Element]bool // those that an official rule has named as unused
	malformed bool
	strange   bool // it has an element that neither the standard nor a rule knows
}

func newChecker(inv *einvoice.Invoice) *checker {
	return &checker{Invoice: inv, profile: profileOf(inv), fired: map[string]int{}, banned: map[*xmlin.Element]bool{}}
}

func (c *checker) enter(group einvoice.Origin, row int) { c.group, c.row = group, row }

func (c *checker) leave() { c.enter(einvoice.Origin{}, 0) }

// fail reports an official rule. The wording's {term} is filled in.
func (c *checker) fail(rule string, term einvoice.Term, at einvoice.Origin, wording i18n.Code, pairs ...string) {
	level := doc.Error
	if slices.Contains(warnings, rule) {
		level = doc.Warning
	}
	c.add(rule, level, term, at, wording, pairs)
}

// warn reports something that no official rule forbids, under the wording's code.
func (c *checker) warn(term einvoice.Term, at einvoice.Origin, wording i18n.Code, pairs ...string) {
	c.add(string(wording), doc.Warning, term, at, wording, pairs)
}

// reject reports XML that the syntax does not allow, under the wording's code.
func (c *checker) reject(line int, wording i18n.Code, pairs ...string) {
	c.malformed = true
	c.add(string(wording), doc.Error, "", einvoice.Origin{Line: line}, wording, pairs)
}

func (c *checker) add(code string, level doc.Level, term einvoice.Term, at einvoice.Origin, wording i18n.Code, pairs []string) {
	if c.profile.waives(code) {
		return
	}
	if stated, changed := xrechnungLevels[code]; changed && c.profile.xrechnung {
		level = stated
	}
	if c.fired[code]++; c.fired[code] > maxRepeats {
		return
	}
	f := Finding{Line: cmp.Or(at.Line, c.group.Line)}
	f.Code, f.Level, f.Message = code, level, word(wording, term, pairs)
	if f.Ref = term.Ref(); f.Table != "" {
		if f.Row = c.row; f.Row == 0 {
			f.Field = ""
		}
	}
	c.findings = append(c.findings, f)
}

// word puts the term's name into the wording, in both languages.
func word(wording i18n.Code, term einvoice.Term, pairs []string) i18n.Message {
	if term == "" {
		return wording.With(pairs...)
	}
	in := func(lang i18n.Language) string {
		return wording.With(append(slices.Clip(pairs), "term", term.Label(lang)+" ("+string(term)+")")...).In(lang)
	}
	return i18n.Text{EN: in(i18n.English), DE: in(i18n.German)}.Message()
}

var (
	missing       = i18n.Define("rule_missing", "{term} is missing.", "{term} fehlt.")
	missingScheme = i18n.Define("rule_missing_scheme", "{term} does not name the scheme that it is from.", "{term} nennt kein Schema.")
	tooPrecise    = i18n.Define("rule_too_precise", "{term} is {value}, with more than two decimal places.", "{term} hat mehr als zwei Nachkommastellen: {value}.")
	negative      = i18n.Define("rule_negative", "{term} is {value}, but must be 0 or more.", "{term} ist {value}, muss aber mindestens 0 sein.")
)

// need demands that the file has an element.
func (c *checker) need(rule string, term einvoice.Term, at einvoice.Origin) {
	if !at.Given() {
		c.fail(rule, term, at, missing)
	}
}

// needValue demands that the file has an element with something in it.
func (c *checker) needValue(rule string, term einvoice.Term, t einvoice.Text) {
	if !t.Filled() {
		c.fail(rule, term, t.Origin, missing)
	}
}

// needScheme demands a scheme of an identifier that is there.
func (c *checker) needScheme(rule string, term einvoice.Term, id einvoice.ID) {
	if id.Given() && !id.Scheme.Given() {
		c.fail(rule, term, id.Origin, missingScheme)
	}
}

const centPlaces = 2

// inCents demands that an amount has no fractions of a cent.
func (c *checker) inCents(rule string, term einvoice.Term, n einvoice.Number) {
	if n.Places() > centPlaces {
		c.fail(rule, term, n.Origin, tooPrecise, "value", n.Value)
	}
}

// shownLength keeps a message short whatever the file holds.
const shownLength = 80

// shown is a value as a message quotes it.
func shown(value string) string {
	if utf8.RuneCountInString(value) > shownLength {
		return fmt.Sprintf("%.*s", shownLength, value) + "…"
	}
	return cmp.Or(value, "–")
}
