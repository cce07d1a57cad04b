// Package join pairs the rows of references, sources and predictions into segments,
// and divides rows among the parts of a benchmark.
//
// A believable score on rows that do not line up is worse than no score. So whatever
// could be paired in two ways is refused, with the file, the line and the setting that
// would settle it.
package join

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// Files is the rows of one part of a benchmark, and of one system's predictions
// for it. Any of them may be nil. No function of this package changes them.
type Files struct {
	References          []*format.Records
	Source, Predictions *format.Records
	// UEM lists the spans of each recording that are scored, and Keywords the words that matter most.
	UEM      UEM
	Keywords *metrics.Keywords

	// warnings are about the whole files that these rows were divided from. One part has them.
	warnings []problem.Warning
	// usedUEM is set once the UEM has been applied to timed rows.
	usedUEM bool
	// settled is set in a part of files whose kind of rows was decided before they were divided.
	settled bool
}

// Options is what bears on a join, beside the files.
type Options struct {
	Task string
	settings.Settings
}

func (o Options) missingAsEmpty() bool { return o.Missing == "empty" }

// Joined is the segments, in the order of the first references. Its fields are those of a corpus in package input.
type Joined struct {
	Segments                   []metrics.Segment
	IDs, Sources, Unmet        []string
	PredictedIDs, Conversation bool
	Fields                     map[string][]string
	Units                      []Field
	Excluded, ReferenceCount   int
	Warnings                   []problem.Warning

	// Files holds the rows as they were paired: Kaldi text has its ids, and turns are merged.
	Files Files
	// rows leads from each segment to its rows in the first references and in the predictions.
	rows [2]joined
}

// Place names the row of a segment's references or prediction, for a message.
func (j *Joined) Place(role format.Role, segment int) problem.Text {
	file := j.rows[role]
	if row := file.order.at(segment); row != unmatched {
		return problem.Phrase("%s", file.Place(row))
	}
	return problem.Phrase("%s", file.Name)
}

// Field is a named value for each segment.
type Field struct {
	Name   string
	Values []string
}

// joiner holds the state of one join.
type joiner struct {
	Files
	Options
	out Joined
	// keep says which rows of the first references are scored. Nil keeps all.
	keep []bool
	// blankTail counts the blank lines that were dropped from the end of the references.
	blankTail int
}

// newJoiner copies the files' structs, which the join changes.
func newJoiner(files Files, options Options) *joiner {
	own := func(s *format.Records) *format.Records {
		if s == nil {
			return nil
		}
		return new(*s)
	}
	files.References, files.Source, files.Predictions = slices.Clone(files.References), own(files.Source), own(files.Predictions)
	for i, s := range files.References {
		files.References[i] = own(s)
	}
	j := &joiner{Files: files, Options: options}
	j.out.Warnings = slices.Clone(files.warnings)
	for _, s := range j.all() {
		j.out.Warnings = append(j.out.Warnings, s.Warnings...)
	}
	return j
}

// joined is a file and its order against the first references.
type joined struct {
	*format.Records
	order pairing
}

// Join pairs every file with the first references. The benchmark's own files are
// paired first, and settle which rows are segments. Without predictions, the
// segments have none.
func Join(files Files, options Options) (*Joined, error) {
	j := newJoiner(files, options)
	if err := j.prepare(); err != nil {
		return nil, err
	}
	own, err := j.pairBenchmark()
	if err == nil {
		err = j.choose(own)
	}
	if err != nil {
		return nil, err
	}
	base, all := own[0].Records, own
	predictions := joined{Records: j.Predictions}
	if j.Predictions != nil {
		if predictions.order, err = j.pair(base, j.Predictions); err == nil {
			err = j.checkNulls(predictions)
		}
		all = append(all, predictions)
	}
	if err != nil {
		return nil, err
	}
	// From here on, each file's order leads from a segment to its row.
	for i := range all {
		all[i].order = all[i].order.only(j.keep)
	}
	if err := j.build(all); err != nil {
		return nil, err
	}
	j.out.Files = j.Files
	return new(j.out), nil
}

// all lists the files that there are, the first references first and the predictions last.
func (f Files) all() []*format.Records {
	return slices.DeleteFunc(append(slices.Clone(f.References), f.Source, f.Predictions), func(s *format.Records) bool { return s == nil })
}

