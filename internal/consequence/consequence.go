// Package consequence is what the configuration wants to happen to a document
// that fails a test: a finding, another try later, a hold or a rejection.
package consequence

import (
	"cmp"
	"context"
	"errors"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// The actions other than a finding.
const (
	deferring = "defer"
	holding   = "hold"
	rejecting = "reject"
	ignoring  = "ignore"
)

// Otherwise is the keys that a step with a test embeds.
type Otherwise struct {
	Else    string        `yaml:"else" default:"finding" enum:"finding,defer,hold,reject,ignore" doc:"What happens otherwise. A deferred document runs this step again."`
	Message i18n.Text     `yaml:"message" doc:"What people are told, as a template."`
	Level   doc.Level     `yaml:"level" default:"error" enum:"error,warning,info" doc:"The finding's level. An error keeps the document from export."`
	Field   string        `yaml:"field" doc:"The field or column that the finding is shown at."`
	Code    string        `yaml:"code" doc:"The finding's code, for programs."`
	Every   time.Duration `yaml:"every" default:"15m" doc:"How long a document is deferred each time."`
	Within  time.Duration `yaml:"within" default:"1d" doc:"How long a document may be deferred in all."`
	Finally string        `yaml:"finally" default:"finding" enum:"finding,hold,reject,ignore" doc:"What happens once that time is up."`
}

// Policy applies an [Otherwise].
type Policy struct {
	Otherwise

	table           string
	note            string // holds the time of the first deferral
	english, german *macro.Template
}

// New compiles the policy of a test on the header, or on each row of a table.
// The subject tells the test from others in the scenario.
func New(c Otherwise, env component.Env, table, subject string) (*Policy, error) {
	p := &Policy{Otherwise: c, table: table, note: "consequence." + subject}
	compiler := macro.For(env).ForRows(table)
	var faults spec.Faults
	var err error
	if p.english, err = compiler.Template(c.Message.EN); err != nil {
		faults.Add(err, "message")
	}
	if p.german, err = compiler.Template(c.Message.DE); err != nil {
		faults.Add(err, "message", "de")
	}
	switch {
	case c.Field != "" && table != "":
		faults.Add(env.Catalogs.CheckColumn(table, c.Field), "field")
	case c.Field != "":
		faults.Add(env.Catalogs.CheckField(c.Field), "field")
	}
	if c.Else == "defer" || c.Else == "hold" {
		faults.Add(env.Phase.MayWait(), "else")
	}
	if c.Every <= 0 {
		faults.Add(errors.New("the time must be more than 0"), "every")
	}
	return p, faults.Err()
}

// Failure is one place where the test failed.
type Failure struct {
	Row     int          // 0 for the header
	Message i18n.Message // used unless the configuration has its own
}

// Apply decides what happens to a document after the test.
func (p *Policy) Apply(ctx context.Context, d *doc.Document, failures []Failure) (component.Outcome, error) {
	action, until := p.Else, time.Time{}
	if action == deferring && len(failures) > 0 {
		if until = p.nextTry(d); until.IsZero() {
			action = p.Finally
		}
	}
	if until.IsZero() {
		delete(d.Notes, p.note)
	}
	state, stops := map[string]doc.State{deferring: doc.Deferred, holding: doc.Held, rejecting: doc.Rejected}[action]
	if !stops || len(failures) == 0 {
		return component.Outcome{}, p.Flag(ctx, d, failures)
	}
	reason, err := p.word(ctx, d, failures[0])
	return component.Outcome{State: state, Reason: reason, Until: until, Again: state == doc.Deferred}, err
}

// nextTry returns when to try again, or the zero time if the time is up.
func (p *Policy) nextTry(d *doc.Document) time.Time {
	now := time.Now()
	since, err := time.Parse(time.RFC3339Nano, d.Notes[p.note])
	if err != nil {
		since = now
		d.Note(p.note, now.Format(time.RFC3339Nano))
	}
	if left := since.Add(p.Within).Sub(now); left > 0 {
		return now.Add(min(p.Every, left))
	}
	return time.Time{}
}

// Flag raises the findings for a document that is past the step. A hold raises
// none, since a person has released the document in spite of it.
func (p *Policy) Flag(ctx context.Context, d *doc.Document, failures []Failure) error {
	action := p.Else
	if action == deferring {
		action = p.Finally
	}
	if action == ignoring || action == holding {
		return nil
	}
	for _, f := range failures {
		message, err := p.word(ctx, d, f)
		if err != nil {
			return err
		}
		d.Findings = append(d.Findings, doc.Finding{
			Table: p.table, Row: f.Row, Field: p.Field,
			Code: cmp.Or(p.Code, string(f.Message.Code)), Level: p.Level, Message: message,
		})
	}
	return nil
}

func (p *Policy) word(ctx context.Context, d *doc.Document, f Failure) (i18n.Message, error) {
	if p.Message == (i18n.Text{}) {
		return f.Message, nil
	}
	english, err := p.english.RenderAt(ctx, d, f.Row, nil)
	if err != nil {
		return i18n.Message{}, err
	}
	german, err := p.german.RenderAt(ctx, d, f.Row, nil)
	return i18n.Text{EN: english, DE: german}.Message(), err
}
