package bucket

import (
	"path"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/task"
)

// The top-level folders of the bucket.
const (
	// Users write these.
	References  = "references/"
	Predictions = "predictions/"
	Outputs     = "outputs/"

	// Submitters read these, so they hold no secret and no score of a blind benchmark.
	Results      = "results/"
	Leaderboards = "leaderboards/"
	Rules        = "rules/"

	// Only maintainers read these.
	Scores    = "scores/"
	Standings = "standings/"
	Reports   = "reports/"
	Rows      = "rows/"
	Slots     = "slots/"
	Work      = "work/"
)

// MaxKeyBytes is S3's limit on the length of a key.
const MaxKeyBytes = 1024

// Benchmark is one set of references and the systems scored against it.
type Benchmark struct{ Task, Name string }

// Folder is the benchmark's prefix under one of the top-level folders.
func (b Benchmark) Folder(top string) string { return top + b.Task + "/" + b.Name + "/" }

// LeaderboardKey is where the leaderboard's JSON is.
func (b Benchmark) LeaderboardKey() string { return Leaderboards + b.Task + "/" + b.Name + ".json" }

// LeaderboardPageKey is where the leaderboard's page is.
func (b Benchmark) LeaderboardPageKey() string { return Leaderboards + b.Task + "/" + b.Name + ".html" }

// LeaderboardTableKey is where the leaderboard's CSV table is.
func (b Benchmark) LeaderboardTableKey() string { return Leaderboards + b.Task + "/" + b.Name + ".csv" }

// StandingsKey is where the maintainers' leaderboard is, which always has the scores.
func (b Benchmark) StandingsKey() string { return Standings + b.Task + "/" + b.Name + ".json" }

// RulesKey is where teams read the benchmark's rules.
func (b Benchmark) RulesKey() string { return Rules + b.Task + "/" + b.Name + ".json" }

// TeamFolder is the prefix of a team's files.
func (b Benchmark) TeamFolder(team string) string { return b.Folder(Predictions) + team + "/" }

// RankingKey is where the keeper saves the results that the leaderboard was made from.
func (b Benchmark) RankingKey() string { return Work + "rankings/" + b.Task + "/" + b.Name + ".json" }

// SlotsKey is where the list of a team's files that hold a slot is.
func (b Benchmark) SlotsKey(team string) string { return b.Folder(Slots) + team + ".json" }

// ReferenceKey is where a file of the references is. The part is empty for a file
// of the benchmark itself.
func (b Benchmark) ReferenceKey(part, file string) string {
	return b.Folder(References) + inFolder(part, file)
}

// OfLeaderboard returns the benchmark of a key such as leaderboards/asr/b.csv. It also
// reads the keys of standings and rules, which have the same form.
func OfLeaderboard(key string) (Benchmark, bool) {
	top, _, _ := strings.Cut(key, "/")
	b, rest, ok := Cut(top+"/", strings.TrimSuffix(key, path.Ext(key))+"/")
	return b, ok && rest == ""
}

// Submission is one system of a benchmark. One that is in no team may be a folder
// under outputs/ in place of a file. Its predictions key names it all the same.
type Submission struct {
	Benchmark
	Team string // empty for a file that is not in a team's folder
	File string
}

// Submission returns the benchmark's submission whose [Submission.System] is
// system. It reports false if that is neither <file> nor <team>/<file>.
func (b Benchmark) Submission(system string) (Submission, bool) {
	team, file, nested := strings.Cut(system, "/")
	if !nested {
		team, file = "", system
	}
	if !IsName(file) || nested && (!IsName(team) || Ignored(team)) {
		return Submission{}, false
	}
	return Submission{Benchmark: b, Team: team, File: file}, true
}

// ParseSubmission reads a key of the form predictions/<task>/<benchmark>/<file> or
// predictions/<task>/<benchmark>/<team>/<file>. It reports false for any other depth.
func ParseSubmission(key string) (Submission, bool) {
	b, system, ok := Cut(Predictions, key)
	if !ok {
		return Submission{}, false
	}
	return b.Submission(system)
}

