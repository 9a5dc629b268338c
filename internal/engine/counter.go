package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/store"
)

// ErrKeyReused refuses a key that stands for other files.
var ErrKeyReused = fault.Permanent(errors.New("this key was used before for other files or fields; nothing was stored"))

// Upload is a batch that a client hands in.
type Upload struct {
	Scenario            *config.Scenario
	Source, Sender, Key string
	// Read puts the files into an intake, and says what documents they make.
	Read func(*Intake) ([]Submission, error)
	// Quick promises that Read is short and waits for nothing, so that others may
	// wait for it. Such uploads share a blob and its syncs.
	Quick bool
}

// mostAtOnce bounds how many uploads share a commit.
const mostAtOnce = 128

// Counter takes uploads in. The zero Counter, given its engine, is ready and is
// safe for concurrent use.
type Counter struct {
	Engine *Engine

	mu sync.Mutex
	// lines has an entry for each scenario whose uploads are being served.
	lines map[*config.Scenario][]*customer
}

type customer struct {
	Upload

	submissions []Submission
	first       *arrival
	batch       string
	fresh       bool
	err         error
	served      chan struct{}
}

// Take returns an upload's batch once it is durable. Under a key that the sender
// has used before, it stores nothing and returns that batch, or fails with
// [ErrKeyReused] rather than take other files for a repetition and drop them.
func (c *Counter) Take(ctx context.Context, u Upload) (batch string, stage doc.Stage, err error) {
	me := &customer{Upload: u}
	if u.Quick {
		c.queue(context.WithoutCancel(ctx), me)
	} else {
		c.serve(ctx, me)
	}
	switch stops := func(s Submission) bool { return s.Hold || s.Problem != nil }; {
	case me.err != nil:
		return "", "", me.err
	case me.fresh && !slices.ContainsFunc(me.submissions, stops):
		return me.batch, doc.StageProcessing, nil
	}
	b, err := c.Engine.Batch(ctx, me.batch)
	if err == nil && !me.fresh && !repeats(me.submissions, b.Documents) {
		err = ErrKeyReused
	}
	return me.batch, b.Stage, err
}

// queue waits until the customer was served. Nobody waits for company: those who
// come during one commit make the next.
func (c *Counter) queue(ctx context.Context, me *customer) {
	me.served = make(chan struct{})
	c.mu.Lock()
	if c.lines == nil {
		c.lines = map[*config.Scenario][]*customer{}
	}
	line, isOpen := c.lines[me.Scenario]
	c.lines[me.Scenario] = append(line, me)
	c.mu.Unlock()
	if !isOpen {
		go func() {
			for group := c.next(me.Scenario); len(group) > 0; group = c.next(me.Scenario) {
				c.serve(ctx, group...)
				for _, customer := range group {
					close(customer.served)
				}
			}
		}()
	}
	<-me.served
}

func (c *Counter) next(scenario *config.Scenario) []*customer {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := c.lines[scenario]
	n := min(len(line), mostAtOnce)
	if c.lines[scenario] = slices.Clone(line[n:]); n == 0 {
		delete(c.lines, scenario)
	}
	return line[:n]
}

// serve commits the uploads of one scenario together. One that is refused does not
// keep out the others.
func (c *Counter) serve(ctx context.Context, group ...*customer) {
	in := c.Engine.NewIntake(group[0].Scenario, "", "")
	defer in.Close(ctx)
	var sets [][]*arrival
	var admitted []*customer
	for _, u := range group {
		in.source, in.sender = u.Source, u.Sender
		if u.submissions, u.err = u.Read(in); u.err != nil {
			continue
		}
		var set []*arrival
		if set, u.err = in.assemble(ctx, u.Key, u.submissions); u.err == nil {
			u.first, sets, admitted = set[0], append(sets, set), append(admitted, u)
		}
	}
	if len(sets) == 0 {
		return
	}
	known, err := in.commit(ctx, sets)
	in.wasted = in.wasted || len(admitted) < len(group)
	for _, u := range admitted {
		key := u.first.Key
		if u.batch, u.err = known[key], err; u.batch != "" || err != nil {
			continue
		}
		if u.batch, u.fresh = u.first.Batch, true; key != "" {
			known[key] = u.batch // for a twin further down the line
		}
	}
}

// assemble makes the documents of one batch.
func (in *Intake) assemble(ctx context.Context, key string, submissions []Submission) (_ []*arrival, err error) {
	if len(submissions) == 0 {
		return nil, fault.Permanentf("a batch needs at least one document")
	}
	if err := in.Room(len(submissions)); err != nil {
		return nil, err
	}
	arrivals, shared := make([]*arrival, len(submissions)), store.NewID()
	for i, s := range submissions {
		if arrivals[i], err = in.arrive(ctx, s); err != nil {
			return nil, err
		}
		if len(submissions) > 1 {
			arrivals[i].Batch, arrivals[i].Grouped = shared, true
		}
	}
	arrivals[0].Key = in.key(key)
	return arrivals, nil
}

// repeats reports whether the submissions are what the members arrived as.
func repeats(submissions []Submission, members []*store.Record) bool {
	arrived := map[string]int{}
	for _, r := range members {
		arrived[fingerprint(r.AsAccepted())]++
	}
	sent := map[string]bool{}
	for _, s := range submissions {
		var d doc.Document
		for _, f := range s.Files {
			d.Attach(f)
		}
		files := fingerprint(d.Files)
		if arrived[files]--; arrived[files] < 0 {
			return false
		}
		sent[files] = true
	}
	return submissions[0].Stack != "" || !slices.ContainsFunc(members, func(r *store.Record) bool {
		return !r.Part && !r.Cloned && !sent[fingerprint(r.AsAccepted())]
	})
}

func fingerprint(files []doc.File) string {
	var text strings.Builder
	for _, f := range files {
		fmt.Fprintf(&text, "%s %q\n", f.SHA256, f.Name)
	}
	return text.String()
}
