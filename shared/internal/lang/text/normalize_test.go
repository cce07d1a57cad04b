package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func normalizer(t testing.TB, name, code string) func(string) string {
	t.Helper()
	normalize, err := NewNormalizer(name, parse(t, code))
	if err != nil {
		t.Fatal(err)
	}
	return normalize
}

func TestNormalizers(t *testing.T) {
	for _, c := range []struct{ norm, language, name, text, want string }{
		{"none", "hi", "trims only", "\u001f a  b\u00a0", "a  b"},
		{"space", "hi", "collapses", " a \t b\u2003c\n", "a b c"},
		{"basic", "en", "case and marks", "The “Dog” – isn't… here—now!", "the dog isnt here—now"},
		{"basic", "fa", "Arabic marks", "بله، خوبـ است؟", "بله خوب است"},
		{"clean", "hi", "keeps vowel signs", "मेरा, दिल।", "मेरा दिल"},
		{"clean", "hi", "nukta either way", "\u095bरा ज़रा ऩ", "ज़रा ज़रा ऩ"},
		{"clean", "hi", "digits", "३.५ ৭, ۴:۵ 𝟗𝟘 1. 2", "3.5 7 4:5 90 1 2"},
		{"clean", "en", "apostrophes", "It’s 5'6 o'clock|now", "its 56 oclock now"},
		{"clean", "en", "symbols stay", "$5 + a_b 1--2", "$5 + a b 1 2"},
		{"clean", "hi", "invisibles", "क्\u200dष\u200bत्र\u200e\u00ad\ufeff", "क्ष त्र"},
		{"clean", "ml", "chillu", "അവന്\u200d അവന്\u200c", "അവൻ അവന്"},
		{"clean", "ta", "composes", "கெ\u0bbe", "கொ"},
		{"clean", "en", "grapheme joiner stays", "e\u034f\u0301 E\u0301", "e\u034f\u0301 é"},
		{"clean", "gu", "abbreviation signs", "ડૉ૰ डॉ॰ ಕ಄", "ડૉ डॉ ಕ"},
		{"clean", "hi", "look-alikes", "अ\u093eम ख\u094d\u093eत र\u094dइद অ\u09beম হঠাত\u09cd\u200d", "आम खत ईद আম হঠাৎ"},
		{"clean", "ml", "two ntas", "അവ\u0d7b\u0d4dറെ", "അവന്റെ"},
		{"clean", "mr", "eyelash ra", "सुर\u094d\u200dया सूर्या", "सु\u0931\u094dया सूर्या"},
		{"clean", "hi", "no eyelash ra", "सुर\u094d\u200dया", "सुर्या"},
		{"clean", "hi", "visarga only inside a word", "नि:शुल्क नाम: राम", "निःशुल्क नाम राम"},
		{"clean", "ur", "Arabic's letters", "\u064a\u0647 \u0643\u0640\u0640\u0649 \ufefb", "\u06cc\u06c1 \u06a9\u06cc \u0644\u0627"},
		{"clean", "fa", "keeps its heh", "\u064a\u0647", "\u06cc\u0647"},
		{"clean", "sd-Arab", "Sindhi's yeh", "\u06cc\u0643", "\u064a\u06a9"},
		{"clean", "ar", "keeps its letters", "\u064a\u0647\u0643\u0649", "\u064a\u0647\u0643\u0649"},
		{"clean", "en", "signs that are spoken", "-5 −6 a-7 7% R&D - 8", "-5 -6 a 7 7 % r & d 8"},
		{"clean", "en", "amounts", ".5 (.5) -.5 ₹.5 -₹500 –$.25 a.5 ..5 –a", "0.5 0.5 -0.5 ₹0.5 -₹500 -$0.25 a 5 5 a"},
		{"clean", "as", "signs that stand for marks", "ল\u02bcৰা গল\u09f7", "লৰা গল"},
		{"clean", "sa", "a final visarga", "राम: तत्: नर:", "रामः तत् नरः"},
		{"nfc", "bn", "only equal texts", " \u09dc  ক\u09c7\u09be A\u200d ", "\u09a1\u09bc  ক\u09cb A\u200d"},
		{"clean", "en", "grouping commas", "1,50,000 2,500,000.5 1,2,3 3,14 0.1,234 1234,567", "150000 2500000.5 1,2,3 3,14 0.1,234 1234,567"},
		{"whisper", "en", "words", "Mr. Grey [coughs] won't, um, analyse it (really).", "mister gray will not analyze it"},
		{"whisper", "en", "numbers", "two dollars and seven cents, one oh one, twenty-first, 2 million", "$2.07 10121st 2000000"},
		{"whisper", "en", "destroys vowel signs", "किताब", "क त ब"},
		{"vistaar", "hi", "marks, then the normaliser", "नाम: \u095bरा। “OK”|", "नाम ज़रा \"OK\""},
		{"voi", "hi", "marks, then the normaliser", "“OK”, 1,000-5% \u095bरा।It’s", "ok 1000 5% ज\u093cरा it s"},
		{"voi", "mai", "no normaliser", "\u095bरा…", "\u095bरा…"},
		{"voi", "ml", "joiner goes before a chillu can form", "അവന\u0d4d\u200d", "അവന\u0d4d"},
		{"vistaar", "ur", "no normaliser", "ك\u0650تاب۔ ہاں،", "ك\u0650تاب ہاں،"},
		{"vistaar", "ml", "chillu", "അവന്\u200d.", "അവൻ"},
	} {
		if got := normalizer(t, c.norm, c.language)(c.text); got != c.want {
			t.Errorf("%s, %s, %s: got %+q, want %+q", c.norm, c.language, c.name, got, c.want)
		}
	}
}

