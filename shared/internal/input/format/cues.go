package format

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/strip"
)

// cue is one subtitle. Its lines still have their markup.
type cue struct {
	line       int
	start, end float64
	lines      []string
}

// joinCues gives each line of the cues once, without markup. Live and automatic captions
// roll: a cue shows again what the one before ended with. That is dropped only if the whole
// file works so, because a speaker or a system may really repeat a line.
func joinCues(cues []cue) string {
	var whole, rolled textBuilder
	var shown []string
	rolls := 0
	for i, c := range cues {
		var lines []string
		for _, line := range c.lines {
			if line = strip.JoinLines(withoutCueMarkup(line)); line != "" {
				lines = append(lines, line)
			}
		}
		text := strings.Join(lines, "\n")
		carried := 0
		if i > 0 && c.start <= cues[i-1].end+1 {
			carried = carriedOver(shown, text)
		}
		// The very same cue again is no sign of rolling. It is what a system that loops writes.
		if carried > 0 && !slices.Equal(c.lines, cues[i-1].lines) {
			rolls++
		}
		whole.addLine(text)
		rolled.addLine(strings.TrimSpace(text[carried:]))
		shown = lines
	}
	if rolls >= 2 && 3*rolls >= len(cues)-1 {
		return rolled.String()
	}
	return whole.String()
}

// carriedOver returns the length of the longest run of the last lines shown with which a text starts.
func carriedOver(shown []string, text string) int {
	const mostLines = 4
	for first := max(0, len(shown)-mostLines); first < len(shown); first++ {
		old := strings.Join(shown[first:], "\n")
		if rest, ok := strings.CutPrefix(text, old); ok && (rest == "" || rest[0] == '\n' || rest[0] == ' ') {
			return len(old)
		}
	}
	return 0
}

// withoutCueMarkup drops styles, voices, ruby text, times inside a cue and positions such as {\an8}. It leaves <unk>.
func withoutCueMarkup(line string) string {
	var text []byte
	rubyStart := -1
	for {
		at := strings.IndexAny(line, `<{\`)
		if at < 0 {
			return unescape(string(append(text, line...)))
		}
		text, line = append(text, line[:at]...), line[at:]
		name, length := cueTag(line)
		switch {
		case length == 0:
			text, length = append(text, line[0]), 1
		case name == "br":
			text = append(text, ' ')
		case name == "rt":
			rubyStart = len(text)
		case (name == "/rt" || name == "/ruby") && rubyStart >= 0:
			text, rubyStart = text[:rubyStart], -1
		}
		line = line[length:]
	}
}

var cueTags = []string{"b", "i", "u", "s", "c", "v", "lang", "font", "span", "em", "strong", "ruby", "rt", "br"}

// cueTag returns the name and the length of the markup with which a text starts. The length is 0 if there is none.
func cueTag(text string) (name string, length int) {
	if text[0] == '\\' {
		if strings.HasPrefix(text, `\N`) || strings.HasPrefix(text, `\n`) {
			return "br", 2
		}
		return "", 0
	}
	closer := ">"
	if text[0] == '{' {
		closer = "}"
	}
	end := 1 + strings.IndexAny(text[1:], text[:1]+closer)
	if end == 0 || text[end] != closer[0] {
		return "", 0
	}
	inside := strings.ToLower(strings.TrimSuffix(text[1:end], "/"))
	name, annotation := CutID(inside)
	name, _, _ = strings.Cut(name, ".")
	bare := strings.TrimPrefix(name, "/")
	var isMarkup bool
	if closer == "}" {
		isMarkup = strings.HasPrefix(inside, `\`) || inside == name && slices.Contains(cueTags[:3], bare)
	} else if _, isMarkup = parseClock(inside); !isMarkup {
		// Words after a tag's name, as in "a <b and c> d", are text. Only a voice and a language are named so.
		isMarkup = slices.Contains(cueTags, bare) && (annotation == "" || strings.Contains(annotation, "=") || bare == "v" || bare == "lang")
	}
	if !isMarkup {
		return "", 0
	}
	return name, end + 1
}
