package engine

import (
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/tally"
)

// wholeRace is the schedule of a race that may stop no agent, as under an update
// or a regrade. It finds the losers afterwards, by the rule of any other race.
type wholeRace struct {
	inOrder
	left    map[int]*record.Run // by agent: in a regrade, the saved run of one that was dropped
	saved   map[int]savedCases  // the cases of that run
	monitor tally.Monitor
}

func newWholeRace(p *plan, runs []*record.Run, report func(job)) *wholeRace {
	s := &wholeRace{left: map[int]*record.Run{}, saved: map[int]savedCases{}}
	s.plan, s.runs, s.report = p, runs, report
	if !p.shared.Regraded {
		return s
	}
	for _, old := range p.earlierRuns(p.around.Regrade) {
		for agent, now := range runs {
			if old.Agent == now.Agent && old.Dropped != nil {
				s.left[agent], s.saved[agent] = old, savedCases{}
				s.saved[agent].add(old, func(*record.Outcome) bool { return true })
			}
		}
	}
	return s
}

// unsaved reports whether a regrade has no output for a job because its agent had left.
func (s *wholeRace) unsaved(j job) bool {
	if s.left[j.agent] == nil {
		return false
	}
	o := &s.runs[j.agent].Cases[j.slot]
	_, ok := s.saved[j.agent][savedKey{o.Name, o.Trial}]
	return !ok
}

func (s *wholeRace) next() (job, bool) {
	for {
		if j, ok := s.inOrder.next(); !ok || !s.unsaved(j) {
			return j, ok
		}
	}
}

func (s *wholeRace) fate(j job) fate {
	if s.unsaved(j) {
		return notNeeded
	}
	return s.inOrder.fate(j)
}

func (s *wholeRace) conclude(agent int) {
	r := s.runs[agent]
	if len(s.left) > 0 {
		if old := s.left[agent]; old != nil {
			r.Dropped, r.Early = old.Dropped, old.Early
		}
		return
	}
	if s.monitor == nil {
		s.monitor = tally.NewRace(s.runs, true)
		trials := s.plan.shared.Trials
		for _, at := range s.plan.randomOrder(s.runs) {
			var batch [][]record.Outcome
			for _, run := range s.runs {
				batch = append(batch, run.Cases[at*trials:(at+1)*trials])
			}
			s.monitor.Observe(batch)
		}
	}
	if s.monitor.Conclude(agent, false); r.Dropped != nil {
		r.Dropped.After = len(s.plan.chosen)
	}
}
