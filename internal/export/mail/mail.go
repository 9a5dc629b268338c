// Package mail exports documents as the attachments of a mail.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"path"
	"strconv"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/macro"
	"rohrpost/internal/mailer"
	"rohrpost/internal/payload"
	"rohrpost/internal/spec"
)

// Kind declares the target.
var Kind = component.Declare(component.About{
	Name: "mail",
	Doc: "Sends each document as a mail with its files attached, under a stable Message-ID. A mail that " +
		"the server neither confirmed nor refused waits for a person.",
	Example: `{server: mail.example.org, user: scans, password: secret, from: scans@example.org, to: accounts@example.org, subject: "Scan {{ input }}"}`,
}, newExporter)

type payloadConfig = payload.Config

type config struct {
	mailer.Config
	From       string   `yaml:"from" required:"true" doc:"The sender's address."`
	To         []string `yaml:"to" required:"true" doc:"The recipients. Each is a template that gives one address, or none."`
	Cc         []string `yaml:"cc" doc:"Recipients of a copy, likewise."`
	Bcc        []string `yaml:"bcc" doc:"Recipients of a hidden copy, likewise."`
	Subject    string   `yaml:"subject" doc:"A template for the subject. By default it is what the document arrived as."`
	Text       string   `yaml:"text" doc:"A template for the mail's plain text."`
	Idempotent bool     `yaml:"idempotent" doc:"The recipient drops a repeated Message-ID, so a mail with an unknown outcome may be sent again."`
	payloadConfig
	dispatch.Limits
}

type exporter struct {
	*mailer.Mailer

	from          *mail.Address
	to, cc, bcc   recipients
	subject, text *macro.Template
	idempotent    bool
	packer        *payload.Packer
	gate          *dispatch.Gate
}

func newExporter(c config, env component.Env) (component.Exporter, error) {
	var faults spec.Faults
	var err error
	compiler := macro.For(env)
	e := &exporter{idempotent: c.Idempotent, gate: dispatch.NewGate(c.Concurrency)}
	e.Mailer, err = mailer.New(c.Config, c.Limits)
	faults.Add(err)
	e.from, err = parseAddress(c.From)
	faults.Add(err, "from")
	e.to, err = newRecipients(c.To, compiler)
	faults.Add(err, "to")
	e.cc, err = newRecipients(c.Cc, compiler)
	faults.Add(err, "cc")
	e.bcc, err = newRecipients(c.Bcc, compiler)
	faults.Add(err, "bcc")
	e.subject, err = compiler.Template(c.Subject)
	faults.Add(err, "subject")
	e.text, err = compiler.Template(c.Text)
	faults.Add(err, "text")
	e.packer, err = payload.New(c.payloadConfig, env)
	faults.Add(err)
	return e, faults.Err()
}

// recipients give one address each at most, so that no value can add another.
type recipients []*macro.Template

func newRecipients(sources []string, compiler *macro.Compiler) (all recipients, _ error) {
	var faults spec.Faults
	for i, source := range sources {
		template, err := compiler.Template(source)
		if !strings.Contains(source, "{{") {
			_, err = parseAddress(source)
		}
		faults.Add(err, strconv.Itoa(i))
		all = append(all, template)
	}
	return all, faults.Err()
}

func (r recipients) of(ctx context.Context, d *doc.Document) (addresses []*mail.Address, _ error) {
	for _, template := range r {
		text, err := template.Render(ctx, d, nil)
		if err != nil {
			return nil, err
		} else if strings.TrimSpace(text) == "" {
			continue
		}
		address, err := parseAddress(text)
		if err != nil {
			return nil, fault.Permanent(err)
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

func parseAddress(text string) (*mail.Address, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not one mail address", text)
	}
	return address, nil
}

// Export implements [component.Exporter].
func (e *exporter) Export(ctx context.Context, p *component.Parcel) (doc.Receipt, error) {
	return e.gate.Once(ctx, p, e.idempotent, func(ctx context.Context, commit func() error) (doc.Receipt, error) {
		message, err := e.compose(ctx, p)
		if err != nil {
			return nil, err
		}
		reply, err := e.Send(ctx, message, commit)
		if err != nil {
			return nil, err
		}
		return doc.Receipt{"message_id": message.ID(), "reply": reply}, nil
	})
}

func (e *exporter) compose(ctx context.Context, p *component.Parcel) (*mailer.Message, error) {
	m := &mailer.Message{Key: p.Key, From: e.from}
	var errs [6]error
	m.To, errs[0] = e.to.of(ctx, p.Doc)
	m.Cc, errs[1] = e.cc.of(ctx, p.Doc)
	m.Bcc, errs[2] = e.bcc.of(ctx, p.Doc)
	m.Subject, errs[3] = e.subject.Render(ctx, p.Doc, nil)
	m.Text, errs[4] = e.text.Render(ctx, p.Doc, nil)
	m.Attachments, errs[5] = e.attachments(ctx, p.Doc)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	if len(m.To)+len(m.Cc)+len(m.Bcc) == 0 {
		return nil, fault.Permanentf("the mail has no recipient: the values that should name one are empty")
	}
	m.Subject = cmp.Or(m.Subject, p.Doc.Input)
	return m, nil
}

func (e *exporter) attachments(ctx context.Context, d *doc.Document) ([]mailer.Attachment, error) {
	load, err := e.packer.Pack(ctx, d)
	if err != nil {
		return nil, err
	}
	items, err := load.Items(ctx, load.Names(1))
	attachments := make([]mailer.Attachment, len(items))
	for i, item := range items {
		attachments[i] = mailer.Attachment{Name: path.Base(item.Name), Media: item.Media, Write: func(w io.Writer) error { return item.Copy(ctx, w) }}
	}
	return attachments, err
}
