package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rohrpost/internal/api"
	"rohrpost/internal/auth"
	"rohrpost/internal/blob"
	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/engine"
	readclarc "rohrpost/internal/reader/clarc"
	readjson "rohrpost/internal/reader/json"
	hotfolder "rohrpost/internal/source/folder"
	"rohrpost/internal/step/verify"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const configuration = `
listen: 127.0.0.1:0
limits: {file_size: 1MB, batch_documents: 5}
upload: 10MB
catalogs:
  order: {fields: {number: {type: text}, total: {type: decimal}}}
scenarios:
  plain: {}
  orders:
    catalog: order
    read: [{json: {file: "*.json", fields: {number: $.no, total: $.sum}}}]
    steps: [{verify: {always: true}, when: total > 500}]
  freight:
    catalog: order
    read: [{clarc: {}}]
`

// server is a whole installation on a port of its own.
type server struct {
	testing.TB

	url, dir string
	worker   *engine.Worker
	access   *auth.Service
	handler  http.Handler
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB, more ...string) *server {
	t.Helper()
	s, log := &server{TB: t, dir: t.TempDir()}, slog.New(slog.DiscardHandler)
	file := must(config.Parse("test.yaml", s.dir, []byte(configuration+strings.Join(more, "\n"))))
	db := must(store.Open(t.Context(), store.Options{Dir: s.dir, Log: log}))
	plan := must(file.Compile(t.Context(), config.Surroundings{Memory: db.Memory(), Log: log, Components: component.Set{
		Sources: []component.Kind[component.Source]{hotfolder.Kind},
		Readers: []component.Kind[component.Reader]{readjson.Kind, readclarc.Kind},
		Steps:   []component.Kind[component.Step]{verify.Kind},
	}}))
	s.worker = must(engine.New(plan, db, blob.Open(filepath.Join(s.dir, "files")), log).Start(t.Context()))
	listener := must(api.Listen(t.Context(), file.Server))
	s.url = listener.Settings.URL()
	s.access = auth.New(db, auth.Options{PublicURL: s.url, Session: file.Session})
	s.handler = api.New(t.Context(), api.Options{Worker: s.worker, Access: s.access, Settings: listener.Settings, Version: "test", Log: log}, http.NotFoundHandler())
	var running sync.WaitGroup
	var served error
	running.Go(func() { served = listener.Serve(t.Context(), s.handler, log) })
	running.Go(func() { s.worker.Watch(t.Context()) })
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		running.Wait()
		if err := errors.Join(served, s.worker.Stop(context.WithoutCancel(t.Context())), db.Close()); err != nil {
			t.Error(err)
		}
	})
	return s
}

// client is a server as one token sees it.
type client struct {
	*server

	token string
}

func (s *server) as(name string, role auth.Role, scenarios ...string) client {
	secret, _, err := s.access.CreateToken(s.Context(), "test", name, auth.Grant{Role: role, Scenarios: scenarios})
	return client{s, must(secret, err)}
}

type answer struct {
	testing.TB

	status int
	header http.Header
	body   string
}

// call takes a request like "GET /path", and pairs of header names and values.
func (c client) call(request, body string, headers ...string) answer {
	method, url, _ := strings.Cut(request, " ")
	r := must(http.NewRequestWithContext(c.Context(), method, c.url+strings.TrimPrefix(url, c.url), strings.NewReader(body)))
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return answer{c.TB, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

// want also makes sure that each refusal is a problem.
func (a answer) want(status int, texts ...string) answer {
	a.Helper()
	if a.status != status || status >= 400 && a.header.Get("Content-Type") != "application/problem+json" {
		a.Fatalf("got %d (%s), want %d: %s", a.status, a.header.Get("Content-Type"), status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.Errorf("%q is missing from %s", text, a.body)
		}
	}
	return a
}

func decode[T any](a answer) (value T) {
	a.Helper()
	if err := json.Unmarshal([]byte(a.body), &value); err != nil {
		a.Fatalf("%v in %s", err, a.body)
	}
	return value
}

const formType = "multipart/form-data; boundary=edge"

// form takes parts like "hold=true" and "file@a.txt=content".
func form(parts ...string) string {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	_ = w.SetBoundary("edge")
	for _, part := range parts {
		name, content, _ := strings.Cut(part, "=")
		disposition := fmt.Sprintf("form-data; name=%q", name)
		if name, file, isFile := strings.Cut(name, "@"); isFile {
			disposition = multipart.FileContentDisposition(name, file)
		}
		_, _ = io.WriteString(must(w.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}})), content)
	}
	_ = w.Close()
	return body.String()
}

func (c client) post(scenario, key string, parts ...string) answer {
	return c.call("POST /api/v1/scenarios/"+scenario+"/batches", form(parts...), "Content-Type", formType, "Idempotency-Key", key)
}

// send uploads a batch and returns it once it is no longer being processed.
func (c client) send(scenario string, parts ...string) wire.Batch {
	c.Helper()
	return c.await(decode[wire.Accepted](c.post(scenario, "", parts...).want(201)).ID)
}

func (c client) await(batch string) wire.Batch {
	c.Helper()
	return decode[wire.Batch](c.call("GET "+wire.BatchPath(batch)+"?wait=30s", "").want(200))
}

func (c client) order(d wire.Document, name, body string) answer {
	return c.call("POST "+wire.DocumentPath(d.ID)+"/"+name, body, "Content-Type", "application/json")
}

// inputs lists all pages of a search.
func (c client) inputs(query string) string {
	c.Helper()
	var names []string
	for next := "/api/v1/documents?" + query; next != ""; {
		page := decode[struct {
			Documents []wire.Document
			Next      string
		}](c.call("GET "+next, "").want(200))
		for _, d := range page.Documents {
			names = append(names, d.Input)
		}
		next = page.Next
	}
	return strings.Join(names, " ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
