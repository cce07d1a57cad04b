package guard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/lang/texttest"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

var (
	spoken = []string{"आज मौसम अच्छा है", "कल बारिश होगी", "नदी का पानी चढ़ आया", "the road was closed", "बाज़ार देर से खुला", "we walked home together", "बच्चे स्कूल नहीं गए", "nobody came to ask"}
	heard  = []string{"आज मौसम अच्छा", "कल बारीश होगी", "नदी का पानी चढ़ा", "the road is closed", "बाजार देर से खुला", "we walk home together", "बच्चे स्कूल नही गए", "no body came to ask"}
)

func segmentsOf(references, predictions []string) []metrics.Segment {
	segments := make([]metrics.Segment, len(references))
	for i := range references {
		segments[i] = metrics.Segment{References: references[i : i+1], Predictions: predictions[i : i+1]}
	}
	return segments
}

// shaped puts each text into a pattern, in which $T is the text, $N its number from 1 and $M the next number.
func shaped(shape string, texts []string) (rows []string) {
	for i, text := range texts {
		rows = append(rows, strings.NewReplacer("$T", text, "$N", strconv.Itoa(i+1), "$M", strconv.Itoa(i+2)).Replace(shape))
	}
	return rows
}

// layouts returns the rows as segments, and as the lines of one page.
func layouts(references, predictions []string) [][]metrics.Segment {
	return [][]metrics.Segment{segmentsOf(references, predictions), segmentsOf([]string{strings.Join(references, "\n")}, []string{strings.Join(predictions, "\n")})}
}

var namedCure = regexp.MustCompile(`--strip .* to ([a-z,]+)\.`)

func TestEachNamedCureGivesThePlainText(t *testing.T) {
	for shape, want := range map[string]string{
		"<think>\nrow $N\n</think>\n\n$T":              "reasoning",
		"Let me see.</think>$T":                        "reasoning",
		"```text\n$T\n```":                             "fences",
		"<think>hm</think>\n```\n$T\n```<|im_end|>":    "reasoning,tokens,fences",
		"<|startoftranscript|><|0.00|> $T<|1.50|>":     "tokens",
		"<pad> $T</s>":                                 "tokens",
		"$T<end_of_turn>":                              "tokens",
		"[CLS] $T [SEP]":                               "tokens",
		"[00:0$N.000 --> 00:0$M.000]  $T":              "timestamps",
		"[$N.00s -> $M.00s] $T":                        "timestamps",
		"[00:0$N] $T":                                  "timestamps",
		"$N.00 $M.50 $T":                               "timestamps",
		"0:0$N\n$T":                                    "timestamps",
		"[SPEAKER_0$N]: $T":                            "speakers",
		"Speaker $N: $T":                               "speakers",
		"[00:0$N.000 --> 00:0$M.000] [SPEAKER_01]: $T": "timestamps,speakers",
		"## $T":                 "markdown",
		"**$T**":                "markdown",
		"| $T |\n|---|":         "markdown",
		`<seg id="$N">$T</seg>`: "markdown",
		"<answer>$T</answer>":   "markdown",
	} {
		segments := segmentsOf(spoken, shaped(shape, heard))
		_, err := Check(segments, Options{})
		if err == nil || !strings.Contains(err.Error(), " to "+want+".") {
			t.Errorf("%q: got %v, want the cure %s", shape, err, want)
			continue
		}
		cures := strings.Split(namedCure.FindStringSubmatch(err.Error())[1], ",")
		rules, _ := strip.New(cures, "")
		_, _ = rules.Apply(segments)
		if _, err := Check(segments, Options{Stripped: cures}); err != nil || !slices.EqualFunc(segments, heard, func(s metrics.Segment, text string) bool { return s.Predictions[0] == text }) {
			t.Errorf("%q: after the cure got %v, %v", shape, segments[0], err)
		}
	}
}

func TestLeftoversAreRefusedFromFivePercent(t *testing.T) {
	references := texttest.MadeUp(1, 2000, 5)
	for _, shape := range []string{"<think>a</think>$T", "```\n$T\n```", "$T</s>", "क@@ $T", "\u2581$T", "$T ##क"} {
		for count, refused := range map[int]bool{99: false, 100: true} {
			_, err := Check(segmentsOf(references, slices.Concat(references[:2000-count], shaped(shape, references[2000-count:]))), Options{})
			if (err != nil) != refused || refused && !strings.HasPrefix(err.Error(), "row 1901: the predictions hold") {
				t.Errorf("%q in %d rows: got %v", shape, count, err)
			}
		}
	}
}

