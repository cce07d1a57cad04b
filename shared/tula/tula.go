// Package tula scores a system's predictions as the tula command does: it reads
// the files, pairs their rows, and returns scores with intervals, groups, parts
// and warnings. [Compare] adds paired tests between systems.
//
// It needs no cgo and nothing from AWS. So it runs no model: a neural metric,
// such as BERTScore, gets a nil value and the warning "unavailable". Package
// metrics has the metrics alone, for callers who want each segment's counts.
package tula

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// Benchmark says what to score against, and how. Only Task is required.
type Benchmark struct {
	// Task is "asr", "ocr", "translation" or "transliteration".
	Task string

	// FS holds the files that this Benchmark and its systems name.
	FS fs.FS
	// References names files, or one benchmark folder, or paths that hold {part}.
	// Leave it empty if each system holds its own references.
	References []string
	// Source names the file of sources.
	Source string
	// These name the side files that the flags of the same names take.
	Equivalents, Keywords, UEM, Fields string

	// Settings replace those in a benchmark folder's benchmark.json.
	Settings Settings
	// NoIntervals leaves out the intervals, which saves about a third of the time.
	NoIntervals bool
}

// Settings are those of a benchmark.json. An empty field keeps its default.
type Settings struct {
	// Language is the references' language, such as "hi" or "tam_Taml".
	Language string
	// Recipe names a list of metrics. Metrics lists specs, such as "wer:norm=clean",
	// which follow the recipe. With neither, the recipe is "default".
	Recipe  string
	Metrics []string
	// Primary is the spec that ranks. ResampleBy names the field whose values
	// intervals and tests draw, or is "segment".
	Primary, ResampleBy string
	// Where keeps only some rows, as in "domain=news" or "domain!=canary".
	Where []string
	// Strip lists what to remove from both sides, such as "reasoning". Extract is a regular
	// expression whose first group is the prediction. Guard is "off" to score any text.
	Strip          []string
	Extract, Guard string
	// Missing is "empty" to score an id that has no prediction as empty.
	Missing string
	// By names the fields whose values make groups.
	By []string
	// Parts names the field whose values divide one file into parts. Averages
	// gives each named mean the patterns of the parts that it covers.
	Parts    string
	Averages map[string][]string
	// These say how to read files whose names and headers do not.
	Format, IDField, RefField, PredField string
}

// System is one system's predictions. Set either Path or Segments.
type System struct {
	// Name is what the result calls the system. The default is the file's name.
	Name string
	// Path names a file, a zip, a folder or a path that holds {part}, in the benchmark's FS.
	// For [Compare] it may hold {system}, and then stands for all the systems that match.
	Path string
	// Segments holds the predictions in memory, each with its references.
	Segments []Segment
}

// Segment is one utterance, line, sentence or word.
type Segment struct {
	// References holds each right answer. Predictions holds the system's
	// candidates, best first; most metrics read only the first.
	References, Predictions []string
	Source                  string
	// Keywords lists the words that bwer counts in this segment.
	Keywords []string
	// Part is the name of the segment's part. Set it for all segments or for none.
	Part string
	// Fields holds the values that [Settings.By] makes groups of.
	Fields map[string]string
}

// Score scores one system. If the input cannot be scored, the error is an [*Error].
// If only some parts cannot, Score returns the other parts' scores with the error.
func Score(ctx context.Context, b Benchmark, system System) (*Result, error) {
	evaluations, err := b.evaluate(ctx, []System{system})
	if len(evaluations) > 1 {
		err = problem.Errorf(problem.BadSettings, "%s matches %d systems, and Score takes one; use Compare", system.Path, len(evaluations))
	}
	if err != nil {
		return nil, public(err)
	}
	results, err := resultsOf(evaluations[0].Result)
	return results[0], err
}

