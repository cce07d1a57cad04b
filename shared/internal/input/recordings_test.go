package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// turns writes each segment as "id: speaker text ... = speaker text ...".
func turns(c *Corpus) (lines []string) {
	side := func(turns []metrics.Turn) (text string) {
		for _, t := range turns {
			text += " " + strings.TrimSpace(t.Speaker+" "+t.Text)
		}
		return text
	}
	for i, s := range c.Segments {
		if s.Conversation == nil {
			return nil
		}
		lines = append(lines, c.IDs[i]+":"+side(s.Conversation.Reference)+" ="+side(s.Conversation.Prediction))
	}
	return lines
}

const (
	twoCalls     = "m1 1 B 2 3 b\nm2 1 A 0 1 c\nm1 1 A 0 1 a\n"
	twoCallsTalk = "recording,speaker,start,end,text\nm1,B,2,3,b\nm2,A,0,1,c\nm1,A,0,1,a\n"
)

func TestRecordingsKeepTheirTurns(t *testing.T) {
	segLST := `[{"session_id": "m2", "speaker": "S", "words": "z", "start_time": 0, "end_time": 1},
		{"session_id": "m1", "speaker": "T", "words": "y", "start_time": 2, "end_time": 3},
		{"session_id": "m1", "speaker": "S", "words": "x", "start_time": 0, "end_time": 1}]`
	const stm = "m2 1 S 0 1 z\nm1 1 T 2 3 y\nm1 1 S 0 1 x\n"
	want := of("m1: A a B b = S x T y", "m2: A c = S z")
	cpwer := settings.Settings{Metrics: of("cpwer")}
	for _, e := range []example{
		{name: "STM", files: of("ref.stm", twoCalls, "sys.stm", stm), want: want},
		{name: "SegLST", files: of("ref.stm", twoCalls, "sys.json", segLST), want: want},
		{name: "a table against STM", files: of("ref.csv", twoCallsTalk, "sys.stm", stm), want: want},
		{name: "tables that are cut differently", want: of("m1: A a B b = S x y", want[1]),
			files: of("ref.csv", twoCallsTalk, "sys.csv", "recording,speaker,start,end,text\nm2,S,0,1,z\nm1,S,0,3,x y\n")},
		{name: "tables of the same rows", files: of("ref.csv", twoCallsTalk, "sys.csv", twoCallsTalk)},
		{name: "the same for a metric of speakers", settings: cpwer, files: of("ref.csv", twoCallsTalk, "sys.csv", twoCallsTalk), want: of("m1: A a B b = A a B b", "m2: A c = A c")},
		{name: "a table against its lines", files: of("ref.csv", twoCallsTalk, "sys.txt", "y\nz\nx\n")},
		{name: "a table against whole recordings", files: of("ref.csv", twoCallsTalk, "sys.tsv", "m2\tz\nm1\tx y\n"), want: of("m1: A a B b =", "m2: A c =")},
		{name: "a missing recording", settings: settings.Settings{Missing: "empty"}, files: of("ref.stm", twoCalls, "sys.stm", "m2 1 S 0 1 z\n"), want: of("m1: A a B b =", want[1])},
		{name: "a gap is no speaker", files: of("ref.stm", "m 1 A 0 1 a\nm 1 inter_segment_gap 1 2\n", "sys.stm", "m 1 S 0 1 x\n"), want: of("m: A a = S x")},
		{name: "RTTM", files: of("ref.rttm", "SPEAKER m 1 0 1 <NA> <NA> A <NA> <NA>\n", "sys.rttm", "SPEAKER m 1 0 2 <NA> <NA> S <NA> <NA>\n"), want: of("m: A = S")},
	} {
		if diff := cmp.Diff(e.want, turns(load(t, e))); diff != "" {
			t.Errorf("%s: %s", e.name, diff)
		}
	}
	c, err := Load(t.Context(), Inputs{Task: "asr", References: of(file("ref.json", segLST)), Predictions: folder("out", "m1.stm", "m1 1 A 0 1 a\n", "m2.stm", "m2 1 A 0 1 c\n")})
	if err != nil || !c.Conversation || !cmp.Equal(turns(c), of("m2: S z = A c", "m1: S x T y = A a")) || !cmp.Equal(pairs(c), of("z=c", "x y=a")) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestOnlyTheScoredSpansCount(t *testing.T) {
	withUEM := func(uem string, files ...string) Inputs {
		in := example{files: files}.inputs()
		in.Resources = of(Resource{Kind: UEM, File: file("all.uem", uem)})
		return in
	}
	const uem = "m1 1 0 1.5\nm2 1 0 9\n"
	in := withUEM(uem, "ref.stm", twoCalls, "sys.stm", "m1 1 S 0 1 x\nm1 1 S 2 3 y\nm2 1 S 0 1 z\n")
	example{want: of("a=x", "c=z")}.check(t, in)
	if c, _ := Load(t.Context(), in); fmt.Sprint(c.Segments[0].Conversation.Scored) != "[{0 1.5}]" || c.Resources[0].Name != "all.uem" {
		t.Errorf("got %+v", c)
	}
	example{want: of("c=z", "a=x")}.check(t, withUEM(uem, "ref.stm", twoCalls, "sys.ctm", "m1 1 0 1 x\nm1 1 2 1 y\nm2 1 0 1 z\n"))
	example{code: problem.SegmentMismatch, says: of("line 2", "UEM")}.check(t, withUEM("m1 1 0 9\n", "ref.stm", twoCalls, "sys.stm", twoCalls))
	example{code: problem.BadSettings, says: of("no times")}.check(t, withUEM(uem, "ref", "a", "sys", "x"))

	c := load(t, example{files: of("ref.stm", "m 1 A 0 1 a\nm 1 A 1 5 IGNORE_TIME_SEGMENT_IN_SCORING\n", "sys.stm", "m 1 S 0 1 x\nm 1 S 2 3 y\nm 1 S 6 7 z\n")})
	if scored := c.Segments[0].Conversation.Scored; !cmp.Equal(pairs(c), of("a=x z")) || scored[0].End != 1 || scored[1].Start != 5 {
		t.Errorf("got %q in %v", pairs(c), scored)
	}
}

func TestPeopleWhoSpeakAtOnce(t *testing.T) {
	run(t, []example{{want: of("a b=a b", "c a=c a"),
		files: of("ref.stm", "m 1 A 0 9 a b\nm 1 B 0.5 9 c a\n", "sys.ctm", "m 1 1 1 a\nm 1 2 1 c\nm 1 3 1 b\nm 1 4 1 a\n")}})
}

func TestTurnsThatAreWrittenTwice(t *testing.T) {
	run(t, []example{{files: of("ref.stm", twoCalls, "sys.stm", twoCalls+twoCalls), code: problem.DuplicateID, says: of("twice")}})
}

func TestKeywords(t *testing.T) {
	in := example{files: of("ref.jsonl", jsonl(`{"ref": "a", "keywords": ["a"]}`, `{"ref": "b"}`), "sys", "x\ny")}.inputs()
	if c, err := Load(t.Context(), in); err != nil || !cmp.Equal(c.Segments[0].Keywords.List, of("a")) {
		t.Errorf("got %+v, %v", c, err)
	}
	in.Resources = of(Resource{Kind: Keywords, File: file("k.txt", "b\r\n\r\nc d\r\n")})
	if c, err := Load(t.Context(), in); err != nil || !cmp.Equal(c.Segments[0].Keywords.List, of("b", "c d")) || c.Segments[0].Keywords != c.Segments[1].Keywords {
		t.Errorf("got %+v, %v", c, err)
	}
}
