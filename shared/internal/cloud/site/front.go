package site

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/task"
)

// front lists the benchmarks, and every upload that cannot be used.
func (s *site) front(r request) error {
	ctx := r.Context()
	var uploads []bucket.Object
	for _, top := range uploadFolders {
		objects, err := s.Bucket.ListDeep(ctx, top)
		if err != nil {
			return err
		}
		uploads = append(uploads, objects...)
	}
	if len(uploads) == 0 {
		p := newBenchmarkPanel()
		p.Message = "There is no benchmark yet. To begin, upload a file of references: the right answers, one on each line. " +
			"Then upload a file of predictions for each system. Tula scores each file as it arrives, and ranks the systems."
		return r.panel(http.StatusOK, p)
	}
	benchmarks, problems := sortUploads(uploads)
	var rows []render.Benchmark
	for _, b := range benchmarks {
		row, err := s.describe(ctx, b)
		if err != nil {
			return err
		}
		if row.Behind {
			r.refresh(row.Leaderboard.Systems...)
		}
		rows, problems = append(rows, row), append(problems, problemsOf(b, row)...)
	}
	links := &render.Site{Others: frontLinks}
	return r.respond(http.StatusOK, func(w io.Writer) error { return links.Front(w, rows, problems) })
}

var rightPlace = map[string]string{
	bucket.References:  "references/<task>/<benchmark>/<file>",
	bucket.Predictions: "predictions/<task>/<benchmark>/<file>, or a system's whole folder under outputs/<task>/<benchmark>/",
	bucket.Outputs:     "outputs/<task>/<benchmark>/<system>/<file>",
}

// sortUploads returns the benchmarks that the keys belong to, and the keys that belong to none.
func sortUploads(uploads []bucket.Object) (benchmarks []bucket.Benchmark, misplaced []render.Problem) {
	found := map[bucket.Benchmark]bool{}
	for _, upload := range uploads {
		b, _, isReference := bucket.Cut(bucket.References, upload.Key)
		system, isSystem := systemOf(upload.Key)
		switch top, _, _ := strings.Cut(upload.Key, "/"); {
		case isReference:
			found[b] = true
		case isSystem:
			found[system.Benchmark] = true
		default:
			misplaced = append(misplaced, render.Problem{Link: render.Link{Name: upload.Key}, Error: problem.Errorf(problem.BadKey,
				"this is not where %s go; upload the file as %s, where <task> is one of %s", top, rightPlace[top+"/"], strings.Join(task.All(), ", "))})
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b bucket.Benchmark) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Name, b.Name))
	}), misplaced
}

// problemsOf lists what a maintainer may want to mend. A file that the rules refused is
// not among it, and neither is a system that failed only because the benchmark cannot be used.
func problemsOf(b bucket.Benchmark, page render.Benchmark) (problems []render.Problem) {
	if page.Error != nil {
		return []render.Problem{{Link: render.Link{Name: b.Folder(bucket.References), URL: benchmarkURL(b)}, Error: page.Error}}
	}
	byRule := []problem.Code{problem.Closed, problem.NotOpen, problem.TooManySubmissions}
	for _, s := range page.Leaderboard.Systems {
		if s.Error != nil && !page.Behind && !slices.Contains(byRule, s.Error.Code) {
			link := render.Link{Name: b.Folder(bucket.Predictions) + s.System, URL: reportURL(b, s.System)}
			problems = append(problems, render.Problem{Link: link, Error: problem.Errorf(s.Error.Code, "%s Its report says more.", s.Error.Code.Sentence())})
		}
	}
	return problems
}
