package host

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// testState is what the runs of one test share.
type testState struct {
	sync.Mutex
	runs      int
	baselines []string // the dataset of each run that named its baseline after the test
}

// testsUnderWay maps a test's name to its state, since a testing.TB has no room
// for a value of ours.
var testsUnderWay sync.Map

// enter returns the state of a test, and how many runs it has had before.
func enter(tb testing.TB) (*testState, int) {
	name := tb.Name()
	found, known := testsUnderWay.LoadOrStore(name, new(testState))
	if !known {
		tb.Cleanup(func() { testsUnderWay.Delete(name) })
	}
	state := found.(*testState)
	state.Lock()
	defer state.Unlock()
	state.runs++
	return state, state.runs - 1
}

// nameBaseline names the file after the test and not the agent, since a baseline
// is there to judge the agent's successor.
func (t *testState) nameBaseline(test, dataset string) (string, error) {
	t.Lock()
	defer t.Unlock()
	// Only their order would tell the two apart, and a loop over a map changes it.
	if slices.Contains(t.baselines, dataset) {
		return "", errors.New("two runs of this test use NoRegression on the same cases, " +
			"and could swap their baselines: give each its own t.Run or BaselineFile")
	}
	if t.baselines = append(t.baselines, dataset); len(t.baselines) > 1 {
		test += " " + strconv.Itoa(len(t.baselines))
	}
	return path.Join("testdata", "baselines", safetext.FileName(test)+".jsonl"), nil
}
