// Package strip removes what a model or a toolkit left around the text: its
// reasoning, control tokens, times and the like. Package guard refuses those, and
// names the cure from here. Nothing is removed unless a setting asks for it.
package strip

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// The values of the setting strip.
const (
	Reasoning  = "reasoning"
	Tokens     = "tokens"
	Fences     = "fences"
	Timestamps = "timestamps"
	Speakers   = "speakers"
	Subwords   = "subwords"
	Markdown   = "markdown"
)

// Names lists the cures in the order in which they are applied, from the outside of a text inwards.
func Names() []string {
	return []string{Reasoning, Tokens, Fences, Subwords, Timestamps, Speakers, Markdown}
}

// Text applies one cure other than [Markdown]. It returns s itself if s does not need it.
func Text(cure, s string) string {
	switch cure {
	case Reasoning:
		return dropReasoning(s)
	case Tokens:
		return dropTokens(s)
	case Fences:
		s, _ = document.Unfence(s)
	case Subwords:
		return joinSubwords(s)
	case Timestamps:
		return dropTimestamps(s)
	case Speakers:
		return dropSpeakers(s)
	}
	return s
}

// Rules holds the settings strip and extract. It is safe for concurrent use.
type Rules struct {
	cures   []string
	extract *regexp.Regexp
}

// New checks the two settings. Either may be empty.
func New(names []string, extract string) (*Rules, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, problem.Errorf(problem.BadSettings, "%s takes only %s", settings.Name("strip"), strings.Join(Names(), ", "))
		}
	}
	r := &Rules{cures: slices.DeleteFunc(Names(), func(name string) bool { return !slices.Contains(names, name) })}
	if extract != "" {
		var err error
		if r.extract, err = regexp.Compile(extract); err != nil || r.extract.NumSubexp() == 0 {
			return nil, problem.Errorf(problem.BadSettings, "%s must be a regular expression with a group, such as Answer: (.*)", settings.Name("extract"))
		}
	}
	return r, nil
}

// Changes says what [Rules.Apply] did.
type Changes struct {
	// Stripped and Extracted count the rows that each setting changed, on either side.
	Stripped, Extracted int
	// Unmatched lists the rows whose prediction did not match extract. They are left with none.
	Unmatched []int
}

// Apply replaces each segment with its cured form. It never writes through a
// segment's slices and pointers, which other systems may share.
func (r *Rules) Apply(segments []metrics.Segment) (c Changes, err error) {
	if len(r.cures) == 0 && r.extract == nil {
		return c, nil
	}
	// Reasoning may hold a draft of the answer, so it goes before the answer is looked for.
	first := 0
	if slices.Contains(r.cures, Reasoning) {
		first = 1
	}
	budget := int64(mostWork)
	for row := range segments {
		e := editor{Segment: &segments[row], budget: &budget}
		e.cure(r.cures[:first])
		if r.extract != nil && len(e.Predictions) > 0 {
			if e.Conversation != nil && e.Conversation.Prediction != nil {
				return c, problem.Errorf(problem.BadSettings, "%s cannot be used on predictions that have speakers or times; leave it out", settings.Name("extract"))
			}
			before := e.Predictions
			if e.Predictions = r.answers(before); e.Predictions == nil {
				c.Unmatched = append(c.Unmatched, row)
			} else if !slices.Equal(e.Predictions, before) {
				c.Extracted++
			}
		}
		if e.cure(r.cures[first:]); e.err != nil {
			return c, problem.Errorf(problem.TooLarge, "row %d: %s", row+1, e.err)
		}
		if e.changed {
			c.Stripped++
		}
	}
	return c, nil
}

// answers returns the first group of each candidate, or nil if the best does not match.
// A later one that does not match is left empty, so that the others keep their ranks.
func (r *Rules) answers(candidates []string) []string {
	answers := make([]string, len(candidates))
	for i, candidate := range candidates {
		if groups := r.extract.FindStringSubmatch(candidate); groups != nil {
			answers[i] = strings.TrimSpace(groups[1])
		} else if i == 0 {
			return nil
		}
	}
	return answers
}

