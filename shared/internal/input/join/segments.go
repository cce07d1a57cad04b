package join

import (
	"slices"
	"strconv"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// build fills in the result from the paired files, of which the first references are the first.
func (j *joiner) build(files []joined) error {
	base, r := files[0], &j.out
	n := base.Len - r.Excluded
	var predictions joined
	if j.Predictions != nil {
		predictions = files[len(files)-1]
	}
	r.rows = [2]joined{base, predictions}
	r.IDs, r.Sources, r.Conversation = base.order.apply(base.IDs, n), base.order.apply(base.Sources, n), base.Turns && base.Spans == nil
	if r.IDs == nil && j.Predictions != nil {
		r.IDs, r.PredictedIDs = predictions.order.apply(predictions.IDs, n), predictions.IDs != nil
	}
	if r.IDs == nil && r.Excluded > 0 { // Segments are numbered anew, so only these lead back to the files.
		for _, row := range base.order {
			r.IDs = append(r.IDs, strconv.Itoa(int(row)+1))
		}
	}
	if r.Sources == nil && j.Predictions != nil {
		r.Sources = predictions.order.apply(predictions.Sources, n)
	}
	r.Segments = make([]metrics.Segment, n)
	j.setReferences(files[:len(j.References)])
	for i := range r.Segments {
		segment := &r.Segments[i]
		if segment.Keywords = j.Keywords; r.Sources != nil {
			segment.Source = r.Sources[i]
		}
		var predicted *format.Extra
		if row := predictions.order.at(i); j.Predictions != nil && row != unmatched {
			segment.Predictions, predicted = predictions.Row(row), predictions.Extra(row)
		}
		setExtras(segment, base.Extra(base.order.at(i)), predicted)
	}
	if err := j.setScoredSpans(base); err != nil {
		return err
	}
	return j.readFields(files)
}

// setReferences cuts the segments' lists out of shared arrays, so that a row costs no allocation.
func (j *joiner) setReferences(files []joined) {
	base, r := files[0], &j.out
	var merged []string
	if len(files) > 1 {
		total := 0
		for _, file := range files {
			total += file.TextCount()
		}
		merged = make([]string, 0, total)
	}
	for i := range r.Segments {
		segment, row := &r.Segments[i], base.order.at(i)
		segment.References = base.Row(row)
		if merged != nil {
			start := len(merged)
			for _, file := range files {
				merged = append(merged, file.Row(file.order.at(i))...)
			}
			segment.References = slices.Clip(merged[start:])
		}
		if row < len(base.Lattices) {
			segment.Lattice = base.Lattices[row]
		}
		if len(segment.References) > 1 {
			segment.References = realReferences(*segment)
		}
		r.ReferenceCount = max(r.ReferenceCount, len(segment.References))
	}
}

// realReferences returns a segment's references without the blank ones, which would make any
// short prediction look complete. If all are blank, one stays. So does the first, if a lattice stands for it.
func realReferences(s metrics.Segment) []string {
	if !slices.ContainsFunc(s.References, format.IsBlank) {
		return s.References
	}
	var kept []string
	for i, text := range s.References {
		if !format.IsBlank(text) || i == 0 && len(s.Lattice) > 0 {
			kept = append(kept, text)
		}
	}
	if kept == nil {
		return s.References[:1:1]
	}
	return kept
}

// setExtras gives a segment the turns, tables and keywords of its two rows. Either may have none.
func setExtras(segment *metrics.Segment, reference, prediction *format.Extra) {
	if reference == nil && prediction == nil {
		return
	}
	var ours, theirs format.Extra
	if reference != nil {
		ours = *reference
	}
	if prediction != nil {
		theirs = *prediction
	}
	if ours.Turns != nil || theirs.Turns != nil {
		segment.Conversation = &metrics.Conversation{Reference: turnsOf(ours), Prediction: turnsOf(theirs)}
	}
	if ours.Tables != nil || theirs.Tables != nil {
		segment.Tables = &metrics.Tables{Reference: ours.Tables, Prediction: theirs.Tables}
	}
	if ours.Keywords != nil && segment.Keywords == nil {
		segment.Keywords = &metrics.Keywords{List: ours.Keywords}
	}
}

func turnsOf(row format.Extra) []metrics.Turn {
	turns := slices.Grow([]metrics.Turn(nil), len(row.Turns))
	for _, t := range row.Turns {
		if isGap := t.Speaker == "inter_segment_gap" && format.IsBlank(t.Text); !t.Ignored && !isGap { // as TED-LIUM marks silence
			turns = append(turns, metrics.Turn{Speaker: t.Speaker, Text: t.Text, Span: metrics.Span{Start: t.Start, End: t.End}, Timed: t.Timed})
		}
	}
	return turns
}

// Alone makes segments of predictions that have no references. If the rows can be paired
// only by position, there must be count of them. A count of 0 allows any number.
func Alone(predictions *format.Records, count int, options Options) (*Joined, error) {
	j := newJoiner(Files{Predictions: predictions}, options)
	if err := j.checkNotEmpty(); err != nil {
		return nil, err
	}
	s := j.withIDs(j.Predictions, nil)
	// Ids may repeat from part to part, source words may repeat, and rows that are left out may be null.
	hasWords := j.Task == task.Transliteration && wordsOf(s) != nil
	if j.Parts == "" && j.Where == nil {
		err := j.checkNulls(joined{Records: s})
		if err == nil && !hasWords && j.IDField != format.NoIDField && !j.Predictions.FormatGuessed {
			err = checkDistinct(s, s.IDs)
		}
		if err != nil {
			return nil, err
		}
	}
	if count > 0 && j.Where == nil && s.IDs == nil && !hasWords && (s.Len < count || s.Len-s.BlankTail > count) {
		return nil, problem.Errorf(problem.SegmentMismatch, "%s has %s and no ids, but the benchmark has %s; "+
			"write one row for each segment, and an empty one where there is no prediction", s.Name, message.Count(s.Len, "row"), message.Count(count, "segment"))
	}
	j.out.rows[format.Prediction].Records = s
	j.out.Files.Predictions, j.out.Segments = s, make([]metrics.Segment, s.Len)
	for i := range j.out.Segments {
		j.out.Segments[i].Predictions = s.Row(i)
		setExtras(&j.out.Segments[i], nil, s.Extra(i))
	}
	return new(j.out), nil
}
