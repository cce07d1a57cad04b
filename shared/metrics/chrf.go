package metrics

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

const (
	chrfCharOrders = 6
	chrfWordOrders = 2
	chrfBetaSquare = 4 // recall weighs twice as much as precision
)

// The row of chrF holds these three for each order: characters first, then words.
const (
	chrfPredicted = iota
	chrfExpected
	chrfMatches
	chrfColumns
)

// chrfDefinition is chrF (Popović, WMT 2015): the F2 of the mean precision and
// the mean recall of character 1- to 6-grams, spaces left out. chrF++ (WMT 2017)
// adds word 1- and 2-grams. Each segment takes its best reference. It equals
// sacrebleu 2.6.0, and so is 0 when a side is empty.
func chrfDefinition() definition {
	return definition{
		name:       "chrf",
		summary:    "F-score of character n-grams; with words=2, of word n-grams too",
		options:    []option{{name: "words", values: []string{"0", "2"}}, choice("tok", "none", append(text.Toks(), tokOfIndicTrans2)), caseOption("mixed")},
		shorthands: []shorthand{{"chrf++", "words", "2"}},
		build: func(s *settings) (formula, error) {
			if s.values["tok"] == tokOfIndicTrans2 {
				s.values["tok"] = resolveTokOfIndicTrans2(s.language)
			}
			v, err := s.textRules(letters)
			words, orders := v, chrfCharOrders
			words.unit = chrfWords
			if s.values["words"] == "2" {
				orders += chrfWordOrders
			}
			measure := func(w *worker, p *pair, row []int64) { measureChrF(w, p, &words, row) }
			return formula{rules: v, readsWords: orders > chrfCharOrders, width: orders * chrfColumns, measure: measure, value: chrfValue}, err
		},
	}
}

func measureChrF(w *worker, chars *pair, words *textRules, row []int64) {
	const charWidth = chrfCharOrders * chrfColumns
	var buffer [charWidth + chrfWordOrders*chrfColumns]int64
	candidate, best := buffer[:len(row)], -1.0
	for ref := range chars.refs {
		chrfCounts(candidate[:charWidth], w, chars, ref)
		if len(row) > charWidth {
			chrfCounts(candidate[charWidth:], w, w.pair(words), ref)
		}
		// sacrebleu compares percentages, whose rounding decides near ties.
		if score := 100 * chrfValue(candidate); score > best {
			best = score
			copy(row, candidate)
		}
	}
}

func chrfCounts(dst []int64, w *worker, p *pair, ref int) {
	orders := len(dst) / chrfColumns
	matches := p.matches(w, orders).each[ref]
	for order := range orders {
		counts := dst[order*chrfColumns:]
		counts[chrfPredicted], counts[chrfExpected] = ngrams(len(p.hyp), order), ngrams(len(p.refs[ref]), order)
		counts[chrfMatches] = matches[order]
		if counts[chrfExpected] == 0 {
			counts[chrfPredicted] = 0 // as in sacrebleu, an order that the reference lacks costs nothing
		}
	}
}

func chrfValue(sum []int64) float64 {
	var precision, recall, orders float64
	for ; len(sum) > 0; sum = sum[chrfColumns:] {
		if sum[chrfPredicted] > 0 && sum[chrfExpected] > 0 {
			precision += ratio(sum[chrfMatches], sum[chrfPredicted])
			recall += ratio(sum[chrfMatches], sum[chrfExpected])
			orders++
		}
	}
	if precision == 0 {
		return 0
	}
	precision, recall = precision/orders, recall/orders
	return (1 + chrfBetaSquare) * precision * recall / (chrfBetaSquare*precision + recall)
}

// splitMark appends a word as chrF++ sees it: with one ASCII punctuation mark cut
// off its end or, failing that, its start. So "(hi)" is "(hi" and ")".
func splitMark(dst []string, word string) []string {
	const marks = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	isMark := func(c byte) bool { return c < 0x80 && strings.IndexByte(marks, c) >= 0 }
	switch last := len(word) - 1; {
	case last > 0 && isMark(word[last]):
		return append(dst, word[:last], word[last:])
	case last > 0 && isMark(word[0]):
		return append(dst, word[:1], word[1:])
	}
	return append(dst, word)
}
