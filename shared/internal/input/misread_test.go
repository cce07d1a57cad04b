package input

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

func TestBlankLinesAtTheEndChangeNothing(t *testing.T) {
	for blanks := range 6 {
		for name, header := range map[string]string{"sys.txt": "", "sys.csv": "prediction\n"} {
			files := func(rows string) []string {
				return of("ref", "a\nb\n\n \n\n", name, header+rows+strings.Repeat("\n", blanks))
			}
			run(t, []example{
				{name: fmt.Sprint(name, blanks), files: files("x\ny\n"), want: of("a=x", "b=y")},
				{name: "text against a blank line", files: files("x\ny\nz\n"), code: problem.SegmentMismatch, says: of("not segments")},
			})
		}
	}
}

func TestBlankReferenceBesideARealOne(t *testing.T) {
	want := of("a=x", "b|c=y", "=z")
	const sys = "x\ny\nz\n"
	run(t, []example{
		{name: "files", files: of("ref", " \nb\n\nd\n", "ref2", "a\nc\n\n\n", "sys", sys+"w\n"), want: append(want, "d=w")},
		{name: "lists", files: of("ref.jsonl", jsonl(`{"ref": ["a", ""]}`, `{"ref": ["b", " ", "c"]}`, `{"ref": ["", ""]}`), "sys", sys), want: want},
		{name: "cells", files: of("ref.csv", "ref\n\"['', 'a']\"\n\"['b', 'c']\"\n['']\n", "sys", sys), want: want},
		{name: "NEWS", files: of("ref.xml", newsFile("s:a, ", "t:b,c", "u: "), "sys", sys), want: want},
	})
	segments := []metrics.Segment{{References: of("", "a")}}
	c, err := FromSegments(segments)
	if err != nil || !cmp.Equal(pairs(c), of("a=")) || c.ReferenceCount != 1 || len(segments[0].References) != 2 {
		t.Errorf("got %+v, %v from %+v", c, err, segments)
	}
}

func TestListsInCells(t *testing.T) {
	reads := func(name, cells string, want ...string) example {
		return example{name: name, files: of("ref", "a\nb\n", "sys.tsv", "id\thyp\n"+cells), want: want}
	}
	run(t, []example{
		reads("Python", "u1\t['x', \"it's\"]\nu2\t['\\u0915\\xa0\\\\', 'z',]\n", "a=x|it's", "b=क\u00a0\\|z"),
		reads("JSON", "u1\t[\"x\", \"z\"]\nu2\t[]\n", "a=x|z", "b="),
		reads("NumPy", "u1\t['x' 'z']\nu2\t['y']\n", "a=x|z", "b=y"),
		reads("an empty cell", "u1\t['x']\nu2\t\n", "a=x", "b="),
		reads("brackets", "u1\t[x]\nu2\t['y']\n", "a=[x]", "b=['y']"),
		reads("numbers", "u1\t[1]\nu2\t[2]\n", "a=[1]", "b=[2]"),
		{name: "inside JSON strings", files: of("sys.jsonl", `{"ref": "['a', 'b']", "hyp": "x"}`), want: of("a|b=x")},
		{name: "a lattice", files: of("ref.csv", "lattice\n\"[['a', 'b'], ['c']]\"\n", "sys", "x"), want: of("a c=x")},
	})
}

func TestNumberingOutOfOrder(t *testing.T) {
	order := of(3, 0, 6, 1, 7, 4, 2, 5)
	table := func(header, shape string, texts []string, scale int) string {
		for _, i := range order {
			header += fmt.Sprintf(shape+"\n", 100+i*scale, texts[i])
		}
		return header
	}
	ref, sys := shaped("$T", spoken), shaped("$T", heard)
	refusal := func(name, file, content string) example {
		return example{name: name, files: of("ref", ref, file, content), code: problem.SegmentMismatch, says: of("out of order", "none")}
	}
	var asTheyStand []string
	for _, i := range order {
		asTheyStand = append(asTheyStand, spoken[i]+"="+heard[i])
	}
	sortedReferences := table(",ref\n", "%d,%s", spoken, 1)
	run(t, []example{
		refusal("an index with no name", "sys.csv", table(",hyp\n", "%d,%s", heard, 1)),
		refusal("any name", "sys.csv", table("क्रमांक,hyp\n", "%d,%s", heard, 1)),
		refusal("steps of ten", "sys.csv", table("n,hyp\n", "%d,%s", heard, 10)),
		refusal("floats", "sys.csv", table("n,hyp\n", "%d.0,%s", heard, 1)),
		refusal("file names", "sys.jsonl", table("", `{"clip": "a/u%d.wav", "hyp": %q}`, heard, 1)),
		refusal("ids", "sys.trn", table("", "%[2]s (None-%[1]d)", heard, 1)),
		{name: "an index with gaps", files: of("ref", "a\nb\n", "sys.csv", "index,hyp\n70,y\n3,x\n"), code: problem.SegmentMismatch},
		{name: "pandas' keys", files: of("ref", "a\nb\n", "sys.json", `{"hyp": {"1": "y", "0": "x"}}`), code: problem.SegmentMismatch},
		{name: "sorted references", files: of("ref.csv", sortedReferences, "sys", sys), code: problem.SegmentMismatch, says: of("ref.csv numbers")},

		{name: "references that the system read as they stand", files: of("ref.csv", sortedReferences, "sys", table("", "%[2]s", heard, 1)), want: asTheyStand},
		{name: "both in one order", files: of("ref.csv", sortedReferences, "sys.csv", table(",hyp\n", "%d,%s", heard, 1)), want: asTheyStand},
		{name: "measurements", files: of("ref", "a\nb\nc\n", "sys.csv", "ms,score,hyp\n940,0.3,x\n120,0.1,y\n377,0.2,z\n"), want: of("a=x", "b=y", "c=z")},
	})
}

