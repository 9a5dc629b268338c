package doc

import (
	"context"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// AddFile stores what write produces and adds it to the document as f, of which
// it takes the name, the role and the parent. It returns the file as added.
func (d *Document) AddFile(ctx context.Context, f File, write func(io.Writer) error) (File, error) {
	var err error
	if f.Content, err = d.Storage.Put(ctx, f.Name, write); err != nil {
		return File{}, err
	}
	return d.Attach(f), nil
}

// Attach adds a file whose content is stored already. Its name is cut down to
// its last path element, and numbered if it is taken.
func (d *Document) Attach(f File) File {
	name := path.Base(strings.ReplaceAll(norm.NFC.String(strings.ToValidUTF8(f.Name, "_")), `\`, "/"))
	if strings.Trim(name, "./ ") == "" {
		name = "file"
	}
	if f.Name = name; d.File(name) != nil {
		f.Name = d.numbered(f.Stem(), path.Ext(name))
	}
	d.Files = append(d.Files, f)
	return f
}

// numbered returns a free name. Names that are taken mostly form a run from 2, so
// it counts them and begins at the end of that, rather than try each of thousands.
func (d *Document) numbered(stem, ext string) string {
	number, prefix := 2, stem+"-"
	for i := range d.Files {
		if rest, found := strings.CutPrefix(d.Files[i].Name, prefix); found && strings.TrimLeft(rest, "0123456789") == ext {
			number++
		}
	}
	for ; ; number++ {
		if name := prefix + strconv.Itoa(number) + ext; d.File(name) == nil {
			return name
		}
	}
}

// File returns the file with that name, in any letter case, or nil. The pointer
// holds until the list of files next changes.
func (d *Document) File(name string) *File {
	for i := range d.Files {
		if strings.EqualFold(d.Files[i].Name, name) {
			return &d.Files[i]
		}
	}
	return nil
}

// RenameFile gives a file another name, which is cleaned and numbered as by
// [Document.Attach]. Its pages and the files made of it follow.
func (d *Document) RenameFile(old, name string) (File, bool) {
	i := slices.IndexFunc(d.Files, func(f File) bool { return strings.EqualFold(f.Name, old) })
	if i < 0 {
		return File{}, false
	}
	f, others := d.Files[i], Document{Files: slices.Delete(slices.Clone(d.Files), i, i+1)}
	old, f.Name = f.Name, name
	f = others.Attach(f)
	d.Files[i] = f
	for i := range d.Files {
		if d.Files[i].Parent == old {
			d.Files[i].Parent = f.Name
		}
	}
	d.Pages = slices.Clone(d.Pages)
	for i := range d.Pages {
		if d.Pages[i].File == old {
			d.Pages[i].File = f.Name
		}
	}
	return f, true
}

// DropFile takes a file off the document's list. Its content stays in storage.
func (d *Document) DropFile(name string) {
	d.Files = slices.DeleteFunc(d.Files, func(f File) bool { return strings.EqualFold(f.Name, name) })
}
