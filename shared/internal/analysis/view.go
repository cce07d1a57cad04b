package analysis

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// tolerance is the least difference between two scores that is not rounding.
// BERTScore computes in single precision.
const tolerance = 1e-6

// View is one system's part as one metric sees it. It scores and aligns single
// segments. Only one goroutine may use it.
type View struct {
	Part     *eval.Part
	Segments []metrics.Segment
	Spec     string
	Metric   *metrics.Metric
	// Counted is true if the alignments are the ones behind the metric's score. A
	// metric that aligns nothing gets alignments that only help the reader.
	Counted bool
	// BySpeaker is true if they are one for each speaker.
	BySpeaker bool
	// Characters is true if characters are aligned, and false if words are.
	Characters bool
	// Language is the language of the references. It may be the zero Language.
	Language text.Language
	// Spaceless is true if the language has no spaces between its words.
	Spaceless   bool
	RightToLeft bool

	column  eval.Column
	aligner *metrics.Metric
	matcher *metrics.Metric      // matches speakers, or is nil
	best    func() *metrics.Rows // the rows of perfect predictions, if they score under 1
	steps   func() []columnStep
	sum     []int64
	total   float64
	scratch []int64
	words   map[string][]string // what the aligner makes of a word alone
}

// NewView sees a part through the metric with that spec. If the part lacks it, the
// view takes the primary metric, or else the first that has a value. It is nil if
// the part has no text or no rows.
func NewView(p *eval.Part, spec string) *View {
	if p == nil || p.Corpus == nil || len(p.Columns) == 0 {
		return nil
	}
	defined := func(c eval.Column) bool { return !math.IsNaN(c.Metric.Value(c.Rows.Sum())) }
	at := columnOf(p, spec)
	if at < 0 {
		if at = columnOf(p, p.Primary); at < 0 || !defined(p.Columns[at]) {
			at = max(0, slices.IndexFunc(p.Columns, defined))
		}
	}
	c := p.Columns[at]
	v := &View{
		Part: p, Segments: p.Corpus.Segments, Spec: c.Spec, Metric: c.Metric, Counted: aligns(c.Metric),
		column: c, sum: c.Rows.Sum(), words: map[string][]string{},
	}
	v.total, v.scratch = c.Metric.Value(v.sum), make([]int64, len(v.sum))
	v.best, v.steps = sync.OnceValue(v.measurePerfect), sync.OnceValue(v.findSteps)
	v.findLanguage()
	for _, other := range slices.Concat([]eval.Column{c}, p.Columns) {
		if _, ok := other.Metric.Speakers(metrics.Segment{References: []string{""}}); ok && v.matcher == nil {
			v.matcher = other.Metric
		}
	}
	v.BySpeaker = c.Metric.Name() == "cpwer" || c.Metric.Name() == "tcpwer"
	switch v.Counted = v.Counted || v.BySpeaker; { // these specs are valid
	case v.Counted:
		v.aligner = c.Metric
	case v.Spaceless || p.Task == task.Transliteration:
		v.aligner, _ = metrics.New("cer:unit=grapheme", "")
	default:
		v.aligner, _ = metrics.New("wer", "")
	}
	a, _ := v.aligner.Align(metrics.Segment{References: []string{""}})
	v.Characters = a.Characters
	return v
}

// aligns reports whether a metric counts the edits of one alignment.
func aligns(m *metrics.Metric) bool {
	_, ok := m.Align(metrics.Segment{References: []string{""}})
	return ok
}

// findLanguage infers from the first references what the result does not say. That
// only decides the fonts, the direction and where lines may break.
func (v *View) findLanguage() {
	var references []string
	votes := 0
	for _, segment := range v.Segments[:min(100, len(v.Segments))] {
		references = append(references, first(segment.References))
		if votes--; text.ScriptOf(first(segment.References)).RightToLeft() {
			votes += 2
		}
	}
	if v.Language, _ = text.ParseLanguage(v.Part.Language); v.Language == (text.Language{}) {
		v.Language = text.InferLanguage(slices.Values(references))
	}
	if v.RightToLeft = votes > 0; v.Language.Script() != 0 {
		v.RightToLeft = v.Language.Script().RightToLeft()
	}
	v.Spaceless = slices.Contains([]string{"zh", "char"}, text.ResolveTok("auto", v.Language))
}