func TestCleanAddsNothingToALongRunOfMarks(t *testing.T) {
	looping := "क" + strings.Repeat("\u093c", 100)
	if got := (cleaner{}).clean(looping); got != looping {
		t.Errorf("got %+q", got)
	}
}

func TestCleanScanAgreesWithTheRules(t *testing.T) {
	check := func(c cleaner, s string) {
		if got, want := c.clean(s), collapseSpace(c.applyRules(s)); got != want {
			t.Fatalf("%+q: the scan gives %+q, and the rules give %+q", s, got, want)
		}
	}
	for first := rune(0x0900); first < 0x0e00; first++ {
		block := first &^ 0x7f
		for second := block + 0x3c; second < block+0x64; second++ { // the signs
			check(cleaner{}, string([]rune{first, second}))
		}
	}
	pieces := slices.Concat(awkwardPieces, strings.Fields("% & - − – . ( ₹ $ \u02bc \u09f7 : , 1 000 A \u064a \u0647 \u0654 \u0627 \u0301 \xff"))
	for _, pair := range doNotEmit {
		check(cleaner{}, pair[0])
	}
	random := rand.New(rand.NewPCG(4, 4))
	for _, code := range []string{"hi", "mr", "ur", "sa"} {
		for range 5000 {
			check(newCleaner(parse(t, code)), randomText(random, pieces))
		}
	}
}

func TestIndicLettersAreNeitherDigitsNorPunctuation(t *testing.T) {
	for r := range rune(0x1000) {
		if isIndicLetter(r) && (unicode.IsDigit(r) || unicode.IsPunct(r)) {
			t.Errorf("%U is taken for a letter", r)
		}
	}
}

func TestNormalizersCollapseSpace(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, name := range []string{"space", "basic", "clean", "vistaar", "voi", "whisper"} {
		normalize := normalizer(t, name, "hi")
		for range 3000 {
			s := randomText(random, awkwardPieces)
			if got := normalize(s); got != strings.Join(strings.FieldsFunc(got, IsSpace), " ") {
				t.Fatalf("%s: %+q gave %+q", name, s, got)
			}
		}
	}
}

func TestNormalTextIsNotCopied(t *testing.T) {
	for _, name := range []string{"none", "space", "basic", "clean", "vistaar", "voi"} {
		normalize := normalizer(t, name, "hi")
		if n := testing.AllocsPerRun(10, func() { normalize("आज 3 किलो आम please") }); n > 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

func TestUnknownNormalizer(t *testing.T) {
	_, err := NewNormalizer("nemo", Language{})
	if p := problem.As(err); p == nil || p.Code != problem.BadSettings || !strings.Contains(p.Message, "basic, clean") {
		t.Errorf("got %v, want bad settings that list the normalisers", err)
	}
}

func BenchmarkNormalizers(b *testing.B) {
	for _, name := range Norms() {
		b.Run(name, func(b *testing.B) {
			normalize := normalizer(b, name, "hi")
			b.SetBytes(int64(len(hindiSentence)))
			for b.Loop() {
				normalize(hindiSentence)
			}
		})
	}
}
