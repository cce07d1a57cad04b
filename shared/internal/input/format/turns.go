package format

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// turnColumns is the columns of a table that say who spoke when. Any of them may be nil.
type turnColumns struct {
	recording, channel, speaker, start, end, duration *column
}

func (c turnColumns) hasTimes() bool { return c.start != nil && (c.end != nil || c.duration != nil) }

// findTurns returns the columns of a table whose rows may be turns, as in SegLST. It reports false for any other table.
func (t *table) findTurns(names FieldNames) (c turnColumns, ok bool) {
	find := func(keys ...string) *column {
		found, _ := t.find(keys) // A name that is there twice names no column.
		return found
	}
	c = turnColumns{find(recordingKeys...), find("channel"), find(speakerKeys...), find(startKeys...), find(endKeys...), find("duration")}
	// Where turns have times, the name of the audio file may stand for the recording.
	if file := find(audioKeys...); c.recording == nil && c.speaker != nil && c.hasTimes() && c.start.key != "offset" && repeats(file) {
		c.recording = file
	}
	isSegLST := c.recording != nil && find(wordsKey) != nil && find(referenceKeys...) == nil
	return c, names.ID != NoIDField && (isSegLST || c.speaker != nil && (c.recording != nil || names.oneRecording))
}

func repeats(c *column) bool {
	if c == nil {
		return false
	}
	_, _, found := FirstRepeat(c.cells)
	return found
}

// namesNoTurn reports whether a column that has a name for ids names the turns' recording, and not each turn.
func (c turnColumns) namesNoTurn(id *column) bool {
	return id == c.recording || slices.Contains(audioKeys, id.key) && (c.start == nil || c.start.key != "offset") && repeats(id)
}

// turnTexts returns the words of a table of turns that has no field with a usual name for its role.
// A table with times and no words at all says only who spoke when, and gets an empty column.
func (t *table) turnTexts(names FieldNames) []*column {
	turns, ok := t.findTurns(names)
	if !ok || slices.ContainsFunc(t.columns, func(c *column) bool { return isTextField(c.key) }) {
		return nil
	}
	if words, _ := t.find([]string{wordsKey}); words != nil {
		return []*column{words}
	}
	if !turns.hasTimes() || slices.ContainsFunc(t.columns, func(c *column) bool { return t.couldBePrediction(c, names, nil) }) {
		return nil
	}
	return []*column{noWords}
}

// noWords is the column of text of a table that has none.
var noWords = &column{}

// readSpans gives each row its recording, its speaker and its times. If the rows have ids, they may
// also be segments of their own, so then a value that cannot be read only leaves its span incomplete.
func (t *table) readSpans(s *Records, c turnColumns) error {
	if err := t.cover(turnCost * int64(s.Len)); err != nil {
		return err
	}
	values := func(c *column) []string {
		if c == nil {
			return make([]string, s.Len)
		}
		return t.labels(c)
	}
	recordings, channels, speakers := values(c.recording), values(c.channel), values(c.speaker)
	starts, ends, durations := values(c.start), values(c.end), values(c.duration)
	const orByPosition = ". If the rows are segments and not turns, set " + message.IDField + " to none"
	spans := make([]Span, s.Len)
	for row := range spans {
		start, hasStart := parseSeconds(starts[row])
		end, hasEnd := parseSeconds(ends[row])
		if duration, ok := parseSeconds(durations[row]); ok && ends[row] == "" {
			end, hasEnd = start+duration, true
		}
		timed := hasStart && hasEnd && start <= end
		switch {
		case s.IDs != nil && recordings[row] == "":
			return nil
		case c.recording != nil && recordings[row] == "":
			return s.ErrorAt(problem.BadFormat, row, "the turn has no recording; give every row one%s", orByPosition)
		case s.IDs == nil && !timed && (starts[row] != "" && !hasStart || ends[row] != "" && (!hasEnd || hasStart)):
			return s.ErrorAt(problem.BadFormat, row, "the turn's times are not valid; give the start and then the end, in seconds or as 00:01:02.5%s", orByPosition)
		}
		spans[row] = Span{Recording: recordings[row], Channel: channels[row], Speaker: speakers[row], Start: start, End: end, Timed: timed}
	}
	s.Spans = spans
	return nil
}

// parseSeconds reads 62.5, 62,5 or 01:02.5.
func parseSeconds(text string) (float64, bool) {
	if strings.Contains(text, ":") {
		return parseClock(text)
	}
	return parseNumber(strings.Replace(text, ",", ".", 1))
}

// readKeywords gives each row the words of its field "keywords": a list, or a text that separates them.
func (t *table) readKeywords(s *Records) error {
	c, _ := t.find([]string{keywordsKey})
	if c == nil || slices.Contains(t.scored, c) {
		return nil
	}
	if err := t.readPrintedLists(c); err != nil {
		return err
	}
	extras := make([]*Extra, s.Len)
	for row, cell := range t.cells(c) {
		extra := Extra{Keywords: []string{}}
		if own := s.Extra(row); own != nil {
			extra.Turns = own.Turns
		}
		switch {
		case c.json && strings.HasPrefix(cell, "["):
			for item := range inside(cell) {
				if item[0] == '{' || item[0] == '[' {
					return nil // Some other use of the name.
				}
				extra.Keywords = append(extra.Keywords, jsonLabel(item))
			}
		case c.json:
			cell = jsonLabel(cell)
			fallthrough
		default:
			separators := ",;|\n"
			// With only spaces, it is one phrase if the reference has that phrase.
			if !strings.ContainsAny(cell, separators) && !strings.Contains(strings.ToLower(s.First(row)), strings.ToLower(strings.TrimSpace(cell))) {
				separators = " "
			}
			if err := t.chargeMarks(cell, separators); err != nil {
				return err
			}
			for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == 0 || strings.ContainsRune(separators, r) }) {
				extra.Keywords = append(extra.Keywords, strings.TrimSpace(word))
			}
		}
		if err := t.charge(3 * valueCost); err != nil {
			return err
		}
		extra.Keywords = slices.DeleteFunc(extra.Keywords, IsBlank)
		extras[row] = &extra
	}
	s.Extras = extras
	return nil
}
