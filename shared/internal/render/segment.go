package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/metrics"
)

const (
	// maxAlternatives is the most references, and the most candidates, listed for a segment.
	maxAlternatives = 10
	// maxUnfolded is the most columns of an alignment that is shown only as an aid to reading.
	maxUnfolded = 40
)

// quoter makes segments ready to show, for a page or a terminal.
type quoter struct {
	site *Site
	// room is whole if no segment is to be shortened, and else 0.
	room halvings
	left analysis.Budget
}

// quotedSegment is a segment's place, source and references, as printable text.
type quotedSegment struct {
	Part, Row, ID string
	// Anchor is its id on the page, and URL leads to its own page.
	Anchor, URL string
	Text        textStyle
	Source      string
	References  shortList[string]
	// Recording is true if the segment has turns, and Wordless if they have only times.
	Recording, Wordless bool
	// Notes say what was cut, and explain any U+FFFD.
	Notes []string
}

func (q *quoter) excerpt(s string) string { return clip(s, q.room.limit(excerptBytes)) }

// cuts reports whether any of the texts is longer than its excerpt.
func (q *quoter) cuts(texts []string) bool {
	return slices.ContainsFunc(texts, func(t string) bool { return len(t) > q.room.limit(excerptBytes) })
}

// anchorOf is the id of segment i on a page.
func anchorOf(part string, i int) string { return fmt.Sprintf("%srow-%d", partPrefix(part), i+1) }

// partPrefix keeps the ids of one part's elements apart from another's.
func partPrefix(part string) string {
	if part == "" {
		return ""
	}
	return escapeID(part) + "-"
}

// quote quotes segment i. The predictions only add to its notes.
func (q *quoter) quote(v *analysis.View, i int, predictions []string) quotedSegment {
	c, references := v.Part.Corpus, v.Segments[i].References
	s := quotedSegment{
		Part: safeName(v.Part.Name), Row: number(i + 1), Anchor: anchorOf(v.Part.Name, i), URL: q.site.segmentURL(v.Part.Name, v.Spec, i),
		Text: styleOf(v), References: firstOf(references, q.room.limit(maxAlternatives), q.excerpt),
	}
	s.Recording = v.Segments[i].Conversation != nil
	s.Wordless = s.Recording && text.Trim(strings.Join(slices.Concat(references, predictions), "")) == ""
	if c.IDs != nil {
		s.ID = safeName(c.IDs[i])
	}
	var sources, damaged []string
	if c.Sources != nil {
		sources, s.Source = c.Sources[i:i+1], q.excerpt(c.Sources[i])
	}
	for n, texts := range [][]string{sources, references, predictions} {
		if slices.ContainsFunc(texts, isDamaged) {
			damaged = append(damaged, [...]string{"sources", "references", "predictions"}[n])
		}
	}
	if q.cuts(slices.Concat(sources, references, predictions)) {
		s.Notes = append(s.Notes, fmt.Sprintf("Left out: all after the first %s of each text.", plural(excerptBytes, "byte")))
	}
	if damaged != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("The character \ufffd (U+FFFD) comes from the file of %s. The program that wrote the file could not decode some text.", joinNames(damaged)))
	}
	return s
}

// example is a segment with one system's output.
type example struct {
	quotedSegment
	Output output
}

func (q *quoter) example(v *analysis.View, i int) example {
	return example{q.quote(v, i, v.Segments[i].Predictions), q.output(v, v.Segments[i], v.Value(i))}
}

// output is what one system wrote for a segment, and how that differs from the reference.
type output struct {
	Spec, Score string
	Text        textStyle
	// Errors counts the edits of the whole segment.
	Errors     string
	Candidates shortList[candidate]
	Alignments shortList[alignment]
	// Strips draw a recording.
	Strips []strip
	Tables shortList[tablePair]
	// Folded is true for a long alignment that no score counts. A page shows it on request.
	Folded bool
	// Note says why there is no alignment.
	Note string
	// Shortened is true if any of the output or of its alignment is left out. Whole is true if none could be.
	Shortened, Whole bool
}

