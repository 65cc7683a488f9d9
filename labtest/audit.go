package labtest

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/audit"
	"github.com/golabtest/go-labtest/labtest/internal/host"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Audit asks whether an eval can fail. Give it the eval's dataset, scorer and
// options, and it runs stand-ins in the agent's place, which make no model call:
//
//   - "nothing" returns an empty output and calls no tool;
//   - "echo" repeats the input;
//   - "commonest" always gives the commonest expected answer;
//   - "every answer" lists them all;
//   - "expected" gives the expected answer, if that is all that the scorer reads.
//
// The test fails if one of the first four meets the gates, or the last does not.
// The log says how to close each hole, and lists the cases that doing nothing
// passes. A stand-in that cannot exist for the types is left out.
//
// The Comparison has a report for each stand-in by those names, with the verdict
// that its eval would have had. Its own Verdict is the audit's.
//
// Audit writes no baseline and no golden file. It applies [NoRegression] only to a
// file that [BaselineFile] names.
func Audit[I, O any](tb testing.TB, dataset Dataset[I, O], scorer score.Scorer, opts ...Option) *Comparison {
	tb.Helper()
	h := host.New(tb)
	defer h.Close()
	// The options of an Eval or of a Compare are welcome, whatever they call their agents.
	var lazyOnly bool
	opts = append(slices.Clip(opts), func(c *config) { lazyOnly, c.lazyOnly, c.Reference = c.lazyOnly, false, "" })
	none := func(context.Context, I) (zero O, _ error) { return zero, nil }
	eval, err := request[I, O]{kind: record.Eval, agent: none, dataset: dataset, scorer: scorer, opts: opts}.spec()
	if err != nil {
		h.Refuse(err)
		return &Comparison{} // for a testing.TB whose Fatalf returns
	}
	spec := audit.Spec{
		Spec: eval, LazyOnly: lazyOnly, In: reflect.TypeFor[I](), Out: reflect.TypeFor[O](),
		Answers: func(s score.Sample[any, any]) [][]any { return [][]any{rightAnswers(s)} },
		Ask: func(ctx context.Context, input any, reply audit.Reply) (any, error) {
			return reply(audit.Question{Case: scope.From(ctx).Place().Case}, input), nil
		},
	}
	if _, talks := any(dataset).(Conversations); talks {
		spec.In, spec.Answers, spec.Ask = spec.Out, answersByTurn, askByTurn
	}
	results, verdict := h.Audit(spec)
	c := newComparison(append([]*Report{}, newReports(eval, results)...))
	c.Verdict = verdict
	return c
}

// LazyOnly has [Audit] leave out the stand-in that gives the expected answer. It is
// for a scorer of your own that needs more than the answer, such as a tool call,
// where Audit cannot tell.
func LazyOnly() Option { return func(c *config) { c.lazyOnly = true } }

func rightAnswers(s score.Sample[any, any]) []any {
	if s.NoExpected {
		return nil
	}
	return append([]any{s.Expected}, s.Accepted...)
}

func answersByTurn(s score.Sample[any, any]) [][]any {
	talk := s.Input.(Conversation)
	answers := make([][]any, standInTurns(talk))
	for i, turn := range talk.Turns {
		if turn.Expected != "" {
			answers[i] = []any{turn.Expected}
		}
	}
	last, unknown := len(answers)-1, talk.Goal != ""
	if final := rightAnswers(s); last >= 0 && final != nil && final[0] != "" {
		unknown = unknown || answers[last] != nil && answers[last][0] != final[0]
		answers[last] = append(answers[last], final...)
	}
	if unknown {
		answers = append(answers, nil) // no reply is known to meet a goal, or two expectations
	}
	return answers
}

// askByTurn holds a conversation with a stand-in. A simulated user would take a
// model, so in its place one states the goal and is never satisfied.
func askByTurn(ctx context.Context, input any, reply audit.Reply) (any, error) {
	talk := input.(Conversation)
	talk.MaxTurns = standInTurns(talk)
	agent := func(ctx context.Context, said string) (string, error) {
		q := audit.Question{Case: scope.From(ctx).Place().Case, Turn: len(trace.History(ctx))}
		return reply(q, said).(string), nil
	}
	user := func(context.Context, string) (string, error) { return talk.Goal, nil }
	return Simulate(agent, user)(ctx, talk)
}

func standInTurns(talk Conversation) int {
	if talk.Goal != "" {
		return len(talk.Turns) + 1
	}
	return len(talk.Turns)
}
