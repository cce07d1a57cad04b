package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/lang/texttest"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// erring returns systems of 40 one-word segments that get the first few wrong.
// Two that differ by k errors have p = 2/2^k, so 6 tells them apart and 5 does not.
func erring(t *testing.T, opts Options, errorCounts ...int) []*Evaluation {
	return evaluate(t, opts, withErrors(errorCounts...)...)
}

func withErrors(errorCounts ...int) []*input.Corpus {
	references := texttest.MadeUp(1, 40, 1)
	var corpora []*input.Corpus
	for _, n := range errorCounts {
		corpora = append(corpora, corpusOf(references, slices.Concat(texttest.Garbled(1, references[:n], 1), references[n:])))
	}
	return corpora
}

// entriesOf stores the evaluations and reads them back, as the bucket does.
func entriesOf(t *testing.T, evaluations ...*Evaluation) []Entry {
	var entries []Entry
	for _, e := range evaluations {
		result, err := ParseResult(e.Result.JSON())
		if err != nil {
			t.Fatal(err)
		}
		file := storedRows(t, e.Columns)
		entries = append(entries, Entry{System: result.System, Result: result, Rows: func() ([]Column, error) {
			return ReadRows(bytes.NewReader(file), result.Primary)
		}})
	}
	return entries
}

