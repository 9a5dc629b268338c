// Package datev exports supplier invoices as files for DATEV.
package datev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rohrpost/internal/component"
	"rohrpost/internal/datev"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/fault"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
	"rohrpost/internal/payload"
	"rohrpost/internal/safename"
	"rohrpost/internal/spec"
)

// Folder makes the target that puts the finished files into a folder, exactly once.
type Folder func(spec.Path, payload.Config, component.Env) (component.Exporter, error)

// Kind declares the target.
func Kind(folder Folder) component.Kind[component.Exporter] {
	return component.Declare(component.About{
		Name: "datev",
		Doc: "Writes each supplier invoice into a folder as a file for DATEV, exactly once. That is a ZIP for Belegtransfer " +
			"(XML-Schnittstelle online 6.0) or a booking batch (EXTF). DATEV's rules for the fields are checked before verification.",
		Example: `{path: datev, adviser: 29098, client: 55003, account_length: 4}`,
	}, func(config Config, env component.Env) (component.Exporter, error) {
		faults := config.check()
		e := &exporter{Config: config, values: compile(config, env, &faults)}
		var err error
		e.folder, err = folder(config.Path, payload.Config{Name: config.Name, Subfolder: config.Subfolder}, env)
		faults.Add(err)
		return e, faults.Err()
	})
}

// The formats.
const (
	proposal     = "xml"
	batchAndScan = "extf+images"
)

const batchPrefix = "EXTF_"

// Config is the settings of the target.
type Config struct {
	Path      spec.Path     `yaml:"path" required:"true" shorthand:"true" doc:"The folder, such as one that Belegtransfer watches."`
	Format    string        `yaml:"format" default:"xml" enum:"xml,extf,extf+images" doc:"A booking proposal with its images in a ZIP; a finished booking as CSV; or that CSV with a ZIP of the images, linked by a GUID."`
	Name      string        `yaml:"name" doc:"A template for the file's name, without the extension. For extf it starts with EXTF_. By default it is the name of the first original."`
	Subfolder string        `yaml:"subfolder" doc:"A template for a path below the folder."`
	Files     doc.Selection `yaml:"files" doc:"The images. By default the PDFs and scans, and an e-invoice that came as bare XML."`
	datev.Client

	Fields      spec.Map[string] `yaml:"fields" doc:"Expressions for the values that are not in the fields of the invoice catalog, by those fields' names, and for exchange_rate, which is what one euro costs in the invoice's currency."`
	Text        string           `yaml:"text" doc:"An expression for the booking text. By default the seller's name."`
	Account     string           `yaml:"account" doc:"An expression for the expense account. Like the three below, it is worked out for each row of the table taxes."`
	TaxKey      string           `yaml:"tax_key" doc:"An expression for the tax key (BU-Schlüssel)."`
	CostCentre  string           `yaml:"cost_centre" doc:"An expression for KOST1."`
	CostCentre2 string           `yaml:"cost_centre2" doc:"An expression for KOST2."`
}

func (c Config) final() bool { return c.Format != proposal }

var chart = regexp.MustCompile(`^(\d\d){0,2}$`)

func (c Config) check() (faults spec.Faults) {
	const folderLength = 40
	within := func(key string, value, least, most int) {
		if value == 0 && c.final() {
			faults.Add(fmt.Errorf("the format %s needs %s", c.Format, key))
		} else if value != 0 && (value < least || value > most) {
			faults.Add(fmt.Errorf("must be between %d and %d", least, most), key)
		}
	}
	within("adviser", c.Adviser, 1001, 9_999_999)
	within("client", c.Number, 1, 99_999)
	within("account_length", c.AccountLength, 4, 8)
	within("fiscal_year", c.FiscalYear, 1, 12)
	if c.final() && c.Account == "" {
		faults.Add(fmt.Errorf("the format %s needs account", c.Format))
	}
	if c.final() && c.Name != "" && (!strings.HasPrefix(c.Name, batchPrefix) || strings.Contains(c.Name, "}/")) {
		faults.Add(errors.New("DATEV only imports a file whose name starts with "+batchPrefix), "name")
	}
	if !chart.MatchString(c.Chart) {
		faults.Add(errors.New("must be two digits, such as 03"), "chart")
	}
	if length := utf8.RuneCountInString(c.Folder); length == 0 || length > folderLength {
		faults.Add(fmt.Errorf("must have 1 to %d characters", folderLength), "invoice_folder")
	}
	return faults
}

type exporter struct {
	Config

	values *values
	folder component.Exporter
}

