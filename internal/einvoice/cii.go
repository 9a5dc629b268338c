package einvoice

import (
	"slices"

	"rohrpost/internal/xmlin"
)

// tenderType marks BT-17 among the referenced documents.
const tenderType = "50"

// readCII also reads ZUGFeRD 1, which has the same shape under some other
// names. Wherever two names are given, the second is the older one.
func (inv *Invoice) readCII(e *xmlin.Element) {
	context := either(e, "ExchangedDocumentContext", "SpecifiedExchangedDocumentContext")
	inv.Specification = text(context.First("GuidelineSpecifiedDocumentContextParameter/ID"))
	inv.Process = text(context.First("BusinessProcessSpecifiedDocumentContextParameter/ID"))
	inv.Test = slices.Contains([]string{"true", "1"}, context.First("TestIndicator/Indicator").Value())

	header := either(e, "ExchangedDocument", "HeaderExchangedDocument")
	inv.Number = text(header.First("ID"))
	inv.TypeCode = text(header.First("TypeCode"))
	inv.Issued = date(header.First("IssueDateTime"))
	inv.Notes = each(header, ciiNote, "IncludedNote")

	trade := either(e, "SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction")
	inv.readAgreement(either(trade, "ApplicableHeaderTradeAgreement", "ApplicableSupplyChainTradeAgreement"))
	inv.readDelivery(either(trade, "ApplicableHeaderTradeDelivery", "ApplicableSupplyChainTradeDelivery"))
	settlement := either(trade, "ApplicableHeaderTradeSettlement", "ApplicableSupplyChainTradeSettlement")
	inv.readPayment(settlement)
	inv.readAmounts(settlement)
	inv.Lines = each(trade, ciiLine, "IncludedSupplyChainTradeLineItem")
}

func (inv *Invoice) readAgreement(e *xmlin.Element) {
	inv.BuyerReference = text(e.First("BuyerReference"))
	inv.Seller = ciiParty(e.First("SellerTradeParty"))
	inv.Buyer = ciiParty(e.First("BuyerTradeParty"))
	inv.TaxRepresentative = ciiParty(e.First("SellerTaxRepresentativeTradeParty"))
	inv.SalesOrder = ciiReference(e.First("SellerOrderReferencedDocument"))
	inv.Order = ciiReference(e.First("BuyerOrderReferencedDocument"))
	inv.Contract = ciiReference(e.First("ContractReferencedDocument"))
	inv.Project = text(e.First("SpecifiedProcuringProject/ID"))
	inv.Documents = each(e, ciiDocument, "AdditionalReferencedDocument")
	inv.Tender = inv.reference(tenderType)
}

func (inv *Invoice) readDelivery(e *xmlin.Element) {
	to := e.First("ShipToTradeParty")
	inv.Delivery = Delivery{
		Name: text(to.First("Name")), Location: id(either(to, "GlobalID", "ID")),
		Date: date(e.First("ActualDeliverySupplyChainEvent/OccurrenceDateTime")), Address: ciiAddress(to.First("PostalTradeAddress")),
	}
	inv.Despatch = ciiReference(either(e, "DespatchAdviceReferencedDocument", "DeliveryNoteReferencedDocument"))
	inv.Receipt = ciiReference(e.First("ReceivingAdviceReferencedDocument"))
}

func (inv *Invoice) readPayment(e *xmlin.Element) {
	inv.Payee = ciiParty(e.First("PayeeTradeParty"))
	inv.PaymentReference = text(e.First("PaymentReference"))
	inv.Creditor = text(e.First("CreditorReferenceID"))
	inv.Mandate = text(either(e, "SpecifiedTradePaymentTerms/DirectDebitMandateID", "SpecifiedTradeSettlementPaymentMeans/ID"))
	inv.Terms = each(e, ciiTerms, "SpecifiedTradePaymentTerms")
	inv.Due = date(preferred(e, "SpecifiedTradePaymentTerms/DueDateDateTime", func(due *xmlin.Element) bool { return date(due).Filled() }))
	inv.Means = each(e, ciiMeans, "SpecifiedTradeSettlementPaymentMeans")
	// CII keeps two parts of a direct debit outside the means of payment.
	for i, means := range inv.Means {
		inv.Means[i].Debit.Origin = means.Debit.Account.Or(inv.Mandate).Or(inv.Creditor).Origin
	}
	inv.Period = ciiPeriod(e.First("BillingSpecifiedPeriod"))
	inv.Preceding = each(e, ciiPreceding, "InvoiceReferencedDocument")
	inv.Account = text(e.First("ReceivableSpecifiedTradeAccountingAccount/ID"))
}

