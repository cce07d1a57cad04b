package guard

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// This file finds lines that nearly all have one kind of machine-made token at the same
// distance from their start or end. That needs no knowledge of the program that wrote them.

// column is the tokens at one distance from an end of the lines, where nearly all are of one kind.
type column struct {
	kind   kind
	tokens []token
	row    int
}

// columnsOf returns a column for each distance. Its kind is word where the lines have nothing in common.
func columnsOf(s lineSample, step int) (columns [reach]column) {
	edges := make([]edge, 0, len(s.lines))
	plain := 0
	for _, line := range s.lines {
		e := edgeOf(line, step)
		if !slices.ContainsFunc(e.tokens[:e.n], func(t token) bool { return t.kind != word }) {
			if plain++; 10*plain > len(s.lines) {
				return columns
			}
		}
		edges = append(edges, e)
	}
	for at := range columns {
		var counts [kinds]int
		for _, e := range edges {
			counts[e.tokens[at].kind]++
		}
		most := slices.Max(counts[:])
		c := &columns[at]
		if 10*most < 9*len(edges) || counts[word] == most {
			continue
		}
		c.kind = kind(slices.Index(counts[:], most))
		for i, e := range slices.Backward(edges) {
			if e.tokens[at].kind == c.kind {
				c.tokens, c.row = append(c.tokens, e.tokens[at]), s.rows[i]
			}
		}
		slices.Reverse(c.tokens)
	}
	return columns
}

func (t token) value() float64 {
	digits, _, _ := strings.Cut(strings.ReplaceAll(strings.Trim(t.text, "#.:s"), ":", ""), "-")
	value, _ := strconv.ParseFloat(digits, 64)
	return value
}

// rises reports whether the numbers mostly go up from line to line, as times and row numbers do.
func (c column) rises() bool {
	up := 0
	for i := 1; i < len(c.tokens); i++ {
		if c.tokens[i].value() > c.tokens[i-1].value() {
			up++
		}
	}
	return 5*up >= 4*(len(c.tokens)-1)
}

func (c column) isZero() bool {
	return !slices.ContainsFunc(c.tokens, func(t token) bool { return t.value() != 0 })
}

func (c column) isDistinct() bool {
	seen := map[string]bool{}
	for _, t := range c.tokens {
		seen[t.text] = true
	}
	return 10*len(seen) >= 9*len(c.tokens)
}

func (c column) isJoined() bool {
	return c.kind != word && !slices.ContainsFunc(c.tokens, func(t token) bool { return !t.joined })
}

func (c column) isNumber() bool { return c.kind == integer || c.kind == decimal }

func (c column) holds(what string) *finding {
	return &finding{row: c.row, what: problem.Phrase("%s", what), advice: onlyText}
}

func (c column) holdsTimes() *finding {
	found := c.holds("have timestamps beside the words")
	found.strip = strip.Timestamps
	return found
}

// findColumns looks for machine-made columns beside the words. Some kinds are never
// text. Others could be, and count only if the other side has nothing like them.
func findColumns(s lineSample, other side, printed bool) *finding {
	const fewestLines = 3
	if len(s.lines) < fewestLines {
		return nil
	}
	for _, step := range []int{1, -1} {
		columns := columnsOf(s, step)
		found := numberColumns(columns, step)
		// Numbers that both sides have may be a bill or a timetable. A box's corners have commas between them.
		if found != nil && (printed || endsInPrices(columnsOf(s, -1))) && !columns[0].isJoined() && !other.lacksDigits(step, reach) {
			found = nil
		}
		if found == nil {
			found = labelColumns(columns, step)
		}
		if found == nil {
			found = unlikeOther(columns, other, step)
		}
		// Lines of nothing but numbers or codes are the text itself.
		if found != nil {
			if _, n := s.count(hasWords); 2*n > len(s.lines) {
				return found
			}
		}
	}
	if found := timesBetweenLines(s); found != nil && (!printed || other.lacksDigits(1, 1)) {
		return found
	}
	return nil
}

// endsInPrices reports whether lines end in two numbers that are no spans of time,
// each of which would start after the one before it has ended.
func endsInPrices(last [reach]column) bool {
	ends, starts, follow := last[0].tokens, last[1].tokens, 0
	for i := 1; i < min(len(starts), len(ends)); i++ {
		if starts[i].value() >= ends[i-1].value() && starts[i].value() < ends[i].value() {
			follow++
		}
	}
	return last[0].isNumber() && last[1].isNumber() && 3*follow < 2*(len(ends)-1)
}

