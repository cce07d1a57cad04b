package format

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// attributeCost is what an attribute counts as, in bytes.
const attributeCost = 12

var (
	errTooDeep   = errors.New("the XML is nested more than 100 deep")
	errLongToken = errors.New("a tag or a text is over the limit of 16 MiB")
	errUnclosed  = errors.New("an element is not closed")
)

// xmlReader is a strict decoder with limits on depth and on the size of a token.
type xmlReader struct {
	in      *source
	decoder *xml.Decoder
	open    []xml.Name
	// The decoder has read document[:at], and the token that it is reading began at tokenStart.
	document       string
	at, tokenStart int
}

func (in *source) newXMLReader(document string) *xmlReader {
	x := &xmlReader{in: in, document: document}
	x.decoder = xml.NewDecoder(x)
	// The bytes are UTF-8 by now, whatever the declaration says.
	x.decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return x
}

// ReadByte implements [io.ByteReader], which is all that the decoder uses.
func (x *xmlReader) ReadByte() (byte, error) {
	switch {
	case x.at == len(x.document):
		return 0, io.EOF
	case x.at-x.tokenStart > maxRowBytes:
		return 0, errLongToken
	}
	x.at++
	return x.document[x.at-1], nil
}

// Read implements [io.Reader].
func (x *xmlReader) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

// next returns the next token, or [io.EOF] at the end of a whole document.
func (x *xmlReader) next() (xml.Token, error) {
	x.tokenStart = x.at
	token, err := x.decoder.RawToken()
	switch token := token.(type) {
	case xml.StartElement:
		if x.open = append(x.open, token.Name); len(x.open) > maxXMLDepth {
			return nil, errTooDeep
		}
		if err = x.in.ctx.Err(); err == nil {
			err = x.in.charge(attributeCost * len(token.Attr))
		}
	case xml.EndElement:
		if len(x.open) == 0 || x.open[len(x.open)-1] != token.Name {
			return nil, errUnclosed
		}
		x.open = x.open[:len(x.open)-1]
	case nil:
		if errors.Is(err, io.EOF) && len(x.open) > 0 {
			err = errUnclosed
		}
	}
	return token, err
}

func (x *xmlReader) line() int {
	line, _ := x.decoder.InputPos()
	return line
}

// text reads to the end of the element that has just started, and returns all the text inside it.
func (x *xmlReader) text() (string, error) {
	var text textBuilder
	for depth := len(x.open); len(x.open) >= depth; {
		token, err := x.next()
		if err != nil {
			return "", err
		}
		if data, ok := token.(xml.CharData); ok {
			text.add(string(data))
		}
	}
	if text.isFull() {
		return "", tooLongError(x.in.origin, x.line())
	}
	return text.String(), nil
}

// skip drops the element that has just started. The manual names each element that is dropped.
func (x *xmlReader) skip() error {
	for depth := len(x.open); len(x.open) >= depth; {
		if _, err := x.next(); err != nil {
			return err
		}
	}
	return nil
}

// walk calls visit with each token that visit does not read itself.
func (x *xmlReader) walk(visit func(xml.Token) error) error {
	for {
		token, err := x.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(token)
		}
		if err != nil {
			return err
		}
	}
}

// walkXML calls visit with the start and the end of each element. Text must be read or
// skipped by visit, or the file is refused, so no parser can lose any by oversight.
// holder names the element in which the format keeps its text.
func (in *source) walkXML(holder string, visit func(*xmlReader, xml.Token) error) error {
	if err := in.checkEntities(); err != nil {
		return err
	}
	x := in.newXMLReader(in.text)
	err := x.walk(func(token xml.Token) error {
		if data, ok := token.(xml.CharData); !ok {
			return visit(x, token)
		} else if text := string(data); !IsBlank(text) {
			return in.strayText(x.line()-strings.Count(strings.TrimLeft(text, " \t\n"), "\n"), holder)
		}
		return nil
	})
	if err == nil || problem.As(err) != nil {
		return err
	}
	// The decoder's own words would quote the input.
	switch {
	case errors.Is(err, errLongToken):
		return in.origin.Errorf(problem.TooLarge, x.line(), "%s; shorten it", errLongToken)
	case errors.Is(err, errTooDeep):
		return in.origin.Errorf(problem.BadFormat, x.line(), "%s; remove the elements that hold no text to score", errTooDeep)
	}
	return in.origin.Errorf(problem.BadFormat, x.line(),
		"this is not well-formed XML, or the file is cut short; close every element, and write & as &amp; and < as &lt;")
}

// strayText is the error for text that stands where a format has no place for it.
func (in *source) strayText(line int, holder string) error {
	return in.origin.Errorf(problem.BadFormat, line, "there is text outside %s, which would not be scored; move it there, or delete it", holder)
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// root returns the name of the first element in lower case, or "" if the text does not start as markup.
func (in *source) root() string {
	rest := in.start
	for strings.HasPrefix(rest, "<?") || strings.HasPrefix(rest, "<!") {
		end := ">"
		if strings.HasPrefix(rest, "<!--") {
			end = "-->"
		}
		_, rest, _ = strings.Cut(rest, end)
		rest = strings.TrimSpace(rest)
	}
	const longestName = 100
	end := strings.IndexAny(rest[:min(len(rest), longestName)], " \t\r\n/>")
	if end < 0 || rest[0] != '<' {
		return ""
	}
	return strings.ToLower(rest[strings.LastIndexAny(rest[:end], "<:")+1 : end])
}

func mayBeXML(in *source) bool { return strings.HasPrefix(in.start, "<") }

func isXML(in *source) bool {
	return strings.HasPrefix(in.start, "<?xml") || strings.HasPrefix(in.root(), "transliteration")
}

// notFormat is the error for a file in which a parser found nothing of its format.
func (in *source) notFormat(lacks string) error {
	return problem.Errorf(problem.BadFormat, "%s has no %s, so it is not %s; name its format with %s", in.Name, lacks, in.format.title, message.Format)
}
