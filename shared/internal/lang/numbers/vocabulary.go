package numbers

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// style holds what the grammar and the sounds need to know of a language.
type style struct {
	language string
	block    rune // the first code point of its script's block
	// tensTakeUnits is true if 21 is said as twenty and one, and false if it has
	// a word of its own.
	tensTakeUnits bool
	yearsInHalves bool
	// dravidian is true if joined words may lose a final vowel or gain a sound between them.
	dravidian bool
}

const (
	latinBlock   = 0x0000
	arabicBlock  = 0x0600
	bengaliBlock = 0x0980
	tamilBlock   = 0x0b80
)

var styles = []style{
	{language: "en", block: latinBlock, tensTakeUnits: true, yearsInHalves: true},
	{language: "hi", block: 0x0900},
	{language: "ur", block: arabicBlock},
	{language: "mr", block: 0x0900},
	{language: "bn", block: bengaliBlock},
	{language: "gu", block: 0x0a80},
	{language: "pa", block: 0x0a00},
	{language: "or", block: 0x0b00},
	{language: "ta", block: tamilBlock, tensTakeUnits: true, dravidian: true},
	{language: "te", block: 0x0c00, tensTakeUnits: true, dravidian: true},
	{language: "kn", block: 0x0c80, tensTakeUnits: true, dravidian: true},
	{language: "ml", block: 0x0d00, tensTakeUnits: true, dravidian: true},
}

// tables holds a file for each language. Each entry is a meaning, "=", and its
// words with "|" between them, the usual one first. A meaning is a number, the
// amount that a modifier adds (+0.25), or one of the names in kindNames. A word
// with "-" before it cannot start a number, and one with "-" after it cannot end one.
// The meaning "not" lists ordinary words that only look like a join of number words.
// They are read as that join only after another number word.
//
//go:embed tables/*.txt
var tables embed.FS

var kindNames = map[string]kind{"half": half, "point": point, "and": and, "a": article, "oh": oh, "not": ordinary}

// readers loads each language's table when it is first needed.
var readers = func() map[string]func() *Reader {
	all := map[string]func() *Reader{}
	for _, s := range styles {
		all[s.language] = sync.OnceValue(func() *Reader {
			r := &Reader{s, vocabulary{trie: make([]trieNode, 1)}}
			for _, e := range readTable(s.language) {
				r.add(e)
			}
			return r
		})
	}
	return all
}()

// entry is one word of a table. It has two meanings if it is a number and a
// scale in one, as Malayalam's word for 5000 is.
type entry struct {
	word     string
	meanings []meaning
}

func readTable(language string) (entries []entry) {
	table, _ := tables.ReadFile("tables/" + language + ".txt") // a test reads every table
	for line := range strings.Lines(string(table)) {
		line, _, _ = strings.Cut(line, "#")
		for field := range strings.FieldsSeq(line) {
			name, words, _ := strings.Cut(field, "=")
			for word := range strings.SplitSeq(words, "|") {
				meanings := parseMeaning(name)
				meanings[0].notFirst, meanings[len(meanings)-1].notLast = word[0] == '-', word[len(word)-1] == '-'
				entries = append(entries, entry{strings.Trim(word, "-"), meanings})
			}
		}
	}
	return entries
}

func parseMeaning(name string) []meaning {
	value, err := strconv.ParseFloat(name, 64)
	switch {
	case err != nil:
		return []meaning{{kind: kindNames[name]}}
	case name[0] == '+' || name[0] == '-':
		return []meaning{{kind: modifier, value: value}}
	case strings.Contains(name, "."):
		return []meaning{{kind: fraction, value: value}}
	case value < 100:
		return []meaning{{kind: small, value: value}}
	case 100 < value && value < 1000:
		return []meaning{{kind: hundreds, value: value}}
	case 1000 < value && value < 100000:
		return []meaning{{kind: small, value: value / 1000}, {kind: scale, value: 1000}}
	}
	return []meaning{{kind: scale, value: value}}
}

// vocabulary holds the words of one language.
type vocabulary struct {
	trie  []trieNode  // by their sounds
	usual [101]string // the first word for each number
}

