package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/model/capacity"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// jobFormat numbers the layout of a snapshot. Format 2 added parts and equivalents.
// In format 3 every benchmark is a list of parts, and a message has both its wordings.
const jobFormat = 3

// job is everything that is needed to score one upload. If it has neural metrics,
// it is stored as a snapshot for the workers, and is named by the snapshot's hash.
// So the workers never read an input that has been replaced in the meantime.
type job struct {
	Format int `json:"format"`
	eval.Identity
	Config      string            `json:"scorer"`
	Settings    settings.Settings `json:"settings"`
	Equivalents string            `json:"equivalents,omitempty"`
	loaded
	// Keywords holds, by part, a list that all the part's segments share. JSON would repeat it in each.
	Keywords map[string]*metrics.Keywords `json:"keywords,omitempty"`
	// Corpus is how formats 1 and 2 stored a benchmark without parts.
	Corpus *input.Corpus `json:"corpus,omitempty"`
	Shards []shard       `json:"shards"`

	name     string
	snapshot []byte
}

// loaded is the system's segments. The name keeps it apart from Identity.System.
type loaded = benchmark.System

// shard is one neural metric on one part's segments from From up to To.
type shard struct {
	Part      string `json:"part,omitempty"`
	Signature string `json:"signature"`
	From      int    `json:"from"`
	To        int    `json:"to"`
}

func (s shard) belongsTo(work eval.ModelWork) bool {
	return s.Part == work.Part && s.Signature == work.Metric.Signature()
}

// Every worker holds the whole snapshot beside its model.
const maxSnapshotBytes = 128 << 20

var (
	errJobTooLarge = problem.Errorf(problem.TooLarge,
		"the predictions and their references are over the limit of %d MiB for neural metrics in the bucket; split the benchmark, or use `tula score`", maxSnapshotBytes>>20)
	errLostSnapshot = problem.Errorf(problem.Internal, "the job's snapshot in work/ is gone or damaged; upload the file again")
)

func (j *job) plan() (*eval.Plan, error) {
	j.Name = j.System // format 1 has the name only there
	return eval.NewPlan(eval.Options{
		Task: j.Task, Benchmark: j.Benchmark, Settings: j.Settings, Equivalents: j.Equivalents, Resamples: eval.DefaultResamples,
	}, j.loaded)
}

// modelRows answers a plan's neural metrics. Its entries are zero if the workers
// have yet to compute them. In that case the job has its shards and its snapshot.
//
// A job whose shards are all stored is merged here, and no shard is queued again.
// Otherwise the workers and the task's function could keep starting each other.
func (p *Pipeline) modelRows(ctx context.Context, j *job, plan *eval.Plan) ([]eval.ModelRows, error) {
	if reason := p.whyNoModels(j.Task); reason != "" || len(plan.Models) == 0 {
		return slices.Repeat([]eval.ModelRows{{Unavailable: reason}}, len(plan.Models)), nil
	}
	pending := make([]eval.ModelRows, len(plan.Models))
	for _, work := range plan.Models {
		if err := capacity.Check(work.Metric, p.Models); err != nil {
			return nil, err
		}
		for _, r := range capacity.Shards(work.Metric, work.Systems[0], p.ShardCharacters) {
			j.Shards = append(j.Shards, shard{work.Part, work.Metric.Signature(), r.From, r.To})
		}
	}
	if err := j.encode(); err != nil {
		return pending, err
	}
	models, _, err := p.joinShards(ctx, j, plan)
	if errors.Is(err, errUnfitShards) || err == nil && models == nil { // a worker deletes shards that do not fit
		return pending, nil
	}
	return models, err
}

func (p *Pipeline) whyNoModels(taskName string) string {
	switch {
	case taskName != task.Translation:
		return "the bucket computes neural metrics only for translation; use `tula score`"
	case !p.Shards.On():
		return "neural metrics are switched off here; deploy with BERTSCORE=on, or run `tula serve --neural`"
	}
	return ""
}

// encode sets the job's snapshot and name. It adds up the texts first, because
// encoding a corpus that is far over the limit could itself fill the memory.
func (j *job) encode() error {
	size := 0
	for _, c := range j.Corpora() {
		for _, s := range c.Segments {
			for _, text := range slices.Concat(s.References, s.Predictions, []string{s.Source}) {
				size += len(text)
			}
		}
	}
	if size > maxSnapshotBytes {
		return errJobTooLarge
	}
	j.liftKeywords()
	snapshot, err := json.Marshal(j)
	j.spreadKeywords()
	if len(snapshot) > maxSnapshotBytes {
		return errJobTooLarge
	}
	j.name, j.snapshot = digest(snapshot), snapshot
	return err
}

// liftKeywords moves each list that a part's segments share into j.Keywords.
func (j *job) liftKeywords() {
	j.Keywords = map[string]*metrics.Keywords{}
	for _, part := range j.Parts {
		if part.Corpus == nil || len(part.Corpus.Segments) == 0 {
			continue
		}
		shared := part.Corpus.Segments[0].Keywords
		if shared != nil && !slices.ContainsFunc(part.Corpus.Segments, func(s metrics.Segment) bool { return s.Keywords != shared }) {
			j.Keywords[part.Name] = shared
			setKeywords(part.Corpus, nil)
		}
	}
}

// spreadKeywords undoes [job.liftKeywords].
func (j *job) spreadKeywords() {
	for _, part := range j.Parts {
		if shared := j.Keywords[part.Name]; shared != nil {
			setKeywords(part.Corpus, shared)
		}
	}
}

func setKeywords(c *input.Corpus, keywords *metrics.Keywords) {
	for i := range c.Segments {
		c.Segments[i].Keywords = keywords
	}
}

// start stores a job and its running result, and queues every shard. It queues them
// on a retry too, because the last try may have died before it got that far.
func (p *Pipeline) start(ctx context.Context, u *upload, o outputs, j *job) error {
	if err := p.Bucket.Put(ctx, bucket.SnapshotKey(j.name), bucket.Content{Body: j.snapshot, Type: bucket.JSON}); err != nil {
		return err
	}
	if u.stamp != o.stamp || !u.consistent() {
		if err := p.store(ctx, u, o); err != nil {
			return err
		}
	}
	messages := make([]queue.Message, len(j.Shards))
	for i := range messages {
		messages[i] = queue.Message{Kind: queue.Shard, Key: queue.Key(u.predictions.Key), Job: j.name, Shard: i}
	}
	return p.Shards.Send(ctx, messages...)
}

func (p *Pipeline) readJob(ctx context.Context, m queue.Message) (*job, error) {
	_, snapshot, err := p.Bucket.Read(ctx, bucket.SnapshotKey(m.Job))
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		return nil, err
	}
	j := &job{name: m.Job}
	if digest(snapshot) != m.Job || json.Unmarshal(snapshot, j) != nil || j.Format > jobFormat || m.Shard < 0 || m.Shard >= len(j.Shards) {
		return nil, errLostSnapshot
	}
	if j.Corpus != nil {
		j.Parts = []benchmark.Part{{Settings: j.Settings, Corpus: j.Corpus}}
	}
	j.spreadKeywords()
	return j, nil
}
