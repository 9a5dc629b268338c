package imap_test

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/mail/mailtest"
	source "rohrpost/internal/source/imap"
	"rohrpost/internal/testserver"
)

func TestConformance(t *testing.T) {
	for name, setting := range map[string]string{"marking": "", "moving": "move_to: Geprüft", "deleting": "delete: true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			componenttest.Source(t, source.Kind, func(t *testing.T) componenttest.Origin {
				f := start(t)
				return componenttest.Origin{
					Settings: "{" + f.Settings() + ", " + setting + "}",
					Put:      func(text string) { f.put(text) },
					Left: func() int {
						all, unseen := f.Count("INBOX")
						if setting == "" {
							return unseen
						}
						return all
					},
				}
			})
		})
	}
}

type fixture struct {
	*testserver.Mailbox

	t     *testing.T
	env   component.Env
	inbox componenttest.Inbox
}

func start(t *testing.T) *fixture {
	return &fixture{Mailbox: testserver.Dovecot(t), t: t, env: componenttest.Env(t)}
}

func letter(subject string) string { return mailtest.Mail(subject, mailtest.Text("Hello")) }

func (f *fixture) put(subjects ...string) {
	for _, subject := range subjects {
		f.Put("INBOX", time.Now(), letter(subject))
	}
}

func (f *fixture) build(settings ...string) component.Source {
	f.t.Helper()
	return componenttest.Build(f.t, source.Kind, "{"+strings.Join(settings, ", ")+"}", f.env)
}

func (f *fixture) collect(settings ...string) error {
	return f.build(settings...).Collect(f.t.Context(), &f.inbox)
}

// plain is the settings for reaching the account through a relay.
func (f *fixture) plain(address string) string {
	return fmt.Sprintf("host: %q, security: none, user: %q, password: %q", address, f.User, f.Password)
}

