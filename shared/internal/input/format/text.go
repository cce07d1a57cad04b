package format

import (
	"encoding/binary"
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	fastutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding/unicode"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// isUTF8 uses vector instructions, which on Indian scripts saves a seventh of a run of CER.
func isUTF8(s string) bool { return fastutf8.Valid(unsafe.Slice(unsafe.StringData(s), len(s))) }

// Decode returns a file's text: UTF-8, or the UTF-16 that a byte order mark announces.
// A NUL is valid UTF-8, but it is refused, since only binary files and UTF-16 hold one.
func Decode(name, content string) (string, error) {
	file := message.Origin{Name: name, Unit: "line"}
	text := strings.TrimPrefix(content, "\ufeff")
	if strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff") {
		var err error
		if text, err = decodeUTF16(file, content); err != nil {
			return "", err
		}
	}
	if strings.IndexByte(text, 0) < 0 && isUTF8(text) {
		return text, nil
	}
	for _, b := range binaryFiles {
		if strings.HasPrefix(content[min(b.offset, len(content)):], b.signature) {
			return "", problem.Errorf(problem.BadEncoding, "%s is not text, but %s; %s", name, b.what, b.cure)
		}
	}
	bad := 0
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			bad = i
			break
		}
	}
	cause := "the bytes are not UTF-8"
	if text[bad] == 0 {
		cause = "there is a NUL byte, as in a binary file or in UTF-16 without a byte order mark"
	}
	return "", file.Errorf(problem.BadEncoding, lineAt(text, bad), "%s; save the file as UTF-8 text", cause)
}

// decodeUTF16 refuses what the decoder would silently turn into U+FFFD.
func decodeUTF16(file message.Origin, content string) (string, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if content[0] == 0xfe {
		order = binary.BigEndian
	}
	unit := func(at int) rune {
		if at+2 > len(content) {
			return 0xdfff // Half a unit is as broken as half a pair.
		}
		return rune(order.Uint16([]byte(content[at : at+2])))
	}
	for at, line := 2, 1; at < len(content); at += 2 {
		switch r := unit(at); {
		case r == '\n':
			line++
		case utf16.IsSurrogate(r):
			if at += 2; at+2 > len(content) || utf16.DecodeRune(r, unit(at)) == utf8.RuneError {
				return "", file.Errorf(problem.BadEncoding, line,
					"the UTF-16 text is cut short or holds half of a surrogate pair; write the file again, as UTF-8")
			}
		}
	}
	return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(content)
}

const (
	unpackFirst = "unpack it, or pack it as .zip or .gz"
	exportFirst = "export the text as CSV, JSON Lines or plain lines"
)

// binaryFiles lists what people pass by mistake, for which saving as UTF-8 is no cure.
var binaryFiles = []struct {
	offset                int
	signature, what, cure string
}{
	{0, "\x1f\x8b", "compressed with gzip", "end its name in .gz"},
	{0, "PK\x03\x04", "a zip archive or an office document", "end its name in .zip, or in .xlsx if it is a workbook; from other documents, export the text"},
	{0, "PAR1", "a Parquet file", "end its name in .parquet"},
	{0, "\xd0\xcf\x11\xe0", "an old Excel or Word file, or one with a password", "save it as .xlsx without a password, or as CSV in UTF-8"},
	{257, "ustar", "a tar archive", unpackFirst},
	{0, "BZh", "compressed with bzip2", unpackFirst},
	{0, "\xfd7zXZ", "compressed with xz", unpackFirst},
	{0, "\x28\xb5\x2f\xfd", "compressed with Zstandard", unpackFirst},
	{0, "7z\xbc\xaf", "a 7-Zip archive", unpackFirst},
	{0, "Rar!", "a RAR archive", unpackFirst},
	{0, "%PDF", "a PDF document", exportFirst},
	{0, "ARROW1", "an Arrow file", "save it as Parquet or JSON Lines"},
	{0, "\xff\xff\xff\xff", "an Arrow stream", "save it as Parquet or JSON Lines"},
	{0, "\x93NUMPY", "a NumPy array", exportFirst},
	{0, "\x80\x04\x95", "a Python pickle", exportFirst},
	{0, "\x80\x05\x95", "a Python pickle", exportFirst},
	{0, "SQLite format", "an SQLite database", exportFirst},
	{0, "RIFF", "audio or a picture", "pass the text that the system made of it"},
	{0, "fLaC", "audio", "pass the text that the system made of it"},
	{0, "\x89PNG", "a picture", "pass the text that the system made of it"},
	{0, "\xff\xd8\xff", "a picture", "pass the text that the system made of it"},
}

