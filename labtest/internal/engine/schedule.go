package engine

import (
	"context"
	"sync/atomic"

	"github.com/golabtest/go-labtest/internal/record"
)

// A schedule says which job comes next, and reports each once it is known to count.
type schedule interface {
	// next returns a job to do, or false if none is left. It may wait.
	next() (job, bool)
	// ended is told when a job's result has been stored.
	ended(job)
	// fate says, after the pass, what became of a job.
	fate(job) fate
	// conclude notes on an agent's run how far it went, if it was stopped on purpose.
	conclude(agent int)
}

type fate int

const (
	pending   fate = iota // it counts, and has not been reported
	reported              // it counts
	notNeeded             // the verdict was known without it, whether it was done or not
)

// newSchedule returns the schedule of a first pass. It calls halt if it needs no
// further result.
func newSchedule(ctx context.Context, p *plan, runs []*record.Run, report func(job), halt func(error)) schedule {
	if s := newStepwise(ctx, p, runs, report, halt); s != nil {
		return s
	}
	if p.Race && !p.around.Repeated {
		return newWholeRace(p, runs, report)
	}
	return &inOrder{plan: p, runs: runs, report: report}
}

// inOrder does every job, in the order of the dataset.
type inOrder struct {
	plan   *plan
	runs   []*record.Run
	report func(job)
	issued atomic.Int64
}

func (s *inOrder) next() (job, bool) {
	n, agents := int(s.issued.Add(1)-1), len(s.plan.Agents)
	return job{agentAt(n, agents), n / agents}, n < s.plan.shared.Planned*agents
}

// agentAt returns whose turn the n-th job is. Agents take turns, and take turns
// going first, so that drift hits all alike.
func agentAt(n, agents int) int { return (n + n/agents) % agents }

func (s *inOrder) ended(j job) {
	if s.runs[j.agent].Cases[j.slot].Status != record.Unreached {
		s.report(j)
	}
}

func (s *inOrder) fate(j job) fate {
	if s.runs[j.agent].Cases[j.slot].Status == record.Unreached {
		return pending
	}
	return reported
}

func (*inOrder) conclude(int) {}
