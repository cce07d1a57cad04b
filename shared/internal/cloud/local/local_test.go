package local

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

type served struct {
	*Server
	t      testing.TB
	bucket bucket.Bucket
}

func serve(t testing.TB, c Config) served {
	t.Helper()
	if c.Dir == "" {
		c.Dir = t.TempDir()
	}
	c.Temporary, c.retryWait = true, 2*time.Millisecond
	s, err := Start(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return served{s, t, bucket.Bucket{Client: s.Client, Name: BucketName}}
}

func (s served) put(key, text string) {
	s.t.Helper()
	if err := s.bucket.Put(s.t.Context(), key, bucket.Content{Body: []byte(text), Type: bucket.Binary}); err != nil {
		s.t.Error(err)
	}
}

func (s served) remove(key string) {
	s.t.Helper()
	if err := s.bucket.Delete(s.t.Context(), bucket.Object{Key: key, ETag: "any"}); err != nil {
		s.t.Fatal(err)
	}
}

// keys waits for the handlers, and lists what is under a prefix.
func (s served) keys(prefix string) []string {
	s.t.Helper()
	if err := s.Idle(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
	keys, err := s.store.Keys(prefix)
	if err != nil {
		s.t.Fatal(err)
	}
	return keys
}

func (s served) result(key string) *eval.Result {
	s.t.Helper()
	s.keys("")
	_, data, err := s.bucket.Read(s.t.Context(), bucket.ResultKey(key))
	if err != nil {
		s.t.Fatalf("%s: %v", key, err)
	}
	result, err := eval.ParseResult(data)
	if err != nil {
		s.t.Fatal(err)
	}
	return result
}

func get(t testing.TB, url string) string {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %s", url, response.Status, body)
	}
	return string(body)
}

func TestUploadsCopiesAndDeletionsSetOffEvents(t *testing.T) {
	const first, second = "predictions/asr/calls/मॉडल 1+1%.txt", "predictions/asr/calls/copy.txt"
	s := serve(t, Config{})
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put(first, "a b c x\n")
	_, err := s.Client.CopyObject(t.Context(), &s3.CopyObjectInput{Bucket: aws.String(BucketName), Key: aws.String(second), CopySource: aws.String("tula/references/asr/calls/ref.txt")})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]float64{first: 0.25, second: 0} {
		if got := *s.result(key).Scores.Find("wer").Value; got != want {
			t.Errorf("%s: wer = %v, want %v", key, got, want)
		}
	}
	s.remove(first)
	s.remove(second)
	if left := s.keys(""); len(left) != 2 { // the references and the rules
		t.Errorf("left behind: %q", left)
	}
}

func TestAServerTakesUpWhatItMissed(t *testing.T) {
	dir := t.TempDir()
	s := serve(t, Config{Dir: dir})
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put("predictions/asr/calls/stale.txt", "a b c d\n")
	s.put("predictions/ocr/gone/a.txt", "a\n")
	s.keys("")
	s.Close()

	s = serve(t, Config{Dir: dir, NoEvents: true})
	s.put("references/asr/calls/ref.txt", "a b c x\n")
	s.put("predictions/new.txt", "a\n")
	s.remove("predictions/ocr/gone/a.txt")
	s.remove("results/ocr/gone/a.txt.json")
	if got := s.keys(bucket.Results); len(got) != 1 {
		t.Errorf("without events, the results became %q", got)
	}
	s.Close()

	s = serve(t, Config{Dir: dir})
	if got := *s.result("predictions/asr/calls/stale.txt").Scores.Find("wer").Value; got != 0.25 {
		t.Errorf("wer = %v, want 0.25", got)
	}
	if got := s.result("predictions/new.txt").Error.Code; got != problem.BadKey {
		t.Errorf("the misplaced file has %s", got)
	}
	if left := s.keys("leaderboards/ocr"); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestOneFolderServesOneServer(t *testing.T) {
	dir := t.TempDir()
	first := serve(t, Config{Dir: dir})
	for want, c := range map[string]Config{"--dir": {Dir: dir}, "--api": {Dir: t.TempDir(), API: strings.TrimPrefix(first.APIURL, "http://")}} {
		if _, err := Start(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word on %s", err, want)
		}
	}
}

func TestAReadIsWholeWhileTheObjectIsReplaced(t *testing.T) {
	s := serve(t, Config{NoEvents: true})
	s.put("big", "a")
	var group sync.WaitGroup
	group.Go(func() {
		for i := range 40 {
			s.put("big", strings.Repeat(string(rune('a'+i%26)), 50_000*(i+1)))
		}
	})
	for range 200 {
		if _, data, err := s.bucket.Read(t.Context(), "big"); err != nil || bytes.Count(data, data[:1]) != len(data) {
			t.Fatalf("a mixed object: %v", err)
		}
	}
	group.Wait()
}

func TestAWorkerThatPanicsFailsOnlyItsJob(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{BERTScore: func(context.Context, cache.Store, *metrics.Metric, int, int, ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		panic("a fault in the model")
	}})
	s.put("references/translation/news/ref.txt", "a b c d\n")
	s.put("references/translation/news/benchmark.json", `{"language": "en", "metrics": ["chrf", "bertscore"]}`)
	s.keys("")
	s.put("predictions/translation/news/a.txt", "a b c x\n")
	if result := s.result("predictions/translation/news/a.txt"); result.Status != eval.Failed || result.Error.Code != problem.Internal || len(result.Scores) != 1 {
		t.Errorf("%s", result.JSON())
	}
}

