// Package history follows runs through the reports saved in a folder.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/tally/metric"
)

// An entry is a run, less its cases, and where it was found.
type entry struct {
	*record.Run
	file, commit string
	when         time.Time
}

// Read finds the reports and streams under dir, and follows the chosen runs by
// a metric. With no metric named, each run is followed by its main one.
func Read(dir string, choice combine.Choice, follow string) (*History, error) {
	h := &History{Schema: Schema}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("%w: name the folder that holds the reports, or make some with labreport run", err)
	}
	var entries []entry
	seen := map[string]bool{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		superseded := seen[gotest.FinalForm(name)] // a report sorts before its stream
		if seen[name] = true; err == nil && d.Type().IsRegular() && gotest.MayBeARun(name) && !superseded {
			var found []entry
			found, err = readFile(filepath.Join(dir, name))
			entries = append(entries, found...)
		}
		// Scenarios leave JSON of their own among the reports.
		if err != nil && !errors.Is(err, stream.ErrNoReport) && !errors.Is(err, stream.ErrNoEvents) {
			h.Warnings = append(h.Warnings, "skipped "+err.Error())
		}
		return nil
	})
	slices.SortStableFunc(entries, func(a, b entry) int { return a.when.Compare(b.when) })

	runs, found := distinct(entries)
	if len(runs) == 0 {
		none := "no saved run in " + dir + ": make some with labreport run"
		return nil, errors.New(strings.Join(append(h.Warnings, none), "\n"))
	}
	misses := choice.Misses(runs)
	if runs = choice.Pick(runs); len(runs) == 0 {
		return nil, errors.New(strings.Join(misses, "\n"))
	}
	if names := record.Numbers(runs...); follow != "" && !slices.Contains(names, follow) {
		return nil, fmt.Errorf("no run has the metric %q: use one of %s", follow, strings.Join(names, ", "))
	}
	h.Warnings = append(h.Warnings, misses...)
	for _, same := range lines(runs) {
		h.Series = append(h.Series, series(same, found, follow))
	}
	// Scores come before figures in other units, which would dwarf them.
	rank := func(s Series) float64 {
		if s.Fell == 0 || metric.Of(s.Metric).Quality {
			return s.Fell
		}
		return math.SmallestNonzeroFloat64
	}
	slices.SortStableFunc(h.Series, func(a, b Series) int { return cmp.Compare(rank(b), rank(a)) })
	return h, nil
}

func readFile(path string) (entries []entry, err error) {
	var spool record.Spool
	defer spool.Close()
	report, err := stream.ReadFile(path, &spool)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	for _, r := range combine.Join([]*record.Report{report}, combine.Options{}).Runs {
		r.Cases, r.Details = nil, nil
		if !r.Shard.Elsewhere() {
			entries = append(entries, entry{r, path, report.Commit, cmp.Or(r.Started, report.Started, info.ModTime())})
		}
	}
	return entries, nil
}

// distinct returns each run once, though it may be saved in several files.
func distinct(entries []entry) (runs []*record.Run, found map[*record.Run]entry) {
	type key struct {
		record.Identity
		started int64
		shard   record.Shard
	}
	seen := map[key]entry{}
	found = map[*record.Run]entry{}
	for _, e := range entries {
		k := key{e.Identity(), e.Started.UnixNano(), *cmp.Or(e.Shard, &record.Shard{})}
		if first, ok := seen[k]; ok && first.file != e.file && !e.Started.IsZero() {
			first.commit = cmp.Or(found[first.Run].commit, e.commit)
			found[first.Run] = first
			continue
		}
		runs, seen[k], found[e.Run] = append(runs, e.Run), e, e
	}
	return runs, found
}

// lines groups the runs into series, in the order of their names.
func lines(runs []*record.Run) [][]*record.Run {
	groups := combine.ByIdentity(runs)
	slices.SortFunc(groups, func(a, b []*record.Run) int {
		x, y := a[0], b[0]
		return cmp.Or(cmp.Compare(x.Package, y.Package), cmp.Compare(x.Name, y.Name),
			x.Ordinal-y.Ordinal, cmp.Compare(x.Agent, y.Agent))
	})
	return groups
}
