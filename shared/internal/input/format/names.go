package format

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The names that give a field its role, as keys, in the order in which they win.
var (
	idKeys = []string{
		"id", "ids", "uttid", "utteranceid", "uniqueidentifier", "key", "audiofilepath", "audiofilename", "imagefilename",
		"filename", "file", "path",
	}
	referenceKeys = []string{
		"references", "reference", "ref", "refs", latticeKey, "groundtruth", "target", "targettext", "tgt", "nativeword",
		"transcript", "transcription", "sentence", "text",
	}
	predictionKeys = []string{
		"predictions", "prediction", "predtext", "predictedtext", "pred", "preds", "hypothesis", "hypotheses", "hyp", "hyps",
		"mtgt", "output", "translation",
	}
	sourceKeys = []string{"sourcetext", "englishword", "src", "inputtext", "input", "source", "srcs", "sources"}

	// plainTextKeys name text of any kind, so they are a prediction only when
	// nothing else can be.
	plainTextKeys = []string{"text", "transcript", "transcription", "sentence", "target", "targettext", "tgt", "nativeword"}

	// metadataKeys name fields that hold strings and are never a prediction.
	metadataKeys = []string{
		"lang", "language", "locale", "sourcelang", "targetlang", "sourcelanguage", "targetlanguage", "srclang", "tgtlang",
		"script", "clientid", "gender", "age", "accent", "dialect", "state", "district", "domain",
		"split", "dataset", "docid", "audio", "wav", "image", "url", "date",
		"timestamp", "score", "confidence", "taskname", "pnc", "note", "notes", "remarks", "comment", "comments",
	}
)

// The names of the fields of a turn.
var (
	recordingKeys = []string{
		"sessionid", "session", "recordingid", "recording", "recid", "meetingid", "meeting", "callid", "call", "conversationid", "conversation", "fileid",
	}
	speakerKeys = []string{"speaker", "speakerid", "speakerlabel", "spk", "spkid"}
	startKeys   = []string{"starttime", "start", "begintime", "begin", "offset"}
	endKeys     = []string{"endtime", "end"}
	// audioKeys name ids that may be a recording's.
	audioKeys = []string{"audiofilepath", "audiofilename", "filename", "file", "path", "audio"}
	turnKeys  = slices.Concat(recordingKeys, speakerKeys, startKeys, endKeys, []string{"duration", "channel"})
)

const (
	latticeKey  = "lattice"
	wordsKey    = "words"
	keywordsKey = "keywords"
)

func isMetadata(key string) bool {
	return slices.Contains(metadataKeys, key) || slices.Contains(turnKeys, key) || key == keywordsKey
}

// fieldKey drops what does not matter in a field's name: case, spaces,
// underscores, hyphens and dots.
func fieldKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// unnumbered returns "ref" for "ref2", and any other key as it is. Numbered texts
// and sentences are left alone: they are pairs of inputs, not alternatives.
func unnumbered(key string) string {
	stem := strings.TrimRightFunc(key, isDigit)
	if stem == "text" || stem == "sentence" {
		return key
	}
	return stem
}

func isTextField(key string) bool {
	key = unnumbered(key)
	return slices.Contains(referenceKeys, key) || slices.Contains(predictionKeys, key)
}

func isKnownField(key string) bool {
	return isTextField(key) || slices.Contains(idKeys, key) || slices.Contains(sourceKeys, key)
}

// IsHeaderPair reports whether two texts are "reference" and "prediction", or other names for those roles.
func IsHeaderPair(reference, prediction string) bool {
	return len(reference) < 30 && slices.Contains(referenceKeys, fieldKey(reference)) &&
		slices.Contains(predictionKeys, fieldKey(prediction))
}

// NoIDField as the name of the field of ids means that rows are joined by position.
const NoIDField = "none"

// FieldNames holds the field names that the settings give, each "" if none.
// A name may be a dotted path into JSON, or a column's number in a table with no header.
type FieldNames struct {
	ID, Reference, Prediction string
	// Others names the fields that make groups and parts.
	Others []string
	// oneRecording is set for a file of a folder, whose turns need not name their recording.
	oneRecording bool
}

func (n FieldNames) all() []string {
	return append([]string{n.ID, n.Reference, n.Prediction}, n.Others...)
}

func (n FieldNames) isText(key string) bool {
	return isTextField(key) || answersTo(key, n.Reference) || answersTo(key, n.Prediction)
}

// isKnown reports whether a field of this key would have a role.
func (n FieldNames) isKnown(key string) bool {
	return isKnownField(key) || n.isText(key) || n.ID != NoIDField && answersTo(key, n.ID)
}

// isOther reports whether a field of this key is one that the settings ask for, or a usual one that has no role.
func (n FieldNames) isOther(key string) bool {
	return isMetadata(key) || n.isNamed(key)
}

// isUsed reports whether a field of this key has a role, belongs to a turn, or is named by a setting.
func (n FieldNames) isUsed(key string) bool {
	return n.isKnown(key) || slices.Contains(turnKeys, key) || key == wordsKey || key == keywordsKey || n.isNamed(key)
}

func (n FieldNames) isNamed(key string) bool {
	return slices.ContainsFunc(n.all(), func(name string) bool { return answersTo(key, name) })
}

func answersTo(key, name string) bool {
	want := fieldKey(name)
	return want != "" && (key == want || unnumbered(key) == want)
}

// columnNumber returns the number, from 1, that a name is, or 0.
func columnNumber(name string) int {
	if n, err := strconv.Atoi(name); err == nil && n > 0 && n < 1000 {
		return n
	}
	return 0
}

// withoutNumbers drops the names that are numbers, which must not make a row of data look like a header.
func (n FieldNames) withoutNumbers() FieldNames {
	for _, name := range []*string{&n.ID, &n.Reference, &n.Prediction} {
		if columnNumber(*name) > 0 {
			*name = ""
		}
	}
	return n
}
