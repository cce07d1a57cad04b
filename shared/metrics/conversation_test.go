package metrics_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// turns reads turns such as "A 0 2.5 two words", or "A - two words" with no times.
func turns(lines ...string) (made []metrics.Turn) {
	for _, line := range lines {
		f := strings.Fields(line)
		turn := metrics.Turn{Speaker: strings.Trim(f[0], "?"), Text: strings.Join(f[2:], " "), Timed: f[1] != "-"}
		if turn.Timed {
			turn.Start, _ = strconv.ParseFloat(f[1], 64)
			turn.End, _ = strconv.ParseFloat(f[2], 64)
			turn.Text = strings.Join(f[3:], " ")
		}
		made = append(made, turn)
	}
	return made
}

func recording(reference, prediction []metrics.Turn, scored ...metrics.Span) metrics.Segment {
	text := func(turns []metrics.Turn) (words string) {
		for _, t := range turns {
			words += t.Text + " "
		}
		return words
	}
	s := segment(text(prediction), text(reference))
	s.Conversation = &metrics.Conversation{Reference: reference, Prediction: prediction, Scored: scored}
	return s
}

// randomRecording has whole seconds as times, and speakers who overlap even themselves.
func randomRecording(r *rand.Rand) metrics.Segment {
	side := func(names string) (made []metrics.Turn) {
		speakers := 1 + r.IntN(len(names))
		for range r.IntN(8) {
			start := r.IntN(30)
			line := fmt.Sprintf("%c %d %d", names[r.IntN(speakers)], start, start+r.IntN(9))
			for range r.IntN(6) {
				line += " " + []string{"a", "b", "cc", "हाँ"}[r.IntN(4)]
			}
			made = append(made, turns(line)...)
		}
		return made
	}
	s := recording(side("ABCD"), side("wxyz"))
	if r.IntN(3) == 0 {
		s.Conversation.Scored = []metrics.Span{{Start: 20, End: 27}, {Start: float64(r.IntN(9)), End: float64(9 + r.IntN(14))}}
	}
	return s
}

// eachMatching visits every way to give some of the refs one each of the hyps. -1 is no match.
func eachMatching(refs, hyps int, chosen []int, visit func(matches []int)) {
	if len(chosen) == refs {
		visit(chosen)
		return
	}
	for h := -1; h < hyps; h++ {
		if h < 0 || !slices.Contains(chosen, h) {
			eachMatching(refs, hyps, append(chosen, h), visit)
		}
	}
}

// slowWord is a word with its times as fractions over total.
type slowWord struct {
	text              string
	speaker           int
	start, end, total int
}

func slowWords(turns []metrics.Turn, scored []metrics.Span) (all []slowWord, bySpeaker [4][]slowWord) {
	turns = slices.Clone(turns)
	slices.SortStableFunc(turns, func(a, b metrics.Turn) int { return cmp.Compare(a.Start, b.Start) })
	for _, t := range turns {
		if scored != nil && !slices.ContainsFunc(scored, func(s metrics.Span) bool { return t.Start < s.End && s.Start < t.End }) {
			continue
		}
		total := utf8.RuneCountInString(strings.ReplaceAll(t.Text, " ", ""))
		at := int(t.Start) * total
		for text := range strings.FieldsSeq(t.Text) {
			w := slowWord{text, int(t.Speaker[0] % 4), at, at + int(t.End-t.Start)*utf8.RuneCountInString(text), total}
			all, bySpeaker[w.speaker], at = append(all, w), append(bySpeaker[w.speaker], w), w.end
		}
	}
	return all, bySpeaker
}

func slowTimedDistance(ref, hyp []slowWord, collar int) int {
	row := make([]int, len(hyp)+1)
	for j := range row {
		row[j] = j
	}
	for _, r := range ref {
		above := slices.Clone(row)
		row[0]++
		for j, h := range hyp {
			row[j+1] = min(row[j], above[j+1]) + 1
			middle, scale := (h.start+h.end)*r.total, 2*h.total
			if (r.start-collar*r.total)*scale < middle && middle < (r.end+collar*r.total)*scale {
				row[j+1] = min(row[j+1], above[j]+max(strings.Compare(r.text, h.text), strings.Compare(h.text, r.text)))
			}
		}
	}
	return row[len(hyp)]
}

