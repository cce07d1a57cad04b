package site

import (
	"archive/zip"
	"bytes"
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
func readReferences(r request, parts []string) ([]service.File, error) {
	folder, err := readFiles(r, "folder")
	if err != nil {
		return nil, err
	}
	loose, err := readFiles(r, "file")
	if err != nil {
		return nil, err
	}
	files, room := inside(folder, parts), int64(maxFormBytes)
	for _, file := range loose {
		members, err := unzip(file, &room)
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

// unzip unpacks a zip of a benchmark's folder, so that each file can later be replaced
// alone. It returns nil for any other file, such as a zip with a file for each page.
func unzip(file service.File, room *int64) (members []service.File, err error) {
	if !strings.EqualFold(path.Ext(file.Name), ".zip") {
		return nil, nil
	}
	damaged := problem.Errorf(problem.BadFormat, "%q cannot be unpacked; make the zip again, with no password", file.Name)
	archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		return nil, damaged
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return benchmark.HasNamedReferences([]string{path.Base(f.Name)}) }) {
		return nil, nil
	}
	if len(archive.File) > maxMembers {
		return nil, problem.Errorf(problem.TooLarge, "%q holds over %d files; leave out all but the references, the sources and the settings", file.Name, maxMembers)
	}
	for _, f := range archive.File {
		if f.FileInfo().IsDir() {
			continue
		}
		content, err := f.Open()
		if err != nil {
			return nil, damaged
		}
		// The reader refuses more bytes than the zip declares.
		if *room -= int64(min(f.UncompressedSize64, maxFormBytes+1)); *room < 0 {
			return nil, problem.Errorf(problem.TooLarge, "%q holds over %d MiB; upload fewer files at a time", file.Name, maxFormBytes>>20)
		}
		data, err := io.ReadAll(content)
		if err != nil {
			return nil, damaged
		}
		members = append(members, service.File{Name: strings.ReplaceAll(f.Name, `\`, "/"), Data: data})
	}
	return members, nil
}

// maxMembers is the most files that are unpacked from one zip.
const maxMembers = 5000
