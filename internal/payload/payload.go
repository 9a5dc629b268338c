// Package payload decides, the same way for every target, which of a document's
// files are sent, what they are called, and what index goes with them.
package payload

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/index"
	"rohrpost/internal/macro"
	"rohrpost/internal/safename"
	"rohrpost/internal/spec"
)

const (
	maxExtension = 16
	maxFolders   = 16
)

// Config is the settings that all targets for files share.
type Config struct {
	Name      string        `yaml:"name" doc:"A template for the files' name, without the extension. Slashes in its own text make subfolders; those in values do not. By default it is the name of the first original."`
	Subfolder string        `yaml:"subfolder" doc:"A template for a path below the target's root. Here slashes in values count too, so a document can choose its destination. It cannot leave the root."`
	Files     doc.Selection `yaml:"files" doc:"The files to send, as patterns such as *.pdf or roles such as role:converted. By default all; those with the role index or working only if that role is named."`
	Index     index.Config  `yaml:"index" doc:"The index, such as json, which is sent last as NAME.index.EXT."`
}

// Packer makes the payloads of one target.
type Packer struct {
	name, subfolder *macro.Template
	files           doc.Selection
	index           *index.Format
}

// New compiles the settings.
func New(config Config, env component.Env) (*Packer, error) {
	var faults spec.Faults
	p := &Packer{files: config.Files}
	var err error
	p.index, err = index.New(config.Index, env)
	faults.Add(err, "index")
	p.name, err = macro.For(env).Template(config.Name)
	faults.Add(err, "name")
	p.subfolder, err = macro.For(env).Template(config.Subfolder)
	faults.Add(err, "subfolder")
	return p, faults.Err()
}

// Payload is what one document sends to one target.
type Payload struct {
	doc     *doc.Document
	files   []doc.File
	index   *index.Format
	stem    string   // with its subfolders
	endings []string // of each file, and then of the index
}

// Pack chooses and names the files of d.
func (p *Packer) Pack(ctx context.Context, d *doc.Document) (*Payload, error) {
	files := slices.DeleteFunc(p.files.Of(d.Files), func(f doc.File) bool {
		if f.Role == doc.Index || f.Role == doc.Working {
			return !strings.Contains(strings.ToLower(p.files.String()), "role:"+string(f.Role))
		}
		return len(p.files) == 0 && f.Spent && recordNumber(d) != ""
	})
	switch {
	case len(files) == 0 && len(p.files) > 0:
		return nil, fault.Permanentf("files: %s matches none of the document's files (%s)", p.files, listNames(d.Files))
	case len(files) == 0 && p.index == nil:
		return nil, fault.Permanentf("the document has no files, and the target writes no index")
	}
	stem, err := p.stem(ctx, d)
	if err != nil {
		return nil, err
	}
	load := &Payload{doc: d, files: files, index: p.index, stem: stem, endings: endings(files)}
	if p.index != nil {
		load.endings = append(load.endings, ".index"+p.index.Extension)
	}
	return load, nil
}

// recordNumber is set for a document that is one record of a data file or an
// archive, which would otherwise be sent whole with every one of them. A mail's
// subject can end in a number too, so the file that was split must be there.
func recordNumber(d *doc.Document) string {
	i := strings.LastIndex(d.Input, " #")
	if i < 0 {
		return ""
	}
	source, number := d.Input[:i], d.Input[i+len(" #"):]
	if _, err := strconv.Atoi(number); err != nil || !slices.ContainsFunc(d.Files, func(f doc.File) bool {
		return f.Spent && strings.HasSuffix(source, f.Name) || f.Role == doc.Working && path.Ext(f.Name) == ".record"
	}) {
		return ""
	}
	return number
}

func listNames(files []doc.File) string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	return strings.Join(names, ", ")
}

func (p *Packer) stem(ctx context.Context, d *doc.Document) (string, error) {
	subfolder, err := p.subfolder.Render(ctx, d, nil)
	if err != nil {
		return "", fmt.Errorf("subfolder: %w", err)
	}
	named, err := p.name.Render(ctx, d, safename.Text)
	if err != nil {
		return "", fmt.Errorf("name: %w", err)
	}
	folders, name := path.Split(strings.ReplaceAll(named, `\`, "/"))
	if folders = safename.Path(subfolder + "/" + folders); strings.Count(folders, "/") >= maxFolders {
		return "", fault.Permanentf("the destination is more than %d folders deep", maxFolders)
	}
	return path.Join(folders, cmp.Or(safename.Name(name), safename.Name(firstStem(d)), "document")), nil
}

func firstStem(d *doc.Document) string {
	if len(d.Files) == 0 {
		return d.ID
	}
	first := d.Files[max(0, slices.IndexFunc(d.Files, func(f doc.File) bool { return f.Role == doc.Original }))]
	stem := strings.TrimSuffix(first.Name, extension(first.Name))
	if number := recordNumber(d); number != "" && first.Spent {
		return stem + "-" + number
	}
	return stem
}

func extension(name string) string {
	if ext := path.Ext(name); len(ext) <= maxExtension {
		return ext
	}
	return ""
}

// endings numbers files that have the same extension: .pdf, .2.pdf, .3.pdf.
func endings(files []doc.File) []string {
	endings, taken, counts := make([]string, len(files), len(files)+1), map[string]bool{}, map[string]int{}
	for i, f := range files {
		ext := strings.TrimRight(safename.Text(extension(f.Name)), ". ")
		ending, kind := ext, safename.Fold(ext)
		for taken[safename.Fold(ending)] {
			counts[kind]++
			ending = "." + strconv.Itoa(counts[kind]+1) + ext
		}
		endings[i], taken[safename.Fold(ending)] = ending, true
	}
	return endings
}

// Names returns a name for each file and then for the index, as slash-separated
// paths. Choice 1 is the names as configured; each later one adds its number to all.
func (p *Payload) Names(choice int) []string {
	stem := p.stem
	if choice > 1 {
		stem += "-" + strconv.Itoa(choice)
	}
	names := make([]string, len(p.endings))
	for i, ending := range p.endings {
		names[i] = stem + ending
	}
	return names
}
