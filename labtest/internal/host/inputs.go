package host

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A resumed result vouches for the agent only if nothing that the agent depends on
// has changed. Its code is in the test binary. What else it reads cannot be seen,
// so a run notes every file of the module that could be a prompt or a setting.

// binaryDigest identifies the code under test. It is "" if the binary cannot be
// read, and then matches no other.
var binaryDigest = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
})

const (
	maxInputs     = 5000    // files, those of the test's own package first
	maxInputBytes = 1 << 20 // of a larger file, its start and its size are noted
	hashSize      = 4
)

var (
	// Folders and files that are code, or that labtest and go test write themselves.
	// A changed golden shows in its own case, and a run that is resumed may be recording.
	otherFolder = regexp.MustCompile(
		`(^|/)(\.[^/]+|vendor|node_modules|results|testdata/(golden|replay|baselines|fuzz))$`)
	otherFile = regexp.MustCompile(`\.(go|golden|log|out|test|exe)$|(^|/)go\.(mod|sum|work)$`)
	ownOutput = regexp.MustCompile(`^\{"(Time|ImportPath|Action)":|^\{\s*"(\w*schema|labtest_\w+)": ?\d|` +
		`<testsuites name="labtest"|(?is)^<!doctype html>.*labreport`)

	// A prompt has two characters or more, unlike a switch such as GIT_TERMINAL_PROMPT=0.
	modelVariable = regexp.MustCompile(`^(\w+_)?((MODEL|PROMPT)_(ID|NAME|FILE|VERSION)=|MODEL=|TEMPERATURE=|PROMPT=..)`)
)

type input struct {
	path string // absolute
	name string // within the module
	// note is the hash of its name within the module, and then that of its content.
	note [2 * hashSize]byte
}

func newInput(path, name string, content []byte) input {
	in, a, b := input{path: path, name: name}, sha256.Sum256([]byte(name)), sha256.Sum256(content)
	copy(in.note[:], a[:hashSize])
	copy(in.note[hashSize:], b[:hashSize])
	return in
}

// inputs returns the files as they were when the process first asked.
var inputs = sync.OnceValue(func() []input {
	variables := slices.DeleteFunc(os.Environ(), func(v string) bool { return !modelVariable.MatchString(v) })
	slices.Sort(variables)
	found := []input{newInput("", "a variable that names a model or a prompt", fmt.Append(nil, variables))}

	dirs := foldersToRoot()
	for n, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			name, _ := filepath.Rel(dirs[len(dirs)-1], path)
			name = filepath.ToSlash(name)
			switch {
			case len(found) > maxInputs:
				return fs.SkipAll
			case err != nil, path == dir:
			case entry.IsDir() && (n > 0 && path == dirs[n-1] || otherFolder.MatchString(name)):
				return fs.SkipDir
			case !entry.IsDir() && !otherFile.MatchString(name):
				if content := inputContent(path); content != nil {
					found = append(found, newInput(path, name, content))
				}
			}
			return nil
		})
	}
	return found
})

// inputContent returns what is noted of a file, or nil if it is no input.
func inputContent(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxInputBytes)) // a fault shows as a change
	if ownOutput.Match(content[:min(len(content), 512)]) {
		return nil
	}
	return fmt.Append(content, info.Size())
}

// noteInputs returns the notes of all inputs, for a run's plan.
func noteInputs() (notes []byte) {
	for _, in := range inputs() {
		notes = append(notes, in.note[:]...)
	}
	return notes
}

// changedInput names an input that was noted and is now different or gone, or
// returns "". A new file is most often the earlier run's log or report, and counts
// only if its path speaks of a prompt.
func changedInput(noted []byte, except []string) string {
	now := map[string]input{}
	for _, in := range inputs() {
		now[string(in.note[:hashSize])] = in
	}
	for note := range slices.Chunk(noted, 2*hashSize) {
		in, exists := now[string(note[:min(len(note), hashSize)])]
		excepted := func(path string) bool {
			path, _ = filepath.Abs(path)
			return path == in.path
		}
		if !exists {
			return "a file that has been removed"
		} else if string(in.note[:]) != string(note) && !slices.ContainsFunc(except, excepted) {
			return in.name
		}
		delete(now, string(in.note[:hashSize]))
	}
	for _, in := range inputs() {
		if _, isNew := now[string(in.note[:hashSize])]; isNew && len(noted) > 0 &&
			strings.Contains(strings.ToLower(in.name), "prompt") {
			return in.name
		}
	}
	return ""
}