// measurePerfect is for METEOR, which charges even a perfect prediction for being one chunk.
func (v *View) measurePerfect() *metrics.Rows {
	if v.Metric.Name() != "meteor" {
		return nil
	}
	perfect := make([]metrics.Segment, len(v.Segments))
	for i, segment := range v.Segments {
		perfect[i] = metrics.Segment{References: segment.References, Predictions: segment.References}
	}
	rows, err := metrics.Measure(context.Background(), perfect, v.Metric)
	if err != nil {
		return nil
	}
	return &rows[0]
}

// columnNamed returns the view's own column if its metric has that name, or else the part's first that has.
func (v *View) columnNamed(name string) (eval.Column, bool) {
	columns := slices.Concat([]eval.Column{v.column}, v.Part.Columns)
	if i := slices.IndexFunc(columns, func(c eval.Column) bool { return c.Metric.Name() == name }); i >= 0 {
		return columns[i], true
	}
	return eval.Column{}, false
}

// Tables matches a segment's tables, if the part has teds. It takes as long as scoring them did.
func (v *View) Tables(s metrics.Segment) []metrics.TableMatch {
	if c, ok := v.columnNamed("teds"); ok {
		return c.Metric.MatchTables(s)
	}
	return nil
}

func (v *View) row(i int) []int64 { return v.column.Rows.Row(i) }

// Value is the score of segment i alone, or NaN if that is undefined.
func (v *View) Value(i int) float64 { return v.Metric.SegmentValue(v.row(i)) }

// Score measures another system's segment. It is NaN if the metric needs a model.
func (v *View) Score(ctx context.Context, s metrics.Segment) float64 {
	rows, err := metrics.Measure(ctx, []metrics.Segment{s}, v.Metric)
	if err != nil {
		return math.NaN()
	}
	return v.Metric.SegmentValue(rows[0].Row(0))
}

// Perfect reports whether the metric finds no error in segment i.
func (v *View) Perfect(i int) bool {
	if v.shortfall(i) <= tolerance {
		return true
	}
	if best := v.best(); best != nil && v.Value(i) >= v.Metric.Value(best.Row(i))-tolerance {
		return true
	}
	// RIBES gives 0 to a single word, even to the right one. Speakers and tables can be wrong in the right text.
	s := v.Segments[i]
	isPrediction := func(reference string) bool { return text.Trim(reference) == text.Trim(first(s.Predictions)) }
	return !v.Counted && s.Conversation == nil && s.Tables == nil && slices.ContainsFunc(s.References, isPrediction)
}

// shortfall is how far segment i is from the best score.
func (v *View) shortfall(i int) float64 {
	switch value := v.Value(i); {
	case math.IsNaN(value) && (v.Counted || !v.Metric.HigherIsBetter()) && slices.Max(v.row(i)) > 0:
		return 1 // the reference is empty and the prediction is not: the total counts errors, but there is no rate
	case math.IsNaN(value):
		return 0
	case v.Metric.HigherIsBetter():
		return 1 - value
	default:
		return value
	}
}

// gain is how much better the corpus score would be if segment i had the given
// row instead of its own. A nil row leaves the segment out.
func (v *View) gain(i int, row []int64) float64 {
	for j, n := range v.row(i) {
		v.scratch[j] = v.sum[j] - n
	}
	for j, n := range row {
		v.scratch[j] += n
	}
	return v.better(v.Metric.Value(v.scratch), v.total)
}

// better is how much better score a is than score b, or 0 if one is undefined.
func (v *View) better(a, b float64) float64 {
	switch {
	case math.IsNaN(a - b):
		return 0
	case v.Metric.HigherIsBetter():
		return a - b
	}
	return b - a
}

// The names of the bands of scores, where lower and where higher is better.
var (
	lowerBands  = strings.Fields("0 ≤10 ≤20 ≤30 ≤40 ≤50 ≤60 ≤70 ≤80 ≤90 ≤100 >100")
	higherBands = strings.Fields("<10 <20 <30 <40 <50 <60 <70 <80 <90 <100 100")
)

// Bands names a band for every ten points, and one for perfect segments, whose index
// it also returns. An error rate has another band for those past 100.
func (v *View) Bands() (names []string, perfect int) {
	if v.Metric.HigherIsBetter() {
		return higherBands, len(higherBands) - 1
	}
	return lowerBands, 0
}

// Band names the band of segment i. It is empty if the segment has no score.
func (v *View) Band(i int) string {
	names, perfect := v.Bands()
	value := v.Value(i)
	at := math.Ceil((value - tolerance) * 10)
	switch {
	case math.IsNaN(value):
		return ""
	case v.Perfect(i):
		return names[perfect]
	case v.Metric.HigherIsBetter():
		at = math.Floor((value + tolerance) * 10)
	}
	return names[int(min(max(at, 0), float64(len(names)-1)))]
}
