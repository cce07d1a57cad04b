package format

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/structure"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// parseWhole makes one segment of all the lines of a file.
func parseWhole(in *source) (*Records, error) {
	if err := in.refuseOtherFormats(); err != nil {
		return nil, err
	}
	if found := in.pageStructure(); found != nil {
		return nil, in.origin.Errorf(problem.BadFormat, found.Row+1, "the lines %s, which would be scored as words; %s", found.What, found.Cure)
	}
	s := in.newPages()
	s.Add(in.text)
	return s, nil
}

// pageStructure looks at the first lines of a file that will be one segment.
func (in *source) pageStructure() *structure.Finding {
	const most = 10_000
	lines := strings.SplitN(in.text, "\n", most+1)
	return structure.Find(lines[:min(len(lines), most)], nil, structure.Page)
}
