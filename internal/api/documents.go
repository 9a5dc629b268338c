package api

import (
	"context"
	"mime"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/media"
	"rohrpost/internal/safename"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const documentPath = wire.Root + "/documents/{id}"

func (s *service) documentRoutes() {
	route(s, needs(auth.Read), huma.Operation{
		OperationID: "listDocuments", Method: http.MethodGet, Path: wire.Root + "/documents", Summary: "List or search documents, newest first",
	}, s.listDocuments)
	route(s, needs(auth.Read), huma.Operation{
		OperationID: "showDocument", Method: http.MethodGet, Path: documentPath, Summary: "Show a document with its history",
	}, s.showDocument)
	route(s, needs(auth.Read), huma.Operation{
		OperationID: "fetchFile", Method: http.MethodGet, Path: documentPath + "/files/{name}", Summary: "Fetch one of a document's files",
		Description: "Its ETag is its SHA-256, and ranges work.",
	}, s.fetchFile)
}

func (s *service) documentView(c call, r *store.Record) wire.Document {
	view := wire.Document{
		View: r.View(c.language()), Version: r.Version, Priority: r.Priority.String(), Source: r.Source, Sender: r.Sender,
		Created: r.Created, Updated: r.Updated, InDoubt: r.Doubt, MergedInto: engine.Survivor(r), Unfetched: r.Unfetched, Purged: r.Purged,
	}
	if r.State == doc.Deferred {
		view.Due = r.Due
	}
	if engine.AwaitsPerson(r) {
		view.VerificationURL = s.url + "/verify/" + r.ID
	}
	for i, f := range view.Files {
		if !r.Purged {
			view.Files[i].URL = s.url + wire.FilePath(r.ID, f.Name)
		}
	}
	return view
}

func (s *service) documentViews(c call, records []*store.Record) []wire.Document {
	views := make([]wire.Document, len(records))
	for i, r := range records {
		views[i] = s.documentView(c, r)
	}
	return views
}

type documentList struct {
	Documents []wire.Document `json:"documents"`
	Next      string          `json:"next,omitempty" doc:"The URL of the next page, if there is one."`
}

func (s *service) listDocuments(ctx context.Context, c call, in *struct {
	Text      string   `query:"q" maxLength:"200" doc:"Words that must all be among the values, the file names or the sender; or an id."`
	State     string   `query:"state" enum:"waiting,running,deferred,held,verification,failed,rejected,done"`
	Scenarios []string `query:"scenario,explode" maxItems:"50"`
	Sender    string   `query:"sender" maxLength:"300" doc:"A user's name, or token:NAME."`
	Before    string   `query:"before" maxLength:"64" doc:"Continue after the document with this id."`
	Limit     int      `query:"limit" default:"50" minimum:"1" maximum:"500"`
}) (*body[documentList], error) {
	filter := store.Filter{State: doc.State(in.State), Scenarios: in.Scenarios, Sender: in.Sender, Before: in.Before, Limit: in.Limit + 1}
	records, err := s.Worker.Search(ctx, in.Text, c.Narrow(filter))
	if err != nil {
		return nil, err
	}
	var list documentList
	if len(records) > in.Limit {
		records = records[:in.Limit]
		query := c.request.URL.Query()
		query.Set("before", records[in.Limit-1].ID)
		list.Next = s.url + c.request.URL.Path + "?" + query.Encode()
	}
	list.Documents = s.documentViews(c, records)
	return &body[documentList]{list}, nil
}

type documentWithHistory struct {
	wire.Document

	History []store.EventView `json:"history"`
}

func (s *service) showDocument(ctx context.Context, c call, in *Target) (*body[documentWithHistory], error) {
	r, err := c.Seen(s.Worker.Get(ctx, in.ID))
	if err != nil {
		return nil, err
	}
	events, err := s.Worker.Store().History(ctx, r.ID)
	shown, lang := documentWithHistory{Document: s.documentView(c, r)}, c.language()
	for _, event := range events {
		shown.History = append(shown.History, event.View(lang))
	}
	return &body[documentWithHistory]{shown}, err
}

// inert are the media types that no browser runs. All others go as plain bytes.
var inert = []string{media.PDF, media.PNG, media.JPEG, media.TIFF, media.JSON, media.ZIP}

func (s *service) fetchFile(ctx context.Context, c call, in *struct {
	Target

	Name string `path:"name"`
}) (*huma.StreamResponse, error) {
	r, err := c.Seen(s.Worker.Get(ctx, in.ID))
	if err != nil {
		return nil, err
	}
	file := r.Shown().File(in.Name)
	switch {
	case file == nil || file.Role == doc.Working:
		return nil, store.ErrNotFound
	case r.Purged:
		return nil, huma.Error410Gone("The document's files are no longer kept.")
	}
	content, err := r.Open(ctx, *file)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(huma.Context) {
		defer content.Close()
		header := c.writer.Header()
		if header.Set("Content-Type", "application/octet-stream"); slices.Contains(inert, file.Media) {
			header.Set("Content-Type", file.Media)
		}
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": safename.Text(file.Name)}))
		header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("ETag", `"`+file.SHA256+`"`)
		http.ServeContent(c.writer, c.request, "", time.Time{}, content)
	}}, nil
}
