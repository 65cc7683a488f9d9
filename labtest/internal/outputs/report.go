package outputs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// ReadRuns reads a saved report or a stream. The runs hold all their text in
// memory, so nothing is left to close.
func ReadRuns(r io.Reader) ([]*record.Run, error) {
	var spool record.Spool
	defer spool.Close()
	report, err := stream.Read(r, &spool)
	if err != nil {
		return nil, err
	}
	for _, run := range report.Runs {
		texts := details{}
		for i := range run.Cases {
			texts[keyOf(&run.Cases[i])] = run.Case(i).Detail
		}
		run.Details = texts
	}
	if len(report.Runs) == 0 {
		return nil, fmt.Errorf("it holds no run: %s", report.VerdictNote)
	}
	return report.Runs, spool.Err()
}

type details map[[2]int]record.Detail

func keyOf(o *record.Outcome) [2]int { return [2]int{o.Index, o.Trial} }

// Detail implements [record.Details].
func (d details) Detail(o *record.Outcome) record.Detail { return d[keyOf(o)] }

// PickRun returns the run that choice names by its test, its agent, "test/agent"
// or its number. With no choice, only one run may have cases.
func PickRun(runs []*record.Run, choice string) (*record.Run, error) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *record.Run) bool { return len(r.Cases)+r.Planned == 0 })
	var all []string
	var chosen []*record.Run
	for i, run := range runs {
		name, number := run.Name+"/"+run.Agent, strconv.Itoa(i+1)
		all = append(all, fmt.Sprintf("%s: %q", number, name))
		if slices.Contains([]string{"", run.Name, run.Agent, name, number}, choice) {
			chosen = append(chosen, run)
		}
	}
	switch {
	case len(runs) == 0:
		return nil, errors.New("no run in it has cases")
	case len(chosen) != 1:
		return nil, fmt.Errorf("choose one run with labtest.Within, by its test, its agent, both, or its number: %s",
			strings.Join(all, ", "))
	}
	run := chosen[0]
	// Scoring what is left of a run would pass for scoring all of it.
	if run.Unsound != "" || run.Early == nil && len(run.Cases) < run.Planned {
		return nil, fmt.Errorf("the run of %s is not whole (%s): finish it with LABTEST_RESUME, or run it again",
			run.Name, cmp.Or(run.Unsound, fmt.Sprintf("%d of %d results", len(run.Cases), run.Planned)))
	}
	return run, nil
}

// AgentError returns the saved failure of an agent that gave no output. A
// scorer's failure is none, since the output is there to be graded again.
func AgentError(c *record.Case) error {
	if c.Answered || c.Status.Completed() {
		return nil
	}
	return errors.New(cmp.Or(c.Error, "the run stopped before this case"))
}
