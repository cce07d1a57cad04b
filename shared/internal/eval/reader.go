package eval

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// This file decides how much of a result each reader sees.

// For returns a copy of the result as one reader may see it. Of the benchmark's
// files, a submitter sees only the names of parts and the values that make groups.
func (r *Result) For(reader problem.Reader) *Result {
	return r.rewritten(func(o Outcome) Outcome {
		o.Error, o.Warnings = o.Error.For(reader), slices.Clone(o.Warnings)
		for i, w := range o.Warnings {
			o.Warnings[i] = w.For(reader)
		}
		if o.Inputs != nil && reader != problem.Maintainer {
			o.Inputs = r.publicInputs(o.Inputs)
		}
		return o
	})
}

// For returns a copy of the comparison as one reader may see it.
func (c *Comparison) For(reader problem.Reader) *Comparison {
	shown := *c
	shown.Systems = make([]*Result, len(c.Systems))
	for i, r := range c.Systems {
		shown.Systems[i] = r.For(reader)
	}
	return &shown
}

// Blinded returns what a team may know of its result while the benchmark is blind:
// whether the file was accepted, how its rows were paired, or else why it was refused.
func (r *Result) Blinded() *Result {
	blind := r.For(problem.Submitter).rewritten(func(o Outcome) Outcome {
		if o.Inputs != nil { // with the references' digest, a team could tell that its file is perfect
			o.Inputs = &Inputs{Predictions: o.Inputs.Predictions, Settings: o.Inputs.Settings}
		}
		return Outcome{Extent: o.Extent, Error: o.Error, Inputs: o.Inputs, Warnings: slices.DeleteFunc(o.Warnings, judgesPredictions)}
	})
	blind.Blind, blind.Averages, blind.Pending = true, nil, nil
	return blind
}

// judgesPredictions reports whether a warning could say how good the predictions are.
func judgesPredictions(w problem.Warning) bool {
	return !slices.Contains([]problem.Code{
		problem.IDsDetected, problem.MissingPredictions, problem.ExtraPredictions, problem.MissingParts, problem.ExtraParts,
	}, w.Code)
}

// rewritten returns a copy of the result in which the whole and each part are changed.
func (r *Result) rewritten(change func(Outcome) Outcome) *Result {
	copied := *r
	copied.Outcome, copied.Parts = change(r.Outcome), maps.Clone(r.Parts)
	for name, part := range r.Parts {
		copied.Parts[name] = change(part)
	}
	return &copied
}

// usualName matches the names that Tula itself looks for in a benchmark's folder.
var usualName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((ref|src)([-_]?[A-Z0-9])?|refs|references?|sources?|data|equivalents)(\.\w+){0,2}$`)
})

// publicInputs hides the names of the benchmark's files, since an image may be named for
// its word. It keeps the usual names, and those of the benchmark and its parts. It leaves
// out the side files, because a short list of keywords could be guessed from its digest.
func (r *Result) publicInputs(in *Inputs) *Inputs {
	name := func(file string) string {
		for step := range strings.SplitSeq(file, "/") {
			if _, isPart := r.Parts[step]; !isPart && step != r.Benchmark && !usualName().MatchString(step) {
				return problem.Name(file, problem.Secret).String()
			}
		}
		return file
	}
	digests := func(files ...input.Digest) (shown []input.Digest) {
		for _, file := range files {
			shown = append(shown, input.Digest{Name: name(file.Name), SHA256: file.SHA256})
		}
		return shown
	}
	shown := &Inputs{Predictions: in.Predictions, References: digests(in.References...), Settings: publicSettings(in.Settings)}
	if in.Sources != nil {
		shown.Sources = &digests(*in.Sources)[0]
	}
	shown.Settings.Equivalents = name(in.Settings.Equivalents)
	return shown
}

// publicSettings copies the settings that hold no text of the benchmark's files.
// So a new setting is hidden from submitters until it is listed here.
func publicSettings(s settings.Settings) settings.Settings {
	shown := settings.Settings{
		Language: s.Language, Recipe: s.Recipe, Metrics: s.Metrics, Primary: s.Primary, ResampleBy: s.ResampleBy,
		By: s.By, Parts: s.Parts, Averages: s.Averages, Missing: s.Missing, Format: s.Format, IDField: s.IDField, PredField: s.PredField,
		Strip: s.Strip, Extract: s.Extract, Guard: s.Guard,
	}
	for _, filter := range s.Where {
		field, value, _ := strings.Cut(filter, "=")
		shown.Where = append(shown.Where, field+"="+problem.Name(value, problem.Secret).String())
	}
	return shown
}
