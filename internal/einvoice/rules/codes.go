package rules

import (
	"slices"
	"strings"
	"sync"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var unlisted = i18n.Define("rule_unlisted", `{term}: "{value}" is not a code of {list}.`, "{term}: „{value}“ ist kein Code aus {list}.")

// extensionRules take the place of the rules whose lists the XRechnung extension widens.
var extensionRules = map[string]string{
	"BR-CL-24": "BR-DEX-01", "BR-CL-10": "BR-DEX-04", "BR-CL-11": "BR-DEX-05", "BR-CL-21": "BR-DEX-06", "BR-CL-25": "BR-DEX-07", "BR-CL-26": "BR-DEX-08",
}

// listed demands that a code, if there is one, is from its list.
func (c *checker) listed(rule string, term einvoice.Term, code einvoice.Text, list *codeList) {
	if code.Given() && !c.allows(list, code.Value) {
		c.fail(c.listRule(rule), term, code.Origin, unlisted, "value", shown(code.Value), "list", list.name)
	}
}

func (c *checker) allows(list *codeList, code string) bool {
	return list.has(code) || list.open && slices.Contains(c.profile.extraCodes, code)
}

func (c *checker) listRule(rule string) string {
	if widened, ok := extensionRules[rule]; ok && c.profile.extension {
		return widened
	}
	if rule == "BR-CL-13" && c.profile.vehicles {
		return "BR-TMP-CVD-01"
	}
	return rule
}

// codeList is a set of codes that is built when it is first asked.
type codeList struct {
	name  string
	open  bool // to a profile's extra codes
	codes func() map[string]bool
}

// newList takes codes and ranges such as A10..A24 or AAY..ABC, between spaces.
func newList(name, codes string) *codeList {
	return &codeList{name: name, codes: sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for item := range strings.FieldsSeq(codes) {
			code, last, _ := strings.Cut(item, "..")
			for set[code] = true; code < last; set[code] = true {
				code = successor(code)
			}
		}
		return set
	})}
}

func newOpenList(name, codes string) *codeList {
	list := newList(name, codes)
	list.open = true
	return list
}

func (l *codeList) has(code string) bool { return l.codes()[code] }

// successor counts on by one, with digits staying digits and letters letters.
func successor(code string) string {
	switch head, last := code[:len(code)-1], code[len(code)-1]; last {
	case '9':
		return successor(head) + "0"
	case 'Z':
		return successor(head) + "A"
	default:
		return head + string(last+1)
	}
}

const (
	invoiceTypes = `71 80..82 84 102 130 202..204 211 218 219 295 325 326 331 380 382..390 393..395 456 457 471..473 500..503
		527 553 575 623 633 751 780 817 870 875..877 935 `
	creditTypes = "81 83 261 262 296 308 381 396 420 458 502 503 532"
)

