// Package site is the maintainers' web site, which `tula serve` and `tula site` show:
// the benchmarks, their leaderboards, the reports and comparisons with every segment,
// and forms for files, settings and teams.
//
// It reads and changes the bucket through package service, as the API does, and leaves
// the HTML to package render. It authenticates nobody and shows references and hidden
// scores, so it is not deployed to AWS.
package site

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Config says what the site is built on.
type Config struct {
	Pipeline *pipeline.Pipeline
	// API answers every path under /v1/. It may be nil.
	API http.Handler
}

type site struct {
	service.Service
	hasAPI bool
	cache  cache
	// changing lets one form in at a time, so the second of a double click finds the first one done.
	changing sync.Mutex
	lastTeam addedTeam
}

// New returns the handler for the site and the API together.
func New(c Config) http.Handler {
	s := &site{Service: service.Service{Pipeline: c.Pipeline}, hasAPI: c.API != nil}
	const benchmark = "/benchmarks/{task}/{benchmark}"
	pages := http.NewServeMux()
	for pattern, page := range map[string]page{
		"GET /{$}": s.front, "GET /new": s.newBenchmarkPage, "POST /new": s.newBenchmark,
		"GET /teams": s.teamsPage, "POST /teams": s.addTeam, "GET /teams/remove": s.confirmRemoval, "POST /teams/remove": s.removeTeam,
		"GET " + benchmark:                          s.benchmark,
		"GET " + benchmark + "/reports/{rest...}":   s.report,
		"GET " + benchmark + "/compare":             s.compare,
		"GET " + benchmark + "/compare/{rest...}":   s.compare,
		"GET " + benchmark + "/leaderboard.csv":     s.leaderboardCSV,
		"GET " + benchmark + "/leaderboard.json":    s.leaderboardJSON,
		"GET " + benchmark + "/results/{system...}": s.resultJSON,
		"GET " + benchmark + "/files":               s.filesPage,
		"POST " + benchmark + "/files":              s.upload,
		"GET " + benchmark + "/settings":            s.settingsPage,
		"POST " + benchmark + "/settings":           s.saveSettings,
		"GET " + benchmark + "/delete":              s.confirmDeletion,
		"POST " + benchmark + "/delete":             s.delete,
		"/": func(request) error {
			return problem.Errorf(problem.NotFound, "there is no page at this address")
		},
	} {
		pages.Handle(pattern, s.handle(page))
	}
	// A browser says which site a form came from, so the forms need no token.
	protected := http.NewCrossOriginProtection().Handler(pages)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.hasAPI && strings.HasPrefix(r.URL.Path, "/v1/") {
			c.API.ServeHTTP(w, r)
		} else {
			protected.ServeHTTP(w, r)
		}
	})
}

// request is one request and the way to answer it.
type request struct {
	*http.Request
	w http.ResponseWriter
	// b is the benchmark that the path names, if it names one.
	b bucket.Benchmark
}

// page answers a request, or returns the error to show.
type page func(request) error

// policy is a second guard. Each page narrows it to its own style sheet.
const policy = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func (s *site) handle(answer page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, original *http.Request) {
		// Back must not show a page as it was. Chromium keeps even a no-store page, until a cookie changes.
		w.Header().Set("Cache-Control", "no-store")
		http.SetCookie(w, &http.Cookie{Name: "tula-page", Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		w.Header().Set("Content-Security-Policy", policy)
		r := request{Request: original, w: w}
		var err error
		if b := (bucket.Benchmark{Task: r.PathValue("task"), Name: r.PathValue("benchmark")}); task.Check(b.Task) == nil && bucket.IsName(b.Name) {
			r.b = b
		} else if b.Task != "" {
			err = noBenchmark(b)
		}
		switch {
		case err != nil:
		case r.Method == http.MethodPost:
			err = s.change(r, answer)
		default:
			err = answer(r)
		}
		if err != nil {
			s.showError(r, err)
		}
	})
}

func (s *site) showError(r request, err error) {
	status, title, message := http.StatusInternalServerError, "Something went wrong", "The bucket could not be used. Try again."
	switch cause := service.Explain(err); {
	case isWaiting(err):
		r.refresh()
		status, title, message = http.StatusAccepted, "Scoring", "The file is still being scored. This page loads again by itself."
	case r.Context().Err() != nil:
		return // the reader has left
	case cause == nil:
		s.Log.ErrorContext(r.Context(), "a page failed", "error", transient.Describe(err))
	case cause.Code == problem.NotFound:
		status, title, message = http.StatusNotFound, "Not found", advice(cause)
	default:
		status, title, message = http.StatusBadRequest, "This cannot be done", advice(cause)
	}
	_ = r.panel(status, render.Panel{Title: title, Message: message}) // it has nothing that could fail
}

func isWaiting(err error) bool {
	return errors.Is(err, pipeline.ErrWaiting) || errors.Is(err, bucket.ErrMoved)
}

// refresh has the browser load the page again. It is only for pages with no form to fill in.
// It waits longer for a neural metric, which takes minutes, so that the page can be read.
func (r request) refresh(systems ...eval.Standing) {
	seconds := "2"
	if slices.ContainsFunc(systems, func(s eval.Standing) bool { return s.Status == eval.Running }) {
		seconds = "20"
	}
	r.w.Header().Set("Refresh", seconds)
}

// respond sends a page. If write fails, it sends nothing.
func (r request) respond(status int, write func(io.Writer) error) error {
	var page bytes.Buffer
	if err := write(&page); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", bucket.HTML)
	r.w.WriteHeader(status)
	_, _ = page.WriteTo(r.w) // it fails only if the reader has left
	return nil
}

// panel sends a page of forms or a message, under the links to its benchmark or to the front page.
func (r request) panel(status int, p render.Panel) error {
	links := &render.Site{Trail: []render.Link{frontLink}, Others: frontLinks}
	if p.Kind = "Tula"; r.b.Name != "" {
		p.Kind, links.Trail, links.Others = r.b.Name, trailTo(r.b), benchmarkLinks(r.b)
	}
	return r.respond(status, func(w io.Writer) error { return links.Panel(w, p) })
}

func (r request) redirect(url string) error {
	http.Redirect(r.w, r.Request, url, http.StatusSeeOther)
	return nil
}

// patience is how long a page waits for scoring before it says that it is waiting.
// Most files are scored sooner, so the reader goes straight to the result.
const patience = 1500 * time.Millisecond

// await calls try until it no longer says that the work is unfinished, or until
// patience runs out.
func await(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(patience)
	for {
		if err := try(); !isWaiting(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(patience / 15):
		}
	}
}

func noBenchmark(b bucket.Benchmark) error {
	return problem.Errorf(problem.NotFound, "there is no benchmark %q; the front page lists them", b.Task+"/"+b.Name)
}

func submissionOf(b bucket.Benchmark, system string) (bucket.Submission, error) {
	s, ok := b.Submission(system)
	if !ok {
		return s, problem.Errorf(problem.NotFound, "%q is not the name of a system; the leaderboard lists them", system)
	}
	return s, nil
}
