package benchmark

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// trial is a call, its files, and what the description of its outcome must hold.
type trial struct {
	call
	files files
	want  string
}

func try(t *testing.T, trials map[string]trial) {
	t.Helper()
	for name, test := range trials {
		if test.predictions == "" {
			test.predictions = "out.txt"
		}
		got := describe(test.load(t, fsOf(files{"out.txt": "A\nB\n"}, test.files)))
		if got != test.want && (!strings.Contains(test.want, "…") || !holdsInOrder(got, strings.Split(test.want, "…"))) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func holdsInOrder(text string, pieces []string) bool {
	for _, piece := range pieces {
		var found bool
		if _, text, found = strings.Cut(text, piece); !found {
			return false
		}
	}
	return true
}

const byLang = "lang,reference\nhi,a\nta,b\n"

func TestAZipIsItsFolder(t *testing.T) {
	parts := files{"run/hi.txt": "A\n", "run/ta.txt": "B\n"}
	zipped := zipOf(files{"suite/hi/ref.txt": "a\n", "suite/ta/ref.txt": "b\n"})
	with := func(more files) files {
		for name, text := range parts {
			more[name] = text
		}
		return more
	}
	const want = "hi: a=A; ta: b=B"
	try(t, map[string]trial{
		"one file with a field of parts": {call{ref: "ref.csv", predictions: "out.zip", settings: settings.Settings{Parts: "lang"}},
			files{"ref.csv": byLang, "out.zip": zipOf(files{"out.txt": "A\nB\n", "README.md": "notes"})}, want},
		"the same for speech": {call{task: "asr", ref: "ref.csv", predictions: "out.zip", settings: settings.Settings{Parts: "lang"}},
			files{"ref.csv": byLang, "out.zip": zipOf(files{"out.txt": "A\nB\n"})}, want},
		"parts as the references": {call{ref: "suite.zip", predictions: "run"}, with(files{"suite.zip": zipped}), want},
		"parts in a folder":       {call{ref: "b", predictions: "run"}, with(files{"b/refs.zip": zipped}), want},
		"under any name":          {call{task: "asr", ref: "b", predictions: "run"}, with(files{"b/suite.zip": zipped, "b/benchmark.json": "{}"}), want},
		"its settings": {call{ref: "b.zip", predictions: "run"},
			with(files{"b.zip": zipOf(files{"ref.csv": byLang, "benchmark.json": `{"parts": "lang", "blind": true}`})}), want},
		"rules that the bucket would not see": {call{ref: "b", predictions: "run"},
			with(files{"b/ref.zip": zipOf(files{"ref.csv": byLang, "benchmark.json": `{"blind": true}`})}), `bad_settings…"blind" has no effect inside a zip`},
		"pages whose names start with ref": {call{task: "ocr", ref: "gt.zip", predictions: "o"},
			files{"gt.zip": zipOf(files{"ref1.txt": "a", "ref2.txt": "b"}), "o/ref1.txt": "A", "o/ref2.txt": "B"}, "a=A b=B"},
	})
}

func TestAZipHasOneLimitForAllItsParts(t *testing.T) {
	inner := zipOf(files{"out.txt": strings.Repeat("A", 600_000)})
	paths := Paths{References: []string{"suite"}, FS: fsOf(suite, files{
		"run.zip": zipOf(files{"hi.zip": inner, "ta.zip": inner}), "long.zip": zipOf(files{strings.Repeat("a", 2000): ""}),
	})}
	b, _ := paths.Open("translation", settings.Settings{})
	b.MaxBytes = 1 << 20
	run, _ := paths.Find("run.zip")
	if system, err := b.Load(t.Context(), run); err != nil || !strings.Contains(system.Parts[1].Error.Message, "run.zip is over the limit of 1 MiB") {
		t.Errorf("got %+v, %v", system, err)
	}
	long, _ := paths.Find("long.zip")
	if got := describe(b.Load(t.Context(), long)); !strings.Contains(got, "1,024 bytes") {
		t.Error(got)
	}
}

func TestTheReferencesAloneGiveTheNumberOfSegments(t *testing.T) {
	with := func(predictions string) files {
		return files{"ref.txt": "a\nb\n\n \n", "out.txt": predictions, "src.txt": "s\nt\nu\n"}
	}
	try(t, map[string]trial{
		"no blank line":     {call{ref: "ref.txt"}, with("A\nB\n"), "a=A b=B"},
		"more blank lines":  {call{ref: "ref.txt"}, with("A\nB\n\n\n\n"), "a=A b=B"},
		"text after theirs": {call{ref: "ref.txt"}, with("A\nB\nC\n"), "segment_mismatch…are not segments"},
		"a source there":    {call{ref: "."}, with("A\nB\n\n"), "a=A b=B ="},
	})
}

func TestCopiesAreNoSecondReference(t *testing.T) {
	for names, isCopy := range map[string]bool{
		"ref.txt|ref (1).txt": true, "ref.txt|ref_old.txt": true, "ref.txt|ref copy.txt": true, "ref.txt|ref - Kopie.txt": true,
		"ref.txt|ref 2.txt": true, "ref.txt|ref.txt.txt": true, "ref.txt|REF.lines": true, "ref_v1.txt|ref_v2.txt": true,
		"refA.txt|refB.txt|refB-final.txt": true, "refold.txt|refnew.txt": true, "ref-2026-01-05.txt|ref-2026-02-01.txt": true, "ref1.txt|ref2 (1).txt": true,
		"refA.txt|refB.txt": false, "ref.txt|ref2.txt": false, "ref.0|ref.1": false, "ref1.txt|ref10.txt": false,
		"ref.v2.A.txt|ref.v2.B.txt": false, "reference-gold.txt|reference-news.txt": false,
	} {
		folder := files{}
		for name := range strings.SplitSeq(names, "|") {
			folder["b/"+name] = "a\nb\n"
		}
		want := map[bool]string{true: "bad_settings…a copy or a version", false: "a|a=A b|b=B"}[isCopy]
		try(t, map[string]trial{names: {call{ref: "b"}, folder, want}})
	}
}

func TestWhatAFolderHolds(t *testing.T) {
	b, parts := call{ref: "b"}, call{ref: "b", predictions: "run"}
	const lines = "a\nb\n"
	trials := map[string]trial{
		"listed references":                   {b, files{"b/ref.txt": "x\ny\n", "b/gold.txt": lines, "b/ref (1).txt": "c\nd\n", "b/benchmark.json": `{"references": ["ref (1).txt", "gold.txt"]}`}, "c|a=A d|b=B"},
		"a listed file is lost":               {b, files{"b/ref.txt": lines, "b/benchmark.json": `{"references": ["ref.txt", "gold.txt"]}`}, `bad_settings…"gold.txt" as "references"`},
		"listed for all parts":                {parts, files{"b/hi/gold.txt": "a\n", "b/benchmark.json": `{"references": ["gold.txt"]}`, "run/hi.txt": "A\n"}, "hi: a=A"},
		"a file beside the parts":             {parts, files{"b/hi/ref.txt": "a\n", "b/docs.txt": "news\n", "b/tools/run.py": "", "run/hi.txt": "A\n"}, "hi: a=A"},
		"a subfolder without references":      {parts, files{"b/hi/ref.txt": "a\n", "b/ta/test/1.txt": "b\n", "run/hi.txt": "A\n"}, `no_references…"ta" has data`},
		"data under a name like the settings": {b, files{"b/benchmark-hi.json": `["a", "b"]`}, "a=A b=B"},
		"pages named like paperwork": {call{task: "ocr", ref: "b", predictions: "o"},
			files{"b/card.txt": "a", "b/license.txt": "b", "b/README.txt": "no", "b/card.box": "no", "o/card.txt": "A", "o/license.txt": "B"}, "a=A b=B"},
		"a page or paperwork": {call{task: "ocr", ref: "b", predictions: "o"},
			files{"b/1.txt": "a", "b/2.txt": "b", "b/LICENSE.txt": "c", "o/1.txt": "A", "o/2.txt": "B", "o/LICENSE.txt": "C"}, `bad_format…"LICENSE.txt"…could be a page`},
		"dotted names": {call{task: "asr", ref: "b", predictions: "o"},
			files{"b/m.left.txt": "a", "b/m.right.gt.txt": "b", "o/m.right.wav.txt": "B", "o/m.left.txt": "A"}, "a=A b=B"},
		"the wrong microphone": {call{task: "asr", ref: "b", predictions: "o"},
			files{"b/m.left.txt": "a", "b/m.right.txt": "b", "o/m.top.txt": "B", "o/m.left.txt": "A"}, "segment_mismatch…"},
		"pages in Markdown": {call{task: "ocr", ref: "b", predictions: "o"},
			files{"b/1.md": "# a\n\nc", "b/2.html": "<p>b</p>", "b/README.md": "no", "o/1.txt": "A", "o/2.md": "**B**"}, "a c=A b=B"},
	}
	for _, name := range []string{"benchmark.json.txt", "benchmark (1).json", "Benchmark copy.json", "Copy of benchmark.json", "benchmark.yaml", "benchmark_new.json"} {
		trials[name] = trial{b, files{"b/ref.txt": lines, "b/" + name: "{}"}, "bad_settings…" + name + "…only from benchmark.json"}
		trials[name+" in a part"] = trial{parts, files{"b/hi/ref.txt": lines, "b/hi/" + name: "{}", "run/hi.txt": lines}, "hi: bad_settings"}
	}
	try(t, trials)
}

func TestFieldsAndSubsets(t *testing.T) {
	all := files{
		"ref.txt": "a\nb\nc\n", "all.txt": "A\nB\nC\n", "test.docs": "news\td1\ncanary\td2\nchat\td3\n", "table.csv": "domain\nnews\ncanary\nchat\n",
		"k/ref.txt": "u1 a\nu2 b\n", "k/utt2spk": "u2 s2\nu9 s9\nu1 s1\n", "sys.tsv": "u2\tB\n", "k/moved": "u2 f\nu1 m\n", "unsorted": "u2 f\nu1 m\nu3 f\n", "short.csv": "domain\nnews\n", "one.csv": "id,speaker\nu1,s1\n",
		"p/hi/ref.txt": "a\nb\n", "p/ta/ref.txt": "c\n", "hi.docs": "canary\td\nnews\te\n", "ta.docs": "news\tf\n", "run/hi.txt": "A\nB\n", "run/ta.txt": "C\n",
	}
	where := func(fields string, conditions ...string) call {
		return call{ref: "ref.txt", predictions: "all.txt", settings: settings.Settings{Fields: fields, Where: conditions}}
	}
	byField := where("test.docs", "domain!=canary")
	byField.settings.Parts = "domain"
	inParts := func(condition string) call {
		return call{ref: "p", predictions: "run", settings: settings.Settings{Fields: "{part}.docs", Where: []string{condition}}}
	}
	try(t, map[string]trial{
		"named columns":           {where("kind,doc=test.docs", "kind=chat"), all, "c=C"},
		"either of two values":    {where("table.csv", "domain=news", "domain=chat"), all, "a=A c=C"},
		"two fields":              {where("test.docs", "domain!=canary", "docid!=d1"), all, "c=C"},
		"nothing is left":         {where("test.docs", "domain=sport"), all, "bad_settings…sport"},
		"a misspelt exception":    {where("test.docs", "domain!=canery"), all, "bad_settings…canery"},
		"no such field":           {where("", "domain=news"), all, "bad_settings…--fields"},
		"ids under another name":  {call{task: "asr", ref: "k/ref.txt", predictions: "sys.tsv", settings: settings.Settings{Fields: "utt,g=k/moved"}}, all, "segment_mismatch…another order"},
		"ids out of order":        {where("id,g=unsorted"), all, "segment_mismatch…out of order"},
		"too few rows":            {where("short.csv"), all, "segment_mismatch…short.csv has 1 row"},
		"parts by such a field":   {byField, all, "chat: c=C; news: a=A"},
		"a value in one part":     {inParts("domain!=canary"), all, "hi: b=B; ta: c=C"},
		"a value in no part":      {inParts("domain!=canery"), all, "bad_settings…canery"},
		"only the subset is sent": {call{task: "asr", ref: "k", predictions: "sys.tsv", settings: settings.Settings{Where: []string{"speaker=s2"}}}, all, "b=B"},
		"an id without fields":    {call{task: "asr", ref: "k", predictions: "sys.tsv", settings: settings.Settings{Fields: "one.csv"}}, all, "segment_mismatch…ref.txt, line 2"},
	})
	if system, _ := byField.load(t, fsOf(all)); system.Excluded != 1 {
		t.Errorf("%d rows of whole parts were left out, want 1", system.Excluded)
	}
	c := where("test.docs", "domain!=canary")
	c.settings.By = []string{"domain"}
	system, err := c.load(t, fsOf(all))
	if err != nil {
		t.Fatal(err)
	}
	if got := system.Parts[0].Corpus; fmt.Sprint(got.Fields, got.Units, got.IDs) != "map[domain:[news chat]] [{docid [d1 d3]}] [1 3]" {
		t.Errorf("got %+v", got)
	}
}

func TestEveryWayInIsStrippedAndGuarded(t *testing.T) {
	const thought = "<think>hm</think> A"
	ways := map[string]func(settings.Settings) (System, error){
		"a file": func(s settings.Settings) (System, error) {
			return call{ref: "ref.txt", predictions: "out.txt", settings: s}.load(t, fsOf(files{"ref.txt": "a", "out.txt": thought}))
		},
		"a list": func(s settings.Settings) (System, error) {
			b, _ := Paths{FS: fsOf(files{"ref.txt": "a"}), References: []string{"ref.txt"}}.Open("asr", s)
			return b.LoadLists(t.Context(), map[string][][]string{"": {{thought}}})
		},
		"segments": func(s settings.Settings) (System, error) {
			b, _ := New("asr", Overrides{Settings: s})
			return b.FromPairs(Pairs{Segments: []metrics.Segment{{References: []string{"a"}, Predictions: []string{thought}}}})
		},
	}
	for name, load := range ways {
		for want, s := range map[string]settings.Settings{
			"bad_format…reasoning": {}, "a=A": {Strip: []string{"reasoning"}}, "a=" + thought: {Guard: "off"},
			"a=hm": {Extract: ">(.+?)<"}, "segment_mismatch…does not match": {Extract: "(x)"}, "a=": {Extract: "(x)", Missing: "empty"},
		} {
			if got := describe(load(s)); got != want && (!strings.Contains(want, "…") || !holdsInOrder(got, strings.Split(want, "…"))) {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestSegmentsInMemoryKeepTheirKeywordsAndFields(t *testing.T) {
	b, _ := New("asr", Overrides{Settings: settings.Settings{Where: []string{"speaker!=x"}}})
	segments := []metrics.Segment{{References: []string{"a"}}, {References: []string{"b"}, Keywords: &metrics.Keywords{List: []string{"b"}}}}
	system, err := b.FromPairs(Pairs{Segments: segments, Fields: map[string][]string{"speaker": {"x", "y"}}})
	if err != nil {
		t.Fatal(err)
	}
	if c := system.Parts[0].Corpus; !cmp.Equal(c.Segments[0].Keywords, segments[1].Keywords) || fmt.Sprint(c.Units) != "[{speaker [y]}]" {
		t.Errorf("got %+v", c)
	}
}

func TestNamesOfSystems(t *testing.T) {
	fsys := fsOf(files{
		"ref.txt": "a\n", "x.txt": "X\n", "lr=1/out.txt": "L\n", "runs/step-1000/t.txt": "K\n", "runs/step-200/t.txt": "H\n", "runs/README.md": "",
		"p/hi/ref.txt": "a\n", "p/ta/ref.txt": "b\n", "wmt/hi.hyp.B.txt": "1\n", "wmt/ta.hyp.B.txt": "2\n", "wmt/hi.hyp.A.txt": "3\n",
	})
	for argument, want := range map[string]string{
		"old=x.txt": "[old a=X]", "lr=1/out.txt": "[out.txt a=L]", "slow=lr=1/out.txt": "[slow a=L]", "lr={system}/out.txt": "[1 a=L]",
		"runs/{system}/t.txt": "[step-200 a=H step-1000 a=K]", "runs/{system}": "[step-200 a=H step-1000 a=K]", "{system}.txt": "[x a=X]",
		"wmt/{part}.hyp.{system}.*": "[A hi: a=3; ta: missing B hi: a=1; ta: b=2]", "mine=wmt/{part}.hyp.B.*": "[mine hi: a=1; ta: b=2]",
		"all=runs/{system}/t.txt": "bad_settings", "new=lost.txt": "not_found", "wmt/*.hyp.{system}.txt": "bad_settings",
	} {
		paths := Paths{FS: fsys, References: []string{map[bool]string{true: "p", false: "ref.txt"}[isPattern(argument)]}, Predictions: []string{argument}}
		b, _ := paths.Open("translation", settings.Settings{})
		systems, err := paths.Systems(b, argument)
		var all []string
		for _, s := range systems {
			all = append(all, s.System, describe(b.Load(t.Context(), s.File)))
		}
		if got := fmt.Sprint(all); err == nil && got != want || err != nil && string(problem.As(err).Code) != want {
			t.Errorf("%s: got %s, %v; want %s", argument, got, err, want)
		}
	}
}

func TestSystemsAreNotTheReferencesAndHaveTheirOwnNames(t *testing.T) {
	paths := Paths{FS: fsOf(files{"g/ref/hi.txt": "a", "g/x/hi.txt": "A"}), References: []string{"g/ref/{part}.txt"}}
	b, _ := paths.Open("asr", settings.Settings{})
	if systems, err := paths.Systems(b, "g/{system}/{part}.txt"); err != nil || len(systems) != 1 || systems[0].System != "x" {
		t.Errorf("got %+v, %v", systems, err)
	}
	paths.Predictions = []string{"a=g/x", "a=g/ref"}
	if _, err := paths.Open("asr", settings.Settings{}); err == nil || !strings.Contains(err.Error(), `called "a"`) {
		t.Errorf("got %v", err)
	}
}

func textract(page int, text string) string {
	return fmt.Sprintf(`{"DocumentMetadata": {"Pages": 2}, "Blocks": [{"BlockType": "PAGE", "Page": %d, "Id": "p%[1]d"}, {"BlockType": "LINE", "Page": %[1]d, "Id": "l%[1]d", "Text": %q}]}`, page, text)
}

func TestOutputsOfServices(t *testing.T) {
	job, other := strings.Repeat("ab", 32), strings.Repeat("cd", 32)
	pages := call{task: "ocr", ref: "gt", predictions: "o"}
	const translated = "o/1-TranslateText-f/"
	try(t, map[string]trial{
		"Textract": {pages, files{
			"gt/x.txt": "a", "gt/y.txt": "b", "o/x/" + job + "/.s3_access_check": "", "o/x/" + job + "/1": textract(1, "A"), "o/x/" + job + "/2": textract(2, "C"),
			"o/y/" + other + "/1": textract(1, "B"), "o/y/" + other + "/2": textract(2, "D"),
		}, "a=A C b=B D"},
		"Textract's jobs in one folder": {pages, files{"gt/x.txt": "a", "gt/y.txt": "b", "o/" + job + "/1": textract(1, "A"), "o/" + other + "/1": textract(1, "B")}, "bad_format…S3Prefix"},
		"pages named by numbers":        {pages, files{"gt/1.txt": "a", "gt/2.txt": "b", "o/1": "A", "o/2": "B"}, "a=A b=B"},
		"Translate": {call{ref: "ref.txt", predictions: "o"},
			files{"ref.txt": "a\nb\n", translated + "hi.src.txt": "A\nB\n", translated + "details/hi.auxiliary-translation-details.json": "{}", "o/_SUCCESS": ""}, "a=A b=B"},
		"Translate for parts": {call{ref: "p", predictions: "o"},
			files{"p/hi/ref.txt": "a\n", "p/en-ta/ref.txt": "b\n", translated + "hi.src.txt": "A\n", translated + "ta.en-ta.txt": "B\n"}, "en-ta: b=B; hi: a=A"},
	})
}

func TestArrived(t *testing.T) {
	fsys := fsOf(files{"ids/ref.txt": "u1 a\nu2 b\nu3 c\n", "lines/ref.txt": "a\nb\n", "p/hi/ref.tsv": "u1\ta\nu2\tb\n", "p/ta/ref.tsv": "u3\tc\n",
		"turns/ref.csv": "id,recording,speaker,text\n1,m1,A,a\n2,m1,B,b\n3,m2,A,c\n"})
	for given, want := range map[string]string{
		"ids":                                 "0/3",
		"ids .write_access_check_file.temp":   "0/3",
		"ids u2.json":                         "1/3",
		"ids a/u2.json b/u1.wav.json u9.json": "2/3",
		"ids all.jsonl":                       "1/1",
		"turns m2.json":                       "1/2",
		"lines":                               "0/1",
		"lines j/hi.in.txt j/details/hi.json": "1/1",
		"p u3.json u1.json":                   "2/3",
		"p hi/u1.json":                        "1/3",
		"p hi/u1.json hi/u2.json ta.jsonl":    "3/3",
	} {
		names := strings.Fields(given)
		folder := input.File{Members: []input.File{}}
		for _, name := range names[1:] {
			folder.Members = append(folder.Members, input.File{Name: name})
		}
		b, _ := Paths{FS: fsys, References: names[:1]}.Open("asr", settings.Settings{})
		if have, all, err := b.Arrived(t.Context(), folder); fmt.Sprint(have, "/", all) != want || err != nil {
			t.Errorf("%s: got %d/%d, %v; want %s", given, have, all, err, want)
		}
	}
}

func TestOutline(t *testing.T) {
	plain, parts := map[string]int{"": 2}, map[string]int{"hi": 2, "ta": 1}
	for _, test := range []struct {
		segments   map[string]int
		name, text string
		want       problem.Code
	}{
		{plain, "out.txt", "A\nB\n\n", ""},
		{plain, "out.txt", "A\n", problem.SegmentMismatch},
		{plain, "out.txt", "u1 A\nu2 B\nu3 C\n", ""},
		{plain, "out.txt", "A </s>\nB </s>\n", problem.BadFormat},
		{plain, "out.tsv", "u1\tA\nu1\tB\n", problem.DuplicateID},
		{plain, "out.zip", zipOf(files{"out.txt": "A\nB\nC\n"}), problem.SegmentMismatch},
		{plain, "out.zip", zipOf(files{"u1.txt": "A", "u2.txt": "B"}), ""},
		{nil, "out.jsonl", "{", problem.BadFormat},
		{nil, "out.zip", zipOf(files{"hi.jsonl": "{", "ta.txt": "A"}), problem.BadFormat},
		{nil, "out.zip", zipOf(files{"u1.txt": "", "u2.txt": "A", "run.py": "\xff"}), ""},
		{nil, "out.zip", zipOf(files{}), problem.SegmentMismatch},
		{parts, "out.zip", zipOf(files{"hi.txt": "A\nB\n", "ta/out.txt": "C\n"}), ""},
		{parts, "out.zip", zipOf(files{"hi.txt": "A\nB\n", "ta.txt": "C\nD\n"}), problem.SegmentMismatch},
		{parts, "hi.txt", "A\n", problem.SegmentMismatch},
		{parts, "out.csv", "lang,id,hyp\nhi,1,A\nhi,2,B\nta,1,C\n", ""},
	} {
		file, _ := Paths{FS: fsOf(files{test.name: test.text})}.Find(test.name)
		err := Outline{Task: "asr", Segments: test.segments}.Check(t.Context(), file)
		if cause := problem.As(err); err == nil && test.want != "" || err != nil && cause.Code != test.want {
			t.Errorf("%v, %s %q: got %v, want %q", test.segments, test.name, test.text, err, test.want)
		}
	}
}

type countingFS struct {
	fs.FS
	opened map[string]int
}

func (c countingFS) Open(name string) (fs.File, error) {
	c.opened[name]++
	return c.FS.Open(name)
}

func (c countingFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(c.FS, name) }

func TestReferencesAreReadOnce(t *testing.T) {
	fsys := countingFS{fsOf(files{"b/hi/ref.txt": "a\n", "b/ta/ref.txt": "b\n", "b/src.txt": "s\n", "hi.txt": "A\n"}), map[string]int{}}
	paths := Paths{FS: fsys, References: []string{"b"}}
	b, _ := paths.Open("translation", settings.Settings{})
	file, _ := paths.Find("hi.txt")
	for range 3 {
		system, err := b.Load(t.Context(), file)
		if describe(system, err) != "hi: a=A; ta: missing" || system.Parts[1].References[0].References[0] != "b" {
			t.Fatalf("got %+v, %v", system, err)
		}
	}
	if fsys.opened["b/hi/ref.txt"] != 1 || fsys.opened["b/src.txt"] != 1 {
		t.Errorf("opened %v", fsys.opened)
	}
}

func TestAStoredSystemKeepsWhatItsMessagesHide(t *testing.T) {
	system, err := call{ref: "b", predictions: "run"}.load(t, fsOf(files{
		"b/hi/ref.tsv": "u1\ta\nhidden\tb\n", "b/ta/ref.tsv": "u1\ta\nhidden\tb\n", "b/ta/benchmark.json": `{"missing": "empty"}`, "run/hi.tsv": "u1\tA\n", "run/ta.tsv": "u1\tA\n",
	}))
	stored, _ := json.Marshal(system)
	var back System
	if err != nil || json.Unmarshal(stored, &back) != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(system, back); diff != "" || !strings.Contains(back.Parts[0].Error.Full, "hidden") || !strings.Contains(back.Parts[1].Corpus.Warnings[0].Full, "hidden") {
		t.Errorf("%s\n%+v", diff, back)
	}
}