func TestStructureIsRefused(t *testing.T) {
	// These are refused even if both sides have them, and so count as correct words.
	always := []string{
		"[00:0$N.000 --> 00:0$M.000]  $T", "[$N.00s -> $M.00s] $T", "<|$N.00|>$T<|$M.00|>", "$N\n00:00:0$N,000 --> 00:00:0$M,000\n$T\n", "[SPEAKER_01]: $T",
		"['$T']", `["$T"]`, `["$T", "$T"]`, "[['$T', 0.9]]", "('$T', 0.93)", "('$T',)", "{'text': '$T'}", `{"text": "$T"}`, "[{'translation_text': '$T'}]", "['$T' '$T']",
		"Hypothesis(score=-1.5, text='$T')", `b'\xe0\xa4\x86 $T'`, "[12, 7, 30$N]", "tensor([12, 7, 30$N])", `"\u0906\u091c\u0020\u092e $T"`,
		`<seg id="$N">$T</seg>`, "<p>$T</p>", "<s> $T </s>", "<doc>\n<text>$T</text>\n</doc>",
		"$T\t$T", "$N ||| $T ||| lm=-1.5 ||| -2.5", "utt$N,$T", "clip_$N.wav|$T", "$N,$T", "utt$N;$T", "start=$N.0 end=$M.0 $T", "text=$T score=0.$N",
		"1$N,20,8$N,20,8$N,44,1$N,44,$T", "H-$N\t-0.47\t$T", `{"id": $N, "text": "$T`, "img$N.png $T",
	}
	// A printed page may hold these, so for OCR they are refused only on one side.
	unprinted := []string{
		"[00:00:0$N] $T", "[00:0$N] $T", "00:00:0$N $T", "0:00:0$N.120,0:00:0$M.500\n$T\n", "0:0$N\n$T", "$N.00 $M.50 $T", "($N.0, $M.0) $T", "$T $N.25 $M.00", "[$N.0-$M.0] $T",
		"$N000 $M000 $T", "0 4$N000 $T", "00:0$N.000 - 00:0$M.000: $T", "$N.5-$M.5 $T", "SPEAKER_00 $N.2 $M.4 $T", "Dialogue: 0,0:00:0$N.00,0:00:0$M.00,Default,,0,0,0,,$T", "{$N00}{$M00}$T",
		"$T\t0.9$N", "call 1 s1 $N.0 $M.0 $T", "call A $N.00 0.20 word 0.9", "rec$N 1 s1 0.0 $M.0 <o> $T",
	}
	// These could be text, so they are refused only if the other side has nothing like them.
	oneSided := []string{"$T -0.4$N", "$T conf=$N", "0.9$N $T", "$T (0.9$N)", "$N. $T", "$N $T", "Speaker 1: $T", "0:0$N $T", "$T|0.9$N", "$T clip_$N.wav", "AB00$N $T", "**$T**"}
	lines := File{Lines: true}
	for _, shape := range slices.Concat(always, unprinted, oneSided) {
		for _, printed := range []bool{false, true} {
			pairs := [][2][]string{{spoken, shaped(shape, heard)}, {shaped(shape, spoken), heard}}
			if slices.Contains(always, shape) || slices.Contains(unprinted, shape) && !printed {
				pairs = append(pairs, [2][]string{shaped(shape, spoken), shaped(shape, heard)})
			}
			for i, pair := range pairs {
				for _, segments := range layouts(pair[0], pair[1]) {
					_, err := Check(segments, Options{References: lines, Predictions: lines, Printed: printed})
					if p := problem.As(err); p == nil || p.Code != problem.BadFormat || strings.Contains(p.Message, "बारिश") {
						t.Errorf("%q in pair %d of %d rows, printed %v: got %v, want bad_format", shape, i, len(segments), printed, err)
					}
					for _, o := range []Options{{Off: true}, {References: File{Verbatim: true}, Predictions: File{Verbatim: true}}} {
						if _, err := Check(segments, o); err != nil {
							t.Errorf("%q with %+v: %v", shape, o, err)
						}
					}
				}
			}
		}
	}
}

