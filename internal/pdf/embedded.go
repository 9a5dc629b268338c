package pdf

import (
	"cmp"
	"io"
	"slices"

	"rohrpost/internal/pdf/object"
)

// Embedded describes a file inside a PDF, in the PDF's own words.
type Embedded struct {
	Name, Description string
	Relationship      string // to the document, such as Alternative, Data or Source
	Media             string
}

type embeddedStream struct {
	Embedded

	stream object.Stream
}

// Embedded lists the files in the name tree, those associated with the document
// or a page, and those in annotations, each once.
func (d *Document) Embedded() ([]Embedded, error) {
	streams, err := d.embeddedStreams()
	files := make([]Embedded, len(streams))
	for i, s := range streams {
		files[i] = s.Embedded
	}
	return files, err
}

// OpenEmbedded reads the content of the file at an index of [Document.Embedded].
func (d *Document) OpenEmbedded(index int) (io.Reader, error) {
	streams, err := d.embeddedStreams()
	if err != nil {
		return nil, err
	}
	s := streams[index].stream
	if s.Raw().Size() == 0 {
		return s.Raw(), nil
	}
	return d.file.Decode(s.Raw(), d.file.Filters(s))
}

func (d *Document) embeddedStreams() (_ []embeddedStream, err error) {
	if d.embedded == nil {
		err = d.sound(func() { d.embedded = d.findEmbedded() })
	}
	if err != nil {
		d.embedded = nil
	}
	return d.embedded, err
}

func (d *Document) findEmbedded() []embeddedStream {
	f, found, seen := d.file, []embeddedStream{}, map[object.Ref]bool{}
	text := func(v object.Value) string { return object.As[object.String](f, v).Text() }
	add := func(key string, specification object.Value) {
		file := f.Dict(specification)
		versions := f.Dict(file["EF"])
		ref, _ := versions["F"].(object.Ref)
		if ref == 0 {
			ref, _ = versions["UF"].(object.Ref)
		}
		stream, embedded := f.Resolve(ref).(object.Stream)
		if embedded && !seen[ref] {
			seen[ref] = true
			found = append(found, embeddedStream{Embedded{
				Name: cmp.Or(text(file["UF"]), text(file["F"]), key, "attachment"), Description: text(file["Desc"]),
				Relationship: string(f.Name(file["AFRelationship"])), Media: string(f.Name(stream.Dict["Subtype"])),
			}, stream})
		}
	}
	associated := func(owner object.Dict) {
		for _, specification := range f.List(owner["AF"]) {
			add("", specification)
		}
	}

	for nodes := slices.Clone(f.List(f.Dict(d.catalog()["Names"])["EmbeddedFiles"])); len(nodes) > 0; nodes = nodes[1:] {
		node := f.Dict(nodes[0])
		if d.revisits(seen, nodes[0]) {
			continue
		}
		for pairs := f.List(node["Names"]); len(pairs) >= 2; pairs = pairs[2:] {
			add(text(pairs[0]), pairs[1])
		}
		nodes = append(nodes, f.List(node["Kids"])...)
	}
	associated(d.catalog())
	for _, p := range d.pages {
		associated(p.dict)
		for _, annotation := range d.annotations(p) {
			add("", annotation["FS"])
		}
	}
	return found
}