func TestColumnsThatWouldNotBeScored(t *testing.T) {
	run(t, []example{
		{name: "two references", files: of("ref.tsv", shaped(secret+" $T\t"+secret+" $T", spoken), "sys", shaped("$T", heard)), code: problem.BadFormat, says: of("tab", "ref1")},
		{name: "two spellings", task: task.Transliteration, files: of("ref.tsv", "कमल\tकमाल\nनदी\tनदि\n", "sys", "x\ny\n"), code: problem.BadFormat},
		{name: "a source in another script", task: task.Transliteration, files: of("ref.tsv", "kamal\tकमल\nnadi\tनदी\n", "sys", "x\ny\n"), want: of("कमल=x", "नदी=y")},
	})
}

func TestBrokenCharacters(t *testing.T) {
	whole := utf16(unicode.LittleEndian, unicode.UseBOM, "x\n😀")
	refusal := func(name, file, content, says string) example {
		return example{name: name, files: of("ref", "a\nb\n", file, content), code: problem.BadEncoding, says: of(says)}
	}
	run(t, []example{
		{name: "whole pairs", files: of("ref.json", `["\\ud83d", "\ud83d\uDE00"]`, "sys", whole), want: of(`\ud83d=x`, "😀=😀")},
		refusal("UTF-16 cut inside a unit", "sys", whole[:len(whole)-5], "cut short"),
		refusal("UTF-16 cut inside a pair", "sys", whole[:len(whole)-2], "line 2"),
		refusal("a first half", "sys.jsonl", jsonl(`{"hyp": "x"}`, `{"hyp": ["\ud83d y"]}`), "line 2"),
		refusal("a second half", "sys.json", `["x", "\uDE00\ud83d"]`, "surrogate"),
		refusal("in XML", "sys.xml", newsFile("s:&#xD83D;"), "line 3"),
		refusal("a zip", "sys.txt", zipOf(t, "a.txt", "x"), "in .zip"),
		refusal("Parquet", "sys.txt", "PAR1\x15\x00", "in .parquet"),
		refusal("an old workbook", "sys.xls", "\xd0\xcf\x11\xe0", "as .xlsx"),
	})
}

func TestRowCountErrorSaysWhereTheFilesPart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields(strings.Join(spoken, " "))
	var references, predictions []string
	for range 3000 {
		line := make([]string, 8)
		for i := range line {
			line[i] = words[random.IntN(len(words))]
		}
		references, predictions = append(references, strings.Join(line, " ")), append(predictions, strings.Join(line[2:], " "))
	}
	mismatch := func(name string, rows int, predictions []string, says ...string) example {
		return example{name: name, code: problem.SegmentMismatch, says: says,
			files: of("ref", strings.Join(references[:rows], "\n"), "sys", strings.Join(predictions, "\n"))}
	}
	run(t, []example{
		mismatch("a row left out", 3000, slices.Delete(slices.Clone(predictions), 1700, 1701), "at about row 1701 "),
		mismatch("two rows added", 40, slices.Insert(slices.Clone(predictions[:40]), 17, "x", "y"), "at about row 18 "),
		mismatch("a header", 6, append(of("my system"), predictions[:6]...), "at about row 1 "),
		mismatch("two slips", 90, slices.Concat(predictions[:30], predictions[31:60], predictions[61:90]), "at about row 31 "),
		mismatch("cut short", 3000, predictions[:2000], "agree up to row 2000", "to whole"),
		mismatch("unrelated", 3000, slices.Repeat(of("x"), 100), "position. Write"),
	})
}

func TestGroupsDoNotQuoteReferences(t *testing.T) {
	by := func(name, shape string, code problem.Code) example {
		e := example{name: name, settings: settings.Settings{By: of("g")}, code: code, files: of("ref.jsonl", shaped(`{"ref": "$T", "g": "`+shape+`"}`, spoken), "sys", shaped("$T", spoken))}
		for _, text := range spoken {
			e.want = append(e.want, text+"="+text)
		}
		return e
	}
	run(t, []example{
		by("a copy", "$T", problem.BadSettings),
		by("before normalising", "$T, $N!", problem.BadSettings),
		by("one reference for all", "we walked home together", problem.BadSettings),
		by("a word of the text", "home", ""),
		by("a long label", "news of the week, part $N", ""),
		{name: "single words", settings: settings.Settings{By: of("label")}, files: of("ref.csv", "ref,label\nyes,YES\nstop,STOP\n", "sys", "x\ny\n"), code: problem.BadSettings},
	})
}
