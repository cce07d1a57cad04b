package settings

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
)

var everything = Settings{
	Language: "hi", Recipe: "default", Metrics: []string{"wer"}, Primary: "cer", Missing: "empty", By: []string{"gender"},
	Where: []string{"domain!=canary"}, ResampleBy: "speaker", Format: "kaldi,lines", IDField: "clip", RefField: "gold", PredField: "whisper",
	Strip: []string{"tokens"}, Extract: "A: (.*)", Guard: "off", Parts: "lang", Averages: map[string][]string{"south": {"ta", "m*"}},
	References: []string{"a.txt"}, Equivalents: "same.txt", Keywords: "drugs.txt", UEM: "all.uem", Fields: "speaker=utt2spk",
	MaxSubmissions: Unlimited, MaxPerDay: 3, Opens: "2027-03-01T00:00:00Z", Closes: "2027-03-31T23:59:00+05:30", Blind: true, Public: true,
}

func TestEverySettingIsReadAndLaidOver(t *testing.T) {
	for _, row := range All() {
		kinds := 0
		for _, kind := range []Trait{Reading, Scoring, Rule} {
			if row.Is(kind) {
				kinds++
			}
		}
		if !row.IsSet(everything) || kinds != 1 || row.Help == "" || row.IsSet(everything.Without(Rule)) == row.Is(Rule) {
			t.Errorf("%s is not in this test, or its row is incomplete", row.Key)
		}
	}
	text, _ := json.Marshal(everything)
	read, err := Parse("benchmark.json", string(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []Settings{read, Overlay(Settings{}, everything), Overlay(everything, Settings{By: []string{}})} {
		if diff := cmp.Diff(everything, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOverlay(t *testing.T) {
	base := Settings{Recipe: "lenient", Primary: "cer", Language: "hi", Averages: map[string][]string{"a": {"1"}, "b": {"2"}}}
	got := Overlay(base, Settings{Metrics: []string{"wer"}, Averages: map[string][]string{"b": {"3"}}})
	want := Settings{Metrics: []string{"wer"}, Language: "hi", Averages: map[string][]string{"a": {"1"}, "b": {"3"}}}
	if !cmp.Equal(got, want) || base.Averages["b"][0] != "2" {
		t.Errorf("got %+v, and the base is now %+v", got, base)
	}
}

func TestTeamsHaveALimitUnlessItIsLifted(t *testing.T) {
	for text, want := range map[string]Limit{`{}`: 20, `{"max_submissions": null}`: 20, `{"max_submissions": 3}`: 3, `{"max_submissions": "unlimited"}`: Unlimited} {
		if s, err := Parse("b.json", text); err != nil || s.SubmissionLimit() != want {
			t.Errorf("%s gave %v, %v", text, s.SubmissionLimit(), err)
		}
	}
}

var mistakes = map[string][]string{
	"{\n\"metric\": [\"wer\"]}":             {"line 2", `"metric"`, "metrics", "pred_field"},
	`{"Language": "hi"}`:                    {`"Language"`},
	`{"by": "gender"}`:                      {`"by"`, "list of strings"},
	`{"language": 1}`:                       {"wrong type"},
	`{"missing": "skip"}`:                   {"refuse or empty"},
	`{"strip": ["think"]}`:                  {`"think"`, "reasoning"},
	`{"extract": "A: .*"}`:                  {"round brackets"},
	`{"where": ["news"]}`:                   {"FIELD=VALUE"},
	`{"closes": ""}`:                        {`"closes"`, "zone"},
	`{"opens": "2027-03-01"}`:               {`"opens"`, "zone"},
	`{"blind": "true"}`:                     {"true or false"},
	`{"max_submissions": 0}`:                {"at least 1", "unlimited"},
	`{"averages": {"south": []}}`:           {`"south"`},
	`{"language": "hi", "language": "ta"}`:  {"twice"},
	"{\"language\": \"hi\",\n\n\"by\" []}":  {"line 3", "not valid JSON"},
	`{"language": "hi",}`:                   {"not valid JSON"},
	`{"language": "hi"`:                     {"not valid JSON"},
	`{"language": "hi"} {"recipe": "news"}`: {"one object"},
	`[]`:                                    {"one JSON object"},
	``:                                      {"one JSON object"},

	`{"opens": "2027-03-02T00:00:00Z", "closes": "2027-03-01T00:00:00Z"}`: {"not before"},
}

func TestMistakesAreNamed(t *testing.T) {
	for text, says := range mistakes {
		_, err := Parse("benchmark.json", text)
		for _, word := range append(says, "benchmark.json, line") {
			if cause := problem.As(err); cause == nil || cause.Code != problem.BadSettings || !strings.Contains(cause.Message, word) {
				t.Errorf("%s gave %v, which lacks %s", text, err, word)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("benchmark.json", text)
		if err != nil && problem.As(err) == nil || s.Check() != nil {
			t.Errorf("got %+v, %v", s, err)
		}
	})
}
