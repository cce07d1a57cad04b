package local

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/eval"
)

func TestAMessageKeepsItsCountInTheFailureQueueAndIsTriedAgainAfterThat(t *testing.T) {
	r, counts := newRunner(Config{Log: slog.New(slog.DiscardHandler)}), make(chan string)
	r.tries = openTries(t.TempDir())
	r.writeErrors = func() int64 { return 0 }
	failing := func(function string) dispatch.Handler {
		return func(ctx context.Context, payload json.RawMessage) (events.SQSEventResponse, error) {
			select {
			case counts <- function + " " + decoded[events.SQSEvent](payload).Records[0].Attributes["ApproximateReceiveCount"]:
			case <-ctx.Done():
			}
			return events.SQSEventResponse{}, errors.New("failed")
		}
	}
	r.handlers = map[string]dispatch.Handler{worker: failing(worker), keeper: failing(keeper)}
	r.queues[dispatch.EnvShardQueue].maxReceives, r.queues[dispatch.EnvFailureQueue].maxReceives = 2, 4
	go r.run(t.Context())
	r.send(dispatch.EnvShardQueue, dispatch.Delivery{Body: "{}"})
	for _, want := range []string{"bertscore 1", "bertscore 2", "keeper 3", "keeper 4", "keeper 1"} {
		if got := <-counts; got != want {
			t.Fatalf("delivered to %s, want %s", got, want)
		}
	}
}

// lockedLog is a log that a test may read while the server writes to it.
type lockedLog struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedLog) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func (l *lockedLog) count(text string) int {
	l.Lock()
	defer l.Unlock()
	return strings.Count(l.text.String(), text)
}

// The integration tests fill a real disk. Here the function's write fails, because
// the store's folder is gone, more often than an event is tried.
func TestWorkWaitsForADiskThatRefusesWrites(t *testing.T) {
	t.Parallel()
	const key = "predictions/asr/calls/a.txt"
	var log lockedLog
	dir := t.TempDir()
	s := serve(t, Config{Dir: dir, Log: slog.New(slog.NewTextHandler(&log, nil))})
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.keys("")

	objects := filepath.Join(dir, "objects")
	score := s.runner.handlers["asr"]
	tries := 0
	s.runner.handlers["asr"] = func(ctx context.Context, payload json.RawMessage) (events.SQSEventResponse, error) {
		if tries++; tries > 2*eventTries {
			return score(ctx, payload)
		}
		must(0, os.Rename(objects, objects+".away"))
		defer func() { must(0, os.Rename(objects+".away", objects)) }()
		_, err := s.store.WriteBlob(strings.NewReader("a result"))
		return events.SQSEventResponse{}, err
	}
	s.put(key, "a b c x\n")
	if result := s.result(key); result.Status != eval.Complete || len(s.keys(bucket.Leaderboards)) == 0 {
		t.Errorf("%s", result.JSON())
	}
	if log.count("the disk that holds the bucket cannot be written") == 0 {
		t.Error("the log does not name the disk")
	}
}

func TestAKeyWithAControlCharacterIsRanked(t *testing.T) {
	s := serve(t, Config{})
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put("predictions/asr/calls/bell\a.txt", "a b c x\n")
	s.keys("")
	_, data := s.read("leaderboards/asr/calls.json")
	if systems := decoded[eval.Leaderboard](data).Systems; len(systems) != 1 || systems[0].System != "bell\a.txt" || systems[0].Rank == nil {
		t.Errorf("%s", data)
	}
}
