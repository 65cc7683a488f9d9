package score

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// number is a value, how it was written, and the text on each side of it.
type number struct {
	value               *big.Rat
	before, text, after string
}

// longestNumeral bounds the arithmetic, which is quadratic in the digits.
const longestNumeral = 4096

const (
	// Commas group digits only in threes, or in the Indian way, so 1,2,3 is a list.
	wholePart  = `(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+\d*|\d+)`
	plainPart  = `(?:` + wholePart + `(?:\.\d+)?|\.\d+)`
	powerPart  = `\^(?:\{ ?([-+]?\d+) ?\}|\(([-+]?\d+)\)|([-+]?\d+))`
	signedPart = `\{ ?(-?` + plainPart + `) ?\}`
)

var (
	numeral = pattern.Lazy(`(?:(\d+) ?)?\\frac ?` + signedPart + ` ?` + signedPart + // 1 2 3
		`|\d+(?:/\d+){2,}` + // a date, not a fraction
		`|(?:(\d+) )?(` + plainPart + `)/(` + plainPart + `)` + // 4 5 6
		`|(` + plainPart + `)(?:[eE]([-+]?\d+)|( ?[×x*·] ?10)?` + powerPart + `)?`) // 7 8 9 10 11 12
	plainNumeral = pattern.Lazy(`^(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?$`)

	markup = strings.NewReplacer(
		`{,}`, ",", `,\!`, ",", `,\,`, ",", `-\,`, "-", `\ `, " ", `{.}`, ".", `{-}`, "-",
		`\times`, "×", `\cdot`, "×", `\dfrac`, `\frac`, `\tfrac`, `\frac`, `\$`, "$", `\,`, "\u2009", `\!`, "",
		`\boxed {`, `\boxed{`, `\fbox{`, `\boxed{`, "<sub>", "_{", "</sub>", "}", "<sup>", "^{", "</sup>", "}")
	shortFraction = pattern.Lazy(`\\frac ?(\d) ?(\d)`)
	// A run is digits with single marks between them. It is one number only if all
	// of it is grouped in threes, unlike "10:30 500" or "1 100/200".
	digitRun    = pattern.Lazy(`[A-Za-z]?\d+(?:(?:[ .:/_'’\x{a0}\x{2009}\x{202f}]|,| / )\d+)+`)
	spacedGroup = pattern.Lazy(`^\d{1,3}(?:[^\d.,:/]\d{3})+(?:[.,]\d+)?$`)
	superscript = pattern.Lazy(`⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+`)
	vulgar      = strings.NewReplacer("½", `\frac{1}{2}`, "¼", `\frac{1}{4}`, "¾", `\frac{3}{4}`,
		"⅓", `\frac{1}{3}`, "⅔", `\frac{2}{3}`, "⅛", `\frac{1}{8}`)
)

// lastNumber reads a text from [plainText]. It works backwards a phrase at a time,
// so that a long answer costs little more than its ending.
func lastNumber(text string) (number, bool) {
	for end := len(text); ; {
		last := strings.LastIndexFunc(text[:end], isDigit)
		if last < 0 || endsInIrrational(text[:last]) || startsWithIrrational(text[last+1:]) {
			return number{}, false
		}
		// Most answers end in a numeral such as 1,250.50, which needs no search.
		before := strings.TrimRight(text[:last], "0123456789.,")
		if digits := text[len(before) : last+1]; startsNumeral(before) && isPlain(digits) && !isAside(before) {
			return inContext(number{rational(digits), before, digits, text[last+1:]})
		}
		start := phraseStart(text, last)
		phrase := text[start:min(last+3, end)]
		for _, m := range slices.Backward(numeral().FindAllStringSubmatchIndex(phrase, -1)) {
			if before := text[:start+m[0]]; phrase[m[0]] == '.' || !isAside(before) {
				return readNumeral(number{before: before, after: text[start+m[1]:]}, phrase, m)
			}
		}
		end = start
	}
}

// startsNumeral reports whether digits after this text cannot be the end of a longer [numeral].
func startsNumeral(before string) bool {
	return !strings.ContainsRune("/^{(+-eE", lastRune(before)) && !strings.HasSuffix(before, "{ ")
}

// isPlain reports whether a text is only digits, perhaps grouped in threes and with a decimal point.
func isPlain(text string) bool {
	isInteger := text != "" && strings.Trim(text, "0123456789") == ""
	return len(text) <= longestNumeral && (isInteger || plainNumeral().MatchString(text))
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// isCased is true of the letters that words are joined from. Scripts without
// case put a number, and its sign, straight after a word.
func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

// phraseStart finds a place before i that no numeral can span.
func phraseStart(text string, i int) int {
	for ; i > 0; i-- {
		c := text[i-1]
		if c == '\n' || c == '=' || c == ':' || c == '>' {
			break
		}
		if text[i] == ' ' && c >= 'a' && c <= 'z' && c != 'x' && c != 'c' { // 2 x 10^3, \frac {1}{2}
			break
		}
	}
	return i
}

// plainNumerals rewrites the typographic and LaTeX ways to write a number.
func plainNumerals(text string) string {
	if strings.ContainsAny(text, `\{`) || strings.Contains(text, "<su") {
		text = shortFraction().ReplaceAllString(markup.Replace(text), `\frac{$1}{$2}`)
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.No, r) }) {
		lowered := func(power string) string { return "^{" + norm.NFKC.String(power) + "}" }
		text = superscript().ReplaceAllStringFunc(vulgar.Replace(text), lowered)
	}
	return strings.Map(plainRune, text)
}

