// Package problem holds what Tula tells a user about their input: errors and
// warnings, each with a code that results and the API promise to keep.
//
// An [Error] is a mistake in the user's input. It is final, because the same
// input would fail again. Every other error is transient, and the pipeline
// retries it. So a failed read or a lost connection must never become an Error.
//
// Submitters read these messages, and may not read the references. So text from a
// file enters a message only as a [Text], which knows whose file it came from.
// A message is worded for a submitter until For is asked for a maintainer's
// wording. Code that forgets to ask shows too little, and never too much.
package problem

import (
	"cmp"
	"errors"
	"strings"
)

// Reader is whom a message is shown to.
type Reader uint8

const (
	// Submitter sees row numbers, and text only from its own file.
	Submitter Reader = iota
	// Maintainer sees everything, as does the user of the command.
	Maintainer
)

// Error says why input cannot be scored. Its message names the file, the place and the cure.
type Error Warning

func (e *Error) Error() string { return e.Message }

// Errorf formats an [Error], as [Phrase] does.
func Errorf(code Code, format string, args ...any) *Error {
	return new(Error(Warnf(code, format, args...)))
}

// For returns the error with only one reader's wording. A nil error stays nil.
func (e *Error) For(r Reader) *Error {
	if e == nil {
		return nil
	}
	return new(Error(Warning(*e).For(r)))
}

// As returns the [Error] in err's chain, or nil if err is transient.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Explain returns any error's message as a maintainer reads it.
func Explain(err error) string {
	if cause := As(err); cause != nil {
		return strings.Replace(err.Error(), cause.Message, cause.For(Maintainer).Message, 1)
	}
	return err.Error()
}

// At puts a place, such as a file's name, in front of an [Error]'s message. It
// returns any other error unchanged.
func At[Place string | Text](place Place, err error) error {
	var nowhere Place
	if cause := As(err); cause != nil && place != nowhere {
		return Errorf(cause.Code, "%s: %s", place, cause)
	}
	return err
}

// Warning is something to know before publishing a score.
type Warning struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Full is the message with the text that it hides. It is empty if none is hidden.
	Full string `json:"-"`
}

// Warnf formats a [Warning], as [Phrase] does.
func Warnf(code Code, format string, args ...any) Warning {
	text := Phrase(format, args...)
	return Warning{Code: code, Message: text.public, Full: text.full}
}

// For returns the warning with only one reader's wording.
func (w Warning) For(r Reader) Warning {
	if r == Maintainer {
		return Warning{Code: w.Code, Message: cmp.Or(w.Full, w.Message)}
	}
	return Warning{Code: w.Code, Message: w.Message}
}

// Kept is a [Warning] or an [Error] whose JSON holds both wordings. Store it only
// where the references themselves may be stored.
type Kept struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Full    string `json:"full,omitempty"`
}