func wantRanks(t *testing.T, entries []Entry, want string) *Leaderboard {
	t.Helper()
	board, err := Rank(t.Context(), task.ASR, "bench", entries)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range board.Systems {
		if s.Rank == nil {
			got = append(got, fmt.Sprintf("%s:%s", s.System, s.Status))
		} else {
			got = append(got, fmt.Sprintf("%s:%d", s.System, *s.Rank))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	return board
}

func TestRankTestsAgainstTheLeader(t *testing.T) {
	// d cannot be told from c, but it can from c's leader.
	for _, spec := range []string{"wer", "top1"} {
		entries := entriesOf(t, erring(t, asking(spec, "cer"), 30, 1, 5, 9, 12, 1)...)
		board := wantRanks(t, entries, "b:1 f:1 c:1 d:4 e:4 a:6")
		slices.Reverse(entries)
		if again := wantRanks(t, entries, "b:1 f:1 c:1 d:4 e:4 a:6"); board.Metric != spec || !bytes.Equal(board.JSON(), again.JSON()) {
			t.Errorf("got %s, and reversed %s", board.JSON(), again.JSON())
		}
	}
}

func TestRankTakesAnyResultThatHasTheMetric(t *testing.T) {
	opts := asking("wer", "bertscore")
	evaluations := pending(t, opts, withErrors(1, 20)...)
	evaluations[1].Result.Fail(problem.Errorf(problem.Internal, "a shard was lost"))
	refused := Failure(Identity{System: "bad"}, problem.Errorf(problem.BadFormat, "line 3"))
	entries := append(entriesOf(t, evaluations...), Entry{System: "new"}, Entry{System: "bad", Result: refused})
	board := wantRanks(t, entries, "a:1 b:2 bad:failed new:waiting")
	if s := board.Systems; s[0].Status != Running || s[1].Status != Failed || *s[2].Error != NoticeOf(problem.BadFormat) {
		t.Errorf("got %s", board.JSON())
	}
}

func TestRankLeavesOutWhatLacksTheMetric(t *testing.T) {
	opts := asking("bertscore", "wer")
	wantRanks(t, entriesOf(t, erring(t, opts, 1)...), "a:complete")
	if board := wantRanks(t, entriesOf(t, pending(t, opts, withErrors(1)...)...), "a:running"); board.Metric != "bertscore" || board.Systems[0].Note == "" {
		t.Errorf("got %s", board.JSON())
	}
	if board := wantRanks(t, nil, ""); !bytes.Contains(board.JSON(), []byte(`"systems": []`)) {
		t.Errorf("got %s", board.JSON())
	}
}

func TestUnlikeResultsAreNeverRankedOrCompared(t *testing.T) {
	opts := asking("bleu")
	usual := erring(t, opts, 1, 1)
	shorter := evaluate(t, opts, corpusOf([]string{"x"}, []string{"y"}))[0]
	opts.Settings.Language = "en"
	english := erring(t, opts, 1)[0]
	english.Result.System, shorter.Result.System = "0", "1"
	board := wantRanks(t, entriesOf(t, english, shorter, usual[0], usual[1]), "a:1 b:1 0:complete 1:complete")
	if !strings.Contains(board.Systems[2].Note, "tok=13a") {
		t.Errorf("the note is %q", board.Systems[2].Note)
	}
	_, err := Compare(t.Context(), usual[0], english)
	wantProblem(t, err, problem.BadSettings, "tok=13a")
	_, err = Compare(t.Context(), usual[0], shorter)
	wantProblem(t, err, problem.SegmentMismatch, "40")
}

func TestRowsOfAnotherResult(t *testing.T) {
	evaluations := erring(t, asking("wer"), 1, 10, 20)
	evaluations[0].Columns = evaluations[1].Columns
	entries := entriesOf(t, evaluations...)
	wantRanks(t, entries, "b:1 c:2 a:waiting")
	if _, err := Compare(t.Context(), evaluations...); !errors.Is(err, ErrBadRows) {
		t.Errorf("Compare: %v", err)
	}
	lost := errors.New("connection lost")
	entries[1].Rows = func() ([]Column, error) { return nil, lost }
	if _, err := Rank(t.Context(), task.ASR, "bench", entries); !errors.Is(err, lost) {
		t.Errorf("Rank: %v", err)
	}
}

func TestCompare(t *testing.T) {
	comparison, err := Compare(t.Context(), erring(t, asking("wer", "bertscore"), 30, 10, 30)...)
	if err != nil {
		t.Fatal(err)
	}
	var back Comparison
	if err := json.Unmarshal(comparison.JSON(), &back); err != nil {
		t.Fatal(err)
	}
	base, better, same := back.Systems[0].Scores, back.Systems[1].Scores, back.Systems[2].Scores
	switch {
	case base[0].Delta != nil || base[0].PValue != nil || base[0].Interval == nil:
		t.Errorf("the baseline: %+v", base[0])
	case *better[0].Delta != -0.5 || *better[0].PValue > 0.001:
		t.Errorf("a better system: %v, p = %v", *better[0].Delta, *better[0].PValue)
	case *same[0].Delta != 0 || *same[0].PValue != 1:
		t.Errorf("the same system: %v, p = %v", *same[0].Delta, *same[0].PValue)
	case better[1].Spec != "bertscore" || better[1].Delta != nil || better[1].PValue != nil:
		t.Errorf("a null score: %+v", better[1])
	}
}

func TestEachTeamsBestIsRankedAgain(t *testing.T) {
	entries := entriesOf(t, erring(t, asking("wer"), 0, 8, 12, 16, 30)...)
	for i, team := range []string{"red", "red", "blue", "", "blue"} {
		entries[i].Team = team
	}
	entries = append(entries, Entry{System: "f", Team: "green"}, Entry{System: "g", Team: "red"})
	stored := wantRanks(t, entries, "a:1 b:2 c:2 d:4 e:5 f:waiting g:waiting").JSON()
	var got []string
	for _, s := range must(ParseLeaderboard(stored)).Best().Systems {
		if got = append(got, s.System); s.Rank != nil {
			got = append(got, fmt.Sprint(*s.Rank))
		}
	}
	// d cannot be told from c, which leads a group now that b is gone.
	if want := "a 1 c 2 d 2 f"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestRankReadsRowsOnlyForNewTests(t *testing.T) {
	entries := entriesOf(t, erring(t, asking("wer"), 0, 10, 20, 30, 22)...)
	previous := must(ParseLeaderboard(wantRanks(t, entries[:4], "a:1 b:2 c:3 d:4").JSON()))
	want := wantRanks(t, entries, "a:1 b:2 c:3 e:3 d:5")
	var read []string
	for i, e := range entries {
		entries[i].Rows = func() ([]Column, error) {
			read = append(read, e.System)
			return e.Rows()
		}
	}
	got := must(Ranking{Task: task.ASR, Benchmark: "bench", Previous: previous}.Rank(t.Context(), entries))
	if !bytes.Equal(got.JSON(), want.JSON()) || !slices.Equal(read, []string{"c", "e"}) {
		t.Errorf("read the rows of %v, and got %s", read, got.JSON())
	}
}
