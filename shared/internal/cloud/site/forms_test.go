package site_test

import (
	"archive/zip"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func zipOf(namesAndTexts ...string) string {
	var data strings.Builder
	w := zip.NewWriter(&data)
	for i := 0; i < len(namesAndTexts); i += 2 {
		_, _ = io.WriteString(must(w.Create(namesAndTexts[i])), namesAndTexts[i+1])
	}
	_ = w.Close()
	return data.String()
}

const (
	plainFiles = "/benchmarks/asr/b/files"
	partsFiles = "/benchmarks/asr/parts/files"
)

func TestUploads(t *testing.T) {
	s := serve(t)
	for _, c := range []struct {
		path, fields string
		files        []string
		key, next    string
	}{
		{"/new", "task=asr&name=+two+words+", []string{"ref.txt", "a b\n"}, "references/asr/two words/ref.txt", "/benchmarks/asr/two words/files"},
		{"/new", "task=asr&name=b", []string{"ref.txt", "a b\n", "benchmark.json", `{"metrics": ["wer"]}`}, "references/asr/b/benchmark.json", plainFiles},
		{"/new", "task=asr&name=large", []string{"ref.txt", strings.Repeat("a", 7<<20)}, "references/asr/large/ref.txt", "/benchmarks/asr/large/files"},
		{"/new", "task=asr&name=parts", []string{"mine/hi/ref.txt", "a\n", "mine/ta/ref.txt", "b\n", "mine/.DS_Store", "x"}, "references/asr/parts/ta/ref.txt", partsFiles},
		{"/new", "task=ocr&name=pages", []string{"gt/p1.txt", "a\n", "gt/p2.txt", "b\n"}, "references/ocr/pages/ref.zip", "/benchmarks/ocr/pages/files"},
		{partsFiles, "form=references&rescore=0&part=/", []string{"all.zip", zipOf("hi/ref.txt", "c\n", "ur/ref.txt", "d\n")}, "references/asr/parts/ur/ref.txt", partsFiles},
		{partsFiles, "form=references&rescore=0&part=hi", []string{"src.txt", "e\n"}, "references/asr/parts/hi/src.txt", partsFiles},
		{partsFiles, "form=references&rescore=0&new_part=bn", []string{"ref.txt", "f\n"}, "references/asr/parts/bn/ref.txt", partsFiles},
		{plainFiles, "form=predictions&owner=team&team=red", []string{"a.txt", "a b\n"}, "predictions/asr/b/red/a.txt", "/benchmarks/asr/b/reports/red/a.txt"},
		{plainFiles, "form=predictions&owner=team&team=RED", []string{"b.txt", "a b\n"}, "predictions/asr/b/red/b.txt", "/benchmarks/asr/b/reports/red/b.txt"},
		{plainFiles, "form=predictions&owner=baseline", []string{"a.txt", "a\n", "b.txt", "b\n"}, "predictions/asr/b/b.txt", "/benchmarks/asr/b"},
	} {
		for range 2 { // as after a double click
			if got := s.post(c.path, c.fields, c.files...); got.status >= http.StatusBadRequest || got.path != c.next || !s.has(c.key) {
				t.Errorf("%s: status %d at %s", c.key, got.status, got.path)
			}
		}
	}
	if got := s.post(plainFiles, "form=references&rescore=4", "corrected.txt", "a c\n"); !strings.Contains(got.body, "No score depends on 1 file: corrected.txt") {
		t.Errorf("a file that is not used leads to %s", got.path)
	}
	wantAll(t, s.get(partsFiles).body, `<option value="bn">bn</option><option value="hi">hi</option>`, "/references/bn/<")
}

func TestARefusalChangesNothingAndKeepsTheForm(t *testing.T) {
	s := serve(t)
	s.put("references/asr/b/ref.txt", "a b\n", "predictions/asr/b/red/a.txt", "a b\n", "predictions/asr/b/a.txt", "a b\n", "references/asr/parts/hi/ref.txt", "a\n",
		"references/asr/b/benchmark.json", `{"blind": true}`)
	uploads := func() (all string) {
		for _, top := range []string{"references/", "predictions/"} {
			for _, object := range must(s.bucket.ListDeep(t.Context(), top)) {
				all += object.Key + object.ETag
			}
		}
		return all
	}
	was := s.settingsVersion("/benchmarks/asr/b/settings")
	before, ref := uploads(), []string{"ref.txt", "x\n"}
	for _, c := range []struct {
		path, fields string
		files        []string
		want, kept   string
	}{
		{"/new", "task=asr&name=c", append(ref, "benchmark.json", `{"metric": 1}`), "is not a setting", `value="asr" selected`},
		{"/new", "task=asr&name=c", append(ref, "benchmark.json", `{"language": "elvish"}`), "elvish", `value="c"`},
		{"/new", "task=asr&name=c", append(ref, "benchmark.json", `{"language": "zh", "metrics": ["wer:numbers=digits"]}`), "numbers", `value="c"`},
		{"/new", "task=asr&name=c", append(ref, ".hidden", "a"), "starts with a dot", `value="c"`},
		{"/new", "task=asr&name=..", ref, "cannot be a name", `value=".."`},
		{"/new", "task=&name=c", ref, "choose the task", `value="c"`},
		{"/new", "task=asr&name=c", []string{"all.zip", zipOf("hi/ref.txt", "a", "../ta/ref.txt", "a")[:60]}, "all.zip", `value="c"`},
		{"/new", "task=asr&name=b", ref, "exists", "2 systems will be scored again"},
		{"/new", "task=asr&name=b&rescore=2&asked=asr/other", ref, "exists", `value="asr/b"`},
		{plainFiles, "form=references&rescore=2", append(ref, "benchmark.json", `{"language": "hi"}`), "would change the rule &#34;blind&#34;", `value="2" checked`},
		{plainFiles, "form=references&rescore=2", []string{"ref (1).txt", "x\n"}, "ref (1).txt", `value="2" checked`},
		{"/benchmarks/asr/b/settings", "keywords=absent.txt&was=" + was, nil, "absent.txt", `value="absent.txt"`},
		{plainFiles, "form=references&rescore=1", ref, "exists", "2 systems will be scored again"},
		{plainFiles, "form=references&rescore=2", []string{"all/hi/ref.txt", "a\n"}, "references of its own", `value="2" checked`},
		{partsFiles, "form=references&rescore=0", ref, "choose it under Part", `<option value="hi">`},
		{partsFiles, "form=references&rescore=0&part=/", ref, "choose it under Part", `value="/" selected`},
		{partsFiles, "form=references&rescore=0", []string{"hindi.txt", "a\n"}, "choose it under Part", `<option value="hi">`},
		{partsFiles, "form=references&rescore=0&part=hi&new_part=ta", ref, "two parts", `value="ta"`},
		{plainFiles, "form=predictions", ref, "choose a baseline", "Upload and score"},
		{plainFiles, "form=predictions&owner=team", ref, "Team is empty", `value="team" checked`},
		{plainFiles, "form=predictions&owner=baseline&team=red", ref, "leave the field Team empty", `name="team" value="red"`},
		{plainFiles, "form=predictions&owner=team&team=red/../blue", ref, "cannot be a name", `value="red/../blue"`},
		{plainFiles, "form=predictions&owner=baseline", nil, "has no file", `value="baseline" checked`},
		{plainFiles, "form=predictions&owner=team&team=red", []string{"a.txt", "x\n"}, "cannot replace a file", `name="team" value="red"`},
		{"/benchmarks/asr/b/settings", "max_submissions=0", nil, "max_submissions", `value="0"`},
		{"/benchmarks/asr/b/settings", "averages=x", nil, "averages", `>x</textarea>`},
		{"/teams", "name=a/b", nil, "cannot be a name", `value="a/b"`},
	} {
		got := s.post(c.path, c.fields, c.files...)
		refusal := regexp.MustCompile(`role="alert">.*`).FindString(got.body)
		wantAll(t, refusal, c.want)
		wantNone(t, refusal, "/v1/", "--")
		if wantAll(t, got.body, c.kept); got.status != http.StatusBadRequest || uploads() != before {
			t.Fatalf("%s: status %d, or the bucket changed", c.want, got.status)
		}
	}
}

func TestDeleting(t *testing.T) {
	s := serve(t)
	s.put("references/asr/b/ref.txt", "a b\n", "references/asr/b/src.txt", "a b\n", "predictions/asr/b/red/a.txt", "a b\n", "predictions/asr/b/a.txt", "a\n")
	for _, c := range []struct{ query, asks, key, next string }{
		{"system=red/a.txt", "gets the slot back", "predictions/asr/b/red/a.txt", plainFiles},
		{"reference=src.txt", "1 system will be scored again", "references/asr/b/src.txt", plainFiles},
		{"benchmark=b", "1 file of references and settings, and 1 system", "references/asr/b/ref.txt", "/"},
	} {
		path := "/benchmarks/asr/b/delete?" + c.query
		if wantAll(t, s.get(path).body, c.asks); !s.has(c.key) {
			t.Errorf("asking deleted %s", c.key)
		}
		for range 2 {
			if got := s.post(path, ""); got.status != http.StatusOK || got.path != c.next || s.has(c.key) {
				t.Errorf("%s: status %d at %s", c.query, got.status, got.path)
			}
		}
	}
	wantAll(t, s.get("/").body, "There is no benchmark yet")
}

// settingsVersion is what a form of settings says of the file that it was made from.
func (s server) settingsVersion(path string) string {
	return regexp.MustCompile(`name="was" value="(\w+)"`).FindStringSubmatch(s.get(path).body)[1]
}

func TestAnOldFormDoesNotUndoNewerSettings(t *testing.T) {
	s := serve(t)
	const key, path = "references/asr/b/benchmark.json", "/benchmarks/asr/b/settings"
	s.put("references/asr/b/a1/ref.txt", "a b\n", "references/asr/b/b1/ref.txt", "a b\n")
	was := s.settingsVersion(path)
	for range 2 {
		if got := s.post(path, "was="+was+"&blind=true&averages=x=a*%0D%0Ax=b*&max_submissions=unlimited"); got.path != "/benchmarks/asr/b" {
			t.Fatalf("status %d at %s", got.status, got.path)
		}
	}
	if got := s.post(path, "was="+was+"&language=hi"); got.status != http.StatusConflict {
		t.Errorf("status %d", got.status)
	}
	wantAll(t, strings.Join(strings.Fields(s.text(key)), ""), `{"averages":{"x":["a*","b*"]},"max_submissions":"unlimited","blind":true}`)

	// A file that cannot be read is offered as it is, or saving would drop its rules.
	s.put(key, `{"blind": true,}`)
	wantAll(t, s.get(path).body, "cannot be read", "{&#34;blind&#34;: true,}</textarea>")
}

func TestTeams(t *testing.T) {
	s := serve(t)
	s.put("references/asr/b/ref.txt", "a b\n")
	token := regexp.MustCompile(`<code>([0-9a-f]{64})</code>`).FindStringSubmatch(s.post("/teams", "name=red&benchmark=asr/b").body)[1]
	page := s.get("/teams").body
	wantAll(t, page, ">red<", "for asr/b", `href="/teams/remove?name=red"`)
	wantNone(t, page, token)
	wantNone(t, s.post("/teams", "name=RED").body, token)
	wantNone(t, s.post("/teams/remove?name=red", "").body, ">red<")
}

func TestOnlyMaintainersSeeABlindBenchmarksScores(t *testing.T) {
	s := serve(t)
	s.put("references/asr/b/benchmark.json", `{"blind": true, "max_submissions": 3, "closes": "2100-01-01T00:00:00Z"}`, "references/asr/b/ref.txt", "a b c d\ne f g h\n",
		"predictions/asr/b/red/one.txt", "a b c d\ne f g x\n", "predictions/asr/b/red/two.txt", "a b c d\ne x x x\n", "predictions/asr/b/ours.txt", "a b c d\nx x x x\n")
	for _, path := range []string{"", "/leaderboard.csv", "/reports/red/two.txt"} {
		wantAll(t, s.get("/benchmarks/asr/b"+path).body, "37.50")
	}
	wantAll(t, s.get("/benchmarks/asr/b").body, "Contrastive files", "12.50", "2100-01-01", ">baseline<")
	stored := s.text("leaderboards/asr/b.html")
	wantAll(t, stored, "red/two.txt", "2100-01-01", ">baseline<")
	wantNone(t, stored, "37.50", "12.50", "50.00")
}
