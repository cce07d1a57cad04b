package format

import (
	"cmp"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// A file's bytes say little of the work that it makes. Two bytes can be a cell, and a
// workbook can show one long text in every row. So each file is charged for the largest of:
//
//   - its bytes, which the caller has counted;
//   - its values, such as lines, cells and tags, counted before it is parsed, together
//     with whatever its parser unpacks or repeats on the way;
//   - the text that comes out, counted in [source.accept].

// valueCost is what a line, a cell or a tag counts as, in bytes. It is about the memory that one takes.
const valueCost = 32

// turnCost is what a row with a speaker or times counts as, since the join and the metrics each copy it.
const turnCost = 256

// syntax is what the budget must know of a format before its parser runs.
type syntax struct {
	// marks lists the bytes at which a new value starts. If the first is a line end, lines have a limit.
	marks string
	// mostMiB, if not 0, limits one file, where each byte is slow to parse or is copied several times.
	mostMiB int
}

var (
	byLine  = syntax{marks: "\n"}
	byCell  = syntax{marks: "\n,;\t"}
	byBar   = syntax{marks: "\n|"}
	byValue = syntax{marks: ",[{"}
	byTag   = syntax{marks: "<&", mostMiB: 128}
	byCue   = syntax{marks: "\n<&{\\", mostMiB: 16}
)

// listMarks starts the values of a list as Python prints it, inside a cell or a line.
const listMarks = ", \n[("

// account is what one file has cost so far.
type account struct {
	reserve    func(bytes int64) error
	used, paid int64
}

func newAccount(f File) *account {
	const free = 1 << 10 // so that a tiny file costs only its bytes
	return &account{reserve: f.Reserve, paid: int64(len(f.Content)) + free}
}

// charge counts work that is about to be done, or memory that is about to be held.
func (a *account) charge(bytes int) error {
	a.used += int64(bytes)
	return a.cover(a.used)
}

// chargeMarks charges for a value at each of some bytes in a text.
func (a *account) chargeMarks(text, marks string) error {
	values := 0
	for i := range len(marks) {
		n := strings.Count(text, marks[i:i+1])
		if marks[i] == '\n' {
			n = max(n, strings.Count(text, "\r"))
		}
		values += n
	}
	return a.charge(values * valueCost)
}

// cover pays up to a total.
func (a *account) cover(total int64) error {
	if total <= a.paid {
		return nil
	}
	err := a.reserve(total - a.paid)
	if p := problem.As(err); p != nil {
		return problem.Errorf(p.Code, "%s. A line, a cell or a tag counts as at least %d bytes, and a text counts each time that it is used", p, valueCost)
	}
	a.paid = total
	return err
}

// admit charges for the values of a text, and refuses an overlong line, before any parser sees them.
func (in *source) admit() error {
	s := byLine
	if in.format != nil {
		s = cmp.Or(in.format.syntax, byLine)
	}
	if s.mostMiB > 0 && len(in.text) > s.mostMiB<<20 {
		return problem.Errorf(problem.TooLarge, "%s is over the limit of %d MiB for one file in its format; split it", in.Name, s.mostMiB)
	}
	for at := 0; s.marks[0] == '\n' && len(in.text)-at > maxRowBytes; {
		end := strings.LastIndexAny(in.text[at:at+maxRowBytes+1], "\r\n")
		if end < 0 {
			return in.origin.Errorf(problem.TooLarge, lineAt(in.text, at), "the line is over the limit of 16 MiB; split it into shorter segments")
		}
		at += end + 1
	}
	return in.chargeMarks(in.text, s.marks)
}

// size is the bytes of all the texts that the rows hold, each counted as often as it is used.
func (s *Records) size() (bytes int64) {
	add := func(texts []string) {
		for _, text := range texts {
			bytes += int64(len(text))
		}
	}
	add(s.texts)
	add(s.IDs)
	add(s.Sources)
	for _, slots := range s.Lattices {
		for _, slot := range slots {
			add(slot)
		}
	}
	for _, extra := range s.Extras {
		if extra == nil {
			continue
		}
		add(extra.Keywords)
		for _, turn := range extra.Turns {
			bytes += int64(len(turn.Speaker) + len(turn.Text))
		}
	}
	return bytes
}
