package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
)

// histogram counts the segments by their own score.
type histogram struct {
	Spec, Better string
	Bars         []bar
	// Summary is the chart in words, for a screen reader.
	Summary   string
	Undefined int
}

type bar struct {
	X, Middle, Width  string
	Y, Height         int
	Count, Label, URL string
	Perfect           bool
}

// The bars of a histogram stand on barBase, in pixels from its top.
const (
	barBase   = 124
	barHeight = 104
)

// newHistogram has a bar for each band of scores.
func newHistogram(v *analysis.View, site *Site) histogram {
	counts, most := map[string]int{}, 1
	for i := range v.Segments {
		counts[v.Band(i)]++
	}
	h := histogram{Spec: safeName(v.Spec), Better: direction(v.Metric.HigherIsBetter()), Undefined: counts[""]}
	labels, perfect := v.Bands()
	for _, label := range labels {
		most = max(most, counts[label])
	}
	slot, query := 1/float64(len(labels)), queryOf(v)
	var summary []string
	for i, label := range labels {
		b := bar{X: across((float64(i) + 0.08) * slot), Middle: across((float64(i) + 0.5) * slot), Width: across(0.84 * slot), Label: label, Perfect: i == perfect}
		if n := counts[label]; n > 0 {
			query.Band = label
			b.Height, b.URL = max(1, barHeight*n/most), site.listURL(query)
			b.Y, b.Count = barBase-b.Height, shortCount(n)
			summary = append(summary, fmt.Sprintf("%s: %s", label, plural(n, "segment")))
		}
		h.Bars = append(h.Bars, b)
	}
	h.Summary = strings.Join(summary, "; ")
	return h
}

// shortCount fits above a bar.
func shortCount(n int) string {
	switch {
	case n < 10_000:
		return strconv.Itoa(n)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
