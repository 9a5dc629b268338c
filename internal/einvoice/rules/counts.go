package rules

import (
	"slices"
	"strconv"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var (
	tooMany        = i18n.Define("rule_too_many", "<{element}> occurs {count} times here; the standard allows {most}.", "<{element}> kommt hier {count}-mal vor; die Norm erlaubt {most}.")
	differing      = i18n.Define("rule_differing", "{term} must be the same wherever it is given.", "{term} muss überall gleich angegeben sein.")
	missingElement = i18n.Define("rule_missing_element", "<{parent}> lacks <{element}>.", "In <{parent}> fehlt <{element}>.")
)

// count is a rule about how often something stands within an element. Such rules
// narrow what a syntax may repeat or leave out to what the standard has room for.
type count struct {
	number, path string
	only         func(*xmlin.Element) bool // counts only what passes, if set
}

// counts holds a syntax's rules by the element that they apply within.
type counts struct {
	prefix                  string
	atMostOnce, atLeastOnce map[string][]count
}

func (c *checker) countWithin(e *xmlin.Element, rules *counts) {
	if e.Name.Local == ublExtensions {
		return
	}
	for _, rule := range rules.atMostOnce[e.Name.Local] {
		if rule.in(e) > 1 {
			found := slices.DeleteFunc(slices.Collect(e.All(rule.path)), func(found *xmlin.Element) bool { return !rule.takes(found) })
			c.atMost(rules.prefix+rule.number, 1, found)
		}
	}
	for _, rule := range rules.atLeastOnce[e.Name.Local] {
		if rule.in(e) == 0 {
			c.lacks(rules.prefix+rule.number, e, rule.path)
		}
	}
	for _, child := range e.Children {
		c.countWithin(child, rules)
	}
}

func (rule count) takes(e *xmlin.Element) bool { return rule.only == nil || rule.only(e) }

func (rule count) in(parent *xmlin.Element) (found int) {
	for e := range parent.All(rule.path) {
		if rule.takes(e) {
			found++
		}
	}
	return found
}

// having tests for a child's value.
func having(child, value string) func(*xmlin.Element) bool {
	return func(e *xmlin.Element) bool { return e.First(child).Value() == value }
}

func at(e *xmlin.Element) einvoice.Origin { return einvoice.Origin{Line: e.Line} }

func (c *checker) atMost(rule string, most int, found []*xmlin.Element) {
	if len(found) > most {
		c.fail(rule, "", at(found[most]), tooMany, "element", found[most].Name.Local, "count", strconv.Itoa(len(found)), "most", strconv.Itoa(most))
	}
}

func (c *checker) lacks(rule string, parent *xmlin.Element, path string) {
	c.fail(rule, "", at(parent), missingElement, "parent", parent.Name.Local, "element", path)
}

func (c *checker) allAlike(rule string, term einvoice.Term, path string) {
	first := c.Root.First(path)
	for e := range c.Root.All(path) {
		if e.Value() != first.Value() {
			c.fail(rule, term, at(e), differing)
		}
	}
}
