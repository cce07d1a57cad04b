package metrics

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/timeline"
)

// transcript is a recording's words, as a metric's rules read them.
type transcript struct {
	ref, hyp           party
	refWords, hypWords spokenWords

	worker *worker
	rules  *textRules
	// pair holds the numbers of all the words, and the two lists that are being compared.
	pair    pair
	numbers []int32
}

// spokenWords is a list of words, with each one's time and speaker.
type spokenWords struct {
	units    []int32
	spans    []timeline.Span
	speakers []int
}

func (s *spokenWords) add(unit int32, span timeline.Span, speaker int) {
	s.units, s.spans, s.speakers = append(s.units, unit), append(s.spans, span), append(s.speakers, speaker)
}

// bySpeaker divides the words among n speakers.
func (s *spokenWords) bySpeaker(n int) []spokenWords {
	each := make([]spokenWords, n)
	for i, speaker := range s.speakers {
		each[speaker].add(s.units[i], s.spans[i], speaker)
	}
	return each
}

func newTranscript(w *worker, rules *textRules) *transcript {
	t := &transcript{worker: w, rules: rules}
	t.ref, t.hyp, _ = w.segment.parties()
	t.pair.lexicon.reset()
	t.refWords, t.hypWords = t.read(t.ref.turns, timeline.Span.Share), t.read(t.hyp.turns, timeline.Span.MiddleOfShare)
	t.pair.words, t.pair.size = t.pair.lexicon.words, len(t.pair.lexicon.words)
	return t
}

// read prepares each turn alone, and shares its time among its words by their characters.
func (t *transcript) read(turns []spokenTurn, share func(turn timeline.Span, from, to, total int) timeline.Span) (words spokenWords) {
	for len(turns) > 0 {
		run, start := turns[:wordRun(turns)], len(words.units)
		for _, turn := range run {
			units, total, before := t.number(turn.text), 0, 0
			for _, word := range t.pair.tokens {
				total += utf8.RuneCountInString(word)
			}
			for i, word := range t.pair.tokens {
				length := utf8.RuneCountInString(word)
				words.add(units[i], share(turn.Span, before, before+length, total), turn.speaker)
				before += length
			}
		}
		if len(run) > 1 {
			t.readTogether(&words, start, run)
		}
		turns = turns[len(run):]
	}
	return words
}

// number returns the numbers of a text's words, and leaves the words in t.pair.tokens.
// Both are valid until the next call.
func (t *transcript) number(s string) []int32 {
	p := &t.pair
	p.tokens = t.rules.tokenize(p.tokens[:0], t.rules.prepare(s))
	t.numbers = p.lexicon.number(t.numbers[:0], p.tokens)
	return t.numbers
}

// wordRun returns how many turns at the start are single words of one speaker, or 1.
func wordRun(turns []spokenTurn) int {
	n := 0
	for n < len(turns) && turns[n].speaker == turns[0].speaker && !strings.ContainsFunc(text.Trim(turns[n].text), text.IsSpace) {
		n++
	}
	return max(n, 1)
}

// readTogether reads a run of one-word turns again as one text, because a number, a tag or
// an equivalent may take several words. That replaces the words from start on. Each new
// word takes the time of the old one that it aligns with.
func (t *transcript) readTogether(words *spokenWords, start int, run []spokenTurn) {
	texts := make([]string, len(run))
	for i, turn := range run {
		texts[i] = turn.text
	}
	together := t.number(strings.Join(texts, " "))
	ops, spans := t.worker.aligner.Ops(nil, words.units[start:], together), slices.Clone(words.spans[start:])
	words.units, words.spans, words.speakers = words.units[:start], words.spans[:start], words.speakers[:start]
	span := run[0].Span
	for _, op := range ops {
		if op != Insertion && len(spans) > 0 {
			span, spans = spans[0], spans[1:]
		}
		if op != Deletion && len(together) > 0 {
			words.add(together[0], span, run[0].speaker)
			together = together[1:]
		}
	}
}

// compare returns the pair that holds two lists of the transcript's words.
func (t *transcript) compare(ref, hyp []int32) *pair {
	p := &t.pair
	p.hyp, p.refs, p.edits.known = hyp, append(p.refs[:0], ref), false
	return p
}
