package alert

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"rohrpost/internal/spec"
	"rohrpost/internal/testserver"
)

func sender(t *testing.T, settings string) *Sender {
	t.Helper()
	var c Config
	node, err := spec.Parse([]byte(settings))
	if err == nil {
		err = spec.Decoder{}.Decode(node, &c).Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mailTo(server string) string {
	return "mail: {server: '" + server + "', security: none, from: a@example.org, to: it@example.org}\n"
}

func TestAWebhookThatHangsDoesNotStopTheMail(t *testing.T) {
	release := make(chan struct{})
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer hook.Close()
	defer close(release)
	smtp := (&testserver.SMTP{}).Start(t)
	s := sender(t, mailTo(smtp.Addr)+"webhook: "+hook.URL+"/secret")
	s.client.Timeout = 10 * time.Millisecond

	told, err := s.Send(t.Context(), Alert{Kind: "disk", Subject: "full"})
	if !told || len(smtp.Mails()) != 1 || err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("told: %t, with %d mails and %v", told, len(smtp.Mails()), err)
	}
}

func TestARedirectTellsNobody(t *testing.T) {
	hook := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusFound))
	defer hook.Close()
	if told, err := sender(t, "webhook: "+hook.URL).Send(t.Context(), Alert{}); told || err == nil {
		t.Errorf("told: %t, with %v", told, err)
	}
}

func TestTheMailServerIsProbed(t *testing.T) {
	if err := sender(t, mailTo(testserver.Unused(t))).Probe(t.Context()); err == nil {
		t.Error("a server that is not there passes")
	}
}
