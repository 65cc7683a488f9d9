package capture_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestEachResultFindsItsToolCall(t *testing.T) {
	one, two := call("a", "find", `{"n":1}`), call("b", "find", `{"n":2}`)
	bare1, bare2 := call("", "find", `{"n":1}`), call("", "find", `{"n":2}`)
	for name, row := range map[string]struct {
		reply string
		next  []string
	}{
		"out of order": {asks(one, two), []string{question, asks(one, two), result("b", "2"), result("a", "1")}},
		"no ids":       {asks(bare1, bare2), []string{question, asks(bare1, bare2), result("", "1"), result("", "2")}},
		"made-up ids":  {asks(bare1, bare2), []string{question, asks(one, two), result("b", "2"), result("a", "1")}},
		"one by one":   {asks(one, two), []string{question, asks(one), result("a", "1"), asks(two), result("b", "2")}},
		"trimmed":      {asks(one, two), []string{asks(one, two), result("a", "1"), result("b", "2")}},
		"only results": {asks(one, two), []string{result("a", "1"), result("b", "2")}},
		"rewritten arguments": {asks(bare1, bare2), []string{
			question, asks(call("x", "find", `{ "n": 1.0 }`), two), result("x", "1"), result("b", "2")}},
	} {
		t.Run(name, func(t *testing.T) {
			r := trace.Record(t.Context())
			chat(t, r, row.reply, question)
			chat(t, r, done, row.next...)
			got := r.Trace()
			assert.Equal(t, []trace.ToolCall{
				{Name: "find", Arguments: `{"n":1}`, Result: "1"}, {Name: "find", Arguments: `{"n":2}`, Result: "2"},
			}, got.ToolCalls)
			assert.Equal(t, 1, got.Steps[3].Model.Continues)
			assert.Empty(t, got.Steps[3].Model.Messages)
		})
	}
}

func TestAModelCallKeepsOnlyWhatIsNew(t *testing.T) {
	r := trace.Record(t.Context())
	example := asks(call("0", "shown", "{}"))
	chat(t, r, find, says("system", "9:00"), example, result("0", "r"), question)
	chat(t, r, done, says("system", "9:01"), example, result("0", "r"), question, find, result("1", `{"error":"none"}`))
	got := r.Trace()
	assert.Equal(t, []string{"model m", "tool find", "model m"}, outline(got), "an example is no tool call")
	assert.Equal(t, "shown", got.Steps[0].Model.Messages[1].ToolCalls[0].Name)
	assert.Equal(t, []trace.Message{{Role: "system", Text: "9:01"}}, got.Steps[2].Model.Messages)
	assert.True(t, got.Steps[2].Model.SameTools)
	assert.Equal(t, `{"error":"none"}`, got.ToolCalls[0].Error)
}

func TestAConversationThatTheServerKeeps(t *testing.T) {
	const url = "http://model.test/v1/responses"
	r := trace.Record(t.Context())
	_, err := post(r, ok(`{"id":"r1","status":"completed","output":[
		{"type":"web_search_call","id":"w","action":{"query":"q"}},
		{"type":"function_call","call_id":"c","name":"find","arguments":"{}"}]}`), url, `{"model":"m","input":"q"}`)
	require.NoError(t, err)
	_, err = post(r, ok(`{"status":"completed","output":[]}`), url,
		`{"previous_response_id":"r1","input":[{"type":"function_call_output","call_id":"c","output":"r"}]}`)
	require.NoError(t, err)
	assert.Equal(t, []trace.ToolCall{
		{Name: "web_search", Arguments: `{"query":"q"}`}, {Name: "find", Arguments: "{}", Result: "r"},
	}, r.Trace().ToolCalls)
}