// joinGroups rewrites 1 500 as 1,500 and 1 / 4 as 1/4.
func joinGroups(text string) string {
	if !hasLooseGroup(text) {
		return text
	}
	return digitRun().ReplaceAllStringFunc(text, func(run string) string {
		if !spacedGroup().MatchString(run) {
			return strings.ReplaceAll(run, " / ", "/")
		}
		return strings.Map(func(r rune) rune {
			if isDigit(r) || r == '.' {
				return r
			}
			return ','
		}, run)
	})
}

// hasLooseGroup spares most texts the search for runs.
func hasLooseGroup(text string) bool {
	for i := 1; i < len(text); i++ {
		if !isDigit(rune(text[i-1])) || isDigit(rune(text[i])) {
			continue
		}
		mark, size := utf8.DecodeRuneInString(text[i:])
		rest := strings.TrimPrefix(text[i+size:], "/ ")
		if rest != "" && isDigit(rune(rest[0])) && (mark >= utf8.RuneSelf || strings.ContainsRune(" _'", mark)) {
			return true
		}
	}
	return false
}

const irrational, inTerm = `(?:sqrt|[√∛π]|\\pi\b)`, `[^ \n=≈，。]*`

// A digit in one term with a root or with π has another value than its numeral's.
var (
	endsInIrrational     = pattern.AtEnd(irrational + inTerm)
	startsWithIrrational = pattern.AtStart(inTerm + `(?: (?:\\` + inTerm + `)?)?` + irrational)
)

func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case strings.ContainsRune("−–‐‑‒﹣－", r):
		return '-'
	case r == '．' || r == '٫':
		return '.'
	case r == '٬':
		return ','
	case r == '⁄':
		return '/'
	case unicode.IsDigit(r):
		// Unicode keeps each set of decimal digits in order, from zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}

// endsInMinus finds a sign, rather than a hyphen, a dash, a bullet or a subtraction.
var endsInMinus = pattern.AtEnd(`(?:` + strings.Join([]string{
	`(?:^|[^\d\p{Ll}\p{Lu})%-])-`,
	`(?:[={]|\\\() *- `, // x = - 3
	`[Nn]egative |(?:^|\bis |: )[Mm]inus `,
}, "|") + `)[\p{Sc}*{]*`)

// After this, a numeral could as well be the decimals of 3,14 as the end of a
// list. Three or more items are a list.
var endsInDecimalComma = pattern.AtEnd(`(?:^|[^,\d])\d+,`)

// readNumeral completes n from the groups m of a match of [numeral] in phrase.
func readNumeral(n number, phrase string, m []int) (number, bool) {
	group := func(i int) string {
		if m[2*i] < 0 {
			return ""
		}
		return phrase[m[2*i]:m[2*i+1]]
	}
	n.text = group(0)
	previous := lastRune(n.before)
	afterPoint := n.text[0] == '.'
	if len(n.text) > longestNumeral || endsInDecimalComma(n.before) || afterPoint && isDigit(previous) { // 1.234.567
		return number{}, false
	}
	// from reads the numeral again, with its first bytes taken as the text before it.
	from := func(skip int) (number, bool) {
		rest, ok := lastNumber(n.text[skip:] + head(n.after))
		rest.before = n.before + n.text[:skip] + rest.before
		return rest, ok
	}
	switch {
	case afterPoint && (isCased(previous) || previous == '.' || previous == ')'):
		return from(1) // the point ends a sentence or an ellipsis
	case group(2) != "":
		n.value = fraction(group(1), group(2), group(3))
	case group(5) != "":
		n.value = fraction(group(4), group(5), group(6))
	case group(7) == "":
		return from(strings.LastIndexByte(n.text, '/') + 1)
	default:
		n.value = rational(group(7))
		if exponent := group(10) + group(11) + group(12); group(8) != "" || group(9) != "" {
			n.value = timesPower(n.value, big.NewRat(10, 1), group(8)+exponent)
		} else if exponent != "" {
			n.value = timesPower(big.NewRat(1, 1), n.value, exponent)
		}
	}
	if n.value == nil {
		return number{}, false
	}
	return inContext(n)
}

func rational(plain string) *big.Rat {
	r, _ := new(big.Rat).SetString(strings.ReplaceAll(plain, ",", ""))
	return r
}

// fraction returns nil for a division by zero. The whole part, if any, counts
// only before a proper fraction.
func fraction(whole, over, under string) *big.Rat {
	value, divisor := rational(over), rational(under)
	if divisor.Sign() == 0 {
		return nil
	}
	value.Quo(value, divisor)
	if whole != "" && value.Sign() > 0 && value.Cmp(big.NewRat(1, 1)) < 0 {
		value.Add(value, rational(whole))
	}
	return value
}

// timesPower returns nil for a result that is undefined or too long.
func timesPower(factor, base *big.Rat, exponent string) *big.Rat {
	n, err := strconv.ParseInt(exponent, 10, 16)
	over, under := base.Num(), base.Denom()
	if n < 0 {
		over, under, n = under, over, -n
	}
	if err != nil || under.Sign() == 0 || int(n)*max(over.BitLen(), under.BitLen()) > 4*longestNumeral {
		return nil
	}
	e := big.NewInt(n)
	power := new(big.Rat).SetFrac(new(big.Int).Exp(over, e, nil), new(big.Int).Exp(under, e, nil))
	return power.Mul(power, factor)
}
