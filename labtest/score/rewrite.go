package score

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
)

// After scores, with then, the part of the answer that follows the last marker,
// or all of it if the marker is absent. That part is trimmed of white space and
// of one final full stop. The expected output is left as it is.
func After(marker string, then Scorer) Scorer {
	if marker == "" {
		return misused(`score.After: the marker is empty: give the text that comes before the answer, ` +
			`such as "Answer:"`)
	}
	return rewrite("After", then, func(ctx context.Context, s *sample) (_ context.Context, note string) {
		marker := marker
		text, _ := asText(s.Actual)
		if !reasoning.HasTag(marker) {
			text = withoutReasoning(text)
		}
		if ignoresCase(ctx) {
			marker = fold(marker)
		}
		if i := strings.LastIndex(text, marker); i >= 0 {
			text = text[i+len(marker):]
		} else {
			note = "the output lacks " + quote(marker) + ", so all of it was scored: "
		}
		s.Actual = replaceText(s.Actual, strings.TrimSuffix(strings.TrimSpace(text), "."))
		return ctx, note
	})
}

// IgnoreCase scores, with s, the output and the expected text in lower case.
// The pattern of a [Regexp] and the marker of an [After] within s match in any case.
func IgnoreCase(s Scorer) Scorer {
	folded := func(v any) any {
		text, _ := asText(v)
		return replaceText(v, fold(text))
	}
	return rewrite("IgnoreCase", s, func(ctx context.Context, s *sample) (_ context.Context, note string) {
		s.Actual, s.Expected, s.Accepted = folded(s.Actual), folded(s.Expected), slices.Clone(s.Accepted)
		for i, v := range s.Accepted {
			s.Accepted[i] = folded(v)
		}
		return context.WithValue(ctx, caseKey{}, true), ""
	})
}

// caseKey marks the context of the scorers within an [IgnoreCase].
type caseKey struct{}

func ignoresCase(ctx context.Context) bool { return ctx.Value(caseKey{}) != nil }

// rewrite makes a scorer that changes a sample's text before inner sees it. The
// change's note goes before the reason for a miss.
func rewrite(name string, inner Scorer, change func(context.Context, *sample) (_ context.Context, note string)) Scorer {
	check := func(ctx context.Context, s sample) error {
		if err := checkOutput(name, s.Actual, asText); err != nil {
			return err
		}
		ctx, _ = change(ctx, &s)
		return Check(ctx, inner, s)
	}
	score := func(ctx context.Context, s sample) (Score, error) {
		if _, ok := asText(s.Actual); !ok {
			return Score{}, errNotText(name, "output", s.Actual)
		}
		ctx, note := change(ctx, &s)
		got, err := valid(inner.Score(ctx, s))
		if err == nil && got.Value < 1 && !got.NotApplicable {
			got.Reason = note + shortfalls(opinion{Score: got, scorer: inner})
		}
		return got, err
	}
	return wrap(name, scorer{check: check, score: score}, inner)
}

// replaceText returns text in the type of v, or v itself if that is not text.
func replaceText(v any, text string) any {
	if _, ok := asText(v); !ok {
		return v
	}
	return reflect.ValueOf(text).Convert(reflect.TypeOf(v)).Interface()
}
