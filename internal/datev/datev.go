// Package datev writes supplier invoices in DATEV's two import formats, and
// knows the rules that DATEV has for their fields.
package datev

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

// Client is the firm whose books the invoices go to.
type Client struct {
	Adviser       int      `yaml:"adviser" doc:"The adviser number (Beraternummer). Needed for extf."`
	Number        int      `yaml:"client" doc:"The client number (Mandantennummer). Needed for extf."`
	AccountLength int      `yaml:"account_length" doc:"The digits of a ledger account, 4 to 8; a creditor has one more. Needed for extf. Without it, lengths are not checked."`
	FiscalYear    int      `yaml:"fiscal_year" default:"1" min:"1" doc:"The month in which the fiscal year starts, for extf."`
	Chart         string   `yaml:"chart" doc:"The chart of accounts for extf, such as 03 or 04."`
	Automatic     []string `yaml:"automatic_accounts" doc:"The accounts that work out the tax themselves (Automatikkonten). They get no tax key."`
	Folder        string   `yaml:"invoice_folder" default:"Rechnungseingang" doc:"The invoice folder in Unternehmen online, for xml."`
}

// Fields are the header fields that a booking is made of.
var Fields = map[string]doc.Type{
	"invoice_number": doc.Text, "invoice_date": doc.Date, "due_date": doc.Date, "delivery_date": doc.Date, "type_code": doc.Text,
	"currency": doc.Text, "exchange_rate": doc.Decimal, "supplier_id": doc.Text, "seller_name": doc.Text, "seller_city": doc.Text,
	"seller_vat_id": doc.Text, "order_number": doc.Text, "iban": doc.Text, "bic": doc.Text, "discount_percent": doc.Decimal,
	"discount_date": doc.Date, "gross_total": doc.Decimal, "prepaid_amount": doc.Decimal,
}

// Invoice is what is to be booked.
type Invoice struct {
	Fields map[string]doc.Value // by the names and types of [Fields]
	Text   string
	Parts  []Part
}

// Part is the share of an invoice that has one tax rate.
type Part struct {
	Row        int // in the table of taxes, or 0
	Gross, Tax decimal.Decimal
	Rate       decimal.NullDecimal

	Account, TaxKey, CostCentre, CostCentre2 string
}

// Booking is an invoice in the terms that DATEV accepts.
type Booking struct {
	client Client

	number, original, currency, creditor, text string
	seller, city, vatID, order, iban, bic      string
	date, due, delivered, discountUntil        time.Time
	total, exchangeRate, discountPercent       decimal.Decimal // the total is negative for a refund
	parts                                      []Part          // signed like the total
	noPayment                                  bool
}

