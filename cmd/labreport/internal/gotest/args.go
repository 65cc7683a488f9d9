package gotest

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Args is the arguments of go test.
type Args struct {
	dir      string   // from -C, which the go command takes only as its first flag
	words    []string // all the others, as given
	packages []string
	flags    map[string]string // the last value of each, up to -args
}

// switches are the flags of go test that take no value.
var switches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath json
	linkshared modcacherw msan n race short trimpath v work x`)

// ParseArgs finds the flags and the packages among the arguments of go test.
func ParseArgs(words []string) Args {
	a := Args{flags: map[string]string{}}
	if len(words) > 1 && words[0] == "-C" {
		a.dir, words = words[1], words[2:]
	} else if len(words) > 0 && strings.HasPrefix(words[0], "-C=") {
		a.dir, words = words[0][len("-C="):], words[1:]
	}
	a.words = words
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		switch {
		case !strings.HasPrefix(words[i], "-"):
			a.packages = append(a.packages, words[i])
			continue
		case name == "args" || name == "":
			return a
		case joined:
		case slices.Contains(switches, name) || i+1 == len(words) || strings.HasPrefix(words[i+1], "-"):
			value = "true"
		default:
			i++
			value = words[i]
		}
		a.flags[strings.TrimPrefix(name, "test.")] = value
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
