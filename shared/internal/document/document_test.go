package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func checkTexts(t *testing.T, read func(string) (Page, error), want map[string]string) {
	t.Helper()
	for source, text := range want {
		if page, err := read(source); err != nil || page.Text != text {
			t.Errorf("%q: got %q, %v; want %q", source, page.Text, err, text)
		}
	}
}

func TestMarkdownLosesOnlyItsMarks(t *testing.T) {
	checkTexts(t, Markdown, map[string]string{
		"# किताब\n\n**एक** _दो_ ~~तीन~~ `चार`":                                              "किताब\nएक दो तीन चार",
		"Title\n===\n\n> quoted\n\n---\nend":                                                "Title\nquoted\nend",
		"[a link](http://x.org 'tip') ![a picture](p.png) <b>b":                             "a link b",
		"see [this][1] <http://x.org>\n\n[1]: http://y.org":                                 "see this http://x.org",
		"a[1]\n\n[1]: ibid\n\n[^2]: note.txt":                                               "a[1]\n[1]: ibid\n[^2]: note.txt",
		"- one\n  * two\n\n5. five\n9. nine\n\n1) first\n1) next":                           "one\ntwo\n5. five\n9. nine\n1) first\n1) next",
		"before\n| a | b |\n|---|:-:|\n| c \\| d | e | extra |":                             "before\na b\nc | d e extra",
		"```markdown\n# Title\n*text*\n```\n":                                               "Title\ntext",
		"<think>hm</think>\n```html\n<p>text</p>\n```":                                      "<think>hm</think>\ntext",
		"Here:\n```md\n*a*\n```go\n*b*\n```\n```\n*c*":                                      "Here:\na\n*b*\nc",
		"---\nprimary_language: hi\nis_table: False\n---\n**नाम:**राम **a: **b 2 ** 3 ** 4": "नाम:राम a: b 2 ** 3 ** 4",
		"---\nName: Ram\n\n---\nif a <b and c> d <details open>e":                           "Name: Ram\nif a <b and c> d\ne",
		"```\n*code*\n```\n*text*":                                                          "*code*\ntext",
		"a < b &amp; c <unk> <|end|> \\*d\\* २. ३":                                          "a < b & c <unk> <|end|> *d* २. ३",
		"one<br>two <page_number>3</page_number>":                                           "one\ntwo <page_number>3</page_number>",
		"![x](data:image/png;base64," + strings.Repeat("QUJD", 1<<20) + ") text":            "text",
	})
}

func TestHTMLGivesWhatAReaderSees(t *testing.T) {
	checkTexts(t, HTML, map[string]string{
		"<!DOCTYPE html><head><TITLE>t</TITLE><style>p{}</style><script>a<b</script></head><h1>कि<b>ता</b>ब</h1><p>a  b<p>c": "किताब\na b\nc",
		"a<img alt=x><svg><title>t</title><text>s</text></svg><!-- c -->b&nbsp;c":                                            "ab\u00a0c",
		"<ol start=3><li>a<ul><li>b</ul><li value=7>c</ol><ol type=a><li>d</ol><ol type=I start=14><li>e":                    "3. a\nb\n7. c\na. d\nXIV. e",
		"<table><caption>t<tr><th>a<th>b<tr><td>c<td>d</table>e":                                                             "t\na b\nc d\ne",
		"<unknown>a</unknown> <noscript><p>b</noscript> <textarea><i>c</textarea><![CDATA[d]]>":                              "a\nb\nc\nd",
		// What is never closed hides nothing.
		"a <style>b <p>c": "a b\nc",
		"a <!-- b <p>c":   "a <!-- b <p>c",
		"a <b and c":      "a <b and c",
		"a </ 3 b > c":    "a </ 3 b > c",
	})
}

// outline writes an element as its tag and its children in brackets.
func outline(n *Node) string {
	if n.Tag == "" {
		return n.Text
	}
	s := n.Tag
	if n.ColSpan > 1 || n.RowSpan > 1 {
		s += fmt.Sprintf("%dx%d", n.ColSpan, n.RowSpan)
	}
	s += "("
	for _, child := range n.Children {
		s += outline(child)
	}
	return s + ")"
}

