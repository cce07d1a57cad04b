package render

import (
	"strings"
	"testing"
	"time"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func TestLeaderboardPageStates(t *testing.T) {
	scores := eval.Scores{score("wer", 0.1, 0.05, 0.15)}
	notice := func(code problem.Code) *eval.Notice { return &eval.Notice{Code: code, Message: "a quote from a file"} }
	l := &eval.Leaderboard{Task: "asr", Benchmark: "bench", Metric: "wer", Scoring: 2, Systems: []eval.Standing{
		{System: "a", Status: eval.Running, Placing: placed(1, scores...)},
		{System: "b", Status: eval.Failed, Placing: placed(1, scores...), Error: notice(problem.Internal)},
		{System: "c", Status: eval.Complete, Placing: placed(3, scores[0], score("bleu", 0.3)), Warnings: []eval.Notice{*notice(problem.RowsShifted)}},
		{System: "d", Status: eval.Waiting},
		{System: "e", Status: eval.Failed, Error: notice(problem.BadFormat)},
		{System: "f", Status: eval.Complete, Note: "it has no wer score"},
	}}
	l.Systems[1].PValue = new(0.5)
	page := words(written(LeaderboardPage, l))
	wantAll(t, page, "6 systems", "Scoring is under way for 2 systems", "Ranked by wer lower is better",
		"1 tied a running 10.00 [5.00, 15.00] n/a",
		"1 tied b failed Error: internal "+problem.Internal.Sentence()+" 10.00 [5.00, 15.00] 0.5000 n/a",
		"3 c Warning: rows_shifted "+problem.RowsShifted.Sentence()+" 10.00 [5.00, 15.00] 30.00",
		"d waiting It has no result yet", "e failed bad_format "+problem.BadFormat.Sentence(), "f complete it has no wer score")
	wantNone(t, page, "a quote from a file")

	l.Systems[1].TooFew = true
	wantAll(t, words(written(LeaderboardPage, l)), "1 too few a", "1 too few b")
	wantAll(t, words(written(LeaderboardPage, &eval.Leaderboard{Task: "asr"})), "No system has a rank yet")
}

func TestTheVerdictStandsFirst(t *testing.T) {
	system := func(name string, rank int, value, p float64) eval.Standing {
		s := eval.Standing{System: name, Placing: placed(rank, score("wer", value))}
		s.PValue = &p
		return s
	}
	for want, systems := range map[string][]eval.Standing{
		"1 system a is the only ranked system.": {system("a", 1, 0.1, 0)},
		"2 systems a leads, and the lead is real. a is 5.00 points of wer ahead of b. A paired test finds that chance is unlikely to give such a gap (p = 0.0100).": {
			system("a", 1, 0.1, 0), system("b", 2, 0.15, 0.01)},
		"3 systems There is no clear leader: a and b share the first rank. a is 1.00 points of wer ahead of b. A paired test finds that chance alone could give such a gap (p = 0.4000).": {
			system("a", 1, 0.1, 0), system("b", 1, 0.11, 0.4), system("c", 3, 0.3, 0.001)},
	} {
		wantAll(t, words(written(LeaderboardPage, &eval.Leaderboard{Metric: "wer", Systems: systems})), want)
	}
}

func TestANoticeAboutTheBenchmarkStandsOnce(t *testing.T) {
	inferred, shifted := eval.Notice{Code: problem.LanguageInferred}, eval.Notice{Code: problem.RowsShifted}
	system := eval.Standing{System: "a", Placing: placed(1, score("wer", 0.1)), Warnings: []eval.Notice{inferred, shifted}, Checks: &checks.Counts{Overlong: 2}}
	l := &eval.Leaderboard{Metric: "wer", Systems: []eval.Standing{system, system, system}}
	page := written(LeaderboardPage, l)
	for text, want := range map[string]int{inferred.Code.Sentence(): 1, shifted.Code.Sentence(): 3, "To check: 2 overlong": 3} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%q stands %d times, want %d", text, got, want)
		}
	}
	if len(l.Systems[0].Warnings) != 2 {
		t.Error("the leaderboard was changed")
	}
}

func TestEachTeamsBestComesFirst(t *testing.T) {
	var entries []eval.Entry
	for i, c := range [][3]string{{"red", "one", "a b c d"}, {"red", "two", "a b c d"}, {"blue", "one", "a"}} {
		e := evaluate(t, "asr", "en", pairs(strings.Split(strings.Repeat("|a b c d|"+c[2], 12), "|")[1:]...), "wer")
		entries = append(entries, eval.Entry{
			System: c[0] + "/" + c[1], Team: c[0], Submitted: time.Date(2026, 3, 1+i, 9, 30, 0, 0, time.UTC),
			Result: e.Result, Rows: func() ([]eval.Column, error) { return e.Columns, nil },
		})
	}
	board := must(eval.Rank(t.Context(), "asr", "bench", entries))
	best, all, _ := strings.Cut(words(written(LeaderboardPage, board)), "All submissions, ranked by")
	wantAll(t, best, "3 systems 2 teams red/one leads, and the lead is real", "1 red/one Team red, 2026-03-01 09:30:00 UTC", "2 blue/one")
	wantNone(t, best, "red/two")
	wantAll(t, all, "1 tied red/two Team red, 2026-03-02 09:30:00 UTC", "3 blue/one")
	wantAll(t, exported(t, CSV, board), "System,Rank,Status,Team,Rank among best,Submitted,wer\n",
		"red/two,1,complete,red,,2026-03-02T09:30:00Z,0.00\nblue/one,3,complete,blue,2,2026-03-03T09:30:00Z,75.00\n")
}