var (
	documentTypes   = newList("UNTDID 1001", invoiceTypes+creditTypes)
	ublInvoiceTypes = newList("UNTDID 1001 (Invoice)", invoiceTypes)
	ublCreditTypes  = newList("UNTDID 1001 (CreditNote)", creditTypes)
	ublTaxPoints    = newList("UNTDID 2005", "3 35 432")
	ciiTaxPoints    = newList("UNTDID 2475", "5 29 72")
	taxCategories   = newList("UNTDID 5305", "AE B E G K L M O S Z")
	paymentMeans    = newList("UNTDID 4461", "1..9 10..70 74..78 91..98 ZZZ")
	organisations   = newOpenList("ISO 6523", "0002..0091 0093..0102 0104..0180 0183..0248")

	mediaTypes = newOpenList("EN 16931 (MIME)", `application/pdf image/jpeg image/png text/csv application/vnd.oasis.opendocument.spreadsheet
		application/vnd.openxmlformats-officedocument.spreadsheetml.sheet`)

	endpoints = newOpenList("EAS", `0002 0007 0009 0037 0060 0088 0096 0097 0106 0130 0135 0142 0147 0151 0154 0158 0170 0177 0183
		0184 0188 0190..0196 0198..0205 0208..0213 0215..0221 0225 0230 0235 0240 0242 0244..0246 0248 9910 9913..9915
		9918..9920 9922..9953 9957 9959 AN AQ AS AU EM`)

	// Currencies that were withdrawn lately stay, for the invoices that were written in them.
	currencies = newList("ISO 4217", `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP
		BYN BZD CAD CDF CHE CHF CHW CLF CLP CNH CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
		GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP
		LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP
		PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STD STN SVC SYP SZL THB TJS TMT TND TOP TRY
		TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV WST XAD XAF XAG XAU XBA..XBD XCD XCG XDR XOF XPD XPF XPT XSU
		XTS XUA XXX YER ZAR ZMW ZWG`)

	countries = newList("ISO 3166-1", `1A AD..AG AI AL AM AO AQ..AU AW AX AZ BA BB BD..BJ BL..BO BQ..BT BV BW BY BZ CA CC CD CF..CI
		CK..CO CR CU..CZ DE DJ DK DM DO DZ EC EE EG EH ER..ET FI..FK FM FO FR GA GB GD..GI GL..GN GP..GU GW GY HK HM HN HR HT HU
		ID IE IL..IO IQ..IT JE JM JO JP KE KG..KI KM KN KP KR KW KY KZ LA..LC LI LK LR..LV LY MA MC..MH MK..MZ NA NC NE..NG NI NL
		NO NP NR NU NZ OM PA PE..PH PK..PN PR..PT PW PY QA RE RO RS RU RW SA..SE SG..SO SR..ST SV SX..SZ TC TD TF..TH TJ..TO TR
		TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS XI YE YT ZA ZM ZW`)

	reasons = map[einvoice.Direction]*codeList{
		einvoice.Allowance: newList("UNTDID 5189", "41 42 60 62..68 70 71 88 95 100 102..105"),
		einvoice.Charge: newList("UNTDID 7161", `AA AAA AAC..AAF AAH AAI AAS AAT AAV AAY..ABD ABF ABK ABL ABN ABR..ABU ACF..ACM ACS
			ADC ADE ADJ..ADR ADT ADW ADY..AED AEF AEH..AEP AES..AEZ AJ AU CA CAB CAD..CAF CAI..CAZ CD CG CS CT DAB..DAD DAF..DAQ DL
			EG EP ER FAA..FAC FC FH FI GAA HAA HD HH IAA IAB ID IF IR IS KO L1 LA LAA LAB LF MAE MI ML NAA OA PA PAA PC PL PRV
			RAB..RAD RAF RE RF RH RV SA SAA SAD SAE SAI SG SH SM SU TAB TAC TT TV V1 V2 WH XAA YY ZZZ`),
	}

	noteSubjects = newList("UNTDID 4451", `AAA..AAG AAI..ABX ABZ..AJB ALC..ALQ ARR ARS AUT..AVF BAG..BBB BLC..BMH CCI..CCO CEX CHG CIP
		CLP CLR COI CUR CUS DAR DCL DEL DIN DOC DUT EUR FBC GBL GEN GS7 HAN HAZ ICN IIN IMI IND INS INV IRP ITR ITS LAN LIN LOI
		MCO MDH MKS ORI OSI PAC PAI PAY PKG PKT PMD PMT PRD PRF PRI PUR QIN QQD QUT RAH REG RET REV RQR SAF SIC SIN SLR SPA SPG
		SPH SPP SPT SRN SSR SUR TCA TDT TRA TRR TXD WHI ZZZ`)

	itemClasses = newOpenList("UNTDID 7143", `AA..BZ CC CG CL CR CV DR DW EC EF EMD EN FS GB GMN GN GS HS IB IN IS IT IZ MA MF MN MP NB
		ON PD PL PO PPI PV QS RC RN RU RY SA SG SK SN SRS..SUM SS ST TG TSN..TSU UA UP VN VP VS VX ZZZ`)

	referenceTypes = newList("UNTDID 1153", `AAA..ACL ACN..ACR ACT..ADG ADI..ADQ ADT..AHV AHX..ANY AOA AOD..AXU AC AE AF AP AU AV
		BA BC..BE BH BM..BO BR BT BTP BW CAS..CBB CD CEC CED CFE CFF CFO CG CH CK CKN CM CMR CN CNO COF CP CR CRN CS CST CT..CW
		CZ DA DAN DB DI DL DM DQ DR EA EB ED EE EEP EI EN EQ ER ERN ET EX FC FF FI FLW FN FO FS FT FV FX GA GC GD GDN GN HS HWB
		IA IB ICA ICE ICO II IL INB INN INO IP IS IT IV JB JE LA LAN LAR LB LC LI LO LRC LS MA MB MF..MH MR MRN MS MSS MWB NA NF
		OH OI ON OP OR PB..PF PI PK PL POR PP..PS PW PY RA RC RCN RE REN RF RR RT SA SB SD SE SEA SF SH SI SM SN SP SQ SRN SS STA
		SW SZ TB TCR TE TF TI TIN TL TN TP UAR UC UCN UN UO URI VA VC VGR VM VN VON VOR VP VR..VT VV WE WM WN WR WS WY XA XC XP ZZZ`)

	exemptions = newList("VATEX", strings.NewReplacer("EU:", "VATEX-EU-", "FR:", "VATEX-FR-").Replace(`EU:AE EU:D EU:F EU:G EU:I EU:IC
		EU:J EU:O EU:79-C EU:132 EU:132-1A..EU:132-1Q EU:135-1 EU:143 EU:143-1A..EU:143-1L EU:143-1FA EU:144 EU:146-1E EU:148
		EU:148-A..EU:148-G EU:151 EU:151-1A..EU:151-1E EU:151-1AA EU:153 EU:159 EU:309 FR:AE FR:CNWVAT FR:FRANCHISE
		FR:298SEXDECIESA FR:CGI261-1..FR:CGI261-5 FR:CGI261-7 FR:CGI261-8 FR:CGI261A FR:CGI261B FR:CGI261C-1..FR:CGI261C-3
		FR:CGI261D-1..FR:CGI261D-4 FR:CGI261D-1BIS FR:CGI261E-1 FR:CGI261E-2 FR:CGI275 FR:CGI277A FR:CGI295`))

	units = newList("UN/ECE Rec 20, 21", `10 11 13..15 20..25 27 28 33..35 37 38 40 41 56..61 74 77 80 81 85 87 89 91
		1I 2A..2C 2G..2N 2P..2R 2U 2X..2Z 3B 3C 4C 4G 4H 4K..4R 4T 4U 4W 4X 5A 5B 5E 5J
		A2..A9 A10..A24 A26..A45 A47..A49 A53..A56 A59 A68..A71 A73..A76 A84..A91 A93..A99
		AA AB ACR ACT AD AE AH AI AK AL AMH AMP ANN APZ AQ AS ASM ASU ATM AWG AY AZ
		B1 B3 B4 B7 B8 B10..B35 B41..B50 B52..B64 B66..B99 BAR BB BFT BHP BIL BLD BLL BP BPM BQL BTU BUA BUI
		C0 C3 C7..C9 C10..C76 C78..C97 C99 CCT CDL CEL CEN CG CGM CKG CLF CLT CMK CMQ CMT CNP CNT COU CTG CTM CTN CUR CWA CWI
		D1 D2 D5 D6 D03 D04 D10..D13 D15..D27 D29..D34 D36 D41..D63 D65 D68 D69 D73 D74 D77 D78 D80..D83 D85..D89 D91 D93..D95
		DAA DAD DAY DB DBM DBW DD DEC DG DJ DLT DMA DMK DMO DMQ DMT DN DPC DPR DPT DRA DRI DRL DT DTN DWT DZN DZP
		E4 E01 E07..E10 E12 E14..E23 E25 E27 E28 E30..E99 EA EB EQ
		F01..F08 F10..F99 FAH FAR FBM FC FF FH FIT FL FNU FOT FP FR FS FTK FTQ
		G2 G3 G01 G04..G06 G08..G21 G23..G99 GB GBQ GDW GE GF GFI GGR GIA GIC GII GIP GJ GL GLD GLI GLL GM GO..GQ GRM..GRO GV GWH
		H03..H16 H18..H77 H79..H85 H87..H96 H98 H99 HA HAD HBA HBX HC HDW HEA HGM HH HIU HKM HLT HM HMO HMQ HMT HPA HTZ HUR HWE
		IA IE INH INK INQ ISD IU IUG IV
		J2 J10 J12..J36 J38..J76 J78 J79 J81..J85 J87 J90..J93 J95..J99 JE JK JM JNT JOU JPS JWL
		K1..K3 K6 K10..K23 K26..K28 K30..K43 K45..K55 K58..K71 K73..K99 KA KAT KB KBA KCC KDW KEL KGM KGS KHY KHZ KI KIC KIP KJ
		KJO KL KLK KLX KMA KMH KMK KMQ KMT KNI KNM KNS KNT KO KPA KPH KPO KPP KR KSD KSH KT KTN KUR KVA KVR KVT KW KWH KWN KWO
		KWS KWT KWY KX
		L2 L10..L21 L23..L60 L63..L96 L98 L99 LA LAC LBR LBT LD LEF LF LH LK LM..LP LPA LR LS LTN LTR LUB LUM LUX LY
		M1 M4 M5 M7 M9 M10..M27 M29..M53 M55..M99 MAH MAL MAM MAR MAW MBE MBF MBR MC MCU MD MGM MHZ MIK MIL MIN MIO MIU MKD MKM
		MKW MLD MLT MMK MMQ MMT MND MNJ MON MPA MQD MQH MQM MQS MQW MRD MRM MRW MSK MTK MTQ..MTS MTZ MVA MWH
		N1 N3 N10..N99 NA NAR NCL NEW NF NIL NIU NL NM3 NMI NMP NPT NT NTU NU NX OA ODE ODG ODK ODM OHM ON ONZ OPM OT OZA OZI
		P1 P2 P5 P10..P99 PAL PD PFL PGL PI PLA PO PQ..PS PTD PTI PTL PTN Q3 Q10..Q42 QA QAN QB QR QTD QTI QTL QTR
		R1 R9 RH RM ROM RP RPM RPS RT S3 S4 SAN SCO SCR SEC SET SG SIE SM3 SMI SQ SQR SR STC STI STK STL STN STW SW SX SYR
		T0 T3 TAH TAN TI TIC TIP TKM TMS TNE TP TPI TPR TQD TRL TST TTS U1 U2 UB UC VA VLT VP
		W2 WA WB WCD WE WEB WEE WG WHR WM WSD WTT X1 YDK YDQ YRD Z9 Z11 ZP ZZ
		X1A X1B X1D X1F X1G X1W X2C X3A X3H X43 X44 X4A..X4D X4F..X4H X5H X5L X5M X6H X6P X7A X7B X8A..X8C
		XAA..XAJ XAL XAM XAP XAT XAV XB4 XBA..XDC XDG..XDN XDP XDR..XDY XEC..XEI XEN XFB..XFE XFI XFL XFO XFP XFR XFT XFW XFX
		XGB XGI XGL XGR XGU XGY..XHC XHG XHN XHR XIA..XIH XIK XIL XIN XIZ XJB XJC XJG XJR XJT XJY XKG XKI XLE XLG XLT..XLV
		XLZ..XMC XME XMR..XMT XMW XMX XNA XNE..XNG XNS..XNV XO1..XO9 XOA..XOZ XP1..XP4 XPA..XPL XPN..XPP XPR XPT..XPV XPX..XQD
		XQF..XQH XQJ..XQN XQP..XQS XRD XRG XRJ..XRL XRO XRT XRZ..XSE XSH XSI XSK..XSM XSO XSP XSS..XSZ XT1 XTB..XTE XTG XTI XTK
		XTL XTN XTO XTR..XTW XTY XTZ XUC XUN XVA XVG XVI XVK XVL XVN..XVS XVY XWA..XWD XWF..XWH XWJ..XWN XWP..XXD XXF..XXH XXJ XXK
		XYA..XYD XYF..XYH XYJ..XYN XYP..XYT XYV..XZD XZF..XZH XZJ..XZN XZP..XZZ`)
)
