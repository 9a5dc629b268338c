// Package cli is the command line, and the only place that wires things together.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"rohrpost/internal/pages"
	"rohrpost/internal/spec"
)

// Main runs the command line and returns the exit code.
func Main() int {
	pages.ServeIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends us at once

	a := &app{}
	err := newRoot(a).ExecuteContext(ctx)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		if a.logFile != "" && a.log != nil {
			a.log.Error("ended", "error", err) // a service has no other output
		}
		return 1
	}
	return 0
}

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

const configVariable = "ROHRPOST_CONFIG"

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:           "rohrpost",
		Short:         "Rohrpost captures documents, reads them, and delivers each exactly once",
		Long:          "Rohrpost captures documents, reads them, and delivers each exactly once.\n\nStart with: rohrpost init",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.named = cmd.Flags().Changed("config") || os.Getenv(configVariable) != ""
			return a.startLog(cmd)
		},
	}
	root.SetOut(os.Stdout)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVarP(&a.path, "config", "c", cmp.Or(os.Getenv(configVariable), "rohrpost.yaml"), "the configuration `file`; also $"+configVariable)
	flags.StringVar(&a.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&a.logFile, "log-file", "", "append the log, and all else that is printed, to this `file`")
	flags.BoolVar(&a.logJSON, "log-json", false, "write the log as JSON lines")

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up:", []*cobra.Command{demoCommand(a), initCommand(), checkCommand(a), tryCommand(a), testCommand(a), referenceCommand(), schemaCommand(a), configCommand(a)}},
		{"Work:", []*cobra.Command{serveCommand(a), runCommand(a), validateCommand(a), courierCommand(a)}},
		{"Look after:", []*cobra.Command{statusCommand(a), documentsCommand(a), exportsCommand(a), learnedCommand(a)}},
		{"Administer:", []*cobra.Command{userCommand(a), tokenCommand(a), backupCommand(a), restoreCommand(a), auditCommand(a)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			if cmd.GroupID = group.title; !cmd.Runnable() {
				cmd.Args, cmd.RunE = cobra.ArbitraryArgs, wantSubcommand
			}
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(append(systemCommands(a), versionCommand())...)
	return root
}

// wantSubcommand keeps a mistyped `audit verify` from ending as a success.
func wantSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		_ = cmd.Help() // it only prints
		return exitCode(1)
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return spec.Unknown("command", args[0], names)
}

func (a *app) startLog(cmd *cobra.Command) error {
	var level slog.Level
	if level.UnmarshalText([]byte(a.logLevel)) != nil {
		return fmt.Errorf("--log-level is debug, info, warn or error, not %q", a.logLevel)
	}
	out := os.Stderr
	if a.logFile != "" {
		var err error
		if out, err = os.OpenFile(a.logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
		cmd.SetOut(out)
		if err := debug.SetCrashOutput(out, debug.CrashOptions{}); err != nil {
			return err
		}
	}
	options := &slog.HandlerOptions{Level: level}
	if a.log = slog.New(slog.NewTextHandler(out, options)); a.logJSON {
		a.log = slog.New(slog.NewJSONHandler(out, options))
	}
	return nil
}

func firstOr(args []string, fallback string) string {
	if len(args) > 0 {
		return args[0]
	}
	return fallback
}
