package labtest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
	"github.com/golabtest/go-labtest/scenario"
)

var errDecided = errors.New("every gate was decided")

// An earlyStop orders the cases at random and feeds their results to the
// watches strictly in that order, so that quick answers cannot bias the
// verdict. A nil earlyStop leaves the order alone and never stops.
type earlyStop[I, O any] struct {
	e       *engine[I, O]
	order   []int          // positions in e.chosen
	watches []*tally.Watch // one for each lane
	perCase int            // calls
	tickets chan struct{}  // bounds how far the workers run ahead

	mu      sync.Mutex
	counts  []int // of the ended calls of each case
	taken   int   // how many cases of order the watches have seen
	calls   []int // made by each lane
	decided bool
}

func newEarlyStop[I, O any](e *engine[I, O]) *earlyStop[I, O] {
	if !e.cfg.stopEarly || len(e.cfg.checks) > 0 || e.stage.settings.UpdateGoldens || tally.NewWatch(&e.plan) == nil {
		return nil
	}
	s := &earlyStop[I, O]{e: e, perCase: e.plan.Trials * len(e.lanes), counts: make([]int, len(e.chosen)), calls: make([]int, len(e.lanes))}
	s.tickets = make(chan struct{}, e.workers+max(e.workers, s.perCase))
	for range e.lanes {
		s.watches = append(s.watches, tally.NewWatch(&e.plan))
	}
	// Drawing by name keeps the order when the dataset is reordered or grows.
	lots := make([]uint64, len(e.chosen))
	for at, i := range e.chosen {
		s.order = append(s.order, at)
		lots[at] = mix(mix(hashText(hashStart, e.ids[i].name)) + mix(e.cfg.seed+1))
	}
	slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(lots[a], lots[b]) })
	return s
}

// admit waits until another call may start, and reports whether it may.
func (s *earlyStop[I, O]) admit(ctx context.Context) bool {
	if s != nil {
		select {
		case s.tickets <- struct{}{}:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// visit returns the position of the n-th case to run.
func (s *earlyStop[I, O]) visit(n int) int {
	if s == nil {
		return n
	}
	return s.order[n]
}

func (s *earlyStop[I, O]) ended(l *lane[I, O], slot int) {
	e, trials := s.e, s.e.plan.Trials
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[slices.Index(e.lanes, l)]++
	if l.run.Cases[slot].Status == record.Unreached {
		return
	}
	s.counts[slot/trials]++
	for !s.decided && s.taken < len(s.order) && s.counts[s.order[s.taken]] == s.perCase {
		first := s.order[s.taken] * trials
		s.taken++
		s.decided = s.taken < len(s.order)
		for n, l := range e.lanes {
			s.decided = s.watches[n].Observe(l.run.Cases[first:first+trials]) && s.decided
			for trial := range trials {
				l.send(first + trial)
			}
		}
		if s.decided {
			e.halt(errDecided)
		}
		for range s.perCase {
			<-s.tickets
		}
	}
}

// settle deals with the cases that the watches did not see. If the gates were
// decided it drops them, and returns each lane's verdicts.
func (s *earlyStop[I, O]) settle() (decided []map[string]scenario.Verdict) {
	e, trials := s.e, s.e.plan.Trials
	seen := make([]bool, len(s.order))
	for _, at := range s.order[:s.taken] {
		seen[at] = true
	}
	for n, l := range e.lanes {
		kept := 0
		for slot := range l.run.Cases {
			switch {
			case seen[slot/trials]:
			case s.decided:
				e.noteStray(l.results[slot].Err)
				continue
			case l.run.Cases[slot].Status != record.Unreached:
				l.send(slot)
			}
			l.run.Cases[kept], l.results[kept] = l.run.Cases[slot], l.results[slot]
			kept++
		}
		l.run.Cases, l.results = l.run.Cases[:kept], l.results[:kept]
		if s.decided {
			l.run.Early = &record.Early{Seed: e.cfg.seed, Calls: s.calls[n], Saved: e.plan.Planned - s.calls[n]}
			decided = append(decided, s.watches[n].Decided)
		}
	}
	return decided
}
