package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
)

var errDecided = errors.New("every gate was decided")

// stepwise is the schedule of StopEarly, RepeatUpTo and Race. It cuts the slots
// into batches: one case with all its trials, or one trial of all the cases. A
// [tally.Monitor] is shown the batches strictly in order, so that quick answers
// cannot bias it, and says after each which agents are still needed.
type stepwise struct {
	plan    *plan
	runs    []*record.Run
	monitor tally.Monitor
	report  func(job)
	halt    func(error)
	ctx     context.Context

	order   []int // of the chosen cases, if a batch is a case
	batches int
	size    int // slots in a batch

	mu       sync.Mutex
	changed  sync.Cond
	states   [][]slotState      // by agent and slot
	batch    [][]record.Outcome // the latest that was shown, by agent
	stopped  []bool             // by agent
	calls    []int              // made, by agent
	issued   int                // jobs are numbered through the batches; this is the next
	complete int                // the jobs before this one have ended, or are not needed
	shown    int                // batches that the monitor has seen
	inBatch  []int              // jobs issued, by batch
	unseen   int                // jobs issued in batches that the monitor has not seen
}

type slotState struct{ done, shown bool }

// newStepwise returns nil if the run has to go to its end.
func newStepwise(ctx context.Context, p *plan, runs []*record.Run, report func(job), halt func(error)) *stepwise {
	set := p.around.Settings
	if p.around.Repeated || p.shared.Partial() || p.shared.Regraded || set.UpdateGoldens || p.replacesBaseline() {
		return nil
	}
	s := &stepwise{plan: p, runs: runs, report: report, halt: halt, ctx: ctx, batches: len(p.chosen),
		size: p.shared.Trials}
	var why string
	switch {
	case p.Race:
		s.monitor = tally.NewRace(runs, len(p.Checks) > 0)
	case !p.StopEarly && !p.UpTo:
		return nil
	case len(p.Checks) > 0:
		why = "PassIf"
	case p.UpTo:
		s.monitor, why = tally.NewRounds(runs)
		s.batches, s.size = s.size, s.batches
	default:
		s.monitor, why = tally.NewEarly(runs)
	}
	if why != "" {
		for _, r := range runs {
			r.NotEarly = why
		}
		return nil
	}
	if !p.UpTo {
		s.order = p.randomOrder(runs)
	}
	s.changed.L, s.inBatch = &s.mu, make([]int, s.batches)
	s.stopped, s.calls = make([]bool, len(runs)), make([]int, len(runs))
	s.batch = make([][]record.Outcome, len(runs))
	for range runs {
		s.states = append(s.states, make([]slotState, p.shared.Planned))
	}
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})
	return s
}

// randomOrder draws the cases by their names, which keeps the order when the
// dataset is reordered or grows. Those that a baseline does not know come first.
func (p *plan) randomOrder(runs []*record.Run) []int {
	order, lots := make([]int, len(p.chosen)), make([]uint64, len(p.chosen))
	for at, i := range p.chosen {
		if order[at] = at; !tally.AlwaysRuns(runs, at*p.shared.Trials) {
			lots[at] = max(1, mix(mix(hashText(hashStart, p.ids[i].name))+mix(p.Seed+1)))
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(lots[a], lots[b]), a-b) })
	return order
}

// slot returns the n-th slot of a batch.
func (s *stepwise) slot(batch, n int) int {
	if s.order == nil {
		return n*s.batches + batch
	}
	return s.order[batch]*s.size + n
}

// jobAt returns the job with a number, and its batch.
func (s *stepwise) jobAt(n int) (job, int) {
	turn := n / len(s.runs)
	return job{agentAt(n, len(s.runs)), s.slot(turn/s.size, turn%s.size)}, turn / s.size
}

// lookahead returns how many jobs may be issued that the monitor has not seen.
// Each may be paid for in vain, but too few leave workers waiting for one slow
// answer. So it starts at one for each worker, and grows to two as the run does.
// A round of trials keeps the workers busy by itself.
func (s *stepwise) lookahead() int {
	if s.order == nil {
		return 0
	}
	workers := s.plan.workers
	return workers + min(workers, s.complete/16)
}

func (s *stepwise) next() (job, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.issued < s.batches*s.size*len(s.runs) && s.ctx.Err() == nil {
		switch j, batch := s.jobAt(s.issued); {
		case s.stopped[j.agent]:
			s.issued++
		case batch > s.shown && s.unseen >= s.lookahead():
			s.changed.Wait()
		default:
			s.issued++
			s.inBatch[batch]++
			s.unseen++
			return j, true
		}
	}
	return job{}, false
}

func (s *stepwise) ended(j job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	s.calls[j.agent]++
	s.states[j.agent][j.slot].done = s.runs[j.agent].Cases[j.slot].Status != record.Unreached
	for s.shown < s.batches && slices.Contains(s.stopped, false) {
		if j, _ := s.jobAt(s.complete); !s.stopped[j.agent] && !s.states[j.agent][j.slot].done {
			return
		}
		if s.complete++; s.complete%(s.size*len(s.runs)) == 0 {
			s.show()
		}
	}
}

// show hands the next batch to the monitor, and stops the agents that it lets go.
func (s *stepwise) show() {
	for agent, r := range s.runs {
		s.batch[agent] = s.batch[agent][:0]
		for n := 0; n < s.size && !s.stopped[agent]; n++ {
			slot := s.slot(s.shown, n)
			s.batch[agent], s.states[agent][slot].shown = append(s.batch[agent], r.Cases[slot]), true
			s.report(job{agent, slot})
		}
	}
	s.unseen -= s.inBatch[s.shown]
	s.shown++
	if stop := s.monitor.Observe(s.batch); s.shown < s.batches {
		copy(s.stopped, stop)
	}
	if !slices.Contains(s.stopped, false) {
		s.halt(errDecided)
	}
}

func (s *stepwise) fate(j job) fate {
	switch {
	case s.states[j.agent][j.slot].shown:
		return reported
	case s.stopped[j.agent]:
		return notNeeded
	}
	return pending
}

func (s *stepwise) conclude(agent int) {
	r := s.runs[agent]
	s.monitor.Conclude(agent, s.stopped[agent])
	switch {
	case !s.stopped[agent]:
	case s.order == nil:
		r.Trials, r.Planned = s.shown, s.shown*s.size
	default:
		r.Early = &record.Early{Seed: s.plan.Seed, Calls: s.calls[agent], Saved: r.Planned - s.calls[agent]}
	}
}
