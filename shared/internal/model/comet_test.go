package model

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/model/catalog"
	"github.com/tula-eval/tula/shared/internal/model/files"
	"github.com/tula-eval/tula/shared/internal/model/modeltest"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func cometSegments() []metrics.Segment {
	segments := toySegments()[:9]
	for i := range segments {
		segments[i].Source = strings.Repeat("the rain ", i)
	}
	return segments
}

// repack writes a checkpoint again, with each member changed by edit.
func repack(t *testing.T, model modeltest.Files, method uint16, edit func(name string, data []byte) []byte) {
	in, err := zip.NewReader(bytes.NewReader(model[files.Checkpoint]), int64(len(model[files.Checkpoint])))
	check(t, err)
	var packed bytes.Buffer
	out := zip.NewWriter(&packed)
	for _, member := range in.File {
		r, err := member.Open()
		check(t, err)
		data, err := io.ReadAll(r)
		check(t, err)
		w, err := out.CreateHeader(&zip.FileHeader{Name: member.Name, Method: method})
		check(t, err)
		_, err = w.Write(edit(path.Base(member.Name), data))
		check(t, err)
	}
	check(t, out.Close())
	model[files.Checkpoint] = packed.Bytes()
}

// editPickle replaces every old in the pickle. A string there follows its length,
// so it must keep that length.
func editPickle(t *testing.T, old, replacement string) func(modeltest.Files) {
	return func(model modeltest.Files) {
		repack(t, model, zip.Store, func(name string, data []byte) []byte {
			if name != "data.pkl" {
				return data
			}
			if !bytes.Contains(data, []byte(old)) {
				t.Fatalf("the pickle does not hold %q", old)
			}
			return bytes.ReplaceAll(data, []byte(old), []byte(replacement))
		})
	}
}

// measureCOMET scores with a changed copy of a tiny model, in a folder.
func measureCOMET(t *testing.T, change func(modeltest.Files)) ([]int64, error) {
	library, model := running(t), modeltest.COMET(t, "sparsemax")
	model.Edit(t, files.HParams, modeltest.EncoderName, modeltest.COMET(t, "encoder").Save(t))
	change(model)
	_, rows, err := library.Measure(t.Context(), newMetric(t, "comet:model="+model.Save(t)), 0, 9, cometSegments())
	if err != nil {
		return nil, err
	}
	return rows[0].Data, nil
}

func TestUnusableCOMETModels(t *testing.T) {
	hparams := func(old, replacement string) func(modeltest.Files) {
		return func(m modeltest.Files) { m.Edit(t, files.HParams, old, replacement) }
	}
	members := func(method uint16, edit func(name string, data []byte) []byte) func(modeltest.Files) {
		return func(m modeltest.Files) { repack(t, m, method, edit) }
	}
	storages := func(edit func([]byte) []byte) func(modeltest.Files) {
		return members(zip.Store, func(name string, data []byte) []byte {
			if strings.Trim(name, "0123456789") == "" {
				return edit(data)
			}
			return data
		})
	}
	for says, spoil := range map[string]func(modeltest.Files){
		`"referenceless_regression_metric"`: hparams("regression_metric", "referenceless_regression_metric"),
		`"RemBERT"`:                         hparams("XLM-RoBERTa", "RemBERT"),
		"hparams.yaml: yaml:":               hparams("pool:", "\tpool"),
		"config.json: the file is missing":  hparams("pretrained_model: ", "pretrained_model: /absent"),
		`uses "argparse.Namespace"`:         editPickle(t, "collections\nOrderedDict", "argparse\nNamespace"),
		`has the type "Half"`:               editPickle(t, "FloatStorage", "HalfStorage"),
		"no tensor estimator.ff.3.bias":     editPickle(t, "estimator.ff.3.bias", "estimator.ff.3.none"),
		"no tensor layerwise_attention":     editPickle(t, "attention.gamma", "attention.delta"),
		`activation "Mish"`:                 editPickle(t, "Tanh", "Mish"),
		`pool is "sum"`:                     editPickle(t, "avg", "sum"),
		"layer is all":                      editPickle(t, "mix", "all"),
		"malformed":                         editPickle(t, "torch\nFloatStorage", "torch\nSize"),
		"compressed":                        members(zip.Deflate, func(_ string, data []byte) []byte { return data }),
		"larger than its storage":           storages(func(data []byte) []byte { return data[1:] }),
		"not numbers":                       storages(func(data []byte) []byte { return bytes.Repeat([]byte{0xff}, len(data)) }),
		"hparams.yaml: the file is missing": func(m modeltest.Files) { delete(m, files.HParams) },
		"model.ckpt: the file is missing":   func(m modeltest.Files) { delete(m, files.Checkpoint) },
		"unfinished download":               func(m modeltest.Files) { m[files.Checkpoint] = m[files.Checkpoint][:9000] },
		"Git LFS":                           func(m modeltest.Files) { m[files.Checkpoint] = []byte("version 1\n") },
	} {
		_, err := measureCOMET(t, spoil)
		wantProblem(t, err, problem.BadSettings, says)
	}
}

