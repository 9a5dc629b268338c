package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"rohrpost/internal/auth"
	"rohrpost/internal/charset"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/spec"
	"rohrpost/internal/wire"
)

const (
	source = "api" // what the history calls us

	// smallRequest is read into memory, so that it can share its syncs with others.
	smallRequest = 256 << 10

	largestFields  = 4 << 20
	largestSetting = 4 << 10
	longestName    = 1024
	// envelope is room for what a request has around its one largest file.
	envelope = 2 * largestFields
)

// Delivery is the parameters of each call that hands documents in.
type Delivery struct {
	Scenario string `path:"name"`
	Key      string `header:"Idempotency-Key" maxLength:"255" doc:"Repeating a request with its key gives the same batch, and stores nothing. Keys never expire."`
}

type accepted struct {
	Location string `header:"Location"`
	Body     wire.Accepted
}

func (s *service) uploadRoutes() {
	file := func(doc string) *huma.Schema {
		return &huma.Schema{Type: huma.TypeArray, Description: doc, Items: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	parts := &huma.Schema{Type: huma.TypeObject, Required: []string{wire.PartFile}, Properties: map[string]*huma.Schema{
		wire.PartFile:      file("Each is one document."),
		wire.PartCompanion: file("A further file of the document before it."),
		wire.PartFields:    {Type: huma.TypeObject, Description: "Becomes each document's index.json."},
		wire.PartPriority:  {Type: huma.TypeString, Enum: []any{"low", "normal", "high", "urgent"}},
		wire.PartHold:      {Type: huma.TypeBoolean, Description: "Hold the documents until they are released."},
		wire.PartProblem:   {Type: huma.TypeString, Description: "Store the documents as failed, with this as their reason."},
	}}
	route(s, needs(auth.Send), huma.Operation{
		OperationID: "sendBatch", Method: http.MethodPost, Path: wire.Root + "/scenarios/{name}/batches", DefaultStatus: http.StatusCreated,
		Summary: "Send files as one batch", Description: "The answer comes once all of it is durable. After a refusal, none of it is stored.",
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: parts}}},
	}, s.sendBatch)
}

var smallRequests = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (s *service) sendBatch(ctx context.Context, c call, in *Delivery) (*accepted, error) {
	upload, content, err := s.prepare(c, *in)
	if err != nil {
		return nil, err
	}
	kind, parameters, _ := mime.ParseMediaType(c.request.Header.Get("Content-Type")) // a faulty one has no boundary
	if kind != "multipart/form-data" || parameters["boundary"] == "" {
		return nil, huma.Error415UnsupportedMediaType("Send multipart/form-data with a boundary, as curl -F file=@invoice.pdf does.")
	}
	head, _ := smallRequests.Get().(*bytes.Buffer)
	defer smallRequests.Put(head)
	head.Reset()
	if _, err := head.ReadFrom(io.LimitReader(fromClient{content}, smallRequest)); err != nil {
		return nil, err
	}
	if upload.Quick = head.Len() < smallRequest; upload.Quick {
		content = http.NoBody
	}
	parts := multipart.NewReader(io.MultiReader(head, content, strings.NewReader("\r\n"), noEnd{}), parameters["boundary"])
	upload.Read = func(intake *engine.Intake) ([]engine.Submission, error) {
		return (&form{intake: intake, seen: map[string]bool{}}).read(ctx, parts)
	}
	return s.deliver(ctx, upload)
}

// noEnd follows a form, so that only its closing boundary ends it. Package
// multipart would take one that breaks off in a part's header for complete.
type noEnd struct{}

func (noEnd) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// prepare refuses what it can before the body is read, and returns that body.
func (s *service) prepare(c call, d Delivery) (upload engine.Upload, content io.Reader, err error) {
	if !c.Covers(d.Scenario) {
		return upload, nil, huma.Error403Forbidden("You may only send to: " + strings.Join(c.Scenarios, ", "))
	}
	upload = engine.Upload{Source: source, Sender: c.Actor(), Key: d.Key}
	if upload.Scenario, err = s.Worker.Plan().Scenario(d.Scenario); err != nil {
		return upload, nil, huma.Error404NotFound(spec.Unknown("scenario", d.Scenario, s.scenarios(c)).Error())
	}
	limit := max(int64(s.Settings.Upload), int64(s.Worker.Plan().Limits.FileSize)+envelope)
	if c.request.ContentLength > limit {
		return upload, nil, requestTooLarge(limit)
	}
	return upload, http.MaxBytesReader(nil, c.request.Body, limit), nil
}

func (s *service) deliver(ctx context.Context, upload engine.Upload) (*accepted, error) {
	id, stage, err := s.counter.Take(ctx, upload)
	if errors.Is(err, engine.ErrKeyReused) {
		err = fmt.Errorf("Idempotency-Key: %w", err)
	}
	url := s.url + wire.BatchPath(id)
	return &accepted{url, wire.Accepted{ID: id, Stage: stage, URL: url}}, err
}

