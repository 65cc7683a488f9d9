package score

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// This file decides which numeral of a text is the answer, from the words round
// it. File numeral.go works out a numeral's value.

// answerNumber returns the number that an output gives as its answer.
func answerNumber(text string) (number, bool) {
	text = plainText(text)
	if box, ok := finalBox(text); ok {
		return soleNumber(box)
	}
	n, ok := lastNumber(withoutRemarks(text))
	return n, ok && !isBound(n) && !isHedged(n)
}

const answerLabel = `(?i)answer(?: is| \w+ be|\W{0,2}[:=])`

var (
	endsInRemarkLabel = pattern.AtEnd(answerLabel + `[^\w\n]{0,8}\d[^:\n]*[,;.(|\n]\W*` +
		`(?:confidence|certainty|explanation|reasoning|rationale|justification)(?: level| score)?\W{0,3}`)
	anotherAnswer = pattern.Lazy(answerLabel + `\W*(?:\pL+\W+)?\d|#### ?\d`)
)

// withoutRemarks drops the fields that follow a number given as the answer, as
// in "Answer: 42, Confidence: 95%", unless they go on to another answer.
func withoutRemarks(text string) string {
	for colon := strings.LastIndexByte(text, ':'); colon >= 0; colon = strings.LastIndexByte(text[:colon], ':') {
		if !endsInRemarkLabel(text[:colon]) {
			continue
		}
		if secondThought().MatchString(text[colon:]) || anotherAnswer().MatchString(text[colon:]) {
			break
		}
		return text[:colon]
	}
	return text
}

const bracketed = `\[\[?(?:\^|\pL+ ?)?\d+(?:[,–-] ?(?:pp?\. ?)?\d+)*\]\]?`

var (
	// Each of these is sought only in a text that has its sign, since few do.
	// One that may hold another comes before it.
	references = []struct {
		sign  string
		match func() *regexp.Regexp
	}{
		{"\n[", pattern.Lazy(`\n\[\^?\d+\]:? +\S.*`)}, // a line of a list of sources
		{"(", pattern.Lazy(`\((?i:see|cf\.|sources?:) [^()]*\)`)},
		{"【", pattern.Lazy(`【[^【】]*†[^【】]*】|\pL【\d+】`)},
		{"://", pattern.Lazy(`https?://[^\s<>]+`)},
	}
	// A mark such as [2] cites a source if it follows text, and not a label.
	citation    = pattern.Lazy(bracketed + `(?:[,–-]? ?` + bracketed + `)*`)
	endsInText  = pattern.AtEnd(`[\pL\d.,;!?%)*"”。] ?[,–-]? ?`)
	endsInLabel = pattern.AtEnd(`(?i)\b(?:is|equals|answer|sqrt) ?`)
)

// plainText drops citations, and writes each numeral in one way.
func plainText(text string) string {
	for _, r := range references {
		if strings.Contains(text, r.sign) {
			text = r.match().ReplaceAllLiteralString(text, " ")
		}
	}
	if strings.Contains(text, "[") {
		kept, from := []string{}, 0
		for _, at := range citation().FindAllStringIndex(text, -1) {
			if before := text[:at[0]]; endsInText(before) && !endsInLabel(before) {
				kept, from = append(kept, strings.TrimRight(before[from:], "–-")), at[1]
			}
		}
		text = strings.Join(append(kept, text[from:]), " ")
	}
	return joinGroups(plainNumerals(text))
}

var (
	secondThought = pattern.Lazy(`(?is)answer(?: is| should be)?\W{1,6}\d|\b(?:wait|actually|correction)\b.*\d`)
	endsInBox     = pattern.AtEnd(`\}[\s$\\()]*(?:,|or|and)[\s$\\()]*`)
)

