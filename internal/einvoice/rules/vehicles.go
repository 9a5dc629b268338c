package rules

import (
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var (
	noVehicle  = i18n.Define("rule_no_vehicle", "No line has a vehicle category (scheme CVD) and the attribute cva.", "Keine Position hat eine Fahrzeugklasse (Schema CVD) und das Merkmal cva.")
	notOneEach = i18n.Define("rule_not_one_each", "A vehicle has one category (scheme CVD) and one attribute cva.", "Ein Fahrzeug hat genau eine Fahrzeugklasse (Schema CVD) und ein Merkmal cva.")
)

var (
	vehicleCategories = newList("CVD (M1, M2, M3, N1, N2, N3)", "M1..M3 N1..N3")
	emissionClasses   = newList("CVD (clean, zero-emission, other)", "clean zero-emission other")
)

// vehicles runs the rules of XRechnung's profile for the Clean Vehicles Directive.
func (c *checker) vehicles() {
	c.needValue("BR-DE-CVD-01", "BT-12", c.Contract)
	c.needValue("BR-DE-CVD-02", "BT-17", c.Tender)
	some := false
	for i := range c.Lines {
		c.enter(c.Lines[i].Origin, i+1)
		some = c.vehicle(&c.Lines[i].Item) || some
	}
	if c.leave(); !some {
		c.fail("BR-DE-CVD-03", "", einvoice.Origin{}, noVehicle)
	}
}

// vehicle checks an item, and reports whether it is described as a vehicle.
func (c *checker) vehicle(item *einvoice.Item) bool {
	categories, attributes := 0, 0
	for _, class := range item.Classes {
		if class.Scheme.Value == "CVD" {
			categories++
			c.listed("BR-DE-CVD-04", "BT-158", class.Text, vehicleCategories)
		}
	}
	for _, attribute := range item.Attributes {
		if attribute.Name.Value == "cva" {
			attributes++
			c.listed("BR-DE-CVD-05", "BT-161", attribute.Value, emissionClasses)
		}
	}
	if categories > 0 && attributes != 1 {
		c.fail("BR-DE-CVD-06-a", "", einvoice.Origin{}, notOneEach)
	}
	if attributes > 0 && categories != 1 {
		c.fail("BR-DE-CVD-06-b", "", einvoice.Origin{}, notOneEach)
	}
	return categories > 0 && attributes > 0
}
