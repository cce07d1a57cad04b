package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// readsAs is an example of one file of predictions, against as many references "a" as it should have rows.
func readsAs(name, file, content string, want ...string) example {
	e := example{name: name, files: of("ref", strings.Repeat("a\n", len(want)), file, content)}
	for _, text := range want {
		e.want = append(e.want, "a="+text)
	}
	return e
}

func badReferences(name, file, content string, says ...string) example {
	return example{name: name, files: of(file, content, "sys", "x"), code: problem.BadFormat, says: says}
}

func TestSubtitles(t *testing.T) {
	const first, second = "00:00:01,000 --> 00:00:02,000\n", "00:00:03,000 --> 00:00:04,000\n"
	long := strings.TrimSpace(strings.Repeat("शब्द ", 9000))
	run(t, []example{
		readsAs("markup", "s.srt", "1\r\n"+first+"{\\an8}<i>x</i> <font color=\"red\">y</font>z\r\nR&D &amp; 1 < 2 <unk>\r\n", "x yz R&D & 1 < 2 <unk>"),
		readsAs("in the order of their times", "s.srt", "2\n"+second+"y\n\n1\n"+first+"x\n", "x y"),
		readsAs("a number as the text", "s.srt", "1\n"+first+"1947\n\n2\n"+second+"7\n", "1947 7"),
		readsAs("no numbers and no blank lines", "s.srt", first+"x\n"+second+"y", "x y"),
		readsAs("no blank lines", "s.srt", "1\n"+first+"x\n2\n"+second+"y", "x y"),
		readsAs("an empty cue and an arrow", "s.srt", "1\n"+first+"\n2\n"+second+"x --> y\n", "x --> y"),
		readsAs("a long line", "s.srt", "1\n"+first+long+"\n\n2\n"+second+"y", long+" y"),
		readsAs("silence", "s.vtt", "WEBVTT\n\n", ""),
		readsAs("WebVTT", "s.vtt", "WEBVTT - a title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:top\n\nNOTE\nnot this\n\nintro\n"+
			"00:01.000 --> 00:02.000 region:top align:start\n<v.loud A>x</v> <v B><00:01.500><c>y</c>\nNOTE well\nSTYLE <ruby>z<rt>not this</rt></ruby>\n", "x y NOTE well STYLE z"),
		badReferences("a broken time", "ref.srt", "1\n"+first+secret+"\n\n2\n00:00:03 -> 00:00:04\nb\n", "line 6", "times"),
		badReferences("cut after a number", "ref.srt", "1\n"+first+secret+"\n\n2\n", "cut short"),
		{name: "an empty file", files: of("ref.srt", "", "sys", "x"), code: problem.NoReferences},
		badReferences("lines", "ref.srt", secret+"\n", "not SRT"),
		badReferences("lines as WebVTT", "ref.vtt", secret+"\n", "WEBVTT"),
	})
}