func TestCOMETChangesThatKeepTheScores(t *testing.T) {
	want, err := measureCOMET(t, func(modeltest.Files) {})
	check(t, err)
	for name, change := range map[string]func(modeltest.Files){
		"the top layer has no weight, so it is not read": editPickle(t, "layer.2.", "spare.2."),
		"the checkpoint's settings win":                  func(m modeltest.Files) { m.Edit(t, files.HParams, "pool: avg", "pool: max") },
		"without them, hparams.yaml is used":             editPickle(t, "hyper_parameters", "other_parameters"),
	} {
		if got, err := measureCOMET(t, change); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, want)
		}
	}
}

func TestSparsemaxPatchMeansSoftmax(t *testing.T) {
	want, err := measureCOMET(t, editPickle(t, "\x09\x00\x00\x00sparsemax", "\x07\x00\x00\x00softmax"))
	check(t, err)
	got, err := measureCOMET(t, func(m modeltest.Files) { m.Edit(t, files.HParams, "sparsemax", "sparsemax_patch") })
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

type memoryStore map[string][]byte

func (s memoryStore) Get(_ context.Context, key string) ([]byte, error) { return s[key], nil }

func (s memoryStore) Update(_ context.Context, key string, change func([]byte) []byte) error {
	s[key] = change(s[key])
	return nil
}

func (memoryStore) Owner() string { return "" }

func TestStoredVectorsChangeNoScore(t *testing.T) {
	library, first, later := running(t), cometSegments(), cometSegments()
	for i := range later {
		later[i].Predictions = first[(i+1)%len(first)].References
	}
	store := memoryStore{}
	for _, spec := range []string{"comet:model=" + modeltest.InstallCOMET(t, library.Dir), "bertscore:layer=2:model=" + newToy(t, 1).Save(t)} {
		m, entries := newMetric(t, spec), len(store)
		_, together, err := library.Measure(t.Context(), m, 0, 9, first, later)
		check(t, err)
		for n, system := range [][]metrics.Segment{first, later} {
			_, rows, err := library.MeasureStored(t.Context(), store, m, 0, 9, system)
			check(t, err)
			for i := range system {
				if got, want := m.Value(rows[0].Row(i)), m.Value(together[n].Row(i)); !(math.Abs(got-want) < 1e-6) {
					t.Errorf("%s, system %d, segment %d: %v with the store, %v without", m.Name(), n, i, got, want)
				}
			}
		}
		if len(store) != entries+2 { // one of vectors, and one of rows
			t.Errorf("%s: two systems made %d entries", m.Name(), len(store)-entries)
		}
	}
}

func TestTryChoosesTheMetricByTheFiles(t *testing.T) {
	library := running(t)
	newToy(t, 1).Install(t, library.Dir, "some/toy")
	for entry, want := range map[catalog.Entry]string{
		{Name: "some/toy", Layer: 2}: "bertscore:model=some/toy:revision=111",
		{Name: modeltest.InstallCOMET(t, library.Dir), Layer: catalog.NoLayer}: "comet:model=tula-test/sparsemax:revision=111",
	} {
		if got, err := library.Try(t.Context(), entry); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%v: got %q and %v", entry, got, err)
		}
	}
}
