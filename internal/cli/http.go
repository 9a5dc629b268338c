package cli

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"rohrpost/internal/api"
	"rohrpost/internal/auth"
	"rohrpost/internal/config"
	"rohrpost/internal/engine"
	"rohrpost/internal/store"
	"rohrpost/internal/web"
)

// serveHTTP runs the web service and the pages until ctx ends.
func (a *app) serveHTTP(ctx context.Context, out io.Writer, in *installation, worker *engine.Worker) error {
	listener, err := api.Listen(ctx, in.file.Server)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // serving closes it too
	access := newAccess(in.Store(), listener.Settings)
	pages, err := web.New(in.Engine, access, in.pool, a.log)
	if err != nil {
		return err
	}
	handler := api.New(ctx, api.Options{Worker: worker, Access: access, Settings: listener.Settings, Version: version(), Log: a.log}, pages)

	setup, err := access.SetupLink(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Listening on", listener.Settings.URL())
	if setup != "" {
		fmt.Fprintf(out, "No users yet. Create the first one within %.0f minutes: %s\n", auth.LinkLife.Minutes(), setup)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return listener.Serve(ctx, handler, a.log) })
	group.Go(func() error {
		worker.Attend(ctx)
		return nil
	})
	return group.Wait()
}

func newAccess(db *store.Store, server config.Server) *auth.Service {
	return auth.New(db, auth.Options{PublicURL: server.URL(), Session: server.Session})
}
