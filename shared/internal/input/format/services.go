package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// layout says where a service or a tool puts its text in a JSON object. Each string is a
// path (see jsonpath.go), or several with | between them, of which the first that is there counts.
type layout struct {
	// mark is what only this layout has in its [outline].
	mark string
	// id is the record's id, and failure what only the record of a failed request has.
	id, failure string
	// whole is the full text. Without it, the pieces are joined.
	whole string
	// pieces is each phrase or word. If groups is set, pieces is a path inside each group,
	// and the group may give the channel.
	groups, pieces string
	// These are paths inside a piece. Times are in units of tick seconds, or else in seconds.
	text, speaker, channel, start, end, duration string
	tick                                         float64
	// spans is each stretch of one speaker, where the pieces name none. Its fields are those of a piece.
	spans string
	// only is what a piece must have, other than 0, to count.
	only string
	// attached is the "type" of the pieces that belong to the piece before.
	attached string
	// spaced is set if a piece that starts a word starts with a space.
	spaced bool
	// silent is set if a piece may have no text.
	silent bool
}

const (
	transcribeText = "results.transcripts.*.transcript"
	googleText     = "results.*.alternatives.0.transcript"
)

// layouts is tried in order on a file's first record. Textract's is in textract.go.
var layouts = []layout{
	// Amazon Transcribe: with labelled segments; with channels; with speakers or with neither.
	{mark: "results.audio_segments.*.speaker_label|results.audio_segments.*.channel_label", whole: transcribeText,
		pieces: "results.audio_segments.*", text: "transcript", speaker: "speaker_label", channel: "channel_label", start: "start_time", end: "end_time"},
	{mark: "results.channel_labels.channels.*.channel_label", whole: transcribeText, groups: "results.channel_labels.channels.*",
		pieces: "items.*", text: "alternatives.0.content", attached: "punctuation", channel: "channel_label", start: "start_time", end: "end_time"},
	{mark: transcribeText + "|results.items=[]", whole: transcribeText, spans: "results.speaker_labels.segments.*",
		pieces: "results.items.*", text: "alternatives.0.content", attached: "punctuation", speaker: "speaker_label", start: "start_time", end: "end_time"},
	// Google. With speakers, version 1 gives all words again in its last result, and version 2 labels them in place.
	{mark: "results.*.alternatives.0.words.*.speakerTag", whole: googleText, only: "speakerTag",
		pieces: "results.*.alternatives.0.words.*", text: "word", speaker: "speakerTag", start: "startTime", end: "endTime"},
	{mark: "results.*.alternatives.0.words.*.speakerLabel", whole: googleText,
		pieces: "results.*.alternatives.0.words.*", text: "word", speaker: "speakerLabel", start: "startOffset", end: "endOffset"},
	{mark: googleText + "|results.*.resultEndTime|results.*.resultEndOffset", pieces: "results.*", text: "alternatives.0.transcript", silent: true, channel: "channelTag",
		start: "alternatives.0.words.0.startTime|alternatives.0.words.0.startOffset", end: "alternatives.0.words.-1.endTime|alternatives.0.words.-1.endOffset"},
	// Azure's batch transcription, with and without its phrases.
	{mark: "recognizedPhrases.*.nBest.0.display", pieces: "recognizedPhrases.*", text: "nBest.0.display", silent: true,
		speaker: "speaker", channel: "channel", start: "offsetInTicks", duration: "durationInTicks", tick: 1e-7},
	{mark: "combinedRecognizedPhrases.*.display|combinedRecognizedPhrases=[]|recognizedPhrases=[]", pieces: "combinedRecognizedPhrases.*", text: "display", channel: "channel"},
	// Whisper, faster-whisper and WhisperX.
	{mark: "segments.*.text|segments=[]", whole: "text", pieces: "segments.*", text: "text", speaker: "speaker", start: "start", end: "end"},
	// whisper.cpp.
	{mark: "transcription.*.text|transcription=[]", pieces: "transcription.*", text: "text", spaced: true,
		speaker: "speaker", start: "offsets.from", end: "offsets.to", tick: 1e-3},
	// OpenAI's batch API, for chats, completions and responses.
	{mark: "response.status_code|error.code|error.message", id: "custom_id", failure: "error|response.body.error",
		whole: "response.body.choices.0.message.content|response.body.choices.0.text|response.body.output.-1.content.*.text"},
	// The samples of lm-evaluation-harness. Their "target" is the reference.
	{mark: "filtered_resps.*|filtered_resps.*.*|doc_hash", id: "doc_id", whole: "filtered_resps.0"},
}

