package rules

import (
	"slices"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var (
	rowMissing    = i18n.Define("rule_row_missing", "{term} has no row for category {category}, which the invoice uses.", "{term} hat keine Zeile für die verwendete Kategorie {category}.")
	rowUnused     = i18n.Define("rule_row_unused", "{term} has a row for category {category}, which nothing on the invoice uses.", "{term} hat eine Zeile für die Kategorie {category}, die sonst nicht vorkommt.")
	rowRepeated   = i18n.Define("rule_row_repeated", "{term} has more than one row for category {category}.", "{term} hat mehr als eine Zeile für die Kategorie {category}.")
	neededFor     = i18n.Define("rule_needed_for", "{term} is missing, which VAT category {category} calls for.", "{term} fehlt, ist aber bei Steuerkategorie {category} nötig.")
	notAllowedFor = i18n.Define("rule_not_allowed_for", "{term} must be left out with VAT category {category}.", "{term} darf bei Steuerkategorie {category} nicht angegeben sein.")
	notPositive   = i18n.Define("rule_not_positive", "{term} is {value}, but must be above 0 in VAT category {category}.", "{term} ist {value}, muss in Steuerkategorie {category} aber über 0 liegen.")
	notZero       = i18n.Define("rule_not_zero", "{term} is {value}, but must be 0 in VAT category {category}.", "{term} ist {value}, muss in Steuerkategorie {category} aber 0 sein.")
	notTheBase    = i18n.Define("rule_sum_base", "{term} is {stated}, but the lines, allowances and charges taxed as {category} give {computed}.", "{term} ist {stated}, die Positionen, Nachlässe und Zuschläge mit Steuer {category} ergeben aber {computed}.")
	mixed         = i18n.Define("rule_mixed", "{term} is {other}, which cannot be on one invoice with category {category}.", "{term} ist {other}; das kann nicht mit Kategorie {category} auf einer Rechnung stehen.")
	onlyItaly     = i18n.Define("rule_only_italy", "Split payment (VAT category B) is only for invoices within Italy.", "Geteilte Zahlung (Steuerkategorie B) gibt es nur für Rechnungen innerhalb Italiens.")
)

// The VAT categories (UNTDID 5305) that rules name.
const (
	standardRate   = "S"
	reverseCharge  = "AE"
	intraCommunity = "K"
	export         = "G"
	notSubject     = "O"
	splitPayment   = "B"
)

// category is one VAT category. All have the same ten rules, under their own prefix.
type category struct {
	code, prefix string
	// taxed categories have a row for each rate; the others one row and no tax.
	taxed bool
	// exempt categories must say why; the others must not.
	exempt bool
}

var vatCategories = []category{
	{code: standardRate, prefix: "BR-S", taxed: true},
	{code: "L", prefix: "BR-AF", taxed: true}, // Canary Islands
	{code: "M", prefix: "BR-AG", taxed: true}, // Ceuta and Melilla
	{code: "Z", prefix: "BR-Z"},
	{code: "E", prefix: "BR-E", exempt: true},
	{code: reverseCharge, prefix: "BR-AE", exempt: true},
	{code: intraCommunity, prefix: "BR-IC", exempt: true},
	{code: export, prefix: "BR-G", exempt: true},
	{code: notSubject, prefix: "BR-O", exempt: true},
}

func categoryOf(t einvoice.Tax) (category, bool) {
	if i := slices.IndexFunc(vatCategories, func(k category) bool { return k.code == t.Category.Value }); i >= 0 {
		return vatCategories[i], true
	}
	return category{}, false
}

// group names the row of the breakdown that a tax belongs to.
func (k category) group(rate einvoice.Number) string {
	if k.taxed {
		return k.code + " " + rate.Exact.String() + " %"
	}
	return k.code
}

// use is a kind of thing that is taxed, with the numbers of its rules within a category's.
type use struct {
	parties, rate, alone   string
	categoryTerm, rateTerm einvoice.Term
}

var (
	lineUse       = use{"-02", "-05", "-12", "BT-151", "BT-152"}
	adjustmentUse = map[einvoice.Direction]use{
		einvoice.Allowance: {"-03", "-06", "-13", "BT-95", "BT-96"},
		einvoice.Charge:    {"-04", "-07", "-14", "BT-102", "BT-103"},
	}
)

// taxes is what the invoice does with each category.
type taxes struct {
	rows, uses map[string]int  // by category
	bases      map[string]*sum // by group
	identified map[string]bool // the rules about the parties that were checked
}

func (c *checker) categories() {
	t := taxes{map[string]int{}, map[string]int{}, map[string]*sum{}, map[string]bool{}}
	c.eachTaxRow(func(row *einvoice.TaxRow) { t.rows[c.counted(row.Tax)]++ })
	for i := range c.Lines {
		if line := &c.Lines[i]; c.counts(line) {
			c.enter(line.Origin, i+1)
			c.taxed(t, line.Tax, lineUse)
			t.count(line.Tax, line.Net, plus)
		}
	}
	c.eachAdjustment(func(a *einvoice.Adjustment, _ *adjustmentRules) { c.taxed(t, a.Tax, adjustmentUse[a.Direction]) })
	for _, a := range c.Adjustments {
		t.count(a.Tax, a.Amount, a.Direction)
	}
	if c.Syntax.IsUBL() {
		clear(t.uses)
		c.countUses(c.Root, t.uses)
	}
	c.eachTaxRow(func(row *einvoice.TaxRow) { c.taxRow(t, row) })
	for _, k := range vatCategories {
		c.rowsOf(k, t.rows[k.code], t.uses[k.code])
	}
	if t.rows[intraCommunity] > 0 {
		c.crossesBorder()
	}
	if t.rows[splitPayment]+t.uses[splitPayment] > 0 {
		c.splitsPayment(t)
	}
}

// counted is the category under which a tax is matched with the breakdown. The
// official rules do not ask the standard rate whether it is VAT, nor in CII any taxed one.
func (c *checker) counted(t einvoice.Tax) string {
	if k, _ := categoryOf(t); k.code == standardRate || k.taxed && !c.Syntax.IsUBL() {
		return k.code
	}
	return c.vat(t).Category.Value
}

func (t taxes) count(tax einvoice.Tax, amount einvoice.Number, sign einvoice.Direction) {
	if k, known := categoryOf(tax); known && sign != 0 {
		group := k.group(tax.Rate)
		if t.bases[group] == nil {
			t.bases[group] = &sum{}
		}
		t.bases[group].add(amount, sign)
	}
}

// taxed checks the tax of a line, an allowance or a charge.
func (c *checker) taxed(t taxes, stated einvoice.Tax, u use) {
	t.uses[c.counted(stated)]++
	tax := c.vat(stated)
	if t.rows[notSubject] > 0 && tax.Given() && tax.Category.Value != notSubject {
		c.fail("BR-O"+u.alone, u.categoryTerm, tax.Origin, mixed, "category", notSubject, "other", shown(tax.Category.Value))
	}
	k, known := categoryOf(tax)
	if !known {
		return
	}
	if rule := k.prefix + u.parties; !t.identified[rule] {
		t.identified[rule] = true
		c.identified(rule, k.code)
	}
	var fits bool
	wording := notZero
	switch rate := tax.Rate; {
	case k.code == notSubject:
		fits, wording = !rate.Given(), notAllowedFor
	case k.code == standardRate:
		fits, wording = rate.Exact.IsPositive(), notPositive
	case k.taxed:
		fits, wording = rate.Valid && !rate.Exact.IsNegative(), negative
	default:
		fits = rate.Valid && rate.Exact.IsZero()
	}
	if !fits {
		c.fail(k.prefix+u.rate, u.rateTerm, tax.Rate.Origin, wording, "value", shown(tax.Rate.Value), "category", k.code)
	}
}

// identified checks that the parties have the tax numbers that a category calls for.
func (c *checker) identified(rule, code string) {
	sellerVAT, buyerVAT := c.Seller.VATID.Or(c.TaxRepresentative.VATID), c.Buyer.VATID
	if code == notSubject {
		if sellerVAT.Given() {
			c.fail(rule, "BT-31", sellerVAT.Origin, notAllowedFor, "category", code)
		}
		if buyerVAT.Given() {
			c.fail(rule, "BT-48", buyerVAT.Origin, notAllowedFor, "category", code)
		}
		return
	}
	if abroad := code == intraCommunity || code == export; !sellerVAT.Given() && (abroad || !c.Seller.TaxNumber.Given()) {
		c.fail(rule, "BT-31", c.Seller.Origin, neededFor, "category", code)
	}
	if !buyerVAT.Given() && (code == intraCommunity || code == reverseCharge && !c.Buyer.LegalID.Given()) {
		c.fail(rule, "BT-48", c.Buyer.Origin, neededFor, "category", code)
	}
}

func (c *checker) taxRow(t taxes, row *einvoice.TaxRow) {
	tax := c.vat(row.Tax)
	if t.rows[notSubject] > 0 && tax.Given() && tax.Category.Value != notSubject {
		c.fail("BR-O-11", "BT-118", tax.Origin, mixed, "category", notSubject, "other", shown(tax.Category.Value))
	}
	k, known := categoryOf(tax)
	if !known {
		return
	}
	// EXTENDED may split a category's rows by the reason for exemption.
	if split := c.profile.extended && !k.taxed && t.rows[k.code] > 1; !split && (!k.taxed || tax.Rate.Given()) {
		c.taxBase(k, row, t.bases[k.group(tax.Rate)])
	}
	switch {
	case k.taxed && !c.taxFits(row, tax.Rate), k.code == standardRate && taxGap(row, tax.Rate).Equal(one):
		c.fail(k.prefix+"-09", "BT-117", row.Amount.Origin, notTheTax, taxArguments(row, tax.Rate)...)
	case !k.taxed && (!row.Amount.Valid || !row.Amount.Exact.IsZero()):
		c.fail(k.prefix+"-09", "BT-117", row.Amount.Origin, notZero, "value", shown(row.Amount.Value), "category", k.code)
	}
	switch reason := row.Reason.Or(row.ReasonCode); {
	case k.exempt && !reason.Given():
		c.fail(k.prefix+"-10", "BT-120", row.Origin, neededFor, "category", k.code)
	case !k.exempt && reason.Given():
		c.fail(k.prefix+"-10", "BT-120", reason.Origin, notAllowedFor, "category", k.code)
	}
}

// taxBase checks a row's taxable amount. The official rules let it be off by
// less than one unit for the taxed categories in UBL, and for the others but O in CII.
func (c *checker) taxBase(k category, row *einvoice.TaxRow, parts *sum) {
	var base sum
	if parts != nil {
		base = *parts
	}
	tolerant := k.taxed == c.Syntax.IsUBL() && k.code != notSubject
	fits := c.agrees(row.Base, base) || tolerant && row.Base.Valid && distance(row.Base.Exact, base.total).LessThan(one)
	if baseless := len(c.Lines) == 0 && k.code != standardRate || parts == nil && k.code == standardRate; !fits || baseless && c.Syntax.IsUBL() {
		c.fail(k.prefix+"-08", "BT-116", row.Base.Origin, notTheBase, "stated", shown(row.Base.Value), "category", k.group(row.Tax.Rate), "computed", money(base.total))
	}
}

func (c *checker) rowsOf(k category, rows, uses int) {
	var wording i18n.Code
	switch {
	case rows == 0 && uses > 0:
		wording = rowMissing
	case rows > 0 && uses == 0 && k.taxed == c.Syntax.IsUBL():
		wording = rowUnused
	case rows > 1 && !k.taxed && !c.profile.extended:
		wording = rowRepeated
	default:
		return
	}
	c.fail(k.prefix+"-01", "BG-23", einvoice.Origin{}, wording, "category", k.code)
}

func (c *checker) crossesBorder() {
	period := c.Period.Start.Given() || c.Period.End.Given()
	for e := range c.Root.All("InvoicePeriod") { // in UBL anything in it will do
		period = period || len(e.Children) > 0
	}
	if !c.Delivery.Date.Filled() && !period {
		c.fail("BR-IC-11", "BT-72", einvoice.Origin{}, neededFor, "category", intraCommunity)
	}
	if !c.Delivery.Address.Country.Filled() {
		c.fail("BR-IC-12", "BT-80", c.Delivery.Address.Origin, neededFor, "category", intraCommunity)
	}
}

func (c *checker) splitsPayment(t taxes) {
	places := []einvoice.Text{c.Seller.Address.Country, c.Buyer.Address.Country, c.TaxRepresentative.Address.Country, c.Delivery.Address.Country}
	if c.Syntax.IsUBL() {
		for i := range c.Lines {
			places = append(places, c.Lines[i].Item.Country)
		}
	}
	for _, country := range places {
		if country.Given() && country.Value != "IT" {
			c.fail("BR-B-01", "", country.Origin, onlyItaly)
		}
	}
	if t.rows[standardRate]+t.uses[standardRate] > 0 {
		c.fail("BR-B-02", "BT-118", einvoice.Origin{}, mixed, "category", splitPayment, "other", standardRate)
	}
}
