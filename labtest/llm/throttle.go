package llm

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
)

// calmRounds is how many times over the allowed requests must succeed before
// more are tried. Each failed try costs a call its Retry-After.
const calmRounds = 4

// throttle finds how many requests a server takes at once. There is no limit
// until a 429, which lowers it to the number still in flight. After a calm
// spell it rises by 1, and by twice as much each round after, so a limit that
// stands costs one 429 to find again and one that is lifted is soon forgotten.
type throttle struct {
	served atomic.Int64 // successes ever

	mu       sync.Mutex
	limit    int // 0 for none
	inFlight int
	calm     int       // successes still needed before the limit rises
	step     int       // by how much it will
	waiting  list.List // of chan struct{}, closed on admission
}

// enter waits for a place, first come first served.
func (t *throttle) enter(ctx context.Context) error {
	admitted := make(chan struct{})
	t.mu.Lock()
	place := t.waiting.PushBack(admitted)
	t.admit()
	t.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case <-admitted:
		t.inFlight--
		t.admit()
	default:
		t.waiting.Remove(place)
	}
	return ctx.Err()
}

func (t *throttle) leave(succeeded, overloaded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight--
	switch {
	case overloaded:
		if t.limit == 0 || t.inFlight < t.limit {
			t.limit = max(1, t.inFlight)
		}
		t.calm, t.step = calmRounds*t.limit, 1
	case succeeded:
		t.served.Add(1)
		if t.calm--; t.calm == 0 {
			t.limit += t.step
			t.calm, t.step = t.limit, 2*t.step
		}
	}
	t.admit()
}

func (t *throttle) admit() {
	for t.waiting.Len() > 0 && (t.limit == 0 || t.inFlight < t.limit) {
		t.inFlight++
		close(t.waiting.Remove(t.waiting.Front()).(chan struct{}))
	}
}