func TestCPWERAndTCPWEREqualTryingEveryMatching(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for spec, collar := range map[string]int{"cpwer": 1000, "tcpwer": 5, "tcpwer:collar=0": 0, "tcpwer:collar=1": 1} {
		m := newMetric(t, spec, "")
		for range 500 {
			s := randomRecording(r)
			allRefs, refs := slowWords(s.Conversation.Reference, s.Conversation.Scored)
			allHyps, hyps := slowWords(s.Conversation.Prediction, s.Conversation.Scored)
			var saved [4][4]int
			for i := range 16 {
				ref, hyp := refs[i/4], hyps[i%4]
				saved[i/4][i%4] = len(ref) + len(hyp) - slowTimedDistance(ref, hyp, collar)
			}
			want := math.MaxInt
			eachMatching(4, 4, nil, func(matches []int) {
				edits := len(allRefs) + len(allHyps)
				for ref, hyp := range matches {
					if hyp >= 0 {
						edits -= saved[ref][hyp]
					}
				}
				want = min(want, edits)
			})
			pairs, _ := m.Speakers(s)
			var shown [4]int64
			for _, pair := range pairs {
				for _, op := range pair.Alignment.Ops {
					shown[op]++
				}
			}
			d := score(t, m, s).Details
			counted := [4]int64{d["hits"].(int64), d["substitutions"].(int64), d["deletions"].(int64), d["insertions"].(int64)}
			if counted != shown || counted[1]+counted[2]+counted[3] != int64(want) || counted[0]+counted[1]+counted[2] != int64(len(allRefs)) {
				t.Fatalf("%s of %+v counts %v and shows %v, want %d edits in %d words", spec, *s.Conversation, counted, shown, want, len(allRefs))
			}
		}
	}
}

func TestWDEREqualsTryingEveryMatching(t *testing.T) {
	r, wder, wer := rand.New(rand.NewPCG(6, 6)), newMetric(t, "wder", ""), newMetric(t, "wer", "")
	for range 500 {
		s := randomRecording(r)
		ref, _ := slowWords(s.Conversation.Reference, s.Conversation.Scored)
		hyp, _ := slowWords(s.Conversation.Prediction, s.Conversation.Scored)
		text := func(words []slowWord) (joined string) {
			for _, w := range words {
				joined += w.text + " "
			}
			return joined
		}
		a, _ := wer.Align(segment(text(hyp), text(ref)))
		var aligned [][2]int
		for _, op := range a.Ops {
			switch op {
			case metrics.Deletion:
				ref = ref[1:]
			case metrics.Insertion:
				hyp = hyp[1:]
			default:
				aligned, ref, hyp = append(aligned, [2]int{ref[0].speaker, hyp[0].speaker}), ref[1:], hyp[1:]
			}
		}
		want := len(aligned)
		eachMatching(4, 4, nil, func(matches []int) {
			want = min(want, len(slices.DeleteFunc(slices.Clone(aligned), func(p [2]int) bool { return matches[p[0]] == p[1] })))
		})
		if d := score(t, wder, s).Details; d["wrong_speaker"] != int64(want) || d["aligned_words"] != int64(len(aligned)) {
			t.Fatalf("%+v has %v, want %d of %d", *s.Conversation, d, want, len(aligned))
		}
	}
}

// frames says who speaks in each second that is scored.
func frames(turns []metrics.Turn, scored []metrics.Span) (speaking [40][4]bool) {
	for _, t := range turns {
		for second := t.Start; second < t.End; second++ {
			speaking[int(second)][t.Speaker[0]%4] = scored == nil ||
				slices.ContainsFunc(scored, func(s metrics.Span) bool { return s.Start <= second && second < s.End })
		}
	}
	return speaking
}

