package bucket

import (
	"strconv"
	"strings"
	"time"
)

// NoteKind says what a [Note] means.
type NoteKind string

// The kinds of note.
const (
	// PrimaryNote marks a team's file as the one to rank.
	PrimaryNote NoteKind = "primary"
	// AskNote asks Tula to withdraw the file's result if it is stale, and then to delete the note.
	AskNote NoteKind = "ask"
)

// Note is what a submitter tells Tula about a file. It is an empty object beside
// the file, named .<kind>-<number>-<file>. So it needs only the right to upload,
// and S3 gives it a time that the submitter cannot choose.
type Note struct {
	Submission
	Kind NoteKind
}

// Key is a new key for the note. A team cannot replace an object, so the key holds
// the sender's time, which also orders the notes of one second.
func (n Note) Key(now time.Time) string {
	n.File = "." + string(n.Kind) + "-" + strconv.FormatInt(now.UnixNano(), 10) + "-" + n.File
	return n.PredictionsKey()
}

// ParseNote reads a note's key.
func ParseNote(key string) (Note, bool) {
	s, ok := ParseSubmission(key)
	name, dotted := strings.CutPrefix(s.File, ".")
	words := strings.SplitN(name, "-", 3)
	if !ok || !dotted || len(words) != 3 || Ignored(words[2]) {
		return Note{}, false
	}
	s.File = words[2]
	kind := NoteKind(words[0])
	return Note{s, kind}, kind == PrimaryNote || kind == AskNote
}
