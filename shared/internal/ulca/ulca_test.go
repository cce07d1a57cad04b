package ulca

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func answer(t *testing.T, task, language string, model Model, datasets ...Dataset) []Document {
	t.Helper()
	for i := range datasets {
		datasets[i].ID = "d"
	}
	message, _ := json.Marshal(Message{ProcessID: "p", Task: task, Language: language, Datasets: datasets})
	documents, err := Answer(t.Context(), message, model)
	if err != nil || len(documents) != len(datasets) {
		t.Fatalf("got %v, %v", documents, err)
	}
	return documents
}

func checkScore(t *testing.T, what string, d Document, want float64) {
	t.Helper()
	if d.Score == nil || *d.Score != want || d.Error != nil {
		got, _ := json.Marshal(d)
		t.Errorf("%s: got %s, want %v", what, got, want)
	}
}

// The values are those of ULCA's own metric classes, with its pinned libraries.
func TestScoresEqualULCAs(t *testing.T) {
	for _, c := range []struct {
		task, language string
		corpus         []Pair
		want           map[string]float64
	}{
		{"translation", "hi", []Pair{
			{"सरकार ने ज़िले में एक नया अस्पताल खोला है।", "सरकार ने जिले में एक नया अस्पताल खोला है|"},
			{"उसका नाम: राम है, और वह कल घर जाएगा।", "उसका नाम : राम है और वह कल घर जाएगा।"},
		}, map[string]float64{"bleu": 61.697, "gleu": 0.653, "ribes": 0.509, "chrf": 86.157, "meteor": 0.754}},
		{"translation", "en", []Pair{
			{"The Doctor’s car stopped at the big hospital, didn't it?", "The doctor's auto stops at the large hospital, didn't it?"},
		}, map[string]float64{"bleu": 41.608, "gleu": 0.46, "ribes": 0.327, "chrf": 60.187, "meteor": 0.779, "rouge": 0.75}},
		{"ocr", "hi", []Pair{
			{"पहली पंक्ति\nदूसरी पंक्ति", "पहली पंक्ति दूसरी पंक्ति"},
			{" एक  दो \n तीन\tचार ", "एक दो तीन\tचार"},
			{"पाँच छह", ""},
		}, map[string]float64{"wer": 50.0, "cer": 18.182}},
		{"transliteration", "hi", []Pair{
			{"कमल", "कमल"},
			{"हिंदी", "हिंदी "},
			{"भारत", "भरत"},
		}, map[string]float64{"cer": 8.333, "top-1 accuracy": 33.333}},
	} {
		for metric, want := range c.want {
			d := answer(t, c.task, c.language, nil, Dataset{Metric: metric, Corpus: c.corpus})[0]
			checkScore(t, c.task+" "+c.language+" "+metric, d, want)
		}
	}
}

func TestHalvesRoundToEven(t *testing.T) {
	for right, want := range map[int]float64{1: 1.562, 3: 4.688} { // 1.5625 and 4.6875
		corpus := slices.Concat(slices.Repeat([]Pair{{"a", "a"}}, right), slices.Repeat([]Pair{{"a", "b"}}, 64-right))
		checkScore(t, "top-1", answer(t, "transliteration", "", nil, Dataset{Metric: "top-1 accuracy", Corpus: corpus})[0], want)
	}
}

func TestTop5ReadsFiveCandidatesOfEachWord(t *testing.T) {
	corpus := []Pair{{"a", []string{"1", "2", "3", "4", "a"}}, {"b", []string{"a", "2", "3", "4", "5", "b"}}}
	checkScore(t, "top-5", answer(t, "transliteration", "", nil, Dataset{Metric: "top-5 accuracy", Corpus: corpus})[0], 50)
}

