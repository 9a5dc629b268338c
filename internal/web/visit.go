package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"rohrpost/internal/auth"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/web/view"
)

// visit is one request with who makes it. Templates see its exported parts.
type visit struct {
	auth.Account
	view.Reader

	// Notice and Problem say what has come of the visitor's last action.
	Notice, Problem string

	ctx    context.Context
	w      http.ResponseWriter
	r      *http.Request
	status int
}

const (
	languageCookie = "rohrpost-language"
	outcomeCookie  = "rohrpost-outcome"
)

func newVisit(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{ctx: r.Context(), w: w, r: r, status: http.StatusOK}
	accepted := r.Header.Get("Accept-Language")
	v.Lang = i18n.Match(v.cookie(languageCookie), accepted)
	v.Locale = locale.For(v.Lang)
	// The browser knows the country, which tells 1.234,50 from 1'234.50.
	tags, _, _ := language.ParseAcceptLanguage(accepted)
	for _, tag := range tags {
		if l, err := locale.Parse(tag.String()); err == nil && strings.HasPrefix(tag.String(), string(v.Lang)) {
			v.Locale = l
			break
		}
	}
	return v
}

// Here is the address to come back to after an action.
func (v *visit) Here() string { return v.r.URL.RequestURI() }

// In reports whether the page lies under a path.
func (v *visit) In(path string) bool { return strings.HasPrefix(v.r.URL.Path, path) }

// Given returns a value of the request's query or form.
func (v *visit) Given(name string) string { return v.r.Form.Get(name) }

// With returns this page's address with other values in its query, from its first result on.
func (v *visit) With(pairs ...string) string {
	query := v.r.URL.Query()
	query.Del("before")
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return v.r.URL.Path + "?" + query.Encode()
}

// number is 0 for a value that is none.
func (v *visit) number(name string) int64 {
	n, _ := strconv.ParseInt(v.Given(name), 10, 64)
	return n
}

// prefixed returns the posted values whose names have a prefix, by the rest of their names.
func (v *visit) prefixed(prefix string) map[string]string {
	values := map[string]string{}
	for name := range v.r.PostForm {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			values[rest] = v.r.PostForm.Get(name)
		}
	}
	return values
}

// byScript reports whether one of our scripts asks, which wants errors as plain text.
func (v *visit) byScript() bool { return v.r.Header.Get("X-Requested-With") != "" }

func (v *visit) redirect(to string) error {
	v.w.Header().Set("Location", to)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// goBack redirects to the form's "next".
func (v *visit) goBack() error { return v.redirect(ownPage(v.Given("next"))) }

// ownPage returns an address if it is one of our own pages, and else the start page's.
func ownPage(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || u.Host != "" || strings.HasPrefix(u.Path, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return u.RequestURI()
}

func (v *visit) sendJSON(value any) error {
	v.w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(v.w).Encode(value) // a visitor who has left needs no answer
	return nil
}

func (v *visit) cookie(name string) string {
	if c, err := v.r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

// leaveOutcome hands the notice and the problem on to the page after a redirect.
func (v *visit) leaveOutcome() {
	const seconds, longest = 30, 400
	v.setCookie(outcomeCookie, url.Values{"notice": {v.Notice}, "problem": {fmt.Sprintf("%.*s", longest, v.Problem)}}.Encode(), seconds)
}

func (v *visit) takeOutcome() {
	if outcome, err := url.ParseQuery(v.cookie(outcomeCookie)); err == nil && len(outcome) > 0 {
		v.Notice, v.Problem = outcome.Get("notice"), outcome.Get("problem")
		v.setCookie(outcomeCookie, "", -1)
	}
}
