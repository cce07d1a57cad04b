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
	if usual := commonest(entries, (*Result).FirstSpec); usual != nil {
		board.Metric = usual.FirstSpec()
	}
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

// admit parts the entries that can be ranked, best first, from the others.
// Should results differ in signature or segments, the commonest kind is ranked.
func (l *Leaderboard) admit(entries []Entry) (field []Entry, others []Standing) {
	scored := func(r *Result) bool {
		score := r.Scores.Find(l.Metric)
		return score != nil && score.Value != nil
	}
	usual := commonest(entries, func(r *Result) string {
		if !scored(r) {
			return ""
		}
		return fmt.Sprint(r.Segments, " ", r.Scores.Find(l.Metric).Signature)
	})
	if usual != nil {
		l.Language, l.Segments, l.ReferenceCount = usual.Language, usual.Segments, usual.ReferenceCount
	}
	for _, e := range entries {
		s := standingOf(e)
		if e.Result != nil && scored(e.Result) {
			err := checkPaired(e.Result, usual, l.Metric)
			if err == nil {
				field = append(field, e)
				continue
			}
			s.Note = err.Error()
		} else if e.Result != nil && s.Error == nil {
			s.Note = fmt.Sprintf("it has no %s score", l.Metric)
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

// commonest returns a result of the kind that most have, or nil if all kinds
// are "". Of several such kinds it takes the first to get there.
func commonest(entries []Entry, kindOf func(*Result) string) *Result {
	var best *Result
	counts, most := map[string]int{}, 0
	for _, e := range entries {
		if e.Result == nil {
			continue
		}
		if kind := kindOf(e.Result); kind != "" {
			if counts[kind]++; counts[kind] > most {
				best, most = e.Result, counts[kind]
			}
		}
	}
	return best
}