// finalBox returns the content of the last \boxed{}, unless the text goes on to
// another answer. Of a list of boxes, which is no one answer, it returns "".
func finalBox(text string) (content string, found bool) {
	const opening = `\boxed{`
	at := strings.LastIndex(text, opening)
	if at < 0 {
		return "", false
	}
	before, rest := text[:at], text[at+len(opening):]
	if strings.Contains(before, opening) && endsInBox(before) {
		return "", true
	}
	depth := 1
	for i, c := range []byte(rest) {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return rest[:i] + scaleWord().FindString(head(rest[i:])), !secondThought().MatchString(rest[i:])
		}
	}
	return "", true // cut off
}

var (
	// conclusion matches text between two numbers that makes the second the result.
	conclusion = pattern.Lazy(`^[^\pL,;]*=|\nA:|[.!?]\s+\pL+ \pL|` +
		`(?i:\b(?:answer|is|are|so|therefore|thus|hence|total|equals|makes?|gives?|leaves?)\b)`)
	// A unit may yet excuse the letters that look like a variable.
	startsWithVariable = pattern.AtStart(`[a-z]{2,3}\b|[a-z]\d| ?[a-z]\$| [nxyz]\s*$`)
	startsWithOrdinal  = pattern.AtStart(`(?:st|nd|rd|th)\b`)
	endsInInequality   = pattern.AtEnd(`(?:(?:^|[\s$]|^[a-z])[<>]=?|[≤≥≠]|\\[lgn]eq?) ?-?`)
)

// soleNumber reads a text that is one number, perhaps with a unit, or that
// concludes with one, as a worked solution does.
func soleNumber(text string) (number, bool) {
	n, ok := lastNumber(text)
	if !ok || isBound(n) || endsInInequality(n.before) || strings.TrimSpace(text) == n.text+"!" {
		return number{}, false
	}
	if startsWithVariable(n.after) && !startsWithOrdinal(n.after) &&
		(!startsWithUnit(n.after) || strings.HasPrefix(n.after[1:], "$")) {
		return number{}, false
	}
	earlier := strings.LastIndexFunc(n.before, isDigit)
	between := n.before[earlier+1:]
	// GSM8K's solutions end in ####, which is quicker to find than a conclusion.
	return n, earlier < 0 || strings.Contains(between, "####") || conclusion().MatchString(between)
}

var (
	endsInAlternative = pattern.AtEnd(
		`(?:\d\**,? or (?:maybe |perhaps |possibly )?|[Bb]etween [-*\p{Sc}]*[\d.,]+[%*]* and )[-*\p{Sc}]*`)
	// "At least 5" and "no more than 5" may well be the answer 5. "More than 5" is not.
	endsInBound          = pattern.AtEnd(`(?:` + comparison + `|[\pL\d:] (?:> ?|< ))[-*\p{Sc}]*`)
	endsInInclusiveBound = pattern.AtEnd(`(?i:\bnot?|n['’]t)(?: \pL+)? ` + comparison + `[-*\p{Sc}]*`)
)

const comparison = `(?i:\b(?:more|less|fewer|greater|larger|smaller|higher|lower) than )`

func isBound(n number) bool { return endsInBound(n.before) && !endsInInclusiveBound(n.before) }

// isHedged reports whether n is the second of "12 or 13" or "between 10 and 20".
// In "1/2 or 0.5" and "0.5 or 50%" it is the same answer again.
func isHedged(n number) bool {
	if !endsInAlternative(n.before) {
		return false
	}
	other, ok := lastNumber(n.before)
	if ok && strings.HasPrefix(n.after, "%") {
		other.value.Mul(other.value, big.NewRat(100, 1))
	}
	return !ok || other.value.Cmp(n.value) != 0
}

