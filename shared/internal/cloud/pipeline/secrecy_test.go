package pipeline

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Every string of the references starts with zq, and every word that a team makes up with zo.
var (
	secretMark = regexp.MustCompile(`(?i)zq[a-z0-9]*`)
	ownMark    = regexp.MustCompile(`(?i)zo[a-z]{2}[0-9]`)
)

var spoils = flag.Int("spoils", 8, "how often the test of secrecy damages each benchmark")

const secretRows = 24

// rows repeats a pattern for each row. In it, {n} is the row's number, {text} and {id} are
// its reference and its id, and {s} is its time in seconds. The last sep is left out.
func rows(pattern, sep string) string {
	all := make([]string, secretRows)
	for i := range all {
		all[i] = fill(pattern, i)
	}
	return strings.Join(all, sep)
}

func fill(pattern string, i int) string {
	a, b := 'a'+i, 'z'-i
	return strings.NewReplacer(
		"{n}", fmt.Sprint(i+1), "{s}", fmt.Sprintf("%02d", 2*i), "{id}", fmt.Sprintf("zqid%c", a), "{who}", fmt.Sprintf("zqwho%d", i%11),
		"{text}", fmt.Sprintf("zq%c%c%c zq%c%c%c zqword%c zq%c%cend", a, a, b, b, a, b, a, b, b),
	).Replace(pattern)
}

func lines(pattern string) string { return rows(pattern, "\n") + "\n" }

// pages is a zip with a file for each row.
func pages(name, pattern string) string {
	var all []string
	for i := range secretRows {
		all = append(all, fill(name, i), fill(pattern, i))
	}
	return zipped(all...)
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a buffer cannot fail
	_ = w.Close()
	return out.String()
}

func workbook() string {
	book := excelize.NewFile()
	_ = book.SetSheetName("Sheet1", "zqsheet") // a new workbook cannot fail
	for i, line := range strings.Split("id,reference,zqcolumn\n"+rows("{id},{text},zqvalue{n}", "\n"), "\n") {
		_ = book.SetSheetRow("zqsheet", fmt.Sprint("A", i+1), new(strings.Split(line, ",")))
	}
	out, _ := book.WriteToBuffer()
	return out.String()
}

func parquetFile() string {
	type row struct {
		ID        string `parquet:"id"`
		Reference string `parquet:"reference"`
		Other     string `parquet:"zqcolumn"`
	}
	var all []row
	for i := range secretRows {
		all = append(all, row{fill("{id}", i), fill("{text}", i), fill("zqvalue{n}", i)})
	}
	var out bytes.Buffer
	_ = parquet.Write(&out, all) // a buffer cannot fail
	return out.String()
}

const jsonRow = `{"id": "{id}", "reference": "{text}", "speaker": "{who}", "zqfield": "zqvalue{n}"}`

