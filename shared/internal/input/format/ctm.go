package format

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// cutCTM splits "recording channel start duration word confidence". rest is what follows the word.
func cutCTM(line string) (span Span, word, rest string, ok bool) {
	var tokens [5]string
	rest = cutTokens(line, tokens[:])
	start, hasStart := parseNumber(tokens[2])
	duration, hasDuration := parseNumber(tokens[3])
	span = Span{Recording: tokens[0], Channel: tokens[1], Start: start, End: start + duration, Timed: true}
	// A second word in place of the confidence would be lost.
	confidence, _ := CutID(rest)
	isConfidence := confidence == "" || isNumber(confidence) || strings.EqualFold(strings.Trim(confidence, "<>"), "NA")
	return span, tokens[4], rest, hasStart && hasDuration && tokens[4] != "" && isConfidence
}

func mayBeCTM(in *source) bool {
	for _, line := range nistLines(in.text) {
		_, _, _, ok := cutCTM(line)
		return ok
	}
	return true
}

// isCTM is false for STM whose speaker is a number, since there the word would be a time.
func isCTM(in *source) bool {
	return in.firstLinesPass(2, func(line string) bool {
		span, word, rest, ok := cutCTM(line)
		wordIsTime := isNumber(word) && strings.Contains(word, ".")
		return ok && isChannel(span.Channel) && strings.Contains(line, ".") && !HasSpace(rest) && !wordIsTime
	})
}

// parseCTM reads NIST's conversation time marks, with a row for each word.
func parseCTM(in *source) (*Records, error) {
	if err := checkLineEnds(in.Name, in.text); err != nil {
		return nil, err
	}
	s := in.newRecords()
	s.IDsIgnoreCase, s.IDsByPlace, s.TimedWords, s.Verbatim, s.Spans = true, true, true, true, []Span{}
	for number, line := range nistLines(in.text) {
		span, word, _, ok := cutCTM(line)
		switch {
		case strings.EqualFold(word, "<ALT_BEGIN>"):
			return nil, s.Errorf(problem.BadFormat, number, "the CTM offers alternative words; keep one of each set")
		case !ok:
			return nil, s.Errorf(problem.BadFormat, number,
				"this is not a line of CTM; write the recording, the channel, the start and the duration in seconds, and one word. A confidence may follow the word")
		case s.Len == MaxSegments:
			return nil, problem.Errorf(problem.TooLarge, "%s is over the limit of 5 million words; split it", s.Name)
		case word == "@" || word == "<eps>":
			word = "" // What NIST's tools and Kaldi write for no word.
		}
		s.addAt(number, word)
		s.Spans = append(s.Spans, span)
	}
	return s, nil
}
