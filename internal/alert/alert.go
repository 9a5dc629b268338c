// Package alert tells an operator of trouble, by mail or webhook.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"time"
	"uuid"

	"rohrpost/internal/dispatch"
	"rohrpost/internal/mailer"
	"rohrpost/internal/spec"
)

// Config says who is told, and when.
type Config struct {
	Mail    *MailConfig   `yaml:"mail" doc:"Send alerts by mail."`
	Webhook spec.Secret   `yaml:"webhook" doc:"A URL to post alerts to, as JSON with kind, subject and text."`
	After   time.Duration `yaml:"after" default:"5m" doc:"How long a source or a target must be down before anyone is told, and the least time between two alerts about failed documents."`
	Repeat  time.Duration `yaml:"repeat" default:"1d" doc:"When trouble that lasts is told again."`
	Disk    spec.Size     `yaml:"disk" default:"5GB" doc:"Tell when less than this is free for the data folder."`
}

// MailConfig is the server and the addresses for alerts.
type MailConfig struct {
	mailer.Config

	From string   `yaml:"from" required:"true" doc:"The sender's address."`
	To   []string `yaml:"to" required:"true" doc:"The recipients' addresses."`
}

// Alert is one piece of news.
type Alert struct {
	Kind    string `json:"kind"` // failed, source, target, disk or recovered
	Subject string `json:"subject"`
	Text    string `json:"text"` // begins with the subject, for chat services that show only this
}

// Sender sends alerts.
type Sender struct {
	webhook  string
	client   http.Client
	mailer   *mailer.Mailer
	envelope mailer.Message
}

// timeout is for each way, so that one which hangs does not stop the other.
const timeout = 20 * time.Second

// New checks the settings. It does not connect yet.
func New(c Config) (*Sender, error) {
	var faults spec.Faults
	s := &Sender{webhook: string(c.Webhook), client: http.Client{Timeout: timeout}}
	// A redirect would turn the POST into a GET, and the alert would be lost.
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if u, err := url.Parse(s.webhook); s.webhook != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		faults.Add(errors.New("this is not an http or https URL"), "webhook")
	}
	if c.Mail == nil {
		if s.webhook == "" {
			faults.Add(errors.New(`nobody would be told; set "mail" or "webhook"`))
		}
		return s, faults.Err()
	}
	var err error
	s.mailer, err = mailer.New(c.Mail.Config, dispatch.Limits{Timeout: timeout})
	faults.Add(err, "mail")
	s.envelope.From, err = mail.ParseAddress(c.Mail.From)
	faults.Add(err, "mail", "from")
	for _, text := range c.Mail.To {
		to, err := mail.ParseAddress(text)
		faults.Add(err, "mail", "to")
		s.envelope.To = append(s.envelope.To, to)
	}
	return s, faults.Err()
}

// Send tries every way. It reports whether one of them worked, and what went
// wrong with the others.
func (s *Sender) Send(ctx context.Context, a Alert) (told bool, err error) {
	a.Subject = "Rohrpost: " + a.Subject
	a.Text = a.Subject + "\n\n" + a.Text
	var errs []error
	if s.webhook != "" {
		errs = append(errs, s.post(ctx, a))
	}
	if s.mailer != nil {
		errs = append(errs, s.mail(ctx, a))
	}
	return slices.Contains(errs, nil), errors.Join(errs...)
}

// Probe signs in to the mail server. A webhook cannot be tried without an alert.
func (s *Sender) Probe(ctx context.Context) error {
	if s.mailer == nil {
		return nil
	}
	return spec.At(s.mailer.Probe(ctx), "mail")
}

func (s *Sender) mail(ctx context.Context, a Alert) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	message := s.envelope
	message.Key, message.Subject, message.Text = uuid.New().String(), a.Subject, a.Text
	_, err := s.mailer.Send(ctx, &message, func() error { return nil })
	return err
}

func (s *Sender) post(ctx context.Context, a Alert) error {
	body, err := json.Marshal(a)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return fmt.Errorf("the webhook: %w", errors.Unwrap(err)) // without its URL, which is a secret
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered %s", response.Status)
	}
	return nil
}
