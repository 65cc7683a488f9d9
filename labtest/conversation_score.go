package labtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// CheckTurns grades a conversation by what its case asks for. It applies s, or
// the turn's own Check, to each reply that has an Expected, and s to the last
// reply if the case has one. It checks each turn's Tools, and that a simulated
// user met its goal. A nil s is [score.Exact].
//
// The score is the lowest of these, and the report marks the first turn that
// fell short. A case that asks for nothing is refused.
func CheckTurns(s score.Scorer) score.Scorer {
	if s == nil {
		s = score.Exact()
	}
	return &turnScorer{name: "CheckTurns", inner: s}
}

// EveryTurn applies s to every reply of a conversation, scripted or not, with no
// expected output: for a judge of tone, say, or a word that must never appear.
// The score is the lowest, and the report marks the first turn that fell short.
func EveryTurn(s score.Scorer) score.Scorer {
	return &turnScorer{name: "EveryTurn", inner: s, every: true}
}

type turnScorer struct {
	name  string
	inner score.Scorer
	every bool
}

// A turnCheck is one scorer applied to one reply.
type turnCheck struct {
	turn     int // from 0
	scorer   score.Scorer
	expected string
	accepted []any
}

func (t Turn) hasChecks() bool { return t.Expected != "" || len(t.Tools) > 0 || t.Check != nil }

// checks lists, in order, what applies to a conversation of that many turns.
func (t *turnScorer) checks(s *score.Sample[any, any], turns int) (checks []turnCheck, err error) {
	c, ok := s.Input.(Conversation)
	if !ok {
		return nil, fmt.Errorf("labtest.%s grades a labtest.Conversation, and the input is a %T: "+
			"use labtest.Conversations and labtest.Converse", t.name, s.Input)
	}
	turns = max(turns, len(c.Turns), 1)
	if t.every {
		for i := range turns {
			checks = append(checks, turnCheck{turn: i, scorer: t.inner})
		}
		return checks, nil
	}
	for i, turn := range c.Turns {
		if turn.Check != nil {
			checks = append(checks, turnCheck{turn: i, scorer: turn.Check, expected: turn.Expected})
		} else if turn.Expected != "" {
			checks = append(checks, turnCheck{turn: i, scorer: t.inner, expected: turn.Expected})
		}
		if len(turn.Tools) > 0 {
			checks = append(checks, turnCheck{turn: i, scorer: score.ToolsCalled(turn.Tools...)})
		}
	}
	if last, _ := s.Expected.(string); last != "" || len(s.Accepted) > 0 {
		checks = append(checks, turnCheck{turns - 1, t.inner, last, s.Accepted})
	}
	if checks == nil && c.Goal == "" {
		return nil, errors.New("labtest.CheckTurns: the conversation asks for nothing, so it could not fail: " +
			"give a turn or the case an expected output, or grade it with labtest.EveryTurn")
	}
	return checks, nil
}

// sample is the view that a scorer has of one turn.
func (c turnCheck) sample(whole score.Sample[any, any]) score.Sample[any, any] {
	s := whole
	s.Name = fmt.Sprintf("%s turn %d", whole.Name, c.turn+1)
	s.Input, s.Actual = "", ""
	s.Expected, s.Accepted, s.NoExpected = c.expected, c.accepted, c.expected == ""
	if c.turn < len(whole.Trace.Turns) {
		turn := whole.Trace.Turns[c.turn]
		s.Input, s.Actual, s.Trace = turn.User, turn.Agent, whole.Trace.During(c.turn)
	} else if script := whole.Input.(Conversation).Turns; c.turn < len(script) {
		s.Input = script[c.turn].User
	}
	return s
}

// Check implements [score.Checker].
func (t *turnScorer) Check(ctx context.Context, s score.Sample[any, any]) error {
	checks, err := t.checks(&s, 0)
	if err != nil {
		return err
	}
	if !t.every {
		noteTurnsChecked(ctx)
	}
	for _, c := range checks {
		// All vouches for its scorer, here and in Score: not nil, and from 0 to 1.
		if err := score.Check(ctx, score.All(c.scorer), c.sample(s)); err != nil {
			return fmt.Errorf("labtest.%s, turn %d: %w", t.name, c.turn+1, err)
		}
	}
	return nil
}

// Score implements [score.Scorer].
func (t *turnScorer) Score(ctx context.Context, s score.Sample[any, any]) (score.Score, error) {
	turns := s.Trace.Turns
	checks, err := t.checks(&s, len(turns))
	if err != nil {
		return score.Score{}, err
	}
	if !s.Input.(Conversation).followedBy(s) {
		return score.Score{}, fmt.Errorf("labtest.%s: the transcript does not follow the script: "+
			"wrap the agent in labtest.Converse, and leave trace.Exchanged to it", t.name)
	}
	if !t.every {
		noteTurnsChecked(ctx)
	}
	result := score.Score{Value: 1}
	var reasons []string
	named, applied := -1, !t.every && s.Input.(Conversation).Goal != ""
	miss := func(turn int, got score.Score) {
		if turn != named {
			got.Reason, named = fmt.Sprintf("turn %d: %s", turn+1, got.Reason), turn
		}
		result = result.With(score.Score{Turn: turn + 1})
		result.Value, reasons = min(result.Value, got.Value), append(reasons, got.Reason)
	}
	for _, c := range checks {
		got, err := score.All(c.scorer).Score(ctx, c.sample(s))
		if err != nil {
			return score.Score{}, fmt.Errorf("turn %d: %w", c.turn+1, err)
		} else if got.Value < 1 && !got.NotApplicable {
			miss(c.turn, got)
		}
		applied = applied || !got.NotApplicable
		// These two are about the turn alone, and would be misread for the whole case.
		got.Step, got.Expected = 0, nil
		result = result.With(got)
	}
	if unmet := turns[len(turns)-1].Error; unmet != "" && !t.every {
		miss(len(turns)-1, score.Score{Reason: unmet})
	}
	result.Reason, result.NotApplicable = strings.Join(reasons, "; "), !applied
	return result, nil
}

// followedBy reports whether the turns of a sample are those of the script, and
// then perhaps a simulated user's.
func (c Conversation) followedBy(s score.Sample[any, any]) bool {
	turns := s.Trace.Turns
	if len(turns) < max(len(c.Turns), 1) || c.Goal == "" && len(turns) > len(c.Turns) {
		return false
	}
	return slices.EqualFunc(c.Turns, turns[:len(c.Turns)],
		func(want Turn, got trace.Turn) bool { return want.User == got.User })
}
