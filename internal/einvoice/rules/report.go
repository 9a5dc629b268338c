package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

// Verdict sums up a report.
type Verdict string

// The verdicts, from best to worst.
const (
	Valid         Verdict = "valid"
	PartlyChecked Verdict = "partly_checked" // no error, but a profile or an element that we lack the rules for
	RuleError     Verdict = "rule_error"
	NotAnEInvoice Verdict = "not_an_einvoice" // no invoice data, or too little to count in law
	FormatError   Verdict = "format_error"
)

// Passed reports whether nothing was found against the invoice.
func (v Verdict) Passed() bool { return v == Valid || v == PartlyChecked }

var verdicts = map[Verdict]i18n.Code{
	Valid:         i18n.Define("verdict_valid", "valid", "gültig"),
	PartlyChecked: i18n.Define("verdict_partly_checked", "no error found, but checked only in part", "kein Fehler gefunden, aber nur teilweise geprüft"),
	RuleError:     i18n.Define("verdict_rule_error", "not valid: it breaks business rules", "nicht gültig: verletzt Geschäftsregeln"),
	NotAnEInvoice: i18n.Define("verdict_not_an_einvoice", "not an e-invoice in law", "keine E-Rechnung im Sinne des Gesetzes"),
	FormatError:   i18n.Define("verdict_format_error", "not valid: format error", "nicht gültig: Formatfehler"),
}

// In words the verdict.
func (v Verdict) In(lang i18n.Language) string { return verdicts[v].With().In(lang) }

// Finding is a broken rule. Its Code is the official id, or starts with
// "einvoice_" where the rule is ours, and its Ref is in the invoice catalog.
type Finding struct {
	doc.Finding

	Line int // of the XML, or 0
}

// Report is the result of checking one invoice.
type Report struct {
	// Input, SHA256 and Checked say what was checked and when; the caller sets them.
	Input, SHA256 string
	Checked       time.Time

	Verdict       Verdict
	Number        string
	Syntax        einvoice.Syntax
	Profile       string
	Specification string
	RuleSets      []string
	NotChecked    []i18n.Code
	Findings      []Finding // errors first
	Omitted       int       // further findings of rules that are listed already
}

// The releases of the official rules that ours follow, and the version of our own.
const (
	standardRules  = "EN 16931 (CEN/TC 434 1.3.16)"
	xrechnungRules = "XRechnung 3.0 (BR-DE, PEPPOL-EN16931)"
	dexRules       = "XRechnung 3.0 Extension (BR-DEX)"
	cvdRules       = "XRechnung 3.0 CVD (BR-DE-CVD)"
	sumRules       = "EN 16931 (BR-CO-10 - BR-CO-17)"
	ownRules       = "Rohrpost 1 (einvoice_*)"
)

var (
	noSchema      = i18n.Define("unchecked_schema", "the XML schema, beyond the order, number and type of the standard's elements", "das XML-Schema, soweit es über Reihenfolge, Anzahl und Typ der Elemente der Norm hinausgeht")
	noSchemaAtAll = i18n.Define("unchecked_old_schema", "the XML schema", "das XML-Schema")
	noProfile     = i18n.Define("unchecked_profile", "the rules of the profile itself", "die eigenen Regeln des Profils")
	noPDF         = i18n.Define("unchecked_pdf", "PDF/A-3, the PDF's metadata, and whether its pages agree with the XML", "PDF/A-3, die Metadaten des PDFs und ob seine Seiten zum XML passen")

	notInLaw = i18n.Define("einvoice_not_in_law",
		"The profile {profile} does not meet EN 16931, so this is no e-invoice under German VAT law.",
		"Das Profil {profile} erfüllt die EN 16931 nicht; dies ist daher keine E-Rechnung im Sinne des Umsatzsteuergesetzes.")
	wrongName = i18n.Define("einvoice_wrong_name",
		`The invoice inside the PDF is named "{name}". Other programs look for factur-x.xml or xrechnung.xml, and may miss it.`,
		"Die Rechnung im PDF heißt „{name}“. Andere Programme suchen factur-x.xml oder xrechnung.xml und übersehen sie womöglich.")
	unreadable = i18n.Define("einvoice_unreadable", "The file cannot be read: {cause}.", "Die Datei ist nicht lesbar: {cause}.")
	absent     = i18n.Define("einvoice_absent", "The file holds no invoice data ({cause}).", "Die Datei enthält keine Rechnungsdaten ({cause}).")
)

func (c *checker) report() *Report {
	r := &Report{
		Number: c.Number.Value, Syntax: c.Syntax, Profile: c.profile.name, Specification: c.Specification.Value,
		RuleSets: []string{standardRules}, NotChecked: []i18n.Code{noSchema},
	}
	if c.Syntax == einvoice.ZUGFeRD1 {
		r.RuleSets, r.NotChecked = []string{sumRules}, []i18n.Code{noSchemaAtAll}
	}
	if c.profile.xrechnung {
		r.RuleSets = append(r.RuleSets, xrechnungRules)
	}
	if c.profile.extension {
		r.RuleSets = append(r.RuleSets, dexRules)
	}
	if c.profile.vehicles {
		r.RuleSets = append(r.RuleSets, cvdRules)
	}
	r.RuleSets = append(r.RuleSets, ownRules)
	if !c.profile.complete {
		r.NotChecked = append(r.NotChecked, noProfile)
	}
	if c.profile.sparse {
		c.warn("", c.Specification.Origin, notInLaw, "profile", c.profile.name)
	}
	for _, count := range c.fired {
		r.Omitted += max(0, count-maxRepeats)
	}
	r.Findings = c.findings
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(a.Level, b.Level) })

	switch {
	case c.malformed:
		r.Verdict = FormatError
	case c.profile.sparse:
		r.Verdict = NotAnEInvoice
	case len(r.Findings) > 0 && r.Findings[0].Level == doc.Error:
		r.Verdict = RuleError
	case !c.profile.complete, c.strange:
		r.Verdict = PartlyChecked
	default:
		r.Verdict = Valid
	}
	return r
}

