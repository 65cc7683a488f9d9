package score_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/score"
)

const largeText = 100 << 10

// largePairs are texts of 100 KB, each shaped to be hard for some scorer.
func largePairs() map[string]sample {
	r := rand.New(rand.NewPCG(3, 4))
	fill := func(start, end string, piece func() string) string {
		b := []byte(start)
		for len(b) < largeText {
			b = append(b, piece()...)
		}
		return string(b) + end
	}
	const ending = "\nAnswer: B, 1"
	twice := func(start, end string, piece func() string) sample {
		return pair(fill(start, end, piece), fill(start, end, piece))
	}
	oneOf := func(pieces ...string) func() string { return func() string { return pieces[r.IntN(len(pieces))] } }
	words := twice("", ending, func() string { return string(randomLetters(r, 1+r.IntN(8), 26)) + " " })
	return map[string]sample{
		"words":     words,
		"similar":   pair(words.Expected, strings.ReplaceAll(words.Expected.(string), "ab", "x")),
		"unrelated": pair(fill("", ending, oneOf("x ", "y ")), fill("", "", oneOf("a ", "b,"))),
		"letters":   twice("", ending, oneOf("(a) ", "b is ", "c, ", "option ")),
		"han":       twice("", ending, func() string { return string(rune(0x4e00 + r.IntN(20000))) }),
		"numbers":   pair("1", fill("", "", oneOf("1,", "22,", "3/", "4 "))),
		"powers":    pair("1", fill("", "", oneOf("m^2 ", "x_1="))),
		"fences":    pair("[]", fill("", "", oneOf("```", "``` a", "```\n"))),
		"json":      twice("[", "0]", oneOf(`{"a":1.5},`, `[2,"b"],`, "9e999,")),
	}
}

func largeScorers() map[string]score.Scorer {
	all := maps.Clone(comparers)
	all["Equal"], all["Regexp"] = score.Equal(), score.Regexp(`(\w+ )+\d{9}`)
	all["ValidJSON"], all["JSONEqual"] = score.ValidJSON(), score.JSONEqual()
	all["JSONSchema"] = score.JSONSchema(`{"items": {"type": "integer", "maximum": 5}, "uniqueItems": true}`)
	return all
}

// A table of one bit for each pair of bytes would take 1.3 GB.
func TestMemoryIsLinear(t *testing.T) {
	pairs := largePairs()
	for name, s := range largeScorers() {
		for _, shape := range []string{"similar", "han", "json"} {
			if name == "Levenshtein" && shape == "json" || score.Check(t.Context(), s, pairs[shape]) != nil {
				continue
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := grade(t, s, pairs[shape])
			runtime.ReadMemStats(&after)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<20), "%s on %s", name, shape)
			assert.Less(t, len(got.Reason), 1500, "%s on %s", name, shape)
		}
	}
}

func BenchmarkLargeTexts(b *testing.B) {
	scorers, pairs := largeScorers(), largePairs()
	for _, name := range slices.Sorted(maps.Keys(scorers)) {
		for _, shape := range slices.Sorted(maps.Keys(pairs)) {
			s, x := scorers[name], pairs[shape]
			if score.Check(b.Context(), s, x) != nil {
				continue
			}
			b.Run(fmt.Sprintf("%s/%s", name, shape), func(b *testing.B) { benchmarkScore(b, s, x) })
		}
	}
}

func BenchmarkShortTexts(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(comparers)) {
		b.Run(name, func(b *testing.B) { benchmarkScore(b, comparers[name], pair("(B) 30 days", "(B) 30 days")) })
	}
	b.Run("ExactCheck", func(b *testing.B) {
		s, x, ctx := score.Exact(), pair("30 days", ""), b.Context()
		b.ReportAllocs()
		for b.Loop() {
			if err := score.Check(ctx, s, x); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkLastNumber(b *testing.B) {
	for _, c := range []struct{ name, expected, actual string }{
		{"a sentence", "18", "So the answer is 18 eggs a day."},
		{"money", "1250.5", "After the discount (10% off), she pays **$1,250.50** for the two chairs."},
		{"a worked solution", "She has 16 - 7 = <<16-7=9>>9.\n#### 9", "She has 16/2 + 1 = <<16/2+1=9>>9.\nA: 9"},
		{"LaTeX", "18", strings.Repeat(`With \(x = 3\), \[ 2 \times \frac{x}{4} = 1.5 \] `, 20) + `\boxed{18}`},
	} {
		b.Run(c.name, func(b *testing.B) { benchmarkScore(b, score.LastNumber(), pair(c.expected, c.actual)) })
	}
}

func benchmarkScore(b *testing.B, s score.Scorer, x sample) {
	ctx := b.Context()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := s.Score(ctx, x); err != nil {
			b.Fatal(err)
		}
	}
}
