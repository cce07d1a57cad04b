package metrics

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestStepsByWordAgreeWithStepsOnWholeTexts(t *testing.T) {
	pieces := strings.Split("एक|दो|सौ|ढाई|हज़ार|गये|पुनः|पुन:|रेल|गाड़ी|रेलगाड़ी|one|Hundred|and|a|twenty|Colour|5|2.5|,|.|।|-|%|[|]|\n|\u200b|\u00a0| | | | | | | | | | | | ", "|")
	random := rand.New(rand.NewPCG(1, 1))
	text := func() string {
		var s strings.Builder
		for range random.IntN(30) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		for range 10 { // enough new words to fill the table
			fmt.Fprint(&s, " w", random.Uint32())
		}
		return s.String()
	}
	for _, language := range []string{"hi", "en"} {
		specs, _ := Recipe("lenient", "asr", language)
		var all []*Metric
		for _, spec := range append(specs[1:], "wer:numbers=digits", "wer:norm=basic:spelling=fold", "wer:norm=clean:numbers=digits") {
			m, err := New(spec, language)
			if err != nil || m.rules.readsByWord() == 0 {
				t.Fatal(spec, err)
			}
			all = append(all, m)
		}
		w := newWorker(context.Background())
		for range 2000 {
			w.start(Segment{References: []string{text()}, Predictions: []string{text()}})
			for _, m := range all {
				p := w.pair(&m.rules)
				for i, raw := range w.raw.texts {
					if got, want := spell(p.sides[i], p.words), m.Tokens(raw); !slices.Equal(got, want) {
						t.Fatalf("%s of %q: got %q, want %q", m.Signature(), raw, got, want)
					}
				}
			}
		}
	}
}
