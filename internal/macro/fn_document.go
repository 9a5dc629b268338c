package macro

import (
	"errors"
	"path"
	"strings"
	"uuid"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
)

func documentFunctions() []*Function {
	return []*Function{{
		Signature: "findFiles(selector: text): files", Doc: "Lists the files that fit a name pattern such as `*.pdf` or a role such as `role:original`.",
		Example: `findFiles("*.PDF")[0].name`, Gives: "order.pdf",
		run: func(r *Run, a args) (any, error) {
			files, err := r.selectFiles(a.text(0))
			return mapped(files, FileRecord), err
		},
	}, {
		Signature: "hasFile(selector: text): bool", Doc: "Tells whether a file fits a name pattern or a role.",
		Example: `hasFile("*.xml")`, Gives: "false",
		run: func(r *Run, a args) (any, error) {
			files, err := r.selectFiles(a.text(0))
			return len(files) > 0, err
		},
	}, {
		Signature: "stem(name: text): text", Doc: "Gives a file's name without its folder and its extension.",
		Example: `stem("scans/order.pdf")`, Gives: "order",
		run: ofText(func(name string) string { return doc.File{Name: name[strings.LastIndexAny(name, `/\`)+1:]}.Stem() }),
	}, {
		Signature: "extension(name: text): text", Doc: "Gives a file's extension in small letters, without the dot.",
		Example: `extension("Scan.PDF")`, Gives: "pdf",
		run: ofText(func(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) }),
	}, {
		Signature: "counter(name: text): whole",
		Doc:       "Counts up from 1, across all scenarios and instances. No number is given twice; a retry or a crash can leave a gap.",
		Example:   `"ER-" + padLeft(counter("incoming"), 5)`, Gives: "ER-00001", varies: true,
		run: func(r *Run, a args) (any, error) {
			if r.counters == nil {
				return nil, errors.New("there are no counters here")
			}
			n, err := r.counters.Next(r.ctx, a.text(0))
			return n, Outside(err)
		},
	}, {
		Signature: "uuid(): text", Doc: "Makes a random UUID.",
		Example: `len(uuid())`, Gives: "36", varies: true, run: pure(func(args) string { return uuid.New().String() }),
	}}
}

func checkFunctions() []*Function {
	return []*Function{{
		Signature: "compact(text): text", Doc: "Drops spaces and punctuation and puts letters in capitals, as IBANs and VAT ids are stored.",
		Example: `compact("de89 3704 0044 0532 0130 00")`, Gives: "DE89370400440532013000", run: ofText(checkdigit.Compact),
	}, {
		Signature: "validIBAN(text): bool", Doc: "Checks an IBAN's country, length and check digits.",
		Example: `validIBAN("DE89 3704 0044 0532 0130 00")`, Gives: "true", run: ofText(checkdigit.IBAN),
	}, {
		Signature: "validVATID(text): bool", Doc: "Checks the form and the check digits of a VAT id from the EU, Switzerland, Norway or the UK. It does not ask whether the id was issued.",
		Example: `validVATID("DE 136 695 976")`, Gives: "true", run: ofText(checkdigit.VATID),
	}, {
		Signature: "validReference(text): bool", Doc: "Checks an RF creditor reference or a Swiss QR reference.",
		Example: `validReference("RF18 5390 0754 7034")`, Gives: "true",
		run: ofText(func(s string) bool { return checkdigit.RF(s) || checkdigit.QRReference(s) }),
	}, {
		Signature: "validGTIN(text): bool", Doc: "Checks a GTIN, EAN or GLN.",
		Example: `validGTIN("4006381333931")`, Gives: "true", run: ofText(checkdigit.GTIN),
	}, {
		Signature: "validLuhn(text): bool", Doc: "Checks a number that ends in a Luhn check digit.",
		Example: `validLuhn("79927398713")`, Gives: "true", run: ofText(checkdigit.Luhn),
	}}
}

func (r *Run) selectFiles(selector string) ([]doc.File, error) {
	selection := make(doc.Selection, 1)
	if err := selection[0].UnmarshalText([]byte(selector)); err != nil {
		return nil, err
	}
	return selection.Of(r.doc.Files), nil
}
