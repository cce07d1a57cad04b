package eval

import (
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
	Version = "0.2.0"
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

// Result is all that Tula says about one system. It holds no time and never
// quotes a reference.
type Result struct {
	Format  int    `json:"format"`
	Status  Status `json:"status"`
	Version string `json:"version"`
	Identity
	// Language is the one given, or the one inferred if a score depends on it.
	Language string `json:"language,omitempty"`
	Segments int    `json:"segments"`
	// ReferenceCount is the most references that a segment has.
	ReferenceCount int            `json:"reference_count"`
	Error          *problem.Error `json:"error,omitempty"`
	// Pending lists the specs that a running result still lacks.
	Pending []string `json:"pending,omitempty"`
	// Scores holds the means over all parts, if the benchmark has parts.
	Scores Scores `json:"scores"`
	// Groups is keyed by field, then by the field's value.
	Groups map[string]map[string]Group `json:"groups,omitempty"`
	// Averages holds the named means over some of the parts.
	Averages map[string]Average `json:"averages,omitempty"`
	// Parts holds the parts that the system has, and MissingParts names the others.
	Parts        map[string]Part `json:"parts,omitempty"`
	MissingParts []string        `json:"missing_parts,omitempty"`
	// Checks is nil if the input was refused.
	Checks   *checks.Counts    `json:"checks,omitempty"`
	Warnings []problem.Warning `json:"warnings"`
	// Inputs is nil if the input was refused, unless it only gives the predictions' digest.
	Inputs *Inputs `json:"inputs,omitempty"`
}

// Part is the result of one part. If it has an Error, it has no scores.
type Part struct {
	Language       string                      `json:"language,omitempty"`
	Segments       int                         `json:"segments"`
	ReferenceCount int                         `json:"reference_count"`
	Error          *problem.Error              `json:"error,omitempty"`
	Scores         Scores                      `json:"scores"`
	Groups         map[string]map[string]Group `json:"groups,omitempty"`
	Checks         *checks.Counts              `json:"checks,omitempty"`
	Warnings       []problem.Warning           `json:"warnings"`
	Inputs         *Inputs                     `json:"inputs,omitempty"`
}

// Average holds the unweighted means over some parts.
type Average struct {
	Parts  []string `json:"parts"`
	Scores Scores   `json:"scores"`
}

// Group holds the scores of the segments that share a field's value.
type Group struct {
	Segments int    `json:"segments"`
	Scores   Scores `json:"scores"`
}

// Inputs records what was scored. Text that came in a request has no digest.
type Inputs struct {
	Predictions input.Digest      `json:"predictions,omitzero"`
	References  []input.Digest    `json:"references,omitempty"`
	Sources     *input.Digest     `json:"sources,omitempty"`
	Settings    settings.Settings `json:"settings"`
}

// Failure is the result for input that cannot be scored.
func Failure(id Identity, cause *problem.Error) *Result {
	r := newResult(id)
	r.Fail(cause)
	return r
}

func newResult(id Identity) *Result {
	return &Result{Format: Format, Status: Complete, Version: Version, Identity: id, Warnings: []problem.Warning{}}
}

// Fail ends a running result. The scores that were already made stay.
func (r *Result) Fail(cause *problem.Error) {
	r.Status, r.Error, r.Pending = Failed, cause, nil
}

// warn adds the warnings that the result does not have yet.
func (r *Result) warn(warnings ...problem.Warning) {
	for _, w := range warnings {
		if !slices.Contains(r.Warnings, w) {
			r.Warnings = append(r.Warnings, w)
		}
	}
}

// PartNames lists the parts that the system has, in name order.
func (r *Result) PartNames() []string { return slices.Sorted(maps.Keys(r.Parts)) }

// part returns one part. The name "" gives the whole of a result without parts.
func (r *Result) part(name string) Part {
	if name != "" {
		return r.Parts[name]
	}
	return Part{Language: r.Language, Segments: r.Segments, ReferenceCount: r.ReferenceCount, Scores: r.Scores, Inputs: r.Inputs}
}

// FirstSpec returns the spec that ranks this result, which may still be
// pending, or "" if the input was refused.
func (r *Result) FirstSpec() string {
	if in := r.Inputs; in != nil && in.Settings.Recipe == "" && len(in.Settings.Metrics) > 0 {
		return in.Settings.Metrics[0]
	}
	if len(r.Scores) > 0 {
		return r.Scores[0].Spec
	}
	return ""
}

// JSON returns the result as it is stored and printed.
func (r *Result) JSON() []byte { return document(r) }

// ParseResult reads what [Result.JSON] wrote.
func ParseResult(data []byte) (*Result, error) {
	r := &Result{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("read a result: %w", err)
	}
	if r.Format != Format {
		return nil, fmt.Errorf("read a result: its format is %d, and Tula %s reads format %d", r.Format, Version, Format)
	}
	if r.Warnings == nil {
		r.Warnings = []problem.Warning{}
	}
	return r, nil
}
