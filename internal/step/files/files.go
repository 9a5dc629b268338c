// Package files is the step that adds, renames and drops a document's files.
package files

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "files",
	Doc: "Changes which files a document has. Of `drop`, `rename` and `add`, those that are given run in this order. " +
		"What was delivered stays in storage as it came, whatever is done here.",
	Example: "drop: [\"*.p7s\"]\nrename: {files: \"*.pdf\", to: \"{{ invoice_number }}\"}\nadd: {name: note.txt, text: \"Received as {{ input }}\"}",
}, build)

type config struct {
	Drop   doc.Selection `yaml:"drop" doc:"The files that later steps and targets no longer see."`
	Rename []renaming    `yaml:"rename" doc:"Files to give another name."`
	Add    []addition    `yaml:"add" doc:"Files to add."`
}

type renaming struct {
	Files doc.Selection `yaml:"files" required:"true" doc:"The files to rename. Several with one extension are numbered."`
	To    string        `yaml:"to" required:"true" doc:"A template for the new name. Each file keeps its extension."`

	to *macro.Template
}

type addition struct {
	Name string    `yaml:"name" doc:"A template for the name. A copy keeps its own by default."`
	Text string    `yaml:"text" doc:"A template for the content, which is written in UTF-8."`
	From spec.Path `yaml:"from" doc:"A file to copy, such as the terms of business. It is read with the configuration."`

	name, text *macro.Template
	content    []byte
}

type step config

func build(c config, env component.Env) (component.Step, error) {
	if c.Drop == nil && c.Rename == nil && c.Add == nil {
		return nil, errors.New(`give at least one of "drop", "rename" and "add"`)
	}
	compiler := macro.For(env)
	var faults spec.Faults
	for i := range c.Rename {
		var err error
		c.Rename[i].to, err = compiler.Template(c.Rename[i].To)
		faults.Add(err, "rename", strconv.Itoa(i), "to")
	}
	for i := range c.Add {
		faults.Add(c.Add[i].compile(compiler, env), "add", strconv.Itoa(i))
	}
	return step(c), faults.Err()
}

func (a *addition) compile(compiler *macro.Compiler, env component.Env) (err error) {
	var faults spec.Faults
	switch {
	case (a.From == "") == (a.Text == ""):
		return errors.New(`give either "text" or "from"`)
	case a.From != "":
		a.content, err = env.ReadFile(a.From)
		faults.Add(err, "from")
		if a.Name == "" {
			a.Name = filepath.Base(string(a.From))
		}
	case a.Name == "":
		return errors.New(`a file with a "text" needs a "name"`)
	default:
		a.text, err = compiler.Template(a.Text)
		faults.Add(err, "text")
	}
	a.name, err = compiler.Template(a.Name)
	faults.Add(err, "name")
	return faults.Err()
}

func (s step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	if len(s.Drop) > 0 {
		d.Files = slices.DeleteFunc(d.Files, s.Drop.Matches)
	}
	for _, r := range s.Rename {
		if err := r.apply(ctx, d); err != nil {
			return component.Outcome{}, err
		}
	}
	for _, a := range s.Add {
		if err := a.apply(ctx, d); err != nil {
			return component.Outcome{}, err
		}
	}
	return component.Outcome{}, nil
}

// slashes keeps a value such as 17/2027 from being taken for a path.
var slashes = strings.NewReplacer("/", "_", `\`, "_")

// apply leaves the names alone if the new one is empty, as it is while a person
// has yet to supply the value.
func (r renaming) apply(ctx context.Context, d *doc.Document) error {
	name, err := r.to.Render(ctx, d, slashes.Replace)
	if err != nil {
		return err
	}
	for _, f := range r.Files.Of(d.Files) {
		stem, extension := name, path.Ext(f.Name)
		if strings.EqualFold(path.Ext(name), extension) {
			stem = strings.TrimSuffix(name, path.Ext(name))
		}
		if strings.TrimSpace(stem) != "" {
			d.RenameFile(f.Name, stem+extension)
		}
	}
	return nil
}

func (a addition) apply(ctx context.Context, d *doc.Document) error {
	name, err := a.name.Render(ctx, d, slashes.Replace)
	if err != nil {
		return err
	}
	if strings.TrimSpace(name) == "" {
		return fault.Permanentf("the file name %s is empty", a.name)
	}
	if a.text != nil {
		text, err := a.text.Render(ctx, d, nil)
		if err != nil {
			return err
		}
		a.content = []byte(text)
	}
	_, err = d.AddFile(ctx, doc.File{Name: name, Role: doc.Generated}, doc.Bytes(a.content))
	return err
}
