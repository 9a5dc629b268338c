package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rohrpost/internal/store"
)

func configCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "config", Short: "Put a changed configuration in force without a restart, or see earlier ones"}
	cmd.AddCommand(pushCommand(a), &cobra.Command{
		Use:   "history",
		Short: "List the versions",
		Args:  cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, db *store.Store) error {
			versions, err := db.Configurations(cmd.Context(), 0)
			t := newTable(cmd.OutOrStdout(), "")
			for _, c := range versions {
				t.row(strconv.FormatInt(c.Version, 10), c.At.Format(time.DateTime), c.Actor, strings.Join(slices.Sorted(maps.Keys(c.Files)), ", "))
			}
			t.flush()
			return err
		}),
	}, &cobra.Command{
		Use:   "show [VERSION [FILE]]",
		Short: "Print a version, by default the newest, or one of its scripts",
		Args:  cobra.MaximumNArgs(2),
		RunE:  a.withStore(showConfiguration),
	})
	return cmd
}

func pushCommand(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "push",
		Short: "Check the file as `check` does, and make it the version that all instances use",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := a.read()
			if err != nil {
				return err
			}
			if file.Joins() {
				return errors.New("this file has no scenarios, so there is nothing to push")
			}
			plan, err := a.check(cmd.Context(), file, !force)
			if err != nil {
				if _, faulty := a.check(cmd.Context(), file, false); faulty == nil {
					return fmt.Errorf("%w\nThe file itself is sound, and `rohrpost config push --force` would put it in force", err)
				}
				return err
			}
			ours, err := configurationOf(file, plan)
			if err != nil {
				return err
			}
			return a.withStore(func(cmd *cobra.Command, _ []string, db *store.Store) error {
				newest, err := db.Push(cmd.Context(), ours)
				if err == nil {
					cmd.Printf("Version %d is the newest. Running instances take it up within a second,\n"+
						"unless they lack one of its ${NAME} values; `rohrpost status` shows the version in force.\n", newest.Version)
				}
				return err
			})(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "push although a folder or a server does not answer, or documents lose their scenario")
	return cmd
}

func showConfiguration(cmd *cobra.Command, args []string, db *store.Store) error {
	versions, err := db.Configurations(cmd.Context(), 0)
	if err != nil {
		return err
	}
	i := len(versions) - 1
	if len(args) > 0 {
		i = slices.IndexFunc(versions, func(c store.Configuration) bool { return strconv.FormatInt(c.Version, 10) == args[0] })
	}
	if i < 0 {
		return errors.New("there is no such version; see `rohrpost config history`")
	}
	text := versions[i].Text
	if len(args) == 2 {
		if text = versions[i].Files[args[1]]; text == nil {
			return fmt.Errorf("version %s has no file %s", args[0], args[1])
		}
	}
	_, err = cmd.OutOrStdout().Write(text)
	return err
}
