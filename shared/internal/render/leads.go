package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
)

// leadExample is a segment with the outputs of two systems.
type leadExample struct {
	quotedSegment
	// Winner is the letter of the better system. It is empty for a tie.
	Winner, Gain string
	Outputs      [2]markedOutput
}

type markedOutput struct {
	Letter, Score string
	Pieces        []piece
	Strips        []strip
}

// differenceMarks are the classes that the style sheet has for differences.
var differenceMarks = map[analysis.Difference]string{analysis.InReference: "matched", analysis.NotInReference: "unmatched", analysis.LooksAlike: "alike"}

func (q *quoter) lead(p analysis.Pair, i int) leadExample {
	var predictions []string
	for _, v := range p {
		predictions = append(predictions, strings.Join(v.Segments[i].Predictions[:min(1, len(v.Segments[i].Predictions))], ""))
	}
	x := leadExample{quotedSegment: q.quote(p[0], i, predictions)}
	if lead := p.Lead(i); lead.Winner >= 0 {
		x.Winner, x.Gain = sideLetters[lead.Winner], fmt.Sprintf("%.3f", 100*lead.Gain)
	}
	found, ok := p.Differences(i, &q.left)
	if !ok {
		found.Outputs = [2][]analysis.Span{{{Text: predictions[0]}}, {{Text: predictions[1]}}}
		x.Notes = slices.Insert(x.Notes, 0, "This segment is too long to mark its differences here.")
	}
	for _, e := range found.Alike {
		x.Notes = append(x.Notes, fmt.Sprintf("* %s has other code points than it seems to: %s.", leftToRight(safeName(e.Prediction)), codePointDifference(e.Reference, e.Prediction)))
	}
	for side, v := range p {
		x.Outputs[side] = markedOutput{sideLetters[side], percent(v.Value(i)), markedPieces(found.Outputs[side], q.room.limit(excerptBytes)), q.strips(v, v.Segments[i])}
	}
	return x
}

// markedPieces shows the first bytes of an output.
func markedPieces(spans []analysis.Span, left int) (pieces []piece) {
	for _, span := range spans {
		p := piece{Text: clip(span.Text, left), Mark: differenceMarks[span.Difference]}
		if p.Mark != "" && isInvisible(span.Text) {
			p.Text = visible(span.Text)
		}
		pieces = append(pieces, p)
		if left -= len(span.Text); left < 0 {
			break
		}
	}
	return pieces
}

// wordRow is a word with a count for each system.
type wordRow struct {
	phrase
	URL, Part, Note string
	InReferences    int
	Counts          [2]int
}

func (s *Site) wordRow(c analysis.WordCount, counts [2]int) wordRow {
	query := queryOf(c.View)
	query.Word = c.Text
	row := wordRow{phrase: styleOf(c.View).phrase(standAlone(c.Text)), URL: s.listURL(query), Part: safeName(c.View.Part.Name), InReferences: c.InReferences, Counts: counts}
	if isDamaged(c.Text) {
		row.Note = damageNote
	}
	return row
}
