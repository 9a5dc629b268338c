// Package web is all that a browser shows: the verification screen, the monitor,
// and the pages for signing in. It holds no rules about documents.
//
// Pages are drawn on the server. Their scripts only move the focus, send what a
// person did, and put the answer in place.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	"rohrpost/internal/auth"
	"rohrpost/internal/engine"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
)

// Site serves the pages. Writes from other sites must be refused before they reach it.
type Site struct {
	engine *engine.Engine
	shelf  *engine.Shelf
	store  *store.Store
	access *auth.Service
	pool   *pages.Pool
	log    *slog.Logger

	mux       *http.ServeMux
	assets    assets
	templates templates
}

// route is a page or an action, with the right that it takes.
type route struct {
	pattern string
	right   auth.Right
	handle  func(*visit) error
}

// anyone is the right of a route that needs no sign-in.
const anyone auth.Right = ""

func (s *Site) routes() []route {
	return []route{
		{"GET " + auth.SignInPath, anyone, s.showSignIn},
		{"POST " + auth.SignInPath, anyone, s.signIn},
		{"GET " + auth.SetupPath, anyone, s.showSetup},
		{"POST " + auth.SetupPath, anyone, s.setUp},
		{"POST /signout", anyone, s.signOut},
		{"POST /language", anyone, s.setLanguage},
		{"GET /{$}", auth.Read, s.home},
		{"GET /password", auth.Read, s.showPassword},
		{"POST /password", auth.Read, s.changePassword},

		{"GET /verify", auth.Verify, s.nextDocument},
		{"GET /verify/{id}", auth.Verify, s.showDesk},
		{"GET /verify/upcoming", auth.Verify, s.upcoming},
		{"GET /verify/{id}/suggestions", auth.Verify, s.suggest},
		{"POST /verify/{id}/claim", auth.Verify, s.renewClaim},
		{"POST /verify/{id}/draft", auth.Verify, s.changeDraft},
		{"POST /verify/{id}/release", auth.Verify, s.deciding(s.release)},
		{"POST /verify/{id}/postpone", auth.Verify, s.deciding(s.postpone)},
		{"POST /verify/{id}/reject", auth.Verify, s.deciding(s.ending(s.engine.Reject))},
		{"POST /verify/{id}/fail", auth.Verify, s.deciding(s.ending(s.engine.Fail))},
		{"POST /verify/{id}/class", auth.Verify, s.rereading(s.reclassify)},
		{"GET /verify/{id}/pages", auth.Verify, s.showLeaves},
		{"POST /verify/{id}/pages", auth.Verify, s.rereading(s.rearrange)},
		{"POST /verify/{id}/merge", auth.Verify, s.rereading(s.merge)},

		{"GET /overview", auth.Monitor, s.overview},
		{"GET /documents", auth.Read, s.listDocuments},
		{"GET /documents/{id}", auth.Read, s.showDocument},
		{"GET /documents/{id}/images/{sha256}/{number}", auth.Read, s.image},
		{"GET /documents/{id}/words/{page}", auth.Read, s.words},
		{"GET /exceptions", auth.Monitor, s.listExceptions},
		{"POST /orders", auth.Read, s.giveOrders}, // each order takes a right of its own
		{"GET /upload", auth.Send, s.showUpload},

		{"GET /accounts", auth.Administer, s.showAccounts},
		{"POST /accounts", auth.Administer, s.changeAccounts},
	}
}

// New returns the pages for an installation.
func New(e *engine.Engine, access *auth.Service, pool *pages.Pool, log *slog.Logger) (_ *Site, err error) {
	s := &Site{engine: e, shelf: &engine.Shelf{Engine: e}, store: e.Store(), access: access, pool: pool, log: log, mux: http.NewServeMux()}
	if s.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	if s.templates, err = parseTemplates(s.assets); err != nil {
		return nil, err
	}
	s.mux.Handle("GET "+s.assets.prefix, s.assets)
	for _, r := range append(s.routes(), route{"/", anyone, func(*visit) error { return store.ErrNotFound }}) {
		s.mux.HandleFunc(r.pattern, func(w http.ResponseWriter, request *http.Request) {
			v := newVisit(w, request)
			if err := s.admit(v, r); err != nil {
				s.complain(v, err)
			}
		})
	}
	return s, nil
}

const (
	// policy lets a page load and run only what we serve, and nothing inline.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	largestRequest = 1 << 20
)