func TestOneFailureLeavesTheOtherScores(t *testing.T) {
	hindi := []Pair{{"कमल 7", "कमल 7"}}
	for _, c := range []struct {
		task, language, metric string
		corpus                 []Pair
		code                   problem.Code
		says                   string
	}{
		{"asr", "", "bleu", hindi, problem.BadSettings, "cer, wer"},
		{"asr", "", "wer", nil, problem.NoReferences, "empty"},
		{"asr", "", "wer", []Pair{{"a", "a"}, {"a", nil}}, problem.BadFormat, "mtgt of pair 2"},
		{"asr", "", "wer", []Pair{{7, "7"}}, problem.BadFormat, "tgt of pair 1"},
		{"asr", "", "wer", []Pair{{"a", []string{"a"}}}, problem.BadFormat, "not a string"},
		{"asr", "", "wer", []Pair{{"", "a"}}, problem.UndefinedScore, ""},
		{"asr", "", "wer", []Pair{{strings.Repeat("a", maxCharacters+1), "a"}}, problem.TooLarge, "500,000"},
		{"translation", "", "bleu", hindi, problem.BadSettings, "targetLanguage"},
		{"translation", "hi:tok=char", "bleu", hindi, problem.BadSettings, "targetLanguage"},
		{"translation", "hi", "rouge", hindi, problem.UndefinedScore, "rougel"},
		{"translation", "hi", "bert", hindi, problem.Unavailable, "tula ulca"},
		{"translation", "or", "bert", hindi, problem.BadSettings, "only for"},
		{"transliteration", "", "top-5 accuracy", hindi, problem.BadFormat, "list"},
	} {
		other := Dataset{Metric: "cer", Corpus: []Pair{{"a", "b"}}}
		if c.task == "translation" {
			other = Dataset{Metric: "chrf", Corpus: hindi}
		}
		documents := answer(t, c.task, c.language, nil, Dataset{Metric: c.metric, Corpus: c.corpus}, other)
		if d := documents[0]; d.Score != nil || d.Error == nil || d.Error.Code != c.code || !strings.Contains(d.Error.Message, c.says) {
			t.Errorf("%s %s: got %+v, want %s with %q", c.task, c.metric, d, c.code, c.says)
		}
		checkScore(t, "the dataset after "+c.metric, documents[1], 100)
	}
}

func TestBertRunsTheModelOfItsLanguage(t *testing.T) {
	for language, want := range map[string]string{"en": "roberta-large", "ta": "bert-base-multilingual-cased"} {
		var signature string
		d := answer(t, "translation", language, func(_ context.Context, m *metrics.Metric, _ []metrics.Segment) (metrics.Rows, error) {
			signature = m.Signature()
			return metrics.Rows{}, errors.New("the disk is full")
		}, Dataset{Metric: "bert", Corpus: []Pair{{"a", "a"}}})[0]
		if !strings.Contains(signature, want) || d.Error == nil || d.Error.Code != problem.Internal {
			t.Errorf("%s: ran %q, and gave %+v", language, signature, d)
		}
	}
}

func TestParse(t *testing.T) {
	const good = `{"benchmarkingProcessId": "p", "modelTaskType": "asr", "userId": "u", "benchmarkDatasets": []}`
	utf16 := "\xff\xfe" + strings.Join(strings.Split(good, ""), "\x00") + "\x00"
	for _, message := range []string{good, "\ufeff" + good, utf16} {
		if m, err := Parse([]byte(message)); err != nil || m.Task != "asr" {
			t.Errorf("%q: got %v, %v", message, m, err)
		}
	}
	for message, says := range map[string]string{
		"":                                     "not valid JSON",
		good + good:                            "not valid JSON",
		"[" + good + "]":                       "cannot be a JSON array",
		"{}":                                   "no benchmarkingProcessId",
		strings.Replace(good, "[]", "[{}]", 1): "no datasetId",
		strings.Replace(good, "[]", "3", 1):    "benchmarkDatasets cannot be a JSON number",
		strings.Replace(good, "u", "\xe9", 1):  "not UTF-8",

		strings.Replace(good, `"p"`, `"`+strings.Repeat("p", 20_000)+`"`, 1):                                  "limit of 256 bytes",
		strings.Replace(good, "[]", "["+strings.Repeat(`{"datasetId": "d"},`, 1000)+`{"datasetId": "d"}]`, 1): "more than 1000 datasets",
	} {
		if _, err := Parse([]byte(message)); problem.As(err) == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", message, err, says)
		}
	}
}
