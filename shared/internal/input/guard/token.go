package guard

import (
	"strings"
)

// kind is what a token looks like.
type kind uint8

const (
	word     kind = iota
	integer       // 12
	decimal       // -0.47, 1.5s
	clock         // 10:30
	stamp         // 00:01:30, 01:30.250, [10:30], 1.5-2.5
	code          // utt-1, SPEAKER_00, a.wav
	capitals      // MH12AB1234 or mh12, which is an id or a number plate
	setting       // start=0.5
	kinds
)

type token struct {
	text string
	kind kind
	// joined is set if a comma, semicolon or bar follows with no space, as between cells.
	joined bool
}

// reach is how many tokens are looked at from each end of a line.
const reach = 8

// edge is the tokens at one end of a line, the outermost first.
type edge struct {
	tokens [reach]token
	n      int
}

func isSeparator(c byte) bool { return c < 0x80 && strings.IndexByte(" \t,;|()[]{}<>", c) >= 0 }

// edgeOf reads a line from its start (step 1) or from its end (step -1).
func edgeOf(line string, step int) (e edge) {
	at := 0
	if step < 0 {
		at = len(line) - 1
	}
	inside := func() bool { return 0 <= at && at < len(line) }
	for e.n < reach {
		for inside() && isSeparator(line[at]) {
			at += step
		}
		if !inside() {
			break
		}
		from := at
		for inside() && !isSeparator(line[at]) {
			at += step
		}
		start, end := min(from, at-step), max(from, at-step)+1
		t := token{text: line[start:end], kind: kindOf(line[start:end])}
		if t.kind == clock && start > 0 && strings.IndexByte("[<", line[start-1]) >= 0 {
			t.kind = stamp
		}
		t.joined = end+1 < len(line) && strings.IndexByte(",;|", line[end]) >= 0 && line[end+1] != ' '
		e.tokens[e.n] = t
		e.n++
	}
	return e
}

var (
	integerToken = pattern(`^#?\d+[.:]?$`)
	decimalToken = pattern(`^[-+]?\d*\.\d+(?:e[-+]?\d+)?s?:?$`)
	clockToken   = pattern(`^\d+:\d\d:?$`)
	stampToken   = pattern(`^\d+:\d\d(?::\d\d(?:\.\d+)?|\.\d+)(?:[-–]+>?[\d:.]+)?:?$|^\d+\.\d+s?[-–:]\d+\.\d+s?:?$`)
	codeToken    = pattern(`^[A-Za-z/.][\w./\\:-]*\d[\w./\\:-]*$|^\d[\w.-]*_[\w.:-]*$|^\d+-\d+-\d{3,}[\d-]*[^0-9]?$|^[\w./\\:-]+\.(?:wav|flac|mp3|png|jpe?g|tiff?):?$`)
	settingToken = pattern(`^[A-Za-z_]\w*=.`)
	plateToken   = pattern(`^[a-z]{2}-?\d\d[a-z]?$`)
	dateToken    = pattern(`^\d\d?-\d\d?-\d{4}$`)
)

func kindOf(text string) kind {
	const longest = 300 // a path
	if text[0] >= 0x80 || len(text) > longest || !strings.ContainsAny(text, "0123456789=") && !strings.Contains(text[:len(text)-1], ".") {
		return word
	}
	switch {
	case integerToken().MatchString(text):
		return integer
	case decimalToken().MatchString(text):
		return decimal
	case clockToken().MatchString(text):
		return clock
	case stampToken().MatchString(text):
		return stamp
	case settingToken().MatchString(text):
		return setting
	case !codeToken().MatchString(text) || dateToken().MatchString(text):
		return word
	case text[0] >= 'A' && text == strings.ToUpper(text) && !strings.Contains(text, "_"), plateToken().MatchString(text):
		return capitals
	}
	return code
}