func (e *exporter) prepare(ctx context.Context, d *doc.Document) (*datev.Booking, []doc.Finding, error) {
	invoice, err := e.values.of(ctx, d)
	if err != nil {
		return nil, nil, err
	}
	booking, findings := e.Prepare(invoice, e.final())
	return booking, findings, nil
}

// Vet implements [component.Vetter].
func (e *exporter) Vet(ctx context.Context, d *doc.Document) error {
	_, findings, err := e.prepare(ctx, d)
	if fault.ClassOf(err) == fault.ClassPermanent { // often a value that a person has yet to fill in
		d.Flag(doc.Error, "", notWorkedOut.With("cause", err.Error()))
		return nil
	}
	d.Findings = append(d.Findings, findings...)
	return err
}

// Export implements [component.Exporter]. The parcel's key is the GUID, by which
// DATEV is said to skip a document that it has already.
func (e *exporter) Export(ctx context.Context, p *component.Parcel) (doc.Receipt, error) {
	booking, findings, err := e.prepare(ctx, p.Doc)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(findings, doc.Finding.Blocks); i >= 0 {
		return nil, fault.Permanentf("DATEV would refuse the invoice: %s", strings.TrimPrefix(fmt.Sprint(findings[i].Ref, ": ", findings[i].Message), ": "))
	}
	packed := *p
	if packed.Doc, err = e.pack(ctx, p, booking); err != nil {
		return nil, err
	}
	receipt, err := e.folder.Export(ctx, &packed)
	if err == nil && e.hasImages() {
		receipt["guid"] = p.Key
	}
	return receipt, err
}

func (e *exporter) hasImages() bool { return e.Format == proposal || e.Format == batchAndScan }

// pack returns the document with DATEV's files in place of its own.
func (e *exporter) pack(ctx context.Context, p *component.Parcel, booking *datev.Booking) (*doc.Document, error) {
	d, stem, now, link := p.Doc.Clone(), "invoice", time.Now(), ""
	if i := slices.IndexFunc(d.Files, func(f doc.File) bool { return f.Role == doc.Original }); i >= 0 {
		stem = d.Files[i].Stem()
	}
	if d.Files = nil; e.final() {
		stem = batchPrefix + stem
	}
	if e.hasImages() {
		images, err := e.images(ctx, p.Doc)
		if err != nil {
			return nil, err
		}
		link = p.Key
		if _, err := d.AddFile(ctx, doc.File{Name: stem + ".zip", Role: doc.Generated}, func(w io.Writer) error {
			return booking.WritePackage(w, datev.Package{GUID: p.Key, Created: now, Images: images, ImagesOnly: e.final()})
		}); err != nil {
			return nil, err
		}
	}
	if !e.final() {
		return d, nil
	}
	_, err := d.AddFile(ctx, doc.File{Name: stem + ".csv", Role: doc.Generated}, func(w io.Writer) error { return booking.WriteEXTF(w, link, now) })
	return d, err
}

func (e *exporter) images(ctx context.Context, d *doc.Document) ([]datev.Image, error) {
	files := e.Files.Of(d.Files)
	if len(e.Files) == 0 {
		files = showing(d)
	}
	if len(files) == 0 && (len(e.Files) > 0 || e.final()) {
		return nil, fault.Permanentf("files: the document has no image for DATEV")
	}
	images := make([]datev.Image, len(files))
	for i, f := range files {
		images[i] = datev.Image{Extension: safename.Text(media.Extension(f.Media)), Size: f.Size, Write: func(w io.Writer) error {
			r, err := d.Open(ctx, f)
			if err != nil {
				return err
			}
			defer r.Close()
			return doc.Copy(r)(w)
		}}
	}
	return images, nil
}

// showing returns the files that show the invoice, before those that it encloses.
func showing(d *doc.Document) []doc.File {
	xml := d.File(d.Notes[carrier.Note])
	inside := func(f doc.File) bool {
		parent := d.File(f.Parent)
		return f.Role == doc.Attachment && parent != nil && (parent.Media == media.PDF || parent == xml)
	}
	var invoice, enclosed []doc.File
	if xml != nil && !inside(*xml) {
		invoice = append(invoice, *xml)
	}
	for _, f := range pages.Files(d, nil) {
		if inside(f) {
			enclosed = append(enclosed, f)
		} else {
			invoice = append(invoice, f)
		}
	}
	return append(invoice, enclosed...)
}

// Probe implements [component.Prober].
func (e *exporter) Probe(ctx context.Context) error {
	if prober, ok := e.folder.(component.Prober); ok {
		return prober.Probe(ctx)
	}
	return nil
}
