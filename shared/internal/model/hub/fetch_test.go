package hub

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/model/catalog"
	"github.com/tula-eval/tula/shared/internal/model/files"
	"github.com/tula-eval/tula/shared/internal/model/modeltest"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func filesIn(t *testing.T, dir string) (names []string) {
	check(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return err
	}))
	return names
}

func TestFirstUseDownloadsAndLaterUsesDoNot(t *testing.T) {
	hub, store := newHub(t)
	var last Progress
	store.Progress = func(p Progress) { last = p }
	stored, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName, Layer: 1})
	check(t, err)
	if want := (Model{Dir: filepath.Join(store.Dir, "some--toy", hub.commit), Revision: hub.commit}); stored != want {
		t.Errorf("got %v, want %v", stored, want)
	}
	for name, want := range hub.toy {
		if got, err := os.ReadFile(filepath.Join(stored.Dir, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is not as served: %v", name, err)
		}
	}
	if size := int64(len(hub.toy[files.Safetensors])); last != (Progress{toyName, true, size, size}) {
		t.Errorf("progress ended at %+v", last)
	}
	asked := hub.count("")
	for _, revision := range []string{"", "main", hub.commit} {
		again, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName, Revision: revision, Layer: modeltest.Layers})
		if err != nil || again != stored || hub.count("") != asked {
			t.Errorf("revision %q: got %v and %v, after %d more requests", revision, again, err, hub.count("")-asked)
		}
	}
}

func TestFetchFollowsABranchAndKeepsOldCommits(t *testing.T) {
	hub, store := newHub(t)
	for _, revision := range []string{"", "refs/pr/1"} {
		_, err := store.Fetch(t.Context(), catalog.Entry{Name: toyName, Revision: revision}, false)
		check(t, err)
	}
	if n := hub.count("GET /blob"); n != 1 {
		t.Errorf("one commit was downloaded %d times", n)
	}
	old := hub.commit
	hub.change(func() { hub.commit = strings.Repeat("2", 40) })
	_, err := store.Fetch(t.Context(), catalog.Entry{Name: toyName}, false)
	check(t, err)
	for revision, want := range map[string]string{"": hub.commit, old: old, "refs/pr/1": old} {
		if got, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName, Revision: revision}); err != nil || got.Revision != want {
			t.Errorf("revision %q is %q, want %q: %v", revision, got.Revision, want, err)
		}
	}
}

func TestCut(t *testing.T) {
	_, store := newHub(t)
	for _, step := range []struct {
		layer int
		cut   bool
		want  int
	}{{1, true, 1}, {2, true, 2}, {1, true, 2}, {0, false, modeltest.Layers}} {
		stored, err := store.Fetch(t.Context(), catalog.Entry{Name: toyName, Layer: step.layer}, step.cut)
		check(t, err)
		if got := layersIn(stored.Dir); got != step.want || len(filesIn(t, stored.Dir)) != 4 {
			t.Errorf("after %+v there are %d layers, in %v", step, got, filesIn(t, stored.Dir))
		}
	}
}

func TestFailedDownloadLeavesNoModel(t *testing.T) {
	for _, c := range []struct {
		file, says string
		status     int
		length     string
		final      bool
	}{
		{file: "blob", says: "checksum", status: 200},
		{file: files.WordPieces, says: "checksum", status: 200},
		{file: "blob", says: "unexpected EOF", status: 200, length: "999"},
		{file: "blob", says: "status 503", status: 503},
		{file: files.TokenizerConfig, says: "status 429", status: 429},
		{file: files.ConfigJSON, says: "HF_TOKEN", status: 401, final: true},
		{file: files.Safetensors, says: "has no model.safetensors", status: 404, final: true},
	} {
		hub, store := newHub(t)
		hub.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodGet || path.Base(r.URL.Path) != c.file {
				return false
			}
			if c.length != "" {
				w.Header().Set("Content-Length", c.length)
			}
			w.WriteHeader(c.status)
			_, _ = w.Write([]byte("something else"))
			return true
		}
		_, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName})
		if err == nil || !strings.Contains(err.Error(), c.says) || (problem.As(err) != nil) != c.final {
			t.Errorf("%+v: got %v", c, err)
		}
		for _, name := range filesIn(t, store.Dir) {
			if name == c.file || name == files.Safetensors || strings.HasPrefix(name, ".part") {
				t.Errorf("%+v: %s was left", c, name)
			}
		}
		hub.change(func() { hub.intercept = nil })
		_, err = store.LocateBERT(t.Context(), catalog.Entry{Name: toyName})
		if c.length != "" { // the wrong bytes that were kept are found and dropped
			_, err = store.LocateBERT(t.Context(), catalog.Entry{Name: toyName})
		}
		check(t, err)
	}
}

func TestUnusableModelIsRefusedBeforeItsWeights(t *testing.T) {
	hub, store := newHub(t)
	_, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName, Layer: modeltest.Layers + 1})
	wantBadSettings(t, err, "from 0 to 3")
	store.CheckTokenizer = func(string, files.Config) error { return problem.Errorf(problem.BadSettings, "odd tokeniser") }
	_, err = store.LocateBERT(t.Context(), catalog.Entry{Name: toyName})
	wantBadSettings(t, err, "odd tokeniser")
	hub.change(func() { hub.toy.Edit(t, files.ConfigJSON, "bert", "gpt2") })
	_, err = store.LocateBERT(t.Context(), catalog.Entry{Name: toyName})
	wantBadSettings(t, err, "gpt2")
	if hub.count(files.Safetensors) > 0 {
		t.Error("the weights were asked for")
	}
}