// secretBenchmarks holds references in each format, as the files of a folder. The key
// "task" gives the task if it is not speech, and "settings" adds to benchmark.json.
var secretBenchmarks = map[string]map[string]string{
	"lines":      {"ref.txt": lines("{text}"), "ref2.txt": lines("{text} zqother")},
	"kaldi":      {"ref.txt": lines("{id} {text}"), "utt2spk": lines("{id} {who}")},
	"trn":        {"ref.trn": lines("{text} { zqone / zqtwo } <zqnoise> ({id})")},
	"jsonl":      {"ref.jsonl": lines(jsonRow)},
	"gzip":       {"ref.jsonl.gz": gzipped(lines(jsonRow))},
	"text keys":  {"ref.jsonl": lines(`{"key": "{text}", "text": "{text}"}`)},
	"odd fields": {"ref.jsonl": lines(`{"zqname": "{id}", "zqsaid": "{text}", "zqnested": {"zqdeep": "{text}"}}`)},
	"json":       {"ref.json": "[" + rows(jsonRow, ",") + "]"},
	"json by id": {"ref.json": "{" + rows(`"{id}": "{text}"`, ",") + "}"},
	"csv":        {"ref.csv": "id,reference,zqcolumn\n" + lines("{id},{text},zqvalue{n}")},
	"bare tsv":   {"ref.tsv": lines("{id}\t{text}")},
	"srt":        {"ref.srt": lines("{n}\n00:00:{s},000 --> 00:00:{s},900\n{text}\n")},
	"vtt":        {"ref.vtt": "WEBVTT zqtitle\n\nNOTE zqnote\n\n" + lines("{id}\n00:{s}.000 --> 00:{s}.900\n<v {who}>{text}\n")},
	"stm":        {"ref.stm": ";; zqcomment\n" + lines("zqrec zqch {who} {s}.0 {s}.9 <zqlabel> {text}")},
	"ctm":        {"ref.ctm": lines("{id} zqch {s}.0 0.5 zqword{n}")},
	"rttm":       {"ref.rttm": lines("SPEAKER zqrec 1 {s}.0 0.9 <NA> <NA> {who} <NA> <NA>"), "spans.uem": "zqrec 1 0 50\n"},
	"seglst":     {"ref.json": "[" + rows(`{"session_id": "zqrec", "speaker": "{who}", "start_time": {n}, "end_time": {n}.9, "words": "{text}"}`, ",") + "]"},
	"keywords":   {"ref.jsonl": lines(`{"id": "{id}", "reference": "{text}", "keywords": ["zqworda"]}`), "settings": `, "metrics": ["bwer", "uwer"]`},
	"side files": {
		"ref.txt": lines("{text}"), "words.tsv": "zqaaz\tzqsame\n", "names.txt": "zqworda\n", "test.docs": lines("zqdomain\t{who}"),
		"settings": `, "metrics": ["wer", "bwer"], "equivalents": "words.tsv", "keywords": "names.txt"`,
	},
	"workbook":     {"ref.xlsx": workbook()},
	"parquet":      {"ref.parquet": parquetFile()},
	"lattice":      {"ref.jsonl": lines(`{"id": "{id}", "reference": "{text}", "lattice": [["{text}", "zqother"]]}`), "settings": `, "metrics": ["oiwer"]`},
	"fields":       {"ref.jsonl": lines(`{"id": "{id}", "reference": "{text}", "set": "test", "kind": "zqkind{n}"}`), "fields.tsv": "id\tdocument\tzqmore\n" + lines("{id}\t{who}\tzqvalue"), "settings": `, "by": ["set"], "where": ["set=test"]`},
	"no field":     {"ref.jsonl": lines(jsonRow), "settings": `, "by": ["domain"]`},
	"whisper":      {"ref.zip": pages("{id}.json", `{"text": "{text}", "language": "zqlang", "segments": [{"start": 0, "end": 1, "speaker": "{who}", "text": "{text}"}]}`)},
	"rev":          {"ref.zip": pages("{id}.nlp", "token|speaker|ts|endTs|punctuation|case|tags\nzqword{n}|{who}|||.|LC|['zqtag']\n")},
	"news":         {"task": task.Transliteration, "ref.xml": `<TransliterationCorpus CorpusID="zqset">` + "\n" + lines(`<Name ID="{n}"><SourceName>{id}</SourceName><TargetName ID="1">zqword{n}</TargetName></Name>`) + "</TransliterationCorpus>\n"},
	"by language":  {"task": task.Translation, "ref.jsonl": lines(`{"id": "{id}", "reference": "{text}", "set": "news"}`), "settings": `, "parts": "set"`},
	"zip of parts": {"task": task.OCR, "ref.zip": zipped("news/ref.txt", lines("{text}"), "talks/ref.zip", pages("{id}.txt", "{text}\n"))},
	"html":         {"task": task.OCR, "ref.zip": pages("{id}.html", `<html><title>zqtitle</title><p>{text}</p><table><tr><td colspan="zqspan">zqcell</td></tr></table></html>`), "settings": `, "recipe": "document"`},
	"fairseq":      {"task": task.Translation, "ref.txt": lines("S-{n}\tzqsource{n}\nT-{n}\t{text}\nH-{n}\t-1\t{text}\nD-{n}\t-1\t{text}"), "settings": `, "format": "fairseq,lines"`},
	"icefall":      {"ref.txt": lines("{id}:\tref=['zqword{n}']\n{id}:\thyp=['zqother']")},
	"transcribe":   {"ref.zip": pages("{id}.json", `{"jobName": "zqjob", "results": {"transcripts": [{"transcript": "{text}"}], "items": []}}`)},
	"textract":     {"task": task.OCR, "ref.zip": pages("{id}.json", `{"DocumentMetadata": {"Pages": 1}, "Blocks": [{"BlockType": "PAGE", "Id": "zqpage"}, {"BlockType": "LINE", "Id": "zqline", "Text": "{text}"}]}`)},
	"ulca":         {"task": task.OCR, "data.json": "[" + rows(`{"imageFilename": "zqword{n}.png", "groundTruth": "{text}"}`, ",") + "]"},
	"pages":        {"task": task.OCR, "ref.zip": pages("{id}.gt.txt", "{text}\n")},
	"alto":         {"task": task.OCR, "ref.zip": pages("{id}.xml", `<alto><Layout><Page ID="zqpage"><zqodd/><TextLine><String CONTENT="{text}"/></TextLine></Page></Layout></alto>`)},
	"page":         {"task": task.OCR, "ref.zip": pages("{id}.xml", `<PcGts><Page imageFilename="zqimage"><TextRegion id="zqregion"><TextLine id="zqline"><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>`)},
	"hocr":         {"task": task.OCR, "ref.zip": pages("{id}.hocr", `<html><body><div class="ocr_page" id="zqpage"><span class="ocr_line">{text}</span></div></body></html>`)},
	"tables":       {"task": task.OCR, "ref.zip": pages("{id}.md", "# {text}\n\n| zqhead | zqother |\n| - | - |\n| zqcell | {who} |\n"), "settings": `, "recipe": "document"`},
	"words":        {"task": task.Transliteration, "ref.jsonl": lines(`{"source": "{id}", "reference": "zqword{n}"}`)},
	"sgml":         {"task": task.Translation, "ref.sgm": `<refset setid="zqset"><doc docid="zqdoc" sysid="zqsys">` + "\n" + lines(`<seg id="{n}">{text}</seg>`) + "</doc></refset>\n"},
	"wmt":          {"task": task.Translation, "ref.xml": `<dataset id="zqset"><doc id="zqdoc"><src lang="hi"><p>` + lines(`<seg id="{n}">zqsource{n}</seg>`) + `</p></src><ref lang="en" translator="zqA"><p>` + lines(`<seg id="{n}">{text}</seg>`) + "</p></ref></doc></dataset>"},
	"neural":       {"task": task.Translation, "ref.jsonl": lines(`{"key": "{text}", "text": "{text}"}`), "src.txt": lines("zqsource{n}"), "settings": `, "metrics": ["chrf", "bertscore"]`},
	"parts":        {"task": task.Translation, "news/ref.jsonl": lines(jsonRow), "talks/ref.jsonl": lines(jsonRow) + fill(jsonRow, 0) + "\n", "settings": `, "metrics": ["chrf", "bertscore"]`},
}

