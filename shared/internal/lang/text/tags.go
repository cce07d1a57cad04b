package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The brackets of a tag. Round brackets usually hold speech, so only [DropAllTags] takes them for one.
const (
	tagOpeners = "<[{("
	tagClosers = ">]})"
)

// span is the part s[from:to] of a text.
type span struct{ from, to int }

// findTags returns the outermost tags of s, in order. A tag is a pair of brackets
// on one line, with what is between them. The signs in "a < b" are no brackets:
// an angle bracket counts only if it has no space on its inner side.
func findTags(s string, round bool) (tags []span) {
	if strings.IndexByte(s, '<') < 0 && strings.IndexByte(s, '[') < 0 && strings.IndexByte(s, '{') < 0 && (!round || strings.IndexByte(s, '(') < 0) {
		return nil
	}
	var open [len(tagOpeners)][]int // for each kind, where the brackets that are still open stand
	closeFrom := func(from int) {
		for kind, places := range open {
			for len(places) > 0 && places[len(places)-1] >= from {
				places = places[:len(places)-1]
			}
			open[kind] = places
		}
	}
	for i := range len(s) {
		switch c := s[i]; c {
		case '\n':
			closeFrom(0)
		case '<', '[', '{', '(':
			if kind := strings.IndexByte(tagOpeners, c); (c != '<' || i+1 < len(s) && s[i+1] != ' ') && (c != '(' || round) {
				open[kind] = append(open[kind], i)
			}
		case '>', ']', '}', ')':
			places := open[strings.IndexByte(tagClosers, c)]
			if len(places) == 0 || c == '>' && s[i-1] == ' ' {
				continue
			}
			from := places[len(places)-1]
			closeFrom(from)
			for len(tags) > 0 && tags[len(tags)-1].from > from {
				tags = tags[:len(tags)-1]
			}
			tags = append(tags, span{from, i + 1})
		}
	}
	return tags
}

// Tags returns the tags that [DropTags] removes from s, with their brackets.
func Tags(s string) []string { return spell(s, findTags(s, false)) }

// AllTags returns the tags that [DropAllTags] removes.
func AllTags(s string) []string { return spell(s, findTags(s, true)) }

func spell(s string, spans []span) (tags []string) {
	for _, tag := range spans {
		tags = append(tags, s[tag.from:tag.to])
	}
	return tags
}

// DropTags removes what transcribers write in brackets because it is not speech,
// such as <noise>, [background speech] and {steel}. It leaves one space between
// the words on each side.
func DropTags(s string) string { return dropSpans(s, findTags(s, false)) }

// DropAllTags is [DropTags] for round brackets too, in which some transcribers give
// a word's English spelling, as in "टच (touch)".
func DropAllTags(s string) string { return dropSpans(s, findTags(s, true)) }

func dropSpans(s string, tags []span) string {
	if tags == nil {
		return s
	}
	var out strings.Builder
	from := 0
	for _, tag := range append(tags, span{len(s), len(s)}) {
		between := s[from:tag.from]
		from = tag.to
		if piece := Trim(between); piece != "" {
			// A comma or a full stop straight after a tag stays with the word before the tag.
			if first, _ := utf8.DecodeRuneInString(between); out.Len() > 0 && !unicode.Is(unicode.Terminal_Punctuation, first) {
				out.WriteByte(' ')
			}
			out.WriteString(piece)
		}
	}
	return out.String()
}
