package eval

import (
	"cmp"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// Plan says which metrics each part of a benchmark is scored with. A benchmark
// that has no parts is planned as one part with no name.
type Plan struct {
	// Models lists the work that needs a model. Two specs with one signature share an entry.
	Models []ModelWork

	opts        Options
	equivalents *metrics.Equivalents
	systems     []benchmark.System
	parts       []*partPlan
	// conversation is set if the references are the turns of speakers.
	conversation bool
	// specs lists every part's specs, in order. primary is one of them.
	specs   []string
	primary string
	// averages lists the parts of each named mean.
	averages map[string][]string
}

// ModelWork is one neural metric, to be measured on one part.
type ModelWork struct {
	Part string
	// Spec is the first key of the result under which the metric is scored.
	Spec   string
	Metric *metrics.Metric
	// Systems holds each system's segments. All have the same references.
	Systems [][]metrics.Segment
}

type partPlan struct {
	name     string
	settings settings.Settings
	// references is some system's segments. It is nil if the references could not be read.
	references []metrics.Segment
	// language is what the metrics are set up for. given is the same, unless it is a guess.
	language   string
	given      text.Language
	chosen     []choice
	resampling Resampling
	units      stats.Units
	warnings   []problem.Warning
	entries    []entry // one for each system
}

// entry is what one system has for one part. With no corpus and no error, the
// system lacks the part.
type entry struct {
	corpus    *input.Corpus
	err       *problem.Error
	groupings []grouping
	// models says, by spec, where this system's segments are in [Plan.Models].
	models map[string]modelPlace
}

type modelPlace struct{ work, system int }

// NewPlan plans the scoring of systems that were joined to the same references.
// An error in a named part is not returned. It ends up in the results.
func NewPlan(opts Options, systems ...benchmark.System) (_ *Plan, err error) {
	if len(systems) == 0 {
		return nil, problem.Errorf(problem.BadSettings, "there is no system to score")
	}
	if _, err := Check(opts.Task, opts.Settings); err != nil {
		return nil, err
	}
	p := &Plan{opts: opts, systems: systems}
	if opts.Equivalents != "" {
		if p.equivalents, err = metrics.ParseEquivalents(opts.Equivalents); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(p.gatherParts(), p.matchAverages()); err != nil {
		return nil, err
	}
	for _, part := range p.parts {
		if err := p.checkSameReferences(part); err != nil {
			return nil, err
		}
		if err = part.findLanguage(); err == nil {
			part.chosen, err = p.choose(part, part.language)
		}
		part.fail(err)
	}
	p.nameSpecs()
	p.choosePrimary()
	var parallel *lineUp
	if len(p.parts) > 1 {
		parallel = newLineUp()
	}
	for _, part := range p.parts {
		part.fail(p.setUp(part, parallel))
	}
	p.primary = cmp.Or(p.primary, p.firstWithScore())
	for _, e := range p.parts[0].entries {
		if e.err != nil && p.parts[0].name == "" { // there is no other part to score
			return nil, e.err
		}
	}
	return p, nil
}

// setUp fits a part's metrics to its references, chooses its units, and prepares each system.
func (p *Plan) setUp(part *partPlan, parallel *lineUp) (err error) {
	first := slices.IndexFunc(part.entries, func(e entry) bool { return e.corpus != nil })
	if first < 0 {
		return nil
	}
	if part.chosen, err = p.withSpec(part.chosen, p.primary, part.language); err != nil {
		return err
	}
	p.reportGuess(part)
	for i, c := range part.chosen {
		if named := c.spec == part.settings.Primary || slices.Contains(part.settings.Metrics, c.spec); !named {
			m := c.metric.UnlessUnspaced(part.references)
			part.chosen[i] = choice{c.spec, m, m != c.metric}
		}
	}
	part.resampling, part.units = chooseUnits(part.entries[first].corpus, part.settings.ResampleBy, parallel)
	for i := range part.entries {
		err := part.prepare(&part.entries[i])
		if len(p.systems) > 1 {
			err = problem.At(p.systems[i].Name, err)
		}
		if err != nil {
			part.entries[i] = entry{err: problem.As(err)}
		}
	}
	p.planModels(part)
	return nil
}

// prepare refuses a system that lacks what a metric reads, and finds its groups.
func (p *partPlan) prepare(e *entry) (err error) {
	if e.corpus == nil {
		return nil
	}
	for i, c := range p.chosen {
		m, err := c.metric.For(e.corpus.Segments)
		if err != nil {
			return err
		}
		p.chosen[i].metric = m // the same for every system, since it depends on the references
	}
	e.groupings, err = groupBy(p.settings.By, e.corpus)
	return err
}

// fail gives an error, if there is one, to each system that has predictions for the part.
func (p *partPlan) fail(err error) {
	if err == nil {
		return
	}
	p.chosen = nil
	for i, e := range p.entries {
		if e.corpus != nil {
			p.entries[i] = entry{err: problem.As(err)}
		}
	}
}

// planModels adds a part's neural metrics to p.Models. Systems share an entry, and
// so the work on the references.
func (p *Plan) planModels(part *partPlan) {
	for i := range part.entries {
		e := &part.entries[i]
		e.models = map[string]modelPlace{}
		for _, c := range part.chosen {
			if e.corpus == nil || !needsModel(c.metric) {
				continue
			}
			w := slices.IndexFunc(p.Models, func(w ModelWork) bool { return w.Part == part.name && w.Metric.Signature() == c.metric.Signature() })
			if w < 0 {
				w, p.Models = len(p.Models), append(p.Models, ModelWork{Part: part.name, Spec: c.spec, Metric: c.metric})
			}
			if work := &p.Models[w]; work.Spec == c.spec {
				work.Systems = append(work.Systems, e.corpus.Segments)
			}
			e.models[c.spec] = modelPlace{w, len(p.Models[w].Systems) - 1}
		}
	}
}

// metrics lists the part's metrics, in order.
func (p *partPlan) metrics() []*metrics.Metric {
	all := make([]*metrics.Metric, len(p.chosen))
	for i, c := range p.chosen {
		all[i] = c.metric
	}
	return all
}

func needsModel(m *metrics.Metric) bool {
	_, ok := m.Model()
	return ok
}

// inPart puts a part's name in front of an error's message.
func inPart(name string, err error) error {
	if name == "" {
		return err
	}
	return problem.At("part "+name, err)
}
