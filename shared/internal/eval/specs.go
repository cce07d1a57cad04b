package eval

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// Check refuses settings that no file could be scored with, and returns the
// specs that they ask for, in order. Metrics that are given alone replace the
// default recipe. Given with a recipe, they follow it.
func Check(taskName string, s settings.Settings) ([]string, error) {
	c, err := choose(taskName, s, nil)
	// With no language given, the references or the parts may still bring one.
	if err != nil && s.Language == "" {
		for _, s.Language = range []string{"hi", "en"} {
			if other, otherErr := choose(taskName, s, nil); otherErr == nil {
				return other.specs, nil
			}
		}
	}
	return c.specs, err
}

// choice is the metrics that some settings ask for, set up for one language.
type choice struct {
	language string
	specs    []string
	metrics  []*metrics.Metric // one for each spec
}

func choose(taskName string, s settings.Settings, equivalents *metrics.Equivalents) (choice, error) {
	if err := task.Check(taskName); err != nil {
		return choice{}, err
	}
	if err := s.Check(); err != nil {
		return choice{}, err
	}
	language, err := text.ParseLanguage(s.Language)
	if err != nil {
		return choice{}, err
	}
	specs, err := recipeSpecs(taskName, s)
	if err != nil {
		return choice{}, err
	}
	c := choice{language: language.String()}
	for _, spec := range slices.Concat(specs, s.Metrics, []string{s.Primary}) {
		if spec == "" || slices.Contains(c.specs, spec) {
			continue
		}
		m, err := metrics.New(spec, s.Language)
		if err == nil {
			m, err = m.WithEquivalents(equivalents)
		}
		if err != nil {
			return choice{}, err
		}
		c.specs, c.metrics = append(c.specs, spec), append(c.metrics, m)
	}
	return c, nil
}

func recipeSpecs(taskName string, s settings.Settings) ([]string, error) {
	switch {
	case s.Recipe != "":
		return metrics.Recipe(s.Recipe, taskName, s.Language)
	case len(s.Metrics) == 0:
		return metrics.Recipe("default", taskName, s.Language)
	}
	return nil, nil
}

// nameSpecs lists the specs of all the parts. Where a recipe differs by language,
// it first gives the parts' specs common names, so that they can be averaged.
func (p *Plan) nameSpecs(equivalents *metrics.Equivalents) {
	var lists [][]string
	for _, part := range p.parts {
		if part.specs != nil {
			lists = append(lists, part.specs)
			continue
		}
		// The names must not depend on which parts a system has.
		s := part.settings
		if named := languagesInName(part.name); s.Language == "" && named != nil {
			s.Language = named[0].String()
		}
		if specs, err := Check(p.opts.Task, s); err == nil {
			lists = append(lists, specs)
		}
	}
	if lists == nil {
		return
	}
	if p.specs = commonSpecs(lists); p.specs != nil {
		for _, part := range p.parts {
			part.specs = p.specs[:len(part.specs)]
		}
		return
	}
	for _, spec := range slices.Concat(lists...) {
		if !slices.Contains(p.specs, spec) {
			p.specs = append(p.specs, spec)
		}
	}
	// A language that lacks one step of "lenient" has other specs for the later steps.
	// The other parts are scored by those too, so that they have a mean.
	for _, part := range p.parts {
		for _, spec := range p.specs {
			if part.specs == nil || slices.Contains(part.specs, spec) {
				continue
			}
			if extra, err := choose(p.opts.Task, settings.Settings{Language: part.language, Metrics: []string{spec}}, equivalents); err == nil {
				part.specs, part.metrics = append(part.specs, spec), append(part.metrics, extra.metrics...)
			}
		}
	}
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
