package metrics

import (
	"cmp"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/numbers"
	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// unit is what a metric counts in.
type unit uint8

const (
	tokens     unit = iota + 1
	codePoints      // including the spaces between words
	graphemes       // including the spaces between words
	letters         // the code points of the tokens, so no spaces
	chrfWords       // the tokens, with one punctuation mark split off; see splitMark
	// differingWords is the tokens, less some that the prediction and its only reference
	// both start or end with. Those are hits in any alignment with the fewest edits.
	differingWords
)

// textRules say how a metric reads a text: the edits that prepare it, in order,
// and then how it is cut into units.
type textRules struct {
	steps    []textStep
	tok      string // names the tokeniser and, if that matters, its language
	tokenize text.Tokenizer
	unit     unit

	// mergesCompounds is compounds=merge, which acts in the alignment.
	mergesCompounds bool
	// equivalents is also the last of the steps. It is nil if there are none.
	equivalents *text.Phrases
	// numberWord undoes numbers=digits for a small number, or returns "". It is nil
	// without that option.
	numberWord func(digits string) string
}

// textStep is one edit of a text. Steps with the same name do the same, so metrics
// whose rules start with the same steps share that work.
type textStep struct {
	name  string
	apply func(string) string
	// mend, if not nil, corrects a text that apply has changed, given the raw text.
	mend func(raw, edited string) string
	// byWord is true if the step edits each word as it would alone, except where two
	// words for which links is true stand side by side.
	byWord bool
	links  func(word string) bool
}

// edit applies the step to s, which the earlier steps made of raw.
func (step *textStep) edit(raw, s string) string {
	edited := step.apply(s)
	if step.mend != nil && edited != s {
		return step.mend(raw, edited)
	}
	return edited
}

func (r *textRules) add(name string, apply func(string) string) *textStep {
	r.steps = append(r.steps, textStep{name: name, apply: apply})
	return &r.steps[len(r.steps)-1]
}

// textRules makes the rules that a metric's options ask for, and resolves
// tok=auto. A metric need not have all the options.
func (s *settings) textRules(u unit) (textRules, error) {
	r := textRules{unit: u, mergesCompounds: s.values["compounds"] == "merge"}
	switch s.values["tags"] {
	case "drop":
		r.add("tags", text.DropTags)
	case "all":
		r.add("all tags", text.DropAllTags)
	}
	norm := cmp.Or(s.values["norm"], "none")
	normalize, err := text.NewNormalizer(norm, s.language)
	if err != nil {
		return r, err
	}
	r.add(s.nameWithLanguage(norm, text.NormUsesLanguage(norm, s.language)), normalize).byWord = norm == "clean"
	if s.values["case"] == "lower" {
		r.add("lower", text.Lower)
	}
	if err := s.addLenientSteps(&r); err != nil {
		return r, err
	}
	tok := text.ResolveTok(cmp.Or(s.values["tok"], "none"), s.language)
	s.values["tok"], r.tok = tok, s.nameWithLanguage(tok, tok == "indic")
	r.tokenize, err = text.NewTokenizer(tok, s.language)
	return r, err
}

// nameWithLanguage adds the language, if it matters, to a step's name and to the signature.
func (s *settings) nameWithLanguage(name string, matters bool) string {
	if !matters {
		return name
	}
	s.usesLanguage = true
	return name + ":" + s.language.String()
}

// addLenientSteps adds the steps that follow the normaliser in an error rate.
func (s *settings) addLenientSteps(r *textRules) error {
	fold := func(s string) string { return s }
	if s.values["spelling"] == "fold" {
		if folder := text.NewSpellingFolder(s.language); folder != nil {
			fold = folder
		}
		r.add(s.nameWithLanguage("spelling", true), fold).byWord = true
	}
	if s.values["numbers"] == "digits" {
		reader := numbers.For(s.language)
		if reader == nil {
			return badSettings("numbers=digits cannot read the number words of the language %s; give one of the languages %s, in its usual script, or leave the option out",
				cmp.Or(s.language.String(), noLanguage), strings.Join(numbers.Languages(), ", "))
		}
		step := r.add(s.nameWithLanguage("numbers", true), reader.ToDigits)
		step.byWord, step.links = true, reader.IsPart
		r.keepSentencesApart(s)
		r.numberWord = func(digits string) string { return fold(reader.Word(digits)) }
	}
	if s.equivalents != nil {
		// The phrases go through the earlier steps too, so those are part of the name.
		name := s.equivalents.digest
		for _, step := range r.steps {
			name += " " + step.name
		}
		r.equivalents = text.NewPhrases(s.equivalents.lines, r.prepare)
		r.add(name, r.equivalents.Replace)
	}
	return nil
}

// Tokens returns the words of a text after the metric has normalised and tokenised
// it, to show what is compared. A metric that needs a model only cuts at white space.
func (m *Metric) Tokens(s string) []string {
	if m.rules.tokenize == nil {
		return text.Fields(nil, s)
	}
	return m.rules.tokenize(nil, m.rules.prepare(s))
}

// prepare applies every step to a text.
func (r *textRules) prepare(raw string) string {
	s := raw
	for i := range r.steps {
		s = r.steps[i].edit(raw, s)
	}
	return s
}

// stage holds a segment's texts after some steps: the prediction, then each
// reference. The stages of a worker form a tree, whose root holds the raw texts.
type stage struct {
	step    string
	texts   []string
	changed bool // whether the step changed any text
	turn    int  // when texts was last filled
	next    []*stage
	pairs   []*cached[pair]
	words   wordStage // the texts, cut into words
}

// known returns the stage that follows a step, or nil if no metric has taken that step.
func (s *stage) known(step *textStep) *stage {
	for _, next := range s.next {
		if next.step == step.name {
			return next
		}
	}
	return nil
}

// after returns the stage that follows a step. If the step changes nothing in this
// segment, that is s itself, so metrics that differ only in that step share the
// rest of their work.
func (s *stage) after(step *textStep, raw []string) *stage {
	next := s.known(step)
	if next == nil {
		next = &stage{step: step.name}
		s.next = append(s.next, next)
	}
	if next.turn != s.turn {
		next.texts, next.changed, next.turn = next.texts[:0], false, s.turn
		for i, before := range s.texts {
			edited := step.edit(raw[i], before)
			next.texts, next.changed = append(next.texts, edited), next.changed || edited != before
		}
	}
	if !next.changed {
		return s
	}
	return next
}
