package config_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"rohrpost/internal/builtin"
	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/spec"
)

var surroundings = config.Surroundings{
	Components: builtin.Components(nil), Catalogs: builtin.Catalogs, Memory: &component.Scratch{}, Log: slog.New(slog.DiscardHandler),
}

func compile(tb testing.TB, dir, text string) (*config.Plan, error) {
	file, err := config.Parse("a.yaml", dir, []byte(text))
	if err != nil {
		return nil, err
	}
	plan, err := file.Compile(tb.Context(), surroundings)
	if err != nil {
		return nil, err
	}
	return plan, plan.Close()
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"listen: 8080":                 `listen: "8080" is not like`,
		"listen: ':8080'":              "passwords would travel unencrypted",
		"public_url: https://a.test/x": "it cannot have a path",
		"proxies: [10.0.0/8]":          "neither an address nor a network",
		"session: 0s":                  "session: this must be at least 1s",
		"alerts: {}":                   "nobody would be told",

		"catalogs: {a: {base: b}, b: {base: a}}":                     "its own base",
		"catalogs: {a: {base: invoic}}":                              `did you mean "invoice"`,
		"catalogs: {a: {fields: {net total: text}}}":                 "cannot be a name here",
		"catalogs: {a: {fields: {x: text}, tables: {x: {y: text}}}}": "also the name of a field",
		"catalogs: {a: {tables: {x: {}}}}":                           "at least one column",
		"catalogs: {a: {base: invoice, rows: {lines: [{sku: 1}]}}}":  `rows.lines.0.sku: unknown`,

		"{data: in/data, scenarios: {s: {sources: [folder: in]}}}":    "sources.0: the data folder lies in",
		"{scenarios: {s: {sources: [folder: data]}}}":                 "sources.0: the data folder lies in",
		"scenarios: {s: {steps: [{verify: {}, when: }]}}":             "when: the condition is empty",
		"scenarios: {a/b: {}}":                                        "cannot be a name here",
		"scenarios: {s: {read: [json]}}":                              "nothing to read into",
		"scenarios: {s: {batch: {by: input}}}":                        `"wait" is missing`,
		"scenarios: {s: {steps: [{when: 'true'}]}}":                   "names no step",
		"scenarios: {s: {steps: [{verify: {}, set: {}}]}}":            "need an entry each",
		"scenarios: {s: {sources: [{folder: in, when: 'true'}]}}":     "a source has no document yet",
		"scenarios:\n s:\n  steps:\n  - verify:\n    when: !approved": "a.yaml:5:11: put text that starts with ! in quotes",
	} {
		if _, err := compile(t, t.TempDir(), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
}

func TestTheWaitDoublesUpToItsMost(t *testing.T) {
	retry := config.Retry{Delay: time.Minute, MaxDelay: 5 * time.Minute}
	for attempts, want := range map[int]time.Duration{1: time.Minute, 3: 4 * time.Minute, 4: 5 * time.Minute, 1000: 5 * time.Minute} {
		if got := retry.After(attempts); got != want {
			t.Errorf("after %d attempts it is %s, want %s", attempts, got, want)
		}
	}
}

// spell writes out what a node says, whatever its layout.
func spell(node *spec.Node) string {
	if node.Alias != nil {
		return spell(node.Alias)
	}
	if node.ShortTag() == "!!null" {
		return "null"
	}
	var parts []string
	for key, value := range spec.Pairs(node) {
		parts = append(parts, fmt.Sprintf("%q: %s", key.Value, spell(value)))
	}
	if node.ShortTag() != "!!map" {
		for _, item := range node.Content {
			parts = append(parts, spell(item))
		}
	}
	return fmt.Sprintf("%d%q%v", node.Kind, node.Value, parts)
}

// Other instances run the stored text, so it must say what the file does.
func FuzzShared(f *testing.F) {
	f.Add("scenarios:\n  a: &a\n    steps:\n      - script: |\n          x = 1 # a\n\n            y\n  b: {<<: *a, keep: 1d} # b\n")
	f.Add("scenarios:\n  a:\n    when: >-\n      a\n        b\n\n      c\n    name: ' {{ x }} '\n    files: [\"!*.xml\", ~, '']\n")
	f.Add("scenarios: {a: {steps: [{verify: }], retry: {attempts}}}")
	f.Add("workers: &n 2\nscenarios: {a: {retry: {attempts: *n}}}")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := config.Parse("a.yaml", "/", []byte(text))
		if err != nil || file.Sound() != nil {
			return
		}
		shared, err := file.Shared()
		if err != nil && strings.Contains(text, "*") {
			return // the alias may refer into a key that is left out
		}
		stored, errStored := file.With(1, "/", shared, nil)
		if err := errors.Join(err, errStored); err != nil {
			t.Fatalf("%v in\n%s", err, shared)
		}
		for name, node := range file.Scenarios.All() {
			if again, _ := stored.Scenarios.Get(name); again == nil || spell(again) != spell(node) {
				t.Errorf("scenario %q is stored as\n%s", name, shared)
			}
		}
	})
}

func FuzzCompile(f *testing.F) {
	f.Add("catalogs: {a: {base: b, rows: {t: [{c: 1}]}}, b: {fields: {n: {type: integer, generate: '1'}}, tables: {t: {c: text}}}}")
	f.Add("catalogs: {a: {fields: {n: decimal}}}\nscenarios: {s: {catalog: a, read: [json: {fields: {n: $.n}}], steps: [verify, {set: {n: n + 1}, when: n > 1}]}}")
	f.Add("scenarios: {s: {batch: {by: input, wait: 1s, merge: {by: input, sum: net_total}}, export: [{name: a, folder: {path: out}}]}}")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := compile(t, dir, text); err != nil && !strings.HasPrefix(err.Error(), "a.yaml:") {
			t.Errorf("a fault has no place: %v", err)
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	for _, scenarios := range []int{2, 200} {
		var text strings.Builder
		text.WriteString("scenarios:\n")
		for i := range scenarios {
			fmt.Fprintf(&text, "  s%d: {catalog: invoice, steps: [{set: {currency: upper(currency)}, when: gross_total > %[1]d}], export: [folder: {path: out}]}\n", i)
		}
		b.Run(fmt.Sprint(scenarios, " scenarios"), func(b *testing.B) {
			for b.Loop() {
				if _, err := compile(b, "/", text.String()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