func (j *joiner) warnf(code problem.Code, text string, args ...any) {
	j.out.Warnings = append(j.out.Warnings, problem.Warnf(code, text, args...))
}

// prepare decides what the rows of each file are, where that depends on the other files.
func (j *joiner) prepare() error {
	if j.settled {
		return nil
	}
	for _, step := range []func() error{j.checkIDField, j.checkNotEmpty, j.settleRecordings, j.settlePlainFiles} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// checkIDField refuses a name that no file has, which would otherwise silently give way to the usual names.
func (j *joiner) checkIDField() error {
	if j.IDField == "" || j.IDField == format.NoIDField {
		return nil
	}
	var err error
	for _, s := range j.all() {
		if s.TwoColumns && (j.IDField == "1" || j.IDField == "2") {
			return nil
		}
		if !s.HasFields() {
			continue
		}
		if f, _ := s.Field(j.IDField); f != nil {
			return nil
		}
		err = s.NoSuchField(j.IDField, message.IDField)
	}
	return err
}

func (j *joiner) checkNotEmpty() error {
	if s := j.Predictions; s != nil && s.Len == 0 {
		return problem.Errorf(problem.SegmentMismatch, "%s has 0 rows; give a prediction for each reference", s.Name)
	}
	return nil
}

// checkNulls refuses, or warns of, the predictions that are null, except in rows that are not scored.
func (j *joiner) checkNulls(s joined) error {
	nulls := s.Nulls
	if j.keep != nil && len(nulls) > 0 {
		scored := setOf(s.order.only(j.keep))
		nulls = slices.DeleteFunc(slices.Clone(nulls), func(row int) bool { return !scored[int32(row)] })
	}
	if len(nulls) == 0 {
		return nil
	}
	if !j.missingAsEmpty() {
		return s.ErrorAt(problem.BadFormat, nulls[0],
			"the prediction is null or left out (%s in all); write a string, or score such rows as empty with %s",
			message.Count(len(nulls), "row"), message.MissingEmpty)
	}
	j.warnf(problem.MissingPredictions, "%s: the prediction is null or left out and was scored as empty (%s in all)",
		s.Place(nulls[0]), message.Count(len(nulls), "row"))
	return nil
}

// pairBenchmark pairs the other references and the sources with the first references.
// Lines at the end that are blank in all of them are no segments.
func (j *joiner) pairBenchmark() ([]joined, error) {
	base := j.References[0]
	files := []joined{{Records: base}}
	for _, s := range (Files{References: j.References[1:], Source: j.Source}).all() {
		order, err := j.pair(base, s)
		if err != nil {
			return nil, err
		}
		files = append(files, joined{s, order})
		learn(base, joined{s, order})
	}
	n := max(1, base.Len-base.BlankTail)
	j.blankTail = base.Len - n
	base.Cut(n)
	base.BlankTail = 0
	return files, nil
}

// pair finds the row of other that belongs to each row of base, the first references.
func (j *joiner) pair(base, other *format.Records) (pairing, error) {
	switch {
	case other.HoldsReferences:
		return nil, j.checkKeptDistinct(base)
	case j.IDField == format.NoIDField:
		return nil, j.matchCounts(base, other)
	case j.Task == task.Transliteration && joinsByWord(base, other):
		return j.joinByWord(base, other)
	case base.IDs != nil && other.IDs != nil:
		return j.joinByID(base, other)
	}
	if err := j.checkHasNoIDs(base, other); err != nil {
		return nil, err
	}
	if err := j.matchCounts(base, other); err != nil {
		return nil, err
	}
	return nil, checkOrder(base, other)
}

// learn gives base the ids and sources of another of the benchmark's files, so that
// predictions can join by them.
func learn(base *format.Records, other joined) {
	if other.order == nil {
		base.BlankTail = min(base.BlankTail, other.BlankTail)
	}
	if base.IDs == nil && other.IDs != nil {
		base.IDs, base.IDsByPlace, base.IDsIgnoreCase = other.order.apply(other.IDs, base.Len), other.IDsByPlace, other.IDsIgnoreCase
	}
	if other.Role == format.Source {
		base.Sources = other.order.apply(other.FirstTexts(), base.Len)
	} else if base.Sources == nil {
		base.Sources = other.order.apply(other.Sources, base.Len)
	}
}