var (
	needed       = i18n.Define("datev_needed", "DATEV needs this value.", "DATEV braucht diesen Wert.")
	renumbered   = i18n.Define("datev_number", "DATEV gets this number as {number}, since it allows only 36 of A-Z 0-9 $%&*+-/.", "DATEV erhält diese Nummer als {number}, weil dort nur 36 Zeichen aus A-Z 0-9 $%&*+-/ erlaubt sind.")
	leftOut      = i18n.Define("datev_left_out", `DATEV does not accept "{value}" here, so it is left out.`, "DATEV akzeptiert „{value}“ hier nicht; der Wert wird weggelassen.")
	badCurrency  = i18n.Define("datev_currency", `DATEV does not know the currency "{value}".`, "DATEV kennt die Währung „{value}“ nicht.")
	needsRate    = i18n.Define("datev_exchange_rate", "A booking in {currency} needs an exchange rate between 0.000001 and 9999.999999.", "Eine Buchung in {currency} braucht einen Kurs zwischen 0,000001 und 9999,999999.")
	badAmount    = i18n.Define("datev_amount", "DATEV cannot book {value}: an amount is not 0, and has at most ten digits and two decimal places.", "DATEV kann {value} nicht buchen: Ein Betrag ist nicht 0 und hat höchstens zehn Stellen und zwei Nachkommastellen.")
	notTheTotal  = i18n.Define("datev_sum", "The tax rows add up to {sum}, not to the gross total. DATEV would refuse the invoice.", "Die Steuerzeilen ergeben {sum} statt des Bruttobetrags. DATEV würde die Rechnung ablehnen.")
	badCreditor  = i18n.Define("datev_creditor", `"{value}" is not a creditor account of {digits} digits.`, "„{value}“ ist kein Kreditorenkonto mit {digits} Stellen.")
	badAccount   = i18n.Define("datev_account", `"{value}" is not a ledger account of at most {digits} digits.`, "„{value}“ ist kein Sachkonto mit höchstens {digits} Stellen.")
	badTaxKey    = i18n.Define("datev_tax_key", `"{value}" is not a tax key of at most four digits.`, "„{value}“ ist kein BU-Schlüssel mit höchstens vier Stellen.")
	needsTaxKey  = i18n.Define("datev_no_tax_key", "Account {account} is not automatic and there is no tax key, so the input tax would not be booked.", "Konto {account} ist kein Automatikkonto und es gibt keinen BU-Schlüssel; die Vorsteuer würde nicht gebucht.")
	badCentre    = i18n.Define("datev_cost_centre", `The cost centre "{value}" is longer than 36 characters, or has some that DATEV does not take.`, "Die Kostenstelle „{value}“ ist länger als 36 Zeichen oder enthält Zeichen, die DATEV nicht annimmt.")
	tooManyParts = i18n.Define("datev_rows", "DATEV takes at most 5,000 rows for one invoice.", "DATEV nimmt höchstens 5.000 Zeilen je Rechnung an.")
	noDiscount   = i18n.Define("datev_discount", "DATEV is not told of the cash discount. It takes one only with a creditor, positive amounts and a deadline between the invoice date and the due date.", "Das Skonto wird nicht an DATEV übergeben. Das geht nur mit Kreditor, positiven Beträgen und einer Frist zwischen Rechnungs- und Fälligkeitsdatum.")
	partlyPaid   = i18n.Define("datev_prepaid", "Some of this invoice is paid already. DATEV gets the gross total, and is told to propose no payment.", "Ein Teil der Rechnung ist schon bezahlt. DATEV erhält den Bruttobetrag und soll keine Zahlung vorschlagen.")
	respelled    = i18n.Define("datev_characters", `DATEV's character set lacks some letters, so it gets "{value}".`, "Im Zeichensatz von DATEV fehlen einige Buchstaben; übergeben wird „{value}“.")
)

const (
	homeCurrency  = "EUR"
	cents         = 2
	ratePlaces    = 6
	mostParts     = 5000
	longestLedger = 9
	firstYear     = 1753
)

var (
	amountLimit = decimal.New(1, 10)
	rateLimit   = decimal.New(1, 4)
	hundred     = decimal.New(1, 2)

	vatIDShape = regexp.MustCompile(`^[0-9A-Za-z._]{1,15}$`)
	orderShape = regexp.MustCompile(`^[0-9A-Za-z$%&*+./-]{1,30}$`)
	ibanShape  = regexp.MustCompile(`^[A-Z]{2}\d\d[A-Za-z0-9]{11,30}$`)
	bicShape   = regexp.MustCompile(`^[A-Z]{6}[A-Z0-9]{2,5}$`)
)

// currencies are those in use that DATEV's schema lists.
var currencies = strings.Fields(`AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF
	CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS
	INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR
	MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SOS SRD
	SSP SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW`)

type preparation struct {
	Booking

	invoice  Invoice
	final    bool
	findings []doc.Finding
}

// Prepare applies DATEV's rules. A final booking, for [Booking.WriteEXTF], needs
// its accounts; in a proposal they may be empty. The booking can be written only
// if no finding is an error.
func (c Client) Prepare(invoice Invoice, final bool) (*Booking, []doc.Finding) {
	p := &preparation{client: c, invoice: invoice, final: final}
	p.identity()
	p.money()
	p.accounts()
	if p.text = cut(invoice.Text, textLength); final {
		if plain := inCodePage(p.text); plain != p.text {
			p.text = plain
			p.flag(doc.Warning, "seller_name", respelled.With("value", plain))
		}
	} else {
		p.proposal()
	}
	return &p.Booking, p.findings
}

