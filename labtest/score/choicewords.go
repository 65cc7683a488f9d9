package score

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// This file reads what the words round a letter say of it, for [Choice].

// word is a run of letters and digits, with the text since the previous one.
type word struct{ gap, text, lower string }

// wording is a text as words. The last is empty and holds the closing gap.
type wording []word

// longestClause is how many words beside a letter are read.
const longestClause = 12

const closingMarks = ")]}*_$`\"'\\"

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
			if !inWord(r) && (!strings.ContainsRune("'.-", r) || !inWord(firstRune(text[end+size:]))) {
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

// letter returns word i, if it is a letter and not a word.
func (w wording) letter(i int) (letters, bool) {
	this, next := w.at(i), w.at(i+1)
	if len(this.text) != 1 || this.lower[0] < 'a' || this.lower[0] > 'z' {
		return 0, false
	}
	beforeII := strings.HasPrefix(next.text, "II") || next.lower == "and" && strings.HasPrefix(w.at(i+2).text, "II")
	if this.text == "I" && beforeII {
		return 0, false // a Roman numeral
	}
	if (this.lower == "a" || this.lower == "i") && !w.named(i) && !slices.Contains(afterNoNoun, next.lower) &&
		(len(next.text) != 1 || next.text == next.lower) {
		// A space and then a word, which may itself be in quotes or bold.
		if next.text != "" && strings.HasPrefix(next.gap, " ") && strings.Trim(next.gap, " *_\"'$`") == "" {
			return 0, false
		}
	}
	return 1 << (this.lower[0] - 'a'), true
}

// list returns the letters that are listed from word i on, as in "A, C, and D",
// and the index of the last.
func (w wording) list(i int) (all letters, last int) {
	if run := w.run(i); run != 0 {
		return run, i
	}
	all, _ = w.letter(i)
	for last = i; all != 0; {
		next := last + 1
		if w.at(next).lower == "and" {
			next++
		}
		if w.at(next).lower == "option" {
			next++
		}
		gaps := w.at(last+1).gap + w.at(next).gap
		letter, ok := w.letter(next)
		// In "B, C is a trap" the second letter starts a new clause, and in
		// "B) C major" the text of the option.
		isText := next == last+1 && w.at(next).gap == ") " || w.beginsName(next)
		if !ok || all&letter != 0 || strings.ContainsAny(gaps, ".:!?/=\n") || isText || w.hasOwnVerb(i, next) {
			break
		}
		all, last = all|letter, next
	}
	return all, last
}

var letterRun = pattern.Lazy(`^A?B?C?D?E?F?G?H?$`)

// run returns the letters of a word such as "ACD" that is the whole answer.
func (w wording) run(i int) (all letters) {
	labelled := w.at(i-1).lower == "answer" && strings.Contains(w.at(i).gap, ":")
	if (i == 0 || labelled) && i == len(w)-2 && len(w[i].text) > 1 && letterRun().MatchString(w[i].text) {
		for _, c := range w[i].text {
			all |= 1 << (c - 'A')
		}
	}
	return all
}

// hasOwnVerb reports whether word i is the subject of a clause that the letter at
// first is not in.
func (w wording) hasOwnVerb(first, i int) bool {
	verb := w.at(i + 1).lower
	return w.joined(i+1) && verb != "are" && slices.Contains(auxiliary, verb) ||
		w.lead(first) >= 0 && w.at(w.lead(first)).lower == "answer" && w.deniedAfter(i)
}

// beginsName reports whether word i is the first word of a name, as in "B cells".
func (w wording) beginsName(i int) bool {
	next := w.at(i + 1)
	isAdverb := strings.HasSuffix(next.lower, "ly")
	return next.gap == " " && unicode.IsLower(firstRune(next.text)) && !w.named(i) && !isAdverb &&
		!slices.Contains(afterNoName, next.lower)
}

// named reports whether word i is called an option.
func (w wording) named(i int) bool {
	before := w.at(i - 1).lower
	return (before == "option" || before == "choice") && strings.TrimSpace(w.at(i).gap) == "" &&
		w.at(i).text != w.at(i).lower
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
	return !strings.ContainsAny(gap, ".;!?") &&
		(!strings.Contains(gap, ",") || slices.Contains(linking, w.at(i-1).lower))
}

// verdict returns the word that is said of word i, as in "B is the best".
func (w wording) verdict(i int) string {
	for i++; w.joined(i); i++ {
		if said := w.at(i).lower; !slices.Contains(auxiliary, said) {
			return said
		}
	}
	return ""
}

// ruledOut reports whether the letters from word first to word last are denied.
func (w wording) ruledOut(first, last int) bool {
	before := w.lead(first)
	if slices.Contains(picking, w.at(before).lower) || w.at(before).lower == "answer" {
		if !w.joined(before) {
			before = -1
		}
		before--
	}
	// "It turns out to be B" rules nothing out.
	turnsOut := w.at(before).lower == "out" && !strings.HasPrefix(w.at(before-1).lower, "rul")
	if slices.Contains(rejecting, w.at(before).lower) && w.joined(before+1) && !turnsOut {
		return true
	}
	return w.deniedAfter(last) || disbelief().MatchString(w.clauseBefore(first))
}

// deniedAfter reports whether the words after word i deny it, as in "B is wrong",
// "B? No" and "B (wrong)". "B) False", "B (Wrong)" and "B (not A)" still offer B.
func (w wording) deniedAfter(i int) bool {
	next, said := w.at(i+1), w.verdict(i)
	gap := strings.Trim(next.gap, closingMarks)
	if strings.HasPrefix(gap, "?") {
		return next.lower == "no"
	}
	if gap == " (" && strings.HasPrefix(w.at(i+2).gap, ")") {
		return next.text == "wrong" || next.text == "incorrect"
	}
	verb := slices.Contains(auxiliary, next.lower) || strings.HasSuffix(said, "n't") || said == "cannot"
	return verb && gap == " " && slices.Contains(rejecting, said)
}

// clauseBefore returns the words of word i's clause that lead up to it, in lower case.
func (w wording) clauseBefore(i int) string {
	var clause []string
	for ; len(clause) < longestClause && w.joined(i) && !strings.Contains(w[i].gap, ":"); i-- {
		word := w[i-1].lower
		_, isLetter := w.letter(i - 1)
		if isLetter || word == "because" || slices.Contains(turning, word) || slices.Contains(concluding, word) {
			break
		}
		clause = append(clause, word)
	}
	slices.Reverse(clause)
	return strings.Join(clause, " ")
}

// isCriticised reports whether an option that is merely named, in word i, has a
// word of denial anywhere in its clause, as in "Option B makes no sense".
func (w wording) isCriticised(i int) bool {
	if !w.named(i) || w.at(i-2).lower == "is" {
		return false
	}
	clause := strings.Fields(w.clauseBefore(i))
	for j := i + 1; j <= i+longestClause && w.joined(j) && !strings.HasPrefix(w.at(j).gap, ")"); j++ {
		if _, isLetter := w.letter(j); isLetter || slices.Contains(subordinating, w.at(j).lower) {
			break
		}
		clause = append(clause, w.at(j).lower)
	}
	return slices.ContainsFunc(clause, func(word string) bool {
		return word != "than" && slices.Contains(rejecting, word) || slices.Contains(disparaging, word)
	})
}

// isCorrection reports whether the letters are the writer's own pick, as they must
// be to replace an answer: "but I choose C", and not "but many choose C".
func (w wording) isCorrection(first, last int) bool {
	own := slices.ContainsFunc(strings.Fields(w.clauseBefore(first)), func(word string) bool {
		return word == "i" || word == "i'd" || word == "i'll" || word == "we"
	})
	return w.isStated(first, last) || own && w.strength(first, last) == picked
}

// isStated reports whether the letters end a clause such as "it is B".
func (w wording) isStated(first, last int) bool {
	lead := w.at(w.lead(first)).lower
	return (lead == "it's" || lead == "it") && w[first].text != w[first].lower &&
		(w.at(last+1).text == "" || !w.joined(last+1))
}

// strength says how clearly the letters from word i to word last are offered.
func (w wording) strength(i, last int) strength {
	at := w.lead(i)
	lead, this, after := w.at(at).lower, w[i], w.at(last+1)
	closed := after.gap != "" && strings.ContainsRune(closingMarks, rune(after.gap[0]))
	ends := after.text == "" || !w.joined(last+1)
	upper, previous := this.text != this.lower, w.at(i-1).lower
	concludes := previous == "is" || strings.ContainsAny(this.gap, ".!:") || slices.Contains(concluding, previous)
	switch {
	case strings.HasPrefix(strings.TrimLeft(after.gap, " "), "="), w.beginsName(last):
		return unmarked // a variable, or a name
	case lead == "answer" && previous == "is" && this.gap == " " && after.gap == " " &&
		len(after.text) > 1 && after.text != after.lower:
		return setApart // "B Paris" may be an option and its text, and "B Cells" a name
	case lead == "answer" && at == i-1 && this.gap == " " && !ends && !closed:
		return setApart // "answer B says that ..."
	case lead == "answer" || lead == "answers" || lead == "boxed":
		return answered
	case slices.Contains(picking, lead), slices.Contains(approving, lead) && at < i-1,
		(after.lower == "is" || after.lower == "are") && slices.Contains(approving, w.verdict(last)):
		return picked
	case w.isCriticised(i):
		return unmarked
	case w.named(i), (previous == "option" || previous == "choice") && (ends || closed),
		w.isStated(i, last), upper && after.text == "" && concludes:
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

// hedged reports whether another letter is offered beside these, from word first
// to word last, as in "A or B", "A/B" and "(A) Rome or (B) Paris".
func (w wording) hedged(these letters, first, last int) bool {
	rival := func(j int) bool {
		other, ok := w.letter(j)
		return ok && other&these == 0 && !w.ruledOut(j, j)
	}
	if w.at(first-1).lower == "or" && w.follows(first-1) && rival(first-2) {
		return true
	}
	next := last + 1
	if strings.Contains(w.at(next).gap, "/") {
		return rival(next)
	}
	// The text of an option may stand between its label and the next.
	const longestOption = 4
	labelled := strings.HasPrefix(w.at(next).gap, ")")
	for labelled && next <= last+longestOption && w.follows(next) && !slices.Contains(afterNoNoun, w.at(next).lower) {
		next++
	}
	word := w.at(next).lower
	if word != "or" && (word != "and" || !w.follows(next)) && !slices.Contains(hedging, word) {
		return false
	}
	for next++; slices.Contains(hedging, w.at(next).lower) || w.at(next).lower == "option"; {
		next++
	}
	if word == "and" { // in "B) X and Y" the second letter is no label
		return rival(next) && strings.HasPrefix(w.at(next+1).gap, ")") && w.at(next+1).lower != "is"
	}
	return rival(next)
}
