package join

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/guard"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// settlePlainFiles looks for ids in the files that were read as lines only because nothing
// named another format. Ids that are scored as words give a believable number.
func (j *joiner) settlePlainFiles() error {
	if j.Predictions == nil {
		return nil
	}
	scored := append(slices.Clone(j.References), j.Predictions)
	settled := slices.Clone(scored)
	var detected []string
	for i, s := range scored {
		partner := j.Predictions
		if s == partner {
			partner = scored[0]
		}
		// Columns of times or numbers may start with something like an id. The guard refuses those.
		if !s.FormatGuessed || guard.Structured(s.FirstTexts()) {
			continue
		}
		kaldi, err := j.detectKaldi(s, partner)
		if err != nil && j.Guard != "off" {
			return err
		}
		if kaldi != nil {
			settled[i], detected = kaldi, append(detected, s.Name)
		}
	}
	j.References, j.Predictions = settled[:len(j.References)], settled[len(j.References)]
	if detected != nil {
		j.warnDetected(strings.Join(detected, " and "))
	}
	if j.Guard == "off" {
		return nil
	}
	return j.checkPredictedTexts()
}

func (j *joiner) warnDetected(files string) {
	j.warnf(problem.IDsDetected, "the first token of each line of %s was read as an id, as in Kaldi text; "+
		"set %s to kaldi to confirm that, or to lines to score those tokens", files, message.Format)
}

// checkPredictedTexts refuses what only the references show not to be a prediction.
func (j *joiner) checkPredictedTexts() error {
	base, s := j.References[0], j.Predictions
	if s.FormatGuessed && format.IsHeaderPair(base.First(0), s.First(0)) {
		return s.ErrorAt(problem.BadFormat, 0, "this line and the first of %s look like headers; delete them, or set %s to tsv, "+
			"or to lines to score each line as it is", base.Name, message.Format)
	}
	const cure = "; join each list into one string"
	switch isSentence := func(text string) bool { return strings.Count(text, " ") > 1 }; {
	case j.Task != task.Transliteration && holdsWordLists(base):
		return base.ErrorAt(problem.BadFormat, 0, "the references are lists of single words, which would be read as several references"+cure)
	case holdsWordLists(s) && most(base.FirstTexts(), isSentence):
		return s.ErrorAt(problem.BadFormat, 0, "the predictions are lists of single words, which would be read as ranked candidates"+cure)
	}
	return nil
}

// holdsWordLists reports whether most rows are the words of one sentence. Ranked
// candidates and accepted spellings resemble each other, and such words do not.
func holdsWordLists(s *format.Records) bool {
	if s.TextCount() < 3*s.Len {
		return false
	}
	rows, lists := min(s.Len, 200), 0
	for i := range rows {
		if texts := s.Row(i); len(texts) > 2 && !slices.ContainsFunc(texts, format.HasSpace) && similarity(texts[0], texts[1]) < 0.1 {
			lists++
		}
	}
	return 2*lists > rows
}

// asKaldi returns s as Kaldi text if it has that look: at least half of the first tokens hold
// a digit, most are distinct, and most lines go on after theirs. certain is set if the
// tokens are not what a sentence would start with.
func asKaldi(s *format.Records) (kaldi *format.Records, certain bool) {
	if !s.FormatGuessed {
		return nil, false
	}
	lines, numbered, coded := 0, 0, 0
	for _, line := range s.FirstTexts() {
		id, words := format.CutID(line)
		if id == "" {
			continue
		}
		if lines++; isNumbered(id) {
			numbered++
		}
		if next, _ := format.CutID(words); format.LooksLikeID(id) && (format.IsCode(id) || !strings.ContainsFunc(id, unicode.IsDigit)) && !format.IsCode(next) {
			coded++
		}
		if lines == 50 && 4*numbered < lines {
			return nil, false
		}
	}
	// Sentences often start with a number, so plain numbers are ids only if nearly every line has one.
	if 2*coded < lines && (lines < 2 || 5*numbered < 4*lines) || lines == 0 {
		return nil, false
	}
	kaldi = s.AsKaldi()
	if !most(kaldi.FirstTexts(), isFilled) || 2*len(setOf(kaldi.IDs)) <= kaldi.Len {
		return nil, false
	}
	return kaldi, lines > 1 && (numbered == lines || 2*coded > lines)
}

