package format

import (
	"strings"
	"unicode"
)

func parseKaldi(in *source) (*Records, error) {
	s, err := parseLines(in)
	return s.AsKaldi(), err
}

// CutID splits a line of Kaldi text after its first token.
func CutID(line string) (id, words string) {
	line = strings.TrimSpace(line)
	for i, r := range line {
		if (r <= ' ' || r > unicode.MaxASCII) && unicode.IsSpace(r) {
			return line[:i], strings.TrimSpace(line[i:])
		}
	}
	return line, ""
}

// AsKaldi reads each row again, as an id and then words. A blank line has no id,
// so it is not a row.
func (s *Records) AsKaldi() *Records {
	kaldi := &Records{
		Origin: s.Origin, Role: s.Role, IDsByPlace: true,
		texts: make([]string, 0, s.Len), IDs: make([]string, 0, s.Len), lines: make([]int32, 0, s.Len),
	}
	for i, line := range s.FirstTexts() {
		if id, words := CutID(line); id != "" {
			kaldi.addAt(s.Line(i), words)
			kaldi.IDs = append(kaldi.IDs, id)
		}
	}
	return kaldi
}