// ServeHTTP implements [http.Handler].
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, largestRequest)
	s.mux.ServeHTTP(w, r)
}

func (s *Site) admit(v *visit, r route) (err error) {
	v.Account, err = s.access.Identify(v.r)
	switch {
	case r.right == anyone && errors.Is(err, auth.ErrUnknown):
	case err != nil:
		return err
	case r.right != anyone && !v.May(r.right):
		return errForbidden
	}
	if v.r.ParseForm() != nil {
		return errMalformed
	}
	return r.handle(v)
}

// refusal is an error that is the visitor's doing.
type refusal struct {
	status int
	text   i18n.Text
}

func (r refusal) Error() string { return r.text.EN }

var (
	errMalformed = refusal{http.StatusBadRequest, i18n.Text{EN: "The request is malformed or too large.", DE: "Die Anfrage ist fehlerhaft oder zu groß."}}
	errForbidden = refusal{http.StatusForbidden, i18n.Text{EN: "Your role does not allow this.", DE: "Ihre Rolle erlaubt das nicht."}}
)

// explain returns the status and the words for an error.
func (s *Site) explain(v *visit, err error) (int, string) {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status, r.text.In(v.Lang)
	}
	if r, ok := errors.AsType[engine.Refusal](err); ok {
		return http.StatusUnprocessableEntity, r.In(v.Lang)
	}
	if r, ok := errors.AsType[auth.Refusal](err); ok {
		if r.Wait > 0 {
			return http.StatusTooManyRequests, r.In(v.Lang)
		}
		return http.StatusUnprocessableEntity, r.In(v.Lang)
	}
	if claimed, ok := errors.AsType[store.ClaimedError](err); ok {
		return http.StatusConflict, claimed.Clerk + v.Say(" is working on this document.", " bearbeitet dieses Dokument.")
	}
	switch {
	case errors.Is(err, auth.ErrUnknown):
		return http.StatusUnauthorized, v.Say("You are no longer signed in.", "Sie sind nicht mehr angemeldet.")
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound, v.Say("There is nothing here, or it is not yours to see.", "Hier ist nichts, oder Sie dürfen es nicht sehen.")
	case errors.Is(err, store.ErrStale):
		return http.StatusConflict, v.Say("The document has changed since this page was shown.", "Das Dokument wurde geändert, seit diese Seite angezeigt wurde.")
	case fault.ClassOf(err) == fault.ClassPermanent:
		return http.StatusUnprocessableEntity, v.Say("That is not possible: ", "Das ist nicht möglich: ") + err.Error()
	case !errors.Is(err, context.Canceled):
		s.log.ErrorContext(v.ctx, "a page failed", "page", v.r.Pattern, "error", err)
	}
	return http.StatusInternalServerError, v.Say("That did not work. The server's log says why.", "Das hat nicht geklappt. Der Grund steht im Protokoll des Servers.")
}

func (s *Site) complain(v *visit, err error) {
	status, text := s.explain(v, err)
	switch {
	case v.byScript():
		http.Error(v.w, text, status)
	case status == http.StatusUnauthorized && v.r.Method == http.MethodGet && v.r.URL.Path != "/":
		_ = v.redirect(auth.SignInPath + "?next=" + url.QueryEscape(v.r.URL.RequestURI()))
	case status == http.StatusUnauthorized:
		_ = v.redirect(auth.SignInPath)
	default:
		v.status = status
		if err := s.render(v, "problem", text); err != nil {
			http.Error(v.w, text, status)
		}
	}
}

// document returns the one that the path names.
func (s *Site) document(v *visit) (*store.Record, error) { return s.seen(v, v.r.PathValue("id")) }

// seen returns a document with its pages, if the visitor may see it. It is only to be read.
func (s *Site) seen(v *visit, id string) (*store.Record, error) {
	return v.Seen(s.shelf.Get(v.ctx, id))
}

// scenarios lists those that the visitor's grant covers.
func (s *Site) scenarios(v *visit) []string { return v.Among(s.engine.Plan().ScenarioNames()) }

// home leads each role to where its work is.
func (s *Site) home(v *visit) error {
	switch v.Role {
	case auth.Verifier:
		return v.redirect("/verify")
	case auth.Sender:
		return v.redirect("/upload")
	}
	return v.redirect("/overview")
}

func (s *Site) showUpload(v *visit) error { return s.render(v, "upload", s.scenarios(v)) }
