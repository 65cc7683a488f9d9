package score_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/score"
)

func TestLastNumberAgreesWithGSM8KLabels(t *testing.T) {
	type row struct {
		Answer  string
		Correct bool `json:"is_correct"`
	}
	references := sharedRows[row](t, "gsm8k", "test.jsonl")
	for variant, want := range map[string]float64{"6b_finetuning": 286, "175b_verification": 742} {
		total := 0.0
		for i, answer := range sharedRows[row](t, "gsm8k", "answers_"+variant+".jsonl") {
			got := grade(t, score.LastNumber(), pair(references[i].Answer, answer.Answer))
			assert.Equal(t, answer.Correct, got.Value == 1, "%s:%d: %s", variant, i+1, got.Reason)
			total += got.Value
		}
		assert.Equal(t, want, total)
	}
}

func TestLastNumberReads(t *testing.T) {
	// These have a last number as outputs, but will not do as the expected text.
	notOneNumber := []string{
		"in 2023 500 came", "at 10:30 500 came", "0.5 500", "1 2 500", "in Q4 500 came", "1\n500", "1,2,72",
		"on 12/25/1937",
	}
	for expected, outputs := range map[string][]string{
		"29": {"It costs $29.00.", "29", "29.", "+29", "029", "€29", "29kg", "the 29th", "__29__", "_29_",
			"２９", "٢٩", "२९"},
		"70000": {"$70,000", "70,000.", `70{,}000`, `\$70,\!000`, `70\,000`, "70\u202f000", "70'000", "7e4",
			"7E+4", `7 \times 10^{4}`, "7 x 10^4", "7×10⁴", "70,000km"},
		"1234567": {"1,234,567", "12,34,567", "It is 1 234 567.", "1_234_567", `1\ 234\ 567`, `1,\,234,\,567`,
			"Total:1\u00a0234\u00a0567 kr"},
		"-1500.5": {"-1 500.5", "−$1 500.50"},
		"500": {"in 2023 500 came", "at 10:30 500 came", "0.5 500", "1 2 500", "in Q4 500 came", "1\n500",
			`\sqrt{250000}=500`, "2π is nowhere near 500"},
		"72": {"She sold 72, all told, that week.", "1,2,72", "Let me see...72", "Done.72", "so (72)",
			"- 72", "Total - 72", "the answer—72", "so--72"},
		"-3": {"−3", "It is –3.", "**-3**", "-**3**", `$\boxed{-3}$`, "-$3", "$-3", `-\$3`, "x=-3",
			"x = − 3", "答案是-3", "(-3)", "-3°C", "negative 3", `\boxed{-\,3}`, "`-3`"},
		"0.25": {".25", "about .25.", "$.25", "**0.25**", `\(0.25\)`, "1/4", "1 / 4", `\frac14`,
			`\frac{1}{4}`, `\boxed{\dfrac{1}{4}}`, "¼", "2.5e-1", "2^-2", "0.250"},
		"-0.5": {"-.5", "-1/2", `-\frac{1}{2}`, `\frac{-1}{2}`},
		"1.5":  {"1 1/2 cups", "1 100/200", "1½", `1\frac{1}{2}`, "3/2"},
		"20": {"Out of 100 that is 20%", `20\%`, "COVID-20", "20 m^2",
			"20 m²", `20 \text{ cm}^{2}`, "20 m s^-1", "20 for x_1", "$20/hour"},
		"1024": {"2^10", "2^{10}"},
		"1937": {"on 12/25/1937"},
		"0":    {"-0", "0.0"},

		"12345678901234567": {"12,345,678,901,234,567", "12345678901234567.0"},
	} {
		for _, output := range outputs {
			assert.Equal(t, readAndRight, grade(t, score.LastNumber(), pair(expected, output)), "%s in %q",
				expected, output)
			if slices.Contains(notOneNumber, output) {
				refused(t, score.LastNumber(), pair(output, expected), "not one number")
			} else {
				assert.Equal(t, readAndRight, grade(t, score.LastNumber(), pair(output, expected)),
					"%q expected", output)
			}
		}
	}
}

