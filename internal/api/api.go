// Package api is the web service. It holds no rules about documents: it checks
// who is calling, and turns requests into calls of the engine.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"rohrpost/internal/auth"
	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/wire"
)

// Options are what the service works with.
type Options struct {
	Worker   *engine.Worker
	Access   *auth.Service
	Settings config.Server
	Version  string
	Log      *slog.Logger
}

type service struct {
	Options

	url      string
	stopping context.Context
	api      huma.API
	counter  *engine.Counter
	meters   meters
}

// New returns the service, which leaves all paths that are not its own to pages.
// Answers that are being held are given when ctx ends.
func New(ctx context.Context, o Options, pages http.Handler) http.Handler {
	calls := http.NewServeMux()
	s := &service{Options: o, url: o.Settings.URL(), stopping: ctx, counter: &engine.Counter{Engine: o.Worker.Engine}, meters: newMeters()}
	s.api = humago.New(calls, s.describe())
	s.uploadRoutes()
	s.clarcRoutes()
	s.batchRoutes()
	s.documentRoutes()
	s.orderRoutes()
	s.healthRoutes()

	mux, own := http.NewServeMux(), withProblems(calls)
	mux.Handle("/", pages)
	mux.Handle("/api/", own)
	for path := range s.api.OpenAPI().Paths {
		if !strings.HasPrefix(path, wire.Root) {
			mux.Handle(path, own)
		}
	}
	return mux
}

const bearer = "token"

func (s *service) describe() huma.Config {
	c := huma.DefaultConfig("Rohrpost", s.Version)
	c.OpenAPIPath, c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", "", nil // we serve only routes of our own
	c.RejectUnknownQueryParameters = true
	c.Servers = []*huma.Server{{URL: s.url}}
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{bearer: {Type: "http", Scheme: "bearer"}}
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[doc.Value](), reflect.TypeFor[any]())
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[doc.Object[doc.Value]](), reflect.TypeFor[map[string]any]())
	c.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[doc.Object[doc.TableView]](), reflect.TypeFor[map[string][]map[string]any]())
	return c
}

// call is a request that has been let in.
type call struct {
	auth.Account

	request *http.Request
	writer  http.ResponseWriter
}

func (c call) language() i18n.Language {
	if asked := c.request.Header.Get("Accept-Language"); asked != "" {
		return i18n.Match(asked)
	}
	return i18n.English
}

type callKey struct{}

// anyone is the rights of a route that needs no token.
var anyone []auth.Right

func needs(oneOf ...auth.Right) []auth.Right { return oneOf }

// body is an answer that has nothing else.
type body[T any] struct{ Body T }

// route adds a call. Whoever has none of the rights is refused before anything of
// the request is read.
func route[I, O any](s *service, rights []auth.Right, op huma.Operation, handle func(context.Context, call, *I) (*O, error)) {
	if rights != nil {
		op.Security = []map[string][]string{{bearer: {}}}
		op.Description = strings.TrimSpace(op.Description + "\n\nRoles: " + rolesWith(rights) + ".")
	}
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		began := time.Now()
		r, w := humago.Unwrap(ctx)
		w.Header().Set("Cache-Control", "no-store")
		if account, err := s.admit(r, rights); err != nil {
			s.refuse(ctx, err)
		} else {
			next(huma.WithValue(ctx, callKey{}, call{account, r, w}))
		}
		s.meters.observe(op.OperationID, ctx.Status(), time.Since(began))
	}}
	// Huma would read a body that it knows of into memory, so it learns of it afterwards.
	streamed := op.RequestBody
	op.RequestBody = nil
	huma.Register(s.api, op, func(ctx context.Context, in *I) (*O, error) {
		c, _ := ctx.Value(callKey{}).(call)
		out, err := handle(ctx, c, in)
		if err != nil {
			return nil, s.problem(ctx, c.language(), err)
		}
		return out, nil
	})
	if described := s.api.OpenAPI().Paths[op.Path]; streamed != nil {
		cmp.Or(described.Post, described.Put).RequestBody = streamed
	}
}

func (s *service) admit(r *http.Request, rights []auth.Right) (auth.Account, error) {
	if rights == nil {
		return auth.Account{}, nil
	}
	account, err := s.Access.Identify(r)
	if err == nil && !slices.ContainsFunc(rights, account.May) {
		err = huma.Error403Forbidden(fmt.Sprintf("The role %s may not do this; it takes one of: %s.", account.Role, rolesWith(rights)))
	}
	return account, err
}

func (s *service) refuse(ctx huma.Context, err error) {
	if errors.Is(err, auth.ErrUnknown) {
		ctx.SetHeader("WWW-Authenticate", "Bearer")
	}
	p := s.problem(ctx.Context(), i18n.English, err)
	_ = huma.WriteErr(s.api, ctx, p.GetStatus(), p.Error()) // the client has gone
}

func rolesWith(rights []auth.Right) string {
	var names []string
	for _, role := range auth.Roles {
		if slices.ContainsFunc(rights, auth.Grant{Role: role}.May) {
			names = append(names, string(role))
		}
	}
	return strings.Join(names, ", ")
}

// scenarios names those that the caller may use.
func (s *service) scenarios(c call) []string { return c.Among(s.Worker.Plan().ScenarioNames()) }
