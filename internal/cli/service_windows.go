package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/kardianos/service"
	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"
)

const (
	serviceName = "rohrpost"
	// stopTime leaves room for the deliveries under way.
	stopTime = 45 * time.Second
)

func systemCommands(a *app) []*cobra.Command {
	cmd := &cobra.Command{
		Use:       "service install|uninstall|start|stop|restart",
		Short:     "Run `serve` as a Windows service, with its log beside the configuration",
		ValidArgs: service.ControlAction[:],
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(_ *cobra.Command, args []string) error { return a.controlService(args[0]) },
	}
	cmd.AddCommand(serviceRunCommand(a))
	return []*cobra.Command{cmd}
}

func (a *app) controlService(action string) error {
	path, err := filepath.Abs(a.path)
	if err == nil && action == "install" {
		_, err = a.read()
	}
	if err != nil {
		return err
	}
	log := filepath.Join(filepath.Dir(path), "rohrpost.log")
	s, err := service.New(nil, &service.Config{
		Name: serviceName, DisplayName: "Rohrpost", Description: "Captures documents and delivers them to archive and ERP.",
		Arguments: []string{"service", "run", "-c", path, "--log-file", log},
		Option:    service.KeyValue{service.OnFailure: service.OnFailureRestart, service.OnFailureDelayDuration: "10s"},
	})
	if err == nil {
		err = service.Control(s, action)
	}
	switch {
	case err != nil && !windows.GetCurrentProcessToken().IsElevated():
		return fmt.Errorf("%w; this needs an administrator's prompt", err)
	case err != nil && (action == "start" || action == "restart"):
		return fmt.Errorf("%w; if it began, %s says why it ended", err, log)
	}
	return err
}

// serviceRunCommand is `serve` as the service manager starts it. Being told so is
// surer than guessing it from the parent process.
func serviceRunCommand(a *app) *cobra.Command {
	cmd := serveCommand(a)
	serve := cmd.RunE
	cmd.Use, cmd.Hidden = "run", true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		served := make(chan struct{})
		manager := make(chan error, 1)
		go func() {
			defer stop()
			manager <- svc.Run(serviceName, supervision{stop, served})
		}()
		if err := serve(cmd, args); err != nil && ctx.Err() == nil {
			return err // to end without a word to the manager has it start us again
		}
		close(served)
		return <-manager
	}
	return cmd
}

// supervision answers the service manager until the server has ended.
type supervision struct {
	stop   func()
	served <-chan struct{}
}

func (s supervision) Execute(_ []string, requests <-chan svc.ChangeRequest, status chan<- svc.Status) (ownCode bool, code uint32) {
	status <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown}
	for {
		select {
		case <-s.served:
			return false, 0
		case request := <-requests:
			if request.Cmd == svc.Interrogate {
				status <- request.CurrentStatus
				continue
			}
			status <- svc.Status{State: svc.StopPending, WaitHint: uint32(stopTime.Milliseconds())}
			s.stop()
		}
	}
}
