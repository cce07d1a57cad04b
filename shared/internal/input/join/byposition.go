package join

import (
	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// checkHasNoIDs refuses to pair by position a file that only its ids can place.
func (j *joiner) checkHasNoIDs(base, other *format.Records) error {
	for _, pair := range [][2]*format.Records{{base, other}, {other, base}} {
		s, partner := pair[0], pair[1]
		switch {
		case s.IsFolder() && s.Len > 1:
			return problem.Errorf(problem.SegmentMismatch, "the files of %s are joined by their names, but %s has no ids; "+
				"start each of its lines with a file's name and set %s to kaldi, or set %s to none to take the files in name order",
				s.Name, partner.Name, message.Format, message.IDField)
		case s.TwoColumns && firstColumnIsText(s):
			return s.ErrorAt(problem.BadFormat, 0, "the table has no header and two columns of text, with a tab or a comma between them, "+
				"and the first would not be scored; add a header such as ref1, ref2 or source, reference, or give a column's number with %s or %s",
				message.RefField, message.PredField)
		}
	}
	return nil
}

// firstColumnIsText reports whether what was read as ids is the same kind of text as the
// second column. Sources in another script and names beside sentences are not.
func firstColumnIsText(s *format.Records) bool {
	texts := s.FirstTexts()
	return !most(s.IDs, format.LooksLikeID) && most(s.IDs, format.IsASCII) == most(texts, format.IsASCII) &&
		(most(s.IDs, format.HasSpace) || !most(texts, format.HasSpace))
}

// matchCounts cuts two files to the same number of rows. It may drop only blank lines at their ends.
func (j *joiner) matchCounts(base, other *format.Records) error {
	n := min(base.Len, other.Len)
	if base.Len-base.BlankTail > n || other.Len-other.BlankTail > n {
		return j.countMismatch(base, other)
	}
	base.Cut(n)
	other.Cut(n)
	return nil
}

func isFilled(text string) bool { return !format.IsBlank(text) }

func (j *joiner) countMismatch(base, other *format.Records) error {
	cure := "Write one line for each segment, and an empty line for an empty one. Remove any header, and any line break inside a segment"
	if base.IDs != nil || other.IDs != nil {
		cure = "Write one row for each segment, or put ids in both files"
	}
	if (j.Task == task.ASR || j.Task == task.OCR) && (base.FormatGuessed || other.FormatGuessed) {
		cure += ". If a file is one page or recording, whatever its line breaks, set " + message.Format + " to whole"
	}
	if j.blankTail > 0 && other.Len-other.BlankTail > base.Len && other.Len-other.BlankTail <= base.Len+j.blankTail {
		cure = "Blank lines at the end of the references are not segments. If they should be, put ids in both files"
	}
	var where problem.Text
	switch row, found := partingRow(base.FirstTexts()[:base.Len-base.BlankTail], other.FirstTexts()[:other.Len-other.BlankTail]); {
	case !found:
	case row >= min(base.Len-base.BlankTail, other.Len-other.BlankTail):
		where = problem.Phrase(" They agree up to row %d, where the shorter one ends.", row)
	default:
		where = problem.Phrase(" They stop matching at about row %d (%s).", row+1, other.Place(row))
	}
	return problem.Errorf(problem.SegmentMismatch, "%s has %s and %s has %d, but rows pair by position.%s %s",
		other.Name, message.Count(other.Len, "row"), base.Name, base.Len, where, cure)
}

// partingRow finds the first row from which two lists of unequal length match better
// with one of them shifted. It returns the length of the shorter if they match to its end.
func partingRow(a, b []string) (row int, found bool) {
	const window, mostProbes = 8, 400
	n := min(len(a), len(b))
	at := func(i, shift int) float64 {
		// The row that slipped is the same one in both files, whichever has more.
		x, y := i+max(0, -shift), i+max(0, shift)
		if x >= len(a) || y >= len(b) {
			return 0
		}
		return similarity(a[x], b[y])
	}
	sum := func(from, to, shift int) (total float64) {
		for i := from; i < to; i++ {
			total += at(i, shift)
		}
		return total
	}
	step := max(window/2, n/mostProbes)
	agreed := 0 // The start of the last window that matched as it stands.
	for from := 0; from < n; from += step {
		to := min(n, from+window)
		straight, best, shift := sum(from, to, 0), 0.0, 0
		for _, s := range []int{len(b) - len(a), 1, -1, 2, -2, 3, -3} {
			if total := sum(from, to, s); total > best {
				best, shift = total, s
			}
		}
		margin := 0.1 * float64(to-from)
		if straight > best+margin {
			agreed, found = from, true
		} else if best > straight+margin {
			// The row at which changing to the shift gains the most.
			gain, most := 0.0, 0.0
			for i := to - 1; i >= max(agreed, to-20_000); i-- {
				if gain += at(i, shift) - at(i, 0); gain > most {
					most, row = gain, i
				}
			}
			return row, true
		}
	}
	return n, found && agreed+2*step+window >= n
}
