package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/stats"
)

// Entry is a system to rank.
type Entry struct {
	System    string
	Team      string
	Submitted time.Time
	// Primary marks the file that stands for its team. See [Ranking.PrimaryOnly].
	Primary bool
	// Result is nil while the system waits for a current one.
	Result *Result
	// Rows fetches the result's rows. Those of the spec that ranks are enough. It is
	// called only if a test needs them. If they are not the result's, the result is
	// being replaced, and the system is listed as waiting.
	Rows func() ([]Column, error)
}

// Ranking says how to make a leaderboard.
type Ranking struct {
	Task, Benchmark string
	// Metric is the spec that ranks. If it is empty, the results' primary does.
	Metric string
	Rules  *Rules
	// PrimaryOnly ranks only each team's primary file, and the systems in no team.
	PrimaryOnly bool
	// Previous, if not nil, is an earlier leaderboard whose tests may be used again.
	Previous *Leaderboard
}

// Rank ranks systems by their primary score.
func Rank(ctx context.Context, task, benchmark string, entries []Entry) (*Leaderboard, error) {
	return Ranking{Task: task, Benchmark: benchmark}.Rank(ctx, entries)
}

// RankBy ranks evaluations by one spec, or by their primary if spec is empty.
func RankBy(ctx context.Context, spec string, evaluations ...*Evaluation) (*Leaderboard, error) {
	entries := make([]Entry, len(evaluations))
	for i, e := range evaluations {
		entries[i] = Entry{System: e.Result.System, Result: e.Result, Rows: func() ([]Column, error) { return e.Columns, nil }}
	}
	first := evaluations[0].Result
	return Ranking{Task: first.Task, Benchmark: first.Benchmark, Metric: spec}.Rank(ctx, entries)
}

// Rank ranks the systems overall, in each part and in each named mean. Any result
// that has the score is ranked, even one that is running or has failed on another.
// The order of the entries does not matter.
func (r Ranking) Rank(ctx context.Context, entries []Entry) (*Leaderboard, error) {
	entries = slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int { return cmp.Compare(a.System, b.System) })
	if usual := commonest(entries, func(r *Result) string { return r.Primary }); r.Metric == "" && usual != nil {
		r.Metric = usual.Primary
	}
	tests := newTester(entries, r.Metric, r.Previous)
	for {
		k := &ranker{entries: entries, tests: tests, board: r.unranked(entries)}
		err := k.rankAll(ctx)
		if stale, ok := errors.AsType[staleRows](err); ok {
			entries[stale.entry].Result = nil
			clear(tests.used)
			continue
		}
		if len(tests.used) > 0 {
			k.board.Tests = tests.used
		}
		return k.board, err
	}
}

// unranked returns a leaderboard that lists the entries in their order, with no ranks.
func (r Ranking) unranked(entries []Entry) *Leaderboard {
	board := &Leaderboard{Format: Format, Version: Version, Task: r.Task, Benchmark: r.Benchmark, Rules: r.Rules, Metric: r.Metric, Systems: []Standing{}}
	teams := slices.ContainsFunc(entries, func(e Entry) bool { return e.Team != "" })
	for _, e := range entries {
		s := Standing{System: e.System, Team: e.Team, Submitted: e.Submitted.UTC(), Status: Waiting, Warnings: []Notice{}}
		if result := e.Result; result != nil {
			s.take(result)
			for _, name := range slices.Concat(result.PartNames(), result.MissingParts) {
				set(&board.Parts, name, Extent{})
			}
			for name, average := range result.Averages {
				set(&board.Averages, name, average.Parts)
			}
		}
		switch {
		case teams && e.Team == "":
			s.Role = Baseline
		case r.PrimaryOnly && e.Primary:
			s.Role = PrimaryFile
		case r.PrimaryOnly && e.Team != "" && (s.Error == nil || s.Scores != nil):
			s.Role = Contrastive
		}
		if s.Status == Waiting || s.Status == Running {
			board.Scoring++
		}
		board.Systems = append(board.Systems, s)
	}
	return board
}

// take copies from a result what everyone may read.
func (s *Standing) take(r *Result) {
	s.Status, s.Scores, s.Checks, s.MissingParts = r.Status, r.Scores, r.Checks, r.MissingParts
	if r.Error != nil {
		s.Error = new(NoticeOf(r.Error.Code))
	}
	for _, w := range r.Warnings {
		if notice := NoticeOf(w.Code); !slices.Contains(s.Warnings, notice) {
			s.Warnings = append(s.Warnings, notice)
		}
	}
}