func TestSTMAndCTM(t *testing.T) {
	const stm = "Call A s1 1 2 <o,f0> a\nCall A gap 2 3 IGNORE_TIME_SEGMENT_IN_SCORING\nCall A s2 5 6 b\nCall B s3 0 9 c\nCall A s1 7 8 { d / e }\n"
	const ctm = "call a 9 1 late\ncall a 0 1 early\ncall a 1.5 0.8 x 0.9\ncall a 1.6 0.8 ignored\ncall a 4 0.1 between\ncall b 1 1 z NA\n"
	want := of("a=early x", "b=between", "c=z", "d=late")
	run(t, []example{
		{name: "words by time", files: of("ref.stm", stm, "sys.ctm", ctm), want: want},
		{name: "one channel under two names", files: of("ref.stm", "r A s 0 1 a\n", "sys.ctm", "r 1 0 1 x\n"), want: of("a=x")},
		{name: "an extra recording", files: of("ref.stm", stm, "sys.ctm", ctm+"other 1 0 1 q\n"), want: want, warnings: of(problem.ExtraPredictions), says: of("line 7")},
		{name: "a missing channel", files: of("ref.stm", stm, "sys.ctm", "call a 0 1 x\n"), code: problem.SegmentMismatch, says: of("Call_B", "--missing empty")},
		{name: "STM against STM", files: of("ref.stm", stm, "sys.stm", "call B q 0 9 z\ncall A q 4 9 y\ncall A q 0 4 x\n"), want: of("a b d=x y", "c=z")},
		{name: "against one transcript", files: of("ref.stm", stm, "sys.kaldi", "call x\n"), want: of("c a b d=x")},
		{name: "CTM against CTM", files: of("ref.ctm", "r 1 2 1 b\nq 1 0 1 c\nr 1 0 1 a\n", "sys.ctm", "q 1 0 1 z\nr 1 0 1 x\n"), want: of("a b=x", "c=z")},
		{name: "by the setting", settings: settings.Settings{Format: "ctm"}, files: of("ref.txt", "a b\n", "-", "r 1 0 1 x\nr 1 1 1 y\n"), want: of("a b=x y")},
		badReferences("no times", "ref.stm", "r 1 s 0 1 a\nr 1 s "+secret+" b\n", "line 2"),
		badReferences("two words on a line", "ref.ctm", "r 1 0 1 a "+secret+"\n", "line 1"),
		badReferences("alternatives", "ref.ctm", "r 1 * * <ALT_BEGIN>\n", "alternative"),
	})
	c := load(t, example{settings: settings.Settings{By: of("speaker")}, files: of("ref.stm", stm, "sys.ctm", ctm)})
	if !cmp.Equal(c.Fields["speaker"], of("s1", "s2", "s3", "s1")) || !cmp.Equal(c.Segments[3].Lattice, [][]string{{"d", "e"}}) {
		t.Errorf("got %+v", c)
	}
}

func equiv(text string) string { return "<TextEquiv><Unicode>" + text + "</Unicode></TextEquiv>" }

func TestPages(t *testing.T) {
	page := func(inside string) string {
		return "<pc:PcGts xmlns:pc='p'><pc:Page>" + inside + "</pc:Page></pc:PcGts>"
	}
	region := func(id, inside string) string { return "<TextRegion id='" + id + "'>" + inside + "</TextRegion>" }
	ref := func(index, id string) string {
		return "<RegionRefIndexed index='" + index + "' regionRef='" + id + "'/>"
	}
	hocr := func(inside string) string {
		return "<!DOCTYPE html><html><head><title/></head><body><div class='ocr_page'>" + inside + "</div></body></html>"
	}
	run(t, []example{
		readsAs("PAGE in nested groups", "p.xml", page("<ReadingOrder><OrderedGroup>"+ref("10", "c")+"<OrderedGroupIndexed index='2'>"+ref("1", "t")+ref("0", "a")+
			"</OrderedGroupIndexed></OrderedGroup></ReadingOrder>"+region("left-out", equiv("5"))+region("c", equiv("4"))+
			"<TableRegion id='t'>"+region("t1", equiv("2"))+region("t2", equiv("3"))+"</TableRegion>"+region("a", equiv("1"))), "1 2 3 4 5"),
		readsAs("PAGE's levels", "p.xml", page(region("a", "<TextLine>"+equiv("no")+"</TextLine>"+equiv("own\r\ntext"))+
			region("b", "<TextLine><Word>"+equiv("two")+"</Word><Word>"+equiv("words")+"</Word></TextLine>"+equiv(" "))+
			region("c", "<TextEquiv index='2'><Unicode>no</Unicode></TextEquiv><TextEquiv index='1'><Unicode>best</Unicode></TextEquiv>")+
			region("d", region("e", equiv("once"))+equiv("once"))), "own text two words best once"),
		readsAs("ALTO", "p.xml", `<alto><Layout><Page><TextLine><String CONTENT="x&amp;"/><SP/><String CONTENT="y" SUBS_CONTENT="yz"/><HYP CONTENT="-"/></TextLine>`+
			`<TextLine><String CONTENT="z" SUBS_CONTENT="yz"/></TextLine></Page><Page/></Layout></alto>`, "x& y- z", ""),
		readsAs("ALTO's reading order", "p.xml", `<alto><ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder><Layout><Page>`+
			`<TextBlock ID="a"><String CONTENT="y"/></TextBlock><TextBlock ID="b"><String CONTENT="x"/></TextBlock></Page></Layout></alto>`, "x y"),
		readsAs("hOCR", "p.html", hocr("<p><span class='ocr_line'><span class='ocrx_word'><em>x</em>&#39;s</span><span class='ocrx_word'>\n <span class='ocrx_cinfo'>y</span>\n "+
			"<span class='ocrx_cinfo' id='lstm_choices_1'>no</span><span class='ocrx_cinfo'>z</span></span></span><span class='ocr_line'>a <ins>b</ins><del>no</del><br>c</span>"+
			"</div><div class='ocr_page'>d"), "x's yz a b c", "d"),
		badReferences("PAGE cut short", "ref.xml", "<PcGts><Page>"+region("a", equiv(secret)), "cut short"),
		badReferences("hOCR cut short", "ref.hocr", "<html><div class='ocr_page'>"+secret, "cut short"),
		{name: "an empty file", files: of("ref", "a", "sys.xml", "\n"), code: problem.BadFormat, says: of("is empty")},
		badReferences("text beside the page", "ref.hocr", "<html><div class='ocr_page'>a</div>\n<p>"+secret, "line 2", "outside"),
		readsAs("other HTML", "p.html", "<html><title>no</title><p>x <b>y</b></p></html>", "x y"),
		readsAs("Markdown", "p.md", "# **x** y\n", "x y"),
		badReferences("other HTML as hOCR", "ref.hocr", "<html><p>"+secret+"</p></html>", "ocr_page"),
		badReferences("under another name", "ref.txt", page(""), "PAGE", "to page"),
	})
}

