package format

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/literal"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// cutIcefall splits a line such as "utt-1:<tab>ref=['some', 'words']".
func cutIcefall(line string) (id, field, value string, ok bool) {
	id, rest, hasID := strings.Cut(strings.TrimRight(line, "\r\n"), ":\t")
	field, value, hasField := strings.Cut(rest, "=")
	return id, field, value, hasID && hasField && (field == "ref" || field == "hyp" || strings.HasPrefix(field, "timestamp_"))
}

func isIcefall(in *source) bool {
	first, _, _ := strings.Cut(in.start, "\n")
	_, field, _, ok := cutIcefall(first)
	return ok && field == "ref"
}

// parseIcefall reads the recogs-*.txt files of icefall, in which a line with each
// utterance's reference is followed by one with its hypothesis.
func parseIcefall(in *source) (*table, error) {
	t := in.newTable()
	ids, references, predictions := t.addColumn("id"), t.addColumn("ref"), t.addColumn("hyp")
	number := 0
	unpaired := func() error {
		return t.Errorf(problem.BadFormat, number, "icefall writes an id, a colon, a tab and ref= with the words, "+
			"and then the same with hyp=; restore this pair of lines, or delete it")
	}
	for line := range strings.Lines(in.text) {
		number++
		id, field, value, ok := cutIcefall(line)
		awaitsHypothesis := len(references.cells) > len(predictions.cells)
		switch {
		case IsBlank(line), ok && strings.HasPrefix(field, "timestamp_"):
			continue
		case !ok, awaitsHypothesis != (field == "hyp"), awaitsHypothesis && id != ids.cells[len(ids.cells)-1]:
			return nil, unpaired()
		case strings.HasPrefix(value, "['"), strings.HasPrefix(value, `["`), value == "[]":
			if err := in.chargeMarks(value, listMarks); err != nil {
				return nil, err
			}
			list, _ := literal.AsJSON(value)
			words, ok := jsonTexts(nil, list)
			if !ok {
				return nil, unpaired()
			}
			value = strings.Join(words, " ")
		}
		if awaitsHypothesis {
			t.set(predictions, value)
			continue
		}
		t.lines = append(t.lines, int32(number))
		t.set(ids, id)
		t.set(references, value)
	}
	if len(references.cells) > len(predictions.cells) {
		return nil, unpaired()
	}
	return t, nil
}
