package rules

import (
	"slices"
	"strings"
	"time"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var (
	notANumber = i18n.Define("einvoice_not_a_number", `<{element}> is "{value}", not a number written like 1234.50.`, "<{element}> ist „{value}“ und keine Zahl der Form 1234.50.")
	notADate   = i18n.Define("einvoice_not_a_date", `<{element}> is "{value}", not a day of the calendar written like {example}.`, "<{element}> ist „{value}“ und kein Kalendertag der Form {example}.")
	notABool   = i18n.Define("einvoice_not_a_bool", `<{element}> is "{value}", not true or false.`, "<{element}> ist „{value}“ statt true oder false.")

	spellOut       = i18n.Define("rule_spell_out", "<{element}> must be spelled true or false.", "<{element}> muss als true oder false geschrieben sein.")
	emptyElement   = i18n.Define("rule_empty_element", "<{element}> is empty; XRechnung wants it left out.", "<{element}> ist leer; XRechnung verlangt, es wegzulassen.")
	amountPlaces   = i18n.Define("rule_amount_places", "<{element}> is {value}, with more than two decimal places.", "<{element}> hat mehr als zwei Nachkommastellen: {value}.")
	amountCurrency = i18n.Define("rule_amount_currency", `The currency of <{element}> is "{value}", not a code of ISO 4217.`, "Die Währung von <{element}> ist „{value}“ und kein Code aus ISO 4217.")
)

// ublExtensions may hold anything, such as a signature.
const ublExtensions = "UBLExtensions"

// Both syntaxes end an element's name with its type.
var numberTypes = []string{"Amount", "Quantity", "Percent", "Numeric"}

// spelling checks that each value is written as its type demands.
func (c *checker) spelling(parent *xmlin.Element) {
	for _, e := range parent.Children {
		switch {
		case e.Name.Local == ublExtensions:
		case len(e.Children) > 0:
			c.spelling(e)
		default:
			c.leaf(e, parent)
		}
	}
}

func (c *checker) leaf(e, parent *xmlin.Element) {
	name, value, isUBL := e.Name.Local, e.Value(), c.Syntax.IsUBL()
	if value == "" && isUBL && c.profile.xrechnung {
		c.fail(peppolRule+"008", "", at(e), emptyElement, "element", name)
	}
	switch {
	case slices.ContainsFunc(numberTypes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }):
		if !einvoice.IsNumber(value) {
			c.reject(e.Line, notANumber, "element", name, "value", shown(value))
		}
		if strings.HasSuffix(name, "Amount") {
			c.amount(e)
		}
	case isUBL && strings.HasSuffix(name, "Date"):
		if !isDate(value, time.DateOnly) && !isDate(value, time.DateOnly+"Z07:00") {
			c.reject(e.Line, notADate, "element", name, "value", shown(value), "example", "2027-01-31")
		}
	case name == "DateTimeString", name == "DateString":
		c.ciiDate(e, parent)
	case name == "Indicator", isUBL && name == "ChargeIndicator":
		c.indicator(e, parent)
	}
}

func (c *checker) ciiDate(e, parent *xmlin.Element) {
	const calendarDay = "102"
	arguments := []string{"element", parent.Name.Local, "value", shown(e.Value()), "example", `20270131 (format="102")`}
	switch format, _ := e.Attr("format"); {
	case format == calendarDay && !isDate(e.Value(), "20060102"):
		c.malformed = true
		c.fail("CII-DT-097", "", at(e), notADate, arguments...)
	case format != calendarDay && !c.profile.extended:
		c.reject(e.Line, notADate, arguments...)
	}
}

func isDate(value, layout string) bool {
	day, err := time.Parse(layout, value)
	return err == nil && !day.IsZero()
}

func (c *checker) indicator(e, parent *xmlin.Element) {
	switch e.Value() {
	case "true", "false":
	case "1", "0":
		if c.profile.xrechnung && parent.Name.Local != "TestIndicator" {
			c.fail(peppolRule+"043", "", at(e), spellOut, "element", e.Name.Local)
		}
	default:
		c.reject(e.Line, notABool, "element", e.Name.Local, "value", shown(e.Value()))
	}
}

func (c *checker) amount(e *xmlin.Element) {
	if currency, given := e.Attr("currencyID"); (given || c.Syntax.IsUBL()) && !currencies.has(strings.TrimSpace(currency)) {
		c.fail("BR-CL-03", "", at(e), amountCurrency, "element", e.Name.Local, "value", shown(currency))
	}
}

// ublPlaces checks that no amount but a price has fractions of a cent.
func (c *checker) ublPlaces(e *xmlin.Element) {
	name := e.Name.Local
	if name == "Price" || strings.HasSuffix(name, "PriceAmount") || name == ublExtensions {
		return
	}
	if _, fraction, _ := strings.Cut(e.Value(), "."); strings.HasSuffix(name, "Amount") && len(fraction) > centPlaces {
		c.fail("UBL-DT-01", "", at(e), amountPlaces, "element", name, "value", shown(e.Value()))
	}
	for _, child := range e.Children {
		c.ublPlaces(child)
	}
}
