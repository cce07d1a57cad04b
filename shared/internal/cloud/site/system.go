package site

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// segmentsPath follows the path of a report or a comparison, and a row may follow it.
const segmentsPath = "/segments"

// belowBenchmark cuts an escaped path into the system's name, if any, the segmentsPath and the row.
var belowBenchmark = regexp.MustCompile(`^/benchmarks/[^/]+/[^/]+/(?:compare|reports/(.+?))(` + segmentsPath + `(?:/(\d+))?)?$`)

// report shows a system's report, or the pages of its segments.
func (s *site) report(r request) error {
	ctx, path := r.Context(), belowBenchmark.FindStringSubmatch(r.URL.EscapedPath())
	if path == nil {
		return r.redirect(benchmarkURL(r.b))
	}
	name, _ := url.PathUnescape(path[1]) // the server has checked the escapes
	e, err := s.evaluation(ctx, r.b, name)
	if err != nil {
		return err
	}
	links := &render.Site{Trail: trailTo(r.b), Segments: reportURL(r.b, name) + segmentsPath}
	if path[2] != "" {
		links.Trail = append(links.Trail, render.Link{Name: name, URL: reportURL(r.b, name)})
		return s.segments(r, links, path[3], e)
	}
	stored, err := s.Leaderboard(ctx, r.b, problem.Maintainer)
	if err != nil {
		return err
	}
	links.Others = []render.Link{{Name: "Leaderboard", URL: benchmarkURL(r.b)}}
	if len(e.Parts) == 0 {
		links.Others = append(links.Others, benchmarkLinks(r.b)...)
	} else {
		links.Others = append(links.Others, render.Link{Name: "All segments", URL: links.Segments})
		if i := slices.IndexFunc(stored.Board.Systems, func(s eval.Standing) bool { return s.Rank != nil && s.System != name }); i >= 0 {
			rival := stored.Board.Systems[i].System
			links.Others = append(links.Others, render.Link{Name: "Compare with " + rival, URL: comparisonURL(r.b) + "?" + pairOf(rival, name).Encode()})
		}
	}
	links.Others = append(links.Others, render.Link{Name: "JSON", URL: benchmarkURL(r.b) + "/results/" + escapePath(name)})
	return r.respond(http.StatusOK, func(w io.Writer) error { return links.Report(w, e, r.FormValue("metric")) })
}

// compare shows the comparison of the systems that the query names, or the pages of their segments.
func (s *site) compare(r request) error {
	ctx, path := r.Context(), belowBenchmark.FindStringSubmatch(r.URL.EscapedPath())
	names := []string{r.FormValue("baseline"), r.FormValue("system")}
	links := &render.Site{Trail: trailTo(r.b), Segments: comparisonURL(r.b) + segmentsPath, Keep: pairOf(names[0], names[1])}
	self := comparisonURL(r.b) + "?" + links.Keep.Encode()
	if path == nil {
		return r.redirect(self)
	}
	var systems []*eval.Evaluation
	var reports []render.Link
	for i, name := range names {
		links.Compared[i] = reportURL(r.b, name) + segmentsPath
		e, err := s.evaluation(ctx, r.b, name)
		if err != nil {
			return err
		}
		if len(e.Parts) == 0 {
			return problem.Errorf(problem.NotFound, "%q could not be scored; its report says why", name)
		}
		systems, reports = append(systems, e), append(reports, render.Link{Name: "Report of " + name, URL: reportURL(r.b, name)})
	}
	if path[2] != "" {
		links.Trail = append(links.Trail, render.Link{Name: "Comparison", URL: self})
		return s.segments(r, links, path[3], systems...)
	}
	links.Others = append([]render.Link{{Name: "Leaderboard", URL: benchmarkURL(r.b)}, {Name: "All segments", URL: links.Segments + "?" + links.Keep.Encode()}}, reports...)
	return r.respond(http.StatusOK, func(w io.Writer) error {
		return links.Comparison(ctx, w, systems[0], systems[1], r.FormValue("metric"))
	})
}

// segments shows one row, or with no row the list.
func (s *site) segments(r request, links *render.Site, row string, systems ...*eval.Evaluation) error {
	ctx, query := r.Context(), analysis.ParseQuery(r.URL.Query())
	if row == "" {
		page, _ := strconv.Atoi(r.FormValue("page")) // any other value gives the first page
		return r.respond(http.StatusOK, func(w io.Writer) error { return links.List(ctx, w, systems, query, page) })
	}
	links.Trail = append(links.Trail, render.Link{Name: "Segments", URL: links.Segments + "?" + links.Keep.Encode()})
	n, _ := strconv.Atoi(row) // a number that is too large is no row either
	others, err := s.outputs(ctx, r.b, query, n)
	if err != nil {
		return err
	}
	return r.respond(http.StatusOK, func(w io.Writer) error { return links.Segment(ctx, w, systems, query, n, others) })
}

// outputs returns what each system with scores wrote for a row, in the leaderboard's order.
func (s *site) outputs(ctx context.Context, b bucket.Benchmark, q analysis.Query, row int) ([]render.Output, error) {
	stored, err := s.Leaderboard(ctx, b, problem.Maintainer)
	if err != nil {
		return nil, err
	}
	all := make([]render.Output, len(stored.Board.Systems))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, system := range stored.Board.Systems {
		if len(system.Scores)+len(system.Parts) == 0 {
			continue
		}
		group.Go(func() error {
			file, _ := b.Submission(system.System)
			parts, err := s.texts(ctx, file)
			// Without parts, a system that has just been deleted or replaced is left out.
			if err != nil && problem.As(err) == nil && !isWaiting(err) {
				return err
			}
			for _, part := range parts {
				if part.Name == q.Part && row >= 1 && row <= len(part.Corpus.Segments) {
					all[i].Name, all[i].Segment = system.System, part.Corpus.Segments[row-1]
					all[i].URL = reportURL(b, system.System) + segmentsPath + "/" + strconv.Itoa(row) + "?" + analysis.Query{Part: q.Part, Metric: q.Metric}.Values().Encode()
				}
			}
			return nil
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(all, func(o render.Output) bool { return o.Name == "" }), err
}

// texts returns a system's parts with their segments, but not measured.
func (s *site) texts(ctx context.Context, file bucket.Submission) ([]*eval.Part, error) {
	stored, err := s.Result(ctx, file, problem.Maintainer)
	if err != nil {
		return nil, err
	}
	return s.cache.get(file.PredictionsKey(), stored.Version, func() (parts []*eval.Part, err error) {
		system, err := s.Texts(ctx, file)
		for _, part := range system.Parts {
			if part.Corpus != nil {
				parts = append(parts, &eval.Part{Name: part.Name, Corpus: part.Corpus})
			}
		}
		return parts, err
	})
}

// evaluation returns a system's current result with its text. A result that has no scores has no parts.
func (s *site) evaluation(ctx context.Context, b bucket.Benchmark, system string) (*eval.Evaluation, error) {
	file, err := submissionOf(b, system)
	if err != nil {
		return nil, err
	}
	e := &eval.Evaluation{}
	return e, await(ctx, func() error {
		stored, err := s.Result(ctx, file, problem.Maintainer)
		if e.Result = stored.Result; err != nil || e.Result.Segments == 0 {
			return err
		}
		e.Parts, err = s.cache.get(file.RowsKey(), stored.Version, func() ([]*eval.Part, error) {
			read, err := s.EvaluationWithText(ctx, file)
			if err != nil {
				return nil, err
			}
			return read.Parts, nil
		})
		for _, part := range e.Parts {
			e.Columns = append(e.Columns, part.Columns...)
		}
		return err
	})
}
