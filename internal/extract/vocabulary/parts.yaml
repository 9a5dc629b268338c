# Alternatives that many phrases share. Spaces, punctuation, case and accents never matter.
"no": "nummer|nr|no|number|num|numéro|#|№"
id: "nummer|nr|no|number|id|#"
date: "datum|date"
vat: "vat|tax|taxes|gst|ust|mwst|umsatzsteuer|mehrwertsteuer|steuer|steuern|tva|btw"
vatid: "ust id|ust idnr|ust identnr|ust id nummer|ust nr|umsatzsteuer id|uid|uid nr|uid nummer|vat|vat id|vat no|vat number|vat reg no|vat tax number|vat gst (number|no|id)|tax id|tva|no tva|btw nummer|btw nr|gstin"
sum: "betrag|summe|preis|wert"
