package labtest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/baseline"
	"github.com/golabtest/go-labtest/scenario"
)

// baselineScores is a lane's side of NoRegression.
type baselineScores struct {
	byName    map[string]baseline.Entry
	unwritten *record.Gate // why an update was asked for and not made
}

// pair gives an outcome its score in the baseline.
func (b *baselineScores) pair(o *record.Outcome) {
	if old, ok := b.byName[o.Name]; ok && old.Fingerprint == o.Fingerprint {
		o.Baseline = new(old.Score)
	} else {
		o.Changed = ok
	}
}

// planBaseline names the file after the test and not the agent, since a baseline
// is there to judge the agent's successor.
func (e *engine[I, O]) planBaseline() error {
	b, test := e.plan.Baseline, e.stage.test
	if b == nil {
		return nil
	}
	if b.File = e.cfg.baselineFile; b.File != "" {
		return nil
	}
	if test == nil {
		return errors.New("outside a test NoRegression cannot name its file: add BaselineFile")
	}
	test.Lock()
	defer test.Unlock()
	// Only their order would tell the two apart, and a loop over a map changes it.
	if slices.Contains(test.baselines, e.plan.Dataset) {
		return errors.New("two runs of this test use NoRegression on the same cases, and could swap their baselines: give each its own t.Run or BaselineFile")
	}
	name := e.plan.Name
	if test.baselines = append(test.baselines, e.plan.Dataset); len(test.baselines) > 1 {
		name += " " + strconv.Itoa(len(test.baselines))
	}
	b.File = path.Join("testdata", "baselines", safetext.FileName(name)+".jsonl")
	return nil
}

// baselineOf returns the file of one of several agents that share a baseline's name.
func baselineOf(file, agent string) string {
	ext := path.Ext(file)
	return strings.TrimSuffix(file, ext) + "." + safetext.FileName(agent) + ext
}

func (l *lane[I, O]) readBaseline() error {
	if l.cfg.margin == nil {
		return nil
	}
	b := new(*l.plan.Baseline)
	if l.run.Baseline = b; l.several() {
		b.File = baselineOf(b.File, l.run.Agent)
	}
	entries, err := baseline.Read(b.File)
	if errors.Is(err, fs.ErrNotExist) || err != nil && l.stage.settings.UpdateBaseline && !errors.Is(err, baseline.ErrNewer) {
		return nil
	} else if err != nil {
		return err
	}
	var digest uint64
	for name, old := range entries {
		digest += mix(hashText(hashText(uint64(old.Fingerprint), name), strconv.FormatFloat(old.Score, 'g', -1, 64)))
	}
	removed := maps.Clone(entries)
	for _, id := range l.ids {
		delete(removed, id.name)
	}
	l.scores.byName, b.Digest, b.Removed = entries, record.Digest(digest).String(), slices.Sorted(maps.Keys(removed))
	return nil
}

// writeBaseline replaces the baseline if that was asked for and the run is whole.
func (l *lane[I, O]) writeBaseline() {
	r := l.run
	if r.Baseline == nil || !l.stage.settings.UpdateBaseline || r.Shard.Elsewhere() {
		return
	}
	refuse := func(verdict scenario.Verdict, why string) {
		l.scores.unwritten = &record.Gate{Rule: "the baseline is written", Verdict: verdict, Note: fmt.Sprintf("%s was not updated: %s", r.Baseline.File, why)}
	}
	if r.Partial() {
		refuse(scenario.Inconclusive, "only some cases ran")
		return
	}
	if r.Stopped != "" || !l.tally.Complete() {
		refuse(scenario.Inconclusive, cmp.Or(r.Stopped, "some calls did not complete"))
		return
	}
	var entries []baseline.Entry
	var lower, higher int
	for o, score := range l.tally.Scores {
		if o.Baseline != nil && score < *o.Baseline {
			lower++
		} else if o.Baseline != nil && score > *o.Baseline {
			higher++
		}
		entries = append(entries, baseline.Entry{Name: o.Name, Score: score, Fingerprint: o.Fingerprint})
	}
	if err := baseline.Write(r.Baseline.File, entries); err != nil {
		refuse(scenario.Fail, err.Error())
		return
	}
	l.tally.Updated = "wrote " + r.Baseline.File
	if r.Baseline.Digest != "" {
		l.tally.Updated += fmt.Sprintf(", now lower on %s and higher on %s", explain.Plural(lower, "case"), explain.Count(higher))
	}
}
