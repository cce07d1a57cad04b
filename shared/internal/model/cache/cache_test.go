package cache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tula-eval/tula/shared/metrics"
)

// letters is a model whose tokens are bytes. It counts the tokens that it embeds.
type letters struct {
	revision string
	embedded int
}

func (l *letters) Revision() string { return l.revision }

func (*letters) Tokenize(text string) metrics.Tokens {
	return metrics.Tokens{IDs: []int32("^" + text + "$")}
}

func (l *letters) Embed(_ context.Context, texts [][]int32) (vectors [][]float32, _ error) {
	for _, ids := range texts {
		var values []float32
		for _, id := range ids {
			values = append(values, float32(math.Sin(float64(id))), float32(math.Cos(float64(id))))
		}
		vectors, l.embedded = append(vectors, values), l.embedded+len(ids)
	}
	return vectors, nil
}

func (*letters) Estimate(_ context.Context, triples [][3][]float32) (scores []float64, _ error) {
	for _, triple := range triples {
		scores = append(scores, float64(triple[0][2]+2*triple[1][2]+4*triple[2][2]))
	}
	return scores, nil
}

type memory struct {
	entries map[string][]byte
	err     error
	owner   string
}

func (m *memory) Get(_ context.Context, key string) ([]byte, error) { return m.entries[key], m.err }

func (m *memory) Update(_ context.Context, key string, change func([]byte) []byte) error {
	m.entries[key] = change(m.entries[key])
	return m.err
}

func (m *memory) Owner() string { return m.owner }

const count = 300 // enough segments for several entries

// system returns segments whose predictions start with a prefix, and the tokens in those.
func system(prefix string) (segments []metrics.Segment, tokens int) {
	for i := range count {
		prediction := fmt.Sprint(prefix, i)
		segments = append(segments, metrics.Segment{
			Source:      fmt.Sprint(i, " source"),
			References:  []string{fmt.Sprint(i%290, strings.Repeat(" word", 12))},
			Predictions: []string{prediction},
		})
		tokens += len(prediction) + 2
	}
	return segments, tokens
}

// measure returns the rows, and how many tokens were embedded for them.
func measure(t *testing.T, store Store, spec, revision string, segments []metrics.Segment) ([]int64, int) {
	t.Helper()
	m, err := metrics.New(spec, "")
	if err != nil {
		t.Fatal(err)
	}
	model := &letters{revision: revision}
	_, rows, err := Measure(t.Context(), store, m, model, 0, len(segments), nil, segments)
	if err != nil {
		t.Fatal(err)
	}
	return rows[0].Data, model.embedded
}

func TestLaterSystemsEmbedOnlyTheirPredictions(t *testing.T) {
	for _, spec := range []string{"bertscore", "bertscore:idf=true", "comet"} {
		store := &memory{entries: map[string][]byte{}}
		first, _ := system("a")
		first[0].Predictions, first[299].Predictions = first[200].References, first[1].References
		measure(t, store, spec, "r1", first)
		entries := len(store.entries)
		later, tokens := system(strings.Repeat("long ", 30))
		want, _ := measure(t, nil, spec, "r1", later)
		got, embedded := measure(t, store, spec, "r1", later)
		if !slices.Equal(got, want) || embedded != tokens || entries < 2 || len(store.entries) != entries {
			t.Errorf("%s: embedded %d tokens, want %d; %d entries became %d", spec, embedded, tokens, entries, len(store.entries))
		}
	}
}

func TestOtherModelsShareNoEntry(t *testing.T) {
	store := &memory{entries: map[string][]byte{}}
	segments, _ := system("a")
	for _, c := range [][2]string{{"bertscore", "r1"}, {"bertscore", "r2"}, {"bertscore:layer=8", "r1"}, {"bertscore:model=xlm-roberta-base", "r1"}} {
		_, want := measure(t, nil, c[0], c[1], segments)
		if _, got := measure(t, store, c[0], c[1], segments); got != want {
			t.Errorf("%v embedded %d tokens, want %d", c, got, want)
		}
	}
}

func TestBadEntriesAreComputedAgain(t *testing.T) {
	segments, _ := system("a")
	want, all := measure(t, nil, "comet", "r1", segments)
	for name, damage := range map[string]func(data, other []byte) []byte{
		"missing":         func(_, _ []byte) []byte { return nil },
		"cut short":       func(data, _ []byte) []byte { return data[:len(data)/2] },
		"one bit":         func(data, _ []byte) []byte { return slices.Concat(data[:20], []byte{data[20] ^ 1}, data[21:]) },
		"zeros":           func(data, _ []byte) []byte { return make([]byte, len(data)) },
		"another's bytes": func(_, other []byte) []byte { return other },
	} {
		store := &memory{entries: map[string][]byte{}}
		measure(t, store, "comet", "r1", segments)
		good, keys := maps.Clone(store.entries), slices.Collect(maps.Keys(store.entries))
		for i, key := range keys {
			store.entries[key] = damage(good[key], good[keys[(i+1)%len(keys)]])
		}
		for _, tokens := range []int{all, 0} { // the first run also repairs the entries
			if got, embedded := measure(t, store, "comet", "r1", segments); !slices.Equal(got, want) || embedded != tokens {
				t.Errorf("%s: embedded %d tokens, want %d; the rows are equal: %t", name, embedded, tokens, slices.Equal(got, want))
			}
		}
	}
	if got, _ := measure(t, &memory{entries: map[string][]byte{}, err: errors.New("down")}, "comet", "r1", segments); !slices.Equal(got, want) {
		t.Error("a store that fails changes the rows")
	}
}