// isServiceJSON reports whether the top of a file has a key that only one of the layouts has.
func isServiceJSON(in *source) bool {
	return opensJSON(in.start) && containsAny(in.start, []string{
		`"transcripts"`, `"BlockType"`, `"alternatives"`, `"combinedRecognizedPhrases"`, `"segments"`, `"systeminfo"`, `"custom_id"`, `"filtered_resps"`,
	})
}

// unwrapped returns the answer inside the record of a finished operation, as Google's REST API gives it.
func (o object) unwrapped() object {
	if response := o.value("response"); o.value("done") == "true" && strings.HasPrefix(response, "{") {
		return splitObject(nil, response, 0, maxFields)
	}
	return o
}

// layoutOf returns the layout of a record, or nil.
func layoutOf(record object) *layout {
	found := record.unwrapped().outline()
	for i, l := range layouts {
		if (l.id == "" || record.value(l.id) != "") && found.has(l.mark) {
			return &layouts[i]
		}
	}
	return nil
}

// hasFailed reports whether a record is that of a request which got no answer.
func (l *layout) hasFailed(record object) bool {
	return l.failure != "" && (record.first(l.failure) != "" || record.first("response.status_code") != "200")
}

// read returns a record's text as a JSON value, which is "" if it has none, and its turns.
func (l *layout) read(record object, a *account) (text string, turns []Turn, err error) {
	record = record.unwrapped()
	text = joinStrings(record.all(l.whole))
	if l.pieces == "" {
		return text, nil, nil
	}
	turns, fault, err := l.readTurns(record, a)
	switch {
	case err != nil:
		return "", nil, err
	case text != "" && text != `""`:
		if text[0] != '"' || !covers(turns, jsonString(text)) {
			turns = nil
		}
		return text, turns, nil
	case fault != "":
		return fault, nil, nil
	}
	return jsonQuote(joinTurns(turns)), turns, nil
}

// covers reports whether turns hold about as much as the full text. If not, they would give a wrong score by speaker.
func covers(turns []Turn, text string) bool {
	size := func(text string) int { return len(text) - strings.Count(text, " ") }
	inTurns := 0
	for _, turn := range turns {
		inTurns += size(turn.Text)
	}
	return 5*min(inTurns, size(text)) >= 4*max(inTurns, size(text))
}

func joinTurns(turns []Turn) string {
	var text textBuilder
	for _, turn := range turns {
		text.separate(" ")
		text.add(turn.Text)
	}
	return text.String()
}

// readTurns makes a turn of each piece. If a piece has no sound text, it returns what stands there as the fault.
func (l *layout) readTurns(record object, a *account) (turns []Turn, fault string, err error) {
	groups := func(yield func(object) bool) {
		if l.groups == "" {
			yield(record)
		}
		for group := range record.all(l.groups) {
			if !yield(splitObject(nil, group, 0, mostRecordFields)) {
				return
			}
		}
	}
	var piece object
	for group := range groups {
		channel := jsonLabel(group.first(l.channel))
		for value := range group.all(l.pieces) {
			// Each path into the piece reads it again.
			if err := a.charge(2*valueCost + len(value)); err != nil {
				return nil, "", err
			}
			piece = splitObject(piece[:0], value, 0, mostRecordFields)
			quoted := piece.first(l.text)
			if quoted == "" && l.silent || l.only != "" && cmp.Or(piece.first(l.only), "0") == "0" {
				continue
			}
			if !strings.HasPrefix(quoted, `"`) || hasHalfPair(quoted) {
				return nil, cmp.Or(quoted, "null"), nil
			}
			turn, last := Turn{l.span(piece), jsonString(quoted)}, len(turns)-1
			turn.Channel = cmp.Or(turn.Channel, channel)
			if last >= 0 && (l.attached != "" && jsonLabel(piece.value("type")) == l.attached || l.spaced && isInsideWord(turns[last], turn)) {
				turns[last].End = max(turns[last].End, turn.End)
				turn.Span, turn.Text, turns = turns[last].Span, turns[last].Text+turn.Text, turns[:last]
			}
			if err := a.charge(2*valueCost + len(turn.Channel) + len(turn.Text)); err != nil {
				return nil, "", err
			}
			turns = append(turns, turn)
		}
	}
	for i := range turns {
		turns[i].Text = strings.TrimSpace(turns[i].Text)
	}
	var spans []Span
	for value := range record.all(l.spans) {
		if err := a.charge(8 * valueCost); err != nil {
			return nil, "", err
		}
		piece = splitObject(piece[:0], value, 0, mostRecordFields)
		spans = append(spans, l.span(piece))
	}
	return settleSpeakers(dealToSpans(turns, spans)), "", nil
}