func isNumbered(id string) bool {
	return strings.ContainsFunc(id, unicode.IsDigit) || format.LooksLikeID(id)
}

// detectKaldi returns s as Kaldi text if its partner in the join bears that out,
// nil if it is a file of lines, and an error if it could be either.
func (j *joiner) detectKaldi(s, partner *format.Records) (*format.Records, error) {
	var kaldi *format.Records
	certain := false
	if j.Task == task.ASR {
		kaldi, certain = asKaldi(s)
	} else if startsWithIDsAndTabs(s) {
		return nil, s.ErrorAt(problem.BadFormat, 0, "this looks like a table of ids and texts with a tab between them, but the file's name does not say so; "+
			"set %s to tsv (or end the name in .tsv), or to lines to score each line as it is", message.Format)
	}
	theirs := partner.IDs
	if kaldi != nil {
		if view, _ := asKaldi(partner); view != nil {
			theirs = view.IDs
		}
	}
	switch {
	case kaldi != nil && theirs != nil && mostShared(kaldi.IDs, theirs):
		// A plain word is an id only if the partner has it too. Otherwise it may start the rest of a broken line.
		known := setOf(mapAll(theirs, format.BaseName))
		if row := slices.IndexFunc(kaldi.IDs, func(id string) bool { return !isNumbered(id) && !known[format.BaseName(id)] }); row >= 0 {
			return nil, askAboutIDs(s, fmt.Sprintf("most lines start with ids of %s, but line %d does not", partner.Name, kaldi.Line(row)))
		}
		// Prices and years start sentences too. As ids, they would be the same in two files of one length.
		isOdd := func(id string) bool { return !known[format.BaseName(id)] }
		if partner.FormatGuessed && len(theirs) == kaldi.Len && most(kaldi.IDs, isNumeric) && slices.ContainsFunc(kaldi.IDs, isOdd) {
			return nil, s.ErrorAt(problem.BadFormat, 0, "the lines start with numbers, and some differ from those of %s; "+
				"set %s to lines if they are words to score, or to kaldi if they are ids", partner.Name, message.Format)
		}
		return kaldi, nil
	case certain && theirs == nil && partner.FormatGuessed:
		return nil, askAboutIDs(s, "each line seems to start with an id, but those of "+partner.Name+" do not")
	case certain && !slices.ContainsFunc(kaldi.IDs, func(id string) bool { return !format.IsCode(id) }):
		return nil, askAboutIDs(s, "each line seems to start with an id, but "+partner.Name+" does not have those ids")
	case partner.IDs != nil && startsWithIDsOf(s, partner):
		return nil, askAboutIDs(s, "the lines start with ids of "+partner.Name)
	}
	return nil, nil
}

func startsWithIDsAndTabs(s *format.Records) bool {
	return s.Len > 1 && most(s.FirstTexts()[:min(s.Len, 50)], func(line string) bool {
		id, _, found := strings.Cut(line, "\t")
		return found && format.IsCode(id)
	})
}

// startsWithIDsOf reports whether most lines of s start with different ids of the
// partner, though the partner's own texts do not.
func startsWithIDsOf(s, partner *format.Records) bool {
	if id, _ := format.CutID(partner.First(0)); id == partner.IDs[0] {
		return false
	}
	unseen := setOf(mapAll(partner.IDs, format.BaseName))
	before := len(unseen)
	for _, line := range s.FirstTexts() {
		if id, words := format.CutID(line); words != "" || format.IsCode(id) {
			delete(unseen, format.BaseName(id))
		}
	}
	return 2*(before-len(unseen)) > s.Len-s.BlankTail
}

// askAboutIDs suggests a pair of formats, which leaves the partner as it is.
func askAboutIDs(s *format.Records, cause string) error {
	pair := "kaldi,auto"
	if s.Role == format.Prediction {
		pair = "auto,kaldi"
	}
	return s.ErrorAt(problem.BadFormat, 0, "%s; set %s to %s if they are ids, or to lines if they are words to score", cause, message.Format, pair)
}
