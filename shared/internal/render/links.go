package render

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/tula-eval/tula/shared/internal/analysis"
)

// Link leads to another page. With no URL it is only a name.
type Link struct{ Name, URL string }

// Site says where a page stands in a web site. Its methods write the pages with their
// links. A nil Site gives a page that stands alone.
type Site struct {
	// Trail leads from the front page down to this page's parent. Others lead to related pages.
	Trail, Others []Link
	// Segments is the path of the list of the page's segments. One segment's page is
	// under it, named by its row. Every link to these has the parameters in Keep. If the
	// site has no such list, Segments is empty.
	Segments string
	Keep     url.Values
	// Compared holds the Segments of the two systems that a comparison is about.
	Compared [2]string
}

// listURL leads to the segments that a query chooses.
func (s *Site) listURL(q analysis.Query) string {
	// A looping model can write one word that is longer than a URL may be.
	if s == nil || s.Segments == "" || len(q.Was)+len(q.Became)+len(q.Word)+len(q.Group)+len(q.Keyword) > messageBytes {
		return ""
	}
	return s.url("", q.Values())
}

// segmentURL leads to the page of segment i.
func (s *Site) segmentURL(part, metric string, i int) string {
	if s == nil || s.Segments == "" {
		return ""
	}
	return s.url("/"+strconv.Itoa(i+1), analysis.Query{Part: part, Metric: metric}.Values())
}

func (s *Site) url(path string, values url.Values) string {
	if maps.Copy(values, s.Keep); len(values) > 0 {
		path += "?" + values.Encode()
	}
	return s.Segments + path
}

// queryOf chooses all the segments of a view.
func queryOf(v *analysis.View) analysis.Query {
	return analysis.Query{Part: v.Part.Name, Metric: v.Spec}
}
