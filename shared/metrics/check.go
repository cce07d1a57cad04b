package metrics

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Check returns warnings about references that do not suit the options of the
// metrics: tags that no error rate drops, and Indic text under norm=whisper.
// [Metric.Score] cannot give these, because it sees only rows.
func Check(segments []Segment, metrics ...*Metric) (warnings []Warning) {
	has := func(option, value string) bool {
		return slices.ContainsFunc(metrics, func(m *Metric) bool { return m.settings.values[option] == value })
	}
	errorRate := slices.IndexFunc(metrics, func(m *Metric) bool { return m.definition.takesEquivalents })
	if errorRate >= 0 && !has("tags", "drop") && !has("tags", "all") && !has("norm", "whisper") { // whisper drops tags itself
		if n, first := countReferences(segments, func(s string) bool { return text.Tags(s) != nil }); n > 0 {
			warnings = append(warnings, problem.Warnf(problem.TagsInReferences,
				"the references of %d of %d segments hold a tag in <>, [] or {}, the first in segment %d, and the error rates count tags as words; if the tags mark something that is not speech, add tags=drop, as in %s:tags=drop",
				n, len(segments), first+1, metrics[errorRate].Name()))
		}
	}
	if has("norm", "whisper") {
		if n, first := countReferences(segments, func(s string) bool { return text.ScriptOf(s).HasVowelSigns() }); n > 0 {
			warnings = append(warnings, problem.Warnf(problem.UnsupportedLanguage,
				"norm=whisper is made for English, but the references of %d of %d segments are in an Indic script, the first in segment %d; it deletes their vowel signs and cuts their words apart, so the error rate is too low; use norm=clean",
				n, len(segments), first+1))
		}
	}
	return warnings
}

// countReferences counts the segments with a reference that passes the test, and
// returns the index of the first.
func countReferences(segments []Segment, test func(string) bool) (n, first int) {
	for i := range segments {
		if slices.ContainsFunc(segments[i].references(), test) {
			if n++; n == 1 {
				first = i
			}
		}
	}
	return n, first
}
