package numbers

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

var peers = flag.String("peers", "../../../../testdata/peers/number_words.tsv", "a file from testdata/peers/number_words.py")

func language(t testing.TB, code string) text.Language {
	t.Helper()
	l, err := text.ParseLanguage(code)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestToDigits(t *testing.T) {
	for code, cases := range map[string][]string{
		"en": {
			"Twenty-five, six=25, 6", "a hundred and one cats and two dogs=101 cats and 2 dogs", "a cat and a half=a cat and a half",
			"nineteen oh five=1905", "twenty twenty one=2021", "nineteen hundred and ten=1910", "fifteen twenty thousand=15 20000",
			"one two three=1 2 3", "two point five million=2500000", "2.3 lakh=230000", "$1,200 crores.=$12000000000.", "lakhs of=lakhs of",
			"two and a half thousand=2500", "three point one four=3.14", "one point five oh=1.50", "the point is=the point is", "one point=1 point",
			"five hundred and six hundred=500 and 600", "one lakh crore=1000000000000", "007 3.50 1,2=007 3.50 1,2", "zero hundred=0 100",
			"million trillion=1000000 1000000000000", "often someone=often someone", "oh no=oh no",
		},
		"hi": {
			"सवा लाख=125000", "पौने दो सौ=175", "साढ़े 3 हज़ार=3500", "डेढ़ किलो=1.5 किलो", "ढाई सौ पचास=250 50", "सवा=सवा", "साढ़े सौ=साढ़े 100",
			"दो चार दिन=2 4 दिन", "बीस पाँच=20 5", "सौ दो सौ=100 200", "दो लाख पचास हज़ार करोड़=2500000000000", "२ लाख ५० हजार=250000",
			"उन्नीस सौ बासठ।=1962।", "दोसौ=200", "दो दशमलव पच्चीस=2.25", "अच्छे दोनों सत्र एकता=अच्छे दोनों सत्र एकता",
		},
		"ur": {"ڈیڑھ ہزار=1500", "ايك سو=100"},
		"mr": {"अडीचशे=250", "साडेतीनशे=350", "सव्वा दोन लाख=225000", "एकोणीसशे साठ=1960", "लक्ष द्या=लक्ष द्या"},
		"bn": {"দেড়শো=150", "উনিশশ একাত্তর=1971", "ছ হাজার=6000", "এক্স অস্ত্র বার=এক্স অস্ত্র বার"},
		"gu": {"અઢીસો=250", "ત્રણસો બે=302"},
		"pa": {"ਸਾਢੇ ਚਾਰ ਸੌ=450", "ਦੱਸ=ਦੱਸ"},
		"or": {"ଦୁଇଶହ ଦଶ=210"},
		"ta": {
			"ஆயிரத்துத் தொள்ளாயிரத்து நாற்பத்தேழு=1947", "இரண்டரை லட்சம்=250000", "நூற்றுப்பத்து=110", "மூவாயிரம்=3000", "ஐயாயிரம்=5000",
			"இருப்பது என்பது ஒன்றை ஒருவரை எடு இரு=இருப்பது என்பது ஒன்றை ஒருவரை எடு இரு",
		},
		"te": {"పంతొమ్మిది వందల నలభై ఏడు=1947", "రెండున్నర లక్షలు=250000", "ఇరవయ్యొకటి=21", "వేల మంది=వేల మంది"},
		"kn": {"ಸಾವಿರದ ಒಂಬೈನೂರ ಐವತ್ತು=1950", "ಎರಡೂವರೆ ಸಾವಿರ=2500", "ಸಾವಿರದೈನೂರು=1500", "ಸಾವಿರಾರು=ಸಾವಿರಾರು"},
		"ml": {"ഇരുപത്തയ്യായിരം=25000", "ഒന്നര ലക്ഷം=150000", "ആയിരത്തിത്തൊള്ളായിരത്തി അമ്പത്=1950", "മൂവായിരം=3000"},
	} {
		r := For(language(t, code))
		for _, c := range cases {
			if words, want, _ := strings.Cut(c, "="); r.ToDigits(words) != want {
				t.Errorf("%s: %q gives %q, want %q", code, words, r.ToDigits(words), want)
			}
		}
	}
}

// Each of these sounds almost like a number, or like a join of two.
func TestOrdinaryWordsAreNoNumbers(t *testing.T) {
	for code, words := range map[string]string{
		"hi": "सौदों संवादों श्वांसांत क्रोड", "ur": "سونو سوچوں ملیں پونچھ", "mr": "स्विस पसंतीस श्वासात", "bn": "কুঁড়ি কোটিং নবিশ পাঞ্চ বারও", "gu": "વારસો સોવાર હજારેક",
		"ta": "ஏட்டு முன்று ஆரு", "te": "ఎండు", "kn": "ಎಲ್ಲೂ ಎಳ್ಳು ನೂರಾರು", "ml": "ആര് ആർ ഓണക്കോടി കൊട്ടി കോടന്നൂർ",
	} {
		if got := For(language(t, code)).ToDigits(words); got != words {
			t.Errorf("%s: %q gives %q", code, words, got)
		}
	}
}

func TestNumbersAsThePeersSpellThem(t *testing.T) {
	data, err := os.ReadFile(*peers)
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	for line := range strings.Lines(string(data)) {
		c := strings.Split(strings.TrimSpace(line), "\t")
		if got := For(language(t, c[0])).ToDigits(c[2]); got != c[1] {
			t.Errorf("%s: %q gives %q, want %s", c[0], c[2], got, c[1])
		}
		seen = append(seen, c[0])
	}
	if seen = slices.Compact(seen); !slices.Equal(seen, Languages()) {
		t.Errorf("the cases cover %v, want %v", seen, Languages())
	}
}

// This fails if two words of a table sound the same, or if a step that comes before
// numbers=digits hides a word from it.
func TestEveryWordKeepsItsMeaning(t *testing.T) {
	for _, code := range Languages() {
		l := language(t, code)
		clean, _ := text.NewNormalizer("clean", l)
		forms := []func(string) string{text.Trim, clean, norm.NFD.String}
		if fold := text.NewSpellingFolder(l); fold != nil {
			forms = append(forms, fold)
		}
		r, values := For(l), map[float64]bool{}
		for _, e := range readTable(code) {
			values[e.meanings[0].value] = true
			for i, form := range forms {
				if i == 2 && code == "ur" || i == 2 && code == "ta" {
					continue // NFD takes some of their letters apart
				}
				got := r.appendWord(nil, form(e.word))
				if e.meanings[0].kind == ordinary && got == nil {
					continue
				}
				if e.meanings[0].kind == 0 || !slices.EqualFunc(got, e.meanings, func(p part, m meaning) bool { return p.meaning == m }) {
					t.Errorf("%s: %s is read as %v, want %v", code, form(e.word), got, e.meanings)
				}
			}
		}
		for n := range 101 {
			if !values[float64(n)] && (!r.tensTakeUnits || n < 20 || n%10 == 0) {
				t.Errorf("%s has no word for %d", code, n)
			}
		}
	}
}

// Words in any order must lose no other text, and give only digits that are well formed.
func TestRandomNumberWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, code := range Languages() {
		r, words := For(language(t, code)), []string{"x", "x", "7", "2.5", "0", "999999999999999999999"}
		for _, e := range readTable(code) {
			if e.meanings[0].kind != small || random.IntN(8) == 0 {
				words = append(words, e.word)
			}
		}
		for range 2000 {
			var s string
			for range random.IntN(8) {
				s += words[random.IntN(len(words))] + []string{" ", " ", " ", ""}[random.IntN(4)]
			}
			got := r.ToDigits(s)
			if strings.Count(got, "x") > strings.Count(s, "x") || strings.Count(got, " x ") != strings.Count(s, " x ") || strings.ContainsAny(got, "-+") {
				t.Fatalf("%s: %q gives %q", code, s, got)
			}
		}
	}
}

var wordLists = flag.String("words", "", "a folder with a list of real words for each language, such as hi.txt")

// With -words and -v, this prints the words of real lists that are read as numbers
// and are in no table, for someone to check.
func TestJoinsInWordLists(t *testing.T) {
	if *wordLists == "" {
		t.Skip("no -words folder was given")
	}
	for _, code := range Languages() {
		data, err := os.ReadFile(filepath.Join(*wordLists, code+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		clean, _ := text.NewNormalizer("clean", language(t, code))
		seen := map[string]bool{}
		for _, e := range readTable(code) {
			seen[clean(e.word)] = true
		}
		var found []string
		for word := range strings.FieldsSeq(clean(string(data))) {
			if digits := For(language(t, code)).ToDigits(word); digits != word && !seen[word] {
				found = append(found, word+"="+digits)
			}
			seen[word] = true
		}
		t.Logf("%s, %d of %d words: %s", code, len(found), len(seen), strings.Join(found, " "))
	}
}
