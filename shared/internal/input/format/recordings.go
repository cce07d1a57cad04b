package format

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// track is the rows of one recording, or of one of its channels, in the order of their times.
type track struct {
	id   string
	rows []int
}

// tracks groups rows by the id that name gives their span. The map's keys are in lower case.
func (s *Records) tracks(name func(Span) string) (tracks []*track, byID map[string]*track) {
	byID = map[string]*track{}
	for row, span := range s.Spans {
		id := name(span)
		t := byID[strings.ToLower(id)]
		if t == nil {
			t = &track{id: id}
			tracks, byID[strings.ToLower(id)] = append(tracks, t), t
		}
		t.rows = append(t.rows, row)
	}
	for _, t := range tracks {
		if !slices.ContainsFunc(t.rows, func(row int) bool { return !s.Spans[row].Timed }) {
			slices.SortStableFunc(t.rows, func(a, b int) int { return cmp.Compare(s.Spans[a].Start, s.Spans[b].Start) })
		}
	}
	return tracks, byID
}

// severalChannels returns the recordings, in lower case, that have more than one channel.
func (s *Records) severalChannels() map[string]bool {
	first, several := map[string]string{}, map[string]bool{}
	for _, span := range s.Spans {
		recording := strings.ToLower(span.Recording)
		if channel, seen := first[recording]; !seen {
			first[recording] = span.Channel
		} else if !strings.EqualFold(channel, span.Channel) {
			several[recording] = true
		}
	}
	return several
}

// HasChannels reports whether some recording has more than one channel.
func (s *Records) HasChannels() bool { return len(s.severalChannels()) > 0 }

func recordingOf(span Span) string { return span.Recording }

func channelOf(span Span) string { return span.Recording + "_" + span.Channel }

// ByRecording makes one row of each recording, or of each of its channels. The rows that it merges become its turns.
func (s *Records) ByRecording(byChannel bool) *Records {
	name := recordingOf
	if byChannel {
		name = channelOf
	}
	merged := &Records{Origin: s.Origin, Role: s.Role, IDsIgnoreCase: true, IDsByPlace: true, Multiline: true, Verbatim: s.Verbatim, Turns: s.Turns}
	tracks, _ := s.tracks(name)
	for _, t := range tracks {
		var slots [][]string
		extra := &Extra{Turns: s.turnsOf(t)}
		scored := slices.DeleteFunc(slices.Clone(t.rows), func(row int) bool { return s.Spans[row].Ignored })
		for _, row := range scored {
			if own := s.Extra(row); own != nil {
				extra.Keywords = append(extra.Keywords, own.Keywords...)
			}
			if row < len(s.Lattices) && s.Lattices[row] != nil {
				slots = append(slots, s.Lattices[row]...)
			} else if s.Lattices != nil {
				slots = slices.AppendSeq(slots, slices.Chunk(strings.Fields(s.First(row)), 1))
			}
		}
		merged.addAt(s.Line(t.rows[0]), strings.Join(s.textsOf(scored), "\n"))
		merged.setExtra(extra)
		if merged.IDs = append(merged.IDs, t.id); slots != nil {
			merged.setLattice(slots)
		}
	}
	// A field stays if it has one value in each recording.
	for _, f := range s.FullFields() {
		values, kept := f.Values(), []string(nil)
		for _, t := range tracks {
			if !slices.ContainsFunc(t.rows, func(row int) bool { return values[row] != values[t.rows[0]] && !s.Spans[row].Ignored }) {
				kept = append(kept, values[t.rows[0]])
			}
		}
		if len(kept) == len(tracks) {
			merged.addField(f.column.name, kept)
		}
	}
	return merged
}

// textsOf returns the texts of some rows, without the blank ones.
func (s *Records) textsOf(rows []int) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = s.First(row)
	}
	return slices.DeleteFunc(texts, IsBlank)
}

// AlignWords deals timed words out to timed segments. Ignored segments are dropped with
// their words. Both results have the segments' ids.
//
// deal is called for each channel, with its segments and its words in the order of their
// times. It returns the index of each word's segment.
func AlignWords(segments, words *Records, deal func(segments []Turn, words []Word) []int) (references, predictions *Records) {
	// A recording with one channel in both files needs no agreement on what that is called.
	several := segments.severalChannels()
	maps.Copy(several, words.severalChannels())
	name := func(span Span) string {
		if several[strings.ToLower(span.Recording)] {
			return channelOf(span)
		}
		return recordingOf(span)
	}
	predictions = &Records{Origin: words.Origin, Role: words.Role, IDsIgnoreCase: true, Verbatim: true}
	add := func(id string, rows []int) {
		line := 1
		if len(rows) > 0 {
			line = words.Line(rows[0])
		}
		predictions.addAt(line, strings.Join(words.textsOf(rows), " "))
		predictions.IDs = append(predictions.IDs, id)
	}
	heard, heardByID := words.tracks(name)
	tracks, known := segments.tracks(name)
	group := slices.Repeat([]int32{-1}, segments.Len)
	for _, t := range tracks {
		spoken, shares := heardByID[strings.ToLower(t.id)], make([][]int, len(t.rows))
		if spoken != nil {
			for word, place := range deal(segments.turnsOf(t), words.wordsOf(spoken)) {
				shares[place] = append(shares[place], spoken.rows[word])
			}
		}
		for i, row := range t.rows {
			if segments.Spans[row].Ignored {
				continue
			}
			// A recording without any words is missing, unless there was nothing to hear.
			if group[row] = 0; spoken != nil || IsBlank(segments.First(row)) {
				add(segments.IDs[row], shares[i])
			}
		}
	}
	for _, t := range heard {
		if known[strings.ToLower(t.id)] == nil {
			add(t.id, t.rows)
		}
	}
	references = segments.Divide(group, 1)[0]
	references.Spans = nil
	return references, predictions
}

// Word is a word of CTM, and the middle of its time.
type Word struct {
	Text   string
	Middle float64
}

func (s *Records) wordsOf(t *track) []Word {
	words := make([]Word, len(t.rows))
	for i, row := range t.rows {
		words[i] = Word{s.First(row), (s.Spans[row].Start + s.Spans[row].End) / 2}
	}
	return words
}

func (s *Records) turnsOf(t *track) []Turn {
	turns := make([]Turn, len(t.rows))
	for i, row := range t.rows {
		turns[i] = Turn{s.Spans[row], s.First(row)}
	}
	return turns
}