func (inv *Invoice) readAmounts(e *xmlin.Element) {
	inv.Currency = text(e.First("InvoiceCurrencyCode"))
	inv.TaxCurrency = text(e.First("TaxCurrencyCode"))
	inv.TaxPoint = date(e.First("ApplicableTradeTax/TaxPointDate"))
	inv.TaxPointCode = text(e.First("ApplicableTradeTax/DueDateTypeCode"))
	inv.Adjustments = append(each(e, ciiAdjustment, "SpecifiedTradeAllowanceCharge"), each(e, ciiFreight, "SpecifiedLogisticsServiceCharge")...)

	sums := either(e, "SpecifiedTradeSettlementHeaderMonetarySummation", "SpecifiedTradeSettlementMonetarySummation")
	amount := func(name string) Number { return inv.inCurrency(each(sums, number, name)) }
	inv.Totals = Totals{
		Origin: origin(sums), Lines: amount("LineTotalAmount"), Allowances: amount("AllowanceTotalAmount"), Charges: amount("ChargeTotalAmount"),
		Net: amount("TaxBasisTotalAmount"), Gross: amount("GrandTotalAmount"),
		Prepaid: amount("TotalPrepaidAmount"), Rounding: amount("RoundingAmount"), Due: amount("DuePayableAmount"),
	}

	for total := range sums.All("TaxTotalAmount") {
		inv.TaxTotals = append(inv.TaxTotals, TaxTotal{Amount: number(total)})
	}
	rows := each(e, ciiTaxRow, "ApplicableTradeTax")
	if main := inv.mainTaxTotal(); main >= 0 {
		inv.TaxTotals[main].Rows = rows
	} else if rows != nil {
		inv.TaxTotals = append(inv.TaxTotals, TaxTotal{Rows: rows})
	}
}

// inCurrency picks among the statements of one total, which extended profiles
// repeat in a second currency.
func (inv *Invoice) inCurrency(amounts []Number) Number {
	if len(amounts) == 0 {
		return Number{}
	}
	return amounts[max(0, slices.IndexFunc(amounts, func(n Number) bool { return !n.Unit.Filled() || n.Unit.Value == inv.Currency.Value }))]
}

func ciiNote(e *xmlin.Element) Note {
	return Note{text(e.First("SubjectCode")), text(e.First("Content"))}
}

func ciiReference(e *xmlin.Element) Text { return text(either(e, "IssuerAssignedID", "ID")) }

func ciiPreceding(e *xmlin.Element) Preceding {
	return Preceding{origin(e), ciiReference(e), date(e.First("FormattedIssueDateTime"))}
}

func ciiPeriod(e *xmlin.Element) Period {
	return Period{origin(e), date(e.First("StartDateTime")), date(e.First("EndDateTime"))}
}

func ciiDocument(e *xmlin.Element) Document {
	content := e.First("AttachmentBinaryObject")
	return Document{
		Origin: origin(e), ID: ID{ciiReference(e), text(e.First("ReferenceTypeCode"))}, TypeCode: text(e.First("TypeCode")),
		Description: text(e.First("Name")), URL: text(e.First("URIID")),
		Content: text(content), Media: attribute(content, "mimeCode"), Filename: attribute(content, "filename"),
	}
}

func ciiParty(e *xmlin.Element) Party {
	contact := e.First("DefinedTradeContact")
	party := Party{
		Origin:      origin(e),
		Name:        text(e.First("Name")),
		TradingName: text(e.First("SpecifiedLegalOrganization/TradingBusinessName")),
		IDs:         each(e, id, "ID", "GlobalID"),
		LegalID:     id(e.First("SpecifiedLegalOrganization/ID")),
		LegalForm:   text(e.First("Description")),
		Endpoint:    id(e.First("URIUniversalCommunication/URIID")),
		Address:     ciiAddress(e.First("PostalTradeAddress")),
		Contact: Contact{
			Origin: origin(contact), Name: text(contact.First("PersonName")).Or(text(contact.First("DepartmentName"))),
			Phone: text(contact.First("TelephoneUniversalCommunication/CompleteNumber")),
			Mail:  text(contact.First("EmailURIUniversalCommunication/URIID")),
		},
	}
	for _, registration := range each(e, id, "SpecifiedTaxRegistration/ID") {
		if scheme := registration.Scheme.Value; scheme == "VA" || scheme == "FC" {
			party.register(registration.Text, scheme == "VA")
		}
	}
	return party
}

func ciiAddress(e *xmlin.Element) Address {
	return Address{
		Origin: origin(e), Street: text(e.First("LineOne")), Street2: text(e.First("LineTwo")), Street3: text(e.First("LineThree")),
		Postcode: text(e.First("PostcodeCode")), City: text(e.First("CityName")),
		Region: text(e.First("CountrySubDivisionName")), Country: text(e.First("CountryID")),
	}
}

func ciiTerms(e *xmlin.Element) Terms {
	terms, discount := noted(e.First("Description")), e.First("ApplicableTradePaymentDiscountTerms")
	terms.Due, terms.From = date(e.First("DueDateDateTime")), date(discount.First("BasisDateTime"))
	terms.Percent, terms.Base = number(discount.First("CalculationPercent")), number(discount.First("BasisAmount"))
	terms.Days = number(discount.First("BasisPeriodMeasure"))
	return terms
}

func holdsIBAN(account *xmlin.Element) bool {
	return ibanShape.MatchString(asIBAN(account.First("IBANID").Value()))
}