func (p *preparation) flag(level doc.Level, field string, m i18n.Message) {
	p.findings = append(p.findings, doc.Finding{Field: field, Code: string(m.Code), Level: level, Message: m})
}

func (p *preparation) refuse(part Part, m i18n.Message) {
	if p.flag(doc.Error, "", m); part.Row > 0 {
		p.findings[len(p.findings)-1].Ref = doc.Ref{Table: "taxes", Row: part.Row}
	}
}

func (p *preparation) value(field string) string {
	return strings.TrimSpace(p.invoice.Fields[field].String())
}

func (p *preparation) amount(field string) decimal.Decimal {
	n, _ := p.invoice.Fields[field].Decimal()
	return n
}

// day is zero for a date that is empty or older than DATEV's calendar.
func (p *preparation) day(field string) time.Time {
	if t, ok := p.invoice.Fields[field].Time(); ok && t.Year() >= firstYear {
		return t
	}
	return time.Time{}
}

func (p *preparation) identity() {
	p.original = p.value("invoice_number")
	switch p.number = Number(p.original); p.number {
	case "":
		p.flag(doc.Error, "invoice_number", needed.With())
	case p.original:
	default:
		p.flag(doc.Info, "invoice_number", renumbered.With("number", p.number))
	}
	if p.date = p.day("invoice_date"); p.date.IsZero() {
		p.flag(doc.Error, "invoice_date", needed.With())
	}
	if due := p.day("due_date"); due.After(p.date) { // DATEV has no "due at once"
		p.due = due
	}
}

func (p *preparation) money() {
	switch p.currency = p.value("currency"); {
	case p.currency == "":
		p.flag(doc.Error, "currency", needed.With())
	case !slices.Contains(currencies, p.currency):
		p.flag(doc.Error, "currency", badCurrency.With("value", p.currency))
	case p.currency != homeCurrency:
		if rate := p.amount("exchange_rate").Round(ratePlaces); rate.IsPositive() && rate.LessThan(rateLimit) {
			p.exchangeRate = rate
		} else if p.final || p.value("exchange_rate") != "" {
			p.flag(doc.Error, "currency", needsRate.With("currency", p.currency))
		}
	}

	sign := decimal.New(1, 0)
	if einvoice.IsCredit(p.value("type_code")) {
		sign = sign.Neg()
	}
	gross, sum := p.amount("gross_total"), decimal.Zero
	if p.total = gross.Mul(sign); !bookable(gross) {
		p.flag(doc.Error, "gross_total", badAmount.With("value", gross.String()))
		return
	}
	for _, part := range p.invoice.Parts {
		if sum = sum.Add(part.Gross); part.Gross.IsZero() {
			continue
		} else if !bookable(part.Gross) {
			p.refuse(part, badAmount.With("value", part.Gross.String()))
		}
		part.Gross = part.Gross.Mul(sign)
		p.parts = append(p.parts, part)
	}
	if !sum.Equal(gross) {
		p.flag(doc.Error, "gross_total", notTheTotal.With("sum", sum.StringFixed(cents)))
	}
	if len(p.parts) > mostParts {
		p.flag(doc.Error, "", tooManyParts.With())
	}
}

func inCents(n decimal.Decimal) bool { return n.Equal(n.Round(cents)) }

func bookable(n decimal.Decimal) bool {
	return !n.IsZero() && inCents(n) && n.Abs().LessThan(amountLimit)
}

func isPercentage(n decimal.Decimal) bool {
	return !n.IsNegative() && n.LessThan(hundred) && inCents(n)
}

// digits returns an account or a key without the leading zeros that DATEV
// refuses, and whether it is a number of that length.
func digits(text string, least, most int) (string, bool) {
	text = strings.TrimLeft(text, "0")
	return text, len(text) >= least && len(text) <= most && strings.Trim(text, "0123456789") == ""
}

