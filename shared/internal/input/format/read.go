package format

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// File is the content of one file, and the settings that say how to read it.
type File struct {
	Name string
	Role Role
	// Content holds the bytes, unpacked. Where [Choice.Seeks] is true, Reader may stand in for it.
	Content string
	Reader  *io.SectionReader

	Choice Choice
	Fields FieldNames
	// References is the first file of references, when predictions are read. Fields that
	// both files have came with the benchmark, so they are not the prediction.
	References *Records
	// Reserve charges the budget for what the file costs beyond its bytes. It returns an error past a limit.
	Reserve func(bytes int64) error
}

// source is a file on its way through a parser.
type source struct {
	File
	ctx    context.Context
	origin message.Origin
	// text is Content, decoded. It is not set for a binary format.
	text string
	// start is the top of the text without leading space, which is enough to recognise a format.
	start string
	*account
	// format is nil for a file of no known format, which is read as lines.
	format     *format
	isFallback bool
	// known is the table of formats. Parsers reach it through here, since the table refers to them.
	known []format
	// combined is set if the file must hold both references and predictions.
	combined bool
	// onlyFields is set for a table with no text to score. columns names its columns, if it has no header.
	onlyFields bool
	columns    []string
}

// Read returns a file's rows in its role.
func Read(ctx context.Context, f File) (*Records, error) {
	in, err := open(ctx, f)
	if err != nil {
		return nil, err
	}
	if f.Role == Reference && f.Reader == nil && f.Content == "" {
		return in.newRecords(), nil // Not even an empty page.
	}
	return in.read()
}

// ReadBoth reads references and predictions from the same rows of one file.
func ReadBoth(ctx context.Context, f File) (references, predictions *Records, err error) {
	in, err := open(ctx, f)
	if err != nil {
		return nil, nil, err
	}
	in.combined = true
	switch {
	case in.format == nil:
		err = cmp.Or(in.refuseOtherFormats(), checkLineEnds(in.Name, in.text))
	case in.format.table != nil:
		var t *table
		if t, err = in.format.table(in); err == nil && !t.unnamed && len(t.lines) > 0 {
			references, predictions, err = t.bothRoles(in.Fields)
		}
	default:
		if predictions, err = in.format.records(in); err == nil && in.format.bothRoles {
			in.Role = Reference
			references, err = in.format.records(in)
		}
	}
	if err == nil && references == nil {
		err = problem.Errorf(problem.NoReferences, "%s has no rows with both a reference and a prediction in named fields; "+
			"pass the references with --ref, or name the file's format with --format", f.Name)
	}
	for _, s := range []*Records{references, predictions} {
		if err == nil {
			err = in.accept(s)
		}
	}
	if err != nil {
		return nil, nil, in.explain(err)
	}
	predictions.HoldsReferences = in.format.table != nil
	return references, predictions, nil
}

// open decodes a file and settles its format.
func open(ctx context.Context, f File) (*source, error) {
	in := &source{File: f, ctx: ctx, account: newAccount(f), known: formats, origin: message.Origin{Name: f.Name, Unit: "line", Secret: f.Role != Prediction}}
	candidates, isFallback := f.Choice.candidates(f.Name, f.Role)
	if len(candidates) == 1 && candidates[0].binary {
		if !isFallback || candidates[0].admits(in) {
			in.format = candidates[0]
			return in, nil
		}
		candidates = nil
	}
	var err error
	if in.text, err = Decode(f.Name, f.Content); err != nil {
		return nil, err
	}
	const startBytes = 16 << 10
	in.start = strings.TrimLeft(in.text, " \t\r\n")
	in.start = in.start[:min(len(in.start), startBytes)]
	if candidates != nil {
		last := len(candidates) - 1
		chosen := candidates[last]
		if i := slices.IndexFunc(candidates[:last], func(f *format) bool { return f.recognises(in) }); i >= 0 {
			chosen = candidates[i]
		}
		if !isFallback || chosen.mayHold(in) {
			in.format, in.isFallback = chosen, isFallback
		}
	}
	for i := 0; in.format == nil && i < len(formats); i++ {
		if formats[i].claims != nil && formats[i].claims(in) {
			in.format = &formats[i]
		}
	}
	return in, in.admit()
}

