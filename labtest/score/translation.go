package score

import (
	"math"
	"strings"
)

// BLEU gives the sentence BLEU of the output, as sacrebleu's sentence_bleu does
// divided by 100: 13a tokens, letter case kept, exponential smoothing and
// effective order. The mean over a dataset is not corpus BLEU.
func BLEU() Scorer {
	return compareText("BLEU", func(expected, actual string) Score {
		want, got := wordTokens(bleuWords(expected)), wordTokens(bleuWords(actual))
		var found, total []int
		logs, smoothing := 0.0, 1.0
		for n := 1; n <= 4 && got.grams(n) > 0; n++ {
			o := overlapOf(want, got, n)
			found, total = append(found, o.common), append(total, o.actual)
			credit := float64(o.common)
			if o.common == 0 {
				smoothing /= 2
				credit = smoothing
			}
			logs += math.Log(credit / float64(o.actual))
		}
		if len(found) == 0 || found[0] == 0 {
			return miss("the output has no token of the expected text")
		}
		brevity := min(0, 1-ratio(want.grams(1), got.grams(1)))
		return partial(math.Exp(brevity+logs/float64(len(found))),
			"of the output's %v n-grams, %v are in the expected text; brevity penalty %.3g", total, found,
			math.Exp(brevity))
	}).scorer()
}

// bleuWords splits text by the rules known as 13a. Their order matters.
func bleuWords(text string) []string {
	text = strings.TrimRightFunc(text, isPythonSpace)
	for _, r := range [...][2]string{{"<skipped>", ""}, {"-\n", ""}, {"&quot;", `"`}, {"&amp;", "&"},
		{"&lt;", "<"}, {"&gt;", ">"}} {
		text = strings.ReplaceAll(text, r[0], r[1])
	}
	line := append(make([]byte, 0, len(text)*5/4+2), ' ')
	for _, c := range []byte(text + " ") {
		if r := rune(c); isPunctuation(r) && !strings.ContainsRune("'-.,", r) {
			line = append(line, ' ', c, ' ')
		} else {
			line = append(line, c)
		}
	}
	stop := func(r rune) bool { return r == '.' || r == ',' }
	line = splitPairs(line, "", " ", func(a, b rune) bool { return !isDigit(a) && stop(b) })
	line = splitPairs(line, " ", "", func(a, b rune) bool { return stop(a) && !isDigit(b) })
	line = splitPairs(line, "", " ", func(a, b rune) bool { return isDigit(a) && b == '-' })
	return splitSpace(string(line))
}

// splitPairs puts a space inside each matching pair of bytes, and the given text
// round it. As with a regular expression, pairs do not overlap.
func splitPairs(line []byte, before, after string, match func(a, b rune) bool) []byte {
	out := make([]byte, 0, len(line)*5/4)
	for i := 0; i < len(line); i++ {
		if i+1 < len(line) && match(rune(line[i]), rune(line[i+1])) {
			out = append(append(append(out, before...), line[i], ' ', line[i+1]), after...)
			i++
		} else {
			out = append(out, line[i])
		}
	}
	return out
}

// ChrF gives the character n-gram F-score of the output, as sacrebleu's
// sentence_chrf does divided by 100: orders 1 to 6, white space removed, and
// recall weighted twice as much as precision.
func ChrF() Scorer {
	return compareText("ChrF", func(expected, actual string) Score {
		want := runeTokens(strings.Join(splitSpace(expected), ""))
		got := runeTokens(strings.Join(splitSpace(actual), ""))
		orders := min(6, want.grams(1), got.grams(1))
		var precision, recall float64
		for n := 1; n <= orders; n++ {
			o := overlapOf(want, got, n)
			precision += ratio(o.common, o.actual) / float64(orders)
			recall += ratio(o.common, o.expected) / float64(orders)
		}
		if recall == 0 {
			return miss("the output has no character of the expected text")
		}
		return partial(5*precision*recall/(4*precision+recall),
			"character n-grams: precision %.3g, recall %.3g", precision, recall)
	}).scorer()
}
