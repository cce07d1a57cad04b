package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// ForPortal returns the handler of the teams' routes alone. Each request's context
// must come from [WithMember], and all that it does goes through that member.
func ForPortal(config Config) http.Handler {
	s := newServer(config)
	s.api.UseMiddleware(checkTeam, checkBody)
	s.addTeamRoutes(func(ctx context.Context, _ string) team { return member{memberOf(ctx), s} })
	return s
}

type memberKey struct{}

// WithMember records whose token a request has.
func WithMember(ctx context.Context, m service.Member) context.Context {
	return context.WithValue(ctx, memberKey{}, m)
}

func memberOf(ctx context.Context) service.Member {
	m, _ := ctx.Value(memberKey{}).(service.Member)
	return m
}

// checkTeam refuses the path of another team. It gives the handler the team's own spelling of its name.
func checkTeam(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	m := memberOf(r.Context())
	if !m.Is(r.PathValue("team")) {
		refuse(http.StatusForbidden, problem.Forbidden, "the token belongs to the team %q, and the path names another", m.Name).write(w)
		return
	}
	r.SetPathValue("team", m.Name)
	next(ctx)
}

// member is a [team] of the portal.
type member struct {
	service.Member
	server *server
}

func (m member) put(ctx context.Context, file bucket.Submission, data []byte, check bool) error {
	return m.Submit(ctx, file.Benchmark, service.File{Name: file.File, Data: data}, check)
}

func (m member) admit(ctx context.Context, file bucket.Submission) error {
	return m.Admit(ctx, file.Benchmark, file.File)
}

func (m member) result(ctx context.Context, file bucket.Submission) (*answer[eval.Result], error) {
	result, err := m.Result(ctx, file.Benchmark, file.File)
	if err != nil {
		return waitOr[eval.Result](err)
	}
	return m.server.showResult(ctx, result, file.ResultKey())
}

func (m member) leaderboard(ctx context.Context, b bucket.Benchmark, v LeaderboardView) (*answer[eval.Leaderboard], error) {
	if _, err := m.Rules(ctx, b); err != nil {
		return nil, err
	}
	board, err := m.Leaderboard(ctx, b)
	if err != nil {
		return nil, err
	}
	return m.server.showLeaderboard(ctx, v, board, b.LeaderboardKey())
}