// isInsideWord reports whether a piece goes on with the word before it, as whisper.cpp's do when each is one token.
func isInsideWord(before, piece Turn) bool {
	return !strings.HasPrefix(piece.Text, " ") && strings.HasPrefix(before.Text, " ") && before.Speaker == piece.Speaker
}

func (l *layout) span(piece object) Span {
	seconds := func(path string) (float64, bool) {
		n, ok := parseNumber(strings.TrimSuffix(jsonLabel(piece.first(path)), "s"))
		return n * cmp.Or(l.tick, 1), ok
	}
	start, hasStart := seconds(l.start)
	end, hasEnd := seconds(l.end)
	if duration, ok := seconds(l.duration); ok {
		end, hasEnd = start+duration, true
	}
	// Google leaves out a start of zero.
	timed := hasEnd && (hasStart || strings.HasSuffix(piece.first(l.end), `s"`))
	return Span{Speaker: jsonLabel(piece.first(l.speaker)), Channel: jsonLabel(piece.first(l.channel)), Start: start, End: max(start, end), Timed: timed}
}

// dealToSpans makes a turn of each span, with the words that start before its end.
func dealToSpans(words []Turn, spans []Span) []Turn {
	if spans == nil {
		return words
	}
	turns := make([]Turn, len(spans))
	for i, span := range spans {
		n := 0
		for n < len(words) && (i == len(spans)-1 || words[n].Start < max(span.End, spans[i+1].Start)) {
			n++
		}
		turns[i], words = Turn{span, joinTurns(words[:n])}, words[n:]
	}
	return turns
}

// settleSpeakers puts the turns of several channels in the order of their times, and takes each
// channel for a speaker if the file names none. If it names some, the other turns share one unknown speaker.
func settleSpeakers(turns []Turn) []Turn {
	hasChannels := slices.ContainsFunc(turns, func(t Turn) bool { return t.Channel != turns[0].Channel })
	hasSpeakers := slices.ContainsFunc(turns, func(t Turn) bool { return t.Speaker != "" })
	if hasChannels && !slices.ContainsFunc(turns, func(t Turn) bool { return !t.Timed }) {
		slices.SortStableFunc(turns, func(a, b Turn) int { return cmp.Compare(a.Start, b.Start) })
	}
	for i := range turns {
		switch t := &turns[i]; {
		case hasSpeakers:
			t.Speaker = cmp.Or(t.Speaker, "unknown")
		case hasChannels:
			t.Speaker = t.Channel
		}
	}
	return turns
}

// checkFilters refuses samples of lm-evaluation-harness that hold each document once for each
// of several filters, unless a setting looks at that field.
func (t *table) checkFilters(names FieldNames) error {
	c, _ := t.find([]string{"filter"})
	if c == nil || slices.ContainsFunc(names.Others, func(name string) bool { return answersTo(c.key, name) }) {
		return nil
	}
	filters := slices.Compact(slices.Sorted(slices.Values(t.labels(c))))
	if len(filters) < 2 {
		return nil
	}
	return problem.Errorf(problem.BadFormat, `%s holds the answers of several filters, %s; choose one with --where filter=NAME ("where" in benchmark.json), or keep only its rows`,
		t.Name, problem.List(filters, t.From()))
}
