package pipeline

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

var errUnfitShards = problem.Errorf(problem.Internal,
	"the job's shards do not fit together, which happens if the models change during a job; upload the file again")

// computeShard measures one shard and stores its rows, unless they are stored already.
func (p *Pipeline) computeShard(ctx context.Context, j *job, plan *eval.Plan, index int) error {
	stored, err := p.Bucket.Head(ctx, bucket.ShardKey(j.name, index))
	if err != nil || stored.Exists() {
		return err
	}
	s := j.Shards[index]
	i := slices.IndexFunc(plan.Models, s.belongsTo)
	if i < 0 {
		return errUnfitShards
	}
	// The model is given all the part's segments, because idf counts every reference.
	used, rows, err := p.Measure(ctx, cacheOf(p, j), plan.Models[i].Metric, s.From, s.To, plan.Models[i].Systems[0])
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := eval.WriteRows(&body, []eval.Column{{Spec: s.Signature, Metric: used, Rows: stats.TableOf(rows[0])}}); err != nil {
		return err
	}
	err = p.Bucket.Create(ctx, stored.Key, bucket.Content{Body: body.Bytes(), Type: bucket.Binary})
	if errors.Is(err, bucket.ErrExists) { // a duplicate message has stored them, or is about to
		if stored, err = p.Bucket.Head(ctx, stored.Key); err == nil && !stored.Exists() {
			return ErrBusy
		}
	}
	return err
}

// joinShards returns the rows for each of a plan's neural metrics, and the objects
// that they were read from. It returns no rows until all the job's shards are stored.
func (p *Pipeline) joinShards(ctx context.Context, j *job, plan *eval.Plan) ([]eval.ModelRows, []bucket.Object, error) {
	stored, err := p.Bucket.List(ctx, bucket.ShardsFolder(j.name))
	if err != nil || len(stored.Files) < len(j.Shards) {
		return nil, nil, err
	}
	models := make([]eval.ModelRows, len(plan.Models))
	for i, work := range plan.Models {
		whole, err := p.joinColumn(ctx, j, work)
		if err != nil {
			return nil, stored.Files, err
		}
		models[i] = eval.ModelRows{Metric: whole.Metric, Rows: []metrics.Rows{whole.Rows.Full()}}
	}
	return models, stored.Files, nil
}

// joinColumn puts the rows of one metric's shards on one part end to end.
func (p *Pipeline) joinColumn(ctx context.Context, j *job, work eval.ModelWork) (whole eval.Column, err error) {
	for i, s := range j.Shards {
		if !s.belongsTo(work) {
			continue
		}
		_, body, err := p.Bucket.Read(ctx, bucket.ShardKey(j.name, i))
		if err != nil && !errors.Is(err, bucket.ErrMissing) {
			return whole, err
		}
		columns, err := eval.ReadRows(bytes.NewReader(body))
		switch {
		case err != nil || len(columns) != 1 || columns[0].Rows.Len() != s.To-s.From:
			return whole, errUnfitShards
		case whole.Metric == nil:
			whole = columns[0]
		case whole.Metric.Signature() != columns[0].Metric.Signature():
			return whole, errUnfitShards
		default:
			whole.Rows.Append(columns[0].Rows.Full())
		}
	}
	if whole.Metric == nil || whole.Rows.Len() != len(work.Systems[0]) {
		return whole, errUnfitShards
	}
	return whole, nil
}
