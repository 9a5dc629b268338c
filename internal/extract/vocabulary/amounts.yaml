# The words of the label beside an amount. They combine: total and excluding make
# a net total, and total and tax the tax total.

total:
  1.0: >-
    (gesamt|rechnungs|end|rechnungsend|rechnungsgesamt|total|beleg|gutschrift|gutschrifts|gutschriften|honorar|liquidations)(betrag|summe), (gesamt|end)(preis|wert|kosten|total), rechnungstotal, gesamtbeitrag, total rechnung,
    grand total, (invoice|bill|order|credit|final|rounded|overall) total, total (amount|invoice|this invoice|for this invoice|invoice amount|invoice value|rounded|amt|sales|charges|price|cost|credit|bill), (invoice|credit) (amount|value|sum), amount (charged|billed),
    total (général|facture|de la facture|avoir), montant (total|de la facture|facturé), (totaal|factuur|eind)bedrag, (factuur|eind)totaal, totale (fattura|documento), importe total
  0.8: total, totals, gesamt, summe, insgesamt, totaal, totale, sum, zusammen, razem, ogółem
  0.35: betrag, amount, amt, montant, bedrag, somme, entgelt, honorar, importo
subtotal:
  1.0: >-
    zwischen(summe|total|betrag), (positions|positionen|artikel|waren|netto waren|auftrags)(summe|wert), summe (der|aller|) (positionen|artikel|leistungen), sub total, (items|item|line|lines) (total|subtotal), sum of (all|) (line|invoice line) (items|amounts|net amounts), sous total, subtotaal, subtotale
net:
  1.0: >-
    (gesamt|rechnungs|end|)netto(<sum>|gesamt|gesamtbetrag|gesamtsumme|rechnungsbetrag|entgelt|total|), net (amount|amout|value|sum|price|worth|), nett,
    ht, hors (taxe|taxes|tva), htva, netto bedrag, imponibile, base imponible, pre tax
base:
  1.0: (steuer|)(basis|basisbetrag), bemessungsgrundlage, steuerpflichtig(er betrag|), taxable (amount|value|amt|), (tax|vat|) (base|basis) (amount|ht|imposable|), assiette, grondslag, maatstaf
excluding:
  1.0: (ohne|exkl|exklusive|vor|excl|excluding|exclusive|ex|before|without|exclusief|zonder|sans|net of)(of|gesetzl|gesetzlicher|der|)<vat>, exkl, excl, exclusief, excluding
gross:
  1.0: (gesamt|rechnungs|end|)brutto(<sum>|gesamt|gesamtbetrag|gesamtsumme|rechnungsbetrag|endbetrag|total|), gross (amount|value|worth|), ttc, tvac, toutes taxes comprises, bruto, (mit|with|after|avec|met)<vat>
including:
  1.0: inkl, inklusive, einschl, einschließlich, incl, inc, including, inclusive, inclusief
contained:
  1.0: (darin|im betrag|) (enthalten|enthaltene|enthaltener|enthält|enth), davon, darin, includes, included, of which, thereof, dont, waarvan
plus:
  1.0: zzgl, zuzüglich, zuzügl, plus, add
tax:
  1.0: >-
    <vat>(betrag|summe|amount|amt|bedrag|), (gesamt|versicherungs|vers)steuer, gesamtsteuerbetrag, mehrwertst, mws, sales tax, value added tax, (c|s|i|ut)gst, hst, pst, qst, sst, taxe, tps, tvq, omzetbelasting, iva, moms
due:
  1.0: >-
    (zahl|zahlungs|rest|überweisungs|forderungs|nachzahlungs|auszahlungs|einzugs)betrag, (noch|) zu (zahlen|bezahlen|überweisen), (noch|) zu (zahlender|zahlende|überweisender) (betrag|gesamtbetrag|summe|rechnungsbetrag|restbetrag), (offener|ausstehender|fälliger|verbleibender) (betrag|rechnungsbetrag|gesamtbetrag|saldo), restforderung, restsumme, nachzahlung, noch offen,
    (total|)(amount|balance|total|payment|amt)(due|payable|outstanding|owing|owed|remaining), due (payable|amount|now|for payment), (outstanding|remaining|payable|open) (amount|balance), (total|amount|left|) to (pay|be paid), please pay, net payable,
    (net|total|reste|solde|somme|montant) à (payer|régler), (montant|solde|total|reste|restant) dû, à payer, (nog|totaal|) te (betalen|voldoen)(bedrag|), openstaand (bedrag|saldo|), (totale|netto) (da|a) pagare, total a pagar, do zapłaty
  0.6: residual, remaining, outstanding, rest, reste, balance, saldo, solde, offen, due, payable
paid:
  1.0: >-
    (bereits|schon|) (bezahlt|gezahlt|beglichen|erhalten), (bezahlter|gezahlter) betrag, (erhaltene|geleistete|) (anzahlung|anzahlungen|vorauszahlung|vorauszahlungen|abschlagszahlung|abschlagszahlungen|zahlungen), (geleistete|geleisteter|gezahlte|gezahlter|bezahlte) (abschläge|teilbeträge), zahlungseingang, ihre zahlung, vorauskasse,
    (amount|total|already|) paid (amount|to date|), prepaid (amount|), prepayment, payments, payment (received|made), (less|) deposit, advance (payment|), (credit|credits|balance) applied, applied balance,
    (tax|) (withheld|withholding) (tax|), quellensteuer, bauabzug(steuer|ssteuer), retenue à la source, irpf, ritenuta (d acconto|),
    acompte, acomptes, déjà (payé|réglé|versé), (montant|) (payé|réglé), (reeds|al|) (betaald|voldaan), aanbetaling
rounding:
  1.0: rundung, rundungs(betrag|differenz), rounding (adj|adjustment|amount|), round (off|adj), rounded off, arrondi, afronding
adjustment:
  1.0: >-
    (sonder|mengen|gesamt|)(rabatt|nachlass), rabatte, abschlag, abschläge, zuschlag, zuschläge, abzgl, abzüglich, gutschein, versand(kosten|pauschale|), porto, verpackung, fracht(kosten|), transportkosten, lieferkosten,
    discount, discounts, disc, coupon, voucher, carriage, saving, savings, shipping, handling, freight, postage, delivery (charge|fee|costs), surcharge, allowances, charges and allowances, service charge, remise, rabais, frais de (port|livraison), korting, verzendkosten
carried:
  1.0: übertrag, seitensumme, (carried|brought|carry) (forward|over), page total, à reporter, report, transport, over te dragen
other:
  1.0: >-
    skonto(betrag|), skontofähig(er betrag|), (stamm|grund)kapital, gewicht, gegeben, rückgeld, wechselgeld, zurück, bar, (ec|giro|kredit)(karte|card), kaution, selbstbeteiligung, retainer, trinkgeld, (wechsel|umrechnungs|)kurs, lohn(anteil|kosten), arbeits(kosten|lohn), vorjahr,
    (previous|prior|opening|last) (unpaid|) (balance|bill|invoice), weight, cash, tender, tendered, change (due|), tip, exchange rate, qty, quantity, pcs, hours, points, late fee, credit limit,
    capital, escompte, poids, indemnité, pénalités, rendu, espèces, wisselgeld, contant
