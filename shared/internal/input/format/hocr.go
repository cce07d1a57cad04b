package format

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func isHOCR(in *source) bool { return mayBeXML(in) && strings.Contains(in.text, "ocr_page") }

// hocrElement is an open element, and what holds for the text inside it.
type hocrElement struct {
	name string
	// isPage is for the element itself. The next three hold for all that is inside it.
	isPage                 bool
	inPage, inWord, hidden bool
	// gap is what the element's edges stand for: a line break, a space or nothing.
	gap string
}

// parseHOCR makes a segment of each element of the class ocr_page, in the order of the file.
func parseHOCR(in *source) (*Records, error) {
	if err := in.checkEntities(); err != nil {
		return nil, err
	}
	s := in.newPages()
	tokens := html.NewTokenizer(ContextReader(in.ctx, strings.NewReader(in.text)))
	tokens.SetMaxBuf(maxRowBytes)
	open := []hocrElement{{}}
	var text textBuilder
	for line, pageLine := 1, 1; ; {
		kind := tokens.Next()
		line += bytes.Count(tokens.Raw(), []byte("\n"))
		token, top := tokens.Token(), open[len(open)-1]
		if err := in.charge(attributeCost * len(token.Attr)); err != nil {
			return nil, err
		}
		switch kind {
		case html.ErrorToken:
			switch {
			case errors.Is(tokens.Err(), html.ErrBufferExceeded):
				return nil, s.Errorf(problem.TooLarge, line, "%s; shorten it", errLongToken)
			case top.inPage:
				return nil, s.Errorf(problem.BadFormat, line, "the page has no end, so the file is cut short; write it again")
			case s.Len == 0:
				return nil, in.notFormat("element of the class ocr_page")
			}
			return s, in.ctx.Err()
		case html.TextToken:
			switch isBlank := IsBlank(token.Data); {
			case top.hidden, isBlank && (top.inWord || !top.inPage): // Inside a word, space only lays out its characters.
			case top.inPage:
				text.addWords(token.Data)
			case !isHOCR(in):
				return nil, in.notFormat("element of the class ocr_page")
			default:
				return nil, in.strayText(line, "the elements of the class ocr_page")
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			e := top.child(token)
			text.separate(e.gap)
			switch {
			case kind == html.SelfClosingTagToken || slices.Contains([]string{"br", "hr", "img", "meta", "link"}, e.name):
				if tokens.NextIsNotRawText(); e.isPage {
					s.addAt(line, "")
				}
			case len(open) > maxXMLDepth:
				return nil, s.Errorf(problem.BadFormat, line, "the HTML is nested more than 100 deep; close every element")
			default:
				if open = append(open, e); e.isPage {
					pageLine = line
				}
			}
		case html.EndTagToken:
			// As in a browser, an end tag also closes the elements that were left open inside it.
			at := len(open) - 1
			for at > 0 && open[at].name != token.Data {
				at--
			}
			for ; at > 0 && len(open) > at; open = open[:len(open)-1] {
				if e := open[len(open)-1]; e.isPage {
					s.addAt(pageLine, text.trimmed())
					text = textBuilder{}
				} else {
					text.separate(e.gap)
				}
			}
		}
		if s.Len > MaxSegments {
			return nil, tooManyRows(s.Name)
		}
	}
}

// addWords adds the text of HTML, in which any run of spaces and line breaks is one space.
func (b *textBuilder) addWords(text string) {
	for !b.isFull() {
		end := strings.IndexAny(text, " \t\r\n\f")
		if end < 0 {
			b.add(text)
			return
		}
		b.add(text[:end])
		b.separate(" ")
		text = strings.TrimLeft(text[end:], " \t\r\n\f")
	}
}

func (e hocrElement) child(tag html.Token) hocrElement {
	var class, id string
	for _, a := range tag.Attr {
		switch a.Key {
		case "class":
			class = a.Val
		case "id":
			id = a.Val
		}
	}
	const longestClass = 200
	classes := strings.Fields(class[:min(len(class), longestClass)])
	isPage := !e.inPage && slices.Contains(classes, "ocr_page")
	isCharacter := slices.Contains(classes, "ocrx_cinfo") || slices.Contains(classes, "ocr_cinfo") || slices.Contains(classes, "ocr_glyph")
	// Readings that the engine did not choose are in del, or in Tesseract's lists of choices.
	isRejected := tag.Data == "del" || strings.HasPrefix(id, "lstm_choices") || strings.HasPrefix(id, "timestep") || strings.HasPrefix(id, "symbol_")
	child := hocrElement{
		name: tag.Data, isPage: isPage, inPage: e.inPage || isPage,
		inWord: e.inWord || slices.Contains(classes, "ocrx_word"),
		hidden: e.hidden || isRejected || slices.Contains([]string{"script", "style", "title"}, tag.Data),
	}
	switch {
	case e.inWord || isCharacter:
	case child.inWord:
		child.gap = " "
	case strings.Contains(class, "ocr") || slices.Contains([]string{"br", "p", "div", "td", "th", "li", "h1", "h2", "h3", "h4", "h5", "h6"}, tag.Data):
		child.gap = "\n"
	}
	return child
}
