package score

import (
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"
)

// This file decides which numeral of a text is the answer, from the words round
// it. File numeral.go works out a numeral's value.

// answerNumber returns the number that an output gives as its answer.
func answerNumber(text string) (number, bool) {
	text = plainText(text)
	if box, ok := finalBox(text); ok {
		return soleNumber(box)
	}
	n, ok := lastNumber(text)
	return n, ok && !isHedged(n)
}

// expectedNumber is stricter: reading "30" from an expected "2 hours 30 minutes"
// would let every other number of hours pass.
func expectedNumber(text string) (number, bool) {
	text = plainText(text)
	if box, ok := finalBox(text); ok {
		text = box
	}
	return soleNumber(text)
}

var (
	// A mark such as [2] cites a source if it follows text, and not a label.
	citation = regexp.MustCompile(`([\pL\d.,;!?%)*"”。] ?)` +
		`(?:[,–-]? ?\[\[?(?:\^|\pL+ ?)?\d+(?:[,–-] ?(?:pp?\. ?)?\d+)*\]\]?)+`)
	labelled  = regexp.MustCompile(`(?i)\b(?:is|equals|answer|sqrt)( ?\[)`)
	reference = regexp.MustCompile(strings.Join([]string{
		`【[^【】]*†[^【】]*】|\pL【\d+】`,
		`https?://[^\s<>]+`,
		`\((?i:see|cf\.|sources?:) [^()]*\)`,
		`(?m:\n\[\^?\d+\]:? +\S.*$)`, // a line of a list of sources
	}, "|"))
)

// plainText drops citations, and writes each numeral in one way.
func plainText(text string) string {
	if strings.ContainsAny(text, "[【/(") {
		text = reference.ReplaceAllString(text, " ")
		text = citation.ReplaceAllString(labelled.ReplaceAllString(text, "is:$1"), "$1 ")
	}
	return joinGroups(plainNumerals(text))
}

var (
	secondThought = regexp.MustCompile(`(?is)answer(?: is| should be)?\W{1,6}\d|\b(?:wait|actually|correction)\b.*\d`)
	previousBox   = regexp.MustCompile(`\}[\s$\\()]*(?:,|or|and)[\s$\\()]*$`)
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
	if strings.Contains(before, opening) && previousBox.MatchString(tail(before)) {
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
			return rest[:i] + scaleWord.FindString(head(rest[i:])), !secondThought.MatchString(rest[i:])
		}
	}
	return "", true // cut off
}

var (
	// conclusion matches text between two numbers that makes the second the result.
	conclusion = regexp.MustCompile(`^[^\pL,;]*=|####|\nA:|[.!?]\s+\pL+ \pL|` +
		`(?i:\b(?:answer|is|are|so|therefore|thus|hence|total|equals|makes?|gives?|leaves?)\b)`)
	// variable matches letters after a number, which [unit] may yet excuse.
	variable   = regexp.MustCompile(`^(?:[a-z]{2,3}\b|[a-z]\d| ?[a-z]\$| [nxyz]\s*$)`)
	ordinal    = regexp.MustCompile(`^(?:st|nd|rd|th)\b`)
	inequality = regexp.MustCompile(`(?:(?:^|[\s$]|^[a-z])[<>]=?|[≤≥≠]|\\[lgn]eq?) ?-?$`)
)

// soleNumber reads a text that is one number, perhaps with a unit, or that
// concludes with one, as a worked solution does.
func soleNumber(text string) (number, bool) {
	n, ok := lastNumber(text)
	if !ok || inequality.MatchString(tail(n.before)) || strings.TrimSpace(text) == n.text+"!" {
		return number{}, false
	}
	if after := head(n.after); variable.MatchString(after) && !ordinal.MatchString(after) &&
		(!unit.MatchString(after) || strings.HasPrefix(after[1:], "$")) {
		return number{}, false
	}
	earlier := strings.LastIndexFunc(n.before, isDigit)
	return n, earlier < 0 || conclusion.MatchString(n.before[earlier+1:])
}

var alternative = regexp.MustCompile(
	`(?:\d\**,? or (?:maybe |perhaps |possibly )?|[Bb]etween [-*\p{Sc}]*[\d.,]+[%*]* and )[-*\p{Sc}]*$`)

