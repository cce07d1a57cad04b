package submit

import (
	"archive/zip"
	"bytes"
	"context"
	"io"

	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// maxBytes is the most that any function reads, packed or unpacked.
const maxBytes = 512 << 20

// Read loads a file, or zips a folder. So the bytes that are checked are those that are
// sent. The zip holds no times, so the same files always give the same bytes.
func Read(ctx context.Context, f input.File) (service.File, error) {
	var data bytes.Buffer
	room := int64(maxBytes)
	copyTo := func(w io.Writer, from input.File) error {
		r, err := from.Open()
		if err != nil {
			return err
		}
		defer r.Close()
		n, err := io.Copy(w, io.LimitReader(format.ContextReader(ctx, r), room+1))
		if room -= n; room < 0 {
			return problem.Errorf(problem.TooLarge, "%s is over the limit of 512 MiB; leave out the fields and files that are not scored", f.Name)
		}
		return err
	}
	if f.Members == nil {
		err := copyTo(&data, f)
		return service.File{Name: f.Name, Data: data.Bytes()}, err
	}
	if len(f.Members) == 0 {
		return service.File{}, problem.Errorf(problem.NotFound, "the folder %s has no files of predictions; check the path", f.Name)
	}
	archive := zip.NewWriter(&data)
	for _, member := range f.Members {
		w, err := archive.Create(member.Name)
		if err == nil {
			err = copyTo(w, member)
		}
		if err != nil {
			return service.File{}, err
		}
	}
	err := archive.Close()
	return service.File{Name: f.Name + ".zip", Data: data.Bytes()}, err
}
