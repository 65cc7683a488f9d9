package score

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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
// The words "a" and "I", a letter that is ruled out, and a hedge such as "A or B"
// are no choice, and nor is reasoning before a </think> tag. An output with no choice
// scores 0 and counts towards the metric "unreadable".
func Choice() Scorer {
	return &reader[byte]{
		name: "Choice", what: "choice", example: "B",
		text: asText, read: readChoice,
		grade: func(expected, actual byte) Score {
			if expected == actual {
				return hit
			}
			return miss("chose %c, expected %c", actual, expected)
		},
	}
}

// strength is how clearly a letter is offered as the answer.
type strength int

const (
	unmarked strength = iota
	setApart
	picked
	answered
)

func readChoice(text string) (byte, bool) {
	if end := strings.LastIndex(text, "</think>"); end >= 0 {
		text = text[end+len("</think>"):]
	}
	words := splitWords(text)
	if len(words) == 2 { // one word and the closing gap
		return words.letter(0)
	}
	var top strength
	var choice byte // 0 if the strongest evidence is unclear
	for i := range words {
		if words.opensAnswer(i) {
			// Whatever came before the answer line was only thinking aloud.
			top, choice = unmarked, 0
		}
		if top == setApart && choice != 0 && words.opensExplanation(i) {
			top = picked // the other options may now be listed
		}
		letter, ok := words.letter(i)
		if !ok || words.ruledOut(i) {
			continue
		}
		s := words.strength(i)
		if s == unmarked || s < top {
			continue
		}
		if words.hedged(i) || s == setApart && top == setApart && letter != choice {
			letter = 0
		}
		top, choice = s, letter
	}
	return choice, choice != 0
}

// word is a run of letters and digits, with the text since the previous one.
type word struct{ gap, text, lower string }

// wording is a text as words. The last is empty and holds the closing gap.
type wording []word

var (
	choiceMarkup = strings.NewReplacer(`\textbf`, "", `\mathbf`, "", `\mathrm`, "", `\text`, "", `\left`, "", `\right`, "",
		"’", "'", "答案是", " answer ", "答案", " answer ")

	linking      = []string{"is", "was", "be", "would", "should", "must", "will", "option", "choice", "letter", "the", "therefore", "thus", "then", "clearly", "probably", "likely", "most", "definitely", "actually", "indeed", "seems", "appears", "here", "with", "to", "this", "question"}
	picking      = []string{"pick", "picked", "choose", "chose", "select", "selected", "go", "going", "say", "guess"}
	approving    = []string{"correct", "right", "best", "answer"}
	explaining   = []string{"explanation", "reasoning", "rationale", "why", "here's"}
	concluding   = []string{"so", "therefore", "thus", "hence"}
	rejecting    = []string{"not", "wrong", "incorrect", "false", "isn't", "can't", "cannot", "doesn't", "neither", "nor", "never", "wouldn't", "don't", "won't"}
	afterNoNoun  = []string{"because", "since", "as", "is", "and", "or", "which", "for", "with", "but", "given", "due"}
	closingMarks = ")]}*_$`\"'\\"
)

func splitWords(text string) (words wording) {
	text = choiceMarkup.Replace(norm.NFKC.String(text))
	inWord := func(r rune) bool {
		return unicode.IsDigit(r) || unicode.IsMark(r) || unicode.IsLetter(r) && !isUnspaced(r)
	}
	for {
		start := strings.IndexFunc(text, inWord)
		if start < 0 {
			return append(words, word{gap: text})
		}
		end := start
		for end < len(text) {
			r, size := utf8.DecodeRuneInString(text[end:])
			// Don't, e.g. and X-ray are single words.
			if next, _ := utf8.DecodeRuneInString(text[end+size:]); !inWord(r) && (!strings.ContainsRune("'.-", r) || !inWord(next)) {
				break
			}
			end += size
		}
		words = append(words, word{text[:start], text[start:end], strings.ToLower(text[start:end])})
		text = text[end:]
	}
}

func (w wording) at(i int) word {
	if i < 0 || i >= len(w) {
		return word{}
	}
	return w[i]
}

// joined reports whether word i is in the same clause as the word before it.
func (w wording) joined(i int) bool { return i > 0 && !strings.ContainsAny(w.at(i).gap, ".,;!?\n") }

// letter returns word i in upper case, if it is a letter and not a word.
func (w wording) letter(i int) (byte, bool) {
	this, next := w.at(i), w.at(i+1)
	if len(this.text) != 1 || this.lower[0] < 'a' || this.lower[0] > 'z' {
		return 0, false
	}
	if this.text == "I" && (strings.HasPrefix(next.text, "II") || next.lower == "and" && strings.HasPrefix(w.at(i+2).text, "II")) {
		return 0, false // a Roman numeral
	}
	if (this.lower == "a" || this.lower == "i") && !w.named(i) && !slices.Contains(afterNoNoun, next.lower) {
		// A space and then a word, which may itself be in quotes or bold.
		if next.text != "" && strings.HasPrefix(next.gap, " ") && strings.Trim(next.gap, " *_\"'$`") == "" {
			return 0, false
		}
	}
	return this.lower[0] - 'a' + 'A', true
}

