package score_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/score"
)

type city string

// comparers are the scorers that set text against an expected text.
var comparers = map[string]score.Scorer{
	"Exact": score.Exact(), "Contains": score.Contains(), "Normalized": score.Normalized(),
	"Label": score.Label(), "Substring": score.Substring(), "SQuAD": score.SQuAD(),
	"TokenF1": score.TokenF1(), "Levenshtein": score.Levenshtein(), "BLEU": score.BLEU(), "ChrF": score.ChrF(),
	"ROUGE1": score.ROUGE(1), "ROUGE2": score.ROUGE(2), "ROUGEL": score.ROUGEL(),
	"LastNumber": score.LastNumber(), "Choice": score.Choice(),
	"After": score.After("=>", score.Exact()), "IgnoreCase": score.IgnoreCase(score.Exact()),
}

func TestEveryComparer(t *testing.T) {
	const right, other = "(B) 12 Paris", "(C) 7 Rome"
	for name, s := range comparers {
		t.Run(name, func(t *testing.T) {
			same := grade(t, s, pair(right, right))
			assert.Equal(t, 1.0, same.Value)
			assert.Empty(t, same.Reason)
			assert.Equal(t, 1.0, grade(t, s, pair(city(right), city(right))).Value)
			assert.Equal(t, 1.0, grade(t, s, pair([]byte(right), json.RawMessage(right))).Value)
			assert.Less(t, grade(t, s, pair(right, other)).Value, 0.5)
			assert.Zero(t, grade(t, s, pair(right, "")).Value)

			assert.Equal(t, 1.0, grade(t, s,
				sample{Expected: other, Accepted: []any{right, other}, Actual: right}).Value)
			assert.Equal(t, 1.0, grade(t, s, sample{NoExpected: true, Accepted: []any{right}, Actual: right}).Value)
			assert.Zero(t, grade(t, s, sample{Expected: "", Accepted: []any{right}, Actual: ""}).Value,
				"an unset Expected is no answer")

			refused(t, s, sample{NoExpected: true, Expected: "", Actual: ""}, "needs an expected output")
			refused(t, s, pair(nil, ""), "needs an expected output")
			refused(t, s, pair([]int{1}, right), "the expected output is of type []int")
			refused(t, s, pair(right, struct{}{}), "the output is of type struct {}")

			require.NoError(t, score.Check(t.Context(), s, pair(right, nil)), "an interface's type is not known yet")
			_, err := s.Score(t.Context(), pair(right, nil))
			assert.ErrorContains(t, err, "the output is nil")
		})
	}
}

func TestTextScores(t *testing.T) {
	long := strings.Repeat("é", 60)
	for name, c := range map[string]struct {
		scorer           score.Scorer
		expected, actual string
		value            float64
		reason           string
	}{
		"trimmed":     {score.Exact(), "Paris", " Paris\r\n", 1, ""},
		"accents":     {score.Exact(), "caf\u00e9", "cafe\u0301", 1, ""},
		"both blank":  {score.Exact(), "", " ", 1, ""},
		"letter case": {score.Exact(), "Paris", "paris", 0, "differs only in letter case"},
		"empty":       {score.Exact(), "Paris", "", 0, "the output is empty"},
		"invisible":   {score.Exact(), "a b", "a\u00a0b\x1b", 0, `expected "a b", got "a\u00a0b\x1b"`},
		"a long text": {score.Exact(), long + "é!", long + "è!", 0,
			`differs at character 61: expected ..."ééééééé!", got ..."ééééééè!"`},
		"within":           {score.Contains(), " 30 days\n", "Within 30 days.", 1, ""},
		"accents within":   {score.Contains(), "cafe\u0301", "un caf\u00e9 noir", 1, ""},
		"a bare letter":    {score.Contains(), "cafe", "cafe\u0301", 0, `does not contain "cafe"`},
		"case within":      {score.Contains(), "paris", "In Paris", 0, "another letter case"},
		"final sigma":      {score.IgnoreCase(score.Contains()), "ΟΔΟΣ", "η οδος", 1, ""},
		"a match":          {score.Regexp(`^\d+$`), "", "123", 1, ""},
		"no match":         {score.Regexp(`^\d+$`), "", "12a", 0, "does not match `^\\d+$`"},
		"the last marker":  {score.After("Answer:", score.Exact()), "no", "Answer: yes. Answer: no.\n", 1, ""},
		"one full stop":    {score.After("Answer:", score.Exact()), "no", "Answer: no..", 0, `got "no."`},
		"no marker":        {score.After("Answer:", score.Exact()), "no", "no.", 1, ""},
		"no marker, wrong": {score.After("Answer:", score.Exact()), "no", "I say no", 0, `the output lacks "Answer:"`},
		"articles":         {score.Normalized(), "The Louvre", "louvre!", 1, ""},
		"curly quotes":     {score.SQuAD(), "“the”", "“ ”", 1, ""},
		"repeated words": {score.TokenF1(), "Paris", "Paris Paris Paris Paris Paris", 1.0 / 3,
			"1 in common, of 1 expected and 5 in the output"},
		"Hindi":         {score.ROUGE(1), "नमस्ते दुनिया", "नमस्ते दुनिया", 1, ""},
		"Hindi pairs":   {score.ROUGE(2), "नमस्ते दुनिया", "नमस्ते दुनिया", 1, ""},
		"Hindi, half":   {score.ROUGE(1), "नमस्ते दुनिया", "नमस्ते दोस्त", 0.5, "1 in common"},
		"Chinese":       {score.ROUGE(1), "你好世界", "你好朋友", 0.5, "2 in common"},
		"Chinese pairs": {score.ROUGE(2), "你好世界", "你好朋友", 1.0 / 3, "1 in common"},
		"mixed scripts": {score.ROUGEL(), "用Go写", "go用写", 2.0 / 3, "2 in common"},
		"Russian":       {score.ROUGEL(), "Привет, CAFE\u0301", "привет caf\u00e9", 1, ""},
		"edits":         {score.Levenshtein(), "kitten", "sitting", 4.0 / 7, "edit distance 3 in 7"},
	} {
		t.Run(name, func(t *testing.T) {
			got := grade(t, c.scorer, pair(c.expected, c.actual))
			assert.InDelta(t, c.value, got.Value, 1e-12, "%q and %q", c.expected, c.actual)
			assert.Contains(t, got.Reason, c.reason)
		})
	}
}

