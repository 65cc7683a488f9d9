// Package orders is one small task for agents on any SDK or framework, with the
// check that an eval saw all that they did.
package orders

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

const atOnce = 16

// Query is the arguments of the one tool, which is named "lookup".
type Query struct {
	Order string `json:"order"`
}

// Lookup is the tool.
func Lookup(q Query) string { return "shipped " + q.Order }

// LookupJSON is [Lookup] for arguments as the model wrote them.
func LookupJSON(arguments string) string {
	var q Query
	_ = json.Unmarshal([]byte(arguments), &q) // the check finds a wrong result
	return Lookup(q)
}

// Decide is the model: it looks two things up at once, and then answers.
func Decide(r standin.Request) standin.Reply {
	if r.Step > 0 {
		return standin.Reply{Text: "on its way"}
	}
	return standin.Calls("lookup", trace.Args(Query{r.Prompt + "a"}), "lookup", trace.Args(Query{r.Prompt + "b"}))
}

// Serve starts a server for model, and returns its URL. It holds the first
// requests until every case has made one, so that the cases do overlap, and
// turns the very first away as many times as refusals.
func Serve(t *testing.T, model http.HandlerFunc, refusals int) string {
	var mu sync.Mutex
	arrived, all := -refusals, make(chan struct{})
	return standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		arrived++
		n := arrived
		mu.Unlock()
		switch {
		case n <= 0:
			standin.Fixed(http.StatusTooManyRequests, `{"error":{"message":"busy"}}`, "Retry-After-Ms", "1")(w, r)
			return
		case n == atOnce:
			close(all)
		}
		select {
		case <-all:
			model(w, r)
		case <-r.Context().Done():
		}
	}).URL
}

// Check evaluates the agent on 16 cases at once, and returns their traces.
func Check(t *testing.T, agent labtest.Agent[string, string]) (traces []*trace.Trace) {
	var cases labtest.Dataset[string, string]
	for i := range atOnce {
		order := fmt.Sprintf("order-%02d", i)
		calls := []trace.ToolCall{
			{Name: "lookup", Arguments: trace.Args(Query{order + "a"})},
			{Name: "lookup", Arguments: trace.Args(Query{order + "b"})},
		}
		cases = append(cases, labtest.Case[string, string]{Input: order, Metadata: map[string]any{"calls": calls}})
	}
	report := labtest.Eval(t, agent, cases, score.ToolCalls("calls", score.NoExtraCalls()), labtest.Concurrency(atOnce),
		labtest.Gate("model_calls == 32"), labtest.Gate("tool_calls == 32"))
	require.Len(t, report.Cases, atOnce)
	for i, c := range report.Cases {
		require.Len(t, c.Trace.ToolCalls, 2)
		for _, call := range c.Trace.ToolCalls {
			assert.Contains(t, call.Arguments, cases[i].Input)
			assert.Contains(t, call.Result, LookupJSON(call.Arguments))
		}
		assert.Equal(t, trace.Usage{
			TokensIn: 2 * standin.TokensIn, TokensOut: 2 * standin.TokensOut, TokensCached: 2 * standin.TokensCached,
			HasTokens: true,
		}, c.Trace.Usage)
		traces = append(traces, c.Trace)
	}
	return traces
}
