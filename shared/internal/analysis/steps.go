package analysis

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/metrics"
)

// minSteps is the length of the shortest series. An error rate with and without
// normalising is a usual pair, and needs no picture.
const minSteps = 3

// Step is one error rate in a series in which each forgives one more kind of
// difference, as in the recipe lenient.
type Step struct {
	Spec  string
	Value float64
	// Option is what this rate adds to the one before it, such as "spelling=fold".
	// It is empty for the first.
	Option string
}

// FindSteps returns each such series among scores that follow one another. It skips
// a score without a value: over parts, a step that one language lacks has no mean,
// and the series goes on with the next step that all have.
func FindSteps(scores eval.Scores) (all [][]Step) {
	var series []Step
	var before *metrics.Metric
	end := func() {
		if len(series) >= minSteps {
			all = append(all, series)
		}
		series = nil
	}
	for _, s := range scores {
		m, err := metrics.New(s.Signature, "")
		if err != nil || s.Value == nil {
			continue
		}
		step := Step{Spec: s.Spec, Value: *s.Value}
		if series != nil {
			if option, ok := m.StepFrom(before); ok {
				step.Option = option
			} else {
				end()
			}
		}
		series, before = append(series, step), m
	}
	end()
	return all
}

// Forgiven says which differences one step forgave.
type Forgiven struct {
	Spec, Option string
	// Total counts the differences that were found, listed or not.
	Total     int
	Commonest []EditCount
	// Sampled is true if only some of the segments were searched.
	Sampled bool
}

// alignmentsPerStep is about how many alignments it takes to find what a step forgave in a segment.
const alignmentsPerStep = 3

// columnStep is a [Step] with its rows and those of the step before it.
type columnStep struct {
	option        string
	before, after eval.Column
}

func (s columnStep) changes(i int) bool {
	return !slices.Equal(s.before.Rows.Row(i), s.after.Rows.Row(i))
}

func (s columnStep) forgiven(segment metrics.Segment) []metrics.Difference {
	return s.after.Metric.Forgiven(s.before.Metric, segment)
}

func (v *View) findSteps() (all []columnStep) {
	for _, steps := range FindSteps(v.Part.Scores) {
		for i, step := range steps[1:] {
			if from, to := columnOf(v.Part, steps[i].Spec), columnOf(v.Part, step.Spec); from >= 0 && to >= 0 {
				all = append(all, columnStep{step.Option, v.Part.Columns[from], v.Part.Columns[to]})
			}
		}
	}
	return all
}

// countForgiven searches the segments whose counts a step changed.
func (v *View) countForgiven(allowed Budget) (all []Forgiven) {
	allowed /= Budget(1 + alignmentsPerStep*len(v.steps()))
	for _, step := range v.steps() {
		var changed []int
		for i := range v.Segments {
			if step.changes(i) {
				changed = append(changed, i)
			}
		}
		f, counts, searched := Forgiven{Option: step.option, Spec: step.after.Spec}, map[Edit]int{}, 0
		for segment := range v.sample(changed, allowed) {
			searched++
			for _, d := range step.forgiven(segment) {
				counts[Edit{Reference: d.Reference, Prediction: d.Prediction}]++
				f.Total++
			}
		}
		f.Commonest, f.Sampled = commonest(counts), searched < len(changed)
		all = append(all, f)
	}
	return all
}
