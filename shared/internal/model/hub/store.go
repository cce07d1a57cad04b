// Package hub keeps models in a folder, and downloads them from Hugging Face or
// another hub with the same protocol. Downloads are retried and resumed, and
// every file is checked against the hub's checksum.
//
// The image's build downloads its models with this package, and does so again
// only if this package or one that it imports changes. So it must import little.
package hub

import (
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/model/catalog"
	"github.com/tula-eval/tula/shared/internal/model/files"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Store is a folder of models. For the model owner/name, the folder holds:
//
//	owner--name/<commit>/...      the model's files; the weights arrive last
//	owner--name/refs/<revision>   the commit that a branch or tag named when it was fetched
//
// Set its fields before the first call. Calls must not be concurrent, but several
// processes may use one folder.
type Store struct {
	Dir      string
	Endpoint string        // the hub's URL; Hugging Face's if empty
	Token    string        // sent to Endpoint and to no other host
	Timeout  time.Duration // how long the hub may send nothing; a minute if 0
	Download bool          // whether a model that is not in Dir may be downloaded
	Folders  bool          // whether a model's name may be any folder on this machine
	// Progress, if not nil, is told how far each long step has come.
	Progress func(Progress)
	// CheckTokenizer, if not nil, can refuse a model before its weights are downloaded.
	CheckTokenizer func(dir string, c files.Config) error

	firstWait time.Duration           // before the first retry; a second if 0
	digests   map[string]folderDigest // by folder
}

// Progress says how far a download or a measurement has come.
type Progress struct {
	Label       string
	Bytes       bool // Done and Total count bytes, not segments
	Done, Total int64
}

// Model says where a model's files are and which revision they are.
type Model struct {
	Dir, Revision string
	// Encoder is the folder with the configuration and the tokeniser of a COMET
	// model's encoder. It is empty for a model for BERTScore.
	Encoder string
}

// FromEnvironment returns the store of a user of the command. It may download and
// read folders, and it is in the user's cache unless TULA_MODELS names a folder.
// It also reads HF_ENDPOINT, HF_TOKEN and HF_HUB_DOWNLOAD_TIMEOUT.
func FromEnvironment(getenv func(string) string) Store {
	timeout, _ := time.ParseDuration(getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s")
	return Store{
		Dir:      cmp.Or(getenv("TULA_MODELS"), InCache(getenv, "models")),
		Endpoint: getenv("HF_ENDPOINT"),
		Token:    getenv("HF_TOKEN"),
		Timeout:  max(timeout, 0),
		Download: true,
		Folders:  true,
	}
}

// InCache gives a path in the user's cache, or "" for a user who has none.
// functions/bertscore/get-onnxruntime.sh follows the same rule.
func InCache(getenv func(string) string, path string) string {
	if cache := getenv("XDG_CACHE_HOME"); cache != "" {
		return filepath.Join(cache, "tula", path)
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, ".cache", "tula", path)
	}
	return ""
}

// Report calls Progress if it is set.
func (s *Store) Report(p Progress) {
	if s.Progress != nil {
		s.Progress(p)
	}
}

// LocateBERT finds a model for BERTScore, and downloads it if it is missing.
func (s *Store) LocateBERT(ctx context.Context, want catalog.Entry) (Model, error) {
	if s.Folders && isFolder(want.Name, files.ConfigJSON) {
		return s.identify(want, Model{Dir: want.Name}, want.Name, files.Safetensors)
	}
	model, err := s.lookUp(want, files.Safetensors)
	if err != nil {
		return Model{}, err
	}
	switch layers := layersIn(model.Dir); {
	case layers >= max(want.Layer, 0):
		return model, nil
	case !s.Download && layers >= 0:
		return Model{}, problem.Errorf(problem.BadSettings, "%s is installed only up to layer %d; ask for no higher layer, or install it with layer=%d", want.Name, layers, want.Layer)
	}
	return s.fetchBERT(ctx, want, false)
}

// LocateCOMET finds a model for COMET, and downloads whatever is missing.
func (s *Store) LocateCOMET(ctx context.Context, want catalog.Entry) (Model, error) {
	if s.Folders && isFolder(want.Name, files.HParams) {
		encoder, err := s.locateEncoder(ctx, want.Name, true)
		if err != nil {
			return Model{}, err
		}
		return s.identify(want, Model{Dir: want.Name, Encoder: encoder}, encoder, files.HParams, files.Checkpoint)
	}
	model, err := s.lookUp(want, files.Checkpoint)
	if err != nil {
		return Model{}, err
	}
	if !files.Exists(model.Dir, files.Checkpoint) {
		return s.fetchCOMET(ctx, want)
	}
	model.Encoder, err = s.locateEncoder(ctx, model.Dir, false)
	return model, err
}

// IsCOMET reports whether a name is that of a folder or an installed model with COMET's files.
func (s *Store) IsCOMET(want catalog.Entry) bool {
	model, _ := s.lookUp(want, files.HParams)
	return s.Folders && files.Exists(want.Name, files.HParams) || files.Exists(model.Dir, files.HParams)
}

// locateEncoder finds the configuration and the tokeniser of the encoder that the
// COMET model in dir names. It needs no weights: they are in the checkpoint. Only
// a model in a user's own folder may name another folder.
func (s *Store) locateEncoder(ctx context.Context, dir string, mayBeFolder bool) (string, error) {
	settings, err := files.ReadHParams(dir)
	if err != nil {
		return "", err
	}
	if mayBeFolder && isFolder(settings.Encoder, files.ConfigJSON) {
		return settings.Encoder, nil
	}
	want := catalog.Entry{Name: catalog.Find(settings.Encoder).Name}
	encoder, err := s.lookUp(want, files.ConfigJSON)
	if err == nil && !files.Exists(encoder.Dir, files.ConfigJSON) {
		encoder, err = s.fetch(ctx, want, files.ConfigJSON, func(r *repository, to Model) error { return s.fetchTokenizer(ctx, r, to, 0) })
	}
	return encoder.Dir, problem.At("the encoder that "+filepath.Join(dir, files.HParams)+" names", err)
}

// home gives the folder of a model's revisions, which is always directly inside Dir.
func (s *Store) home(want catalog.Entry) (string, error) {
	parts := strings.Split(want.Name, "/")
	if len(parts) > 2 || slices.ContainsFunc(parts, badName) {
		return "", problem.Errorf(problem.BadSettings, "%q is not the name of a model on Hugging Face, such as FacebookAI/roberta-base", want.Name)
	}
	if want.Revision != "" && slices.ContainsFunc(strings.Split(want.Revision, "/"), badName) {
		return "", problem.Errorf(problem.BadSettings, "revision %q is not a branch, a tag or a commit", want.Revision)
	}
	if s.Dir == "" {
		return "", problem.Errorf(problem.Unavailable, "Tula has no folder for its models; set TULA_MODELS or HOME")
	}
	return filepath.Join(s.Dir, strings.Join(parts, "--")), nil
}

// badName applies Hugging Face's rules for the names of owners and models.
func badName(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	return s == "" || len(s) > 96 || strings.Trim(s, allowed) != "" || strings.Trim(s, ".-") != s ||
		strings.Contains(s, "--") || strings.Contains(s, "..")
}

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

func isCommit(s string) bool { return isHex(s, 40) }

func refPath(home, revision string) string {
	return filepath.Join(home, "refs", url.PathEscape(cmp.Or(revision, "main")))
}

// lookUp says where a revision's files would be. It returns the zero Model for a
// branch or tag that was never fetched.
//
// An image may hold a model only at a pinned revision. So where nothing can be downloaded,
// asking for no revision finds the one commit that has the needed file.
func (s *Store) lookUp(want catalog.Entry, needed string) (Model, error) {
	home, err := s.home(want)
	if err != nil {
		return Model{}, err
	}
	commit := want.Revision
	if installed, _ := fs.Glob(os.DirFS(home), "*/"+needed); commit == "" && !s.Download && len(installed) == 1 {
		commit, _, _ = strings.Cut(installed[0], "/")
	}
	if !isCommit(commit) {
		ref, _ := os.ReadFile(refPath(home, want.Revision))
		if commit = string(ref); !isCommit(commit) {
			return Model{}, nil
		}
	}
	return Model{Dir: filepath.Join(home, commit), Revision: commit}, nil
}

// layersIn counts the layers whose weights are in dir: -1 if it has no whole weights file.
func layersIn(dir string) int {
	if dir == "" {
		return -1
	}
	w, err := files.OpenSafetensors(dir, files.Safetensors)
	if err != nil {
		return -1
	}
	defer w.File.Close()
	return w.Layers()
}
