// Package http exports documents to a web service.
package http

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"

	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/macro"
	"rohrpost/internal/payload"
	"rohrpost/internal/spec"
	"rohrpost/internal/tlsconf"
)

// Kind declares the target.
var Kind = component.Declare(component.About{
	Name: "http",
	Doc: "Sends each document to a web service in one request, with a stable Idempotency-Key. A request " +
		"whose outcome is unknown waits for a person, unless the service is declared idempotent.",
	Example: `{url: "https://erp.example.org/invoices", auth: {bearer: secret}, receipt: {id: $.booking.id}}`,
}, newExporter)

type config struct {
	URL        string           `yaml:"url" required:"true" shorthand:"true" doc:"The address. Its path and query are a template."`
	Method     string           `yaml:"method" default:"POST" enum:"POST,PUT,PATCH" doc:"The method."`
	Body       string           `yaml:"body" default:"multipart" enum:"multipart,json,index,file" doc:"multipart: a form with the files and the index. json: the JSON index with the files in Base64. index: the index alone, such as a template. file: the one chosen file alone."`
	Form       spec.Map[string] `yaml:"form" doc:"multipart: further fields, each a template."`
	FilePart   string           `yaml:"file_part" default:"file" doc:"multipart: the name of the parts with the files."`
	IndexPart  string           `yaml:"index_part" default:"index" doc:"multipart: the name of the part with the index."`
	Headers    spec.Map[string] `yaml:"headers" doc:"Further headers, each a template."`
	Auth       authConfig       `yaml:"auth" doc:"How to sign in."`
	TLS        tlsconf.Config   `yaml:"tls" doc:"Certificates to trust, and a client certificate."`
	Idempotent bool             `yaml:"idempotent" doc:"The service books a repeated Idempotency-Key only once, so a request with an unknown outcome may be repeated."`
	Receipt    spec.Map[string] `yaml:"receipt" doc:"Values to keep from the reply, each a JSONPath such as $.id, an XPath such as //id, or header:NAME. A reply with none of them is in doubt. By default the plain values at the top of a JSON reply."`
	payload.Config
	dispatch.Limits
}

type exporter struct {
	config

	origin   *url.URL // the scheme and the host, which alone messages name: the rest may hold a secret
	address  *macro.Template
	headers  spec.Map[*macro.Template]
	form     spec.Map[*macro.Template]
	packer   *payload.Packer
	receipts *receipts
	signer   *signer
	gate     *dispatch.Gate
	// Only home shows the client certificate.
	home, abroad *http.Transport
}

func newExporter(c config, env component.Env) (component.Exporter, error) {
	var faults spec.Faults
	var err error
	e := &exporter{config: c, gate: dispatch.NewGate(c.Concurrency)}
	faults.Add(c.Check())
	e.origin, err = originOf(c.URL)
	faults.Add(err, "url")
	e.address, err = macro.For(env).Template(c.URL)
	faults.Add(err, "url")
	e.headers, err = templates(c.Headers, env)
	faults.Add(err, "headers")
	for name := range c.Headers.All() {
		if !httpguts.ValidHeaderFieldName(name) {
			faults.Add(fmt.Errorf("%q cannot be the name of a header", name), "headers", name)
		}
	}
	e.form, err = templates(c.Form, env)
	faults.Add(err, "form")
	faults.Add(c.settleBody())
	e.packer, err = payload.New(c.Config, env)
	faults.Add(err)
	e.receipts, err = newReceipts(c.Receipt, env.Log)
	faults.Add(err, "receipt")
	secure, err := c.TLS.Load()
	faults.Add(err, "tls")
	e.home, e.abroad = transports(c, secure)
	e.signer, err = newSigner(c.Auth, &http.Client{Transport: e.home, Timeout: c.Timeout, CheckRedirect: stay})
	faults.Add(err, "auth")
	return e, faults.Err()
}

// originOf makes sure that no value has a say in where a request goes.
func originOf(address string) (*url.URL, error) {
	fixed, _, templated := strings.Cut(address, "{{")
	scheme, rest, _ := strings.Cut(fixed, "://")
	if end := strings.IndexAny(rest, "/?"); end >= 0 {
		rest, templated = rest[:end], false
	}
	origin, err := url.Parse(scheme + "://" + rest)
	switch {
	case templated:
		return nil, errors.New("only the path and the query can hold {{ values }}")
	case err != nil || origin.Hostname() == "" || origin.Scheme != "http" && origin.Scheme != "https":
		return nil, errors.New("write an address like https://erp.example.org/invoices")
	}
	origin.User = nil
	return origin, nil
}

func templates(sources spec.Map[string], env component.Env) (compiled spec.Map[*macro.Template], _ error) {
	var faults spec.Faults
	for name, source := range sources.All() {
		template, err := macro.For(env).Template(source)
		faults.Add(err, name)
		compiled = append(compiled, spec.Entry[*macro.Template]{Key: name, Value: template})
	}
	return compiled, faults.Err()
}

// Export implements [component.Exporter].
func (e *exporter) Export(ctx context.Context, p *component.Parcel) (doc.Receipt, error) {
	return e.gate.Once(ctx, p, e.Idempotent, func(ctx context.Context, commit func() error) (doc.Receipt, error) {
		r, err := e.request(ctx, p)
		if err != nil {
			return nil, err
		}
		return e.deliver(ctx, r, commit)
	})
}

// request is all of a delivery that is the same wherever it is redirected to.
type request struct {
	url     *url.URL
	key     string
	headers http.Header // as configured; they may be secrets
	body    body
}

func (e *exporter) request(ctx context.Context, p *component.Parcel) (*request, error) {
	address, err := e.address.Render(ctx, p.Doc, escapeURL)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	r := &request{key: p.Key, headers: http.Header{}}
	if r.url, err = url.Parse(address); err != nil {
		return nil, fault.Permanentf("the address at %s is not valid: %w", e.origin, errors.Unwrap(err))
	}
	for segment := range strings.SplitSeq(r.url.EscapedPath(), "/") {
		if segment == "." || segment == ".." {
			return nil, fault.Permanentf("the address at %s would have %q in its path", e.origin, segment)
		}
	}
	for name, template := range e.headers.All() {
		value, err := template.Render(ctx, p.Doc, nil)
		if err != nil {
			return nil, fmt.Errorf("header %s: %w", name, err)
		}
		r.headers.Set(name, dispatch.OneLine(value))
	}
	r.body, err = e.body(ctx, p)
	return r, err
}

// escapeURL suits a path and a query alike.
func escapeURL(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

// Probe implements [component.Prober]. It asks the server as a whole for its
// options, since a service may take any request to its own address for a delivery.
func (e *exporter) Probe(ctx context.Context) error {
	if _, err := e.signer.authorization(ctx); err != nil {
		return err
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	req := &http.Request{Method: http.MethodOptions, URL: &url.URL{Scheme: e.origin.Scheme, Host: e.origin.Host, Opaque: "*"}, Header: http.Header{}}
	reply, err := e.home.RoundTrip(req.WithContext(ctx))
	switch {
	case err == nil:
		return reply.Body.Close()
	case connected.Load() && !refusedCertificate(err):
		return nil
	}
	return fmt.Errorf("%s cannot be reached: %w", e.origin, err)
}

// Close implements [io.Closer].
func (e *exporter) Close() error {
	e.home.CloseIdleConnections()
	e.abroad.CloseIdleConnections()
	return nil
}
