package rules

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var (
	outOfOrder     = i18n.Define("einvoice_out_of_order", "<{element}> must stand before <{other}>.", "<{element}> muss vor <{other}> stehen.")
	repeated       = i18n.Define("einvoice_repeated_element", "<{element}> occurs more than once in <{parent}>.", "<{element}> kommt in <{parent}> mehrfach vor.")
	lacking        = i18n.Define("einvoice_missing_element", "<{parent}> is not complete without <{element}>.", "<{parent}> ist ohne <{element}> unvollständig.")
	wrongNamespace = i18n.Define("einvoice_wrong_namespace", "<{element}> must be in the namespace {namespace}.", "<{element}> muss im Namensraum {namespace} stehen.")
	strayText      = i18n.Define("einvoice_stray_text", "<{element}> holds text, where it must hold elements.", "<{element}> enthält Text statt Elementen.")
	strayElement   = i18n.Define("einvoice_stray_element", "The schema does not allow <{element}> in <{parent}>.", "Das Schema erlaubt <{element}> nicht in <{parent}>.")
	strayAttribute = i18n.Define("einvoice_stray_attribute", "The schema does not allow the attribute {name} on <{element}>.", "Das Schema erlaubt das Attribut {name} nicht an <{element}>.")
	foreignElement = i18n.Define("einvoice_foreign_element", "<{element}> in <{parent}> is not part of EN 16931, and may not be part of the schema either.", "<{element}> in <{parent}> gehört nicht zur EN 16931 und womöglich auch nicht zum Schema.")
)

var (
	//go:embed ubl.txt
	ublOutline string
	//go:embed cii.txt
	ciiOutline string

	ublGrammar = sync.OnceValue(func() grammar { return parseOutline(ublOutline) })
	ciiGrammar = sync.OnceValue(func() grammar { return parseOutline(ciiOutline) })
)

// How the namespaces of the two syntaxes start.
const ubl, cefact = einvoice.UBLSpaces, einvoice.CEFACTSpaces

// grammar gives the children that the standard uses in each element, in the
// order of the syntax's schema. What it does not list is a leaf.
type grammar map[string][]slot

type slot struct {
	name              string
	repeats, required bool
}

// parseOutline reads entries such as "Parent OtherParent: Child! Child* Child;",
// where ! is required and * may repeat.
func parseOutline(outline string) grammar {
	g := grammar{}
	for entry := range strings.SplitSeq(outline, ";") {
		parents, children, _ := strings.Cut(entry, ":")
		var slots []slot
		for child := range strings.FieldsSeq(children) {
			slots = append(slots, slot{strings.TrimRight(child, "*!"), strings.HasSuffix(child, "*"), strings.HasSuffix(child, "!")})
		}
		for parent := range strings.FieldsSeq(parents) {
			g[parent] = slots
		}
	}
	return g
}

var rootSpaces = map[einvoice.Syntax]string{einvoice.UBLInvoice: ubl + "Invoice-2", einvoice.UBLCreditNote: ubl + "CreditNote-2", einvoice.CII: cefact + "CrossIndustryInvoice:100"}

// structure stands in for the XML schema, as far as the standard uses it.
func (c *checker) structure() {
	if space := rootSpaces[c.Syntax]; c.Root.Name.Space != space {
		c.reject(c.Root.Line, wrongNamespace, "element", c.Root.Name.Local, "namespace", space)
	}
	c.children(c.Root, bySyntax(c, ublGrammar, ciiGrammar)())
}

func (c *checker) children(parent *xmlin.Element, g grammar) {
	slots, previous := g[parent.Name.Local], -1
	c.content(parent, slots == nil)
	for _, e := range parent.Children {
		name := e.Name.Local
		i := slices.IndexFunc(slots, func(s slot) bool { return s.name == name })
		switch {
		case i < 0:
			c.outsider(e, parent, slots == nil)
			continue
		case i < previous:
			c.reject(e.Line, outOfOrder, "element", name, "other", slots[previous].name)
		case i == previous && !slots[i].repeats && !c.profile.extended:
			c.reject(e.Line, repeated, "element", name, "parent", parent.Name.Local)
		}
		previous = i
		if space := c.namespace(e, parent, g); e.Name.Space != space {
			c.reject(e.Line, wrongNamespace, "element", name, "namespace", space)
		}
		c.children(e, g)
	}
	for _, s := range slots {
		if s.required && parent.First(s.name) == nil {
			c.reject(parent.Line, lacking, "parent", parent.Name.Local, "element", s.name)
		}
	}
}

// typeAttributes are all that the data types of either syntax have.
var typeAttributes = newList("CCTS", `characterSetCode currencyCodeListVersionID currencyID encodingCode filename format languageID
	languageLocaleID listAgencyID listAgencyName listID listName listSchemeURI listURI listVersionID mimeCode name schemeAgencyID
	schemeAgencyName schemeDataURI schemeID schemeName schemeURI schemeVersionID unitCode unitCodeListAgencyID unitCodeListAgencyName
	unitCodeListID unitCodeListVersionID uri`)

// content checks that only a leaf has text and attributes.
func (c *checker) content(e *xmlin.Element, leaf bool) {
	if !leaf && e.Value() != "" {
		c.reject(e.Line, strayText, "element", e.Name.Local)
	}
	for _, a := range e.Attrs {
		if name := a.Name.Local; a.Name.Space == "" && name != "xmlns" && (!leaf || !typeAttributes.has(name)) {
			c.reject(e.Line, strayAttribute, "name", shown(name), "element", e.Name.Local)
		}
	}
}

// outsider judges an element that the standard does not use there. Unless a rule
// names it, we cannot tell whether the schema has it.
func (c *checker) outsider(e, parent *xmlin.Element, inLeaf bool) {
	switch names := []string{"element", shown(e.Name.Local), "parent", parent.Name.Local}; {
	case inLeaf, !strings.HasPrefix(e.Name.Space, bySyntax(c, ubl, cefact)):
		c.reject(e.Line, strayElement, names...)
	case !c.banned[e] && !c.profile.extended:
		c.strange = true
		c.warn("", at(e), foreignElement, names...)
	}
}

func (c *checker) namespace(e, parent *xmlin.Element, g grammar) string {
	switch name := e.Name.Local; {
	case c.Syntax.IsUBL() && g[name] != nil:
		return ubl + "CommonAggregateComponents-2"
	case c.Syntax.IsUBL():
		return ubl + "CommonBasicComponents-2"
	case parent == c.Root:
		return rootSpaces[einvoice.CII]
	case parent.Name.Local == "FormattedIssueDateTime":
		return cefact + "QualifiedDataType:100"
	case name == "DateTimeString", name == "DateString", name == "Indicator":
		return cefact + "UnqualifiedDataType:100"
	}
	return cefact + "ReusableAggregateBusinessInformationEntity:100"
}
