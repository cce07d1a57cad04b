package format

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func isNLP(in *source) bool { return strings.HasPrefix(in.start, "token|speaker|") }

// parseNLP reads Rev's format for one recording: a header, and then a line for each token,
// with bars between the columns. Each token is a turn, with its punctuation around it.
func parseNLP(in *source) (*Records, error) {
	if err := checkLineEnds(in.Name, in.text); err != nil {
		return nil, err
	}
	var header []string
	var turns []Turn
	number := 0
	for line := range strings.Lines(in.text) {
		if number++; IsBlank(line) {
			continue
		}
		const mostColumns = 50
		cells := strings.SplitN(strings.TrimSpace(line), "|", min(mostColumns, strings.Count(line, "|")+1))
		cell := func(name string) string {
			if i := slices.Index(header, name); i >= 0 {
				return strings.TrimSpace(cells[i])
			}
			return ""
		}
		switch {
		case header == nil && (len(cells) < 2 || !slices.Contains(cells, "token")):
			return nil, in.notFormat("header such as token|speaker|ts|endTs|punctuation")
		case header == nil:
			header = cells
			continue
		case len(cells) != len(header) || slices.Equal(cells, header):
			return nil, in.origin.Errorf(problem.BadFormat, number, "the line is not a token with the header's %d columns; give it each of them once", len(header))
		case len(turns) == MaxCharacters:
			return nil, tooLongError(in.origin, number)
		}
		start, hasStart := parseNumber(cell("ts"))
		end, hasEnd := parseNumber(cell("endTs"))
		span := Span{Speaker: cell("speaker"), Start: start, End: max(start, end), Timed: hasStart && hasEnd}
		turns = append(turns, Turn{span, cell("prepunctuation") + cell("token") + cell("punctuation")})
		if err := in.cover(turnCost * int64(len(turns))); err != nil {
			return nil, err
		}
	}
	s := in.newRecords()
	s.Add(joinTurns(turns))
	s.setExtra(&Extra{Turns: settleSpeakers(turns)})
	return s, nil
}
