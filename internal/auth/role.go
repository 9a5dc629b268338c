package auth

import (
	"slices"
	"time"

	"rohrpost/internal/spec"
	"rohrpost/internal/store"
)

// Role is a fixed set of rights.
type Role string

// The roles.
const (
	Admin    Role = "admin"
	Verifier Role = "verifier"
	Sender   Role = "sender"
	Auditor  Role = "auditor"
)

// Roles lists all roles.
var Roles = []Role{Admin, Verifier, Sender, Auditor}

// Right is something that a role may do.
type Right string

// The rights. Each holds only for the documents that the account [Account.Sees].
const (
	Read       Right = "read"       // list, search and show documents, and fetch their files
	Send       Right = "send"       // upload, confirm a fetch, and have a failed document tried again
	Verify     Right = "verify"     // correct, release, hold, reject and retry
	Settle     Right = "settle"     // decide what is in doubt, and export again
	Monitor    Right = "monitor"    // see counts, health and metrics
	Administer Right = "administer" // manage users and tokens
)

// rights is the one place that says which role may do what.
var rights = map[Role][]Right{
	Admin:    {Read, Send, Verify, Settle, Monitor, Administer},
	Verifier: {Read, Verify, Monitor},
	Sender:   {Read, Send},
	Auditor:  {Read, Monitor},
}

// Grant is a role, in some scenarios or in all.
type Grant struct {
	Role      Role
	Scenarios []string // none stands for all
}

func (g Grant) check() error {
	if rights[g.Role] != nil {
		return nil
	}
	names := make([]string, len(Roles))
	for i, role := range Roles {
		names[i] = string(role)
	}
	return verbatim(spec.Unknown("role", string(g.Role), names))
}

// May reports whether the grant includes a right. An admin who is limited to
// scenarios does not administer, or they could lift their own limit.
func (g Grant) May(right Right) bool {
	return slices.Contains(rights[g.Role], right) && (right != Administer || len(g.Scenarios) == 0)
}

// Covers reports whether the grant extends to a scenario.
func (g Grant) Covers(scenario string) bool {
	return len(g.Scenarios) == 0 || slices.Contains(g.Scenarios, scenario)
}

// Among returns those of the scenarios that the grant covers.
func (g Grant) Among(scenarios []string) []string {
	return slices.DeleteFunc(append([]string{}, scenarios...), func(name string) bool { return !g.Covers(name) })
}

// Account is a user or a token. The zero Account may do nothing.
type Account struct {
	Grant

	ID      string
	Name    string
	Token   bool
	Created time.Time
}

// Actor is what the history and a document's sender call the account.
func (a Account) Actor() string {
	if a.Token {
		return "token:" + a.Name
	}
	return a.Name
}

// Sees reports whether a document exists for the account. A sender sees what it
// sent, in whichever scenario that has ended up, and nothing else.
func (a Account) Sees(r *store.Record) bool {
	if a.Role == Sender {
		return r.Sender == a.Actor()
	}
	return a.May(Read) && a.Covers(r.Scenario)
}

// Seen passes on a look-up's result, but does not tell a document that is hidden from
// one that does not exist.
func (a Account) Seen(r *store.Record, err error) (*store.Record, error) {
	if err == nil && !a.Sees(r) {
		return nil, store.ErrNotFound
	}
	return r, err
}

// Narrow restricts a filter to what the account sees.
func (a Account) Narrow(f store.Filter) store.Filter {
	nothing := store.Filter{IDs: []string{}}
	switch {
	case !a.May(Read), a.Role == Sender && f.Sender != "" && f.Sender != a.Actor():
		return nothing
	case a.Role == Sender:
		f.Sender = a.Actor()
	case len(f.Scenarios) == 0:
		f.Scenarios = a.Scenarios
	default:
		if f.Scenarios = a.Among(f.Scenarios); len(f.Scenarios) == 0 {
			return nothing
		}
	}
	return f
}
