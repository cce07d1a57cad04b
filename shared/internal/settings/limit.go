package settings

import (
	"cmp"
	"errors"
	"math"
	"strconv"
)

// Limit is a number of files. In JSON it is a whole number from 1 up, or "unlimited".
type Limit int

// Unlimited is more files than any team can send.
const Unlimited Limit = math.MaxInt32

// defaultSubmissions is low because each score says a little about the references:
// some 200 files are enough to recover a sentence.
const defaultSubmissions = 20

// SubmissionLimit is the most files that a team may submit to a benchmark.
func (s Settings) SubmissionLimit() Limit { return cmp.Or(s.MaxSubmissions, defaultSubmissions) }

func (l Limit) String() string {
	if l == Unlimited {
		return "unlimited"
	}
	return strconv.Itoa(int(l))
}

// MarshalJSON writes a number, or "unlimited".
func (l Limit) MarshalJSON() ([]byte, error) {
	if l == Unlimited {
		return []byte(`"unlimited"`), nil
	}
	return []byte(l.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes. It refuses 0, which could mean none or any number.
func (l *Limit) UnmarshalJSON(data []byte) error {
	n, err := strconv.Atoi(string(data))
	switch {
	case string(data) == "null":
	case string(data) == `"unlimited"`:
		*l = Unlimited
	case err != nil || n < 1:
		return errors.New("not a limit")
	default:
		*l = min(Limit(n), Unlimited)
	}
	return nil
}
