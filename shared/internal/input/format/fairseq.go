package format

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// fairseqSentence is the lines of a log that share a number.
type fairseqSentence struct {
	line           int
	source, target []string
	hypotheses     []string
	postprocessed  []string
}

// cutFairseq splits a line such as "H-12<tab>-0.47<tab>words". kind is 0 for other lines of the log.
func cutFairseq(line string) (kind byte, number int, rest string) {
	if len(line) < 3 || line[1] != '-' || !strings.ContainsAny(line[:1], "STHD") {
		return 0, 0, ""
	}
	digits, rest, _ := strings.Cut(strings.TrimRight(line[2:], "\r\n"), "\t")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 {
		return 0, 0, ""
	}
	return line[0], number, rest
}

// isLogLine reports whether a line is one that fairseq prints beside its sentences: P-12 and the like, a dated message or the score.
func isLogLine(line string) bool {
	tag, _ := CutID(line)
	kind, number, _ := strings.Cut(tag, "-")
	return tag == "" || len(kind) == 1 && !strings.ContainsAny(kind, "STHD") && isNumber(number) ||
		strings.ContainsAny(tag[:1], "0123456789|[") || tag == "Generate" || strings.HasPrefix(tag, "BLEU")
}

// isFairseq looks past the many lines that the program logs before its first sentence.
func isFairseq(in *source) bool {
	top := in.text[:min(len(in.text), 64<<10)]
	for _, mark := range []string{"H-", "D-"} {
		at := strings.Index(top, "\n"+mark) + 1
		line, _, _ := strings.Cut(top[at:], "\n")
		if kind, _, rest := cutFairseq(line); kind == mark[0] {
			score, _, _ := strings.Cut(rest, "\t")
			return isNumber(score)
		}
	}
	return false
}

// parseFairseq reads what fairseq-generate prints, and sorts the sentences by their
// numbers. S is the source and T the reference. H is a hypothesis, and D is the same
// after detokenising, which is taken where the log has it.
func parseFairseq(in *source) (*Records, error) {
	sentences := map[int]*fairseqSentence{}
	line, last, afterText := 0, -1, false
	for text := range strings.Lines(in.text) {
		line++
		kind, number, rest := cutFairseq(text)
		if kind == 0 && afterText && !isLogLine(text) {
			return nil, in.origin.Errorf(problem.BadFormat, line, "the line may be the rest of the sentence above; join it to that line, or delete it")
		}
		if afterText = kind != 0 || afterText && IsBlank(text); kind == 0 {
			continue
		}
		sentence := sentences[number]
		if sentence == nil {
			if len(sentences) == MaxSegments {
				return nil, tooManyRows(in.Name)
			}
			if err := in.charge(8 * valueCost); err != nil {
				return nil, err
			}
			sentence = &fairseqSentence{line: line}
			sentences[number] = sentence
		}
		score, words, _ := strings.Cut(rest, "\t")
		switch {
		case kind == 'S':
			sentence.source = append(sentence.source, rest)
		case kind == 'T':
			sentence.target = append(sentence.target, rest)
		case !isNumber(score) && score != "-inf" && score != "nan":
			return nil, in.origin.Errorf(problem.BadFormat, line, "the hypothesis has no score before it; keep the lines as fairseq prints them, with their tabs")
		case kind == 'H':
			sentence.hypotheses = append(sentence.hypotheses, words)
		default:
			sentence.postprocessed = append(sentence.postprocessed, words)
		}
		// A sentence's candidates stand together, so others further on are from another run.
		isRerun := number != last && (kind == 'H' && len(sentence.hypotheses) > 1 || kind == 'D' && len(sentence.postprocessed) > 1)
		if len(sentence.source) > 1 || len(sentence.target) > 1 || isRerun {
			return nil, in.origin.Errorf(problem.DuplicateID, line, "sentence %d is also on line %d; keep the log of one run", number, sentence.line)
		}
		last = number
	}
	if len(sentences) == 0 {
		return nil, in.notFormat("lines such as H-0")
	}
	return in.fairseqRecords(sentences)
}

func (in *source) fairseqRecords(sentences map[int]*fairseqSentence) (*Records, error) {
	s := in.newRecords()
	for _, number := range slices.Sorted(maps.Keys(sentences)) {
		sentence := sentences[number]
		texts := [...][]string{Reference: sentence.target, Prediction: sentence.postprocessed, Source: sentence.source}[in.Role]
		if in.Role == Prediction && texts == nil {
			if texts = sentence.hypotheses; texts == nil {
				s.Nulls = append(s.Nulls, s.Len)
			}
		}
		switch {
		case texts == nil && in.Role == Reference:
			return nil, s.Errorf(problem.NoReferences, sentence.line, "sentence %d has no T line, which is its reference; pass the references with --ref", number)
		case texts == nil && in.Role == Source:
			return nil, s.Errorf(problem.BadFormat, sentence.line, "sentence %d has no S line, which is its source; pass the sources in a file of lines", number)
		}
		s.addAt(sentence.line, texts...)
		s.IDs, s.Sources = append(s.IDs, strconv.Itoa(number)), append(s.Sources, strings.Join(sentence.source, ""))
	}
	if all(s.Sources, IsBlank) {
		s.Sources = nil
	}
	return s, nil
}

// isNumber reports whether a text is a finite number in digits.
func isNumber(text string) bool {
	_, ok := parseNumber(text)
	return ok
}

func parseNumber(text string) (float64, bool) {
	if text == "" || !strings.ContainsAny(text[:1], "0123456789.-+") {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}
