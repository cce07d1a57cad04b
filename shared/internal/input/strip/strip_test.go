package strip

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

func TestCures(t *testing.T) {
	const same = "="
	for cure, cases := range map[string]map[string]string{
		Reasoning: {
			"<think>a\nb</think>\n\nएक": "एक", "a b</think> एक": "एक", "एक <think>a</think> दो<think>b</think>": "एक दो", "<think>a</think>b</think>एक": "एक",
			"<thinking>a</thinking>एक": "एक", "[THINK]a[/THINK]एक": "एक", "<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>एक": "एक", "<thinking> एक": same,
			"<think>never ends": "", " I think so ": same,
		},
		Fences: {
			"```text\nएक\nदो\n```\n": "एक\nदो", "```एक दो```": "एक दो", "```\nएक": "एक", "````md\n```\na\n```\n````": "```\na\n```", "```one\n```": "one", "```एक\nदो```": "एक\nदो",
			"```\na\n```\nb": same, "a ```b```": same,
		},
		Tokens: {
			"<|hi|><|0.00|> एक<|1.00|><|1.00|> दो<|endoftext|>": "एक दो", "<s>एक</s><pad><pad>": "एक", "एक<end_of_turn>\n": "एक", "एक<｜end▁of▁sentence｜>": "एक", "a<EOS>\nb": "a\nb",
			"<|im_start|>assistant\nएक<|im_end|>": "एक", "<|start_header_id|>assistant<|end_header_id|>\n\nएक": "एक", "<|im_start|>model cars": "model cars",
			"<unk> [UNK] <noise> a <| b |>": same,
		},
		Timestamps: {
			"[00:01.000 --> 00:04.000]  एक [0:04 --> 0:05] दो": "एक दो", "00:00:01,000 --> 00:00:02,000\nएक": "एक", "[1.00s -> 2.50s] a\n[00:03] b\n3.0 4.5 c": "a\nb\nc",
			"(00:05) a <1.00> b": "a b", "at 10:30 or 1.5 -> 2.5 [1.2, 3.4] [12]": same, "10:30 is late": same,
		},
		Speakers: {
			"[SPEAKER_00]: एक [SPEAKER_01]: दो": "एक दो", "Speaker 1: a\nspk_2: b\n**Speaker A:** c\n(speaker 0) d\nSPEAKER_03 e": "a\nb\nc\nd\ne",
			"the Speaker said: speaker 2 is a loudspeaker 3: no": same,
		},
		Subwords: {
			"कि@@ ता@@ ब पढ़@@": "किताब पढ़", "▁कि ताब ▁पढ़ ो ▁ ।": "किताब पढ़ो ।", "कि ताब</w> पढ़ो</w>": "किताब पढ़ो", "<w>a b</w>": same, "कि ##ताब पढ़ो": "किताब पढ़ो", "the Ġcaf Ã© Ġis Ġopen": "the café is open", "a b c d e▁f": "a b c d e f",
			"##a @@ b ## c ### d @@@ e": same, "il-Ġermanja u Ġappun u Ġordan huma pajjiżi": same,
		},
	} {
		for text, want := range cases {
			if want == same {
				want = text
			}
			if got := Text(cure, text); got != want {
				t.Errorf("%s of %q: got %q, want %q", cure, text, got, want)
			}
		}
	}
}

func TestTheSettingOffersEveryCure(t *testing.T) {
	row, _ := settings.Lookup("strip")
	if got, want := slices.Sorted(slices.Values(row.Choices)), slices.Sorted(slices.Values(Names())); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestApplyEditsEveryTextAndSharesNone(t *testing.T) {
	with := func(s string) []metrics.Segment {
		return []metrics.Segment{{References: []string{"a"}}, {
			References: []string{"a", s}, Predictions: []string{s, s}, Lattice: [][]string{{"a", s}},
			Conversation: &metrics.Conversation{Reference: []metrics.Turn{{Text: s}}, Prediction: []metrics.Turn{{Text: s}}},
		}}
	}
	shared := with("**b**</s>")
	segments := slices.Clone(shared)
	rules, _ := New([]string{Markdown, Tokens}, "")
	if changes, err := rules.Apply(segments); err != nil || changes.Stripped != 1 {
		t.Errorf("got %+v, %v", changes, err)
	}
	if diff := cmp.Diff(with("b"), segments) + cmp.Diff(with("**b**</s>"), shared); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdownKeepsTables(t *testing.T) {
	segments := []metrics.Segment{{References: []string{"one\ntwo"}, Predictions: []string{"| one | two |\n|-|-|"}}}
	rules, _ := New([]string{Markdown}, "")
	_, err := rules.Apply(segments)
	if s := segments[0]; err != nil || s.References[0] != "one two" || s.Predictions[0] != "one two" || len(s.Tables.Prediction) != 1 || s.Tables.Reference != nil {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestTooManyMarksAreRefused(t *testing.T) {
	rules, _ := New([]string{Tokens}, "")
	_, err := rules.Apply([]metrics.Segment{{Predictions: []string{strings.Repeat("<", mostWork/32)}}})
	if problem.As(err) == nil || problem.As(err).Code != problem.TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestExtract(t *testing.T) {
	var segments []metrics.Segment
	for _, candidates := range [][]string{{"<think>Answer: no</think>Answer: a\nBye", "b", "Answer: c"}, {"sorry"}, nil} {
		segments = append(segments, metrics.Segment{References: []string{"Answer: r"}, Predictions: candidates})
	}
	rules, _ := New([]string{Reasoning}, "Answer: (.*)")
	changes, err := rules.Apply(segments)
	if err != nil || !cmp.Equal(changes, Changes{Stripped: 1, Extracted: 1, Unmatched: []int{1}}) ||
		!slices.Equal(segments[0].Predictions, []string{"a", "", "c"}) || segments[1].Predictions != nil || segments[0].References[0] != "Answer: r" {
		t.Errorf("got %+v, %v and %v", changes, err, segments)
	}
	for _, expression := range []string{"(", "no group"} {
		if _, err := New(nil, expression); problem.As(err) == nil {
			t.Errorf("%q: got %v", expression, err)
		}
	}
}

func FuzzCures(f *testing.F) {
	f.Add("<think>a</think>```\n[0:01 --> 0:02] [SPEAKER_00]: ▁a b@@ c ##d Ġe Ġf</s>\n```")
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "")
		for _, cure := range Names() {
			if got := Text(cure, s); len(got) > len(s) || !utf8.ValidString(got) {
				t.Errorf("%s gave %q", cure, got)
			}
		}
	})
}
