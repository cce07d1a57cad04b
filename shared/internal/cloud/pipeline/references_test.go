package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

func TestAudioBesideTheReferencesCostsLittle(t *testing.T) {
	for style, c := range map[string]struct {
		name  string
		pages int // that it adds to a listing
	}{"beside": {"clip-%04d.wav", 5}, "subfolder": {"audio/%d.wav", 0}} {
		t.Run(style, func(t *testing.T) {
			r := asr(t, "")
			cost := func(system string) (poll, scoring int) {
				r.resetCounts()
				r.upload(system, good)
				r.step()
				scoring = r.requests["all"]
				r.settle()
				r.resetCounts()
				r.result(system)
				return r.requests["all"], scoring
			}
			barePoll, bareScoring := cost("a.txt")
			r.resetCounts()
			for i := range 5000 {
				r.refer(fmt.Sprintf(c.name, i), "RIFF")
			}
			if r.settle(); r.requests["all"] > 0 {
				t.Errorf("uploading audio made %d requests", r.requests["all"])
			}
			poll, scoring := cost("b.txt")
			t.Logf("a poll makes %d requests for %d; scoring makes %d for %d", poll, barePoll, scoring, bareScoring)
			if poll > barePoll+c.pages || scoring > bareScoring+3*c.pages {
				t.Error("that is too many")
			}

			r.refer("REF2.txt", poor)
			if _, err := r.Result(t.Context(), r.submission("b.txt"), problem.Submitter); err == nil {
				t.Error("a poll missed new references")
			}
		})
	}
}

func TestAPollOfManyPartsMakesFewRequests(t *testing.T) {
	r := newRig(t, task.Translation)
	for i := range 44 {
		r.refer(fmt.Sprintf("part-%d/ref.txt", i), reference)
		r.refer(fmt.Sprintf("part-%d/src.txt", i), reference)
	}
	found, err := r.listReferences(t.Context(), r.b)
	if r.must(err); len(found.files) != 88 || r.requests["all"] > 3 {
		t.Errorf("%d requests found %d files", r.requests["all"], len(found.files))
	}
}

func TestAZipOfPartsIsABenchmark(t *testing.T) {
	r := newRig(t, task.Translation)
	r.refer("benchmark.json", `{"language": "en", "metrics": ["wer"]}`)
	r.refer("ref.zip", zipped("news/ref.txt", reference, "talks/ref.txt", "one two\nthree four\n"))
	r.upload("a.zip", bothParts)
	wantWER(t, r.result("a.zip").Scores, (0+0.25)/2)
}

func TestChangingARuleScoresNothingAgain(t *testing.T) {
	r := newRig(t, task.Translation)
	r.refer("ref.txt", reference)
	r.refer("benchmark.json", `{"metrics": ["bertscore"], "language": "en", "closes": "2028-01-01T00:00:00Z"}`)
	r.upload("red/a.txt", good)
	r.settle()
	for _, key := range r.keys {
		if !strings.HasPrefix(key, bucket.References) && !isPublic(key) && !strings.HasPrefix(key, bucket.Standings) && strings.Contains(string(r.objects[key].body), "2028-01") {
			t.Errorf("%s holds a rule", key)
		}
	}
	for _, rules := range []string{`"closes": "2029-01-01T00:00:00Z"`, `"max_submissions": 3, "public": true`, `"blind": true`, `"opens": "2001-01-01T00:00:00Z", "max_per_day": 1`} {
		r.resetCounts()
		r.refer("benchmark.json", `{"language": "en", "metrics": ["bertscore"], `+rules+`}`)
		r.settle()
		if n := r.requests["GET predictions"] + r.requests["PUT scores"] + r.embedded; n > 0 || r.requests["PUT rules"] != 1 {
			t.Errorf("%s made the requests %v", rules, r.requests)
		}
	}
}

func TestAddingAFileOfRulesScoresNothingAgain(t *testing.T) {
	r := newRig(t, task.ASR)
	r.refer("ref.txt", reference)
	r.refer("notes.txt", "not references")
	r.upload("a.txt", good)
	r.settle()
	r.resetCounts()
	r.refer("benchmark.json", `{"public": true}`)
	if r.settle(); r.requests["PUT scores"] > 0 {
		t.Errorf("the requests were %v", r.requests)
	}
}
