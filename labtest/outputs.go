package labtest

import (
	"time"

	"github.com/golabtest/go-labtest/labtest/trace"
)

// Output is a case with what an agent made of it, earlier or elsewhere.
type Output[I, O any] struct {
	Case[I, O]
	Actual  O
	Trial   int           // which run of the case, counted as in [CaseResult]
	Err     error         // the agent's failure, if it gave no output
	Latency time.Duration // 0 if unknown
	Trace   trace.Trace   // its tool calls and turns, if they were saved
}

// Outputs is a list of saved outputs. Those that share a name are the trials of
// one case. One without a name is a case of its own.
type Outputs[I, O any] []Output[I, O]

// Dataset returns the cases without their outputs, each once, so that an agent
// can be run on the questions that users really asked.
func (o Outputs[I, O]) Dataset() Dataset[I, O] {
	var dataset Dataset[I, O]
	for _, trials := range o.byCase() {
		dataset = append(dataset, trials[0].Case)
	}
	return dataset
}

// byCase returns the trials of each case, in the order of the cases' first outputs.
func (o Outputs[I, O]) byCase() (cases [][]*Output[I, O]) {
	places := map[string]int{}
	for i := range o {
		at, seen := places[o[i].Name]
		if !seen || o[i].Name == "" {
			at, places[o[i].Name], cases = len(cases), len(cases), append(cases, nil)
		}
		cases[at] = append(cases[at], &o[i])
	}
	return cases
}
