package checks

import (
	"github.com/tula-eval/tula/shared/internal/input/guard"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// MainScript returns the script that most of a sample of the references are in.
func MainScript(segments []metrics.Segment) text.Script {
	script, _ := commonest(countScripts(segments))
	return script
}

// countScripts counts a sample of the references by script. Those without
// letters are left out.
func countScripts(segments []metrics.Segment) map[text.Script]int {
	counts := map[text.Script]int{}
	for row := range guard.Sample(len(segments), sampleRows) {
		r := guard.Reference(segments[row])
		counts[text.ScriptOf(r[:min(len(r), 512)])]++
	}
	delete(counts, 0)
	return counts
}

func commonest(counts map[text.Script]int) (best text.Script, most int) {
	for script, n := range counts {
		if n > most || n == most && script < best {
			best, most = script, n
		}
	}
	return best, most
}

// checkLanguage compares the references' scripts with each other, and with the
// script of the given language.
func (in *inspection) checkLanguage(language text.Language) {
	counts := countScripts(in.Segments)
	first, most := commonest(counts)
	total := 0
	for _, n := range counts {
		total += n
	}
	if expected := language.Script(); expected != 0 && 2*counts[expected] < most {
		in.warn(problem.LanguageMismatch,
			`the language %s is written in %s, but the references are mostly in %s; correct --lang ("language" in benchmark.json), or add the script to the code, as in hi-Latn`,
			language, expected, first)
	}
	delete(counts, first)
	// Text in any language has some rows in Latin letters: names, addresses and code.
	if latin := text.ScriptOf("a"); 5*counts[latin] < total {
		delete(counts, latin)
	}
	second, _ := commonest(counts)
	others := 0
	for _, n := range counts {
		others += n
	}
	if others >= 2 && (many(others, total) || 4*others >= total) {
		in.warn(problem.MixedLanguages,
			`the references are in several scripts, such as %s and %s, and all were scored by one language's rules; score each language by its own rules with --parts FIELD ("parts" in benchmark.json)`,
			first, second)
	}
}