// isHedged reports whether n is the second of "12 or 13" or "between 10 and 20".
// In "1/2 or 0.5" and "0.5 or 50%" it is the same answer again.
func isHedged(n number) bool {
	if !alternative.MatchString(tail(n.before)) {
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
	prefix = regexp.MustCompile(`(?:\\[a-z]+|\b(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|RMB|Rs|RM|Rp|kr))$`)
	// A name such as COVID-19 gives way to a number earlier in its sentence.
	hyphenated = regexp.MustCompile(`\d[^.=\n]*\p{Lu}{2}-$`)
	denial     = regexp.MustCompile(`(?i)(?:\bnot|n['’]t|\brather than|\binstead of) [-*\p{Sc}]*$`)
)

// isInName reports whether a numeral after this text is part of a name, as in CO2.
func isInName(before string) bool {
	return strings.TrimRightFunc(before, isCased) != before && !prefix.MatchString(before)
}

// isAside reports whether a numeral after this text is not offered as a number,
// so that an earlier one may be the answer.
func isAside(before string) bool {
	before = tail(before)
	return isScript(before) || isInName(before) || hyphenated.MatchString(before) || denial.MatchString(before)
}

var (
	leftPart = regexp.MustCompile(`(?:` + strings.Join([]string{
		`\d[:']`,                            // 4:30, 5'6"
		`\d-\d+-`,                           // 1999-12-05
		`[(\[] ?-?[\d.]+, ?-?`,              // (1, 3)
		`[\d)}] ?[+×÷] ?`,                   // 2 + 3
		`(?:±|\\pm) ?`,                      // ±5
		`(?:^|[\s(|${=\d])[a-z] ?[-+*/×] ?`, // 2x + 3
		`(?:\\frac|\\overline|[}\]]) ?\{`,   // \frac{x}{2}, \sqrt[3]{2}
		`\b(?:(?:log|ln|exp|sin|cos|tan) ?[({]?|[fg]\()`, // \log 2, f(3)
		`\d (?:thousand|[mb]illion),? (?:and )?`,         // 2 million 500 thousand
	}, "|") + `)$`)
	rightPart = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`![}$\\]`, // 5! in a formula
		` (?:factorial|squared|cubed)\W*$`,
		`\^\{?[a-z]\b`,                    // 2^n
		` ?(?:\+ ?[a-z]|[-×] ?[knxyz])\b`, // 3 + x
		`[abcefijknp-rtu-zMB]\b`,          // 2n; the other letters are units
	}, "|") + `)`)

	// unit matches the common units that are written straight after a number.
	unit = regexp.MustCompile(`^(?i:[kcm]?m|[km]?g|ml|l|lbs?|oz|ft|mph|ms|min|h|hrs?|[kmgt]b|px|[ap]m)\b`)

	scaleWord = regexp.MustCompile(`^(?:[*$}]*\s?(?:\\text\{ ?)?` +
		`((?i:hundred|thousand|[mb]illion|trillion|lakh|crore|[mb]n)\b|万|亿)|([kK])\b)`)
	moneyScale  = regexp.MustCompile(`^([mMB])(?:[^\w$]|$)`) // $5M, but not the formula $5m$
	scalePowers = map[string]string{
		"hundred": "2", "thousand": "3", "k": "3", "万": "4", "lakh": "5", "million": "6",
		"crore": "7", "亿": "8", "billion": "9", "bn": "9", "mn": "6", "trillion": "12",
	}
)

// inContext applies a numeral's sign and scale. It reports false if the numeral
// is only a part of something, such as a time or a formula, with another value.
func inContext(n number) (number, bool) {
	if isNegative(n.before) {
		n.value, n.text = n.value.Neg(n.value), "-"+n.text
	}
	if previous, _ := utf8.DecodeLastRuneInString(n.before); isCurrency(previous) {
		if m := moneyScale.FindStringSubmatch(head(n.after)); m != nil {
			n.after = m[1] + "n" + n.after[1:]
		}
	}
	for range 2 { // as in "2 hundred thousand"
		if m := scaleWord.FindStringSubmatch(head(n.after)); m != nil {
			n.value = timesPower(n.value, big.NewRat(10, 1), scalePowers[strings.ToLower(m[1]+m[2])])
			n.text, n.after = n.text+m[0], n.after[len(m[0]):]
		}
	}
	return n, !leftPart.MatchString(tail(n.before)) && !rightPart.MatchString(head(n.after))
}
