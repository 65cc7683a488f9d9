package labtest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/scope"
)

// An Agent is a plain function, so the only way to see inside an adaptor is to
// call it. Given a speakersProbe, it reveals its speakers and does nothing else.
type speakersProbe struct {
	context.Context
	found *speakers
}

// speakersOf returns what an agent made by Converse or Simulate wraps, and nil
// for any other agent, which it does not call.
func speakersOf(agent any) *speakers {
	adaptor, ok := agent.(Agent[Conversation, string])
	if !ok || reflect.ValueOf(adaptor).Pointer() != reflect.ValueOf(new(speakers).converse).Pointer() {
		return nil
	}
	probe := &speakersProbe{Context: context.Background()}
	_, _ = adaptor(probe, Conversation{})
	return probe.found
}

// vetConversations refuses, before any call, a conversation that cannot be held,
// and a script whose checks would be ignored and so seem to pass. It reads the
// notes that the scorer's checks left, or nil if the run scores nothing.
func (e *engine[I, O]) vetConversations(checked *scope.Declared) error {
	dataset, ok := any(e.dataset).(Conversations)
	if !ok {
		return nil
	}
	for _, agent := range e.agents {
		p := speakersOf(agent)
		for _, i := range e.chosen {
			var err error
			if p != nil {
				err = p.vet(dataset[i].Input)
			}
			if err == nil && checked != nil && !checked.ChecksTurns && slices.ContainsFunc(dataset[i].Input.Turns, Turn.hasChecks) {
				err = errors.New("its turns have checks that this scorer would ignore: use labtest.CheckTurns(scorer), alone or in score.All")
			}
			if err != nil {
				return fmt.Errorf("%s (%s): %w", dataset.place(i), e.ids[i].name, err)
			}
		}
	}
	return nil
}

// userWords is what a case is named after: changing a check does not rename it.
func (c Conversation) userWords() string {
	var words []string
	for _, turn := range c.Turns {
		words = append(words, turn.User)
	}
	return strings.Join(append(words, c.Goal), "\n")
}