func TestLastNumberRejects(t *testing.T) {
	for _, c := range [][2]string{
		{"5", "It is 25"}, {"-5", "5"}, {"5", "-5"}, {"5", "−5"}, {"3.14", "33.14"}, {"14", "3.14"}, {"25", ".25"},
		{"100", "Out of 100 that is 20%"}, {"0", "70,000"}, {"0", "70,000km"}, {"4", "3/4"}, {"1/2", "3/2"},
		{"2", "9 m^2"}, {"3", "1e3"},
		{"12345678901234567", "12345678901234568"}, {"9007199254740993", "9007199254740992"},
		{"0.1", "0.10000000000000001"},
		{"500", "1 500"}, {"567", "1.234.567"}, {"2", `\sqrt{2}`}, {"2", `\boxed{\frac{\sqrt{3}}{2}}`},
		{"2", "2π"}, {"2", `2 \pi`}, {"3", "2√3"},
		{"14", "It is 3,14"}, {"50", "1.250,50 €"}, {"0", ""}, {"0", "1/0"}, {"0", "0^-1"},
		{"1", strings.Repeat("1", 5000)},
	} {
		assert.Zero(t, grade(t, score.LastNumber(), pair(c[0], c[1])).Value, "%q", c)
	}
	assert.Equal(t, "the last number is 1,250, expected -5",
		grade(t, score.LastNumber(), pair("#### -5", "I make it $1,250.")).Reason)
}

func TestLastNumberRefusesAnAmbiguousExpectedCell(t *testing.T) {
	for _, cell := range []string{"1250,5", "-1.250,50 €", "3,1416", "1 500,5", "1.000.000", "(3.25)",
		"($1,200)", "3.25-", "#DIV/0!"} {
		refused(t, score.LastNumber(), pair(cell, "5"), "is ambiguous")
	}
	refused(t, score.LastNumber(), pair(`\frac{\sqrt{3}}{2}`, `\frac{\sqrt{5}}{2}`), "finds no number")
}

func TestLastNumberTolerances(t *testing.T) {
	for name, c := range map[string]struct {
		opts             []score.NumberOption
		expected, actual string
		want             float64
	}{
		"at the edge":      {[]score.NumberOption{score.Tolerance(0.3)}, "1", "1.3", 1},
		"past the edge":    {[]score.NumberOption{score.Tolerance(0.3)}, "1", "0.69", 0},
		"relative":         {[]score.NumberOption{score.RelativeTolerance(0.01)}, "-200", "-202", 1},
		"past relative":    {[]score.NumberOption{score.RelativeTolerance(0.01)}, "-200", "-202.01", 0},
		"relative to zero": {[]score.NumberOption{score.RelativeTolerance(0.01)}, "0", "0.001", 0},
		"either is enough": {[]score.NumberOption{score.RelativeTolerance(0.01), score.Tolerance(0.001)}, "0",
			"0.001", 1},
		"a long integer": {[]score.NumberOption{score.Tolerance(0.5)}, "12345678901234567", "12345678901234568", 0},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, grade(t, score.LastNumber(c.opts...), pair(c.expected, c.actual)).Value,
				"%s and %s", c.expected, c.actual)
		})
	}
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		refused(t, score.LastNumber(score.Tolerance(bad)), pair("1", "1"), "tolerance")
		refused(t, score.LastNumber(score.RelativeTolerance(bad)), pair("1", "1"), "tolerance")
	}
}

func TestLastNumberTakesGoNumbers(t *testing.T) {
	assert.Equal(t, 1.0, grade(t, score.LastNumber(score.Tolerance(1e-9)), pair(0.3, 0.30000000000000004)).Value)
	assert.Equal(t, 1.0, grade(t, score.LastNumber(), pair(uint8(7), "7 days")).Value)
	assert.Zero(t, grade(t, score.LastNumber(), pair(90*time.Second, 30*time.Second)).Value)
	assert.Zero(t, grade(t, score.LastNumber(), pair(1.0, math.NaN())).Value)
}

func TestUnreadableOutputsAreCountedApart(t *testing.T) {
	for output, readable := range map[string]bool{"7": true, "8": true, "no idea": false} {
		got, err := score.LastNumber().Score(t.Context(), pair("7", output))
		require.NoError(t, err)
		assert.Equal(t, &readable, got.Readable, output)
	}
	call, declared := scope.WithDeclared(t.Context())
	require.NoError(t, score.Check(call, score.LastNumber(), pair("7", "")))
	assert.True(t, declared.Readable, "the check declares the metric")
	refused(t, score.LastNumber(), pair("seven", "7"), `no number in the expected output "seven"`)
}

func FuzzLastNumber(f *testing.F) {
	for _, seed := range []string{"", `-1\frac{.5}{2}`, "1,000.5e-3", "2 × 10⁻³ m²", "1/2/3", "x.5/2", "0^{-1}",
		"08/09"} {
		f.Add(seed, int64(-12))
	}
	f.Fuzz(func(t *testing.T, text string, n int64) {
		grade(t, score.LastNumber(), pair("1", text))
		if !reasoning.HasTag(text) { // reasoning that is cut off would swallow the answer
			answered := fmt.Sprintf("%s\nSo it is \\boxed{%d}.", text, n)
			require.Equal(t, 1.0, grade(t, score.LastNumber(), pair(n, answered)).Value)
		}
	})
}
