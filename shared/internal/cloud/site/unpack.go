package site

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
)

var errNoFile = problem.Errorf(problem.BadRequest, "the form has no file; choose one")

// readFiles reads the files of one field. Those of a folder have their paths for names.
func readFiles(r request, field string) (files []service.File, err error) {
	for _, header := range r.MultipartForm.File[field] {
		file := service.File{Name: header.Filename}
		if _, disposition, err := mime.ParseMediaType(header.Header.Get("Content-Disposition")); err == nil && field == "folder" {
			file.Name = disposition["filename"]
		}
		content, err := header.Open()
		if err != nil {
			return nil, err
		}
		file.Data, err = io.ReadAll(content)
		if _ = content.Close(); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// readReferences returns a form's loose files, and what its folder and its zips hold.
func (c contents) readReferences(r request) ([]service.File, error) {
	folder, err := readFiles(r, "folder")
	if err != nil {
		return nil, err
	}
	loose, err := readFiles(r, "file")
	if err != nil {
		return nil, err
	}
	parts := partsIn(c.names())
	files := inside(folder, parts)
	// Beside other references, the zip would count as a second one.
	if parts == nil || c.references[pagesZip].Exists() {
		if files, err = zipPages(files); err != nil {
			return nil, err
		}
	}
	room := int64(maxFormBytes)
	for _, file := range loose {
		members, err := unzip(r.Context(), file, &room)
		if err != nil {
			return nil, err
		}
		if members == nil {
			files = append(files, file)
		}
		files = append(files, inside(members, parts)...)
	}
	if len(files) == 0 {
		return nil, errNoFile
	}
	return files, nil
}

// inside drops the files that desktops leave behind, and the name of the one folder that
// holds all the others, unless that is one of the benchmark's parts.
func inside(files []service.File, parts []string) []service.File {
	files = slices.DeleteFunc(files, func(f service.File) bool { return input.Skipped(f.Name) })
	if len(files) == 0 {
		return nil
	}
	top, _, _ := strings.Cut(files[0].Name, "/")
	if !slices.Contains(parts, top) && !slices.ContainsFunc(files, func(f service.File) bool { return !strings.HasPrefix(f.Name, top+"/") }) {
		for i := range files {
			files[i].Name = strings.TrimPrefix(files[i].Name, top+"/")
		}
	}
	return files
}

// maxMembers is the most files that are unpacked from one zip.
const maxMembers = 5000

// unzip unpacks a zip of a benchmark's folder, so that each file can later be replaced
// alone. It returns nil for any other file, such as a zip with a file for each page.
func unzip(ctx context.Context, file service.File, room *int64) (members []service.File, err error) {
	folder, err := input.Limits{NoDigests: true}.Unpack(ctx, file.Input())
	if err != nil || !slices.ContainsFunc(folder.Members, func(f input.File) bool { return isReference(f.Name) }) {
		return nil, err
	}
	tooLarge := problem.Errorf(problem.TooLarge, "%q holds over %d files or %d MiB; leave out all but the references, the sources and the settings", file.Name, maxMembers, maxFormBytes>>20)
	for _, member := range folder.Members {
		content, err := member.Open()
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(content, *room+1))
		if _ = content.Close(); err != nil {
			return nil, problem.Errorf(problem.BadFormat, "%q cannot be unpacked; make the zip again", file.Name)
		}
		if *room -= int64(len(data)); *room < 0 || len(members) == maxMembers {
			return nil, tooLarge
		}
		members = append(members, service.File{Name: member.Name, Data: data})
	}
	return members, nil
}

func isReference(name string) bool { return benchmark.HasNamedReferences([]string{path.Base(name)}) }

const pagesZip = "ref.zip"

// zipPages makes one zip of a folder that has a file for each page or recording, because
// the bucket takes such references only so. It returns any other folder as it is.
func zipPages(folder []service.File) ([]service.File, error) {
	pages := slices.DeleteFunc(slices.Clone(folder), func(f service.File) bool { return isSettings(f.Name) })
	isNoPage := func(f service.File) bool {
		return isReference(f.Name) || strings.HasPrefix(f.Name, "src") || strings.Contains(f.Name, "/")
	}
	if len(pages) < 2 || slices.ContainsFunc(pages, isNoPage) {
		return folder, nil
	}
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, page := range pages {
		member, err := w.Create(page.Name)
		if err == nil {
			_, err = member.Write(page.Data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	others := slices.DeleteFunc(folder, func(f service.File) bool { return !isSettings(f.Name) })
	return append(others, service.File{Name: pagesZip, Data: data.Bytes()}), err
}
