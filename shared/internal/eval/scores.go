package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
)

// Score is one metric's verdict on a system or a group.
type Score struct {
	// Spec is the metric as it was asked for: the score's key in JSON.
	Spec string `json:"-"`
	// Value is an unrounded fraction, or nil where the score is undefined.
	Value *float64 `json:"value"`
	// Interval is nil for an undefined score and when there were no resamples.
	Interval       *Interval      `json:"interval,omitempty"`
	HigherIsBetter bool           `json:"higher_is_better"`
	Signature      string         `json:"signature"`
	Details        map[string]any `json:"details,omitempty"`
}

// Interval is a 95% confidence interval: its lower and its upper end.
type Interval [2]float64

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

// MarshalJSON writes the scores as an object, in order.
func (s Scores) MarshalJSON() ([]byte, error) {
	return marshalObject(s, func(score Score) string { return score.Spec })
}

// UnmarshalJSON reads an object of scores, in order.
func (s *Scores) UnmarshalJSON(data []byte) (err error) {
	*s, err = unmarshalObject(data, func(score *Score, spec string) { score.Spec = spec })
	return err
}

// marshalObject writes a list as a JSON object, since a map would sort its keys.
func marshalObject[T any](items []T, key func(T) string) ([]byte, error) {
	out := []byte{'{'}
	for i, item := range items {
		name, _ := json.Marshal(key(item)) // any string encodes
		value, err := json.Marshal(item)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, name...), ':'), value...)
	}
	return append(out, '}'), nil
}

func unmarshalObject[T any](data []byte, setKey func(*T, string)) ([]T, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("scores are not an object")
	}
	var items []T
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var item T
		if err := decoder.Decode(&item); err != nil {
			return nil, err
		}
		key, _ := token.(string) // the decoder allows no other kind of key
		setKey(&item, key)
		items = append(items, item)
	}
	return items, nil
}

func defined(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// nullable gives JSON's null for a number that JSON cannot hold.
func nullable(v float64) *float64 {
	if !defined(v) {
		return nil
	}
	return &v
}
