package rules

import (
	"github.com/shopspring/decimal"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var (
	notThePercentage = i18n.Define("rule_percentage", "{term} is {stated}, but {percent} % of {base} is {computed}.", "{term} ist {stated}, {percent} % von {base} sind aber {computed}.")
	notThePrice      = i18n.Define("rule_price", "{term} is {stated}, but the list price less the discount is {computed}.", "{term} ist {stated}, der Listenpreis abzüglich Nachlass ist aber {computed}.")
	chargeOnPrice    = i18n.Define("rule_charge_on_price", "A price may have a discount, but no charge.", "Ein Preis darf einen Nachlass haben, aber keinen Zuschlag.")
	taxTotalsCount   = i18n.Define("rule_tax_totals", "There must be one VAT total with the breakdown and, only with an accounting currency (BT-6), one without.", "Es muss eine Steuersumme mit Aufschlüsselung geben und nur bei einer Buchungswährung (BT-6) eine zweite ohne.")
	otherSign        = i18n.Define("rule_other_sign", "{term} has another sign than the VAT total (BT-110).", "{term} hat ein anderes Vorzeichen als die Umsatzsteuer (BT-110).")
	notAnObject      = i18n.Define("rule_not_an_object", "A line may only refer to an invoiced object, with type code 130.", "Eine Position darf nur auf ein abgerechnetes Objekt mit dem Typcode 130 verweisen.")
	outsidePeriod    = i18n.Define("rule_outside_period", "{term} reaches beyond the invoicing period (BG-14).", "{term} reicht über den Abrechnungszeitraum (BG-14) hinaus.")
	notAboveZero     = i18n.Define("rule_not_above_zero", "{term} is {value}, but must be above 0.", "{term} ist {value}, muss aber über 0 liegen.")
	otherUnit        = i18n.Define("rule_other_unit", "{term} is not the unit of the quantity (BT-130).", "{term} ist nicht die Einheit der Menge (BT-130).")
)

const peppolRule = "PEPPOL-EN16931-R"

// slack is how far a product may be off; the forint has no coins that small.
func (c *checker) slack() decimal.Decimal {
	if c.Currency.Value == "HUF" {
		return half
	}
	return cent.Add(cent)
}

// peppol runs the rules that XRechnung 3.0 takes over from Peppol BIS Billing.
func (c *checker) peppol() {
	c.needValue(peppolRule+"001", "BT-23", c.Process)
	c.needValue(peppolRule+"010", "BT-49", c.Buyer.Endpoint.Text)
	c.needValue(peppolRule+"020", "BT-34", c.Seller.Endpoint.Text)
	c.taxCurrency()
	for _, means := range c.Means {
		if code := means.Code.Value; (code == directDebit || code == sepaDebit) && !c.Mandate.Given() {
			c.fail(peppolRule+"061", "BT-89", means.Origin, neededToPay, "code", code)
		}
	}
	c.eachAdjustment(c.percentage)
	for i := range c.Lines {
		line := &c.Lines[i]
		c.enter(line.Origin, i+1)
		c.price(line)
		if line.Object.Given() && line.Object.TypeCode.Value != einvoice.InvoicedObject {
			c.fail(peppolRule+"101", "", line.Object.Origin, notAnObject)
		}
		if start := line.Period.Start; start.Valid() && start.Day.Before(c.Period.Start.Day) {
			c.fail(peppolRule+"110", "BG-26", start.Origin, outsidePeriod)
		}
		if end := line.Period.End; c.Period.End.Valid() && end.Day.After(c.Period.End.Day) {
			c.fail(peppolRule+"111", "BG-26", end.Origin, outsidePeriod)
		}
	}
	c.leave()
}

func (c *checker) taxCurrency() {
	if c.TaxCurrency.Given() && c.TaxCurrency.Value == c.Currency.Value {
		c.fail(peppolRule+"005", "BT-6", c.TaxCurrency.Origin, sameCurrency)
	}
	brokenDown, wantedBare := 0, 0
	for _, total := range c.TaxTotals {
		brokenDown += min(1, len(total.Rows))
	}
	if c.TaxCurrency.Given() {
		wantedBare = 1
	}
	if brokenDown != 1 {
		c.fail(peppolRule+"053", "BT-110", einvoice.Origin{}, taxTotalsCount)
	}
	if len(c.TaxTotals)-brokenDown != wantedBare {
		c.fail(peppolRule+"054", "BT-110", einvoice.Origin{}, taxTotalsCount)
	}
	if second := c.AccountingTaxTotal(); second.Exact.Sign()*c.TaxTotal().Exact.Sign() < 0 {
		c.fail(peppolRule+"055", "BT-111", second.Origin, otherSign)
	}
}

func (c *checker) percentage(a *einvoice.Adjustment, r *adjustmentRules) {
	switch computed := percentOf(a.Base.Exact, a.Percent.Exact); {
	case a.Percent.Given() && !a.Base.Given():
		c.fail(peppolRule+"041", r.baseTerm, a.Origin, missing)
	case a.Base.Given() && !a.Percent.Given():
		c.fail(peppolRule+"042", r.percentTerm, a.Origin, missing)
	case a.Base.Given() && distance(a.Amount.Exact, computed).GreaterThan(c.slack()):
		c.fail(peppolRule+"040", r.amountTerm, a.Amount.Origin, notThePercentage,
			"stated", shown(a.Amount.Value), "percent", shown(a.Percent.Value), "base", shown(a.Base.Value), "computed", money(computed))
	}
}

func (c *checker) price(line *einvoice.Line) {
	price := &line.Price
	computed := price.Gross.Exact
	for _, discount := range price.Discounts {
		computed = computed.Sub(discount.Amount.Exact)
		if discount.Direction == einvoice.Charge {
			c.fail(peppolRule+"044", "", discount.Origin, chargeOnPrice)
		}
	}
	if price.Gross.Given() && !computed.Equal(price.Net.Exact) {
		c.fail(peppolRule+"046", "BT-146", price.Net.Origin, notThePrice, "stated", shown(price.Net.Value), "computed", computed.String())
	}
	if price.Per.Given() && !price.Per.Exact.IsPositive() {
		c.fail(peppolRule+"121", "BT-149", price.Per.Origin, notAboveZero, "value", shown(price.Per.Value))
	}
	if price.Per.Unit.Given() && line.Quantity.Given() && price.Per.Unit.Value != line.Quantity.Unit.Value {
		c.fail(peppolRule+"130", "BT-150", price.Per.Origin, otherUnit)
	}
}
