package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/stats"
)

// Significance is the p-value below which two systems count as different.
const Significance = stats.Significance

// Leaderboard lists a benchmark's systems: the ranked ones, best first, and
// then the others by name. It holds no text from any file but the names of systems and parts.
type Leaderboard struct {
	Format int `json:"format"`
	// Version is that of the Tula that ranked the systems.
	Version   string `json:"version,omitempty"`
	Task      string `json:"task"`
	Benchmark string `json:"benchmark"`
	// Blind is set if the scores, ranks and checks are withheld. See [Leaderboard.Blinded].
	Blind bool `json:"blind,omitempty"`
	// Rules is nil for a leaderboard that is not in a bucket.
	Rules *Rules `json:"rules,omitempty"`
	// Metric is the spec that ranks: the results' primary. It is empty until there is a result.
	Metric string `json:"metric"`
	// Extent is that of the ranked systems.
	Extent
	// Parts describes each named part, once some system has a score there. Averages
	// lists the parts of each named mean.
	Parts    map[string]Extent   `json:"parts,omitempty"`
	Averages map[string][]string `json:"averages,omitempty"`
	// Scoring counts the systems that are waiting or running.
	Scoring int        `json:"scoring,omitempty"`
	Systems []Standing `json:"systems"`
	// Tests keeps each p-value under a hash of the two results that it compares,
	// so that the next ranking does not have to read their rows again.
	Tests map[string]float64 `json:"tests,omitempty"`
}

// Rules are those of a competition. A limit of 0 and a zero time mean that there is none.
type Rules struct {
	MaxSubmissions int       `json:"max_submissions,omitempty"`
	MaxPerDay      int       `json:"max_per_day,omitempty"`
	Opens          time.Time `json:"opens,omitzero"`
	Closes         time.Time `json:"closes,omitzero"`
	// Closed is as of the last [Leaderboard.At]. A stored leaderboard is not written again
	// when the benchmark closes, so its JSON never says false.
	Closed bool `json:"closed,omitempty"`
	Blind  bool `json:"blind"`
}

// Role says what a system is to a competition.
type Role string

// The roles. A team's files have one only where the primary files are ranked.
const (
	// Baseline is a system in no team, on a leaderboard that has teams.
	Baseline    Role = "baseline"
	PrimaryFile Role = "primary"
	// Contrastive is any other file of a team. It has scores and no rank.
	Contrastive Role = "contrastive"
)

// Standing is one line of a [Leaderboard].
type Standing struct {
	System string `json:"system"`
	// Team is empty for a file that is in no team's folder.
	Team      string    `json:"team,omitempty"`
	Submitted time.Time `json:"submitted,omitzero"`
	Role      Role      `json:"role,omitempty" enum:"baseline,primary,contrastive"`
	Status    Status    `json:"status"`
	Placing
	// Parts and Averages hold the system's place in each part and named mean. Their
	// Scores hold only the score that ranks, without its details.
	Parts        map[string]Placing `json:"parts,omitempty"`
	Averages     map[string]Placing `json:"averages,omitempty"`
	MissingParts []string           `json:"missing_parts,omitempty"`
	// Error says why a system failed.
	Error *Notice `json:"error,omitempty"`
	// Note says why a result has no rank, where no error does.
	Note     string         `json:"note,omitempty"`
	Checks   *checks.Counts `json:"checks,omitempty"`
	Warnings []Notice       `json:"warnings"`
}

// Placing is a system's place and scores in the whole benchmark, a part or a named mean.
type Placing struct {
	Place
	Scores Scores `json:"scores"`
	// AmongBest is the place when only each team's best is ranked. It is set for
	// those and for the systems in no team, if the leaderboard has teams.
	AmongBest *Place `json:"among_best,omitempty"`
}

