//go:build integration

package integration

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/modeltest"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// This file has what must work the same on the emulated stack and in `tula serve`.

const multilingualBERT = "google-bert/bert-base-multilingual-cased"

// models is a folder with the BERTScore model that the samples use, and a tiny COMET model.
type models struct{ dir, comet string }

func installModels(t *testing.T) models {
	cache, err := os.UserCacheDir()
	check(t, err)
	downloaded, folder := cmp.Or(os.Getenv("TULA_MODELS"), filepath.Join(cache, "tula", "models")), strings.Replace(multilingualBERT, "/", "--", 1)
	dir := t.TempDir()
	check(t, os.Symlink(filepath.Join(downloaded, folder), filepath.Join(dir, folder)))
	return models{dir, modeltest.InstallCOMET(t, dir)}
}

func TestServeWithModelsAndTeams(t *testing.T) {
	m := installModels(t)
	s := startServe(t, map[string]string{"TULA_MODELS": m.dir}, built(t, "tula"), serveArgs(t.TempDir(), "--neural")...)
	t.Run("COMET equals the command", func(t *testing.T) { s.testCOMET(t, m) })
	t.Run("a team has a limit and a deadline", s.testTeams)
}

// wantTheCommandsScores uploads a folder that is laid out like the bucket. Each
// result must be what `tula score` gives, and each benchmark must rank two systems.
func (f files) wantTheCommandsScores(t *testing.T, folder string, m models) {
	keys, err := local.Upload(t.Context(), f.bucket, os.DirFS(folder))
	check(t, err)
	for _, key := range keys {
		if s, ok := bucket.ParseSubmission(key); ok {
			f.wantTheCommandsResult(t, folder, s, m)
			f.awaitRanked(t, s.Benchmark, 2)
		}
	}
}

func (f files) wantTheCommandsResult(t *testing.T, folder string, s bucket.Submission, m models) {
	command := exec.Command(built(t, "tula"), "score", "--json", "--task", s.Task, "--ref", s.Folder(bucket.References), s.PredictionsKey())
	command.Dir, command.Env = folder, isolated(map[string]string{"TULA_MODELS": m.dir})
	out, err := command.Output()
	check(t, err)
	want, err := eval.ParseResult(out)
	check(t, err)
	got := f.await(t, s.PredictionsKey(), final)
	// The one part of a plain benchmark only repeats the whole, whose neural scores may differ by rounding.
	sameParts := !want.HasParts() || sameJSON(got.Parts, want.For(problem.Submitter).Parts)
	if got.Status != eval.Complete || !sameScores(got.Scores, want.Scores) || !sameParts || !sameJSON(got.Averages, want.Averages) {
		t.Fatalf("the bucket has\n%s\nand the command gives\n%s", got.JSON(), out)
	}
}

// sameScores allows for a model's rounding, which depends on how its input is batched.
func sameScores(a, b eval.Scores) bool {
	return slices.EqualFunc(a, b, func(a, b eval.Score) bool {
		name, _, _ := strings.Cut(a.Spec, ":")
		margin := map[string]float64{"bertscore": 1e-6, "comet": 1e-6}[name]
		return a.Signature == b.Signature && a.Value != nil && b.Value != nil && math.Abs(*a.Value-*b.Value) <= margin
	})
}

func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return slices.Equal(first, second)
}

func (f files) testCOMET(t *testing.T, m models) {
	b, sample, folder := bucket.Benchmark{Task: "translation", Name: "comet"}, bucket.Benchmark{Task: "translation", Name: "sample-hi"}, t.TempDir()
	for _, top := range []string{bucket.References, bucket.Predictions} {
		check(t, os.CopyFS(filepath.Join(folder, b.Folder(top)), os.DirFS(samples(sample.Folder(top)))))
	}
	settings := `{"language": "hi", "metrics": ["comet:model=` + m.comet + `", "chrf"]}`
	check(t, os.WriteFile(filepath.Join(folder, b.ReferenceKey("", "benchmark.json")), []byte(settings), 0o600))
	before := f.count(t, bucket.Work+"vectors/")
	f.wantTheCommandsScores(t, folder, m)
	stored := f.count(t, bucket.Work+"vectors/")

	// A later system finds the vectors of the references and the sources, and adds none.
	later := bucket.Submission{Benchmark: b, File: "later.txt"}
	text, err := os.ReadFile(filepath.Join(folder, b.Folder(bucket.Predictions), "system-a.txt"))
	check(t, err)
	text = []byte(strings.ReplaceAll(string(text), "है", "था"))
	check(t, os.WriteFile(filepath.Join(folder, later.PredictionsKey()), text, 0o600))
	f.put(t, later.PredictionsKey(), string(text))
	f.wantTheCommandsResult(t, folder, later, m)
	if now := f.count(t, bucket.Work+"vectors/"); stored == before || now != stored {
		t.Errorf("files of vectors: %d at first, %d after two systems, %d after a third", before, stored, now)
	}
}

func (f files) testTeams(t *testing.T) {
	b := bucket.Benchmark{Task: "asr", Name: "shared-task"}
	key := func(system string) string { return b.Folder(bucket.Predictions) + system }
	settings := b.ReferenceKey("", "benchmark.json")
	f.put(t, settings, `{"language": "en", "max_submissions": 1}`)
	f.put(t, b.ReferenceKey("", "ref.txt"), "a b c d\n")
	for _, upload := range []struct {
		system string
		want   func(*eval.Result) bool
	}{
		{"red/1.txt", hasWER(0.25)}, {"red/2.txt", failedWith(problem.TooManySubmissions)}, {"blue/1.txt", hasWER(0.25)}, {"baseline.txt", hasWER(0.25)},
	} {
		f.put(t, key(upload.system), "a b c x\n")
		if result := f.await(t, key(upload.system), final); !upload.want(result) || result.System != upload.system {
			t.Fatalf("%s", result.JSON())
		}
	}
	check(t, f.bucket.Delete(t.Context(), bucket.Object{Key: key("red/1.txt"), ETag: "any"}))
	f.await(t, key("red/2.txt"), hasWER(0.25))
	f.awaitRanked(t, b, 3)

	f.put(t, settings, `{"language": "en", "closes": "2001-01-01T00:00:00Z"}`)
	f.await(t, key("red/2.txt"), failedWith(problem.Closed))
	f.await(t, key("blue/1.txt"), failedWith(problem.Closed))
	f.await(t, key("baseline.txt"), hasWER(0.25))
}
