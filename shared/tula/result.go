package tula

import (
	"encoding/json"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Result is all that Tula says about one system. Its JSON has the fields of the
// document that `tula score --json` prints, so such a document can be read into it.
type Result struct {
	// Format numbers the layout of the JSON. Version is Tula's.
	Format  int    `json:"format"`
	Version string `json:"version"`
	// Status is "complete", or "failed" if there is an Error.
	Status    string `json:"status"`
	Task      string `json:"task"`
	Benchmark string `json:"benchmark,omitempty"`
	System    string `json:"system,omitempty"`
	// Primary is the spec of the score that ranks.
	Primary string `json:"primary,omitempty"`
	// Best is set by [Compare] for the system with the best primary score, and
	// TiedWithBest for each other that a paired test cannot tell from it.
	Best         bool `json:"-"`
	TiedWithBest bool `json:"-"`
	// Outcome is that of the whole benchmark. With parts, its Scores are the
	// unweighted means over all of them.
	Outcome
	// Parts holds the parts that the system has, and MissingParts names the others.
	Parts        map[string]Outcome `json:"parts,omitempty"`
	MissingParts []string           `json:"missing_parts,omitempty"`
	// Averages holds the named means over some of the parts.
	Averages map[string]Average `json:"averages,omitempty"`
}

// Outcome is what scoring gave for a whole benchmark or for one part.
type Outcome struct {
	// Language is empty if none was given and no metric needed one.
	Language string `json:"language,omitempty"`
	Segments int    `json:"segments"`
	// ReferenceCount is the most references that a segment has.
	ReferenceCount int `json:"reference_count"`
	// ResampledBy names the unit that intervals and tests drew, such as "speaker". Units counts them.
	ResampledBy string `json:"resampled_by,omitempty"`
	Units       int    `json:"units,omitempty"`
	// RowsChanged counts the rows that "strip" and "extract" changed, and RowsExcluded those that Where left out.
	RowsChanged  map[string]int `json:"rows_changed,omitempty"`
	RowsExcluded int            `json:"rows_excluded,omitempty"`
	Error        *Error         `json:"error,omitempty"`
	// Scores is keyed by spec, such as "bleu".
	Scores map[string]Value `json:"scores"`
	// Groups is keyed by field, and then by the field's value.
	Groups map[string]map[string]Group `json:"groups,omitempty"`
	// Checks counts the rows that look wrong: "empty", "other_script",
	// "copies_source" and "overlong".
	Checks   map[string]int `json:"checks,omitempty"`
	Warnings []Warning      `json:"warnings"`
	Inputs   *Inputs        `json:"inputs,omitempty"`
}

// Value is one metric's score.
type Value struct {
	// Value is an unrounded fraction, so a BLEU of 27.3 is 0.273. It is nil if the
	// score is undefined, and a warning then says why.
	Value *float64 `json:"value"`
	// Interval holds the two ends of the 95% interval, or is nil.
	Interval       *[2]float64 `json:"interval,omitempty"`
	HigherIsBetter bool        `json:"higher_is_better"`
	// Signature is a spec that gives every setting. Publish it beside the score.
	Signature string `json:"signature"`
	// MeanOfParts is set if Value is the unweighted mean over that many parts.
	MeanOfParts int `json:"mean_of_parts,omitempty"`
	// Details holds the counts behind the value, such as "deletions".
	Details map[string]any `json:"details,omitempty"`
	// Delta is this value minus the baseline's. PValue is how often chance alone
	// would give a difference that large. Only [Compare] sets them, and not for groups.
	Delta  *float64 `json:"delta,omitempty"`
	PValue *float64 `json:"p_value,omitempty"`
	// TooFew is set if there are too few units for any difference to be significant.
	TooFew bool `json:"too_few,omitempty"`
}

// Group holds the scores of the segments that share a field's value.
type Group struct {
	Segments    int              `json:"segments"`
	ResampledBy string           `json:"resampled_by,omitempty"`
	Units       int              `json:"units,omitempty"`
	Scores      map[string]Value `json:"scores"`
}

// Average holds the unweighted means over some parts.
type Average struct {
	Parts  []string         `json:"parts"`
	Scores map[string]Value `json:"scores"`
}

// Inputs records what was scored. Segments in memory have no digests.
type Inputs struct {
	Predictions *Digest  `json:"predictions,omitempty"`
	References  []Digest `json:"references,omitempty"`
	Sources     *Digest  `json:"sources,omitempty"`
	// Settings are those that were used, under their names in benchmark.json.
	Settings map[string]any `json:"settings"`
}

// Digest identifies a file by the SHA-256 of its bytes.
type Digest struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Warning is something to know before publishing a score.
type Warning struct {
	// Code names the kind, such as "empty_predictions". The manual lists the codes.
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Error says why the input cannot be scored. Trying again will not help. Any
// other error, such as a failed read, is returned as it came.
type Error struct {
	// Code names the kind, such as "segment_mismatch". The manual lists the codes.
	Code string `json:"code"`
	// Message names the file, the place and the cure.
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

func public(err error) error {
	if cause := problem.As(err); cause != nil {
		return &Error{Code: string(cause.Code), Message: cause.For(problem.Maintainer).Message}
	}
	return err
}

// resultsOf converts results by way of their JSON, so that these types cannot
// drift from the documented ones. It also returns the first error of a part.
func resultsOf(own ...*eval.Result) (results []*Result, partError error) {
	for _, result := range own {
		r := &Result{}
		if err := json.Unmarshal(result.For(problem.Maintainer).JSON(), r); err != nil {
			panic(err) // a test holds the two sets of types together
		}
		if results = append(results, r); r.Error != nil && partError == nil {
			partError = r.Error
		}
	}
	return results, partError
}
