package benchmark

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// This file decides, from names alone, what each file of a folder is for.

// layout sorts the names of the files that are directly in one folder. All its lists are in name order.
type layout struct {
	settings, params string   // benchmark.json, and ULCA's params.json
	references       []string // ref* and data.json, or those that the settings list
	packed           []string // ref*.zip, and a page such as ref.md
	sources          []string // src* and source*
	resources        []string // the side files that are known by their names
	others, zips     []string
	// misnamed lists the files that look like benchmark.json, and are not it.
	misnamed []string
}

var likeSettings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(copy of )?benchmarks?\b.*\.(json[c5]?|ya?ml|toml)\b|^benchmark[_.]\w+\.json$|^benchmark_\w+\.json\.txt$`)
})

// layoutOf ignores the names that have a slash, and the side files that the settings name.
func layoutOf(names []string, s settings.Settings) (l layout) {
	named := sideFiles(s)
	for _, name := range slices.Sorted(slices.Values(names)) {
		lower := strings.ToLower(name)
		switch extension := path.Ext(lower); {
		case strings.Contains(name, "/") || input.Skipped(name) || slices.Contains(named, name):
		case slices.Contains(s.References, name):
			l.references = append(l.references, name)
		case lower == "benchmark.json" && l.settings == "":
			l.settings = name
		case lower == "params.json":
			l.params = name
		case strings.Contains(lower, "benchmark") && likeSettings().MatchString(lower):
			l.misnamed = append(l.misnamed, name)
		case input.KindOf(name) != "" && !input.IsDocument(name):
			l.resources = append(l.resources, name)
		case strings.HasPrefix(lower, "ref") && extension == ".zip", lower == "ref.md", lower == "ref.html":
			l.packed = append(l.packed, name)
		case extension == ".zip":
			l.zips = append(l.zips, name)
		case input.IsDocument(name):
		case s.References == nil && (strings.HasPrefix(lower, "ref") || strings.TrimSuffix(lower, ".gz") == "data.json"):
			l.references = append(l.references, name)
		case strings.HasPrefix(lower, "src") || strings.HasPrefix(lower, "source"):
			l.sources = append(l.sources, name)
		default:
			l.others = append(l.others, name)
		}
	}
	if l.settings != "" { // Beside the real one, a backup or a file in another language is no mistake.
		l.misnamed = slices.DeleteFunc(l.misnamed, input.IsDocument)
	}
	return l
}

// sideFiles lists the files that the settings name, but for the references.
func sideFiles(s settings.Settings) (names []string) {
	for _, kind := range resourceKinds {
		if _, name := cutColumns(kind, *resourceSetting(&s, kind)); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// named returns the files whose names say that they are the references.
func (l layout) named() []string {
	if l.references != nil {
		return l.references
	}
	return l.packed
}

// chosen returns the references of a folder that has no parts, or nil if it has none.
func (l layout) chosen() []string {
	for _, candidates := range [][]string{l.others, l.misnamed, l.zips} {
		if l.named() == nil && candidates != nil {
			if len(candidates) > 1 {
				return nil
			}
			return candidates
		}
	}
	return l.named()
}

// isPart reports whether a subfolder with this layout is a part of the benchmark.
func (l layout) isPart() bool { return l.named() != nil || l.settings != "" }

// used lists the files that a score may depend on.
func (l layout) used() []string {
	names := slices.Concat(l.named(), l.sources, l.resources, l.misnamed, []string{l.settings, l.params})
	if l.named() == nil {
		names = slices.Concat(names, l.others, l.zips)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// MayHaveParts reports whether a folder's subfolders matter, given the names of
// the files that are directly in it. If not, there is no need to list them.
func MayHaveParts(names []string, s settings.Settings) bool { return layoutOf(names, s).named() == nil }

// HasNamedReferences reports whether any of a folder's files is called ref* or data.json.
func HasNamedReferences(names []string) bool {
	return layoutOf(names, settings.Settings{}).references != nil
}

// Used returns, in name order, those files of a benchmark's folder that a score may depend on,
// given the settings in its benchmark.json. A name is a path inside the folder, such as en-ta/ref.txt.
func Used(names []string, s settings.Settings) []string {
	used := layoutOf(names, s).used()
	for _, name := range sideFiles(s) {
		if slices.Contains(names, name) && MayBeUsed(name) {
			used = append(used, name)
		}
	}
	if MayHaveParts(names, s) {
		for folder, inside := range subfolders(names) {
			l := layoutOf(inside, settings.Settings{References: s.References})
			files := l.used()
			if l.settings != "" { // A part's settings may name any of its files.
				files = slices.DeleteFunc(inside, func(name string) bool { return strings.Contains(name, "/") })
			} else if !l.isPart() {
				files = []string{firstData(inside)}
			}
			for _, name := range files {
				if name != "" {
					used = append(used, folder+"/"+name)
				}
			}
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}

// MayBeUsed reports whether a file with this path inside a benchmark's folder
// could ever be among the [Used] ones.
func MayBeUsed(name string) bool { return !input.Skipped(name) }

// firstData returns the first of a subfolder's files that could hold references, or "".
func firstData(names []string) (first string) {
	for _, name := range names {
		if (!input.IsDocument(name) || input.IsZip(name)) && input.KindOf(name) == "" {
			first = min(cmp.Or(first, name), name)
		}
	}
	return first
}

// subfolders groups the paths by their first step, and takes that step off.
func subfolders(names []string) map[string][]string {
	folders := map[string][]string{}
	for _, name := range names {
		if folder, rest, ok := strings.Cut(name, "/"); ok && folder != "" && !input.Skipped(name) {
			folders[folder] = append(folders[folder], rest)
		}
	}
	return folders
}
