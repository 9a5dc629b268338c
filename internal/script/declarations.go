package script

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
)

// DeclarationsFile is the name under which [Declarations] belong beside the scripts.
const DeclarationsFile = "rohrpost.d.ts"

//go:embed api.d.ts
var api string

// Declarations returns the TypeScript declarations of all that a script can use.
// Fields and columns are typed from the catalogs; with none, any name passes.
func Declarations(catalogs doc.Catalogs) []byte {
	out := bytes.NewBufferString(api)
	for _, topic := range macro.Library() {
		fmt.Fprintf(out, "\n// %s\n\n", topic.Title)
		for _, f := range topic.Functions {
			fmt.Fprintf(out, "/** %s */\ndeclare function %s;\n", f.Doc, signature(f))
		}
	}
	if len(catalogs) == 0 {
		out.WriteString("\ntype Fields = Record<string, any>;\ntype Tables = Record<string, Record<string, any>[]>;\n")
		return out.Bytes()
	}
	out.WriteString("\ninterface Fields {\n")
	declareFields(out, catalogs, "  %q: %s | null;\n", func(c *doc.Catalog) doc.Fields { return c.Fields })
	out.WriteString("}\n\ninterface Tables {\n")
	declared := map[string]bool{}
	for _, catalog := range catalogs {
		for _, t := range catalog.Tables {
			if !declared[t.Name] {
				declared[t.Name] = true
				fmt.Fprintf(out, "  %q: {\n", t.Name)
				declareFields(out, catalogs, "    %q?: %s | null;\n", func(c *doc.Catalog) doc.Fields { return c.Columns(t.Name) })
				out.WriteString("  }[];\n")
			}
		}
	}
	out.WriteString("}\n")
	return out.Bytes()
}

var fieldTypes = map[doc.Type]string{
	doc.Text: "string", doc.Integer: "number", doc.Decimal: "Decimal", doc.Date: "ISODate", doc.DateTime: "ISODate", doc.Bool: "boolean",
}

func declareFields(out *bytes.Buffer, catalogs doc.Catalogs, format string, of func(*doc.Catalog) doc.Fields) {
	var names []string
	types := map[string][]string{}
	for _, catalog := range catalogs {
		for _, f := range of(catalog) {
			if types[f.Name] == nil {
				names = append(names, f.Name)
			}
			if !slices.Contains(types[f.Name], fieldTypes[f.Type]) {
				types[f.Name] = append(types[f.Name], fieldTypes[f.Type])
			}
		}
	}
	for _, name := range names {
		fmt.Fprintf(out, format, name, strings.Join(types[name], " | "))
	}
}

// The types of signatures, as parameters and as results.
var (
	parameterTypes = map[string]string{
		"text": "string | null", "pattern": "string", "number": "Decimal | null", "whole": "number | null", "bool": "boolean",
		"date": "ISODate | Date | null", "value": "Value", "any": "unknown", "list": "readonly T[]",
		"formula": "(item: T) => U", "test": "(item: T) => unknown",
	}
	resultTypes = map[string]string{
		"text": "string | null", "number": "Decimal | null", "whole": "number | null", "bool": "boolean", "date": "ISODate | null",
		"value": "any", "texts": "string[] | null", "files": "DocumentFile[]", "same": "T[]", "item": "T | null", "mapped": "U[]",
	}
)

func signature(f *macro.Function) string {
	var generics string
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		optional := ""
		if p.Optional {
			optional = "?"
		}
		switch params[i] = p.Name + optional + ": " + parameterTypes[p.Type]; p.Type {
		case "list":
			generics = "<T>"
		case "formula":
			generics = "<T, U>"
		}
	}
	return fmt.Sprintf("%s%s(%s): %s", f.Name, generics, strings.Join(params, ", "), resultTypes[f.Result])
}
