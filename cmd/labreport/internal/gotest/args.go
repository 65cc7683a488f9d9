package gotest

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
)

// Args is the arguments of go test.
type Args struct {
	dir      string   // from -C, which the go command takes only as its first flag
	words    []string // all the others, as given
	packages []string
	flags    map[string]string // the last value of each, up to -args
	roles    map[int]string    // for each word, the flag that it is part of, or "." for a package
}

// switches are the flags of go test that take no value.
var switches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath json
	linkshared modcacherw msan n race short trimpath v work x`)

// ParseArgs finds the flags and the packages among the arguments of go test.
func ParseArgs(words []string) Args {
	a := Args{flags: map[string]string{}, roles: map[int]string{}}
	if len(words) > 1 && words[0] == "-C" {
		a.dir, words = words[1], words[2:]
	} else if len(words) > 0 && strings.HasPrefix(words[0], "-C=") {
		a.dir, words = words[0][len("-C="):], words[1:]
	}
	a.words = words
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		a.roles[i] = name
		switch {
		case !strings.HasPrefix(words[i], "-"):
			a.packages, a.roles[i] = append(a.packages, words[i]), "."
			continue
		case name == "args" || name == "":
			return a
		case joined:
		case slices.Contains(switches, name) || i+1 == len(words) || strings.HasPrefix(words[i+1], "-"):
			value = "true"
		default:
			i++
			value, a.roles[i] = words[i], name
		}
		a.flags[name] = value
	}
	return a
}

// list runs go list on packages, as go test would build them.
func (a Args) list(flags, packages []string) ([]byte, error) {
	words := append([]string{"list"}, flags...)
	for _, name := range []string{"tags", "race", "mod", "modfile"} {
		if value, ok := a.flags[name]; ok {
			words = append(words, "-"+name+"="+value)
		}
	}
	if slices.Contains(packages, unnamedPackage) {
		packages = a.packages
	}
	var complaint bytes.Buffer
	cmd := exec.Command("go", append(words, packages...)...)
	cmd.Dir, cmd.Stderr = a.dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, nil
}

// unnamedPackage is what the go command calls a package given as a list of files.
const unnamedPackage = "command-line-arguments"

// For returns the arguments that run the tests of some runs. Packages, tests and
// build tags that the user named are kept.
func (a Args) For(runs []*record.Run) Args {
	var tests, benchmarks, packages, build []string
	for _, r := range runs {
		top, _, _ := strings.Cut(r.Name, "/")
		if strings.HasPrefix(top, "Benchmark") {
			benchmarks = append(benchmarks, regexp.QuoteMeta(top))
		} else {
			tests = append(tests, regexp.QuoteMeta(top))
		}
		// A saved file may hold anything, and must not slip in a flag.
		if r.Package != "" && !strings.HasPrefix(r.Package, "-") {
			packages = append(packages, r.Package)
		}
		if len(r.Flags) == 2 && r.Flags[0] == "-tags" {
			build = r.Flags
		}
	}
	anyOf := func(names []string) string {
		return "^(" + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "|") + ")$"
	}
	// Of a flag that is given twice, go test takes the last.
	words := append([]string{"-run", anyOf(tests)}, build...)
	if len(benchmarks) > 0 {
		words = append(words, "-benchtime", "1x", "-bench", anyOf(benchmarks))
	}
	if len(a.packages) == 0 {
		words = append(words, slices.Compact(slices.Sorted(slices.Values(packages)))...)
	}
	narrowed := ParseArgs(append(words, a.words...))
	narrowed.dir = a.dir
	return narrowed
}

// Only is [Args.For], but overrides the user's own choice of packages and tests.
func (a Args) Only(runs []*record.Run) Args {
	rest := Args{dir: a.dir}
	if slices.ContainsFunc(runs, func(r *record.Run) bool { return r.Package == unnamedPackage }) {
		rest.packages = a.packages
	}
	for i, word := range a.words {
		if role := a.roles[i]; role != "run" && role != "bench" && (role != "." || rest.packages != nil) {
			rest.words = append(rest.words, word)
		}
	}
	return rest.For(runs)
}
