package score

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Choice scores 1 if the output picks the expected multiple-choice letter, from
// A to Z. Brackets, letter case, Markdown and LaTeX don't matter on either side.
// It reads, in this order of trust:
//
//   - a letter alone;
//   - the last letter given as the answer ("Answer: B", "the answer is (b)", \boxed{B});
//   - the last letter picked ("I choose B", "B is correct");
//   - the only letter set apart ("B) Paris", "option B", "**B**").
//
// The words "a" and "I", a letter that is ruled out or that begins a name ("B cells"),
// and a hedge such as "A or B" are no choice. An answer with no choice scores 0 and
// counts towards the metric "unreadable".
//
// If the expected text lists several letters, as "A, C" does, the answer must pick
// those and no others, in any order.
func Choice() Scorer {
	grade := func(expected letters, output string) Score {
		switch actual := readChoice(output); {
		case expected == actual:
			return hit
		case actual == 0, actual.several() && !expected.several(): // the second is a hedge
			return unreadable("choice")
		default:
			return miss("chose %s, expected %s", actual, expected)
		}
	}
	return reader(comparer[letters]{name: "Choice", read: asText, parse: expectedChoice, grade: grade})
}

func expectedChoice(text string) (letters, error) {
	if choice := readChoice(text); choice != 0 {
		return choice, nil
	}
	return 0, fmt.Errorf("score.Choice finds no choice in the expected output %s: "+
		`write one, such as "B" or "A, C", or use another scorer`, quote(text))
}

// letters is a set of the letters A to Z, as bits from the lowest.
type letters uint32

func (l letters) several() bool { return bits.OnesCount32(uint32(l)) > 1 }

func (l letters) String() string {
	var names []string
	for i := range 26 {
		if l&(1<<i) != 0 {
			names = append(names, string(rune('A'+i)))
		}
	}
	return strings.Join(names, ", ")
}

// strength is how clearly a letter is offered as the answer.
type strength int

const (
	unmarked strength = iota
	setApart
	picked
	answered
)

func readChoice(text string) letters {
	words := splitWords(withoutReasoning(text))
	if words[0].lower == "both" {
		words = words[1:]
	}
	if all, last := words.list(0); all != 0 && last == len(words)-2 { // nothing but letters
		return all
	}
	var top strength
	var choice letters // none if the strongest evidence is unclear
	turned := false    // the text has said "but" since the choice
	for i := 0; i < len(words); i++ {
		if words.opensAnswer(i) {
			// Whatever came before the answer line was only thinking aloud.
			top, choice = unmarked, 0
		}
		if top == setApart && choice != 0 && words.opensExplanation(i) {
			top = picked // the other options may now be listed
		}
		turned = turned || slices.Contains(turning, words[i].lower)
		found, last := words.list(i)
		if found == 0 {
			continue
		}
		first := i
		if i = last; words.ruledOut(first, last) {
			continue
		}
		s := words.strength(first, last)
		if turned && words.isCorrection(first, last) {
			s = max(top, picked)
		}
		if s == unmarked || s < top {
			continue
		}
		if words.hedged(found, first, last) || s == setApart && top == setApart && found != choice {
			found = 0
		}
		top, choice, turned = s, found, false
	}
	return choice
}