// brokenPredictions returns files that get as many different messages as can be thought of.
// Some hold the ids, which teams are often given.
func brokenPredictions() map[string]string {
	own := func(pattern string) string { return strings.ReplaceAll(pattern, "{own}", "zoaa{n} zobb{n} zocc{n}") }
	half, _, _ := strings.Cut(lines(own("{id} {own}")), "zqidm")
	byID := own(`{"id": "{id}", "prediction": "{own}"}`)
	return map[string]string{
		"plain.txt":      lines(own("{own}")),
		"empty.txt":      "zoaa1\n" + strings.Repeat("\n", secretRows-2) + "zoaa2\n",
		"overlong.txt":   lines(own(strings.Repeat("{own} ", 12))),
		"script.txt":     lines("यह पंक्ति {n} है"),
		"preamble.txt":   lines(own("zodd1 zodd2 zodd3 zodd4: {own}")),
		"tokens.txt":     lines(own("<think>zoee1</think> {own}@@ <|endoftext|>")),
		"short.txt":      own("{own}\n"),
		"half.txt":       half,
		"by-id.jsonl":    lines(byID),
		"blank.jsonl":    lines(`{"id": "{id}", "prediction": ""}`),
		"no-ids.jsonl":   lines(`{"prediction": ""}`),
		"other.jsonl":    lines(own(`{"id": "zoid{n}", "prediction": "{own}"}`)),
		"twice.jsonl":    lines(byID) + lines(byID),
		"fields.csv":     "zofa1,zofb1\n" + lines(own("zoid{n},{own}")),
		"cues.srt":       own("1\n00:00:01,000 --> 00:00:02,000\n{own}\n"),
		"words.ctm":      lines("zorc1 1 {s}.1 0.2 zoaa{n}"),
		"timed.ctm":      lines("zqrec 1 9{s}.1 0.2 zoaa{n}"),
		"turns.rttm":     lines("SPEAKER zorc1 1 {s}.0 0.9 <NA> <NA> zosp1 <NA> <NA>"),
		"same.rttm":      lines("SPEAKER zqrec 1 {s}.0 0.9 <NA> <NA> zosp1 <NA> <NA>"),
		"turns.json":     own(`[{"session_id": "zorc1", "speaker": "zosp1", "words": "{own}"}]`),
		"same.json":      own(`[{"session_id": "zqrec", "speaker": "zosp1", "start_time": 1, "end_time": 2, "words": "{own}"}]`),
		"pages.zip":      pages("zopg{n}.txt", own("{own}\n")),
		"same-pages.zip": pages("{id}.txt", "यह पंक्ति\n"),
		"parts.zip":      zipped("news.txt", strings.Repeat("\n", secretRows-1)+"zoaa1\n", "talks.txt", "zoaa1\n", "zopt1.txt", "zoaa1\n"),
	}
}

