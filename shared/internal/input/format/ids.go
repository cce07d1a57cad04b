package format

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// FirstRepeat finds the first key that an earlier one equals.
func FirstRepeat(keys []string) (first, second int, found bool) {
	seen := make(map[string]int32, len(keys))
	for i, key := range keys {
		if earlier, ok := seen[key]; ok {
			return int(earlier), i, true
		}
		seen[key] = int32(i)
	}
	return 0, 0, false
}

// LooksLikeID reports whether a text is one token with a digit, an underscore or the extension of a recording or a picture.
func LooksLikeID(id string) bool {
	return !HasSpace(id) && (hasDigit(id) || strings.Contains(id, "_") || IsMedia(id))
}

// IsCode reports whether a token is more like "utt-01" or "19-198-0001" than like
// a number, a date or an ordinal that someone said or printed.
func IsCode(token string) bool {
	if !hasDigit(token) || !LooksLikeID(token) {
		return false
	}
	return isASCIILetter(rune(token[0])) || strings.ContainsAny(token, "_") || len(token) > len("31-12-2000") ||
		strings.ContainsFunc(strings.TrimRightFunc(token, isASCIILetter), isASCIILetter)
}

// IsMedia reports whether a file's name is that of audio, video or a picture.
func IsMedia(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".aac", ".wma", ".sph", ".pcm", ".amr", ".aiff",
		".mp4", ".webm", ".mkv", ".mov", ".avi",
		".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".jp2", ".heic", ".svg", ".pdf":
		return true
	}
	return false
}

// offsetMark stands between a recording's path and an utterance's offset in it.
const offsetMark = "#t="

func withOffset(id, offset string) string {
	seconds, err := strconv.ParseFloat(offset, 64)
	if err == nil || offset == "" {
		offset = strconv.FormatFloat(seconds, 'f', -1, 64)
	}
	return id + offsetMark + offset
}

// BaseName returns an id without its folders and extension. Outside a path only
// the extensions of recordings, images and their texts count as one, so that
// "doc.a" and "doc.b" stay apart.
func BaseName(id string) string {
	file, offset, _ := strings.Cut(id, offsetMark)
	base := file[strings.LastIndexAny(file, `/\`)+1:]
	extension := path.Ext(base)
	inPath := base != file && len(extension) <= 5 && strings.ContainsFunc(extension, isASCIILetter) && !strings.Contains(extension, "#")
	if inPath || IsMedia(extension) || strings.EqualFold(extension, ".txt") {
		base = strings.TrimSuffix(base, extension)
	}
	switch {
	case base == "":
		return id
	case offset != "":
		return base + offsetMark + offset
	}
	return base
}

// FileID returns a path without its last extension, without any known ones before
// that, and without "-gt". So "meet.left.gt.txt" gives "meet.left".
func FileID(name string) string {
	return withoutExtensions(name, func(extension string) bool { return extension == path.Ext(name) || IsExtension(extension) })
}

// Stem returns a path without any of its extensions, and without "-gt".
func Stem(name string) string { return withoutExtensions(name, func(string) bool { return true }) }

// withoutExtensions takes extensions off for as long as they pass a test. An extension
// starts with a letter, so "talk.1.txt" and "talk.2.txt" stay apart.
func withoutExtensions(name string, pass func(extension string) bool) string {
	for {
		extension := path.Ext(name)
		rest := strings.TrimSuffix(name, extension)
		if len(extension) < 2 || !isASCIILetter(rune(extension[1])) || rest == "" || strings.HasSuffix(rest, "/") || !pass(extension) {
			break
		}
		name = rest
	}
	if rest := name[:max(0, len(name)-len("-gt"))]; rest != "" && slices.Contains([]string{"-gt", "_gt"}, strings.ToLower(name[len(rest):])) {
		return rest
	}
	return name
}

func isIdentifier(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !isASCIILetter(r) && !isDigit(r) })
}

func isASCIILetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func hasDigit(s string) bool { return strings.ContainsFunc(s, isDigit) }

// HasSpace reports whether a text holds any white space.
func HasSpace(s string) bool { return strings.ContainsFunc(s, unicode.IsSpace) }

// IsASCII reports whether a text holds only ASCII.
func IsASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

func all(texts []string, pass func(string) bool) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !pass(text) })
}
