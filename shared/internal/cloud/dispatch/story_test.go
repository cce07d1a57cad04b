package dispatch_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/task"
)

// There are few versions of each file, so that one often comes back after being replaced.
var (
	referenceTexts = []string{
		"the train is late\nwe will wait here\ntea is hot\n",
		"the train is very late\nwe shall wait here\nthe tea is hot\n",
		"the train is late\nwe will wait here\n",
	}
	predictionTexts = []string{
		"the train is late\nwe wait here\ntea is not\n",
		"a train was late\nwe will wait\ntea hot\n",
		"train late\nwait\nsea is hot\n",
		"too few rows\n",
	}
)

const sourceText = "gaadi der se hai\nham yahin rukenge\nchai garam hai\n"

func pick[T any](w *world, from ...T) T { return from[w.rng.IntN(len(from))] }

// story is what the users of one benchmark do in one run of the simulation.
type story struct {
	*world
	bucket.Benchmark
	teams, parts bool
	// folders gives the references ids, so that a system can be a folder with a file for each.
	folders bool
	// blind makes most of its settings blind.
	blind  bool
	length int
}

func newStory(w *world) *story {
	s := &story{world: w, Benchmark: bucket.Benchmark{Task: task.Translation, Name: "test set"}, teams: w.chance(0.5) || w.rushes, parts: w.chance(0.25)}
	s.folders, s.blind = !s.parts && !s.teams && w.chance(0.5), s.teams && w.chance(0.4) || w.chance(0.05)
	w.env[dispatch.EnvModels] = "" // as in tula serve, the workers have every model
	if w.chance(0.5) {
		s.Task = pick(w, task.All()...)
	}
	if s.length = 2 + w.rng.IntN(6); s.teams || s.folders {
		s.length += 3
	}
	if w.chance(0.8) || s.teams {
		for _, part := range s.partNames() {
			s.put(s.ReferenceKey(part, "ref.txt"), referenceTexts[0])
		}
		s.put(s.ReferenceKey("", "src.txt"), sourceText)
		w.upload(s.ReferenceKey("", "benchmark.json"), s.settings(true))
	}
	if s.teams && w.chance(0.3) || w.rushes {
		s.rush()
	}
	return s
}

// rush uploads a team's files within one second, against the order of their names.
// So each file's function may find that its own file is the oldest.
func (s *story) rush() {
	s.settle()
	for _, system := range []string{"red/c", "red/b", "red/a"} {
		s.changePredictions(system)
		for range s.rng.IntN(25) {
			s.step()
		}
	}
}

func (s *story) partNames() []string {
	if s.parts {
		return []string{"news", "talks"}
	}
	return []string{""}
}

