package render

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// segmentsPerPage is the length of one page of a list. Such a page is never halved, or
// some segments could not be reached.
const segmentsPerPage = 25

// subject is what a list or a segment's page is about: one system, or two that are compared.
type subject struct {
	header
	// Sides names the two systems. It is nil if there is one.
	Sides []side
	// parts has the views of each part, one for each system.
	parts [][]*analysis.View
}

func (s *Site) subject(kind string, systems []*eval.Evaluation, spec string) (subject, error) {
	r := systems[0].Result
	about := subject{header: s.header(kind, safeName(r.System), r.Identity)}
	if len(systems) == 2 {
		pairs, err := analysis.Pairs(systems[0], systems[1], spec)
		about.parts, about.Sides = viewsOf(pairs), []side{{Letter: "A", Name: about.Title}, {Letter: "B", Name: safeName(systems[1].Result.System)}}
		about.Title += " against " + about.Sides[1].Name
		return about, err
	}
	for _, part := range systems[0].Parts {
		if v := analysis.NewView(part, spec); v != nil {
			about.parts = append(about.parts, []*analysis.View{v})
		}
	}
	if about.parts == nil {
		return about, problem.Errorf(problem.NotFound, "%s has no scored segments; its report says why", r.System)
	}
	return about, nil
}

type listPage struct {
	subject
	Method method
	Form   Form
	// Pinned describes the conditions that the form does not show.
	Pinned   []Link
	Summary  string
	Pages    []Link
	Examples []example
	Leads    []leadExample
}

// List writes one page, counted from 1, of the segments that a query chooses. It takes
// one system, or two to compare.
func (s *Site) List(ctx context.Context, w io.Writer, systems []*eval.Evaluation, q analysis.Query, page int) error {
	about, err := s.subject("Segments", systems, q.Metric)
	if err != nil {
		return err
	}
	list, err := analysis.Select(ctx, about.parts, q)
	if err != nil {
		return err
	}
	v := about.parts[0][0]
	p := listPage{subject: about, Method: methodOf(v), Form: about.form(q), Pinned: s.pinned(q)}
	pages := max(1, (len(list.Places)+segmentsPerPage-1)/segmentsPerPage)
	page = min(max(page, 1), pages)
	from, to := (page-1)*segmentsPerPage, min(page*segmentsPerPage, len(list.Places))
	if p.Summary, p.Pages = plural(len(list.Places), "segment")+".", s.pageLinks(q, page, pages); pages > 1 {
		p.Summary += fmt.Sprintf(" This page has %s to %s.", number(from+1), number(to))
	}
	if list.Unsearched > 0 {
		p.Summary += fmt.Sprintf(" There was no time to search another %s. Choose a part or a group to search fewer.", number(list.Unsearched))
	}
	quotes := quoter{site: s, left: analysis.Effort}
	for _, place := range list.Places[from:to] {
		if views := about.parts[place.Part]; len(views) == 2 {
			p.Leads = append(p.Leads, quotes.lead(analysis.Pair(views), place.Index))
		} else {
			p.Examples = append(p.Examples, quotes.example(views[0], place.Index))
		}
	}
	return writeUnbounded(w, "list.html", p)
}

// form has no menu that would offer nothing.
func (about subject) form(q analysis.Query) Form {
	v := about.parts[0][0]
	order := menu("Order", "sort", q.Sort, Choice{"By cost to the score", ""}, Choice{"Worst score first", "score"}, Choice{"By row", "row"})
	metric, winner := menu("Metric", "metric", v.Spec), menu("Better", "winner", q.Winner)
	part, group := menu("Part", "part", q.Part, Choice{"All", ""}), menu("Group", "group", q.Group, Choice{"All", ""})
	check := menu("Check", "check", q.Check, Choice{"Any", ""})
	if about.Sides != nil {
		order.Choices[0].Label, order.Choices[1].Label = "By gain", "Widest margin first"
		winner.Choices = []Choice{{"Either", ""}, {"A", "A"}, {"B", "B"}, {"Neither", "tie"}}
	}
	for _, c := range v.Part.Columns {
		metric.Choices = append(metric.Choices, Choice{c.Spec, c.Spec})
	}
	for _, c := range analysis.Checks {
		check.Choices = append(check.Choices, Choice{c.Words, c.Key})
	}
	groups := map[string]bool{q.Group: true}
	for _, views := range about.parts {
		p := views[0].Part
		if p.Name != "" {
			part.Choices = append(part.Choices, Choice{p.Name, p.Name})
		}
		for field, values := range p.Groups {
			for _, value := range largestGroups(values, maxGroups) {
				groups[field+"="+value] = true
			}
		}
	}
	delete(groups, "")
	for _, value := range slices.SortedFunc(maps.Keys(groups), naturalOrder) {
		group.Choices = append(group.Choices, Choice{strings.Replace(value, "=", ": ", 1), value})
	}
	fields := slices.DeleteFunc([]Field{order, metric, winner, part, group, check}, func(f Field) bool { return len(f.Choices) < 2 })
	fields = append(fields, Field{Type: "search", Label: "Word", Name: "word", Values: []string{q.Word}})
	if v.Part.Corpus.IDs != nil {
		fields = append(fields, Field{Type: "search", Label: "Id", Name: "id", Values: []string{q.ID}})
	}
	hidden := analysis.Query{Band: q.Band, Was: q.Was, Became: q.Became, Step: q.Step, Keyword: q.Keyword}.Values()
	maps.Copy(hidden, about.Site.Keep)
	for _, name := range slices.Sorted(maps.Keys(hidden)) {
		fields = append(fields, Field{Type: "hidden", Name: name, Values: hidden[name]})
	}
	return Form{Action: about.Site.Segments, Fields: fields, Button: "Show"}
}

// pinned links each condition that came from a count in a report to the list without it.
func (s *Site) pinned(q analysis.Query) (links []Link) {
	if without := q; q.Band != "" {
		without.Band = ""
		links = append(links, Link{"score " + q.Band, s.listURL(without)})
	}
	if without := q; q.Keyword != "" {
		without.Keyword = ""
		links = append(links, Link{"the missed keyword " + q.Keyword, s.listURL(without)})
	}
	if without := q; q.Was+q.Became != "" {
		without.Was, without.Became, without.Step = "", "", ""
		word := func(w string) string { return leftToRight(cmp.Or(standAlone(w), "nothing")) }
		name := word(q.Was) + " → " + word(q.Became)
		if q.Step != "" {
			name += ", forgiven by " + q.Step
		}
		links = append(links, Link{name, s.listURL(without)})
	}
	return links
}

// pageLinks leads to the first and the last page, and to those near this one.
func (s *Site) pageLinks(q analysis.Query, page, pages int) (links []Link) {
	link := func(name string, to int) {
		values := q.Values()
		values.Set("page", strconv.Itoa(to))
		if links = append(links, Link{Name: name}); to != page {
			links[len(links)-1].URL = s.url("", values)
		}
	}
	if page > 1 {
		link("Previous", page-1)
	}
	for n := 1; n <= pages && pages > 1; n++ {
		switch distance := max(n-page, page-n); {
		case n == 1 || n == pages || distance <= 2:
			link(number(n), n)
		case distance == 3:
			link("…", page)
		}
	}
	if page < pages {
		link("Next", page+1)
	}
	return links
}