// candidate is one of a system's ranked answers. It is right if it equals a reference.
type candidate struct {
	Text  string
	Right bool
}

// alignment is a reference above a prediction.
type alignment struct {
	// Title names the speakers, if the words are theirs, and counts their edits.
	Title   string
	Text    textStyle
	Columns []column
	// Note says what was left out.
	Note string
}

// Stretches returns the columns as a page lays them out.
func (a alignment) Stretches() []stretch { return stretches(a.Columns, a.Text.RightToLeft) }

func (q *quoter) output(v *analysis.View, s metrics.Segment, score float64) output {
	o := output{
		Spec: safeName(v.Spec), Score: percent(score), Text: styleOf(v), Strips: q.strips(v, s), Tables: q.tables(v, s), Whole: q.room == whole,
		Candidates: firstOf(s.Predictions, q.room.limit(maxAlternatives), func(p string) candidate {
			return candidate{q.excerpt(p), slices.ContainsFunc(s.References, func(r string) bool { return text.Trim(r) == text.Trim(p) })}
		}),
	}
	found, ok := v.Align(s, &q.left)
	if !ok {
		o.Note = "This segment is too long to align here. Its score counts all of it."
	}
	if o.Errors = countOps(found...).String(); o.Errors == "" && len(o.Tables.Items) > 0 && !v.Counted {
		found = nil // the errors are in the tables
	}
	o.Alignments = firstOf(found, q.room.limit(maxSpeakers), func(a analysis.Alignment) alignment {
		shown := alignment{Text: o.Text, Columns: columnsOf(a, v.Spaceless)}
		if a.Speakers != nil {
			shown.Title = speakersText(a.Speakers) + ": " + cmp.Or(countOps(a).String(), "no edits")
		}
		if q.room != whole {
			shown.Columns, shown.Note = abridge(shown.Columns)
			o.Folded, o.Shortened = !v.Counted && len(shown.Columns) > maxUnfolded, o.Shortened || shown.Note != ""
		}
		return shown
	})
	o.Shortened = o.Shortened || !ok || o.Candidates.Omitted+o.Alignments.Omitted+o.Tables.Omitted > 0 || q.cuts(s.Predictions) ||
		slices.ContainsFunc(o.Tables.Items, func(t tablePair) bool { return t.Sides[0].Cut() || t.Sides[1].Cut() })
	return o
}

func countOps(alignments ...analysis.Alignment) (counts opCounts) {
	for _, a := range alignments {
		for _, op := range a.Ops {
			counts[op]++
		}
	}
	return counts
}

// method says how a view's alignments relate to its score, and which signs they may have.
type method struct {
	Text                 string
	Characters, Forgives bool
}

func methodOf(v *analysis.View) method {
	m, unit := method{Characters: v.Characters, Forgives: v.Forgives()}, "word"
	if v.Characters {
		unit = "character"
	}
	switch name := v.Metric.Name(); {
	case name == "bwer" || name == "uwer":
		m.Text = "These are all the word edits. Of these, bwer counts those of keywords, and uwer the others."
	case v.Counted:
		m.Text = fmt.Sprintf("These are the %s edits that %s counted, on the text as it compared it.", unit, safeName(v.Spec))
	default:
		m.Text = fmt.Sprintf("%s does not count these %s edits. They only show where a prediction and its closest reference differ.", safeName(v.Spec), unit)
	}
	return m
}

// escapeID makes a name safe in an element's id and in a link to it.
func escapeID(name string) string {
	var id strings.Builder
	for _, r := range safeName(name) {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_') {
			id.WriteRune(r)
		} else {
			fmt.Fprintf(&id, ".%x.", r)
		}
	}
	return id.String()
}