// Compare scores the baseline and the other systems, and returns their results in
// that order. Each score of the other systems has its Delta and its PValue against
// the baseline. Errors are as for [Score].
func Compare(ctx context.Context, b Benchmark, baseline System, others ...System) ([]*Result, error) {
	evaluations, err := b.evaluate(ctx, append([]System{baseline}, others...))
	if err != nil {
		return nil, public(err)
	}
	comparison, err := eval.Compare(ctx, evaluations...)
	if err != nil {
		return nil, public(err)
	}
	results, err := resultsOf(comparison.Systems...)
	for _, r := range results {
		r.Best, r.TiedWithBest = r.System == comparison.Best, slices.Contains(comparison.TiedWithBest, r.System)
	}
	return results, err
}

func (b Benchmark) evaluate(ctx context.Context, systems []System) ([]*eval.Evaluation, error) {
	paths := benchmark.Paths{FS: b.FS, References: b.References, Source: b.Source}
	for _, s := range systems {
		switch {
		case (s.Path == "") == (s.Segments == nil):
			return nil, problem.Errorf(problem.BadSettings, "a System needs either a Path or Segments")
		case s.Segments != nil && (b.References != nil || b.Source != "" || b.Settings.Parts != ""):
			return nil, problem.Errorf(problem.BadSettings,
				"Segments hold their own references, sources and parts; leave out the Benchmark's References, Source and Settings.Parts")
		case b.FS == nil && s.Path+b.Equivalents+b.Keywords+b.UEM+b.Fields != "":
			return nil, problem.Errorf(problem.BadSettings, `the Benchmark has no FS to read files from; set it to os.DirFS("."), for example`)
		case s.Path != "":
			paths.Predictions = append(paths.Predictions, s.Path)
		}
	}
	opened, err := paths.Open(b.Task, b.settings())
	if err == nil {
		_, err = eval.Check(b.Task, opened.Settings)
	}
	if err != nil {
		return nil, err
	}
	var loaded []benchmark.System
	for _, s := range systems {
		found, err := s.load(ctx, paths, opened)
		if err != nil {
			return nil, err
		}
		for _, system := range found {
			system.Name = cmp.Or(s.Name, system.Name, fmt.Sprint("system ", len(loaded)+1))
			loaded = append(loaded, system)
		}
	}
	options := eval.OptionsFor(opened)
	if b.NoIntervals {
		options.Resamples = 0
	}
	return eval.Run(ctx, options, loaded...)
}

// settings copies each of b's settings to the field of the same name in the table.
func (b Benchmark) settings() settings.Settings {
	s := settings.Settings{Equivalents: b.Equivalents, Keywords: b.Keywords, UEM: b.UEM, Fields: b.Fields}
	for field, value := range reflect.ValueOf(b.Settings).Fields() {
		reflect.ValueOf(&s).Elem().FieldByName(field.Name).Set(value)
	}
	return s
}

// load returns the system, or all that its pattern stands for.
func (s System) load(ctx context.Context, paths benchmark.Paths, b *benchmark.Benchmark) (systems []benchmark.System, err error) {
	if s.Path == "" {
		system, err := b.FromPairs(s.pairs())
		return []benchmark.System{system}, err
	}
	found, err := paths.Systems(b, s.Path)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 && s.Name != "" {
		return nil, problem.Errorf(problem.BadSettings, "%s matches %d systems, and names them; leave out the System's Name", s.Path, len(found))
	}
	for _, predictions := range found {
		system, err := b.Load(ctx, predictions.File)
		if err != nil {
			return nil, err
		}
		system.Name = predictions.System
		systems = append(systems, system)
	}
	return systems, nil
}

func (s System) pairs() benchmark.Pairs {
	pairs := benchmark.Pairs{Fields: map[string][]string{}}
	for i, segment := range s.Segments {
		pairs.Segments = append(pairs.Segments, metrics.Segment{References: segment.References, Predictions: segment.Predictions, Source: segment.Source})
		if segment.Keywords != nil {
			pairs.Segments[i].Keywords = &metrics.Keywords{List: segment.Keywords}
		}
		if segment.Part != "" {
			pairs.Parts = append(pairs.Parts, segment.Part)
		}
		for name, value := range segment.Fields {
			if pairs.Fields[name] == nil {
				pairs.Fields[name] = make([]string, len(s.Segments))
			}
			pairs.Fields[name][i] = value
		}
	}
	return pairs
}
