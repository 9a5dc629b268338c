// Package imap takes mails from a mailbox. Which mails are new is decided by a
// cursor that we keep, never by their flags, which anyone who reads along changes.
package imap

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/pause"
	"rohrpost/internal/spec"
	"rohrpost/internal/tlsconf"
)

// Kind declares the source.
var Kind = component.Declare(component.About{
	Name: "imap",
	Doc: "Takes the mails of one folder of a mailbox, each once, as soon as they arrive. It signs in with a password or with OAuth 2.0, " +
		"as Microsoft 365 demands. A mail is marked or moved only after it is stored.",
	Example: "host: imap.example.com\nuser: invoices@example.com\npassword: secret\nsince: 2027-01-01\nmove_to: Done",
}, newSource)

type config struct {
	Host     string         `yaml:"host" required:"true" doc:"The server, with a port if that is not 993, or 143 for starttls and none."`
	Security string         `yaml:"security" default:"tls" enum:"tls,starttls,none" doc:"How the connection is encrypted. none is only for a server on this machine."`
	TLS      tlsconf.Config `yaml:"tls" doc:"Certificates, where the system's do not do."`
	User     string         `yaml:"user" required:"true" doc:"The account. For Microsoft 365 it is the mailbox's address."`
	Password spec.Secret    `yaml:"password" doc:"The account's password."`
	OAuth2   *oauthConfig   `yaml:"oauth2" doc:"Sign in with a token in place of a password."`
	Folder   string         `yaml:"folder" default:"INBOX" doc:"The folder to take mails from."`

	filter

	MoveTo   string        `yaml:"move_to" doc:"The folder that a stored mail is moved to. It is made if need be. By default the mail stays."`
	Mark     string        `yaml:"mark" default:"seen" enum:"seen,flagged,none" doc:"The flag that a stored mail gets."`
	Delete   bool          `yaml:"delete" doc:"Delete a mail from the server once it is stored."`
	Priority doc.Priority  `yaml:"priority" default:"normal" doc:"The priority of the documents: low, normal, high or urgent."`
	Poll     time.Duration `yaml:"poll" default:"1m" doc:"How often to look even if the server has announced nothing."`
	Timeout  time.Duration `yaml:"timeout" default:"1m" doc:"How long the server may stay silent when it owes an answer."`
}

type source struct {
	config

	env     component.Env
	address string
	tls     *tls.Config
	tokens  *tokens // nil for a password
}

func newSource(c config, env component.Env) (component.Source, error) {
	s := &source{config: c, env: env}
	var faults spec.Faults
	port := "143"
	if c.Security == "tls" {
		port = "993"
	}
	host, address, err := dispatch.Address(c.Host, port)
	faults.Add(err, "host")
	s.address = address
	if c.Security == "none" && !isLocal(host) {
		faults.Add(errors.New("the password and all mail would cross the network unencrypted; use tls or starttls"), "security")
	}
	s.tls, err = c.TLS.Load()
	faults.Add(err, "tls")
	s.tls.ServerName = host
	if (c.Password == "") == (c.OAuth2 == nil) {
		faults.Add(errors.New(`give either "password" or "oauth2"`))
	} else if c.OAuth2 != nil {
		s.tokens, err = newTokens(*c.OAuth2, s.tls, env)
		faults.Add(err, "oauth2")
	}
	if c.MoveTo != "" && c.Delete {
		faults.Add(errors.New(`choose one of "move_to" and "delete"`), "delete")
	}
	if strings.EqualFold(c.MoveTo, c.Folder) {
		faults.Add(errors.New("this is the folder that mails are taken from"), "move_to")
	}
	for key, d := range map[string]time.Duration{"poll": c.Poll, "timeout": c.Timeout} {
		if d <= 0 {
			faults.Add(errors.New("it must be longer than 0s"), key)
		}
	}
	faults.Add(c.check())
	return s, faults.Err()
}

func isLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// mailbox names the account and the folder, the same way however they are reached.
func (s *source) mailbox() string {
	folder := s.Folder
	if strings.EqualFold(folder, "INBOX") {
		folder = "INBOX"
	}
	return strings.ToLower(s.User+" at "+s.tls.ServerName) + "/" + folder
}

func (s *source) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.mailbox(), err)
}

// Collect implements [component.Source].
func (s *source) Collect(ctx context.Context, inbox component.Inbox) error {
	const attempts = 5
	t := s.newTaker(inbox)
	var err error
	for range attempts { // to get past the mails in which the connection breaks
		suspects := len(t.suspects)
		if err = s.about(t.lookOnce(ctx)); err == nil || len(t.suspects) <= suspects {
			break
		}
	}
	inbox.Report(err)
	return err
}

func (t *taker) lookOnce(ctx context.Context) error {
	conn, err := t.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.close()
	return conn.explain(t.look(ctx, conn))
}

// How long to wait after trouble: twice as long each time, within these bounds.
const (
	shortestPause = 250 * time.Millisecond
	longestPause  = 5 * time.Minute
)

// Watch implements [component.Source].
func (s *source) Watch(ctx context.Context, inbox component.Inbox) error {
	t := s.newTaker(inbox)
	for ctx.Err() == nil {
		// Servers drop sound connections all the time, so only the next attempt counts.
		worked, err := t.follow(ctx)
		wait := t.nextPause()
		if worked {
			wait = min(wait, s.Poll)
		} else if ctx.Err() == nil {
			inbox.Report(s.about(err))
		}
		pause.For(ctx, wait)
	}
	return nil
}

func (t *taker) nextPause() time.Duration {
	t.pause = min(max(2*t.pause, shortestPause), longestPause)
	return t.pause
}

// follow takes mails for as long as one connection lasts, and reports whether the
// last look through it went well.
func (t *taker) follow(ctx context.Context) (worked bool, err error) {
	conn, err := t.connect(ctx)
	if err != nil {
		return false, err
	}
	defer conn.close()
	for {
		wait := t.Poll
		switch err := t.look(ctx, conn); {
		case err == nil:
			t.inbox.Report(nil)
			worked = true
		case conn.isLost() || ctx.Err() != nil:
			return worked, conn.explain(err)
		default:
			t.inbox.Report(t.about(err))
			worked, wait = false, min(wait, t.nextPause())
			if errors.Is(err, errFolder) { // which a new sign-in may cure
				return false, err
			}
		}
		t.tokens.warnOfExpiry(ctx)
		if err := conn.await(ctx, wait); err != nil {
			return worked, conn.explain(err)
		} else if worked { // not sooner, or a server that hangs up on IDLE would be hammered
			t.pause = 0
		}
	}
}

// Probe implements [component.Prober]. It reads a header, since Microsoft 365
// also lets in those who may not open the mailbox.
func (s *source) Probe(ctx context.Context) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return s.about(err)
	}
	defer conn.close()
	if err = s.readOneHeader(conn); err == nil {
		err = s.probeBacklog(ctx, conn)
	}
	return s.about(cmp.Or(conn.explain(err), s.tokens.expiry()))
}

// probeBacklog tells beforehand that a new source would refuse the open folder.
func (s *source) probeBacklog(ctx context.Context, c *connection) error {
	if saved, err := s.env.Memory.Get(ctx, cursorSpace, s.cursorKey()); err != nil || saved != "" {
		return err
	}
	return s.refuseBacklog(c)
}