func TestOnlyChangedSegmentsAreMeasuredAgain(t *testing.T) {
	for _, spec := range []string{"bertscore", "comet"} {
		store := &memory{entries: map[string][]byte{}}
		segments, _ := system("a")
		_, first := measure(t, store, spec, "r1", segments)
		segments[7].References, segments[150].Predictions, segments[280].Source = []string{"corrected"}, []string{"better"}, "mended"
		segments = slices.Delete(segments, 20, 22)
		want, _ := measure(t, nil, spec, "r1", segments)
		if got, embedded := measure(t, store, spec, "r1", segments); !slices.Equal(got, want) || embedded == 0 || embedded > first/50 {
			t.Errorf("%s: embedded %d tokens after %d; the rows are equal: %t", spec, embedded, first, slices.Equal(got, want))
		}
	}
}

func TestATeamGainsNothingFromAnothersRows(t *testing.T) {
	store := &memory{entries: map[string][]byte{}, owner: "one team"}
	segments, tokens := system("a")
	measure(t, store, "bertscore", "r1", segments)
	store.owner = "another"
	if _, embedded := measure(t, store, "bertscore", "r1", segments); embedded != tokens {
		t.Errorf("embedded %d tokens, want all %d of the predictions", embedded, tokens)
	}
}

func TestKeptRowsEqualFreshOnesAfterAnyEdits(t *testing.T) {
	for _, spec := range []string{"bertscore", "bertscore:idf=true", "comet"} {
		m, _ := metrics.New(spec, "")
		rng, store := rand.New(rand.NewPCG(1, 2)), &memory{entries: map[string][]byte{}}
		word := func() string { return strings.Repeat(string(rune('a'+rng.IntN(20))), rng.IntN(3)) }
		systems := [][]metrics.Segment{make([]metrics.Segment, count), make([]metrics.Segment, count)}
		for round := range 40 {
			share := []float64{1, 0.01, 0, 0.3, 0.02}[round%5]
			for i := range count {
				if rng.Float64() < share && (round == 0 || round%2 == 1) {
					shared := metrics.Segment{References: []string{word(), word()}[:1+rng.IntN(2)], Source: "s" + word()}
					systems[0][i], systems[1][i] = shared, shared
				}
				if rng.Float64() < share {
					systems[rng.IntN(2)][i].Predictions = []string{word(), word()}[:rng.IntN(3)]
				}
			}
			from := rng.IntN(count / 4)
			to := count - rng.IntN(count/4)
			_, want, _ := Measure(t.Context(), nil, m, &letters{revision: "r1"}, from, to, nil, systems...)
			_, got, err := Measure(t.Context(), store, m, &letters{revision: "r1"}, from, to, nil, systems...)
			if err != nil || !slices.Equal(got[0].Data, want[0].Data) || !slices.Equal(got[1].Data, want[1].Data) {
				t.Fatalf("%s, round %d: the rows differ: %v", spec, round, err)
			}
		}
	}
}

func TestFolderIsPrivateAndBounded(t *testing.T) {
	folder := Folder{Dir: filepath.Join(t.TempDir(), "cache"), MaxBytes: 25}
	for age, name := range []string{"used", "unused", "new"} {
		if err := folder.Update(t.Context(), "vectors/"+name, func([]byte) []byte { return make([]byte, 10) }); err != nil {
			t.Fatal(err)
		}
		_ = os.Chtimes(filepath.Join(folder.Dir, "vectors", name), time.Time{}, time.Unix(int64(age+1), 0))
		_, _ = folder.Get(t.Context(), "vectors/used")
	}
	for name, mode := range map[string]os.FileMode{".": 0o700, "vectors/used": 0o600, "vectors/new": 0o600} {
		if info, err := os.Stat(filepath.Join(folder.Dir, name)); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if _, err := folder.Get(t.Context(), "vectors/unused"); err == nil {
		t.Error("the entry that was used longest ago is still there")
	}
}

func TestRunsShareAFolderAtTheSameTime(t *testing.T) {
	folder := Folder{Dir: t.TempDir(), MaxBytes: 200_000}
	var runs sync.WaitGroup
	for _, prefix := range []string{"a", "b", "a", "c"} {
		runs.Go(func() {
			segments, _ := system(prefix)
			want, _ := measure(t, nil, "comet", "r1", segments)
			for range 3 {
				if got, _ := measure(t, folder, "comet", "r1", segments); !slices.Equal(got, want) {
					t.Error("the rows differ")
				}
			}
		})
	}
	runs.Wait()
}
