package eval

import (
	"context"
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Comparison sets systems beside a baseline.
type Comparison struct {
	Format    int    `json:"format"`
	Version   string `json:"version"`
	Task      string `json:"task"`
	Benchmark string `json:"benchmark,omitempty"`
	Extent
	// Primary is the spec that decides which system is best.
	Primary string `json:"primary"`
	// Best is empty if no system has that score. TiedWithBest lists the systems that
	// share the first rank with it, and TooFew is set if none could have lost it.
	Best         string   `json:"best,omitempty"`
	TiedWithBest []string `json:"tied_with_best,omitempty"`
	TooFew       bool     `json:"too_few,omitempty"`
	// Systems are in the order given, the baseline first. All have the same specs at the
	// top level. Each score outside the groups is set beside the baseline's.
	Systems []*Result `json:"systems"`
}

// JSON returns the comparison as it is printed.
func (c *Comparison) JSON() []byte { return document(c) }

// Compare tests each system against the first, on the specs that all of them
// have. It reads only results and rows. It refuses systems that were scored on
// other segments or with other settings.
func Compare(ctx context.Context, systems ...*Evaluation) (*Comparison, error) {
	return CompareWatched(ctx, func(_, _ int64) {}, systems...)
}

// CompareWatched is [Compare], and tells progress how many tests are done.
func CompareWatched(ctx context.Context, progress func(done, total int64), systems ...*Evaluation) (*Comparison, error) {
	if len(systems) < 2 {
		return nil, problem.Errorf(problem.BadSettings, "a comparison needs a baseline and at least one more system")
	}
	base, specs := systems[0].Result, sharedSpecs(systems)
	if len(specs) == 0 {
		return nil, problem.Errorf(problem.BadSettings, "the systems have no score in common; compare them when each has its result")
	}
	c := &Comparison{Format: Format, Version: Version, Task: base.Task, Benchmark: base.Benchmark, Extent: base.Extent, Primary: base.Primary}
	for _, system := range systems {
		c.Systems = append(c.Systems, system.Result.toCompare(specs))
	}
	for i, system := range systems[1:] {
		for k, spec := range specs {
			progress(int64(i*len(specs)+k), int64((len(systems)-1)*len(specs)))
			if err := newPairing(systems[0], system, spec).fillIn(ctx, c.Systems[i+1]); err != nil {
				return nil, err
			}
		}
	}
	return c, c.findBest(ctx, systems)
}

func sharedSpecs(systems []*Evaluation) []string {
	var specs []string
	for _, score := range systems[0].Result.Scores {
		if !slices.ContainsFunc(systems, func(e *Evaluation) bool { return e.Result.Scores.Find(score.Spec) == nil }) {
			specs = append(specs, score.Spec)
		}
	}
	return specs
}

// toCompare returns a copy of the result that has scores of its own, for these specs.
func (r *Result) toCompare(specs []string) *Result {
	only := func(all Scores) (kept Scores) {
		for _, spec := range specs {
			if score := all.Find(spec); score != nil {
				kept = append(kept, *score)
				kept[len(kept)-1].Compared = true
			}
		}
		return kept
	}
	copied := r.rewritten(func(o Outcome) Outcome {
		o.Scores = only(o.Scores)
		return o
	})
	copied.Averages = maps.Clone(r.Averages)
	for name, a := range r.Averages {
		copied.Averages[name] = Average{a.Parts, only(a.Scores)}
	}
	return copied
}

// fillIn gives each score in r, a copy of the second system's result, its difference
// from the first system's.
func (p *pairing) fillIn(ctx context.Context, r *Result) error {
	scopes := []scope{{}}
	for _, name := range r.PartNames() {
		scopes = append(scopes, scope{part: name})
	}
	for name := range r.Averages {
		scopes = append(scopes, scope{average: name})
	}
	for _, s := range scopes {
		base, score := s.score(p.a.Result, p.spec), s.score(r, p.spec)
		if !base.defined() || !score.defined() {
			continue
		}
		if err := s.checkPaired(p.a.Result, r, p.spec); err != nil {
			return err
		}
		pValue, err := p.pValue(ctx, s)
		if err != nil {
			return err
		}
		score.Delta, score.PValue, score.TooFew = nullable(*score.Value-*base.Value), &pValue, s.tooFew(r)
	}
	if !r.HasParts() {
		r.Parts[""] = r.Outcome
	}
	return nil
}

// findBest names the systems that a leaderboard would give the first rank.
func (c *Comparison) findBest(ctx context.Context, systems []*Evaluation) error {
	primary := func(e *Evaluation) *Score { return e.Result.Scores.Find(c.Primary) }
	ranked := slices.DeleteFunc(slices.Clone(systems), func(e *Evaluation) bool { return !primary(e).defined() })
	if len(ranked) == 0 {
		return nil
	}
	slices.SortStableFunc(ranked, func(a, b *Evaluation) int { return BestFirst(primary(a), primary(b)) })
	best := ranked[0]
	c.Best, c.TooFew = best.Result.System, scope{}.tooFew(best.Result)
	for _, next := range ranked[1:] {
		if err := (scope{}).checkPaired(best.Result, next.Result, c.Primary); err != nil {
			return err
		}
		if p, err := newPairing(best, next, c.Primary).pValue(ctx, scope{}); err != nil || p < Significance {
			return err
		}
		c.TiedWithBest = append(c.TiedWithBest, next.Result.System)
	}
	return nil
}
