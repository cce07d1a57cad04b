package document

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// The limits on a page. The manual and the messages state them too.
const (
	maxBytes = 2 << 20
	maxMarks = 300_000
	// maxDepth is how deep a table's elements and Markdown's blocks may nest.
	maxDepth = 32
)

// HTML reads a page of HTML. Its error is a mistake in the input, and does not name the file.
func HTML(source string) (Page, error) {
	source, err := prepare(source)
	if err != nil {
		return Page{}, err
	}
	return readHTML(source), nil
}

// reader builds a page from tokens. It does not use html.Parse, which adds elements
// that TEDS would count, such as tbody, and takes quadratic time on some pages.
type reader struct {
	text   strings.Builder
	tables []*Table
	// open holds the table in hand, and the elements that are open in it.
	open  []*Node
	lists []list
}

func readHTML(source string) Page {
	var r reader
	// An element that is never closed would hide the rest of the page, so it hides nothing.
	lastEnd := map[string]int{}
	lower := strings.Map(lowerASCII, source)
	for _, tag := range []string{"title", "style", "script", "template", "svg"} {
		lastEnd[tag] = strings.LastIndex(lower, "</"+tag+">")
	}
	tokens := html.NewTokenizer(strings.NewReader(source))
	tokens.AllowCDATA(true)
	for hiddenBy, at := "", 0; ; {
		kind := tokens.Next()
		raw := source[at : at+len(tokens.Raw())]
		at += len(raw)
		token := tokens.Token()
		hides := kind == html.StartTagToken && hiddenBy == "" && lastEnd[token.Data] >= at
		if !hides {
			tokens.NextIsNotRawText()
		}
		switch {
		case kind == html.ErrorToken: // the end, perhaps inside what began like a tag
			r.write(raw)
			return r.page()
		case hides:
			hiddenBy = token.Data
		case hiddenBy != "":
			if kind == html.EndTagToken && token.Data == hiddenBy {
				hiddenBy = ""
			}
		case kind == html.TextToken:
			r.write(token.Data)
		case kind == html.CommentToken && !isComment(raw), kind == html.StartTagToken && isComparison(token, raw):
			r.write(raw)
		case kind == html.StartTagToken, kind == html.SelfClosingTagToken:
			if r.start(token); kind == html.SelfClosingTagToken || isVoid(token.Data) {
				r.close(token.Data)
			}
		case kind == html.EndTagToken:
			r.end(token.Data)
		}
	}
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// isComment tells a comment from text that the tokeniser takes for one, such as
// "</ 3 …" or a comment that is never closed.
func isComment(raw string) bool {
	if strings.HasPrefix(raw, "<!--") {
		return strings.HasSuffix(raw, "-->")
	}
	return strings.HasPrefix(raw, "<?xml") || strings.HasPrefix(raw, "<![") && strings.HasSuffix(raw, "]>")
}

// isComparison tells a tag from the words between two signs, as in "if a <b and c> d".
func isComparison(t html.Token, raw string) bool {
	return len(t.Attr) > 0 && !strings.Contains(raw, "=") && !slices.ContainsFunc(t.Attr, func(a html.Attribute) bool {
		return slices.Contains([]string{"border", "checked", "controls", "disabled", "hidden", "nowrap", "open", "reversed", "selected"}, a.Key)
	})
}

func (r *reader) page() (p Page) {
	var lines []string
	for line := range strings.Lines(r.text.String()) {
		if line = words(line); line != "" {
			lines = append(lines, line)
		}
	}
	p.Text = strings.Join(lines, "\n")
	for _, table := range r.tables {
		p.Tables = append(p.Tables, *table)
	}
	return p
}

func (r *reader) write(text string) {
	r.text.WriteString(text)
	if len(r.open) > 0 && text != "" {
		parent := r.open[len(r.open)-1]
		parent.Children = append(parent.Children, &Node{Text: text})
	}
}

func (r *reader) start(t html.Token) {
	r.text.WriteString(gapAt(t.Data))
	switch t.Data {
	case "think", "thinking", "reasoning", "unk": // not HTML: the guard must see a model's reasoning, and <unk> is a wrong word
		r.text.WriteString("<" + t.Data + ">")
	case "ol", "ul":
		r.lists = append(r.lists, listOf(t))
	case "li":
		if n := len(r.lists); n > 0 {
			r.text.WriteString(r.lists[n-1].label(t))
		}
	case "td", "th":
		r.close("td", "th")
	case "tr":
		r.close("td", "th")
		r.close("tr")
	case "thead", "tbody", "tfoot":
		r.close("td", "th")
		r.close("tr")
		r.close("thead", "tbody", "tfoot")
	}
	switch {
	case len(r.open) == 0 && t.Data == "table":
		table := &Table{Node: Node{Tag: t.Data}, Markdown: attribute(t, markdownMark) != ""}
		r.tables, r.open = append(r.tables, table), append(r.open, &table.Node)
	case len(r.open) > 0 && len(r.open) < maxDepth:
		n, parent := &Node{Tag: t.Data}, r.open[len(r.open)-1]
		if n.IsCell() {
			n.ColSpan, n.RowSpan = number(t, "colspan", 1), number(t, "rowspan", 1)
		}
		parent.Children, r.open = append(parent.Children, n), append(r.open, n)
	}
}

func (r *reader) end(tag string) {
	r.text.WriteString(gapAt(tag))
	switch {
	case tag == "think", tag == "thinking", tag == "reasoning":
		r.text.WriteString("</" + tag + ">")
	case (tag == "ol" || tag == "ul") && len(r.lists) > 0:
		r.lists = r.lists[:len(r.lists)-1]
	}
	r.close(tag)
}

// close closes the innermost element with one of the tags, and all that is open in
// it. It looks no further out than the innermost table.
func (r *reader) close(tags ...string) {
	for depth, n := range slices.Backward(r.open) {
		if slices.Contains(tags, n.Tag) {
			r.open = r.open[:depth]
			return
		}
		if n.Tag == "table" {
			return
		}
	}
}

// gapAt returns the white space that a reader sees at each end of an element.
func gapAt(tag string) string {
	switch tag {
	case "td", "th":
		return " "
	case "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt",
		"fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li",
		"main", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "textarea", "tr", "ul":
		return "\n"
	}
	return ""
}

// isVoid reports whether an element never has content.
func isVoid(tag string) bool {
	switch tag {
	case "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr":
		return true
	}
	return false
}

func attribute(t html.Token, key string) string {
	if i := slices.IndexFunc(t.Attr, func(a html.Attribute) bool { return a.Key == key }); i >= 0 {
		return strings.TrimSpace(t.Attr[i].Val)
	}
	return ""
}

func number(t html.Token, key string, otherwise int) int {
	if n, err := strconv.ParseInt(attribute(t, key), 10, 32); err == nil {
		return int(n)
	}
	return otherwise
}
