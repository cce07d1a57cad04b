package format

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// tokenTypes lists what NIST and NeMo write after the confidence.
var tokenTypes = []string{"", "lex", "frag", "fp", "un-lex", "for-lex", "non-lex", "misc", "noscore", "word", "token"}

// cutCTM splits "recording channel start duration word confidence type speaker", of which
// the last three may be left out. rest is what follows the word.
func cutCTM(line string) (span Span, word, rest string, ok bool) {
	var tokens [5]string
	var tail [3]string
	rest = cutTokens(line, tokens[:])
	// More words in place of these would be lost.
	hasNoWords := cutTokens(rest, tail[:]) == "" && (tail[0] == "" || isNumber(tail[0]) || isNA(tail[0])) &&
		(slices.Contains(tokenTypes, strings.ToLower(tail[1])) || isNA(tail[1]) || isNumber(tail[1]))
	start, hasStart := parseNumber(tokens[2])
	duration, hasDuration := parseNumber(tokens[3])
	span = Span{Recording: tokens[0], Channel: tokens[1], Start: start, End: start + duration, Timed: true}
	if !isNA(tail[2]) && tail[2] != "null" {
		span.Speaker = tail[2]
	}
	return span, tokens[4], rest, hasStart && hasDuration && tokens[4] != "" && hasNoWords
}

func mayBeCTM(in *source) bool {
	for _, line := range nistLines(in.start) {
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
	s, err := in.newTimedRecords(turnCost)
	if err != nil {
		return nil, err
	}
	s.TimedWords, s.Verbatim = true, true
	for number, line := range nistLines(in.text) {
		span, word, _, ok := cutCTM(line)
		switch {
		case strings.EqualFold(word, "<ALT_BEGIN>"):
			return nil, s.Errorf(problem.BadFormat, number, "the CTM offers alternative words; keep one of each set")
		case !ok:
			return nil, s.Errorf(problem.BadFormat, number,
				"this is not a line of CTM; write the recording, the channel, the start and the duration in seconds, and one word. A confidence may follow the word")
		case word == "@" || word == "<eps>":
			word = "" // What NIST's tools and Kaldi write for no word.
		}
		s.addAt(number, withoutTags(word))
		s.Spans = append(s.Spans, span)
	}
	return s, nil
}
