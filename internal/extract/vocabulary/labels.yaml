# What stands beside or above a value. The longest phrase wins, so a meaning that
# is no field, such as other_date, keeps "date" in "order date" from being taken.

invoice_number:
  1.0: >-
    (rechnung|rechnungs|rechn|rech|rg|re|rng|faktura|gutschrift|gutschrifts|gutschriften|stornorechnung|stornorechnungs|korrekturrechnung|rechnungskorrektur|handelsrechnung|honorarnote|abrechnung|abrechnungs|liquidation|liquidations)<no>,
    (schluss|teil|abschlags|anzahlungs|sammel|end|honorar|privat|monats|jahres|beitrags|dauer)(rechnung|rechnungs)<no>,
    (rechnung|rechnungs|beleg)(nummer|nr)(und|)(rechnungs|)datum, rechnungs id, rechnungskennung, nummer der rechnung,
    (invoice|inv|tax invoice|vat invoice|sales invoice|credit note|credit memo|debit note|bill|fee note)<no>, invoice (id|reference|ref|code|serial no), bill (reference|ref), invoice (no|number)(and|&|)date,
    (numéro|no|n|num|référence|réf)(de|de la|d|de l|)(facture|avoir), (facture|avoir|facture d acompte|note d honoraires|note de crédit)(<no>|n),
    (factuur|creditnota|creditfactuur|nota|declaratie)<no>, fattura (n|nr|no|numero), (numero|n) fattura, factura (no|n), (número|no|n) de factura, faktura (vat|) (nr|no), (numer|nr) faktury
  0.8: >-
    (beleg|dokument|dokumenten|quittung|quittungs|bon|kassenbon)<no>, beleg id, (document|doc|receipt|billing|statement|slip)<no>, (receipt|document) id, (n|numero) documento,
    rechnung, invoice, tax invoice, facture, factuur, gutschrift, credit note, avoir, creditnota, handelsrechnung, honorarnote, rechnungskorrektur,
    (storno|korrektur|schluss|teil|abschlags|anzahlungs|sammel|end|honorar)rechnung, fattura, factura
  0.55: receipt, quittung, beleg, inv, liquidation, abrechnung
  0.4: (transaction|trans|check|booking|sale|payment)<id>, transaktions<id>, reference (number|no), ref no, our (ref|reference)
# A bare "No." is the document's number only right by its title.
bare_number:
  1.0: <no>
preceding_invoice:
  1.0: >-
    (zur|zu|zu unserer|zu ihrer|storno der|storno zur|stornierung der|korrektur der|korrektur zur|bezug auf|bezug|ursprüngliche|vorherige|vorausgegangene|original|ursprungs|referenz|bezugs)(rechnung|rechnungs)(<no>|),
    (original|previous|preceding|related|corrected|against|refers to|credit for|applies to|reference) invoice (<no>|reference|),
    facture (liée|d origine|initiale|précédente|rectifiée)(no|), (sur|avoir sur) facture (no|), (oorspronkelijke|originele) factuur(nummer|)
order_number:
  1.0: >-
    (ihre|)(bestell|bestellung|bestellungs|best)<no>, (ihre|) bestell (id|referenz), bestell(nummer|nr) datum, (bestell|bestellung)<no>(des|)(kunde|kunden|käufer|käufers), ihre bestellung, ihr auftrag (nr|), ihre auftrags<no>, kundenbestell(nummer|nr|ung), kundenauftrags(nummer|nr),
    (your|customer|buyers|client|)(purchase order|po)(<no>|ref|reference), (your|customer|) purchase order, (your|customer|buyers) order (<no>|ref|reference|), (customer|your) po,
    (numéro|no|n|réf|référence)(de|du|de la|)(commande|bon de commande), (votre|) (commande|bon de commande)(no|n|numéro), votre commande, bon de commande,
    (uw|)(bestel|inkooporder|inkoop)(nummer|nr), uw (order|bestelling|ordernummer), inkooporder
  0.8: order (<no>|id|ref|reference|code), bestellung, po, bestelling
  0.6: (auftrag|auftrags)<no>, auftrags(nummer|nr) datum, order, commande
  0.45: auftrag, sales order (<no>|)
