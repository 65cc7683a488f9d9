package explain

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// Command returns the shell command that runs the test of a plan and no other,
// from anywhere in its module. It needs only Name, Package and Flags.
func Command(p *record.Plan) string { return command(p, "") }

// Rerun returns the shell command that runs one case of a plan's test.
func Rerun(p *record.Plan, o *record.Outcome) string {
	return command(p, cmp.Or(o.Subtest, o.Name))
}

func command(p *record.Plan, subtest string) string {
	levels := strings.Split(p.Name, "/")
	if subtest != "" {
		levels = append(levels, subtest)
	}
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	words := []string{"go", "test", "-run"}
	if strings.HasPrefix(p.Name, "Benchmark") {
		words = append(words, "^$", "-benchtime", "1x", "-bench")
	}
	words = append(append(words, strings.Join(levels, "/")), p.Flags...)
	if p.Package != "" {
		words = append(words, p.Package)
	}
	for i, word := range words {
		words[i] = safetext.Shell(safetext.Line(word))
	}
	return strings.Join(words, " ")
}

// ShortPath returns a path as safe text, and relative to dir if it is inside it.
func ShortPath(dir, path string) string {
	dir, _ = filepath.Abs(dir)
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return safetext.Line(path)
}
