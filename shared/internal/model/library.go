// Package model runs the transformer models behind BERTScore and COMET: BERT,
// RoBERTa and XLM-R, directly from the files that their makers publish.
//
// No model is converted. The package writes a small ONNX graph whose weights
// point into the published file, and ONNX Runtime runs it in float32. Package
// hub finds the files, package files reads them, and package metrics turns the
// vectors into rows.
//
// This is the only package that uses cgo. If it is built without cgo, or run
// without the runtime library, it still downloads models, and [Library.Measure]
// says what is missing.
package model

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/model/catalog"
	"github.com/tula-eval/tula/shared/internal/model/files"
	"github.com/tula-eval/tula/shared/internal/model/hub"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// Library finds, downloads and runs models. Set its fields before the first
// call. It loads nothing until then, and must not be copied afterwards.
type Library struct {
	hub.Store
	Runtime string // the path of ONNX Runtime's shared library
	Threads int    // every core if 0

	once sync.Once
	turn chan struct{} // a lock that a context can stop waiting for
	// Only the last model that was used stays loaded: two would not fit a function's memory.
	loaded   loadedModel
	loadedAs loadKey
}

// UserCache returns the store in which a user of the command keeps scores and vectors.
// It is nil if the user has no cache folder.
func UserCache(getenv func(string) string) cache.Store {
	if dir := hub.InCache(getenv, "scores"); dir != "" {
		return cache.Folder{Dir: dir, MaxBytes: 4 << 30}
	}
	return nil
}

// Progress says how far a download or a measurement has come.
type Progress = hub.Progress

// loadedModel is a model that is ready to run.
type loadedModel interface {
	metrics.Embedder
	close()
}

// loadKey is everything that decides what is loaded.
type loadKey struct {
	metric string
	files  hub.Model
	layer  int
}

// kind says how to find and load the models of one metric.
type kind struct {
	label  string
	locate func(*hub.Store, context.Context, catalog.Entry) (hub.Model, error)
	load   func(model hub.Model, layer, threads int) (loadedModel, error)
}

// kinds has an entry for each metric that needs a model.
func kinds() map[string]kind {
	return map[string]kind{
		"bertscore": {"BERTScore", (*hub.Store).LocateBERT, loadBERTScore},
		"comet":     {"COMET", (*hub.Store).LocateCOMET, loadCOMET},
	}
}

// FromEnvironment returns the library of a user of the command. Its models are
// those of [hub.FromEnvironment]. The runtime is in the user's cache, unless
// TULA_ONNXRUNTIME gives its path.
func FromEnvironment(getenv func(string) string) *Library {
	name := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	l := &Library{Store: hub.FromEnvironment(getenv), Runtime: cmp.Or(getenv("TULA_ONNXRUNTIME"), hub.InCache(getenv, "onnxruntime/"+name))}
	l.CheckTokenizer = func(dir string, c files.Config) error {
		_, err := readTokenizer(dir, c)
		return err
	}
	return l
}

// Measure returns the rows of a metric that needs a model, for segments[from:to]
// of each system. It also returns the metric with its model's revision filled in.
// See [metrics.Metric.MeasureWith].
//
// Without cgo or the runtime library the error is [problem.Unavailable]. A
// model, revision or layer that cannot be used is [problem.BadSettings].
// Concurrent calls take turns, since each keeps all threads busy.
func (l *Library) Measure(ctx context.Context, m *metrics.Metric, from, to int, systems ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
	return l.MeasureStored(ctx, nil, m, from, to, systems...)
}

// MeasureStored is [Library.Measure] with a store that keeps its work for later calls.
func (l *Library) MeasureStored(ctx context.Context, store cache.Store, m *metrics.Metric, from, to int, systems ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
	k, ok := kinds()[m.Name()]
	if !ok {
		return nil, nil, fmt.Errorf("%s uses no model", m.Name())
	}
	if err := l.Check(); err != nil {
		return nil, nil, err
	}
	l.once.Do(func() { l.turn = make(chan struct{}, 1) })
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if err := l.load(ctx, k, m); err != nil {
		return nil, nil, err
	}
	progress := func(done int) { l.Report(Progress{Label: k.label, Done: int64(done), Total: int64(to - from)}) }
	return cache.Measure(ctx, store, m, l.loaded, from, to, progress, systems...)
}

// Check starts ONNX Runtime, or says with a [problem.Unavailable] how to get it.
func (l *Library) Check() error {
	if err := startRuntime(l.Runtime); err != nil {
		return problem.Errorf(problem.Unavailable, "BERTScore and COMET cannot run: %v", err)
	}
	return nil
}

// Try loads a model and scores one word with it. It returns the signature of the
// metric that the model is for.
func (l *Library) Try(ctx context.Context, entry catalog.Entry) (string, error) {
	name := "bertscore"
	if entry.Name == catalog.DefaultCOMET || l.IsCOMET(entry) {
		name, entry.Layer = "comet", catalog.NoLayer
	}
	m, err := metrics.New(name+":model="+entry.String(), "")
	if err != nil {
		return "", err
	}
	word := []string{"word"}
	if m, _, err = l.Measure(ctx, m, 0, 1, []metrics.Segment{{Source: word[0], References: word, Predictions: word}}); err != nil {
		return "", err
	}
	return m.Signature(), nil
}

// load makes the metric's model the loaded one.
func (l *Library) load(ctx context.Context, k kind, m *metrics.Metric) error {
	want, _ := m.Model()
	found, err := k.locate(&l.Store, ctx, catalog.Entry(want))
	if err != nil {
		return err
	}
	key := loadKey{m.Name(), found, want.Layer}
	if l.loaded != nil && l.loadedAs == key {
		return nil
	}
	if l.loaded != nil {
		l.loaded.close()
	}
	l.loadedAs = key
	l.loaded, err = k.load(found, want.Layer, cmp.Or(l.Threads, runtime.GOMAXPROCS(0)))
	return err
}
