package config

import (
	"fmt"
	"reflect"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/spec"
)

// Schema describes a configuration file that can use the given components.
func Schema(set component.Set) *spec.Schema {
	file, scenario := spec.SchemaOf(reflect.TypeFor[root]()), spec.SchemaOf(reflect.TypeFor[scenarioConfig]())
	file.Dialect = "http://json-schema.org/draft-07/schema#"
	file.Properties["catalogs"].Others = spec.SchemaOf(reflect.TypeFor[catalogConfig]())
	file.Properties["scenarios"].Others = scenario
	file.Definitions = map[string]*spec.Schema{
		"source": entrySchema(set.Sources), "reader": entrySchema(set.Readers), "step": entrySchema(set.StepsAndConverters()),
		"converter": entrySchema(set.Converters), "target": entrySchema(set.Exporters),
	}
	for key, entry := range map[string]string{
		"sources": "source", "read": "reader", "steps": "step", "before_export": "step",
		"convert": "converter", "export": "target", "after_export": "step",
	} {
		listOf(scenario.Properties[key], entry)
	}
	return file
}

func listOf(property *spec.Schema, definition string) {
	item := &spec.Schema{Ref: "#/definitions/" + definition}
	property.AnyOf = []*spec.Schema{{Type: []string{"array", "null"}, Items: item}, item}
}

func entrySchema[C any](kinds []component.Kind[C]) *spec.Schema {
	entry, bare := spec.SchemaOf(reflect.TypeFor[entryConfig]()), &spec.Schema{}
	for _, kind := range kinds {
		entry.Properties[kind.Name] = spec.SchemaOf(kind.Config)
		entry.Properties[kind.Name].Description = kind.Doc
		bare.Enum = append(bare.Enum, kind.Name)
	}
	return &spec.Schema{AnyOf: []*spec.Schema{entry, bare}}
}

// Reference returns the reference pages, in Markdown, by name.
func Reference(set component.Set) map[string]string {
	var file strings.Builder
	file.WriteString("# Configuration keys\n")
	for _, section := range []struct {
		title string
		keys  reflect.Type
	}{
		{"The file", reflect.TypeFor[root]()},
		{"A catalog", reflect.TypeFor[catalogConfig]()},
		{"A scenario", reflect.TypeFor[scenarioConfig]()},
		{"Any entry of a scenario's lists", reflect.TypeFor[entryConfig]()},
	} {
		fmt.Fprintf(&file, "\n## %s\n\n%s", section.title, spec.Reference(section.keys))
	}
	return map[string]string{
		"configuration": file.String(),
		"sources":       page("Sources", "sources", set.Sources),
		"readers":       page("Readers", "read", set.Readers),
		"steps":         page("Steps", "steps", set.Steps),
		"converters":    page("Converters", "convert", set.Converters),
		"targets":       page("Targets", "export", set.Exporters),
	}
}

func page[C any](title, list string, kinds []component.Kind[C]) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", title)
	for _, kind := range kinds {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n\n```yaml\n%s```\n", kind.Name, strings.TrimSpace(kind.Doc), Example(list, kind.About))
		if keys := spec.Reference(kind.Config); keys != "" {
			text.WriteString("\n" + keys)
		}
	}
	return text.String()
}

// Example writes a component's example as it stands in one of a scenario's lists.
func Example(list string, about component.About) string {
	example := strings.TrimSpace(about.Example)
	if !strings.Contains(example, "\n") && (example == "" || strings.HasPrefix(example, "{")) {
		return fmt.Sprintf("%s:\n  - %s: %s\n", list, about.Name, example)
	}
	return fmt.Sprintf("%s:\n  - %s:\n      %s\n", list, about.Name, strings.ReplaceAll(example, "\n", "\n      "))
}
