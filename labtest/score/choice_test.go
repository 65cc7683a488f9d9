package score_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestChoiceReads(t *testing.T) {
	for expected, outputs := range map[string][]string{
		"B": {
			"ANSWER: **B**", "ANSWER: $B$", "ANSWER: (B)", "**Answer:** B", "**Answer**: b", "Answer:\n\nB",
			"Answer: [B]", `{"answer": "B"}`, "<answer>B</answer>",
			`\boxed{B}`, `$\boxed{\text{B}}$`, `\boxed{\textbf{(B)}}`, "The answer is B.",
			"the answer is (b) Paris", "The correct answer is option B.",
			"The answer is, therefore, B.", "Answer - B", "The answer is B because C is too small.", "答案是B。", "答案：（B）",
			"B) Paris", "B. Paris", "B: Paris", "(B) False", "B) Wrong", "B - Paris", "Answer: B (not A)",
			"B\n\nA is too small.", "B, because it is larger",
			"B is correct.", "I think it's B.", "I would go with B", "The correct option is B",
			"The best choice would be **B**.",
			"A quick check shows that the answer is B.", "It is not A. It is B.", "The answer is not A, but (B).",
			"Answer: A\nWait, that is too small.\nAnswer: B",
			"Option A is wrong. Option B is right. Option C is wrong.",
			"(A) is too small and (C) too large. So the answer is (B).",
			"Answer: B. If I pick C, the sum is off.", "Answer: B, a mammal.",
			"The answer is B. Answer C ignores friction.", "Answer: Paris (B)", "Since f(x) = 2, (B) fits.",
			"Answer: B, and I am sure.",
			"A. Rome\nB. Paris\nC. Oslo\nAnswer: B", "Therefore, B.", "Choice: B", "Ｂ", "Sure! B",
			"The right one is B.", "The answer is B, C is a trap.",
			"A is wrong and B is correct", "The answer is actually B", "The answer is indeed B.",
			"The answer seems to be B", "The answer appears to be B.",
			"<think>The answer is A. No, wait.</think>\nB", "I pick A, or do I?</think>\n\n(B) Paris",
			"The answer is I and II only (B)",
			"**B. Paris**\n\nExplanation:\n- A. Rome is in Italy\n- C. Oslo is in Norway",
			"B. Paris\n\nWhy not the others:\nA) Rome\nC) Oslo",
			"(A) at first sight.\n\nReasoning: that is too small, so the answer is B.",
		},
		"(D)": {"d", "D.", "I pick option D", "(d)", " D\n", "[D]", "D)", "*D*", "'D'", "I choose D as a guess",
			"option d", "A good pick is D"},
		"a": {"A", "a.", "Answer: A", "The answer is A because it is larger.", "A is correct",
			"Option A looks best", "A) Rome", "Answer: (a) Rome", "ANSWER: A\n\nRome is older."},
		"I": {"Answer: I", "(I)"},
	} {
		for _, output := range outputs {
			assert.Equal(t, readAndRight, grade(t, score.Choice(), pair(expected, output)), "%s in %q",
				expected, output)
			assert.Contains(t, grade(t, score.Choice(), pair("Z", output)).Reason, "expected Z")
		}
	}
}

func TestChoiceFindsNoChoice(t *testing.T) {
	for _, output := range []string{
		"", "42", "ANSWER: Don't know", "ANSWER: D'oh", "Answer: I don't know", "A dog is a mammal.",
		"The answer is a dog.", "Answer: A dog",
		"The answer is a **dog**.", "I cannot say.", "Take vitamin D daily.", "The answer is not D.",
		"I would not pick D.", "(D) is wrong.",
		"Answer: A or D", "Answer: C, D", "Answer: (C) and (D)", "Answer: C/D", "Either (A) or (D).",
		"A. Rome\nB. Paris\nC. Oslo\nD. Bern",
		"The answer is X-ray.", "Answer: e.g. Rome", "Answer: D2", "The answer is x = 4", "Check the word(s).",
		"Answer: É", "Answer: D\u030cas",
		"<think>The answer is D.</think>I cannot say.", "Reasoning:\nA) Rome\nD) Bern",
		"A) Rome\nWhy? It is old.\nB) Paris\nWhy? It is big.\nD) Bern",
		"Maybe (D).\nANSWER: none of them", "C or D is correct", "Answer: D, or maybe C", "It could be C, D.",
		"Take vitamin D.",
	} {
		got, err := score.Choice().Score(t.Context(), pair("D", output))
		require.NoError(t, err)
		assert.Equal(t, score.Score{Reason: "no choice could be read from the output", Readable: new(false)},
			got, "%q", output)
	}
	refused(t, score.Choice(), pair("Paris", "B"), `no choice in the expected output "Paris"`)
}

func FuzzChoice(f *testing.F) {
	for _, seed := range []string{"", "a", "Answer: (b) or", "not option A, I pick\nc", "\\boxed{é}\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		grade(t, score.Choice(), pair("A", text))
		if !reasoning.HasTag(text) { // reasoning that is cut off would swallow the answer
			require.Equal(t, 1.0, grade(t, score.Choice(), pair("C", text+" .\nANSWER: C")).Value)
		}
	})
}
