package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Significance is the p-value below which two systems are told apart.
const Significance = 0.05

// Entry is a system to rank.
type Entry struct {
	System string
	// Result is nil while the system waits for a current one.
	Result *Result
	// Rows fetches the result's rows; those of its [Result.FirstSpec] are enough.
	// It is called at most once, and only two systems' rows are kept at a time.
	// Rows that are not the result's list the system as waiting: it is being replaced.
	Rows func() ([]Column, error)
}

// Leaderboard lists a benchmark's systems: the ranked ones, best first, and
// then the others by name.
type Leaderboard struct {
	Format    int    `json:"format"`
	Task      string `json:"task"`
	Benchmark string `json:"benchmark"`
	// Metric is the spec that ranks. It is empty until some system has a score.
	Metric string `json:"metric"`
	// Language, Segments and ReferenceCount are those of the ranked systems.
	Language       string     `json:"language,omitempty"`
	Segments       int        `json:"segments,omitempty"`
	ReferenceCount int        `json:"reference_count,omitempty"`
	Systems        []Standing `json:"systems"`
}

// Standing is one line of a [Leaderboard].
type Standing struct {
	System string `json:"system"`
	// Rank is nil for a system that is not ranked. Systems that cannot be told
	// apart share one, and the next counts them all: 1, 1, 3.
	Rank   *int   `json:"rank"`
	Status Status `json:"status"`
	Scores Scores `json:"scores"`
	// PValue tests a ranked system against the last leader above it, so it is
	// under [Significance] for a new leader, and nil for the first.
	PValue *float64 `json:"p_value,omitempty"`
	// Error says why a system failed.
	Error *problem.Error `json:"error,omitempty"`
	// Note says why a result has no rank, where no error does.
	Note     string            `json:"note,omitempty"`
	Warnings []problem.Warning `json:"warnings"`
}

// JSON returns the leaderboard as it is stored.
func (l *Leaderboard) JSON() []byte { return document(l) }

// FirstSpec returns the spec that ranks this result, which may still be
// pending, or "" if the input was refused.
func (r *Result) FirstSpec() string {
	if in := r.Inputs; in != nil && in.Settings.Recipe == "" && len(in.Settings.Metrics) > 0 {
		return in.Settings.Metrics[0]
	}
	if len(r.Scores) > 0 {
		return r.Scores[0].Spec
	}
	return ""
}

// Rank orders systems by the benchmark's first metric. Going down the list, a
// system takes the rank of its group's leader unless a paired test tells the
// two apart; then it leads the next group. Any result that has the metric is
// ranked, even one that is running or failed on another. The order of entries does not matter.
func Rank(ctx context.Context, task, benchmark string, entries []Entry) (*Leaderboard, error) {
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int { return cmp.Compare(a.System, b.System) })
	board := &Leaderboard{Format: Format, Task: task, Benchmark: benchmark, Systems: []Standing{}}
	board.Metric = commonest(entries, func(r *Result) (string, bool) { return r.FirstSpec(), r.FirstSpec() != "" })
	field, others := board.admit(entries)
	stale, err := board.place(ctx, field)
	if err != nil {
		return nil, err
	}
	others = append(others, stale...)
	slices.SortStableFunc(others, func(a, b Standing) int { return cmp.Compare(a.System, b.System) })
	board.Systems = append(board.Systems, others...)
	return board, nil
}

// footing is what two results must share to be ranked together.
type footing struct {
	signature string
	segments  int
}

// admit parts the entries that can be ranked, best first, from the others.
// Should results differ in their footing, the commonest is ranked.
func (l *Leaderboard) admit(entries []Entry) (field []Entry, others []Standing) {
	footingOf := func(r *Result) (footing, bool) {
		score := r.Scores.Find(l.Metric)
		if score == nil || score.Value == nil {
			return footing{}, false
		}
		return footing{score.Signature, r.Segments}, true
	}
	common := commonest(entries, footingOf)
	for _, e := range entries {
		s := standingOf(e)
		if e.Result == nil {
			others = append(others, s)
			continue
		}
		switch own, ok := footingOf(e.Result); {
		case !ok && s.Status == Failed: // its error says why
		case !ok:
			s.Note = fmt.Sprintf("it has no %s score", l.Metric)
		case own != common:
			s.Note = fmt.Sprintf("it was scored as %s on %d segments, and the ranked systems as %s on %d",
				own.signature, own.segments, common.signature, common.segments)
		default:
			field = append(field, e)
			continue
		}
		others = append(others, s)
	}
	slices.SortStableFunc(field, func(a, b Entry) int {
		x, y := a.Result.Scores.Find(l.Metric), b.Result.Scores.Find(l.Metric)
		if x.HigherIsBetter {
			x, y = y, x
		}
		return cmp.Compare(*x.Value, *y.Value)
	})
	return field, others
}

// place ranks the field, and returns those whose rows are not their result's.
func (l *Leaderboard) place(ctx context.Context, field []Entry) (stale []Standing, err error) {
	var leader *Column
	var rank int
	for _, e := range field {
		columns, err := e.Rows()
		if err != nil {
			return nil, fmt.Errorf("rows of %s: %w", e.System, err)
		}
		column, err := columnOf(e.Result, columns, l.Metric)
		if err != nil {
			stale = append(stale, standingOf(Entry{System: e.System}))
			continue
		}
		s := standingOf(e)
		if leader != nil {
			p, err := pValue(ctx, leader.Metric.Value, leader.Rows, column.Rows)
			if err != nil {
				return nil, err
			}
			s.PValue = &p
		}
		if leader == nil || *s.PValue < Significance {
			leader, rank = column, len(l.Systems)+1
		}
		s.Rank = new(rank)
		l.Systems = append(l.Systems, s)
		l.Language, l.Segments, l.ReferenceCount = e.Result.Language, e.Result.Segments, e.Result.ReferenceCount
	}
	return stale, nil
}

func standingOf(e Entry) Standing {
	r := e.Result
	if r == nil {
		return Standing{System: e.System, Status: Waiting, Warnings: []problem.Warning{}}
	}
	return Standing{System: e.System, Status: r.Status, Scores: r.Scores, Error: r.Error, Warnings: r.Warnings}
}

// commonest returns the key that most results have; of several, the first to get there.
func commonest[K comparable](entries []Entry, key func(*Result) (K, bool)) K {
	var best K
	counts, most := map[K]int{}, 0
	for _, e := range entries {
		if e.Result == nil {
			continue
		}
		if k, ok := key(e.Result); ok {
			if counts[k]++; counts[k] > most {
				best, most = k, counts[k]
			}
		}
	}
	return best
}
