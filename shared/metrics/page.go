package metrics

// This file has the two error rates for whole pages. Of several references, each
// counts the one that gives the lowest rate.

// nedDefinition is the normalised edit distance: the mean over segments of the edit
// distance divided by the length of the longer text, as in OmniDocBench (Ouyang et
// al., 2025). A segment costs at most 1, however long a looping prediction is. Two
// empty texts cost 0. It equals rapidfuzz's Levenshtein.normalized_distance.
func nedDefinition() definition {
	build := func(s *settings) (formula, error) {
		units := map[string]unit{"codepoint": codePoints, "grapheme": graphemes, "word": tokens}
		rules, err := s.textRules(units[s.values["unit"]])
		measure := func(w *worker, p *pair, row []int64) {
			lowest := 1.0
			for _, ref := range p.refs {
				counts := p.fewestEdits(w).counts // which cer or wer may have computed already
				if len(p.refs) > 1 {
					counts = w.aligner.Count(ref, p.hyp)
				}
				lowest = min(lowest, float64(counts.Edits())/float64(max(len(ref), len(p.hyp), 1)))
			}
			row[meanTotal], row[meanCount] = toFixed(lowest), 1
		}
		return formula{rules: rules, width: meanWidth, measure: measure, value: meanValue}, err
	}
	options := []option{normOption(), {name: "unit", values: []string{"codepoint", "grapheme", "word"}}}
	return definition{name: "ned", summary: "Edit distance over the longer text, averaged", lowerIsBetter: true, options: options, build: build}
}

// The row of bow.
const (
	bowUnmatched = iota
	bowWords
	bowWidth
)

// bowDefinition is the bag-of-words error of OCR-D: the words of either side that the
// other lacks, divided by the words of both sides, pooled over the corpus. The order of
// the words does not count. With no words at all it is undefined.
func bowDefinition() definition {
	build := func(s *settings) (formula, error) {
		rules, err := s.textRules(tokens)
		return formula{
			rules:     rules,
			width:     bowWidth,
			measure:   measureBags,
			value:     func(sum []int64) float64 { return ratio(sum[bowUnmatched], sum[bowWords]) },
			undefined: "neither the references nor the predictions have any words",
		}, err
	}
	return definition{name: "bow", summary: "Word error that ignores the reading order", lowerIsBetter: true, options: []option{normOption()}, build: build}
}

// wordBalance holds, for each word, its count in the reference less that in the prediction.
type wordBalance []int64

func measureBags(w *worker, p *pair, row []int64) {
	balance := scratch[wordBalance](w)
	for i, ref := range p.refs {
		*balance = zeroed(*balance, p.size)
		for _, word := range ref {
			(*balance)[word]++
		}
		for _, word := range p.hyp {
			(*balance)[word]--
		}
		unmatched, words := int64(0), int64(len(ref)+len(p.hyp))
		for _, n := range *balance {
			unmatched += max(n, -n)
		}
		if i == 0 || unmatched*row[bowWords] < row[bowUnmatched]*words {
			row[bowUnmatched], row[bowWords] = unmatched, words
		}
	}
}
