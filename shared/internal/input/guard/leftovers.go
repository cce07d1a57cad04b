package guard

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// This file finds what a model or its toolkit left in some of the rows.

// isCommon reports whether n of a side's rows are enough for a refusal: 5%.
func (s side) isCommon(n int) bool { return n > 0 && 20*n >= len(s.segments) }

// needs returns the test of whether a cure would change a text.
func needs(cure string) func(string) bool {
	return func(s string) bool {
		if cure != strip.Reasoning && cure != strip.Fences {
			s = ends(s)
		}
		return strip.Text(cure, s) != s
	}
}

func findLeftovers(s, other side) *finding {
	for _, leftover := range []struct{ cure, what string }{
		{strip.Reasoning, "a model's reasoning, such as <think>…</think>"},
		{strip.Tokens, "a model's control tokens, such as <|endoftext|>, </s> or the timestamp <|0.00|>"},
		{strip.Fences, "code fences around the text"},
		{strip.Subwords, "the marks of a subword tokeniser, such as @@ or \u2581"},
	} {
		if row, n := s.count(needs(leftover.cure)); s.isCommon(n) {
			return s.holds(row, n, leftover.what, leftover.cure)
		}
	}
	// One row among several may quote a range of times.
	if row, n := s.count(hasTimeRange); s.isCommon(n) && (n > 1 || len(s.segments) < 7) {
		return s.holds(row, n, "timestamps", strip.Timestamps)
	}
	// A play or an interview has "Speaker 1:" on both sides. Only a diariser writes "SPEAKER_00".
	if row, n := s.count(needs(strip.Speakers)); s.isCommon(n) && (strings.Contains(s.text(row), "SPEAKER_") || other.lacks(needs(strip.Speakers), n)) {
		return s.holds(row, n, "the labels of speakers", strip.Speakers)
	}
	return nil
}

func (s side) holds(row, n int, what, cure string) *finding {
	return &finding{row: row, what: problem.Phrase("hold %s (in %d of %d rows)", what, n, len(s.segments)), strip: cure, advice: onlyText}
}

// lacks reports whether a side has under a tenth as many rows that pass a test as the n of the other side.
func (s side) lacks(test func(string) bool, n int) bool {
	_, own := s.count(test)
	return 10*own < n && !s.isAbsent()
}

// hasMarkdown looks for the marks that plain text does not have. A bullet is not among them.
func hasMarkdown(s string) bool {
	for line := range strings.Lines(s) {
		// "# 5" may be a house's number, and one line that starts with "# " a hashtag.
		if title, found := strings.CutPrefix(line, "# "); found && len(line) < len(s) && strings.IndexFunc(title, unicode.IsDigit) != 0 ||
			strings.HasPrefix(line, "##") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") ||
			strings.HasPrefix(line, "```") ||
			strings.TrimLeft(line, "|-: \r\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "--") {
			return true
		}
	}
	return hasBold(s) ||
		strings.Contains(s, "](") && (strings.Contains(s, "![") || strings.Contains(s, "](http")) ||
		strings.Contains(s, "<") && slices.ContainsFunc(pageTags, func(tag string) bool { return strings.Contains(s, tag) })
}

var pageTags = []string{"<table", "<tr>", "</td>", "<p>", "</p>", "</h1>", "</h2>", "</h3>", "</div>", "<li>", "<br>", "<br/>", "<br />"}

// hasBold finds a pair of ** that opens a word, unlike those of "f**k".
func hasBold(s string) bool {
	for {
		before, rest, found := strings.Cut(s, "**")
		if !found {
			return false
		}
		bold, _, closed := strings.Cut(rest, "**")
		opensWord := before == "" || strings.IndexByte(" \n(|", before[len(before)-1]) >= 0
		if closed && opensWord && bold != "" && bold == strings.TrimSpace(bold) && !strings.ContainsAny(bold, "*\n") {
			return true
		}
		s = strings.TrimLeft(rest, "*")
	}
}

func (o Options) findMarkdown(s, other side) *finding {
	if slices.Contains(o.Stripped, strip.Markdown) { // what is left stood in a block of code, or was escaped
		return nil
	}
	// References may quote some HTML, which a poor system loses.
	if row, n := s.count(hasMarkdown); s.isCommon(n) && (s.predicted || 2*n > len(s.segments)) && other.lacks(hasMarkdown, n) {
		return s.holds(row, n, "marks of Markdown or HTML that the "+other.role()+" do not have", strip.Markdown)
	}
	return nil
}

// findSharedEnding finds a mark or a word that nine predictions in ten end with,
// although they differ from each other and the references do not have it.
func findSharedEnding(s, other side) *finding {
	const fewestRows = 5
	if !s.predicted || other.isAbsent() {
		return nil
	}
	rows, tried := map[string][]int{}, 0
	commonest := ""
	for row := range Sample(len(s.segments), 64) {
		predicted := text.Trim(s.text(row))
		if predicted == "" {
			continue
		}
		tried++
		at := strings.LastIndexAny(predicted, " \n")
		if ending := predicted[at+1:]; at > 0 && !strings.Contains(other.text(row), ending) {
			if rows[ending] = append(rows[ending], row); len(rows[ending]) > len(rows[commonest]) {
				commonest = ending
			}
		}
	}
	distinct, replaced := map[string]bool{}, map[string]bool{}
	for _, row := range rows[commonest] {
		reference := text.Trim(other.text(row))
		distinct[s.text(row)], replaced[reference[strings.LastIndexAny(reference, " \n")+1:]] = true, true
	}
	// Where the references end alike too, the system has only got that one word wrong each time.
	if 2*len(replaced) < len(distinct) && strings.ContainsFunc(commonest, unicode.IsLetter) {
		return nil
	}
	// Punctuation and tags such as <unk> are text, which a normaliser may forgive.
	if len(distinct) < fewestRows || 10*len(distinct) < 9*tried || text.DropTags(commonest) == "" || !strings.ContainsFunc(commonest, isNoPunctuation) {
		return nil
	}
	return &finding{
		row:    rows[commonest][0],
		what:   problem.Phrase("end with %s and their references do not", problem.Quote(commonest, problem.Own)),
		advice: "remove that ending, or set " + settings.Name("extract") + ` to (?s)(.*?)(?:\s+ENDING)?\s*$ with the ending in place of ENDING`,
	}
}

// isNoPunctuation counts U+2047 as none, because SentencePiece writes it for a token that it cannot decode.
func isNoPunctuation(r rune) bool { return r == '\u2047' || r != '|' && !unicode.IsPunct(r) }