func TestWMT(t *testing.T) {
	version := func(tag, attributes string, texts ...string) string {
		text := "<" + tag + " " + attributes + "><p>"
		for i, seg := range texts {
			text += fmt.Sprintf("<seg id=\"%d\">%s</seg>\n", i+1, seg)
		}
		return text + "</p></" + tag + ">"
	}
	one := `<doc id="one" domain="news">` + version("src", "", "s") + version("ref", `translator="A"`, "a") + version("ref", `translator="B"`, "a &amp; c") +
		version("hyp", `system="ours"`, "x") + version("hyp", `system="theirs"`, "q") + "</doc>"
	two := `<doc id="two" domain="chat">` + version("src", "", "t") + version("ref", `translator="A"`, "b") + version("hyp", `system="ours"`, "y") + "</doc>"
	suite := `<doc id="suite" testsuite="yes">` + version("src", "", "u") + version("hyp", `system="ours"`, "z") + "</doc>"
	dataset := func(docs string) string {
		return "<?xml version='1.0' encoding='utf8'?>\n<dataset><collection id='general'>" + docs + "</collection></dataset>"
	}
	refset := "<refset>" + version("doc", `docid="one" sysid="A"`, "a") + version("DOC", `docid=two sysid=A`, "b") + version("doc", `docid="one" sysid="B"`, "a & c") + "</refset>"
	tstset := "<tstset>" + version("doc", `sysid="ours" sysid="ref" docid="two"`, " y ") + version("doc", `sysid="ours" docid="one"`, "x") + "</tstset>"
	ours, want := settings.Settings{PredField: "ours"}, of("a|a & c=x", "b=y")
	run(t, []example{
		{name: "one file", settings: ours, files: of("all.xml", dataset(one+suite+two)), want: want},
		{name: "documents in another order", settings: ours, files: of("ref.xml", dataset(one+two), "sys.xml", dataset(two+suite+one)), want: want},
		{name: "one translator", settings: settings.Settings{RefField: "A"}, files: of("ref.xml", dataset(one+two), "sys", "x\ny\n"), want: joinedByID},
		{name: "SGML", files: of("ref.sgm", refset, "sys.sgm", tstset), want: want},
		{name: "XML against SGML", files: of("ref.xml", dataset(one+two), "sys.sgm", tstset), want: want},
		readsAs("bare marks in SGML", "sys.sgm", "<tstset>"+version("doc", "", "1 < 2 <b> R&D &lt;", "")+"</tstset>", "1 < 2 <b> R&D <", ""),

		{name: "several systems", files: of("all.xml", dataset(one)), code: problem.BadFormat, says: of(`"ours", "theirs"`, "--pred-field")},
		{name: "an unknown system", settings: settings.Settings{PredField: "our"}, files: of("all.xml", dataset(two)), code: problem.BadSettings},
		{name: "a system lacks a document", settings: settings.Settings{PredField: "theirs"}, files: of("all.xml", dataset(one+two)), code: problem.SegmentMismatch, says: of("two#1")},
		{name: "a document twice", files: of("all.xml", dataset(two+two)), code: problem.DuplicateID},
		badReferences("only sources", "ref.xml", dataset("<doc>"+version("src", "", secret)+"</doc>"), "no references"),
		badReferences("two languages", "ref.xml", dataset("<doc>"+version("ref", "lang='hi'", secret)+version("ref", "lang='ta'", "b")+"</doc>"), "--ref-field"),
		badReferences("SGML cut short", "ref.sgm", strings.TrimSuffix(refset, "</refset>"), "cut short"),
		badReferences("an open seg", "ref.sgm", `<refset><doc><seg id="1">`+secret+`<seg id="2">b</seg></doc></refset>`, "</seg>"),
	})
	c := load(t, example{settings: settings.Settings{By: of("domain")}, files: of("ref.xml", dataset(one+two), "sys", "x\ny\n")})
	if !cmp.Equal(c.Fields["domain"], of("news", "chat")) || !cmp.Equal(c.Sources, of("s", "t")) || c.Segments[1].Source != "t" {
		t.Errorf("got %+v", c)
	}
}

