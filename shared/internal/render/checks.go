package render

import (
	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/checks"
)

// maxCheckRows is the most rows that a page names for one check.
const maxCheckRows = 10

// checkCount is a check that is not 0, and the way to its rows.
type checkCount struct {
	Link
	Rows shortList[Link]
}

// newCheckCounts links each count to its list. With a view, it also names the first rows.
func (q *quoter) newCheckCounts(counts *checks.Counts, part string, v *analysis.View) (all []checkCount) {
	for _, check := range analysis.Checks {
		if counts == nil || check.Count(*counts) == 0 {
			continue
		}
		n := check.Count(*counts)
		c := checkCount{Link: Link{number(n) + " " + check.Words, q.site.listURL(analysis.Query{Part: part, Check: check.Key})}}
		for i := 0; v != nil && i < len(v.Segments) && len(c.Rows.Items) < min(n, q.room.limit(maxCheckRows)); i++ {
			if !v.Fails(check, i) {
				continue
			}
			row := Link{number(i + 1), q.site.segmentURL(part, "", i)}
			if q.room == whole {
				row.URL = "#" + anchorOf(part, i)
			}
			c.Rows.Items = append(c.Rows.Items, row)
		}
		c.Rows.Omitted = n - len(c.Rows.Items)
		all = append(all, c)
	}
	return all
}
