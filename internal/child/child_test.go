package child

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rohrpost/internal/fault"
)

var hoard [][]byte

// obey does what it is told, and answers with its process id.
var obey = Func[string, int]{Name: "obey", Run: func(order string, stream io.Writer) (int, error) {
	switch order {
	case "panic":
		panic("on purpose")
	case "refuse":
		return 0, fault.Permanentf("no")
	case "die":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	case "hang":
		_, _ = stream.Write(make([]byte, 2*pipeBuffer))
		time.Sleep(time.Hour)
	case "eat":
		hoard = append(hoard, make([]byte, 300<<20))
		time.Sleep(time.Hour)
	case "set up":
		SetUp(func() {
			hoard = append(hoard, make([]byte, 300<<20))
			time.Sleep(1200 * time.Millisecond)
			hoard = nil
		})
	case "stream":
		_, _ = stream.Write(bytes.Repeat([]byte("0123456789"), 50000))
	}
	return os.Getpid(), nil
}}

var generous = Terms{Time: time.Minute, Memory: 200 << 20}

func TestMain(m *testing.M) {
	switch {
	case Is():
		Serve(func() {}, obey)
	case os.Getenv("BE_A_PARENT") != "":
		p := NewPool(1)
		pid, _ := obey.Call(context.Background(), p, generous, "", nil)
		_, _ = obey.Call(context.Background(), p, generous, "hang", onWrite(sync.OnceValue(func() error {
			fmt.Println(pid)
			return nil
		})))
	}
	m.Run()
}

type onWrite func() error

func (f onWrite) Write(p []byte) (int, error) { return len(p), f() }

func newPool(t *testing.T, size int) *Pool {
	p := NewPool(size)
	t.Cleanup(p.Close)
	return p
}

func TestAFailureCostsOneCall(t *testing.T) {
	p := newPool(t, 1)
	for _, c := range []struct {
		order, want string
		class       fault.Class
	}{
		{"refuse", "no", fault.ClassPermanent},
		{"panic", "crashed (panic: on purpose", fault.ClassPermanent},
		{"die", "was ended", fault.ClassPassing},
		{"hang", "limits.page_time", fault.ClassPermanent},
		{"eat", "limits.page_memory", fault.ClassPermanent},
	} {
		terms := generous
		if c.order == "hang" {
			terms.Time = 50 * time.Millisecond
		}
		_, err := obey.Call(t.Context(), p, terms, c.order, io.Discard)
		if err == nil || !strings.Contains(err.Error(), c.want) || fault.ClassOf(err) != c.class {
			t.Errorf("%s gave %v, of class %d", c.order, err, fault.ClassOf(err))
		}
		var got bytes.Buffer
		if _, err := obey.Call(t.Context(), p, generous, "stream", &got); err != nil || got.String() != strings.Repeat("0123456789", 50000) {
			t.Errorf("after %s: %d bytes, %v", c.order, got.Len(), err)
		}
	}
}

func TestSettingUpIsFree(t *testing.T) {
	p := newPool(t, 1)
	_, _ = obey.Call(t.Context(), p, generous, "", nil)
	if _, err := obey.Call(t.Context(), p, Terms{Time: time.Second, Memory: generous.Memory}, "set up", nil); err != nil {
		t.Error(err)
	}
}

func TestOneProcessServesCallsInARow(t *testing.T) {
	p := newPool(t, 4)
	first, _ := obey.Call(t.Context(), p, generous, "", nil)
	second, err := obey.Call(t.Context(), p, generous, "", nil)
	if err != nil || first != second || first == os.Getpid() {
		t.Errorf("processes %d and %d: %v", first, second, err)
	}
}

func TestTheCallerEndsACall(t *testing.T) {
	p, full := newPool(t, 1), errors.New("the disk is full")
	if _, err := obey.Call(t.Context(), p, generous, "hang", onWrite(func() error { return full })); !errors.Is(err, full) {
		t.Errorf("a failed write gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := obey.Call(ctx, p, generous, "hang", onWrite(func() error { cancel(); return nil })); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
	if _, err := obey.Call(t.Context(), p, generous, "hang", onWrite(func() error { p.Close(); return nil })); fault.ClassOf(err) != fault.ClassUnavailable {
		t.Errorf("closing gave %v", err)
	}
	if len(p.live) > 0 {
		t.Error("a process outlived Close")
	}
}

func TestUrgentCallsGoFirstAndEqualsInOrder(t *testing.T) {
	p := newPool(t, 1)
	_ = p.awaitTurn(t.Context(), 0)
	var served []int
	var all sync.WaitGroup
	for i, priority := range []int{0, -1, 0, 2, 0} {
		all.Go(func() {
			_ = p.awaitTurn(t.Context(), priority)
			served = append(served, i)
			p.passTurn()
		})
		eventually(t, func() bool {
			p.mu.Lock()
			defer p.mu.Unlock()
			return len(p.waiting) > i
		})
	}
	p.passTurn()
	if all.Wait(); !slices.Equal(served, []int{3, 0, 2, 4, 1}) {
		t.Errorf("served in the order %v", served)
	}
}

func TestABusyChildDiesWithItsParent(t *testing.T) {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		t.Skip("skipped, because there is no /proc")
	}
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), "BE_A_PARENT=1")
	out, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pid, _ := bufio.NewReader(out).ReadString('\n')
	running := func() bool {
		stat, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/stat")
		return err == nil && !bytes.Contains(stat, []byte(") Z "))
	}
	if !running() {
		t.Fatalf("the child %q is not running", pid)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	eventually(t, func() bool { return !running() })
}

// FuzzReplies holds the parent to surviving whatever a child says.
func FuzzReplies(f *testing.F) {
	for _, said := range [][]any{
		{reply{Chunk: []byte("a")}, reply{Restart: time.Hour}, reply{Done: true}, 7},
		{reply{Failure: &failure{"no", fault.ClassPermanent}}},
	} {
		var wire bytes.Buffer
		send := gob.NewEncoder(&wire)
		for _, v := range said {
			if err := send.Encode(v); err != nil {
				f.Fatal(err)
			}
		}
		f.Add(wire.Bytes())
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		for _, stream := range []io.Writer{io.Discard, nil} {
			p := process{send: gob.NewEncoder(io.Discard), receive: gob.NewDecoder(bytes.NewReader(wire))}
			deadline := time.NewTimer(time.Hour)
			if failed, _ := p.exchange(request{}, "", new(int), stream, deadline); failed != nil && failed.err() == nil {
				t.Errorf("the failure %v is no error", failed)
			}
			deadline.Stop()
		}
	})
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it never happened")
		}
	}
}
