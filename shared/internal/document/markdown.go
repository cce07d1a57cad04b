package document

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown reads a page of CommonMark with GitHub's tables and struck-out text, and
// any HTML in it. Its error is a mistake in the input, and does not name the file.
func Markdown(source string) (Page, error) {
	source, err := prepare(source)
	if err != nil {
		return Page{}, err
	}
	var page strings.Builder
	if err := converter().Convert([]byte(source[len(frontMatter().FindString(source[:min(len(source), 4096)])):]), &page); err != nil {
		return Page{}, err
	}
	return readHTML(withoutStrayBold(page.String())), nil
}

// withoutStrayBold removes the pairs of ** that CommonMark does not accept, as in "**Name:**Ram".
func withoutStrayBold(page string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(page, "**")
		if kept.WriteString(before); !found {
			return kept.String()
		}
		if bold, after, closed := strings.Cut(rest, "**"); closed && bold != "" && bold[0] != ' ' && !strings.ContainsAny(bold, "*\n") {
			kept.WriteString(bold)
			page = after
		} else {
			kept.WriteString("**")
			page = rest
		}
	}
}

var (
	// frontMatter is the block of settings that some tools write above a page.
	frontMatter = pattern(`^\s*---\r?\n(?:[a-z_]+:.*\n)+---\r?(?:\n|$)`)
	linkTarget  = pattern(`^\s*\[[^^\]][^\]]*\]:\s*<?(?:\w+://|mailto:|www\.|[#/]|[\w./-]+\.[a-z]{2,4}\b)`)
)

// pattern compiles on first use, which keeps it out of the command's start-up.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// converter is goldmark with each of its parsers held to a bound. Without those, it
// takes quadratic time on a page that repeats an opening mark.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := parser.DefaultBlockParsers()
	for i, p := range blocks {
		blocks[i].Value = shallow{p.Value.(parser.BlockParser)}
	}
	inlines := append(parser.DefaultInlineParsers(), util.Prioritized(extension.NewStrikethroughParser(), 500))
	for i, p := range inlines {
		inlines[i].Value = counted{p.Value.(parser.InlineParser), parser.NewContextKey()}
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(util.Prioritized(linkTargets{}, 100), util.Prioritized(barTables{}, 200)))),
		goldmark.WithRendererOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(bareTags{}, 1))))
})

// shallow opens a block only within maxDepth others. Deeper marks stay as text.
type shallow struct{ parser.BlockParser }

// numberKey is the attribute that holds an item's number as it was written. Markdown
// would count on from the first, and so correct the numbers that a system misread.
const numberKey = "number"

func (p shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	list, inList := parent.(*ast.List)
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// A paragraph has no trigger, and a list needs its items.
	if depth > maxDepth && p.Trigger() != nil && !inList {
		return nil, parser.NoChildren
	}
	line, _ := reader.PeekLine()
	node, state := p.BlockParser.Open(parent, reader, context)
	if node != nil && inList && list.IsOrdered() {
		node.SetAttributeString(numberKey, line[:bytes.IndexByte(line, list.Marker)+1])
	}
	return node, state
}

// A paragraph's marks of one kind are read until there have been maxRead of them, or
// maxUnclosed that opened nothing, for each of which the parser may search to the end.
// Later ones stay as text.
const (
	maxRead     = 500
	maxUnclosed = 32
)

// counted holds an inline parser to those bounds.
type counted struct {
	parser.InlineParser
	key parser.ContextKey
}

func (p counted) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	t := context.ComputeIfAbsent(p.key, func() any { return new(tries) }).(*tries)
	if t.read == maxRead || t.unclosed == maxUnclosed {
		return nil
	}
	node := p.InlineParser.Parse(parent, block, context)
	if t.read++; node == nil || node.Kind() == ast.KindText {
		t.unclosed++
	}
	return node
}

type tries struct{ read, unclosed int }

func (p counted) CloseBlock(parent ast.Node, block text.Reader, context parser.Context) {
	context.Set(p.key, nil)
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, context)
	}
}

// linkTargets removes a paragraph of lines such as "[1]: https://example.org". CommonMark
// also takes any one word for an address, which would lose a footnote such as "[1]: ibid".
type linkTargets struct{}

func (linkTargets) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	lines := paragraph.Lines()
	for i := range lines.Len() {
		if line := lines.At(i); i == maxUnclosed || !linkTarget().Match(line.Value(reader.Source())[:min(line.Stop-line.Start, 200)]) {
			return
		}
	}
	parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, context)
}

// markdownMark is the attribute of a table that was written with bars.
const markdownMark = "data-tula-markdown"

// bareTags writes HTML with nothing that a reader does not see, such as a link's address.
type bareTags struct{}

func (bareTags) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for kind, tags := range map[ast.NodeKind][2]string{
		ast.KindLink:             {"<a>", "</a>"},
		ast.KindImage:            {"<img>", ""},
		ast.KindList:             {"<ul>", "</ul>"},
		ast.KindListItem:         {"<li>", "</li>"},
		tables.KindStrikethrough: {"<del>", "</del>"},
		tables.KindTable:         {"<table " + markdownMark + "=yes>", "</table>"},
		tables.KindTableRow:      {"<tr>", "</tr>"},
		tables.KindTableCell:     {"<td>", "</td>"},
	} {
		r.Register(kind, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			tag := tags[1]
			if entering {
				tag = tags[0]
				if number, ok := n.AttributeString(numberKey); ok {
					tag += string(number.([]byte)) + " "
				}
			}
			if _, err := w.WriteString(tag); err != nil || kind == ast.KindImage {
				return ast.WalkSkipChildren, err
			}
			return ast.WalkContinue, nil
		})
	}
}