// form is an upload as far as it has been read.
type form struct {
	intake     *engine.Intake
	documents  []engine.Submission
	companions int
	seen       map[string]bool
	// shared is what holds for all documents, whether it comes before or after them.
	shared engine.Submission
}

func (f *form) read(ctx context.Context, parts *multipart.Reader) ([]engine.Submission, error) {
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, unreadable(err)
		}
		if err := f.take(ctx, part); err != nil {
			return nil, err
		}
	}
	if len(f.documents) == 0 {
		return nil, huma.Error400BadRequest("The request has no part named file.")
	}
	for i, d := range f.documents {
		f.documents[i] = f.shared
		f.documents[i].Name, f.documents[i].Files = d.Name, slices.Concat(d.Files, f.shared.Files)
	}
	return f.documents, nil
}

func (f *form) take(ctx context.Context, part *multipart.Part) error {
	name := part.FormName()
	switch {
	case name == wire.PartFile || name == wire.PartCompanion:
		return f.takeFile(ctx, part)
	case f.seen[name]:
		return huma.Error400BadRequest(fmt.Sprintf("The part %s is there twice.", name))
	}
	f.seen[name] = true
	switch name {
	case wire.PartFields:
		return f.takeFields(ctx, part)
	case wire.PartPriority, wire.PartHold, wire.PartProblem:
		text, err := readPart(part, largestSetting)
		if text = bytes.TrimSpace(text); err != nil || len(text) == 0 {
			return err
		}
		if err := f.set(name, text); err != nil {
			return huma.Error400BadRequest(name + ": " + err.Error())
		}
		return nil
	}
	known := []string{wire.PartFile, wire.PartCompanion, wire.PartFields, wire.PartPriority, wire.PartHold, wire.PartProblem}
	return huma.Error400BadRequest(spec.Unknown("part", fmt.Sprintf("%.64s", name), known).Error())
}

func (f *form) set(name string, text []byte) error {
	switch name {
	case wire.PartPriority:
		return f.shared.Priority.UnmarshalText(text)
	case wire.PartProblem:
		f.shared.Problem = errors.New(doc.TextValue(string(text)).String())
		return nil
	}
	hold, err := doc.Parse(doc.Bool, string(text))
	f.shared.Hold = hold.Bool()
	return err
}

func (f *form) takeFile(ctx context.Context, part *multipart.Part) error {
	name, isMain := fileName(part), part.FormName() == wire.PartFile
	switch {
	case name == "":
		return huma.Error400BadRequest("The part " + part.FormName() + " has no file name; with curl, write -F file=@invoice.pdf.")
	case len(name) > longestName:
		return huma.Error400BadRequest(fmt.Sprintf("A file name is longer than %d bytes.", longestName))
	case !isMain && len(f.documents) == 0:
		return huma.Error400BadRequest("A companion must follow the file that it belongs to.")
	}
	if err := f.room(isMain); err != nil {
		return tooLarge(err)
	}
	file, err := f.intake.Put(ctx, name, fromClient{part})
	if err != nil {
		return tooLarge(err)
	}
	if isMain {
		f.documents = append(f.documents, engine.Submission{Name: name})
	}
	last := &f.documents[len(f.documents)-1]
	last.Files = append(last.Files, file)
	return nil
}

// room refuses one more document or companion. There may be as many of each.
func (f *form) room(isMain bool) error {
	if isMain {
		return f.intake.Room(len(f.documents) + 1)
	}
	f.companions++
	if err := f.intake.Room(f.companions); err != nil {
		return fmt.Errorf("there are more companions than there may be documents: %w", err)
	}
	return nil
}

// fileName drops any folders, and decodes the mail header form that .NET sends.
func fileName(part *multipart.Part) string {
	name := part.FileName()
	if decoded, err := new(mime.WordDecoder).DecodeHeader(name); err == nil {
		name = decoded
	}
	if name == "" {
		return ""
	}
	return cmp.Or(strings.Trim(path.Base(strings.ReplaceAll(name, `\`, "/")), "/"), "file")
}

// takeFields stores the fields once, for all documents to share.
func (f *form) takeFields(ctx context.Context, part *multipart.Part) error {
	data, err := readPart(part, largestFields)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	text, err := io.ReadAll(charset.Encoding{}.NewReader(bytes.NewReader(data)))
	if err != nil {
		return huma.Error400BadRequest("fields is not in UTF-8.")
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); members == nil || err != nil {
		detail := `fields must be a JSON object, such as {"order": "A-17"}`
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			detail += fmt.Sprintf(": %s at byte %d", syntax, syntax.Offset)
		}
		return huma.Error400BadRequest(detail)
	}
	index, err := f.intake.Put(ctx, "index.json", bytes.NewReader(text))
	index.Role = doc.Index
	f.shared.Files = []doc.File{index}
	return tooLarge(err)
}

func readPart(part *multipart.Part, limit spec.Size) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(fromClient{part}, int64(limit)+1))
	if len(data) > int(limit) {
		err = huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("The part %s is larger than %s.", part.FormName(), limit))
	}
	return data, err
}