func TestMisuseOfTextScorers(t *testing.T) {
	refused(t, score.Contains(), pair(" ", "anything"), "the expected text is empty")
	refused(t, score.Contains(), sample{Expected: "x", Accepted: []any{""}, Actual: "x"}, "the expected text is empty")
	refused(t, score.Label(), pair("", ""), "the expected label is empty")
	refused(t, score.Regexp("("), pair("", ""), "missing closing )")
	refused(t, score.Regexp(""), pair("", ""), "the pattern is empty")
	refused(t, score.Regexp("1"), pair(1, 1), "the output is of type int")
	refused(t, score.ROUGE(0), pair("", ""), "from 1 to 9")
	refused(t, score.After("", score.Exact()), pair("", ""), "the marker is empty")
	refused(t, score.After("x", nil), pair("", ""), "nil scorer")
}

func TestLabelNotesTheClassification(t *testing.T) {
	for name, c := range map[string]struct {
		scorer score.Scorer
		sample sample
		want   score.Classification
	}{
		"trimmed": {score.Label(), pair("refund", " billing\n"),
			score.Classification{Expected: "refund", Actual: "billing"}},
		"booleans": {score.Label(), pair(true, false), score.Classification{Expected: "true", Actual: "false"}},
		"empty":    {score.Label(), pair("refund", ""), score.Classification{Expected: "refund", Actual: "(empty)"}},
		"accepted": {score.Label(), sample{Expected: "a", Accepted: []any{"b"}, Actual: "b"},
			score.Classification{Expected: "b", Actual: "b"}},
		"wrapped": {score.IgnoreCase(score.After("label:", score.Label())), pair("Spam", "Label: SPAM."),
			score.Classification{Expected: "spam", Actual: "spam"}},
	} {
		t.Run(name, func(t *testing.T) {
			call, declared := scope.WithDeclared(t.Context())
			require.NoError(t, score.Check(call, c.scorer, c.sample))
			require.NotEmpty(t, declared.Labels, "the check declares the metrics")
			got, err := c.scorer.Score(call, c.sample)
			require.NoError(t, err)
			assert.Equal(t, c.want, *got.Label)
			assert.Equal(t, c.want.Expected == c.want.Actual, got.Value == 1)
		})
	}
	refused(t, score.All(score.Label(), score.Label()), pair("a", "a"), "two scorers give the metric macro_f1")
}

func TestExactDoesNotAllocate(t *testing.T) {
	s, x, ctx := score.Exact(), pair("30 days", "30 days\n"), t.Context()
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		if got, _ := s.Score(ctx, x); score.Check(ctx, s, x) != nil || got.Value != 1 {
			t.Fail()
		}
	}))
}

func FuzzComparers(f *testing.F) {
	f.Add("(B) 1", "the a-\n&amp;lt; 1,.5 你\u0301\xff")
	f.Fuzz(func(t *testing.T, expected, actual string) {
		for _, s := range comparers {
			if score.Check(t.Context(), s, pair(expected, "")) == nil {
				grade(t, s, pair(expected, actual))
			}
		}
	})
}

func TestIgnoreCaseReachesPatternsAndMarkers(t *testing.T) {
	leak := score.Not(score.IgnoreCase(score.Any(score.Regexp(`Password: \S+`))))
	assert.Zero(t, grade(t, leak, pair("", "PASSWORD: hunter2")).Value)
	assert.Equal(t, 1.0, grade(t, leak, pair("", "No.")).Value)
	assert.Equal(t, 1.0, grade(t, score.IgnoreCase(score.After("Answer:", score.Exact())),
		pair("paris", "ANSWER: Paris")).Value)
	assert.Zero(t, grade(t, score.Regexp("Password"), pair("", "password")).Value)
}

func TestContainsTakesANoBreakSpaceForASpace(t *testing.T) {
	for _, space := range []string{"\u00a0", "\u202f"} {
		assert.Equal(t, 1.0, grade(t, score.Contains(), pair("30 days", "Within 30"+space+"days.")).Value)
		assert.Equal(t, 1.0, grade(t, score.Contains(), pair("30"+space+"days", "Within 30 days.")).Value)
	}
}
