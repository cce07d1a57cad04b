package settings

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Check refuses values that mean nothing.
func (s Settings) Check() error {
	for _, row := range All() {
		for _, value := range row.texts(s) {
			if cure := row.cure(value); cure != "" {
				return row.refuse(value, cure)
			}
		}
	}
	if opens, closes := s.Times(); !opens.IsZero() && !closes.IsZero() && !opens.Before(closes) {
		return problem.Errorf(problem.BadSettings, `"opens" is not before "closes", so no team could submit; correct one of them`)
	}
	return checkAverages(s.Averages)
}

// CheckPart refuses the settings that a part may not have for itself.
func (s Settings) CheckPart() error {
	for _, row := range All() {
		if row.IsSet(s) && !row.Is(OfPart) {
			return problem.Errorf(problem.BadSettings,
				`"%s" is a setting of the whole benchmark, not of one part; move it to the benchmark.json that is beside the parts' folders`, row.Key)
		}
	}
	return nil
}

// Times returns when submissions open and close. One that is not set is the zero time.
func (s Settings) Times() (opens, closes time.Time) {
	opens, _ = time.Parse(time.RFC3339, s.Opens)
	closes, _ = time.Parse(time.RFC3339, s.Closes)
	return opens, closes
}

// texts returns the value of a setting that is a string or a list of them.
func (row Setting) texts(s Settings) []string {
	switch value := row.In(&s).(type) {
	case *[]string:
		return *value
	case *string:
		if *value != "" {
			return []string{*value}
		}
	}
	return nil
}

// cure says what to write in place of a bad value. It is empty for a good one.
func (row Setting) cure(value string) string {
	switch last := len(row.Choices) - 1; {
	case last >= 0 && !slices.Contains(row.Choices, value):
		return "use " + strings.Join(row.Choices[:last], ", ") + " or " + row.Choices[last]
	case row.Is(Time):
		if _, err := time.Parse(time.RFC3339, value); err != nil {
			return "write a time with its zone, as in 2027-03-31T23:59:00+05:30, or leave the setting out"
		}
	case row.Key == "extract":
		if pattern, err := regexp.Compile(value); err != nil || pattern.NumSubexp() == 0 {
			return `write a regular expression in RE2's syntax, with the text to keep in round brackets, as in Answer:\s(.*)`
		}
	case row.Key == "where":
		if field, _, ok := strings.Cut(value, "="); !ok || strings.TrimSuffix(field, "!") == "" {
			return "write FIELD=VALUE or FIELD!=VALUE, as in domain=news"
		}
	}
	return ""
}

func (row Setting) refuse(value, cure string) error {
	return problem.Errorf(problem.BadSettings, "%s is not a value of %s; %s", problem.Quote(value, problem.Own), Name(row.Key), cure)
}

func checkAverages(averages map[string][]string) error {
	isBad := func(pattern string) bool {
		_, err := path.Match(pattern, "")
		return pattern == "" || err != nil
	}
	for _, name := range slices.Sorted(maps.Keys(averages)) {
		if patterns := averages[name]; strings.TrimSpace(name) == "" || len(patterns) == 0 || slices.ContainsFunc(patterns, isBad) {
			return problem.Errorf(problem.BadSettings, `the average %s needs a name and one or more patterns of part names, `+
				`as in --average 'into-english=*-en' ("averages": {"into-english": ["*-en"]} in benchmark.json)`, problem.Quote(name, problem.Own))
		}
	}
	return nil
}
