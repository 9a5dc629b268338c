package datev

import (
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"rohrpost/internal/charset"
	"rohrpost/internal/fault"
	"rohrpost/internal/xmlout"
)

const (
	generator     = "Rohrpost"
	version       = "6.0"
	documentSpace = "http://xml.datev.de/bedi/tps/document/v06.0"
	ledgerSpace   = "http://xml.datev.de/bedi/tps/ledger/v060"
	schemaSpace   = "http://www.w3.org/2001/XMLSchema-instance"

	mostImages     = 49 // a document has 50 extensions, and the ledger is one
	largestPackage = 465_000_000
	smallImages    = 64 << 10 // up to which setting up another compressor does not pay
)

// Image is a file that shows the invoice.
type Image struct {
	Extension string // with its dot
	Size      int64
	Write     func(io.Writer) error
}

// Package is the ZIP of the XML-Schnittstelle online, with one invoice.
type Package struct {
	// GUID is how DATEV knows the document, and links an EXTF booking to it.
	GUID    string
	Created time.Time
	Images  []Image
	// ImagesOnly leaves out the booking proposal, because an EXTF file has the booking.
	ImagesOnly bool
}

// WritePackage writes a flat ZIP with document.xml, the ledger file and the images.
func (b *Booking) WritePackage(w io.Writer, p Package) error {
	var size int64
	for _, image := range p.Images {
		size += image.Size
	}
	if len(p.Images) > mostImages || size > largestPackage {
		return fault.Permanentf("DATEV takes at most %d files and 465 MB for one invoice; choose fewer with the setting files", mostImages)
	}
	archive := zip.NewWriter(w)
	add := func(name string, method uint16, write func(io.Writer) error) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: p.Created})
		if err != nil {
			return err
		}
		return write(entry)
	}
	if err := add("document.xml", zip.Deflate, func(w io.Writer) error { return b.writeDocument(w, p) }); err != nil {
		return err
	}
	if !p.ImagesOnly {
		if err := add(p.ledgerName(), zip.Deflate, b.writeLedger); err != nil {
			return err
		}
	}
	if size > smallImages { // scans are compressed already, and trying hard takes many times as long
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	}
	for i, image := range p.Images {
		if err := add(p.imageName(i), zip.Deflate, image.Write); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (p Package) ledgerName() string { return p.GUID + "-ledger.xml" }

func (p Package) imageName(i int) string {
	return fmt.Sprintf("%s-%d%s", p.GUID, i+1, p.Images[i].Extension)
}

func (b *Booking) writeDocument(w io.Writer, p Package) error {
	const incoming, monthKey, folderKey = "1", "1", "3"
	x := xmlout.New(w, charset.Encoding{})
	x.Start("archive", "xmlns", documentSpace, "xmlns:xsi", schemaSpace, "xsi:schemaLocation", documentSpace+" Document_v060.xsd",
		"version", version, "generatingSystem", generator)
	x.Start("header")
	x.Leaf("date", p.Created.Format("2006-01-02T15:04:05"))
	if b.client.Adviser > 0 {
		x.Leaf("consultantNumber", strconv.Itoa(b.client.Adviser))
	}
	if b.client.Number > 0 {
		x.Leaf("clientNumber", strconv.Itoa(b.client.Number))
	}
	x.End()
	x.Start("content")
	x.Start("document", "guid", p.GUID, "type", incoming)
	if !p.ImagesOnly {
		x.Start("extension", "xsi:type", "accountsPayableLedger", "datafile", p.ledgerName())
		x.Leaf("property", "", "key", monthKey, "value", b.date.Format("2006-01"))
		x.Leaf("property", "", "key", folderKey, "value", b.client.Folder)
		x.End()
	}
	for i := range p.Images {
		x.Leaf("extension", "", "xsi:type", "File", "name", p.imageName(i))
	}
	return x.Close()
}

func (b *Booking) writeLedger(w io.Writer) error {
	x := xmlout.New(w, charset.Encoding{})
	x.Start("LedgerImport", "xmlns", ledgerSpace, "xmlns:xsi", schemaSpace,
		"xsi:schemaLocation", ledgerSpace+" Belegverwaltung_online_ledger_import_v060.xsd",
		"version", version, "generator_info", generator, "generating_system", generator,
		"xml_data", "Kopie nur zur Verbuchung berechtigt nicht zum Vorsteuerabzug")
	x.Start("consolidate", "consolidatedAmount", b.total.StringFixed(cents), "consolidatedDate", isoDay(b.date),
		"consolidatedInvoiceId", b.number, "consolidatedCurrencyCode", b.currency)
	for _, part := range b.parts {
		x.Start("accountsPayableLedger")
		for _, element := range b.record(part) {
			if element[1] != "" {
				x.Leaf(element[0], element[1])
			}
		}
		x.End()
	}
	return x.Close()
}

// record lists a ledger record's elements and their values, in the schema's order.
func (b *Booking) record(part Part) [][2]string {
	const informationLength, blockPayment = 120, "9"
	var rate, information, conditions string
	if part.Rate.Valid && isPercentage(part.Rate.Decimal) {
		rate = part.Rate.Decimal.StringFixed(cents)
	}
	if b.number != b.original {
		information = cut(b.original, informationLength)
	}
	if b.noPayment {
		conditions = blockPayment
	}
	return [][2]string{
		{"date", isoDay(b.date)}, {"amount", fixed(part.Gross, cents)}, {"discountAmount", fixed(discountOn(part, b.discountPercent), cents)},
		{"accountNo", part.Account}, {"buCode", part.TaxKey}, {"costCategoryId", part.CostCentre}, {"costCategoryId2", part.CostCentre2},
		{"tax", rate}, {"information", information}, {"currencyCode", b.currency}, {"invoiceId", b.number}, {"bookingText", b.text},
		{"vatId", b.vatID}, {"exchangeRate", fixed(b.exchangeRate, ratePlaces)}, {"iban", b.iban}, {"swiftCode", b.bic},
		{"paymentConditionsId", conditions}, {"discountPercentage", fixed(b.discountPercent, cents)}, {"discountPaymentDate", isoDay(b.discountUntil)},
		{"dueDate", isoDay(b.due)}, {"bpAccountNo", b.creditor}, {"deliveryDate", isoDay(b.delivered)}, {"orderId", b.order},
		{"supplierName", b.seller}, {"supplierCity", b.city},
	}
}

// fixed spells a number, and 0 as nothing.
func fixed(n decimal.Decimal, places int32) string {
	if n.IsZero() {
		return ""
	}
	return n.StringFixed(places)
}

// spell spells a day, and none as nothing.
func spell(day time.Time, layout string) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(layout)
}

func isoDay(day time.Time) string { return spell(day, time.DateOnly) }