var (
	// These letters come straight before a number without making it a name.
	endsInPrefix = pattern.AtEnd(`\\[a-z]+|\b(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|RMB|Rs|RM|Rp|kr)`)
	endsInAside  = pattern.AtEnd(strings.Join([]string{
		`[\pL}][_^]\{?-?|[$.,]\^\{?-?`, // an index, the power of a unit or a footnote: x_1, s^{-1}
		`\d[^.=\n]*\p{Lu}{2}-`,         // 12 cases of COVID-19
		`(?i:\bnot|n['’]t|\brather than|\binstead of) [-*\p{Sc}]*`,
	}, "|"))
)

// isInName reports whether a numeral after this text is part of a name, as in CO2.
func isInName(before string) bool { return isCased(lastRune(before)) && !endsInPrefix(before) }

// isAside reports whether a numeral after this text is not offered as a number,
// so that an earlier one may be the answer.
func isAside(before string) bool { return isInName(before) || endsInAside(before) }

var (
	endsInFormula = pattern.AtEnd(strings.Join([]string{
		`\d[:']`,                            // 4:30, 5'6"
		`\d%?-\p{Sc}?`,                      // 10-20, 1999-12-05
		`[(\[] ?-?[\d.]+, ?-?`,              // (1, 3)
		`[\d)}] ?[+×÷] ?`,                   // 2 + 3
		`(?:±|\\pm) ?`,                      // ±5
		`(?:^|[\s(|${=\d])[a-z] ?[-+*/×] ?`, // 2x + 3
		`(?:\\frac|\\overline|[}\]]) ?\{`,   // \frac{x}{2}, \sqrt[3]{2}
		`\b(?:(?:log|ln|exp|sin|cos|tan) ?[({]?|[fg]\()`, // \log 2, f(3)
		`\d (?:thousand|[mb]illion),? (?:and )?`,         // 2 million 500 thousand
	}, "|"))
	startsWithFormula = pattern.AtStart(strings.Join([]string{
		`![}$\\]`, // 5! in a formula
		` (?:factorial|squared|cubed)\W*$`,
		`\^\{?[a-z]\b`,                    // 2^n
		` ?(?:\+ ?[a-z]|[-×] ?[knxyz])\b`, // 3 + x
		`[abcefijknp-rtu-zMB]\b`,          // 2n; the other letters are units
	}, "|"))

	// These common units are written straight after a number.
	startsWithUnit = pattern.AtStart(`(?i:[kcm]?m|[km]?g|ml|l|lbs?|oz|ft|mph|ms|min|h|hrs?|[kmgt]b|px|[ap]m)\b`)

	scaleWord = pattern.Lazy(`^(?:[*$}]*\s?(?:\\text\{ ?)?` +
		`((?i:hundred|thousand|[mb]illion|trillion|lakh|crore|[mb]n)\b|万|亿)|([kK])\b)`)
	startsWithMoneyScale = pattern.AtStart(`[mMB](?:[^\w$]|$)`) // $5M, but not the formula $5m$
	scalePowers          = map[string]string{
		"hundred": "2", "thousand": "3", "k": "3", "万": "4", "lakh": "5", "million": "6",
		"crore": "7", "亿": "8", "billion": "9", "bn": "9", "mn": "6", "trillion": "12",
	}
)

// inContext applies a numeral's sign and scale. It reports false if the numeral
// is only a part of something, such as a time or a formula, with another value.
func inContext(n number) (number, bool) {
	if endsInMinus(n.before) {
		n.value, n.text = n.value.Neg(n.value), "-"+n.text
	}
	if isCurrency(lastRune(n.before)) && startsWithMoneyScale(n.after) {
		n.after = n.after[:1] + "n" + n.after[1:]
	}
	for range 2 { // as in "2 hundred thousand"
		m := scaleWord().FindStringSubmatch(head(n.after))
		if m == nil {
			break
		}
		n.value = timesPower(n.value, big.NewRat(10, 1), scalePowers[strings.ToLower(m[1]+m[2])])
		n.text, n.after = n.text+m[0], n.after[len(m[0]):]
	}
	return n, !endsInFormula(n.before) && !startsWithFormula(n.after)
}
