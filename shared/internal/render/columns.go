package render

import (
	"iter"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/metrics"
)

// column is a stretch of the reference above the stretch of the prediction that
// was aligned with it: about one word. Lines break only between columns, so the
// letters of a word stay joined.
type column struct {
	Reference, Prediction []piece
	// Gap stands for a run of columns that were left out, and has their counts.
	Gap    bool
	counts opCounts
	alike  bool
}

// piece is printable text with one mark: a kind's letter, or none for a hit.
type piece struct {
	Text, Mark string
	// Written is how a forgiven word was written.
	Written string
}

// forgivenMark is for a word that is a hit only by the metric's rules.
const forgivenMark = "forgiven"

// Letters names the column's errors, as in "S" or "S×2 D". A star follows if
// one of them cannot be seen.
func (c column) Letters() string {
	var parts []string
	for _, k := range kinds {
		switch n := c.counts[k.op]; {
		case n == 1:
			parts = append(parts, k.Letter)
		case n > 1:
			parts = append(parts, k.Letter+"×"+strconv.Itoa(n))
		}
	}
	if c.alike {
		return strings.Join(parts, " ") + "*"
	}
	return strings.Join(parts, " ")
}

// block is the least that can be marked: a word, or whole graphemes on both sides.
type block struct {
	reference, prediction string
	counts                opCounts
}

// mark is the letter of the block's errors, or S if they are of several kinds.
func (b block) mark() string {
	if b.counts.errors() == 0 {
		return ""
	}
	for _, k := range kinds {
		if b.counts[k.op] == b.counts.errors() {
			return k.Letter
		}
	}
	return "S"
}

func (c *column) add(b block) {
	mark := b.mark()
	c.Reference, c.Prediction = extend(c.Reference, b.reference, mark), extend(c.Prediction, b.prediction, mark)
	c.counts.add(b.counts)
	c.alike = c.alike || mark != "" && analysis.LookAlike(b.reference, b.prediction)
}

func extend(pieces []piece, unit, mark string) []piece {
	if unit == "" {
		return pieces
	}
	shown := Printable(unit)
	if mark != "" && isInvisible(unit) {
		shown = visible(unit)
	}
	if last := len(pieces) - 1; last >= 0 && pieces[last].Mark == mark {
		pieces[last].Text += shown
		return pieces
	}
	return append(pieces, piece{Text: shown, Mark: mark})
}

func columnsOf(a analysis.Alignment, spaceless bool) []column {
	switch {
	case !a.Characters:
		return wordColumns(a)
	case spaceless:
		return characterColumns(a.Alignment, 6)
	}
	return characterColumns(a.Alignment, 32)
}

func wordColumns(a analysis.Alignment) []column {
	columns := make([]column, 0, len(a.Ops))
	for i, s := range analysis.Edits(a.Alignment) {
		b := block{reference: s.Reference, prediction: s.Prediction}
		b.counts[s.Op]++
		var c column
		c.add(b)
		if written, ok := a.Forgiven[i]; ok {
			c.Reference = []piece{{plain(c.Reference), forgivenMark, safeName(written.Reference)}}
			c.Prediction = []piece{{plain(c.Prediction), forgivenMark, safeName(written.Prediction)}}
		}
		columns = append(columns, c)
	}
	return columns
}

// characterColumns ends a column at a space that both sides have. So that a line
// can always break, it also ends one at a wrong space once the column is half
// full, and anywhere once it has limit blocks.
func characterColumns(a metrics.Alignment, limit int) []column {
	var columns []column
	var c column
	blocks := 0
	end := func() {
		if blocks > 0 {
			columns, c, blocks = append(columns, c), column{}, 0
		}
	}
	for b := range graphemeBlocks(a) {
		if b.reference == " " && b.prediction == " " {
			end()
			continue
		}
		c.add(b)
		if blocks++; blocks >= limit || blocks >= limit/2 && (b.reference == " " || b.prediction == " ") {
			end()
		}
	}
	end()
	return columns
}

// graphemeBlocks joins edits until both sides have come to the end of a grapheme.
// An error in one code point thus marks its whole conjunct, and is counted once.
func graphemeBlocks(a metrics.Alignment) iter.Seq[block] {
	return func(yield func(block) bool) {
		reference, prediction := newCursor(a.Reference), newCursor(a.Prediction)
		var counts opCounts
		for _, s := range analysis.Edits(a) {
			counts[s.Op]++
			reference.end += len(s.Reference)
			prediction.end += len(s.Prediction)
			if reference.boundary[reference.end] && prediction.boundary[prediction.end] {
				if !yield(block{reference.take(), prediction.take(), counts}) {
					return
				}
				counts = opCounts{}
			}
		}
	}
}

// cursor moves over one side of an alignment.
type cursor struct {
	text       string
	boundary   []bool // by byte offset: may a mark begin or end here?
	start, end int
}

func newCursor(units []string) *cursor {
	c := &cursor{text: strings.Join(units, "")}
	c.boundary = make([]bool, len(c.text)+1)
	c.boundary[0] = true
	offset := 0
	for _, cluster := range analysis.Clusters(c.text) {
		offset += len(cluster)
		c.boundary[offset] = true
	}
	return c
}

func (c *cursor) take() string {
	taken := c.text[c.start:c.end]
	c.start = c.end
	return taken
}

func plain(pieces []piece) string {
	var out strings.Builder
	for _, p := range pieces {
		out.WriteString(p.Text)
	}
	return out.String()
}
