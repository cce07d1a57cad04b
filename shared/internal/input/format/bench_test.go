package format

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkReadJSONLines(b *testing.B) {
	for name, text := range map[string]string{"plain": "रात में नदी चढ़ आई और सुबह तक सड़क डूब गई", "escaped": strings.Repeat(`\u0930\u093e\u0924 `, 10)} {
		var content strings.Builder
		for i := range 100_000 {
			fmt.Fprintf(&content, `{"id": "utt-%d", "reference": "%s", "gender": "female", "duration": 3.25}`+"\n", i, text)
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(content.Len()))
			for b.Loop() {
				if _, err := Read(b.Context(), File{Name: "ref.jsonl", Content: content.String(), Reserve: func(int64) error { return nil }}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
