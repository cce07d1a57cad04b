package format

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// reading is a file, and what must come of it.
type reading struct {
	name, file, content string
	role                Role
	fields              FieldNames
	// want is the rows as describe gives them or, if code is set, a part of the message for maintainers.
	want string
	code problem.Code
}

// describe gives each row as "id=text [speaker start-end words]...", with | between the rows.
func describe(s *Records) string {
	turn := func(span Span, text string) string {
		times := ""
		if span.Timed {
			times = fmt.Sprintf("%.4g-%.4g", span.Start, span.End)
		}
		return " [" + strings.Join(strings.Fields(span.Recording+" "+span.Speaker+" "+times+" "+text), " ") + "]"
	}
	var rows []string
	for i := range s.Len {
		row := strip.JoinLines(s.First(i))
		if s.IDs != nil {
			row = s.IDs[i] + "=" + row
		}
		if s.Spans != nil {
			row += turn(s.Spans[i], "")
		}
		if i < len(s.Lattices) {
			row += fmt.Sprintf(" %q", s.Lattices[i])
		}
		if extra := s.Extra(i); extra != nil {
			for _, t := range extra.Turns {
				row += turn(t.Span, t.Text)
			}
			if extra.Keywords != nil {
				row += fmt.Sprintf(" %q", extra.Keywords)
			}
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, "|")
}

func (r reading) check(t *testing.T, got *Records, err error) {
	t.Helper()
	switch p := problem.As(err); {
	case r.code != "" && (p == nil || p.Code != r.code || !strings.Contains(problem.Explain(p), r.want)):
		t.Errorf("got %v, want %s with %q", err, r.code, r.want)
	case r.code == "" && err != nil:
		t.Error(problem.Explain(err))
	case r.code == "" && describe(got) != r.want:
		t.Errorf("got  %s\nwant %s", describe(got), r.want)
	}
}

func (r reading) input() File {
	f := fileOf("", r.content)
	f.Name, f.Role, f.Fields, f.References = r.file, r.role, r.fields, &Records{}
	return f
}

// readAll reads each file in a role.
func readAll(t *testing.T, role Role, readings []reading) {
	t.Helper()
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			r.role = role
			got, err := Read(t.Context(), r.input())
			r.check(t, got, err)
		})
	}
}

func TestTranscribe(t *testing.T) {
	word := func(text string, start int, more string) string {
		return fmt.Sprintf(`{"start_time": "%d", "end_time": "%[1]d.5", "type": "pronunciation", "alternatives": [{"content": %q}, {"content": "no"}]%s}`, start, text, more)
	}
	const stop = `{"type": "punctuation", "alternatives": [{"content": "."}]}`
	job := func(results string) string {
		return `{"jobName": "j", "results": {"transcripts": [{"transcript": "a b. c"}], ` + results + `}, "status": "COMPLETED"}`
	}
	items := `"items": [` + word("a", 0, "") + "," + word("b", 1, "") + "," + stop + "," + word("c", 2, "") + "]"
	readAll(t, Prediction, []reading{
		{name: "plain", file: "j.json", content: job(items), want: "a b. c [0-0.5 a] [1-1.5 b.] [2-2.5 c]"},
		{name: "under another name", file: "j.out", content: job(`"items": []`), want: "a b. c"},
		{name: "silence", file: "j.json", content: `{"results": {"transcripts": [{"transcript": ""}], "items": []}}`, want: ""},
		{name: "speakers", file: "j.json", want: "a b. c [spk_0 0-1.5 a b.] [spk_1 2-2.5 c]", content: job(items + `, "speaker_labels": {"segments": [
			{"start_time": "0", "end_time": "1.5", "speaker_label": "spk_0"}, {"start_time": "2", "end_time": "2.5", "speaker_label": "spk_1"}]}`)},
		{name: "audio segments", file: "j.json", want: "a b. c [spk_0 0-2 a b.] [spk_1 2-3 c]", content: job(`"audio_segments": [
			{"transcript": "a b.", "start_time": "0", "end_time": "2", "speaker_label": "spk_0"}, {"transcript": "c", "start_time": "2", "end_time": "3", "speaker_label": "spk_1"}]`)},
		{name: "channels", file: "j.json", want: "a b. c [ch_0 0-0.5 a] [ch_1 1-1.5 b.] [ch_0 2-2.5 c]", content: job(`"channel_labels": {"channels": [
			{"channel_label": "ch_0", "items": [` + word("a", 0, "") + "," + word("c", 2, "") + `]}, {"channel_label": "ch_1", "items": [` + word("b", 1, "") + "," + stop + `]}]}`)},
		{name: "another system's field", file: "j.json", fields: FieldNames{Prediction: "best"}, content: job(`"items": []`), want: "a b. c"},
		{name: "a path", file: "j.json", fields: FieldNames{Prediction: "results.items.*.alternatives.0.content"}, content: job(items), want: "a b . c"},
	})
}

