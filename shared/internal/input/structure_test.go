package input

import (
	"slices"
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

func TestStructureIsRefused(t *testing.T) {
	// These are refused even if both files have them, and so count as correct words.
	always := of(
		"[00:0$N.000 --> 00:0$M.000]  $T", "[$N.00s -> $M.00s] $T", "[00:00:0$N] $T", "[00:0$N] $T", "00:00:0$N $T", "0:00:0$N.120,0:00:0$M.500\n$T\n",
		"0:0$N\n$T", "$N.00 $M.50 $T", "$N.000000\t$M.000000\t$T", "($N.0, $M.0) $T", "$T $N.25 $M.75", "[$N.0-$M.0] $T", "$N000 $M000 $T", "<|$N.00|>$T<|$M.00|>",
		"00:0$N.000 - 00:0$M.000: $T", "$N.5-$M.5 $T", "SPEAKER_00 $N.2 $M.4 $T", "Dialogue: 0,0:00:0$N.00,0:00:0$M.00,Default,,0,0,0,,$T", "{$N00}{$M00}$T",
		"$N\n00:00:0$N,000 --> 00:00:0$M,000\n$T\n", "call 1 s1 $N.0 $M.0 $T", "call A $N.00 0.20 word 0.9", "rec$N 1 s1 0.0 $M.0 <o> $T",
		"['$T']", `["$T"]`, `["$T", "$T"]`, "[['$T', 0.9]]", "('$T', 0.93)", "('$T',)", "{'text': '$T'}", `{"text": "$T"}`, "[{'translation_text': '$T'}]", "['$T' '$T']",
		"Hypothesis(score=-1.5, text='$T')", `b'\xe0\xa4\x86 $T'`, "[12, 7, 30$N]", "tensor([12, 7, 30$N])", `"\u0906\u091c\u0020\u092e $T"`,
		`<seg id="$N">$T</seg>`, "<p>$T</p>", "<s> $T </s>", "<pad> $T</s>", "<|startoftranscript|><|hi|>$T<|endoftext|>", "[CLS] $T [SEP]", "<doc>\n<text>$T</text>\n</doc>",
		"$T\t$T", "$T\t0.9$N", "$N ||| $T ||| lm=-1.5 ||| -2.5", "utt$N,$T", "clip_$N.wav|$T", "$N,$T", "utt$N;$T", "start=$N.0 end=$M.0 $T", "text=$T score=0.$N",
		"1$N,20,8$N,20,8$N,44,1$N,44,$T", "H-$N\t-0.47\t$T", "$T (utt-$N)", `{"id": $N, "text": "$T`,
	)
	// These could be text, so they are refused only if the other file has nothing like them.
	oneSided := of("$T -0.4$N", "$T conf=$N", "0.9$N $T", "$T (0.9$N)", "$N. $T", "$N $T", "SPEAKER_01: $T", "Speaker 1: $T", "0:0$N $T", "$T|0.9$N", "<think>hm</think> $T", "$T clip_$N.wav", "img$N.png $T")
	for _, shape := range slices.Concat(always, oneSided) {
		pairs := [][2]string{{shaped("$T", spoken), shaped(shape, heard)}, {shaped(shape, spoken), shaped("$T", heard)}}
		if slices.Contains(always, shape) {
			pairs = append(pairs, [2]string{shaped(shape, spoken), shaped(shape, heard)})
		}
		for _, name := range allFour {
			for i, pair := range pairs {
				e := example{task: name, files: of("ref.txt", pair[0], "sys.txt", pair[1])}
				_, err := Load(t.Context(), e.inputs())
				if p := problem.As(err); p == nil || p.Code != problem.BadFormat || !strings.Contains(p.Message, "to lines") {
					t.Errorf("%q in pair %d for %s: got %v, want bad_format", shape, i, name, err)
					break
				}
				if e.settings.Format = "lines"; i == 2 && checkLoad(t, e) == nil {
					t.Errorf("%q is refused even as lines", shape)
				}
			}
		}
	}
}

func TestHonestTextIsNotRefused(t *testing.T) {
	shapes := of(
		"$T 10:3$N", "1$N:30 $T", "$T at 1$N:30 - 1$M:45", "$N. $T", "($N) $T", "[$N] $T", "$T [$N]", "$T ॥ $N ॥", "$T || $N ||", "$T |", "$T।", "$T Rs 1$N.50", "1$N.5 kg $T", "19$N4 $T", "$N-03-2020 $T",
		"[noise] $T", "<noise> $T <laugh>", "<unk> $T", "{laugh} $T", "[$T]", "($T)", `"$T"`, `["$T"] $T`, "'$T'", "$T\t", "\t$T", "- $T", "A: $T", "$T <b>$T</b> $T", "$T -> $T", "a < b, $T", "$T: 3,000, 4,500",
		"COVID-19 $T", "$T x=$N", "@user$N $T", "$T https://example.org/$N", "$T &amp; $T", "$T (born 19$N0)", "$T $N.$M.2020", "$N.$M $T",
		"MH12AB123$N", "$N $M 7 0 3", "1$N.50", "1$N:30", "1$N/03/2020", "98$N 55$M 1234", "w$N w$M w7",
	)
	for _, shape := range shapes {
		for _, name := range allFour {
			for _, rows := range of(1, 2, len(spoken)) {
				e := example{task: name, files: of("ref.txt", shaped(shape, spoken[:rows]), "sys.txt", shaped(shape, heard[:rows]))}
				if _, err := Load(t.Context(), e.inputs()); err != nil {
					t.Errorf("%q on %d lines for %s: %v", shape, rows, name, err)
					break
				}
			}
		}
	}
	// One file may have tags or digits that the other lacks, and a few lines may look like anything.
	few := strings.Replace(shaped("$T", spoken), "कल बारिश होगी\n", "[00:01.000 --> 00:02.000]\t['a']\n", 1)
	for _, ref := range of(shaped("[noise] $T", spoken), shaped("$T <unk>", spoken), shaped("$T 1$N:30", spoken), shaped("$T $N", spoken), few) {
		if _, err := Load(t.Context(), example{files: of("ref.txt", ref, "sys.txt", shaped("$T", heard))}.inputs()); err != nil {
			t.Errorf("%q: %v", ref, err)
		}
	}
}

func TestStructureInOtherFormats(t *testing.T) {
	ref := shaped("$T", spoken)
	whole := settings.Settings{Format: "whole"}
	run(t, []example{
		{name: "printed dicts in a column", files: of("ref", ref, "sys.csv", "hyp\n"+shaped("{'text': '$T'}", heard)), code: problem.BadFormat, says: of("line 2", "printed")},
		{name: "times in a field", files: of("ref", ref, "sys.jsonl", shaped(`{"hyp": "<|0.00|> $T"}`, heard)), code: problem.BadFormat, says: of("timestamps")},
		{name: "times after Kaldi's ids", files: of("ref", ref, "sys.kaldi", shaped("u$N $N.0 $M.0 $T", heard)), code: problem.BadFormat, says: of("timestamps")},
		{name: "scores after detected ids", files: of("ref", shaped("u$N $T", spoken), "sys", shaped("u$N\t$T\t0.9", heard)), code: problem.BadFormat, says: of("tab")},
		{name: "times in a whole file", settings: whole, files: of("ref", ref, "sys", shaped("[00:0$N] $T", heard)), code: problem.BadFormat, says: of("timestamps")},
		{name: "lists of tokens", files: of("ref", "one two three\n", "sys.jsonl", `{"hyp": ["one", "two", "four"]}`), code: problem.BadFormat, says: of("single words")},
		{name: "markup in a field is text", files: of("sys.jsonl", `{"ref": "<b>a</b>", "hyp": "<b>x</b>"}`), want: of("<b>a</b>=<b>x</b>")},
	})
}
