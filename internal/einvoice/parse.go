package einvoice

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"rohrpost/internal/fault"
	"rohrpost/internal/xmlin"
)

// How the namespaces of each family of syntaxes start.
const (
	UBLSpaces    = "urn:oasis:names:specification:ubl:schema:xsd:"
	CEFACTSpaces = "urn:un:unece:uncefact:data:standard:"
)

// envelope is the root element in which Peppol carries a document.
const envelope = "StandardBusinessDocument"

// ErrNoInvoice is within the error about a file that is something else.
var ErrNoInvoice = errors.New("not an e-invoice")

// Parse reads an invoice, which it knows by its root element alone. It fails
// only if the XML is broken, nested deeper than depth, or no invoice. A value
// that is missing or makes no sense is kept as stated.
func Parse(r io.Reader, depth int) (*Invoice, error) {
	d := xmlin.NewDecoder(r, xmlin.Options{Depth: depth})
	start, err := d.Root()
	if err != nil {
		return nil, err
	}
	if !mayBeInvoice(start.Name) {
		return nil, foreign(start.Name)
	}
	root, err := d.Tree(start)
	if err != nil {
		return nil, err
	}
	if root.Name.Local == envelope && len(root.Children) > 0 {
		root = root.Children[len(root.Children)-1]
	}
	if countLines(root) > maxLines {
		return nil, fault.Permanentf("the invoice has more than %d lines, which is too many to hold in memory", maxLines)
	}
	inv := &Invoice{Syntax: syntaxOf(root.Name), Root: root}
	switch inv.Syntax {
	case UBLInvoice, UBLCreditNote:
		inv.readUBL(root)
	case CII, ZUGFeRD1:
		inv.readCII(root)
	default:
		return nil, foreign(root.Name)
	}
	return inv, nil
}

// maxLines bounds an invoice's memory: a [Line] takes over a kilobyte, even an empty one.
const maxLines = 200_000

func countLines(e *xmlin.Element) (count int) {
	for _, child := range e.Children {
		switch child.Name.Local {
		case "InvoiceLine", "CreditNoteLine", "SubInvoiceLine", "SubCreditNoteLine":
			count += 1 + countLines(child)
		case "IncludedSupplyChainTradeLineItem":
			count++
		case "SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction":
			count += countLines(child)
		}
	}
	return count
}

// sniffSize is how far into a file its root element must start for [Sniff].
const sniffSize = 64 << 10

// Sniff reports whether r starts like an invoice. It is cheap for any content.
func Sniff(r io.Reader) bool {
	start, err := xmlin.NewDecoder(io.LimitReader(r, sniffSize), xmlin.Options{Depth: 1}).Root()
	return err == nil && mayBeInvoice(start.Name)
}

func mayBeInvoice(root xml.Name) bool { return syntaxOf(root) != "" || root.Local == envelope }

func syntaxOf(root xml.Name) Syntax {
	switch ubl := strings.HasPrefix(root.Space, UBLSpaces); {
	case ubl && root.Local == "Invoice":
		return UBLInvoice
	case ubl && root.Local == "CreditNote":
		return UBLCreditNote
	case root.Local == "CrossIndustryInvoice":
		return CII
	case root.Local == "CrossIndustryDocument", root == xml.Name{Space: CEFACTSpaces + "CBFBUY:5", Local: "Invoice"}: // the latter is its draft
		return ZUGFeRD1
	}
	return ""
}

func foreign(root xml.Name) error {
	space := "no namespace"
	if root.Space != "" {
		space = "the namespace " + root.Space
	}
	return fault.Permanent(fmt.Errorf("%w: the root element is <%s> in %s", ErrNoInvoice, root.Local, space))
}

// IsStandardName reports whether ZUGFeRD or Factur-X names an invoice so inside a PDF.
func IsStandardName(name string) bool {
	return slices.Contains([]string{"factur-x.xml", "xrechnung.xml", "zugferd-invoice.xml", "ZUGFeRD-invoice.xml"}, name)
}
