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

	"github.com/golabtest/go-labtest/internal/baseline"
	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/safetext"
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

// baselinePath leaves the agent's name out unless several share the test, since
// a baseline is there to judge the agent's successor.
func (l *lane[I, O]) baselinePath() (string, error) {
	file := l.cfg.baselineFile
	if file == "" && l.stage.tb == nil {
		return "", errors.New("outside a test NoRegression cannot name its file: add BaselineFile")
	}
	if file == "" {
		name := l.plan.Name
		if l.plan.Ordinal > 0 {
			name += " " + strconv.Itoa(l.plan.Ordinal+1)
		}
		file = path.Join("testdata", "baselines", safetext.FileName(name)+".jsonl")
	}
	if l.several() {
		ext := path.Ext(file)
		file = strings.TrimSuffix(file, ext) + "." + safetext.FileName(l.run.Agent) + ext
	}
	return file, nil
}

func (l *lane[I, O]) readBaseline() (err error) {
	if l.cfg.margin == nil {
		return nil
	}
	b := &record.Baseline{Margin: *l.cfg.margin}
	l.run.Baseline = b
	if b.File, err = l.baselinePath(); err != nil {
		return err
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
	if len(l.chosen) < len(l.dataset) {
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
