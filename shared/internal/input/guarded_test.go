package input

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

var (
	spoken  = of("आज मौसम अच्छा है", "कल बारिश होगी", "नदी का पानी चढ़ आया", "the road was closed", "बाज़ार देर से खुला", "we walked home together", "बच्चे स्कूल नहीं गए", "nobody came to ask")
	heard   = of("आज मौसम अच्छा", "कल बारीश होगी", "नदी का पानी चढ़ा", "the road is closed", "बाजार देर से खुला", "we walk home together", "बच्चे स्कूल नही गए", "no body came to ask")
	allFour = of(task.ASR, task.OCR, task.Translation, task.Transliteration)
)

// shaped puts each text into a pattern, in which $T is the text, $N its number from 1 and $M the next number.
func shaped(shape string, texts []string) string {
	var file strings.Builder
	for i, text := range texts {
		file.WriteString(strings.NewReplacer("$T", text, "$N", strconv.Itoa(i+1), "$M", strconv.Itoa(i+2)).Replace(shape) + "\n")
	}
	return file.String()
}

// Package guard tests the shapes. These tests show that every way of reading and joining reaches it.
func TestFilesOfLinesAreGuarded(t *testing.T) {
	for _, shape := range of("[00:0$N.000 --> 00:0$M.000]  $T", "$N.00 $M.50 $T", "$N000 $M000 $T", "call 1 s1 $N.0 $M.0 $T", "['$T']", "$T\t0.9$N", "utt$N,$T", "H-$N\t-0.47\t$T", "$T</s>", "$N. $T") {
		for _, name := range allFour {
			for _, files := range of(of("ref.txt", shaped("$T", spoken), "sys.txt", shaped(shape, heard)), of("ref.txt", shaped(shape, spoken), "sys.txt", shaped("$T", heard))) {
				run(t, []example{{name: shape, task: name, files: files, code: problem.BadFormat}})
				if checkLoad(t, example{task: name, files: files, settings: settings.Settings{Format: "lines"}}) == nil {
					t.Errorf("%q is refused even as lines", shape)
				}
			}
		}
	}
}

func TestHonestLinesAreNotTakenForAFormat(t *testing.T) {
	for _, shape := range of("$N. $T", "19$N4 $T", "$N-03-2020 $T", "[$T]", `"$T"`, "$T\t", "\t$T", "COVID-19 $T", "$N.$M $T", "MH12AB123$N", "$N $M 7 0 3", "w$N w$M w7", "<noise> $T </noise>", "$T 1$N.00 3$M.00") {
		for _, name := range allFour {
			for _, rows := range of(1, 2, len(spoken)) {
				checkLoad(t, example{task: name, files: of("ref.txt", shaped(shape, spoken[:rows]), "sys.txt", shaped(shape, heard[:rows]))})
			}
		}
	}
}

func TestStructureInOtherFormats(t *testing.T) {
	ref := shaped("$T", spoken)
	whole := settings.Settings{Format: "whole"}
	run(t, []example{
		{name: "printed dicts in a column", files: of("ref", ref, "sys.csv", "hyp\n"+shaped("{'text': '$T'}", heard)), code: problem.BadFormat, says: of("line 2", "printed")},
		{name: "times in a field", files: of("ref", ref, "sys.jsonl", shaped(`{"hyp": "<|0.00|> $T"}`, heard)), code: problem.BadFormat, says: of("timestamp", "to tokens")},
		{name: "times after Kaldi's ids", files: of("ref", ref, "sys.kaldi", shaped("u$N $N.0 $M.0 $T", heard)), code: problem.BadFormat, says: of("timestamps")},
		{name: "scores after detected ids", files: of("ref", shaped("u$N $T", spoken), "sys", shaped("u$N\t$T\t0.9", heard)), code: problem.BadFormat, says: of("a score")},
		{name: "times in a whole file", settings: whole, files: of("ref", ref, "sys", shaped("[00:0$N] $T", heard)), code: problem.BadFormat, says: of("timestamps")},
		{name: "lists of tokens", files: of("ref", "one two three\n", "sys.jsonl", `{"hyp": ["one", "two", "four"]}`), code: problem.BadFormat, says: of("single words")},
		{name: "markup in a field is text", files: of("sys.jsonl", `{"ref": "<b>a</b>", "hyp": "<b>x</b>"}`), want: of("<b>a</b>=<b>x</b>")},
	})
}
