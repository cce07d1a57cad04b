package guard

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/input/literal"
	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// This file finds lines that are mostly in a notation which only programs write.

const onlyText = "write only the text"

// notation is a way of writing that gives a line away.
type notation struct {
	matches func(line string) bool
	// It is refused in more than this share of the lines.
	share float64
	// isTable marks the signs of a table, which count only in a file of no known format.
	isTable             bool
	what, strip, advice string
}

var notations = []notation{
	{matches: isPrintedValue, share: 0.5, what: "are printed lists, dicts or objects", advice: onlyText},
	{matches: isMarkup, share: 0.5, what: "are markup, with tags such as <seg> or <p>", strip: strip.Markdown, advice: "remove the tags"},
	{matches: isEscaped, share: 0.5, what: `hold escapes such as \u0915 in place of letters`, advice: "write the letters themselves, in UTF-8"},
	{matches: hasBars, share: 0.8, isTable: true, what: "have several fields with ||| between them", advice: onlyText},
	{matches: hasTab, share: 0.5, isTable: true, what: "have several fields with a tab between them",
		advice: "put each set of references in a file of its own, or name the file .tsv and give it a header such as id, ref1, ref2 or id, prediction"},
}

func (o Options) findStructure(s, other side) *finding {
	lines := s.lines()
	// On a bill, a tab stands before the price on both sides.
	isBill := o.Printed && !slices.ContainsFunc(lines.lines, hasBars) && columnsOf(lines, -1)[0].kind == decimal && !other.lacksDigits(-1, 1)
	found := findNotation(lines, s.Lines && !isBill)
	if found == nil {
		found = findColumns(lines, other, o.Printed)
	}
	if found == nil {
		return nil
	}
	if found.ofLines = true; s.predicted && found.advice == onlyText {
		found.advice += ", or pick it out with " + settings.Name("extract")
	}
	return found
}

func findNotation(s lineSample, mayBeTable bool) *finding {
	for _, n := range notations {
		if n.isTable && (!mayBeTable || len(s.lines) < 2) {
			continue
		}
		if row, count := s.count(n.matches); float64(count) > n.share*float64(len(s.lines)) {
			return &finding{row: row, what: problem.Phrase("%s", n.what), strip: n.strip, advice: n.advice}
		}
	}
	return nil
}

// Structured reports whether lines are printed values, or columns of times or numbers.
// Their first token may then look like an id, and is none.
func Structured(texts []string) bool {
	s := side{predicted: true}
	for row := range runs(len(texts), mostLines) {
		s.segments = append(s.segments, metrics.Segment{Predictions: texts[row : row+1]})
	}
	lines := s.lines()
	return findNotation(lines, false) != nil || slices.ContainsFunc(lines.lines, hasTimeRange) ||
		numberColumns(columnsOf(lines, 1), 1) != nil
}

// lineSample is some lines that are not blank, with the row that each is from.
type lineSample struct {
	lines []string
	rows  []int
}

const (
	mostLines = 96
	runLength = 12
)

// lines takes about mostLines lines from all over a side, and at least a run from each page that it visits.
func (s side) lines() (sample lineSample) {
	perRow := max(mostLines/max(len(s.segments), 1)/runLength, 1) * runLength
	for row := range runs(len(s.segments), mostLines) {
		lines := strings.Split(s.text(row), "\n")
		for i := range runs(len(lines), perRow) {
			if line := strings.TrimSpace(lines[i]); line != "" {
				sample.lines, sample.rows = append(sample.lines, line), append(sample.rows, row)
			}
		}
	}
	return sample
}

// runs yields up to most of n numbers, in runs that are spread evenly. A fixed step
// could miss a pattern that repeats every few lines.
func runs(n, most int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range min(n, most) {
			if n > most {
				i = i/runLength*(n-runLength)/max(most/runLength-1, 1) + i%runLength
			}
			if !yield(i) {
				return
			}
		}
	}
}

// count returns the first row that matches, and how many lines do.
func (s lineSample) count(matches func(string) bool) (first, n int) {
	for i, line := range slices.Backward(s.lines) {
		if matches(line) {
			first, n = s.rows[i], n+1
		}
	}
	return first, n
}

// pattern compiles on first use, which keeps it out of the command's start-up.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	printedValue = pattern(`^(?:[\[(]*\{\s*(?:'[^']*'|"[^"]*")\s*:` + // a dict, even one that is cut short
		`|[\[(]*[A-Za-z_][\w.]*\((?:\w+=|\[).*[\])]$` + // Segment(text='a') or tensor([1, 2])
		`|b(?:'.*'|".*")$)`)
	// markup leaves out the tags that transcribers write, such as <noise> and </noise>, and inline ones such as <b>.
	markup = pattern(`^<(?:[!?][A-Za-z-][^<>]*|/?(?i:html|body|div|p|h[1-6]|table|tr|doc|seg|text|line|page|` +
		`answer|output|response|result|transcript|transcription|translation)(?:\s[^<>]*)?)>`)
	escapes = pattern(`(?:\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2}|&#x?[[:xdigit:]]+;){3}`)
)

// Each test looks for a telling byte first, so that ordinary text meets no regular expression.

func isPrintedValue(line string) bool {
	if value, ok := literal.AsJSON(line); ok {
		// People also write [1] and ("yes"), so one item counts only as a string in a list.
		var items []json.RawMessage
		if json.Unmarshal([]byte(value), &items) != nil {
			return value != "{}"
		}
		return len(items) > 1 || (line[0] == '[' || strings.HasSuffix(line, ",)")) && strings.Contains(value, `"`)
	}
	last := line[len(line)-1]
	likely := strings.IndexByte("[({", line[0]) >= 0 || line[0] == 'b' && (last == '\'' || last == '"') || last == ')' && strings.ContainsAny(line, "=[")
	return likely && printedValue().MatchString(ends(line))
}

func isMarkup(line string) bool { return line[0] == '<' && markup().MatchString(ends(line)) }

func isEscaped(line string) bool {
	return (strings.Contains(line, `\u`) || strings.Contains(line, `\x`) || strings.Contains(line, "&#")) && escapes().MatchString(ends(line))
}

func hasTimeRange(s string) bool { return strip.HasTimeRange(ends(s)) }

func hasBars(line string) bool { return strings.Contains(line, " ||| ") }

func hasTab(line string) bool { return strings.Contains(line, "\t") }
