// Package settings is the one table of what a user can set for a benchmark. Each
// row gives the key of benchmark.json, the command's flag, the API's field, the
// help, and how one source of settings is laid over another.
//
// It checks each value's form. Whether a language, a metric or a format exists is
// for packages eval and input to say.
package settings

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Settings is a benchmark.json, or the flags that say the same. An empty field keeps
// its default. The tags are the table: see [Setting] for what they mean.
type Settings struct {
	Language   string              `json:"language,omitempty" flag:"lang CODE" is:"scoring part" help:"the references' language, such as hi, hin, hi-IN or hin_Deva"`
	Recipe     string              `json:"recipe,omitempty" flag:"recipe NAME" is:"scoring" help:"a named list of metrics"`
	Metrics    []string            `json:"metrics,omitempty" flag:"metric SPEC" is:"scoring" help:"a metric, such as wer:norm=clean; it follows those of the recipe"`
	Primary    string              `json:"primary,omitempty" flag:"primary SPEC" is:"scoring" help:"the metric that ranks the systems and leads each table"`
	Missing    string              `json:"missing,omitempty" flag:"missing RULE" is:"reading part" choices:"refuse empty" help:"what to do with an id that has no prediction; the default is refuse"`
	By         []string            `json:"by,omitempty" flag:"by FIELD" is:"scoring part" help:"also score each value of a field of the references"`
	Where      []string            `json:"where,omitempty" flag:"where FIELD=VALUE" is:"reading part" help:"score only the rows that have this value, or with != those that do not"`
	ResampleBy string              `json:"resample_by,omitempty" flag:"resample-by FIELD" is:"scoring part" help:"the field whose values intervals and tests draw, or segment"`
	Format     string              `json:"format,omitempty" flag:"format FORMAT" is:"reading part" help:"the format of files whose extension names none; or two, for the references and the predictions, as in kaldi,lines"`
	IDField    string              `json:"id_field,omitempty" flag:"id-field FIELD" is:"reading part" help:"the field that holds ids, or none to pair rows by position"`
	RefField   string              `json:"ref_field,omitempty" flag:"ref-field FIELD" is:"reading part" help:"the field that holds references"`
	PredField  string              `json:"pred_field,omitempty" flag:"pred-field FIELD" is:"reading part" help:"the field that holds predictions"`
	Strip      []string            `json:"strip,omitempty" flag:"strip WHAT" is:"reading part" choices:"reasoning fences tokens timestamps speakers subwords markdown" help:"remove from both sides what is not text"`
	Extract    string              `json:"extract,omitempty" flag:"extract REGEX" is:"reading part" help:"keep only the first group of this pattern in each prediction"`
	Guard      string              `json:"guard,omitempty" flag:"guard SWITCH" is:"reading part" choices:"on off" help:"with off, score the text whatever it looks like"`
	Parts      string              `json:"parts,omitempty" flag:"parts FIELD" is:"reading" help:"divide one file into parts by the values of a field, such as a language"`
	Averages   map[string][]string `json:"averages,omitempty" flag:"average NAME=GLOB" is:"scoring" help:"add a mean over the parts whose names match"`
	References []string            `json:"references,omitempty" is:"reading part" help:"the files of the folder that are references, in place of all that are named ref*"`

	Equivalents string `json:"equivalents,omitempty" flag:"equivalents FILE" is:"scoring file" help:"lines of words, separated by tabs, that error rates count as the same"`
	Keywords    string `json:"keywords,omitempty" flag:"keywords FILE" is:"reading part file" help:"the words that bwer counts and uwer leaves out"`
	UEM         string `json:"uem,omitempty" flag:"uem FILE" is:"reading part file" help:"the spans of each recording that are scored, in UEM format"`
	Fields      string `json:"fields,omitempty" flag:"fields FILE" is:"reading part file" help:"a table of more fields for the references; NAME,NAME=FILE names the columns of one with no header"`

	MaxSubmissions Limit  `json:"max_submissions,omitempty" is:"rule" help:"the most files that a team may submit, or unlimited; the default is 20"`
	MaxPerDay      Limit  `json:"max_per_day,omitempty" is:"rule" help:"the most files that a team may submit in any 24 hours"`
	Opens          string `json:"opens,omitempty" is:"rule time" help:"when teams may begin to submit, with a time zone"`
	Closes         string `json:"closes,omitempty" is:"rule time" help:"when submissions end, with a time zone"`
	Blind          bool   `json:"blind,omitempty" is:"rule" help:"hide every score, rank and check from the teams"`
	Public         bool   `json:"public,omitempty" is:"rule" help:"let anyone read the leaderboard on the portal"`
}

