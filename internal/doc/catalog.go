package doc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rohrpost/internal/i18n"
	"rohrpost/internal/spec"
)

// Catalog is a fixed set of typed header fields and tables. It never changes
// once the configuration is loaded. A nil catalog has no fields.
type Catalog struct {
	Name   string
	Label  i18n.Text
	Fields Fields
	Tables []Table
}

// Table is a named list of columns.
type Table struct {
	Name    string
	Columns Fields
}

// Fields are header fields or columns, in the order of the configuration.
type Fields []*Field

// Field declares a header field or a column.
type Field struct {
	Name     string
	Type     Type      `yaml:"type" shorthand:"true" default:"text" enum:"text,integer,decimal,date,datetime,bool" doc:"What the field holds."`
	Label    i18n.Text `yaml:"label" doc:"What people see in place of the name."`
	Required bool      `yaml:"required" doc:"An empty value is an error finding."`
	Default  string    `yaml:"default" doc:"The value until something else is read, spelled as a program would: 12.50, 2027-01-04."`
	Generate string    `yaml:"generate" doc:"An expression that gives the value if the field is still empty after reading."`
	Pattern  Pattern   `yaml:"pattern" doc:"A regular expression that the whole value must match."`
	Allowed  []string  `yaml:"allowed" doc:"The only values that the field may have."`

	Hints
	spec.Given
}

// Hints are the part of a field's declaration that says how to find it on a page.
type Hints struct {
	Labels []string `yaml:"labels" doc:"The words that stand beside or above the value on a page, or over a column. Case, accents, spacing and punctuation do not matter."`
	Check  string   `yaml:"check" enum:"iban,vat_id,gtin,luhn,rf" doc:"The check digits that the value has. Extraction looks for a value that passes them, and doubts one that does not."`
}

// Title is the field's label in lang, or else its name.
func (f *Field) Title(lang i18n.Language) string {
	if label := f.Label.In(lang); label != "" {
		return label
	}
	return f.Name
}

// Get returns the field with that name, or nil.
func (fs Fields) Get(name string) *Field {
	for _, f := range fs {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Names lists the fields' names.
func (fs Fields) Names() []string {
	names := make([]string, len(fs))
	for i, f := range fs {
		names[i] = f.Name
	}
	return names
}

// Field returns the header field with that name, or nil.
func (c *Catalog) Field(name string) *Field {
	if c == nil {
		return nil
	}
	return c.Fields.Get(name)
}

// Columns returns the columns of a table, or nil if there is no such table.
func (c *Catalog) Columns(table string) Fields {
	if c != nil {
		for _, t := range c.Tables {
			if t.Name == table {
				return t.Columns
			}
		}
	}
	return nil
}

// Catalogs are all the catalogs that a document might have at some point. Its
// checks return a fault with a suggestion for a name that none of them has.
type Catalogs []*Catalog

// Get returns the catalog with that name, or nil.
func (cs Catalogs) Get(name string) *Catalog {
	for _, c := range cs {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Check makes sure that there is such a catalog.
func (cs Catalogs) Check(name string) error {
	return cs.check("catalog", name, func(c *Catalog) []string { return []string{c.Name} })
}

// CheckField makes sure that some catalog has the header field.
func (cs Catalogs) CheckField(name string) error {
	return cs.check("field", name, func(c *Catalog) []string { return c.Fields.Names() })
}

// CheckTable makes sure that some catalog has the table.
func (cs Catalogs) CheckTable(name string) error {
	return cs.check("table", name, func(c *Catalog) (names []string) {
		for _, t := range c.Tables {
			names = append(names, t.Name)
		}
		return names
	})
}

// CheckColumn makes sure that the table has the column in some catalog.
func (cs Catalogs) CheckColumn(table, name string) error {
	return cs.check("column", name, func(c *Catalog) []string { return c.Columns(table).Names() })
}

func (cs Catalogs) check(what, name string, namesOf func(*Catalog) []string) error {
	var known []string
	for _, c := range cs {
		known = append(known, namesOf(c)...)
	}
	if slices.Contains(known, name) {
		return nil
	}
	slices.Sort(known)
	return spec.Unknown(what, name, slices.Compact(known))
}

// Pattern is a regular expression for a whole value. The zero Pattern takes all.
type Pattern struct {
	source string
	whole  *regexp.Regexp
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if _, err = regexp.Compile(string(text)); err != nil {
		return fmt.Errorf("not a regular expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	p.source = string(text)
	p.whole, err = regexp.Compile(`^(?:` + p.source + `)$`)
	return err
}

// Match reports whether all of text fits.
func (p *Pattern) Match(text string) bool { return p.whole == nil || p.whole.MatchString(text) }

// String returns the expression as it was configured.
func (p *Pattern) String() string { return p.source }
