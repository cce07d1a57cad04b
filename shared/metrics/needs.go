package metrics

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// needs is a set of things that a metric reads, and that a file may lack.
type needs uint8

const (
	needsWords needs = 1 << iota
	needsSpeakers
	needsTimes
	needsTables
	needsKeywords
	needsSources
)

// lacking says, for each need, what to do about files that do not meet it.
var lacking = []struct {
	need       needs
	what, cure string
}{
	{needsWords, "words", "give a transcript, or score only who spoke when, with --metric der"},
	{needsSpeakers, "speakers", "give turns with a recording and a speaker, as in STM, SegLST or RTTM, or score only the words, with --metric wer:norm=clean"},
	{needsTimes, "times for some turns", "give every turn a start and an end, or use --metric cpwer, which needs no times"},
	{needsTables, "tables", "give pages in HTML or Markdown; if a field or a text file holds those, add --strip markdown"},
	{needsKeywords, "keywords", `list them in a field "keywords" of the references, or in a file, with --keywords ("keywords" in benchmark.json)`},
	{needsSources, "sources", `give the source of each segment with --src, in a file whose name starts with src in the benchmark's folder, or in a field "source" beside the references`},
}

// needs returns what the metric reads. That is words, unless its definition says otherwise.
func (m *Metric) needs() needs {
	if m.NeedsSources() {
		return needsWords | needsSources
	}
	return cmp.Or(m.definition.needs, needsWords)
}

// For returns the metric as it applies to a set of segments. It refuses segments
// that lack something that the metric reads, such as speakers, times or keywords.
// If a segment has several references, the signature gains their number as refs=N.
func (m *Metric) For(segments []Segment) (*Metric, error) {
	if len(segments) == 0 {
		return m, nil
	}
	c := survey(segments)
	for _, l := range lacking {
		switch need := m.needs() & l.need; {
		case need&c.referencesLack != 0:
			return nil, badSettings("%s cannot be scored, because the references have no %s; %s", m.Name(), l.what, l.cure)
		case need&c.predictionsLack != 0:
			return nil, problem.Errorf(problem.BadFormat, "%s cannot be scored, because the predictions have no %s; %s", m.Name(), l.what, l.cure)
		}
	}
	if err := m.checkSegments(segments); err != nil {
		return nil, err
	}
	if c.references > 1 && m.needs()&needsSpeakers != 0 {
		return nil, badSettings("%s takes one reference for a recording, and there are %d; give one file of references", m.Name(), c.references)
	}
	return m.withReferences(c.references)
}

// checkSegments refuses the first segment that the metric cannot measure.
func (m *Metric) checkSegments(segments []Segment) error {
	for i := 0; m.check != nil && i < len(segments); i++ {
		if err := m.check(&segments[i]); err != nil {
			return problem.At(m.Name()+", segment "+strconv.Itoa(i+1), err)
		}
	}
	return nil
}

// contents says what a set of segments holds.
type contents struct {
	referencesLack, predictionsLack needs
	bothHaveSpeakers                bool
	// references is the most that a segment has.
	references int
}

func survey(segments []Segment) contents {
	c := contents{referencesLack: needsTables | needsKeywords | needsSources, references: 1}
	var references, predictions side
	for i := range segments {
		s := &segments[i]
		if len(s.References) > c.references {
			c.references = max(c.references, len(s.references()))
		}
		if s.Keywords != nil && len(s.Keywords.List) > 0 {
			c.referencesLack &^= needsKeywords
		}
		if s.Tables != nil && len(s.Tables.Reference) > 0 {
			c.referencesLack &^= needsTables
		}
		if s.Source != "" {
			c.referencesLack &^= needsSources
		}
		var turns Conversation
		if s.Conversation != nil {
			turns = *s.Conversation
		}
		references.add(turns.Reference, s.References)
		predictions.add(turns.Prediction, s.Predictions)
	}
	c.referencesLack |= references.lacks()
	c.predictionsLack = predictions.lacks()
	c.bothHaveSpeakers = references.speakers && predictions.speakers && (c.referencesLack|c.predictionsLack)&needsSpeakers == 0
	return c
}

// side notes what the references, or the predictions, of some segments hold.
type side struct{ plainText, turns, words, speakers, untimed bool }

func (s *side) add(turns []Turn, texts []string) {
	if len(turns) == 0 && !s.plainText {
		s.plainText = slices.ContainsFunc(texts, func(text string) bool { return !isBlank(text) })
	}
	for _, turn := range turns {
		s.turns = true
		s.words = s.words || !isBlank(turn.Text)
		s.speakers = s.speakers || turn.Speaker != ""
		s.untimed = s.untimed || !turn.Timed
	}
}

// lacks finds nothing missing in a side that is empty, which is a valid way to be wrong.
func (s *side) lacks() (lacks needs) {
	if s.turns && !s.words && !s.plainText {
		lacks |= needsWords
	}
	if s.plainText || s.turns && !s.speakers {
		lacks |= needsSpeakers
	}
	if s.plainText || s.untimed {
		lacks |= needsTimes
	}
	return lacks
}

// NeedsTurns reports whether a recipe, which may be empty, or any of the specs reads
// who spoke. The rows of a recording must then be one segment.
func NeedsTurns(recipe string, specs []string) bool {
	return recipe == conversation || slices.ContainsFunc(specs, func(spec string) bool { return needsOf(spec)&needsSpeakers != 0 })
}

// needsOf returns what the metric of a spec reads. [New] is the one to refuse a bad spec.
func needsOf(spec string) needs {
	name, _, _ := strings.Cut(strings.TrimSpace(spec), ":")
	d, _, _ := findDefinition(name)
	return cmp.Or(d.needs, needsWords)
}