func TestFairseq(t *testing.T) {
	const log = "2020-01-01 | INFO | loading\nS-10\tt\nT-10\tb\nH-10\t-0.5\t▁y\nD-10\t-0.5\ty\nP-10\t-0.1\nH-10\t-0.7\t▁z\nD-10\t-0.7\tz\n" +
		"S-9\ts\nT-9\ta\nH-9\t-0.1\t\nGenerate test with beam=2\n"
	fairseq := settings.Settings{Format: "fairseq"}
	run(t, []example{
		{name: "alone", settings: fairseq, files: of("log.txt", log), want: of("a=", "b=y|z")},
		{name: "against lines", settings: fairseq, files: of("ref.txt", "c\nd\n", "log.txt", log), want: of("c=", "d=y|z")},
		{name: "not named", files: of("log.txt", log), code: problem.BadFormat, says: of("to fairseq")},
		{name: "two runs", settings: fairseq, files: of("log.txt", log+log), code: problem.DuplicateID, says: of("sentence 10")},
		{name: "cut short", settings: fairseq, files: of("log.txt", log+"S-11\tu\nT-11\tc\n"), code: problem.BadFormat, says: of("left out")},
		{name: "no references", settings: fairseq, files: of("log.txt", "H-0\t-1\tx\n"), code: problem.NoReferences, says: of("--ref")},
	})
}

