//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/eval"
)

var (
	withSAM       = flag.Bool("sam", false, "run the sample events with the real sam and docker, after sam build")
	withBERTScore = flag.Bool("bertscore", true, "whether the stack has its BERTScore function")
)

// TestSampleEvents is `make invoke`. It runs each file in events/ against
// `tula serve --sam`, and shows what the function wrote.
func TestSampleEvents(t *testing.T) {
	var env map[string]string
	if !*withSAM {
		env = standIns(t)
	}
	s := startServe(t, env, built(t, "tula"), serveArgs(t.TempDir(), "--sam", "--load", samples())...)
	s.put(t, stacktest.MisplacedSample, "hello\n")
	store, flags := s.bucket, regexp.MustCompile(`--env-vars .*`).FindString(s.output())
	batches := func() int { return strings.Count(s.output(), "dropped SQS messages") }
	_, token, err := service.Service{Pipeline: &pipeline.Pipeline{Bucket: store}}.AddTeam(t.Context(), "red")
	check(t, err)

	for _, sample := range stacktest.Samples(t) {
		if sample.Function == "BertScoreFunction" && !*withBERTScore {
			continue
		}
		jobs, err := store.List(t.Context(), bucket.Work)
		check(t, err)
		var before bucket.Object
		if sample.Writes != "" {
			before, err = store.Head(t.Context(), sample.Writes)
			check(t, err)
		}
		sent := batches()
		event := bytes.ReplaceAll(sample.Payload(jobs.Folders), []byte(stacktest.SampleToken), []byte(token))
		answer := samLocalInvoke(t, env, sample.Function+" "+flags, event)
		switch {
		case sample.Function == "ApiFunction" || sample.Function == "PortalFunction":
			var response events.APIGatewayV2HTTPResponse
			if json.Unmarshal(answer, &response) != nil || response.StatusCode/100 != 2 {
				t.Fatalf("%s: %s", sample.File, answer)
			}
			t.Logf("%s: answered %d", sample.File, response.StatusCode)
		case sample.Writes == "":
			if batches() == sent {
				t.Fatalf("%s sent no message", sample.File)
			}
			t.Logf("%s: sent %d batches of messages", sample.File, batches()-sent)
		default:
			after, data, err := store.Read(t.Context(), sample.Writes)
			if err != nil || after.ETag == before.ETag {
				t.Fatalf("%s did not write %s: %v %s", sample.File, sample.Writes, err, answer)
			}
			if result, _ := eval.ParseResult(data); sample.Function == "BertScoreFunction" && result.Status != eval.Complete {
				t.Fatalf("%s", data)
			}
			t.Logf("%s: wrote %s, %s", sample.File, sample.Writes, gist(data))
		}
	}
}

func gist(data []byte) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, data)
	return compact.String()[:min(compact.Len(), 260)] + "…"
}

func samLocalInvoke(t *testing.T, env map[string]string, args string, event []byte) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", "sam local invoke "+args+" --event -")
	command.Dir, command.Env, command.Stdin, command.Stderr = stacktest.Root(), isolated(env), bytes.NewReader(event), os.Stderr
	answer, err := command.Output()
	if err != nil {
		t.Fatalf("sam local invoke %s: %v %s", args, err, answer)
	}
	check(t, failure(answer))
	return answer
}
