package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kardianos/service"
	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
)

const serviceName = "rohrpost"

// supervised answers to the service manager if that has started us.
func supervised(ctx context.Context, run func(context.Context) error) error {
	if service.Interactive() {
		return run(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := service.New(&program{func() error { return run(ctx) }, cancel, make(chan struct{})}, &service.Config{Name: serviceName})
	if err != nil {
		return err
	}
	return s.Run()
}

type program struct {
	run    func() error
	cancel func()
	ended  chan struct{}
}

func (p *program) Start(s service.Service) error {
	go func() {
		defer close(p.ended)
		if err := p.run(); err != nil {
			if events, unavailable := s.Logger(nil); unavailable == nil {
				_ = events.Error(err) // there is nowhere else to say it
			}
			os.Exit(1) // so that the service manager starts us again
		}
	}()
	return nil
}

func (p *program) Stop(service.Service) error {
	p.cancel()
	<-p.ended
	return nil
}

func systemCommands(a *app) []*cobra.Command {
	return []*cobra.Command{{
		Use:       "service install|uninstall|start|stop|restart",
		Short:     "Run `serve` as a Windows service, with its log beside the configuration",
		ValidArgs: service.ControlAction[:],
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := filepath.Abs(a.path)
			if err == nil && args[0] == "install" {
				_, err = a.read()
			}
			if err != nil {
				return err
			}
			s, err := service.New(&program{}, &service.Config{
				Name: serviceName, DisplayName: "Rohrpost", Description: "Captures documents and delivers them to archive and ERP.",
				Arguments: []string{"serve", "-c", path, "--log-file", filepath.Join(filepath.Dir(path), "rohrpost.log")},
				Option:    service.KeyValue{service.OnFailure: service.OnFailureRestart, service.OnFailureDelayDuration: "10s"},
			})
			if err == nil {
				err = service.Control(s, args[0])
			}
			if err != nil && !windows.GetCurrentProcessToken().IsElevated() {
				return fmt.Errorf("%w; this needs an administrator's prompt", err)
			}
			return err
		},
	}}
}
