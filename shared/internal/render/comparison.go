package render

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// ComparisonPage writes a page that says where each of two systems is better: their
// scores and tests, wins and losses, scores by length, group and part, the words
// that each gets right, and the segments where each leads most. Both evaluations
// need their text. The page quotes references, so it is not for submitters.
func ComparisonPage(ctx context.Context, w io.Writer, baseline, system *eval.Evaluation) error {
	return (*Site)(nil).Comparison(ctx, w, baseline, system, "")
}

// WholeComparisonPage writes a [ComparisonPage] with every segment in full, however large that makes it.
func WholeComparisonPage(ctx context.Context, w io.Writer, baseline, system *eval.Evaluation) error {
	c, err := newComparison(ctx, baseline, system, "", quoter{room: whole, left: analysis.Unlimited})
	if err != nil {
		return err
	}
	return writeUnbounded(w, "comparison.html", c.page(whole))
}

// Comparison writes a [ComparisonPage] on which each count leads to its segments. They
// are judged by the metric with that spec, or else by the primary one.
func (s *Site) Comparison(ctx context.Context, w io.Writer, baseline, system *eval.Evaluation, spec string) error {
	c, err := newComparison(ctx, baseline, system, spec, quoter{site: s, left: analysis.Effort})
	if err != nil {
		return err
	}
	return writePage(w, "comparison.html", func(halved halvings) any { return c.page(halved) })
}

// comparison holds what is slow to compute, as a [report] does.
type comparison struct {
	quoter
	tested            *eval.Comparison
	pairs             []analysis.Pair
	found             *analysis.Comparison
	costliest, widest [2][]leadExample
	ties              []leadExample
}

func newComparison(ctx context.Context, baseline, system *eval.Evaluation, spec string, q quoter) (c comparison, err error) {
	c.quoter = q
	if c.tested, err = eval.Compare(ctx, baseline, system); err != nil {
		return c, err
	}
	if c.pairs, err = analysis.Pairs(baseline, system, spec); err != nil {
		return c, err
	}
	c.found = analysis.Compare(c.pairs)
	leads := func(places []analysis.Place) []leadExample {
		return shownOf(places, 0, func(p analysis.Place) leadExample { return c.lead(c.pairs[p.Part], p.Index) })
	}
	if q.room != whole {
		for side := range c.costliest {
			c.costliest[side], c.widest[side] = leads(c.found.Costliest[side]), leads(c.found.Widest[side])
		}
		return c, nil
	}
	all, err := analysis.Select(ctx, viewsOf(c.pairs), analysis.Query{})
	for _, x := range leads(all.Places) {
		if side := slices.Index(sideLetters[:], x.Winner); side >= 0 {
			c.costliest[side] = append(c.costliest[side], x)
		} else {
			c.ties = append(c.ties, x)
		}
	}
	return c, err
}

func viewsOf(pairs []analysis.Pair) [][]*analysis.View {
	return shownOf(pairs, 0, func(p analysis.Pair) []*analysis.View { return p[:] })
}

// sideLetters stand for the two systems wherever their names would be too long.
var sideLetters = [2]string{"A", "B"}

type comparisonPage struct {
	header
	Verdict verdict
	Notices shortList[notice]
	Sides   [2]side
	// Spec is the metric that judges the segments, and Metrics lead to the others.
	Spec    string
	Metrics []Link
	// Normalised is true if that metric is an error rate, whose own text is shown.
	Normalised bool
	// Means is true if the scores are means over parts.
	Means       bool
	Scores      shortList[versusRow]
	Subsets     shortList[subsetTable]
	Frequencies []versusRow
	Sampling    string
	Ties        []leadExample
	Signatures  shortList[signature]
}

// side holds what the page says about one of the two systems.
type side struct {
	Letter, Other, Name, Length string
	// Changes says what strip and extract changed.
	Changes             []string
	Checks              []checkCount
	Warnings            shortList[notice]
	Right, Pairs, Wrong []wordRow
	// Open and Folded are the segments that gain the system most.
	Open, Folded, Widest []leadExample
	// Omitted counts its other wins, and ListURL leads to them all.
	Omitted int
	ListURL string
}

