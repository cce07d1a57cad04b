package format

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// newsName is one word in a corpus or a results file of the Named Entities
// Workshop's transliteration task.
type newsName struct {
	ID      string
	Sources []string
	Targets []newsTarget
}

type newsTarget struct {
	ID, Text string
	rank     int
}

// parseNEWS makes a row of each Name element.
func parseNEWS(in *source) (*Records, error) {
	isNEWS := strings.Contains(in.text, "SourceName") || strings.Contains(in.text, "TargetName")
	s := in.newRecords()
	var name *newsName
	line := 0
	err := in.walkXML("a SourceName or a TargetName in a Name", func(x *xmlReader, token xml.Token) (err error) {
		switch token := token.(type) {
		case xml.StartElement:
			var text string
			switch tag := token.Name.Local; {
			case !isNEWS:
				err = x.skip()
			case tag == "Name" && name == nil:
				name, line = &newsName{ID: attribute(token, "ID")}, x.line()
			case tag == "SourceName" && name != nil:
				text, err = x.text()
				name.Sources = append(name.Sources, text)
			case tag == "TargetName" && name != nil:
				text, err = x.text()
				name.Targets = append(name.Targets, newsTarget{ID: attribute(token, "ID"), Text: text})
			}
		case xml.EndElement:
			if token.Name.Local == "Name" && name != nil {
				err, name = s.addName(line, *name), nil
			}
		}
		return err
	})
	if err != nil && mayBeXML(in) {
		return nil, err
	}
	if err != nil || s.Len == 0 {
		return nil, problem.Errorf(problem.BadFormat, "%s is not PAGE, ALTO, hOCR, a WMT test set or a NEWS transliteration file; "+
			"export its text as JSON Lines, a table or plain lines", in.Name)
	}
	// The IDs stay only if they tell every Name apart. The source words can join the rows without them.
	if _, _, repeated := FirstRepeat(s.IDs); repeated || slices.Contains(s.IDs, "") {
		s.IDs = nil
	}
	return s, nil
}

func (s *Records) addName(line int, name newsName) error {
	switch {
	case s.Len == MaxSegments:
		return tooManyRows(s.Name)
	case len(name.Sources) != 1:
		return s.Errorf(problem.BadFormat, line, "the Name has %d SourceName elements; give it one", len(name.Sources))
	case len(name.Targets) == 0 && s.Role == Reference:
		return s.Errorf(problem.BadFormat, line, "the Name has no TargetName; give each reference at least one")
	}
	source := strings.TrimSpace(name.Sources[0])
	texts, ok := rankTargets(name.Targets)
	if !ok && s.Role == Prediction {
		return s.Errorf(problem.BadFormat, line, "the ID of a TargetName is its rank; number them 1, 2, 3 and so on, or leave all IDs out")
	}
	if s.Role == Source {
		texts = []string{source}
	}
	s.addAt(line, texts...)
	s.IDs = append(s.IDs, strings.TrimSpace(name.ID))
	s.Sources = append(s.Sources, source)
	return nil
}

// rankTargets orders the texts by their IDs, and reports whether those leave no
// doubt: they are distinct numbers, or all left out.
func rankTargets(targets []newsTarget) (texts []string, ok bool) {
	numbered, ok := slices.ContainsFunc(targets, func(t newsTarget) bool { return t.ID != "" }), true
	for i := range targets {
		var err error
		targets[i].rank, err = strconv.Atoi(strings.TrimSpace(targets[i].ID))
		ok = ok && err == nil
	}
	slices.SortStableFunc(targets, func(a, b newsTarget) int { return cmp.Compare(a.rank, b.rank) })
	for i, target := range targets {
		ok = ok && (i == 0 || targets[i-1].rank != target.rank)
		texts = append(texts, strings.TrimSpace(target.Text))
	}
	return texts, ok || !numbered
}
