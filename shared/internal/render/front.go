package render

import (
	"cmp"
	"io"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// The most that the front page lists.
const (
	maxBenchmarks = 2000
	maxProblems   = 500
)

// Problem is a file or a benchmark that cannot be used, and the reason.
type Problem struct {
	// Link names the key or the folder.
	Link
	Error *problem.Error
}

// TaskChoices offers the tasks under the names that pages give them.
func TaskChoices() []Choice {
	return shownOf(task.All(), 0, func(t string) Choice { return Choice{taskTitle(t), t} })
}

// Front writes the front page of the site.
func (s *Site) Front(w io.Writer, benchmarks []Benchmark, problems []Problem) error {
	type benchmarkRow struct {
		Link
		Task, Systems, Verdict string
	}
	type problemRow struct {
		Link
		Failure *notice
	}
	return writePage(w, "front.html", func(halved halvings) any {
		return struct {
			header
			Benchmarks shortList[benchmarkRow]
			Problems   shortList[problemRow]
		}{
			header{Kind: "Tula", Title: "Benchmarks", Site: s},
			firstOf(benchmarks, halved.limit(maxBenchmarks), func(b Benchmark) benchmarkRow {
				l := b.Leaderboard
				row := benchmarkRow{Link{l.Benchmark, b.URL}, taskTitle(l.Task), plural(len(l.Systems), "system"), cmp.Or(b.verdict().Headline, "No system is ranked yet.")}
				if b.Behind {
					row.Systems = ""
				}
				return row
			}),
			firstOf(problems, halved.limit(maxProblems), func(p Problem) problemRow { return problemRow{p.Link, errorNotice(p.Error)} }),
		}
	})
}
