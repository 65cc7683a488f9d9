package scope

import (
	"strings"
	"sync"
	"sync/atomic"
)

// This file holds the three facts that no context can carry. A recording or a model
// client is made apart from any run, and a testing.TB has no room for a value of ours.

// Unfinished counts the runs of this process that left a case unscored, for
// whatever reason. If it has grown, a file that went unused may still be needed.
var Unfinished atomic.Int64

// An agent that drops its context cuts the line to its Call. What is left to
// know is that the test is in a run.
var running sync.Map // whose keys are *run

type run struct {
	test  string
	timed bool
}

// Begin notes that a run is under way in a test, whose name may be unknown, and
// whether its verdict may depend on how long its calls take.
func Begin(test string, timed bool) (end func()) {
	r := &run{test, timed}
	running.Store(r, true)
	return func() { running.Delete(r) }
}

// Running reports on the runs under way in a test, its parents and its subtests.
func Running(test string) (underWay, timed bool) {
	for key := range running.Range {
		r := key.(*run)
		if r.test == "" || strings.HasPrefix(r.test+"/", test+"/") || strings.HasPrefix(test, r.test+"/") {
			underWay, timed = true, timed || r.timed
		}
	}
	return underWay, timed
}

// A model's name often comes from a variable or a flag, which a resumed run
// cannot see in the test binary. So each call notes the clients that it asked,
// and is reused only by a process that has made the same ones.
var modelsMade sync.Map

// ModelMade notes that the process has a client with these settings.
func ModelMade(id string) { modelsMade.Store(id, true) }

// HasModel reports whether [ModelMade] was called with id.
func HasModel(id string) bool {
	_, ok := modelsMade.Load(id)
	return ok
}
