// Package input reads the files that users have and joins their rows into
// segments for package metrics. The command, the functions and the API all read
// through it.
//
// This package gets the bytes of files, folders and archives, within the limits.
// Package format turns them into records, and package join pairs those.
//
// Submitters see these messages and may not see the references. So no message quotes
// a file of references, except for a well-formed id, and none passes on a parser's words.
package input

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// Inputs is everything that one system's score depends on.
type Inputs struct {
	Task        string
	Predictions File
	// References holds a file for each set of references. With none, the
	// predictions file holds the references too.
	References []File
	Source     *File
	Settings   settings.Settings
	// MaxBytes lowers the limit on each file's unpacked size. Zero is 512 MiB.
	MaxBytes int64
	// Budget, if not nil, limits the unpacked size of all files together.
	Budget *Budget
	// NoDigests leaves each [Digest] without its SHA256, which saves a pass over the bytes.
	NoDigests bool
}

// Corpus is one system's predictions joined to their references. A BERTScore
// job stores it as JSON, so its field names are part of the stored format.
type Corpus struct {
	// Segments is in the references' order, so that systems pair up.
	Segments []metrics.Segment
	// IDs and Sources have one entry for each segment, or are nil.
	IDs, Sources []string
	// PredictedIDs is set if the references have no ids, so that IDs are the predictions'.
	PredictedIDs bool `json:",omitempty"`
	// Fields holds each segment's value for each name in [Settings.By].
	Fields map[string][]string
	// Units lists the benchmark's fields that may name the unit of resampling: the one
	// that the settings name, or else those for the document, the recording and the
	// speaker, in that order. Their values are as secret as the references.
	Units []Field `json:",omitempty"`
	// Stripped and Extracted count the rows that the settings strip and extract changed.
	// Excluded counts those that the setting where left out.
	Stripped, Extracted, Excluded int `json:",omitempty"`
	// ReferenceCount is the most references that a segment has.
	ReferenceCount int
	Warnings       []problem.Warning

	Predictions Digest
	References  []Digest
	Source      *Digest
}

// Field is a named value for each segment.
type Field struct {
	Name   string
	Values []string
}

// Formats lists the names that [Settings.Format] takes.
func Formats() []string { return format.Names() }

// Load reads the inputs and joins their rows.
func Load(ctx context.Context, in Inputs) (*Corpus, error) {
	l, err := newLoader(ctx, in)
	if err == nil {
		err = l.readAll()
	}
	if err != nil {
		return nil, err
	}
	return l.join()
}

// LoadList joins a request's predictions, each a list of candidates, to stored
// references by position. It ignores in.Predictions.
func LoadList(ctx context.Context, in Inputs, predictions [][]string) (*Corpus, error) {
	l, err := newLoader(ctx, in)
	if err != nil {
		return nil, err
	}
	if len(in.References) == 0 {
		return nil, problem.Errorf(problem.NoReferences, "the benchmark has no references; upload them first")
	}
	if err := l.readBenchmark(); err != nil {
		return nil, err
	}
	list := &format.Records{Origin: message.Origin{Name: "the request", Unit: "prediction"}, Role: format.Prediction}
	for _, candidates := range predictions {
		list.Add(candidates...)
	}
	if err := list.CheckLimits(); err != nil {
		return nil, err
	}
	l.files.Predictions = list
	return l.join()
}

// FromSegments makes a corpus of segments that a request has already paired,
// under the limits that hold for files.
func FromSegments(segments []metrics.Segment) (*Corpus, error) {
	if len(segments) == 0 {
		return nil, problem.Errorf(problem.NoReferences, "the request has no segments; send at least one reference and prediction")
	}
	request := message.Origin{Name: "the request", Unit: "segment"}
	if err := format.CheckCount(request.Name, len(segments)); err != nil {
		return nil, err
	}
	c := &Corpus{Segments: slices.Clone(segments)}
	for i, segment := range segments {
		if len(segment.References) == 0 {
			return nil, request.Errorf(problem.NoReferences, i+1, "the list of references is empty; give at least one")
		}
		if err := format.CheckLengths(request, i+1, segment.References, segment.Predictions, []string{segment.Source}); err != nil {
			return nil, err
		}
		c.Segments[i].References = join.RealReferences(segment)
		c.ReferenceCount = max(c.ReferenceCount, len(c.Segments[i].References))
	}
	return c, nil
}

// ReadLines returns a file's lines, whatever format its name suggests.
func ReadLines(f File) ([]string, error) {
	text, err := readText(f, maxBytes)
	if err != nil {
		return nil, err
	}
	lines, err := format.Lines(f.Name, text)
	for i := 0; i < len(lines) && err == nil; i++ {
		err = format.CheckLengths(message.Origin{Name: f.Name, Unit: "line"}, i+1, lines[i:i+1])
	}
	return lines, err
}
