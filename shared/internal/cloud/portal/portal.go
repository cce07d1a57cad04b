// Package portal is what faces the network in a shared task: the teams' routes behind
// their tokens, the teams' pages behind a session, and the public leaderboards.
//
// It does all its work through a [service.Member], which needs no right to read
// references, reports, rows or hidden scores. On AWS its role has no such right.
package portal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/problem"
)

type portal struct {
	service service.Service
	// uploads has room for the uploads that may be checked at once. Each holds a whole file in memory.
	uploads chan struct{}
}

// New returns the handler of the routes and the pages.
func New(config api.Config) http.Handler {
	p := &portal{service: service.Service{Pipeline: config.Pipeline}, uploads: make(chan struct{}, 2)}
	const benchmark = " /benchmarks/{task}/{benchmark}"
	pages := http.NewServeMux()
	pages.Handle("GET /{$}", p.open(p.front))
	pages.Handle("POST /sign-in", p.open(p.signIn))
	pages.Handle("POST /sign-out", p.open(p.signOut))
	pages.Handle("GET /leaderboards/{task}/{benchmark}", p.open(p.leaderboard))
	pages.Handle("GET"+benchmark, p.forTeams(p.benchmark))
	pages.Handle("GET"+benchmark+"/results/{file}", p.forTeams(p.result))
	pages.Handle("POST"+benchmark, p.forTeams(p.upload))
	pages.Handle("POST"+benchmark+"/primary", p.forTeams(p.markPrimary))
	pages.Handle("PUT /pieces/{number}", p.forTeams(p.putPiece))
	pages.Handle("/", p.open(func(*visit) error { return problem.Errorf(problem.NotFound, "there is no page at this address") }))
	// A browser says which site a form came from, so the forms need no token of their own.
	protected := http.NewCrossOriginProtection().Handler(pages)
	routes := api.ForPortal(config)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			p.serveRoute(w, r, routes)
			return
		}
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Content-Security-Policy", policy())
		protected.ServeHTTP(w, r)
	})
}

// serveRoute takes only a token, and never a session. So another site's page cannot call a route.
func (p *portal) serveRoute(w http.ResponseWriter, r *http.Request, routes http.Handler) {
	team, err := service.Team{}, service.ErrUnknownToken
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		team, err = p.service.TeamOfToken(r.Context(), strings.TrimSpace(token))
	}
	switch {
	case errors.Is(err, service.ErrUnknownToken):
		w.Header().Set("WWW-Authenticate", "Bearer")
		api.Refuse(w, problem.Errorf(problem.Unauthorized, "the request has no token, or one that no team has; send the header Authorization: Bearer, followed by the team's token"))
	case err != nil:
		api.Refuse(w, p.explain(r.Context(), err))
	case r.Method == http.MethodGet && r.URL.Path == "/v1/team": // so that a client needs only the token
		w.Header().Set("Content-Type", bucket.JSON)
		_ = json.NewEncoder(w).Encode(map[string]string{"team": team.Name}) // it fails only if the client has gone
	default:
		r = r.WithContext(api.WithMember(r.Context(), p.service.For(team)))
		if r.Method == http.MethodPut {
			// The body is read before the turn is taken, so that a slow sender holds up nobody.
			body, err := io.ReadAll(io.LimitReader(r.Body, service.PieceBytes+1))
			if err != nil {
				api.Refuse(w, errCutShort)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			defer p.takeTurn()()
		}
		routes.ServeHTTP(w, r)
	}
}

// takeTurn waits for room in p.uploads, and returns the function that frees it.
func (p *portal) takeTurn() (done func()) {
	p.uploads <- struct{}{}
	return func() { <-p.uploads }
}

// explain logs a transient error, in words that hold none of a request.
func (p *portal) explain(ctx context.Context, err error) *problem.Error {
	if cause := service.Explain(err); cause != nil {
		return cause
	}
	if !errors.Is(ctx.Err(), context.Canceled) {
		p.service.Log.ErrorContext(ctx, "a request to the portal failed", "cause", transient.Describe(err))
	}
	return problem.Errorf(problem.Internal, "the request failed on our side; try it again, and if it keeps failing tell the organiser")
}