func set[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// ranker fills in a leaderboard whose systems are in the order of the entries.
type ranker struct {
	entries []Entry
	tests   *tester
	board   *Leaderboard
}

func (k *ranker) rankAll(ctx context.Context) error {
	board := k.board
	overall, usual := k.sorted(scope{})
	if usual != nil {
		board.Extent = usual.Extent
	}
	listed := slices.Clone(overall)
	for i := range k.entries {
		if !slices.Contains(overall, i) {
			listed = append(listed, i)
			board.Systems[i].Note = k.whyUnranked(i, usual)
		}
	}
	best := k.bestOfTeams(listed, overall)
	for i := range best {
		board.Systems[i].AmongBest = &Place{}
	}
	scopes := []scope{{}}
	for _, name := range slices.Sorted(maps.Keys(board.Parts)) {
		scopes = append(scopes, scope{part: name})
	}
	for _, name := range slices.Sorted(maps.Keys(board.Averages)) {
		scopes = append(scopes, scope{average: name})
	}
	for _, s := range scopes {
		if err := k.rankIn(ctx, s, best); err != nil {
			return err
		}
	}
	unsorted := slices.Clone(board.Systems)
	for line, i := range listed {
		board.Systems[line] = unsorted[i]
	}
	return nil
}

// rankIn ranks the systems in one scope twice: all of them, and only the teams' best.
func (k *ranker) rankIn(ctx context.Context, s scope, best map[int]bool) error {
	ranked, usual := k.sorted(s)
	if usual != nil && s.part != "" {
		k.board.Parts[s.part] = usual.Parts[s.part].Extent
	}
	all, err := k.places(ctx, s, ranked)
	if err != nil {
		return err
	}
	amongBest, err := k.places(ctx, s, slices.DeleteFunc(slices.Clone(ranked), func(i int) bool { return !best[i] }))
	if err != nil {
		return err
	}
	for _, i := range ranked {
		standing, score := &k.board.Systems[i], *s.score(k.entries[i].Result, k.board.Metric)
		score.Details = nil
		switch placing := (Placing{*all[i], Scores{score}, amongBest[i]}); {
		case s.part != "":
			set(&standing.Parts, s.part, placing)
		case s.average != "":
			set(&standing.Averages, s.average, placing)
		default:
			standing.Place, standing.AmongBest = placing.Place, placing.AmongBest
		}
	}
	return nil
}

// places tests sorted entries, and returns the place of each.
func (k *ranker) places(ctx context.Context, s scope, entries []int) (map[int]*Place, error) {
	places, err := stats.Rank(len(entries), func(leader, system int) (float64, error) {
		return k.tests.pValue(ctx, s, entries[leader], entries[system])
	})
	byEntry := map[int]*Place{}
	for i, place := range places {
		byEntry[entries[i]] = &Place{Rank: new(place.Rank), PValue: place.PValue, TooFew: s.tooFew(k.entries[entries[i]].Result)}
	}
	return byEntry, err
}

// sorted returns the entries that can be ranked in a scope, best first, and one of
// their results. If results differ in signature or segments, the commonest kind is ranked.
func (k *ranker) sorted(s scope) (ranked []int, usual *Result) {
	spec := k.board.Metric
	scored := func(r *Result) bool { return r != nil && s.score(r, spec).defined() }
	usual = commonest(k.entries, func(r *Result) (kind string) {
		if !scored(r) {
			return ""
		}
		for _, name := range s.parts(r) {
			kind += fmt.Sprintln(name, r.Parts[name].Segments, r.Parts[name].unitCount(), r.Parts[name].signature(spec))
		}
		return kind
	})
	for i, e := range k.entries {
		if scored(e.Result) && k.board.Systems[i].Role != Contrastive && s.checkPaired(e.Result, usual, spec) == nil {
			ranked = append(ranked, i)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int {
		return BestFirst(s.score(k.entries[a].Result, spec), s.score(k.entries[b].Result, spec))
	})
	return ranked, usual
}

func (k *ranker) whyUnranked(entry int, usual *Result) string {
	switch r := k.entries[entry].Result; {
	case r == nil:
		return ""
	case k.board.Systems[entry].Role == Contrastive:
		return "it is not its team's primary file"
	case r.Scores.Find(k.board.Metric).defined():
		return scope{}.checkPaired(r, usual, k.board.Metric).Error()
	case r.Error != nil:
		return ""
	case r.MissingParts != nil:
		return fmt.Sprintf("it lacks %d of the %d parts, so it is ranked only in the parts that it has", len(r.MissingParts), len(r.MissingParts)+len(r.Parts))
	}
	return fmt.Sprintf("it has no %s score", k.board.Metric)
}

// bestOfTeams picks each team's best entry, and all the entries that are in no
// team. A team with no ranked entry is shown by the one that has the most scored
// segments. listed holds the entries in the leaderboard's order.
func (k *ranker) bestOfTeams(listed, ranked []int) map[int]bool {
	if !k.board.HasTeams() {
		return nil
	}
	segments := func(i int) int {
		if r := k.entries[i].Result; r != nil {
			return r.Segments
		}
		return 0
	}
	best, chosen := map[int]bool{}, map[string]int{}
	for _, i := range listed {
		if k.board.Systems[i].Role == Contrastive {
			continue
		}
		team := k.entries[i].Team
		earlier, seen := chosen[team]
		if team != "" && seen {
			if slices.Contains(ranked, earlier) || segments(i) <= segments(earlier) {
				continue
			}
			delete(best, earlier)
		}
		best[i], chosen[team] = true, i
	}
	return best
}

// commonest returns a result of the kind that most entries have, or nil if all
// kinds are "". Of several such kinds it takes the first to reach that count.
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
