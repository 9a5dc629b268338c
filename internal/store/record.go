package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"
	"uuid"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
)

// Phase is the part of its life that a document is in. The numbers are stored.
type Phase int

// The phases, in order.
const (
	Unpacking Phase = 10 * iota
	Reading
	Stepping
	Gathering // waits for the rest of its batch
	Preparing // before_export
	Converting
	Exporting
	Notifying // after_export
	Finished
)

// Record is a document with all that the engine keeps about it.
type Record struct {
	*doc.Document `json:"document"`
	Progress      `json:"progress"`

	// Version moves with every commit. A commit from an older one is refused.
	Version     int64  `json:"-"`
	CatalogName string `json:"-"` // the store knows no catalogs, so it leaves Catalog nil
	Key         string `json:"-"` // of the delivery; only read when the record is new
	Source      string `json:"-"`
	Sender      string `json:"-"` // the user or token that uploaded it
	// Grouped is set unless the document is a batch of one.
	Grouped bool `json:"-"`
	// Arrival is the batch that it came in, if it was put into another since.
	Arrival  string       `json:"-"`
	Phase    Phase        `json:"-"`
	Reason   i18n.Message `json:"-"` // why it is in its state
	Updated  time.Time    `json:"-"`
	Due      time.Time    `json:"-"` // when it is deferred until
	Expires  time.Time    `json:"-"` // when its files go
	Instance string       `json:"-"`
	// Crashes counts the times that its instance died while it was running, since it
	// last got any further.
	Crashes int `json:"-"`

	lease  string
	events []Event
	stored stored
}

// Progress is how far the engine has come with a document.
type Progress struct {
	// Passed counts the readers or steps of this phase that are done. Last names
	// the latest, so that the place is found again in a changed configuration.
	Passed int    `json:"passed,omitzero"`
	Last   string `json:"last,omitzero"`

	Attempts int   `json:"attempts,omitzero"` // that failed in a row
	Hops     int   `json:"hops,omitzero"`     // between scenarios
	Switched bool  `json:"switched,omitzero"` // to another catalog
	Config   int64 `json:"config,omitzero"`   // the version that it last ran under
	// Part is set on a document that was split off another, Cloned on one that a
	// before_export step made.
	Part   bool `json:"part,omitzero"`
	Cloned bool `json:"cloned,omitzero"`
	// Merged is set on one that has taken in the values of others in its batch.
	Merged bool `json:"merged,omitzero"`
	// Accepted are the files as they arrived, once Files is no longer that. They
	// are kept whatever steps do. See [Record.AsAccepted].
	Accepted []doc.File `json:"accepted,omitempty"`
	HasPages bool       `json:"has_pages,omitzero"`

	// Touched is set once a person was needed, and AsRead is the document before
	// their first edit.
	Touched bool          `json:"touched,omitzero"`
	AsRead  *doc.Document `json:"as_read,omitzero"`
	// Unverified is set on a document that left verification without approval.
	Unverified bool `json:"unverified,omitzero"`

	// ClonedBy names the before_export steps whose clones exist already.
	ClonedBy []string `json:"cloned_by,omitempty"`
	// Result is the frozen result, where it is not the document itself.
	Result *doc.Document `json:"result,omitzero"`
	// Round counts the deliberate re-exports.
	Round   int                   `json:"round,omitzero"`
	Targets map[string]Checkpoint `json:"targets,omitempty"`
	// Notified has an entry for each after_export step that was begun, which is
	// true once it has ended.
	Notified map[string]bool `json:"notified,omitempty"`
	// Doubt names the target or after_export step whose outcome a person must settle.
	Doubt string `json:"doubt,omitzero"`
	// Unfetched is set while the result waits for a client to confirm its fetch.
	Unfetched bool `json:"unfetched,omitzero"`
	// Purged is set once the files are gone.
	Purged bool `json:"purged,omitzero"`
}

// Checkpoint is how far the delivery to one target has come.
type Checkpoint struct {
	Memo string `json:"memo,omitzero"`
	Done bool   `json:"done,omitzero"`
}

// stored is what the database has of a record, so that a commit can write the difference.
type stored struct {
	scenario string
	state    doc.State
	files    []doc.File
	blobs    []string
	pages    []doc.Page
}