func (p *preparation) accounts() {
	const shortestCreditor, keyLength, centreLength = 5, 4, 36
	least, most, ledger, wanted := shortestCreditor, longestLedger, longestLedger, "5-9"
	if length := p.client.AccountLength; length > 0 {
		least, most, ledger, wanted = length+1, length+1, length, strconv.Itoa(length+1)
	}
	var fits bool
	stated := p.value("supplier_id")
	switch p.creditor, fits = digits(stated, least, most); {
	case stated == "" && p.final:
		p.flag(doc.Error, "supplier_id", needed.With())
	case stated != "" && !fits:
		p.flag(doc.Error, "supplier_id", badCreditor.With("value", stated, "digits", wanted))
	}

	for i, stated := range p.parts {
		part := &p.parts[i]
		if part.Account, fits = digits(stated.Account, 1, ledger); !fits && (stated.Account != "" || p.final) {
			p.refuse(stated, badAccount.With("value", stated.Account, "digits", strconv.Itoa(ledger)))
		}
		automatic := slices.ContainsFunc(p.client.Automatic, func(account string) bool { return strings.TrimLeft(account, "0") == part.Account })
		switch part.TaxKey, fits = digits(stated.TaxKey, 0, keyLength); {
		case automatic:
			part.TaxKey = ""
		case !fits:
			p.refuse(stated, badTaxKey.With("value", stated.TaxKey))
		case p.final && part.TaxKey == "" && part.Account != "" && !part.Tax.IsZero():
			p.refuse(stated, needsTaxKey.With("account", part.Account))
		}
		for _, centre := range []string{part.CostCentre, part.CostCentre2} {
			if cut(centre, centreLength) != centre || inCodePage(centre) != centre {
				p.refuse(stated, badCentre.With("value", centre))
			}
		}
	}
}

// proposal adds what only Unternehmen online takes: the supplier, and how to pay.
func (p *preparation) proposal() {
	const nameLength, cityLength = 50, 30
	p.seller, p.city = cut(p.value("seller_name"), nameLength), cut(p.value("seller_city"), cityLength)
	p.delivered = p.day("delivery_date")
	p.vatID, p.order = p.optional("seller_vat_id", vatIDShape), p.optional("order_number", orderShape)
	if p.iban = p.optional("iban", ibanShape); p.iban != "" {
		p.bic = p.optional("bic", bicShape)
	}
	if p.noPayment = !p.amount("prepaid_amount").IsZero(); p.noPayment {
		p.due = time.Time{} // DATEV refuses payment terms beside the block
		p.flag(doc.Info, "prepaid_amount", partlyPaid.With())
	} else if percent := p.amount("discount_percent"); !percent.IsZero() {
		p.discount(percent, p.day("discount_date"))
	}
}

func (p *preparation) optional(field string, shape *regexp.Regexp) string {
	value := p.value(field)
	if field != "order_number" {
		value = strings.ReplaceAll(value, " ", "")
	}
	if value != "" && !shape.MatchString(value) {
		p.flag(doc.Warning, field, leftOut.With("value", value))
		return ""
	}
	return value
}

func (p *preparation) discount(percent decimal.Decimal, until time.Time) {
	largest := decimal.New(1, 8)
	unfit := func(part Part) bool {
		off := discountOn(part, percent)
		return !off.IsPositive() || !off.LessThan(decimal.Min(part.Gross, largest))
	}
	if p.creditor == "" || !isPercentage(percent) || !until.After(p.date) || !p.due.IsZero() && until.After(p.due) || slices.ContainsFunc(p.parts, unfit) {
		p.flag(doc.Info, "discount_percent", noDiscount.With())
		return
	}
	if p.discountPercent, p.discountUntil = percent, until; until.Equal(p.due) {
		p.due = time.Time{} // the two must differ, and the discount says more
	}
}

func discountOn(part Part, percent decimal.Decimal) decimal.Decimal {
	return part.Gross.Mul(percent).DivRound(hundred, cents)
}
