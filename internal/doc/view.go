package doc

import "rohrpost/internal/i18n"

// View is a document as users see it: in `try --json`, the JSON index and the API.
type View struct {
	ID       string             `json:"id,omitempty"`
	Batch    string             `json:"batch,omitempty"`
	Input    string             `json:"input"`
	Scenario string             `json:"scenario"`
	Catalog  string             `json:"catalog"`
	State    State              `json:"state"`
	Reason   string             `json:"reason,omitempty"`
	Fields   Object[Value]      `json:"fields"`
	Tables   Object[TableView]  `json:"tables"`
	Doubtful []string           `json:"doubtful"`
	Findings []FindingView      `json:"findings"`
	Files    []FileView         `json:"files"`
	Receipts map[string]Receipt `json:"receipts,omitempty"`
	Pages    []PageView         `json:"pages,omitempty"`
}

// TableView is a table's rows, each with all its columns.
type TableView []Object[Value]

// FindingView is a finding with its message worded.
type FindingView struct {
	Code     string   `json:"code"`
	Level    Level    `json:"level"`
	Field    string   `json:"field,omitempty"`
	Message  string   `json:"message"`
	Twin     string   `json:"twin,omitempty"`
	Override Override `json:"override,omitzero"`
}

// FileView is a file without its place in storage.
type FileView struct {
	Name   string `json:"name"`
	Role   Role   `json:"role"`
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
	Media  string `json:"media_type"`
	URL    string `json:"url,omitempty"`
}

// PageView is a page's plain text.
type PageView struct {
	Text string `json:"text"`
}

// View shows the document with every field of its catalog and its messages in
// lang. It leaves out working files, and Pages, which few callers want.
func (d *Document) View(lang i18n.Language) View {
	v := View{
		ID: d.ID, Batch: d.Batch, Input: d.Input, Scenario: d.Scenario, State: d.State, Receipts: d.Receipts,
		Doubtful: []string{}, Findings: make([]FindingView, len(d.Findings)), Files: make([]FileView, 0, len(d.Files)),
	}
	if c := d.Catalog; c != nil {
		v.Catalog, v.Fields = c.Name, d.Fields.view(c.Fields)
		for _, table := range c.Tables {
			rows := make(TableView, len(d.Tables[table.Name]))
			for i, row := range d.Tables[table.Name] {
				rows[i] = row.view(table.Columns)
			}
			v.Tables = append(v.Tables, Member[TableView]{table.Name, rows})
		}
	}
	for _, ref := range d.Doubtful() {
		v.Doubtful = append(v.Doubtful, ref.String())
	}
	for i, f := range d.Findings {
		v.Findings[i] = FindingView{f.Code, f.Level, f.String(), f.Message.In(lang), f.Twin, f.Override}
	}
	for _, f := range d.Files {
		if f.Role != Working {
			v.Files = append(v.Files, f.View())
		}
	}
	return v
}

// View shows the file.
func (f File) View() FileView {
	return FileView{Name: f.Name, Role: f.Role, SHA256: f.SHA256, Size: f.Size, Media: f.Media}
}

func (r Row) view(fields Fields) Object[Value] {
	object := make(Object[Value], len(fields))
	for i, f := range fields {
		object[i] = Member[Value]{f.Name, r[f.Name].Value}
	}
	return object
}

// Object is a JSON object that keeps the catalog's order.
type Object[T any] []Member[T]

// Member is one name of an [Object] with its value.
type Member[T any] struct {
	Name  string
	Value T
}

// Document returns one that has this view again. Its files have no content yet.
func (v View) Document() *Document {
	d := &Document{
		ID: v.ID, Batch: v.Batch, Input: v.Input, Scenario: v.Scenario, State: v.State, Receipts: v.Receipts,
		Catalog: &Catalog{Name: v.Catalog}, Tables: map[string][]Row{},
	}
	d.Fields, d.Catalog.Fields = rowOf(v.Fields)
	for _, table := range v.Tables {
		var columns Fields
		rows := make([]Row, len(table.Value))
		for i, object := range table.Value {
			rows[i], columns = rowOf(object)
		}
		d.Tables[table.Name], d.Catalog.Tables = rows, append(d.Catalog.Tables, Table{table.Name, columns})
	}
	for _, name := range v.Doubtful {
		ref := ParseRef(name)
		if cell, exists := d.row(ref)[ref.Field]; exists {
			cell.Doubtful = true
			d.row(ref)[ref.Field] = cell
		}
	}
	for _, f := range v.Findings {
		d.Findings = append(d.Findings, Finding{Ref: ParseRef(f.Field), Code: f.Code, Level: f.Level, Message: i18n.Verbatim(f.Message), Twin: f.Twin, Override: f.Override})
	}
	for _, f := range v.Files {
		d.Files = append(d.Files, File{Name: f.Name, Role: f.Role, SHA256: f.SHA256, Size: f.Size, Media: f.Media})
	}
	return d
}

func rowOf(object Object[Value]) (Row, Fields) {
	row, fields := make(Row, len(object)), make(Fields, len(object))
	for i, m := range object {
		row[m.Name], fields[i] = Cell{Value: m.Value}, &Field{Name: m.Name, Type: m.Value.Type()}
	}
	return row, fields
}