func TestHonestTextIsNotRefused(t *testing.T) {
	anywhere := []string{
		"$T 10:3$N", "1$N:30 $T", "$T at 1$N:30 - 1$M:45", "$N. $T", "($N) $T", "[$N] $T", "$T [$N]", "$T ॥ $N ॥", "$T || $N ||", "$T |", "$T।", "$T Rs 1$N.50", "1$N.5 kg $T", "19$N4 $T", "$N-03-2020 $T",
		"[noise] $T", "<noise> $T <laugh>", "<noise> $T </noise>", "<unk> $T", "{laugh} $T", "[$T]", "($T)", `"$T"`, `["$T"] $T`, "'$T'", "$T\t", "\t$T", "- $T", "A: $T", "<b>$T</b>", "$T -> $T", "a < b, $T", "$T: 3,000, 4,500",
		"COVID-19 $T", "$T x=$N", "@user$N $T", "$T https://example.org/$N", "$T &amp; $T", "$T (born 19$N0)", "$T $N.$M.2020", "$N.$M $T", "$T [1.5, 2.5]", "$T 1.$N -> 2.$M",
		"MH12AB123$N", "$N $M 7 0 3", "1$N.50", "1$N:30", "1$N/03/2020", "98$N 55$M 1234", "Speaker $N: $T", "**$T**", "f**k $T s**t", "@@ $T @@@", "$T Ġermanja u Ġappun $T", "~~~ $T", "$T ## $T", "$T ▁▁▁▁",
		"$T 1$N.00 3$M.00", "$T $N 1$N.00 18 3$M.00",
	}
	printed := []string{"$T $N.25 $M.00", "$N 100$M $T", "MH1$N AB 123$M", "KA0$N MX123$M", "DL$NC AB 12$M", "mh1$N ab 123$M", "0$N:30:00 $T", "$T\t1$N.00\t3$M.00"}
	for _, shape := range slices.Concat(anywhere, printed) {
		o := Options{References: File{Lines: true}, Predictions: File{Lines: true}, Printed: slices.Contains(printed, shape)}
		for _, rows := range []int{1, 2, len(spoken)} {
			for _, segments := range layouts(shaped(shape, spoken[:rows]), shaped(shape, heard[:rows])) {
				if _, err := Check(segments, o); err != nil {
					t.Errorf("%q on %d lines: %v", shape, rows, err)
				}
				for i := range segments {
					segments[i].References = nil
				}
				if _, err := Check(segments, o); err != nil {
					t.Errorf("%q on %d lines with no references: %v", shape, rows, err)
				}
			}
		}
	}
	// One side may have tags, punctuation or digits that the other lacks, and one row may look like anything.
	few := slices.Concat([]string{"[00:01.000 --> 00:02.000]\t['a']"}, spoken[1:])
	for _, texts := range [][]string{few, shaped("<noise> $T </noise>", spoken), shaped("$T <unk>", spoken), shaped("$T ।", spoken), shaped("$T 1$N:30", spoken), shaped("$T $N", spoken), shaped("f**k $T s**t $N", spoken)} {
		for _, segments := range [][]metrics.Segment{segmentsOf(texts, heard), segmentsOf(heard, texts)} {
			if _, err := Check(segments, Options{}); err != nil {
				t.Errorf("%q: %v", texts, err)
			}
		}
	}
}

func TestFurtherReferencesAreGuarded(t *testing.T) {
	for _, shape := range []string{"$T</s>", "$N.0 $M.0 $T"} {
		segments := segmentsOf(spoken, heard)
		for i, second := range shaped(shape, spoken) {
			segments[i].References = []string{spoken[i], second}
		}
		if _, err := Check(segments, Options{}); err == nil || !strings.Contains(err.Error(), "references of set 2") {
			t.Errorf("%q: got %v", shape, err)
		}
	}
}

func TestSharedEnding(t *testing.T) {
	for _, ending := range []string{"⁇", "END"} {
		segments := segmentsOf(spoken, shaped("$T "+ending+" ", heard))
		_, err := Check(segments, Options{})
		if err == nil {
			t.Fatalf("%s was scored", ending)
		}
		expression := regexp.MustCompile(`\(\?s\)\S+`).FindString(err.Error())
		rules, _ := strip.New(nil, strings.Replace(expression, "ENDING", ending, 1))
		if _, _ = rules.Apply(segments); segments[1].Predictions[0] != heard[1] {
			t.Errorf("%v: the cure gives %v", err, segments[1])
		}
	}
	if _, err := Check(segmentsOf(spoken, slices.Repeat([]string{"thank you"}, len(spoken))), Options{}); err != nil {
		t.Errorf("a system that always says the same: %v", err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("1.0 2.0 a\n2.0 3.0 b\n3.0 4.0 c", "[00:01 --> 00:02] <think>['a']")
	f.Fuzz(func(t *testing.T, reference, prediction string) {
		if _, err := Check(segmentsOf([]string{reference, prediction}, []string{prediction, reference}), Options{}); err != nil && problem.As(err) == nil {
			t.Errorf("got %v", err)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	references := texttest.MadeUp(1, 60_000, 10)
	predictions := texttest.Garbled(1, references, 0.3)
	for name, predictions := range map[string][]string{"sound": predictions, "shifted": slipped(predictions, 100, 1), "unrelated": texttest.MadeUp(2, 60_000, 10)} {
		segments := segmentsOf(references, predictions)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Check(segments, Options{})
			}
		})
	}
}