// Package site tests the pages themselves.
func TestTheSiteIsServedBesideTheAPI(t *testing.T) {
	s := serve(t, Config{})
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put("predictions/asr/calls/first.txt", "a b c x\n")
	s.keys("")
	for path, want := range map[string]string{
		"/":                     `href="/benchmarks/asr/calls"`,
		"/benchmarks/asr/calls": `href="/benchmarks/asr/calls/reports/first.txt"`,
		"/v1/benchmarks":        `"calls"`,
	} {
		if page := get(t, s.APIURL+path); !strings.Contains(page, want) {
			t.Errorf("%s lacks %s:\n%s", path, want, page)
		}
	}
}

func TestOtherSitesAreRefusedOnBothPorts(t *testing.T) {
	s := serve(t, Config{NoEvents: true})
	if len(s.Exposed) > 0 {
		t.Errorf("%q is exposed", s.Exposed)
	}
	for _, url := range []string{s.S3URL + "/tula", s.APIURL + "/v1/metrics"} {
		for i, c := range []struct {
			host    string
			headers map[string]string
			allowed bool
		}{
			{allowed: true},
			{host: "localhost:1", allowed: true},
			{host: "[::1]:1", allowed: true},
			{host: "host.docker.internal:1", allowed: true},
			{host: "localhost:1", headers: map[string]string{"Origin": "http://localhost:1"}, allowed: true},
			{headers: map[string]string{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, allowed: true},
			{headers: map[string]string{"Origin": "null", "Sec-Fetch-Site": "same-origin"}, allowed: true},
			{headers: map[string]string{"Origin": "null", "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}},
			{host: "rebound.example:1"},
			{host: "localhost.example"},
			{host: "localhost:1", headers: map[string]string{"Origin": "http://localhost:2"}},
			{headers: map[string]string{"Origin": "https://other.example"}},
			{headers: map[string]string{"Origin": "null"}},
			{headers: map[string]string{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}},
			{headers: map[string]string{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}},
		} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
			request.Host = c.host
			for name, value := range c.headers {
				request.Header.Set(name, value)
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			if want := map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[c.allowed]; response.StatusCode != want {
				t.Errorf("%s, case %d: %d, want %d", url, i, response.StatusCode, want)
			}
		}
	}
}

func TestEventsAndRetriesFollowTheTemplate(t *testing.T) {
	stack := stacktest.Load(t)
	same := func(name, id string) bool { return strings.EqualFold(name+"Function", id) }
	for _, key := range []string{"predictions/asr/b/f", "predictions/transliteration/f", "predictions/f", "references/ocr/b/f", "results/asr/b/f", "work/j/f"} {
		change := dispatch.Change{Key: key}
		e, routed := route(change)
		deployed := stack.Route(change)
		if routed != (len(deployed) > 0) || routed && !slices.ContainsFunc(deployed, func(i stacktest.Invocation) bool { return same(e.function, i.Function) }) {
			t.Errorf("%s goes to %q here, and to %v on AWS", key, e.function, deployed)
		}
	}
	deployed := map[string]*stacktest.Queue{}
	for _, f := range stack.Functions {
		for variable, url := range f.Env {
			deployed[variable] = stack.Queues[strings.TrimPrefix(url, stacktest.QueueURLPrefix)]
		}
	}
	for variable, to := range queues() {
		q := deployed[variable]
		if !same(to.function, q.Function) || q.MaxReceives != to.maxReceives || (to.failures != "") != (q.DeadLetters == "FailureQueue") {
			t.Errorf("%s: %s", variable, fmt.Sprint(to, *q))
		}
	}
	if got := stack.Functions["AsrFunction"].Retries + 1; got != eventTries {
		t.Errorf("an event has %d tries on AWS, and %d here", got, eventTries)
	}
}

func TestAFolderThatComesFileByFileIsOneRankedSystem(t *testing.T) {
	s := serve(t, Config{})
	const files = 12
	var references strings.Builder
	for i := range files {
		fmt.Fprintf(&references, `{"id": "call%d", "text": "a b c d"}`+"\n", i)
	}
	s.put("references/asr/calls/ref.jsonl", references.String())
	s.put("outputs/asr/calls/job/.write_access_check_file.temp", "")
	for i := range files {
		if i == files-1 {
			if cause := s.result("predictions/asr/calls/job").Error; cause == nil || cause.Code != problem.Incomplete {
				t.Errorf("before the last file, the error is %v", cause)
			}
		}
		s.put(fmt.Sprintf("outputs/asr/calls/job/call%d.json", i), `{"jobName": "j", "results": {"transcripts": [{"transcript": "a b c x"}], "items": []}}`)
	}
	wer := s.result("predictions/asr/calls/job").Scores.Find("wer")
	_, data := s.read("leaderboards/asr/calls.json")
	if systems := decoded[eval.Leaderboard](data).Systems; wer == nil || *wer.Value != 0.25 || len(systems) != 1 || systems[0].Rank == nil {
		t.Errorf("%s", data)
	}
}
