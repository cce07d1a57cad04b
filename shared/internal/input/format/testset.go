package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// documentFields lists the attributes of a document that become fields.
var documentFields = []string{"docid", "origlang", "domain", "genre", "collection"}

// testSet gathers the segments of WMT's XML or SGML, in which each document comes
// in several versions: the source, the references and the systems' translations.
type testSet struct {
	in       *source
	segments []*testSegment
	byID     map[string]*testSegment
	versions []textVersion
	// numbers gives each version its index, and lines the place of each text that has been seen.
	numbers map[textVersion]int
	lines   map[textKey]int
}

type textKey struct {
	segment *testSegment
	version int
}

// textVersion is the source, one translator's references, or one system's predictions.
type textVersion struct {
	role           Role
	name, language string
}

type testSegment struct {
	id       string
	document map[string]string
	texts    []versionText
}

type versionText struct {
	version int
	line    int
	text    string
}

func newTestSet(in *source) *testSet {
	return &testSet{in: in, byID: map[string]*testSegment{}, numbers: map[textVersion]int{}, lines: map[textKey]int{}}
}

func (t *testSet) add(line int, document map[string]string, number string, version textVersion, text string) error {
	const mostVersions = 1000
	// Each segment repeats the attributes of its document and of its version.
	cost := 8*valueCost + len(version.name) + len(version.language)
	for _, name := range documentFields {
		cost += len(document[name])
	}
	if err := t.in.charge(cost); err != nil {
		return err
	}
	if number = strings.TrimSpace(number); number == "" {
		return t.in.origin.Errorf(problem.BadFormat, line, "the seg has no id; number the segments of each document")
	}
	id := document["docid"] + "#" + number
	segment := t.byID[id]
	if segment == nil {
		segment = &testSegment{id: id, document: document}
		t.byID[id], t.segments = segment, append(t.segments, segment)
	}
	index, known := t.numbers[version]
	if !known {
		index = len(t.versions)
		t.numbers[version], t.versions = index, append(t.versions, version)
	}
	if earlier, seen := t.lines[textKey{segment, index}]; seen {
		return t.in.origin.Errorf(problem.DuplicateID, line,
			"the segment has the same document and id as the one on line %d; keep one, or name their translators or systems", earlier)
	}
	t.lines[textKey{segment, index}] = line
	switch {
	case len(t.segments) > MaxSegments:
		return tooManyRows(t.in.Name)
	case len(t.versions) > mostVersions:
		return problem.Errorf(problem.TooLarge, "%s is over the limit of 1,000 systems and translators; split it", t.in.Name)
	}
	segment.texts = append(segment.texts, versionText{index, line, strip.JoinLines(text)})
	return nil
}

// records makes a row of each segment that has a text in the versions of the given role.
func (t *testSet) records(role Role) (*Records, error) {
	chosen, err := t.choose(role)
	if err != nil {
		return nil, err
	}
	isChosen := make([]bool, len(t.versions))
	for _, v := range chosen {
		isChosen[t.numbers[v]] = true
	}
	s := t.in.newRecords()
	var documents []map[string]string
	for _, segment := range t.segments {
		var texts []string
		line, source := 0, ""
		for _, v := range segment.texts {
			if isChosen[v.version] {
				texts, line = append(texts, v.text), cmp.Or(line, v.line)
			} else if t.versions[v.version].role == Source {
				source = v.text
			}
		}
		if texts != nil {
			s.addAt(line, texts...)
			s.IDs, s.Sources, documents = append(s.IDs, segment.id), append(s.Sources, source), append(documents, segment.document)
		}
	}
	if all(s.Sources, IsBlank) {
		s.Sources = nil
	}
	for _, name := range documentFields {
		values := make([]string, len(documents))
		for i, document := range documents {
			values[i] = document[name]
		}
		if !all(values, IsBlank) {
			s.addField(name, values)
		}
	}
	return s, nil
}

// choose returns all the references or the one system, unless a setting names one.
func (t *testSet) choose(role Role) ([]textVersion, error) {
	in := t.in
	name, setting := "", message.RefField
	switch in.Role {
	case Reference:
		name = in.Fields.Reference
	case Prediction:
		name, setting = in.Fields.Prediction, message.PredField
	}
	var offered, chosen []textVersion
	var names []string
	for _, v := range t.versions {
		if v.role != role {
			continue
		}
		offered, names = append(offered, v), append(names, v.name)
		if name == "" || name == v.name || name == v.language {
			chosen = append(chosen, v)
		}
	}
	choices := problem.List(names, in.origin.From()).Or(message.Count(len(names), "translator"))
	switch {
	case len(t.versions) == 0:
		return nil, in.notFormat("seg element outside test suites")
	case offered == nil && in.combined && role == Reference:
		return nil, problem.Errorf(problem.NoReferences, "%s has no references; pass them with --ref", in.Name)
	case offered == nil:
		return nil, problem.Errorf(problem.BadFormat, "%s holds no %ss; pass the file that has them, in %s elements",
			in.Name, role, [...]string{Reference: "ref", Prediction: "hyp", Source: "src"}[role])
	case chosen == nil:
		return nil, problem.Errorf(problem.BadSettings, "%s has no %ss by %s, which %s names; it has %s", in.Name, in.Role, quoteSetting(name), setting, choices)
	case in.Role == Prediction && len(chosen) > 1:
		return nil, problem.Errorf(problem.BadFormat, "%s holds several systems, %s; pick one with %s", in.Name, choices, setting)
	case slices.ContainsFunc(chosen, func(v textVersion) bool {
		return v.language != chosen[0].language && v.language != "" && chosen[0].language != ""
	}):
		return nil, problem.Errorf(problem.BadFormat, "%s holds references in several languages; give the code of one with %s", in.Name, setting)
	}
	return chosen, nil
}
