package input

import (
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
)

// This file is the one place that decides which files of a folder or a zip are not input.

// Skipped reports whether a path inside a folder or a zip is never input: audio, video or a
// picture, anything hidden, and what an editor, a file manager or a service leaves beside its output.
func Skipped(name string) bool {
	steps := strings.Split(name, "/")
	if slices.ContainsFunc(steps, func(step string) bool {
		return step == "__MACOSX" || strings.HasPrefix(step, ".") && step != "." && step != ".."
	}) {
		return true
	}
	base := strings.ToLower(steps[len(steps)-1])
	isTranslateReport := strings.HasSuffix(base, "auxiliary-translation-details.json") || path.Base(path.Dir(name)) == "details" && path.Ext(base) == ".json"
	return isTranslateReport || format.IsMedia(base) || strings.HasPrefix(base, "~$") || strings.HasSuffix(base, "~") ||
		slices.Contains([]string{"", "thumbs.db", "desktop.ini", "_success", "mets.xml"}, base) ||
		slices.Contains([]string{".box", ".lstmf"}, path.Ext(base)) // Tesseract's training files
}

// IsDocument reports whether a file is something that people keep beside their data,
// such as a README, a script, an archive or a backup.
func IsDocument(name string) bool {
	base := strings.ToLower(path.Base(name))
	return isPaperwork(base) || isTool(base) || slices.Contains([]string{".md", ".html", ".log", ".zip"}, path.Ext(base))
}

// IsPage reports whether a file in a folder of pages or recordings is one of them.
// A page may be called license.txt, so only capitals make such a name paperwork.
func IsPage(name string) bool {
	base := path.Base(name)
	lower, stem := strings.ToLower(base), format.Stem(base)
	switch {
	case isPaperwork(lower):
		return stem != strings.ToUpper(stem) && stem != base && lower != "readme.md"
	case lower == "benchmark.json" || lower == "params.json":
		return false
	}
	return !isTool(lower) && !IsZip(lower) && KindOf(lower) == ""
}

func isPaperwork(base string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(base, ".txt"), ".md")
	return slices.Contains([]string{"readme", "license", "licence", "copying", "notice", "changelog"}, stem)
}

func isTool(base string) bool {
	return strings.HasSuffix(base, ".tar.gz") || slices.Contains([]string{
		".rst", ".doc", ".docx", ".py", ".sh", ".ipynb", ".yaml", ".yml", ".tar", ".tgz", ".md5", ".sha256", ".bak", ".old", ".orig", ".swp", ".tmp",
	}, path.Ext(base))
}
