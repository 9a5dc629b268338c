# The words in and around names and addresses.

legal_form:
  1.0: >-
    (g|)gmbh (& co kg|& co kgaa|& co ohg|und co kg|& co|), mbh, ges mbh, ug (haftungsbeschränkt|), (ag|se)(& co kg|& co kgaa|), aktiengesellschaft, kgaa, ohg, gbr, partg (mbb|), mbb,
    (pty|pvt|pte|private|co|)(ltd|limited), unlimited company, llc, llp, inc, incorporated, corp, corporation, plc, sdn bhd, bhd, berhad,
    sarl, sarlu, sas, sasu, eurl, selarl, sprl, bvba, b v, n v, vof, srl, sp z o o, s r o, kft, aps, oy, oü, uab, d o o
  # These are also plain words or units, so they count only in capitals after a name.
  0.5: kg, e k, e kfm, e v, eg, e u, og, sa, snc, sci, ab, as, dac, a g, s b, spa, sl, lp, co
# Words that make no name by themselves, so a line of them goes with the line above.
trade:
  1.0: >-
    (handels|vertriebs|verwaltungs|betriebs|beteiligungs|dienstleistungs|beratungs|steuerberatungs|rechtsanwalts|wirtschaftsprüfungs|bau|verlags|service|ingenieur|partnerschafts|)(gesellschaft|), werke, verlag, handel, vertrieb, deutschland, international, europe, holding, group, partner, services, solutions, systems, technologies, consulting, und, co
street:
  1.0: >-
    straße, str, weg, platz, allee, gasse, ring, damm, ufer, chaussee, postfach, street, st, road, rd, avenue, ave, lane, ln, drive, dr, way, boulevard, blvd, place, square, court, highway, parkway, suite, floor, po box, pmb,
    rue, chemin, route, impasse, quai, cours, bp, straat, laan, plein, postbus, via, viale, piazza, calle, carrer, avenida, ul, jalan, jln, lot
# Words that no person is called by.
business:
  1.0: >-
    studio, atelier, (zahnarzt|arzt|gemeinschafts|)praxis, kanzlei, (architektur|ingenieur|steuer|)büro, agentur, hotel, gasthof, restaurant, café, bäckerei, apotheke, autohaus, schule, stadt, gemeinde, verein, institut, universität,
    agency, company, design, media, labs, software, shop, store, clinic, school, university, institute, enterprises, industries, trading, cabinet, boutique, mairie, gemeente, stichting
# Lines of an address that name a part of the firm, its owner or its estate.
department:
  1.0: (kreditoren|finanz|)buchhaltung, rechnungs(wesen|eingang|prüfung), (zentral|)einkauf, abteilung, abt, inh, inhaber (in|), accounts (payable|), accounting, purchasing, (finance|) (department|dept), comptabilité, (crediteuren|)administratie, afdeling, za, zi, zac
salutation:
  1.0: herr, herrn, frau, familie, firma, eheleute, an, mr, mrs, ms, messrs, m s, monsieur, madame, mme, dhr, mevr, de heer, mevrouw
attention:
  1.0: z (hd|h|händen)(von|), zu händen, attn, attention, c o, t a v, à l attention de
greeting:
  1.0: sehr (geehrte|geehrter)(r|)(herr|frau|), dear, hallo, hello, hi, guten tag, liebe, lieber, cher, chère, bonjour, geachte, beste
closing:
  1.0: (mit|) (freundlichen|besten|herzlichen|freundliche|beste|viele|herzliche)(grüßen|grüße), mit freundlichem gruß, (kind|best|warm|) regards, (yours|) sincerely, yours faithfully, cordialement, met vriendelijke (groet|groeten)
copyright:
  1.0: ©, copyright
bank:
  1.0: >-
    bank, bankverbindung, bankname, kreditinstitut, (kreis|stadt|)sparkasse, (volks|raiffeisen|commerz|post|landes|hypovereins|kantonal|rabo|sparda|apo|targo|solaris|haus)bank, postfinance, banque, crédit (agricole|mutuel), iban, bic, swift, amtsgericht, registergericht, finanzamt, powered by
# Lines that are no one's name.
heading:
  1.0: >-
    seite, page, pagina, blatt, original, kopie, copy, duplikat, duplicate, entwurf, draft, paid, bezahlt, unpaid, payé, betaald, details, summary, übersicht, information, informationen, notes, hinweis, bemerkungen, betreff, subject, objet,
    visa, mastercard, amex, ihre, unsere, vos, votre, nos, nous, vielen dank, danke, thank you, thanks, merci, bedankt, welcome, willkommen, logo, empfangsschein, zahlteil, payment part, récépissé, section paiement, annahmestelle, persönlich, vertraulich, einschreiben, per e mail, per post, deutsche post

# Countries, by their ISO code.
DE: {1.0: "deutschland, germany, allemagne, duitsland"}
AT: {1.0: "österreich, austria, autriche"}
CH: {1.0: "schweiz, switzerland, suisse, svizzera"}
FR: {1.0: "frankreich, france, frankrijk"}
NL: {1.0: "niederlande, (the|) netherlands, nederland, pays bas"}
BE: {1.0: "belgien, belgium, belgique, belgië"}
LU: {1.0: "luxemburg, luxembourg"}
IT: {1.0: "italien, italy, italia, italie"}
ES: {1.0: "spanien, spain, españa, espagne"}
PT: {1.0: "portugal"}
IE: {1.0: "irland, ireland, irlande"}
GB: {1.0: "großbritannien, vereinigtes königreich, united kingdom, great britain, uk, england, royaume uni"}
US: {1.0: "usa, united states (of america|), vereinigte staaten, états unis"}
CA: {1.0: "kanada, canada"}
AU: {1.0: "australien, australia"}
NZ: {1.0: "neuseeland, new zealand"}
SE: {1.0: "schweden, sweden, sverige"}
DK: {1.0: "dänemark, denmark, danmark"}
"NO": {1.0: "norwegen, norway, norge"}
FI: {1.0: "finnland, finland"}
PL: {1.0: "polen, poland, polska"}
CZ: {1.0: "tschechien, czech republic, czechia"}
EE: {1.0: "estland, estonia"}
CY: {1.0: "zypern, cyprus"}
IN: {1.0: "indien, india"}
SG: {1.0: "singapur, singapore"}
MY: {1.0: "malaysia"}
IL: {1.0: "israel"}
