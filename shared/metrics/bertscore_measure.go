package metrics

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Embedder is the model that a [Model] names, loaded and ready.
type Embedder interface {
	// Revision identifies the model's files. It holds no colon.
	Revision() string
	Tokenize(text string) Tokens
	// Embed returns for each text its tokens' vectors, one after another. The
	// vectors have length 1, and do not depend on the other texts.
	Embed(ctx context.Context, texts [][]int32) ([][]float32, error)
}

// Tokens is a text as a model reads it.
type Tokens struct {
	// IDs starts and ends with the model's two special tokens.
	IDs []int32
	// Unknown counts the IDs that stand for something the vocabulary lacks.
	Unknown int
	// Cut says that the text went on past what the model takes.
	Cut bool
}

// A token's vector takes 3 or 4 KB, so these two bound the memory that is used.
const (
	// chunkTokens is about how many tokens are embedded at a time.
	chunkTokens = 8 << 10
	// keptTokens is the most that are kept for texts which come again in a later
	// chunk. A text that does not fit is embedded again.
	keptTokens = 16 << 10
)

// MeasureWith is [Measure] for BERTScore. It returns the metric with e's
// revision in its signature, and for each system the rows of segments[from:to].
//
// The systems must have the same references. The weights of idf=true come from
// all of them, so the rows of several ranges make up those of the whole.
// progress, if not nil, is told how many segments of the range are done.
func (m *Metric) MeasureWith(ctx context.Context, e Embedder, from, to int, progress func(done int), systems ...[]Segment) (*Metric, []Rows, error) {
	b, ok := m.own.(*bertScore)
	if !ok {
		return nil, nil, fmt.Errorf("%s uses no model; call Measure", m.Name())
	}
	if err := checkSystems(systems, from, to); err != nil {
		return nil, nil, err
	}
	exact, err := m.atRevision(e.Revision())
	if err != nil {
		return nil, nil, err
	}
	run := newBERTRun(e, systems, from, to)
	if b.idf {
		if run.idf, err = countDocuments(ctx, e, systems[0]); err != nil {
			return nil, nil, err
		}
	}
	for next := from; ; {
		if progress != nil {
			progress(next - from)
		}
		if next == to {
			return exact, run.rows, nil
		}
		if next, err = run.chunk(ctx, next); err != nil {
			return nil, nil, err
		}
	}
}

func checkSystems(systems [][]Segment, from, to int) error {
	if len(systems) == 0 || from < 0 || from > to || to > len(systems[0]) {
		return fmt.Errorf("there are no segments from %d to %d", from, to)
	}
	if err := checkReferences(systems[0]); err != nil {
		return err
	}
	for _, system := range systems[1:] {
		if !slices.EqualFunc(system, systems[0], func(a, b Segment) bool { return slices.Equal(referenceTexts(&a), referenceTexts(&b)) }) {
			return errors.New("the systems have different references")
		}
	}
	return nil
}

// atRevision returns the same BERTScore metric with another revision.
func (m *Metric) atRevision(revision string) (*Metric, error) {
	b := m.own.(*bertScore)
	spec := fmt.Sprintf("bertscore:model=%s:revision=%s:layer=%d:idf=%t:rescale=%t", b.model.Name, revision, b.model.Layer, b.idf, b.rescaledFor != "")
	return New(spec, b.rescaledFor)
}

func referenceTexts(s *Segment) []string {
	if len(s.References) == 0 {
		return []string{s.firstSpellings()}
	}
	return s.References
}

// bertRun is one call of MeasureWith.
type bertRun struct {
	embedder Embedder
	systems  [][]Segment
	from, to int
	idf      *documentCounts      // nil without idf
	lastUse  map[string]int       // the last segment that holds each text
	held     map[string]*embedded // the current chunk's texts, and those kept
	kept     []string             // held's keys, oldest first
	rows     []Rows
}

func newBERTRun(e Embedder, systems [][]Segment, from, to int) *bertRun {
	r := &bertRun{embedder: e, systems: systems, from: from, to: to, lastUse: map[string]int{}, held: map[string]*embedded{}}
	for range systems {
		r.rows = append(r.rows, Rows{Width: bertWidth, Data: make([]int64, bertWidth*(to-from))})
	}
	for i := from; i < to; i++ {
		for _, text := range r.texts(i) {
			r.lastUse[text] = i
		}
	}
	return r
}

// texts lists a segment's references and every system's prediction.
func (r *bertRun) texts(i int) []string {
	texts := slices.Clone(referenceTexts(&r.systems[0][i]))
	for _, system := range r.systems {
		texts = append(texts, system[i].prediction())
	}
	return texts
}

// chunk measures some segments from start on, and returns the first that it left.
func (r *bertRun) chunk(ctx context.Context, start int) (end int, err error) {
	var fresh []*embedded
	var ids [][]int32
	tokens := 0
	for end = start; end < r.to && tokens < chunkTokens; end++ {
		for _, text := range r.texts(end) {
			if r.held[text] != nil {
				continue
			}
			t := &embedded{Tokens: r.embedder.Tokenize(text)}
			r.held[text], r.kept = t, append(r.kept, text)
			if !t.empty() {
				fresh, ids, tokens = append(fresh, t), append(ids, t.IDs), tokens+len(t.IDs)
			}
		}
	}
	vectors, err := r.embedder.Embed(ctx, ids)
	if err != nil {
		return 0, err
	}
	for i, t := range fresh {
		t.vectors, t.weights = vectors[i], r.idf.weigh(t.IDs)
	}
	if err := r.match(ctx, start, end); err != nil {
		return 0, err
	}
	r.release(end)
	return end, nil
}

// match fills in the rows of segments whose texts are all held.
func (r *bertRun) match(ctx context.Context, start, end int) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := start; i < end && ctx.Err() == nil; i++ {
		group.Go(func() error {
			var references []*embedded
			for _, text := range referenceTexts(&r.systems[0][i]) {
				references = append(references, r.held[text])
			}
			for n, system := range r.systems {
				fillBERTRow(r.rows[n].Row(i-r.from), r.held[system[i].prediction()], references)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// release lets go of the texts that no segment from next on has, and of those
// for which there is no room.
func (r *bertRun) release(next int) {
	room := keptTokens
	r.kept = slices.DeleteFunc(r.kept, func(text string) bool {
		if size := len(r.held[text].IDs); r.lastUse[text] >= next && size <= room {
			room -= size
			return false
		}
		delete(r.held, text)
		return true
	})
}
