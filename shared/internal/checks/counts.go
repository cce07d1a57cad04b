package checks

import (
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/guard"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Of returns the counts for segment i alone, each 0 or 1.
func Of(c *input.Corpus, i int) (counts Counts) {
	s := c.Segments[i]
	p := guard.Prediction(s)
	if p == "" {
		if guard.Reference(s) != "" {
			counts.Empty = 1
		}
		return counts
	}
	if inOtherScript(p, s.References) {
		counts.OtherScript = 1
	}
	if c.Sources != nil && p == text.Trim(c.Sources[i]) && !isReference(s) {
		counts.CopiesSource = 1
	}
	if isOverlong(p, s.References) {
		counts.Overlong = 1
	}
	return counts
}

// countRows reads every row once, for all four counts.
func (in *inspection) countRows() Counts {
	var empty, otherScript, copied, overlong found
	for row := range in.Segments {
		counts := Of(in.Corpus, row)
		empty.add(row, counts.Empty)
		otherScript.add(row, counts.OtherScript)
		copied.add(row, counts.CopiesSource)
		overlong.add(row, counts.Overlong)
	}
	n := len(in.Segments)
	if many(empty.count, n) {
		in.warn(problem.EmptyPredictions,
			"%d of %d predictions are empty although their reference is not, first at %s; check that the system finished and that the right field was read",
			empty.count, n, RowName(in.Corpus, empty.first))
	}
	if many(otherScript.count, n) {
		s := in.Segments[otherScript.first]
		in.warn(problem.ScriptMismatch,
			"%d of %d predictions are in another script than their reference, first at %s (%s, not %s); check the file and the target language",
			otherScript.count, n, RowName(in.Corpus, otherScript.first), scriptOf(guard.Prediction(s)), scriptOf(guard.Reference(s)))
	}
	if many(copied.count, n) {
		in.warn(problem.CopiesSource,
			"%d of %d predictions are copies of their source, first at %s; check that the sources were not given as predictions",
			copied.count, n, RowName(in.Corpus, copied.first))
	}
	if many(overlong.count, n) {
		in.warn(problem.OverlongPredictions,
			"%d of %d predictions are more than three times as long as their reference, first at %s; check whether the model repeats itself or adds explanations",
			overlong.count, n, RowName(in.Corpus, overlong.first))
	}
	return Counts{Empty: empty.count, OtherScript: otherScript.count, CopiesSource: copied.count, Overlong: overlong.count}
}

// inOtherScript reports whether a prediction shares its script with none of the
// references. Text with no letters has no script, and matches any.
func inOtherScript(predicted string, references []string) bool {
	var none text.Script
	// Nearly every row is settled by a few letters from the middle of each text.
	if middle := scriptInMiddle(predicted); middle != none && len(references) > 0 && middle == scriptInMiddle(references[0]) {
		return false
	}
	script, differs := scriptOf(predicted), false
	for _, r := range references {
		wanted := scriptOf(r)
		if script == none || wanted == script {
			return false
		}
		differs = differs || wanted != none
	}
	return differs
}

// scriptOf returns the script of most letters in the first 4,096 bytes of s.
func scriptOf(s string) text.Script { return text.ScriptOf(s[:min(len(s), 4096)]) }

func scriptInMiddle(s string) text.Script {
	from := len(s) / 2
	for from > 0 && !utf8.RuneStart(s[from]) {
		from--
	}
	return text.ScriptOf(s[from:min(len(s), from+9)])
}

func isOverlong(predicted string, references []string) bool {
	const times, plus = 3, 20
	longest := 0
	for _, r := range references {
		// Apart from emoji and the like, which start with 0xf0, a character has at most three bytes.
		if r = text.Trim(r); len(predicted) <= len(r)+plus && strings.IndexByte(r, 0xf0) < 0 {
			return false
		}
		longest = max(longest, text.Length(r))
	}
	most := times*longest + plus
	// A text has no more characters than bytes, so few predictions need counting.
	return len(references) > 0 && len(predicted) > most && text.Length(predicted) > most
}
