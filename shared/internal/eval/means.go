package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// sumUp makes the outcome of a whole benchmark from those of its named parts.
func (a assembly) sumUp(scored []*Part) {
	r := a.result
	language, _ := text.ParseLanguage(a.opts.Settings.Language) // NewPlan has checked it
	r.Language, r.Checks, r.Warnings = language.String(), &checks.Counts{}, []problem.Warning{}
	r.Inputs = &Inputs{Predictions: a.systems[a.system].Digest, Settings: a.opts.Settings.Without(settings.Rule)}
	var unitNames []string
	for _, part := range scored {
		r.Segments, r.ReferenceCount, r.Units = r.Segments+part.Segments, max(r.ReferenceCount, part.ReferenceCount), r.Units+part.Units
		r.Changed, r.Excluded = Changed{r.Changed.Strip + part.Changed.Strip, r.Changed.Extract + part.Changed.Extract}, r.Excluded+part.Excluded
		r.Checks.Add(*part.Checks)
		if !slices.Contains(unitNames, part.ResampledBy) {
			unitNames = append(unitNames, part.ResampledBy)
		}
	}
	r.ResampledBy = strings.Join(unitNames, ",")
	r.Scores = a.means(slices.Sorted(slices.Values(append(r.PartNames(), r.MissingParts...))))
	for name, parts := range a.averages {
		set(&r.Averages, name, Average{Parts: parts, Scores: a.means(parts)})
	}
	r.warnOfParts(a.specs)
	if cause := r.partError(); cause != nil && r.Status != Running {
		r.Fail(cause)
	}
}

// means returns the unweighted mean of each spec over the given parts. A mean is
// null unless every one of them has a value: it never covers fewer parts.
func (a assembly) means(parts []string) (means Scores) {
	r := a.result
	for _, spec := range a.specs {
		if slices.Contains(r.Pending, spec) {
			continue
		}
		mean := Score{Spec: spec, Signature: spec, MeanOfParts: len(parts)}
		if m, err := metrics.New(strings.Split(spec, ":")[0], ""); err == nil {
			mean.HigherIsBetter = m.HigherIsBetter()
		}
		var signatures []string
		var resampled []stats.Sample
		sum := 0.0
		for _, name := range parts {
			if score := r.Parts[name].Scores.Find(spec); score != nil {
				if signatures = append(signatures, score.Signature); score.Value != nil {
					sum, resampled = sum+*score.Value, append(resampled, a.samples[partSpec{name, spec}])
				}
			}
		}
		if signatures != nil {
			mean.Signature = commonOptions(signatures)
		}
		if len(resampled) == len(parts) {
			mean.Value, mean.Interval = new(sum/float64(len(parts))), stats.Mean(resampled...).Interval()
		}
		means = append(means, mean)
	}
	return means
}

// warnOfParts says why means are null, and repeats the parts' warnings, one for
// each code, so that a reader of the top level misses none.
func (r *Result) warnOfParts(specs []string) {
	if r.MissingParts != nil {
		r.warn(problem.Warnf(problem.MissingParts, "there are no predictions for %d of the %d parts (%s), so each mean that covers them is null; add a file for each",
			len(r.MissingParts), len(r.MissingParts)+len(r.Parts), someOf(r.MissingParts)))
	}
	var first []problem.Warning
	having := map[problem.Code][]string{}
	for _, name := range r.PartNames() {
		for _, w := range r.Parts[name].Warnings {
			if having[w.Code] == nil {
				first = append(first, w)
			}
			if !slices.Contains(having[w.Code], name) {
				having[w.Code] = append(having[w.Code], name)
			}
		}
	}
	for _, w := range first {
		parts := having[w.Code]
		r.warn(problem.Warnf(w.Code, "part %s: %s%s", parts[0], w, likewise(parts[1:], "The same warning is in")))
	}
	for _, spec := range specs {
		lacking := slices.DeleteFunc(r.PartNames(), func(name string) bool { return r.Parts[name].Error != nil || r.Parts[name].Scores.Find(spec) != nil })
		if len(lacking) > 0 && !slices.Contains(r.Pending, spec) {
			r.warn(problem.Warnf(problem.UndefinedScore, "%s has no mean, because the recipe leaves it out for the language or the files of %s", spec, someOf(lacking)))
		}
	}
}

// partError returns the error of the first part that could not be scored, or nil.
func (r *Result) partError() *problem.Error {
	failed := slices.DeleteFunc(r.PartNames(), func(name string) bool { return r.Parts[name].Error == nil })
	if len(failed) == 0 {
		return nil
	}
	cause := r.Parts[failed[0]].Error
	return problem.Errorf(cause.Code, "part %s: %s%s", failed[0], cause, likewise(failed[1:], "These parts failed too:"))
}

func likewise(parts []string, opening string) string {
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf(". %s %s", opening, someOf(parts))
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
