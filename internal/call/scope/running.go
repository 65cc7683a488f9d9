package scope

import (
	"strings"
	"sync"
)

// An agent that drops its context cuts the line to its Call. What is left to
// know is that the test is in a run.
var running = struct {
	sync.Mutex
	runs map[*run]struct{}
}{runs: map[*run]struct{}{}}

type run struct {
	test  string
	timed bool
}

// Begin notes that a run is under way in a test, whose name may be unknown, and
// whether its verdict may depend on how long its calls take.
func Begin(test string, timed bool) (end func()) {
	r := &run{test, timed}
	running.Lock()
	defer running.Unlock()
	running.runs[r] = struct{}{}
	return func() {
		running.Lock()
		defer running.Unlock()
		delete(running.runs, r)
	}
}

// Running reports on the runs under way in a test, its parents and its subtests.
func Running(test string) (underWay, timed bool) {
	running.Lock()
	defer running.Unlock()
	for r := range running.runs {
		if r.test == "" || strings.HasPrefix(r.test+"/", test+"/") || strings.HasPrefix(test, r.test+"/") {
			underWay, timed = true, timed || r.timed
		}
	}
	return underWay, timed
}
