// Package history follows runs through the reports saved in a folder.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/stream"
)

// An entry is a run, less its cases, and where it was found.
type entry struct {
	*record.Run
	file, commit string
	when         time.Time
}

// Read finds the reports and streams under dir, and follows the chosen runs by
// a metric. With no metric named, each run is followed by its main one.
func Read(dir string, choice combine.Choice, metric string) (*History, error) {
	h := &History{Schema: Schema}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("%w: name the folder that holds the reports, or make some with labreport run", err)
	}
	var entries []entry
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		path = filepath.Join(dir, path)
		if err == nil && d.Type().IsRegular() && worthReading(path) {
			var found []entry
			found, err = readFile(path)
			entries = append(entries, found...)
		}
		// Scenarios leave JSON of their own among the reports.
		if err != nil && !errors.Is(err, stream.ErrNoReport) && !errors.Is(err, stream.ErrNoEvents) {
			h.Warnings = append(h.Warnings, "skipped "+err.Error())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.when.Compare(b.when) })

	runs, found := distinct(entries)
	if len(runs) == 0 {
		return nil, errors.New(strings.Join(append(h.Warnings, "no saved run in "+dir+": make some with labreport run"), "\n"))
	}
	misses := choice.Misses(runs)
	if runs = choice.Pick(runs); len(runs) == 0 {
		return nil, errors.New(strings.Join(misses, "\n"))
	}
	if names := record.Numbers(runs...); metric != "" && !slices.Contains(names, metric) {
		return nil, fmt.Errorf("no run has the metric %q: use one of %s", metric, strings.Join(names, ", "))
	}
	h.Warnings = append(h.Warnings, misses...)
	for _, same := range lines(runs) {
		h.Series = append(h.Series, series(same, found, metric))
	}
	return h, nil
}

// worthReading passes over a stream whose report is beside it.
func worthReading(path string) bool {
	if filepath.Base(path) == gotest.StreamFile {
		_, err := os.Stat(filepath.Join(filepath.Dir(path), gotest.ReportFile))
		return err != nil
	}
	return slices.Contains([]string{".json", ".jsonl"}, strings.ToLower(filepath.Ext(path)))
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
		return cmp.Or(cmp.Compare(x.Package, y.Package), cmp.Compare(x.Name, y.Name), x.Ordinal-y.Ordinal, cmp.Compare(x.Agent, y.Agent))
	})
	return groups
}

func series(runs []*record.Run, found map[*record.Run]entry, metric string) Series {
	last := runs[len(runs)-1]
	s := Series{Name: last.Name, Package: last.Package, Ordinal: last.Ordinal, Agent: last.Agent, Kind: last.Kind, Metric: metric}
	if names := record.Numbers(runs...); metric == "" && len(names) > 0 {
		s.Metric = names[0]
	}
	byTag := map[[2]string][]float64{}
	dataset := ""
	for _, r := range runs {
		e := found[r]
		p := Point{
			File: e.file, Started: e.when, Commit: e.commit, Verdict: r.Verdict, Note: r.VerdictNote,
			Metrics: r.Metrics, Tags: r.Tags, Dataset: r.Dataset,
			Partial: r.Subset != "" || r.Shard != nil && !r.Shard.Whole || r.Unsound != "" || r.Stopped != "" && r.Early == nil ||
				r.Kind.Scored() && r.Metrics.Float("updated") > 0,
			DatasetChanged: dataset != "" && r.Dataset != "" && r.Dataset != dataset,
		}
		dataset = cmp.Or(r.Dataset, dataset)
		if p.DatasetChanged {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the dataset changed before the run of %s: values on either side measure different things",
				e.when.UTC().Format("2006-01-02 15:04:05 MST")))
		}
		if x, ok := r.Number(s.Metric); ok {
			p.Value = &x
			if interval, ok := r.Intervals[s.Metric]; ok {
				p.Interval = &interval
			}
			for key, value := range r.Tags {
				if tag := [2]string{key, value}; !p.Partial {
					byTag[tag] = append(byTag[tag], x)
				}
			}
		}
		s.Points = append(s.Points, p)
	}
	for _, tag := range slices.SortedFunc(maps.Keys(byTag), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		s.ByTag = append(s.ByTag, TagSpread{Key: tag[0], Value: tag[1], Spread: record.NewSpread(s.Metric, byTag[tag])})
	}
	return s
}
