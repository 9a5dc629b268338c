package cli

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"rohrpost/internal/builtin"
	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/script"
	"rohrpost/internal/spec"
)

func schemaCommand(a *app) *cobra.Command {
	var scripts bool
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the configuration, or the types of scripts, for editors",
		Example: "  rohrpost schema > rohrpost.schema.json\n" +
			"  rohrpost schema --scripts > " + script.DeclarationsFile,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !scripts {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(config.Schema(builtin.Components(nil)))
			}
			file, _, err := a.readOrStarter(cmd.Context())
			if err != nil {
				return err
			}
			plan, err := file.Compile(cmd.Context(), a.surroundings(nil, &component.Scratch{}))
			if err != nil {
				return err
			}
			cmd.Print(string(script.Declarations(plan.Catalogs)))
			return plan.Close()
		},
	}
	cmd.Flags().BoolVar(&scripts, "scripts", false, "print TypeScript declarations for scripts, with the fields of your catalogs")
	return cmd
}

func referenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reference [configuration|sources|readers|steps|converters|targets]",
		Short: "Print the keys of the configuration, or of a kind of component, with examples",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pages, name := config.Reference(builtin.Components(nil)), firstOr(args, "configuration")
			if pages[name] == "" {
				return spec.Unknown("page", name, slices.Sorted(maps.Keys(pages)))
			}
			cmd.Print(pages[name])
			return nil
		},
	}
}