func TestTextract(t *testing.T) {
	page := func(number int, line string) string {
		return fmt.Sprintf(`{"BlockType": "PAGE", "Id": "p%d", "Page": %[1]d, "Relationships": [{"Type": "CHILD", "Ids": [%q]}]}`, number, line)
	}
	line := func(number int, text string) string {
		return fmt.Sprintf(`{"BlockType": "LINE", "Id": %q, "Page": %d, "Text": "%[1]s %[1]s"}, {"BlockType": "WORD", "Id": "w%[1]s", "Page": %[2]d, "Text": %[1]q}`, text, number)
	}
	piece := func(blocks ...string) string {
		return `{"DocumentMetadata": {"Pages": 2}, "JobStatus": "SUCCEEDED", "Blocks": [` + strings.Join(blocks, ",") + "]}\n"
	}
	first, second := piece(page(1, "a"), line(1, "a"), page(2, "b")), piece(line(2, "b"))
	readAll(t, Prediction, []reading{
		{name: "pieces", file: "d.json", content: first + second, want: "a a|b b"},
		{name: "a list of answers", file: "d.json", content: "[" + first + "," + second + "]", want: "a a|b b"},
		{name: "a path into the blocks", file: "d.json", fields: FieldNames{Prediction: "Blocks.1.Text"}, content: first + second, want: "a a|b b"},
		{name: "a lost line", file: "d.json", content: first, code: problem.Incomplete, want: "lacks"},
		{name: "a lost page", file: "d.json", content: piece(page(1, "a"), line(1, "a")), code: problem.Incomplete, want: "lacks"},
		{name: "a piece twice", file: "d.json", content: first + second + second, code: problem.DuplicateID},
		{name: "a failed job", file: "d.json", content: `{"JobStatus": "FAILED", "DetectDocumentTextModelVersion": "1.0"}`, code: problem.BadFormat, want: "succeeded"},
	})
}

