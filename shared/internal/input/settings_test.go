package input

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

func TestReadSettings(t *testing.T) {
	got, err := ReadSettings(new(file("benchmark.json", "\ufeff"+`{"language": "hi"}`)), new(file("params.json", "never read")))
	if err != nil || !cmp.Equal(got, settings.Settings{Language: "hi"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = ReadSettings(new(file("benchmark.json", `{"format": "docx"}`)), nil)
	checkRefusal(t, err, problem.BadSettings, "benchmark.json", "kaldi")
	_, err = ReadSettings(&File{Name: "benchmark.json", Size: 2 << 20}, nil)
	checkRefusal(t, err, problem.TooLarge, "1 MiB")
}

func TestParams(t *testing.T) {
	for text, want := range map[string]string{
		`{"name": "n", "languages": {"sourceLanguage": "en", "targetLanguage": "ta"}, "format": "wav"}`: "ta",
		`{"languages": {"sourceLanguage": "hi", "targetLanguage": null}}`:                               "hi",
		`{"languages": [{"sourceLanguage": "bn"}]}`:                                                     "bn",
		`{"name": "n"}`: "",
	} {
		got, err := ReadSettings(new(file("benchmark.json", "{}")), new(file("params.json", text)))
		if err != nil || !cmp.Equal(got, settings.Settings{Language: want}) {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	}
	for _, text := range of(`{"languages": "hi"}`, `{"languages": [{}, {}]}`, `{`) {
		_, err := ReadSettings(nil, new(file("params.json", text)))
		checkRefusal(t, err, problem.BadSettings, "params.json")
	}
}

func TestSkipped(t *testing.T) {
	for name, want := range map[string]bool{
		"ref.txt": false, "text": false, "a/params.json": false, "wav.scp": false, "../a.txt": false,
		"1.WAV": true, "a/page.jpeg": true, "a/.ref.txt": true, "a/": true, "Thumbs.db": true, "__MACOSX/a.txt": true, ".git/a": true, "~$a.xlsx": true,
	} {
		if got := Skipped(name); got != want {
			t.Errorf("Skipped(%q) = %v", name, got)
		}
	}
}
