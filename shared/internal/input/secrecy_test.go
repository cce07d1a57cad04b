package input

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/settings"
)

// TestNoMessageQuotesReferences damages files of references in the ways that move text
// into the place of an id, a name or a header, and reads every message that comes of it.
func TestNoMessageQuotesReferences(t *testing.T) {
	// Every word of the references holds "zq" or the secret. None is a well-formed id.
	vocabularies := [][]string{
		of("zqriver", "Zqroad", "zqwater", "zqnight", "zqmarket"),
		of(secret, secret+"१", secret+"2", secret+"_ता", "अ"+secret),
	}
	layouts := map[string][2]string{
		"ref.csv":   {"id,reference,speaker\n", "u$N,$T,s$N"},
		"ref2.csv":  {"reference,id\n", "$T,u$N"},
		"ref3.csv":  {"source,target\n", "w$N,\"$T\""},
		"ref.tsv":   {"", "u$N\t$T"},
		"ref2.tsv":  {"key\ttext\n", "u$N\t$T"},
		"ref.kaldi": {"", "u$N $T"},
		"ref.txt":   {"", "u$N $T"},
		"ref.trn":   {"", "$T (u$N)"},
		"ref.jsonl": {"", `{"id": "u$N", "text": "$T"}`},
		"ref.json":  {`{"u0": "x"`, `, "u$N": "$T"`},
		"ref.stm":   {"", "u$N 1 s 0 1 $T"},
		"ref.sgm":   {"<refset>", `<doc docid="u$N"><seg id="1">$T</seg></doc>`},
	}
	predictions := of("sys.tsv", "u1\tx\nu2\tx\nu3\tx\n", "sys.csv", "source,hyp\nw1,x\nw2,x\n", "sys.txt", "x\nx\nx\nx\nx\n", "sys.ctm", "u1 1 0 1 x\n")
	random := rand.New(rand.NewPCG(12, 0))
	pieces := regexp.MustCompile(`[^\s,"():{}<>=]+|(?s:.)`)
	refused := 0
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		for range 250 {
			words, length := vocabularies[random.IntN(2)], 1+random.IntN(3)
			texts := make([]string, 5)
			for i := range texts {
				for range length {
					texts[i] = strings.TrimSpace(texts[i] + " " + words[random.IntN(len(words))])
				}
			}
			layout := layouts[name]
			if random.IntN(8) == 0 {
				layout[1] = strings.NewReplacer("u$N", "$T", "w$N", "$T", "$T", "u$N").Replace(layout[1])
			}
			tokens := pieces.FindAllString(layout[0]+shaped(layout[1], texts)+map[string]string{"ref.json": "}", "ref.sgm": "</refset>"}[name], -1)
			for range random.IntN(4) {
				switch i, k := random.IntN(len(tokens)), random.IntN(len(tokens)); random.IntN(3) {
				case 0:
					tokens[i] = " "
				case 1:
					tokens[i] = " " + texts[0] + " " + texts[1] + " "
				default:
					tokens[i] += of("\n", ",", "\t", `"`)[k%4]
				}
			}
			content, k := strings.Join(tokens, ""), 2*random.IntN(len(predictions)/2)
			e := example{task: allFour[random.IntN(4)], files: of(name, content, predictions[k], predictions[k+1])}
			e.settings = of(settings.Settings{}, settings.Settings{Missing: "empty"}, settings.Settings{RefField: "gold"}, settings.Settings{By: of("age")})[random.IntN(4)]
			c, err := Load(t.Context(), e.inputs())
			said := fmt.Sprint(err)
			if err == nil {
				for _, w := range c.Warnings {
					said += w.Message
				}
			} else {
				refused++
			}
			if strings.Contains(strings.ToLower(said), "zq") || strings.Contains(said, secret) {
				t.Errorf("%s\ncame of %s:\n%s", said, name, content)
				break
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused, so no message was read")
	}
}
