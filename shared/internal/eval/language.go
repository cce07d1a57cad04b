package eval

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// findLanguage takes a part's language from the settings, or else from the part's
// name, or else guesses it from the references' script.
func (p *partPlan) findLanguage() (err error) {
	if p.given, err = text.ParseLanguage(p.settings.Language); err != nil {
		return err
	}
	if p.settings.Language == "" {
		p.given = languageOfName(p.name, p.references)
	}
	if p.given == (text.Language{}) {
		p.language = text.InferLanguage(firstReferences(p.references)).String()
		return nil
	}
	p.given = p.given.WithScriptOf(firstReferences(p.references))
	p.language = p.given.String()
	return nil
}

// reportGuess handles a language that was guessed. A script fits many languages, so the
// result names the guess, with a warning, only if it changed how some metric is set up.
func (p *Plan) reportGuess(part *partPlan) {
	if part.given != (text.Language{}) {
		return
	}
	plain, _ := p.choose(part, "", p.primary) // with an error, every metric needed the guess
	var changed []string
	for _, c := range part.chosen {
		if !slices.ContainsFunc(plain, func(other choice) bool { return other.metric.Signature() == c.metric.Signature() }) {
			changed = append(changed, c.spec)
		}
	}
	if changed == nil {
		part.language = ""
		return
	}
	part.warnings = append(part.warnings, problem.Warnf(problem.LanguageInferred,
		`no language was given, so the references' script chose the rules of %q for %s; set it with --lang or "language"`,
		part.language, strings.Join(changed, ", ")))
}

// firstReferences yields each segment's first reference that is not blank.
func firstReferences(segments []metrics.Segment) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, segment := range segments {
			i := slices.IndexFunc(segment.References, func(r string) bool { return text.Trim(r) != "" })
			if i >= 0 && !yield(segment.References[i]) {
				return
			}
		}
	}
}

// languageOfName returns the language that a part is named for, if the references
// are in its script or are not at hand. Otherwise it returns the zero Language.
func languageOfName(name string, segments []metrics.Segment) text.Language {
	script := checks.MainScript(segments)
	latin := text.ScriptOf("a")
	for _, language := range languagesInName(name) {
		if script != latin {
			language = language.WithScriptOf(firstReferences(segments))
		}
		// Chinese, Japanese and Korean have scripts that a Language does not name.
		eastAsian := slices.Contains([]string{"zh", "ja", "ko", "yue"}, language.Base()) && (script == text.ScriptOf("中") || script == text.ScriptOf("한"))
		if segments == nil || eastAsian || script != 0 && language.Script() == script {
			return language
		}
	}
	return text.Language{}
}

// languagesInName lists the languages that a part's name may stand for, the
// likeliest first. The name may be a code (ta, tam_Taml, hi_in), a direction
// (en-ta, eng_Latn-tam_Taml) or hold an Indian language's English name (fleurs_tamil)
// or end in its code (fleurs_mr, test-mr).
func languagesInName(name string) (languages []text.Language) {
	var codes []string
	last := name[strings.LastIndexByte(name, '.')+1:] // as in flores.en-ta
	for _, separator := range []string{"-to-", "_to_", "-", "2"} {
		// "in" is India here, although it is also an old code for Indonesian.
		if source, target, ok := strings.Cut(last, separator); ok && isLanguage(source) && !strings.EqualFold(target, "in") && target != strings.ToUpper(target) {
			codes = append(codes, target)
		}
	}
	codes = append(codes, last)
	if halves := strings.Split(last, "_"); len(halves)%2 == 0 && isLanguage(strings.Join(halves[:len(halves)/2], "_")) {
		codes = append(codes, strings.Join(halves[len(halves)/2:], "_")) // en_ta, eng_Latn_tam_Taml
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	for _, word := range slices.Backward(words) { // the target comes last
		if code := codeOfName(word); code != "" {
			codes = append(codes, code)
			break
		}
	}
	if len(words) > 1 && words[len(words)-1] == "in" { // fleurs_mr_in
		words = words[:len(words)-1]
	}
	if len(words) > 0 && strings.Contains(languageNames, "="+words[len(words)-1]+" ") {
		codes = append(codes, words[len(words)-1])
	}
	for _, code := range codes {
		if language, err := text.ParseLanguage(code); err == nil && isLanguage(code) {
			languages = append(languages, language)
		}
	}
	return languages
}

// isLanguage reports whether a code is plainly a language's. Nearly every word of
// three letters is the code of some rare language, "dev" and "new" among them.
func isLanguage(code string) bool {
	language, err := text.ParseLanguage(code)
	if err != nil || code == "" {
		return false
	}
	hasScript, _ := regexp.MatchString(`^\w+[-_][A-Z][a-z]{3}\b`, code)
	return len(language.Base()) == 2 || hasScript || strings.Contains(languageNames, "="+language.Base()+" ")
}

// languageNames gives the codes of India's languages by their English names.
const languageNames = " assamese=as awadhi=awa bangla=bn bengali=bn bhojpuri=bho bodo=brx chhattisgarhi=hne dogri=doi english=en" +
	" garo=grt gujarati=gu hindi=hi kannada=kn kashmiri=ks khasi=kha konkani=kok magahi=mag maithili=mai malayalam=ml manipuri=mni" +
	" marathi=mr meitei=mni mizo=lus nepali=ne odia=or oriya=or panjabi=pa punjabi=pa sanskrit=sa santali=sat sindhi=sd" +
	" sinhala=si tamil=ta telugu=te tulu=tcy urdu=ur "

func codeOfName(name string) string {
	_, rest, _ := strings.Cut(languageNames, " "+name+"=")
	code, _, _ := strings.Cut(rest, " ")
	return code
}
