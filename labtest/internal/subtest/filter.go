// Package subtest treats cases as subtests without starting one for each: it
// names them, and tells which of them go test's flags select.
package subtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Filter selects the subtests of one test as package testing would.
type Filter struct {
	run, skip []branch
}

// A branch is what is left of one alternative of a pattern below the test's own
// name: a regular expression for each level.
type branch []*regexp.Regexp

// NewFilter returns the Filter of the named test under the values of -run (or
// -bench) and -skip, which package testing has already found to be valid.
func NewFilter(test, run, skip string) Filter {
	f := Filter{run: below(test, run)}
	if skip != "" {
		f.skip = below(test, skip)
	}
	return f
}

// Chooses reports whether -run picks subtests by name.
func (f Filter) Chooses() bool {
	matchesAll := func(b branch) bool { return len(b) == 0 || b[0].String() == "" }
	return len(f.run) > 0 && !slices.ContainsFunc(f.run, matchesAll)
}

// Selective reports whether any subtest can be left out.
func (f Filter) Selective() bool { return f.Chooses() || len(f.skip) > 0 }

// Selects reports whether the subtest with this [Name] would run.
func (f Filter) Selects(name string) bool {
	matches := func(b branch) bool { return len(b) == 0 || b[0].MatchString(name) }
	if f.Chooses() && !slices.ContainsFunc(f.run, matches) {
		return false
	}
	// The first alternative that matches decides, and one that goes deeper skips nothing.
	i := slices.IndexFunc(f.skip, matches)
	return i < 0 || len(f.skip[i]) > 1
}

func below(test, pattern string) []branch {
	var branches []branch
	names := strings.Split(test, "/")
next:
	for _, levels := range split(pattern) {
		var b branch
		for i, level := range levels {
			re, err := regexp.Compile(rewrite(level))
			if err != nil || i < len(names) && !re.MatchString(names[i]) {
				continue next
			}
			if i >= len(names) {
				b = append(b, re)
			}
		}
		branches = append(branches, b)
	}
	return branches
}

// split cuts a pattern into alternatives at "|" and those into levels at "/",
// except inside brackets or parentheses or after a backslash.
func split(pattern string) [][]string {
	alternatives := [][]string{nil}
	start, brackets, parentheses := 0, 0, 0
	cut := func(end int) {
		last := &alternatives[len(alternatives)-1]
		*last, start = append(*last, pattern[start:end]), end+1
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(brackets-1, 0)
		case brackets > 0:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case parentheses != 0:
		case c == '/':
			cut(i)
		case c == '|':
			cut(i)
			alternatives = append(alternatives, nil)
		}
	}
	cut(len(pattern))
	return alternatives
}

// rewrite changes a pattern as package testing does, for the characters that a
// [Name] can hold.
func rewrite(pattern string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, pattern)
}

// Name returns the subtest name for a case: one level, which package testing
// leaves as it is. Different cases may get the same.
func Name(caseName string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || r == ' ' || !strconv.IsPrint(r) {
			return '_'
		}
		return r
	}, caseName)
}
