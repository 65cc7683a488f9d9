package engine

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

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/baseline"
	"github.com/golabtest/go-labtest/scenario"
)

// nameBaseline gives NoRegression its default file, if it needs one.
func (p *plan) nameBaseline() (err error) {
	switch b := p.shared.Baseline; {
	case b == nil || b.File != "":
	case p.around.NameBaseline == nil:
		err = errors.New("outside a test NoRegression cannot name its file: add BaselineFile")
	default:
		b.File, err = p.around.NameBaseline(p.shared.Dataset)
	}
	return err
}

// BaselineOf returns the file of one of several agents that share a baseline's name.
func BaselineOf(file, agent string) string {
	ext := path.Ext(file)
	return strings.TrimSuffix(file, ext) + "." + safetext.FileName(agent) + ext
}

// replacesBaseline reports whether the run is to become its own baseline. A
// regrade did not measure the agent, and so is none.
func (p *plan) replacesBaseline() bool {
	s := &p.shared
	return s.Baseline != nil && p.around.Settings.UpdateBaseline && !s.Shard.Elsewhere() && !s.Regraded
}

// pairWithBaseline reads a run's baseline, and gives each planned case its old score.
func (p *plan) pairWithBaseline(r *record.Run, leftOut []record.Outcome) error {
	if r.Baseline == nil {
		return nil
	}
	b := new(*r.Baseline)
	if r.Baseline = b; len(r.Agents) > 0 {
		b.File = BaselineOf(b.File, r.Agent)
	}
	entries, err := baseline.Read(b.File)
	if errors.Is(err, fs.ErrNotExist) || err != nil && p.replacesBaseline() && !errors.Is(err, baseline.ErrNewer) {
		return nil
	} else if err != nil {
		return err
	}
	var digest uint64
	for name, old := range entries {
		digest += mix(hashText(hashText(uint64(old.Fingerprint), name), strconv.FormatFloat(old.Score, 'g', -1, 64)))
	}
	for _, outcomes := range [][]record.Outcome{r.Cases, leftOut} {
		for i := range outcomes {
			o := &outcomes[i]
			if old, ok := entries[o.Name]; ok && old.Fingerprint == o.Fingerprint {
				if o.Baseline = &old.Score; old.Trials > 1 {
					o.BaselineNoise = &old.Noise
				}
			} else {
				o.Changed = ok
			}
		}
	}
	for i := range p.ids {
		delete(entries, p.ids[i].name)
	}
	b.Digest, b.Removed = record.Digest(digest).String(), slices.Sorted(maps.Keys(entries))
	return nil
}

// replaceBaseline writes the baseline of a run that has been judged without it,
// unless the run is not fit to be one, and has the run judged again.
func replaceBaseline(t *tally.Tally, allPass bool) {
	r := t.Run
	defer t.Rejudge()
	refuse := func(verdict scenario.Verdict, why string) {
		note := fmt.Sprintf("%s was not updated: %s", r.Baseline.File, why)
		r.Faults = append(r.Faults, record.Gate{Rule: "the baseline is written", Verdict: verdict, Note: note})
	}
	switch _, acceptedGoldens := r.Number("updated"); {
	case r.Partial(): // as its verdict says
	case r.Stopped != "" || !t.Complete():
		refuse(scenario.Inconclusive, cmp.Or(r.Stopped, "some trials did not complete"))
	case acceptedGoldens: // its scores compare nothing, and the next run writes the baseline
	case r.Verdict != scenario.Pass:
		refuse(r.Verdict, "another gate does not pass")
	case !allPass:
		refuse(scenario.Inconclusive, "another agent's run does not pass")
	default:
		if err := baseline.Write(r.Baseline.File, t.Scores()); err != nil {
			refuse(scenario.Fail, err.Error())
			return
		}
		if t.WroteBaseline = "wrote " + r.Baseline.File; r.Changes != nil {
			t.WroteBaseline += fmt.Sprintf(", now lower on %s and higher on %s",
				explain.Plural(len(r.Changes.Broken), "case"), explain.Count(len(r.Changes.Fixed)))
		}
	}
}
