# The headings of a table of items.

position:
  1.0: pos (nr|), position, lfd nr, sl no, s no, sr no, line (no|), ligne
  0.8: "nr, no, #"
article_number:
  1.0: >-
    (art|artikel|produkt|material|bestell|sach|teile)(nr|nummer|no|code), gnr, ziffer, goä (nr|ziffer|), sku, (item|product|part|article)(code|no|number|id|#), réf, référence, code (article|produit)
  0.7: code, id, ref, referenzen, artnr kunde, ean
description:
  1.0: >-
    (artikel|produkt|leistungs|waren|)(bezeichnung|beschreibung), (item|product|service|)(description|desc), description of (goods|services), particulars, désignation, libellé, omschrijving, beschrijving, descrizione
  0.8: leistung, leistungen, artikel, produkt, text, tätigkeit, gegenstand, item, items, product, products, service, services, details, title, name, activity, article, produit, prestation, dienst
quantity:
  1.0: (liefer|)menge, anzahl, stückzahl, anz, quantity, qty, quantité, qté, aantal, hoeveelheid, quantità
  0.7: stück, stk, stunden, std, hours, hrs, units, days, tage, heures, uren
unit:
  1.0: (mengen|meng|)einheit, einh, me, unit, uom, um, unité, eenheid
unit_price:
  1.0: >-
    (einzel|stück|netto|grund|e|listen)preis, einzelbetrag, preis (pro|je|)(einheit|einh|stück|stk|me), stundensatz, ep, unit (price|cost|rate), price (per unit|each|unit), net price, u p, prix (unitaire|unit|u)(ht|), pu (ht|), (stuk|stuks|eenheids)prijs, prijs per (stuk|eenheid)
  0.8: preis, price, rate, prix, prijs, tarif, tarief, satz, each, cost
tax_rate:
  1.0: <vat>(satz|rate|%|tarief), (%|taux|taux de)<vat>, taux
  0.8: <vat>
tax_amount:
  1.0: <vat>(betrag|amount|amt|bedrag), montant (tva|de la tva)
discount:
  1.0: rabatt (%|), nachlass, discount, disc (%|), remise, rem, korting
base:
  1.0: (steuer|)basisbetrag, bemessungsgrundlage, base (ht|), grondslag
factor:
  1.0: faktor, fakt, factor, steigerungssatz
date:
  1.0: datum, date, zeitraum, period, interval, période
net_amount:
  1.0: >-
    (gesamt|netto|positions|zeilen)(betrag|summe|wert)(netto|), gesamtpreis (netto|), (betrag|summe|gesamt) netto, gp, g preis, net (amount|total|value|worth), (line|item|extended) (total|amount|price), total (net|price|amount), (total|amount) (excl|excluding) (<vat>|), (montant|total|prix total|prix) ht, prix total, (totaal|bedrag) excl (btw|), regeltotaal
  0.8: belastung, eur, euro, chf, charges, debit, kosten, betrag, summe, gesamt, netto, entgelt, wert, honorar, amount, amt, total, subtotal, net, sum, value, montant, bedrag, totaal, subtotaal, importo
gross_amount:
  1.0: brutto(betrag|summe|), (betrag|summe|gesamt|gesamtpreis) brutto, gross (amount|total|worth|), total gross, (total|amount) (incl|including) (<vat>|), (montant|total|prix) ttc, (totaal|prijs|bedrag) incl (btw|)
