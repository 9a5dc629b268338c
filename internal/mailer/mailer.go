// Package mailer sends mail by SMTP, and says of each failure whether the server
// may have taken the mail all the same.
package mailer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"os"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"rohrpost/internal/dispatch"
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
	"rohrpost/internal/tlsconf"
)

// Config is the settings of a mail server.
type Config struct {
	Server   string         `yaml:"server" required:"true" doc:"The SMTP server, as host or host:port. The port is 587, or 465 with security: tls, or 25 with security: none."`
	Security string         `yaml:"security" default:"starttls" enum:"starttls,tls,none" doc:"How the connection is encrypted. With starttls, a server that offers no encryption is refused."`
	User     string         `yaml:"user" doc:"The user to sign in as."`
	Password spec.Secret    `yaml:"password" doc:"The user's password."`
	TLS      tlsconf.Config `yaml:"tls" doc:"Certificates to trust, and a client certificate."`
}

var ports = map[string]string{"starttls": "587", "tls": "465", "none": "25"}

// From these codes on, a reply is a refusal.
const (
	passingFailure   = 400
	permanentFailure = 500
)

// The replies that are about the session, not the mail.
const (
	closing     = 421
	signInFirst = 530
)

// Mailer sends through one server, and keeps its connections for further mails.
// It is safe for concurrent use.
type Mailer struct {
	config        Config
	host, address string
	secure        *tls.Config
	timeout       time.Duration
	idle          chan *session
}

type session struct {
	*smtp.Client

	conn net.Conn
}

// New checks the settings. It does not connect yet.
func New(config Config, limits dispatch.Limits) (*Mailer, error) {
	var faults spec.Faults
	faults.Add(limits.Check())
	m := &Mailer{config: config, timeout: limits.Timeout, idle: make(chan *session, limits.Concurrency)}
	var err error
	m.host, m.address, err = dispatch.Address(config.Server, ports[config.Security])
	faults.Add(err, "server")
	m.secure, err = config.TLS.Load()
	faults.Add(err, "tls")
	m.secure.ServerName = m.host
	return m, faults.Err()
}

// Send sends a mail to all its recipients or to none, and returns the server's
// last words. It calls commit when only the end of the mail is left to send, and
// breaks off on an error from it. Its errors are classified with package fault.
func (m *Mailer) Send(ctx context.Context, message *Message, commit func() error) (reply string, err error) {
	s, err := m.open(ctx, message)
	if err != nil {
		return "", err
	}
	stop := context.AfterFunc(ctx, s.hangUp)
	reply, err = m.transmit(s, message, commit)
	if !stop() || err != nil {
		s.hangUp()
		return reply, err
	}
	select {
	case m.idle <- s:
	default:
		s.quit()
	}
	return reply, nil
}

// open returns a session in which the server has accepted the sender, which also
// shows that an idle one is still alive.
func (m *Mailer) open(ctx context.Context, message *Message) (s *session, err error) {
	from := envelope(message.From)
	for fresh := false; ; {
		select {
		case s = <-m.idle:
		default:
			if s, err = m.connect(ctx); err != nil {
				return nil, err
			}
			fresh = true
		}
		stop := context.AfterFunc(ctx, s.hangUp)
		err := s.Mail(from)
		if stop(); err == nil {
			return s, nil
		}
		if s.hangUp(); fresh {
			return nil, m.refusal("the sender "+from, err)
		}
	}
}

func (m *Mailer) transmit(s *session, message *Message, commit func() error) (string, error) {
	for _, recipient := range message.recipients() {
		if err := s.Rcpt(envelope(recipient)); err != nil {
			return "", m.refusal("the recipient "+envelope(recipient), err)
		}
	}
	data, err := s.Data()
	if err != nil {
		return "", m.refusal("the mail", err)
	}
	if err := message.write(data); err != nil {
		return "", fmt.Errorf("sending to %s: %w", m.address, err)
	}
	if err := commit(); err != nil {
		return "", err
	}
	err = data.Close()
	if answer, answered := errors.AsType[*textproto.Error](err); answered && answer.Code >= passingFailure {
		return "", m.refusal("the mail", err)
	} else if err != nil {
		return "", fault.InDoubt(fmt.Errorf("%s was sent the mail %s, but did not answer as it should: %w", m.address, message.ID(), err))
	}
	return data.(*smtp.DataCloser).ServerResponse(), nil
}

// refusal classifies an error after which the server certainly has no mail.
func (m *Mailer) refusal(what string, err error) error {
	answer, answered := errors.AsType[*textproto.Error](err)
	if !answered {
		return fault.Unavailable(fmt.Errorf("the connection to %s broke: %w", m.address, err), 0)
	}
	err = fmt.Errorf("%s refused %s: %d %s", m.address, what, answer.Code, dispatch.OneLine(answer.Msg))
	switch {
	case answer.Code == closing || answer.Code == signInFirst:
		return fault.Unavailable(err, 0)
	case answer.Code >= permanentFailure:
		return fault.Permanent(err)
	}
	return err
}

func (m *Mailer) connect(ctx context.Context) (*session, error) {
	conn, err := dispatch.Dial(ctx, m.address, m.timeout)
	if err != nil {
		return nil, fault.Unavailable(fmt.Errorf("%s cannot be reached: %w", m.address, err), 0)
	}
	s := &session{conn: conn}
	defer context.AfterFunc(ctx, s.hangUp)()
	if s.Client, err = m.greet(conn); err != nil {
		s.hangUp()
		return nil, fault.Unavailable(fmt.Errorf("%s: %w", m.address, err), 0)
	}
	return s, nil
}

func (m *Mailer) greet(conn net.Conn) (*smtp.Client, error) {
	if m.config.Security == "tls" {
		conn = tls.Client(conn, m.secure)
	}
	client, err := smtp.NewClient(conn, m.host)
	if err != nil {
		return nil, err
	}
	name, _ := os.Hostname()
	if err := client.Hello(cmp.Or(name, "localhost")); err != nil {
		return nil, err
	}
	if m.config.Security == "starttls" {
		if offered, _ := client.Extension("STARTTLS"); !offered {
			return nil, errors.New("the server offers no encryption; set security to tls or none if that is meant")
		}
		if err := client.StartTLS(m.secure); err != nil {
			return nil, err
		}
	}
	if m.config.User == "" {
		return client, nil
	}
	// Either way the password goes only over an encrypted connection, or to this machine.
	auth := smtp.PlainAuth("", m.config.User, string(m.config.Password), m.host, false)
	if _, mechanisms := client.Extension("AUTH"); !strings.Contains(strings.ToUpper(mechanisms), "PLAIN") {
		auth = smtp.LoginAuth(m.config.User, string(m.config.Password), m.host, false)
	}
	if err := client.Auth(auth); err != nil {
		return nil, fmt.Errorf("signing in as %s: %w", m.config.User, err)
	}
	return client, nil
}

func (s *session) hangUp() { _ = s.conn.Close() }

// quit does not wait for an answer, which a dead server would never give.
func (s *session) quit() {
	_ = s.Text.PrintfLine("QUIT")
	s.hangUp()
}

// Probe connects and signs in.
func (m *Mailer) Probe(ctx context.Context) error {
	s, err := m.connect(ctx)
	if err == nil {
		s.quit()
	}
	return err
}

// Close ends the idle connections.
func (m *Mailer) Close() error {
	for {
		select {
		case s := <-m.idle:
			s.quit()
		default:
			return nil
		}
	}
}
