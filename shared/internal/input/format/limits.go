package format

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// The limits on what is read. The manual and the messages below state them too.
const (
	MaxSegments   = 5_000_000
	MaxCharacters = 500_000
	MaxMembers    = 200_000

	// The rest keep a file from taking many times its size in memory.
	maxFields   = 16_384 // as wide as a worksheet can be
	maxNumbered = 200
	maxRowBytes = 16 << 20
	maxXMLDepth = 100
)

func tooManyRows(name string) error {
	return problem.Errorf(problem.TooLarge, "%s is over the limit of 5 million segments; split it", name)
}

func tooManyFields(name string) error {
	return problem.Errorf(problem.TooLarge, "%s is over the limit of 16,384 fields; leave out the fields that are not scored", name)
}

// TooManyMembers is the error for a folder or an archive of more than [MaxMembers] files.
func TooManyMembers(name string) error {
	return problem.Errorf(problem.TooLarge, "%s is over the limit of 200,000 files; put the texts in one JSON Lines file", name)
}

// CheckMembers refuses a zip archive of too many files before they are listed, which
// takes far more memory than the archive. It counts the signatures of their entries.
func CheckMembers(name, archive string) error {
	if strings.Count(archive, "PK\x01\x02") > MaxMembers {
		return TooManyMembers(name)
	}
	return nil
}

const tooLongText = "a text is over the limit of 500,000 characters; split it into shorter segments"

func tooLongError(file message.Origin, line int) error {
	return file.Errorf(problem.TooLarge, line, tooLongText)
}

func rowTooLargeError(file message.Origin, line int) error {
	return file.Errorf(problem.TooLarge, line, "a value is over the limit of 16 MiB; shorten it, or leave it out if it is not scored")
}

func tooLong(text string) bool {
	return len(text) > MaxCharacters && utf8.RuneCountInString(text) > MaxCharacters
}

func anyTooLong(texts []string) bool { return slices.ContainsFunc(texts, tooLong) }

// CheckLimits refuses too many rows, and a text that is too long.
func (s *Records) CheckLimits() error {
	if s.Len > MaxSegments {
		return tooManyRows(s.Name)
	}
	if !anyTooLong(s.texts) && !anyTooLong(s.Sources) {
		return nil
	}
	for i := range s.Len {
		if anyTooLong(s.Row(i)) || s.Sources != nil && tooLong(s.Sources[i]) {
			return s.ErrorAt(problem.TooLarge, i, tooLongText)
		}
	}
	return nil
}

// CheckLengths refuses a text that is too long, in any of the lists that stand at one place.
func CheckLengths(file message.Origin, line int, lists ...[]string) error {
	if slices.ContainsFunc(lists, anyTooLong) {
		return tooLongError(file, line)
	}
	return nil
}
