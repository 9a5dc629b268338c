package web

import "rohrpost/internal/auth"

type accounts struct {
	Users, Tokens []auth.Account
	Scenarios     []string
	// Secret is a new token or sign-in link. It is shown this once.
	Secret string
}

// grantForm is the part of a form that chooses a role and scenarios.
type grantForm struct {
	Change    string
	Role      auth.Role
	Roles     []auth.Role
	Scenarios map[string]bool
}

// Form also offers a granted scenario that is no longer configured: leaving it out
// would lift the limit when the form is saved.
func (a accounts) Form(change string, role auth.Role, granted []string) grantForm {
	f := grantForm{change, role, auth.Roles, map[string]bool{}}
	for _, name := range a.Scenarios {
		f.Scenarios[name] = false
	}
	for _, name := range granted {
		f.Scenarios[name] = true
	}
	return f
}

func (s *Site) showAccounts(v *visit) error { return s.showAccountsWith(v, "") }

func (s *Site) showAccountsWith(v *visit, secret string) (err error) {
	page := accounts{Scenarios: s.scenarios(v), Secret: secret}
	if page.Users, err = s.access.Users(v.ctx); err != nil {
		return err
	}
	if page.Tokens, err = s.access.Tokens(v.ctx); err != nil {
		return err
	}
	return s.render(v, "accounts", page)
}

func (s *Site) changeAccounts(v *visit) (err error) {
	actor, name, password := v.Actor(), v.Given("name"), v.r.PostForm.Get("password")
	grant := auth.Grant{Role: auth.Role(v.Given("role")), Scenarios: v.r.PostForm["scenario"]}
	var secret string
	switch v.Given("change") {
	case "add":
		if _, err = s.access.AddUser(v.ctx, actor, name, password, grant); err == nil && password == "" {
			secret, err = s.access.SignInLink(v.ctx, actor, name)
		}
	case "edit":
		if err = s.access.SetGrant(v.ctx, actor, name, grant); err == nil && password != "" {
			err = s.access.SetPassword(v.ctx, actor, name, password)
		}
	case "link":
		secret, err = s.access.SignInLink(v.ctx, actor, name)
	case "remove":
		err = s.access.RemoveUser(v.ctx, actor, name)
	case "token":
		secret, _, err = s.access.CreateToken(v.ctx, actor, name, grant)
	case "revoke":
		err = s.access.RevokeToken(v.ctx, actor, name)
	default:
		return errMalformed
	}
	switch {
	case err != nil:
		return s.retry(v, s.showAccounts, err)
	case secret != "":
		return s.showAccountsWith(v, secret)
	}
	v.Notice = v.Say("Saved.", "Gespeichert.")
	v.leaveOutcome()
	return v.redirect("/accounts")
}
