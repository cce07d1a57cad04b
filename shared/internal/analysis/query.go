package analysis

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/metrics"
)

// Query chooses segments and their order. An empty field chooses all.
type Query struct {
	// Metric is the spec that scores and aligns the segments, as for [NewView].
	Metric string
	// Sort is "cost", "score" or "row". The default is by cost.
	Sort string
	Part string
	// Check is the key of one of [Checks].
	Check string
	// Group is a field and its value, as in gender=female.
	Group string
	// Word is a word, or several, that some text of the segment has.
	Word string
	// ID is any piece of an id.
	ID string
	// Band is one of [View.Bands].
	Band string
	// Was and Became are the two sides of an edit. With Step, which is the option of a
	// [Step], they are a difference that it forgave.
	Was, Became, Step string
	// Keyword is one that the metric, which must be bwer, counts as missed.
	Keyword string
	// Winner is for two systems. It is "A", "B" or "tie".
	Winner string
}

func (q *Query) fields() map[string]*string {
	return map[string]*string{
		"metric": &q.Metric, "sort": &q.Sort, "part": &q.Part, "check": &q.Check, "group": &q.Group, "word": &q.Word, "id": &q.ID,
		"band": &q.Band, "was": &q.Was, "became": &q.Became, "step": &q.Step, "keyword": &q.Keyword, "winner": &q.Winner,
	}
}

// ParseQuery reads the parameters of a URL.
func ParseQuery(values url.Values) (q Query) {
	for name, field := range q.fields() {
		*field = values.Get(name)
	}
	return q
}

// Values returns the parameters that [ParseQuery] reads.
func (q Query) Values() url.Values {
	values := url.Values{}
	for name, field := range q.fields() {
		if *field != "" {
			values.Set(name, *field)
		}
	}
	return values
}

// Check is one of the counts of package checks.
type Check struct {
	// Key is its name in JSON, and Words describe the predictions that it counts.
	Key, Words string
	Count      func(checks.Counts) int
}

// Checks lists the checks.
var Checks = []Check{
	{"empty", "empty", func(c checks.Counts) int { return c.Empty }},
	{"other_script", "in another script", func(c checks.Counts) int { return c.OtherScript }},
	{"copies_source", "copied from the source", func(c checks.Counts) int { return c.CopiesSource }},
	{"overlong", "overlong", func(c checks.Counts) int { return c.Overlong }},
}

// Fails reports whether a check counts segment i.
func (v *View) Fails(c Check, i int) bool { return c.Count(checks.Of(v.Part.Corpus, i)) > 0 }

// Place is a segment in a list.
type Place struct {
	// Part is the index of the segment's part, and Index its place in that part. Both count from 0.
	Part, Index int

	cost, score float64 // the higher, the earlier in the list
	length      int
}

// place takes a segment's cost to be how much better the corpus score would be
// without it. So a long bad sentence comes before a wrong fragment of one word.
func (v *View) place(i int) Place {
	p := Place{Index: i, cost: math.Inf(-1), length: len(first(v.Segments[i].References))}
	if !v.Perfect(i) {
		p.cost, p.score = v.gain(i, nil), v.shortfall(i)
	}
	return p
}

func byRow(a, b Place) int { return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Index, b.Index)) }

func byCost(a, b Place) int {
	return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(b.score, a.score), cmp.Compare(b.length, a.length), byRow(a, b))
}

func byScore(a, b Place) int { return cmp.Or(cmp.Compare(b.score, a.score), byCost(a, b)) }

// List holds the segments that a query chose.
type List struct {
	Places []Place
	// Unsearched counts the segments that there was no time to search for an edit or a keyword.
	Unsearched int
}

