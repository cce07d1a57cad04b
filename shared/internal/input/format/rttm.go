package format

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// otherRTTMTypes lists the kinds of line in NIST's definition that say nothing of who spoke when.
var otherRTTMTypes = []string{
	"SPKR-INFO", "SEGMENT", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH", "FILLER", "EDIT", "IP", "SU", "CB", "A/P",
}

// cutRTTM splits "SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>".
func cutRTTM(line string) (kind string, span Span, ok bool) {
	var tokens [10]string
	rest := cutTokens(line, tokens[:])
	start, hasStart := parseNumber(tokens[3])
	duration, hasDuration := parseNumber(tokens[4])
	span = Span{Recording: tokens[1], Channel: tokens[2], Speaker: tokens[7], Start: start, End: start + duration, Timed: true}
	// A speaker's name with a space in it runs into the columns of numbers, and would merge with other names.
	isTail := func(token string) bool { return token == "" || isNA(token) || isNumber(token) }
	return strings.ToUpper(tokens[0]), span,
		hasStart && hasDuration && duration >= 0 && span.Speaker != "" && !isNA(span.Speaker) && all(tokens[8:], isTail) && rest == ""
}

func isNA(token string) bool {
	return strings.EqualFold(token, "<NA>") || strings.EqualFold(token, "NA")
}

func isRTTM(in *source) bool {
	return in.firstLinesPass(1, func(line string) bool {
		kind, _, ok := cutRTTM(line)
		return kind == "SPEAKER" && ok || slices.Contains(otherRTTMTypes, kind) && strings.Contains(line, "<NA>")
	})
}

// parseRTTM reads NIST's rich transcription time marks, with a row for each SPEAKER line.
func parseRTTM(in *source) (*Records, error) {
	s, err := in.newTimedRecords(turnCost)
	if err != nil {
		return nil, err
	}
	s.NoWords, s.Turns = true, true
	for number, line := range nistLines(in.text) {
		kind, span, ok := cutRTTM(line)
		switch {
		case slices.Contains(otherRTTMTypes, kind):
			continue
		case kind == "NOSCORE":
			return nil, s.Errorf(problem.BadFormat, number, "a NOSCORE line is not read; delete it, and list the stretches to score in a UEM file")
		case kind != "SPEAKER" || !ok:
			return nil, s.Errorf(problem.BadFormat, number, "this is not a line of RTTM; write SPEAKER, the recording, the channel, "+
				"the start and the duration in seconds, <NA> twice, the speaker's name without spaces, and <NA> twice")
		}
		s.addAt(number, "")
		s.Spans = append(s.Spans, span)
	}
	return s, nil
}

// ReadUEM reads NIST's list of the stretches to score: "recording channel start end" on each line.
func ReadUEM(name, text string) ([]Span, error) {
	if err := checkLineEnds(name, text); err != nil {
		return nil, err
	}
	var spans []Span
	for number, line := range nistLines(text) {
		var tokens [4]string
		rest := cutTokens(line, tokens[:])
		start, hasStart := parseNumber(tokens[2])
		end, hasEnd := parseNumber(tokens[3])
		switch {
		case !hasStart || !hasEnd || end < start || rest != "":
			return nil, message.Origin{Name: name, Unit: "line"}.Errorf(problem.BadFormat, number,
				"this is not a line of UEM; write the recording, the channel, and the start and the end in seconds")
		case len(spans) == MaxSegments:
			return nil, tooManyRows(name)
		}
		spans = append(spans, Span{Recording: tokens[0], Channel: tokens[1], Start: start, End: end, Timed: true})
	}
	return spans, nil
}