// NewRecord gives d an id and starts its record, as a batch of one.
func NewRecord(d *doc.Document) *Record {
	d.ID = NewID()
	d.Batch, d.State, d.Created = d.ID, doc.Waiting, time.Now()
	return &Record{Document: d}
}

// NewID returns an id that sorts after the earlier ones.
func NewID() string { return uuid.NewV7().String() }

// Log adds an entry to the history, with the record's next commit. The actor is
// "" for the engine itself.
func (r *Record) Log(actor string, m i18n.Message) {
	r.events = append(r.events, Event{Document: r.ID, At: time.Now(), Actor: actor, Message: m})
}

// Unsaved reports whether the record's state has changed since its last commit.
func (r *Record) Unsaved() bool { return r.State != r.stored.state }

// AsAccepted returns the files as they arrived.
func (r *Record) AsAccepted() []doc.File {
	switch {
	case r.Accepted != nil:
		return r.Accepted
	case r.Version > 0:
		return r.stored.files
	}
	return r.Files
}

// Shown returns the document as users should see it: with the files that were
// converted for its export or, while it waits to be fetched, as its result.
func (r *Record) Shown() *doc.Document {
	shown := *r.Document
	switch {
	case r.Result == nil:
	case len(r.Targets) == 0 && r.State == doc.Done:
		shown.Fields, shown.Tables, shown.Files = r.Result.Fields, r.Result.Tables, r.Result.Files
	default:
		shown.Files = slices.Clone(r.Files)
		for _, f := range r.Result.Files {
			if f.Role == doc.Converted && shown.File(f.Name) == nil {
				shown.Files = append(shown.Files, f)
			}
		}
	}
	return &shown
}

// View is [doc.Document.View] of the document as it is shown, with its reason.
func (r *Record) View(lang i18n.Language) doc.View {
	view := r.Shown().View(lang)
	if !r.Reason.IsZero() {
		view.Reason = r.Reason.In(lang)
	}
	return view
}

// Contents lists all that the record keeps alive.
func (r *Record) Contents() (contents []doc.Content) {
	if r.Purged {
		return nil
	}
	lists := [][]doc.File{r.Files, r.Accepted}
	if r.Result != nil {
		lists = append(lists, r.Result.Files)
	}
	for _, files := range lists {
		for _, f := range files {
			contents = append(contents, f.Content)
		}
	}
	return contents
}

// Blobs names the blobs that its contents are in.
func (r *Record) Blobs() (names []string) {
	for _, c := range r.Contents() {
		names = append(names, c.Blob)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const (
	fixedColumns  = "id, created, source, sender, input"
	movingColumns = "version, batch, grouped, arrival, scenario, catalog, state, phase, priority, updated, due, expires, instance, lease, crashes, reason, body"
	recordColumns = fixedColumns + ", " + movingColumns
)

// row is a record that was scanned but not yet decoded. Decoding is kept apart
// so that it need not happen while other writers wait.
type row struct {
	record       *Record
	reason, body []byte
}

func scanRow(rows *sql.Rows) (row, error) {
	r := &Record{Document: &doc.Document{}}
	scanned := row{record: r}
	var created, updated, due, expires, grouped int64
	err := rows.Scan(&r.ID, &created, &r.Source, &r.Sender, &r.Input,
		&r.Version, &r.Batch, &grouped, &r.Arrival, &r.Scenario, &r.CatalogName, (*string)(&r.State), (*int)(&r.Phase), (*int)(&r.Priority),
		&updated, &due, &expires, &r.Instance, &r.lease, &r.Crashes, &scanned.reason, &scanned.body)
	r.Created, r.Updated, r.Due, r.Expires = fromMillis(created), fromMillis(updated), fromMillis(due), fromMillis(expires)
	r.Grouped = grouped == 1
	return scanned, err
}

func (scanned row) decode() (*Record, error) {
	r := scanned.record
	err := decodeBody(scanned.body, r)
	if err == nil && len(scanned.reason) > 0 {
		err = json.Unmarshal(scanned.reason, &r.Reason)
	}
	if err != nil {
		return nil, fmt.Errorf("document %s is damaged in the database: %w", r.ID, err)
	}
	r.stored = stored{scenario: r.Scenario, state: r.State, files: slices.Clone(r.Files), blobs: r.Blobs()}
	return r, nil
}

func scanRecord(rows *sql.Rows) (*Record, error) {
	scanned, err := scanRow(rows)
	if err != nil {
		return nil, err
	}
	return scanned.decode()
}
