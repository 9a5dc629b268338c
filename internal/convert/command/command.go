// Package command converts files with an outside program.
package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/converted"
	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
	"rohrpost/internal/pages"
	"rohrpost/internal/spec"
)

type config struct {
	converted.Naming

	Files     doc.Selection `yaml:"files" required:"true" doc:"The files to convert. The program is started once for each."`
	Run       []string      `yaml:"run" required:"true" doc:"The program and its arguments, one to an entry; no shell reads them. {input} is a copy of the file, {output} the file to write, {outdir} the folder of {output}, and {temp} an empty folder. With no {input} the file is the standard input, and with neither {output} nor {outdir} the standard output is the result. Arguments are templates."`
	Extension string        `yaml:"extension" default:"pdf" doc:"The extension of the result."`
	Timeout   time.Duration `yaml:"timeout" default:"2m" doc:"The longest run of the program."`
}

// Kind declares the converter.
func Kind(pool *pages.Pool) component.Kind[component.Converter] {
	return component.Declare(component.About{
		Name: "command",
		Doc: "Converts files with an outside program, such as LibreOffice or Ghostscript. The document fails if the program does, or " +
			"if it writes nothing. A result that has lost the content of a page or an embedded file is dropped with a warning.",
		Example: `files: ["*.docx", "*.xlsx", "*.odt"]
run: [soffice, --headless, "-env:UserInstallation=file://{temp}", --convert-to, pdf, --outdir, "{outdir}", "{input}"]`,
	}, func(c config, env component.Env) (component.Converter, error) { return newConverter(c, env, pool) })
}

type converter struct {
	config

	pool      *pages.Pool
	env       component.Env
	namer     converted.Namer
	program   string
	arguments []*macro.Template
	running   chan struct{} // one place for each core
}

var plainExtension = regexp.MustCompile(`^\.[0-9A-Za-z]{1,10}$`)

func newConverter(c config, env component.Env, pool *pages.Pool) (*converter, error) {
	var faults spec.Faults
	if c.Extension = "." + strings.ToLower(strings.TrimPrefix(c.Extension, ".")); !plainExtension.MatchString(c.Extension) {
		faults.Add(errors.New("an extension is letters and digits, such as pdf"), "extension")
	}
	namer, err := c.Compile("converted", env)
	faults.Add(err)
	if len(c.Run) == 0 || c.Run[0] == "" || strings.Contains(c.Run[0], "{") {
		faults.Add(errors.New(`write the program first and then each argument by itself, as in [gs, "{input}"]`), "run")
		return nil, faults
	}
	made := &converter{config: c, pool: pool, env: env, namer: namer, program: c.Run[0], running: make(chan struct{}, runtime.GOMAXPROCS(0))}
	if filepath.Base(made.program) != made.program && !filepath.IsAbs(made.program) {
		made.program = filepath.Join(env.Dir, made.program)
	}
	for i, argument := range c.Run[1:] {
		template, err := macro.For(env).Template(argument)
		faults.Add(err, "run", strconv.Itoa(i+1))
		made.arguments = append(made.arguments, template)
	}
	return made, faults.Err()
}

// Probe implements [component.Prober].
func (c *converter) Probe(context.Context) error {
	if _, err := exec.LookPath(c.program); err != nil {
		return fmt.Errorf("the program %s cannot be started; install it, or give its path: %w", c.Run[0], err)
	}
	return nil
}

func (c *converter) mentions(placeholder string) bool {
	return slices.ContainsFunc(c.Run, func(argument string) bool { return strings.Contains(argument, placeholder) })
}

func (c *converter) Convert(ctx context.Context, d *doc.Document) error {
	for _, source := range c.Files.Inputs(d.Files) {
		file, err := c.namer.File(ctx, d, source, c.Extension)
		if err != nil {
			return err
		}
		if file.Content, err = c.run(ctx, d, source); err != nil {
			return fmt.Errorf("convert %s with %s: %w", source.Name, c.Run[0], err)
		}
		trial := d.Clone()
		loss, err := findLoss(ctx, c.pool.For(trial, c.env.Limits), source, trial.Attach(file))
		switch {
		case err != nil:
			return fmt.Errorf("check what %s made of %s: %w", c.Run[0], source.Name, err)
		case loss.IsZero():
			d.Attach(file)
		default:
			d.Flag(doc.Warning, "", loss)
		}
	}
	return nil
}
