package child

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"syscall"
	"time"

	"rohrpost/internal/fault"
)

// Func is a function that runs in a child. Its argument and result travel as gob.
type Func[In, Out any] struct {
	Name string
	// Run may write bulk data to stream, which the caller receives as it comes.
	Run func(in In, stream io.Writer) (Out, error)
}

// Call runs the function in one of the pool's processes. Its error keeps its text
// and class. Stream may be nil for a function that writes none.
func (f Func[In, Out]) Call(ctx context.Context, p *Pool, terms Terms, in In, stream io.Writer) (out Out, err error) {
	err = p.call(ctx, request{f.Name, terms}, in, &out, stream)
	return out, err
}

// Served is any [Func].
type Served interface {
	name() string
	bind(*gob.Decoder) (func(io.Writer) (any, error), error)
}

func (f Func[In, Out]) name() string { return f.Name }

// bind reads the argument of one call.
func (f Func[In, Out]) bind(from *gob.Decoder) (func(io.Writer) (any, error), error) {
	var in In
	err := from.Decode(&in)
	return func(stream io.Writer) (any, error) { return f.Run(in, stream) }, err
}

// Is reports whether a pool started this process.
func Is() bool { return os.Getenv(marker) != "" }

type boundCall struct {
	terms Terms
	run   func(io.Writer) (any, error)
}

// Serve answers calls until the parent is gone, and never returns. It calls rest
// when no call has come for a moment, to let go of what was kept for the next.
func Serve(rest func(), funcs ...Served) {
	const restAfter, garbage = 2 * time.Second, 50
	debug.SetGCPercent(garbage)                                           // pixels are large, and cheap to collect
	_ = os.Unsetenv(marker)                                               // for the programs that we start in turn
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM) // the parent decides when we stop

	out := bufio.NewWriterSize(os.Stdout, pipeBuffer)
	send, calls, resting := gob.NewEncoder(out), make(chan boundCall), time.NewTimer(restAfter)
	go listen(funcs, calls)
	for {
		select {
		case c := <-calls:
			if err := errors.Join(c.answer(send, out.Flush), out.Flush()); err != nil {
				quit(err)
			}
			resting.Reset(restAfter)
		case <-resting.C:
			rest()
			debug.FreeOSMemory()
		}
	}
}

// listen keeps reading while a call runs, and so notices at once when the parent dies.
func listen(funcs []Served, calls chan<- boundCall) {
	from := gob.NewDecoder(bufio.NewReaderSize(os.Stdin, pipeBuffer))
	for {
		var head request
		if err := from.Decode(&head); err != nil {
			quit(err)
		}
		i := slices.IndexFunc(funcs, func(f Served) bool { return f.name() == head.Name })
		if i < 0 {
			quit(fmt.Errorf("there is no function %q", head.Name))
		}
		run, err := funcs[i].bind(from)
		if err != nil {
			quit(err)
		}
		calls <- boundCall{head.Terms, run}
	}
}

func quit(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// SetUp runs work that a process does once, and that is no call's fault. It counts
// against neither the time nor the memory of the call that needs it.
func SetUp(work func()) { exempt(work) }

var exempt = func(work func()) { work() }

func (c boundCall) answer(send *gob.Encoder, flush func() error) error {
	stop := capMemory(int64(c.terms.Memory))
	restart := func(deadline time.Duration) {
		if err := errors.Join(send.Encode(reply{Restart: deadline}), flush()); err != nil {
			quit(err)
		}
	}
	exempt = func(work func()) {
		stop()
		debug.SetMemoryLimit(math.MaxInt64)
		restart(longestSetUp)
		work()
		debug.FreeOSMemory()
		restart(c.terms.Time)
		stop = capMemory(int64(c.terms.Memory))
	}
	result, err := c.run(chunks{send})
	stop()
	if err != nil {
		return send.Encode(reply{Failure: &failure{err.Error(), fault.ClassOf(err)}})
	}
	return errors.Join(send.Encode(reply{Done: true}), send.Encode(result))
}

type chunks struct{ send *gob.Encoder }

func (c chunks) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, pipeBuffer) {
		if err := c.send.Encode(reply{Chunk: chunk}); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// capMemory ends the process if it holds more than limit before stop is called.
// The memory of WebAssembly is Go's too.
func capMemory(limit int64) (stop func()) {
	const interval = 20 * time.Millisecond
	debug.SetMemoryLimit(limit / 4 * 3) // garbage must not count
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		use := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for ticks := time.Tick(interval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if metrics.Read(use); int64(use[0].Value.Uint64()-use[1].Value.Uint64()) > limit {
				os.Exit(exitMemory)
			}
		}
	}()
	return stop
}
