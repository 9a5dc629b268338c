// Package mapping is what all readers share that map places in a file to fields:
// choosing the file, reading values as people wrote them, filling tables, finding
// the files that an index names, and making many documents of many records. A
// reader only supplies a [Tree], the options of a sheet, or a [Syntax].
package mapping

import (
	"errors"
	"slices"
	"strconv"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/locale"
	"rohrpost/internal/spec"
)

// Config is the settings that all mapping readers have.
type Config struct {
	File    doc.Selection   `yaml:"file" doc:"Which file to read, by name pattern or role. By default it is the one of this format, a delivered file before a generated one."`
	Fields  spec.Map[Field] `yaml:"fields" doc:"Where each header field is found."`
	Tables  spec.Map[Table] `yaml:"tables" doc:"Where the rows of each table are found."`
	Files   []Attachment    `yaml:"files" doc:"Where a record names or embeds the files that belong to it."`
	GroupBy []string        `yaml:"group_by" doc:"Records that agree in these places become one document."`
	Split   *bool           `yaml:"split" doc:"Whether each record becomes a document. By default it does, unless the records are the rows of a table."`
	Locale  locale.Locale   `yaml:"locale" doc:"How to read ambiguous numbers and dates, such as de, de-CH or en-US. By default it is the scenario's."`
	Memory  spec.Size       `yaml:"memory" default:"1GB" doc:"About how much memory one file may take, with the rows that it fills. One that needs more is refused."`
}

// Field says where one value is.
type Field struct {
	From string `yaml:"from" shorthand:"true" required:"true" doc:"The path, or the column's heading."`
	Join string `yaml:"join" doc:"Joins several values with this text. Without it, values that differ are a finding."`
}

// Table says where a table's rows are.
type Table struct {
	Rows   string          `yaml:"rows" doc:"The path of the rows within a record. Without it, each record is one row."`
	Fields spec.Map[Field] `yaml:"fields" required:"true" doc:"Where each column is found, starting from the row."`
}

// Attachment says where a record names or embeds files.
type Attachment struct {
	Rows    string `yaml:"rows" doc:"The path of the entries, where a record embeds several files."`
	Name    string `yaml:"name" shorthand:"true" doc:"Where the file's name is. Without content, it must be a file of the same delivery."`
	Content string `yaml:"content" doc:"Where the file's content is, in Base64."`
}

// Mapping is the compiled places of fields, tables and files.
type Mapping[R any] struct {
	fields      []field[R]
	tables      []table[R]
	attachments []attachment[R]
	key         []place[R]
	split       bool
	flat        bool // see [Traits.Columns]
	locale      locale.Locale
	limits      doc.Limits
	memory      spec.Size
	// expectsValues warns of a file in which no path finds anything.
	expectsValues bool
}

// place is a compiled path with its source.
type place[R any] struct {
	Path[R]

	source string
}

type field[R any] struct {
	place[R]

	name string
	join string
	typ  doc.Type // in the first catalog that has the field
}

type table[R any] struct {
	name    string
	rows    place[R]
	columns []field[R]
}

type attachment[R any] struct{ rows, name, content place[R] }

// rowsOf returns the rows within records; without a path, they are the rows.
func (p place[R]) rowsOf(records []R) []R {
	if p.Path == nil {
		return records
	}
	var rows []R
	for _, record := range records {
		rows = append(rows, p.Rows(record)...)
	}
	return rows
}

func newReader[R any](config Config, env component.Env, traits Traits, f format[R]) (*reader[R], error) {
	m, err := compile(config, env, f, traits.Columns)
	m.expectsValues = true
	return &reader[R]{Mapping: m, format: f, traits: traits, selection: config.File}, err
}

// Compile returns the mapping alone, for a reader that chooses its file and
// finds its records itself.
func Compile[R any](config Config, env component.Env, syntax Syntax[R]) (*Mapping[R], error) {
	return compile(config, env, syntax, false)
}

func compile[R any](config Config, env component.Env, syntax Syntax[R], flat bool) (*Mapping[R], error) {
	c := compiler[R]{syntax: syntax, flat: flat, catalogs: env.Catalogs}
	m := &Mapping[R]{split: true, flat: flat, limits: env.Limits, memory: config.Memory}
	m.fields = c.fields("", config.Fields, "fields")
	for name, t := range config.Tables.All() {
		if err := env.Catalogs.CheckTable(name); err != nil {
			c.faults.Add(err, "tables", name)
			continue
		}
		m.tables = append(m.tables, table[R]{name, c.rows(t.Rows, "tables", name, "rows"), c.fields(name, t.Fields, "tables", name, "fields")})
		m.split = m.split && (t.Rows != "" || config.GroupBy != nil)
	}
	for i, a := range config.Files {
		at := strconv.Itoa(i)
		if a.Name == "" && a.Content == "" {
			c.faults.Add(errors.New(`needs "name" or "content"`), "files", at)
		}
		m.attachments = append(m.attachments, attachment[R]{
			c.rows(a.Rows, "files", at, "rows"), c.place(a.Name, "files", at, "name"), c.place(a.Content, "files", at, "content"),
		})
	}
	for i, source := range config.GroupBy {
		if source == "" {
			c.faults.Add(errors.New("must not be empty"), "group_by", strconv.Itoa(i))
		}
		m.key = append(m.key, c.place(source, "group_by", strconv.Itoa(i)))
	}
	if config.Split != nil {
		if m.split = *config.Split; !m.split && m.key != nil {
			c.faults.Add(errors.New(`"group_by" makes several documents, so "split" cannot be false`), "split")
		}
	}
	var err error
	m.locale, err = config.Locale.Or(env.Locale)
	c.faults.Add(err, "locale")
	return m, c.faults.Err()
}

type compiler[R any] struct {
	syntax   Syntax[R]
	flat     bool
	catalogs doc.Catalogs
	faults   spec.Faults
}

func (c *compiler[R]) place(source string, at ...string) place[R] {
	if source == "" {
		return place[R]{}
	}
	path, err := c.syntax.Compile(source)
	c.faults.Add(err, at...)
	return place[R]{path, source}
}

func (c *compiler[R]) rows(source string, at ...string) place[R] {
	if source != "" && c.flat {
		c.faults.Add(errors.New(`this format has no rows within a record; leave "rows" out`), at...)
		return place[R]{}
	}
	return c.place(source, at...)
}

func (c *compiler[R]) fields(table string, fields spec.Map[Field], at ...string) []field[R] {
	var compiled []field[R]
	for name, f := range fields.All() {
		at := append(slices.Clip(at), name)
		if table == "" {
			c.faults.Add(c.catalogs.CheckField(name), at...)
		} else {
			c.faults.Add(c.catalogs.CheckColumn(table, name), at...)
		}
		compiled = append(compiled, field[R]{c.place(f.From, at...), name, f.Join, c.typeOf(doc.Ref{Table: table, Field: name})})
	}
	return compiled
}

func (c *compiler[R]) typeOf(ref doc.Ref) doc.Type {
	for _, catalog := range c.catalogs {
		if declared := (&doc.Document{Catalog: catalog}).Declared(ref); declared != nil {
			return declared.Type
		}
	}
	return doc.Text
}
