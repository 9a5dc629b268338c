package script

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"rohrpost/internal/charset"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// document is a document as a script sees it.
type document struct {
	readOnly
	*doc.Document

	run    *run
	macros *macro.Run
	header *row
	tables map[string]*table
}

func (r *run) newDocument(d *doc.Document) *document {
	return &document{Document: d, run: r, macros: r.library.Start(r.ctx, d), tables: map[string]*table{}}
}

func (d *document) object() goja.Value { return d.run.vm.NewDynamicObject(d) }

func (d *document) Keys() []string { return append(macro.Facts(), "fields", "tables") }

func (d *document) Has(name string) bool { return slices.Contains(d.Keys(), name) }

func (d *document) Set(name string, _ goja.Value) bool {
	d.run.throwf("doc.%s cannot be set; values are in doc.fields", name)
	return false
}

func (d *document) Get(name string) goja.Value {
	r := d.run
	switch {
	case name == "fields":
		if d.header == nil {
			d.header = d.newRow("", 0)
		}
		return d.header.object
	case name == "tables":
		return r.vm.NewDynamicObject(tables{document: d})
	case d.Has(name):
		fact, err := d.macros.Fact(name)
		r.check(err)
		return r.toJS(fact)
	}
	methods := d.methods()
	if method, ok := methods[name]; ok {
		return r.function(method)
	}
	r.checkName(name, spec.Unknown("member of doc", name, append(d.Keys(), slices.Sorted(maps.Keys(methods))...)))
	return nil
}

func (d *document) methods() map[string]func(call) any {
	return map[string]func(call) any{
		"readText":    func(c call) any { return d.run.decode(d.read(c.Argument(0)), c.Argument(1)) },
		"readBytes":   func(c call) any { return d.run.byteArray(d.read(c.Argument(0))) },
		"addFile":     d.editor(d.addFile),
		"replaceFile": d.editor(d.replaceFile),
		"renameFile":  d.editor(d.renameFile),
		"removeFile":  d.editor(d.removeFile),
		"flag":        d.editor(d.flag),
		"clone":       d.clone,
	}
}

func (d *document) checkEditable() {
	if d.run.env.Phase == component.AfterExport {
		d.run.throwf("the document has been exported and can no longer be changed")
	}
}

func (d *document) editor(edit func(call) any) func(call) any {
	return func(c call) any {
		d.checkEditable()
		return edit(c)
	}
}

// file finds a file, given itself or its name.
func (d *document) file(v goja.Value) doc.File {
	name := cmp.Or(option(v, "name"), v.String())
	f := d.File(name)
	if f == nil {
		names := make([]string, len(d.Files))
		for i, f := range d.Files {
			names[i] = f.Name
		}
		d.run.check(spec.Unknown("file", name, names))
	}
	return *f
}

// read returns a copy of a file's content.
func (d *document) read(file goja.Value) []byte {
	f := d.file(file)
	r, err := d.Open(d.run.ctx, f)
	d.run.check(macro.Outside(err))
	defer r.Close()
	return d.run.readAll(r, f.Name)
}

// readAll leaves the script room to work on what it reads.
func (r *run) readAll(in io.Reader, name string) []byte {
	most := int64(r.grants.Memory) / 4
	data, err := io.ReadAll(io.LimitReader(in, most+1))
	r.check(macro.Outside(err))
	if int64(len(data)) > most {
		r.throwf(`%s is larger than %s, a quarter of the script's "memory"`, name, spec.Size(most))
	}
	return data
}

func (r *run) decode(data []byte, name goja.Value) string {
	var encoding charset.Encoding
	if !absent(name) {
		r.check(encoding.UnmarshalText([]byte(name.String())))
	}
	text, err := encoding.Decode(data)
	r.check(err)
	return text
}

func (d *document) store(name string, content goja.Value) doc.Content {
	data, most := d.run.bytes(content), d.run.env.Limits.FileSize
	if int64(len(data)) > int64(most) {
		d.run.check(fault.Limit("file_size", "%s is larger than %s", name, most))
	}
	stored, err := d.Storage.Put(d.run.ctx, name, doc.Bytes(data))
	d.run.check(macro.Outside(err))
	return stored
}

func (d *document) addFile(c call) any {
	if most := d.run.env.Limits.ContainerFiles; len(d.Files) >= most {
		d.run.check(fault.Limit("container_files", "the document has more than %d files", most))
	}
	name := d.run.text(c.Argument(0), "the file's name")
	return macro.FileRecord(d.Attach(doc.File{Name: name, Role: doc.Generated, Content: d.store(name, c.Argument(1))}))
}

// replaceFile puts a generated file in another's place: no changed content is
// ever called an original.
func (d *document) replaceFile(c call) any {
	name := d.file(c.Argument(0)).Name
	content := d.store(name, c.Argument(1))
	f := d.File(name)
	if f.Content = content; f.Role.Delivered() {
		f.Role = doc.Generated
	}
	return macro.FileRecord(*f)
}

func (d *document) renameFile(c call) any {
	f, _ := d.RenameFile(d.file(c.Argument(0)).Name, d.run.text(c.Argument(1), "the new name"))
	return macro.FileRecord(f)
}

func (d *document) removeFile(c call) any {
	d.DropFile(d.file(c.Argument(0)).Name)
	return nil
}

func (d *document) flag(c call) any {
	options := c.Argument(1)
	f := doc.Finding{
		Field: option(options, "field"), Message: d.run.reason(c.Argument(0)),
		Code: cmp.Or(option(options, "code"), "script"), Level: cmp.Or(doc.Level(option(options, "level")), doc.Error),
	}
	if levels := []string{string(doc.Error), string(doc.Warning), string(doc.Info)}; !slices.Contains(levels, string(f.Level)) {
		d.run.check(spec.Unknown("level", string(f.Level), levels))
	}
	about := &row{document: d}
	if v := member(options, "row"); v != nil {
		if about = rowOf(v); about == nil || about.document != d {
			d.run.throwf("row must be one of the document's rows")
		}
	}
	if f.Table, f.Row = about.table, about.number; f.Field != "" {
		d.run.check(about.checkField(f.Field))
	}
	d.Findings = append(d.Findings, f)
	return nil
}

func (d *document) clone(call) any {
	r := d.run
	if r.env.Phase != component.BeforeExport {
		r.throwf("only a script in before_export can clone a document")
	}
	if most := r.env.Limits.BatchDocuments; len(r.clones) >= most {
		r.check(fault.Limit("batch_documents", "the script makes more than %d clones", most))
	}
	clone := d.Clone()
	r.clones = append(r.clones, clone)
	return r.newDocument(clone).object()
}
