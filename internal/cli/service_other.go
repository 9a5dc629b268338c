//go:build !windows

package cli

import "github.com/spf13/cobra"

// systemCommands are none here: systemd and launchd run `serve`, and stop it with a signal.
func systemCommands(*app) []*cobra.Command { return nil }
