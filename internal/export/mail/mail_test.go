package mail_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jhillyerd/enmime/v2"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/export/mail"
	"rohrpost/internal/fault"
	"rohrpost/internal/testserver"
)

const plain = `{server: %q, security: none, from: scans@example.org, to: accounts@example.org, %s}`

func read(t *testing.T, m testserver.Mail) *enmime.Envelope {
	t.Helper()
	envelope, err := enmime.ReadEnvelope(bytes.NewReader(m.Data))
	if err != nil || len(envelope.Errors) > 0 {
		t.Fatal(err, envelope.Errors)
	}
	return envelope
}

func TestConformance(t *testing.T) {
	componenttest.Exporter(t, mail.Kind, func(t *testing.T) componenttest.Target {
		server := new(testserver.SMTP).Start(t)
		return componenttest.Target{
			Settings: fmt.Sprintf(plain, server.Addr, `name: "{{ title }}", subject: "{{ title }}"`), AtMostOnce: true,
			Copies: func() (copies []componenttest.Copy) {
				for _, m := range server.Mails() {
					envelope := read(t, m)
					if len(m.Recipients) != 1 || envelope.GetHeader("Bcc") != "" {
						t.Errorf("a value has added a recipient:\n%s", m.Data)
					}
					copies = append(copies, componenttest.Copy{Name: envelope.Attachments[0].FileName, Content: string(envelope.Attachments[0].Content)})
				}
				return copies
			},
		}
	})
}

func TestAMailAsItArrives(t *testing.T) {
	secure, certificate := testserver.Certificate(t)
	for _, security := range []string{"starttls", "tls"} {
		server := (&testserver.SMTP{TLS: secure, Implicit: security == "tls", Password: "open sesame"}).Start(t)
		target := componenttest.NewTarget(t, mail.Kind, `{server: %q, security: %s, tls: {ca: %q}, user: u, password: open sesame,
			from: "Büro <scans@example.org>", to: [a@example.org, "{{ total }}"], cc: b@example.org, bcc: c@example.org,
			subject: "Beleg {{ title }}", text: ".\nGrüße", name: "{{ title }}", index: json}`, server.Addr, security, certificate)
		content := strings.Repeat("\x00\xff\r\n.\n", 30_000)
		for i := range 3 {
			p := componenttest.NewParcel(t, "Müller €", content)
			receipt, err := target.Export(t.Context(), p)
			if err != nil {
				t.Fatal(err)
			}
			sent := server.Mails()[i]
			m, id := read(t, sent), "<"+p.Key+"@example.org>"
			got := []string{
				m.GetHeader("Message-ID"), receipt["message_id"], receipt["reply"], m.GetHeader("Subject"), m.GetHeader("Bcc"), m.Text,
				m.Attachments[0].FileName, m.Attachments[1].FileName, strings.Join(sent.Recipients, ""),
			}
			want := []string{id, id, "queued as 17", "Beleg Müller €", "", ".\r\nGrüße", "Müller €.txt", "Müller €.index.json", "<a@example.org><b@example.org><c@example.org>"}
			if !slices.Equal(got, want) || string(m.Attachments[0].Content) != content {
				t.Errorf("got %q", got)
			}
		}
		if server.Connections() != 1 {
			t.Errorf("%d connections", server.Connections())
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		at, answer, settings string
		class                fault.Class
		words                string
	}{
		{"MAIL", "421 closing down", "", fault.ClassUnavailable, "closing down"},
		{"RCPT", "451 greylisted", "", fault.ClassPassing, "greylisted"},
		{"RCPT TO:<b", "550 no such user", "cc: b@example.org", fault.ClassPermanent, "<b@example.org>: 550 no such user"},
		{"DATA", testserver.HangUp, "", fault.ClassUnavailable, "broke"},
		{".", "552 too large", "", fault.ClassPermanent, "too large"},
		{".", testserver.HangUp, "", fault.ClassInDoubt, "did not answer"},
		{".", testserver.HangUp, "idempotent: true", fault.ClassPassing, "did not answer"},
		{".", "251 passed on", "", fault.ClassInDoubt, "did not answer"},
		{"none", "", `cc: "{{ title }}"`, fault.ClassPermanent, "not one mail address"},
	} {
		server := (&testserver.SMTP{Answer: func(command string) string {
			if strings.HasPrefix(command, c.at) {
				return c.answer
			}
			return ""
		}}).Start(t)
		p := componenttest.NewParcel(t, "x@example.org, y@example.org", "text")
		_, err := componenttest.NewTarget(t, mail.Kind, plain, server.Addr, c.settings).Export(t.Context(), p)
		componenttest.WantFault(t, err, c.class, c.words)
		if kept := len(server.Mails()) > 0; kept != (p.Memo != "") || kept != (c.words == "did not answer") {
			t.Errorf("%s: the server has %d mails, and the memo is %q", c.answer, len(server.Mails()), p.Memo)
		}
	}
}

func TestAnIdleConnectionThatWasDroppedIsNoFailure(t *testing.T) {
	var mails atomic.Int32
	server := (&testserver.SMTP{Answer: func(command string) string {
		if strings.HasPrefix(command, "MAIL") && mails.Add(1) == 2 {
			return testserver.HangUp
		}
		return ""
	}}).Start(t)
	target := componenttest.NewTarget(t, mail.Kind, plain, server.Addr, "")
	for range 2 {
		if _, err := target.Export(t.Context(), componenttest.NewParcel(t, "a", "text")); err != nil {
			t.Error(err)
		}
	}
}

func TestProbeNamesTheCause(t *testing.T) {
	secure, certificate := testserver.Certificate(t)
	encrypted := (&testserver.SMTP{TLS: secure, Password: "right"}).Start(t).Addr
	for words, settings := range map[string]string{
		"cannot be reached":    fmt.Sprintf("server: %q", testserver.Unused(t)),
		"offers no encryption": fmt.Sprintf("server: %q", new(testserver.SMTP).Start(t).Addr),
		"certificate":          fmt.Sprintf("server: %q", encrypted),
		"wrong password":       fmt.Sprintf("server: %q, tls: {ca: %q}, user: u, password: wrong", encrypted, certificate),
	} {
		target := componenttest.NewTarget(t, mail.Kind, "{from: a@example.org, to: b@example.org, %s}", settings)
		componenttest.WantFault(t, target.(component.Prober).Probe(t.Context()), fault.ClassUnavailable, words)
	}
}