// settings returns a benchmark.json. In a story with teams, the first has a limit.
func (s *story) settings(first bool) string {
	fields := []string{`"language": "en"`}
	if s.Task == task.Translation {
		fields = append(fields, `"metrics": `+pick(s.world, `["wer", "bertscore"]`, `["wer", "bertscore"]`, `["bertscore:idf=true", "wer"]`, `["comet"]`, `["gleu"]`))
	} else {
		fields = append(fields, `"metrics": `+pick(s.world, `["wer"]`, `["cer", "wer"]`))
	}
	if !first && s.chance(0.2) {
		fields = append(fields, `"equivalents": "words.tsv"`)
	}
	if s.folders && s.chance(0.3) {
		fields = append(fields, `"missing": "empty"`)
	}
	if s.blind && s.chance(0.6) {
		fields = append(fields, `"blind": true`)
	}
	if s.teams && (first || s.chance(0.8)) {
		fields = append(fields, `"max_submissions": `+pick(s.world, "1", "1", "1", "2", "2", `"unlimited"`))
	}
	second := func(n int) string {
		return opening.Add(time.Duration(n) * time.Second).In(time.FixedZone("IST", 5*3600+1800)).Format(time.RFC3339)
	}
	switch {
	case !s.teams || s.rushes:
	case s.chance(0.3):
		fields = append(fields, fmt.Sprintf(`"closes": %q`, second(s.rng.IntN(3))))
	case s.chance(0.25):
		fields, s.timed = append(fields, pick(s.world, `"max_per_day": 1`, fmt.Sprintf(`"opens": %q`, second(1)))), true
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// act does one thing that a user might. Most follow each other within one second.
func (s *story) act() {
	if s.chance(0.3) {
		s.now = s.now.Add(pick(s.world, time.Second, time.Second, time.Second, 13*time.Hour))
	}
	switch {
	case s.teams && s.chance(0.15):
		s.leaveNote()
		return
	case s.blind && s.chance(0.2):
		s.switchBlind()
		return
	case s.teams && s.chance(0.7):
		s.changePredictions(pick(s.world, "red/a", "red/a", "red/b", "red/b", "red/c", "नीला/a"))
		return
	case s.folders && s.chance(0.6):
		s.changeFolder()
		return
	}
	part := pick(s.world, s.partNames()...)
	switch n := s.rng.IntN(22); {
	case n < 11:
		s.changePredictions(pick(s.world, "a", "a", "b + ब"))
	case n < 15:
		s.put(s.ReferenceKey(part, pick(s.world, "ref.txt", "ref.txt", "ref.txt", "ref2.txt")), pick(s.world, referenceTexts[0], referenceTexts[1], pick(s.world, referenceTexts...)))
	case n < 16:
		s.remove(pick(s.world, s.ReferenceKey(part, "ref.txt"), s.ReferenceKey(part, "ref2.txt"), s.ReferenceKey("", "benchmark.json")))
	case n < 19:
		s.put(s.ReferenceKey("", "benchmark.json"), pick(s.world, s.settings(true), s.settings(false), s.settings(false), s.settings(false), `{"metric": "wer"}`))
	case n < 20:
		s.put(s.ReferenceKey("", "words.tsv"), pick(s.world, "sea\ttea\n", "is\twas\n"))
	case n < 21:
		s.loseVectors()
	case s.chance(0.7):
		s.put(s.misplaced(), predictionTexts[0])
	default:
		s.remove(s.misplaced())
	}
}

func (s *story) misplaced() string {
	return pick(s.world, "predictions/out+1.txt", "predictions/"+s.Task+"/out.txt", s.Folder(bucket.Predictions)+"red/run/a.txt", s.Folder(bucket.Outputs)+"out.txt")
}

// leaveNote marks one of a team's files as primary, or asks about it. The file may not exist.
func (s *story) leaveNote() {
	file := pick(s.world, "a", "b", "c") + map[bool]string{false: ".txt", true: ".zip"}[s.parts]
	note := bucket.Note{Submission: bucket.Submission{Benchmark: s.Benchmark, Team: "red", File: file}, Kind: pick(s.world, bucket.PrimaryNote, bucket.AskNote)}
	s.upload(note.Key(s.now.Add(time.Duration(s.lastID))), "")
}

// switchBlind changes that rule alone, so that every score stays current, or deletes the settings.
func (s *story) switchBlind() {
	const rule = `, "blind": true`
	key := s.ReferenceKey("", "benchmark.json")
	switch text := string(s.objects[key].body); {
	case s.chance(0.3):
		s.remove(key)
	case strings.Contains(text, rule):
		s.put(key, strings.Replace(text, rule, "", 1))
	default:
		s.put(key, strings.TrimSuffix(cmp.Or(text, `{"language": "en"}`), "}")+rule+"}")
	}
}

// changeFolder writes or deletes some files of a system's folder. One has the name of a file.
func (s *story) changeFolder() {
	folder := s.Folder(bucket.Outputs) + pick(s.world, "run", "run", "run", "a.txt") + "/"
	lines := strings.SplitAfter(pick(s.world, predictionTexts[:3]...), "\n")
	switch n := s.rng.IntN(10); {
	case n < 1:
		s.put(folder+pick(s.world, "_SUCCESS", ".write_access_check_file.temp"), "")
	case n < 3:
		s.remove(folder + pick(s.world, "_SUCCESS", "u1.txt", "u2.txt", "u3.txt"))
	default:
		for _, i := range s.rng.Perm(3)[:pick(s.world, 1, 2, 3, 3)] {
			s.write(fmt.Sprintf("%su%d.txt", folder, i+1), object{body: []byte(lines[i])})
			s.now = s.now.Add(pick(s.world, 0, 0, time.Second))
			for range s.rng.IntN(10) {
				s.step()
			}
		}
	}
}

func (s *story) changePredictions(system string) {
	key, text := s.Folder(bucket.Predictions)+system+".txt", pick(s.world, predictionTexts...)
	if s.parts {
		key, text = s.Folder(bucket.Predictions)+system+".zip", zipped("news.txt", text, pick(s.world, "talks.txt", "talks.txt", "other.txt"), predictionTexts[0])
	}
	if _, exists := s.objects[key]; exists && s.chance(0.4) || s.chance(0.05) {
		s.remove(key)
	} else {
		s.put(key, text)
	}
}

func (s *story) put(key, text string) {
	if s.folders && strings.HasSuffix(key, ".txt") { // as in Kaldi's files, each line starts with its id
		lines := slices.Collect(strings.Lines(text))
		for i := range lines {
			lines[i] = fmt.Sprintf("u%d %s", i+1, lines[i])
		}
		text = strings.Join(lines, "")
	}
	o := object{body: []byte(text)}
	if s.chance(0.1) { // a multipart upload has another ETag for the same bytes
		o.etag = fmt.Sprintf(`"%x-2"`, s.rng.Uint64())
	}
	s.write(key, o)
}

// loseVectors lets some of the stored vectors and rows expire, and damages the others.
func (s *story) loseVectors() {
	for _, key := range slices.Concat(s.keys(bucket.Work+"vectors/"), s.keys(bucket.Work+"segments/")) {
		if o := s.objects[key]; s.chance(0.5) {
			delete(s.objects, key)
		} else {
			o.body = bytes.Clone(o.body)
			o.body[len(o.body)/2] ^= 0x40
			s.objects[key] = o
		}
	}
}

// zipped returns a zip of the given names and texts.
func zipped(namesAndTexts ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(namesAndTexts); i += 2 {
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: namesAndTexts[i]}) // a buffer cannot fail
		_, _ = file.Write([]byte(namesAndTexts[i+1]))
	}
	_ = archive.Close()
	return out.String()
}
