package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func isVTT(in *source) bool { return strings.HasPrefix(in.start, "WEBVTT") }

func isSRT(in *source) bool {
	number, rest, _ := strings.Cut(in.start, "\n")
	line, _, _ := strings.Cut(rest, "\n")
	_, _, ok := cueTimes(line)
	return ok && isNumber(strings.TrimSpace(number))
}

func parseVTT(in *source) (*Records, error) {
	if !isVTT(in) && !isSRT(in) && !IsBlank(in.text) {
		return nil, in.notFormat("first line WEBVTT")
	}
	return parseSubtitles(in)
}

// parseSubtitles makes one segment of the text of all cues, in the order of their times.
func parseSubtitles(in *source) (*Records, error) {
	if err := in.checkEntities(); err != nil {
		return nil, err
	}
	cues, err := in.readCues()
	if err != nil {
		return nil, err
	}
	for i, c := range cues {
		if c.end < c.start && i+1 < len(cues) && cues[i+1].start < c.start {
			return nil, in.origin.Errorf(problem.BadFormat, c.line, "the cue starts after its own end and after the next cue; correct its times")
		}
	}
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.start, b.start) })
	s := in.newPages()
	s.Add(joinCues(cues))
	return s, nil
}

// readCues splits SRT or WebVTT. A line is text of the last cue unless it is plainly
// something else, so a stray blank line loses nothing.
func (in *source) readCues() (cues []cue, err error) {
	lines := strings.Split(withLF(in.text), "\n")
	isWebVTT := isVTT(in)
	inBlock := false // A WebVTT block that holds no cue.
	for i, raw := range lines {
		line := strings.TrimSpace(raw)
		if line == "" {
			inBlock = false
			continue
		}
		if start, end, ok := cueTimes(line); ok {
			if err := in.charge(4 * valueCost); err != nil {
				return nil, err
			}
			cues, inBlock = append(cues, cue{line: i + 1, start: start, end: end}), false
			continue
		}
		afterBlank := i == 0 || IsBlank(lines[i-1])
		// In WebVTT only an empty line ends a cue, but editors leave spaces on such lines too.
		afterEmpty := i == 0 || lines[i-1] == ""
		nextCue := linesToCue(lines[i+1:])
		first, _ := CutID(line)
		switch {
		case inBlock:
		case isWebVTT && afterBlank && (afterEmpty || cues == nil || len(cues[len(cues)-1].lines) > 0) &&
			slices.Contains([]string{"NOTE", "STYLE", "REGION"}, first):
			inBlock = true
		case isWebVTT && cues == nil && (strings.HasPrefix(line, "WEBVTT") || isHeaderLine(line)):
		case looksLikeTimes(line):
			return nil, in.origin.Errorf(problem.BadFormat, i+1, "the cue's times are not valid; write them as 00:00:01,000 --> 00:00:02,500")
		case isNumber(line) && (nextCue == 1 || nextCue > 1 && afterBlank):
		case isWebVTT && nextCue == 1 && (afterEmpty || afterBlank && LooksLikeID(line)):
		case cues == nil:
			return nil, in.origin.Errorf(problem.BadFormat, i+1,
				"the text has no cue, so this is not SRT or WebVTT; put times above it, or name the file's format with %s", message.Format)
		case afterBlank && line == strconv.Itoa(len(cues)+1) && all(lines[i+1:], IsBlank):
			return nil, in.origin.Errorf(problem.BadFormat, i+1, "the last cue has a number and no times, so the file is cut short; write it again")
		default:
			last := &cues[len(cues)-1]
			last.lines = append(last.lines, line)
		}
	}
	return cues, nil
}

// isHeaderLine reports whether a line is like "Kind: captions" or "X-TIMESTAMP-MAP=...".
func isHeaderLine(line string) bool {
	end := strings.IndexAny(line, ":=")
	return end > 0 && isASCIILetter(rune(line[0])) && isIdentifier(strings.ReplaceAll(line[:end], "-", "_"))
}

// linesToCue returns the number, from 1, of the first line that is not blank, if it holds a cue's times. Otherwise it is 0.
func linesToCue(lines []string) int {
	if i := slices.IndexFunc(lines, func(line string) bool { return !IsBlank(line) }); i >= 0 {
		if _, _, ok := cueTimes(lines[i]); ok {
			return i + 1
		}
	}
	return 0
}

// cueTimes reads "00:01.000 --> 00:02.500". Settings such as align:start may follow, but words may not.
func cueTimes(line string) (start, end float64, ok bool) {
	from, rest, found := strings.Cut(line, "-->")
	if !found {
		return 0, 0, false
	}
	to, settings := CutID(rest)
	start, hasStart := parseClock(strings.TrimSpace(from))
	end, hasEnd := parseClock(to)
	for setting := range strings.FieldsSeq(settings) {
		hasEnd = hasEnd && strings.Contains(setting, ":") && IsASCII(setting)
	}
	return start, end, hasStart && hasEnd
}

// parseClock reads 01:02:03.5, 02:03,5 or 02:03 as seconds.
func parseClock(text string) (seconds float64, ok bool) {
	if colons := strings.Count(text, ":"); colons < 1 || colons > 2 || len(text) > 20 {
		return 0, false
	}
	for part := range strings.SplitSeq(strings.Replace(text, ",", ".", 1), ":") {
		n, ok := parseNumber(part)
		if !ok || !isDigit(rune(part[0])) {
			return 0, false
		}
		seconds = 60*seconds + n
	}
	return seconds, true
}

// looksLikeTimes reports whether a line that is not a cue's times was meant to be. It
// starts with a time that is more exact than a time of day, and has an arrow, a second such time or no words.
func looksLikeTimes(line string) bool {
	const longest = 40
	line = line[:min(len(line), longest)]
	if colon := strings.IndexByte(line, ':'); colon < 0 || colon > 4 {
		return strings.Contains(line, "-->") && strings.Count(line, ":") > 1
	}
	exact := 0
	for token := range strings.FieldsFuncSeq(line, func(r rune) bool { return !isDigit(r) && !strings.ContainsRune(":.,;", r) }) {
		if token = strings.Trim(token, ":.,;"); strings.Contains(token, ":") && len(token) > len("10:30") {
			exact++
		}
	}
	hasArrow := strings.Contains(line, "->") && strings.Count(line, ":") > 1
	return !strings.ContainsAny(line[:1], "<[") &&
		(hasArrow || exact > 1 || exact == 1 && strings.ContainsAny(line, ".,") && !strings.ContainsFunc(line, unicode.IsLetter))
}
