package labtest_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// till is a world. Its fields have no lock, so the race detector sees one that is shared.
type till struct {
	sales  int
	closes *atomic.Int64
	fault  error
}

func (w *till) Close() error {
	w.closes.Add(1)
	return w.fault
}

var soldOnce = score.SampleFunc(func(ctx context.Context, _ score.Sample[string, string]) (score.Score, error) {
	return score.Score{Value: oneIf(labtest.World[*till](ctx).sales == 1)}, nil
})

func sell(ctx context.Context, letter string) (string, error) {
	labtest.World[*till](ctx).sales++
	return obey(ctx, letter)
}

func TestEveryTrialHasAWorldOfItsOwn(t *testing.T) {
	var built, closes, trials atomic.Int64
	cases := scripted("rrrrrrrr")
	for i := range cases {
		cases[i].Metadata = map[string]any{"stock": []any{1}}
	}
	setup := labtest.Setup(func(_ context.Context, c labtest.CaseInfo) (*till, error) {
		built.Add(1)
		trials.Add(int64(c.Trial))
		c.Metadata["stock"].([]any)[0] = 0 // its own copy
		return &till{closes: &closes}, nil
	})
	c := labtest.Compare(t, map[string]labtest.Agent[string, string]{"a": sell, "b": sell},
		cases, soldOnce, setup, labtest.Repeat(3))
	assert.Equal(t, scenario.Pass, c.Verdict)
	assert.Equal(t, []int64{48, 48, 48}, []int64{built.Load(), closes.Load(), trials.Load()})
	assert.Equal(t, []any{1}, cases[0].Metadata["stock"])
}

func TestAWorldIsClosedHoweverItsCaseEnds(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for _, c := range []struct {
		name, script, err string
		agent             labtest.Agent[string, string]
		setup, closing    error
		closes            int64
	}{
		{name: "an error", script: "e", err: "the model is down", agent: sell, closes: 1},
		{name: "a panic", script: "p", err: "panic: boom", agent: sell, closes: 1},
		{name: "an agent that never returns", script: "r", err: "timed out", closes: 1,
			agent: func(context.Context, string) (string, error) { <-release; return "", nil }},
		{name: "a set-up that fails", script: "r", err: "set-up: no database",
			agent: sell, setup: errors.New("no database")},
		{name: "a Close that fails", script: "r", err: "tear-down: still in use",
			agent: sell, closing: errors.New("still in use"), closes: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			var closes atomic.Int64
			timeout := time.Minute
			if c.err == "timed out" {
				timeout = 200 * time.Millisecond
			}
			report := evaluate(t, c.agent, scripted(c.script), soldOnce, labtest.Timeout(timeout),
				labtest.Setup(func(context.Context, labtest.CaseInfo) (*till, error) {
					return &till{closes: &closes, fault: c.closing}, c.setup
				}))
			assert.NotEqual(t, scenario.Pass, report.Verdict)
			assert.ErrorContains(t, report.Cases[0].Err, c.err)
			assert.Equal(t, c.closes, closes.Load())
		})
	}
}

func TestSetupIsNotLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		report := evaluate(t, obey, scripted("r"), nil,
			labtest.Setup(func(context.Context, labtest.CaseInfo) (int, error) {
				time.Sleep(time.Minute)
				return 1, nil
			}))
		assert.Zero(t, report.Cases[0].Latency)
	})
}

func TestAMissingWorldNamesTheFix(t *testing.T) {
	other := labtest.Setup(func(context.Context, labtest.CaseInfo) (string, error) { return "", nil })
	for want, opts := range map[string][]labtest.Option{"give the eval labtest.Setup": nil,
		"of type string, not": {other}} {
		for _, agent := range []labtest.Agent[string, string]{sell, obey} { // with obey, it is the scorer that asks
			report := evaluate(t, agent, scripted("r"), soldOnce, opts...)
			assert.Equal(t, scenario.Inconclusive, report.Verdict)
			assert.ErrorContains(t, report.Cases[0].Err, want)
		}
	}
}

type closesQuietly struct{ closed *bool }

func (w closesQuietly) Close() { *w.closed = true }

func TestAWorldWhoseCloseReturnsNothingIsClosed(t *testing.T) {
	closed := false
	evaluate(t, obey, scripted("r"), nil, labtest.Setup(func(context.Context, labtest.CaseInfo) (closesQuietly, error) {
		return closesQuietly{&closed}, nil
	}))
	assert.True(t, closed)
}
