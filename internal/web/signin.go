package web

import (
	"net/http"

	"rohrpost/internal/auth"
	"rohrpost/internal/i18n"
)

func (s *Site) showSignIn(v *visit) error { return s.render(v, "signin", nil) }

// signIn takes a name and a password, or the secret of a one-time link.
func (s *Site) signIn(v *visit) (err error) {
	if secret := v.r.PostForm.Get("secret"); secret != "" {
		_, err = s.access.Redeem(v.w, v.r, secret)
	} else {
		_, err = s.access.SignIn(v.w, v.r, v.Given("name"), v.r.PostForm.Get("password"))
	}
	if err != nil {
		return s.retry(v, s.showSignIn, err)
	}
	return v.goBack()
}

func (s *Site) signOut(v *visit) error {
	if err := s.access.SignOut(v.w, v.r); err != nil {
		return err
	}
	return v.redirect(auth.SignInPath)
}

var errMistyped = refusal{http.StatusUnprocessableEntity, i18n.Text{EN: "The two passwords differ.", DE: "Die beiden Passwörter sind verschieden."}}

// newPassword returns the password that was typed twice.
func (v *visit) newPassword() (string, error) {
	password := v.r.PostForm.Get("password")
	if password != v.r.PostForm.Get("again") {
		return "", errMistyped
	}
	return password, nil
}

func (s *Site) showSetup(v *visit) error { return s.render(v, "setup", nil) }

func (s *Site) setUp(v *visit) error {
	password, err := v.newPassword()
	if err == nil {
		_, err = s.access.SetUp(v.w, v.r, v.r.PostForm.Get("secret"), v.Given("name"), password)
	}
	if err != nil {
		return s.retry(v, s.showSetup, err)
	}
	return v.redirect("/")
}

func (s *Site) showPassword(v *visit) error { return s.render(v, "password", nil) }

// changePassword ends all of the user's sessions, and starts a new one here.
func (s *Site) changePassword(v *visit) error {
	if v.Token {
		return errForbidden
	}
	password, err := v.newPassword()
	if err == nil {
		_, err = s.access.SignIn(v.w, v.r, v.Name, v.r.PostForm.Get("current"))
	}
	if err == nil {
		err = s.access.SetPassword(v.ctx, v.Actor(), v.Name, password)
	}
	if err == nil {
		_, err = s.access.SignIn(v.w, v.r, v.Name, password)
	}
	if err != nil {
		return s.retry(v, s.showPassword, err)
	}
	v.Notice = v.Say("Your password was changed.", "Ihr Passwort wurde geändert.")
	v.leaveOutcome()
	return v.redirect("/password")
}

func (s *Site) setLanguage(v *visit) error {
	const year = 365 * 24 * 60 * 60
	v.setCookie(languageCookie, string(i18n.Match(v.Given("language"))), year)
	return v.goBack()
}
