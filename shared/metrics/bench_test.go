package metrics_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func benchmark(b *testing.B, language string, segments []metrics.Segment, specs ...string) {
	var all []*metrics.Metric
	for _, spec := range specs {
		all = append(all, newMetric(b, spec, language))
	}
	size := 0
	for _, s := range segments {
		size += len(s.References[0]) + len(s.Predictions[0])
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := metrics.Measure(b.Context(), segments, all...); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*len(segments))/b.Elapsed().Seconds(), "segments/s")
}

func BenchmarkSentences(b *testing.B) {
	segments := slices.Repeat(furnished(loadSample(b, "translation/sample-hi/system-b.txt")...), 400)
	for _, info := range metrics.Describe().Metrics {
		if _, needsModel := newMetric(b, info.Name, "hi").Model(); !needsModel {
			b.Run(info.Name, func(b *testing.B) { benchmark(b, "hi", segments, info.Name) })
		}
	}
	specs, err := metrics.Recipe("default", "translation", "hi")
	if err != nil {
		b.Fatal(err)
	}
	b.Run("default-recipe", func(b *testing.B) { benchmark(b, "hi", segments, specs...) })
}

// An hour of speech as one segment: 10,000 words, one in six of them wrong.
func BenchmarkHourLongCall(b *testing.B) {
	var words, ref, hyp []string
	for _, s := range loadSample(b, "asr/sample-en/system-a.jsonl") {
		words = append(words, strings.Fields(s.References[0])...)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		word := words[r.IntN(len(words))]
		if ref = append(ref, word); r.IntN(6) == 0 {
			word = words[r.IntN(len(words))]
		}
		hyp = append(hyp, word)
	}
	call := []metrics.Segment{segment(strings.Join(hyp, " "), strings.Join(ref, " "))}
	for _, spec := range []string{"wer", "wer:compounds=merge", "cer", "chrf", "ter", "rougel"} {
		b.Run(spec, func(b *testing.B) { benchmark(b, "en", call, spec) })
	}
}

// The whole recipe should take at most 8 times as long as wer alone. It takes
// longer today; docs/performance.md has the figures.
func BenchmarkLenient(b *testing.B) {
	for _, language := range []string{"hi", "en"} {
		segments := slices.Repeat(loadSample(b, "asr/sample-"+language+"/system-a.jsonl"), 400)
		specs, err := metrics.Recipe("lenient", "asr", language)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(language+"/wer", func(b *testing.B) { benchmark(b, language, segments, "wer") })
		b.Run(language+"/recipe", func(b *testing.B) { benchmark(b, language, segments, specs...) })
	}
}
