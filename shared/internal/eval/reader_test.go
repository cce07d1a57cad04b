package eval

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// marked scores a system whose references leave the word "swordfish" wherever a result
// can hold text, and whose own file leaves "mine".
func marked(t *testing.T, partNames ...string) *Evaluation {
	secret, own := problem.Quote("swordfish", problem.Secret), problem.Quote("mine", problem.Own)
	opts := asking("wer")
	s := &opts.Settings
	s.Where, s.RefField, s.References = []string{"domain!=swordfish"}, "swordfish", []string{"swordfish.txt"}
	s.Equivalents, s.Keywords, s.Fields, s.UEM = "swordfish.tsv", "swordfish.txt", "swordfish=swordfish.docs", "swordfish.uem"
	var system benchmark.System
	for _, name := range partNames {
		c := someCorpus(1, 20, 0.2)
		file := input.Digest{Name: "swordfish.gt.txt"}
		c.References, c.Source, c.Resources = []input.Digest{file, {Name: "ref.txt"}, {Name: "swordfish/ref.txt"}}, &file, []input.Digest{file}
		c.Warnings = []problem.Warning{problem.Warnf(problem.SharedPreamble, "%s and %s", secret, own)}
		part := benchmark.Part{Name: name, Settings: *s, Corpus: c}
		if name == "broken" {
			part.Corpus, part.Error = nil, problem.Errorf(problem.BadFormat, "%s and %s", secret, own)
		}
		system.Parts = append(system.Parts, part)
	}
	return must(Run(t.Context(), opts, system))[0]
}

func TestEachReaderSeesItsOwnResult(t *testing.T) {
	for _, partNames := range [][]string{{""}, {"broken", "good"}} {
		e := marked(t, partNames...)
		c := must(Compare(t.Context(), e, e))
		for what, shown := range map[string][]byte{"result": e.Result.For(problem.Submitter).JSON(), "comparison": c.For(problem.Submitter).JSON()} {
			if bytes.Contains(shown, []byte("swordfish")) || !bytes.Contains(shown, []byte("mine")) || !bytes.Contains(shown, []byte("ref.txt")) || !bytes.Contains(shown, []byte("domain!=")) {
				t.Errorf("a submitter's %s is %s", what, shown)
			}
		}
		for what, shown := range map[string][]byte{"result": e.Result.For(problem.Maintainer).JSON(), "comparison": c.For(problem.Maintainer).JSON()} {
			if bytes.Contains(shown, []byte("hidden")) || !bytes.Contains(shown, []byte("swordfish.gt.txt")) {
				t.Errorf("a maintainer's %s is %s", what, shown)
			}
		}
		board := must(Rank(t.Context(), task.ASR, "", []Entry{{Result: e.Result.For(problem.Maintainer)}})).JSON()
		if bytes.Contains(board, []byte("swordfish")) || bytes.Contains(board, []byte("mine")) || !bytes.Contains(board, []byte(problem.SharedPreamble.Sentence())) {
			t.Errorf("the leaderboard is %s", board)
		}
	}
}

func TestAStoredLeaderboardLosesItsMessages(t *testing.T) {
	const old = `{"format": 1, "systems": [{"error": {"code": "bad_format", "message": "mine"}, "warnings": [{"code": "empty_predictions", "message": "swordfish"}]}]}`
	if s := must(ParseLeaderboard([]byte(old))).Systems[0]; *s.Error != NoticeOf(problem.BadFormat) || s.Warnings[0] != NoticeOf(problem.EmptyPredictions) {
		t.Errorf("got %+v", s)
	}
}

// Whatever is published while a benchmark is blind must be the same for a good system and a bad one.
func TestBlindViewsDoNotDependOnTheScores(t *testing.T) {
	opts := asking("wer", "bleu")
	opts.Settings.By, opts.Settings.Averages = []string{"half"}, map[string][]string{"first": {"x"}}
	system := func(wrong float64, empty int) parts {
		c := someCorpus(1, 40, wrong)
		c.References = []input.Digest{{Name: "ref.txt", SHA256: "value"}}
		c.Fields, c.Stripped = map[string][]string{"half": cycling("h%d", 40, 2)}, empty
		for i := range empty {
			c.Segments[i].Predictions = nil
		}
		return parts{"x": c, "y": c}
	}
	published := func(systems ...parts) string {
		entries := entriesOf(t, inParts(t, opts, systems...)...)
		entries[0].Team, entries[1].Team = "red", "red"
		board := must(Rank(t.Context(), task.ASR, "", entries)).Blinded().Best()
		return fmt.Sprintf("%s%s", entries[0].Result.Blinded().JSON(), board.JSON())
	}
	first, second := published(system(0, 0), system(0.5, 20)), published(system(0.5, 20), system(0, 0))
	if first != second || !strings.Contains(first, `"segments": 80`) || !strings.Contains(first, `"system": "b"`) || strings.Contains(first, "value") {
		t.Errorf("got\n%s\nand\n%s", first, second)
	}
}

func TestPrimaryFilesAreRankedAndTheOthersListed(t *testing.T) {
	entries := entriesOf(t, erring(t, asking("wer"), 0, 20, 10, 30)...)
	entries[0].Team, entries[1].Team, entries[2].Team, entries[1].Primary, entries[2].Primary = "red", "red", "blue", true, true
	entries = append(entries, Entry{System: "e", Team: "blue"}, Entry{System: "f", Team: "blue", Result: Failure(Identity{}, problem.Errorf(problem.Closed, "late"))})
	board := must(Ranking{PrimaryOnly: true}.Rank(t.Context(), entries))
	describe := func(l *Leaderboard) (out string) {
		for _, s := range l.Systems {
			if out += fmt.Sprintf(" %s:%s", s.System, s.Role); s.Rank != nil {
				out += fmt.Sprint(*s.Rank)
			}
		}
		return out
	}
	const ranked = " c:primary1 b:primary2 d:baseline3"
	if describe(board) != ranked+" a:contrastive e:contrastive f:" || describe(board.Best()) != ranked || board.Systems[3].Scores == nil || board.Scoring != 1 {
		t.Errorf("got%s in %s", describe(board), board.JSON())
	}
}

func TestALeaderboardSaysWhetherItIsClosed(t *testing.T) {
	closes := time.Date(2027, 3, 31, 0, 0, 0, 0, time.UTC)
	board, endless := &Leaderboard{Rules: &Rules{Closes: closes}}, &Leaderboard{Rules: &Rules{}}
	if !board.At(closes.Add(time.Second)).Rules.Closed || board.Rules.Closed || board.At(closes).Rules.Closed || endless.At(closes).Rules.Closed {
		t.Error("a benchmark is closed only after its closing time")
	}
}

func TestAResultCountsTheRowsThatSettingsChanged(t *testing.T) {
	c := someCorpus(1, 20, 0.2)
	c.Stripped, c.Extracted, c.Excluded = 3, 20, 4
	system := benchmark.System{Parts: []benchmark.Part{{Name: "x", Corpus: c}, {Name: "y", Corpus: c}}, Excluded: 1}
	r := must(ParseResult(must(Run(t.Context(), Options{Task: task.ASR}, system))[0].Result.JSON()))
	if r.Changed != (Changed{6, 40}) || r.Excluded != 9 || r.Parts["y"].Changed != (Changed{3, 20}) {
		t.Errorf("got %s", r.JSON())
	}
	if board := must(Rank(t.Context(), task.ASR, "", []Entry{{Result: r}})).Blinded(); board.Excluded != 9 || board.Parts["x"].Excluded != 4 {
		t.Errorf("got %s", board.JSON())
	}
}
