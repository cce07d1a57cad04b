// Package input turns the files that users have into segments for package metrics.
// The command, the functions and the API all read through it, in these steps:
//
//	unpack  a zip becomes a folder, without the files that are never input  (unpack.go)
//	read    a file or a folder becomes rows, with package format            (read.go)
//	divide  rows go to the parts of the benchmark                           (part.go)
//	join    a part's rows become segments, with package join                (corpus.go)
//	strip   what the settings call not text is removed
//	guard   segments that are still not text, or not in order, are refused
//
// Each step runs once, and knows only what the one before it gave. Package benchmark
// says which files are references, and takes a system through the steps.
package input

import (
	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
)

// Formats lists the values of the setting format.
func Formats() []string { return format.Names() }

// ReadLines returns a file's lines, whatever format its name suggests.
func ReadLines(f File) ([]string, error) {
	text, err := readText(f, MaxBytes)
	if err != nil {
		return nil, err
	}
	lines, err := format.Lines(f.Name, text)
	for i := 0; i < len(lines) && err == nil; i++ {
		err = format.CheckLengths(message.Origin{Name: f.Name, Unit: "line"}, i+1, lines[i:i+1])
	}
	return lines, err
}
