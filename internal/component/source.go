package component

import (
	"context"
	"io"

	"rohrpost/internal/doc"
)

// Source brings documents in. It lets go of its input last: a file or a mail is
// touched only after the inbox has accepted it.
type Source interface {
	// Collect delivers what the source holds now, and returns.
	Collect(ctx context.Context, inbox Inbox) error
	// Watch delivers until ctx ends. It outlasts trouble, and reports it to the inbox.
	Watch(ctx context.Context, inbox Inbox) error
}

// Inbox takes deliveries for one scenario. It is safe for concurrent use.
type Inbox interface {
	// Accept stores the deliveries together and answers for each in turn. On nil,
	// it is durable, now or from an earlier call with the same key, and the source
	// may let go of it. On a permanent error it is on record as failed but its
	// bytes are not kept: leave it where it is and do not offer it again. On any
	// other error, offer it again later.
	Accept(ctx context.Context, deliveries ...Delivery) []error
	// Report tells how the source's latest look went; nil is healthy.
	Report(err error)
}

// Delivery is the makings of one document.
type Delivery struct {
	// Key is the same whenever this very delivery is offered, by any instance and
	// after any crash, and never the same for another. Empty keys are not compared.
	Key  string
	Name string // what people will know it by
	// Files are its originals, the main one first.
	Files []Incoming
	// Index becomes the flat index.json. It is nil if one of Files is an index.
	Index map[string]string
	// Stack joins the scenario's deliveries that have the same one into a batch.
	Stack    string
	Priority doc.Priority
	Hold     bool
	// Problem, if set, stores the delivery as failed, with this as its reason.
	Problem error
	// Confirm, if set, is called after the files were copied and before anything
	// is committed. An error, such as that a file has changed, drops the delivery.
	Confirm func() error
}

// Incoming is a file that is being delivered.
type Incoming struct {
	Name string
	Size int64 // 0 if unknown; it lets a file past the limit be refused unread
	Open func() (io.ReadCloser, error)
}

// Taker is a source that removes files from folders of this machine.
type Taker interface {
	// TakesFrom reports whether files in dir, an absolute path, could be among them.
	TakesFrom(dir string) bool
}

// Sampler is a source that can say what it would deliver for a file, with the
// index beside it, so that `try` and `test` see what `run` would.
type Sampler interface {
	// Sample only reads. The file need not be inside the source.
	Sample(path string) (Delivery, error)
}
