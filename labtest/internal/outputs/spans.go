package outputs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/golabtest/go-labtest/internal/call/spans"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// ReadSpans calls yield for each trace in a file of the kind [Spans]. A service
// traces more than its agent, so the note counts the traces that are no cases.
func ReadSpans(file *datafile.File, yield func(*Row) error) (note string, err error) {
	var all []spans.Span
	lines := map[string]int{} // where each trace first appears
	err = file.Values(func(line int, export datafile.Value) error {
		list, err := spans.ReadOTLP(export.JSON())
		for _, s := range list {
			if lines[s.TraceID] == 0 {
				lines[s.TraceID] = line
			}
		}
		all = append(all, list...)
		return err
	})
	if err != nil {
		return "", err
	}
	traces := slices.DeleteFunc(spans.Traces(all), func(t spans.Trace) bool {
		works := func(s steps.Step) bool { return s.Kind != steps.Span }
		return t.Input == "" && t.Output == "" && !slices.ContainsFunc(t.Steps, works)
	})
	if len(traces) == 0 {
		return "", file.Errorf(0, "no trace has spans of an agent, in the GenAI or OpenInference conventions")
	}
	for _, t := range traces {
		if err := yield(traceRow(&t, lines[t.ID])); err != nil {
			return "", file.Errorf(lines[t.ID], "%v", err)
		}
	}
	if others := len(lines) - len(traces); others > 0 {
		note = fmt.Sprintf("%d of %d traces have no spans of an agent, and are not cases", others, len(lines))
	}
	return note, nil
}

func traceRow(t *spans.Trace, line int) *Row {
	row := &Row{
		Case:   &datafile.Case{Line: line, Name: t.ID, Input: datafile.TextValue(t.Input)},
		Actual: datafile.TextValue(t.Output), Asked: []string{t.Input},
		Latency: t.Duration, Trace: trace.FromSteps(t.Steps),
	}
	row.Trace.Usage = trace.Usage(t.Usage)
	if t.Error != "" {
		row.Err = errors.New(t.Error)
	} else if t.Output == "" {
		row.Err = errors.New("the spans hold no output: have the instrumentation record the content of messages")
	}
	return row
}