func TestJSONLayouts(t *testing.T) {
	reads := func(name, content string) example {
		return example{name: name, files: of("ref.jsonl", refByID, "sys.json", content), want: joinedByID}
	}
	run(t, []example{
		reads("columns", `{"wer": {"0": 1, "1": 0}, "hyp": {"1": "y", "0": "x"}}`),
		reads("columns with ids as keys", `{"hyp": {"u2": "y", "u1": "x"}}`),
		reads("columns with ids of their own", `{"id": {"7": "u2", "3": "u1"}, "hyp": {"7": "y", "3": "x"}}`),
		reads("index", `{"u2": {"text": "y", "duration": 1}, "u1": {"text": "x"}}`),
		reads("split", `{"columns": ["n", "hyp"], "index": ["u2", "u1"], "data": [[1, "y"], [1, "x"]]}`),
		reads("split without an index", `{"columns": ["hyp"], "data": [["x"], ["y"]]}`),
		reads("table", `{"schema": {"fields": []}, "data": [{"index": 0, "hyp": "x"}, {"index": 1, "hyp": "y"}]}`),
		reads("lists", `{"wer": 0.5, "steps": [1], "ids": ["u2", "u1"], "preds": ["y", ["x"]]}`),
		{name: "lists of lists", files: of("sys.json", `{"references": [["a", "b"], ["c"]], "predictions": ["x", "y"]}`), want: of("a|b=x", "c=y")},
		{name: "paths", settings: settings.Settings{RefField: "translation.hi", PredField: "choices.1.text", IDField: "meta.a.b"}, want: of("a=x"),
			files: of("sys.json", `{"translation": {"en": "s", "hi": "a"}, "choices": [{}, {"text": "x"}], "meta": {"a.b": 1}}`)},
		{name: "paths in objects alone", settings: settings.Settings{RefField: "t.hi", PredField: "r.text"}, files: of("sys.json", `{"t": {"hi": "a"}, "r": {"text": "x"}}`), want: of("a=x")},

		{name: "lists of two lengths", files: of("sys.json", `{"refs": ["a", "b"], "preds": ["x"]}`), code: problem.SegmentMismatch, says: of(`"preds" has 1 item`)},
		{name: "a short row", files: of("sys.json", `{"columns": ["ref", "hyp"], "data": [["a", "x"], ["b"]]}`), code: problem.BadFormat, says: of("row 2")},
		{name: "a cell left out", files: of("sys.json", `{"ref": {"0": "a", "1": "b"}, "hyp": {"0": "x"}}`), code: problem.BadFormat, says: of("row 2")},
		{name: "an object", files: of("ref", "a\nb", "sys.jsonl", strings.Repeat(`{"translation": {"hi": "x"}}`, 2)), code: problem.BadFormat, says: of("translation.hi")},
		{name: "a wrong path", settings: settings.Settings{PredField: "r.txt"}, files: of("sys.jsonl", `{"ref": "a", "r": {"text": "x"}}`), code: problem.BadSettings},
	})
}

func TestColumnNumbers(t *testing.T) {
	numbers := settings.Settings{IDField: "1", PredField: "2", RefField: "4"}
	run(t, []example{
		{name: "one file", settings: numbers, files: of("sys.tsv", "1\tx\t2\ta\n2\ty\t4\tb\n"), want: joinedByID},
		{name: "a field's name as a text", settings: numbers, files: of("sys.csv", "u1,text,0.5,a b\nu2,y,0.5,b\n"), want: of("a b=text", "b=y")},
		{name: "beside a header", settings: settings.Settings{IDField: "3", PredField: "1"}, files: of("ref.jsonl", refByID, "sys.csv", "y,0.5,u2\nx,0.5,u1\n"), want: joinedByID},
		{name: "ids second", settings: settings.Settings{IDField: "2"}, files: of("ref.jsonl", refByID, "sys.tsv", "y\tu2\nx\tu1\n"), want: joinedByID},
		{name: "a workbook", settings: numbers, files: of("sys.xlsx", workbookOf(t, sheet{{"u1", "x", nil, "a"}, {"u2", "y", nil, "b"}})), want: joinedByID},
		{name: "pandas' numbers are names", settings: settings.Settings{RefField: "1", PredField: "2"}, files: of("sys.csv", "0,1,2\nu1,a,x\nu2,b,y\n"), want: joinedByID},
		{name: "an unknown header", settings: numbers, files: of("sys.csv", "clip,whisper,conf,gold\nu1,x,0.5,a\n"), code: problem.BadFormat, says: of("header")},
		{name: "past the last", settings: numbers, files: of("sys.tsv", "u1\tx\ta\n"), code: problem.BadSettings, says: of(`"4"`)},
	})
}
