package format

import (
	"context"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Folder gathers files that each hold one page or recording.
type Folder struct{ records *Records }

// NewFolder starts a folder with no files.
func NewFolder(name string, r Role) *Folder {
	return &Folder{&Records{Origin: message.Origin{Name: name, Unit: "file", Secret: r != Prediction}, Role: r}}
}

// Add reads a file as one row.
func (d *Folder) Add(ctx context.Context, id string, f File) error {
	f.Fields.oneRecording = true
	in, err := open(ctx, f)
	if err != nil {
		return err
	}
	s := d.records
	switch {
	case in.format != nil && in.format.name == "lines":
		s.Add(in.text)
		s.Multiline, s.Verbatim = true, true
	// A fallback that admits any content is meant for the other file, not for the pages.
	case in.format == nil || in.format.name == "whole" || in.isFallback && in.format.manyRows && in.format.table == nil && !in.recognised():
		s.Add(in.text)
		s.Multiline, err = true, in.refuseOtherFormats()
	default:
		err = d.addParsed(in)
	}
	s.IDs, s.files = append(s.IDs, id), append(s.files, f.Name)
	return err
}

func (in *source) recognised() bool { return in.format.recognises != nil && in.format.recognises(in) }

func (d *Folder) addParsed(in *source) error {
	file, err := in.read()
	if err != nil {
		return err
	}
	s := d.records
	if file.Spans != nil {
		s.Turns = s.Turns || file.Turns
		file = file.ByRecording(false)
	}
	s.Multiline = s.Multiline || file.Multiline
	switch {
	case file.Len == 1:
		if len(file.Nulls) > 0 {
			s.Nulls = append(s.Nulls, s.Len)
		}
		s.Add(file.Row(0)...)
		s.setExtra(file.Extra(0))
		if len(file.Lattices) > 0 && file.Lattices[0] != nil {
			s.setLattice(file.Lattices[0])
		}
	case file.IDs == nil && (file.ends == nil || file.Len == 0):
		// The pages of one document, or the utterances of one recording.
		s.Add(strings.Join(file.texts, "\n"))
		s.setExtra(mergeExtras(file.Extras))
		s.Multiline = true
	default:
		return problem.Errorf(problem.BadFormat, "%s holds %d segments, but each file of a folder must hold one page or recording; "+
			"pass that file alone, or put {part} in the path if each file is a part of the benchmark%s", in.Name, file.Len, file.TextPaths())
	}
	return nil
}

// mergeExtras returns the extras of several rows that become one, or nil if they have none.
func mergeExtras(extras []*Extra) *Extra {
	if !slices.ContainsFunc(extras, func(x *Extra) bool { return x != nil }) {
		return nil
	}
	merged := &Extra{}
	for _, x := range extras {
		if x != nil {
			merged.Turns, merged.Keywords = append(merged.Turns, x.Turns...), append(merged.Keywords, x.Keywords...)
			merged.Tables = append(merged.Tables, x.Tables...)
		}
	}
	return merged
}

// Records returns a row for each file that was added.
func (d *Folder) Records() (*Records, error) {
	s := d.records
	rowOf := make(map[string]int, s.Len)
	for i, id := range s.IDs {
		if _, seen := rowOf[id]; !seen {
			rowOf[id] = i
		}
	}
	// p1.txt and p1.tess.txt are two readings of one page, while m1.left.txt and m1.right.txt are two recordings.
	for i, id := range s.IDs {
		for _, key := range []string{id, Stem(id)} {
			if other, found := rowOf[key]; found && other != i {
				return nil, problem.Errorf(problem.DuplicateID, "%s and %s have the same id, %s, since extensions do not count; "+
					"keep one file for each page or recording", s.Place(other), s.Place(i), s.Quote(key))
			}
		}
	}
	if _, _, repeats := FirstRepeat(mapped(s.IDs, Stem)); s.Role == Reference && !repeats {
		s.IDs = mapped(s.IDs, Stem)
	}
	return s, s.CheckLimits()
}

func mapped(texts []string, f func(string) string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = f(text)
	}
	return texts
}

// HoldsRows reports whether a file's name says that it is in a format made for many segments.
func (c Choice) HoldsRows(name string, r Role) bool {
	found, _ := c.candidates(name, r)
	return len(found) == 1 && found[0].manyRows
}

// IsExtension reports whether the end of a name, such as ".csv", only says what kind of file it is.
func IsExtension(extension string) bool {
	name := strings.ToLower(strings.TrimPrefix(extension, "."))
	return named(name) != nil || IsMedia(extension) || slices.Contains([]string{"txt", "gz", "zip", "gt"}, name)
}
