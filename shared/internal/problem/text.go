package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Origin says whose file a text came from.
type Origin uint8

const (
	// Secret is the origin of all that a benchmark's files hold: references, sources,
	// ids, the names of fields, side files, and the names of files that stand for ids.
	Secret Origin = iota
	// Own is the origin of what the submitter sent.
	Own
)

// hidden is what a submitter reads in place of a secret text.
const hidden = "(hidden)"

// Text is a piece of a message, worded for each [Reader]. The zero value is empty.
type Text struct {
	public string
	full   string // empty if it would equal public
}

// Name is a text from a file, or a file's name, as it stands.
func Name(s string, from Origin) Text {
	if from == Own || s == "" {
		return Text{public: s}
	}
	return Text{public: hidden, full: s}
}

// Quote is a text from a file, in quotes, escaped, and cut to 80 characters.
func Quote(s string, from Origin) Text {
	quoted := fmt.Sprintf("%.80q", s)
	if fmt.Sprintf("%.80s", s) != s {
		quoted += "…"
	}
	return Name(quoted, from)
}

// List quotes the first 20 of some texts from a file, and counts the others.
func List(texts []string, from Origin) Text {
	const most = 20
	var quoted []string
	for _, s := range texts[:min(len(texts), most)] {
		quoted = append(quoted, Quote(s, Own).public)
	}
	if len(texts) > most {
		quoted = append(quoted, fmt.Sprintf("%d more", len(texts)-most))
	}
	return Name(strings.Join(quoted, ", "), from)
}

// Phrase formats a piece of a message, once for each reader. An argument that is a
// [Text], a [Warning] or an [Error] gives each reader its own wording. Any other is
// shown to all, so it must be a number, Tula's own words or the caller's setting.
func Phrase(format string, args ...any) Text {
	text := Text{public: fmt.Sprintf(format, wordedFor(Submitter, args)...)}
	if full := fmt.Sprintf(format, wordedFor(Maintainer, args)...); full != text.public {
		text.full = full
	}
	return text
}

func wordedFor(r Reader, args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Text:
			args[i] = arg.For(r)
		case Warning:
			args[i] = arg.For(r).Message
		case error:
			if r == Maintainer {
				args[i] = Explain(arg)
			}
		}
	}
	return args
}

// Or gives a submitter other words in place of a text that hides anything. For
// example, an empty string leaves out the id that would follow a row's number.
func (t Text) Or(public string) Text {
	if t.full != "" {
		t.public = public
	}
	return t
}

// For returns one reader's wording.
func (t Text) For(r Reader) string {
	if r == Maintainer {
		return cmp.Or(t.full, t.public)
	}
	return t.public
}

// String returns a submitter's wording.
func (t Text) String() string { return t.public }
