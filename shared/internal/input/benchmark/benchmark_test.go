package benchmark

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

type files = map[string]string

func fsOf(all ...files) fstest.MapFS {
	made := fstest.MapFS{}
	for _, some := range all {
		for name, text := range some {
			made[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return made
}

func zipOf(members files) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, _ := w.Create(name)
		fmt.Fprint(member, members[name])
	}
	w.Close()
	return archive.String()
}

type call struct {
	task, ref, predictions string // several references are separated by spaces
	settings               settings.Settings
}

func (c call) load(t *testing.T, fsys fs.FS) (System, error) {
	if c.task == "" {
		c.task = "translation"
	}
	paths := Paths{FS: fsys, References: strings.Fields(c.ref), Predictions: []string{c.predictions}}
	b, err := paths.Open(c.task, c.settings)
	if err != nil {
		return System{}, err
	}
	systems, err := paths.Systems(b, c.predictions)
	if err != nil {
		return System{}, err
	}
	return b.Load(t.Context(), systems[0].File)
}

// describe writes each part as "name: reference=prediction ...".
func describe(s System, err error) string {
	if err != nil {
		return fmt.Sprintf("%s: %v", problem.As(err).Code, problem.Explain(err))
	}
	pairs := func(c *input.Corpus) string {
		var all []string
		for _, segment := range c.Segments {
			all = append(all, strings.Join(segment.References, "|")+"="+strings.Join(segment.Predictions, "|"))
		}
		return strings.Join(all, " ")
	}
	if s.Parts[0].Name == "" {
		return pairs(s.Parts[0].Corpus)
	}
	var lines []string
	for _, part := range s.Parts {
		switch {
		case part.Error != nil:
			lines = append(lines, fmt.Sprintf("%s: %s", part.Name, part.Error.Code))
		case part.Corpus == nil:
			lines = append(lines, part.Name+": missing")
		default:
			lines = append(lines, part.Name+": "+pairs(part.Corpus))
		}
	}
	for _, w := range s.Warnings {
		lines = append(lines, string(w.Code))
	}
	return strings.Join(lines, "; ")
}

var suite = files{"suite/hi/ref.txt": "a\nb\n", "suite/ta/ref.txt": "c\n", "suite/README.md": "", "suite/audio/1.wav": ""}

func TestEveryLayoutGivesTheSameParts(t *testing.T) {
	table := `{"lang":"ta","id":"1","reference":"c"}` + "\n" + `{"lang":"hi","id":"1","reference":"a"}` + "\n" + `{"lang":"hi","id":"2","reference":"b"}` + "\n"
	predicted := "lang,id,prediction\nhi,1,A\nta,1,C\nhi,2,B\n"
	byLanguage := settings.Settings{Parts: "lang"}
	run := files{"run/hi.txt": "A\nB\n", "run/ta.txt": "C\n"}
	for name, test := range map[string]struct {
		call
		files files
	}{
		"a file for each part":   {call{ref: "suite", predictions: "run"}, nil},
		"a folder for each part": {call{ref: "suite/", predictions: "out/"}, files{"out/hi/x.txt": "A\nB\n", "out/hi/train.log": "", "out/ta/ta.v2.txt": "C\n"}},
		"a zip from a Mac": {call{ref: "suite", predictions: "run.zip"},
			files{"run.zip": zipOf(files{"run/hi.txt": "A\nB\n", "run/ta": "C\n", "__MACOSX/run/._hi.txt": "", "run/README.md": ""})}},
		"patterns": {call{ref: "x/{part}/t.*.gold", predictions: "x/{part}/t.{part}.out"},
			files{"x/hi/t.hi.gold": "a\nb\n", "x/hi/t.hi.out": "A\nB\n", "x/hi/t.ta.out": "no", "x/ta/t.ta.gold": "c\n", "x/ta/t.ta.out": "C\n"}},
		"a pattern of folders":     {call{ref: "suite/{part}", predictions: "run/{part}.txt"}, files{}},
		"a field in both files":    {call{ref: "all.jsonl", predictions: "out.csv", settings: byLanguage}, files{"all.jsonl": table, "out.csv": predicted}},
		"a field and a folder":     {call{ref: "all.jsonl", predictions: "run", settings: byLanguage}, files{"all.jsonl": table}},
		"a field in the settings":  {call{ref: "b", predictions: "run"}, files{"b/ref.jsonl": table, "b/benchmark.json": `{"parts": "lang"}`}},
		"folders and one table":    {call{ref: "suite", predictions: "out.csv", settings: byLanguage}, files{"out.csv": "lang,prediction\nhi,A\nta,C\nhi,B\n"}},
		"one file with everything": {call{predictions: "all.csv", settings: byLanguage}, files{"all.csv": "lang,reference,prediction\nhi,a,A\nta,c,C\nhi,b,B\n"}},
		"files with everything": {call{predictions: "{part}.csv"},
			files{"hi.csv": "reference,prediction\na,A\nb,B\n", "ta.csv": "reference,prediction\nc,C\n"}},
	} {
		if got := describe(test.load(t, fsOf(suite, run, test.files))); got != "hi: a=A b=B; ta: c=C" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestPartsThatAreMissingOrWrong(t *testing.T) {
	for want, given := range map[string]files{
		"hi: a=A b=B; ta: missing":                {"run/hi.txt": "A\nB\n"},
		"hi: a=A b=B; ta: missing; extra_parts":   {"run/hi.txt": "A\nB\n", "run/tam.txt": "C\n"},
		"hi: segment_mismatch; ta: c=C":           {"run/hi.txt": "A\n", "run/ta.txt": "C\n"},
		"hi: bad_format; ta: c=C":                 {"run/old/hi.txt": "A\nB\n", "run/new/hi.txt": "A\nB\n", "run/ta.txt": "C\n"},
		"hi: bad_settings; ta: c=C":               {"suite/hi/benchmark.json": `{"metrics": ["wer"]}`, "run/hi.txt": "A\nB\n", "run/ta.txt": "C\n"},
		"hi: missing; ta: c=C; ur: no_references": {"suite/ur/benchmark.json": `{}`, "run/ta.txt": "C\n"},
	} {
		if got := describe(call{ref: "suite", predictions: "run"}.load(t, fsOf(suite, given))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	fsys := fsOf(suite, files{
		"run/hindi.txt": "A\nB\n", "run/tamil.txt": "C\n", "flat/hi.txt": "a\n", "flat/ta.txt": "c\n", "one.txt": "a\n",
		"x/hi/a.gold": "", "x/hi/b.gold": "", "empty/README.md": "", "two/ref.txt": "", "two/src.txt": "", "two/source.txt": "",
		"lost/ref.txt": "a\n", "lost/benchmark.json": `{"equivalents": "../one.txt"}`,
	})
	for mention, c := range map[string]call{
		`the parts are "hi", "ta"`: {ref: "suite", predictions: "run"},
		"flat/{part}.txt":          {ref: "flat", predictions: "run"},
		`"x/hi/a.gold"`:            {ref: "x/{part}/*.gold", predictions: "run"},
		"no file matches":          {ref: "y/{part}.txt", predictions: "run"},
		"put it in all":            {ref: "flat/{part}.txt one.txt", predictions: "run"},
		"have no parts":            {ref: "one.txt", predictions: "run/{part}.txt"},
		"only references":          {ref: "suite one.txt", predictions: "run"},
		"no_references: empty:":    {ref: "empty", predictions: "one.txt"},
		"could be the sources":     {ref: "two", predictions: "one.txt"},
		"no such file is beside":   {ref: "lost", predictions: "one.txt"},
	} {
		if got := describe(c.load(t, fsys)); !strings.Contains(got, mention) {
			t.Errorf("got %s, want a mention of %q", got, mention)
		}
	}
}

func TestSystemsThatHoldTheirReferencesMayComeInDifferentLayouts(t *testing.T) {
	paths := Paths{Predictions: []string{"{part}.csv", "all.tsv"}, FS: fsOf(files{
		"hi.csv": "reference,prediction\na,A\n", "all.tsv": "lang\treference\tprediction\nhi\ta\tB\n",
	})}
	for field, want := range map[string]string{"lang": "hi: a=B", "": "segment_mismatch"} {
		b, _ := paths.Open("asr", settings.Settings{Parts: field})
		file, _ := paths.Find("all.tsv")
		if got := describe(b.Load(t.Context(), file)); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAFolderWithReferencesOfItsOwnHasNoParts(t *testing.T) {
	for want, own := range map[string]files{
		"x=X":   {"suite/ref.txt": "x\n", "suite/ref.txt.bak": "old\n", "suite/notes.txt": "no\n", "suite/ref.zip": "no"},
		"x|y=X": {"suite/ref2.txt": "y\n", "suite/REF1.txt": "x\n"},
	} {
		if got := describe(call{ref: "suite", predictions: "out.txt"}.load(t, fsOf(suite, own, files{"out.txt": "X\n"}))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachFileOfAFolderIsASegmentInSpeech(t *testing.T) {
	pages := files{"1.gt.txt": "a", "2.gt.txt": "b"}
	for want, given := range map[string]files{
		"a=A b=B":     {"gt/1.gt.txt": "a", "gt/2.gt.txt": "b", "gt/README.md": "no", "out/1.txt": "A", "out/2.txt": "B"},
		"a=A b=B ":    {"gt/ref.zip": zipOf(pages), "out/1.txt": "A", "out/2.txt": "B"},
		"a\nb=A":      {"gt/1.gt.txt": "a\nb", "out/1.txt": "A"},
		"hi: a=A b=B": {"gt/hi/ref.zip": zipOf(pages), "out/hi/1.txt": "A", "out/hi/2.txt": "B"},
	} {
		got := describe(call{task: "asr", ref: "gt", predictions: "out"}.load(t, fsOf(given)))
		if !slices.Equal(strings.Fields(got), strings.Fields(want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPartHasItsOwnSettingsAndMayShareTheSources(t *testing.T) {
	system, err := call{ref: "suite", predictions: "run", settings: settings.Settings{Language: "mr"}}.load(t, fsOf(files{
		"suite/benchmark.json": `{"language": "hi", "metrics": ["chrf"], "equivalents": "same.tsv"}`, "suite/same.tsv": "a\tb\n", "suite/src.txt": "shared\n",
		"suite/a/ref.txt": "a\n", "suite/b/gold.txt": "b\n", "suite/b/src.txt": "own\n", "suite/b/benchmark.json": `{"language": "ta"}`,
		"run/a.txt": "A\n", "run/b.txt": "B\n",
	}))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range system.Parts {
		got = append(got, fmt.Sprint(p.Settings.Language, p.Settings.Metrics, p.Corpus.Sources, p.Corpus.References[0].Name))
	}
	if diff := cmp.Diff([]string{"mr[chrf] [shared]a/ref.txt", "ta[chrf] [own]b/gold.txt"}, got); diff != "" {
		t.Error(diff)
	}
}

// The bucket scores again only when one of the Used files changes, so a benchmark
// must open in the same way from them alone.
func TestUsedFilesAreAllThatIsRead(t *testing.T) {
	names := []string{"benchmark.json", "ref.txt", "ref.zip", "gold.txt", "same.tsv", "src.txt", "a/ref.txt", "a/gold.txt", "a/benchmark.json", "a/b/ref.txt", "b/test.txt", "x.uem"}
	open := func(names []string) string {
		all := files{}
		for _, name := range names {
			all[name] = "x\ty\n"
		}
		for _, name := range names {
			if strings.HasSuffix(name, ".json") {
				all[name] = map[bool]string{true: `{"equivalents": "same.tsv"}`, false: "{}"}[name == "benchmark.json"]
			}
		}
		found, _ := Paths{FS: fsOf(all)}.walk(".", "", maxDepth)
		b, err := Open(Folder{Task: "asr", Files: found}, Overrides{})
		if err != nil {
			return problem.Explain(err)
		}
		got := b.Equivalents
		for _, r := range b.parts {
			got += fmt.Sprint(r.name, namesOf(r.References), r.Source != nil, len(r.Resources), r.err)
		}
		return got
	}
	for set := range 1 << len(names) {
		var some []string
		for i, name := range names {
			if set>>i&1 == 1 {
				some = append(some, name)
			}
		}
		var s settings.Settings
		if slices.Contains(some, "benchmark.json") {
			s.Equivalents = "same.tsv"
		}
		used := Used(some, s)
		if all, only := open(some), open(used); all != only || slices.ContainsFunc(used, func(name string) bool { return !MayBeUsed(name) }) {
			t.Fatalf("%v opens as %q, and its used files %v as %q", some, all, used, only)
		}
	}
}

type failingFS struct {
	fstest.MapFS
	name string
}

var errLost = errors.New("connection lost")

func (f failingFS) Open(name string) (fs.File, error) {
	if name == f.name {
		return nil, errLost
	}
	return f.MapFS.Open(name)
}

func TestAFailedReadIsNotAPartsError(t *testing.T) {
	all := fsOf(suite, files{"suite/ta/benchmark.json": "{}", "run/hi.txt": "A\nB\n", "run/ta.txt": "C\n"})
	for _, name := range []string{"suite/ta/benchmark.json", "suite/ta/ref.txt", "run/ta.txt"} {
		if _, err := (call{ref: "suite", predictions: "run"}).load(t, failingFS{all, name}); !errors.Is(err, errLost) || problem.As(err) != nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
