package eval

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/tula-eval/tula/shared/internal/checks"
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

	opts    Options
	systems []benchmark.System
	parts   []*partPlan
	// specs lists every part's specs, in order.
	specs   []string
	primary string
	// averages lists the parts of each named mean.
	averages map[string][]string
}

// ModelWork is one neural metric, to be measured on one part.
type ModelWork struct {
	Part   string
	Metric *metrics.Metric
	// Systems holds each system's segments. All have the same references.
	Systems [][]metrics.Segment
}

type partPlan struct {
	name     string
	settings settings.Settings
	choice
	// given is the part's language, unless that is a guess.
	given      text.Language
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
// An error in one part of several is not returned. It ends up in the results.
func NewPlan(opts Options, systems ...benchmark.System) (*Plan, error) {
	if len(systems) == 0 {
		return nil, problem.Errorf(problem.BadSettings, "there is no system to score")
	}
	if _, err := Check(opts.Task, opts.Settings); err != nil {
		return nil, err
	}
	p := &Plan{opts: opts, systems: systems}
	var equivalents *metrics.Equivalents
	var err error
	if opts.Equivalents != "" {
		if equivalents, err = metrics.ParseEquivalents(opts.Equivalents); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(p.gatherParts(), p.matchAverages()); err != nil {
		return nil, err
	}
	var parallel *lineUp
	if len(p.parts) > 1 {
		parallel = newLineUp()
	}
	for _, part := range p.parts {
		if err := p.checkSameReferences(part); err != nil {
			return nil, err
		}
		if err := part.setUp(opts.Task, equivalents, parallel); err != nil && part.name == "" {
			return nil, err
		} else if err != nil {
			part.fail(problem.As(err))
		}
	}
	p.nameSpecs(equivalents)
	if len(p.specs) > 0 {
		p.primary = cmp.Or(opts.Settings.Primary, p.specs[0])
	}
	for _, part := range p.parts {
		p.planModels(part)
	}
	return p, nil
}

// gatherParts lists the parts that any system has. Systems whose files hold their
// own references may each have other parts.
func (p *Plan) gatherParts() error {
	parts := map[string]*partPlan{}
	for i, system := range p.systems {
		for _, part := range system.Parts {
			if parts[part.Name] == nil {
				parts[part.Name] = &partPlan{name: part.Name, settings: part.Settings, entries: make([]entry, len(p.systems))}
			}
			parts[part.Name].entries[i] = entry{corpus: part.Corpus, err: part.Error}
		}
	}
	if len(parts) == 0 || len(parts) > 1 && parts[""] != nil {
		return problem.Errorf(problem.BadSettings, "some segments are in no part; give every segment of every system a part, or none of them")
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		p.parts = append(p.parts, parts[name])
	}
	return nil
}

// matchAverages finds the parts of each named mean. A pattern that matches no
// part is refused, because the mean would silently cover fewer than was meant.
func (p *Plan) matchAverages() error {
	p.averages = map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(p.opts.Settings.Averages)) {
		for _, pattern := range p.opts.Settings.Averages[name] {
			matched := false
			for _, part := range p.parts {
				if ok, _ := path.Match(pattern, part.name); ok && part.name != "" {
					p.averages[name], matched = append(p.averages[name], part.name), true
				}
			}
			if !matched {
				return problem.Errorf(problem.BadSettings, `the pattern %.80q of the average %.80q matches no part of the benchmark; `+
					`correct it in --average ("averages" in benchmark.json), or add the part`, pattern, name)
			}
		}
		slices.Sort(p.averages[name])
		p.averages[name] = slices.Compact(p.averages[name])
	}
	return nil
}

// checkSameReferences refuses systems whose files hold references that differ.
func (p *Plan) checkSameReferences(part *partPlan) error {
	first := slices.IndexFunc(part.entries, func(e entry) bool { return e.corpus != nil })
	for i, e := range part.entries {
		if i <= first || e.corpus == nil {
			continue
		}
		a, b := part.entries[first].corpus, e.corpus
		if len(a.Segments) != len(b.Segments) {
			return inPart(part.name, problem.Errorf(problem.SegmentMismatch, "%s has %d segments and %s has %d; compare systems on the same references",
				p.systems[first].Name, len(a.Segments), p.systems[i].Name, len(b.Segments)))
		}
		for row := range a.Segments {
			if !slices.Equal(a.Segments[row].References, b.Segments[row].References) {
				return inPart(part.name, problem.Errorf(problem.SegmentMismatch, "%s and %s have different references at %s; give one file of references for both",
					p.systems[first].Name, p.systems[i].Name, checks.RowName(a, row)))
			}
		}
	}
	return nil
}

// setUp chooses the part's metrics and units, and finds each system's groups.
func (p *partPlan) setUp(taskName string, equivalents *metrics.Equivalents, parallel *lineUp) (err error) {
	for i := range p.entries {
		e := &p.entries[i]
		if e.corpus == nil {
			continue
		}
		if p.metrics == nil {
			if err := p.chooseLanguage(taskName, e.corpus, equivalents); err != nil {
				return err
			}
			p.resampling, p.units = chooseUnits(e.corpus, p.settings.ResampleBy, parallel)
		}
		if m := slices.IndexFunc(p.metrics, (*metrics.Metric).NeedsSources); m >= 0 && e.corpus.Sources == nil {
			return problem.Errorf(problem.BadSettings, "%s needs the source of each segment; give the sources with --src, in a file whose name starts with src "+
				`in the benchmark's folder, or in a field "source" beside the references`, p.specs[m])
		}
		if e.groupings, err = groupBy(p.settings.By, e.corpus); err != nil {
			return err
		}
	}
	return nil
}

// fail gives the error to each system that has predictions for the part.
func (p *partPlan) fail(cause *problem.Error) {
	p.choice = choice{}
	for i, e := range p.entries {
		if e.corpus != nil {
			p.entries[i] = entry{err: cause}
		}
	}
}

// planModels adds a part's neural metrics to p.Models. Systems share an entry, and
// so the work on the references.
func (p *Plan) planModels(part *partPlan) {
	for i := range part.entries {
		e := &part.entries[i]
		e.models = map[string]modelPlace{}
		for k, m := range part.metrics {
			if e.corpus == nil || !needsModel(m) {
				continue
			}
			if same := slices.IndexFunc(part.metrics, func(other *metrics.Metric) bool { return other.Signature() == m.Signature() }); same < k {
				e.models[part.specs[k]] = e.models[part.specs[same]]
				continue
			}
			work := slices.IndexFunc(p.Models, func(w ModelWork) bool { return w.Part == part.name && w.Metric == m })
			if work < 0 {
				work, p.Models = len(p.Models), append(p.Models, ModelWork{Part: part.name, Metric: m})
			}
			e.models[part.specs[k]] = modelPlace{work, len(p.Models[work].Systems)}
			p.Models[work].Systems = append(p.Models[work].Systems, e.corpus.Segments)
		}
	}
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