buyer_reference:
  1.0: >-
    leitweg id, leitweg, käuferreferenz, referenz des käufers, kundenreferenz, ihr zeichen, ihre (zeichen|referenz|ref)(nr|nummer|),
    (your|buyer|buyers|customer|client)(reference|ref)(<no>|), (référence|réf)(acheteur), code service, (votre|vos)(référence|références|réf), uw (referentie|kenmerk|ref), klantreferentie
  0.45: (référence|réf) client
payment_reference:
  1.0: >-
    verwendungszweck, zahlungsreferenz, zahlungszweck, kassenzeichen, payment (reference|ref|communication), remittance (information|reference),
    communication for your payment, référence (de|du) paiement, communication structurée, betalingskenmerk, betaalkenmerk, (gestructureerde|) mededeling
other_number:
  1.0: >-
    (ihre|unsere|)(kunden|kd|kund|debitor|debitoren|kreditor|lieferanten|mitglieds|vertrags|projekt|angebots|angebot|lieferschein|liefer|ls|patienten|versicherten|versicherungs|versicherungsschein|fall|zimmer|zähler|serien|artikel|art|konto|kto|telefon|tel|fax|ruf|mandats|vorgangs|buchungs|reservierungs|sendungs|personal|handelsregister|register|firmenbuch|haus|karten|terminal|kassen|tisch|weee reg|globale)<id>,
    unsere (auftrags|bestell)<no>, (auftrags|bestell|bestellung)<no>(des|)(lieferant|lieferanten|verkäufer|verkäufers), unser (zeichen|auftrag), gläubiger (id|identifikationsnummer), mandatsreferenz, hrb, hra, blz, gln, lieferung nr, kunden nummer,
    (sellers|seller s|suppliers|our|sales) order <id>,
    (customer|client|cust|account|acct|a c|vendor|supplier|member|contract|project|quote|delivery|delivery note|tracking|serial|item|part|phone|tel|ph|fax|mobile|company|company reg|registration|reg|card|routing|room|table|policy|subscription|pos|terminal)<id>, billing (id|account id|account number),
    (numéro|no|n|code|id|identifiant)(de|du|d|)(client|contrat|compte|devis|ligne|téléphone|siret|siren|série|dossier), siret, siren, rcs, ape, naf,
    (klant|debiteur|debiteuren|relatie|contract|rekening|kvk|telefoon|serie|artikel|offerte|pakbon)(nummer|nr), kvk

invoice_date:
  1.0: >-
    (rechnungs|rechnung|rechn|rg|re|beleg|ausstellungs|faktura|gutschrift|gutschrifts|dokument|dokumenten)(datum|dat|tag), datum der (rechnung|rechnungsstellung|ausstellung|gutschrift),
    (rechnung|rechnungs|beleg)(nummer|nr)(und|)(rechnungs|)datum, rechnungs (und|)(liefer|leistungs|zahlungs)datum, invoice payment date, invoice date (and|)(delivery|due|payment) date, (ausgestellt|erstellt) am, rechnung vom, gutschrift vom,
    (invoice|inv|issue|issued|issuing|document|bill|credit note|invoicing|receipt|tax invoice|vat invoice|invoice issue|invoice issued) date, date (of|)(invoice|issue|issued|issuance), (issued|invoiced|billed)(on|at), invoice (no|number)(and|&|)date,
    date (de|de la|d|de l|)(facture|facturation|émission|avoir), (émise|émis|facturé|établie) le, facture du, en date du, factuurdatum, datum factuur, notadatum, data fattura, fecha de (factura|emisión), data (emissione|wystawienia)
  0.8: datum, date, dated, (billing|statement|tax|tax point) date, tax point, issued, invoiced, abrechnungsdatum, (ort|place)(und|and|)<date>, date (time|and time|& time), datum (uhrzeit|zeit), data, fecha, fait le
  0.5: (transaction|purchase|sale|created|creation) date, date paid, paid on, created (on|), kaufdatum, erstellungsdatum, verkaufsdatum
  # On a receipt these may be all there is.
  0.3: (payment|order) date, zahlungsdatum, bezahlt am, bestelldatum
