package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// verdict says in words whether a lead is real. It stands first on a page.
type verdict struct{ Headline, Reason string }

// What a paired test can say of a system against the baseline.
const (
	better    = "better"
	worse     = "worse"
	tooClose  = "too close to call"
	tooFew    = "too few to test"
	notTested = "not tested"
)

func isTested(s eval.Score) bool { return s.Delta != nil && s.PValue != nil }

func verdictText(s eval.Score) string {
	switch {
	case !isTested(s):
		return notTested
	case s.TooFew:
		return tooFew
	case *s.PValue >= eval.Significance:
		return tooClose
	case *s.Delta > 0 == s.HigherIsBetter:
		return better
	}
	return worse
}

// TooFewReason explains why no test of a benchmark could be significant.
func TooFewReason(e eval.Extent) string {
	reason := "there are too few segments to test"
	if e.ResampledBy != "" && e.ResampledBy != eval.BySegment {
		reason = "there are too few units to test, " + resamplingText(e.Resampling)
	}
	return reason + "; a paired test needs at least 6 that are independent"
}

// bestSentence names a comparison's best system, and those that are tied with it.
func bestSentence(c *eval.Comparison) string {
	if c.Best == "" {
		return ""
	}
	shown := func(name string) string { return leftToRight(safeName(name)) }
	sentence := fmt.Sprintf("%s is best by %s", shown(c.Best), safeName(c.Primary))
	switch {
	case c.TooFew:
		return sentence + ", but " + TooFewReason(c.Extent) + "."
	case c.TiedWithBest != nil:
		return sentence + ". Tied with it: " + strings.Join(shownOf(c.TiedWithBest, 0, shown), ", ") + "."
	}
	return sentence + ", and no other system is tied with it."
}

func leaderboardVerdict(l *eval.Leaderboard) verdict {
	spec, ranked := l.Metric, rankedOnly(l.Systems)
	if len(ranked) == 0 {
		return verdict{}
	}
	best := ranked[0]
	name := leftToRight(safeName(best.System))
	if len(ranked) == 1 {
		return verdict{Headline: name + " is the only ranked system."}
	}
	if best.TooFew {
		return verdict{name + " has the best score, but the systems cannot be ranked.", "No lead could be shown to be real: " + TooFewReason(l.Extent) + "."}
	}
	var tied []string
	for _, s := range ranked[1:] {
		if *s.Rank == *best.Rank {
			tied = append(tied, leftToRight(safeName(s.System)))
		}
	}
	second := ranked[1]
	gap, measure := "", safeName(spec)
	if len(l.Parts) > 0 {
		measure = "mean " + measure
	}
	if a, b := best.Scores.Find(spec), second.Scores.Find(spec); a != nil && b != nil && a.Value != nil && b.Value != nil && second.PValue != nil {
		gap = fmt.Sprintf("%s is %s points of %s ahead of %s%s", name, percent(math.Abs(*a.Value-*b.Value)), measure,
			leftToRight(safeName(second.System)), chanceText(*second.PValue))
	}
	if tied == nil {
		return verdict{name + " leads, and the lead is real.", gap}
	}
	return verdict{"There is no clear leader: " + joinNames(append([]string{name}, tied...)) + " share the first rank.", gap}
}

// chanceText ends a sentence about a gap with what its p-value means.
func chanceText(p float64) string {
	if p < eval.Significance {
		return fmt.Sprintf(". A paired test finds that chance is unlikely to give such a gap (p = %s).", pText(p))
	}
	return fmt.Sprintf(". A paired test finds that chance alone could give such a gap (p = %s).", pText(p))
}

// comparisonVerdict judges the first two systems by the primary score, or else by the
// first one that could be tested.
func comparisonVerdict(c *eval.Comparison) verdict {
	names := [2]string{safeName(c.Systems[0].System), safeName(c.Systems[1].System)}
	tested := slices.DeleteFunc(slices.Clone(c.Systems[1].Scores.Lead(c.Primary)), func(s eval.Score) bool { return !isTested(s) })
	if len(tested) == 0 {
		return verdict{Headline: "The two systems have no overall score that can be tested."}
	}
	leaderOf := func(d eval.Score) int {
		if *d.Delta > 0 == d.HigherIsBetter {
			return 1
		}
		return 0
	}
	d := tested[0]
	leader := leftToRight(names[leaderOf(d)])
	v := verdict{
		Headline: fmt.Sprintf("%s is better by %s, and the lead is real.", leader, safeName(d.Spec)),
		Reason:   fmt.Sprintf("%s is %s points ahead%s", leader, percent(math.Abs(*d.Delta)), chanceText(*d.PValue)),
	}
	isReal := *d.PValue < eval.Significance
	if !isReal {
		v.Headline = fmt.Sprintf("Neither system is clearly better by %s.", safeName(d.Spec))
	}
	if d.TooFew {
		v.Headline = "The two systems cannot be told apart: " + TooFewReason(c.Extent) + "."
		v.Reason = fmt.Sprintf("%s is %s points of %s ahead.", leader, percent(math.Abs(*d.Delta)), safeName(d.Spec))
	}
	if *d.Delta == 0 {
		v.Reason = "They have the same score."
	}
	// Name the metrics that tell another story.
	var favour [2][]string
	for _, other := range tested[1:] {
		if *other.PValue < eval.Significance && (!isReal || leaderOf(other) != leaderOf(d)) {
			favour[leaderOf(other)] = append(favour[leaderOf(other)], safeName(other.Spec))
		}
	}
	for i, specs := range favour {
		if specs != nil {
			v.Reason += fmt.Sprintf(" By %s, however, %s is clearly better.", joinNames(specs), leftToRight(names[i]))
		}
	}
	return v
}

// splitWarnings separates the warnings about a benchmark, which need to be said
// only once, from each system's own. The lists are those of the scored systems.
func splitWarnings(lists [][]problem.Warning) (common []problem.Warning, own [][]problem.Warning) {
	systemsWith := map[problem.Warning]int{}
	for _, list := range lists {
		for _, w := range list {
			systemsWith[w]++
		}
	}
	aboutBenchmark := func(w problem.Warning) bool {
		switch w.Code {
		case problem.LanguageInferred, problem.LanguageMismatch, problem.MixedLanguages, problem.UnsupportedLanguage,
			problem.TagsInReferences, problem.Unavailable:
			return true
		case problem.IDsDetected, problem.UndefinedScore, problem.Truncated, problem.UnknownTokens:
			return systemsWith[w] >= len(lists) // these can be about either side
		}
		return false
	}
	own = make([][]problem.Warning, len(lists))
	seen := map[problem.Warning]bool{}
	for i, list := range lists {
		for _, w := range list {
			switch {
			case !aboutBenchmark(w):
				own[i] = append(own[i], w)
			case !seen[w]:
				seen[w], common = true, append(common, w)
			}
		}
	}
	return common, own
}
