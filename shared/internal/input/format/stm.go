package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// newTimedRecords makes room for a row with a span for each line of STM, CTM or RTTM, and charges each line its cost.
func (in *source) newTimedRecords(cost int) (*Records, error) {
	n := min(MaxSegments, strings.Count(in.text, "\n")) + 1
	if err := cmp.Or(checkLineEnds(in.Name, in.text), in.charge((cost-valueCost)*n)); err != nil {
		return nil, err
	}
	s := in.newRecords()
	s.IDsIgnoreCase, s.IDsByPlace = true, true
	s.texts, s.lines, s.Spans = make([]string, 0, n), make([]int32, 0, n), make([]Span, 0, n)
	return s, nil
}

// cutTokens splits the first len(tokens) tokens off a line, and returns the rest.
func cutTokens(line string, tokens []string) (rest string) {
	for i := range tokens {
		tokens[i], line = CutID(line)
	}
	return line
}

// cutSTM splits "recording channel speaker start end words". The words may start with labels.
func cutSTM(line string) (span Span, words string, ok bool) {
	var tokens [5]string
	words = cutTokens(line, tokens[:])
	start, hasStart := parseNumber(tokens[3])
	end, hasEnd := parseNumber(tokens[4])
	return Span{Recording: tokens[0], Channel: tokens[1], Speaker: tokens[2], Start: start, End: end, Timed: true}, words, hasStart && hasEnd && start <= end
}

// cutLabels splits off a first token in angle brackets, such as <o,f0,male>.
func cutLabels(words string) (labels, rest string) {
	if labels, rest = CutID(words); strings.LastIndex(labels, "<") == 0 && strings.HasSuffix(labels, ">") {
		return labels, rest
	}
	return "", words
}

// hasLabels reports whether most lines have a single label, such as <male>. If not, a line that starts with <unk> starts with a word.
func hasLabels(text string) bool {
	balance := 0
	for _, line := range nistLines(text) {
		_, words, _ := cutSTM(line)
		if labels, _ := cutLabels(words); labels != "" && !strings.Contains(labels, ",") {
			balance++
		} else if words != "" && !isIgnoreMark(words) {
			balance--
		}
	}
	return balance > 0
}

// isIgnoreMark reports whether a text holds NIST's mark for a stretch that is not scored.
func isIgnoreMark(text string) bool {
	return containsAny(text, ignoreMarkEnds) && strings.Contains(strings.ToUpper(strings.ReplaceAll(text, "_", "")), "IGNORETIMESEGMENTINSCORING")
}

// ignoreMarkEnds is what a quick search for the mark looks for.
var ignoreMarkEnds = []string{"_in_scoring", "_IN_SCORING", "_In_Scoring", "INSCORING"}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// refuseIgnoreMarks refuses references that were made from STM and kept its marks, which only STM can act on.
func (in *source) refuseIgnoreMarks(s *Records) error {
	if in.text != "" && !containsAny(in.text, ignoreMarkEnds) {
		return nil
	}
	for row := range s.Len {
		if slices.ContainsFunc(s.Row(row), isIgnoreMark) {
			return s.ErrorAt(problem.BadFormat, row, "ignore_time_segment_in_scoring marks a stretch of STM that is not scored, "+
				"and here it would be scored as a word; delete the row from the references and the predictions, or pass the STM itself")
		}
	}
	return nil
}

func mayBeSTM(in *source) bool {
	for _, line := range nistLines(in.start) {
		_, _, ok := cutSTM(line)
		return ok
	}
	return true
}

// isSTM asks for more than the format does, since a sentence may hold two numbers.
func isSTM(in *source) bool {
	return in.firstLinesPass(1, func(line string) bool {
		var tokens [5]string
		cutTokens(line, tokens[:])
		span, _, ok := cutSTM(line)
		return ok && isChannel(span.Channel) && !isNumber(tokens[0]+tokens[2]) && strings.Contains(tokens[3]+tokens[4], ".")
	})
}

func isChannel(token string) bool { return len(token) == 1 || token == "NA" }

// parseSTM reads NIST's segment time marks, with a row for each line.
func parseSTM(in *source) (*Records, error) {
	s, err := in.newTimedRecords(2 * turnCost) // A line also has an id and fields.
	if err != nil {
		return nil, err
	}
	labelled := hasLabels(in.text)
	var speakers, recordings, channels []string
	for number, line := range nistLines(in.text) {
		span, words, ok := cutSTM(line)
		if !ok {
			return nil, s.Errorf(problem.BadFormat, number,
				"this is not a line of STM; write the recording, the channel, the speaker, the start and the end in seconds, and then the words")
		}
		if labels, rest := cutLabels(words); labelled || strings.Contains(labels, ",") || strings.EqualFold(labels, "<o>") {
			words = rest
		}
		if isIgnoreMark(words) {
			span.Ignored, words = true, ""
		}
		if err := in.addTranscript(s, number, words); err != nil {
			return nil, err
		}
		s.Spans = append(s.Spans, span)
		s.IDs = append(s.IDs, fmt.Sprintf("%s_%s_%s_%g-%g", span.Recording, span.Channel, span.Speaker, span.Start, span.End))
		speakers, recordings, channels = append(speakers, span.Speaker), append(recordings, span.Recording), append(channels, span.Channel)
	}
	s.addField("speaker", speakers)
	s.addField("recording", recordings)
	s.addField("channel", channels)
	return s, nil
}
