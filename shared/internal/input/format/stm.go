package format

import (
	"fmt"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// cutTokens splits the first len(tokens) tokens off a line, and returns the rest.
func cutTokens(line string, tokens []string) (rest string) {
	for i := range tokens {
		tokens[i], line = CutID(line)
	}
	return line
}

// cutSTM splits "recording channel speaker start end <labels> words".
func cutSTM(line string) (span Span, words string, ok bool) {
	var tokens [5]string
	words = cutTokens(line, tokens[:])
	start, hasStart := parseNumber(tokens[3])
	end, hasEnd := parseNumber(tokens[4])
	if labels, rest := CutID(words); strings.HasPrefix(labels, "<") && strings.HasSuffix(labels, ">") {
		words = rest
	}
	return Span{Recording: tokens[0], Channel: tokens[1], Speaker: tokens[2], Start: start, End: end, Timed: true}, words, hasStart && hasEnd && start <= end
}

func mayBeSTM(in *source) bool {
	for _, line := range nistLines(in.text) {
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
	if err := checkLineEnds(in.Name, in.text); err != nil {
		return nil, err
	}
	s := in.newRecords()
	s.IDsIgnoreCase, s.IDsByPlace, s.Spans = true, true, []Span{}
	var speakers, recordings, channels []string
	for number, line := range nistLines(in.text) {
		span, words, ok := cutSTM(line)
		if !ok {
			return nil, s.Errorf(problem.BadFormat, number,
				"this is not a line of STM; write the recording, the channel, the speaker, the start and the end in seconds, and then the words")
		}
		if strings.Contains(strings.ToUpper(strings.ReplaceAll(words, "_", "")), "IGNORETIMESEGMENTINSCORING") {
			span.Ignored, words = true, ""
		}
		if err := s.addTranscript(number, words); err != nil {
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
