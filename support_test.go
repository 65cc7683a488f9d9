package examples

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// These tests hold the support example to what its comments promise.

// evaluateSupport runs the example as EXAMPLE_MODEL does, on a server that runs the script.
func evaluateSupport(t *testing.T, scorer score.Scorer) *labtest.Report {
	server := standin.Serve(t, http.HandlerFunc(scriptedClerk))
	t.Setenv("EXAMPLE_MODEL", "any-model")
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	t.Setenv("OPENAI_API_KEY", "")
	agent, cases := supportAgent(supportModel(t)), labtest.Load(t, "testdata/orders.yaml")
	report, err := labtest.Evaluate(t.Context(), agent, cases, scorer,
		labtest.Setup(newShop), labtest.Gate("score >= 0.8"))
	require.NoError(t, err)
	require.NotZero(t, server.Calls())
	return report
}

func TestOneVariableChoosesTheModel(t *testing.T) {
	t.Setenv("EXAMPLE_FAULT", "")
	assert.Equal(t, 1.0, evaluateSupport(t, supportScorer).Mean)
}

func TestARightReplyWithAWrongEndStateFails(t *testing.T) {
	t.Setenv("EXAMPLE_FAULT", "1")
	assert.Equal(t, 1.0, evaluateSupport(t, score.Contains()).Mean, "every reply is right")

	saved, err := labtest.ReadReports("testdata/failing/report.json")
	require.NoError(t, err)
	for name, report := range map[string]*labtest.Report{"now": evaluateSupport(t, supportScorer), "saved": saved[0]} {
		assert.Equal(t, scenario.Fail, report.Verdict, name)
		kettle := report.Cases[0]
		assert.Equal(t, "Your kettle, order A1, is refunded.", kettle.Actual, name)
		assert.Contains(t, kettle.Reason, `A1: expected "refunded", got "delivered"`, name)
		assert.Len(t, kettle.Trace.ToolCalls, 2, name)
	}
}
