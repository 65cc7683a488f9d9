package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// outline names each step, after the index of its parent.
func outline(t trace.Trace) (names []string) {
	for _, step := range t.Steps {
		names = append(names, fmt.Sprint(step.Parent, " ", step.Kind, " ", step.Name))
	}
	return names
}

func TestEachStepIsReportedOnce(t *testing.T) {
	server := standin.Serve(t, reporting(standin.Calls("divide", sixByTwo, "divide", sixByTwo)))
	eachWay(t, func(t *testing.T, p provider, streamed bool) {
		dir := replay.Dir(t.TempDir())
		through := func(mode string) *http.Client {
			t.Setenv("LABTEST_REPLAY", mode)
			return replay.Client(t, dir)
		}
		check := func(name string, client *http.Client) {
			got := call(t.Context(), p(server.URL, llm.HTTPClient(client)), divide)
			require.NoError(t, got.err, name)
			require.Equal(t, []string{"-1 model m", "-1 tool divide", "-1 tool divide", "-1 model m"},
				outline(got.trace), name)
			assert.Equal(t, trace.Usage{TokensIn: 24, TokensOut: 14, TokensCached: 10, HasTokens: true},
				got.trace.Usage, name)
			first, last := got.trace.Steps[0].Model, got.trace.Steps[3].Model
			assert.Equal(t, []string{"divide"}, first.Tools, name)
			assert.Equal(t, streamed, last.FirstTokenMS > 0, name)
			assert.Equal(t, "3|3", last.Reply.Text, name)
		}
		check("plain", new(http.Client))
		check("captured", capture.Client())
		check("recorded", through("record"))
		check("replayed", through(""))
	})
}

func TestAModelCallInsideAToolIsItsChild(t *testing.T) {
	inner := llm.Agent(stubbed(standin.Says("ok")), "")
	helper := llm.NewTool("helper", "", func(ctx context.Context, _ struct{}) (string, error) {
		return inner(ctx, "q")
	})
	got := call(t.Context(), stubbed(reporting(standin.Calls("helper", "{}"))), helper)
	assert.Equal(t, []string{"-1 model m", "-1 tool helper", "1 model m", "-1 model m"}, outline(got.trace))
}

func TestAttemptsThatFailedAreNoModelCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusal := failure(400, "", "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
		h := standin.Sequence(failure(429, "", ""), refusal, standin.Says("ok"))
		got := call(t.Context(), stubbed(h, llm.MaxTokens(9)))
		assert.Equal(t, []string{"-1 span failed attempt", "-1 span failed attempt", "-1 model m"}, outline(got.trace))
		assert.Equal(t, trace.Usage{TokensIn: 12, TokensOut: 7, TokensCached: 5, HasTokens: true}, got.trace.Usage)
	})
}

func TestWhatIsReportedByHandAddsToAClientsUsage(t *testing.T) {
	ask := llm.Agent(stubbed(standin.Says("ok"), llm.Price(1e6, 0)), "")
	got := callWith(t.Context(), func(ctx context.Context, input string) (string, error) {
		trace.Tokens(ctx, 100, 100) // what another SDK spent
		trace.Cost(ctx, 100)
		return ask(ctx, input)
	}, "hi")
	usage := got.trace.Usage
	assert.Equal(t, []any{112, 107, 112.0}, []any{usage.TokensIn, usage.TokensOut, usage.CostUSD})
}
