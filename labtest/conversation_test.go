package labtest_test

import (
	"context"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
	"github.com/golabtest/go-labtest/scenario"
)

func conversationsIn(t *testing.T, yaml string) labtest.Conversations {
	t.Helper()
	cases, err := readDatasetText[labtest.Conversation, string]("talks.yaml", yaml)
	require.NoError(t, err)
	return cases
}

// wrongTurnSpy keeps the turn that a scorer marked for the report.
type wrongTurnSpy struct {
	score.Scorer
	turn int
}

func (s *wrongTurnSpy) Check(ctx context.Context, sample score.Sample[any, any]) error {
	return score.Check(ctx, s.Scorer, sample)
}

func (s *wrongTurnSpy) Score(ctx context.Context, sample score.Sample[any, any]) (score.Score, error) {
	got, err := s.Scorer.Score(ctx, sample)
	s.turn = got.Turn
	return got, err
}

func TestConversationChecksEachTurn(t *testing.T) {
	for _, c := range []struct {
		name         string
		yaml, reason string
		wrongTurn    int
	}{
		{"replies and tools are right",
			`- turns: [a, {user: b, expected: "2: b"}, {user: look up, tools: [search]}]`, "", 0},
		{"one of several last replies", `- {turns: [a, b], expected: [other, "2: b"]}`, "", 0},
		{"the last reply is wrong", `- {turns: [a, b], expected: "1: a"}`, `turn 2: expected "1: a", got "2: b"`, 2},
		{"two replies are wrong",
			`- turns: [a, {user: b, expected: x}, {user: c, expected: y}, {user: d, expected: "4: d"}]`,
			`turn 2: expected "x", got "2: b"; turn 3: `, 2},
		{"a tool in other turns", `- turns: [look up, {user: b, tools: [search]}, look up]`, "turn 2: ", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			spy := &wrongTurnSpy{Scorer: labtest.CheckTurns(nil)}
			report, err := labtest.Evaluate(t.Context(), labtest.Converse(turnCounter), conversationsIn(t, c.yaml), spy)
			require.NoError(t, err)
			assert.Equal(t, c.wrongTurn == 0, report.Verdict == scenario.Pass, c.yaml)
			assert.Contains(t, report.Cases[0].Reason, c.reason)
			assert.Equal(t, c.wrongTurn, spy.turn, c.yaml)
			assert.Equal(t, "turnCounter", report.Agent)
		})
	}
}

func TestConversationOwnChecksAndEveryTurn(t *testing.T) {
	talk := labtest.Conversations{{Input: labtest.Conversation{Turns: []labtest.Turn{
		{User: "rude"}, {User: "b", Check: score.Regexp(`^2`)}, {User: "c", Expected: "c", Check: score.Contains()},
	}}}}
	polite := labtest.EveryTurn(score.Named("polite", score.Not(score.Regexp("rude"))))
	report, err := labtest.Evaluate(t.Context(), labtest.Converse(turnCounter),
		talk, score.All(score.Named("script", labtest.CheckTurns(nil)), polite))
	require.NoError(t, err)
	assert.Equal(t, 1.0, report.Metrics["score.script"])
	assert.Equal(t, 0.0, report.Metrics["score.polite"], "the lowest turn counts, not the last")
	assert.True(t, strings.HasPrefix(report.Cases[0].Reason, "turn 1: polite: "), report.Cases[0].Reason)
	assert.ErrorContains(t, talk.Save(t.TempDir()+"/a.json"), "would load back changed")

	talk[0].Input.Turns[1].Check = score.Func(func(_, _ string) float64 { return math.NaN() })
	report, err = labtest.Evaluate(t.Context(), labtest.Converse(turnCounter), talk, labtest.CheckTurns(nil))
	require.NoError(t, err)
	assert.ErrorContains(t, report.Cases[0].Err, "turn 2: ")
}

func TestConversationStartsAfreshInEveryCaseTrialAndAgent(t *testing.T) {
	var mu sync.Mutex
	heard := map[string]string{}
	stateful := func(ctx context.Context, said string) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		heard[trace.ConversationID(ctx)] += said
		return heard[trace.ConversationID(ctx)], nil
	}
	cases := conversationsIn(t, "- {turns: [a, b], expected: ab}\n- {turns: [c, d], expected: cd}")
	agents := map[string]labtest.Agent[labtest.Conversation, string]{"old": labtest.Converse(stateful),
		"new": labtest.Converse(stateful)}
	labtest.Compare(t, agents, cases, score.Exact(), labtest.Repeat(3), labtest.Gate("score == 1"))
	assert.Len(t, heard, 2*3*2)
}

func TestConversationNameSurvivesAChangedCheck(t *testing.T) {
	name := func(expected string) string {
		cases := conversationsIn(t, "- turns: [{user: Where is my order, expected: "+expected+"}]")
		report, err := labtest.Evaluate(t.Context(), labtest.Converse(turnCounter), cases, labtest.CheckTurns(nil))
		require.NoError(t, err)
		return report.Cases[0].Name
	}
	assert.Regexp(t, "^where-is-my-order-", name("a"))
	assert.Equal(t, name("a"), name("b"))
}

func TestConversationThatBreaksOffIsAnError(t *testing.T) {
	for said, want := range map[string]string{"fail": "turn 2: the model is down", "panic": "a bug"} {
		cases := conversationsIn(t, "- turns: [{user: a, expected: '1: a'}, "+said+", c]")
		report, err := labtest.Evaluate(t.Context(), labtest.Converse(turnCounter), cases, labtest.CheckTurns(nil))
		require.NoError(t, err)
		assert.NotEqual(t, scenario.Pass, report.Verdict)
		assert.ErrorContains(t, report.Cases[0].Err, want)
		turns := report.Cases[0].Trace.Turns
		require.Len(t, turns, 2)
		assert.Equal(t, trace.Turn{User: "a", Agent: "1: a"}, turns[0])
		assert.NotEmpty(t, turns[1].Error)
	}
}

