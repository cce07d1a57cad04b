package format

import (
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// shape is a family of files in one format, of which build gives the one of size n.
type shape struct {
	format, name string
	build        func(t testing.TB, n int) string
}

// repeated lists the openers, separators and letters that are put into each sample, many times over.
var repeated = []string{
	"<", "<!--", "<rt>", "<a>", "<a/>", ` a=""`, "&", "&#1", "{", "{ a / b } ", "[", "[a](", `"`, `\`, "(", "*a ", "`", "|", ",", ";", "\t", "\n", " ", "a", "1:",
}

// shapes yields, for each sample, its text with each opener repeated at its start, in its first
// word and at its end, and with each of its lines repeated. Then come files that use one long value many times.
func shapes() iter.Seq[shape] {
	return func(yield func(shape) bool) {
		for i, s := range samples {
			insert := func(at int, piece string) bool {
				return yield(shape{s.format, fmt.Sprintf("sample %d with %.30q at %d", i, piece, at), func(t testing.TB, n int) string {
					return s.file(t, s.content[:at]+strings.Repeat(piece, n)+s.content[at:])
				}})
			}
			for _, at := range []int{0, strings.IndexAny(s.content, " >"), strings.Index(s.content, "one") + 1, len(s.content)} {
				for _, piece := range repeated {
					if !insert(max(0, at), piece) {
						return
					}
				}
			}
			at := 0
			for line := range strings.Lines(s.content) {
				if at += len(line); !insert(at, line) {
					return
				}
			}
		}
		for _, s := range sharedValues {
			if !yield(s) {
				return
			}
		}
	}
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func long(n int) string { return strings.Repeat("long ", 4*n) }

var sharedValues = []shape{
	{"xlsx", "one shared text", func(t testing.TB, n int) string {
		return packWorkbook(t, strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, n)+"\x00<si><t>"+long(n)+"</t></si>")
	}},
	{"xlsx", "one shared text in one row", func(t testing.TB, n int) string {
		return packWorkbook(t, "<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, n)+"</row>\x00<si><t>"+long(n)+"</t></si>")
	}},
	{"xlsx", "a diagonal", func(t testing.TB, n int) string {
		return packWorkbook(t, "<row>"+strings.Repeat(`<c><v>1</v></c>`, n)+"</row>"+strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, n))
	}},
	{"parquet", "a dictionary", func(t testing.TB, n int) string { return packParquet(t, strings.Repeat(long(n)+"\n", n)) }},
	{"parquet", "shared prefixes", func(t testing.TB, n int) string {
		type row struct {
			Hyp string `parquet:"hyp,delta"`
		}
		return parquetOf(t, slices.Repeat([]row{{long(n)}}, n), parquet.PageBufferSize(1<<30))
	}},
	{"wmt", "a long id", func(_ testing.TB, n int) string {
		return `<dataset><doc id="` + long(n) + `"><hyp>` + numbered(n, `<seg id="%d"/>`) + "</hyp></doc></dataset>"
	}},
	{"sgml", "a long domain", func(_ testing.TB, n int) string {
		return `<tstset><doc domain="` + long(n) + `">` + numbered(n, "<seg id=%d><!--</seg>") + "</doc></tstset>"
	}},
	{"xml", "an entity", func(_ testing.TB, n int) string {
		return `<!DOCTYPE r [<!ENTITY e "` + long(n) + `">]><r>` + strings.Repeat("<Name><SourceName>&e;</SourceName></Name>", n) + "</r>"
	}},
	{"alto", "hyphens", func(_ testing.TB, n int) string {
		return `<alto><Page><String CONTENT="a"/>` + strings.Repeat(`<HYP CONTENT="-----"/>`, n) + "</Page></alto>"
	}},
	{"trn", "nested choices", func(_ testing.TB, n int) string { return "{ " + strings.Repeat("{ a / b } ", n) + "} (u1)" }},
	{"csv", "long lines of one cell", func(_ testing.TB, n int) string { return "hyp\n" + strings.Repeat(long(10)+"\n", n) }},
	{"jsonl", "many fields", func(_ testing.TB, n int) string { return numbered(n, `{"hyp": "a", "f%d": 1}`) }},
	{"jsonl", "many candidates", func(_ testing.TB, n int) string { return numbered(n, `{"hyp%d": "a"}`) }},
	{"json", "a long name of a column", func(_ testing.TB, n int) string {
		return `{"columns": ["hyp", "` + long(n) + `"], "data": [` + strings.Repeat(`["a", 1], `, n) + `["a", 1]]}`
	}},
	{"json", "a long channel", func(_ testing.TB, n int) string {
		return `{"results": {"channel_labels": {"channels": [{"channel_label": "` + long(n) + `", "items": [` +
			strings.Repeat(`{"alternatives": [{"content": "a"}]}, `, n) + strings.Repeat(`{"type": "punctuation", "alternatives": [{"content": "....."}]}, `, n) + `{}]}]}}}`
	}},
}

// readWithin reads a file that may cost 20 times its size, and returns the bytes that this allocated and was charged.
func readWithin(t testing.TB, format, content string) (allocated, charged uint64) {
	var before, after runtime.MemStats
	f, charged := limited(format, content, 20*int64(len(content))), uint64(len(content))
	reserve := f.Reserve
	f.Reserve = func(bytes int64) error { charged += uint64(bytes); return reserve(bytes) }
	runtime.ReadMemStats(&before)
	_, err := Read(t.Context(), f)
	runtime.ReadMemStats(&after)
	if err != nil && problem.As(err) == nil {
		t.Fatal(err)
	}
	return after.TotalAlloc - before.TotalAlloc, charged
}

// TestWorkIsInLineWithSize reads each shape at two sizes. Work that grew with the square of the size would grow 64 times.
// The memory must also be in line with what the budget was charged.
func TestWorkIsInLineWithSize(t *testing.T) {
	const small, times, noise, mostPerByte = 100, 8, 256 << 10, 16
	for s := range shapes() {
		first, _ := readWithin(t, s.format, s.build(t, small))
		content := s.build(t, times*small)
		second, charged := readWithin(t, s.format, content)
		if second > mostPerByte*charged+noise {
			t.Errorf("%s, %s: %d bytes were allocated, and only %d were charged", s.format, s.name, second, charged)
		}
		if second > 3*times*first+noise {
			t.Errorf("%s, %s: %d bytes were allocated, and %d for %d times the size", s.format, s.name, first, second, times)
		}
	}
}

// BenchmarkSlowestShape finds what allocations cannot show, such as a search that starts again at each opener.
// It reports the most time that any shape takes for a byte that it is charged.
func BenchmarkSlowestShape(b *testing.B) {
	for b.Loop() {
		slowest, name := 0.0, ""
		for s := range shapes() {
			content := s.build(b, 8000)
			f, charged := limited(s.format, content, 16<<20), int64(len(content))+64<<10
			reserve := f.Reserve
			f.Reserve = func(bytes int64) error { charged += bytes; return reserve(bytes) }
			start := time.Now()
			if _, err := Read(b.Context(), f); err != nil && problem.As(err) == nil {
				b.Fatal(err)
			}
			if perByte := float64(time.Since(start)) / float64(charged); perByte > slowest {
				slowest, name = perByte, s.format+", "+s.name
			}
		}
		b.ReportMetric(slowest, "ns/byte")
		b.Log(name)
	}
}
