package labtest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/internal/outputs"
)

// ReadReports reads a report that labreport saved as JSON, or a stream of go test
// -json, and returns a Report for each run in it. The inputs and outputs of its
// cases are strings, which hold JSON for other types.
//
// Each verdict is that of one run. Whether the tests as a whole passed, with
// their builds and other tests, is what labreport's exit code says.
func ReadReports(path string) ([]*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	runs, err := outputs.ReadRuns(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	reports := make([]*Report, len(runs))
	for n, run := range runs {
		reports[n] = newReport(run, func(i int) (any, engine.Values) {
			c := run.Case(i)
			v := engine.Values{Expected: c.Expected, Reason: c.Reason, Trace: new(engine.TraceOf(&c))}
			if outputs.AgentError(&c) == nil {
				v.Actual = c.Actual
			}
			if !c.Status.Completed() {
				v.Err = errors.New(cmp.Or(c.Error, c.Status.String()))
			}
			return c.Input, v
		})
	}
	return reports, nil
}

// reportedOutputs returns the outputs of the run that choice names.
func reportedOutputs[I, O any](file *datafile.File, choice string) (all Outputs[I, O], note string, err error) {
	var run *record.Run
	runs, err := outputs.ReadRuns(strings.NewReader(file.Text))
	if err == nil {
		run, err = outputs.PickRun(runs, choice)
	}
	if err != nil {
		return nil, "", file.Errorf(0, "%v", err)
	}
	files := engine.WithMedia(run)
	all = make(Outputs[I, O], len(run.Cases))
	for i := range all {
		c := run.Case(i)
		if err := all[i].restore(&c, files); err != nil {
			return nil, "", file.Errorf(0, "case %q is not of the types asked for: %v", c.Name, err)
		}
	}
	if cases := len(all.Dataset()); cases < run.Total {
		note = fmt.Sprintf("this run has only %d of its dataset's %d cases", cases, run.Total)
	}
	return all, note, nil
}

func (o *Output[I, O]) restore(c *record.Case, files json.Options) (err error) {
	o.Name, o.Tags, o.Trial = c.Name, c.Tags, c.Trial
	o.Err, o.Latency, o.Trace = outputs.AgentError(c), engine.Duration(c.LatencyMS), engine.TraceOf(c)
	o.origin = originOf(c.Source)
	o.Input, err = record.FromText[I](c.Input, files)
	answer := func(text string) O {
		v, fault := record.FromText[O](text, files)
		err = cmp.Or(err, fault)
		return v
	}
	if o.origin.noExpected = c.Expected == ""; !o.origin.noExpected {
		o.Expected = answer(c.Expected)
	}
	for _, text := range c.Accepted {
		o.Accepted = append(o.Accepted, answer(text))
	}
	if o.Err == nil {
		o.Actual = answer(c.Actual)
	}
	return err
}

// originOf reads "file:line".
func originOf(source string) (o origin) {
	if at := strings.LastIndexByte(source, ':'); at > 0 {
		o.file = source[:at]
		_, _ = fmt.Sscan(source[at+1:], &o.line)
	}
	return o
}
