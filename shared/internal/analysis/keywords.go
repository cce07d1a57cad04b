package analysis

import (
	"cmp"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// maxKeywords is how many keywords are listed.
const maxKeywords = 20

// Keywords says which keywords a system missed most.
type Keywords struct {
	// Spec is the metric that counted them.
	Spec   string
	Missed []metrics.KeywordUse
	// Sampled is true if only some of the segments were read.
	Sampled bool
}

// countKeywords reads the segments that have a keyword, also those where it is right.
func (v *View) countKeywords(allowed Budget) (k Keywords) {
	c, ok := v.columnNamed("bwer")
	if !ok {
		return k
	}
	v = NewView(v.Part, c.Spec)
	var chosen []int
	for i := range v.Segments {
		if slices.Max(v.row(i)) > 0 {
			chosen = append(chosen, i)
		}
	}
	totals, read := map[string]metrics.KeywordUse{}, 0
	for segment := range v.sample(chosen, allowed) {
		read++
		for _, use := range v.Metric.Keywords(segment) {
			was := totals[use.Word]
			totals[use.Word] = metrics.KeywordUse{Word: use.Word, InReference: was.InReference + use.InReference, Missed: was.Missed + use.Missed, Inserted: was.Inserted + use.Inserted}
		}
	}
	k.Spec, k.Sampled = v.Spec, read < len(chosen)
	for _, use := range totals {
		if use.Missed > 0 {
			k.Missed = keepFirst(k.Missed, use, maxKeywords, func(a, b metrics.KeywordUse) int {
				return cmp.Or(cmp.Compare(b.Missed, a.Missed), cmp.Compare(a.InReference, b.InReference), cmp.Compare(a.Word, b.Word))
			})
		}
	}
	return k
}
