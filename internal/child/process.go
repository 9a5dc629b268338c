package child

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"rohrpost/internal/fault"
)

const (
	marker     = "ROHRPOST_CHILD" // the environment variable that makes a process a child
	exitMemory = 77
	pipeBuffer = 64 << 10

	longestSetUp = 10 * time.Minute
)

// request goes ahead of a call's argument.
type request struct {
	Name  string
	Terms Terms
}

// reply is one piece of a call's stream, or its end. The result follows a good end.
type reply struct {
	Chunk   []byte
	Restart time.Duration // sets the deadline anew, at the start and the end of a set-up
	Done    bool
	Failure *failure
}

// failure is an error on its way between processes.
type failure struct {
	Text  string
	Class fault.Class
}

func (f *failure) err() error {
	switch {
	case f == nil:
		return nil
	case f.Class == fault.ClassPermanent:
		return fault.Permanent(errors.New(f.Text))
	case f.Class == fault.ClassUnavailable:
		return fault.Unavailable(errors.New(f.Text), 0)
	}
	return errors.New(f.Text)
}

// process is the parent's end of one child.
type process struct {
	cmd     *exec.Cmd
	send    *gob.Encoder
	receive *gob.Decoder
	stderr  firstBytes
	retire  *time.Timer
	exited  chan struct{}
	life    context.Context // ends with the reason for which we killed it
	kill    context.CancelCauseFunc

	settingUp atomic.Bool
}

func start() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{exited: make(chan struct{})}
	p.life, p.kill = context.WithCancelCause(context.Background())
	p.cmd = Command(p.life, self)
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), marker+"=1"), &p.stderr
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	p.send, p.receive = gob.NewEncoder(in), gob.NewDecoder(bufio.NewReaderSize(out, pipeBuffer))

	started := make(chan error)
	go func() {
		defer close(p.exited)
		runtime.LockOSThread() // the child dies with the thread that started it
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err == nil {
			_ = p.cmd.Wait() // the call that it interrupts reads the exit state
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start a process for page work: %w", err)
	}
	return p, nil
}

// call returns the function's own failure, or else why the process is gone.
func (p *process) call(ctx context.Context, head request, in, out any, stream io.Writer) (*failure, error) {
	deadline := time.AfterFunc(head.Terms.Time, func() {
		if p.settingUp.Load() { // which is not the document's fault
			p.kill(fault.Unavailable(fmt.Errorf("a process for page work was not ready after %s", longestSetUp), 0))
			return
		}
		p.kill(fault.Limit("page_time", "the work was stopped after %s", head.Terms.Time))
	})
	watching := context.AfterFunc(ctx, func() { p.kill(context.Cause(ctx)) })
	failed, err := p.exchange(head, in, out, stream, deadline)
	if inTime, wanted := deadline.Stop(), watching(); err == nil && inTime && wanted && p.life.Err() == nil {
		return failed, nil
	}
	// A process that broke the exchange is on its way out. Let it say why.
	straggler := time.AfterFunc(5*time.Second, func() { p.kill(err) })
	defer straggler.Stop()
	<-p.exited
	return nil, p.causeOfDeath(head.Terms)
}

func (p *process) exchange(head request, in, out any, stream io.Writer, deadline *time.Timer) (*failure, error) {
	if err := errors.Join(p.send.Encode(head), p.send.Encode(in)); err != nil {
		return nil, err
	}
	for chunk := []byte(nil); ; {
		r := reply{Chunk: chunk[:0]}
		switch err := p.receive.Decode(&r); {
		case err != nil || r.Failure != nil:
			return r.Failure, err
		case r.Done:
			return nil, p.receive.Decode(out)
		case r.Restart > 0:
			p.settingUp.Store(!p.settingUp.Load())
			deadline.Reset(r.Restart)
			continue
		case stream == nil:
			return nil, errors.New("the process for page work is out of step")
		}
		if _, err := stream.Write(r.Chunk); err != nil {
			p.kill(err)
			return nil, err
		}
		chunk = r.Chunk
	}
}

func (p *process) causeOfDeath(terms Terms) error {
	state, said := p.cmd.ProcessState, p.stderr.firstLine()
	switch {
	case p.life.Err() != nil:
		return context.Cause(p.life)
	case state.ExitCode() == exitMemory:
		return fault.Limit("page_memory", "the work needs more than %s of memory", terms.Memory)
	case said == "": // ended from outside, which another attempt may be spared
		return fmt.Errorf("the process that worked on it was ended (%s)", state)
	}
	return fault.Permanentf("the process that worked on it crashed (%s)", said)
}

// firstBytes keeps the start of what is written to it.
type firstBytes struct {
	mu   sync.Mutex
	kept []byte
}

func (b *firstBytes) Write(p []byte) (int, error) {
	const most = 500
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = append(b.kept, p[:min(len(p), most-len(b.kept))]...)
	return len(p), nil
}

func (b *firstBytes) firstLine() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	line, _, _ := strings.Cut(strings.TrimSpace(string(b.kept)), "\n")
	return line
}

// Command prepares a program that does not outlive us. When ctx ends, it is
// killed together with the programs that it has started.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.WaitDelay = time.Second
	tie(cmd)
	return cmd
}
