package format

import (
	"cmp"
	"encoding/xml"
	"slices"
)

func isWMT(in *source) bool { return in.root() == "dataset" }

// parseWMT reads the XML of WMT's test sets from 2021 on. Each doc holds a src, and
// any number of ref and hyp elements, each with its numbered seg elements.
func parseWMT(in *source) (*Records, error) {
	set := newTestSet(in)
	var collection string
	var doc map[string]string
	var version *textVersion
	err := in.walkXML("a seg in a src, a ref or a hyp", func(x *xmlReader, token xml.Token) error {
		if end, ok := token.(xml.EndElement); ok && slices.Contains([]string{"src", "ref", "hyp", "doc"}, end.Name.Local) {
			version = nil
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			return nil
		}
		language := cmp.Or(attribute(start, "lang"), attribute(start, "language"))
		switch start.Name.Local {
		case "collection":
			collection = attribute(start, "id")
		case "doc":
			if attribute(start, "testsuite") != "" {
				return x.skip()
			}
			doc = map[string]string{"docid": attribute(start, "id"), "collection": collection}
			for _, name := range documentFields {
				doc[name] = cmp.Or(doc[name], attribute(start, name))
			}
		case "src":
			version = &textVersion{role: Source}
		case "ref":
			version = &textVersion{Reference, attribute(start, "translator"), language}
		case "hyp":
			version = &textVersion{Prediction, attribute(start, "system"), ""}
		case "supplemental":
			return x.skip()
		case "seg":
			if version == nil {
				return nil // Its text is then refused.
			}
			line := x.line()
			text, err := x.text()
			if err != nil {
				return err
			}
			return set.add(line, doc, attribute(start, "id"), *version, text)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return set.records(in.Role)
}
