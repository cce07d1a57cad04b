package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// asDocuments names the outputs of Amazon's batch jobs for the documents that they were
// made from. The members are in natural order.
//
//	Translate  <account>-TranslateText-<job>/hi.a.txt  becomes  <account>-TranslateText-<job>/hi/a.txt
//	Textract   a/<job>/1, a/<job>/2, ...               become   a.json
func asDocuments(members []File) ([]File, error) {
	pieces := map[string][]File{} // by job's folder
	for i, f := range members {
		switch folder, base := path.Split(f.Name); {
		case strings.Contains(path.Base(folder), "-TranslateText-") && strings.Count(base, ".") > 1:
			members[i].Name = folder + strings.Replace(base, ".", "/", 1)
		case isNumber(base):
			pieces[path.Dir(f.Name)] = append(pieces[path.Dir(f.Name)], f)
		}
	}
	isPiece := func(f File) bool { return isNumber(path.Base(f.Name)) }
	if len(pieces) == 0 {
		return members, nil
	}
	if found, err := isTextract(members[slices.IndexFunc(members, isPiece)]); !found {
		return members, err
	}
	jobsIn := map[string]int{}
	for job := range pieces {
		jobsIn[path.Dir(job)]++
	}
	documents := make([]File, 0, len(pieces))
	for _, f := range members {
		job := path.Dir(f.Name)
		name := path.Dir(job)
		switch {
		case !isPiece(f):
			documents = append(documents, f)
			continue
		case pieces[job] == nil:
			continue
		case jobsIn[name] > 1 && len(path.Base(job)) == 64:
			return nil, problem.Errorf(problem.BadFormat, "Textract names its output for the job, and one folder holds several jobs; "+
				"end each job's S3Prefix with the id of its document, and keep one job for each")
		case jobsIn[name] > 1 || name == ".": // The job's folder has been renamed, or is the only one.
			name = job
		}
		documents = append(documents, concatenated(cmp.Or(strings.TrimPrefix(name, "."), "document")+".json", pieces[job]))
		pieces[job] = nil
	}
	return documents, nil
}

func isNumber(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// isTextract looks at the start of a file.
func isTextract(f File) (bool, error) {
	r, err := f.Open()
	if err != nil {
		return false, fmt.Errorf("opening %s: %w", f.Name, err)
	}
	defer r.Close()
	start, err := fill(r, make([]byte, 1024))
	return bytes.Contains(start, []byte(`"Blocks"`)) || bytes.Contains(start, []byte(`"DocumentMetadata"`)), err
}

// concatenated returns a file that holds the pieces one after another.
func concatenated(name string, pieces []File) File {
	whole := File{Name: name, meter: pieces[0].meter, Open: func() (io.ReadCloser, error) { return &pieceReader{left: pieces}, nil }}
	for _, piece := range pieces {
		whole.Size += piece.Size
	}
	return whole
}

// pieceReader opens each piece when the one before it has ended.
type pieceReader struct {
	left []File
	open io.ReadCloser
}

func (r *pieceReader) Read(p []byte) (n int, err error) {
	if r.open == nil && len(r.left) == 0 {
		return 0, io.EOF
	} else if r.open == nil {
		if r.open, err = r.left[0].Open(); err != nil {
			return 0, err
		}
		r.left = r.left[1:]
	}
	if n, err = r.open.Read(p); errors.Is(err, io.EOF) {
		err = r.Close()
	}
	return n, err
}

func (r *pieceReader) Close() (err error) {
	if r.open != nil {
		err, r.open = r.open.Close(), nil
	}
	return err
}
