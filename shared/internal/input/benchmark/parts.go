package benchmark

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// divide reads a system's predictions, and gives each part its share. Files go to the parts
// that they are named for. If none is named so, they are one set of rows, and the rows are dealt out.
func divide(ctx context.Context, declared []input.Part, predictions input.File) (input.Division, error) {
	whole, files := declared[0], predictions.Members
	if files == nil && whole.Settings.Parts == "" {
		files = []input.File{predictions}
	}
	d := input.Division{Parts: declared}
	var err error
	if files != nil {
		if d, err = named(declared); err != nil {
			return d, err
		}
	}
	shares, unknown := shareByName(files, namesOfParts(d.Parts))
	if d.Unknown = unknown; len(shares) > 0 {
		return d, readShares(ctx, d.Parts, shares)
	}
	byRows, err := divideRows(ctx, declared, predictions)
	if cause := problem.As(err); cause != nil && d.Parts[0].Name != "" && len(unknown) > 1 {
		err = noneNamed(predictions.Name, d.Parts)
		if input.TakesPages(whole.Task, whole.Settings.Format) {
			err = problem.Errorf(cause.Code, "%s. Its files cannot be paired by id either: %s", err, cause)
		}
	}
	return byRows, err
}

func noneNamed(predictions string, parts []input.Part) error {
	return problem.Errorf(problem.SegmentMismatch, "%s has no file or folder that is named for a part of the benchmark; the parts are %s, so name a file as in %s.txt",
		predictions, problem.List(namesOfParts(parts), problem.Own), parts[0].Name)
}

// divideRows reads predictions as one set of rows, and deals those out.
func divideRows(ctx context.Context, parts []input.Part, predictions input.File) (input.Division, error) {
	whole := parts[0]
	switch {
	case whole.Name == "":
	case whole.Unseen: // Only the references would show each row's part.
		whole.Name, whole.Segments, whole.Settings.Parts = "", 0, "part"
	case whole.HasReferences() || whole.Err != nil:
		return input.Share(ctx, predictions, parts)
	case whole.Settings.Parts == "": // Other systems' files named the parts, and hold their references.
		return input.Division{}, noneNamed(predictions.Name, parts)
	}
	if err := whole.ReadPredictions(ctx, predictions); err != nil || whole.Settings.Parts == "" || whole.Unseen {
		return input.Division{Parts: []input.Part{whole}}, err
	}
	return whole.Split(nil)
}

// named returns the parts that predictions may be named for. So it divides references that are one file.
func named(parts []input.Part) (input.Division, error) {
	if whole := parts[0]; whole.Name == "" && whole.Settings.Parts != "" && whole.HasReferences() {
		return whole.Split(nil)
	}
	return input.Division{Parts: parts}, nil
}

func namesOfParts(parts []input.Part) []string {
	names := make([]string, len(parts))
	for i, p := range parts {
		names[i] = p.Name
	}
	return names
}

// shareByName returns the files that are named for each part, and the names of the others.
func shareByName(files []input.File, parts []string) (shares map[string][]member, unknown []string) {
	shares = map[string][]member{}
	for _, file := range files {
		if m, ok := findPart(file, parts); ok {
			shares[m.part] = append(shares[m.part], m)
		} else if !input.IsDocument(file.Name) {
			unknown = append(unknown, file.Name)
		}
	}
	return shares, unknown
}

func readShares(ctx context.Context, parts []input.Part, shares map[string][]member) error {
	for i := range parts {
		p := &parts[i]
		if shares[p.Name] == nil || p.Err != nil {
			continue
		}
		file, err := predictionsOf(p, shares[p.Name])
		if err == nil {
			err = p.ReadPredictions(ctx, file)
		}
		if err := keep(p, err); err != nil {
			return err
		}
	}
	return nil
}

// member is a file that is named for a part, or that is in a folder which is.
type member struct {
	input.File
	part string
	// folder is the path of the part's folder, or is empty.
	folder string
}

// findPart looks for the first step of a file's path that is a part's name. The
// last step may add extensions to the name. names is sorted.
func findPart(file input.File, names []string) (member, bool) {
	isPart := func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found && name != ""
	}
	steps := strings.Split(file.Name, "/")
	for i, step := range steps[:len(steps)-1] {
		if isPart(step) {
			return member{file, step, strings.Join(steps[:i+1], "/")}, true
		}
	}
	for name := steps[len(steps)-1]; ; name = strings.TrimSuffix(name, path.Ext(name)) {
		if isPart(name) {
			return member{File: file, part: name}, true
		}
		if path.Ext(name) == "" {
			return member{}, false
		}
	}
}

// predictionsOf chooses a part's predictions among the files named for it.
func predictionsOf(p *input.Part, members []member) (input.File, error) {
	takesPages := input.TakesPages(p.Task, p.Settings.Format)
	data := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return input.IsDocument(m.Name) && (!p.HasPages() || m.folder == "" || !input.IsPage(m.Name))
	})
	if len(data) == 0 { // pages in Markdown or HTML, a zip, or a toolkit's log
		data = members
	}
	folder := data[0].folder
	inOneFolder := folder != "" && !slices.ContainsFunc(data, func(m member) bool { return m.folder != folder })
	if len(data) == 1 && (!inOneFolder || !p.HasPages() || input.IsZip(data[0].Name)) {
		return data[0].File, nil
	}
	var names []string
	files := input.File{Name: folder}
	for _, m := range data {
		names = append(names, m.Name)
		m.Name = strings.TrimPrefix(m.Name, folder+"/")
		files.Members = append(files.Members, m.File)
	}
	if inOneFolder && takesPages {
		return files, nil
	}
	return input.File{}, problem.Errorf(problem.BadFormat, "any of %s could be the predictions for this part; keep one of them", problem.List(names, problem.Own))
}