// Refused is the report about a file that gave no invoice, for the reason err.
func Refused(err error) *Report {
	verdict, wording := FormatError, unreadable
	if errors.Is(err, einvoice.ErrNoInvoice) {
		verdict, wording = NotAnEInvoice, absent
	}
	f := doc.Finding{Code: string(wording), Level: doc.Error, Message: wording.With("cause", err.Error())}
	return &Report{Verdict: verdict, Findings: []Finding{{Finding: f}}}
}

// Embedded notes that the invoice was inside a PDF, under a name.
func (r *Report) Embedded(name string) {
	r.NotChecked = append(r.NotChecked, noPDF)
	if !einvoice.IsStandardName(name) {
		f := doc.Finding{Code: string(wrongName), Level: doc.Warning, Message: wrongName.With("name", shown(name))}
		r.Findings = append(r.Findings, Finding{Finding: f})
	}
}

func (r *Report) notChecked(lang i18n.Language) []string {
	texts := make([]string, len(r.NotChecked))
	for i, code := range r.NotChecked {
		texts[i] = code.With().In(lang)
	}
	return texts
}

// WriteJSON writes the report as one line.
func (r *Report) WriteJSON(w io.Writer, lang i18n.Language) error {
	type finding struct {
		Code  string    `json:"code"`
		Level doc.Level `json:"level"`
		doc.Ref
		Line    int    `json:"line,omitempty"`
		Message string `json:"message"`
	}
	findings := make([]finding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = finding{f.Code, f.Level, f.Ref, f.Line, f.Message.In(lang)}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Input         string          `json:"input"`
		Verdict       Verdict         `json:"verdict"`
		Number        string          `json:"invoice_number,omitempty"`
		Syntax        einvoice.Syntax `json:"syntax,omitempty"`
		Profile       string          `json:"profile,omitempty"`
		Specification string          `json:"specification,omitempty"`
		SHA256        string          `json:"sha256,omitempty"`
		Checked       time.Time       `json:"checked,omitzero"`
		RuleSets      []string        `json:"rule_sets,omitempty"`
		NotChecked    []string        `json:"not_checked,omitempty"`
		Findings      []finding       `json:"findings"`
		Omitted       int             `json:"omitted,omitempty"`
	}{r.Input, r.Verdict, r.Number, r.Syntax, r.Profile, r.Specification, r.SHA256, r.Checked, r.RuleSets, r.notChecked(lang), findings, r.Omitted})
}

// WriteText writes the report for people.
func (r *Report) WriteText(w io.Writer, lang i18n.Language) error {
	var out strings.Builder
	row := func(english, german string, values ...string) {
		label := i18n.Text{EN: english, DE: german}.In(lang)
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&out, "  %-14s %s\n", label, oneLine(value))
				label = ""
			}
		}
	}
	fmt.Fprintf(&out, "%s: %s\n", oneLine(r.Input), r.Verdict.In(lang))
	row("Invoice", "Rechnung", r.Number)
	row("Syntax", "Syntax", string(r.Syntax))
	row("Profile", "Profil", r.Profile)
	row("SHA-256", "SHA-256", r.SHA256)
	if !r.Checked.IsZero() {
		row("Checked", "Geprüft", r.Checked.Format(time.RFC3339))
	}
	row("Rules", "Regeln", r.RuleSets...)
	row("Not checked", "Nicht geprüft", r.notChecked(lang)...)
	for _, f := range r.Findings {
		place := f.Code
		if f.Line > 0 {
			place += i18n.Text{EN: ", line ", DE: ", Zeile "}.In(lang) + strconv.Itoa(f.Line)
		}
		if text := place + ": " + f.Message.In(lang); f.Level == doc.Error {
			row("Error", "Fehler", text)
		} else {
			row("Warning", "Warnung", text)
		}
	}
	if r.Omitted > 0 {
		row("More of these", "Weitere davon", strconv.Itoa(r.Omitted))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// oneLine keeps an invoice's text from passing for a line of the report, or steering a terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Flag adds findings to a document, each at its field if the catalog has that,
// and leaves out those that it has already.
func Flag(d *doc.Document, findings []Finding) {
	for _, found := range findings {
		f := found.Finding
		if d.Declared(f.Ref) == nil || f.Row > len(d.Tables[f.Table]) {
			f.Ref = doc.Ref{}
		}
		if !slices.ContainsFunc(d.Findings, func(old doc.Finding) bool {
			return old.Code == f.Code && old.Ref == f.Ref && maps.Equal(old.Message.Args, f.Message.Args)
		}) {
			d.Findings = append(d.Findings, f)
		}
	}
}
