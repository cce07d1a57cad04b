package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheBarWaitsASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		p := newProgress(&screen, 80)
		after := func(wait time.Duration) string {
			time.Sleep(wait)
			synctest.Wait()
			p.mu.Lock()
			defer p.mu.Unlock()
			defer screen.Reset()
			return screen.String()
		}
		p.show("Scoring \x1b[2J", false, 1, 4)
		if got := after(progressDelay - time.Millisecond); got != "" {
			t.Errorf("a quick run drew %q", got)
		}
		if got := after(time.Second); !strings.Contains(got, "Scoring") || !strings.Contains(got, "25%") || strings.Contains(got, "\x1b[2J") {
			t.Errorf("a slow run drew %q", got)
		}
		p.show("Resampling", false, 1, 2)
		if got := after(time.Second); !strings.HasPrefix(got, eraseLine) || !strings.Contains(got, "50%") {
			t.Errorf("the next step drew %q", got)
		}
		p.clear()
		if got := after(time.Second); got != eraseLine {
			t.Errorf("the end drew %q", got)
		}
	})
}
