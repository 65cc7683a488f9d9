package score_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

func TestNearMisses(t *testing.T) {
	for name, row := range map[string]struct {
		scorer           score.Scorer
		expected, actual string
		passes           bool
	}{
		"another unit":     {score.Normalized(), "$5", "5%", false},
		"no unit":          {score.Normalized(), "$5", "5", true},
		"a range":          {score.LastNumber(), "20", "It is between 10 and 20.", false},
		"after a range":    {score.LastNumber(), "15", "Between 10 and 20, so 15.", true},
		"Kimi's thought":   {score.Contains(), "Paris", "◁think▷Paris◁/think▷Rome", false},
		"Seed's thought":   {score.Contains(), "Paris", "<seed:think>Paris</seed:think>Rome", false},
		"a marked thought": {score.Contains(), "Paris", "<|begin_of_thought|>Paris<|end_of_thought|>Rome", false},
		"after a thought":  {score.Contains(), "Rome", "◁think▷Paris◁/think▷Rome", true},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := row.scorer.Score(t.Context(), score.Sample[any, any]{Expected: row.expected, Actual: row.actual})
			assert.Equal(t, row.passes, got.Value == 1, got.Reason)
		})
	}
}

func TestLastNumberTakesNoRangeOrBoundForItsEnd(t *testing.T) {
	byExpected{
		"20": {"10-20", "10–20", "10%-20%", "It costs $10-$20."},
		"5":  {"more than 5", "It is less than **$5**.", "Fewer than 5 came.", "x > 5", "Answer: >5"},
	}.score(t, score.LastNumber(), 0, "no number could be read")
	byExpected{"5": {
		"She needs at least 5 buses.", "no more than 5", "It can't be more than 5.", "5 more than Tom",
		"Day 3 - 5 apples", "> 5", "Answer: <5>", "2 + 3 => 5", "more than 4, so 5",
	}}.score(t, score.LastNumber(), 1, "")
	refused(t, score.LastNumber(), pair("more than 5", "5"), "not one number")
}

func TestLastNumberSkipsTheRemarksAfterAnAnswer(t *testing.T) {
	remarked := []string{
		"Answer: 42, Confidence: 95%", "**Answer:** 42 apples\n**Confidence level:** 95%",
		`{"answer": 42, "confidence": 95}`, "The answer is 42 (certainty: 95%).",
		"Answer: 42\nExplanation: 137 less 95.", "Answer: 95\nConfidence: 9%\nAnswer: 42\nConfidence: 95%",
		"Answer: 95\nExplanation: I added. Wait, it is 42.",
	}
	byExpected{"42": remarked}.score(t, score.LastNumber(), 1, "")
	byExpected{"95": remarked}.score(t, score.LastNumber(), 0, "the last number is 42")
	byExpected{"95": {
		"Support: 42%, Confidence: 95%", "Answer:\n1. Reasoning: 42 + 53 = 95", "Answer: 42 + 53\nTotal: 95",
	}}.score(t, score.LastNumber(), 1, "")
}

func TestChoiceTakesNoLetterThatIsMarkedWrong(t *testing.T) {
	byExpected{"B": {"Answer: B (incorrect)", "Answer: **B** (wrong)"}}.score(t, score.Choice(), 0, "no choice")
	byExpected{"B": {
		"Answer: B (correct)", "Answer: B (Incorrect)", "Answer: B (false)", "Answer: B (wrong address)",
		"Answer: A (incorrect)\nAnswer: B",
	}}.score(t, score.Choice(), 1, "")
}

func TestContainsFindsNoPieceOfALongerName(t *testing.T) {
	byExpected{
		"A-447":      {"A-447-B", "A-447-2", "9-A-447"},
		"447-B":      {"A-447-B"},
		"a.com":      {"a.com.evil.io", "a.com-login.evil.io", "https://a.com@evil.io"},
		"backup.tar": {"backup.tar.gz"},
	}.score(t, score.Contains(), 0, "score.Substring")
	byExpected{
		"A-447":    {"Order A-447.", "A-447 - Blue", "A-447-B, not A-447"},
		"COVID-19": {"COVID-19-related"},
		"a.com":    {"See a.com.", "a.com/help", "www.a.com", "See a.com.Then pay.", "an a.com-owned shop"},
		"1999":     {"1999-2005"},
	}.score(t, score.Contains(), 1, "")
}

func TestLastNumberSkipsSourcesThatHoldALink(t *testing.T) {
	byExpected{"42": {
		"It is 42 [1].\n\nSources:\n[1] https://example.com/a\n[2] https://example.com/b",
		"It is 42 (Source: Census 2020, https://example.com/a)", "It is 42 (see page 3, https://example.com/a).",
	}}.score(t, score.LastNumber(), 1, "")
}

func TestLastNumberSkipsNoRemarkThatHoldsTheAnswer(t *testing.T) {
	byExpected{"43": {
		"First answer: 42. Reasoning: I missed one, so the answer is therefore 43.",
		"Answer: 42\nReasoning: I forgot the tip.\n\n**Final Answer:**\n\\[ 43 \\]",
		"Answer: 42\nExplanation: On reflection the answer must be 43.",
		"Answer: 42\nExplanation: One is left over.\n#### 43",
		"### Answer 1\n**Explanation:** 42 + 1 = 43", "Answer #1\nReasoning: 42 + 1 = 43",
		"Answer: 43\nExplanation: The answer is obtained by adding 42 and 1.",
	}}.score(t, score.LastNumber(), 1, "")
}

func TestLastNumberEndsATermAtChinesePunctuation(t *testing.T) {
	byExpected{"78.5": {"圆的面积是78.5平方厘米，这里我们使用了圆周率的近似值π"}}.score(t, score.LastNumber(), 1, "")
}

func TestContainsTakesNoNumberWithAUnitForACode(t *testing.T) {
	byExpected{
		"9am":   {"Open 9am-5pm"},
		"5PM":   {"Open 9AM-5PM"},
		"10mg":  {"Take 5-10mg."},
		"1980s": {"in the 1980s-1990s"},
	}.score(t, score.Contains(), 1, "")
}
