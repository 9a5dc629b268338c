// Package builtin is the explicit list of the components in the binary, and the
// catalogs and the scenario that it ships.
package builtin

import _ "embed"

var (
	// Catalogs is the YAML of the catalogs that every configuration can use.
	//go:embed catalogs.yaml
	Catalogs []byte

	// Starter is the configuration that `init` writes, and that `try` uses where there is none.
	//go:embed starter.yaml
	Starter []byte
)
