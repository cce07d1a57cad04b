package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// Check refuses settings that no file could be scored with, and returns the specs
// that they ask for, in order. What the references hold may add to these or take from them.
func Check(taskName string, s settings.Settings) ([]string, error) {
	_, badFormat := format.ParseChoice(s.Format)
	if err := cmp.Or(task.Check(taskName), s.Check(), badFormat); err != nil {
		return nil, err
	}
	plan := &Plan{opts: Options{Task: taskName}}
	languages := []string{s.Language}
	if s.Language == "" { // the references or the parts may still bring one
		languages = append(languages, "hi", "en")
	}
	var first error
	for _, language := range languages {
		chosen, err := plan.choose(&partPlan{settings: s}, language, s.Primary)
		if err == nil {
			return specsOf(chosen), nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// choice is one metric of a part.
type choice struct {
	// spec is the key of its score.
	spec   string
	metric *metrics.Metric
	// void is set if a recipe has the metric, and it does not suit the part's script.
	void bool
}

func specsOf(choices []choice) []string {
	specs := make([]string, len(choices))
	for i, c := range choices {
		specs[i] = c.spec
	}
	return specs
}

// choose sets up a part's metrics for a language: those of the recipe, then those
// that are named, and then any more. Named metrics alone replace the default recipe.
func (p *Plan) choose(part *partPlan, language string, more ...string) (chosen []choice, err error) {
	if _, err := text.ParseLanguage(language); err != nil {
		return nil, err
	}
	var specs []string
	if recipe := p.recipe(part.settings); recipe != "" {
		if specs, err = metrics.RecipeFor(recipe, p.opts.Task, language, part.segments()...); err != nil {
			return nil, err
		}
	}
	for _, spec := range slices.Concat(specs, part.settings.Metrics, more) {
		if chosen, err = p.withSpec(chosen, spec, language); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

const defaultRecipe = "default"

// recipe is empty if the settings only name metrics.
func (p *Plan) recipe(s settings.Settings) string {
	switch {
	case s.Recipe == "" && len(s.Metrics) > 0:
		return ""
	case s.Recipe != "" && s.Recipe != defaultRecipe:
		return s.Recipe
	case p.conversation:
		return "conversation"
	}
	return defaultRecipe
}

// withSpec adds a spec to a list that lacks it. After an error the list is as it was.
func (p *Plan) withSpec(chosen []choice, spec, language string) ([]choice, error) {
	if spec == "" || slices.Contains(specsOf(chosen), spec) {
		return chosen, nil
	}
	m, err := metrics.New(spec, language)
	if err == nil {
		m, err = m.WithEquivalents(p.equivalents)
	}
	if err != nil {
		return chosen, err
	}
	return append(chosen, choice{spec: spec, metric: m}), nil
}

// nameSpecs lists the specs of all the parts. Where a recipe differs by language,
// it first gives the parts' specs common names, so that they can be averaged.
func (p *Plan) nameSpecs() {
	parts := slices.DeleteFunc(slices.Clone(p.parts), func(part *partPlan) bool { return part.chosen == nil })
	var lists [][]string
	for _, part := range parts {
		lists = append(lists, specsOf(part.chosen))
	}
	if lists == nil {
		return
	}
	if p.specs = commonSpecs(lists); p.specs != nil {
		for _, part := range parts {
			for i, spec := range p.specs {
				part.chosen[i].spec = spec
			}
		}
		return
	}
	for _, spec := range slices.Concat(lists...) {
		if !slices.Contains(p.specs, spec) {
			p.specs = append(p.specs, spec)
		}
	}
	// A language that lacks one step of "lenient" has other specs for the later steps.
	// The other parts are scored by those too, where they can be, so that there is a mean.
	for _, part := range parts {
		for _, spec := range p.specs {
			if more, _ := p.withSpec(part.chosen, spec, part.language); len(more) > len(part.chosen) && part.allows(more[len(more)-1].metric) {
				part.chosen = more
			}
		}
	}
}

// allows reports whether every system's files hold what a metric reads.
func (p *partPlan) allows(m *metrics.Metric) bool {
	return !slices.ContainsFunc(p.segments(), func(segments []metrics.Segment) bool {
		_, err := m.For(segments)
		return err != nil
	})
}

// choosePrimary sets the spec that ranks, and adds it to the specs if it is new. Under
// the default recipe it depends on the references alone, so all systems have the same.
func (p *Plan) choosePrimary() {
	p.primary = p.opts.Settings.Primary
	if p.primary == "" && p.recipe(p.opts.Settings) == defaultRecipe {
		var parts []metrics.Part
		for _, part := range p.parts {
			parts = append(parts, metrics.Part{Language: part.language, Segments: part.references})
		}
		p.primary = metrics.Primary(p.opts.Task, parts...)
	}
	if p.primary != "" && !slices.Contains(p.specs, p.primary) {
		p.specs = append(p.specs, p.primary)
	}
}

// firstWithScore returns the first spec that no part has as void, or else the very first.
func (p *Plan) firstWithScore() string {
	for _, spec := range p.specs {
		isVoid := func(c choice) bool { return c.spec == spec && c.void }
		if !slices.ContainsFunc(p.parts, func(part *partPlan) bool { return slices.ContainsFunc(part.chosen, isVoid) }) {
			return spec
		}
	}
	return cmp.Or(p.specs...)
}

// commonSpecs gives one name to each score of a recipe that differs by language.
// The recipe indictrans2 has "bleu:tok=indic" for Tamil and "bleu" for English,
// and a mean over both needs one name for them. That name is what the specs have
// in common, here "bleu". commonSpecs returns nil if the lists do not line up.
func commonSpecs(lists [][]string) []string {
	var common []string
	for i := range lists[0] {
		var specs []string
		for _, list := range lists {
			if len(list) != len(lists[0]) {
				return nil
			}
			specs = append(specs, list[i])
		}
		spec := commonOptions(specs)
		if spec == "" || slices.Contains(common, spec) {
			return nil
		}
		common = append(common, spec)
	}
	return common
}

// commonOptions returns a spec with only the options that all the given specs or
// signatures have. It returns "" if they name different metrics.
func commonOptions(specs []string) string {
	common := strings.Split(specs[0], ":")
	for _, spec := range specs[1:] {
		options := strings.Split(spec, ":")
		if options[0] != common[0] {
			return ""
		}
		common = slices.DeleteFunc(common, func(option string) bool { return !slices.Contains(options, option) })
	}
	return strings.Join(common, ":")
}