// ParseOutput returns the system of a key under outputs/<task>/<benchmark>/<system>/.
func ParseOutput(key string) (Submission, bool) {
	b, rest, ok := Cut(Outputs, key)
	system, _, inFolder := strings.Cut(rest, "/")
	if !ok || !inFolder || !IsName(system) {
		return Submission{}, false
	}
	return Submission{Benchmark: b, File: system}, true
}

// System is the name that results and leaderboards use: <team>/<file>, or <file>.
func (s Submission) System() string { return inFolder(s.Team, s.File) }

// PredictionsKey is where the file was uploaded.
func (s Submission) PredictionsKey() string { return s.Folder(Predictions) + s.System() }

// OutputsFolder is where its files are, if it is a folder.
func (s Submission) OutputsFolder() string { return s.Folder(Outputs) + s.System() + "/" }

// ScoresKey is where the maintainers read its result.
func (s Submission) ScoresKey() string { return ScoresKey(s.PredictionsKey()) }

// ResultKey is where its submitter reads its result.
func (s Submission) ResultKey() string { return ResultKey(s.PredictionsKey()) }

// ReportKey is where its report is.
func (s Submission) ReportKey() string { return s.Folder(Reports) + s.System() + ".html" }

// RowsKey is where its segments' statistics are.
func (s Submission) RowsKey() string { return s.Folder(Rows) + s.System() }

func inFolder(folder, file string) string {
	if folder == "" {
		return file
	}
	return folder + "/" + file
}

// ResultKey maps any key under predictions/, even a misplaced one, to its result.
func ResultKey(predictionsKey string) string {
	return Results + strings.TrimPrefix(predictionsKey, Predictions) + ".json"
}

// ScoresKey is [ResultKey] for the maintainers' result.
func ScoresKey(predictionsKey string) string {
	return Scores + strings.TrimPrefix(predictionsKey, Predictions) + ".json"
}

// SnapshotKey is where the inputs of a job for neural metrics are.
func SnapshotKey(job string) string { return Work + job + "/snapshot.json" }

// ShardsFolder is where a job's workers put their rows. Its name is that of format 1,
// and has nothing to do with a benchmark's parts.
func ShardsFolder(job string) string { return Work + job + "/parts/" }

// ShardKey is where one shard's rows are.
func ShardKey(job string, shard int) string { return ShardsFolder(job) + strconv.Itoa(shard) }

// TriesFolder holds a marker for each retry of one SQS message.
func TriesFolder(messageID string) string { return Work + "tries/" + messageID + "/" }

// Cut reads a key of the form <top><task>/<benchmark>/<rest>. The rest may be
// empty, or hold more slashes.
func Cut(top, key string) (b Benchmark, rest string, ok bool) {
	rest, ok = strings.CutPrefix(key, top)
	steps := strings.SplitN(rest, "/", 3)
	if !ok || len(steps) != 3 || task.Check(steps[0]) != nil || !IsName(steps[1]) {
		return Benchmark{}, "", false
	}
	return Benchmark{Task: steps[0], Name: steps[1]}, steps[2], true
}

// IsName reports whether s can be the name of a benchmark, a part, a team or a
// file. It must be one step of a key, and not one that means another folder.
func IsName(s string) bool {
	return s != "" && s != "." && s != ".." && !strings.Contains(s, "/")
}

// TaskOf returns the task whose function a key under predictions/ starts, or "".
func TaskOf(key string) string {
	for _, name := range task.All() {
		if strings.HasPrefix(key, Predictions+name+"/") {
			return name
		}
	}
	return ""
}

// Ignored reports whether a key or a name is a folder marker or a dot file,
// which consoles and desktops leave behind without the user meaning to.
func Ignored(key string) bool {
	name := key[strings.LastIndexByte(key, '/')+1:]
	return name == "" || name[0] == '.'
}
