package format

import (
	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Role is what a file is read for.
type Role uint8

// The roles.
const (
	Reference Role = iota
	Prediction
	Source
)

func (r Role) String() string { return [...]string{"reference", "prediction", "source"}[r] }

// Records is one file's rows in one role, before any join. A row is a list of
// texts: several references, or candidates in rank order.
//
// Once a file is read, nothing changes the contents of these slices. A copy of the
// struct can therefore be joined while another copy is.
type Records struct {
	message.Origin
	Role Role
	// Len is the number of rows.
	Len int
	// BlankTail counts the blank lines at the end, which may be padding and not rows.
	BlankTail int

	// IDs, Sources and Spans are nil, or have an entry for each row.
	IDs, Sources []string
	Spans        []Span
	// Lattices stops at the last row that has one.
	Lattices [][][]string
	// Extras stops at the last row that has one, and is nil for a row that has none.
	Extras []*Extra
	// Nulls lists the rows whose prediction is null or left out, in order.
	Nulls []int
	// Warnings are about the way in which the file was read.
	Warnings []problem.Warning

	// FormatGuessed is set if each line is a row only because nothing named another format.
	FormatGuessed bool
	// Verbatim is set if the text is to be scored whatever it looks like.
	Verbatim bool
	// MayHaveHeader is set for a table of one column whose first row could be a header.
	MayHaveHeader bool
	// HoldsReferences is set for predictions that stand in the same rows as their references.
	HoldsReferences bool
	// IDsByPlace is set if the ids are known only by their place in the line, so they may really be words.
	IDsByPlace bool
	// IDsIgnoreCase is set if ids match whatever their case.
	IDsIgnoreCase bool
	// TwoColumns is set for a table with no header, read as ids and texts.
	TwoColumns bool
	// TimedWords is set if each row is one word of a recording, as in CTM.
	TimedWords bool
	// NoWords is set if the rows say only who spoke when, as in RTTM. Their texts are empty.
	NoWords bool
	// Turns is set if the rows can only be turns of conversations, and not segments of their own.
	Turns bool
	// JSON is set for a file of JSON, in which ids may never repeat.
	JSON bool
	// Multiline is set if each text is a page or a recording that still has its line breaks.
	Multiline bool

	// texts holds every row's texts in turn, and ends says where each row stops.
	// While each row has exactly one text, ends is nil.
	texts []string
	ends  []int32
	// lines holds each row's place in the file; nil means 1, 2, 3 and so on.
	lines []int32
	// files holds each row's file name, for a folder.
	files []string
	// table holds the file's fields, if it has any.
	table *table
	// sample is the first record of a JSON file.
	sample object
}

// Span says where in a recording some words stand, and who said them. A file may leave out any part of it.
type Span struct {
	Recording, Channel, Speaker string
	// Start and End are in seconds. They count only if Timed is set.
	Start, End float64
	Timed      bool
	// Ignored marks a stretch that is not scored.
	Ignored bool
}

// Turn is a stretch of speech inside a row that holds a whole recording.
type Turn struct {
	Span
	Text string
}

// Extra is what a row holds beside its texts.
type Extra struct {
	// Turns is set if the row is a whole recording. They are in the order of the row's text.
	Turns []Turn
	// Keywords is the row's field of that name.
	Keywords []string
	// Tables is the tables of a page in Markdown or HTML.
	Tables []document.Table
}

// Add appends a row.
func (s *Records) Add(texts ...string) {
	if s.ends == nil && len(texts) != 1 {
		s.ends = make([]int32, s.Len, max(s.Len+1, len(s.lines)))
		for i := range s.ends {
			s.ends[i] = int32(i + 1)
		}
	}
	s.texts = append(s.texts, texts...)
	if s.ends != nil {
		s.ends = append(s.ends, int32(len(s.texts)))
	}
	s.Len++
}

// addAt appends a row that starts on the given line.
func (s *Records) addAt(line int, texts ...string) {
	s.Add(texts...)
	s.lines = append(s.lines, int32(line))
}

// Row returns a row's texts, with no room to append into the next row's.
func (s *Records) Row(i int) []string {
	if s.ends == nil {
		return s.texts[i : i+1 : i+1]
	}
	var start int32
	if i > 0 {
		start = s.ends[i-1]
	}
	return s.texts[start:s.ends[i]:s.ends[i]]
}

// First returns a row's first text, or "" if it has none.
func (s *Records) First(i int) string {
	if texts := s.Row(i); len(texts) > 0 {
		return texts[0]
	}
	return ""
}

// FirstTexts returns the first text of each row.
func (s *Records) FirstTexts() []string {
	if s.ends == nil {
		return s.texts[:s.Len]
	}
	texts := make([]string, s.Len)
	for i := range texts {
		texts[i] = s.First(i)
	}
	return texts
}

// TextCount is the number of texts in all rows.
func (s *Records) TextCount() int { return len(s.texts) }

// IsFolder reports whether each row is a file, with its name as the id.
func (s *Records) IsFolder() bool { return s.files != nil }

// Line returns the number of the line, or of the worksheet's row, on which a row starts.
func (s *Records) Line(i int) int {
	if s.lines == nil {
		return i + 1
	}
	return int(s.lines[i])
}

// Place names a row for a message, as in "ref.txt, line 3".
func (s *Records) Place(i int) problem.Text {
	if s.files != nil {
		return problem.Name(s.files[i], s.From()).Or(s.At(i + 1))
	}
	return problem.Phrase("%s", s.At(s.Line(i)))
}

// ErrorAt makes an error about one row.
func (s *Records) ErrorAt(code problem.Code, row int, format string, args ...any) error {
	return problem.Errorf(code, "%s: %s", s.Place(row), problem.Phrase(format, args...))
}

// quoteSetting puts the value of a setting, which is no secret, into a message.
func quoteSetting(value string) problem.Text { return problem.Quote(value, problem.Own) }

// Cut drops the rows past the first n.
func (s *Records) Cut(n int) {
	s.BlankTail = max(0, s.BlankTail-(s.Len-n))
	s.Len = n
	if s.IDs != nil {
		s.IDs = s.IDs[:n]
	}
	if s.Sources != nil {
		s.Sources = s.Sources[:n]
	}
}

// setLattice gives the row that was added last its accepted spellings.
func (s *Records) setLattice(slots [][]string) {
	s.Lattices = append(s.Lattices, make([][][]string, s.Len-len(s.Lattices))...)
	s.Lattices[s.Len-1] = slots
}

// Extra returns what a row holds beside its texts, or nil.
func (s *Records) Extra(i int) *Extra {
	if i < len(s.Extras) {
		return s.Extras[i]
	}
	return nil
}

// setExtra gives the row that was added last its extras, which may be nil.
func (s *Records) setExtra(extra *Extra) {
	if extra != nil {
		s.Extras = append(s.Extras, make([]*Extra, s.Len-len(s.Extras))...)
		s.Extras[s.Len-1] = extra
	}
}

// Divide deals the rows out to n groups. group holds each row's group, or -1 to leave it out.
func (s *Records) Divide(group []int32, n int) []*Records {
	groups := make([]*Records, n)
	tables := s.table.divide(group, n)
	for g := range groups {
		part := *s
		part.Len, part.BlankTail, part.table = 0, 0, tables[g]
		part.IDs, part.Sources, part.Spans, part.Lattices, part.Extras, part.Nulls = nil, nil, nil, nil, nil, nil
		part.texts, part.ends, part.lines, part.files = nil, nil, nil, nil
		groups[g] = &part
	}
	nulls := s.Nulls
	for i, g := range group {
		isNull := len(nulls) > 0 && nulls[0] == i
		if isNull {
			nulls = nulls[1:]
		}
		if g < 0 {
			continue
		}
		part := groups[g]
		if isNull {
			part.Nulls = append(part.Nulls, part.Len)
		}
		part.addAt(s.Line(i), s.Row(i)...)
		part.IDs, part.Sources = appendFrom(part.IDs, s.IDs, i), appendFrom(part.Sources, s.Sources, i)
		part.Spans, part.files = appendFrom(part.Spans, s.Spans, i), appendFrom(part.files, s.files, i)
		if i < len(s.Lattices) && s.Lattices[i] != nil {
			part.setLattice(s.Lattices[i])
		}
		part.setExtra(s.Extra(i))
	}
	return groups
}

// appendFrom appends from[i], if from is not nil.
func appendFrom[T any](to, from []T, i int) []T {
	if from == nil {
		return nil
	}
	return append(to, from[i])
}