due_date:
  1.0: >-
    fällig (am|bis|zum|bis zum|ab|), (fälligkeit|fälligkeits|fälligkeitsdatum|fälligkeitstag|fälligkeitstermin|nettofälligkeit)(am|), zahlungs(ziel|termin|frist)(bis|bis zum|), (zahlbar|zahlung|zu zahlen|zu bezahlen|ohne abzug|ohne abschlag|netto)(bis|bis zum|bis spätestens|bis spätestens zum|am),
    (payment|invoice|) due (date|on|by|before|to|until), date due, payment (due|deadline), (pay|payable|payment|paid|remit|settle)(by|before|until|on or before|no later than),
    (date d|date de l|) échéance (le|de paiement|le paiement|du paiement|), date d exigibilité, date limite (de paiement|de règlement|), (à payer|à régler|payable|paiement|règlement)(avant le|le|au plus tard le|pour le), date de règlement,
    vervaldatum, vervaldag, uiterste betaaldatum, (te betalen|betalen|te voldoen|betaal)(voor|vóór|uiterlijk), scadenza, (fecha de|) vencimiento, termin płatności
  0.8: due, (abbuchung|einzug|lastschrift)(am|zum|erfolgt am), (abbuchungs|einzugs)(datum|termin), prélèvement (le|à partir du), date de prélèvement
delivery_date:
  1.0: >-
    (liefer|leistungs|lieferungs|liefer und leistungs|liefer leistungs|leistungs und liefer|leistungs liefer)(datum|tag|termin), (geliefert|lieferung) am, (tag|datum) der (lieferung|leistung), rechnungs (und|)(liefer|leistungs)datum,
    (delivery|delv|service|supply|actual delivery) date, date of (delivery|service|supply), delivered (on|), date de (livraison|prestation|la prestation), livré le, (lever|leverings|aflever)datum
other_date:
  1.0: >-
    (bestell|auftrags|geburts|druck|versand|angebots|lieferschein|vertrags|buchungs|zahlungs|anreise|abreise|ablese|behandlungs|start|end|ablauf|valuta)(datum|tag), (geboren|geb|gedruckt|bestellt|bezahlt)(am|), anreise, abreise, arrival, departure, stand, gültig (ab|bis),
    (nach|ab) rechnungsdatum, (from|after|of) (the|) (invoice date|date of invoice), (après|à compter de) (la|) date de facture, na factuurdatum,
    (leistungs|abrechnungs|liefer|rechnungs|behandlungs|)zeitraum, laufzeit, (bestellung|auftrag|lieferung|lieferschein|angebot|schreiben|vertrag|ihre bestellung|ihr auftrag) vom,
    (order|po|purchase order|ship|shipping|shipment|shipped|dispatch|payment|start|end|expiry|expiration|renewal|next billing|next invoice|next payment|print|birth|arrival|departure|contract|quote|delivery note) date, date of (birth|order), printed (on|), valid (until|from),
    (billing|service|invoice|subscription|statement|) period, (start|end) of service, check (in|out), date de (commande|naissance|début|fin), période, (order|bestel|verzend|geboorte|betaal)datum

currency:
  1.0: (rechnungs|beleg|)währung, (alle|) (beträge|preise) in, (invoice|billing|) currency (code|), (all|) (amounts|prices|charges) (are|) in, devise, monnaie, montants (exprimés|) en, valuta, bedragen in
seller_vat_id:
  1.0: >-
    (unsere|meine|our|seller|supplier|vendor|company s|ons|onze|notre)<vatid>
