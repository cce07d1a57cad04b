package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// settleLayout looks at a file's first record, to see whether a known service or tool wrote it.
func (j *jsonTable) settleLayout(first object) {
	t, role := j.table, j.in.Role
	t.sample = append(object{}, first[:min(len(first), maxFields)]...)
	if len(first) > mostRecordFields || j.in.onlyFields {
		return
	}
	hasKey := func(keys ...string) bool {
		return slices.ContainsFunc(first, func(m member) bool { return slices.Contains(keys, unnumbered(fieldKey(m.key))) })
	}
	// One setting serves all the systems of a benchmark, so a name that this file lacks is meant for another.
	named := [...]string{Reference: j.names.Reference, Prediction: j.names.Prediction, Source: ""}[role]
	isNamed := named != "" && (first.first(named) != "" || hasKey(fieldKey(named)))
	ownKeys := [...][]string{Reference: referenceKeys, Prediction: slices.Concat(predictionKeys, plainTextKeys), Source: nil}[role]
	hasOwnField := slices.ContainsFunc(first, func(m member) bool {
		return m.key != "text" && m.value != "[]" && !strings.HasPrefix(strings.TrimLeft(m.value, "[ \t\r\n"), "{") && slices.Contains(ownKeys, unnumbered(fieldKey(m.key)))
	})
	if isTextract(first) {
		j.textract, t.ignoresFieldName = &textract{in: j.in, seen: map[int]bool{}, has: map[string]bool{}}, true
		return
	}
	switch l := layoutOf(first); {
	case l != nil && (l.id != "" || named == l.whole && isNamed || !isNamed && !hasOwnField):
		j.layout = l
	case hasKey("avglogprob") && hasKey("seek") && hasKey("text") && !isNamed && !hasOwnField && !hasKey(recordingKeys...) && !hasKey(audioKeys...):
		j.segments = new([]Turn) // A list of faster-whisper's segments, which are one recording.
	default:
		return
	}
	t.ignoresFieldName = !isNamed
}

// addRecord adds an object that stands at the top of the file, or in its array.
func (j *jsonTable) addRecord(line int, record object) error {
	l := j.layout
	switch {
	case j.textract != nil:
		return j.textract.add(record, line)
	case j.segments != nil:
		return j.addSegment(line, record)
	case l == nil:
		return j.addObject(line, record)
	case l.hasFailed(record):
		return nil // The join then finds its id missing.
	}
	text, turns, err := l.read(record, j.in.account)
	if err != nil {
		return err
	}
	if l.pieces != "" && text == "null" {
		return j.Errorf(problem.BadFormat, line, "an item of %s has no %s; keep the file as the service wrote it", l.pieces, l.text)
	}
	// The record keeps its other fields, for groups and for ids.
	row := slices.DeleteFunc(slices.Clone(record), func(m member) bool {
		return l.id != "" && fieldKey(m.key) == "id" || m.value[0] != '"' && len(m.value) > maxRowBytes
	})
	if l.id != "" {
		row = append(row, member{"id", cmp.Or(record.value(l.id), "null"), line})
	}
	switch at := slices.IndexFunc(row, func(m member) bool { return m.key == l.whole }); {
	case at >= 0:
		row[at].value = cmp.Or(text, "null") // A plain "text" stays subject to the rules for fields.
	case l.whole == "text" && j.byName["text"] != nil:
		row = append(row, member{"text", cmp.Or(text, "null"), line})
	case l.id == "doc_id":
		// The harness writes a pair of a score and a flag for a task that generates no text.
		if !strings.HasPrefix(text, `"`) || record.first("filtered_resps.1") != "" {
			return j.Errorf(problem.BadFormat, line, "filtered_resps is not one generated text; score the samples of a task whose output type is generate_until")
		}
		row = append(row, member{Prediction.String(), text, line})
	default:
		row = append(row, member{j.in.Role.String(), cmp.Or(text, "null"), line})
	}
	if err := j.addObject(line, row); err != nil || turns == nil {
		return err
	}
	t := j.table
	t.extras = append(t.extras, make([]*Extra, len(t.lines)-len(t.extras))...)
	t.extras[len(t.lines)-1] = &Extra{Turns: turns}
	return nil
}

var whisperSegment = layout{speaker: "speaker", start: "start", end: "end"}

func (j *jsonTable) addSegment(line int, segment object) error {
	text := segment.value("text")
	if !strings.HasPrefix(text, `"`) || hasHalfPair(text) {
		return j.Errorf(problem.BadFormat, line, "the segment has no text that can be read; give it as a string")
	}
	*j.segments = append(*j.segments, Turn{whisperSegment.span(segment), strings.TrimSpace(jsonString(text))})
	return j.in.cover(turnCost * int64(len(*j.segments)))
}

// finishLayout makes the rows of a document that came in pieces.
func (j *jsonTable) finishLayout() (err error) {
	t := j.table
	var texts []string
	switch {
	case j.textract != nil:
		t.Unit, t.multiline = "page", true
		texts, err = j.textract.pages()
	case j.segments != nil:
		texts, t.extras = []string{joinTurns(*j.segments)}, []*Extra{{Turns: settleSpeakers(*j.segments)}}
	case j.layout != nil && j.layout.id == "doc_id":
		err = t.checkFilters(j.names)
	}
	for i := 0; i < len(texts) && err == nil; i++ {
		err = j.addObject(i+1, object{{j.in.Role.String(), jsonQuote(texts[i]), i + 1}})
	}
	return err
}
