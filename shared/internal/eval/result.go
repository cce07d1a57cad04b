package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

const (
	// Version is Tula's release. A result that another version made is scored again.
	Version = "0.3.0"
	// Format numbers the layout of results, comparisons and leaderboards. Adding a
	// field does not change it.
	Format = 1
)

// Status says how far a system's scoring has come.
type Status string

// The statuses. Only a leaderboard has Waiting.
const (
	Complete Status = "complete"
	Running  Status = "running"
	Failed   Status = "failed"
	Waiting  Status = "waiting"
)

// Identity says whose result it is. The command and the API may have no benchmark.
type Identity struct {
	Task      string `json:"task"`
	Benchmark string `json:"benchmark,omitempty"`
	System    string `json:"system,omitempty"`
}

// Result is all that Tula says about one system. It holds no time. Its messages are
// worded for a submitter until [Result.For] is called.
type Result struct {
	Format  int    `json:"format"`
	Status  Status `json:"status"`
	Version string `json:"version"`
	Identity
	// Blind is set if the scores and the checks are withheld. See [Result.Blinded].
	Blind bool `json:"blind,omitempty"`
	// Primary is the spec that ranks, and that leads each table. It may still be
	// pending. It is empty if the input was refused.
	Primary string `json:"primary,omitempty"`
	// Pending lists the specs that a running result still lacks.
	Pending []string `json:"pending,omitempty"`
	// Outcome is that of the whole benchmark. Its scores are the means over all parts.
	Outcome
	// Averages holds the named means over some of the parts.
	Averages map[string]Average `json:"averages,omitempty"`
	// Parts holds the parts that the system has, and MissingParts names the others.
	Parts        Outcomes `json:"parts,omitzero"`
	MissingParts []string `json:"missing_parts,omitempty"`
}

// Outcome is what scoring gave for a whole benchmark, or for one part.
type Outcome struct {
	Extent
	Changed Changed        `json:"rows_changed,omitzero"`
	Error   *problem.Error `json:"error,omitempty"`
	Scores  Scores         `json:"scores"`
	// Groups is keyed by field, then by the field's value.
	Groups map[string]map[string]Group `json:"groups,omitempty"`
	// Checks is nil if the input was refused.
	Checks   *checks.Counts    `json:"checks,omitempty"`
	Warnings []problem.Warning `json:"warnings"`
	// Inputs is nil if the input was refused, unless it only gives the predictions' digest.
	Inputs *Inputs `json:"inputs,omitempty"`
}

// Outcomes is keyed by part. A plain benchmark has one part, whose name is empty.
type Outcomes map[string]Outcome

// IsZero leaves the unnamed part out of JSON, where the top level says the same.
func (o Outcomes) IsZero() bool {
	_, plain := o[""]
	return plain || len(o) == 0
}

// Extent says what a benchmark or a part holds.
type Extent struct {
	// Language is the one given, or the one inferred if a score depends on it.
	Language string `json:"language,omitempty"`
	Segments int    `json:"segments"`
	// ReferenceCount is the most references that a segment has.
	ReferenceCount int `json:"reference_count"`
	// Excluded counts the rows that the setting where left out.
	Excluded int `json:"rows_excluded,omitempty"`
	Resampling
}

// Changed counts the rows that each of two settings changed.
type Changed struct {
	Strip   int `json:"strip"`
	Extract int `json:"extract"`
}

// Average holds the unweighted means over some parts.
type Average struct {
	Parts  []string `json:"parts"`
	Scores Scores   `json:"scores"`
}

// Group holds the scores of the segments that share a field's value.
type Group struct {
	Segments int `json:"segments"`
	Resampling
	Scores Scores `json:"scores"`
}

// Inputs records what was scored. Text that came in a request has no digest.
type Inputs struct {
	Predictions input.Digest   `json:"predictions,omitzero"`
	References  []input.Digest `json:"references,omitempty"`
	Sources     *input.Digest  `json:"sources,omitempty"`
	// Resources are the side files, such as a list of keywords.
	Resources []input.Digest    `json:"resources,omitempty"`
	Settings  settings.Settings `json:"settings"`
}

// Failure is the result for input that cannot be scored.
func Failure(id Identity, cause *problem.Error) *Result {
	r := newResult(id)
	r.Fail(cause)
	return r
}

func newResult(id Identity) *Result {
	return &Result{Format: Format, Status: Complete, Version: Version, Identity: id, Outcome: Outcome{Warnings: []problem.Warning{}}}
}

// Fail ends a running result. The scores that were already made stay.
func (r *Result) Fail(cause *problem.Error) {
	r.Status, r.Error, r.Pending = Failed, cause, nil
}

// warn adds the warnings that the outcome does not have yet.
func (o *Outcome) warn(warnings ...problem.Warning) {
	for _, w := range warnings {
		if !slices.Contains(o.Warnings, w) {
			o.Warnings = append(o.Warnings, w)
		}
	}
}

// HasParts reports whether the benchmark has parts with names.
func (r *Result) HasParts() bool { return !r.Parts.IsZero() || r.MissingParts != nil }

// PartNames lists the named parts that the system has, in order.
func (r *Result) PartNames() []string {
	if !r.HasParts() {
		return nil
	}
	return slices.Sorted(maps.Keys(r.Parts))
}

// JSON returns the result as it is stored and printed.
func (r *Result) JSON() []byte { return document(r) }

// UnmarshalJSON restores the unnamed part of a plain benchmark.
func (r *Result) UnmarshalJSON(data []byte) error {
	type fields Result
	if err := json.Unmarshal(data, (*fields)(r)); err != nil {
		return err
	}
	if r.Warnings == nil {
		r.Warnings = []problem.Warning{}
	}
	if !r.HasParts() && r.Segments > 0 {
		r.Parts = Outcomes{"": r.Outcome}
	}
	// Before version 0.3.0 a result named no primary, and its first spec ranked.
	if in := r.Inputs; in != nil && in.Settings.Recipe == "" && len(in.Settings.Metrics) > 0 {
		r.Primary = cmp.Or(r.Primary, in.Settings.Metrics[0])
	} else if len(r.Scores) > 0 {
		r.Primary = cmp.Or(r.Primary, r.Scores[0].Spec)
	}
	return nil
}

// ParseResult reads what [Result.JSON] wrote.
func ParseResult(data []byte) (*Result, error) {
	r := &Result{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("read a result: %w", err)
	}
	if r.Format != Format {
		return nil, fmt.Errorf("read a result: its format is %d, and Tula %s reads format %d", r.Format, Version, Format)
	}
	return r, nil
}
