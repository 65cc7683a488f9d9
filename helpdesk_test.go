package examples

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/golabtest/go-labtest/labtest/trace"
)

//go:embed testdata/faq.json
var faq []byte

// helpDesk is the agent of the smaller examples. It needs no model: it
// answers with the FAQ article that shares the rarest words with the question,
// so it misses questions that are put in other words.
type helpDesk struct {
	articles []article
	spread   map[string]int // how many articles have each word
}

type article struct {
	ID, Title, Text string
	words           []string
}

func newHelpDesk(tb testing.TB) *helpDesk {
	tb.Helper()
	h := &helpDesk{spread: map[string]int{}}
	if err := json.Unmarshal(faq, &h.articles); err != nil {
		tb.Fatal(err)
	}
	for i := range h.articles {
		a := &h.articles[i]
		a.words = words(a.Title + " " + a.Text)
		for _, w := range a.words {
			h.spread[w]++
		}
	}
	return h
}

// Answer is a labtest.Agent[string, string].
func (h *helpDesk) Answer(ctx context.Context, question string) (string, error) {
	relevance := func(a article) (sum float64) {
		for _, w := range words(question) {
			if slices.Contains(a.words, w) {
				sum += math.Log(float64(len(h.articles)) / float64(h.spread[w]))
			}
		}
		return sum
	}
	best := slices.MaxFunc(h.articles, func(a, b article) int { return cmp.Compare(relevance(a), relevance(b)) })
	if relevance(best) == 0 {
		return "Sorry, I found nothing on that.", nil
	}
	trace.Retrieved(ctx, trace.Document{ID: best.ID, Text: best.Text})
	return best.Text, nil
}

// words returns the distinct words of four letters or more, less a plural s.
func words(text string) []string {
	var found []string
	for w := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(w) >= 4 {
			found = append(found, strings.TrimSuffix(w, "s"))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
