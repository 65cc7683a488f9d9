package labtest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/golabtest/go-labtest/internal/text/explain"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/internal/outputs"
)

// OutputField chooses the column in which [LoadOutputs] finds what the agent
// said, written as for [Fields].
func OutputField(field string) LoadOption {
	return func(s *loadSettings) { s.layout.Output = field }
}

// LoadOutputs reads what an agent produced elsewhere, for [EvalOutputs], and
// stops the test if it cannot. It tells by the content whether the file is:
//
//   - a dataset, as for [Load], with a column called output, actual, response,
//     completion or prediction, and optionally error, trial and latency_ms
//   - chat logs, each with its "messages" in OpenAI's or Anthropic's form
//   - spans in OTLP's JSON, where each trace is a case
//   - a report of labreport, or a stream of go test -json; of several runs,
//     [Within] chooses one by its test, its agent or "test/agent"
//
// Of a conversation, the input is the user's first message and the output is the
// agent's last. The trace has every turn and tool call.
func LoadOutputs(tb testing.TB, path string, opts ...LoadOption) Outputs[string, string] {
	tb.Helper()
	return LoadOutputsAs[string, string](tb, path, opts...)
}

// LoadOutputsAs is [LoadOutputs] for typed inputs and outputs. An input of type
// [Conversation] gets all that the user said. An output that does not fit its
// type is the agent's failure, and is kept as the Err of its case.
func LoadOutputsAs[I, O any](tb testing.TB, path string, opts ...LoadOption) Outputs[I, O] {
	tb.Helper()
	s := loadSettingsOf[I, O](opts)
	file, kind, err := outputs.Open(s.fsys, path)
	if err != nil {
		tb.Fatal(err)
		return nil
	}
	var all Outputs[I, O]
	var note string
	add := func(row *outputs.Row) error {
		all = append(all, Output[I, O]{})
		return all[len(all)-1].decode(file, row)
	}
	l := &s.layout
	switch {
	case kind == outputs.Rows:
		all = make(Outputs[I, O], 0, file.Capacity())
		err = outputs.ReadRows(file, s.layout, add)
		all.numberTrials()
	case l.Input+l.Expected+l.Name+l.Output != "" || l.Tags != nil || kind == outputs.Spans && l.Within != "":
		err = file.Errorf(0, "a report or a file of spans has no columns to choose: leave the option out")
	case kind == outputs.Spans:
		note, err = outputs.ReadSpans(file, add)
	default:
		all, note, err = reportedOutputs[I, O](file, l.Within)
	}
	if err != nil {
		tb.Fatal(err)
		return nil
	}
	if logSkipped(tb, file); note != "" {
		tb.Logf("%s%s: %s", explain.Aside, safetext.Line(path), note)
	}
	return all
}

func (o *Output[I, O]) decode(file *datafile.File, row *outputs.Row) error {
	o.Trial, o.Err, o.Latency, o.Trace = row.Trial, row.Err, row.Latency, row.Trace
	if talk, ok := any(&o.Input).(*Conversation); ok && row.Asked != nil {
		row.Input = datafile.Value{}
		for _, said := range row.Asked {
			talk.Turns = append(talk.Turns, Turn{User: said})
		}
	}
	if o.Err == nil {
		if err := file.Decode(row.Actual, "output", &o.Actual); err != nil {
			o.Actual, o.Err = *new(O), fmt.Errorf("the saved %w", err)
		}
	}
	return o.Case.decode(file, row.Case)
}

// numberTrials puts each case's trials in order, in the places that they hold,
// and counts them from 0 wherever the file began.
func (o Outputs[I, O]) numberTrials() {
	var sorted Outputs[I, O]
	for _, trials := range o.byCase() {
		sorted = sorted[:0]
		for _, trial := range trials {
			sorted = append(sorted, *trial)
		}
		slices.SortFunc(sorted, func(a, b Output[I, O]) int { return cmp.Compare(a.Trial, b.Trial) })
		for n, place := range trials {
			*place = sorted[n]
			place.Trial = n
		}
	}
}
