package input

import (
	"encoding/json"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// ReadSettings reads a benchmark.json. If that gives no language, ULCA's
// params.json does. Either file may be nil.
func ReadSettings(benchmark, params *File) (settings.Settings, error) {
	var s settings.Settings
	if benchmark != nil {
		text, err := readSettingsText(*benchmark)
		if err != nil {
			return settings.Settings{}, err
		}
		if s, err = settings.Parse(benchmark.Name, text); err != nil {
			return settings.Settings{}, err
		}
		if _, err := format.ParseChoice(s.Format); err != nil {
			return settings.Settings{}, problem.At(benchmark.Name, err)
		}
	}
	if params != nil && s.Language == "" {
		text, err := readSettingsText(*params)
		if err != nil {
			return settings.Settings{}, err
		}
		if s.Language, err = parseParams(params.Name, text); err != nil {
			return settings.Settings{}, err
		}
	}
	return s, nil
}

func readSettingsText(f File) (string, error) {
	const mostBytes = 1 << 20
	text, err := readText(f, mostBytes)
	if p := problem.As(err); p != nil && p.Code == problem.TooLarge {
		return "", problem.Errorf(problem.TooLarge, "%s is over the limit of 1 MiB for settings; keep data in other files", f.Name)
	}
	return text, err
}

// parseParams returns the language of a ULCA benchmark's references.
func parseParams(name, text string) (string, error) {
	type pair struct{ SourceLanguage, TargetLanguage string }
	var params struct{ Languages json.RawMessage }
	var pairs []pair
	err := json.Unmarshal([]byte(text), &params)
	if list := string(params.Languages); err == nil && list != "" {
		if !strings.HasPrefix(list, "[") {
			list = "[" + list + "]"
		}
		err = json.Unmarshal([]byte(list), &pairs)
	}
	if err != nil || len(pairs) > 1 {
		return "", problem.Errorf(problem.BadSettings,
			`%s must be a JSON object with one pair of languages, such as {"languages": {"sourceLanguage": "hi"}}; `+
				`correct it, or set "language" in benchmark.json`, name)
	}
	if len(pairs) == 0 {
		return "", nil
	}
	if pairs[0].TargetLanguage != "" {
		return pairs[0].TargetLanguage, nil
	}
	return pairs[0].SourceLanguage, nil
}
