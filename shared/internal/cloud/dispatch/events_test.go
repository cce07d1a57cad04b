package dispatch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// load fills the bucket from a folder, without events.
func (w *world) load(folder string) {
	err := filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		key, _ := filepath.Rel(folder, path)
		body, err := os.ReadFile(path)
		w.write(filepath.ToSlash(key), object{body: body})
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	w.waiting = nil
}

func TestSampleEvents(t *testing.T) {
	w := newWorld(t, stacktest.Load(t), 1)
	delete(w.env, dispatch.EnvShardCharacters)
	w.load(filepath.Join(stacktest.Root(), "testdata", "samples"))
	w.upload(stacktest.MisplacedSample, "hello\n")
	for _, sample := range stacktest.Samples(t) {
		if sample.Function == "ApiFunction" || sample.Function == "PortalFunction" { // package handler's tests replay those
			continue
		}
		w.waiting = nil
		before := w.objects[sample.Writes].etag
		w.enqueue(delivery{function: sample.Function, body: string(sample.Payload(w.jobs()))})
		in := w.start(0)
		in.finish()
		if in.err != nil || len(in.response.BatchItemFailures) > 0 {
			t.Fatalf("%s: %v, %+v", sample.File, in.err, in.response)
		}
		if sample.Writes == "" && len(w.waiting) == 0 || sample.Writes != "" && w.objects[sample.Writes].etag == before {
			t.Errorf("%s did not write %q, or else send a message", sample.File, sample.Writes)
		}
	}
	if result := w.result("predictions/translation/sample-hi/system-a.txt"); result.Status != eval.Complete {
		t.Errorf("the shard left its result %s", result.Status)
	}
}
