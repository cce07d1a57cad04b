package site_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

const (
	manyReport     = "/benchmarks/asr/many/reports/poor.jsonl"
	manyComparison = "/benchmarks/asr/many/compare?baseline=good.jsonl&system=poor.jsonl"
)

// putMany stores a Hindi benchmark of 60 short segments and a call of 1,500 words. No
// segment has the same edit twice. One system is perfect.
func (s server) putMany() {
	var references, good, poor strings.Builder
	add := func(id, gender, reference, prediction string) {
		fmt.Fprintf(&references, `{"id": %q, "text": %q, "gender": %q}`+"\n", id, reference, gender)
		fmt.Fprintf(&good, `{"id": %q, "text": %q}`+"\n", id, reference)
		fmt.Fprintf(&poor, `{"id": %q, "text": %q}`+"\n", id, prediction)
	}
	for i := range 60 {
		reference := fmt.Sprintf("वे कमरा%d में गये, फिर बारिश हुई", i)
		prediction := [...]string{reference, strings.Replace(reference, "बारिश", "बरिश", 1), strings.Replace(reference, "गये,", "गए", 1) + " जी"}[i%3]
		switch {
		case i%20 == 7:
			prediction = fmt.Sprint("room", i)
		case i == 59:
			prediction = ""
		}
		add(fmt.Sprint("u", i), [...]string{"female", "male"}[i%2], reference, prediction)
	}
	var said, heard []string
	for i := range 1500 {
		said, heard = append(said, fmt.Sprint("कल", i)), append(heard, fmt.Sprint("कुल", i))
	}
	add("call", "male", strings.Join(said, " "), strings.Join(heard, " "))
	s.put("references/asr/many/benchmark.json", `{"language": "hi", "recipe": "lenient", "metrics": ["cer"], "by": ["gender"]}`, "references/asr/many/ref.jsonl", references.String(),
		"predictions/asr/many/good.jsonl", good.String(), "predictions/asr/many/poor.jsonl", poor.String())
}

var rowAnchor = regexp.MustCompile(`<article id="row-(\d+)"`)

// rows follows a list through its pages.
func (s server) rows(path string) (rows []int) {
	next := regexp.MustCompile(`href="([^"]+)"><bdi dir="ltr">Next<`)
	for {
		page := s.get(path).body
		for _, match := range rowAnchor.FindAllStringSubmatch(page, -1) {
			rows = append(rows, must(strconv.Atoi(match[1])))
		}
		link := next.FindStringSubmatch(page)
		if link == nil {
			return rows
		}
		path = html.UnescapeString(link[1])
	}
}

func TestListsReachEverySegment(t *testing.T) {
	s := serve(t)
	s.putMany()
	for _, list := range []string{manyReport + "/segments?", strings.Replace(manyComparison, "?", "/segments?", 1) + "&"} {
		for query, want := range map[string]string{
			"sort=row":                       "61 [1 2 3]",
			"sort=cost":                      "61 [61 28 48]",
			"sort=score&group=gender%3Dmale": "31 [61 28 48]",
			"sort=row&check=other_script":    "3 [8 28 48]",
			"sort=row&word=बरिश":             "19 [2 5 11]",
			"sort=row&word=कमरा1":            "1 [2]",
			"sort=row&id=U5":                 "11 [6 51 52]",
			"word=nothing":                   "0 []",
		} {
			rows := s.rows(list + query)
			if got := fmt.Sprint(len(rows), rows[:min(3, len(rows))]); got != want || len(slices.Compact(slices.Sorted(slices.Values(rows)))) != len(rows) {
				t.Errorf("%s%s: got %s, want %s, each row once", list, query, got, want)
			}
		}
	}
	for _, path := range []string{manyReport + "/segments/61", strings.Replace(manyComparison, "?", "/segments/61?", 1)} {
		own, others, _ := strings.Cut(s.get(path).body, `id="others"`)
		wantAll(t, own, "कल1498 कल1499", "कुल1499<")
		wantNone(t, own, "Left out")
		wantAll(t, others, ">good.jsonl<", ">poor.jsonl<")
	}
}

func TestEachCountLeadsToItsRows(t *testing.T) {
	s := serve(t)
	s.putMany()
	count, checked := regexp.MustCompile(`^(?:[AB] wins )?(\d+)`), map[string]bool{}
	for _, path := range []string{manyReport, manyComparison} {
		for link := range must(html.Parse(strings.NewReader(s.get(path).body))).Descendants() {
			if link.Data != "a" || !strings.Contains(link.Attr[0].Val, "/segments?") {
				continue
			}
			href, text := link.Attr[0].Val, ""
			for n := range link.Descendants() {
				if n.Type == html.TextNode {
					text += n.Data
				}
			}
			kind := regexp.MustCompile(`step=|check=|band=|was=|became=|winner=`).FindAllString(href, -1)
			if n := count.FindStringSubmatch(text); n != nil && kind != nil {
				if got := len(s.rows(href)); strconv.Itoa(got) != n[1] {
					t.Errorf("%q leads to %d rows: %s", text, got, href)
				}
				for _, k := range kind {
					checked[k] = true
				}
			}
		}
	}
	if len(checked) != 6 {
		t.Errorf("only these kinds of count have links: %v", checked)
	}
}
