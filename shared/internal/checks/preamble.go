package checks

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/guard"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// checkPreamble warns of an opening that many predictions share and the
// references lack. Three shared words are suspect, and so is a label or a tag.
// Any other single word must open a third of the predictions.
func (in *inspection) checkPreamble() {
	n := len(in.Segments)
	for _, words := range []int{3, 2, 1} {
		opening, inSample := in.commonestOpening(words)
		needsThird := words < 3 && !strings.ContainsAny(opening, ":_<[>")
		if inSample < 0.02 || needsThird && inSample < 0.15 { // too rare to be worth counting
			continue
		}
		opens := func(s string) bool { return strings.HasPrefix(s, opening) && openingOf(s, words) == opening }
		predicted := in.find(func(s metrics.Segment) bool {
			return opens(guard.Prediction(s)) && !slices.ContainsFunc(s.References, opens) && !strings.Contains(guard.Reference(s), opening)
		})
		if predicted.count < 3 || !many(predicted.count, n) || needsThird && 3*predicted.count < n {
			continue
		}
		expected := 0
		for _, s := range in.Segments {
			if slices.ContainsFunc(s.References, opens) {
				expected++
			}
		}
		if 10*expected < predicted.count {
			in.warn(problem.SharedPreamble,
				"%d of %d predictions start with %s and their references do not, first at %s; remove any words that are not part of the answer, or pick the answer out with %s",
				predicted.count, n, problem.Quote(opening, problem.Own), RowName(in.Corpus, predicted.first), settings.Name("extract"))
			return
		}
	}
}

// commonestOpening returns the first words that a sample of the predictions
// share most often, not counting rows whose reference starts the same way. It
// also returns their share of the sample, which is 0 for fewer than three rows.
func (in *inspection) commonestOpening(words int) (string, float64) {
	counts, best, tried := map[string]int{}, "", 0
	for row := range guard.Sample(len(in.Segments), sampleRows) {
		tried++
		s := in.Segments[row]
		if opening := openingOf(guard.Prediction(s), words); opening != "" && !strings.Contains(guard.Reference(s), opening) {
			if counts[opening]++; counts[opening] > counts[best] {
				best = opening
			}
		}
	}
	if counts[best] < 3 {
		return "", 0
	}
	return best, float64(counts[best]) / float64(tried)
}

// openingOf returns the first words of s, or "" if no more words follow them.
func openingOf(s string, words int) string {
	end := -1
	for range words {
		next := strings.IndexAny(s[end+1:], " \n")
		if next < 0 {
			return ""
		}
		end += next + 1
	}
	return s[:end]
}
