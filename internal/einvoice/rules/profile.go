package rules

import (
	"path"
	"slices"
	"strings"

	"rohrpost/internal/einvoice"
)

// The specification identifiers (BT-24) whose rules are all here.
const (
	en16931ID   = "urn:cen.eu:en16931:2017"
	xrechnungID = en16931ID + "#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0"
	extensionID = xrechnungID + "#conformant#urn:xeinkauf.de:kosit:extension:xrechnung_3.0"
	vehiclesID  = xrechnungID + "#compliant#urn:xeinkauf.de:kosit:xrechnung:cvd_0.9"
)

// profile is what an invoice's specification identifier means for the rules.
type profile struct {
	name string
	// complete is set if the profile has no rules beyond those that run.
	complete bool
	// sparse profiles leave out too much to be an e-invoice in law. A sum is
	// checked only where all its parts are stated.
	sparse bool
	// extended is ZUGFeRD's EXTENDED: more elements, other taxes than VAT, and
	// a cent of tolerance for each amount in a sum.
	extended                       bool
	xrechnung, extension, vehicles bool
	// extraCodes are allowed in every list of schemes.
	extraCodes []string
	// waived are patterns of the rules that do not apply.
	waived []string
}

func (p *profile) waives(rule string) bool {
	return slices.ContainsFunc(p.waived, func(pattern string) bool {
		matches, _ := path.Match(pattern, rule)
		return matches
	})
}

func profileOf(inv *einvoice.Invoice) profile {
	id := inv.Specification.Value
	lower := strings.ToLower(id)
	zugferd := inv.Syntax == einvoice.CII && (strings.Contains(lower, "factur-x.eu:1p0:") || strings.Contains(lower, "zugferd.de:2p0:"))
	switch level := lower[strings.LastIndex(lower, ":")+1:]; {
	case inv.Syntax == einvoice.ZUGFeRD1:
		return profile{
			name: "ZUGFeRD 1 " + strings.ToUpper(level), sparse: true, extended: true,
			waived: []string{"BR-[0-9]*", "BR-[^C]*", "BR-CL-*", "BR-CO-0?", "BR-CO-1[89]", "BR-CO-2?", "CII-SR-*"},
		}
	case id == en16931ID, id == "":
		return profile{name: "EN 16931", complete: true}
	case id == xrechnungID:
		return profile{name: "XRechnung 3.0", complete: true, xrechnung: true}
	case id == extensionID:
		return profile{name: "XRechnung 3.0 Extension", complete: true, xrechnung: true, extension: true, waived: []string{"UBL-CR-470", "UBL-CR-646"}, extraCodes: []string{"XR01", "XR02", "XR03", "application/xml"}}
	case id == vehiclesID:
		return profile{name: "XRechnung 3.0 CVD", complete: true, xrechnung: true, vehicles: true, extraCodes: []string{"CVD"}}
	case strings.Contains(lower, "xrechnung_3.0"): // BR-DE-21 says that it is misspelled
		return profile{name: "XRechnung 3.0", xrechnung: true}
	case strings.Contains(lower, "xrechnung_"):
		return profile{name: "XRechnung " + lower[strings.LastIndex(lower, "_")+1:]}
	case strings.Contains(lower, "peppol.eu:2017:poacc:billing:3.0"):
		return profile{name: "Peppol BIS Billing 3.0"}
	case zugferd:
		return zugferdProfile(level)
	}
	return profile{name: shown(id)}
}

func zugferdProfile(level string) profile {
	const family = "ZUGFeRD/Factur-X "
	switch level {
	case "minimum":
		return profile{name: family + "MINIMUM", sparse: true, waived: []string{"BR-0[89]", "BR-1[0126]", "BR-CO-1[68]", "BR-CO-25"}}
	case "basicwl":
		return profile{name: family + "BASIC WL", sparse: true, waived: []string{"BR-16", "BR-[^CD]*-0[18]"}}
	case "basic": // published samples of it name the currency on amounts
		return profile{name: family + "BASIC", waived: []string{"CII-DT-031"}}
	case "extended":
		return profile{name: family + "EXTENDED", extended: true, waived: []string{"BR-2[78]", "BR-O-1[1-4]", "BR-CL-0[17]", "BR-CL-1[789]", "BR-CL-2[04]"}}
	}
	return profile{name: family + strings.ToUpper(shown(level))}
}