func TestHubMustNameTheCommit(t *testing.T) {
	hub, store := newHub(t)
	asked := strings.Repeat("3", 40)
	for commit, says := range map[string]string{"": "no commit", "../outside": "no commit", hub.commit: "not " + asked} {
		hub.change(func() {
			hub.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("X-Repo-Commit", commit)
				w.Header().Set("Etag", asked)
				return true
			}
		})
		if _, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName, Revision: asked}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("for the commit %q, got %v", commit, err)
		}
	}
}

func TestWorkerUsesOnlyWhatIsInstalled(t *testing.T) {
	hub, store := newHub(t)
	_, err := store.Fetch(t.Context(), catalog.Entry{Name: toyName, Layer: 1}, true)
	check(t, err)
	store.Download = false
	asked, folder := hub.count(""), hub.toy.Save(t)
	t.Chdir(filepath.Dir(folder))
	for want, says := range map[catalog.Entry]string{
		{Name: toyName, Layer: 2}:                "up to layer 1",
		{Name: toyName, Revision: "v2"}:          "not installed",
		{Name: toyName, Revision: "../main"}:     "not a branch",
		{Name: "some/other"}:                     "not installed",
		{Name: filepath.Base(folder)}:            "not installed",
		{Name: folder}:                           "not the name",
		{Name: "./" + filepath.Base(folder)}:     "not the name",
		{Name: ".."}:                             "not the name",
		{Name: "some--toy"}:                      "not the name",
		{Name: `some\toy`}:                       "not the name",
		{Name: "some/toy?x"}:                     "not the name",
		{Name: toyName + "/resolve/" + "branch"}: "not the name",
	} {
		_, err := store.LocateBERT(t.Context(), want)
		wantBadSettings(t, err, says)
	}
	_, err = store.Fetch(t.Context(), catalog.Entry{Name: toyName}, false)
	wantBadSettings(t, err, "downloads are off")
	if hub.count("") != asked {
		t.Error("the hub was asked")
	}
}

func TestFetchTellsCOMETByItsFiles(t *testing.T) {
	hub, store := newHub(t)
	const name = "some/estimator"
	hub.models[name], hub.models["FacebookAI/xlm-roberta-large"] = modeltest.COMET(t, "sparsemax"), modeltest.COMET(t, "encoder")
	hub.models[name].Edit(t, files.HParams, modeltest.EncoderName, "xlm-roberta-large") // without its owner, as published
	want := catalog.Entry{Name: name, Layer: catalog.NoLayer}
	fetched, err := store.Fetch(t.Context(), want, true)
	check(t, err)
	if got := fmt.Sprint(filesIn(t, fetched.Dir), filesIn(t, fetched.Encoder)); got != "[model.ckpt hparams.yaml] [config.json sentencepiece.bpe.model]" {
		t.Errorf("the files are %s", got)
	}
	_, err = store.Fetch(t.Context(), want, false)
	check(t, err)
	if n := hub.count("GET /blob"); n != 1 {
		t.Errorf("the checkpoint was downloaded %d times", n)
	}
	store.Download = false
	if found, err := store.LocateCOMET(t.Context(), want); err != nil || found != fetched || !store.IsCOMET(want) {
		t.Errorf("found %v and %v, want %v", found, err, fetched)
	}
	_, err = store.LocateBERT(t.Context(), catalog.Entry{Name: "FacebookAI/xlm-roberta-large"})
	wantBadSettings(t, err, "not installed")
}

func TestUnusableCOMETIsRefusedBeforeItsCheckpoint(t *testing.T) {
	for says, edit := range map[string][2]string{
		`"unified_metric"`:        {"regression_metric", "unified_metric"},
		`"MiniLM"`:                {"XLM-RoBERTa", "MiniLM"},
		"has no config.json":      {modeltest.EncoderName, "some/absent"},
		"not the name of a model": {modeltest.EncoderName, modeltest.COMET(t, "encoder").Save(t)},
	} {
		hub, store := newHub(t)
		store.Folders = true
		hub.models["some/estimator"], hub.models[modeltest.EncoderName] = modeltest.COMET(t, "sparsemax"), modeltest.COMET(t, "encoder")
		hub.models["some/estimator"].Edit(t, files.HParams, edit[0], edit[1])
		_, err := store.Fetch(t.Context(), catalog.Entry{Name: "some/estimator", Layer: catalog.NoLayer}, false)
		wantBadSettings(t, err, says)
		if hub.count(files.Checkpoint) > 0 {
			t.Errorf("%s: the checkpoint was asked for", says)
		}
	}
}

func TestCutNeedsALayer(t *testing.T) {
	_, store := newHub(t)
	_, err := store.Fetch(t.Context(), catalog.Entry{Name: toyName, Layer: catalog.NoLayer}, true)
	wantBadSettings(t, err, "layer=<number>")
}

func TestWorkerUsesAPinnedModelForAJobThatNamesNoRevision(t *testing.T) {
	for _, revision := range []string{strings.Repeat("1", 40), "refs/pr/1"} {
		_, store := newHub(t)
		pinned, err := store.Fetch(t.Context(), catalog.Entry{Name: toyName, Revision: revision, Layer: 1}, true)
		check(t, err)
		store.Download = false
		if got, err := store.LocateBERT(t.Context(), catalog.Entry{Name: toyName, Layer: 1}); err != nil || got != pinned {
			t.Errorf("pinned at %s: got %v, %v", revision, got, err)
		}
	}
}
