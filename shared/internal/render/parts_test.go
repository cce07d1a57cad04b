package render

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func TestTableOfParts(t *testing.T) {
	systems := inParts(t)
	want := `good: asr/bench, 2 parts, 24 segments, 1 reference, resampled by segment, Tula VERSION

Unweighted means over 2 parts
Metric            Score    95% interval  Better  Signature
wer               37.50  [37.50, 37.50]  lower   wer:norm=none
wer:norm=vistaar  37.50  [37.50, 37.50]  lower   wer:norm=vistaar

Part          Language  Segments    wer    95% interval  wer:norm=vistaar  Note
north (mean)                      25.00  [25.00, 25.00]             25.00  over 1 part
hi            hi              12  25.00  [25.00, 25.00]             25.00
ta            ta              12  50.00  [50.00, 50.00]             50.00

Metric            Signature in each part    Parts
wer:norm=vistaar  wer:norm=vistaar:lang=hi  hi
wer:norm=vistaar  wer:norm=vistaar:lang=ta  ta
`
	if diff := cmp.Diff(strings.Replace(want, "VERSION", eval.Version, 1), written(Table, systems[0].Result)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantAll(t, written(Table, systems[2].Result), "n/a  missing\n", "warning (missing_parts)")
	wantAll(t, comparisonText(must(eval.Compare(t.Context(), systems...)), false), "wer, mean over 2 parts (lower is better), signature wer:norm=none", "signatures below", `
Part             good     same  partial
north (mean)  25.00    25.00    75.00 -
hi            25.00    25.00    75.00 -
ta            50.00    50.00      n/a
`)
	wantAll(t, alignments(systems[0], 80, false), "-- Part hi --", "-- Part ta --", "12  வரும்")
}

func TestAFailedPartSaysWhy(t *testing.T) {
	e := inParts(t)[0]
	e.Result.Parts["ta"] = eval.Outcome{Error: problem.Errorf(problem.BadEncoding, "line 2 is not UTF-8")}
	wantAll(t, written(Table, e.Result), "n/a  failed (bad_encoding)")
}