func TestTables(t *testing.T) {
	for source, want := range map[string]string{
		"<table><tr><td colspan=2>a<b>b</b><br>c</td></tr></table>":   "table(tr(td2x1(ab(b)br()c)))",
		"<table><thead><tr><th>a<tbody><tr><td><i>b<td rowspan=x>c":   "table(thead(tr(th(a)))tbody(tr(td(i(b))td(c))))",
		"<table><td><table><td>a</tr></table></table><table></table>": "table(td(table(td(a))))table()",
		"| | |\n|-|-|\n|a|b|":             "markdown table(tr(td(a)td(b)))",
		"| a | *b* |\n|-|-|\n| c |\n|||d": "markdown table(tr(td(a)td(em(b)))tr(td(c)td())tr(td()td()td(d)))",
	} {
		page, err := Markdown(source)
		got := ""
		for _, table := range page.Tables {
			if table.Markdown {
				got += "markdown "
			}
			got += outline(&table.Node)
		}
		if err != nil || got != want {
			t.Errorf("%q: got %s, %v", source, got, err)
		}
	}
}

func TestRows(t *testing.T) {
	page, _ := HTML("<table><td>a<td>b<tbody><tr><th>c<br>d<tr></tr><td><p>e</p>f")
	var got []string
	for _, row := range page.Tables[0].Rows() {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.Plain())
		}
		got = append(got, strings.Join(cells, ","))
	}
	if strings.Join(got, ";") != "a,b;c d;;e f" {
		t.Errorf("got %q", got)
	}
}

func TestLimits(t *testing.T) {
	for _, source := range []string{strings.Repeat("a ", maxBytes), strings.Repeat("<td>", maxMarks)} {
		for _, read := range []func(string) (Page, error){HTML, Markdown} {
			if _, err := read(source); problem.As(err) == nil || problem.As(err).Code != problem.TooLarge {
				t.Errorf("%.20q: got %v", source, err)
			}
		}
	}
}

// repeated holds pieces that make parsers of Markdown or HTML slow when a page repeats them.
var repeated = []string{
	"[", "]", "[a](", "[a](<b", "![[]()", "[ (](", "[a](b \"", "[a]: /b\n", "[a]: /b\n\n", "[a][", "*a ", "a* ", "*a_ ", "**a*", "_a ", "~~a ", "`a``", "<", "a <!--", "a <?", "a <![CDATA[",
	"a <b c=\"", "<a ", "> ", ">", "- ", "1. ", "-\n", "- a\n\n", "* a\n  ", "|", "|a|\n|-|\n", "a|b\n-|-\n", "a\n", "a\n\n", "a\n=\n", "#", "&", "&#", "\\", "<b>", "<table>", "<ol><li>", "<div>\n", "</b>", "<svg>", "```\n", "**a", " ", "\t",
}

func TestMarksPastTheBoundsStayAsText(t *testing.T) {
	for source, want := range map[string]string{
		strings.Repeat(">", maxDepth+2) + "a":     ">>a",
		strings.Repeat("*a* ", maxRead/2+1):       strings.Repeat("a ", maxRead/2) + "*a*",
		strings.Repeat("*a*\n\n", maxRead+1):      strings.Repeat("a\n", maxRead) + "a",
		strings.Repeat("< ", maxUnclosed) + "<b>": strings.Repeat("< ", maxUnclosed) + "<b>",
	} {
		if page, err := Markdown(source); err != nil || page.Text != want {
			t.Errorf("%.20q: got …%q, %v", source, page.Text[max(0, len(page.Text)-20):], err)
		}
	}
	// One wide header above many short rows would otherwise make a million empty cells.
	page, err := Markdown(strings.Repeat("|a", 1000) + "\n|-|\n" + strings.Repeat("b\n", 1000))
	if err != nil || len(page.Tables[0].Rows()[1]) != 1 {
		t.Errorf("short rows were filled: %v", err)
	}
}

// BenchmarkRepeatedMarks shows linear time: the bytes per second are the same at both sizes.
func BenchmarkRepeatedMarks(b *testing.B) {
	for _, piece := range repeated {
		for _, size := range []int{32 << 10, 256 << 10} {
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				source := strings.Repeat(piece, size/len(piece))
				b.SetBytes(int64(size))
				for b.Loop() {
					_, _ = Markdown(source)
				}
			})
		}
	}
}

func FuzzReaders(f *testing.F) {
	for _, piece := range repeated {
		f.Add(strings.Repeat(piece, 40))
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, read := range []func(string) (Page, error){HTML, Markdown} {
			// Nothing that comes before a paragraph can hide it.
			page, err := read(source + "\n\nमार्कर\n")
			if err != nil || !strings.Contains(page.Text, "मार्कर") {
				t.Errorf("got %q, %v", page.Text, err)
			}
			for _, table := range page.Tables {
				table.Rows()
			}
		}
	})
}
