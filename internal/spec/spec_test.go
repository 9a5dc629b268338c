package spec_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"rohrpost/internal/spec"
)

type target struct {
	Host string `yaml:"host" required:"true" shorthand:"true" doc:"Where it is."`
	Port int    `yaml:"port" default:"25" min:"1" doc:"Its port."`
}

type common struct {
	Quiet bool `yaml:"quiet" doc:"Say less."`
}

type settings struct {
	common

	Path    spec.Path        `yaml:"path"`
	Wait    time.Duration    `yaml:"wait" default:"5s"`
	Limit   spec.Size        `yaml:"limit"`
	Format  string           `yaml:"format" enum:"json,xml"`
	Pattern string           `yaml:"pattern" default:"*.pdf"`
	Code    string           `yaml:"code" verbatim:"true"`
	Secret  spec.Secret      `yaml:"secret"`
	Targets []target         `yaml:"targets"`
	Values  spec.Map[string] `yaml:"values"`
}

func decode(text string) (s settings, faults spec.Faults) {
	node, err := spec.Parse([]byte(text))
	if faults.Add(err); err == nil {
		faults = spec.Decoder{Dir: "base"}.Decode(node, &s)
	}
	return s, faults
}

func TestDecoding(t *testing.T) {
	t.Setenv("SECRET", "a: {b")
	got, faults := decode(`
quiet: yes
path: in
wait: 1d12h
limit: 2 MiB
format: XML
code: "${SECRET}"
secret: ${SECRET}
targets: [one, &two {host: two, port: "${PORT:-587}"}, {<<: *two, host: three}]
values: {z: 1.50, a: 007, literal: "$${SECRET}"}
`)
	want := settings{
		Quiet: true, Path: spec.Path(filepath.Join("base", "in")), Wait: 36 * time.Hour, Limit: 2 << 20,
		Format: "xml", Pattern: "*.pdf", Code: "${SECRET}", Secret: "a: {b",
		Targets: []target{{"one", 25}, {"two", 587}, {"three", 587}},
		Values:  spec.Map[string]{{Key: "z", Value: "1.50"}, {Key: "a", Value: "007"}, {Key: "literal", Value: "${SECRET}"}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(settings{})); diff != "" || faults != nil {
		t.Error(faults, diff)
	}
	if printed := fmt.Sprint(got); strings.Contains(printed, "{b") {
		t.Errorf("the secret prints: %s", printed)
	}
}

func TestFaultsHaveTheirPlaces(t *testing.T) {
	for text, want := range map[string]string{
		"wiat: 1s":                      `1:1 unknown key "wiat"; did you mean "wait"?`,
		"wait: 5":                       `1:7 wait: "5" is not a duration`,
		"wait: 1s\nwait: 2s":            `2:1 "wait" is already set in line 1`,
		"format: yaml":                  `1:9 format: unknown value "yaml"`,
		"format: {json: true}":          "1:9 format: expected a single value",
		"targets: [{port: 1}]":          `1:11 targets.0: "host" is missing`,
		"targets: {host: a, port: 0}":   "1:26 targets.0.port: 0 is too low",
		"targets: {host: a, port: 1.5}": `1:26 targets.0.port: "1.5" is not a whole number`,
		"secret: ${NO_SUCH_VARIABLE}":   "1:9 secret: the environment variable NO_SUCH_VARIABLE is not set",
		"values: [a]":                   "1:9 values: expected names with values",
		"quiet: true\n---\npath: in":    "2:1 a second YAML document",
		"a: &a [*a]":                    "1:1 an alias refers to itself",
		"quiet: true\npath: 'in":        "2:",
		"code: !paid":                   "1:7 put text that starts with ! in quotes",
		"code: !!paid":                  "1:7 put text that starts with !",
		"\ufeffvalues: {ä: ! paid}":     "1:13 put text that starts with !",
		"pattern: !*.xml":               "1:10 put text that starts with !",
		"pattern: *.xml":                "1:10 unknown anchor '.xml' referenced; put text that starts with *",
		`path: "C:\temp\new"`:           `1:7 path: "C:\temp\new" is not a path; put text with \ in single quotes`,
		`path: "C:\scans"`:              `1:10 found unknown escape character; put text with \ in single quotes`,
		"quiet: true\rcode: ! paid":     "2:7 put text that starts with !",
		"path:\u00a0in\nquiet: true":    "1:1 this line has a no-break space",
		"下後表クジコゲ: 1":                    `1:1 unknown key "下後表クジコゲ"; use one of`,
		"path: ~/in":                    "1:7 path: ~ means nothing here",
		"limit: 1,5GB":                  `1:8 limit: "1,5GB" is not a size`,
		"wait: 99999d2000000h":          `1:7 wait: "99999d2000000h" is not a duration`,
		"targets: {host: a, port: NaN}": `1:26 targets.0.port: "NaN" is not a number`,
		"quiet: true\n# f\xfcr":         "2:1 this line is not UTF-8",
		"values:\n\ta: b":               "2:1 this line is indented with a tab",
	} {
		_, faults := decode(text)
		if len(faults) != 1 || !strings.HasPrefix(fmt.Sprintf("%d:%d %s", faults[0].Line, faults[0].Column, faults[0].Error()), want) {
			t.Errorf("%q gave %#v, want %s", text, faults, want)
		}
	}
}

func TestAConstructorsFaultIsFoundInTheFile(t *testing.T) {
	node, err := spec.Parse([]byte("targets:\n  - one\n  - host: two\n    port: 7\n"))
	if err != nil {
		t.Fatal(err)
	}
	var faults spec.Faults
	faults.Add(spec.At(spec.Unknown("port", "7", nil), "1", "port"), "targets")
	if err := faults.Report("a.yaml", node); !strings.HasPrefix(err.Error(), "a.yaml:4:11: targets.1.port: ") {
		t.Error(err)
	}
}

func TestReferenceAndSchemaComeFromTheTags(t *testing.T) {
	reference := spec.Reference(reflect.TypeFor[settings]())
	for _, row := range []string{"| `quiet` | true or false |  | Say less. |", "| `targets.port` | number | `25` | Its port. |", "| `format` | `json`, `xml` |"} {
		if !strings.Contains(reference, row) {
			t.Errorf("the reference lacks %s:\n%s", row, reference)
		}
	}
	object := spec.SchemaOf(reflect.TypeFor[target]()).AnyOf[0]
	if !reflect.DeepEqual(object.Required, []string{"host"}) || object.Properties["port"].Description != "Its port. Default: 25" {
		t.Errorf("the schema is %+v", object)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("targets: [one, &two {host: two}, {<<: [*two]}]\nwait: 2d1h\nvalues: {a: '${A:-b}'}")
	f.Add("limit: 1.5GB\npath: ../in\nformat: json\nquiet: on\ncode: !!str |\n  a\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, faults := decode(text)
		if faults == nil && (s.Wait < 0 || s.Limit < 0) {
			t.Errorf("%+v was taken", s)
		}
		for _, fault := range faults {
			if fault.Line < 1 && len(fault.Path) == 0 {
				t.Errorf("%v has no place", fault)
			}
		}
	})
}
