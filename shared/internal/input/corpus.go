package input

import (
	"encoding/json"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/guard"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// Corpus is one system's predictions for one part, joined to their references. A job for
// a neural metric stores it as JSON, so its field names are part of the stored format.
type Corpus struct {
	// Segments is in the references' order, so that systems pair up.
	Segments []metrics.Segment
	// IDs, Sources and the values of Fields and Units have one entry for each segment, or are nil.
	IDs, Sources []string
	// PredictedIDs is set if the references have no ids, so that IDs are the predictions'.
	PredictedIDs bool `json:",omitempty"`
	// Fields holds each segment's value for each name in the setting by.
	Fields map[string][]string
	// Units lists the benchmark's fields that may name the unit of resampling: the one
	// that the settings name, or else those for the document, the recording and the
	// speaker, in that order. Their values are as secret as the references.
	Units []Field `json:",omitempty"`
	// Conversation is set if the references are turns of speakers, in any format but STM.
	Conversation bool `json:",omitempty"`
	// Stripped and Extracted count the rows that the settings strip and extract changed.
	// Excluded counts those that the setting where left out.
	Stripped, Extracted, Excluded int `json:",omitempty"`
	// Unmet lists the conditions of the setting where whose value no row has.
	Unmet []string `json:"-"`
	// ReferenceCount is the most references that a segment has.
	ReferenceCount int
	Warnings       Warnings

	Predictions Digest
	References  []Digest
	Source      *Digest
	Resources   []Digest `json:",omitempty"`
}

// Field is a named value for each segment.
type Field = join.Field

// Warnings is a list whose JSON keeps what the warnings hide from submitters.
type Warnings []problem.Warning

// MarshalJSON writes both wordings of each warning.
func (w Warnings) MarshalJSON() ([]byte, error) {
	var kept []problem.Kept
	for _, warning := range w {
		kept = append(kept, problem.Kept(warning))
	}
	return json.Marshal(kept)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (w *Warnings) UnmarshalJSON(data []byte) error {
	var kept []problem.Kept
	err := json.Unmarshal(data, &kept)
	for _, warning := range kept {
		*w = append(*w, problem.Warning(warning))
	}
	return err
}

// Corpus joins the part's rows, and then strips and guards the segments. A part that
// has only references, or only predictions, gives segments with only those.
func (p *Part) Corpus() (*Corpus, error) {
	if !p.HasReferences() {
		return p.finish(join.Alone(p.rows.Predictions, p.Segments, p.options()))
	}
	joined, err := join.Join(p.rows, p.options())
	// Lines that are not text seldom pair up either. That they are not text is the better message.
	if cause := problem.As(err); cause != nil && cause.Code == problem.SegmentMismatch && p.HasPredictions() && p.rows.Predictions.FormatGuessed {
		if _, better := p.finish(join.Alone(p.rows.Predictions, 0, p.options())); better != nil && problem.As(better).Code == problem.BadFormat {
			return nil, better
		}
	}
	return p.finish(joined, err)
}

// finish takes joined segments through the last two steps.
func (p *Part) finish(j *join.Joined, err error) (*Corpus, error) {
	if err != nil {
		return nil, err
	}
	c := new(p.corpus)
	c.Segments, c.IDs, c.Sources, c.PredictedIDs = j.Segments, j.IDs, j.Sources, j.PredictedIDs
	c.Fields, c.Units, c.Conversation, c.Excluded, c.Unmet = j.Fields, j.Units, j.Conversation, j.Excluded, j.Unmet
	c.ReferenceCount, c.Warnings = j.ReferenceCount, j.Warnings
	if err := p.strip(c, j); err != nil {
		return nil, err
	}
	references, predictions := j.Files.References, j.Files.Predictions
	if predictions != nil {
		s := p.Settings
		options := guard.Options{Printed: p.Task == task.OCR, Off: s.Guard == "off", AnyOrder: s.IDField == format.NoIDField, Stripped: s.Strip}
		if options.Predictions = guarded(j, predictions); references != nil {
			options.References = guarded(j, references[0])
		}
		if len(references) > 1 { // A segment does not say which file each of its references came from.
			options.References.Name, options.References.Place = references[0].Name+" or another file of references", nil
		}
		warnings, err := guard.Check(c.Segments, options)
		if err != nil {
			return nil, err
		}
		c.Warnings = append(c.Warnings, warnings...)
	}
	flatten(c.Segments, slices.ContainsFunc(references, isMultiline), isMultiline(predictions))
	return c, nil
}

// guarded describes one side of the segments for the guard.
func guarded(j *join.Joined, rows *format.Records) guard.File {
	return guard.File{
		Name: rows.Name, Lines: rows.FormatGuessed, Verbatim: rows.Verbatim,
		Place: func(segment int) problem.Text { return j.Place(rows.Role, segment) },
	}
}

// strip applies the settings strip and extract. A prediction that extract does not match is missing.
func (p *Part) strip(c *Corpus, j *join.Joined) error {
	rules, err := strip.New(p.Settings.Strip, p.Settings.Extract)
	if err != nil {
		return err
	}
	changes, err := rules.Apply(c.Segments)
	if c.Stripped, c.Extracted = changes.Stripped, changes.Extracted; err != nil || len(changes.Unmatched) == 0 || j.Files.Predictions == nil {
		return err
	}
	lack := problem.Phrase("%s: the pattern of %s does not match the prediction (%s in all)",
		j.Place(format.Prediction, changes.Unmatched[0]), settings.Name("extract"), message.Count(len(changes.Unmatched), "row"))
	if p.Settings.Missing != "empty" {
		return problem.Errorf(problem.SegmentMismatch, "%s, so it is missing; change the pattern, or score such rows as empty with %s", lack, message.MissingEmpty)
	}
	c.Warnings = append(c.Warnings, problem.Warnf(problem.MissingPredictions, "%s, so it was scored as empty", lack))
	return nil
}

func isMultiline(rows *format.Records) bool { return rows != nil && rows.Multiline }

// flatten joins the lines of pages and recordings, which only strip and the guard need apart.
func flatten(segments []metrics.Segment, references, predictions bool) {
	if !references && !predictions {
		return
	}
	flat := func(texts []string, turns []metrics.Turn) []string {
		for i := range turns { // The join made these for this system.
			turns[i].Text = strip.JoinLines(turns[i].Text)
		}
		texts = slices.Clone(texts)
		for i := range texts {
			texts[i] = strip.JoinLines(texts[i])
		}
		return texts
	}
	for i := range segments {
		s, turns := &segments[i], metrics.Conversation{}
		if s.Conversation != nil {
			turns = *s.Conversation
		}
		if references {
			s.References = flat(s.References, turns.Reference)
		}
		if predictions {
			s.Predictions = flat(s.Predictions, turns.Prediction)
		}
	}
}
