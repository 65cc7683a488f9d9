package replay_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestReplayedStepsKeepTheirTimes(t *testing.T) {
	byHand := func(stream bool) func(*http.Client) labtest.Agent[string, string] {
		return func(c *http.Client) labtest.Agent[string, string] {
			return func(ctx context.Context, _ string) (string, error) {
				return "reply", converse(ctx, c, stream, "one", "two")
			}
		}
	}
	for name, build := range map[string]func(*http.Client) labtest.Agent[string, string]{
		"any client": byHand(false),
		"streamed":   byHand(true),
		"package llm": func(c *http.Client) labtest.Agent[string, string] {
			return func(ctx context.Context, _ string) (string, error) {
				must(agent(c)(ctx, "one"))
				return agent(c, llm.Stream())(ctx, "two")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeck(t)
			check := func(t *testing.T, c *http.Client) {
				r := must(labtest.Evaluate(t.Context(), build(c), questions(1), score.Contains()))
				assert.Equal(t, 2.0, r.Metrics.Float("model_calls"))
				steps := r.Cases[0].Trace.Steps
				require.Len(t, steps, 2)
				for i, step := range steps { // in whole minutes, which the real time cannot change
					assert.Equal(t, i, int(step.StartMS/60_000))
					assert.Equal(t, 1, int(step.DurationMS/60_000))
				}
			}
			synctest.Test(t, func(t *testing.T) {
				check(t, deck{t, d.dir}.recorder(func(w http.ResponseWriter, r *http.Request) {
					time.Sleep(61 * time.Second)
					standin.Says("reply")(w, r)
				}))
			})
			check(t, d.player())
		})
	}
}
