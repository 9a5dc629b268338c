// Package dispatch is what the targets across a network share: a bound on the
// deliveries in flight, giving up together when the target is down, and the memos
// that keep a delivery from being made twice.
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
)

// Limits are the settings that all such targets have.
type Limits struct {
	Concurrency int           `yaml:"concurrency" default:"4" min:"1" doc:"How many documents are sent at once."`
	Timeout     time.Duration `yaml:"timeout" default:"1m" doc:"How long the target may stay silent."`
}

// Check returns the faults in the settings.
func (c Limits) Check() error {
	if c.Timeout <= 0 {
		return spec.At(errors.New("write a time like 30s"), "timeout")
	}
	return nil
}

// Gate admits deliveries to one target.
type Gate struct {
	slots  chan struct{}
	outage atomic.Pointer[error] // the latest
}

// NewGate returns a gate for so many deliveries at once.
func NewGate(concurrency int) *Gate { return &Gate{slots: make(chan struct{}, concurrency)} }

// Do runs attempt when there is room. If the target proves unavailable while it
// waits, it returns that error, so that a queue does not time out one by one.
func (g *Gate) Do(ctx context.Context, attempt func() error) error {
	before := g.outage.Load()
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if outage := g.outage.Load(); outage != before {
		return *outage
	}
	err := attempt()
	if fault.ClassOf(err) == fault.ClassUnavailable && ctx.Err() == nil {
		g.outage.Store(&err)
	}
	return err
}

const (
	// Sending is the memo of a delivery that may have reached its target.
	Sending    = "sending"
	sentPrefix = "sent "
	// grace is how long a delivery in flight may go on after a stop was asked for.
	grace = 5 * time.Second
)

// sent returns the receipt if the memo says that the target has the parcel.
func sent(p *component.Parcel) (receipt doc.Receipt, ok bool) {
	data, ok := strings.CutPrefix(p.Memo, sentPrefix)
	return receipt, ok && json.Unmarshal([]byte(data), &receipt) == nil
}

// keepReceipt saves the receipt of a delivery that outlived ctx, since the engine
// may then give up before its checkpoint. If that fails too, the delivery is in doubt.
func keepReceipt(ctx context.Context, p *component.Parcel, receipt doc.Receipt) {
	if ctx.Err() != nil {
		data, _ := json.Marshal(receipt) // text always encodes
		_ = p.Save(context.WithoutCancel(ctx), sentPrefix+string(data))
	}
}

// Attempt makes one delivery. It calls commit just before the step that cannot be
// taken back, and does not take it on an error. From then on ctx outlives a
// cancellation briefly. Its error is [fault.InDoubt] unless the target
// certainly has nothing.
type Attempt func(ctx context.Context, commit func() error) (doc.Receipt, error)

// Once delivers to a target that cannot be asked what it has. Unless the target
// is idempotent, a delivery whose outcome is unknown is not made again.
func (g *Gate) Once(ctx context.Context, p *component.Parcel, idempotent bool, attempt Attempt) (receipt doc.Receipt, err error) {
	if receipt, ok := sent(p); ok {
		return receipt, nil
	}
	fresh := p.Memo == ""
	if !fresh && !idempotent {
		return nil, fault.InDoubt(errors.New("an earlier attempt ended without an answer; look in the target for the key " + p.Key))
	}
	var committed atomic.Bool
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if committed.Load() {
			time.AfterFunc(grace, cancel)
		} else {
			cancel()
		}
	})()
	err = g.Do(ctx, func() (err error) {
		receipt, err = attempt(sending, func() error {
			if committed.Swap(true) {
				return nil
			}
			return errors.Join(p.Save(ctx, Sending), ctx.Err())
		})
		return err
	})
	switch doubt := fault.ClassOf(err) == fault.ClassInDoubt; {
	case err == nil:
		keepReceipt(ctx, p, receipt)
	case doubt && idempotent:
		return nil, errors.New(err.Error()) // passing
	case !doubt && fresh && committed.Load():
		err = errors.Join(err, p.Save(context.WithoutCancel(ctx), ""))
	}
	return receipt, err
}