// lineAt is the number of the line that holds text[offset].
func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// unescape resolves entities such as &amp;. Unlike a browser it needs the
// semicolon, so that "R&copy" stays as it is.
func unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "&")
		if plain.WriteString(before); !found {
			return plain.String()
		}
		entity := text[len(before) : len(before)+1+len(entityName(after))]
		plain.WriteString(html.UnescapeString(entity))
		text = text[len(before)+len(entity):]
	}
}

// entityName returns the "amp;" or "#38;" with which the text after an ampersand starts, or "".
func entityName(text string) string {
	const longest = 34
	end := strings.IndexByte(text[:min(len(text), longest)], ';')
	if end <= 0 || !isIdentifier(strings.TrimPrefix(text[:end], "#")) {
		return ""
	}
	return text[:end+1]
}

const halfPair = "the text holds half of a surrogate pair, which is no character; write the whole character, in UTF-8"

// checkEntities refuses markup that spells out a surrogate, which parsers turn into U+FFFD.
func (in *source) checkEntities() error {
	for rest := in.text; ; {
		var found bool
		if _, rest, found = strings.Cut(rest, "&#"); !found {
			return nil
		}
		digits, base := strings.TrimSuffix(entityName(rest), ";"), 10
		if hex, ok := strings.CutPrefix(strings.ToLower(digits), "x"); ok {
			digits, base = hex, 16
		}
		if n, _ := strconv.ParseInt(digits, base, 32); utf16.IsSurrogate(rune(n)) {
			return in.origin.Errorf(problem.BadEncoding, lineAt(in.text, len(in.text)-len(rest)), halfPair)
		}
	}
}

// textBuilder gathers one text. It stops growing once the text is surely over the limit,
// for which [source.accept] then refuses it.
type textBuilder struct {
	text strings.Builder
	// gap is written before the next text, unless that is the first.
	gap string
}

func (b *textBuilder) isFull() bool { return b.text.Len() > utf8.UTFMax*MaxCharacters }

func (b *textBuilder) add(text string) {
	if text == "" || b.isFull() {
		return
	}
	if b.text.Len() > 0 {
		b.text.WriteString(b.gap)
	}
	b.gap = ""
	b.text.WriteString(text)
}

// separate puts a space or a line break before the next text. A line break wins over a space.
func (b *textBuilder) separate(gap string) {
	if gap != "" && b.gap != "\n" {
		b.gap = gap
	}
}

// addLine adds a text as a line of its own.
func (b *textBuilder) addLine(text string) {
	b.separate("\n")
	b.add(text)
}

func (b *textBuilder) String() string { return b.text.String() }

// trimmed returns the text without the space at its ends. A text that was cut stays too long.
func (b *textBuilder) trimmed() string {
	if b.isFull() {
		return b.String()
	}
	return strings.TrimSpace(b.String())
}

// IsBlank reports whether a text is empty or all white space.
func IsBlank(s string) bool { return strings.TrimSpace(s) == "" }

// blankTail counts the blank texts at the end.
func blankTail(texts []string) int {
	n := 0
	for n < len(texts) && IsBlank(texts[len(texts)-1-n]) {
		n++
	}
	return n
}
