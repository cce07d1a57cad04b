package format

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// scanner reads JSON value by value. Decoding into maps would hide repeated keys and
// lose the lines, so values stay as substrings of the text until a role needs them.
type scanner struct {
	jsontext.Decoder
	text   string
	buffer bytes.Buffer
	// unquoted is room for jsonString.
	unquoted []byte
}

// Repeated keys and half surrogates matter only in what is scored, so they are looked for there.
var scanOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// bytesOf lends a string to jsontext, which reads a bytes.Buffer in place and never writes to it.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func (s *scanner) start(text string) {
	s.text, s.buffer = text, *bytes.NewBuffer(bytesOf(text))
	s.Reset(&s.buffer, scanOptions...)
}

// more reports whether a value comes next, and not the end of a list, an object or the text.
func (s *scanner) more() bool {
	kind := s.PeekKind()
	return kind != ']' && kind != '}' && kind != 0
}

func (s *scanner) value() (string, error) {
	value, err := s.ReadValue()
	end := int(s.InputOffset())
	return s.text[end-len(value) : end], err
}

// jsonReader is a scanner over a file, which knows its line and words its errors.
type jsonReader struct {
	scanner
	message.Origin
	// newlines counts the line ends in text[:counted].
	newlines, counted int
}

// line is the line of the next token.
func (r *jsonReader) line() int {
	at := int(r.InputOffset())
	for at < len(r.text) && (r.text[at] <= ' ' || r.text[at] == ',' || r.text[at] == ':') {
		at++
	}
	if at > r.counted && at < len(r.text) {
		r.newlines += strings.Count(r.text[r.counted:at], "\n")
		r.counted = at
	}
	return r.newlines + 1
}

// bracket reads the bracket that comes next.
func (r *jsonReader) bracket() error {
	_, err := r.ReadToken()
	return r.explain(err)
}

// appendObject reads the object that comes next. If withLines is not set, all members get the line of its start.
func (r *jsonReader) appendObject(members object, withLines bool) (object, error) {
	line := r.line()
	if err := r.bracket(); err != nil {
		return nil, err
	}
	for r.more() {
		if len(members) == MaxSegments {
			return nil, tooManyRows(r.Name)
		}
		if withLines {
			line = r.line()
		}
		key, keyErr := r.value()
		value, err := r.value()
		if keyErr != nil || err != nil {
			return nil, r.explain(errors.Join(keyErr, err))
		}
		members = append(members, member{jsonString(key), value, line})
	}
	return members, r.bracket()
}

// end refuses anything after the last value.
func (r *jsonReader) end() error {
	line := r.line()
	switch _, err := r.ReadToken(); {
	case err == nil:
		return r.Errorf(problem.BadFormat, line, "there is more after the JSON array; write one array, or one object on each line")
	case err != io.EOF: //nolint:errorlint // A wrapped EOF is a file that is cut short.
		return r.explain(err)
	}
	return nil
}

// explain rewrites a decoder's error, whose own text quotes the input.
func (r *jsonReader) explain(err error) error {
	if err == nil {
		return nil
	}
	line := r.line()
	cause := "this is not valid JSON; look for a comment, a code fence, or a stray or missing quote, comma or bracket, " +
		"or name another format with " + message.Format
	switch syntax, _ := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the JSON stops before its end, so the file is cut short; write it again"
	case syntax != nil && strings.Contains(syntax.Err.Error(), "exceeded max depth"):
		cause = "the JSON is nested too deeply; keep each row to strings and lists of strings"
	case syntax != nil:
		line = lineAt(r.text, int(syntax.ByteOffset))
	}
	return r.Errorf(problem.BadFormat, line, "%s", cause)
}
