package pipeline

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

const (
	reference = "the train is late\nwe will wait here\ntea is hot\n"
	good      = "the train is late\nwe wait here\ntea is not\n"
	poor      = "a train was late\nwe will wait\nsea hot\n"
)

// rig is a pipeline with one benchmark, a bucket in memory, and one queue for all
// events and messages.
type rig struct {
	*Pipeline
	*memory
	t        testing.TB
	b        bucket.Benchmark
	waiting  []queue.Message
	embedded int // counts the texts that the model has embedded
}

// event is the kind of message that stands for an S3 event.
const event queue.Kind = "event"

func newRig(t testing.TB, taskName string) *rig {
	r := &rig{t: t, b: bucket.Benchmark{Task: taskName, Name: "b"}, memory: &memory{
		objects: map[string]object{}, requests: map[string]int{}, now: time.Date(2027, 3, 31, 18, 0, 0, 0, time.UTC),
	}}
	q := queue.Queue{Client: r, URL: "queue"}
	r.Pipeline = &Pipeline{Bucket: bucket.Bucket{Client: r.memory}, Rechecks: map[string]queue.Queue{}, Leaderboards: q, Shards: q, Log: slog.New(slog.DiscardHandler)}
	for _, name := range task.All() {
		r.Rechecks[name] = q
	}
	r.Measure = func(ctx context.Context, store cache.Store, m *metrics.Metric, from, to int, systems ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		return cache.Measure(ctx, store, m, letters{&r.embedded}, from, to, nil, systems...)
	}
	return r
}

// asr returns a rig whose benchmark has references, and these settings beside its own.
func asr(t testing.TB, settings string) *rig {
	r := newRig(t, task.ASR)
	r.refer("ref.txt", reference)
	r.set(settings)
	return r
}

func (r *rig) set(settings string) {
	r.refer("benchmark.json", `{"language": "en", "metrics": ["wer"]`+strings.TrimSuffix(", "+settings, ", ")+"}")
	r.settle()
}

func (r *rig) SendMessageBatch(_ context.Context, in *sqs.SendMessageBatchInput, _ ...func(*sqs.Options)) (*sqs.SendMessageBatchOutput, error) {
	for _, entry := range in.Entries {
		var m queue.Message
		r.must(json.Unmarshal([]byte(*entry.MessageBody), &m))
		if m.Depth = 0; m.Kind != queue.Leaderboard || !slices.Contains(r.waiting, m) { // copies in one batch are handled once
			r.waiting = append(r.waiting, m)
		}
	}
	return &sqs.SendMessageBatchOutput{}, nil
}

func (r *rig) ChangeMessageVisibility(context.Context, *sqs.ChangeMessageVisibilityInput, ...func(*sqs.Options)) (*sqs.ChangeMessageVisibilityOutput, error) {
	panic("package pipeline does not retry messages")
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) changed(key string) {
	r.waiting = append(r.waiting, queue.Message{Kind: event, Key: queue.Key(key)})
}

func (r *rig) refer(name, text string) {
	r.put(r.b.Folder(bucket.References)+name, object{body: []byte(text)})
	r.changed(r.b.Folder(bucket.References) + name)
}

func (r *rig) submission(system string) bucket.Submission {
	s, _ := r.b.Submission(system)
	return s
}

// upload adds predictions, a second after whatever came before.
func (r *rig) upload(system, text string) {
	r.now = r.now.Add(time.Second)
	r.put(r.submission(system).PredictionsKey(), object{body: []byte(text)})
	r.changed(r.submission(system).PredictionsKey())
}

func (r *rig) remove(system string) {
	r.delete(r.submission(system).PredictionsKey())
	r.changed(r.submission(system).PredictionsKey())
}

// step handles the oldest event or message.
func (r *rig) step() {
	r.t.Helper()
	m, key := r.waiting[0], string(r.waiting[0].Key)
	switch r.waiting = r.waiting[1:]; {
	case m.Kind == queue.Leaderboard:
		b, _ := bucket.OfLeaderboard(key)
		r.must(r.RebuildLeaderboard(r.t.Context(), b))
	case m.Kind == queue.Shard:
		r.must(r.Work(r.t.Context(), m, false))
	case strings.HasPrefix(key, bucket.Outputs):
		s, _ := bucket.ParseOutput(key)
		r.must(r.FolderChanged(r.t.Context(), s, []Change{{key, r.now}}))
	case strings.HasPrefix(key, bucket.References):
		r.must(r.ReferencesChanged(r.t.Context(), key))
	default:
		r.must(r.Score(r.t.Context(), key))
	}
}

func (r *rig) settle() {
	r.t.Helper()
	for steps := 0; len(r.waiting) > 0; steps++ {
		if r.step(); steps > 5000 {
			r.t.Fatal("the functions keep starting each other")
		}
	}
}

func (r *rig) resetCounts() {
	clear(r.requests)
	r.listedKeys, r.embedded = 0, 0
}

// result settles, and returns a system's current result.
func (r *rig) result(system string) *eval.Result {
	r.t.Helper()
	r.settle()
	stored, err := r.Result(r.t.Context(), r.submission(system), problem.Submitter)
	r.must(err)
	return stored.Result
}

func (r *rig) leaderboard() *eval.Leaderboard {
	r.t.Helper()
	board, err := eval.ParseLeaderboard(r.objects[r.b.LeaderboardKey()].body)
	r.must(err)
	return board
}

// wantCodes checks each system's error code. An empty one means that it has scores.
func (r *rig) wantCodes(want map[string]problem.Code) {
	r.t.Helper()
	for system, code := range want {
		var got problem.Code
		result := r.result(system)
		if result.Error != nil {
			got = result.Error.Code
		}
		if got != code || (len(result.Scores) > 0) != (code == "") {
			r.t.Errorf("%s has the code %q and %d scores, want the code %q", system, got, len(result.Scores), code)
		}
	}
}

func wantWords(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in %.600s", word, text)
		}
	}
}

// zipped returns a zip of the given names and texts.
func zipped(namesAndTexts ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		file, _ := archive.Create(pair[0]) // a buffer cannot fail
		_, _ = file.Write([]byte(pair[1]))
	}
	_ = archive.Close()
	return out.String()
}

// letters is a tiny model, whose tokens are characters.
type letters struct{ embedded *int }

func (letters) Revision() string { return "letters" }

func (letters) Tokenize(text string) metrics.Tokens {
	return metrics.Tokens{IDs: slices.Concat([]int32{1}, []rune(text), []int32{2})}
}

func (l letters) Embed(_ context.Context, texts [][]int32) ([][]float32, error) {
	*l.embedded += len(texts)
	all := make([][]float32, len(texts))
	for i, ids := range texts {
		for _, id := range ids {
			sin, cos := math.Sincos(float64(id))
			all[i] = append(all[i], float32(sin), float32(cos))
		}
	}
	return all, nil
}
