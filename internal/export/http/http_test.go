package http_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	export "rohrpost/internal/export/http"
	"rohrpost/internal/fault"
	"rohrpost/internal/testserver"
)

// service keeps the requests that it gets.
type service struct {
	*httptest.Server

	mu       sync.Mutex
	requests []received
}

type received struct {
	*http.Request

	body string
}

func serve(t *testing.T, secure *tls.Config, answer http.HandlerFunc) *service {
	s := &service{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		kept := r.Clone(context.Background())
		kept.Body = io.NopCloser(strings.NewReader(string(body)))
		s.mu.Lock()
		s.requests = append(s.requests, received{kept, string(body)})
		s.mu.Unlock()
		if answer != nil {
			answer(w, r)
		}
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	if s.TLS = secure; secure != nil {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s
}

func (s *service) all() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func send(t *testing.T, url, settings string) (doc.Receipt, error) {
	return componenttest.NewTarget(t, export.Kind, "{url: %q, %s}", url, settings).Export(t.Context(), componenttest.NewParcel(t, `A/1 & "ü"`, "text"))
}

func mustSend(t *testing.T, url, settings string) doc.Receipt {
	t.Helper()
	receipt, err := send(t, url, settings)
	if err != nil {
		t.Fatal(err)
	}
	return receipt
}

func TestConformance(t *testing.T) {
	for _, idempotent := range []bool{false, true} {
		componenttest.Exporter(t, export.Kind, func(t *testing.T) componenttest.Target {
			s := serve(t, nil, nil)
			return componenttest.Target{
				Settings:   fmt.Sprintf(`{url: "%s/?title={{ title }}", name: "{{ title }}", headers: {X-Title: "{{ title }}"}, idempotent: %v}`, s.URL, idempotent),
				AtMostOnce: !idempotent,
				Copies: func() (copies []componenttest.Copy) {
					seen := map[string]bool{}
					for _, r := range s.all() {
						if key := r.Header.Get("Idempotency-Key"); !idempotent || !seen[key] {
							file, header, err := r.FormFile("file")
							if err != nil {
								t.Fatal(err)
							}
							content, _ := io.ReadAll(file)
							copies, seen[key] = append(copies, componenttest.Copy{Name: header.Filename, Content: string(content)}), true
						}
					}
					return copies
				},
			}
		})
	}
}

func TestBodies(t *testing.T) {
	for settings, want := range map[string][]string{
		`form: {title: "{{ title }}"}, file_part: upload`:                     {"multipart/form-data", `name="title"` + "\r\n\r\n" + `A/1 & "ü"`, `name="upload"; filename="scan.txt"`, `name="index"; filename="scan.index.json"`},
		`body: file, method: put`:                                             {"PUT text/plain text"},
		`body: index, index: xml`:                                             {"application/xml", "A/1 &amp;"},
		`body: index, index: {text: '{"t": "{{ title }}"}', extension: json}`: {"application/json", `{"t": "A/1 & \"ü\""}`},
	} {
		s := serve(t, nil, nil)
		mustSend(t, s.URL+"/a/{{ title }}?q={{ title }}", settings)
		r := s.all()[0]
		for _, words := range want {
			if got := r.Method + " " + r.Header.Get("Content-Type") + " " + r.body; !strings.Contains(got, words) {
				t.Errorf("%s: %q is missing from %s", settings, words, got)
			}
		}
		if value := "A%2F1%20%26%20%22%C3%BC%22"; r.RequestURI != "/a/"+value+"?q="+value || r.ContentLength != int64(len(r.body)) {
			t.Errorf("%s: %d bytes to %s", settings, r.ContentLength, r.RequestURI)
		}
	}
}

func TestJSONCarriesEveryFileOnOneConnection(t *testing.T) {
	s := serve(t, nil, nil)
	target := componenttest.NewTarget(t, export.Kind, "{url: %q, body: json, idempotent: true}", s.URL)
	for i, size := range []int{0, 1, 2, 3, 3 << 12, 300_001} {
		content := strings.Repeat("\xfe", size)
		p := componenttest.NewParcel(t, "a", content)
		componenttest.Deliver(t, p.Doc, "b.bin", []byte("second"))
		_, err := target.Export(t.Context(), p)
		var got struct {
			Fields map[string]string
			Files  []struct{ Content []byte }
		}
		if err != nil || json.Unmarshal([]byte(s.all()[i].body), &got) != nil {
			t.Fatal(err, s.all())
		}
		if got.Fields["title"] != "a" || string(got.Files[0].Content) != content || string(got.Files[1].Content) != "second" || s.all()[i].RemoteAddr != s.all()[0].RemoteAddr {
			t.Errorf("%d bytes: %.300s", size, s.all()[i].body)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for status, class := range map[int]fault.Class{
		400: fault.ClassPermanent, 401: fault.ClassPermanent, 409: fault.ClassPermanent, 422: fault.ClassPermanent,
		408: fault.ClassUnavailable, 429: fault.ClassUnavailable, 503: fault.ClassUnavailable,
		302: fault.ClassInDoubt, 500: fault.ClassInDoubt, 502: fault.ClassInDoubt, 504: fault.ClassInDoubt,
	} {
		s := serve(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "120")
			http.Error(w, "period\nis closed", status)
		})
		target, p := componenttest.NewTarget(t, export.Kind, "%s/?token=secret", s.URL), componenttest.NewParcel(t, "a", "text")
		_, err := target.Export(t.Context(), p)
		componenttest.WantFault(t, err, class, "period is closed")
		if strings.Contains(err.Error(), "secret") || class == fault.ClassUnavailable && fault.RetryAfter(err) != 2*time.Minute {
			t.Errorf("%v, after %s", err, fault.RetryAfter(err))
		}
		_, _ = target.Export(t.Context(), p)
		if repeated := len(s.all()) == 2; repeated == (class == fault.ClassInDoubt) {
			t.Errorf("%d: %d requests", status, len(s.all()))
		}
	}
}

func TestALostReplyIsNeverRepeatedUnasked(t *testing.T) {
	for settings, class := range map[string]fault.Class{"": fault.ClassInDoubt, "idempotent: true": fault.ClassPassing} {
		var calls atomic.Int32
		s := serve(t, nil, func(http.ResponseWriter, *http.Request) {
			if calls.Add(1) == 2 { // on a connection that was used before, where a client is tempted to repeat
				panic(http.ErrAbortHandler)
			}
		})
		target, p := componenttest.NewTarget(t, export.Kind, "{url: %q, %s}", s.URL, settings), componenttest.NewParcel(t, "a", "text")
		_, _ = target.Export(t.Context(), componenttest.NewParcel(t, "first", "text"))
		_, err := target.Export(t.Context(), p)
		componenttest.WantFault(t, err, class, "did not answer")
		if _, err = target.Export(t.Context(), p); class == fault.ClassInDoubt {
			componenttest.WantFault(t, err, class, p.Key)
		} else if all := s.all(); err != nil || all[1].body != all[2].body || all[2].Header.Get("Idempotency-Key") != p.Key {
			t.Errorf("the repeat differs; error %v", err)
		}
		if want := map[fault.Class]int{fault.ClassInDoubt: 2, fault.ClassPassing: 3}[class]; len(s.all()) != want {
			t.Errorf("%d requests, want %d", len(s.all()), want)
		}
	}
}

func TestSilenceAndRefusedConnections(t *testing.T) {
	silent := serve(t, nil, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	_, err := send(t, silent.URL, "timeout: 500ms")
	componenttest.WantFault(t, err, fault.ClassInDoubt, "nothing happened for 500ms")

	target, p := componenttest.NewTarget(t, export.Kind, "http://%s", testserver.Unused(t)), componenttest.NewParcel(t, "a", "text")
	for range 2 {
		_, err = target.Export(t.Context(), p)
		componenttest.WantFault(t, err, fault.ClassUnavailable, "cannot be reached")
	}
	componenttest.WantFault(t, target.(component.Prober).Probe(t.Context()), fault.ClassPassing, "cannot be reached")
}

func TestOnlyWhatIsInFlightHasAMemo(t *testing.T) {
	release := make(chan struct{})
	s := serve(t, nil, func(http.ResponseWriter, *http.Request) { <-release })
	target := componenttest.NewTarget(t, export.Kind, "{url: %q, concurrency: 2}", s.URL)
	ctx, stop := context.WithCancel(t.Context())
	var memos, delivered atomic.Int32
	var exports sync.WaitGroup
	for range 10 {
		p := componenttest.NewParcel(t, "a", "text")
		p.Save = func(context.Context, string) error { memos.Add(1); return nil }
		exports.Go(func() {
			if _, err := target.Export(ctx, p); err == nil {
				delivered.Add(1)
			}
		})
	}
	componenttest.Eventually(t, "two requests", func() bool { return len(s.all()) == 2 })
	inFlight := memos.Load()
	stop() // a clean stop lets them finish
	close(release)
	if exports.Wait(); inFlight != 2 || delivered.Load() != 2 {
		t.Errorf("%d memos, %d delivered", inFlight, delivered.Load())
	}
}

func TestAStoredFileThatIsDamagedIsNotSent(t *testing.T) {
	s, p := serve(t, nil, nil), componenttest.NewParcel(t, "a", "text")
	span, _ := p.Doc.Storage.Locate(t.Context(), p.Doc.Files[0].Content)
	if err := os.Truncate(span.Path, 2); err != nil {
		t.Fatal(err)
	}
	_, err := componenttest.NewTarget(t, export.Kind, "%s", s.URL).Export(t.Context(), p)
	if componenttest.WantFault(t, err, fault.ClassPassing, "shorter"); len(s.all()) > 0 || p.Memo != "" {
		t.Errorf("%d requests, memo %q", len(s.all()), p.Memo)
	}
}

func TestReceipts(t *testing.T) {
	for _, c := range []struct {
		reply, settings string
		want            doc.Receipt
	}{
		{`{"id": 12345678901234567890, "ok": true, "more": {}}`, ``, doc.Receipt{"id": "12345678901234567890", "ok": "true"}},
		{`{"booking": {"no": "B-7"}}`, `receipt: {id: $.booking.no, at: "header:Location", gone: $.x}`, doc.Receipt{"id": "B-7", "at": "/7", "gone": ""}},
		{`<r><id> 7 </id></r>`, `receipt: {id: //id}`, doc.Receipt{"id": "7"}},
		{`thanks`, ``, doc.Receipt{}},
	} {
		s := serve(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/7")
			fmt.Fprint(w, c.reply)
		})
		c.want["http_status"], c.want["location"] = "200", "/7"
		if got := mustSend(t, s.URL, c.settings); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v", c.reply, got)
		}
	}
}

func TestAYesThatCannotBeAboutTheDocumentIsDoubted(t *testing.T) {
	page := serve(t, nil, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Sign in</h1>") })
	_, err := send(t, page.URL, "receipt: {id: $.id}")
	componenttest.WantFault(t, err, fault.ClassInDoubt, "Sign in")

	_, err = send(t, serve(t, nil, http.RedirectHandler(page.URL, http.StatusSeeOther).ServeHTTP).URL, "")
	componenttest.WantFault(t, err, fault.ClassInDoubt, "303")
	mustSend(t, serve(t, nil, http.RedirectHandler("/bookings/7", http.StatusSeeOther).ServeHTTP).URL, "")

	hasty := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hasty.Close()
	_, err = componenttest.NewTarget(t, export.Kind, "%s", hasty.URL).Export(t.Context(), componenttest.NewParcel(t, "a", strings.Repeat("x", 32<<20)))
	componenttest.WantFault(t, err, fault.ClassInDoubt, "")
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	secure, certificate := testserver.Certificate(t)
	secure.ClientAuth = tls.VerifyClientCertIfGiven
	other := serve(t, secure, nil)
	home := serve(t, secure, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, map[string]string{"/": "/moved", "/moved": other.URL}[r.URL.Path], http.StatusTemporaryRedirect)
	})
	mustSend(t, home.URL, fmt.Sprintf("auth: {basic: {user: u, password: p}}, headers: {X-Api-Key: k}, tls: {ca: %q, certificate: %[1]q}", certificate))
	shown := func(r received) string {
		return fmt.Sprint(r.Header.Get("Authorization"), ",", r.Header.Get("X-Api-Key"), ",", len(r.TLS.PeerCertificates))
	}
	if here, there := shown(home.all()[1]), shown(other.all()[0]); here != "Basic dTpw,k,1" || there != ",,0" || other.all()[0].body != home.all()[0].body {
		t.Errorf("its own host saw %s, the other %s", here, there)
	}

	unencrypted := serve(t, nil, nil)
	_, err := send(t, serve(t, secure, http.RedirectHandler(unencrypted.URL, http.StatusPermanentRedirect).ServeHTTP).URL, fmt.Sprintf("tls: {ca: %q}", certificate))
	componenttest.WantFault(t, err, fault.ClassPermanent, "not encrypted")
	_, err = send(t, home.URL, "")
	componenttest.WantFault(t, err, fault.ClassUnavailable, "certificate")
}

