package courier

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/source/folder"
	"rohrpost/internal/spec"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const (
	uploadSlots = 16
	// ourName stands where the hot folder and the folder export expect a scenario.
	ourName = "courier"
)

// sender is the hot folder's inbox. It accepts a file once the server has it and
// its batch is in the monitor queue.
type sender struct {
	*courier

	limits doc.Limits
	stop   context.CancelCauseFunc
	// trouble is what the hot folder last reported.
	trouble string
}

func (c *courier) sendAll(ctx context.Context, limits doc.Limits) error {
	config := spec.Defaults[folder.Config]()
	config.Path, config.Settle, config.Index = spec.Path(c.In), c.Settle, cmp.Or(c.Index, config.Index)
	source, err := folder.New(config, component.Env{Scenario: ourName, Limits: limits, Log: c.Log})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	take := source.Watch
	if c.Once {
		take = source.Collect
	}
	err = take(ctx, &sender{courier: c, limits: limits, stop: stop})
	return cmp.Or(context.Cause(ctx), err)
}

func (s *sender) Report(err error) {
	var trouble string
	if err != nil {
		trouble = err.Error()
	}
	if trouble != "" && trouble != s.trouble && !s.Once {
		s.Log.Warn("files cannot be sent", "error", trouble)
	}
	s.trouble = trouble
}

func (s *sender) Accept(ctx context.Context, deliveries ...component.Delivery) []error {
	errs := make([]error, len(deliveries))
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var uploads errgroup.Group
	uploads.SetLimit(uploadSlots)
	for i, d := range deliveries {
		uploads.Go(func() error {
			if errs[i] = context.Cause(ctx); errs[i] == nil {
				errs[i] = s.accept(ctx, d)
			}
			if fault.ClassOf(errs[i]) == fault.ClassUnavailable {
				giveUp(errs[i]) // the rest need not wait for the server in turn
			}
			return nil
		})
	}
	_ = uploads.Wait() // each has left its error in errs
	return errs
}

func (s *sender) accept(ctx context.Context, d component.Delivery) error {
	var batch string
	var local error
	err := s.patiently(ctx, func() (err error) {
		if batch, local, err = s.upload(ctx, d); local != nil {
			return nil
		}
		return err
	})
	switch {
	case local != nil:
		return local
	case isFatal(err), hasStatus(err, http.StatusNotFound) && !isPassing(err):
		s.stop(err)
		return fault.Unavailable(err, 0)
	case isPassing(err):
		return fault.Unavailable(cmp.Or(context.Cause(ctx), err), 0)
	case err != nil:
		refused := s.except(ctx, store.Item{Queue: refusedFiles, ID: d.Name, Name: d.Name}, err.Error())
		return cmp.Or(s.write(ctx, func(tx *store.Tx) error { return tx.PutItem(refused) }), err)
	}
	return s.enqueue(ctx, d, batch)
}

// enqueue may come again for the same batch, if we die before the file is removed.
func (s *sender) enqueue(ctx context.Context, d component.Delivery, batch string) error {
	refused, err := s.store.Item(ctx, refusedFiles, d.Name)
	if err != nil {
		return err
	}
	if refused.Status == store.ItemException {
		if err := s.complete(ctx, refused); err != nil {
			return err
		}
	}
	if err := s.write(ctx, func(tx *store.Tx) error { return tx.AddItem(MonitorQueue, batch, d.Name) }); err != nil {
		return err
	}
	s.sent.Add(1)
	s.Log.InfoContext(ctx, "sent", "file", d.Name, "batch", batch)
	return nil
}

// upload returns an error that lies with the file apart from one that the server gave.
func (s *sender) upload(ctx context.Context, d component.Delivery) (batch string, local, remote error) {
	for _, f := range d.Files {
		if f.Size > int64(s.limits.FileSize) {
			return "", nil, fault.Limit("file_size", "%s is larger than the server's limit of %s", f.Name, s.limits.FileSize)
		}
	}
	body, pipe := io.Pipe()
	out := &watchedWriter{Writer: pipe}
	form, written := multipart.NewWriter(out), make(chan error, 1)
	go func() {
		err := writeForm(form, d)
		pipe.CloseWithError(err)
		written <- err
	}()
	header := http.Header{"Content-Type": {form.FormDataContentType()}, "Idempotency-Key": {d.Key}}
	accepted, remote := decode[wire.Accepted](s.server.do(ctx, http.MethodPost, wire.Root+"/scenarios/"+url.PathEscape(s.Scenario)+"/batches", body, header))
	_ = body.Close() // it only ends the writing
	switch err := <-written; {
	case err != nil && !out.failed:
		return "", err, nil
	case remote == nil && (err != nil || accepted.ID == ""):
		remote = errStrange // whoever said yes has not got the file
	}
	return accepted.ID, nil, remote
}

type watchedWriter struct {
	io.Writer

	failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failed = w.failed || err != nil
	return n, err
}

// writeForm closes the form only if the files have not changed meanwhile. Without
// that end, the server stores nothing.
func writeForm(form *multipart.Writer, d component.Delivery) error {
	settings := map[string]string{wire.PartPriority: d.Priority.String(), wire.PartHold: strconv.FormatBool(d.Hold)}
	if d.Index != nil {
		fields, _ := json.MarshalIndent(d.Index, "", "  ") // strings always encode
		settings[wire.PartFields] = string(fields)
	}
	if d.Problem != nil {
		settings[wire.PartProblem] = strings.ToValidUTF8(d.Problem.Error(), "_")
	}
	for name, value := range settings {
		if err := form.WriteField(name, value); err != nil {
			return err
		}
	}
	part := wire.PartFile
	for _, f := range d.Files {
		if err := writeFile(form, part, f); err != nil {
			return err
		}
		part = wire.PartCompanion
	}
	if err := d.Confirm(); err != nil {
		return err
	}
	return form.Close()
}

func writeFile(form *multipart.Writer, part string, f component.Incoming) error {
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	disposition := mime.FormatMediaType("form-data", map[string]string{"name": part, "filename": f.Name})
	w, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}})
	if err == nil {
		_, err = io.Copy(w, content)
	}
	return err
}
