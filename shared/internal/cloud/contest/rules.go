// Package contest holds the rules of a shared task: which of a team's files are
// scored, and which of them is ranked. Package pipeline enforces them.
//
// Its [Desk] does what a team may do, with a team's rights alone. So `tula submit`
// and the portal, which may not read the references, share it with the API.
package contest

import (
	"encoding/json"
	"fmt"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// rulesFormat numbers the layout of [Rules].
const rulesFormat = 1

// Rules is what teams may know of a benchmark. The keeper stores it under rules/.
type Rules struct {
	Format    int    `json:"format"`
	Task      string `json:"task"`
	Benchmark string `json:"benchmark"`
	// Settings holds the rules, and the settings that say how predictions are read.
	Settings settings.Settings `json:"settings"`
	// References is a hash that changes whenever the benchmark's scores could.
	References string `json:"references"`
	// WasBlind says that the benchmark is or has been blind, so that it ranks only primary files.
	WasBlind bool `json:"was_blind,omitempty"`
	// Held says that it is blind only because its benchmark.json was deleted. A clean-up
	// deletes that file before the references, and must not publish the scores.
	Held bool `json:"held,omitempty"`
	// Invalid says that benchmark.json has a mistake. No file is scored until it is corrected.
	Invalid bool `json:"invalid,omitempty"`
}

// RulesOf takes from a benchmark's settings those that teams may know.
func RulesOf(b bucket.Benchmark, s settings.Settings) *Rules {
	s = s.Without(settings.Scoring).Without(settings.File)
	s.References, s.RefField, s.Where = nil, "", nil
	return &Rules{Format: rulesFormat, Task: b.Task, Benchmark: b.Name, Settings: s, WasBlind: s.Blind}
}

// JSON returns the rules as they are stored.
func (r *Rules) JSON() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // JSON can encode every field
	return append(data, '\n')
}

// ParseRules reads what [Rules.JSON] wrote.
func ParseRules(data []byte) (*Rules, error) {
	r := &Rules{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("read a benchmark's rules: %w", err)
	}
	if r.Format != rulesFormat {
		return nil, fmt.Errorf("read a benchmark's rules: their format is %d, and Tula %s reads format %d", r.Format, eval.Version, rulesFormat)
	}
	return r, nil
}

// Shown returns the rules as a leaderboard shows them.
func (r *Rules) Shown() *eval.Rules {
	count := func(limit settings.Limit) int {
		if limit == settings.Unlimited {
			return 0
		}
		return int(limit)
	}
	shown := &eval.Rules{MaxSubmissions: count(r.Settings.SubmissionLimit()), MaxPerDay: count(r.Settings.MaxPerDay), Blind: r.Settings.Blind}
	shown.Opens, shown.Closes = r.Settings.Times()
	return shown
}
