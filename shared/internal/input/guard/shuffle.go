package guard

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/metrics"
)

const (
	// shuffleRows is how many predictions are tried against other references.
	shuffleRows = 64
	// strangers is how many other references each of them is first tried against.
	strangers = 4
	// clearLead is by how much the best reference must fit a prediction better
	// than the second best. A poor prediction fits many references about equally.
	clearLead = 0.08
)

// probe follows one prediction's search for the reference that it belongs to.
type probe struct {
	row               int
	sketch            sketch
	own, best, second float64 // how well it fits its own reference, and the best two of all
	bestRow           int
	bestSketch        sketch
	// rival is how well the best reference is fitted by the predictions of its own rows.
	rival float64
}

// findShuffle returns the first of many predictions that clearly belong to other rows'
// references. That takes a search of all the references, so it is done only if many
// predictions fit their own reference no better than unrelated ones.
func findShuffle(segments []metrics.Segment) (row int, found bool) {
	probes, tried, words := doubtfulRows(segments)
	enough := max(5, tried/6)
	if 2*words > tried { // a wrong word is often another word of the list
		enough = max(5, tried/3)
	}
	if len(probes) < enough {
		return 0, false
	}
	for row, segment := range segments {
		r := sketchOf(Reference(segment))
		for _, p := range probes {
			if p.try(row, &r); r == p.bestSketch {
				p.rival = max(p.rival, r.fit(new(sketchOf(Prediction(segment)))))
			}
		}
	}
	// A model that repeats one sentence finds the same reference each time.
	targets := map[int]bool{}
	for _, p := range slices.Backward(probes) {
		if p.best-max(p.own, p.rival) >= minLead && p.best-p.second >= clearLead {
			targets[p.bestRow], row = true, p.row
		}
	}
	return row, len(targets) >= enough
}

// doubtfulRows tries a sample of the predictions, and returns those that fit their own
// reference hardly better than a few others. words counts the tried rows of one word.
func doubtfulRows(segments []metrics.Segment) (probes []*probe, tried, words int) {
	rows := slices.Collect(Sample(len(segments), shuffleRows))
	references := make([]sketch, len(rows))
	for i, row := range rows {
		references[i] = sketchOf(Reference(segments[row]))
	}
	for i, row := range rows {
		predicted := Prediction(segments[row])
		if predicted == "" {
			continue
		}
		if tried++; len(predicted) < 60 && !strings.Contains(predicted, " ") {
			words++
		}
		p := probe{row: row, sketch: sketchOf(predicted)}
		p.own = p.sketch.fit(&references[i])
		for k := 1; k <= strangers; k++ {
			if other := &references[(i+k)%len(rows)]; *other != references[i] && p.sketch.fit(other) > p.own-clearLead/2 {
				probes = append(probes, new(p))
				break
			}
		}
	}
	return probes, tried, words
}

func (p *probe) try(row int, r *sketch) {
	switch fit := p.sketch.fit(r); {
	case fit > p.best:
		p.second, p.best, p.bestRow, p.bestSketch, p.rival = p.best, fit, row, *r, 0
	case fit > p.second && *r != p.bestSketch: // a word list repeats its references
		p.second = fit
	}
}
