package labtest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/explain"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/labtest/internal/subtest"
	"github.com/golabtest/go-labtest/labtest/score"
)

// A request is the arguments of an entry point.
type request[I, O any] struct {
	kind    record.Kind
	agent   Agent[I, O]            // for a run of one agent
	agents  map[string]Agent[I, O] // for a comparison
	dataset Dataset[I, O]
	scorer  score.Scorer
	opts    []Option
}

func (r request[I, O]) several() bool { return r.kind == record.Compare || r.kind == record.SideBySide }

// prepare does all that can be done before the first agent call. An error from
// it is misuse, and names the fix.
func prepare[I, O any](s *stage, req request[I, O]) (*engine[I, O], error) {
	cfg, err := newConfig(req.kind, req.opts)
	if err != nil {
		return nil, err
	}
	e := &engine[I, O]{request: req, stage: s, cfg: cfg, plan: s.plan, workers: cfg.workers(req.kind, s.settings)}
	for _, step := range []func() error{e.planAgents, e.planCases, e.checkScorer, e.planBaseline, e.planLanes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *engine[I, O]) planAgents() error {
	p, cfg := &e.plan, e.cfg
	p.Kind, p.Trials, p.Rules, p.Advisory = e.kind, cfg.trials, cfg.rules, cfg.advisory
	p.Confidence, p.ClusterBy = cfg.confidence, cfg.clusterBy
	if e.kind.Scored() {
		p.Threshold = cfg.threshold
	}
	if cfg.margin != nil {
		p.Baseline = &record.Baseline{Margin: *cfg.margin}
	}
	if !e.several() {
		if e.agent == nil {
			return errors.New("the agent is nil")
		}
		e.agents = map[string]Agent[I, O]{cmp.Or(cfg.name, functionName(e.agent)): e.agent}
		return nil
	}
	p.Agents = slices.Sorted(maps.Keys(e.agents))
	for _, name := range p.Agents {
		if name == "" || e.agents[name] == nil {
			return fmt.Errorf("the agent %q needs both a name and a function", name)
		}
	}
	switch {
	case len(p.Agents) == 0:
		return errors.New("there are no agents: put them in the map by name")
	case e.kind != record.Compare:
	case len(p.Agents) == 1:
		return errors.New("there is only one agent to compare: add another, or use Eval")
	case cfg.reference != "" && e.agents[cfg.reference] == nil:
		return fmt.Errorf("Reference(%q) is none of the agents %q", cfg.reference, p.Agents)
	case cfg.reference == "" && tally.Relative(cfg.rules):
		return fmt.Errorf("a gate on the difference has to know what from: add Reference with one of %q", p.Agents)
	default:
		p.Reference = cmp.Or(cfg.reference, p.Agents[0])
	}
	return nil
}

// planCases names the cases and picks those that this process runs.
func (e *engine[I, O]) planCases() (err error) {
	p, s := &e.plan, e.stage
	if len(e.dataset) == 0 {
		return errors.New("the dataset is empty, so nothing would be measured: add cases")
	}
	if len(e.dataset) > tally.MaxCalls/e.cfg.trials {
		return fmt.Errorf("a run makes at most %s calls to an agent: use fewer cases or trials", explain.Count(tally.MaxCalls))
	}
	if e.ids, err = identify(e.dataset); err != nil {
		return err
	}
	p.Total = len(e.dataset)

	var filter subtest.Filter
	if s.bench != nil {
		filter = subtest.NewFilter(p.Name, settings.Flag("test.bench"), settings.Flag("test.skip"))
	} else if s.tb != nil {
		filter = subtest.NewFilter(p.Name, settings.Flag("test.run"), settings.Flag("test.skip"))
	}
	if n := s.settings.Shards; len(e.cfg.checks) > 0 || e.cfg.stopEarly || e.kind == record.Benchmark || s.bench != nil {
		s.whole(p)
	} else if n > 1 {
		p.Shard = &record.Shard{Index: s.settings.Shard, Count: n}
	}

	var digest uint64
	selective, clustered := filter.Selective(), false
	e.chosen = make([]int, 0, len(e.ids))
	for i, id := range e.ids {
		h := hashText(uint64(id.fingerprint), id.name)
		digest += mix(h)
		for tag, value := range e.dataset[i].Tags {
			digest += mix(hashText(hashText(h, tag), value))
			clustered = clustered || tag == p.ClusterBy
		}
		switch {
		case selective && !filter.Selects(cmp.Or(id.subtest, id.name)):
			p.Subset = record.Skipped
		case p.Shard.Elsewhere():
		case p.Shard == nil || p.Shard.Whole || shardOf(id.name, p.Shard.Count) == p.Shard.Index:
			e.chosen = append(e.chosen, i)
		}
	}
	if p.Subset != "" && filter.Chooses() {
		p.Subset = record.Chosen
	}
	p.Dataset, p.Planned = record.Digest(digest).String(), len(e.chosen)*p.Trials
	if p.ClusterBy != "" && !clustered {
		return fmt.Errorf("ClusterBy(%q): no case has that tag", p.ClusterBy)
	}
	return nil
}

// checkScorer lets the scorer refuse cases, learns from it which metrics there
// will be, and holds the rules against those.
func (e *engine[I, O]) checkScorer() error {
	offer := tally.Offer{Slices: map[string]bool{}, Throughput: e.throughput()}
	if !e.kind.Scored() {
		return cmp.Or(e.vetConversations(nil), tally.Vet(&e.plan, offer))
	}
	text := reflect.TypeFor[O]().Kind() == reflect.String
	if e.scorer == nil && text {
		e.scorer = score.Exact()
	} else if e.scorer == nil {
		e.scorer = score.Equal()
	}
	e.unlabelled = text && !slices.ContainsFunc(e.ids, func(id identity) bool { return id.expected != "" })
	if len(e.chosen) == 0 {
		return nil
	}

	var zero O
	ctx, declared := scope.WithDeclared(e.stage.ctx)
	noOutput := any(zero)
	e.boxed, e.goldens = make([]boxedCase, len(e.dataset)), map[int]any{}
	for n, i := range e.chosen {
		e.boxed[i] = boxedCase{input: e.dataset[i].Input, expected: e.dataset[i].Expected}
		notes := scope.New(ctx, scope.Place{Subtest: e.subtest(i), Agents: len(e.agents)})
		declared.Expected = nil
		clear(declared.Labels)
		if err := score.Check(notes, e.scorer, e.sample(i, noOutput)); err != nil {
			return fmt.Errorf("%s (%s): %w", e.dataset.place(i), e.ids[i].name, err)
		}
		if golden := declared.Expected; golden != nil {
			e.goldens[i] = golden
		}
		if n == 0 && len(declared.Labels) > 0 {
			e.labels, offer.Labels = make([]string, len(e.dataset)), map[string]bool{}
		}
		if e.labels != nil {
			for e.labels[i] = range declared.Labels {
			}
			offer.Labels[e.labels[i]] = true
		}
	}
	if err := e.vetConversations(declared); err != nil {
		return err
	}
	e.plan.Parts, offer.Readable = slices.Sorted(maps.Keys(declared.Parts)), declared.Readable
	offer.AnyLabel = len(e.chosen) < len(e.dataset) // the others were not checked
	if slices.ContainsFunc(e.plan.Rules, func(rule string) bool { return strings.HasPrefix(rule, "score[") }) {
		for i := range e.dataset {
			for tag, value := range e.dataset[i].Tags {
				offer.Slices[tally.SliceName(tag, value)] = true
			}
		}
	}
	return tally.Vet(&e.plan, offer)
}

func (e *engine[I, O]) throughput() bool { return e.kind == record.Benchmark && e.cfg.concurrency > 0 }

func (e *engine[I, O]) planLanes() error {
	for _, name := range slices.Sorted(maps.Keys(e.agents)) {
		l := &lane[I, O]{engine: e, agent: e.agents[name], results: make([]CaseResult, e.plan.Planned)}
		l.run = &record.Run{Plan: e.plan, Cases: make([]record.Outcome, e.plan.Planned), Details: l}
		l.run.Agent, l.run.Tags = name, maps.Clone(e.cfg.tags)
		if err := cmp.Or(l.readBaseline(), l.readEarlier()); err != nil {
			return err
		}
		e.lanes = append(e.lanes, l)
	}
	return nil
}