// Place is a rank and the test behind it.
type Place struct {
	// Rank is nil for a system that is not ranked. Systems that cannot be told
	// apart share a rank, and the next rank counts them all: 1, 1, 3.
	Rank *int `json:"rank"`
	// PValue tests a ranked system against the last leader above it. So it is
	// under [Significance] for a new leader, and nil for the first system.
	PValue *float64 `json:"p_value,omitempty"`
	// TooFew is set if there are too few units to tell any systems apart.
	TooFew bool `json:"too_few,omitempty"`
}

// Notice is an error or a warning as everyone may read it. Its Message is always
// its code's fixed sentence, because a result's message may quote a team's file.
type Notice struct {
	Code    problem.Code `json:"code"`
	Message string       `json:"message"`
}

// NoticeOf returns the notice of a code.
func NoticeOf(code problem.Code) Notice { return Notice{code, code.Sentence()} }

// UnmarshalJSON drops the message, which a leaderboard from before version 0.3.0 took from a result.
func (n *Notice) UnmarshalJSON(data []byte) error {
	var stored problem.Warning
	err := json.Unmarshal(data, &stored)
	*n = NoticeOf(stored.Code)
	return err
}

// JSON returns the leaderboard as it is stored.
func (l *Leaderboard) JSON() []byte { return document(l) }

// ParseLeaderboard reads what [Leaderboard.JSON] wrote.
func ParseLeaderboard(data []byte) (*Leaderboard, error) {
	l := &Leaderboard{}
	if err := json.Unmarshal(data, l); err != nil {
		return nil, fmt.Errorf("read a leaderboard: %w", err)
	}
	if l.Format != Format {
		return nil, fmt.Errorf("read a leaderboard: its format is %d, and Tula %s reads format %d", l.Format, Version, Format)
	}
	return l, nil
}

// HasTeams reports whether any system belongs to a team.
func (l *Leaderboard) HasTeams() bool {
	return slices.ContainsFunc(l.Systems, func(s Standing) bool { return s.Team != "" })
}

// At returns a copy of the leaderboard that says whether the benchmark is closed at a time.
func (l *Leaderboard) At(now time.Time) *Leaderboard {
	copied := *l
	if l.Rules != nil {
		copied.Rules = new(*l.Rules)
		copied.Rules.Closed = !l.Rules.Closes.IsZero() && now.After(l.Rules.Closes)
	}
	return &copied
}

// Blinded returns what teams may know while the benchmark is blind: which files were
// accepted, in the order of their names. It has no score, rank, check or test.
func (l *Leaderboard) Blinded() *Leaderboard {
	blind := *l
	blind.Blind, blind.Systems, blind.Tests = true, []Standing{}, nil
	for _, s := range l.Systems {
		blind.Systems = append(blind.Systems, Standing{
			System: s.System, Team: s.Team, Submitted: s.Submitted, Role: s.Role, Status: s.Status,
			MissingParts: s.MissingParts, Error: s.Error, Warnings: []Notice{},
		})
	}
	slices.SortFunc(blind.Systems, func(a, b Standing) int { return strings.Compare(a.System, b.System) })
	return &blind
}

// Best returns the leaderboard of each team's best system and of the systems that are
// in no team, ranked among themselves. Where the primary files are ranked, those are the best.
func (l *Leaderboard) Best() *Leaderboard {
	if !l.HasTeams() || l.Blind {
		return l
	}
	best := *l
	best.Systems, best.Tests = []Standing{}, nil
	for _, s := range l.Systems {
		if s.AmongBest != nil {
			s.Placing, s.Parts, s.Averages = s.amongBest(), eachAmongBest(s.Parts), eachAmongBest(s.Averages)
			best.Systems = append(best.Systems, s)
		}
	}
	return &best
}

func (p Placing) amongBest() Placing {
	return Placing{Place: *cmp.Or(p.AmongBest, &Place{}), Scores: p.Scores}
}

func eachAmongBest(all map[string]Placing) (best map[string]Placing) {
	for name, p := range all {
		set(&best, name, p.amongBest())
	}
	return best
}
