package http

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
)

const (
	maxRedirects  = 5
	maxReply      = 1 << 20
	maxQuote      = 500
	maxRetryAfter = 24 * time.Hour
	// A request that crosses the server's closing of an idle connection is in
	// doubt, so we close first. Common servers wait for two seconds or more.
	shortIdle = 1500 * time.Millisecond
)

func transports(c config, secure *tls.Config) (home, abroad *http.Transport) {
	home = http.DefaultTransport.(*http.Transport).Clone()
	home.TLSClientConfig, home.MaxIdleConnsPerHost, home.WriteBufferSize = secure, c.Concurrency, dispatch.WriteBuffer
	if !c.Idempotent {
		home.IdleConnTimeout = shortIdle
	}
	abroad = home.Clone()
	abroad.TLSClientConfig.Certificates = nil
	return home, abroad
}

func stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// reply is a response that has been read.
type reply struct {
	code   int
	status string
	header http.Header
	body   []byte
	early  bool // it came before all of the request had left
}

// accepts does not believe a 303 to another host, which is how gateways ask to sign in.
func (r *reply) accepts(target *url.URL) bool {
	if r.code != http.StatusSeeOther {
		return r.code >= http.StatusOK && r.code < http.StatusMultipleChoices
	}
	to, err := target.Parse(r.header.Get("Location"))
	return err == nil && strings.EqualFold(to.Host, target.Host)
}

// deliver sends the request, again where a reply says that it was not carried out
// and how to do better.
func (e *exporter) deliver(ctx context.Context, r *request, commit func() error) (doc.Receipt, error) {
	target, renewed := r.url, false
	for range maxRedirects {
		authorization, err := e.signer.authorization(ctx)
		if err != nil {
			return nil, err
		}
		if err := commit(); err != nil {
			return nil, err
		}
		answer, err := e.send(ctx, r, target, authorization)
		switch {
		case err != nil:
			return nil, err
		case answer.code == http.StatusUnauthorized && !renewed && e.signer.forget(authorization):
			renewed = true
		case e.redirects(answer.code):
			if target, err = follow(target, answer); err != nil {
				return nil, err
			}
		case answer.accepts(target):
			return e.receipt(answer)
		default:
			return nil, e.refusal(answer)
		}
	}
	return nil, fault.Permanentf("%s redirects more than %d times", e.origin, maxRedirects)
}

// redirects leaves out 302 where a repeat would count: services answer with it
// both after a booking and in place of one.
func (e *exporter) redirects(code int) bool {
	return code == http.StatusMovedPermanently || code == http.StatusTemporaryRedirect || code == http.StatusPermanentRedirect ||
		code == http.StatusFound && e.Idempotent
}

func follow(from *url.URL, answer *reply) (*url.URL, error) {
	to, err := from.Parse(answer.header.Get("Location"))
	if err != nil || to.Scheme != "https" && to.Scheme != from.Scheme {
		return nil, fault.Permanentf("%s answered %s with an address that is not valid, or not encrypted", from.Host, answer.status)
	}
	return to, nil
}

// receipt doubts a reply that says yes, but cannot be about the document.
func (e *exporter) receipt(answer *reply) (doc.Receipt, error) {
	receipt, expected := e.receipts.from(answer)
	switch {
	case answer.early:
		return nil, fault.InDoubt(fmt.Errorf("before it had read the whole document, %w", e.quote(answer)))
	case !expected && len(answer.body) == maxReply:
		return nil, fault.InDoubt(fmt.Errorf(`with more than the %s in which "receipt" is looked for, %w`, spec.Size(maxReply), e.quote(answer)))
	case !expected:
		return nil, fault.InDoubt(fmt.Errorf(`with none of the values that "receipt" names, %w`, e.quote(answer)))
	}
	return receipt, nil
}

func (e *exporter) quote(answer *reply) error {
	words := dispatch.OneLine(string(answer.body[:min(len(answer.body), maxQuote)]))
	return errors.New(strings.TrimSuffix(fmt.Sprintf("%s answered %s: %s", e.origin, dispatch.OneLine(answer.status), words), ": "))
}

func (e *exporter) refusal(answer *reply) error {
	err := e.quote(answer)
	switch code := answer.code; {
	case code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code == http.StatusServiceUnavailable:
		return fault.Unavailable(err, retryAfter(answer.header.Get("Retry-After")))
	case code >= http.StatusInternalServerError || code == http.StatusFound || code == http.StatusSeeOther:
		return fault.InDoubt(err)
	}
	return fault.Permanent(err)
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(0, time.Until(date)), maxRetryAfter)
	}
	return 0
}

// send makes one request. The transport never repeats it behind our back, since
// it is given no way to read the body twice.
func (e *exporter) send(ctx context.Context, r *request, target *url.URL, authorization string) (*reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(e.Timeout, func() { cancel(fmt.Errorf("nothing happened for %s", e.Timeout)) })
	defer silence.Stop()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})

	req, transport := e.prepare(r, target, authorization)
	content := r.body.open(ctx, func() { silence.Reset(e.Timeout) })
	var err error
	if req.Body, err = content.forRequest(); err != nil {
		return nil, err
	}
	response, err := transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		switch err = cmp.Or(context.Cause(ctx), err); {
		case content.failure() != nil:
			return nil, content.failure() // the body never reached its declared length
		case !connected.Load() || refusedCertificate(err):
			return nil, fault.Unavailable(fmt.Errorf("%s cannot be reached: %w", e.origin, err), 0)
		}
		return nil, fault.InDoubt(fmt.Errorf("%s was sent the document with the key %s, but did not answer: %w", e.origin, r.key, err))
	}
	defer response.Body.Close()
	silence.Reset(e.Timeout)
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // the status holds even if the rest is lost
	early := response.StatusCode < http.StatusBadRequest && !content.wentWhole()
	return &reply{response.StatusCode, response.Status, response.Header, data, early}, nil
}

// prepare shows credentials only to the configured host.
func (e *exporter) prepare(r *request, target *url.URL, authorization string) (*http.Request, *http.Transport) {
	req := &http.Request{Method: e.Method, URL: target, ContentLength: r.body.size(), Header: http.Header{
		"Content-Type": {r.body.media}, "Idempotency-Key": {r.key}, "User-Agent": {"Rohrpost"},
	}}
	if target.Scheme != e.origin.Scheme || !strings.EqualFold(target.Host, e.origin.Host) {
		return req, e.abroad
	}
	if password, _ := r.url.User.Password(); r.url.User != nil {
		req.SetBasicAuth(r.url.User.Username(), password)
	}
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	maps.Copy(req.Header, r.headers)
	req.Host = r.headers.Get("Host")
	return req, e.home
}

// refusedCertificate is needed since in TLS 1.3 a client hears of that only
// after it has begun to send.
func refusedCertificate(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error" && strings.Contains(alert.Err.Error(), "certificate")
}
