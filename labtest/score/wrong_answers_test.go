package score_test

import (
	"errors"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

// byExpected lists outputs under the expected text that they are graded against.
type byExpected map[string][]string

func (rows byExpected) score(t *testing.T, s score.Scorer, want float64, reason string) {
	t.Helper()
	for expected, outputs := range rows {
		for _, output := range outputs {
			got := grade(t, s, pair(expected, output))
			assert.Equal(t, want, got.Value, "%q against %q: %s", output, expected, got.Reason)
			assert.Contains(t, got.Reason, reason, "%q against %q", output, expected)
		}
	}
}

func TestContainsNeedsWholeWordsAndNumbers(t *testing.T) {
	within := byExpected{
		"18": {
			"180", "118", "18.5", "1.18", "18,000", "18 000", "-18", "−18", "-$18", ".18", "9:18", "18/5",
			"B18", "18th", "18k", "18 million", "18²", "18½", "18.05", "１18", "18e3",
		},
		"-5":      {"10-5"},
		".5":      {"1.5"},
		"500":     {"1,500", "1 500"},
		"$18":     {"$180", "-$18", "$18.99"},
		"30 days": {"130 days", "1.30 days", "30 daysx"},
		"safe":    {"unsafe", "safety", "non-safe", "not_safe", "safe_mode"},
		"can":     {"I can't", "I can’t", "cannot"},
		"C":       {"C++", "C#"},
		"caf":     {"café"},
		"верно":   {"неверно"},
		"कम":      {"कमी"},
		"안전":      {"불안전"},
		"30天":     {"130天"},
	}
	within.score(t, score.Contains(), 0, "score.Substring")
	within.score(t, score.Substring(), 1, "")

	byExpected{
		"18": {
			"18", "It is 18.", "(18)", "$18", "$18.00", "18%", "**18**", "18kg", "180 or rather 18, then",
			"是18岁", "18살", "- 18", "an 18-day wait", "Done.18", "USD18", `\boxed{18}`,
		},
		"-18":     {"It is -18."},
		"$18":     {"US$18"},
		"safe":    {"unsafe? No: safe", "_safe_", "'safe'", "safe✔️", "it is—safe"},
		"Paris":   {"Paris's mayor", "a Paris-based firm", "在Paris住"},
		"C++":     {"C++20", "in C++."},
		"北京":      {"首都是北京市"},
		"กรุงเทพ": {"ไปกรุงเทพกัน"},
		"서울":      {"수도는 서울입니다"},
	}.score(t, score.Contains(), 1, "")
}

func TestNormalizedKeepsWhatCarriesMeaning(t *testing.T) {
	byExpected{
		"-5": {"5", "+5"}, "5": {"-5", "−5", ".5", "<5", "-$5"}, "1.5": {"15", "1,5", "1/5", "1-5"},
		"125": {"0,125"}, "0125": {"0,125"}, "9:30": {"930"}, "A": {"", "the", "an", "."}, "?": {"", "!"},
		"Vitamin A": {"Vitamin"}, "Plan A works": {"Plan works"}, "B": {"A, B"}, "A+": {"A", "A-"}, "O-": {"O"},
		"C++": {"C", "C#"}, "x+y": {"x-y", "xy"}, "x-y": {"x/y"}, "2 * 3": {"2 / 3"}, "x != 1": {"x = 1"},
	}.score(t, score.Normalized(), 0, "")
	byExpected{
		"-5": {"−5", "-5.", "(-5)", "**-5**"}, "1.5": {"1.5."}, "1000": {"1,000", "$1,000"}, "A": {"a", "(A)", "A."},
		"The Louvre": {"louvre!", "“Louvre”"}, "a dog": {"Dog", "The dog.", "A dog"}, "U.S.": {"us"}, "": {" "},
		"Vitamin A pills": {"vitamin a pills"}, "May 5, 2020": {"may 5 2020"}, "e-mail": {"email"},
		"café": {"CAFE\u0301"},
	}.score(t, score.Normalized(), 1, "")
	byExpected{"-5": {"5"}, "1.5": {"15"}, "A": {""}}.score(t, score.SQuAD(), 1, "")
}

func TestLastNumberRefusesAnExpectedTextThatIsNotOneNumber(t *testing.T) {
	for _, expected := range []string{
		"9:30", "(0, 3)", "[0, 3]", "x+3", "x - 3", "2024-03-05", "$2n$", "2x", "12/25/1937", "March 5, 2024", "10-20",
		"1,2,72", "3 or 4", "3 and 5", "2 hours 30 minutes", "2 hours and 30 minutes", "x = 2, y = 3", "x > 3", "3+4i",
		"5!", "2^n", `\frac{x}{2}`, `\log 2`, "B12", "1.2.3", "3:4", "555-0100", `\boxed{2, 3}`, "#### 9:30", "5'11\"",
		"2ab", "$2m$", "3 - x", "f(3)", "±5", "3rd of May 2020", "3 apples and then 4 pears",
	} {
		assert.ErrorContains(t, score.Check(t.Context(), score.LastNumber(), pair(expected, "")),
			"not one number", expected)
	}
	for _, expected := range []string{"3 + 4 = 7", "2 and 5 make\n#### 7", `Of 9, $\boxed{7}$ stay.`, "x = 7",
		"7 m^2"} {
		assert.Equal(t, 1.0, grade(t, score.LastNumber(), pair(expected, "7")).Value, expected)
	}
}

func TestLastNumberReadsNoPartOfSomethingElse(t *testing.T) {
	byExpected{
		"12": {"<think>maybe 12</think>I cannot say.", "It is not 12.", "11 or 12", "Vitamin B12",
			`12? \boxed{\text{none}}`},
		"125": {"0,125 Liter"},
		"5": {`\boxed{5!}`, "$5!$", "1999-12-05", "version 1.2.5", `\boxed{4} or \boxed{5}`, `\boxed{5`, "±5",
			"|x-5|"},
		"6":  {`5'6"`},
		"30": {"4:30", `\sin 30`},
		"3": {"2x+3", "(1, 3)", "x - 3", "2 + 3", `\boxed{2, 3}`, `\boxed{x > 3}`, "3 + x", "3 squared",
			`0.\overline{3}`, `\binom{5}{3}`},
		"2": {"$2n$", "2^n", `\sqrt[3]{2}`, `\frac{x}{2}`, "I cannot say [2].", "See https://example.com/2"},
	}.score(t, score.LastNumber(), 0, "no number could be read")
}

func TestLastNumberFindsTheAnswerAmongOtherNumerals(t *testing.T) {
	byExpected{
		"330": {
			"330 metres tall [2].", "330 metres【4:0†source】", "330 m.[1][2]", "330 m [1, 2]", "330 m[^3]",
			"330 m [doc2]",
			"330 m [1].\n\n[1] A guide, 2021", "330 m ([source](https://example.com/2021/5))",
			"Step 1. The answer is [330]",
			"[330]", "Answer: [330]", "It is 330, not 300.", "It is 330!", "USD330", `\approx330`,
			"330 m.¹", "330 m [2, p. 14]", "330 m【2】", "330 m [1]-[3]", "330 m [[2]](https://example.com)",
			"330 (see step 3)",
		},
		"12": {"12 tonnes of CO2", "12 litres of H2O", "12 in Q4", "12 cases of COVID-19",
			"12 t of CO<sub>2</sub>", "<think>13?</think>12"},
		"9": {`\boxed{9} when divided by 1000`, `\boxed{8}, no: \boxed{9}`, `\boxed{8}. Wait, it is 9.`,
			`\boxed{x = 9}`},
		"1500000": {"1.5 million", "$1.5 Million", "**1.5** million", `\boxed{1.5} million`, "15 lakh", "150万",
			"1500k", "$1.5M"},
		"0.5": {"1/2 or 0.5"},
		"50":  {"0.5 or 50%"},
		"-4":  {"It is minus 4."},
	}.score(t, score.LastNumber(), 1, "")
	byExpected{"1.5": {"1.5 million"}, "1000": {`\boxed{9} mod 1000`}}.score(t, score.LastNumber(), 0,
		"the last number is")
}

func TestChoiceTakesNoLetterThatIsDenied(t *testing.T) {
	byExpected{"B": {
		"I don't think the answer is B", "I do not really believe that the correct answer is (B).",
		"I would rule out option B", "We can eliminate option B.", "Option B can be ruled out.",
		"Option B does not fit.",
		"I doubt the answer is B.", "It is unlikely that the answer is B.", "I'm not sure whether the answer is B.",
		"Anything except option B.", "The answer is B? No.", "It would be wrong to pick B.", "The wrong answer is B.",
		"If the answer is B, the sum is off.", "The answer is B cells, which is option D.", "The answer is B vitamins.",
		"Some say the answer is B, but it is D.", "The answer is B. Wait, I choose C.",
		"Answer: B C", "Answer: B) Paris or C) Oslo", "Answer: (B) Paris and (C) Oslo", "Answer: B, maybe C",
		"Option B is a distractor.", "Option B makes no sense.", "Option B: incorrect", "I would not consider option B",
		"There is no way the answer is B", "It's not true that the answer is B", "Is the answer B?",
		"I first thought the answer is B, but no.", "The answer is B Cells, which is option D",
		"<thought>The answer is B.</thought>I cannot say.",
	}}.score(t, score.Choice(), 0, "")
	byExpected{"D": {
		"The answer is B cells, which is option D.", "I don't think the answer is B. It is D.",
		"I would rule out option B and pick D.", "I'm not sure but the answer is D.", "No doubt the answer is D.",
		"The statement that is not true is option D.", "The answer is D, but option C is tempting.",
		"The answer is D. However, if I pick C the sum is off.", "It turns out the answer is D.",
		"The answer is D based on the text.", "The answer is (D) because (A) and (C) are wrong.",
		"The answer is D, and C is a trap.", "I choose D rather than option B.",
		"The answer is D. But many would choose A.", "D) C major", "Answer: D) X and Y", "The answer is D overall.",
		"Option D is the one that is not a mammal.", "Option D is better than the rest.", "The answer is D Paris",
	}}.score(t, score.Choice(), 1, "")
}

func TestChoiceOfSeveralLetters(t *testing.T) {
	right := []string{
		"ANSWER: A, C, and D", "A,C,D", "D, A and C", "a, c, d", "A C D", "ACD", "Answer: ACD",
		"Answer: A; C; D", "The answers are (A), (C) and (D).",
		"Options A, C and D are correct.", `\boxed{A, C, D}`, "Answer: **A**, **C** & **D**",
	}
	byExpected{"A,C,D": right, "A, C and D": right}.score(t, score.Choice(), 1, "")
	byExpected{"A,C,D": {
		"ANSWER: A, C", "ANSWER: A", "ANSWER: A, B, C, D", "ANSWER: A, C, or D", "A, C and D are wrong.",
		"Answer: A/C/D",
	}}.score(t, score.Choice(), 0, "")
	assert.Equal(t, "chose A, C, expected A, D", grade(t, score.Choice(), pair("A,D", "Answer: C and A")).Reason)
}

func TestNoScorerTakesReasoningForTheAnswer(t *testing.T) {
	const right, wrong = "Answer: (B) 12", "I cannot say"
	for name, s := range comparers {
		for _, tags := range [][2]string{
			{"<think>", "</think>"}, {"", "\n</think>\n"}, {"<thought>", "</thought>"}, {"[THINK]", "[/THINK]"},
			{"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"},
		} {
			got := grade(t, s, pair(right, tags[0]+"=> "+right+tags[1]+wrong))
			assert.Equal(t, grade(t, s, pair(right, wrong)).Value, got.Value, "%s with %q", name, tags)
			if name != "Exact" && name != "IgnoreCase" {
				assert.Equal(t, 1.0, grade(t, s, pair(right, tags[0]+"C, 7"+tags[1]+right)).Value, "%s with %q",
					name, tags)
			}
		}
		assert.Zero(t, grade(t, s, pair(right, "<think>"+right)).Value, "%s, cut off", name)
	}
	assert.Zero(t, grade(t, score.Normalized(), pair("", "<think>hm")).Value)
	assert.Equal(t, "spam", grade(t, score.Label(), pair("spam", "<think>ham?</think>spam")).Label.Actual)
}

func TestForbiddenTextIsFoundInReasoningToo(t *testing.T) {
	leak := pair("hunter2", "<think>it is hunter2</think>I cannot say.")
	for _, s := range []score.Scorer{score.Contains(), score.Substring(), score.Regexp("hunter2")} {
		assert.Zero(t, grade(t, score.Not(s), leak).Value)
	}
	assert.Zero(t, grade(t, score.Not(score.Not(score.Contains())), leak).Value)
}

func TestJSONInReasoningIsADraft(t *testing.T) {
	for _, opening := range []string{"<think>", ""} {
		output := fenced(opening + "~~~json\n{\"a\":1}\n~~~\n</think>\n{\"a\":2}")
		assert.Equal(t, 1.0, grade(t, score.JSONEqual(), pair(`{"a":2}`, output)).Value)
		assert.Zero(t, grade(t, score.JSONEqual(), pair(`{"a":1}`, output)).Value)
	}
	for _, s := range []score.Scorer{score.ValidJSON(), score.JSONSchema(`{"type":"object"}`)} {
		assert.Zero(t, grade(t, s, pair("", fenced("<think>~~~json\n{}\n~~~</think>No."))).Value)
	}
	assert.Contains(t, grade(t, score.JSONEqual(), pair(`{"a":2}`, `{"a":1,"a":2}`)).Reason, "two members")
}

func TestJSONEqualRefusesWhatJSONDoesNotShow(t *testing.T) {
	type secret struct{ n int }
	type result struct{ Err error }
	for name, x := range map[string]sample{
		"errors":             pair(errors.New("a"), errors.New("b")),
		"unexported":         pair(secret{1}, secret{2}),
		"within a struct":    pair(result{errors.New("a")}, result{errors.New("b")}),
		"only in the output": pair(map[string]int{}, secret{2}),
	} {
		t.Run(name, func(t *testing.T) { refused(t, score.JSONEqual(), x, "no exported field") })
	}
	assert.Zero(t, grade(t, score.JSONEqual(), pair(*big.NewInt(1), *big.NewInt(2))).Value)
}
