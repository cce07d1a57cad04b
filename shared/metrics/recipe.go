package metrics

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/numbers"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/task"
)

// RecipeInfo describes a recipe: a named list of specs for each task that it covers.
type RecipeInfo struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Specs holds the list for each task.
	Specs map[string][]string `json:"specs"`
	// English holds the lists that differ when the references are in English.
	English map[string][]string `json:"english,omitempty"`
}

func recipes() []RecipeInfo {
	type byTask = map[string][]string
	with := func(base []string, more ...string) []string { return slices.Concat(base, more) }
	asr := []string{"wer", "cer", "wer:norm=clean", "cer:norm=clean"}
	ocr := []string{"cer", "wer", "cer:unit=grapheme"}
	translation := []string{"bleu", "chrf", "chrf++", "gleu", "ribes", "meteor"}
	transliteration := []string{"top1", "cer", "top5", "mrr"}
	ulca := func(tok string) []string {
		return []string{"bleu:tok=" + tok, "gleu:tok=" + tok, "ribes:tok=" + tok + ":variant=legacy", "chrf:case=lower", "meteor", "bertscore"}
	}
	return []RecipeInfo{{
		Name:    "default",
		Summary: "The usual metrics of each task",
		Specs:   byTask{task.ASR: asr, task.OCR: ocr, task.Translation: translation, task.Transliteration: transliteration},
	}, {
		Name:    "full",
		Summary: "The default and the less usual or slower metrics",
		Specs: byTask{
			task.ASR:             with(asr, "mer", "wil"),
			task.OCR:             with(ocr, "cer:norm=clean"),
			task.Translation:     with(translation, "bertscore", "ter", "rougel"),
			task.Transliteration: with(transliteration, "top10", "fscore", "map"),
		},
	}, {
		Name:    lenient,
		Summary: "WER, then with one more kind of difference forgiven at each step, if the language has rules for it",
		Specs:   byTask{task.ASR: lenientSpecs(true, true), task.OCR: lenientSpecs(true, true)},
	}, {
		Name:    conversation,
		Summary: "Who said what, and when, as far as the files say",
		Specs:   byTask{task.ASR: {cleanCPWER, "tcpwer:norm=clean", "wder:norm=clean", "der", "jer", "wer:norm=clean"}},
	}, {
		Name:    wholePages,
		Summary: "Whole pages: a score that one looping page cannot decide, reading order, and any tables",
		Specs:   byTask{task.OCR: {"ned:norm=nfc", "cer", "wer", "bow", "teds"}},
	}, {
		Name:    "ulca",
		Summary: "As ULCA's leaderboards were scored",
		Specs: byTask{
			task.ASR:             {"wer", "cer:norm=space"},
			task.OCR:             {"wer", "cer:norm=space"},
			task.Translation:     ulca("indic"),
			task.Transliteration: {"cer:norm=space", "top1"},
		},
		English: byTask{task.Translation: ulca("moses")},
	}, {
		Name:    "indictrans2",
		Summary: "As IndicTrans2 is scored",
		Specs:   byTask{task.Translation: {"bleu:tok=indic", "chrf:tok=indic", "chrf++:tok=indic"}},
		English: byTask{task.Translation: {"bleu", "chrf", "chrf++"}},
	}, {
		Name:    "vistaar",
		Summary: "As the Vistaar benchmarks are scored",
		Specs:   byTask{task.ASR: {"wer:norm=vistaar", "cer:norm=vistaar"}},
	}, {
		Name:    "news",
		Summary: "As the NEWS shared task is scored",
		Specs:   byTask{task.Transliteration: {"top1", "fscore", "mrr", "map"}},
	}}
}

const (
	lenient      = "lenient"
	conversation = "conversation"
	wholePages   = "document"
	cleanCPWER   = "cpwer:norm=clean"
)

// lenientSpecs adds the options of wer one at a time.
func lenientSpecs(spelling, numberWords bool) []string {
	specs := []string{"wer"}
	add := func(option string, available bool) {
		if available {
			specs = append(specs, specs[len(specs)-1]+":"+option)
		}
	}
	add("norm=clean", true)
	add("tags=drop", true)
	add("spelling=fold", spelling)
	add("numbers=digits", numberWords)
	add("compounds=merge", true)
	return specs
}

// Recipe returns the specs that a recipe, such as "default" or "ulca", gives a
// task: "asr", "ocr", "translation" or "transliteration". The first spec is the
// one to rank by. The language is that of the references, and may be empty.
func Recipe(name, taskName, language string) ([]string, error) {
	if err := task.Check(taskName); err != nil {
		return nil, err
	}
	l, err := text.ParseLanguage(language)
	if err != nil {
		return nil, err
	}
	var valid []string
	for _, r := range recipes() {
		specs := r.Specs[taskName]
		if english := r.English[taskName]; english != nil && l.Base() == "en" {
			specs = english
		}
		if specs == nil {
			continue
		}
		if r.Name == name && name == lenient {
			return lenientSpecs(text.NewSpellingFolder(l) != nil, numbers.Supports(l)), nil
		}
		if r.Name == name {
			return specs, nil
		}
		valid = append(valid, r.Name)
	}
	return nil, badSettings("%q is not a recipe for %s; use one of %s", name, taskName, strings.Join(valid, ", "))
}

// RecipeFor is [Recipe] for the segments of some systems, which have the same references.
// The recipes "conversation" and "document" leave out the metrics that need what a file
// lacks. The default for speech gains the metrics that speakers and keywords allow.
func RecipeFor(name, taskName, language string, systems ...[]Segment) ([]string, error) {
	specs, err := Recipe(name, taskName, language)
	speech := taskName == task.ASR && (name == "default" || name == conversation)
	if err != nil || len(systems) == 0 || !speech && name != wholePages {
		return specs, err
	}
	c := survey(systems[0])
	for _, segments := range systems[1:] {
		other := survey(segments)
		c.predictionsLack, c.bothHaveSpeakers = c.predictionsLack|other.predictionsLack, c.bothHaveSpeakers && other.bothHaveSpeakers
	}
	if name != "default" {
		specs = c.allowed(specs)
	} else if c.bothHaveSpeakers && c.references == 1 {
		specs = append(specs, cleanCPWER)
	}
	if speech && c.referencesLack&(needsWords|needsKeywords) == 0 {
		specs = append(specs, "bwer:norm=clean", "uwer:norm=clean")
	}
	if name == conversation && isUnspaced(systems[0]) { // the first must have a score
		specs = slices.Insert(specs, 0, "cer:norm=clean")
	}
	return specs, nil
}

// allowed leaves out the specs that need what a file lacks. The first ranks, and so must
// not depend on the predictions: it stays, and [Metric.For] then says what is lacking.
// Only references with no words at all give its place to another.
func (c contents) allowed(specs []string) []string {
	without := func(specs []string, lacking needs) []string {
		return slices.DeleteFunc(specs, func(spec string) bool { return needsOf(spec)&lacking != 0 })
	}
	specs = without(specs, c.referencesLack&needsWords)
	return append(specs[:1], without(specs[1:], c.referencesLack|c.predictionsLack)...)
}