// Select lists the segments that a query chooses. Each part has the view of one
// system, or those of two. With two, a segment is chosen if either has what the query
// asks for. Its cost is then the [Lead.Gain], and its score the gap between the two.
func Select(ctx context.Context, parts [][]*View, q Query) (List, error) {
	s := search{Query: q, left: 10 * Effort, words: searchWords(q.Word)}
	for n, views := range parts {
		if q.Part != "" && q.Part != views[0].Part.Name {
			continue
		}
		for i := range views[0].Segments {
			if err := ctx.Err(); err != nil {
				return List{}, err
			}
			if !slices.ContainsFunc(views, func(v *View) bool { return s.finds(v, i) }) {
				continue
			}
			place := views[0].place(i)
			if len(views) == 2 {
				lead := Pair(views).Lead(i)
				if place = lead.Place; q.Winner != "" && q.Winner != lead.winnerName() {
					continue
				}
			}
			place.Part = n
			s.Places = append(s.Places, place)
		}
	}
	order, known := map[string]func(a, b Place) int{"row": byRow, "score": byScore}[q.Sort]
	if !known {
		order = byCost
	}
	slices.SortFunc(s.Places, order)
	return s.List, nil
}

// search is one call of [Select].
type search struct {
	Query
	List
	left  Budget
	words string
}

// finds tries the cheap conditions first.
func (s *search) finds(v *View, i int) bool {
	c := v.Part.Corpus
	switch {
	case s.ID != "" && (c.IDs == nil || !strings.Contains(folded(c.IDs[i]), folded(strings.TrimSpace(s.ID)))),
		s.Group != "" && !inGroup(c.Fields, i, s.Group),
		s.Band != "" && v.Band(i) != s.Band,
		s.Check != "" && !slices.ContainsFunc(Checks, func(c Check) bool { return c.Key == s.Check && v.Fails(c, i) }),
		s.Word != "" && !v.hasWords(i, s.words):
		return false
	}
	if s.Keyword+s.Was+s.Became == "" {
		return true
	}
	if s.Step == "" && v.Perfect(i) {
		return false
	}
	if !s.left.spend(v.cost(v.Segments[i])) {
		s.Unsearched++
		return false
	}
	missed := func(use metrics.KeywordUse) bool { return use.Word == s.Keyword && use.Missed > 0 }
	return (s.Keyword == "" || slices.ContainsFunc(v.Metric.Keywords(v.Segments[i]), missed)) && (s.Was+s.Became == "" || s.hasEdit(v, i))
}

func inGroup(fields map[string][]string, i int, group string) bool {
	for field, values := range fields {
		if value, ok := strings.CutPrefix(group, field+"="); ok && values[i] == value {
			return true
		}
	}
	return false
}

func folded(s string) string { return strings.ToLower(Ink(s)) }

// searchWords puts a space on each side of each word, so that only whole words match.
func searchWords(s string) string {
	return " " + strings.Join(withoutSpaces(splitWords(folded(s))), " ") + " "
}

// hasWords searches the texts as they were written, and as the metric compared them.
func (v *View) hasWords(i int, words string) bool {
	s := v.Segments[i]
	texts := slices.Concat(s.References, s.Predictions)
	if sources := v.Part.Corpus.Sources; sources != nil {
		texts = append(texts, sources[i])
	}
	firstWord, _, _ := strings.Cut(words[1:], " ")
	has := func(t string) bool {
		return strings.Contains(folded(t), firstWord) && strings.Contains(searchWords(t), words)
	}
	return slices.ContainsFunc(texts, func(t string) bool { return has(t) || v.Counted && has(v.compared(t)) })
}

func (s *search) hasEdit(v *View, i int) bool {
	segment := v.Segments[i]
	if s.Step != "" {
		return slices.ContainsFunc(v.steps(), func(step columnStep) bool {
			return step.option == s.Step && step.changes(i) && slices.Contains(step.forgiven(segment), metrics.Difference{Reference: s.Was, Prediction: s.Became})
		})
	}
	for e := range v.errorsIn(segment) {
		if e.Reference == s.Was && e.Prediction == s.Became {
			return true
		}
	}
	return false
}
