//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func request(method, route, path, body string) []byte {
	event := events.APIGatewayV2HTTPRequest{Version: "2.0", RouteKey: method + " " + route, RawPath: path, Body: body}
	event.Headers = map[string]string{"content-type": map[string]string{"POST": bucket.JSON, "PUT": bucket.Binary}[method]}
	event.RequestContext.HTTP.Method, event.RequestContext.HTTP.Path = method, path
	payload, _ := json.Marshal(event)
	return payload
}

// call sends the API's function a request for the benchmark asr/api.
func (r *rig) call(t *testing.T, method, route, file, body string) (response events.APIGatewayV2HTTPResponse) {
	t.Helper()
	path := "/v1/benchmarks/asr/api" + strings.Replace(route, "{file}", file, 1)
	answer, err := r.function("ApiFunction").invoke(request(method, "/v1/benchmarks/{task}/{benchmark}"+route, path, body))
	check(t, err)
	check(t, json.Unmarshal(answer, &response))
	if response.StatusCode >= http.StatusBadRequest {
		t.Fatalf("%s %s: %s", method, path, answer)
	}
	return response
}

func TestStack(t *testing.T) {
	r := startRig(t)
	t.Run("the four tasks, parts and BERTScore equal the command", r.testSamples)
	t.Run("COMET equals the command", func(t *testing.T) { r.testCOMET(t, r.models) })
	t.Run("a team has a limit and a deadline", r.testTeams)
	t.Run("results follow the references", r.testReferences)
	t.Run("a misplaced file gets bad_key", func(t *testing.T) {
		for _, key := range []string{"predictions/out 1+1.txt", "predictions/ASR/b/out.txt", "predictions/asr/out.txt"} {
			r.put(t, key, "a\n")
			r.await(t, key, failedWith(problem.BadKey))
		}
	})
	t.Run("the API", r.testAPI)
	t.Run("tula check passes", func(t *testing.T) {
		command := exec.CommandContext(t.Context(), built(t, "tula"), "check", "--bucket", r.bucket.Name, "--timeout", "2m")
		command.Env = isolated(map[string]string{"AWS_ENDPOINT_URL_S3": r.env["AWS_ENDPOINT_URL_S3"]})
		if out, err := command.CombinedOutput(); err != nil || !bytes.HasSuffix(out, []byte("ok  clean up\n")) {
			t.Errorf("%v: %s", err, out)
		}
	})
	t.Run("logs are JSON without users' text", r.testLogs)

	const key = "predictions/ocr/faulty/a.txt"
	r.put(t, "references/ocr/faulty/ref.txt", "a b\n")
	r.deploy(t, "OcrFunction", map[string]string{"AWS_ENDPOINT_URL_S3": "http://" + freeAddress(t), "AWS_MAX_ATTEMPTS": "1"})
	t.Run("a function that cannot reach S3 leaves internal", func(t *testing.T) {
		r.put(t, key, "a c\n")
		if message := r.await(t, key, failedWith(problem.Internal)).Error.Message; !strings.Contains(message, "error in S3") {
			t.Error(message)
		}
	})
	r.deploy(t, "OcrFunction", nil)
	t.Run("uploading again retries it", func(t *testing.T) {
		r.put(t, key, "a c\n")
		r.await(t, key, hasWER(0.5))
	})

	dead, err := r.sqs.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: new(r.queues["DeadLetterQueue"])})
	if err != nil || len(dead.Messages) > 0 {
		t.Errorf("dead letters: %+v, %v", dead, err)
	}
}

func (r *rig) testSamples(t *testing.T) {
	r.wantTheCommandsScores(t, samples(), r.models)
	work, err := r.bucket.List(t.Context(), bucket.Work)
	check(t, err)
	jobs := slices.DeleteFunc(work.Folders, func(folder string) bool { return r.count(t, bucket.SnapshotKey(folder)) == 0 })
	if len(jobs) != 2 {
		t.Fatalf("BERTScore jobs: %q", jobs)
	}
	if shards := r.count(t, bucket.ShardsFolder(jobs[0])); shards < 3 {
		t.Errorf("the job had %d shards, want several", shards)
	}
}

func (r *rig) testReferences(t *testing.T) {
	b := bucket.Benchmark{Task: "asr", Name: "changing set"}
	s := bucket.Submission{Benchmark: b, File: "मॉडल 1+1%.txt"}
	r.put(t, s.PredictionsKey(), "a b c x\n")
	r.await(t, s.PredictionsKey(), failedWith(problem.NoReferences))
	for text, want := range map[string]float64{"a b c d\n": 0.25, "a b y z\n": 0.5} {
		r.put(t, b.Folder(bucket.References)+"ref.txt", text)
		r.await(t, s.PredictionsKey(), hasWER(want))
		r.awaitRanked(t, b, 1)
	}
	check(t, r.bucket.Delete(t.Context(), bucket.Object{Key: s.PredictionsKey(), ETag: "any"}))
	for _, key := range []string{s.ResultKey(), s.RowsKey(), s.ReportKey(), b.LeaderboardKey(), b.LeaderboardPageKey()} {
		eventually(t, key+" is gone", func() bool {
			object, err := r.bucket.Head(t.Context(), key)
			return err == nil && !object.Exists()
		})
	}
}

func (r *rig) testAPI(t *testing.T) {
	r.call(t, "PUT", "/references/{file}", "ref.txt", "a b c d\n")
	r.call(t, "PUT", "/predictions/{file}", "छोटा.txt", "a b c x\n")

	// MinIO checks signatures, so it shows that a presigned URL fits one key.
	var presigned struct{ URL string }
	check(t, json.Unmarshal([]byte(r.call(t, "POST", "/predictions/{file}/upload", "large.txt", "").Body), &presigned))
	for url, want := range map[string]int{presigned.URL: http.StatusOK, strings.Replace(presigned.URL, "predictions/", "references/", 1): http.StatusForbidden} {
		put, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader("a b y z\n"))
		response, err := http.DefaultClient.Do(put)
		check(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%s: %s %s", url, response.Status, body)
		}
	}
	for file, want := range map[string]float64{"छोटा.txt": 0.25, "large.txt": 0.5} {
		eventually(t, "the API has the result of "+file, func() bool {
			response := r.call(t, "GET", "/results/{file}", file, "")
			result, err := eval.ParseResult([]byte(response.Body))
			return response.StatusCode == http.StatusOK && err == nil && hasWER(want)(result)
		})
	}
}

func (r *rig) testLogs(t *testing.T) {
	for _, name := range []string{"AsrFunction", "KeeperFunction", "BertScoreFunction"} {
		log := []byte(r.function(name).output())
		ours := 0
		for line := range bytes.Lines(log) {
			if bytes.Contains(line, []byte(`"key_sha256"`)) && bytes.Contains(line, []byte(`"requestId"`)) && json.Valid(line) {
				ours++
			}
		}
		if ours == 0 || bytes.Contains(log, []byte("system-a")) || bytes.Contains(log, []byte("मॉडल")) {
			t.Errorf("%s logged:\n%s", name, log)
		}
	}
}