func TestDERAndJEREqualCountingEachSecond(t *testing.T) {
	r, der, jer := rand.New(rand.NewPCG(7, 7)), newMetric(t, "der", ""), newMetric(t, "jer", "")
	count := func(frames [40][4]bool, test func(second, speaker int) bool) (n float64) {
		for i := range 4 * len(frames) {
			if frames[i/4][i%4] && test(i/4, i%4) {
				n++
			}
		}
		return n
	}
	for range 300 {
		s := randomRecording(r)
		ref, hyp := frames(s.Conversation.Reference, s.Conversation.Scored), frames(s.Conversation.Prediction, s.Conversation.Scored)
		speech, most := count(ref, func(int, int) bool { return true }), 0.0
		for second := range ref {
			now := func(at, _ int) bool { return at == second }
			most += max(count(ref, now), count(hyp, now))
		}
		wantDER, wantJER := math.Inf(1), math.Inf(1)
		eachMatching(4, 4, nil, func(matches []int) {
			right, errors, speakers := 0.0, 0.0, 0.0
			for speaker, match := range matches {
				if own := count(ref, func(_, n int) bool { return n == speaker }); own > 0 {
					both := count(hyp, func(second, n int) bool { return n == match && ref[second][speaker] })
					either := own + count(hyp, func(_, n int) bool { return n == match }) - both
					right, errors, speakers = right+both, errors+1-both/either, speakers+1
				}
			}
			wantDER, wantJER = min(wantDER, (most-right)/speech), min(wantJER, errors/speakers)
		})
		gotDER, gotJER := score(t, der, s).Value, score(t, jer, s).Value
		if speech == 0 && math.IsNaN(gotDER) && math.IsNaN(gotJER) {
			continue
		}
		if !(math.Abs(gotDER-wantDER) < 1e-9 && math.Abs(gotJER-wantJER) < 1e-9) {
			t.Fatalf("%+v has DER %v and JER %v, want %v and %v", *s.Conversation, gotDER, gotJER, wantDER, wantJER)
		}
	}
}

func TestConversationValues(t *testing.T) {
	wordByWord := turns("x 0 1 twenty", "x 1 2 five", "x 2 3 [loud", "x 3 4 noise]", "x 4 5 rupees")
	for _, c := range []struct {
		name, spec string
		metrics.Segment
		want float64
	}{
		{"overlapping speakers", "cpwer", recording(turns("A 0 4 a b", "B 1 3 c", "A 4 5 d"), turns("y 0 3 c", "x 1 5 a b d")), 0},
		{"no times", "cpwer", recording(turns("A - a", "B - b", "A - c"), turns("x - c", "y - b", "x - a")), 2. / 3},
		{"turns with no speaker are one more", "cpwer", recording(turns("A - a b"), turns("x - a", "? - b")), 1},
		{"a window's edge is outside it", "tcpwer", recording(turns("A 0 0.1 a"), turns("x 5 5.2 a")), 2},
		{"just inside the window", "tcpwer", recording(turns("A 0 0.1 a"), turns("x 5 5.199 a")), 0},
		{"one word in each turn", "tcpwer:tags=drop:numbers=digits", recording(turns("A 0 5 25 rupees"), wordByWord), 0},
		{"a number does not cross a reply", "cpwer:numbers=digits", recording(turns("A - 20", "B - ok", "A - 5"), turns("x - twenty", "y - ok", "x - five")), 0},
		{"round brackets", "cpwer:tags=all", recording(turns("A - टच (touch) करो"), turns("x - टच करो")), 0},
		{"compounds", "cpwer:compounds=merge", recording(turns("A - go on line", "B - webcast"), turns("x - go online", "y - web cast")), 0},
		{"compounds in time", "tcpwer:compounds=merge", recording(turns("A 0 3 go on line", "B 3 4 webcast"), turns("x 0 3 go online", "y 3 4 web cast")), 0},
		{"a late compound", "tcpwer:compounds=merge", recording(turns("A 0 1 go", "A 1 3 on line"), turns("x 0 1 go", "x 60 62 online")), 1},
		{"a compound's speaker", "wder:compounds=merge", recording(turns("A - a b c", "B - d on line"), turns("x - a b c", "y - d", "z - online")), 1. / 6},
		{"the collar is on each side", "der:collar=1", recording(turns("A 0 10"), turns("x 0 7")), 2. / 8},
		{"turns that touch have a collar between them", "der:collar=1", recording(turns("A 0 5", "A 5 10"), turns("x 0 7")), 2. / 6},
		{"turns that overlap have none", "der:collar=1", recording(turns("A 0 6", "A 5 10"), turns("x 0 7")), 2. / 8},
		{"a turn that the UEM cuts has a collar there", "der:collar=1", recording(turns("A 0 20", "B 10 12"), turns("x 0 7"), metrics.Span{End: 10}), 2. / 8},
		{"speakers are matched before the collar", "der:collar=1", recording(turns("A 0 2", "A 3 5", "B 10 13"), turns("x 0 2", "x 3 5", "x 10 13")), 1},
	} {
		if got := score(t, newMetric(t, c.spec, "en"), c.Segment).Value; !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("%s: %s = %v, want %v", c.name, c.spec, got, c.want)
		}
	}
}

