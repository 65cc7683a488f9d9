package journal_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record/steps"
)

// randomReports draws on few names and ids, so that many reports look alike.
func randomReports(dice *rand.Rand) []journal.Report {
	pick := func(words ...string) string { return words[dice.IntN(len(words))] }
	var pool journal.Pool
	message := func(role string) journal.Message {
		m := journal.Message{Role: role, Text: pick("", "a"), CallID: pick("", "1", "2")}
		for role == journal.Assistant && dice.IntN(2) == 0 {
			m.ToolCalls = append(m.ToolCalls, journal.ToolCall{ID: pick("", "1", "2"), Name: pick("f", "g")})
		}
		return m
	}
	reports := make([]journal.Report, dice.IntN(12))
	for i := range reports {
		r := &reports[i]
		r.Parent, r.Name, r.Error = dice.IntN(i+1)-1, pick("f", "g"), pick("", "", "failed")
		r.Kind, r.Source = steps.Kind(pick("", "span", "tool", "tool", "model", "model")), journal.Spans
		r.Start = time.Duration(1+i+dice.IntN(3)) * time.Millisecond
		r.End = r.Start + time.Duration(dice.IntN(3))*time.Millisecond
		switch r.Kind {
		case steps.Model:
			var sent []journal.Message
			for range dice.IntN(4) {
				sent = append(sent, message(pick(journal.User, journal.Assistant, journal.Tool)))
			}
			r.Source = journal.Client + journal.Source(dice.IntN(3))
			r.Call = &journal.Call{Messages: pool.Keep(sent), Reply: new(message(journal.Assistant))}
			r.Call.Tokens = journal.Tokens{In: 1, Out: 1, Known: dice.IntN(2) == 0}
		case steps.Tool:
			r.Source = []journal.Source{journal.ByHand, journal.Client, journal.Spans}[dice.IntN(3)]
		case steps.Span:
			if dice.IntN(2) == 0 {
				r.Turn = new(steps.Turn)
			}
		default:
		}
	}
	return reports
}

func TestAnyReportsMakeATreeThatLosesNoTool(t *testing.T) {
	for seed := range uint64(5000) {
		reports := randomReports(rand.New(rand.NewPCG(seed, 0)))
		list, usage := journal.Build(reports, journal.Setting{Start: 1})
		tools, tokens := map[string]int{}, 0
		for i, s := range list {
			require.Less(t, s.Parent, i, "seed %d", seed)
			require.Equal(t, s.Kind == steps.Model, s.Model != nil, "seed %d", seed)
			if s.Kind == steps.Tool {
				tools[s.Name]++
			}
			if s.Model != nil {
				require.LessOrEqual(t, s.Model.Continues, i, "seed %d", seed)
			}
		}
		for _, r := range reports {
			if r.Call != nil && r.Call.Tokens.Known {
				tokens++
			}
			if r.Kind == steps.Tool && r.Source == journal.ByHand {
				tools[r.Name]--
				require.GreaterOrEqual(t, tools[r.Name], 0, "seed %d", seed)
			}
		}
		require.LessOrEqual(t, usage.TokensIn, tokens, "seed %d", seed)
	}
}

func TestASpanThatNamesNoneOfItsToolCallsIsUnreadable(t *testing.T) {
	reports := []journal.Report{{
		Step:   steps.Step{Kind: steps.Model, Parent: steps.NoParent},
		Source: journal.Spans, Call: &journal.Call{Finish: "tool_calls"},
	}}
	list, _ := journal.Build(reports, journal.Setting{})
	assert.True(t, list[0].Model.Unreadable)

	reports = append(reports, journal.Report{Step: steps.Step{Kind: steps.Tool, Name: "f"}, Source: journal.Spans})
	list, _ = journal.Build(reports, journal.Setting{})
	assert.False(t, list[0].Model.Unreadable)
}