// Trait is one word of a setting's "is" tag.
type Trait string

// Each setting is Reading, Scoring or Rule, and may have any of the other traits.
const (
	// Reading says how files become segments.
	Reading Trait = "reading"
	// Scoring says what is measured.
	Scoring Trait = "scoring"
	// Rule is a rule of the competition. It changes no score, so stamps, job names and results leave it out.
	Rule Trait = "rule"
	// OfPart may stand in a part's own benchmark.json.
	OfPart Trait = "part"
	// File names a side file of the benchmark.
	File Trait = "file"
	// Time is written as in RFC 3339.
	Time Trait = "time"
)

// Setting is one row of the table.
type Setting struct {
	// Key is its name in benchmark.json and in the API.
	Key string
	// Flag is the command's flag, without dashes, and Argument is what the help calls
	// its value. Both are empty for a setting that only benchmark.json has.
	Flag, Argument string
	// Choices lists the values that it takes. If it is empty, there is no such list.
	Choices []string
	Help    string

	traits []string
	field  int
}

// All returns the table.
var All = sync.OnceValue(func() (table []Setting) {
	for field := range reflect.TypeFor[Settings]().Fields() {
		tag := field.Tag.Get
		row := Setting{Choices: strings.Fields(tag("choices")), Help: tag("help"), traits: strings.Fields(tag("is")), field: field.Index[0]}
		row.Key, _, _ = strings.Cut(tag("json"), ",")
		row.Flag, row.Argument, _ = strings.Cut(tag("flag"), " ")
		table = append(table, row)
	}
	return table
})

// Lookup finds a setting by its key.
func Lookup(key string) (Setting, bool) {
	for _, row := range All() {
		if row.Key == key {
			return row, true
		}
	}
	return Setting{}, false
}

// Name is what a message calls the setting with this key, so that users of the
// command and of the bucket both understand it.
func Name(key string) string {
	if row, _ := Lookup(key); row.Flag != "" {
		return "--" + row.Flag + ` ("` + key + `" in benchmark.json)`
	}
	return `"` + key + `" in benchmark.json`
}

// Is reports whether the setting has a trait.
func (row Setting) Is(t Trait) bool { return slices.Contains(row.traits, string(t)) }

// In returns a pointer to the setting's field in s. It is a *string, a *[]string,
// a *map[string][]string, a *bool or a *[Limit].
func (row Setting) In(s *Settings) any { return row.value(s).Addr().Interface() }

// IsSet reports whether s gives the setting a value.
func (row Setting) IsSet(s Settings) bool {
	v := row.value(&s)
	return !v.IsZero() && (v.Kind() != reflect.Slice && v.Kind() != reflect.Map || v.Len() > 0)
}

func (row Setting) value(s *Settings) reflect.Value {
	return reflect.ValueOf(s).Elem().Field(row.field)
}

// Without returns the settings that lack a trait.
func (s Settings) Without(t Trait) Settings {
	for _, row := range All() {
		if row.Is(t) {
			row.value(&s).SetZero()
		}
	}
	return s
}

// Overlay lays the settings that are set in over on those of base.
func Overlay(base, over Settings) Settings {
	// The recipe and the metrics make one list, so either replaces both, and the choice of a primary among them.
	if over.Recipe != "" || len(over.Metrics) > 0 {
		base.Recipe, base.Metrics, base.Primary = "", nil, ""
	}
	// Averages are added, and replace only those of the same name.
	if len(base.Averages) > 0 {
		averages := maps.Clone(base.Averages)
		maps.Copy(averages, over.Averages)
		over.Averages = averages
	}
	for _, row := range All() {
		if row.IsSet(over) {
			row.value(&base).Set(row.value(&over))
		}
	}
	return base
}
