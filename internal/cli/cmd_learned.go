package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

const learnedSpace = "learned"

var learningCleared = i18n.Define("learning_cleared", "Cleared what was learned: {keys}", "Gelerntes gelöscht: {keys}")

func learnedCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "learned", Short: "See or clear what was learned from corrections"}
	list := &cobra.Command{
		Use:   "list [SUPPLIER]",
		Short: "List what was learned, or the entries that start with SUPPLIER",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, args []string, db *store.Store) error {
			learned, err := db.Memory().List(cmd.Context(), learnedSpace, strings.Join(args, ""))
			t := newTable(cmd.OutOrStdout(), "")
			for _, key := range slices.Sorted(maps.Keys(learned)) {
				t.row(key, learned[key])
			}
			t.flush()
			return err
		}),
	}
	var everything bool
	forget := &cobra.Command{
		Use:   "clear [SUPPLIER]",
		Short: "Forget the entries that start with SUPPLIER",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, args []string, db *store.Store) error {
			prefix := strings.Join(args, "")
			if prefix == "" && !everything {
				return errors.New("name a supplier as `learned list` shows it, or say --all")
			}
			forgotten, err := db.Memory().Forget(cmd.Context(), learnedSpace, prefix, operator(), learningCleared.With("keys", prefix+"*"))
			if err == nil {
				cmd.Printf("Forgot %d entries.\n", forgotten)
			}
			return err
		}),
	}
	forget.Flags().BoolVar(&everything, "all", false, "forget everything")
	cmd.AddCommand(list, forget)
	return cmd
}
