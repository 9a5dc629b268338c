package rules

import (
	"strings"
	"unicode/utf8"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var strayCode = i18n.Define("rule_stray_code", `<{element}>: "{value}" is not a code of {list}.`, "<{element}>: „{value}“ ist kein Code aus {list}.")

// codedChild is a child whose text, or else whose attribute, is from a list.
type codedChild struct {
	rule, name, attribute string
	list                  *codeList
}

var (
	lineUnits = []codedChild{{"BR-CL-23", "InvoicedQuantity", "unitCode", units}, {"BR-CL-23", "CreditedQuantity", "unitCode", units}}

	codedWithin = map[string][]codedChild{
		"InvoicePeriod":              {{"BR-CL-06", "DescriptionCode", "", ublTaxPoints}},
		"PartyLegalEntity":           {{"BR-CL-11", "CompanyID", "schemeID", organisations}},
		"CommodityClassification":    {{"BR-CL-13", "ItemClassificationCode", "listID", itemClasses}},
		"Country":                    {{"BR-CL-14", "IdentificationCode", "", countries}},
		"OriginCountry":              {{"BR-CL-15", "IdentificationCode", "", countries}},
		"TaxCategory":                {{"BR-CL-17", "ID", "", taxCategories}, {"BR-CL-22", "TaxExemptionReasonCode", "", exemptions}},
		"ClassifiedTaxCategory":      {{"BR-CL-18", "ID", "", taxCategories}, {"BR-CL-22", "TaxExemptionReasonCode", "", exemptions}},
		"StandardItemIdentification": {{"BR-CL-21", "ID", "schemeID", organisations}},
		"Party":                      {{"BR-CL-25", "EndpointID", "schemeID", endpoints}},
		"DeliveryLocation":           {{"BR-CL-26", "ID", "schemeID", organisations}},
		"SubInvoiceLine":             lineUnits,
		"SubCreditNoteLine":          lineUnits,
	}
)

// anywhere runs the rules that hold for a UBL element wherever it stands, also
// where the model has no room for it: in a sub-line, a repeated group, or a group
// that the standard does not use. It comes after the rules on the model, which
// can name the term and the row, and adds only what those did not find.
func (c *checker) anywhere(e *xmlin.Element) {
	for _, coded := range codedWithin[e.Name.Local] {
		for child := range e.All(coded.name) {
			c.listedAnywhere(coded, child)
		}
	}
	switch e.Name.Local {
	case ublExtensions:
		return
	case "AdditionalItemProperty":
		for _, part := range []string{"Name", "Value"} {
			if e.First(part) == nil && c.fired["BR-54"] == 0 {
				c.lacks("BR-54", e, part)
			}
		}
	case "PartyTaxScheme":
		if id := e.First("CompanyID"); id != nil && forVAT(e) && c.fired["BR-CO-09"] == 0 {
			c.vatPrefix("BT-31", einvoice.Text{Origin: at(id), Value: id.Value()})
		}
	}
	for _, child := range e.Children {
		c.anywhere(child)
	}
}

func (c *checker) listedAnywhere(coded codedChild, e *xmlin.Element) {
	code, given := e.Value(), true
	if coded.attribute != "" {
		code, given = e.Attr(coded.attribute)
	}
	if code = strings.TrimSpace(code); coded.list == exemptions {
		code = strings.ToUpper(code)
	}
	if rule := c.listRule(coded.rule); given && !c.allows(coded.list, code) && c.fired[rule] == 0 {
		c.fail(rule, "", at(e), strayCode, "element", coded.name, "value", shown(code), "list", coded.list.name)
	}
}

// subjectsInNotes takes any three characters between a note's first two # for a
// subject code, as the official rule does, even in the middle of a sentence.
func (c *checker) subjectsInNotes() {
	const codeLength = 3
	for _, note := range c.Notes {
		if parts := strings.SplitN(note.Content.Value, "#", 3); !note.Subject.Given() && len(parts) == 3 && utf8.RuneCountInString(parts[1]) == codeLength {
			c.listed("BR-CL-08", "BT-21", einvoice.Text{Origin: note.Content.Origin, Value: parts[1]}, noteSubjects)
		}
	}
}

// countUses counts the tax categories below e, outside the breakdown. Even an
// allowance that does not say that it is one calls for a row there.
func (c *checker) countUses(e *xmlin.Element, uses map[string]int) {
	for _, child := range e.Children {
		switch name := child.Name.Local; {
		case name == ublExtensions:
		case name == "ClassifiedTaxCategory", name == "TaxCategory" && e.Name.Local == "AllowanceCharge":
			uses[c.counted(einvoice.UBLTax(child))]++
		default:
			c.countUses(child, uses)
		}
	}
}
