package llm_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/trace"
)

type division struct {
	A    int    `json:"a" jsonschema:"what is divided"`
	B    int    `json:"b"`
	Note string `json:"note,omitempty"`
}

var divide = llm.NewTool("divide", "Divides a by b.", func(_ context.Context, d division) (int, error) {
	if d.B == 0 {
		return 0, errors.New("b is 0")
	}
	return d.A / d.B, nil
})

const sixByTwo = `{"a":6,"b":2}`

// reporting makes the tool calls of each reply in turn, and then says what they gave.
func reporting(replies ...standin.Reply) http.HandlerFunc {
	return standin.Agent(func(r standin.Request) standin.Reply {
		if r.Step < len(replies) {
			return replies[r.Step]
		}
		var results []string
		for _, done := range r.Done {
			if done.IsError {
				done.Text = "!" + done.Text
			}
			results = append(results, done.Text)
		}
		return standin.Reply{Text: strings.Join(results, "|")}
	})
}

func plainTool(name string, run func(context.Context) string) llm.Tool {
	return llm.NewTool(name, "", func(ctx context.Context, _ struct{}) (string, error) { return run(ctx), nil })
}

func TestASchemaIsDerivedFromTheArguments(t *testing.T) {
	assert.JSONEq(t, `{"type":"object","additionalProperties":false,"required":["a","b"],"properties":{
		"a":{"type":"integer","description":"what is divided"},"b":{"type":"integer"},"note":{"type":"string"}}}`,
		divide.Schema)
	assert.JSONEq(t, `{"type":"object","additionalProperties":false,"properties":{}}`, plainTool("f", nil).Schema)
}

func TestTheLoop(t *testing.T) {
	first := standin.Calls("divide", sixByTwo, "divide", `{"a":1,"b":0}`, "subtract", `{}`)
	first.Text, first.Reasoning = "One moment.", "Both at once."
	second := standin.Calls("divide", `{"a":"six","c":1}`, "divide", `{"a":9,"b":1}`)
	eachWay(t, func(t *testing.T, p provider, _ bool) {
		s := spy{next: reporting(first, second)}
		got := call(t.Context(), p.stubbed(s.serve), divide)
		require.NoError(t, got.err)
		const unknown = `unknown tool "subtract": the tools are divide`
		const invalid = "invalid arguments: additional properties 'c' not allowed; " +
			"at '/a': got string, want integer; missing property 'b'"
		assert.Equal(t, "3|!b is 0|!"+unknown+"|!"+invalid+"|9", got.text)
		assert.Equal(t, []trace.ToolCall{
			{Name: "divide", Arguments: sixByTwo, Result: "3"},
			{Name: "divide", Arguments: `{"a":1,"b":0}`, Error: "b is 0"},
			{Name: "subtract", Arguments: `{}`, Error: unknown},
			{Name: "divide", Arguments: `{"a":"six","c":1}`, Error: invalid},
			{Name: "divide", Arguments: `{"a":9,"b":1}`, Result: "9"},
		}, got.trace.ToolCalls)
		assert.Equal(t, 3*standin.TokensIn, got.trace.Usage.TokensIn)
		assert.Contains(t, s.body, "Both at once.", "the reasoning is sent back")
		if !strings.Contains(s.body, "reasoning_content") {
			assert.Contains(t, s.body, standin.Signature)
		}
	})
}

func TestArgumentsThatAreNotJSONGoBackToTheModel(t *testing.T) {
	now := plainTool("now", func(context.Context) string { return "noon" })
	got := call(t.Context(), stubbed(reporting(standin.Calls("divide", `{"a":`, "now", ""))), divide, now)
	assert.Equal(t, "!invalid arguments: not JSON|noon", got.text)
}

func TestToolCallsRunAtOnceUnlessToldNotTo(t *testing.T) {
	for name, tc := range map[string]struct {
		opts []llm.Option
		took time.Duration
	}{
		"at once":       {nil, time.Second},
		"one at a time": {[]llm.Option{llm.OneToolAtATime()}, 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				wait := plainTool("wait", func(context.Context) string { time.Sleep(time.Second); return "ok" })
				h, start := reporting(standin.Calls("wait", "{}", "wait", "{}", "wait", "{}")), time.Now()
				assert.Equal(t, "ok|ok|ok", call(t.Context(), stubbed(h, tc.opts...), wait).text)
				assert.Equal(t, tc.took, time.Since(start))
			})
		})
	}
}

func TestAToolGetsTheCasesContext(t *testing.T) {
	where := plainTool("where", func(ctx context.Context) string { return scope.From(ctx).Place().Case })
	agent := llm.Agent(stubbed(reporting(standin.Calls("where", "{}", "where", "{}"))), "", where)
	got, err := agent(scope.New(t.Context(), scope.Place{Case: "c"}), "hi")
	require.NoError(t, err)
	assert.Equal(t, "c|c", got)
}

func TestTheLimitOnSteps(t *testing.T) {
	for steps, opts := range map[int][]llm.Option{20: nil, 2: {llm.MaxSteps(2)}} {
		server := standin.Serve(t, standin.Script(standin.Calls("divide", sixByTwo)))
		got := call(t.Context(), openAI(server.URL, opts...), divide)
		assert.ErrorIs(t, got.err, llm.ErrTooManySteps)
		assert.Equal(t, steps, server.Calls())
		assert.False(t, got.stopsRun)
	}
}

