package labtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/engine"
	"github.com/golabtest/go-labtest/labtest/score"
)

// prepareConversations adds to a spec what is special about a dataset of
// conversations, so that the engine need know nothing of them.
func prepareConversations[I, O any](spec *engine.Spec, agents map[string]Agent[I, O]) error {
	if _, ok := any(*new(I)).(Conversation); !ok {
		return nil
	}
	spec.NameFrom = func(input any) string { return input.(Conversation).userWords() }
	if spec.Scorer != nil {
		spec.Scorer = scriptGuard{spec.Scorer}
	}
	for i := range spec.Cases {
		c := &spec.Cases[i]
		talk := c.Input.(Conversation)
		for _, agent := range agents {
			if p := speakersOf(agent); p != nil {
				if err := p.vet(talk); err != nil {
					return fmt.Errorf("%s: %w", strings.TrimSuffix(c.Place(i)+" ("+c.Name+")", " ()"), err)
				}
			}
		}
	}
	return nil
}

// userWords is what a case is named after: changing a check does not rename it.
func (c Conversation) userWords() string {
	words := convert(c.Turns, func(turn Turn) string { return turn.User })
	return strings.Join(append(words, c.Goal), "\n")
}

// An Agent is a plain function, so the only way to see inside one is to call it.
// Given a speakersProbe, one made by Converse reveals its speakers and does
// nothing else. That gives a report the inner agent's name, and lets a bad script
// be refused before anything is paid for. No result depends on it.
type speakersProbe struct {
	context.Context
	found *speakers
}

// speakersOf returns nil for any other agent, which it does not call.
func speakersOf[I, O any](agent Agent[I, O]) *speakers {
	adaptor, ok := any(agent).(Agent[Conversation, string])
	if !ok || !strings.HasSuffix(symbolOf(agent), "labtest.(*speakers).converse-fm") {
		return nil
	}
	probe := &speakersProbe{Context: context.Background()}
	_, _ = adaptor(probe, Conversation{})
	return probe.found
}

// scriptGuard keeps the checks in a script from being ignored, and so seeming to
// pass, by a scorer that has no CheckTurns in it.
type scriptGuard struct{ score.Scorer }

// turnsCheckedKey is the key of an *atomic.Bool that CheckTurns sets.
type turnsCheckedKey struct{}

func noteTurnsChecked(ctx context.Context) {
	if checked, ok := ctx.Value(turnsCheckedKey{}).(*atomic.Bool); ok {
		checked.Store(true)
	}
}

// ignoredChecks calls use, and returns an error if it left a script's checks out.
func ignoredChecks(ctx context.Context, s *score.Sample[any, any], use func(context.Context)) error {
	checked := new(atomic.Bool)
	use(context.WithValue(ctx, turnsCheckedKey{}, checked))
	if checked.Load() || !slices.ContainsFunc(s.Input.(Conversation).Turns, Turn.hasChecks) {
		return nil
	}
	return errors.New("its turns have checks that this scorer would ignore: use labtest.CheckTurns(scorer), " +
		"alone or in score.All")
}

// Check implements [score.Checker].
func (g scriptGuard) Check(ctx context.Context, s score.Sample[any, any]) (err error) {
	ignored := ignoredChecks(ctx, &s, func(ctx context.Context) { err = score.Check(ctx, g.Scorer, s) })
	scope.Declare(ctx, func(d *scope.Declared) {
		if d.Open { // a scorer of the user's may hold a CheckTurns, which only Score will show
			ignored = nil
		}
	})
	return cmp.Or(err, ignored)
}

// Score implements [score.Scorer].
func (g scriptGuard) Score(ctx context.Context, s score.Sample[any, any]) (got score.Score, err error) {
	ignored := ignoredChecks(ctx, &s, func(ctx context.Context) { got, err = g.Scorer.Score(ctx, s) })
	return got, cmp.Or(err, ignored)
}
