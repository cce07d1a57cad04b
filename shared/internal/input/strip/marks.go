package strip

import (
	"regexp"
	"strings"
	"sync"
)

// otherReasoning holds what other models write for <think> and </think>.
var otherReasoning = [][2]string{
	{"<thinking>", "</thinking>"}, {"<reasoning>", "</reasoning>"}, {"[THINK]", "[/THINK]"},
	{"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
}

// dropReasoning removes each <think>…</think>. Some chat templates put the opening
// tag in the prompt, so all before a lone closing tag goes. So does all after a lone
// opening tag, where the model ran out of tokens before it answered.
func dropReasoning(s string) string {
	const opening, closing = "<think>", "</think>"
	for _, other := range otherReasoning {
		if strings.Contains(s, other[1]) {
			s = strings.NewReplacer(other[0], opening, other[1], closing).Replace(s)
		}
	}
	if !strings.Contains(s, opening) && !strings.Contains(s, closing) {
		return s
	}
	var kept []string
	for piece := range strings.SplitAfterSeq(s, closing) {
		before, _, opened := strings.Cut(piece, opening)
		if !opened && strings.HasSuffix(piece, closing) {
			kept = nil
		} else if before = strings.TrimSpace(before); before != "" {
			kept = append(kept, before)
		}
	}
	return strings.Join(kept, " ")
}

// mark is a kind of mark that may stand anywhere in a text. Its expression matches at
// most maxMark bytes, from one of the bytes in starts.
type mark struct {
	starts     string
	expression func() *regexp.Regexp
}

const maxMark = 96

// newMark compiles on first use, which keeps that out of the command's start-up.
func newMark(starts, expression string) mark {
	return mark{starts, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expression + `)`) })}
}

// drop removes the marks that stand where allowed, given the text before them. It
// leaves one space between the words on each side.
func (m mark) drop(s string, allowed func(before string) bool) string {
	var out strings.Builder
	copied := 0
	keep := func(piece string) {
		if piece = strings.Trim(piece, " \t"); piece != "" && out.Len() > 0 && piece[0] != '\n' && !strings.HasSuffix(out.String(), "\n") {
			out.WriteByte(' ')
		}
		out.WriteString(piece)
	}
	for at := 0; at < len(s); at++ {
		next := strings.IndexAny(s[at:], m.starts)
		if next < 0 {
			break
		}
		if at += next; !allowed(s[:at]) {
			continue
		}
		if found := m.expression().FindString(s[at:min(len(s), at+maxMark)]); found != "" {
			keep(s[copied:at])
			copied = at + len(found)
			at = copied - 1
		}
	}
	if copied == 0 {
		return s
	}
	keep(s[copied:])
	return strings.TrimSpace(out.String())
}

// searchCost says how many bytes of plain text take as long to read as a cure takes
// to try each place where a mark could start.
func searchCost(cure, s string) (cost int64) {
	var starts string
	switch cure {
	case Tokens:
		starts = controlToken.starts
	case Timestamps:
		starts = timeRange.starts
	case Speakers:
		starts = speakerLabel.starts
	}
	for i := range len(starts) {
		cost += 40 * int64(strings.Count(s, starts[i:i+1]))
	}
	return cost
}

func anywhere(string) bool { return true }

func atLineStart(before string) bool { return before == "" || before[len(before)-1] == '\n' }

func atWordStart(before string) bool { return before == "" || before[len(before)-1] <= ' ' }

// A model's unknown token, such as <unk>, stands for a word that it got wrong, and is not among these.
var controlToken = newMark("<[", `(?:<\|im_start\|>|<start_of_turn>)(?:assistant|model)\n|<\|start_header_id\|>assistant<\|end_header_id\|>|<\|start\|>assistant|`+ // a chat's role
	`<\|[^|<>\s]+\|>|<｜[^<>\s]+｜>|(?i:</?s>|<(?:pad|[bes]os|sos/eos|eot)>)|<(?:(?:start|end)_of_\w+|extra_id_\d+)>|\[(?:CLS|SEP|PAD|/?INST)\]`)

func dropTokens(s string) string { return controlToken.drop(s, anywhere) }

const (
	clockTime = `\d+:\d\d(?::\d\d)?(?:[.,]\d+)?`
	anyTime   = `(?:` + clockTime + `|\d+(?:\.\d+)?s?)`
	// exactTime has fractions of a second, or hours, minutes and seconds, unlike a time of day in a sentence.
	exactTime = `(?:\d+:\d\d:\d\d(?:[.,]\d+)?|\d+:\d\d[.,]\d+|\d+\.\d+s?)`
	arrow     = ` *--?> *`
)

var (
	// timeRange is a time in a form that only programs write.
	timeRange = newMark("[(<0123456789", `[\[(] *(?:`+clockTime+`|`+exactTime+`)`+arrow+anyTime+` *[\])]:?|`+clockTime+` *--> *`+clockTime+`|<\|\d+\.\d+\|>|<\d+:\d\d(?::\d\d)?\.\d+>`)
	// timeInBrackets and leadingTime could also be text.
	timeInBrackets = newMark("[(<", `<\d+\.\d+>|\[ *`+clockTime+`(?: *[-–,] *`+clockTime+`)? *\]:?|\( *\d+:\d\d:\d\d *\)`)
	leadingTime    = newMark("[(0123456789", `\(`+clockTime+`\)|[\[(] *`+exactTime+` *[-–,:] *`+anyTime+` *[\])]:?|`+exactTime+`(?:`+arrow+`| *[-–,] *|[ \t]+)`+exactTime+`:?|\d+:\d\d:\d\d(?:[.,]\d+)?:?|`+clockTime+`(?m: *$)`)
)

// HasTimeRange reports whether s holds a time in a form that only programs write,
// such as [00:01.000 --> 00:04.000].
func HasTimeRange(s string) bool {
	return (strings.Contains(s, "->") || strings.Contains(s, "<")) && timeRange.drop(s, anywhere) != s
}

func dropTimestamps(s string) string {
	return leadingTime.drop(timeInBrackets.drop(timeRange.drop(s, anywhere), anywhere), atLineStart)
}

const speakerName = `(?:(?i:speaker|spkr?)[ _:-]?\d+|(?i:speaker)[ _](?:[A-Z]|TURN|UNKNOWN|\?))`

var speakerLabel = newMark("[(<*Ss", `<v `+speakerName+`>|[\[(<]`+speakerName+`[\])>]:?|\*\*`+speakerName+`(?::\*\*|\*\*:)|`+speakerName+` ?:|SPEAKER_\d+\b`)

func dropSpeakers(s string) string {
	for _, part := range []string{"peaker", "PEAKER", "pk", "PK"} {
		if strings.Contains(s, part) {
			return speakerLabel.drop(s, atWordStart)
		}
	}
	return s
}
