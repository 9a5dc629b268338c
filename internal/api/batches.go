package api

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/sync/errgroup"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/spec"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const (
	// longestWait bounds how long an answer is held.
	longestWait = 5 * time.Minute
	// sharingCommits is how many documents are confirmed at a time, which then share their syncs.
	sharingCommits = 64
)

func (s *service) batchRoutes() {
	route(s, needs(auth.Read), huma.Operation{
		OperationID: "showBatch", Method: http.MethodGet, Path: wire.Root + "/batches/{id}", Summary: "Show a batch's stage and documents",
	}, s.showBatch)
	route(s, needs(auth.Send), huma.Operation{
		OperationID: "confirmBatch", Method: http.MethodPost, Path: wire.Root + "/batches/{id}/fetched",
		Summary: "Confirm that all results of a processed batch were fetched",
	}, s.confirmBatch)
}

// Target is the batch or the document that a call is about.
type Target struct {
	ID string `path:"id" maxLength:"64"`
}

func (s *service) batch(ctx context.Context, c call, id string) (engine.Batch, error) {
	b, err := s.Worker.Batch(ctx, id)
	if b = b.Only(c.Sees); err == nil && len(b.Documents) == 0 {
		err = store.ErrNotFound
	}
	return b, err
}

func (s *service) showBatch(ctx context.Context, c call, in *struct {
	Target

	Wait string `query:"wait" example:"30s" doc:"Hold the answer for up to this long, and at most 5m, while the stage is processing."`
}) (*body[wire.Batch], error) {
	wait, err := parseWait(in.Wait)
	if err != nil {
		return nil, huma.Error400BadRequest("wait: " + err.Error())
	}
	b, err := s.batch(ctx, c, in.ID)
	if err != nil {
		return nil, err
	}
	if b.Stage == doc.StageProcessing && wait > 0 {
		waiting, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.stopping, cancel)()
		switch later, err := s.Worker.AwaitBatch(waiting, in.ID, min(wait, longestWait)); {
		case err == nil:
			b = later.Only(c.Sees)
		case waiting.Err() == nil:
			return nil, err
		}
	}
	return &body[wire.Batch]{s.batchView(c, b)}, nil
}

// parseWait takes a bare number for seconds.
func parseWait(text string) (time.Duration, error) {
	if seconds, err := strconv.ParseUint(text, 10, 16); err == nil || text == "" {
		return time.Duration(seconds) * time.Second, nil
	}
	return spec.ParseDuration(text)
}

func (s *service) batchView(c call, b engine.Batch) wire.Batch {
	view := wire.Batch{ID: b.ID, Stage: b.Stage, Reason: b.Reason.In(c.language()), Documents: s.documentViews(c, b.Documents)}
	for _, r := range b.Documents {
		if engine.AwaitsPerson(r) {
			view.VerificationURL = s.url + "/verify?batch=" + url.QueryEscape(b.ID)
		}
	}
	return view
}

// confirmBatch wants the batch processed, or it could confirm a result that came
// after the client's last look.
func (s *service) confirmBatch(ctx context.Context, c call, in *Target) (*struct{}, error) {
	b, err := s.batch(ctx, c, in.ID)
	if err != nil {
		return nil, err
	}
	if b.Stage != doc.StageProcessed {
		return nil, huma.Error409Conflict("The batch is not processed. Confirm its finished documents one by one.")
	}
	var confirmations errgroup.Group
	confirmations.SetLimit(sharingCommits)
	for _, r := range b.Documents {
		if r.Unfetched {
			confirmations.Go(func() error {
				_, err := s.Worker.ConfirmFetch(ctx, engine.Order{Document: r.ID, Actor: c.Actor()})
				return err
			})
		}
	}
	return nil, confirmations.Wait()
}
