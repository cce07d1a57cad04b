package portal

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// cookieName has the prefix that keeps other hosts of the same domain from setting the cookie.
const cookieName = "__Host-tula"

// timeLimit leaves time to answer within API Gateway's 30 seconds.
const timeLimit = 25 * time.Second

// visit is one request for a page. Without a session, its member has no name.
type visit struct {
	w http.ResponseWriter
	*http.Request
	member service.Member
}

// work returns the context for a visit's calls to the bucket. Read the body first,
// because a slow sender must not use up this time.
func (v *visit) work() (context.Context, context.CancelFunc) {
	return context.WithTimeout(v.Context(), timeLimit)
}

func (v *visit) benchmark() bucket.Benchmark {
	return bucket.Benchmark{Task: v.PathValue("task"), Name: v.PathValue("benchmark")}
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.Request, path, http.StatusSeeOther)
	return nil
}

// open serves a page to anyone, and shows its error as a page.
func (p *portal) open(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		team, err := p.teamOf(r)
		v := &visit{w, r, p.service.For(team)}
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			cause := p.explain(r.Context(), err)
			_ = v.show(api.StatusOf(cause), "message.html", cause) // the template cannot fail
		}
	})
}

// forTeams serves a page only within a session.
func (p *portal) forTeams(serve func(*visit) error) http.Handler {
	return p.open(func(v *visit) error {
		if v.member.Name == "" {
			return v.show(http.StatusUnauthorized, "sign-in.html", nil)
		}
		return serve(v)
	})
}

func (p *portal) teamOf(r *http.Request) (service.Team, error) {
	cookies := r.CookiesNamed(cookieName)
	if len(cookies) == 0 {
		return service.Team{}, nil
	}
	team, err := p.service.TeamOfSession(r.Context(), cookies[0].Value)
	if errors.Is(err, service.ErrUnknownToken) {
		return service.Team{}, nil
	}
	return team, err
}

func (p *portal) signIn(v *visit) error {
	v.Body = http.MaxBytesReader(v.w, v.Body, 4<<10)
	token := strings.TrimSpace(v.PostFormValue("token"))
	_, err := p.service.TeamOfToken(v.Context(), token)
	if errors.Is(err, service.ErrUnknownToken) {
		return v.show(http.StatusUnauthorized, "sign-in.html", problem.Errorf(problem.Unauthorized, "No team has this token. Paste all of it, or ask the organiser for a new one."))
	}
	if err != nil {
		return err
	}
	setSession(v.w, service.SessionOf(token), 0)
	return v.redirect("/")
}

func (p *portal) signOut(v *visit) error {
	setSession(v.w, "", -1)
	return v.redirect("/")
}

// setSession sets a cookie that lasts until the browser closes. With Lax, a link from the organiser's site keeps the session.
func setSession(w http.ResponseWriter, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{Name: cookieName, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode})
}
