// Package format turns the bytes of one file into [Records]: the file's rows as
// references, predictions or sources. Package join pairs the rows of several files.
//
// Each format is one file of this package and one row of the table in this file.
// A parser either makes records itself, or makes a table of named fields, to which
// roles.go then gives roles.
package format

import (
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// format is one way to read a file.
type format struct {
	// name is the value of the format setting. Each extension is also such a value.
	name string
	// Of formats that share an extension, the first that recognises the content
	// reads it, or else the last.
	extensions []string
	// title is what messages call it.
	title string

	// A format has one of these two parsers.
	records func(*source) (*Records, error)
	table   func(*source) (*table, error)

	// recognises reports whether the content is plainly in this format. A file of
	// lines for which it is true is refused.
	recognises func(*source) bool
	// admits reports whether the content could be in this format at all. One value of the
	// setting can then name the JSON on standard input and leave ref.txt beside it alone.
	// If admits is nil, recognises stands in for it; if both are, any content could be.
	admits func(*source) bool

	// claims reports whether the content can be nothing else, so that a file whose name
	// gives no format is read in this one.
	claims func(*source) bool

	// syntax says how the file is charged before it is parsed. It is byLine if not set.
	syntax syntax
	// manyRows is set if a file usually holds many segments, and not one page or recording.
	manyRows bool
	// binary content is not decoded as text.
	binary bool
	// seeks is set if the parser reads only a part of the file, from [File.Reader].
	seeks bool
	// bothRoles is set if the records parser can find references and predictions in one file.
	bothRoles bool
}

func ext(extensions ...string) []string { return extensions }

var formats = []format{
	{name: "lines", extensions: ext("lines"), records: parseDeclaredLines},
	{name: "whole", records: parseWhole},
	{name: "kaldi", extensions: ext("kaldi"), records: parseKaldi, manyRows: true},
	{name: "trn", extensions: ext("trn"), title: "a NIST trn transcript", records: parseTRN, recognises: isTRN, admits: anything, manyRows: true},
	{name: "json", extensions: ext("json"), title: "JSON", table: parseJSON, recognises: isJSON, admits: mayBeJSON, claims: isServiceJSON, syntax: byValue},
	{name: "jsonl", extensions: ext("jsonl", "ndjson"), table: parseJSONLines, admits: mayBeJSON, manyRows: true, syntax: byValue},
	{name: "csv", extensions: ext("csv"), title: "a table with a header", table: parseCSV, recognises: isCSV, admits: mayBeCSV, manyRows: true, syntax: byCell},
	{name: "tsv", extensions: ext("tsv"), title: "a table with a header and tabs", table: parseTSV, recognises: isTSV, admits: mayBeTSV, manyRows: true, syntax: byCell},
	{name: "xlsx", extensions: ext("xlsx"), table: parseWorkbook, admits: isZip, binary: true, manyRows: true},
	{name: "parquet", extensions: ext("parquet"), table: parseParquet, admits: isParquet, binary: true, seeks: true, manyRows: true},
	{name: "vtt", extensions: ext("vtt"), title: "WebVTT subtitles, with timestamps", records: parseVTT, recognises: isVTT, syntax: byCue},
	{name: "srt", extensions: ext("srt"), title: "SRT subtitles, with timestamps", records: parseSubtitles, recognises: isSRT, syntax: byCue},
	{name: "ctm", extensions: ext("ctm"), title: "CTM, with timestamps", records: parseCTM, recognises: isCTM, admits: mayBeCTM, manyRows: true},
	{name: "stm", extensions: ext("stm"), title: "STM, with timestamps", records: parseSTM, recognises: isSTM, admits: mayBeSTM, manyRows: true},
	{name: "rttm", extensions: ext("rttm"), title: "RTTM, with speakers and times", records: parseRTTM, recognises: isRTTM, manyRows: true},
	{name: "fairseq", title: "a fairseq log", records: parseFairseq, recognises: isFairseq, bothRoles: true, manyRows: true},
	{name: "icefall", title: "icefall's transcripts", table: parseIcefall, recognises: isIcefall, claims: isIcefall, manyRows: true},
	{name: "nlp", extensions: ext("nlp"), title: "Rev's NLP format", records: parseNLP, recognises: isNLP, claims: isNLP, syntax: byBar},
	{name: "page", extensions: ext("xml"), title: "PAGE XML", records: parsePAGE, recognises: isPAGE, syntax: byTag},
	{name: "alto", extensions: ext("alto", "xml"), title: "ALTO XML", records: parseALTO, recognises: isALTO, syntax: byTag},
	{name: "hocr", extensions: ext("hocr", "html", "htm", "xhtml", "xml"), title: "hOCR", records: parseHOCR, recognises: isHOCR, syntax: byTag},
	{name: "html", extensions: ext("html", "htm", "xhtml"), records: parseHTML, admits: mayBeXML, syntax: byTag},
	{name: "markdown", extensions: ext("md", "markdown"), records: parseMarkdown},
	{name: "wmt", extensions: ext("xml"), title: "WMT's XML", records: parseWMT, recognises: isWMT, bothRoles: true, syntax: byTag},
	{name: "sgml", extensions: ext("sgm", "sgml", "xml"), title: "WMT's SGML", records: parseSGML, recognises: isSGML, manyRows: true, syntax: byTag},
	{name: "xml", extensions: ext("xml"), title: "XML", records: parseNEWS, recognises: isXML, admits: mayBeXML, syntax: byTag},
}

func anything(*source) bool { return true }

// Names lists the values of the format setting.
func Names() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// withExtension returns the formats that files with this extension may be in.
func withExtension(extension string) (found []*format) {
	for i := range formats {
		if slices.Contains(formats[i].extensions, extension) {
			found = append(found, &formats[i])
		}
	}
	return found
}

// named returns the formats that a value of the setting stands for.
func named(name string) []*format {
	if found := withExtension(name); found != nil {
		return found
	}
	if i := slices.Index(Names(), name); i >= 0 {
		return []*format{&formats[i]}
	}
	return nil
}

// Choice is the format setting, parsed. The zero value goes by the names of files.
type Choice struct {
	// fallback is for files whose extension names no format.
	fallback string
	// references and predictions overrule the extension.
	references, predictions string
}

// ParseChoice reads one format's name, or two with a comma between them.
func ParseChoice(setting string) (Choice, error) {
	names := strings.Split(strings.ToLower(setting), ",")
	for i := range names {
		if names[i] = strings.TrimSpace(names[i]); names[i] == "auto" {
			names[i] = ""
		}
		if len(names) > 2 || names[i] != "" && named(names[i]) == nil {
			return Choice{}, problem.Errorf(problem.BadSettings,
				"%s is not a value of %s; use one of %s, or two as in kaldi,lines for the references and the predictions",
				quoteSetting(setting), message.Format, strings.Join(Names(), ", "))
		}
	}
	if len(names) == 2 {
		return Choice{references: names[0], predictions: names[1]}, nil
	}
	return Choice{fallback: names[0]}, nil
}

func (c Choice) forRole(r Role) string {
	return [...]string{Reference: c.references, Prediction: c.predictions, Source: ""}[r]
}

// IsWhole reports whether the setting makes each file of a role one segment.
// Sources follow the references.
func (c Choice) IsWhole(r Role) bool {
	return c.fallback == "whole" || c.forRole(r) == "whole" || r == Source && c.references == "whole"
}

// Seeks reports whether a file is in a format that can be read from [File.Reader].
func (c Choice) Seeks(name string, r Role) bool {
	found, isFallback := c.candidates(name, r)
	return len(found) == 1 && found[0].seeks && !isFallback
}

// candidates returns the formats that a file may be in, and whether only the
// fallback says so. It returns none for a file of lines.
func (c Choice) candidates(name string, r Role) (found []*format, isFallback bool) {
	if chosen := c.forRole(r); chosen != "" {
		return named(chosen), false
	}
	base := strings.TrimSuffix(strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:]), ".gz")
	switch found := withExtension(strings.TrimPrefix(path.Ext(base), ".")); {
	case found != nil:
		return found, false
	case c.fallback != "":
		return named(c.fallback), true
	case c.IsWhole(r):
		return named("whole"), false
	case base == "text":
		return named("kaldi"), false
	}
	return nil, false
}