vat_id:
  1.0: >-
    <vatid>, (ust|umsatzsteuer|umsatzst|umsatzsteur|mwst|mehrwertsteuer)(id|id nr|id nummer|ident|ident nr|ident nummer|identifikationsnummer|identifikations nr|nr|nummer),
    (eu|) vat (id no|id number|identification number|identifier|reg|reg number|registration|registration no|registration number|nr|#|code|tin), vatin, (eu|eu oss) vat, tax (identification number|registration number|reg no),
    gstin uin, gst (id|id no|no|reg no|registration no|number), abn, (numéro|no|n|)(de|) tva (intra|intracom|intracommunautaire|), btw (id|identificatienummer|), (partita|p) iva
buyer_vat_id:
  1.0: >-
    (ihre|your|party s|cust|customer|customers|client|buyer|buyers|recipient|kunden|kunde|empfänger|uw|votre)<vatid>, <vatid>(des kunden|kunde|des empfängers|empfänger|des leistungsempfängers|des käufers|client|du client|klant|customer|of customer),
    ihre umsatzsteuer (identifikationsnummer|id nr), (your|customer) vat (registration number|identification number), votre (numéro|no) de tva
seller_tax_number:
  1.0: (unsere|meine|)(steuer|st)(nummer|nr), tax (number|no)
iban:
  1.0: iban (nr|nummer|no|number|code|)
  0.6: konto, bankverbindung, (bank|) account, compte, rekening
bic:
  1.0: (bic|swift|bic swift|swift bic)(code|)
payment_terms:
  1.0: zahlungs(bedingung|bedingungen|konditionen), payment (terms|term|conditions), terms of payment, conditions de (paiement|règlement), betalings(voorwaarden|termijn|conditie)

seller:
  1.0: >-
    verkäufer, lieferant, (rechnungs|)(aussteller|steller|ersteller)(in|), leistungserbringer, auftragnehmer, absender, rechnung von, verkauft von, anbieter, dienstleister, zahlbar an, konto zahlbar an,
    trading name of, seller, vendor, supplier, biller, issuer, (sold|issued|billed|provided|invoiced) by, (bill|billed|invoice|receipt) from, service provider, (seller|vendor|supplier)(name|details|information), account payable to,
    (informationen|angaben) zum (verkäufer|lieferanten|rechnungssteller),
    vendeur, fournisseur, émetteur, prestataire, vendu par, compte payable à, verkoper, leverancier, afzender, verkocht door, fornitore, proveedor, sprzedawca
  0.7: from, von, van
payee:
  1.0: >-
    (konto|)inhaber (in|), kontoname, zahlungsempfänger, begünstigter, account (holder|name|owner), beneficiary (name|), payee, remit (to|payment to), (pay|payable|make checks payable|make all checks payable|make cheques payable) to, titulaire (du compte|), bénéficiaire, (ten name van|t n v), rekeninghouder
buyer:
  1.0: >-
    käufer, käufer leistungsempfänger, (rechnungs|leistungs|)empfänger (in|), kunde, kundenname, auftraggeber, besteller, rechnung (an|für), rechnungs(adresse|anschrift), zahlbar durch, zahlungspflichtiger,
    (bill|billed|invoice|invoiced|sold|issued|charged) to (address|), (invoice|receipt|prepared) for, (billing|invoice|invoicing|customer)(address|details|information|info), (customer|client|buyer)(name|details|information|), recipient, purchaser, party, payable by, buyer bill to,
    (informationen|angaben) zum (käufer|kunden|rechnungsempfänger),
    acheteur, destinataire, (facturé|facturer|adressé|adressée|facture) à, adresse de facturation, nom (du client|de l abonné), payable par, factuuradres, klant, koper, afnemer, factuur (aan|voor), cliente, destinatario, nabywca
  0.7: to, for, für, guest (name|), account (information|billed), an, aan, à l attention de
ship_to:
  1.0: >-
    (liefer|versand)(adresse|anschrift), (abweichender|)(waren|zahlungs)empfänger, abweichender rechnungsempfänger, lieferung an, leistungsort, lieferort, verbrauchsstelle, patient (in|), (steuervertreter|steuerbevollmächtigter) (des verkäufers|), (ship|shipped|deliver|delivered) to, (shipping|delivery|service) address, consignee,
    adresse de (livraison|l installation), livré à, (aflever|bezorg|verzend)adres
name:
  1.0: name, firmenname, firma, (company|business|legal) name, company, unternehmen, nom, raison sociale, société, naam, bedrijfsnaam
contact:
  1.0: >-
    (ihr|ihre|)(ansprechpartner|ansprechpartnerin|sachbearbeiter|bearbeiter|kontakt), geschäftsführer (in|), geschäftsführung, vorstand, telefon, tel, fon, fax, telefax, mobil, e mail, mail, web, internet, url,
    contact (commercial|person|), phone, telephone, mobile, website, salesperson, account manager, cashier, ceo, téléphone, tél, courriel, telefoon, contactpersoon, anschrift, adresse, address, adres
