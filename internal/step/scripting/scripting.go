// Package scripting is the step that runs a script.
package scripting

import (
	"errors"
	"path/filepath"

	"rohrpost/internal/charset"
	"rohrpost/internal/component"
	"rohrpost/internal/script"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "script",
	Doc: "Runs JavaScript on the document: as a step, in `before_export` or in `after_export`. " +
		"It reaches no folder and no host that is not named here.",
	Example: "code: |\n  if (fields.gross_total > 10000) hold(`Large amount: ${fields.gross_total}`);",
}, build)

type config struct {
	File spec.Path `yaml:"file" doc:"The script's file. It is read with the configuration."`
	Code string    `yaml:"code" shorthand:"true" verbatim:"true" doc:"The script itself, in place of a file."`

	script.Grants
}

func build(c config, env component.Env) (component.Step, error) {
	if (c.File == "") == (c.Code == "") {
		return nil, errors.New(`give either "file" or "code"`)
	}
	key, name := "code", "script"
	if c.File != "" {
		key, name = "file", filepath.Base(string(c.File))
		var err error
		if c.Code, err = charset.ReadSource(env.ReadFile(c.File)); err != nil {
			return nil, spec.At(err, key)
		}
	} else if filepath.Ext(c.Code) == ".js" {
		return nil, errors.New("this is taken for code; name a file as in {file: " + c.Code + "}")
	}
	compiled, err := script.Compile(name, c.Code, c.Grants, env)
	return compiled, spec.At(err, key)
}