func hasWords(line string) bool {
	return slices.ContainsFunc([]edge{edgeOf(line, 1), edgeOf(line, -1)}, func(e edge) bool {
		return slices.ContainsFunc(e.tokens[:e.n], isWord)
	})
}

func isWord(t token) bool { return t.kind == word }

// lacksDigits reports whether a side has lines, of which few have a digit in the n tokens at one end.
func (s side) lacksDigits(step, n int) bool {
	sample := s.lines()
	_, with := sample.count(func(line string) bool {
		e := edgeOf(line, step)
		return slices.ContainsFunc(e.tokens[:n], func(t token) bool { return strings.ContainsFunc(t.text, unicode.IsDigit) })
	})
	return 4*with < len(sample.lines)
}

// timesBetweenLines finds captions in which a line of times stands above each line or two of words.
func timesBetweenLines(s lineSample) *finding {
	var times column
	for i, line := range slices.Backward(s.lines) {
		if len(line) > 40 || !strings.Contains(line, ":") {
			continue
		}
		e := edgeOf(line, 1)
		if first := e.tokens[0]; (first.kind == clock || first.kind == stamp) && !slices.ContainsFunc(e.tokens[:e.n], isWord) {
			times.tokens, times.row = append(times.tokens, first), s.rows[i]
		}
	}
	slices.Reverse(times.tokens)
	if n := len(times.tokens); n < 3 || 4*n < len(s.lines) || 5*n > 3*len(s.lines) || !times.rises() {
		return nil
	}
	return times.holdsTimes()
}

// numberColumns finds times, and the corners of boxes.
func numberColumns(columns [reach]column, step int) *finding {
	for at, c := range columns[:reach-1] {
		next := columns[at+1]
		switch {
		case c.kind == stamp && (c.rises() || next.kind == stamp || at == 0 && step > 0 && c.tokens[0].text[0] == '0'),
			c.kind == decimal && next.kind == decimal && (c.rises() || next.rises() || c.isZero()),
			c.kind == integer && next.kind == integer && step > 0 && (c.rises() && next.rises() || c.isZero() && next.isDistinct()):
			return c.holdsTimes()
		}
	}
	if !slices.ContainsFunc(columns[:4], func(c column) bool { return !c.isNumber() || step < 0 && c.isJoined() }) {
		return columns[0].holds("have a row of numbers beside the words, such as a box's corners")
	}
	return nil
}

// labelColumns finds ids and named fields.
func labelColumns(columns [reach]column, step int) *finding {
	for at, c := range columns[:reach-1] {
		if c.kind == setting && (at == 0 && step > 0 || columns[at+1].kind == setting) {
			return c.holds("have fields written as name=value")
		}
	}
	first := columns[0]
	var found *finding
	switch {
	case step < 0 || !first.isDistinct():
	case (first.kind == code || first.kind == capitals || first.kind == integer && first.rises()) && first.isJoined():
		found = first.holds("are rows of a table that starts with ids")
		found.advice = "save the file as .csv or .tsv, with a header such as id, text"
	case first.kind == code:
		found = first.holds("each start with an id")
		found.advice = "remove the ids, or name a file of lines .kaldi"
	}
	return found
}

// unlikeOther finds a column that could be text, if the other side has nothing like it.
func unlikeOther(columns [reach]column, other side, step int) *finding {
	// Numbers may be spoken on one side and written on the other, so a few lines prove nothing.
	const fewestLines = 5
	end := "start"
	if step < 0 {
		end = "end"
	}
	for at, c := range columns[:2] {
		first := at == 0 && step > 0
		var what string
		switch {
		case c.kind == word || len(c.tokens) < fewestLines:
			continue
		case c.kind == stamp || c.kind == clock && first && c.rises():
			what = "a timestamp"
		case c.kind == decimal && at == 0:
			what = "a score or a timestamp"
		case (c.kind == code || c.kind == capitals || c.kind == setting) && at == 0, c.kind == integer && step > 0 && strings.HasSuffix(c.tokens[0].text, ":"):
			what = "an id or a label"
		case c.kind == integer && first && (c.rises() || columns[1].kind == integer):
			what = "a number"
		default:
			continue
		}
		if other.lacksDigits(step, at+2) {
			found := c.holds("each " + end + " with " + what + " and the " + other.role() + " do not")
			found.strip = strip.Timestamps
			return found
		}
	}
	return nil
}