func TestOAuth2TokensAreKeptUntilRefused(t *testing.T) {
	var issued atomic.Int32
	tokens := serve(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "t%d", "expires_in": 3600}`, issued.Add(1))
	})
	s := serve(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer t2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	target := componenttest.NewTarget(t, export.Kind, "{url: %q, auth: {oauth2: {token_url: %q, client_id: c, client_secret: s, scopes: book}}}", s.URL, tokens.URL)
	for range 3 {
		if _, err := target.Export(t.Context(), componenttest.NewParcel(t, "a", "text")); err != nil {
			t.Fatal(err)
		}
	}
	if issued.Load() != 2 || tokens.all()[0].FormValue("scope") != "book" {
		t.Errorf("%d tokens for %s", issued.Load(), tokens.all()[0].body)
	}
	mustSend(t, s.URL, "auth: {bearer: t2}")
}

func TestAValueCannotLeaveThePath(t *testing.T) {
	target := componenttest.NewTarget(t, export.Kind, `"%s/documents/{{ title }}/files"`, serve(t, nil, nil).URL)
	_, err := target.Export(t.Context(), componenttest.NewParcel(t, "..", "text"))
	componenttest.WantFault(t, err, fault.ClassPermanent, `".."`)
}

func TestFaultsInTheSettings(t *testing.T) {
	for settings, words := range map[string]string{
		`"https://{{ title }}.example.org/"`:                                    "only the path and the query",
		`"https://example.org{{ title }}"`:                                      "only the path and the query",
		`example.org/in`:                                                        "write an address like",
		`{url: "https://example.org", headers: {"a b": c}}`:                     "name of a header",
		`{url: "https://example.org", body: json, index: csv}`:                  "cannot carry this index",
		`{url: "https://example.org", receipt: {id: id}}`:                       "write a JSONPath",
		`{url: "https://example.org", auth: {bearer: t, basic: {user: admin}}}`: "choose one",
	} {
		_, err := componenttest.Try(t, export.Kind, settings, componenttest.Env(t, componenttest.TargetCatalog(t)))
		componenttest.WantFault(t, err, fault.ClassPassing, words)
	}
}
