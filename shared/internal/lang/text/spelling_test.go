package text

import (
	"slices"
	"strings"
	"testing"
)

func TestSpellingFolder(t *testing.T) {
	for _, c := range []struct{ language, same, different string }{
		{"hi", "क़लम=कलम \u095bमीन=जमीन पाँव=पांव अङ्क=अंक कम्पनी=कंपनी सेन्टर=सेंटर आये=आए हुयी=हुई जायेंगे=जाएँगे अतः=अत: पुनः=पुन",
			"है=हैं बड़ा=बडा ढ़=ढ ये=ए अन्न=अंन सम्मान=संमान उन्हें=उंहें तिन्का=तिंका प्रत्येक=प्रत्एक दिन=दीन दुःख=दुख 1:=1"},
		{"mr", "ऍप=ॲप सुन्दर=सुंदर बॅंड=बँड बॉंड=बाँड", "गाये=गाए बँड=बंड बाँड=बांड"},
		{"sa", "शान्ति=शांति", "अँ=अं रामः=राम"},
		{"ks-Deva", "पाँव=पांव", "ज़=ज"},
		{"gu", "સુન્દર=સુંદર ફ઼ોન=ફોન", "છે=છેં"},
		{"pa", "ਅੰਬ=ਅਂਬ ਫ਼ਲ=ਫਲ \u0a5bਮੀਨ=ਜਮੀਨ", "ਸ਼ੇਰ=ਸੇਰ ਲ਼=ਲ ਪਤਾ=ਪੱਤਾ"},
		{"bn", "জগত্=জগৎ", "চাঁদ=চাংদ পড়া=পডা য়=য সত্য=সৎয র=ৰ"},
		{"as", "ঘর=ঘৰ", "ৱ=ব"},
		{"or", "ଵନ=ବନ", "ଡ଼=ଡ"},
		{"te", "కొణ్డ=కొండ గుఱ్ఱం=గుర్రం వాఁడు=వాడు", "అన్న=అంన"},
		{"kn", "ಚನ್ದ=ಚಂದ ಫ಼ೋನ್=ಫೋನ್", "ಅಮ್ಮ=ಅಂಮ"},
		{"ml", "മ\u0d4cനം=മ\u0d57നം അതു്=അത്", "അതു=അത്"},
		{"ur", "دِل=دل محبّت=محبت", "ہے=ہیں آم=ام"},
		{"en", "colour,=color, centre=center archaeology=archeology", "four=for pummelled=pummel mmm=hmm"},
	} {
		fold := NewSpellingFolder(parse(t, c.language))
		for want, pairs := range map[bool]string{true: c.same, false: c.different} {
			for pair := range strings.FieldsSeq(pairs) {
				if a, b, _ := strings.Cut(pair, "="); (fold(a) == fold(b)) != want || fold(fold(a)) != fold(a) {
					t.Errorf("%s: %s and %s become %s and %s", c.language, a, b, fold(a), fold(b))
				}
			}
		}
	}
	for _, code := range []string{"", "ta", "ks-Arab", "hi-Latn"} {
		if NewSpellingFolder(parse(t, code)) != nil {
			t.Errorf("%q has spelling rules", code)
		}
	}
}

func TestDropTags(t *testing.T) {
	for s, want := range map[string]string{
		"<noise> a {steel} b [two words] </noise>": "a b",
		"a<unk>b [x], c":      "a b, c",
		"a [[x] y] {{z}} b":   "a b",
		"a [ open [x] b":      "a [ open b",
		"a < b and c > d (e)": "a < b and c > d (e)",
		"a [b\nc] d":          "a [b\nc] d",
		"> ] } <":             "> ] } <",
	} {
		if got := DropTags(s); got != want {
			t.Errorf("%q gives %q, want %q", s, got, want)
		}
	}
	if got := Tags("a [b {c}] <d>"); !slices.Equal(got, []string{"[b {c}]", "<d>"}) {
		t.Errorf("got the tags %q", got)
	}
}

func TestDropAllTags(t *testing.T) {
	if got := DropAllTags("टच (touch) [a (b] c) (d <e>), (f"); got != "टच c), (f" {
		t.Errorf("got %q", got)
	}
}

func TestPhrases(t *testing.T) {
	p := NewPhrases([][]string{{"OK", "okay"}, {"new york", "ny"}, {"nyc", "new york city"}, {"o k", "all right", "fine", "Okay"}}, Lower)
	for s, want := range map[string]string{
		"okay  then fine":        "ok  then ok",
		"in new\tyork city  now": "in nyc  now",
		"ny any new":             "new york any new",
		"all all right":          "all ok",
	} {
		if got := p.Replace(s); got != want {
			t.Errorf("%q gives %q, want %q", s, got, want)
		}
	}
}
