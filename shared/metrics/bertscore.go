package metrics

import (
	"cmp"
	_ "embed" // for the baselines
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Model says which vectors BERTScore compares.
type Model struct {
	// Name is a name on Hugging Face, or a folder.
	Name string
	// Revision is empty if the spec leaves it open.
	Revision string
	// Layer is the number of layers to run; with 0, only the embeddings.
	Layer int
}

// Model returns the model of a BERTScore metric. No other metric has one.
func (m *Metric) Model() (Model, bool) {
	b, ok := m.own.(*bertScore)
	if !ok {
		return Model{}, false
	}
	return b.model, true
}

// The row of BERTScore. Scores are stored before rescaling, which is linear and
// so can be applied to their mean.
const (
	bertPrecision = iota
	bertRecall
	bertF1
	bertSegments
	bertTokens     // in the prediction and the references, without the two special ones
	bertUnknown    // of those, how many the vocabulary lacks
	bertCut        // 1 if a text was too long for the model
	bertWeightless // 1 if idf gives the references' tokens no weight
	bertWidth
)

// Past these shares of unknown tokens a score gets a warning, and is undefined.
const (
	unknownToWarn   = 0.05
	unknownToRefuse = 0.5
)

// bertScore holds one metric's settings.
type bertScore struct {
	model       Model
	idf         bool
	rescaledFor string     // the baseline's language; empty without rescaling
	baseline    [3]float64 // by column; zeros leave the scores as they are
}

// bertScoreDefinition is BERTScore (Zhang et al., 2020). Each token is matched
// with the token of the other side whose vector is nearest by cosine. Precision
// is the mean match of the prediction's tokens, recall that of the reference's,
// and the score is the mean over segments of their F1. It equals bert-score
// 0.3.13 at batch size 1 to 1e-5, and so a segment with an empty side scores 0.
func bertScoreDefinition() definition {
	return definition{
		name:    "bertscore",
		summary: "F-score of tokens matched by a language model's vectors",
		options: []option{
			{name: "model", free: "name or folder"},
			{name: "revision", free: "commit"},
			{name: "layer", free: "number"},
			{name: "idf", values: []string{"false", "true"}},
			{name: "rescale", values: []string{"false", "true"}},
		},
		build: buildBERTScore,
	}
}

func buildBERTScore(s *settings) (scorer, error) {
	model, err := chooseModel(s)
	if err != nil {
		return scorer{}, err
	}
	s.values["model"], s.values["layer"] = model.Name, strconv.Itoa(model.Layer)
	b := &bertScore{model: model, idf: s.values["idf"] == "true"}
	if s.values["rescale"] == "true" {
		s.usesLanguage, b.rescaledFor = true, s.language.String()
		if b.baseline, err = findBaseline(s.language.Base(), model); err != nil {
			return scorer{}, err
		}
	}
	return scorer{width: bertWidth, value: b.value, details: b.details, warnings: b.warnings, own: b}, nil
}

// knownModels lists the layer that bert-score takes for each of these models.
func knownModels() []Model {
	return []Model{
		{Name: "google-bert/bert-base-multilingual-cased", Layer: 9},
		{Name: "google-bert/bert-base-chinese", Layer: 8},
		{Name: "google-bert/bert-base-uncased", Layer: 9},
		{Name: "google-bert/bert-large-uncased", Layer: 18},
		{Name: "FacebookAI/roberta-base", Layer: 10},
		{Name: "FacebookAI/roberta-large", Layer: 17},
		{Name: "FacebookAI/roberta-large-mnli", Layer: 19},
		{Name: "FacebookAI/xlm-roberta-base", Layer: 9},
		{Name: "FacebookAI/xlm-roberta-large", Layer: 17},
		{Name: "distilbert/distilroberta-base", Layer: 5},
	}
}

func defaultModel(language string) string {
	switch language {
	case "en":
		return "roberta-large"
	case "or", "si": // multilingual BERT has no tokens for these scripts
		return "xlm-roberta-base"
	}
	return "bert-base-multilingual-cased"
}

// chooseModel fills in the defaults, and gives a model that is named as in
// bert-score, without its owner, its full name.
func chooseModel(s *settings) (Model, error) {
	model := Model{Name: cmp.Or(s.values["model"], defaultModel(s.language.Base())), Revision: s.values["revision"], Layer: -1}
	if strings.ContainsFunc(model.Name+model.Revision, unicode.IsControl) {
		return Model{}, badSettings("bertscore's model or revision holds a control character; remove it")
	}
	for _, known := range knownModels() {
		if _, short, _ := strings.Cut(known.Name, "/"); model.Name == short || model.Name == known.Name {
			model.Name, model.Layer = known.Name, known.Layer
		}
	}
	if given := s.values["layer"]; given != "" {
		layer, err := strconv.ParseUint(given, 10, 8)
		if err != nil {
			return Model{}, badSettings("%q is not a value of bertscore's option layer; use a number from 0 to the model's number of layers", given)
		}
		model.Layer = int(layer)
	}
	if model.Layer < 0 {
		return Model{}, badSettings("bertscore has no usual layer for the model %q; check the name, or choose one with layer=<number>", model.Name)
	}
	return model, nil
}

// baselines holds what unrelated sentences score, as lines of language, model,
// layer, P, R and F. testdata/peers/bertscore_expected.py gathers them.
//
//go:embed bertscore_baselines.csv
var baselines string

func findBaseline(language string, model Model) (baseline [3]float64, err error) {
	var others []string
	key := fmt.Sprintf(",%s,%d,", model.Name, model.Layer)
	for line := range strings.Lines(baselines) {
		code, values, ok := strings.Cut(line, key)
		if ok && code == language {
			_, err = fmt.Sscanf(values, "%g,%g,%g", &baseline[bertPrecision], &baseline[bertRecall], &baseline[bertF1])
			return baseline, err
		} else if ok {
			others = append(others, code)
		}
	}
	if len(others) == 0 {
		return baseline, badSettings("bertscore has no baseline for layer %d of %s; leave out rescale=true", model.Layer, model.Name)
	}
	return baseline, badSettings("bertscore has no baseline for the language %s with %s, only for %s; leave out rescale=true",
		cmp.Or(language, noLanguage), model.Name, strings.Join(others, ", "))
}

func (b *bertScore) value(sum []int64) float64 { return b.mean(sum, bertF1) }

func (b *bertScore) mean(sum []int64, column int) float64 {
	if unknownShare(sum) > unknownToRefuse || sum[bertWeightless] == sum[bertSegments] {
		return math.NaN()
	}
	return (ratio(sum[column], sum[bertSegments])/fixedOne - b.baseline[column]) / (1 - b.baseline[column])
}

func unknownShare(sum []int64) float64 { return ratio(sum[bertUnknown], max(sum[bertTokens], 1)) }

func (b *bertScore) details(sum []int64) map[string]any {
	details := map[string]any{"unknown_share": unknownShare(sum), "truncated_segments": sum[bertCut]}
	if !math.IsNaN(b.value(sum)) {
		details["precision"], details["recall"] = b.mean(sum, bertPrecision), b.mean(sum, bertRecall)
	}
	return details
}

func (b *bertScore) warnings(rows Rows) (warnings []Warning) {
	warn := func(code problem.Code, format string, args ...any) {
		warnings = append(warnings, problem.Warnf(code, "bertscore with %s "+format, slices.Insert(args, 0, any(b.model.Name))...))
	}
	sum := rows.Sum()
	if sum[bertCut] > 0 {
		first := 0
		for rows.Row(first)[bertCut] == 0 {
			first++
		}
		warn(problem.Truncated, "read only the start of %d of %d segments, first segment %d, because they are longer than the model takes; split long segments into sentences",
			sum[bertCut], rows.Len(), first+1)
	}
	share := unknownShare(sum)
	if share > unknownToWarn {
		warn(problem.UnknownTokens, "does not know %.1f%% of the tokens, and unknown tokens all look alike to it; choose a model that covers the script with model=", 100*share)
	}
	if share > unknownToRefuse {
		warn(problem.UndefinedScore, "is undefined: over half of the tokens are unknown to the model")
	}
	if sum[bertWeightless] == sum[bertSegments] {
		warn(problem.UndefinedScore, "is undefined: idf gives no weight to a token that is in every reference, and there is no other; score more segments, or leave out idf=true")
	}
	return warnings
}
