package score

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/values/opaque"
)

// State scores 1 if the world that labtest.Setup built ends in the case's expected
// state, whatever the agent said, and otherwise 0 with the differences.
//
// The function read returns what matters of the world. The case's metadata gives
// the expected S under key: as a Go value, as data from its file, or as JSON text.
// A field that the case leaves out is expected to be zero, and one that S lacks
// is refused. The two are compared as JSON, with nil equal to empty.
func State[W, S any](key string, read func(W) S) Scorer {
	if read == nil {
		return misused("score.State: the function is nil: pass one that returns the state of the world")
	}
	check := func(_ context.Context, s sample) error {
		_, err := expectedState[S](s.Metadata, key)
		return blame("State", err)
	}
	return &scorer{name: "State", check: check, score: func(ctx context.Context, s sample) (Score, error) {
		expected, unusable := expectedState[S](s.Metadata, key)
		world, noWorld := scope.World[W](ctx)
		if err := cmp.Or(unusable, noWorld); err != nil {
			return Score{}, blame("State", err)
		}
		actual, err := valueAsJSON(read(world))
		if err != nil {
			return Score{}, blame("State", err)
		}
		// A share of the fields would be nearly 1 for any agent in a large world.
		d := jsonDiff{nullIsEmpty: true}
		if d.compare(expected, actual); d.count > 0 {
			return miss("the end state differs: %s", &d), nil
		}
		return hit, nil
	}}
}

// expectedState returns the case's state as JSON. It goes through S, so that it
// is written as the world's state will be.
func expectedState[S any](metadata map[string]any, key string) (any, error) {
	given, err := required(metadata, key, "with the state in which the world should end")
	if err != nil {
		return nil, err
	}
	want, isS := given.(S)
	if !isS || reflect.TypeFor[S]().Kind() == reflect.Interface {
		if want, err = decodeState[S](given); err != nil {
			return nil, fmt.Errorf("%q is not a %v: %w", key, reflect.TypeFor[S](), err)
		}
	}
	return valueAsJSON(want)
}

func decodeState[S any](given any) (want S, err error) {
	text, isText := asText(given)
	_, err = parseJSON(text)
	switch looksLikeJSON := isText && strings.ContainsAny(strings.TrimSpace(text)[:1], "[{"); {
	case err != nil && looksLikeJSON:
		return want, err
	case err != nil || reflect.TypeFor[S]().Kind() == reflect.String: // a value, or a cell of plain text
		if text, err = opaque.JSON(given, ""); err != nil {
			return want, err
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&want)
	return want, err
}
