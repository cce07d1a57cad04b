package format

import (
	"cmp"
	"encoding/xml"
	"math"
	"slices"
	"strconv"
)

// pageElement is an element of PAGE XML that bears on the text or on its order.
type pageElement struct {
	name string
	// id is the element's own, and target the region that it refers to.
	id, target string
	// place orders the children of one parent: it is an index, or a cell's row and column.
	place [2]int
	// text is the element's main reading: of those that are not blank, the one with the lowest index.
	text      string
	textIndex int
	children  []*pageElement
}

func isPAGE(in *source) bool { return in.root() == "pcgts" }

// parsePAGE reads the PRImA Research Lab's format for a page's layout and text.
func parsePAGE(in *source) (*Records, error) {
	const holder, elementCost = "the Unicode of a TextEquiv on a Page", 4 * valueCost
	s := in.newPages()
	var open []*pageElement // From the Page down.
	line := 0
	err := in.walkXML(holder, func(x *xmlReader, token xml.Token) error {
		switch token := token.(type) {
		case xml.StartElement:
			switch name := token.Name.Local; {
			case slices.Contains([]string{"Metadata", "Coords", "Baseline", "CornerPts"}, name):
				return x.skip()
			case len(open) == 0 && name == "Page":
				open, line = append(open, newPageElement(token)), x.line()
			case len(open) == 0:
			case name == "TextEquiv" || name == "Unicode":
				return open[len(open)-1].addReading(x, token)
			default:
				e, parent := newPageElement(token), open[len(open)-1]
				parent.children, open = append(parent.children, e), append(open, e)
				return in.charge(elementCost)
			}
		case xml.EndElement:
			if len(open) == 0 {
				break
			}
			e := open[len(open)-1]
			slices.SortStableFunc(e.children, func(a, b *pageElement) int { return slices.Compare(a.place[:], b.place[:]) })
			if open = open[:len(open)-1]; len(open) == 0 {
				s.addAt(line, e.pageText())
			}
		}
		return nil
	})
	if err == nil && s.Len == 0 {
		err = in.notFormat("Page element")
	}
	return s, err
}

// numberIn returns an attribute's number, or 0. Elements without one keep the order of the file.
func numberIn(element xml.StartElement, name string) int {
	if value := attribute(element, name); value != "" {
		n, _ := strconv.Atoi(value)
		return n
	}
	return 0
}

func newPageElement(tag xml.StartElement) *pageElement {
	e := &pageElement{name: tag.Name.Local, id: attribute(tag, "id"), target: attribute(tag, "regionRef"), place: [2]int{numberIn(tag, "index")}}
	if e.name == "TableCell" { // Transkribus may list them column by column.
		e.place = [2]int{numberIn(tag, "row"), numberIn(tag, "col")}
	}
	return e
}

// addReading reads a TextEquiv. Its PlainText counts only if it has no other text.
func (e *pageElement) addReading(x *xmlReader, tag xml.StartElement) error {
	var text textBuilder
	plain := ""
	for depth := len(x.open); len(x.open) >= depth; {
		token, err := x.next()
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == "PlainText" && err == nil && plain == "" {
				plain, err = x.text()
			}
		case xml.CharData:
			text.add(string(token))
		}
		if err != nil {
			return err
		}
	}
	reading := cmp.Or(text.trimmed(), plain)
	if index := numberIn(tag, "index"); !IsBlank(reading) && (e.text == "" || index < e.textIndex) {
		e.text, e.textIndex = reading, index
	}
	return nil
}

// lineParts gives what stands before each of the elements that make up a line. Any other element is read as a region.
var lineParts = map[string]string{
	"TextLine": "\n", "Word": " ", "Glyph": "", "Graphemes": "", "GraphemeGroup": "", "Grapheme": "",
}

// pageText gives the regions in the page's reading order, and then those that the order leaves out.
func (e *pageElement) pageText() string {
	var order []string
	for _, child := range e.children {
		if child.name == "ReadingOrder" {
			order = child.appendOrder(order)
		}
	}
	return inRankOrder(e.appendRegion(nil, ranks(order), unranked))
}

// appendRegion appends a region's text, and that of the regions inside it, such as a
// table's cells. A region that the reading order leaves out takes its parent's rank.
func (e *pageElement) appendRegion(texts []rankedText, rank map[string]int, inherited int) []rankedText {
	if own, listed := rank[e.id]; listed {
		inherited = own
	}
	at := len(texts)
	texts = append(texts, rankedText{rank: inherited})
	var lines textBuilder
	for _, child := range e.children {
		if _, isPart := lineParts[child.name]; isPart {
			child.writeLine(&lines)
		} else {
			texts = child.appendRegion(texts, rank, inherited)
		}
	}
	// Its own reading would repeat the text of any regions inside it.
	text, isLeaf := lines.trimmed(), len(texts) == at+1
	if isLeaf {
		text = cmp.Or(e.text, text)
	}
	if isLeaf && text == "" {
		return texts[:at]
	}
	texts[at].text = "\n" + text
	return texts
}

// writeLine writes the reading of a line or a word, or else the readings of its parts.
func (e *pageElement) writeLine(text *textBuilder) {
	gap, isPart := lineParts[e.name]
	if !isPart {
		gap = " "
	}
	if e.text != "" || len(e.children) > 0 {
		text.separate(gap)
	}
	if text.add(e.text); e.text != "" {
		return
	}
	for _, child := range e.children {
		child.writeLine(text)
	}
}

func (e *pageElement) appendOrder(order []string) []string {
	if e.target != "" {
		order = append(order, e.target)
	}
	for _, child := range e.children {
		order = child.appendOrder(order)
	}
	return order
}

// unranked is the rank of what a reading order leaves out.
const unranked = math.MaxInt

// rankedText is a piece of a page, with the space before it, and its place in the reading order.
type rankedText struct {
	rank int
	text string
}

// ranks gives each id the place where it first stands.
func ranks(order []string) map[string]int {
	rank := map[string]int{}
	for i, id := range slices.Backward(order) {
		rank[id] = i
	}
	delete(rank, "")
	return rank
}

func inRankOrder(pieces []rankedText) string {
	slices.SortStableFunc(pieces, func(a, b rankedText) int { return cmp.Compare(a.rank, b.rank) })
	var text textBuilder
	for _, piece := range pieces {
		text.add(piece.text)
	}
	return text.trimmed()
}
