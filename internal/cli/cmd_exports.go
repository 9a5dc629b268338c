package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"rohrpost/internal/store"
)

func exportsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "exports", Short: "Pause or resume all exports, on all instances"}
	var reason string
	pause := &cobra.Command{
		Use:   "pause",
		Short: "Let documents wait before their export",
		Args:  cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, db *store.Store) error {
			return db.PauseExports(cmd.Context(), operator(), cmp.Or(reason, "paused by "+operator()))
		}),
	}
	pause.Flags().StringVar(&reason, "reason", "", "why, for the history")
	cmd.AddCommand(pause, &cobra.Command{
		Use:   "resume",
		Short: "Go on exporting, as after a restore",
		Args:  cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, db *store.Store) error {
			return db.ResumeExports(cmd.Context(), operator())
		}),
	})
	return cmd
}