func ciiMeans(e *xmlin.Element) Means {
	account, card := preferred(e, "PayeePartyCreditorFinancialAccount", holdsIBAN), e.First("ApplicableTradeSettlementFinancialCard")
	return Means{
		Origin: origin(e), Code: text(e.First("TypeCode")), Label: text(e.First("Information")),
		Transfer: Transfer{
			Origin: origin(account), Account: text(account.First("IBANID")).Or(text(account.First("ProprietaryID"))),
			Holder: text(account.First("AccountName")), BIC: text(e.First("PayeeSpecifiedCreditorFinancialInstitution/BICID")),
		},
		Card:  Card{origin(card), text(card.First("ID")), text(card.First("CardholderName"))},
		Debit: Debit{Account: text(e.First("PayerPartyDebtorFinancialAccount/IBANID"))},
	}
}

func ciiAdjustment(e *xmlin.Element) Adjustment {
	return Adjustment{
		Origin: origin(e), Direction: direction(either(e, "ChargeIndicator/Indicator", "ChargeIndicator/IndicatorString", "ChargeIndicator")),
		Amount: number(e.First("ActualAmount")), Base: number(e.First("BasisAmount")), Percent: number(e.First("CalculationPercent")),
		Reason: text(e.First("Reason")), ReasonCode: text(e.First("ReasonCode")), Tax: ciiTax(e.First("CategoryTradeTax")),
	}
}

// ciiFreight reads the extended profiles' logistics charge, which counts like any other.
func ciiFreight(e *xmlin.Element) Adjustment {
	return Adjustment{
		Origin: origin(e), Direction: Charge, Amount: number(e.First("AppliedAmount")),
		Reason: text(e.First("Description")), Tax: ciiTax(e.First("AppliedTradeTax")),
	}
}

func ciiTax(e *xmlin.Element) Tax {
	return Tax{origin(e), text(e.First("TypeCode")), text(e.First("CategoryCode")), number(either(e, "RateApplicablePercent", "ApplicablePercent"))}
}

func ciiTaxRow(e *xmlin.Element) TaxRow {
	return TaxRow{
		Origin: origin(e), Tax: ciiTax(e), Base: number(e.First("BasisAmount")), Amount: number(e.First("CalculatedAmount")),
		Reason: text(e.First("ExemptionReason")), ReasonCode: text(e.First("ExemptionReasonCode")),
	}
}

var lineKinds = map[string]LineKind{"GROUP": Group, "INFORMATION": Information}

func ciiLine(e *xmlin.Element) Line {
	head := e.First("AssociatedDocumentLineDocument")
	agreement := either(e, "SpecifiedLineTradeAgreement", "SpecifiedSupplyChainTradeAgreement")
	delivery := either(e, "SpecifiedLineTradeDelivery", "SpecifiedSupplyChainTradeDelivery")
	settlement := either(e, "SpecifiedLineTradeSettlement", "SpecifiedSupplyChainTradeSettlement")
	sums := either(settlement, "SpecifiedTradeSettlementLineMonetarySummation", "SpecifiedTradeSettlementMonetarySummation")
	net, gross := agreement.First("NetPriceProductTradePrice"), agreement.First("GrossPriceProductTradePrice")
	return Line{
		Origin: origin(e), Kind: lineKinds[head.First("LineStatusReasonCode").Value()],
		ID: text(head.First("LineID")), Note: text(head.First("IncludedNote/Content")),
		Object:   ciiDocument(settlement.First("AdditionalReferencedDocument")),
		Quantity: number(delivery.First("BilledQuantity")), Net: number(sums.First("LineTotalAmount")),
		OrderLine:   text(agreement.First("BuyerOrderReferencedDocument/LineID")),
		Account:     text(settlement.First("ReceivableSpecifiedTradeAccountingAccount/ID")),
		Period:      ciiPeriod(settlement.First("BillingSpecifiedPeriod")),
		Adjustments: each(settlement, ciiAdjustment, "SpecifiedTradeAllowanceCharge"),
		Price: Price{
			Net: number(net.First("ChargeAmount")), Gross: number(gross.First("ChargeAmount")),
			Per:       number(either(agreement, "NetPriceProductTradePrice/BasisQuantity", "GrossPriceProductTradePrice/BasisQuantity")),
			Discounts: each(gross, ciiAdjustment, "AppliedTradeAllowanceCharge"),
		},
		Tax: ciiTax(settlement.First("ApplicableTradeTax")), Item: ciiItem(e.First("SpecifiedTradeProduct")),
	}
}

func ciiItem(e *xmlin.Element) Item {
	return Item{
		Name: text(e.First("Name")), Description: text(e.First("Description")),
		SellerID: text(e.First("SellerAssignedID")), BuyerID: text(e.First("BuyerAssignedID")),
		StandardID: id(e.First("GlobalID")), Classes: each(e, class, "DesignatedProductClassification/ClassCode"),
		Country: text(e.First("OriginTradeCountry/ID")), Attributes: each(e, ciiAttribute, "ApplicableProductCharacteristic"),
	}
}

func ciiAttribute(e *xmlin.Element) Attribute {
	return Attribute{origin(e), text(e.First("Description")), text(e.First("Value"))}
}