func TestEquivalentsApplyToConversationsAndKeywords(t *testing.T) {
	e, err := metrics.ParseEquivalents("doctor\tडॉक्टर\n")
	if err != nil {
		t.Fatal(err)
	}
	s := recording(turns("A 0 2 the doctor"), turns("x 0 2 the डॉक्टर"))
	s.Keywords = &metrics.Keywords{List: []string{"डॉक्टर"}}
	for _, spec := range []string{"cpwer", "tcpwer", "bwer"} {
		m, err := newMetric(t, spec, "").WithEquivalents(e)
		if err != nil {
			t.Fatal(err)
		}
		if got := score(t, m, s).Value; got != 0 {
			t.Errorf("%s = %v, want 0", spec, got)
		}
	}
}

func TestSpeakersAreNamedAsTheyWereMatched(t *testing.T) {
	two, three := turns("B 5 9 c d", "A 0 4 a b"), turns("z 20 21 e", "x 5 9 c d", "y 0 4 a b")
	for _, spec := range []string{"cpwer", "tcpwer", "wder", "der", "jer"} {
		for want, s := range map[string]metrics.Segment{"A=y B=x +z": recording(two, three), "y=A x=B z-": recording(three, two)} {
			pairs, _ := newMetric(t, spec, "").Speakers(s)
			var got []string
			for _, p := range pairs {
				sign := map[[2]bool]string{{}: "=", {true, false}: "-", {false, true}: "+"}[[2]bool{p.Missed, p.Added}]
				got = append(got, p.Reference+sign+p.Prediction)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s matches %v, want %s", spec, got, want)
			}
		}
	}
}

func TestImpossibleTurnsAreRefused(t *testing.T) {
	var crowd []metrics.Turn
	for n := range 257 {
		crowd = append(crowd, turns(fmt.Sprintf("s%d %d 300 word", n, n))...)
	}
	for _, spec := range []string{"cpwer", "tcpwer", "wder", "der", "jer"} {
		m := newMetric(t, spec, "")
		if got := score(t, m, recording(crowd[1:], crowd[1:])).Value; got != 0 {
			t.Errorf("%s of 256 speakers = %v, want 0", spec, got)
		}
		refused := map[string][]metrics.Turn{"more than 256 speakers": crowd}
		if spec != "cpwer" && spec != "wder" {
			refused["ends before it starts"], refused["give each turn its start"] = turns("x 5 2 a"), turns("x NaN 2 a")
			refused["100 hours"], refused["no times"] = turns("x 0 1e300 a"), turns("x 0 1 a", "x - b")
		}
		for want, prediction := range refused {
			_, err := metrics.Measure(t.Context(), []metrics.Segment{recording(nil, nil), recording(turns("A 0 1 a"), prediction)}, m)
			if p := problem.As(err); p == nil || !strings.Contains(p.Message, want) || !strings.Contains(p.Message, "segment 2") {
				t.Errorf("%s gives %v, want a message with %q", spec, err, want)
			}
		}
	}
}

func TestTCPWERHasNoScoreWhereHundredsOfWordsAreAtOneTime(t *testing.T) {
	heap := turns("A 0 0" + strings.Repeat(" a b", 251))
	got := score(t, newMetric(t, "tcpwer", ""), recording(heap, heap))
	if !math.IsNaN(got.Value) || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0].Message, "smaller collar") {
		t.Errorf("got %+v", got)
	}
}
