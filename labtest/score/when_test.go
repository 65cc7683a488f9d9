package score_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/score"
)

func never(sample) bool { return false }

func tagged(s sample) bool { return s.Tags["kind"] == "sum" }

// finding is a scorer that always gives one score.
type finding score.Score

func (f finding) Score(context.Context, sample) (score.Score, error) { return score.Score(f), nil }

// wrappers are the ways to put one scorer, and no other, inside another.
var wrappers = map[string]func(score.Scorer) score.Scorer{
	"All":        func(s score.Scorer) score.Scorer { return score.All(s) },
	"Any":        func(s score.Scorer) score.Scorer { return score.Any(s) },
	"Not":        score.Not,
	"Mean":       func(s score.Scorer) score.Scorer { return score.Mean(score.Weight(2, s)) },
	"Named":      func(s score.Scorer) score.Scorer { return score.Named("outer", s) },
	"After":      func(s score.Scorer) score.Scorer { return score.After(":", s) },
	"IgnoreCase": score.IgnoreCase,
	"When":       func(s score.Scorer) score.Scorer { return score.When(func(sample) bool { return true }, s) },
	"Field":      func(s score.Scorer) score.Scorer { return score.Field(func(o string) string { return o }, s) },
}

func TestWrappersHideNothing(t *testing.T) {
	found := score.Score{
		Value: 0.5, Reason: "half", Parts: map[string]float64{"a": 1}, Skipped: []string{"b"},
		Label: &score.Classification{Expected: "x", Actual: "y"}, Turn: 2, Step: 3, Readable: new(false), Expected: "e",
	}
	for name, wrap := range wrappers {
		got := grade(t, wrap(finding(found)), pair("", ""))
		assert.Contains(t, got.Reason, "half", name)
		got.Reason = "half"
		delete(got.Parts, "outer")
		assert.Equal(t, found, got, name)
	}
	passed := grade(t, score.Any(finding(found), constant(1)), pair("", ""))
	assert.Zero(t, passed.Step+passed.Turn, "nothing is to blame for a pass")
}

func TestWhatDoesNotApplyGetsNoFreePass(t *testing.T) {
	absent := score.When(never, score.Named("part", constant(1)))
	for name, wrap := range wrappers {
		got := grade(t, wrap(absent), pair("", ""))
		assert.True(t, got.NotApplicable, name)
		assert.Zero(t, got.Value, name)
		assert.Empty(t, got.Parts, name)
		assert.Contains(t, got.Skipped, "part", name)
		assert.Equal(t, name == "Named", len(got.Skipped) == 2, name)
	}
	for name, s := range map[string]score.Scorer{
		"All":  score.All(absent, constant(0.25)),
		"Any":  score.Any(absent, constant(0.25)),
		"Not":  score.All(score.Not(absent), constant(0.25)),
		"Mean": score.Mean(score.Weight(9, absent), score.Weight(1, constant(1)), score.Weight(3, constant(0))),
	} {
		got := grade(t, s, pair("", ""))
		assert.False(t, got.NotApplicable, name)
		assert.Equal(t, 0.25, got.Value, name)
		assert.Equal(t, []string{"part"}, got.Skipped, name)
		assert.NotContains(t, got.Reason, "part", name)
	}
}

func TestWhenChecksOnlyItsOwnCases(t *testing.T) {
	s, prose := score.When(tagged, score.Named("sum", score.LastNumber())), pair("Paris", "")
	checking, declared := scope.WithDeclared(t.Context())
	require.NoError(t, score.Check(checking, s, prose))
	assert.Contains(t, declared.Parts, "sum")

	prose.Tags = map[string]string{"kind": "sum"}
	refused(t, s, prose, "finds no number")
	refused(t, score.When(nil, constant(1)), prose, "the function is nil")
	refused(t, score.When(never, nil), prose, "nil scorer")
	refused(t, score.When(never, score.Regexp("(")), prose, "missing closing )")
}

// logged is a user's wrapper.
type logged struct{ score.Scorer }

func (l logged) Check(ctx context.Context, s sample) error { return score.Check(ctx, l.Scorer, s) }

func TestWhenSkipsThePartsInAUsersWrapper(t *testing.T) {
	s := score.When(tagged, logged{score.Named("sum", constant(1))})
	grade(t, s, sample{Tags: map[string]string{"kind": "sum"}})
	assert.Equal(t, []string{"sum"}, grade(t, s, sample{}).Skipped)
}

func TestRetrievalDoesNotApplyWhereNothingIsRelevant(t *testing.T) {
	for _, s := range []score.Scorer{
		score.PrecisionAt(3, "relevant"), score.RecallAt(3, "relevant"), score.NDCGAt(3, "relevant"),
		score.MRR("relevant"),
	} {
		assert.True(t, grade(t, s, retrieved("[]", "d")).NotApplicable)
		assert.False(t, grade(t, s, retrieved("e", "d")).NotApplicable)
	}
}

func TestField(t *testing.T) {
	type ticket struct{ Queue, Reply string }
	queue := score.Field(func(t *ticket) string { return t.Queue }, score.Exact())
	billing, fraud := &ticket{"billing", "a"}, &ticket{"fraud", "b"}

	assert.Equal(t, 1.0, grade(t, queue, pair(billing, &ticket{"billing", "c"})).Value)
	assert.Equal(t, `expected "billing", got "fraud"`, grade(t, queue, pair(billing, fraud)).Reason)
	assert.Equal(t, 1.0, grade(t, queue, sample{Expected: billing, Accepted: []any{fraud}, Actual: fraud}).Value)

	var none *ticket
	require.NoError(t, score.Check(t.Context(), queue, pair(billing, none)), "there is no output yet")
	_, err := queue.Score(t.Context(), pair(billing, none))
	assert.ErrorContains(t, err, "the output is nil")
	refused(t, queue, pair(none, fraud), "needs an expected output")
	refused(t, queue, pair("a", "a"), "score.Field: the function takes the output as *score_test.ticket")
	refused(t, score.Field(func(t *ticket) bool { return true }, score.Exact()), pair(billing, fraud), "reads text")
	refused(t, score.Field[string, string](nil, score.Exact()), pair("", ""), "the function is nil")
}
