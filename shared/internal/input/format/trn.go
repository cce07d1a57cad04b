package format

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// parseTRN reads NIST transcripts: on each line, words and then an id in parentheses.
func parseTRN(in *source) (*Records, error) {
	if err := checkLineEnds(in.Name, in.text); err != nil {
		return nil, err
	}
	s := in.newRecords()
	s.IDsByPlace, s.IDsIgnoreCase = true, true
	for number, line := range nistLines(in.text) {
		words, id := cutTRNID(line)
		if id == "" {
			return nil, s.Errorf(problem.BadFormat, number,
				"the line does not end in an id in parentheses, as in \"some words (utt-1)\"; add one, or name another format with %s", message.Format)
		}
		if err := in.addTranscript(s, number, words); err != nil {
			return nil, err
		}
		s.IDs = append(s.IDs, id)
	}
	return s, nil
}

func isTRN(in *source) bool {
	return in.firstLinesPass(2, func(line string) bool {
		_, id := cutTRNID(line)
		return IsCode(id)
	})
}

// addTranscript adds a row in NIST's notation, in which a reference may hold alternatives.
func (in *source) addTranscript(s *Records, line int, words string) error {
	switch {
	case s.Len == MaxSegments:
		return tooManyRows(s.Name)
	case tooLong(words):
		return tooLongError(s.Origin, line)
	}
	if words = withoutTags(words); !strings.ContainsAny(words, "{}") {
		s.addAt(line, words)
		return nil
	}
	slots, err := in.parseAlternatives(words)
	switch {
	case problem.As(err) != nil:
		return err
	case s.Role == Prediction && slices.ContainsFunc(slots, func(slot []string) bool { return len(slot) > 1 }):
		return s.Errorf(problem.BadFormat, line, "the prediction offers alternatives in braces; keep one of each set")
	case s.Role != Reference:
		s.addAt(line, words)
		return nil
	case err != nil:
		return s.Errorf(problem.BadFormat, line, "%s; write alternatives as { a / b }, with @ for nothing", err)
	}
	s.addAt(line, firstSpellings(slots))
	s.setLattice(slots)
	return nil
}

// withoutTags reads "word;tag" as the word, and "\;" as a semicolon, as sclite does.
// A semicolon at either end of a word is punctuation, and stays.
func withoutTags(words string) string {
	if !strings.Contains(words, ";") {
		return words
	}
	var kept strings.Builder
	for word := range strings.FieldsSeq(words) {
		for i := 1; i < len(word)-1; i++ {
			if word[i] == ';' && word[i-1] != '\\' {
				if tag := word[i+1:]; strings.ContainsFunc(tag, unicode.IsLetter) && !strings.ContainsAny(tag, "{}") {
					word = word[:i]
				}
				break
			}
		}
		kept.WriteByte(' ')
		kept.WriteString(strings.ReplaceAll(word, `\;`, ";"))
	}
	return kept.String()[1:]
}

// cutTRNID splits a trimmed line. The id is empty if the line has none.
func cutTRNID(line string) (words, id string) {
	open := strings.LastIndexByte(line, '(')
	if open < 0 || !strings.HasSuffix(line, ")") {
		return line, ""
	}
	return strings.TrimSpace(line[:open]), strings.TrimSpace(line[open+1 : len(line)-1])
}

var errBraces = errors.New("the braces do not pair up, or are nested too deeply")

// parseAlternatives makes a slot of each word and of each "{ a / b }". A word in
// braces of its own, such as {laugh}, is an ordinary word.
func (in *source) parseAlternatives(words string) (slots [][]string, err error) {
	if err := in.chargeMarks(words, " \t{}/"); err != nil {
		return nil, err
	}
	for tokens := braceTokens(words); len(tokens) > 0; {
		slot := tokens[:1:1]
		switch tokens[0] {
		case "{":
			slot, tokens, err = in.readSpellings(tokens[1:], 1)
		case "}":
			err = errBraces
		default:
			tokens = tokens[1:]
		}
		if err != nil {
			return nil, err
		}
		slots = append(slots, slot)
	}
	return slots, nil
}

// braceTokens splits words at spaces and around braces.
func braceTokens(words string) (tokens []string) {
	for word := range strings.FieldsSeq(words) {
		isTag := strings.Count(word, "{") == strings.Count(word, "}") && !strings.Contains(word, "/")
		for !isTag && strings.ContainsAny(word, "{}") {
			end := max(1, strings.IndexAny(word, "{}"))
			tokens, word = append(tokens, word[:end]), word[end:]
		}
		if word != "" {
			tokens = append(tokens, word)
		}
	}
	return tokens
}

// readSpellings reads up to a closing brace, and returns every way to read the inside.
// Slashes that stand alone divide it, so that "and/or" may be a spelling. If none does, every slash divides it.
func (in *source) readSpellings(tokens []string, depth int) (spellings, rest []string, err error) {
	const deepest = 10
	if end := slices.IndexFunc(tokens, func(t string) bool { return t == "{" || t == "}" || t == "/" }); end >= 0 && tokens[end] == "}" {
		for spelling := range strings.SplitSeq(strings.Join(tokens[:end], " "), "/") {
			spellings = append(spellings, strings.Join(slices.DeleteFunc(strings.Fields(spelling), func(t string) bool { return t == "@" }), " "))
		}
		return spellings, tokens[end+1:], nil
	}
	for current := []string{""}; len(tokens) > 0 && depth <= deepest; {
		next := tokens[:1]
		switch tokens = tokens[1:]; next[0] {
		case "}":
			return append(spellings, current...), tokens, nil
		case "/":
			spellings, current = append(spellings, current...), []string{""}
			continue
		case "@":
			continue
		case "{":
			if next, tokens, err = in.readSpellings(tokens, depth+1); err != nil {
				return nil, nil, err
			}
		}
		var longer []string
		for _, start := range current {
			for _, end := range next {
				if err := in.charge(4*valueCost + len(start) + len(end)); err != nil {
					return nil, nil, err
				}
				longer = append(longer, strings.TrimSpace(start+" "+end))
			}
		}
		current = longer
	}
	return nil, nil, errBraces
}

// firstSpellings is the reference that metrics other than oiwer read.
func firstSpellings(slots [][]string) string {
	words := make([]string, 0, len(slots))
	for _, slot := range slots {
		if slot[0] != "" {
			words = append(words, slot[0])
		}
	}
	return strings.Join(words, " ")
}
