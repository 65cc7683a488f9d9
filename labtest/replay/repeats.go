package replay

import (
	"slices"
	"sync"

	"github.com/golabtest/go-labtest/internal/call/scope"
)

// slot names one recording within a case.
type slot struct {
	id            string // of the request
	trial, repeat int
}

// series is the repeats of one request within one trial, or outside any eval.
type series struct {
	call *scope.Call
	id   string
}

// repeats numbers a request among its equals. Only those that get a reply keep
// their number, so that the retries made while recording leave no gap.
type repeats struct {
	mu      sync.Mutex
	outside map[string]int   // how many were made outside an eval
	vacated map[series][]int // numbers whose request failed, for its retry
}

func (r *repeats) take(s series) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if free := r.vacated[s]; len(free) > 0 {
		if r.vacated[s] = free[1:]; len(free) == 1 {
			delete(r.vacated, s)
		}
		return free[0]
	}
	if s.call != nil {
		return s.call.Repeat(s.id)
	}
	r.outside[s.id]++
	return r.outside[s.id] - 1
}

func (r *repeats) vacate(s series, repeat int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.vacated[s] = append(r.vacated[s], repeat)
	slices.Sort(r.vacated[s])
}
