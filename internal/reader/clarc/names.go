package clarc

import (
	"cmp"
	"slices"
	"strings"

	"rohrpost/internal/clarc"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/mapping"
	"rohrpost/internal/spec"
)

// complete maps all that the settings leave out to its own name.
func complete(config Config, catalogs doc.Catalogs) mapping.Config {
	names := mapping.Config{Fields: config.Fields, Locale: config.Locale, Memory: config.Memory}
	for name, t := range config.Tables.All() {
		names.Tables = append(names.Tables, spec.Entry[mapping.Table]{Key: name, Value: mapping.Table{Rows: cmp.Or(t.Rows, name), Fields: t.Fields}})
	}
	for _, c := range catalogs {
		names.Fields = withOwnNames(names.Fields, c.Fields)
		for _, t := range c.Tables {
			i := slices.Index(names.Tables.Keys(), t.Name)
			if i < 0 {
				i, names.Tables = len(names.Tables), append(names.Tables, spec.Entry[mapping.Table]{Key: t.Name, Value: mapping.Table{Rows: t.Name}})
			}
			names.Tables[i].Value.Fields = withOwnNames(names.Tables[i].Value.Fields, t.Columns)
		}
	}
	return names
}

func withOwnNames(mapped spec.Map[mapping.Field], fields doc.Fields) spec.Map[mapping.Field] {
	for _, f := range fields {
		if _, given := mapped.Get(f.Name); !given {
			mapped = append(mapped, spec.Entry[mapping.Field]{Key: f.Name, Value: mapping.Field{From: f.Name}})
		}
	}
	return mapped
}

// record is a document or a row.
type record struct {
	fields []clarc.Field
	tables []clarc.Table
}

type syntax struct{}

func (syntax) Compile(path string) (mapping.Path[record], error) { return name(path), nil }

// name is that of a field or of a table.
type name string

func (n name) Values(r record) (data []locale.Datum) {
	for _, f := range r.fields {
		if strings.EqualFold(f.Name, string(n)) {
			data = append(data, f.Datum)
		}
	}
	return data
}

func (n name) Rows(r record) (rows []record) {
	for _, t := range r.tables {
		if strings.EqualFold(t.Name, string(n)) {
			for _, fields := range t.Rows {
				rows = append(rows, record{fields: fields})
			}
		}
	}
	return rows
}

func (n name) Describe(record) string { return string(n) }

var (
	unplacedField = i18n.Define("clarc_unplaced_field",
		`The catalog has no field for {name} of {file}.`, `Der Katalog hat kein Feld für {name} aus {file}.`)
	unplacedRows = i18n.Define("clarc_unplaced_rows",
		`The catalog has no table for the rows of {name} in {file}.`, `Der Katalog hat keine Tabelle für die Zeilen von {name} in {file}.`)
)

// flagUnplaced names the values that the catalog has no place for. The findings
// refer to the CLARC names, so a catalog switch drops them with the values.
func (r *reader) flagUnplaced(d *doc.Document, x index) {
	if d.Catalog == nil {
		return
	}
	flagged := map[doc.Ref]bool{}
	for _, f := range d.Findings {
		flagged[f.Ref] = f.Code == string(unplacedField) || f.Code == string(unplacedRows)
	}
	flag := func(level doc.Level, code i18n.Code, ref doc.Ref, name string) {
		if !flagged[ref] && !r.ignores(name) {
			flagged[ref] = true
			d.Findings = append(d.Findings, doc.Finding{Ref: ref, Code: string(code), Level: level, Message: code.With("name", name, "file", x.file.Name)})
		}
	}
	flagFields := func(table string, fields []clarc.Field, mapped spec.Map[mapping.Field], declared doc.Fields) {
		for _, f := range fields {
			if !f.IsBlank() && !slices.ContainsFunc(mapped, func(e spec.Entry[mapping.Field]) bool {
				return strings.EqualFold(e.Value.From, f.Name) && declared.Get(e.Key) != nil
			}) {
				flag(doc.Warning, unplacedField, doc.Ref{Field: table + f.Name}, table+f.Name)
			}
		}
	}
	flagFields("", x.Fields, r.names.Fields, d.Catalog.Fields)
	for _, t := range x.Tables {
		i := slices.IndexFunc(r.names.Tables, func(e spec.Entry[mapping.Table]) bool {
			return strings.EqualFold(e.Value.Rows, t.Name) && d.Catalog.Columns(e.Key) != nil
		})
		for _, row := range t.Rows {
			if i < 0 {
				flag(doc.Error, unplacedRows, doc.Ref{Table: t.Name}, t.Name)
			} else {
				flagFields(t.Name+".", row, r.names.Tables[i].Value.Fields, d.Catalog.Columns(r.names.Tables[i].Key))
			}
		}
	}
}
