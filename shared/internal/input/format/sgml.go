package format

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/problem"
)

var (
	setRoles = map[string]Role{"refset": Reference, "tstset": Prediction, "srcset": Source}
	// sgmlAttributes lists the attributes that are read.
	sgmlAttributes = append([]string{"id", "sysid", "refid", "testsuite"}, documentFields...)
)

func isSGML(in *source) bool {
	_, isSet := setRoles[in.root()]
	return isSet || in.root() == "mteval"
}

// sgmlTag is what stands between < and >.
type sgmlTag struct {
	name, attributes string
	isEnd, isEmpty   bool
}

// cutSGMLTag reads the tag with which a text starts. length is 0 if the < is bare.
func cutSGMLTag(text string) (tag sgmlTag, length int) {
	quoted := false
	for i := 1; i < len(text) && text[i] != '<' && length == 0; i++ {
		if text[i] == '"' && (quoted || text[i-1] == '=') {
			quoted = !quoted
		} else if text[i] == '>' && !quoted {
			length = i + 1
		}
	}
	if length == 0 {
		return tag, 0
	}
	inside, isEnd := strings.CutPrefix(text[1:length-1], "/")
	inside, isEmpty := strings.CutSuffix(inside, "/")
	if inside == "" || !isASCIILetter(rune(inside[0])) && inside[0] != '?' && inside[0] != '!' {
		return tag, 0
	}
	name, attributes := CutID(inside)
	return sgmlTag{strings.ToLower(name), attributes, isEnd, isEmpty}, length
}

func (t sgmlTag) isStructure() bool {
	_, isSet := setRoles[t.name]
	return isSet || t.name == "doc" || t.name == "seg"
}

// values reads the tag's attributes. Of two with one name, the first counts.
func (t sgmlTag) values() map[string]string {
	values := map[string]string{}
	for rest := t.attributes; ; {
		before, after, found := strings.Cut(rest, "=")
		if !found {
			return values
		}
		var value string
		if after = strings.TrimLeft(after, " \t\r\n"); strings.HasPrefix(after, `"`) || strings.HasPrefix(after, "'") {
			value, rest, _ = strings.Cut(after[1:], after[:1])
		} else {
			value, rest = CutID(after)
		}
		before = strings.TrimSpace(before)
		name := strings.ToLower(before[strings.LastIndexAny(before, " \t\r\n")+1:])
		if _, seen := values[name]; !seen && slices.Contains(sgmlAttributes, name) {
			values[name] = unescape(value)
		}
	}
}

// parseSGML reads the test sets of NIST's mteval and of WMT up to 2020. They are
// seldom well-formed XML: attributes repeat, and & and < stand bare in the text.
func parseSGML(in *source) (*Records, error) {
	if err := cmp.Or(in.checkEntities(), in.charge(attributeCost*strings.Count(in.text, "="))); err != nil {
		return nil, err
	}
	set := newTestSet(in)
	var doc map[string]string
	version, setName := textVersion{role: in.Role}, ""
	line, open := 1, 0
	rest := in.text
	advance := func(n int) { line, rest = line+strings.Count(rest[:n], "\n"), rest[n:] }
	for in.ctx.Err() == nil {
		if advance(len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))); rest == "" {
			break
		}
		if strings.HasPrefix(rest, "<!--") {
			end := strings.Index(rest, "-->")
			if end < 0 {
				return nil, in.origin.Errorf(problem.BadFormat, line, "the comment has no end; close it with -->")
			}
			advance(end + len("-->"))
			continue
		}
		tag, length := cutSGMLTag(rest)
		if rest[0] != '<' || length == 0 {
			return nil, in.strayText(line, "the seg elements")
		}
		switch advance(length); {
		case !tag.isStructure(), tag.name == "seg" && tag.isEnd:
		case tag.name == "seg":
			end := 0
			if !tag.isEmpty {
				end = segEnd(rest)
			}
			if end < 0 {
				return nil, in.origin.Errorf(problem.BadFormat, line, "the seg has no end, so the file may be cut short; close it with </seg>")
			}
			if doc["testsuite"] == "" {
				if err := set.add(line, doc, tag.values()["id"], version, unescape(rest[:end])); err != nil {
					return nil, err
				}
			}
			advance(end)
		case tag.isEnd:
			open--
		case tag.name == "doc":
			open, doc = open+1, tag.values()
			version.name = cmp.Or(doc["sysid"], setName)
		default:
			values := tag.values()
			open, setName, version.role = open+1, cmp.Or(values["refid"], values["sysid"]), setRoles[tag.name]
		}
	}
	if open > 0 {
		return nil, in.origin.Errorf(problem.BadFormat, line, "an element has no end, so the file may be cut short; write it again")
	}
	// People wrap any text in any kind of set, so a file with one kind serves every role.
	role := in.Role
	if len(set.versions) > 0 && !slices.ContainsFunc(set.versions, func(v textVersion) bool { return v.role != set.versions[0].role }) {
		role = set.versions[0].role
	}
	return set.records(role)
}

// segEnd returns the place of the </seg> that ends a segment, or -1. All that stands before it is text, comments too.
func segEnd(text string) int {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '<')
		if next < 0 {
			return -1
		}
		at += next
		if tag, _ := cutSGMLTag(text[at:]); tag.name == "seg" && tag.isEnd {
			return at
		} else if tag.isStructure() {
			return -1
		}
	}
}
