package folder

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"rohrpost/internal/component"
	"rohrpost/internal/pause"
)

const (
	// shortWait is all the time that Collect gives a cut-off or busy file.
	shortWait = 3 * time.Second
	// After a look the watcher rests restFactor times as long as the listing took,
	// so that a stream of events cannot keep it listing.
	restFactor = 4
	leastRest  = 5 * time.Millisecond
)

// session is what one call of Collect or Watch remembers between its looks.
type session struct {
	*source

	inbox    component.Inbox
	once     bool          // only the files of the first look count
	patience time.Duration // with a file that is cut off or busy
	listen   func(dir string)

	looks   int
	known   map[string]*file
	stacks  map[string]string // by subfolder, while some of its files are left
	skipped map[string]bool   // the subfolders that the log has said are left alone
	ignored int               // the most that the log has told of
}

func (s *source) begin(inbox component.Inbox) *session {
	return &session{source: s, inbox: inbox, patience: s.GiveUp, listen: func(string) {}, known: map[string]*file{}, skipped: map[string]bool{}}
}

// Collect implements [component.Source]. It waits for the files that are in the
// folder now to settle, but not for partners that have yet to come.
func (s *source) Collect(ctx context.Context, inbox component.Inbox) error {
	session := s.begin(inbox)
	session.once, session.patience = true, min(s.GiveUp, shortWait)
	for deadline := time.Now().Add(s.Settle + max(s.GiveUp, shortWait)); ; {
		l := session.look(ctx)
		if l.next.IsZero() || l.halted || l.next.After(deadline) {
			for _, f := range session.known {
				if f.early && f.progress == waiting && l.err() == nil {
					s.log.Warn("a file is left for later: it is still being written, or its partner has not come", "file", s.abs(f.path))
				}
			}
			inbox.Report(l.err())
			return l.err()
		}
		if !pause.For(ctx, max(time.Until(l.next), l.rest())) {
			return ctx.Err()
		}
	}
}

// Watch implements [component.Source].
func (s *source) Watch(ctx context.Context, inbox component.Inbox) error {
	session := s.begin(inbox)
	stirred := make(chan struct{}, 1)
	if s.Events {
		if watcher, err := fsnotify.NewWatcher(); err != nil {
			s.log.Warn("new files are found by polling alone", "folder", s.root, "cause", err)
		} else {
			defer func() { _ = watcher.Close() }()
			session.listen = func(dir string) { _ = watcher.Add(dir) } // polling covers what cannot be watched
			go s.relay(watcher, stirred)
		}
	}
	for {
		l := session.look(ctx)
		if ctx.Err() != nil {
			return nil
		}
		inbox.Report(l.err())
		wait, wake := s.Poll, stirred
		if l.halted {
			wake = nil
		} else if !l.next.IsZero() {
			wait = min(wait, time.Until(l.next))
		}
		if !pause.For(ctx, l.rest()) || !pause.Unless(ctx, wake, wait-l.rest()) {
			return nil
		}
	}
}

// relay merges the events that can mean a new file, until the watcher is closed.
func (s *source) relay(watcher *fsnotify.Watcher, stirred chan<- struct{}) {
	for {
		select {
		case event, open := <-watcher.Events:
			if !open {
				return
			}
			if !event.Has(fsnotify.Create|fsnotify.Write) || s.ignores(filepath.Base(event.Name)) {
				continue
			}
		case _, open := <-watcher.Errors: // events were lost
			if !open {
				return
			}
		}
		select {
		case stirred <- struct{}{}:
		default:
		}
	}
}
