package format

import (
	"iter"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Lines splits a text at LF and CRLF only. The other characters that Unicode
// counts as line ends turn up inside real sentences.
func Lines(name, text string) ([]string, error) {
	n := strings.Count(text, "\n")
	if err := checkLineEnds(name, text); err != nil {
		return nil, err
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	if n > MaxSegments {
		return nil, tooManyRows(name)
	}
	lines := make([]string, n)
	for i := range lines {
		line := text
		if end := strings.IndexByte(text, '\n'); end >= 0 {
			line, text = text[:end], text[end+1:]
		}
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return lines, nil
}

// withLF ends every line in LF, for formats in which CR is never text.
func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "\r\r\n", "\n"), "\r\n", "\n"), "\r", "\n")
}

func checkLineEnds(name, text string) error {
	if !strings.Contains(text, "\n") && strings.Contains(strings.TrimRight(text, "\r"), "\r") {
		return message.Origin{Name: name, Unit: "line"}.Errorf(problem.BadFormat, 1, "the lines end in CR alone; save the file with LF or CRLF line ends")
	}
	return nil
}

func parseLines(in *source) (*Records, error) {
	lines, err := Lines(in.Name, in.text)
	s := in.newRecords()
	s.texts, s.Len, s.BlankTail = lines, len(lines), blankTail(lines)
	return s, err
}

// parseDeclaredLines reads a file that the user has said is lines.
func parseDeclaredLines(in *source) (*Records, error) {
	s, err := parseLines(in)
	s.Verbatim = true
	return s, err
}

// parseGuessedLines reads a file whose name and settings give no format.
func parseGuessedLines(in *source) (*Records, error) {
	if in.Role != Source {
		if err := in.refuseOtherFormats(); err != nil {
			return nil, err
		}
	}
	s, err := parseLines(in)
	s.FormatGuessed = true
	return s, err
}

// nistLines yields each line of one of NIST's formats, trimmed, with its number.
// It skips blank lines, and comments, which start with ";;".
func nistLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, ";;") && !yield(number, line) {
				return
			}
		}
	}
}
