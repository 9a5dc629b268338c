package builtin

import (
	"rohrpost/internal/component"
	"rohrpost/internal/convert/command"
	"rohrpost/internal/convert/image"
	"rohrpost/internal/convert/mailbody"
	"rohrpost/internal/convert/merge"
	"rohrpost/internal/convert/pdfa"
	"rohrpost/internal/convert/readable"
	"rohrpost/internal/convert/text"
	"rohrpost/internal/doc"
	"rohrpost/internal/export/datev"
	"rohrpost/internal/export/folder"
	"rohrpost/internal/export/http"
	"rohrpost/internal/export/mail"
	"rohrpost/internal/export/s3"
	"rohrpost/internal/export/sftp"
	"rohrpost/internal/export/sql"
	"rohrpost/internal/pages"
	"rohrpost/internal/payload"
	"rohrpost/internal/reader/clarc"
	"rohrpost/internal/reader/csv"
	"rohrpost/internal/reader/einvoice"
	"rohrpost/internal/reader/excel"
	"rohrpost/internal/reader/filename"
	"rohrpost/internal/reader/json"
	"rohrpost/internal/reader/unbundle"
	"rohrpost/internal/reader/xml"
	hotfolder "rohrpost/internal/source/folder"
	"rohrpost/internal/source/imap"
	"rohrpost/internal/spec"
	"rohrpost/internal/step/check"
	"rohrpost/internal/step/checkinvoice"
	"rohrpost/internal/step/classify"
	"rohrpost/internal/step/deferral"
	"rohrpost/internal/step/duplicates"
	"rohrpost/internal/step/extraction"
	"rohrpost/internal/step/files"
	"rohrpost/internal/step/lookup"
	"rohrpost/internal/step/ocr"
	"rohrpost/internal/step/scripting"
	"rohrpost/internal/step/set"
	"rohrpost/internal/step/split"
	"rohrpost/internal/step/supplier"
	"rohrpost/internal/step/table"
	"rohrpost/internal/step/validate"
	"rohrpost/internal/step/verify"
	mailfile "rohrpost/internal/unpack/mail"
	"rohrpost/internal/unpack/zip"
)

// Components lists every component, in the order of the reference. Those that work
// on pages share the pool.
func Components(pool *pages.Pool) component.Set {
	return component.Set{
		Sources: []component.Kind[component.Source]{hotfolder.Kind, imap.Kind},
		Readers: []component.Kind[component.Reader]{
			unbundle.Kind(pool, classify.Weigh), json.Kind, xml.Kind, csv.Kind, excel.Kind, filename.Kind, clarc.Kind, einvoice.Kind(pool),
		},
		Steps: []component.Kind[component.Step]{
			set.Kind, verify.Kind, check.Kind, deferral.Kind, table.Kind, files.Kind, lookup.Kind, scripting.Kind,
			ocr.Kind(pool), split.Kind(pool),
			validate.Kind(pool), classify.Kind(pool), extraction.Kind(pool), supplier.Kind, checkinvoice.Kind, duplicates.Kind,
		},
		Converters: []component.Kind[component.Converter]{
			mailbody.Kind, pdfa.Kind(pool), merge.Kind(pool), text.Kind(pool), image.Kind(pool), command.Kind(pool), readable.Kind,
		},
		Exporters: []component.Kind[component.Exporter]{
			folder.Kind, http.Kind, sftp.Kind, s3.Kind, sql.Kind, mail.Kind, datev.Kind(intoFolder),
		},
		Unpackers: []func(doc.Limits) component.Unpacker{mailfile.New, zip.New},
	}
}

func intoFolder(path spec.Path, files payload.Config, env component.Env) (component.Exporter, error) {
	return folder.New(folder.Config{Path: path, Config: files}, env)
}
