package local

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
)

const childDir = "TULA_TEST_SERVE_DIR"

// TestMain lets the test binary be a server that a test can kill.
func TestMain(m *testing.M) {
	dir := os.Getenv(childDir)
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := Start(Config{Dir: dir})
	if err != nil {
		panic(err)
	}
	fmt.Println(s.S3URL)
	_, _ = os.Stdin.Read(make([]byte, 1)) // until the test is gone
}

const words = 500

func numbered(i int) string { return fmt.Sprintf("predictions/asr/burst/%03d.txt", i) }

// withErrors is ten rows in which the first n of 500 words are wrong.
func withErrors(n int) string {
	var text strings.Builder
	for i := range words {
		fmt.Fprintf(&text, "%c%c%c", "wx"[min(max(n-i, 0), 1)], 'a'+i%26, 'a'+i/26)
		text.WriteByte(" \n"[(i%50+1)/50])
	}
	return text.String()
}

func putBurstReferences(s served) {
	s.put("references/asr/burst/ref.txt", withErrors(0))
	s.put("references/asr/burst/benchmark.json", `{"language": "en", "metrics": ["wer"]}`)
}

// checkBurst wants system i to have i errors, and the leaderboard to agree.
func checkBurst(s served, systems []int) {
	s.t.Helper()
	s.keys("")
	var entries []eval.Entry
	for _, i := range systems {
		_, data, _ := s.bucket.Read(s.t.Context(), bucket.ResultKey(numbered(i)))
		result, err := eval.ParseResult(data)
		if err != nil || result.Status != eval.Complete || *result.Scores.Find("wer").Value != float64(i)/words {
			s.t.Fatalf("system %d: %v %s", i, err, data)
		}
		upload, _ := s.bucket.Head(s.t.Context(), numbered(i))
		entries = append(entries, eval.Entry{System: result.System, Submitted: upload.LastModified, Result: result, Rows: func() ([]eval.Column, error) {
			_, rows, _ := s.bucket.Read(s.t.Context(), "rows/asr/burst/"+result.System)
			return eval.ReadRows(strings.NewReader(string(rows)))
		}})
	}
	want, err := eval.Ranking{Task: "asr", Benchmark: "burst", Rules: (&contest.Rules{}).Shown()}.Rank(s.t.Context(), entries)
	if err != nil {
		s.t.Fatal(err)
	}
	_, stored, _ := s.bucket.Read(s.t.Context(), "leaderboards/asr/burst.json")
	var board eval.Leaderboard
	if err := json.Unmarshal(stored, &board); err != nil || string(stored) != string(want.JSON()) {
		s.t.Fatalf("the leaderboard is stale: %v", err)
	}
	for place, line := range board.Systems {
		if !strings.HasSuffix(numbered(systems[place]), line.System) || line.Rank == nil {
			s.t.Fatalf("place %d has %+v", place, line)
		}
	}
}

func TestTwoHundredUploadsAtOnce(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	putBurstReferences(s)
	var group sync.WaitGroup
	systems := make([]int, 200)
	for i := range systems {
		systems[i] = i
		group.Go(func() { s.put(numbered(i), withErrors(i)) })
	}
	group.Wait()
	checkBurst(s, systems)
}

func TestAKilledServerLosesNoUploadAndFinishesItsWork(t *testing.T) {
	dir := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), childDir+"="+dir)
	stdin, _ := child.StdinPipe()
	defer stdin.Close()
	stdout, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	url, _ := bufio.NewReader(stdout).ReadString('\n')
	remote := served{t: t, bucket: bucket.Bucket{Client: NewClient(strings.TrimSpace(url)), Name: BucketName}}
	putBurstReferences(remote)

	const uploads, before = 80, 60
	acknowledged := make(chan int, uploads)
	var group sync.WaitGroup
	for i := range uploads {
		group.Go(func() {
			if remote.bucket.Put(t.Context(), numbered(i), bucket.Content{Body: []byte(withErrors(i)), Type: bucket.Binary}) == nil {
				acknowledged <- i
			}
			if len(acknowledged) >= before {
				_ = child.Process.Kill()
			}
		})
	}
	group.Wait()
	close(acknowledged)
	_ = child.Process.Kill()
	_ = child.Wait()

	s := serve(t, Config{Dir: dir, NoEvents: true})
	stored := s.keys(bucket.Predictions)
	if done := len(s.keys(bucket.Results)); len(acknowledged) < before || done == len(stored) {
		t.Fatalf("not killed in the middle of work: %d uploads, %d results", len(acknowledged), done)
	}
	s.Close()
	for i := range acknowledged {
		if !slices.Contains(stored, numbered(i)) {
			t.Errorf("upload %d was acknowledged and lost", i)
		}
	}
	var systems []int
	for i := range uploads {
		if slices.Contains(stored, numbered(i)) {
			systems = append(systems, i)
		}
	}
	checkBurst(serve(t, Config{Dir: dir}), systems)
}