// editor cures one segment.
type editor struct {
	*metrics.Segment
	changed bool
	err     error
	// budget is the work that the rows which are left may take.
	budget *int64
}

// mostWork is in bytes of plain text, and equals the limit on a file's size.
const mostWork = 512 << 20

func (e *editor) spend(work int64) bool {
	if *e.budget -= work; *e.budget < 0 {
		e.err = problem.Errorf(problem.TooLarge, "the texts hold too many marks for %s; split the files", settings.Name("strip"))
	}
	return *e.budget >= 0
}

func (e *editor) cure(cures []string) {
	for _, cure := range cures {
		if cure == Markdown {
			e.readPages()
			e.editSpeech(func(s string) string { return e.page(s).Text })
			continue
		}
		edit := func(s string) string {
			if !e.spend(searchCost(cure, s)) {
				return s
			}
			return Text(cure, s)
		}
		e.References, e.Predictions = e.edited(e.References, edit), e.edited(e.Predictions, edit)
		e.editSpeech(edit)
	}
}

// edited returns the edited texts, in a new slice if any changed.
func (e *editor) edited(texts []string, edit func(string) string) []string {
	shared := true
	for i, before := range texts {
		if after := edit(before); after != before {
			if shared {
				texts, shared = slices.Clone(texts), false
			}
			texts[i], e.changed = after, true
		}
	}
	return texts
}

// editSpeech edits the other places that hold a segment's words: its lattice and its turns.
func (e *editor) editSpeech(edit func(string) string) {
	e.Lattice = slices.Clone(e.Lattice)
	for i, spellings := range e.Lattice {
		e.Lattice[i] = e.edited(spellings, edit)
	}
	if e.Conversation == nil {
		return
	}
	c := *e.Conversation
	c.Reference, c.Prediction, e.Conversation = slices.Clone(c.Reference), slices.Clone(c.Prediction), &c
	for _, turns := range [][]metrics.Turn{c.Reference, c.Prediction} {
		for i := range turns {
			turns[i].Text = edit(turns[i].Text)
		}
	}
}

// readPages reads both sides as Markdown. A side that has no tables yet gets those of its first text.
func (e *editor) readPages() {
	var tables metrics.Tables
	if e.Tables != nil {
		tables = *e.Tables
	}
	read := func(texts []string, tables *[]document.Table) []string {
		texts = slices.Clone(texts)
		for i, text := range texts {
			page := e.page(text)
			if i == 0 && len(*tables) == 0 {
				*tables = page.Tables
			}
			texts[i], e.changed = page.Text, e.changed || page.Text != JoinLines(text)
		}
		return texts
	}
	e.References, e.Predictions = read(e.References, &tables.Reference), read(e.Predictions, &tables.Prediction)
	if len(tables.Reference)+len(tables.Prediction) > 0 {
		e.Tables = &tables
	}
}

func (e *editor) page(text string) document.Page {
	if !e.spend(document.Cost(text)) {
		return document.Page{}
	}
	page, err := document.Markdown(text)
	if err != nil {
		e.err = err
	}
	page.Text = JoinLines(page.Text)
	return page
}

// JoinLines makes one line of a page: it trims the lines, and joins them with one space.
func JoinLines(page string) string {
	if !strings.ContainsAny(page, "\n\r\f") {
		return strings.TrimSpace(page)
	}
	var joined strings.Builder
	joined.Grow(len(page))
	for line := range strings.FieldsFuncSeq(page, func(r rune) bool { return r == '\n' || r == '\r' || r == '\f' }) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if joined.Len() > 0 {
			joined.WriteByte(' ')
		}
		joined.WriteString(line)
	}
	return joined.String()
}
