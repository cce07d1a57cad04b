package guard

import (
	"fmt"
	"slices"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// checkOrder looks for predictions that belong to other rows' references.
func checkOrder(segments []metrics.Segment, predictions File) (warning problem.Warning, found bool) {
	if s, found := findShift(segments); found {
		return problem.Warnf(problem.RowsShifted,
			"%s: from here on the rows are out of order, and predictions fit the reference %s far better than their own; look near it for a line that was %s",
			predictions.at(s.start), s.neighbour(), s.cause()), true
	}
	if row, found := findShuffle(segments); found {
		return problem.Warnf(problem.RowsShuffled,
			"%s: this prediction and many others fit another row's reference far better than their own; write the predictions in the references' order, or give both files ids",
			predictions.at(row)), true
	}
	return warning, false
}

const (
	// maxShift is how many rows away a neighbouring reference may be.
	maxShift = 5
	// minShifted is how many rows must fit a neighbour before it is not chance.
	// In a file of a few rows, which has few chances, it is down to half.
	minShifted = 8
	// minLead is by how much a neighbour's fit must pass that of the row's own
	// reference. A fair translation leads an unrelated sentence by about 0.3.
	minLead = 0.15
)

// shift says that from a row on, predictions belong to references offset rows later.
type shift struct{ start, offset int }

func (s shift) neighbour() string {
	rows, side := s.offset, "below"
	if rows < 0 {
		rows, side = -rows, "above"
	}
	if rows == 1 {
		return "one row " + side
	}
	return fmt.Sprintf("%d rows %s", rows, side)
}

func (s shift) cause() string {
	if s.offset < 0 {
		return "added or split"
	}
	return "dropped or merged"
}

// findShift looks for the first stretch of rows in which most predictions fit the
// reference at one offset far better than their own. It starts from a sample of the
// rows, and from the last ones, because a shift usually lasts to the end.
func findShift(segments []metrics.Segment) (shift, bool) {
	const seeds, lastRows = 96, 2 * minShifted
	head := max(0, len(segments)-lastRows)
	rows := slices.Collect(Sample(head, seeds))
	for row := head; row < len(segments); row++ {
		rows = append(rows, row)
	}
	f := fitter{segments: segments}
	searchedTo := map[int]int{} // by offset, so that no stretch is searched twice
	for _, row := range rows {
		predicted := sketchOf(Prediction(segments[row]))
		if predicted.fit(f.reference(row)) > 0.5 { // nearly every row of a good system, and no unrelated text
			continue
		}
		for offset := -maxShift; offset <= maxShift; offset++ {
			if lead, _ := f.lead(&predicted, row, offset); lead < minLead || row < searchedTo[offset] {
				continue
			}
			start, end := f.reach(row, offset, -1), f.reach(row, offset, 1)+1
			if searchedTo[offset] = end; f.isShifted(start, end, offset) {
				return shift{start, offset}, true
			}
		}
	}
	return shift{}, false
}

// fitter compares predictions with the references around them.
type fitter struct {
	segments []metrics.Segment
	// recent keeps sketches of references by row, as neighbouring rows share most.
	recent [2*maxShift + 1]struct {
		row    int // from 1, so that 0 is none
		sketch sketch
	}
}

func (f *fitter) reference(row int) *sketch {
	slot := &f.recent[row%len(f.recent)]
	if slot.row != row+1 {
		slot.row, slot.sketch = row+1, sketchOf(Reference(f.segments[row]))
	}
	return &slot.sketch
}

// lead returns how much better the reference at an offset fits a row's prediction than
// its own does. A row cannot tell if its prediction is empty, or if the two references
// are the same, as in a word list with several spellings of each word.
func (f *fitter) lead(predicted *sketch, row, offset int) (lead float64, tells bool) {
	if row+offset < 0 || row+offset >= len(f.segments) || Prediction(f.segments[row]) == "" {
		return 0, false
	}
	own, other := f.reference(row), f.reference(row+offset)
	return predicted.fit(other) - predicted.fit(own), *own != *other
}

func (f *fitter) leadAt(row, offset int) (lead float64, tells bool) {
	return f.lead(new(sketchOf(Prediction(f.segments[row]))), row, offset)
}

// reach returns the last row of a stretch, going up (step -1) or down (step 1). The
// neighbour's total lead grows to there, and then falls. A little is taken off for
// each row, so that rows that fit nothing cannot add to it by chance.
func (f *fitter) reach(from, offset, step int) (last int) {
	const giveUp = 1.5
	last = from
	total, peak := 0.0, 0.0
	for row := from + step; 0 <= row && row < len(f.segments) && total > peak-giveUp; row += step {
		lead, _ := f.leadAt(row, offset)
		if total += lead - minLead/3; total > peak {
			peak, last = total, row
		}
	}
	return last
}

// isShifted reports whether most rows of a stretch that can tell fit their neighbour.
// They must fit minShifted different references: with only a few possible answers,
// such as yes and no, a wrong one is often the neighbour's.
func (f *fitter) isShifted(start, end, offset int) bool {
	balance, fitted := 0, map[string]bool{}
	for row := start; row < end; row++ {
		switch lead, tells := f.leadAt(row, offset); {
		case lead >= minLead:
			balance++
			fitted[Reference(f.segments[row+offset])] = true
		case tells:
			balance--
		}
	}
	return balance > 0 && len(fitted) >= min(minShifted, max(minShifted/2, len(f.segments)/3))
}
