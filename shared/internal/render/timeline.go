package render

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/metrics"
)

const (
	// maxSpeakers is the most pairs of speakers that are drawn, and aligned, for one recording.
	maxSpeakers = 20
	// stripMoments is the width of a strip, in moments. It is about one for each pixel.
	stripMoments = 900
	// A whole recording is drawn in strips of about stripSeconds, but in no more than maxStrips.
	stripSeconds = 300
	maxStrips    = 24
)

// strip is a stretch of a recording, with a lane for each speaker.
type strip struct {
	Ticks []tick
	Pairs shortList[[2]*lane]
}

type lane struct {
	Speaker string
	// Paths holds an SVG path for each class of the style sheet that the lane needs.
	Paths map[string]string
}

// momentClasses gives the classes for the reference's lanes, and then for the prediction's.
var momentClasses = [2]map[analysis.Moment]string{
	{analysis.Agreed: "agreed", analysis.Confused: "S", analysis.Alone: "D", analysis.Unscored: "unscored"},
	{analysis.Agreed: "agreed", analysis.Confused: "S", analysis.Alone: "I", analysis.Unscored: "unscored"},
}

// strips draws a recording in one strip, or in several if it is shown whole.
func (q *quoter) strips(v *analysis.View, s metrics.Segment) (all []strip) {
	count := 1
	t := v.Timeline(s, func(seconds float64) int {
		if q.room == whole {
			count = int(min(math.Ceil(seconds/stripSeconds), maxStrips))
		}
		return count * stripMoments
	})
	for n := 0; t != nil && n < count; n++ {
		one := strip{Pairs: firstOf(t.Pairs, q.room.limit(maxSpeakers), func(pair [2]*analysis.Lane) (lanes [2]*lane) {
			for side, l := range pair {
				if l != nil {
					lanes[side] = &lane{speakerName(l.Speaker), pathsOf(l.Moments[n*stripMoments:(n+1)*stripMoments], momentClasses[side])}
				}
			}
			return lanes
		})}
		for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
			one.Ticks = append(one.Ticks, tick{across(share), clock(t.Start + (t.End-t.Start)*(float64(n)+share)/float64(count))})
		}
		all = append(all, one)
	}
	return all
}

func speakerName(name string) string { return cmp.Or(safeName(name), "(no name)") }

// pathsOf draws each run of like moments as a level line.
func pathsOf(moments []analysis.Moment, classes map[analysis.Moment]string) map[string]string {
	lines := map[string][]string{}
	for from, to := 0, 0; from < len(moments); from = to {
		for to < len(moments) && moments[to] == moments[from] {
			to++
		}
		if class := classes[moments[from]]; class != "" {
			lines[class] = append(lines[class], fmt.Sprintf("M%d 0H%d", from, to))
		}
	}
	paths := map[string]string{}
	for class := range lines {
		paths[class] = strings.Join(lines[class], "")
	}
	return paths
}

// clock writes seconds as minutes and seconds.
func clock(seconds float64) string {
	whole := math.Round(max(seconds, 0))
	return fmt.Sprintf("%.0f:%02.0f", math.Floor(whole/60), math.Mod(whole, 60))
}

// speakersText names two speakers who were matched.
func speakersText(pair *metrics.SpeakerPair) string {
	reference, prediction := leftToRight(speakerName(pair.Reference)), leftToRight(speakerName(pair.Prediction))
	switch {
	case pair.Missed:
		return "Speaker " + reference + ", who has no match"
	case pair.Added:
		return "Predicted speaker " + prediction + ", who has no match"
	}
	return "Speaker " + reference + ", matched with " + prediction
}