func (f *fixture) want(err error, subjects ...string) {
	f.t.Helper()
	var got []string
	for _, a := range f.inbox.All() {
		got = append(got, a.Name)
	}
	if err != nil || !slices.Equal(got, subjects) {
		f.t.Fatalf("took %q, want %q; error %v", got, subjects, err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func probe(t *testing.T, s component.Source) error { return s.(component.Prober).Probe(t.Context()) }

func TestAMailThatSomeoneReadIsTakenAndStays(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.put("=?iso-8859-1?q?M=E4rz/April?=")
	f.Do(func(c *imapclient.Client) error {
		if _, err := c.Select("INBOX", nil).Wait(); err != nil {
			return err
		}
		return c.Store(imap.SeqSetNum(1), &imap.StoreFlags{Flags: []imap.Flag{imap.FlagSeen}}, nil).Close()
	})
	f.want(f.collect(strings.Replace(f.Settings(), f.TLSAddr, f.Addr, 1), "security: starttls"), "März/April")
	got := f.inbox.All()[0]
	if all, _ := f.Count("INBOX"); all != 1 || got.Contents[0] != letter("=?iso-8859-1?q?M=E4rz/April?=") || strings.Contains(got.Files[0].Name, "/") {
		t.Errorf("%d mails are left; took %s: %q", all, got.Files[0].Name, got.Contents)
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.Put("INBOX", time.Now().AddDate(-1, 0, 0), letter("Rechnung alt"))
	f.put("=?utf-8?q?Ihre_RECHNUNG?=", "Newsletter")
	f.Put("INBOX", time.Now(), mailtest.From(`"<billing@supplier.example>" <x@other.example>`, "Rechnung fremd"))

	wantError(t, f.collect(f.Settings()), `set "since"`)
	f.want(nil)
	since := "since: " + time.Now().AddDate(0, 0, -2).Format(time.DateOnly)
	f.want(f.collect(f.Settings(), since, `from: ["*@Supplier.example"]`, "subject: [rechnung]"), "Ihre RECHNUNG")
	if _, unseen := f.Count("INBOX"); unseen != 3 {
		t.Errorf("%d mails are untouched, want 3", unseen)
	}
	f.want(f.collect(f.Settings(), since), "Ihre RECHNUNG", "Newsletter", "Rechnung fremd")
}

func TestRenumberedMailbox(t *testing.T) {
	t.Parallel()
	f := start(t)
	fill := func(subjects ...string) {
		f.Do(func(c *imapclient.Client) error { return c.Create("Bills", nil).Wait() })
		for _, subject := range subjects {
			f.Put("Bills", time.Now(), letter(subject))
		}
	}
	fill("one", "two")
	f.want(f.collect(f.Settings(), "folder: Bills"), "one", "two")
	f.Do(func(c *imapclient.Client) error { return c.Delete("Bills").Wait() })
	fill("new with the first number", "two", "one")
	f.want(f.collect(f.Settings(), "folder: Bills"), "one", "two", "new with the first number")
}

func TestAMailTooLargeBetweenTwoGoodOnes(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.env.Limits.FileSize = 1000
	f.Put("INBOX", time.Now(), letter("one"), mailtest.Mail("large", mailtest.File("a.bin", make([]byte, 1000))), letter("two"))
	f.want(f.collect(f.Settings(), "move_to: Done"), "one", "two")
	if all, unseen := f.Count("INBOX"); all != 1 || unseen != 1 {
		t.Errorf("%d mails are left, %d of them untouched; want the large one", all, unseen)
	}
}

func TestAMailThatTheServerWillNotGive(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.put("one", "bad", "two")
	relay := testserver.Relay(t, f.Addr, func(line string, client net.Conn) string {
		if words := strings.Fields(line); strings.Contains(line, "BODY.PEEK[]") && (words[3] == "1:3" || words[3] == "2") {
			fmt.Fprintf(client, "%s NO it is corrupt\r\n", words[0])
			return ""
		}
		return line
	})
	wantError(t, f.collect(f.plain(relay)), "it is corrupt")
	f.want(nil, "one", "two")
	f.want(f.collect(f.Settings()), "one", "two", "bad")
}

func TestAMailThatTheServerLeavesOutInSilence(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.put("one", "bad", "two")
	relay := testserver.Relay(t, f.Addr, func(line string, _ net.Conn) string {
		if strings.Contains(line, "BODY.PEEK[]") {
			return strings.Replace(line, " 1:3 ", " 1,3 ", 1)
		}
		return line
	})
	wantError(t, f.collect(f.plain(relay)), "lists mail 2")
	f.want(f.collect(f.Settings()), "one", "two", "bad")
}

func pass(line string, _ net.Conn) string { return line }

func TestConnectionDroppedWithinAMail(t *testing.T) {
	t.Parallel()
	f := start(t)
	long := mailtest.Mail("long", mailtest.File("a.bin", make([]byte, 100_000)))
	f.Put("INBOX", time.Now(), letter("one"), long, letter("two"))
	var dropped atomic.Bool
	relay := testserver.RelayAnswers(t, f.Addr, pass, func(client io.Writer, server io.Reader) {
		if !dropped.Swap(true) {
			server = io.LimitReader(server, 50_000)
		}
		_, _ = io.Copy(client, server)
	})
	componenttest.Watch(t, f.build(f.plain(relay)), &f.inbox)
	if got := f.inbox.Await(t, 3); got[2].Contents[0] != long {
		t.Errorf("took %d of the %d bytes", len(got[2].Contents[0]), len(long))
	}
	f.want(nil, "one", "two", "long")
}

func TestAMailInWhichTheServerAlwaysHangsUp(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.Put("INBOX", time.Now(), letter("one"), mailtest.Mail("bad", mailtest.File("a.bin", make([]byte, 100_000))), letter("two"))
	relay := testserver.RelayAnswers(t, f.Addr, pass, func(client io.Writer, server io.Reader) { _, _ = io.CopyN(client, server, 50_000) })
	wantError(t, f.collect(f.plain(relay)), "fetch mail 2")
	f.want(nil, "one", "two")
}

func TestAServerThatStopsAnswering(t *testing.T) {
	t.Parallel()
	f := start(t)
	var silent atomic.Bool
	relay := testserver.Relay(t, f.Addr, func(line string, _ net.Conn) string {
		if silent.Load() {
			return ""
		}
		return line
	})
	f.put("one")
	componenttest.Watch(t, f.build(f.plain(relay), "poll: 50ms", "timeout: 500ms"), &f.inbox)
	f.inbox.Await(t, 1)
	silent.Store(true)
	componenttest.Eventually(t, "the report", func() bool { return strings.Contains(fmt.Sprint(f.inbox.Health()), "did not answer") })
	f.put("two")
	silent.Store(false)
	f.inbox.Await(t, 2)
	componenttest.Eventually(t, "health", func() bool { return f.inbox.Health() == nil })
}

func TestIdleAndPolling(t *testing.T) {
	for name, poll := range map[string]string{"idle": "1h", "polling": "50ms"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t)
			var waiting atomic.Bool
			relay := testserver.Relay(t, f.Addr, func(line string, client net.Conn) string {
				tag, idles := strings.CutSuffix(line, " IDLE\r\n")
				if waiting.CompareAndSwap(false, idles); idles && name == "polling" {
					fmt.Fprintf(client, "%s BAD unknown command\r\n", tag)
					return ""
				}
				return line
			})
			componenttest.Watch(t, f.build(f.plain(relay), "poll: "+poll), &f.inbox)
			componenttest.Eventually(t, "the source to wait", waiting.Load)
			f.put("one")
			f.inbox.Await(t, 1)
		})
	}
}

func TestSeveralInstances(t *testing.T) {
	t.Parallel()
	f := start(t)
	mails := make([]string, 150)
	for i := range mails {
		mails[i] = letter(fmt.Sprint(i))
	}
	f.Put("INBOX", time.Now(), mails...)
	var instances sync.WaitGroup
	for range 3 {
		s := f.build(f.Settings(), "move_to: Done")
		instances.Go(func() { _ = s.Collect(t.Context(), &f.inbox) }) // one may find a mail gone
	}
	instances.Wait()
	err := f.collect(f.Settings(), "move_to: Done")
	if left, _ := f.Count("INBOX"); err != nil || left != 0 || len(f.inbox.All()) != len(mails) {
		t.Errorf("took %d and left %d; error %v", len(f.inbox.All()), left, err)
	}
}

func TestProbeTellsOfOldMailOnlyWhileTheSourceIsNew(t *testing.T) {
	t.Parallel()
	fresh, used := start(t), start(t)
	used.want(used.collect(used.Settings()))
	for _, f := range []*fixture{fresh, used} {
		f.Put("INBOX", time.Now().AddDate(-1, 0, 0), letter("old"))
	}
	wantError(t, probe(t, fresh.build(fresh.Settings())), `set "since"`)
	for _, s := range []component.Source{fresh.build(fresh.Settings(), "since: 2020-01-01"), used.build(used.Settings())} {
		if err := probe(t, s); err != nil {
			t.Error(err)
		}
	}
}

func TestProbe(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.put("one")
	if err := probe(t, f.build(f.Settings())); err != nil {
		t.Error(err)
	}
	if _, unseen := f.Count("INBOX"); unseen != 1 {
		t.Error("the probe has marked a mail")
	}
	notConnected := testserver.Relay(t, f.Addr, func(line string, client net.Conn) string {
		if strings.Contains(line, " EXAMINE ") || strings.Contains(line, " LIST ") {
			fmt.Fprintf(client, "%s BAD User is authenticated but not connected.\r\n", strings.Fields(line)[0])
			return ""
		}
		return line
	})
	for settings, want := range map[string]string{
		f.Settings() + ", folder: Missing":                    `the account has: "INBOX"`,
		strings.Replace(f.Settings(), f.Password, "wrong", 1): "sign-in was refused",
		strings.Replace(f.Settings(), f.TLSAddr, f.Addr, 1):   "suit the port",
		strings.Replace(f.plain(f.TLSAddr), "none", "tls", 1): "tls.ca",
		f.plain(testserver.Unused(t)):                         "no connection",
		f.plain(notConnected):                                 "Add-MailboxPermission",
	} {
		wantError(t, probe(t, f.build(settings)), want)
	}
}

func TestFaultySettings(t *testing.T) {
	for settings, want := range map[string]string{
		"":                                      `either "password" or "oauth2"`,
		"password: p, security: none":           "unencrypted",
		"password: p, move_to: inbox":           "taken from",
		"password: p, move_to: a, delete: true": "choose one",
		"password: p, since: 1.1.2027":          "not a date",
		"password: p, from: [example.com]":      "*@example.com",
		"password: p, poll: 0s":                 "0s",
		"oauth2: {client_id: a}":                `"tenant"`,
		"oauth2: {client_id: a, client_secret: b, token_url: 'http://example.com'}": "https://",
	} {
		_, err := componenttest.Try(t, source.Kind, "{host: imap.example.com, user: u, "+settings+"}", componenttest.Env(t))
		wantError(t, err, want)
	}
}
