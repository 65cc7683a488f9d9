package score

import (
	"context"
	"reflect"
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
	cut := func(ctx context.Context, text string) (_, note string) {
		marker := marker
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
		return strings.TrimSuffix(strings.TrimSpace(text), "."), note
	}
	return &rewriter{wrapper: wrap("After", then), name: "After", output: cut}
}

// IgnoreCase scores, with s, the output and the expected text in lower case.
// The pattern of a [Regexp] and the marker of an [After] within s match in any case.
func IgnoreCase(s Scorer) Scorer {
	return &rewriter{
		wrapper: wrap("IgnoreCase", s), name: "IgnoreCase",
		output: func(_ context.Context, text string) (_, note string) { return fold(text), "" },
		answer: fold,
	}
}

// caseKey marks the context of the scorers within an [IgnoreCase].
type caseKey struct{}

func ignoresCase(ctx context.Context) bool { return ctx.Value(caseKey{}) != nil }

// rewriter changes a sample's text before another scorer sees it.
type rewriter struct {
	wrapper
	name   string
	output func(context.Context, string) (text, note string) // the note goes before the reason for a miss
	answer func(string) string                               // only for IgnoreCase
}

func (r *rewriter) Check(ctx context.Context, s Sample[any, any]) error {
	if err := checkOutput(r.name, s.Actual, asText); err != nil {
		return err
	}
	r.rewriteAnswers(&s)
	return Check(ctx, r.inner, s)
}

func (r *rewriter) Score(ctx context.Context, s Sample[any, any]) (Score, error) {
	text, ok := asText(s.Actual)
	if !ok {
		return Score{}, errNotText(r.name, "output", s.Actual)
	}
	text, note := r.output(ctx, text)
	if r.answer != nil {
		ctx = context.WithValue(ctx, caseKey{}, true)
	}
	s.Actual = sameType(text, s.Actual)
	r.rewriteAnswers(&s)
	got, err := valid(r.inner.Score(ctx, s))
	if err == nil && got.Value < 1 && !got.NotApplicable {
		got.Reason = note + shortfalls(opinion{Score: got, scorer: r.inner})
	}
	return got, err
}

func (r *rewriter) rewriteAnswers(s *Sample[any, any]) {
	if r.answer == nil {
		return
	}
	rewrite := func(v any) any {
		if text, ok := asText(v); ok {
			return sameType(r.answer(text), v)
		}
		return v
	}
	accepted := s.Accepted
	s.Expected, s.Accepted = rewrite(s.Expected), nil
	for _, v := range accepted {
		s.Accepted = append(s.Accepted, rewrite(v))
	}
}

func sameType(text string, as any) any {
	return reflect.ValueOf(text).Convert(reflect.TypeOf(as)).Interface()
}
