package service

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// SettingsName is the name of a benchmark's file of settings, and of a part's.
const SettingsName = "benchmark.json"

// File is a file that has been read whole.
type File struct {
	// Name is a path inside the benchmark's folder, such as ref.txt or ta/ref.txt.
	Name string
	Data []byte
}

func (f File) isSettings() bool { return strings.EqualFold(path.Base(f.Name), SettingsName) }

// PutReferences stores references, sources and settings, in place of any files of
// the same names. It checks every name and every file of settings first, so a
// refusal leaves the bucket as it was.
func (s Service) PutReferences(ctx context.Context, b bucket.Benchmark, files ...File) error {
	var settings, others []File
	for _, file := range files {
		if err := CheckNames(b, strings.Split(file.Name, "/")...); err != nil {
			return err
		}
		if !file.isSettings() {
			others = append(others, file)
		} else if err := checkSettings(b.Task, file); err != nil {
			return err
		} else {
			settings = append(settings, file)
		}
	}
	// The settings go first, so that nothing is ever scored without their rules.
	for _, file := range append(settings, others...) {
		if err := s.Bucket.Put(ctx, b.Folder(bucket.References)+file.Name, binary(file.Data)); err != nil {
			return err
		}
	}
	return nil
}

// checkSettings refuses a benchmark.json that would fail every system's result.
func checkSettings(task string, file File) error {
	settings, err := input.ReadSettings(new(file.Input()), nil)
	if err != nil {
		return err
	}
	if strings.Contains(file.Name, "/") {
		err = settings.CheckPart()
	}
	if err == nil {
		_, err = eval.Check(task, settings)
	}
	return problem.At(file.Name, err)
}

// SettingsFile returns a benchmark's benchmark.json as it is stored. It has no Data
// if there is none. To change it, pass it to [Service.PutReferences] under the same Name.
func (s Service) SettingsFile(ctx context.Context, b bucket.Benchmark) (File, error) {
	listing, err := s.Bucket.List(ctx, b.Folder(bucket.References))
	for _, object := range listing.Files {
		if file := (File{Name: object.Name()}); file.isSettings() {
			_, file.Data, err = s.Bucket.Read(ctx, object.Key)
			return file, err
		}
	}
	return File{Name: SettingsName}, err
}

// PutPredictions stores a system's file, which starts its scoring. A team can only
// add files, so a name that it has used is refused, unless the bytes are the same.
// Any other file replaces one of the same name.
func (s Service) PutPredictions(ctx context.Context, file bucket.Submission, data []byte) error {
	if err := CheckSubmission(file); err != nil {
		return err
	}
	if file.Team == "" {
		return s.Bucket.Put(ctx, file.PredictionsKey(), binary(data))
	}
	if err := s.CheckExists(ctx, file.Benchmark); err != nil {
		return err
	}
	return s.add(ctx, file, data)
}

// add creates a team's file, or finds that the same bytes are there. It only lists that
// file, because the portal may not read it. A file from one request has its MD5 as its ETag.
func (s Service) add(ctx context.Context, file bucket.Submission, data []byte) error {
	const tries, pause = 10, 200 * time.Millisecond
	for range tries {
		there, err := s.Bucket.Lookup(ctx, file.PredictionsKey())
		if err != nil {
			return err
		}
		if there.Exists() && there.Version() == fmt.Sprintf("%x", md5.Sum(data)) {
			return nil
		} else if there.Exists() {
			break
		}
		if err := s.Bucket.Create(ctx, there.Key, binary(data)); !errors.Is(err, bucket.ErrExists) {
			return err
		}
		time.Sleep(pause) // another request is writing the key, as after a double click
	}
	return nameTaken(file)
}

// CheckFree refuses a name that a team has used, before the team starts a long upload.
func (s Service) CheckFree(ctx context.Context, file bucket.Submission) error {
	object, err := s.Bucket.Lookup(ctx, file.PredictionsKey())
	if object.Exists() {
		return nameTaken(file)
	}
	return err
}

func nameTaken(file bucket.Submission) error {
	return problem.Errorf(problem.AlreadyExists,
		"%q has been uploaded already, and a team cannot replace a file; upload this one under another name", file.System())
}

func binary(data []byte) bucket.Content { return bucket.Content{Body: data, Type: bucket.Binary} }

// Input presents the file to package input.
func (f File) Input() input.File {
	return input.File{Name: f.Name, Size: int64(len(f.Data)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(f.Data)), nil
	}}
}
