package judge

import (
	"context"
	"fmt"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/traces"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

// Trajectory scores 1 if the model finds that what the agent did meets the
// criteria, such as a policy, and otherwise 0, with the step that it blames. The
// model sees the input, the output, and every model call, tool call and retrieval
// in order. It sees no times or token counts, so its requests replay.
//
// If the texts in the steps pass the [TraceBudget], the longest lose their
// middles. No step is ever left out.
//
// As with the scorers of tool calls, a run in which the agent was never seen at
// work is inconclusive, and a model's reply that could not be read is an error.
func Trajectory(model llm.Model, criteria string, opts ...Option) score.Scorer {
	j := &judge{
		name: "Trajectory", model: model, instructions: trajectoryPrompt, grade: gradeSteps,
		hidesExpected: true, traceBudget: 100_000,
	}
	return j.withCriteria(criteria, opts)
}

// TraceBudget sets how many bytes of text from the steps a [Trajectory] shows. The
// default is 100,000, or about 25,000 tokens. Each text keeps at least 200 bytes.
func TraceBudget(bytes int) Option {
	return func(j *judge) {
		j.require(j.traceBudget > 0, "TraceBudget is an option of judge.Trajectory only")
		j.require(bytes > 0, "the TraceBudget must be above 0")
		j.traceBudget = bytes
	}
}

func gradeSteps(ctx context.Context, j *judge, m *material) (score.Score, error) {
	scope.From(ctx).ReadTrace(traces.Reported(m.trace))
	if err := traces.Unreadable(m.trace); err != nil {
		return score.Score{}, err
	}
	events := eventsOf(m.trace, m.input)
	shorten(events, j.traceBudget)
	data := m.question()
	for i, e := range events {
		text, err := render(e)
		if err != nil {
			return score.Score{}, err
		}
		data = append(data, section{fmt.Sprint("step-", i+1), text})
	}
	if len(events) == 0 {
		data = append(data, section{"steps", "none"})
	}
	got, err := ask(ctx, j, m, j.instructions, blameForm, append(data, section{"output", m.output})...)
	blamed := got.Step
	if got.Step = 0; got.Value == 0 && blamed >= 1 && blamed <= len(events) {
		got.Step = events[blamed-1].step
	}
	return got, err
}

// blameForm is passForm with a step, as the model was shown it. A verdict that
// names none is still a verdict.
var blameForm = form[score.Score]{
	key: "pass",
	shape: `{"reason": "<one or two sentences>", ` +
		`"step": <the number of the first step at fault, or 0>, "pass": <true or false>}`,
	schema: objectSchema("reason", stringSchema, "step", integerSchema, "pass", booleanSchema),
	agree:  passForm.agree,
	read: func(object string) (score.Score, error) {
		got, err := passForm.read(object)
		got.Step, _ = field[int](object, "step")
		return got, err
	},
}
