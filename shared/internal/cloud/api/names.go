package api

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// BenchmarkPath is the part of a path that names a benchmark. It and the other
// paths are exported only because huma ignores an embedded type that is not.
type BenchmarkPath struct {
	Task      taskName `path:"task"`
	Benchmark string   `path:"benchmark" example:"sample-hi" doc:"The benchmark's name"`
}

// FilePath is a path that names a file of a benchmark.
type FilePath struct {
	BenchmarkPath
	File string `path:"file" example:"system-a.txt" doc:"The file's name, whose ending gives its format"`
}

// PartFilePath is a path that names a file of one part's references.
type PartFilePath struct {
	FilePath
	Part string `path:"part" example:"en-ta" doc:"The part's name"`
}

// TeamPath is a path that names a team's folder in a benchmark.
type TeamPath struct {
	BenchmarkPath
	Team string `path:"team" example:"red" doc:"The team's name"`
}

// TeamFilePath is a path that names a team's file.
type TeamFilePath struct {
	TeamPath
	File string `path:"file" example:"system-a.txt" doc:"The file's name, whose ending gives its format"`
}

// benchmark checks the benchmark's name, and the names of a key inside it.
func (p BenchmarkPath) benchmark(inside ...string) (bucket.Benchmark, error) {
	b := bucket.Benchmark{Task: string(p.Task), Name: p.Benchmark}
	return b, service.CheckNames(b, inside...)
}

// system finds the submission that a query names as <file> or <team>/<file>.
func (p BenchmarkPath) system(name string) (bucket.Submission, error) {
	if team, file, ok := strings.Cut(name, "/"); ok {
		return TeamFilePath{TeamPath{p, team}, file}.submission()
	}
	return FilePath{p, name}.submission()
}

func (p FilePath) submission() (bucket.Submission, error) {
	b, err := p.benchmark(p.File)
	return bucket.Submission{Benchmark: b, File: p.File}, err
}

func (p TeamFilePath) submission() (bucket.Submission, error) {
	b, err := p.benchmark(p.Team, p.File)
	return bucket.Submission{Benchmark: b, Team: p.Team, File: p.File}, err
}

// referenceFile is a file of a benchmark's references, sources or settings.
type referenceFile struct {
	bucket.Benchmark
	path string // inside the benchmark's folder
}

func (f referenceFile) key() string { return f.Folder(bucket.References) + f.path }

func (p FilePath) reference() (referenceFile, error) {
	b, err := p.benchmark(p.File)
	return referenceFile{b, p.File}, err
}

func (p PartFilePath) reference() (referenceFile, error) {
	b, err := p.benchmark(p.Part, p.File)
	file := referenceFile{b, p.Part + "/" + p.File}
	if err == nil && p.Part == "predictions" {
		err = ambiguousToIAM(p.Part, file.key())
	}
	return file, err
}

// ambiguousToIAM refuses a maintainers' route whose path also matches a pattern that
// SubmitterPolicy allows, because a * in a policy matches slashes. The policy denies
// these routes too, but IAM may see a path that is percent-encoded to avoid the deny.
func ambiguousToIAM(name, key string) error {
	return problem.Errorf(problem.BadKey, "with the name %q, IAM cannot tell this path from a route that submitters may call; use another name, or reach %q in the bucket", name, key)
}

// resultPath is the route from which a submission's sender may read its result.
func resultPath(s bucket.Submission) string {
	path := "/benchmarks/" + s.Task + "/" + service.Escape(s.Name) + "/results/" + service.Escape(s.File)
	if s.Team != "" {
		return "/v1/teams/" + service.Escape(s.Team) + path
	}
	return "/v1" + path
}
