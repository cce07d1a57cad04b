package format

import (
	"cmp"
	"encoding/xml"
	"strings"
)

func isALTO(in *source) bool { return in.root() == "alto" }

// parseALTO reads the Library of Congress's format for OCR. Words are in the order
// of the file, unless it has a ReadingOrder. A word that is split at the end of a
// line stays as it is printed, with its hyphen.
func parseALTO(in *source) (*Records, error) {
	const holder = "the CONTENT of a String on a Page"
	s := in.newPages()
	var order []string
	var rank map[string]int
	var pieces []rankedText
	open := []int{unranked} // The rank of each open element.
	pageDepth, line := 0, 0
	gap, needsGlyphs := "", false
	err := in.walkXML(holder, func(x *xmlReader, token xml.Token) error {
		switch token := token.(type) {
		case xml.StartElement:
			own, listed := rank[attribute(token, "ID")]
			if !listed {
				own = open[len(open)-1]
			}
			content := attribute(token, "CONTENT")
			switch token.Name.Local {
			case "Description", "Styles", "Tags", "ALTERNATIVE", "Variant":
				return x.skip()
			case "ElementRef":
				if err := in.chargeMarks(attribute(token, "REF"), " \t\n"); err != nil {
					return err
				}
				order = append(order, strings.Fields(attribute(token, "REF"))...)
			case "Page":
				if pageDepth == 0 {
					pageDepth, line = len(open), x.line()
				}
				if rank == nil {
					rank = ranks(order)
				}
			case "TextLine":
				gap = "\n"
			case "String":
				gap, needsGlyphs = cmp.Or(gap, " "), IsBlank(content)
			case "Glyph":
				if !needsGlyphs {
					content = ""
				}
			case "HYP":
				gap = ""
			case "Shape", "Polygon": // These may stand between the glyphs of a word.
			default:
				gap = cmp.Or(gap, " ")
			}
			open = append(open, own)
			switch {
			case IsBlank(content):
			case pageDepth == 0:
				return in.strayText(x.line(), holder)
			case len(pieces) == MaxCharacters:
				return tooLongError(in.origin, line)
			default:
				pieces, gap = append(pieces, rankedText{own, gap + strings.TrimSpace(content)}), ""
			}
		case xml.EndElement:
			if open = open[:len(open)-1]; token.Name.Local == "String" {
				needsGlyphs = true
			}
			if len(open) == pageDepth {
				s.addAt(line, inRankOrder(pieces))
				pieces, pageDepth = pieces[:0], 0
				return in.charge(3 * valueCost)
			}
		}
		return nil
	})
	if err == nil && s.Len == 0 {
		err = in.notFormat("Page element")
	}
	return s, err
}
