package rules

import (
	"bytes"
	_ "embed"
	"path"
	"strings"
	"sync"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var (
	unusedElement   = i18n.Define("rule_unused_element", "EN 16931 has no use for <{name}> in <{parent}>.", "Die EN 16931 sieht <{name}> in <{parent}> nicht vor.")
	unusedAttribute = i18n.Define("rule_unused_attribute", "EN 16931 has no use for the attribute {name} on <{parent}>.", "Die EN 16931 sieht das Attribut {name} an <{parent}> nicht vor.")
)

var (
	//go:embed unused_ubl.txt
	ublUnused string
	//go:embed unused_cii.txt
	ciiUnused string

	ublBans = sync.OnceValue(func() bans { return parseBans("UBL-", ublUnused) })
	ciiBans = sync.OnceValue(func() bans { return parseBans("CII-", ciiUnused) })
)

// bans are the official rules against what a syntax has but the standard does
// not use, by the name of the element or attribute. The first that fits counts.
type bans struct{ elements, attributes map[string][]ban }

type ban struct {
	place []byte // how the path of the parent ends
	rule  string // empty for an exception to a later ban
	level doc.Level
}

// parseBans reads entries such as "Place Other/Place: CR-007 Child Child/Grandchild @attribute;".
//
// A place is how a path ends; "~" follows the root's name, and "*" is anywhere.
// The names after a rule's id have that and the following numbers. A "!" after
// the id makes them errors, and "allowed" in its stead makes them exceptions.
// The entry "$list: Child Child;" names a run that later ones use as $list.
func parseBans(prefix, table string) bans {
	all, lists := bans{map[string][]ban{}, map[string][]ban{}}, map[string][]string{}
	for entry := range strings.SplitSeq(table, ";") {
		places, body, _ := strings.Cut(strings.TrimSpace(entry), ":")
		var items []string
		for item := range strings.FieldsSeq(body) {
			if list, named := lists[item]; named {
				items = append(items, list...)
			} else {
				items = append(items, item)
			}
		}
		if strings.HasPrefix(places, "$") {
			lists[places] = items
			continue
		}
		for place := range strings.FieldsSeq(places) {
			all.add(prefix, strings.TrimPrefix(place, "*"), items)
		}
	}
	return all
}

func (all bans) add(prefix, place string, items []string) {
	var next ban
	for _, item := range items {
		switch id, fatal := strings.CutSuffix(item, "!"); {
		case item == "allowed":
			next = ban{}
		case fatal:
			next = ban{rule: prefix + id, level: doc.Error}
		case strings.Contains(id, "-"):
			next = ban{rule: prefix + id, level: doc.Warning}
		default:
			parent, name := path.Split(place + "/" + item)
			next.place = []byte(strings.TrimSuffix(parent, "/"))
			if attribute, is := strings.CutPrefix(name, "@"); is {
				all.attributes[attribute] = append(all.attributes[attribute], next)
			} else {
				all.elements[name] = append(all.elements[name], next)
			}
			if next.rule != "" {
				next.rule = successor(next.rule)
			}
		}
	}
}

// banAt returns the ban that holds at a path, or nil.
func banAt(candidates []ban, path []byte) *ban {
	for i := range candidates {
		if b := &candidates[i]; bytes.HasSuffix(path, b.place) {
			if b.rule == "" {
				return nil
			}
			return b
		}
	}
	return nil
}

// unused reports every banned element and attribute.
func (c *checker) unused() {
	const roomForPaths = 512
	c.unusedIn(c.Root, append(make([]byte, 0, roomForPaths), c.Root.Name.Local+"~"...), bySyntax(c, ublBans, ciiBans)())
}

func (c *checker) unusedIn(e *xmlin.Element, path []byte, all bans) {
	for _, a := range e.Attrs {
		if b := banAt(all.attributes[a.Name.Local], path); b != nil && a.Name.Space == "" {
			c.add(b.rule, b.level, "", at(e), unusedAttribute, []string{"name", a.Name.Local, "parent", shown(e.Name.Local)})
		}
	}
	for _, child := range e.Children {
		name := child.Name.Local
		if b := banAt(all.elements[name], path); b != nil {
			c.add(b.rule, b.level, "", at(child), unusedElement, []string{"name", name, "parent", shown(e.Name.Local)})
			c.banned[child] = true
		}
		switch name {
		case ublExtensions:
			continue
		case "CreditNoteLine": // the table has the two kinds of lines as one
			name = "InvoiceLine"
		}
		c.unusedIn(child, append(append(path, '/'), name...), all)
	}
}
