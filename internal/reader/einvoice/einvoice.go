// Package einvoice reads an e-invoice into the invoice catalog.
package einvoice

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"path"
	"slices"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/einvoice/rules"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
)

// Kind declares the reader.
func Kind(pool *pages.Pool) component.Kind[component.Reader] {
	return component.Declare(component.About{
		Name: "einvoice",
		Doc: "Reads an e-invoice into the fields of the `invoice` catalog. It takes UBL, CII, XRechnung, ZUGFeRD 1 and 2 and " +
			"Factur-X, as XML or inside a PDF, and adds what is embedded to the document's files. " +
			"Totals that do not add up are an error finding. A document with no e-invoice is passed over.",
		Example: `{}`,
	}, func(config Config, env component.Env) (component.Reader, error) {
		return &reader{config, carrier.Finder{Pool: pool, Limits: env.Limits}}, nil
	})
}

// Config is the settings of the reader.
type Config struct {
	File     doc.Selection `yaml:"file" doc:"The files to look in. By default all."`
	Required bool          `yaml:"required" doc:"A document with no e-invoice fails, rather than going on to be read off its pages."`
}

type reader struct {
	Config

	finder carrier.Finder
}

var (
	another = i18n.Define("einvoice_another",
		"{name} is another invoice ({number}) than {first}, which was read. Send it as a document of its own.",
		"{name} ist eine andere Rechnung ({number}) als die gelesene {first}. Senden Sie sie als eigenes Dokument.")
	brokenAttachment = i18n.Define("einvoice_broken_attachment",
		`The embedded file "{name}" is damaged and was not taken out.`,
		"Die eingebettete Datei „{name}“ ist beschädigt und wurde nicht entnommen.")
)

// Read implements [component.Reader].
func (r *reader) Read(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	all, err := r.finder.All(ctx, d, r.File)
	if errors.Is(err, einvoice.ErrNoInvoice) && !r.Required {
		return component.Outcome{}, nil
	} else if err != nil {
		return component.Outcome{}, err
	}
	lead := all[0]
	xml, files := lead.XML, newAttacher(d)
	if lead.Hybrid {
		xml = files.attach(xml)
	}
	for _, file := range lead.Beside {
		files.attach(file)
	}
	if err := r.takeOut(ctx, files, lead.Invoice, xml); err != nil {
		return component.Outcome{}, err
	}

	filler{d, xml.Name}.invoice(lead.Invoice)
	rules.Flag(d, rules.Totals(lead.Invoice))
	for _, other := range all[1:] {
		if identity(other.Invoice) != identity(lead.Invoice) {
			flagOnce(d, another.With("name", other.Delivered(), "number", other.Number.Value, "first", lead.Delivered()))
		}
	}
	d.Note(carrier.Note, xml.Name)
	return component.Outcome{}, nil
}

// identity tells a second invoice from the same one in another syntax or wrapping.
func identity(inv *einvoice.Invoice) [4]string {
	iban, _ := inv.IBAN()
	return [4]string{inv.Number.Value, inv.Seller.Name.Value, inv.Totals.Gross.Exact.String(), iban.Value}
}

func flagOnce(d *doc.Document, m i18n.Message) {
	rules.Flag(d, []rules.Finding{{Code: string(m.Code), Level: doc.Error, Message: m}})
}

// attacher adds files to a document, except those that an earlier reading has added.
type attacher struct {
	d       *doc.Document
	earlier map[[2]string][]doc.File // by parent and checksum
}

func newAttacher(d *doc.Document) attacher {
	a := attacher{d, map[[2]string][]doc.File{}}
	for _, f := range d.Files {
		key := [2]string{f.Parent, f.SHA256}
		a.earlier[key] = append(a.earlier[key], f)
	}
	return a
}

func (a attacher) attach(file doc.File) doc.File {
	key := [2]string{file.Parent, file.SHA256}
	if same := a.earlier[key]; len(same) > 0 {
		a.earlier[key] = same[1:]
		return same[0]
	}
	return a.d.Attach(file)
}

// takeOut adds the supporting documents that are embedded in the XML.
func (r *reader) takeOut(ctx context.Context, files attacher, inv *einvoice.Invoice, xml doc.File) error {
	embedded := slices.DeleteFunc(slices.Clone(inv.Documents), func(e einvoice.Document) bool { return !e.Content.Filled() })
	if most := r.finder.Limits.ContainerFiles; len(embedded) > most {
		return fault.Limit("container_files", "%s holds %d files, more than %d", xml.Name, len(embedded), most)
	}
	var broken []string
	for _, e := range embedded {
		name := cmp.Or(e.Filename.Value, e.ID.Value, "attachment")
		content, err := files.d.Storage.Put(ctx, name, doc.Copy(e.Open()))
		if _, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt {
			broken = append(broken, name)
			continue
		} else if err != nil {
			return err
		}
		if path.Ext(name) == "" {
			name += media.Extension(content.Media)
		}
		files.attach(doc.File{Content: content, Name: name, Role: doc.Attachment, Parent: xml.Name})
	}
	if broken != nil {
		flagOnce(files.d, brokenAttachment.With("name", strings.Join(broken, ", ")))
	}
	return nil
}