// named reports whether word i is called an option.
func (w wording) named(i int) bool {
	before := w.at(i - 1).lower
	return (before == "option" || before == "choice") && strings.TrimSpace(w.at(i).gap) == "" && w.at(i).text != w.at(i).lower
}

// opensAnswer reports whether word i begins a line such as "Final answer: ...".
func (w wording) opensAnswer(i int) bool {
	if w[i].lower != "answer" || !strings.HasPrefix(strings.TrimLeft(w.at(i+1).gap, "*_ "), ":") {
		return false
	}
	return strings.Contains(w[i].gap, "\n") || w[i].text == "ANSWER" || w.at(i-1).lower == "final"
}

// opensExplanation reports whether word i begins a paragraph that justifies an answer.
func (w wording) opensExplanation(i int) bool {
	return strings.Count(w[i].gap, "\n") > 1 && slices.Contains(explaining, w[i].lower)
}

// lead returns the index of the word that introduces word i, past any linking words.
func (w wording) lead(i int) int {
	for steps := 0; steps < 6 && slices.Contains(linking, w.at(i-1).lower) && w.follows(i); steps++ {
		i--
	}
	if !w.follows(i) {
		return -1
	}
	return i - 1
}

// follows is looser than joined: an answer may be on the line after its label.
func (w wording) follows(i int) bool {
	gap := w.at(i).gap
	return !strings.ContainsAny(gap, ".;!?") && (!strings.Contains(gap, ",") || slices.Contains(linking, w.at(i-1).lower))
}

// verdict returns the word that is said of word i, as in "B is the best".
func (w wording) verdict(i int) string {
	for i++; w.joined(i); i++ {
		if said := w.at(i).lower; said != "is" && said != "the" && said != "also" && said != "seems" {
			return said
		}
	}
	return ""
}

func (w wording) ruledOut(i int) bool {
	before := w.lead(i)
	if slices.Contains(picking, w.at(before).lower) || w.at(before).lower == "answer" {
		if !w.joined(before) {
			before = -1
		}
		before--
	}
	if slices.Contains(rejecting, w.at(before).lower) && w.joined(before+1) {
		return true
	}
	// "B) False" and "B (not A)" still offer B.
	said := w.verdict(i)
	verb := w.at(i+1).lower == "is" || strings.HasSuffix(said, "n't") || said == "cannot"
	return verb && slices.Contains(rejecting, said) && strings.Trim(w.at(i+1).gap, closingMarks) == " "
}

func (w wording) strength(i int) strength {
	at := w.lead(i)
	lead, this, after := w.at(at).lower, w[i], w.at(i+1)
	closed := after.gap != "" && strings.ContainsRune(closingMarks, rune(after.gap[0]))
	ends := after.text == "" || !w.joined(i+1)
	upper, previous := this.text != this.lower, w.at(i-1).lower
	switch {
	case strings.HasPrefix(strings.TrimLeft(after.gap, " "), "="):
		return unmarked // a variable
	case lead == "answer" && at == i-1 && this.gap == " " && !ends && !closed:
		return setApart // "answer B says that ..."
	case lead == "answer" || lead == "boxed":
		return answered
	case slices.Contains(picking, lead), slices.Contains(approving, lead) && at < i-1,
		after.lower == "is" && slices.Contains(approving, w.verdict(i)):
		return picked
	case w.named(i), (previous == "option" || previous == "choice") && (ends || closed),
		upper && ends && (lead == "it's" || lead == "it"),
		upper && after.text == "" && (previous == "is" || strings.ContainsAny(this.gap, ".!:") || slices.Contains(concluding, previous)):
		return setApart
	}
	opening := strings.TrimRight(this.gap, "([*_$`")
	startsLine := i == 0 || strings.Contains(opening, "\n")
	labels := closed || strings.HasPrefix(after.gap, ":") || strings.HasPrefix(after.gap, " - ") || ends
	// The letters in f(x), word(s) and $x$ are not choices.
	marked := opening != this.gap && opening != "" && closed && (upper || strings.HasSuffix(this.gap, "("))
	if startsLine && labels || marked {
		return setApart
	}
	return unmarked
}

// hedged reports whether word i is one of several letters offered together.
func (w wording) hedged(i int) bool {
	this, _ := w.letter(i)
	rival := func(j int) bool {
		other, ok := w.letter(j)
		return ok && other != this && !w.ruledOut(j)
	}
	conjoins := func(j int) bool { return (w.at(j).lower == "or" || w.at(j).lower == "and") && w.follows(j) }
	if conjoins(i-1) && rival(i-2) {
		return true
	}
	next := i + 1
	if gap := w.at(next).gap; w.at(next).lower == "or" || conjoins(next) {
		next++
	} else if strings.ContainsAny(gap, ".\n") || !strings.ContainsAny(gap, ",/&") {
		return false
	}
	for w.at(next).lower == "option" || w.at(next).lower == "maybe" || w.at(next).lower == "possibly" {
		next++
	}
	// In "B, C is a trap" the second letter starts a new clause.
	return rival(next) && (w.at(next+1).lower != "is" || w.at(i+1).lower == "or")
}
