package tula

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

func suite() fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"suite/benchmark.json": `{"metrics": ["wer", "bertscore"], "by": ["who"], "averages": {"south": ["ta"]}}`,
		"suite/hi/ref.csv":     "id,reference,source,who\n1,एक दो,one two,a\n2,तीन,three,b\n",
		"suite/ta/ref.csv":     "id,reference,source,who\n1,ஒன்று,one,a\n2,இரண்டு,two,b\n",
		"suite/ur/ref.csv":     "id,reference,source,who\n1,ایک,one,a\n2,دو,two,b\n",
		"suite/src.txt":        "one\ntwo\n",
		"run/hi.txt":           "एक\nतीन\n",
		"run/ta.txt":           "ஒன்று\n",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestResultHasEveryFieldOfTheJSON(t *testing.T) {
	b := Benchmark{Task: "asr", FS: suite(), References: []string{"suite"}}
	evaluations, err := b.evaluate(t.Context(), []System{{Path: "run"}})
	if err != nil {
		t.Fatal(err)
	}
	result, err := Score(t.Context(), b, System{Path: "run"})
	if refused, ok := errors.AsType[*Error](err); !ok || refused.Code != "segment_mismatch" || !strings.Contains(refused.Message, "part ta") {
		t.Errorf("the error is %v", err)
	}
	if got := *result.Parts["hi"].Scores["wer"].Value; got != 1.0/3 || result.Status != "failed" {
		t.Errorf("the part that could be scored has %v, and the status is %s", got, result.Status)
	}
	again, _ := json.Marshal(result)
	var want, got any
	if err := errors.Join(json.Unmarshal(evaluations[0].Result.For(problem.Maintainer).JSON(), &want), json.Unmarshal(again, &got)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFlagOfTheTableIsAField(t *testing.T) {
	for field := range reflect.TypeFor[settings.Settings]().Fields() {
		_, isSetting := reflect.TypeFor[Settings]().FieldByName(field.Name)
		_, isFile := reflect.TypeFor[Benchmark]().FieldByName(field.Name)
		if field.Tag.Get("flag") != "" && !isSetting && !isFile {
			t.Errorf("the Go API lacks the setting %s", field.Name)
		}
	}
}

func TestSegmentsInMemoryHavePartsAndGroups(t *testing.T) {
	segment := func(part, who, reference, prediction string) Segment {
		return Segment{References: []string{reference}, Predictions: []string{prediction}, Part: part, Fields: map[string]string{"who": who}}
	}
	b := Benchmark{Task: "asr", Settings: Settings{Metrics: []string{"wer"}, By: []string{"who"}}, NoIntervals: true}
	result, err := Score(t.Context(), b, System{Segments: []Segment{
		segment("hi", "a", "एक दो तीन", "एक दो तीन"), segment("ta", "a", "ஒன்று", "இரண்டு"), segment("hi", "b", "चार", "पाँच"),
	}})
	if err != nil {
		t.Fatal(err)
	}
	mean, group := result.Scores["wer"], result.Parts["hi"].Groups["who"]["b"]
	if *mean.Value != (0.25+1)/2 || mean.Interval != nil || *group.Scores["wer"].Value != 1 || result.Parts["ta"].Language != "ta" {
		t.Errorf("got %+v", result)
	}
}

func TestWrongCallsAreRefused(t *testing.T) {
	one := []Segment{{References: []string{"a"}, Predictions: []string{"a"}}}
	for mention, call := range map[string]struct {
		b Benchmark
		s System
	}{
		"either a Path":  {Benchmark{Task: "asr"}, System{}},
		"no FS":          {Benchmark{Task: "asr"}, System{Path: "a.txt"}},
		"hold their own": {Benchmark{Task: "asr", FS: suite(), References: []string{"suite"}}, System{Segments: one}},
		"not a task":     {Benchmark{}, System{Segments: one}},
		"no field":       {Benchmark{Task: "asr", Settings: Settings{By: []string{"who"}}}, System{Segments: one}},
		"have no part":   {Benchmark{Task: "asr"}, System{Segments: append(one, Segment{References: []string{"b"}, Part: "hi"})}},
		"no such file":   {Benchmark{Task: "asr", FS: suite()}, System{Path: "a.txt"}},
		"leading /":      {Benchmark{Task: "asr", FS: os.DirFS(".")}, System{Path: "/a.txt"}},
		"UTF-8":          {Benchmark{Task: "asr"}, System{Segments: []Segment{{References: []string{"a"}, Predictions: []string{"\xff"}}}}},
	} {
		_, err := Score(t.Context(), call.b, call.s)
		if refused, ok := errors.AsType[*Error](err); !ok || !strings.Contains(refused.Message, mention) {
			t.Errorf("got %v, want a mention of %q", err, mention)
		}
	}
}