func TestOtherServices(t *testing.T) {
	batch := func(id, body string) string {
		return `{"id": "batch_req", "custom_id": "` + id + `", "error": null, "response": ` + body + "}\n"
	}
	readAll(t, Prediction, []reading{
		{name: "Whisper", file: "a.json", content: `{"text": "ab", "segments": [{"start": 0, "end": 1, "text": "a"}, {"start": 1, "end": 2, "text": "b"}]}`, want: "ab [0-1 a] [1-2 b]"},
		{name: "segments that lack most of the text", file: "a.json", content: `{"text": "a b c", "segments": [{"text": "a", "speaker": "A"}]}`, want: "a b c"},
		{name: "WhisperX", file: "a.json", content: `{"segments": [{"text": " a", "speaker": "S0"}, {"text": "b"}], "word_segments": []}`, want: "a b [S0 a] [unknown b]"},
		{name: "no speech", file: "a.json", content: `{"segments": [ ], "language": "hi"}`, want: ""},
		{name: "a segment without text", file: "a.json", content: `{"segments": [{"text": "a"}, {"txt": "b"}]}`, code: problem.BadFormat, want: "has no text"},
		{name: "a line for each recording", file: "a.jsonl", content: `{"id": 1, "segments": [{"text": "a"}]} {"id": 2, "segments": []}`, want: "1=a [a]|2="},
		{name: "a field of predictions wins", file: "a.json", content: `{"segments": [{"text": "a"}], "hyp": "x"}`, want: "x"},
		{name: "faster-whisper's list", file: "a.json", want: "a b [0-1 a] [1-2 b]", content: `[{"id": 1, "seek": 0, "avg_logprob": -1, "start": 0, "end": 1, "text": " a"},
			{"id": 2, "seek": 0, "avg_logprob": -1, "start": 1, "end": 2, "text": " b"}]`},
		{name: "whisper.cpp", file: "a.json", want: "ab c [0-1 ab] [1-2 c]", content: `{"result": {"language": "hi"}, "transcription": [{"offsets": {"from": 0, "to": 500}, "text": " a"},
			{"offsets": {"from": 500, "to": 1000}, "text": "b"}, {"offsets": {"from": 1000, "to": 2000}, "text": " c"}]}`},
		{name: "Google's operation", file: "a.json", want: "a b [a] [b]", content: `{"done": true, "response": {"results": [
			{"alternatives": [{"transcript": "a"}, {"transcript": "no"}]}, {"alternatives": [{}]}, {"alternatives": [{"transcript": " b"}]}]}}`},
		{name: "Google's speaker tags", file: "a.json", want: "a b [1 0-1 a] [2 1-2 b]", content: `{"results": [
			{"alternatives": [{"transcript": "a b", "words": [{"word": "a", "speaker_tag": 0}, {"word": "b", "speaker_tag": 0}]}]},
			{"alternatives": [{"transcript": "", "words": [{"word": "a", "start_time": "0s", "end_time": "1s", "speaker_tag": 1}, {"word": "b", "start_time": "1s", "end_time": "2s", "speaker_tag": 2}]}]}]}`},
		{name: "Google's speaker labels", file: "a.json", want: "a [0 0-0.6 a]",
			content: `{"results": [{"alternatives": [{"transcript": "a", "words": [{"word": "a", "endOffset": "0.600s", "speakerLabel": "0"}]}]}]}`},
		{name: "Azure", file: "a.json", want: "A. B. [1 0-1 A.] [0 2-3 B.]", content: `{"combinedRecognizedPhrases": [{"display": "B."}, {"display": "A."}], "recognizedPhrases": [
			{"channel": 0, "offsetInTicks": 2e7, "durationInTicks": 1e7, "nBest": [{"lexical": "b", "display": "B."}, {"display": "no"}]},
			{"channel": 1, "offsetInTicks": 0, "durationInTicks": 1e7, "nBest": [{"display": "A."}]}]}`},
		{name: "OpenAI's batch", file: "a.jsonl", want: "u1=a|u3=c|u4=d", content: `{"custom_id": "u0", "error": {"code": "batch_expired"}, "response": null}` +
			batch("u1", `{"status_code": 200, "body": {"choices": [{"message": {"content": "a"}}, {"message": {"content": "no"}}]}}`) +
			batch("u2", `{"status_code": 429, "body": {"error": {"message": "no"}}}`) +
			batch("u3", `{"status_code": 200, "body": {"choices": [{"text": "c"}]}}`) +
			batch("u4", `{"status_code": 200, "body": {"error": null, "output": [{"content": [{"text": "no"}]}, {"content": [{"text": "d"}]}]}}`)},
		{name: "Rev", file: "a.txt", content: "token|speaker|ts|endTs|punctuation\na|1|0|1|,\nb|2|||\n", want: "a, b [1 0-1 a,] [2 b]"},
		{name: "an unknown service", file: "a.json", content: `{"meta": {"id": "x"}, "utterances": [{"alternatives": [{"said": "a b"}]}]}`,
			code: problem.BadFormat, want: `"utterances.*.alternatives.0.said", "meta.id"`},
		{name: "its path", file: "a.json", fields: FieldNames{Prediction: "utterances.*.said"}, content: `{"utterances": [{"said": "a"}, {"said": "b"}]}`, want: "a b"},
		{name: "a key twice on the path", file: "a.json", fields: FieldNames{Prediction: "r.said"}, content: `{"r": {"said": "a", "said": "b"}}`, code: problem.BadFormat, want: "twice"},
		{name: "a value past the limit", file: "a.jsonl", content: `{"hyp": "a", "audio": "` + strings.Repeat("x", maxRowBytes) + `"}`, code: problem.TooLarge, want: "16 MiB"},
	})
}

func TestFilesWithBothSides(t *testing.T) {
	sample := func(filter, answer string) string {
		return `{"doc_id": 0, "doc": {"id": "x"}, "target": "a", "resps": [["no"]], "filtered_resps": ` + answer + `, "filter": "` + filter + `"}` + "\n"
	}
	for _, r := range []reading{
		{name: "the harness", file: "s.jsonl", content: sample("none", `["x"]`), want: "0=a x"},
		{name: "two filters", file: "s.jsonl", content: sample("strict", `["x"]`) + sample("loose", `["y"]`), code: problem.BadFormat, want: `"loose", "strict"`},
		{name: "a chosen filter", file: "s.jsonl", fields: FieldNames{Others: []string{"filter"}}, content: sample("strict", `["x"]`) + sample("loose", `["y"]`), want: "0=a x|0=a y"},
		{name: "likelihoods", file: "s.jsonl", content: sample("none", `[["-1.5", "False"]]`), code: problem.BadFormat, want: "generate_until"},
		{name: "icefall", file: "recogs-dev.txt", content: "u1:\tref=['a', 'b']\nu1:\thyp=['x']\nu1:\ttimestamp_hyp=[0.1]\n", want: "u1=a b x"},
		{name: "icefall cut short", file: "recogs-dev.txt", content: "u1:\tref=['a']\n", code: problem.BadFormat, want: "line 1"},
	} {
		t.Run(r.name, func(t *testing.T) {
			r.role = Prediction
			references, predictions, err := ReadBoth(t.Context(), r.input())
			for i := 0; err == nil && i < references.Len; i++ {
				references.texts[i] += " " + predictions.First(i)
			}
			r.check(t, references, err)
		})
	}
}