// spoil damages a text as references get damaged: by a line that is repeated, cut, or not UTF-8.
func spoil(rng *rand.Rand, text string) string {
	all := strings.SplitAfter(text, "\n")
	i := rng.IntN(max(len(all)-1, 1))
	at := rng.IntN(max(len(all[i]), 1))
	all[i] = []string{all[i] + all[i], all[i][:at] + "\n", all[i][at:], all[i][:at] + "\xff" + all[i][at:], all[i][:at] + "\" <zqtag> \t" + all[i][at:]}[rng.IntN(5)]
	return strings.Join(all, "")
}

func isPublic(key string) bool {
	return slices.ContainsFunc([]string{bucket.Results, bucket.Leaderboards, bucket.Rules}, func(top string) bool { return strings.HasPrefix(key, top) })
}

// wantNoLeak searches all that a team may read. A result may quote its own upload, and
// nothing else may quote anything. It returns how many of the maintainers' results quote a secret.
func (r *rig) wantNoLeak(uploads map[string]string) (quoted int) {
	r.t.Helper()
	for _, key := range r.keys {
		text := fmt.Sprint(string(r.objects[key].body), r.objects[key].Metadata)
		if strings.HasPrefix(key, bucket.Scores) && secretMark.MatchString(text) {
			quoted++
		}
		if !isPublic(key) {
			continue
		}
		own := uploads[strings.TrimSuffix(strings.TrimPrefix(key, r.b.Folder(bucket.Results)+"red/"), ".json")]
		for _, at := range secretMark.FindAllStringIndex(text, -1) {
			if !strings.Contains(own, text[at[0]:at[1]]) {
				r.t.Fatalf("%s shows the references: %q", key, text[max(at[0]-120, 0):min(at[1]+60, len(text))])
			}
		}
		if word := ownMark.FindString(text); word != "" && own == "" {
			r.t.Fatalf("%s quotes %q from a team's file", key, word)
		}
	}
	return quoted
}

func TestATeamCannotReadTheReferences(t *testing.T) {
	uploads := brokenPredictions()
	for name, files := range secretBenchmarks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, task.ASR)
			if files["task"] != "" {
				r.b.Task = files["task"]
			}
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == "task" || name == "settings" })
			for _, name := range names {
				r.refer(name, files[name])
			}
			for _, name := range slices.Sorted(maps.Keys(uploads)) {
				r.upload("red/"+name, uploads[name])
			}
			quoted, scored := 0, 0
			for _, missing := range []string{"refuse", "empty"} {
				r.refer("benchmark.json", `{"language": "en", "max_submissions": "unlimited", "missing": "`+missing+`"`+files["settings"]+"}")
				r.settle()
				quoted += r.wantNoLeak(uploads)
				for name := range uploads {
					scored += r.result("red/" + name).Segments
				}
			}
			// A mistake in the references is the same for most uploads.
			for name := range uploads {
				if !slices.Contains([]string{"empty.txt", "other.jsonl", "pages.zip", "turns.rttm", "parts.zip"}, name) {
					r.remove("red/" + name)
				}
			}
			rng := rand.New(rand.NewPCG(uint64(len(name)), 0))
			for i := range *spoils {
				name := names[i%len(names)]
				r.refer(name, spoil(rng, files[name]))
				r.settle()
				quoted += r.wantNoLeak(uploads)
				r.refer(name, files[name])
			}
			if t.Logf("%d results quote a secret to the maintainers, and %d segments were scored", quoted, scored); quoted+scored == 0 {
				t.Error("so this case tests nothing")
			}
		})
	}
}

func TestTheMaintainersReadEverythingAfterAJobsMerge(t *testing.T) {
	r := newRig(t, task.Translation)
	r.refer("benchmark.json", `{"language": "en", "metrics": ["bertscore"]}`)
	r.refer("news/ref.jsonl", lines(`{"key": "{id}", "text": "{text}"}`))
	r.refer("talks/ref.jsonl", lines(jsonRow)+`{"id": "zqtwice", "reference": "a"}`+"\n"+`{"id": "zqtwice", "reference": "b"}`+"\n")
	r.upload("red/a.zip", zipped("news.txt", strings.Repeat("\n", secretRows-1)+"zoaa1\n", "talks.jsonl", `{"id": "zoid1", "prediction": "zoaa1"}`))
	if r.settle(); r.embedded == 0 {
		t.Fatal("no job ran")
	}
	r.wantNoLeak(map[string]string{"a.zip": "zoid1"})
	for _, key := range []string{r.submission("red/a.zip").ScoresKey(), r.submission("red/a.zip").ReportKey()} {
		wantWords(t, string(r.objects[key].body), "zqtwice", "zqida")
	}
}
