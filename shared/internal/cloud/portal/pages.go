package portal

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

//go:embed templates/*.html
var templateFiles embed.FS

//go:embed templates/portal.js
var scriptFile string

// script has no carriage returns, because a browser drops them before it checks the hash.
func script() string { return strings.ReplaceAll(scriptFile, "\r", "") }

// policy allows the one script, and nothing from any other place.
var policy = sync.OnceValue(func() string {
	hash := sha256.Sum256([]byte(script()))
	return "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) +
		"'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
})

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":          func() template.CSS { return template.CSS(render.StyleSheet()) },
		"script":         func() template.JS { return template.JS(script()) },
		"version":        func() string { return eval.Version },
		"printable":      render.Printable,
		"percent":        render.Percent,
		"escape":         service.Escape,
		"benchmarkURL":   benchmarkURL,
		"leaderboardURL": leaderboardURL,
		"when": func(t time.Time) string {
			return strings.Replace(t.Format("2006-01-02 15:04 UTC-07:00"), "+00:00", "", 1)
		},
	}).ParseFS(templateFiles, "templates/*.html"))
})

func benchmarkURL(b bucket.Benchmark) string {
	return "/benchmarks/" + service.Escape(b.Task) + "/" + service.Escape(b.Name)
}

func leaderboardURL(b bucket.Benchmark) string {
	return "/leaderboards" + strings.TrimPrefix(benchmarkURL(b), "/benchmarks")
}

// show answers with one of the portal's own pages.
func (v *visit) show(status int, page string, content any) error {
	return v.send(status, bucket.HTML, func(w io.Writer) error {
		return templates().ExecuteTemplate(w, page, map[string]any{"Team": v.member.Name, "Page": content})
	})
}

// send answers with what write gives. If that fails, it sends nothing.
func (v *visit) send(status int, contentType string, write func(io.Writer) error) error {
	var body bytes.Buffer
	if err := write(&body); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", contentType)
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // it fails only if the reader has left
	return nil
}

func (p *portal) front(v *visit) error {
	if v.member.Name == "" {
		return v.show(http.StatusOK, "sign-in.html", nil)
	}
	benchmarks, err := v.member.Benchmarks(v.Context())
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, "front.html", benchmarks)
}

func (p *portal) benchmark(v *visit) error { return v.showBenchmark(nil) }

// showBenchmark shows where the team stands, and why its last form was refused, if it was.
func (v *visit) showBenchmark(refused *problem.Error) error {
	standing, err := v.member.Status(v.Context(), v.benchmark())
	if err != nil {
		return err
	}
	status := http.StatusOK
	if refused != nil {
		status = api.StatusOf(refused)
	}
	return v.show(status, "benchmark.html", benchmarkPage{v.benchmark(), standing, standing.Rules.Shown(), refused, time.Now()})
}

type benchmarkPage struct {
	bucket.Benchmark
	*contest.Status
	Limits  *eval.Rules
	Refused *problem.Error
	now     time.Time
}

// Closed reports whether the deadline has passed.
func (p benchmarkPage) Closed() bool {
	return !p.Limits.Closes.IsZero() && p.now.After(p.Limits.Closes)
}

// TimeLeft is rounded down, so that it never promises more than there is.
func (p benchmarkPage) TimeLeft() string {
	minutes := int(p.Limits.Closes.Sub(p.now).Minutes())
	if minutes >= 24*60 {
		return fmt.Sprintf("%d d %d h", minutes/(24*60), minutes/60%24)
	}
	return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
}

// Waiting reports whether the page should load again by itself. It must not take a refusal away.
func (p benchmarkPage) Waiting() bool {
	for _, file := range p.Files {
		if file.Status == eval.Waiting || file.Status == eval.Running {
			return p.Refused == nil
		}
	}
	return false
}

// FailedCheck reports whether the file was refused for what it holds.
func (p benchmarkPage) FailedCheck() bool {
	return p.Refused != nil && slices.Contains([]problem.Code{problem.SegmentMismatch, problem.BadFormat, problem.DuplicateID, problem.BadSettings}, p.Refused.Code)
}

// Accepted reports whether a file has been scored, and so can be the primary one.
func (benchmarkPage) Accepted(f contest.File) bool {
	return f.Result != nil && contest.MayBePrimary(f.Result)
}

// Lead is the score that ranks a file, or nil.
func (benchmarkPage) Lead(f contest.File) *eval.Score {
	if f.Result == nil {
		return nil
	}
	return f.Result.Scores.Find(f.Result.Primary)
}

// Pieces tells the script how to cut a large file.
func (benchmarkPage) Pieces() map[string]any {
	return map[string]any{"Bytes": service.PieceBytes, "Most": service.MaxPieces, "TooLarge": service.ErrTooLarge.Message}
}

func (p *portal) result(v *visit) error {
	b := v.benchmark()
	result, err := v.member.Result(v.Context(), b, v.PathValue("file"))
	if errors.Is(err, contest.ErrWaiting) {
		return v.redirect(benchmarkURL(b)) // which says so, and waits
	}
	if err != nil {
		return err
	}
	site := &render.Site{Trail: trail(b)}
	return v.send(http.StatusOK, bucket.HTML, func(w io.Writer) error { return site.Report(w, &eval.Evaluation{Result: result}, "") })
}

func trail(b bucket.Benchmark) []render.Link {
	return []render.Link{{Name: "Benchmarks", URL: "/"}, {Name: b.Name, URL: benchmarkURL(b)}}
}

// leaderboard shows a leaderboard as a page, or as a table if .csv follows its name.
func (p *portal) leaderboard(v *visit) error {
	b := v.benchmark()
	board, err := v.member.Leaderboard(v.Context(), b)
	if name, isTable := strings.CutSuffix(b.Name, ".csv"); isTable && errors.Is(err, service.ErrNoLeaderboard) {
		if board, err = v.member.Leaderboard(v.Context(), bucket.Benchmark{Task: b.Task, Name: name}); err == nil {
			v.w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": b.Name}))
			return v.send(http.StatusOK, bucket.CSV, func(w io.Writer) error { return render.ExportLeaderboard(w, render.CSV, board) })
		}
	}
	if err != nil {
		return err
	}
	if board.Scoring > 0 {
		v.w.Header().Set("Refresh", "10")
	}
	site := &render.Site{Others: []render.Link{{Name: "CSV", URL: leaderboardURL(b) + ".csv"}}}
	if v.member.MayUse(b) {
		site.Trail = trail(b)
	}
	return v.send(http.StatusOK, bucket.HTML, func(w io.Writer) error { return site.Leaderboard(w, board) })
}
