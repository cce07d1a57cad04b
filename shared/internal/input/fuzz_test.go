package input

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// checkLoad loads any files. It returns nil after a well-formed verdict, or a
// corpus that keeps every promise of its type.
func checkLoad(t *testing.T, e example) *Corpus {
	t.Helper()
	c, err := Load(t.Context(), e.inputs())
	if err != nil {
		if p := problem.As(err); p == nil || !utf8.ValidString(p.Message) {
			t.Fatalf("%#v is no verdict on the input", err)
		}
		return nil
	}
	n := len(c.Segments)
	if n == 0 || c.IDs != nil && len(c.IDs) != n || c.Sources != nil && len(c.Sources) != n {
		t.Fatalf("%d segments have %d ids and %d sources", n, len(c.IDs), len(c.Sources))
	}
	for _, s := range c.Segments {
		hasEmptySlot := slices.ContainsFunc(s.Lattice, func(slot []string) bool { return len(slot) == 0 })
		if len(s.References) == 0 || len(s.References) > c.ReferenceCount || hasEmptySlot ||
			!utf8.ValidString(strings.Join(slices.Concat(s.References, s.Predictions), " ")) {
			t.Fatalf("bad segment %+v", s)
		}
	}
	return c
}

// checkRoles reads content in each role. It returns the file scored against itself.
func checkRoles(t *testing.T, extension, content string) *Corpus {
	t.Helper()
	checkLoad(t, example{files: of("sys"+extension, content)})
	checkLoad(t, example{task: task.Transliteration, files: of("ref.jsonl", refByID, "src"+extension, content, "sys"+extension, content)})
	return checkLoad(t, example{files: of("ref"+extension, content, "sys"+extension, content)})
}

func FuzzLines(f *testing.F) {
	for _, seed := range of("a\r\n\nb", "\xff\xfea\x00\n\x00", "u1 a\nu2\tb\n", "a\rb") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, extension := range of(".txt", ".kaldi") {
			if c := checkRoles(t, extension, content); c != nil {
				for _, s := range c.Segments {
					if !slices.Equal(s.References, s.Predictions) {
						t.Fatalf("a file does not line up with itself: %+v", s)
					}
				}
			}
		}
		lines, err := ReadLines(file("f", content))
		if err != nil || !utf8.ValidString(content) || strings.ContainsAny(content, "\r\ufeff") {
			return
		}
		if got := strings.Join(lines, "\n"); got != strings.TrimSuffix(content, "\n") {
			t.Fatalf("the lines make %q", got)
		}
	})
}

func FuzzTRN(f *testing.F) {
	f.Add(";; c\na { b / c d / @ } {e} (u1)\n(U2)\n")
	f.Fuzz(func(t *testing.T, content string) {
		c := checkRoles(t, ".trn", content)
		if c == nil {
			return
		}
		for _, s := range c.Segments {
			if s.Lattice == nil && s.References[0] != s.Predictions[0] {
				t.Fatalf("a file does not line up with itself: %+v", s)
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range of(refByID, `["a", null]`, `{"u1": ["a,:]"], "u\"2" : "\u0915\\", "": {"a": 1}}`,
		`[{"ref1": "a", "lattice": [["a"], "b"], "hyp": ["x"], "wer": NaN, "audio_filepath": "a", "offset": 1}]`) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		c := checkRoles(t, ".json", content)
		var want []string
		if c == nil || json.Unmarshal([]byte(content), &want) != nil {
			return
		}
		for i, text := range want {
			if len(c.Segments) != len(want) || c.Segments[i].References[0] != text {
				t.Fatalf("got %q, want %q", pairs(c), want)
			}
		}
	})
}

func FuzzDelimited(f *testing.F) {
	for _, seed := range of("t,\n,ref,hyp\n0,\"a\"\"\",x\n", "u1\t\"a\nu2\n", "text\n\n\"a\";\r\r\n", "id;text\nu1;a\n") {
		f.Add(seed, "a \"b\"", "x,\n\ty")
	}
	f.Fuzz(func(t *testing.T, content, reference, prediction string) {
		checkRoles(t, ".csv", content)
		checkRoles(t, ".tsv", content)

		// What encoding/csv writes under a header must come back as it was.
		if texts := reference + " " + prediction; !utf8.ValidString(texts) || strings.ContainsAny(texts, "\r\x00") {
			return
		}
		for _, delimiter := range ",;" {
			var text strings.Builder
			w := csv.NewWriter(&text)
			w.Comma = delimiter
			if err := w.WriteAll([][]string{{"id", "ref", "hyp"}, {"u1", reference, prediction}}); err != nil {
				t.Fatal(err)
			}
			if got := pairs(load(t, example{files: of("sys.csv", text.String())})); !slices.Equal(got, of(reference+"="+prediction)) {
				t.Fatalf("%q was read as %q", text.String(), got)
			}
		}
	})
}

// FuzzFormats reads any content in any format. The seeds are the manual's examples.
func FuzzFormats(f *testing.F) {
	seeds := slices.Collect(maps.Values(manualFiles(f)))
	seeds = append(seeds, newsFile("s:a,b", "t:&amp;"), "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>a\n", "ref,hyp\n\"['a', 'b']\",\"('x',)\"\n",
		`<alto><Page><String CONTENT="a"/><HYP CONTENT="-"/></Page></alto>`, "<div class='ocr_page'><span class='ocrx_word'>a</span></div>",
		`{"columns": ["ref", "hyp"], "index": [1], "data": [["a", "x"]]}`, `{"u1": {"ref": "a", "hyp": "x"}}`)
	slices.Sort(seeds)
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range append(Formats(), "auto") {
			s := settings.Settings{Format: name + "," + name}
			checkLoad(t, example{settings: s, files: of("sys", content)})
			checkLoad(t, example{settings: s, files: of("ref", content, "sys", content)})
		}
		checkLoad(t, example{files: of("ref.stm", content, "sys.ctm", "call 1 0 1 x\n")})
		checkLoad(t, example{files: of("ref.stm", "call 1 s 0 1 a\ncall 1 s 1 2 b\n", "sys.ctm", content)})
		checkLoad(t, example{settings: settings.Settings{RefField: "translation.hi", PredField: "2"}, files: of("ref.json", content, "sys.csv", content)})
	})
}