func TestWhatIsAlsoReportedByHandCountsOnce(t *testing.T) {
	captured := trace.ToolCall{Name: "find", Arguments: `{"n":1}`, Result: "r"}
	ownWords := trace.ToolCall{Name: "find", Arguments: `{"N":1}`, Result: "mine"}
	renamed := trace.ToolCall{Name: "db.find", Arguments: `{"n": 1}`, Result: "r"}
	other := trace.ToolCall{Name: "log", Result: "r"}
	for name, row := range map[string]struct{ before, after, want []trace.ToolCall }{
		"name alone":       {nil, []trace.ToolCall{{Name: "find"}}, []trace.ToolCall{captured}},
		"in its own words": {nil, []trace.ToolCall{ownWords}, []trace.ToolCall{ownWords}},
		"renamed":          {nil, []trace.ToolCall{renamed}, []trace.ToolCall{renamed}},
		"another tool":     {nil, []trace.ToolCall{other}, []trace.ToolCall{captured, other}},
		"before the model": {[]trace.ToolCall{captured}, nil, []trace.ToolCall{captured, captured}},
		"before and after": {[]trace.ToolCall{ownWords},
			[]trace.ToolCall{ownWords}, []trace.ToolCall{ownWords, ownWords}},
	} {
		t.Run(name, func(t *testing.T) {
			r := trace.Record(t.Context())
			for _, c := range row.before {
				trace.Tool(r, c)
			}
			chat(t, r, find, question)
			for _, c := range row.after {
				trace.Tool(r, c)
			}
			chat(t, r, done, question, find, result("1", "r"))
			trace.Tokens(r, 12, 4)
			trace.Cost(r, 0.5)
			assert.Equal(t, row.want, r.Trace().ToolCalls)
			byHand := trace.Usage{TokensIn: 12, TokensOut: 4, CostUSD: 0.5, HasTokens: true, HasCost: true}
			assert.Equal(t, byHand, r.Trace().Usage)
		})
	}
}

func TestTurnsAdoptTheirSteps(t *testing.T) {
	var history []string
	agent := func(ctx context.Context, said string) (string, error) {
		ctx, end := trace.Span(ctx, "answer")
		defer end()
		history = append(history, says("user", said))
		chat(t, ctx, find, history...)
		history = append(history, find, result("1", said))
		chat(t, ctx, done, history...)
		history = append(history, done)
		return "done", nil
	}
	user := func(ctx context.Context, _ string) (string, error) {
		chat(t, ctx, find, question) // no step of the agent's
		return []string{"first", "second", labtest.GoalMet}[len(trace.History(ctx))], nil
	}
	r := trace.Record(t.Context())
	_, err := labtest.Simulate(agent, user)(r, labtest.Conversation{Goal: "g"})
	require.NoError(t, err)

	turn := []string{"span turn", ".span answer", "..model m", "..tool find", "..model m"}
	assert.Equal(t, append(turn, turn...), outline(r.Trace()))
	assert.Equal(t, 40, r.Trace().Usage.TokensIn)
	second := r.Trace().During(1)
	assert.Equal(t, turn, outline(second))
	assert.Equal(t, []trace.ToolCall{{Name: "find", Arguments: `{"n":1}`, Result: "second"}}, second.ToolCalls)
	assert.Equal(t, []string{"find"}, second.Steps[2].Model.Tools)
	assert.Equal(t, 3, second.Steps[4].Model.Continues)
}

func TestPricesGiveTheCost(t *testing.T) {
	agent := func(ctx context.Context, model string) (string, error) {
		chat(t, ctx, done, question)
		_, err := post(ctx, ok(completion(done)), chatURL, fmt.Sprintf(`{"model":%q,"messages":[]}`, model))
		return "done", err
	}
	prices := labtest.Prices(map[string]labtest.Price{"m": {In: 1e6, Cached: 1e5, Out: 2e6}, "plain": {In: 1e6}})
	cases := labtest.Dataset[string, string]{{Input: "plain", Expected: "done"}, {Input: "other", Expected: "done"}}
	report := labtest.Eval(t, agent, cases, score.Exact(), prices)

	priced, partly := report.Cases[0].Trace.Usage, report.Cases[1].Trace.Usage
	assert.InDelta(t, 6+0.4+4+10, priced.CostUSD, 1e-9)
	assert.False(t, priced.Incomplete)
	assert.InDelta(t, 6+0.4+4, partly.CostUSD, 1e-9)
	assert.True(t, partly.Incomplete)

	negative := labtest.Prices(map[string]labtest.Price{"m": {In: -1}})
	_, err := labtest.Evaluate(t.Context(), agent, cases, score.Exact(), negative)
	assert.ErrorContains(t, err, "each price must be 0 or more")
}

func TestAModelThatOnlyThePathNames(t *testing.T) {
	const reply = `{"content":[{"type":"tool_use","id":"1","name":"find","input":{}}],"stop_reason":"tool_use"}`
	for model, path := range map[string]string{
		"claude@1":              "/v1/projects/p/locations/l/publishers/anthropic/models/claude@1:rawPredict",
		"anthropic.claude-v1:0": "/model/anthropic.claude-v1%3A0/invoke",
	} {
		r := trace.Record(t.Context())
		_, err := post(r, ok(reply), "http://model.test"+path, `{"anthropic_version":"v","messages":[`+question+`]}`)
		require.NoError(t, err)
		assert.Equal(t, []string{"model " + model, "tool find"}, outline(r.Trace()))
	}
}
