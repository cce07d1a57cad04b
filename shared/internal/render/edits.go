package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/metrics"
)

// kind is what a reader calls an op that is an error.
type kind struct {
	op           metrics.Op
	Letter, Noun string
}

var kinds = [...]kind{
	{metrics.Substitution, "S", "substitution"},
	{metrics.Deletion, "D", "deletion"},
	{metrics.Insertion, "I", "insertion"},
}

// opCounts is indexed by op.
type opCounts [4]int

func (c opCounts) errors() int {
	return c[metrics.Substitution] + c[metrics.Deletion] + c[metrics.Insertion]
}

func (c *opCounts) add(other opCounts) {
	for op, n := range other {
		c[op] += n
	}
}

// String gives "2 substitutions, 1 deletion".
func (c opCounts) String() string {
	var parts []string
	for _, k := range kinds {
		if c[k.op] > 0 {
			parts = append(parts, plural(c[k.op], k.Noun))
		}
	}
	return strings.Join(parts, ", ")
}

// editList holds the commonest edits of one kind.
type editList struct {
	kind
	Total int
	Edits []edit
}

// edit is a unit that was dropped, added or replaced, and how often.
type edit struct {
	Reference, Prediction phrase
	// CodePoints explains a difference that cannot be seen.
	CodePoints string
	Count      int
	// URL leads to the segments that have it.
	URL string
}

func kindOf(op metrics.Op) kind {
	return kinds[slices.IndexFunc(kinds[:], func(k kind) bool { return k.op == op })]
}

// newEdits takes the query that chooses the segments in which the edits were counted.
func newEdits(counts []analysis.EditCount, style textStyle, site *Site, q analysis.Query) []edit {
	return shownOf(counts, 0, func(e analysis.EditCount) edit {
		q.Was, q.Became = e.Reference, e.Prediction
		shown := edit{style.phrase(standAlone(e.Reference)), style.phrase(standAlone(e.Prediction)), codePointDifference(e.Reference, e.Prediction), e.Count, site.listURL(q)}
		if isDamaged(e.Reference) || isDamaged(e.Prediction) {
			shown.CodePoints = damageNote
		}
		return shown
	})
}

const damageNote = "U+FFFD comes from the file"

// isDamaged reports whether a text has the replacement character. Tula refuses
// bytes that it cannot decode, so the character was in the user's file.
func isDamaged(s string) bool { return strings.Contains(s, "\ufffd") }

// standAlone shows a unit without its word. A vowel sign is put on a dotted circle.
func standAlone(unit string) string {
	if r, _ := utf8.DecodeRuneInString(unit); unicode.IsMark(r) && !analysis.Invisible(r) {
		return "\u25cc" + safeName(unit)
	}
	return visible(unit)
}

// visible replaces a unit that cannot be seen by a sign or by its code points.
func visible(unit string) string {
	switch {
	case unit == " ":
		return "\u2423" // open box
	case isInvisible(unit):
		return codePoints([]rune(unit))
	}
	return safeName(unit)
}

func isInvisible(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !analysis.Invisible(r) })
}

// codePointDifference spells out where two texts that look alike differ.
func codePointDifference(a, b string) string {
	if !analysis.LookAlike(a, b) {
		return ""
	}
	x, y := []rune(a), []rune(b)
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	return cmp.Or(codePoints(x), "nothing") + " became " + cmp.Or(codePoints(y), "nothing")
}

func codePoints(runes []rune) string {
	shown := firstOf(runes, 6, func(r rune) string { return fmt.Sprintf("%U", r) })
	if shown.Omitted > 0 {
		shown.Items = append(shown.Items, "…")
	}
	return strings.Join(shown.Items, " ")
}