func FuzzArchives(f *testing.F) {
	f.Add(parquetOf(f, parquetRows))
	f.Add(parquetOf(f, parquetRows, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1)))
	f.Add(zipOf(f, "u1.txt", "x", "a/u2.txt", "y"))
	f.Fuzz(func(t *testing.T, content string) {
		used := allocated(func() {
			checkLoad(t, example{files: of("sys.parquet", content)})
			checkLoad(t, example{files: of("ref.jsonl", refByID, "sys.zip", content)})
		})
		if used > 2*maxBytes {
			t.Fatalf("%d bytes took %d", len(content), used)
		}
	})
}

// FuzzWorkbook changes a sheet's XML, since the archive's checksums would turn
// away nearly every change to the file's own bytes.
func FuzzWorkbook(f *testing.F) {
	f.Add(`<row r="1"><c r="A1" t="inlineStr"><is><t>ref</t></is></c><c t="str"><v>hyp</v></c></row>` +
		`<row r="3"><c r="A3" t="s" s="1"><v>0</v></c><c r="B3"><f>1</f></c></row>`)
	raw := rawWorkbooks(f)
	f.Fuzz(func(t *testing.T, rows string) {
		checkLoad(t, example{files: of("sys.xlsx", raw(t, rows))})
		checkLoad(t, example{files: of("sys.xlsx", rows)})
	})
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"language": "hi", "metrics": ["wer"], "format": "kaldi,lines", "by": null}`)
	f.Add(`{"languages": [{"sourceLanguage": "hi"}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := ReadSettings(nil, new(file("params.json", content))); err != nil && problem.As(err) == nil {
			t.Fatal(err)
		}
		got, err := ReadSettings(new(file("benchmark.json", content)), nil)
		if err != nil && problem.As(err) == nil {
			t.Fatal(err)
		}
		if err != nil || !strings.HasPrefix(content, "{") {
			return
		}
		var want settings.Settings
		if err := json.Unmarshal([]byte(content), &want); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("got %+v, but encoding/json gives %+v, %v", got, want, err)
		}
	})
}

// FuzzJoin takes two lists of keys. Each row's text is its own key, so a pair that
// does not belong together shows.
func FuzzJoin(f *testing.F) {
	f.Add("a/1.wav 2.wav C", "C 2 x/1.flac 4", false)
	f.Add("a b a", "B a a", true)
	f.Fuzz(func(t *testing.T, want, have string, byWord bool) {
		e := example{settings: settings.Settings{Missing: "empty"}}
		field, same := "id", format.BaseName
		if byWord {
			e.task, field, same = task.Transliteration, "source", strings.ToLower
		}
		rows := func(keys, role string) (text string) {
			for key := range strings.FieldsSeq(keys) {
				quoted, _ := json.Marshal(key)
				text += fmt.Sprintf(`{%q: %s, %q: %[2]s}`, field, quoted, role)
			}
			return text
		}
		e.files = of("ref.jsonl", rows(want, "ref"), "sys.jsonl", rows(have, "hyp"))
		c := checkLoad(t, e)
		if c == nil {
			return
		}
		matched := 0
		for _, s := range c.Segments {
			if matched += len(s.Predictions); s.Predictions != nil && same(s.References[0]) != same(s.Predictions[0]) {
				t.Fatalf("%+v do not belong together", s)
			}
		}
		warned := func(code problem.Code) bool {
			return slices.ContainsFunc(c.Warnings, func(w problem.Warning) bool { return w.Code == code })
		}
		if len(c.Segments) != len(strings.Fields(want)) ||
			warned(problem.MissingPredictions) != (matched < len(c.Segments)) ||
			warned(problem.ExtraPredictions) != (matched < len(strings.Fields(have))) {
			t.Fatalf("rows went without a word: %q, %v", pairs(c), c.Warnings)
		}
	})
}
