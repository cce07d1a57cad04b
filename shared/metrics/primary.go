package metrics

import (
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Part is the segments of a benchmark that are in one language.
type Part struct {
	Language string
	Segments []Segment
}

// Primary returns the spec that ranks systems under the recipe "default". It does not
// charge for differences that no reader or listener could tell. It depends only on the
// references, and suits all the parts, so that their scores have a mean.
func Primary(taskName string, parts ...Part) string {
	inAny := func(test func([]Segment) bool) bool {
		return slices.ContainsFunc(parts, func(p Part) bool { return test(p.Segments) })
	}
	switch taskName {
	case task.OCR:
		return "cer:norm=nfc"
	case task.Transliteration:
		return "top1:norm=nfc"
	case task.Translation:
		if inAny(isUnspaced) {
			return "chrf"
		}
		return chrfOfIndicTrans2(parts)
	}
	spec := "wer:norm=clean"
	if inAny(isUnspaced) {
		spec = "cer:norm=clean"
	} else if inAny(hasAlternatives) {
		spec = "oiwer:norm=clean:variant=exact"
	}
	if inAny(hasTags) {
		spec += ":tags=drop"
	}
	return spec
}

// tokOfIndicTrans2 is the value of chrF's tok that means indic for an Indic language,
// and none for any other.
const tokOfIndicTrans2 = "indictrans2"

func resolveTokOfIndicTrans2(l text.Language) string {
	if text.ResolveTok("auto", l) == "indic" {
		return "indic"
	}
	return "none"
}

// chrfOfIndicTrans2 returns the plainest spec that is right for every part.
func chrfOfIndicTrans2(parts []Part) string {
	indic := 0
	for _, p := range parts {
		if l, _ := text.ParseLanguage(p.Language); resolveTokOfIndicTrans2(l) == "indic" {
			indic++
		}
	}
	switch indic {
	case 0:
		return "chrf++"
	case len(parts):
		return "chrf++:tok=indic"
	}
	return "chrf++:tok=" + tokOfIndicTrans2
}

func hasAlternatives(segments []Segment) bool {
	return slices.ContainsFunc(segments, func(s Segment) bool {
		return slices.ContainsFunc(s.Lattice, func(spellings []string) bool { return len(spellings) > 1 })
	})
}

func hasTags(segments []Segment) bool {
	n, _ := countReferences(segments, func(s string) bool { return text.Tags(s) != nil })
	return n > 0
}

// isUnspaced reports whether most of a sample of the references are in a script that
// is written without spaces between words.
func isUnspaced(segments []Segment) bool {
	const sample, sampledBytes = 200, 512
	lead := 0
	for i := 0; i < len(segments); i += len(segments)/sample + 1 {
		reference := segments[i].references()[0]
		switch script := text.ScriptOf(reference[:min(len(reference), sampledBytes)]); {
		case script.Unspaced():
			lead++
		case script != 0:
			lead--
		}
	}
	return lead > 0
}

// UnlessUnspaced returns m, unless m finds words by their spaces and the references are
// written without those, as Chinese and Thai are. It then returns a metric that gives
// no score, and a warning. Apply it to the metrics of a recipe, which nobody chose.
func (m *Metric) UnlessUnspaced(segments []Segment) *Metric {
	if !m.cutsAtSpaces() || !isUnspaced(segments) {
		return m
	}
	void := *m
	void.formula = formula{
		width:   m.Width(),
		measure: func(*worker, *pair, []int64) {},
		value:   func([]int64) float64 { return math.NaN() },
		warnings: func(Rows) []Warning {
			return []Warning{problem.Warnf(problem.UnsupportedLanguage,
				"%s has no score, because the references are in a script without spaces, so it would take a sentence for one word; "+
					"if both sides have spaces between their words, ask for the metric by name", m.signature)}
		},
	}
	return &void
}

func (m *Metric) cutsAtSpaces() bool {
	u := m.rules.unit
	countsWords := u == tokens || u == differingWords || m.readsWords
	return countsWords && m.rules.tok != "zh" && m.rules.tok != "char"
}
