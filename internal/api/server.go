package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"rohrpost/internal/config"
)

const (
	largestHeader = 32 << 10
	idleTime      = 2 * time.Minute
	// shutdownTime is how long requests that are under way get to finish.
	shutdownTime = 10 * time.Second
	// stride is how much a client must send or take within the stall time.
	stride = 16 << 10
)

// Listener is the server's open port.
type Listener struct {
	net.Listener

	// Settings have the port that was chosen, where the configuration says 0.
	Settings config.Server
}

// Listen opens the port, so that the address is known before anything is served.
func Listen(ctx context.Context, settings config.Server) (*Listener, error) {
	var secure *tls.Config
	if settings.TLS != nil {
		c := &certificate{files: *settings.TLS}
		if _, err := c.get(nil); err != nil {
			return nil, err
		}
		secure = &tls.Config{GetCertificate: c.get, NextProtos: []string{"http/1.1"}}
	}
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; the setting is listen", err)
	}
	host, _, _ := net.SplitHostPort(settings.Listen) // the configuration was checked
	settings.Listen = net.JoinHostPort(host, strconv.Itoa(int(netip.MustParseAddrPort(l.Addr().String()).Port())))
	if secure != nil {
		l = tls.NewListener(l, secure)
	}
	return &Listener{l, settings}, nil
}

// Serve answers requests until ctx ends. Whatever the handler, it cuts off clients
// that stall, refuses writes from other sites' pages, and sets a request's
// RemoteAddr to that of the client behind a trusted proxy.
func (l *Listener) Serve(ctx context.Context, handler http.Handler, log *slog.Logger) error {
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		writeProblem(w, http.StatusForbidden, "This request comes from another site's page.")
	}))
	if err := sameOrigin.AddTrustedOrigin(l.Settings.URL()); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           l.guard(sameOrigin.Handler(handler)),
		ReadHeaderTimeout: l.Settings.Stall,
		IdleTimeout:       idleTime,
		MaxHeaderBytes:    largestHeader,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (l *Listener) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control, inner := http.NewResponseController(w), *r
		inner.RemoteAddr = clientAddress(r, l.Settings.Proxies)
		if r.ContentLength != 0 {
			// The deadline also bounds the server's own draining of a body that nobody read.
			body := &pacedBody{ReadCloser: r.Body, set: control.SetReadDeadline, stall: l.Settings.Stall}
			body.advance(0)
			inner.Body = body
		}
		answer := &pacedWriter{w, pace{set: control.SetWriteDeadline, stall: l.Settings.Stall}}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(answer, &inner)
		answer.renew() // for what is still buffered
	})
}

// clientAddress believes X-Forwarded-For from its end, as far as it names proxies.
func clientAddress(r *http.Request, proxies []config.Network) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	address := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		trusted := address.IsLoopback() || slices.ContainsFunc(proxies, func(n config.Network) bool { return n.Contains(address) })
		earlier, err := netip.ParseAddr(strings.TrimSpace(hop))
		if !trusted || err != nil {
			break
		}
		address = earlier.Unmap()
	}
	return netip.AddrPortFrom(address, peer.Port()).String()
}

// pace moves a deadline on with each stride, so that a transfer may take any time
// but may neither stop nor trickle.
type pace struct {
	set   func(time.Time) error
	stall time.Duration
	left  int
}

func (p *pace) advance(n int) {
	if p.left -= n; p.left <= 0 {
		p.renew()
	}
}

func (p *pace) renew() {
	p.left = stride
	_ = p.set(time.Now().Add(p.stall)) // a closed connection fails the transfer itself
}

type pacedBody struct {
	io.ReadCloser
	pace
}

func (b *pacedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	switch {
	case errors.Is(err, io.EOF):
		_ = b.set(time.Time{}) // or it would end the request's context while we work
	case err == nil:
		b.advance(n)
	}
	return n, err
}

type pacedWriter struct {
	http.ResponseWriter
	pace
}

func (w *pacedWriter) Write(p []byte) (written int, err error) {
	for part := range slices.Chunk(p, stride) {
		w.renew()
		n, err := w.ResponseWriter.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	files config.TLS

	mu       sync.Mutex
	current  *tls.Certificate
	modified time.Time
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(string(c.files.Cert))
	if err == nil && !info.ModTime().Equal(c.modified) {
		var pair tls.Certificate
		if pair, err = tls.LoadX509KeyPair(string(c.files.Cert), string(c.files.Key)); err == nil {
			c.current, c.modified = &pair, info.ModTime()
		}
	}
	if c.current == nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	return c.current, nil // the old one, while a renewal is half done
}
