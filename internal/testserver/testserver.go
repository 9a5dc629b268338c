// Package testserver gives tests real servers on loopback: PostgreSQL, OpenSSH,
// Dovecot and SeaweedFS. Each is started when a test first asks for it, is shared by the
// tests of one package, and ends with them, however they end. A test is skipped
// where the program is not installed.
package testserver

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
)

const (
	loopback  = "127.0.0.1"
	startTime = 90 * time.Second
)

var errNotInstalled = errors.New("is not installed")

// find looks for a program on PATH, and then by the patterns.
func find(program string, patterns ...string) (string, error) {
	if runtime.GOOS == "windows" {
		return "", fmt.Errorf("a shell to run %s %w", program, errNotInstalled)
	}
	if path, err := exec.LookPath(program); err == nil {
		return filepath.Abs(path)
	}
	for _, pattern := range patterns {
		if paths, _ := filepath.Glob(filepath.Join(pattern, program)); len(paths) > 0 {
			return paths[len(paths)-1], nil
		}
	}
	return "", fmt.Errorf("%s %w", program, errNotInstalled)
}

func need[T any](tb testing.TB, start func() (T, error)) T {
	tb.Helper()
	server, err := start()
	if errors.Is(err, errNotInstalled) {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
	return server
}

// Server is a program that listens on loopback, with a folder of its own.
type Server struct {
	Addr string // host:port

	dir     string
	as      *user.User // nil for ourselves
	command []string
	signal  string // that stops it
	ready   func() error

	mu      sync.Mutex
	janitor io.Closer // of the shell that removes dir
	leash   io.Closer // of the shell that runs the program; nil while it is stopped
	shell   *exec.Cmd
}

func newServer(name string, as *user.User) (*Server, error) {
	dir, err := os.MkdirTemp("", "rohrpost-"+name+"-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, as: as, signal: "TERM"}
	s.ready = func() error {
		conn, err := net.Dial("tcp", s.Addr)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	s.Addr = net.JoinHostPort(loopback, ports[0])
	if err := giveTo(as, dir); err != nil {
		return nil, err
	}
	_, s.janitor, err = s.tether(`read _; sleep 3; rm -rf "$1"`, dir)
	return s, err
}

func (s *Server) port() string {
	_, port, _ := net.SplitHostPort(s.Addr)
	return port
}

func freePorts(n int) (ports []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() //nolint:errcheck // held until all are chosen, so that they differ
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func (s *Server) prepare(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	runAs(cmd, s.as)
	return cmd
}

// tether starts a script whose "read" returns when the leash is closed, which
// the end of this process does too.
func (s *Server) tether(script string, args ...string) (shell *exec.Cmd, leash io.Closer, err error) {
	shell = s.prepare("/bin/sh", append([]string{"-c", script, "sh"}, args...)...)
	if leash, err = shell.StdinPipe(); err != nil {
		return nil, nil, err
	}
	return shell, leash, shell.Start()
}

func (s *Server) start() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leash != nil {
		return nil
	}
	if s.shell, s.leash, err = s.tether(`"$@" >>log 2>&1 & read _; kill -`+s.signal+` $!; wait`, s.command...); err != nil {
		return err
	}
	for deadline := time.Now().Add(startTime); ; time.Sleep(25 * time.Millisecond) {
		if err = s.ready(); err == nil {
			return nil
		} else if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
			return fmt.Errorf("%s did not start: %w\n%s", s.command[0], err, log)
		}
	}
}

// Start starts a server that was stopped, at its old address and with its old data.
func (s *Server) Start(tb testing.TB) {
	tb.Helper()
	if err := s.start(); err != nil {
		tb.Fatal(err)
	}
}

// Stop stops the server until [Server.Start] or the end of the test. Tests that
// call it cannot run in parallel with others that use the server.
func (s *Server) Stop(tb testing.TB) {
	tb.Helper()
	tb.Cleanup(func() { s.Start(tb) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leash == nil {
		return
	}
	if err := errors.Join(s.leash.Close(), s.shell.Wait()); err != nil {
		tb.Fatal(err)
	}
	s.leash = nil
}

// Restart stops and starts the server.
func (s *Server) Restart(tb testing.TB) {
	tb.Helper()
	s.Stop(tb)
	s.Start(tb)
}

func giveTo(owner *user.User, path string) error {
	if owner == nil {
		return nil
	}
	uid, gid := ids(owner)
	return os.Chown(path, uid, gid)
}

func ids(u *user.User) (uid, gid int) {
	uid, _ = strconv.Atoi(u.Uid) // they are numbers wherever a server runs as another user
	gid, _ = strconv.Atoi(u.Gid)
	return uid, gid
}

// Unused returns an address on loopback at which nothing listens.
func Unused(tb testing.TB) string {
	tb.Helper()
	ports, err := freePorts(1)
	if err != nil {
		tb.Fatal(err)
	}
	return net.JoinHostPort(loopback, ports[0])
}
