package document

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// prepare readies a page of either kind for its parser, or refuses it as too large.
func prepare(source string) (string, error) {
	if source = withoutPictureData(source); len(source) > maxBytes || countMarks(source) > maxMarks {
		return "", problem.Errorf(problem.TooLarge, "the page is over the limit of 2 MiB or 300,000 marks of Markdown or HTML; split it")
	}
	// A model often puts a fence around the whole page, after any reasoning. Read as
	// a block of code, the page would keep all its marks.
	start := 0
	if at := strings.LastIndex(source, "</think>"); at >= 0 {
		start = at + len("</think>")
	}
	if page, fenced := Unfence(source[start:]); fenced {
		source = source[:start] + "\n\n" + page
	}
	return strings.ToValidUTF8(withoutPageFences(source), "\ufffd"), nil
}

// withoutPageFences blanks the fences of each block that says it is Markdown or HTML,
// as one does after "Here is the page:".
func withoutPageFences(source string) string {
	if !strings.Contains(source, "```") {
		return source
	}
	var kept strings.Builder
	var open []bool // for each fence that is open, whether it was blanked
	for line := range strings.Lines(source) {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		language, blank := strings.ToLower(strings.Trim(language, "` ")), false
		switch {
		case isFence && language == "" && len(open) > 0:
			blank, open = open[len(open)-1], open[:len(open)-1]
		case isFence:
			blank = language == "markdown" || language == "md" || language == "html"
			open = append(open, blank)
		}
		if blank {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// Cost says how many bytes of plain text take as long to read as a page. A caller that
// reads many pages charges it to its budget, so that a small archive cannot take minutes.
func Cost(source string) int64 {
	source = withoutPictureData(source)
	return 3*int64(len(source)) + 100*int64(countMarks(source))
}

// countMarks counts the characters that may start an element.
func countMarks(source string) (n int) {
	for _, mark := range "\n|<>[]*_~`#-+.)" {
		n += strings.Count(source, string(mark))
	}
	return n
}

// withoutPictureData leaves out the bytes of embedded pictures, which can be many
// times the size of the text.
func withoutPictureData(source string) string {
	const mark = ";base64,"
	if !strings.Contains(source, mark) {
		return source
	}
	var kept strings.Builder
	for piece := range strings.SplitAfterSeq(source, mark) {
		if kept.Len() > 0 {
			piece = strings.TrimLeft(piece, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")
		}
		kept.WriteString(piece)
	}
	return kept.String()
}

// Unfence returns what is inside a code fence that stands around all of a text. The
// closing fence may be missing, as when a model ran out of tokens.
func Unfence(text string) (inside string, fenced bool) {
	trimmed := strings.TrimSpace(text)
	if !strings.HasPrefix(trimmed, "```") && !strings.HasPrefix(trimmed, "~~~") {
		return text, false
	}
	inside = strings.TrimLeft(trimmed, trimmed[:1])
	fence := trimmed[:len(trimmed)-len(inside)]
	inside, closed := strings.CutSuffix(inside, fence)
	if !closed && (strings.Contains(inside, fence) || fence[0] == '~') {
		return text, false // a block of code that the text starts with, or a row of tildes
	}
	if language, rest, found := strings.Cut(inside, "\n"); found && isLanguage(strings.TrimSpace(language)) && strings.TrimSpace(rest) != "" {
		inside = rest
	}
	return strings.TrimSpace(inside), true
}

// isLanguage reports whether the rest of an opening fence's line names a language, such as "markdown" or "c++".
func isLanguage(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}
