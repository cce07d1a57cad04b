package problem

// Code names a kind of error or warning.
type Code string

// The error codes.
const (
	NoReferences       Code = "no_references"
	SegmentMismatch    Code = "segment_mismatch"
	DuplicateID        Code = "duplicate_id"
	BadEncoding        Code = "bad_encoding"
	BadFormat          Code = "bad_format"
	BadSettings        Code = "bad_settings"
	BadKey             Code = "bad_key"
	TooLarge           Code = "too_large"
	Internal           Code = "internal"
	BadRequest         Code = "bad_request"
	NotFound           Code = "not_found"
	Unauthorized       Code = "unauthorized"
	Forbidden          Code = "forbidden"
	TooManySubmissions Code = "too_many_submissions"
	Incomplete         Code = "incomplete"
	NotOpen            Code = "not_open"
	Closed             Code = "closed"
	AlreadyExists      Code = "already_exists"
	DiskFull           Code = "disk_full"
)

// The warning codes.
const (
	UndefinedScore        Code = "undefined_score"
	LanguageInferred      Code = "language_inferred"
	IDsDetected           Code = "ids_detected"
	MissingPredictions    Code = "missing_predictions"
	ExtraPredictions      Code = "extra_predictions"
	Truncated             Code = "truncated"
	UnknownTokens         Code = "unknown_tokens"
	Unavailable           Code = "unavailable"
	EmptyPredictions      Code = "empty_predictions"
	ScriptMismatch        Code = "script_mismatch"
	IdenticalToReferences Code = "identical_to_references"
	CopiesSource          Code = "copies_source"
	RowsShifted           Code = "rows_shifted"
	RowsShuffled          Code = "rows_shuffled"
	OverlongPredictions   Code = "overlong_predictions"
	SharedPreamble        Code = "shared_preamble"
	SubwordMarks          Code = "subword_marks"
	LanguageMismatch      Code = "language_mismatch"
	MixedLanguages        Code = "mixed_languages"
	MissingParts          Code = "missing_parts"
	ExtraParts            Code = "extra_parts"
	UnsupportedLanguage   Code = "unsupported_language"
	UnreadHeaders         Code = "unread_headers"
	TagsInReferences      Code = "tags_in_references"
)

var sentences = map[Code]string{
	NoReferences:       "The benchmark has no references.",
	SegmentMismatch:    "The predictions do not pair up with the references.",
	DuplicateID:        "An id appears twice in a file.",
	BadEncoding:        "A file is not UTF-8, or its text is damaged.",
	BadFormat:          "A file cannot be read as text to score.",
	BadSettings:        "A setting is wrong, or does not suit the files.",
	BadKey:             "The file is not in a place where it can be scored.",
	TooLarge:           "The input is past a limit.",
	Internal:           "Scoring failed, and the input is not at fault.",
	BadRequest:         "The request cannot be read.",
	NotFound:           "What was asked for is not there.",
	Unauthorized:       "The request has no valid token.",
	Forbidden:          "The token does not allow this request.",
	TooManySubmissions: "The team had no submission left.",
	Incomplete:         "Some of the system's files have not come yet.",
	NotOpen:            "The file came before the benchmark opened.",
	Closed:             "The file came after the benchmark closed.",
	AlreadyExists:      "The name is already in use.",
	DiskFull:           "The server's disk is full.",

	UndefinedScore:        "A score is undefined for this input.",
	LanguageInferred:      "The language was inferred from the script of the references.",
	IDsDetected:           "The first word of each line was read as an id.",
	MissingPredictions:    "Segments with no prediction were scored as empty.",
	ExtraPredictions:      "Predictions with no reference were ignored.",
	Truncated:             "A neural metric cut some segments to the length that its model takes.",
	UnknownTokens:         "A neural metric's model does not know much of the text.",
	Unavailable:           "A neural metric cannot run here.",
	EmptyPredictions:      "Many predictions are empty.",
	ScriptMismatch:        "Many predictions are in another script than their references.",
	IdenticalToReferences: "Every prediction equals its reference.",
	CopiesSource:          "Many predictions are copies of their sources.",
	RowsShifted:           "From some row on, the predictions fit the references of other rows.",
	RowsShuffled:          "Many predictions fit the references of other rows.",
	OverlongPredictions:   "Many predictions are far longer than their references.",
	SharedPreamble:        "Many predictions start with the same words.",
	SubwordMarks:          "Many predictions hold the marks of subwords.",
	LanguageMismatch:      "The references are not in the script of the given language.",
	MixedLanguages:        "The references are in several scripts.",
	MissingParts:          "Some parts have no predictions.",
	ExtraParts:            "Some predictions are named for no part, and were ignored.",
	UnsupportedLanguage:   "A metric does not suit the language.",
	UnreadHeaders:         "Some header cells are wrong, and TEDS does not read them.",
	TagsInReferences:      "The references hold tags, which some error rates count as words.",
}

// Sentence says what a code means, in words that depend on no file. It is for
// pages that everyone may read, such as a leaderboard.
func (c Code) Sentence() string { return sentences[c] }
