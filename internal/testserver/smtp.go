package testserver

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"testing"
)

// HangUp is the answer with which an [SMTP] server drops the connection. At the
// end of a mail it keeps the mail first.
const HangUp = "hang up"

// SMTP is a mail server within the test's own process. Set its fields before Start.
type SMTP struct {
	TLS      *tls.Config // offered by STARTTLS
	Implicit bool        // TLS from the first byte instead
	Password string      // that any user must sign in with
	Forget   bool        // the mails, as a benchmark must
	// Answer may replace the reply to a command, or to "." for the end of a mail.
	Answer func(command string) string

	Addr string

	mu          sync.Mutex
	mails       []Mail
	connections int
}

// Mail is a mail as the server received it.
type Mail struct {
	Recipients []string
	Data       []byte
}

// Start serves until the test ends.
func (s *SMTP) Start(tb testing.TB) *SMTP {
	tb.Helper()
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = listener.Close() })
	s.Addr = listener.Addr().String()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn)
		}
	}()
	return s
}

// Mails returns what was received so far.
func (s *SMTP) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

// Connections counts the connections so far.
func (s *SMTP) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

type smtpSession struct {
	*SMTP

	conn     net.Conn
	text     *textproto.Conn
	signedIn bool
	mail     Mail
}

func (s *SMTP) serve(conn net.Conn) {
	defer conn.Close() //nolint:errcheck // nothing is left to send
	s.mu.Lock()
	s.connections++
	s.mu.Unlock()
	if s.Implicit {
		conn = tls.Server(conn, s.TLS)
	}
	session := &smtpSession{SMTP: s, conn: conn, text: textproto.NewConn(conn), signedIn: s.Password == ""}
	for reply := "220 ready"; reply != HangUp; {
		if reply != "" && session.text.PrintfLine("%s", reply) != nil {
			return
		}
		line, err := session.text.ReadLine()
		if err != nil {
			return
		}
		if reply = s.override(line); reply == "" {
			reply = session.obey(line)
		}
	}
}

func (s *SMTP) override(command string) string {
	if s.Answer == nil {
		return ""
	}
	return s.Answer(command)
}

func (s *smtpSession) obey(line string) (reply string) {
	switch verb, argument, _ := strings.Cut(line, " "); {
	case verb == "EHLO" && s.TLS != nil:
		return "250-test\r\n250-STARTTLS\r\n250 AUTH PLAIN"
	case verb == "STARTTLS":
		_ = s.text.PrintfLine("220 go ahead")
		s.text = textproto.NewConn(tls.Server(s.conn, s.TLS))
		return ""
	case verb == "AUTH":
		credentials, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(argument, "PLAIN "))
		if s.signedIn = strings.HasSuffix(string(credentials), "\x00"+s.Password); !s.signedIn {
			return "535 wrong password"
		}
		return "235 welcome"
	case verb == "MAIL" && !s.signedIn:
		return "530 sign in first"
	case verb == "MAIL":
		s.mail = Mail{}
	case verb == "RCPT":
		s.mail.Recipients = append(s.mail.Recipients, strings.TrimPrefix(argument, "TO:"))
	case verb == "DATA":
		return s.receive()
	case verb == "QUIT":
		return "221 bye"
	}
	return "250 ok"
}

func (s *smtpSession) receive() (reply string) {
	_ = s.text.PrintfLine("354 go ahead")
	for {
		line, err := s.text.R.ReadSlice('\n')
		if err != nil {
			return HangUp
		} else if string(line) == ".\r\n" {
			break
		}
		if !s.Forget {
			s.mail.Data = append(s.mail.Data, bytes.TrimPrefix(line, []byte("."))...)
		}
	}
	if reply = s.override("."); reply != "" && reply != HangUp && reply[0] != '2' {
		return reply
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.Forget {
		s.mails = append(s.mails, s.mail)
	}
	return cmp.Or(reply, "250 queued as 17")
}
