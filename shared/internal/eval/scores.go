package eval

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tula-eval/tula/shared/internal/stats"
)

// Score is one metric's value for a system, a part or a group.
type Score struct {
	// Spec is the metric as it was asked for: the score's key in JSON.
	Spec string `json:"-"`
	// Value is an unrounded fraction, or nil where the score is undefined.
	Value *float64 `json:"value"`
	// Interval is nil for an undefined score, for a single unit and with no resamples.
	Interval       *Interval `json:"interval,omitempty"`
	HigherIsBetter bool      `json:"higher_is_better"`
	Signature      string    `json:"signature"`
	// MeanOfParts is set if Value is the unweighted mean over that many parts. The
	// signature then has only the options that all of them share.
	MeanOfParts int            `json:"mean_of_parts,omitempty"`
	Details     map[string]any `json:"details,omitempty"`

	// Compared is set in a [Comparison], whose JSON has the next two fields even where they are nil.
	Compared bool `json:"-"`
	// Delta is this value minus the baseline's. PValue is how often chance alone would give a
	// difference that large. Both are nil for the baseline, and where either value is.
	Delta  *float64 `json:"delta,omitempty" nullable:"true"`
	PValue *float64 `json:"p_value,omitempty" nullable:"true"`
	// TooFew is set if there are too few units for any difference to be significant.
	TooFew bool `json:"too_few,omitempty"`
}

// MarshalJSON writes null for the difference of a compared score that has none.
func (s Score) MarshalJSON() ([]byte, error) {
	type fields Score
	if !s.Compared {
		return json.Marshal(fields(s))
	}
	return json.Marshal(struct {
		fields
		Delta  *float64 `json:"delta"`
		PValue *float64 `json:"p_value"`
	}{fields(s), s.Delta, s.PValue})
}

func (s *Score) defined() bool { return s != nil && s.Value != nil }

// BestFirst orders two scores of one metric. One that is nil or undefined comes last.
func BestFirst(a, b *Score) int {
	switch {
	case a.defined() && b.defined() && a.HigherIsBetter:
		return cmp.Compare(*b.Value, *a.Value)
	case a.defined() && b.defined():
		return cmp.Compare(*a.Value, *b.Value)
	case a.defined():
		return -1
	case b.defined():
		return 1
	}
	return 0
}

// Interval is a 95% confidence interval: its lower and its upper end.
type Interval = stats.Interval

// Scores keeps the order in which they were asked for. In JSON it is an object
// keyed by spec.
type Scores []Score

// Find returns the score of a spec, or nil.
func (s Scores) Find(spec string) *Score {
	for i := range s {
		if s[i].Spec == spec {
			return &s[i]
		}
	}
	return nil
}

// Lead returns the scores with that of one spec first, if they have it.
func (s Scores) Lead(spec string) Scores {
	i := slices.IndexFunc(s, func(score Score) bool { return score.Spec == spec })
	if i < 0 {
		return s
	}
	return slices.Concat(s[i:i+1], s[:i], s[i+1:])
}

// MarshalJSON writes the scores as an object, in order.
func (s Scores) MarshalJSON() ([]byte, error) {
	return marshalObject(s, func(score Score) string { return score.Spec })
}

// UnmarshalJSON reads an object of scores, in order.
func (s *Scores) UnmarshalJSON(data []byte) (err error) {
	*s, err = unmarshalObject(data, func(score *Score, spec string) { score.Spec = spec })
	return err
}

// nullable gives JSON's null for a number that JSON cannot hold.
func nullable(v float64) *float64 {
	if !stats.Defined(v) {
		return nil
	}
	return &v
}