func (c comparison) page(halved halvings) comparisonPage {
	a, b, v := c.tested.Systems[0], c.tested.Systems[1], c.pairs[0][0]
	common, own := splitWarnings([][]problem.Warning{a.Warnings, b.Warnings})
	p := comparisonPage{
		Verdict: comparisonVerdict(c.tested), Notices: firstOf(common, halved.limit(maxWarnings), warningNotice),
		Spec: safeName(v.Spec), Normalised: v.Counted, Means: a.HasParts(), Ties: c.ties,
		Frequencies: shownOf(c.found.Words.ByFrequency, 0, frequencyRow),
		Signatures:  firstOf(resultSignatures(a, b), halved.limit(maxScores), signature.safe),
	}
	for i := range p.Sides {
		p.Sides[i] = c.side(i, halved)
		p.Sides[i].Warnings = firstOf(own[i], halved.limit(maxWarnings), warningNotice)
	}
	p.header = c.site.header("Comparison", p.Sides[0].Name+" against "+p.Sides[1].Name, a.Identity, comparisonFacts(c.tested)...)
	if c.site != nil {
		p.Metrics = metricLinks(v, func(spec string) string {
			return "?" + c.site.Keep.Encode() + "&" + analysis.Query{Metric: spec}.Values().Encode()
		})
	}
	p.Scores = firstOf(b.Scores.Lead(c.tested.Primary), halved.limit(maxScores), func(s eval.Score) versusRow {
		row := testedRow(safeName(s.Spec), a.Scores.Find(s.Spec), &s)
		row.Note, row.Record = direction(s.HigherIsBetter)+" is better", c.site.recordBar(c.found.Records[s.Spec], analysis.Query{Metric: s.Spec})
		return row
	})
	tables := c.subsetTables(halved)
	if p.Means {
		tables = slices.Insert(tables, 0, c.partTable(halved))
	}
	p.Subsets = firstOf(tables, halved.limit(maxFields), same)
	if all := c.found.Records[v.Spec].Segments(); c.found.Words.Sampled < all {
		p.Sampling = fmt.Sprintf("To save time they were counted in %s of the %s.", number(c.found.Words.Sampled), plural(all, "segment"))
	}
	return p
}

func (c comparison) side(i int, halved halvings) side {
	r, words, spec := c.tested.Systems[i], c.found.Words, c.pairs[0][0].Spec
	right := func(w analysis.WordCount) wordRow { return c.site.wordRow(w, w.Right) }
	wrong := func(w analysis.WordCount) wordRow { return c.site.wordRow(w, w.Wrong) }
	costliest := shownOf(c.costliest[i], halved, same)
	open := min(len(costliest), maxOpen/2)
	s := side{
		Letter: sideLetters[i], Other: sideLetters[1-i], Name: cmp.Or(safeName(r.System), "System "+sideLetters[i]),
		Changes: changeFacts(r),
		Right:   shownOf(words.Right[i], halved, right), Pairs: shownOf(words.Pairs[i], halved, right), Wrong: shownOf(words.Wrong[i], halved, wrong),
		Open: costliest[:open], Folded: costliest[open:], Widest: shownOf(c.widest[i], halved, same),
		ListURL: c.site.listURL(analysis.Query{Metric: spec, Winner: sideLetters[i]}),
	}
	var own quoter
	if c.site != nil {
		own.site = &Site{Segments: c.site.Compared[i]}
	}
	s.Checks = own.newCheckCounts(r.Checks, "", nil)
	s.Omitted = max(0, c.found.Records[spec].Wins[i]-len(costliest)-len(s.Widest))
	if length := words.Length[i]; !math.IsNaN(length) {
		s.Length = fmt.Sprintf("%.1f", 100*length)
	}
	return s
}