func TestConversationMisuseStopsBeforeAnyCall(t *testing.T) {
	agent := labtest.Converse(func(context.Context, string) (string, error) { t.Error("the agent was called"); return "", nil })
	for _, c := range []struct {
		name   string
		yaml   string
		scorer score.Scorer
		want   string
	}{
		{"an ignored reply", "- {turns: [{user: a, expected: x}], expected: y}",
			score.Contains(), "checks that this scorer would ignore: use labtest.CheckTurns"},
		{"ignored tools", "- turns: [{user: a, tools: [x]}]",
			labtest.EveryTurn(score.Regexp(".")), "checks that this scorer would ignore"},
		{"no check", "- turns: [a]", labtest.CheckTurns(nil), "asks for nothing"},
		{"nothing expected of a turn", "- turns: [a]",
			labtest.EveryTurn(score.Contains()), "labtest.EveryTurn, turn 1: "},
		{"a nil scorer", "- turns: [a]", labtest.EveryTurn(nil), "nil scorer"},
		{"no turns", "- {turns: [], expected: x}", nil, "the conversation is empty"},
		{"a silent user", "- turns: [a, {expected: x}]",
			labtest.CheckTurns(nil), "turn 2 has nothing for the user to say"},
		{"a goal", "- goal: a refund", labtest.CheckTurns(nil), "use labtest.Simulate"},
		{"too many turns", "- {turns: [a, b], max_turns: 1, expected: x}",
			nil, "max_turns is 1 and the script has 2 turns"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := labtest.Evaluate(t.Context(), agent, conversationsIn(t, c.yaml), c.scorer)
			assert.ErrorContains(t, err, "talks.yaml:1")
			assert.ErrorContains(t, err, c.want)
		})
	}
	_, err := labtest.Evaluate(t.Context(), turnCounter, cleanCases, labtest.CheckTurns(nil))
	assert.ErrorContains(t, err, "the input is a string")
	_, err = readDatasetText[labtest.Conversation, string]("a.yaml", "- turns: [{user: a, expects: x}]")
	assert.ErrorContains(t, err, `a.yaml:1: input.turns[0]: labtest.Turn has no field for "expects"`)
}

func TestSimulatedUser(t *testing.T) {
	// The user is a model that is content with the third reply.
	var last llm.Request
	user := llm.Agent(llm.Func(func(ctx context.Context, r llm.Request) (string, error) {
		trace.Tokens(ctx, 1000, 1000)
		trace.Tool(ctx, trace.ToolCall{Name: "the user's own"})
		if last = r; strings.HasPrefix(r.Messages[len(r.Messages)-1].Text, "3:") {
			return "Thanks! **" + labtest.GoalMet + "**\n", nil
		}
		return "not yet " + labtest.GoalMet + " so go on", nil
	}), labtest.SimulatedUserPrompt)
	const more = "not yet [GOAL MET] so go on"
	run := func(yaml string) (labtest.CaseResult, int) {
		spy := &wrongTurnSpy{Scorer: labtest.CheckTurns(nil)}
		report, err := labtest.Evaluate(t.Context(), labtest.Simulate(turnCounter, user), conversationsIn(t, yaml), spy)
		require.NoError(t, err)
		return report.Cases[0], spy.turn
	}

	met, _ := run("- {goal: a refund, turns: [look up], max_turns: 3}")
	assert.True(t, met.Passed, met.Reason)
	assert.Equal(t, "3: "+more, met.Actual)
	assert.Equal(t, []trace.Turn{{User: "look up", Agent: "1: look up"},
		{User: more, Agent: "2: " + more}, {User: more, Agent: "3: " + more}}, met.Trace.Turns)
	assert.Equal(t, 10, met.Trace.Usage.TokensIn)
	assert.Equal(t, []trace.ToolCall{{Name: "search"}}, met.Trace.ToolCalls)
	assert.Equal(t, []llm.Message{{Role: llm.User, Text: "a refund"},
		{Role: llm.Assistant, Text: "look up"}, {Role: llm.User, Text: "1: look up"}}, last.Messages[:3])

	unmet, wrongTurn := run("- {goal: a refund, max_turns: 2}")
	assert.False(t, unmet.Passed)
	assert.Equal(t, "turn 2: the user's goal was not met within the limit of 2 turns", unmet.Reason)
	assert.Equal(t, 2, wrongTurn)
	assert.Len(t, unmet.Trace.Turns, 2)
}

func TestSimulatedUserAtFaultIsAnErrorAndNeverAPass(t *testing.T) {
	for name, c := range map[string]struct {
		user labtest.Agent[string, string]
		want string
	}{
		"fails": {func(context.Context, string) (string, error) {
			return "", errSessionDown
		}, "the simulated user, before turn 1: the model is down"},
		"is silent": {func(context.Context, string) (string, error) { return " ", nil }, "said nothing"},
		"is content at once": {
			func(context.Context, string) (string, error) { return labtest.GoalMet, nil },
			"before the agent was asked anything",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := labtest.Evaluate(t.Context(), labtest.Simulate(turnCounter, c.user),
				conversationsIn(t, "- goal: a refund"), labtest.CheckTurns(nil))
			require.NoError(t, err)
			assert.Equal(t, scenario.Inconclusive, report.Verdict)
			assert.ErrorContains(t, report.Cases[0].Err, c.want)
		})
	}
}