func TestOutliersLeaveTheAxis(t *testing.T) {
	for _, c := range []struct {
		values []float64
		kept   int
	}{
		{[]float64{0.4, 3.5}, 2},
		{[]float64{0.4, 0.45, 3.5}, 2},
		{[]float64{0.4, 0.42, 3.5, 9}, 2},
		{[]float64{1, 0.53, 0.5, 0.48, 0}, 3},
		{[]float64{0.1, 0.2, 0.3, 0.35, 0.4}, 5},
		{[]float64{0.53, 0.5, 0.35, 0.18, 0}, 4},
		{[]float64{0.3, 0.3, 0.35}, 3},
	} {
		scores := []*eval.Score{nil, {}}
		for _, v := range c.values {
			scores = append(scores, new(score("wer", v, v-0.01, v+0.01)))
		}
		if got := len(withoutOutliers(scores)); got != c.kept {
			t.Errorf("%v: %d are kept, want %d", c.values, got, c.kept)
		}
	}
}

// These are the error rates of three Whisper models on Hindi, of which one loops.
func TestAWideIntervalDoesNotKeepAnOutlierOnTheAxis(t *testing.T) {
	scores := []*eval.Score{new(score("wer", 0.8416, 0.7502, 0.9343)), new(score("wer", 0.8508, 0.8225, 0.8818)), new(score("wer", 3.5087, 3.3265, 3.6863))}
	if a := newAxis(withoutOutliers(scores)); a.high > 1 {
		t.Errorf("the axis reaches %.2f", a.high)
	}
}

func TestAnAxisWithoutScoresHasNoTicks(t *testing.T) {
	if a := newAxis([]*eval.Score{{Spec: "wer"}}, 0); a.Ticks != nil {
		t.Errorf("got %v", a.Ticks)
	}
}

func TestTheGridShadesByScoreAndNamesWeakParts(t *testing.T) {
	l := &eval.Leaderboard{Metric: "chrf", Parts: map[string]eval.Extent{"easy": {}, "hard": {}}}
	for i, values := range [][2]float64{{0.9, 0.31}, {0.67, 0.3}, {0.31, 0.1}} {
		l.Systems = append(l.Systems, eval.Standing{System: string(rune('a' + i)), Placing: placed(i+1, score("chrf", 0.5)), Parts: map[string]eval.Placing{
			"easy": placed(i+1, score("chrf", values[0])), "hard": placed(i+1, score("chrf", values[1])),
		}})
	}
	wantAll(t, written(LeaderboardPage, l), `class="shade s10 first" title="Rank 1: 90.00 "`, `class="shade s7" title="Rank 2: 67.00 "`,
		`class="shade s3 weak" title="Rank 3: 31.00 "`, `class="shade s3 first weak" title="Rank 1: 31.00 "`,
		`<a href="#ranked-2"><bdi dir="ltr">b</bdi></a><small>Weakest: hard</small>`, `<tr id="ranked-2"`)

	few := l.Systems[0].Parts["easy"]
	few.TooFew = true
	l.Systems[0].Parts["easy"] = few
	wantAll(t, written(LeaderboardPage, l), `class="shade s10" title`, "Too few units to test in easy")
}

func TestABlindLeaderboardListsFilesAndNoScores(t *testing.T) {
	closes := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	l := &eval.Leaderboard{Metric: "wer", Rules: &eval.Rules{MaxSubmissions: 5, Closes: closes, Blind: true}, Systems: []eval.Standing{
		{System: "red/one", Team: "red", Role: eval.PrimaryFile, Status: eval.Complete, Placing: placed(1, score("wer", 0.1234))},
		{System: "ours", Role: eval.Baseline, Status: eval.Complete, Placing: placed(2, score("wer", 0.2345))},
		{System: "red/two", Team: "red", Role: eval.Contrastive, Status: eval.Complete, Placing: placed(0, score("wer", 0.0456))},
	}}
	l.Systems[0].AmongBest, l.Systems[1].AmongBest = &l.Systems[0].Place, &l.Systems[1].Place
	rules := strings.Join(rulesFacts(l), " ")
	wantAll(t, words(written(LeaderboardPage, l)), rules, "1 red/one primary", "2 ours baseline 23.45", "Contrastive files", "– red/two contrastive Team red 4.56")
	public := words(written(LeaderboardPage, l.Blinded()))
	wantAll(t, public, rules, "Submissions", "ours baseline complete", "red/two contrastive")
	wantNone(t, public, "12.34", "23.45", "4.56", "leads", "Ranked")
}
