package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/internal/tally/metric"
	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/score"
)

const defaultConcurrency = 16

// A plan is all that is settled before the first agent call. Nothing changes it
// afterwards, so calls read it freely.
type plan struct {
	Spec
	around  Surroundings
	shared  record.Plan // what the agents' runs have in common
	workers int
	masker  *secret.Masker

	ids     []identity     // by position in the dataset
	goldens map[int]any    // what the scorer expects in place of a case's Expected
	labels  *labels.Marker // nil without the option Labels
	chosen  []int          // the positions that this process runs, ascending
}

// newPlan returns an error, which names the fix, for any misuse.
func newPlan(ctx context.Context, spec Spec, around Surroundings) (*plan, error) {
	p := &plan{Spec: spec, around: around, shared: around.Plan, masker: secret.NewMasker()}
	p.workers = p.concurrency()
	var err error
	if err = p.describeRun(); err != nil {
		return nil, err
	}
	if p.ids, err = p.identify(); err != nil {
		return nil, err
	}
	if err = p.chooseCases(); err != nil {
		return nil, err
	}
	if err = p.readLabels(); err != nil {
		return nil, err
	}
	if err = p.checkScorer(ctx); err != nil {
		return nil, err
	}
	return p, p.nameBaseline()
}

// concurrency returns how many calls to make at once. The variable replaces an
// eval's default and caps an option, since the option may be all that the agent
// can bear.
func (p *plan) concurrency() int {
	switch variable := p.around.Settings.Concurrency; {
	case p.Concurrency > 0:
		return min(p.Concurrency, cmp.Or(variable, p.Concurrency))
	case p.Kind == record.Benchmark:
		return 1
	default:
		return cmp.Or(variable, defaultConcurrency)
	}
}

// describeRun copies the spec into the record's plan.
func (p *plan) describeRun() error {
	s := &p.shared
	s.Kind, s.Total, s.Trials, s.Rules = p.Kind, len(p.Cases), p.Trials, p.Rules
	s.Advisory, s.Confidence, s.ClusterBy, s.Race = p.Advisory, p.Confidence, p.ClusterBy, p.Race
	s.Saved = p.Agents[0].Saved != nil
	if p.Kind.Scored() {
		s.Threshold = p.Threshold
	}
	if p.UpTo {
		s.MostTrials = p.Trials
	}
	if p.Margin != nil {
		s.Baseline = &record.Baseline{Margin: *p.Margin, File: p.BaselineFile}
	}
	if p.Kind.Several() {
		for _, agent := range p.Agents {
			s.Agents = append(s.Agents, agent.Name)
		}
	}
	p.adoptRegrade()
	switch {
	case s.Total == 0:
		return errors.New("the dataset is empty, so nothing would be measured: add cases")
	case s.Total > tally.MaxCalls/s.Trials:
		return fmt.Errorf("a run makes at most %s calls to an agent: use fewer cases or trials",
			explain.Count(tally.MaxCalls))
	case p.Kind != record.Compare:
	case len(s.Agents) == 1:
		return errors.New("there is only one agent to compare: add another, or use Eval")
	case p.Race:
	case p.Reference != "" && !slices.Contains(s.Agents, p.Reference):
		return fmt.Errorf("Reference(%q) is none of the agents %q", p.Reference, s.Agents)
	case p.Reference == "" && tally.Reads(s, tally.Relative):
		return fmt.Errorf("a gate on the difference has to know what from: add Reference with one of %q", s.Agents)
	default:
		s.Reference = cmp.Or(p.Reference, s.Agents[0])
	}
	return nil
}

// readLabels reads the label file. One that is missing has none yet.
func (p *plan) readLabels() error {
	if p.Labels == "" {
		return nil
	}
	if p.shared.Name == "" || p.around.Repeated {
		return errors.New("labels belong to the runs of a test: use the option Labels in a TestXxx function")
	}
	file, err := labels.Read(p.Labels)
	if err == nil {
		p.shared.Labels, p.labels = filepath.ToSlash(p.Labels), labels.NewMarker(&p.shared, file)
	}
	return err
}

// chooseCases picks the cases that this process runs.
func (p *plan) chooseCases() error {
	s, filter := &p.shared, p.around.Filter
	mayStop := p.StopEarly || p.UpTo || p.Race
	splits := len(p.Checks) == 0 && !mayStop && p.Kind != record.Benchmark && !p.around.Repeated
	s.Shard = ShardOf(s.Name, p.around.Settings.Shard, p.around.Settings.Shards, splits)
	subset, inSubset := p.savedSubset()

	var digest uint64
	selective, clustered := filter.Selective(), false
	p.chosen = make([]int, 0, len(p.ids))
	for i := range p.ids {
		id := &p.ids[i]
		h := hashText(uint64(id.fingerprint), id.name)
		digest += mix(h) // a sum, so that the order of the cases does not count
		for tag, value := range p.Cases[i].Tags {
			digest += mix(hashText(hashText(h, tag), value))
			clustered = clustered || tag == s.ClusterBy
		}
		switch {
		case selective && !filter.Selects(id.runName()):
			s.Subset = record.Skipped
		case subset != "" && !inSubset[id.name]:
		case s.Shard.Elsewhere():
		case s.Shard == nil || s.Shard.Whole || shardFor(id.name, s.Shard.Count) == s.Shard.Index:
			p.chosen = append(p.chosen, i)
		}
	}
	if s.Subset != "" && filter.Chooses() {
		s.Subset = record.Chosen
	}
	s.Subset = cmp.Or(subset, s.Subset)
	s.Dataset, s.Planned = record.Digest(digest).String(), len(p.chosen)*s.Trials
	if s.ClusterBy != "" && !clustered {
		return fmt.Errorf("ClusterBy(%q): no case has that tag", s.ClusterBy)
	}
	return nil
}

