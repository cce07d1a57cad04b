package eval

import (
	"maps"
	"path"
	"slices"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// This file sets the systems side by side, part by part.

// gatherParts lists the parts that any system has. Systems whose files hold their
// own references may each have other parts.
func (p *Plan) gatherParts() error {
	parts := map[string]*partPlan{}
	for i, system := range p.systems {
		for _, own := range system.Parts {
			if parts[own.Name] == nil {
				parts[own.Name] = &partPlan{name: own.Name, settings: own.Settings, entries: make([]entry, len(p.systems))}
			}
			part := parts[own.Name]
			if part.entries[i] = (entry{corpus: own.Corpus, err: own.Error}); own.Corpus != nil {
				part.references, p.conversation = own.Corpus.Segments, p.conversation || own.Corpus.Conversation
			} else if part.references == nil {
				part.references = own.References
			}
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

// segments returns those of each system that has the part, or else the references alone.
func (p *partPlan) segments() (systems [][]metrics.Segment) {
	for _, e := range p.entries {
		if e.corpus != nil {
			systems = append(systems, e.corpus.Segments)
		}
	}
	if systems == nil && p.references != nil {
		return append(systems, p.references)
	}
	return systems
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