func TestAForcedToolCallIsForcedOnce(t *testing.T) {
	for choice, kept := range map[string]bool{"required": false, "auto": true} {
		s := spy{next: reporting(standin.Calls("divide", sixByTwo))}
		require.NoError(t, call(t.Context(), stubbed(s.serve, llm.Param("tool_choice", choice)), divide).err)
		assert.Equal(t, kept, strings.Contains(s.body, "tool_choice"), choice)
	}
}

func TestATruncatedToolCallIsNotRun(t *testing.T) {
	const message = `{"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}}]}`
	f := plainTool("f", func(context.Context) string { t.Error("it ran"); return "" })
	got := call(t.Context(), stubbed(standin.Fixed(200, completion(message, "length", used))), f)
	assert.ErrorIs(t, got.err, llm.ErrTruncated)
}

func TestAToolsPanicReachesTheCaller(t *testing.T) {
	boom := plainTool("boom", func(context.Context) string { panic("boom") })
	m := stubbed(reporting(standin.Calls("divide", sixByTwo, "boom", "{}")))
	defer func() { assert.Contains(t, fmt.Sprint(recover()), "boom") }()
	call(t.Context(), m, divide, boom)
}

func TestFaultsComeOnTheChosenCallsOfEachCase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		faulty := divide.Failing(errors.New("down"), 1, 4).Stalling(time.Minute, 3)
		m := stubbed(reporting(
			standin.Calls("divide", "{}", "divide", sixByTwo, "divide", sixByTwo),
			standin.Calls("divide", sixByTwo, "divide", sixByTwo, "divide", sixByTwo)))
		var wg sync.WaitGroup
		start := time.Now()
		for range 8 {
			wg.Go(func() {
				_, results, _ := strings.Cut(call(t.Context(), m, faulty).text, "|")
				assert.Equal(t, "!down|3|!timed out after 1m0s: context deadline exceeded|!down|3", results)
			})
		}
		wg.Wait()
		assert.Equal(t, time.Minute, time.Since(start))

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, call(ctx, m, divide.Stalling(time.Hour)).err, context.DeadlineExceeded)
		assert.Equal(t, time.Minute+time.Second, time.Since(start))
	})
}

func TestAMistakenToolStopsTheRun(t *testing.T) {
	renamed := divide
	renamed.Name = "divide numbers"
	for name, c := range map[string]struct {
		tools []llm.Tool
		want  string
	}{
		"one name twice": {[]llm.Tool{divide, divide}, "two tools are named"},
		"a literal":      {[]llm.Tool{{Name: "f"}}, "make it with"},
		"a bad name":     {[]llm.Tool{renamed}, "a name is"},
		"text for arguments": {
			[]llm.Tool{llm.NewTool("f", "", func(context.Context, string) (int, error) { return 0, nil })},
			"must be a struct",
		},
		"a channel for arguments": {
			[]llm.Tool{llm.NewTool("f", "", func(context.Context, chan int) (int, error) { return 0, nil })},
			"no schema can be",
		},
		"an empty stall": {[]llm.Tool{divide.Stalling(time.Second, 0)}, "would never happen"},
		"a nil failure":  {[]llm.Tool{divide.Failing(nil)}, "given a nil error to"},
	} {
		t.Run(name, func(t *testing.T) {
			got := call(t.Context(), stubbed(standin.Says("ok")), c.tools...)
			assert.ErrorContains(t, got.err, c.want)
			assert.True(t, got.stopsRun)
		})
	}
}

func TestToolsAndAModelOfOnesOwn(t *testing.T) {
	t.Run("that ignores them", func(t *testing.T) {
		deaf := llm.Func(func(context.Context, llm.Request) (string, error) { return "ok", nil })
		got := call(t.Context(), deaf, divide)
		assert.ErrorContains(t, got.err, "never offered")
		assert.True(t, got.stopsRun)
	})
	t.Run("that passes the request on", func(t *testing.T) {
		wrapper := llm.Func(stubbed(reporting(standin.Calls("divide", sixByTwo))).Generate)
		assert.Equal(t, "3", call(t.Context(), wrapper, divide).text)
	})
	t.Run("that calls them", func(t *testing.T) {
		got := call(t.Context(), llm.Func(func(ctx context.Context, r llm.Request) (string, error) {
			result, err := r.Tools()[0].Call(ctx, sixByTwo)
			return result.Text, err
		}), divide)
		assert.Equal(t, "3", got.text)
		assert.Equal(t, []trace.ToolCall{{Name: "divide", Arguments: sixByTwo, Result: "3"}}, got.trace.ToolCalls)
	})
}

func TestAConversationRemembersItsToolCalls(t *testing.T) {
	eachWay(t, func(t *testing.T, p provider, _ bool) {
		calls := 0
		ticket := plainTool("ticket", func(context.Context) string { calls++; return fmt.Sprint("ticket-", calls) })
		s := spy{next: standin.Script(standin.Calls("ticket", "{}"), standin.Reply{Text: "Done."})}
		agent := llm.Agent(p.stubbed(s.serve), "", ticket)
		first, second := labtest.NewSession("a", agent), labtest.NewSession("b", agent)
		for _, session := range []*labtest.Session{first, second, first} {
			_, err := session.Interact(t.Context(), "hi")
			require.NoError(t, err)
		}
		assert.Regexp(t, `ticket-1.*Done\..*ticket-3`, s.body)
		assert.NotContains(t, s.body, "ticket-2")
	})
}