func (f *format) mayHold(in *source) bool {
	if f.admits != nil {
		return f.admits(in)
	}
	return f.recognises == nil || f.recognises(in)
}

func (in *source) read() (s *Records, err error) {
	switch {
	case in.format == nil:
		s, err = parseGuessedLines(in)
	case in.format.table != nil:
		var t *table
		if t, err = in.format.table(in); err == nil {
			s, err = t.inRole(in.Role, in.Fields, in.References)
		}
	default:
		s, err = in.format.records(in)
	}
	if err == nil {
		err = in.accept(s)
	}
	if err != nil {
		return nil, in.explain(err)
	}
	return s, nil
}

// explain adds why a file was read in its format, where that may be the user's mistake.
func (in *source) explain(err error) error {
	if in.ctx.Err() != nil {
		return in.ctx.Err()
	}
	if p := problem.As(err); p != nil && p.Code != problem.TooLarge && in.Reader == nil && IsBlank(in.Content) {
		return problem.Errorf(p.Code, "%s is empty; write it again", in.Name)
	}
	if p := problem.As(err); p != nil && p.Code == problem.BadFormat && in.isFallback && in.format.name != "whole" {
		return problem.Errorf(p.Code, "%s. It was read as %s because of %s, which also takes two formats, as in lines,%[2]s, "+
			"for the references and the predictions", p, in.Choice.fallback, message.Format)
	}
	return err
}

// refuseOtherFormats refuses a file that would be read as plain text, but is in a known format.
func (in *source) refuseOtherFormats() error {
	for _, f := range in.known {
		if f.recognises != nil && f.recognises(in) {
			return in.origin.Errorf(problem.BadFormat, 1, "this looks like %s, but the file's name does not say so; "+
				"set %s to %s%s, or to lines to score each line as it is", f.title, message.Format, f.name, f.orRename())
		}
	}
	return nil
}

func (f *format) orRename() string {
	if len(f.extensions) == 0 {
		return ""
	}
	return " (or end the name in ." + f.extensions[0] + ")"
}

// accept is the one way out of every parser. It charges the rows' text to the budget,
// and refuses rows that are over the limits or that could be read in two ways.
func (in *source) accept(s *Records) error {
	if err := in.cover(s.size()); err != nil {
		return err
	}
	if err := s.CheckLimits(); err != nil || s.Verbatim {
		return err
	}
	if s.Role == Prediction && s.table != nil && s.table.singleObject && len(s.Row(0)) > 1 {
		return s.ErrorAt(problem.BadFormat, 0, "the list of predictions could be %d segments or one segment's candidates; "+
			"write one object for each segment, in a .jsonl file", len(s.Row(0)))
	}
	if s.Role == Reference {
		return in.refuseIgnoreMarks(s)
	}
	return nil
}

// firstLinesPass reports whether the first lines all pass a test, and there are at least
// fewest of them. It skips blank lines and NIST's comments.
func (in *source) firstLinesPass(fewest int, pass func(line string) bool) bool {
	const most, mostBytes = 50, 4 << 20
	top := in.text
	if len(top) > mostBytes {
		top = top[:strings.LastIndexByte(top[:mostBytes], '\n')+1]
	}
	n := 0
	for _, line := range nistLines(top) {
		if !pass(line) {
			return false
		}
		if n++; n == most {
			break
		}
	}
	return n >= fewest
}

func (in *source) newRecords() *Records { return &Records{Origin: in.origin, Role: in.Role} }

// newPages is newRecords for a format whose rows are whole pages or recordings.
func (in *source) newPages() *Records {
	return &Records{Origin: in.origin, Role: in.Role, Multiline: true}
}

// ContextReader stops a long read, and so any parser behind it, when ctx ends.
func ContextReader(ctx context.Context, r io.Reader) io.Reader { return contextReader{ctx, r} }

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