// leftOut returns the cases that -skip or a shard leaves to other runs.
func (p *plan) leftOut() (indexes []int) {
	if s := &p.shared; !s.Partial() || s.Subset.Chosen() || s.Regraded || len(p.chosen) == 0 {
		return nil
	}
	for i := range p.Cases {
		if _, chosen := slices.BinarySearch(p.chosen, i); !chosen {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// ShardOf returns a test's place in a split into count shards, or nil if there is
// no split. Work that does not split goes whole to a shard picked by its name.
func ShardOf(test string, index, count int, splits bool) *record.Shard {
	switch {
	case count <= 1:
		return nil
	case splits:
		return &record.Shard{Index: index, Count: count}
	}
	return &record.Shard{Index: index, Count: count, Whole: true, Owner: shardFor(test, count)}
}

func shardFor(name string, shards int) int {
	return int(mix(hashText(hashStart, name)) % uint64(shards))
}

// checkScorer lets the scorer refuse cases, and holds the rules against the
// metrics that it declares.
func (p *plan) checkScorer(ctx context.Context) error {
	ctx, declared := scope.WithDeclared(ctx)
	p.goldens = map[int]any{}
	for _, i := range p.chosen {
		if p.Scorer == nil {
			break
		}
		declared.Expected = nil
		if err := score.Check(scope.New(ctx, p.place(i, 0)), p.Scorer, p.sample(i, p.Zero)); err != nil {
			return fmt.Errorf("%s (%s): %w%s", p.Cases[i].Place(i), p.ids[i].name, err, p.zeroHint(i))
		}
		if declared.Expected != nil {
			p.goldens[i] = declared.Expected
		}
	}
	p.shared.Parts = slices.Sorted(maps.Keys(declared.Parts))
	return tally.Vet(&p.shared, tally.Offer{
		Labels: declared.Labels, Readable: declared.Readable, Throughput: p.measuresThroughput(),
		Open: declared.Open || len(p.chosen) < len(p.Cases),
		HasTag: func(m metric.Metric) bool {
			return slices.ContainsFunc(p.Cases, func(c Case) bool { return m.Covers(c.Tags) })
		},
	})
}

// zeroHint tells how to ask for a zero value, if one was taken for no answer.
func (p *plan) zeroHint(i int) string {
	if c := &p.Cases[i]; c.NoExpected && !c.Blank && p.ids[i].expected != "" {
		return " (every Expected is the zero value, as if none were set: " +
			"if that is the right answer, put it in Accepted)"
	}
	return ""
}

func (p *plan) measuresThroughput() bool { return p.Kind == record.Benchmark && p.Concurrency > 0 }

// timed reports whether the point of the run, or its verdict, may be how long calls take.
func (p *plan) timed() bool {
	return p.Kind == record.Benchmark || p.around.Repeated || len(p.Checks) > 0 ||
		tally.Reads(&p.shared, func(m metric.Metric) bool { return m.Timed() })
}

// at returns the case and the trial of a slot. Slots count the trials of the
// chosen cases, in dataset order.
func (p *plan) at(slot int) (index, trial int) {
	return p.chosen[slot/p.shared.Trials], slot % p.shared.Trials
}

func (p *plan) place(i, trial int) scope.Place {
	place := scope.Place{Case: p.ids[i].name, Trial: trial, Agents: len(p.Agents)}
	if p.shared.Name != "" {
		place.Subtest = p.ids[i].runName()
	}
	return place
}

// sample returns what the scorer sees of a case, less the trace.
func (p *plan) sample(i int, actual any) (s score.Sample[any, any]) {
	c := &p.Cases[i]
	s.Name, s.Input, s.Actual, s.Tags, s.Metadata = p.ids[i].name, c.Input, actual, c.Tags, c.Metadata
	s.Expected, s.Accepted, s.NoExpected = c.Expected, slices.Clone(c.Accepted), c.NoExpected
	if s.NoExpected && len(s.Accepted) > 0 {
		s.Expected, s.Accepted, s.NoExpected = s.Accepted[0], s.Accepted[1:], false
	}
	return s
}

func (p *plan) mask(text string) string { return p.masker.Mask(text) }
