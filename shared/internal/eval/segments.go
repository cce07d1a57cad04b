package eval

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
)

// WriteSegments writes each segment's own scores as JSON Lines, in the
// references' order:
//
//	{"system":"a.txt","row":1,"id":"utt-1","scores":{"wer":0.25}}
func (e *Evaluation) WriteSegments(w io.Writer) error {
	quote := func(s string) []byte {
		quoted, _ := json.Marshal(s) // any string encodes
		return escapeControls(quoted)
	}
	system, specs := quote(e.Result.System), make([][]byte, len(e.Columns))
	for i, c := range e.Columns {
		specs[i] = quote(c.Spec)
	}
	out := bufio.NewWriter(w)
	for row := range e.Result.Segments {
		line := append(append(out.AvailableBuffer(), `{"system":`...), system...)
		line = strconv.AppendInt(append(line, `,"row":`...), int64(row+1), 10)
		if e.Corpus != nil && e.Corpus.IDs != nil {
			line = append(append(line, `,"id":`...), quote(e.Corpus.IDs[row])...)
		}
		line = append(line, `,"scores":{`...)
		for i, c := range e.Columns {
			if i > 0 {
				line = append(line, ',')
			}
			line = appendValue(append(append(line, specs[i]...), ':'), c.Metric.Value(c.Rows.Row(row)))
		}
		if _, err := out.Write(append(line, "}}\n"...)); err != nil {
			return err
		}
	}
	return out.Flush()
}

func appendValue(dst []byte, v float64) []byte {
	if !defined(v) {
		return append(dst, "null"...)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}