type trieNode struct {
	next [soundCount]uint16
	// whole is set if a word ends here, and stem if one does but for its last vowel.
	whole, stem []meaning
}

func (r *Reader) add(e entry) {
	sounds, _ := r.appendSounds(nil, e.word)
	r.nodeFor(sounds).whole = e.meanings
	if last := len(sounds) - 1; r.dravidian && last > 0 && (sounds[last] == vowelU || sounds[last] == vowelI) {
		r.nodeFor(sounds[:last]).stem = e.meanings
	}
	m := e.meanings[0]
	if n := int(m.value); len(e.meanings) == 1 && (m.kind == small || m.kind == scale) && n < len(r.usual) && r.usual[n] == "" {
		r.usual[n] = e.word
	}
}

func (v *vocabulary) nodeFor(sounds []byte) *trieNode {
	at := uint16(0)
	for _, sound := range sounds {
		if v.trie[at].next[sound] == 0 {
			v.trie[at].next[sound] = uint16(len(v.trie))
			v.trie = append(v.trie, trieNode{})
		}
		at = v.trie[at].next[sound]
	}
	return &v.trie[at]
}

// appendWord appends the parts of a word, if all of it is one number or a word of the table.
func (r *Reader) appendWord(parts []part, word string) []part {
	if r.block == tamilBlock { // a hard consonant that starts the next word may be repeated at the end of this one
		for _, repeated := range []string{"க்", "ச்", "த்", "ப்"} {
			word = strings.TrimSuffix(word, repeated)
		}
	}
	var buffer [longestWord + 2]byte
	sounds, ok := r.appendSounds(buffer[:0], word)
	if !ok {
		return parts
	}
	all, ok := r.split(parts, len(parts), sounds)
	if !ok || all[len(parts)].kind == ordinary {
		return parts
	}
	return all
}

// mostParts is the most words that are joined into one. It bounds the search.
const mostParts = 9

// split appends the words that sounds are made of, trying the longest first.
// parts[start:] holds the words before them.
func (r *Reader) split(parts []part, start int, sounds []byte) ([]part, bool) {
	if len(sounds) == 0 {
		return parts, r.isOneNumber(parts[start:])
	}
	var buffer [32]uint16
	path := buffer[:0]
	for at := r.trie[0].next[sounds[0]]; at != 0 && len(parts)-start < mostParts; at = r.trie[at].next[sounds[len(path)]] {
		if path = append(path, at); len(path) == len(sounds) {
			break
		}
	}
	for n, at := range slices.Backward(path) {
		node, rest := &r.trie[at], sounds[n+1:]
		choices := [2][]meaning{node.whole}
		if len(rest) > 0 {
			choices[1] = node.stem
		}
		for _, meanings := range choices {
			if meanings == nil || meanings[0].kind == ordinary && len(parts) > 0 {
				continue
			}
			if all, ok := r.split(appendMeanings(parts, meanings), start, rest); ok {
				return all, true
			}
			if r.dravidian && startsWithLink(rest) {
				if all, ok := r.split(appendMeanings(parts, meanings), start, rest[1:]); ok {
					return all, true
				}
			}
		}
	}
	return parts, false
}

// startsWithLink reports whether the first sound may only link two joined words:
// a y, an a, or the first of a doubled consonant.
func startsWithLink(sounds []byte) bool {
	return len(sounds) > 1 && (sounds[0] == soundY || sounds[0] == vowelA || sounds[0] == sounds[1])
}

// isOneNumber reports whether the parts of a word belong together. Outside the south,
// a hundred or a thousand with no number before it starts no joined word: Gujarati's
// હજારેક is "about a thousand", and Urdu's سونو is a name.
func (s *style) isOneNumber(parts []part) bool {
	if len(parts) <= 1 {
		return len(parts) == 1
	}
	if !s.dravidian && parts[0].kind == scale {
		return false
	}
	for i := range parts {
		parts[i].joined = i > 0
	}
	_, used := s.readNumber(parts)
	return used == len(parts)
}

func appendMeanings(parts []part, meanings []meaning) []part {
	for _, m := range meanings {
		parts = append(parts, part{meaning: m})
	}
	return parts
}
