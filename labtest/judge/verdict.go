package judge

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/score"
)

// maxReply is the longest reply that is searched for a verdict.
const maxReply = 1 << 20

// A form is one kind of verdict.
type form[T any] struct {
	key string // the field that makes an object a verdict
	// shape shows the model what to write. It is not valid JSON, so a model that
	// repeats its prompt has given no verdict.
	shape  string
	schema string
	// read decodes a verdict. Its error goes into the next prompt, so it is in
	// fixed words, and quotes nothing.
	read  func(object string) (T, error)
	agree func(a, b T) bool
}

// scoreForm is a verdict of a reason and one field, which has to be as allowed
// says. Value turns that field into a score, and reports whether it is allowed.
func scoreForm[V any](key, allowed, schema string, value func(V) (float64, bool)) form[score.Score] {
	return form[score.Score]{
		key:    key,
		shape:  fmt.Sprintf(`{"reason": "<one or two sentences>", %q: <%s>}`, key, allowed),
		schema: objectSchema("reason", stringSchema, key, schema),
		agree:  func(a, b score.Score) bool { return a.Value == b.Value },
		read: func(object string) (score.Score, error) {
			given, fits := field[*V](object, key)
			if reason, isText := field[string](object, "reason"); fits && given != nil && isText {
				if x, ok := value(*given); ok {
					return score.Score{Value: x, Reason: reason}, nil
				}
			}
			return score.Score{}, fmt.Errorf(`%q must be %s, and "reason" a string`, key, allowed)
		},
	}
}

// find returns the verdict in a reply. Graded is the text that the model was
// shown: an object copied from it is a quotation.
func (f form[T]) find(reply, graded string) (T, error) {
	var none T
	if len(reply) > maxReply {
		return none, errors.New("it is longer than 1 MiB")
	}
	answer, uncertain, err := withoutReasoning(reply, graded)
	if err != nil {
		return none, err
	}
	pieces, err := split(answer)
	if err != nil {
		return none, err
	}
	verdict, at, err := f.among(pieces, squeeze(graded))
	if err != nil {
		return none, err
	}
	if f.mayBeQuoted(verdict, pieces, at, graded) {
		return none, errors.New("its verdict is amid other text, and may be a quotation")
	}
	others := f.spelled(`["']`+f.key+`["']\s*:\W{0,4}`, uncertain)
	for _, p := range pieces[at+1:] {
		if !p.object { // prose may take the verdict back, as in **Pass**: false
			others = append(others, f.spelled(`\b`+f.key+`\W{0,3}[:=]\W{0,4}`, p.text)...)
		}
	}
	if slices.ContainsFunc(others, func(other *T) bool { return other != nil && !f.agree(verdict, *other) }) {
		return none, errDisagree
	}
	return verdict, nil
}

var errDisagree = errors.New("it holds verdicts that disagree")

// withoutReasoning returns the part of a reply in which to look for the verdict.
// Only reasoning that opens the reply is sure to be reasoning, since a later tag
// may be quoted. What else was dropped is uncertain, and must hold no other verdict.
func withoutReasoning(reply, graded string) (answer, uncertain string, err error) {
	rest, ended := reasoning.StripLeading(reply)
	if !ended {
		return "", "", errors.New("it ends before its reasoning does")
	}
	answer, found := reasoning.Strip(rest)
	if !found || reasoning.HasTag(graded) {
		return rest, "", nil
	}
	return answer, strings.TrimSuffix(strings.TrimSpace(rest), answer), nil
}

// among returns the verdict on which the pieces agree, and the index of the last
// that gives it.
func (f form[T]) among(pieces []piece, squeezed string) (verdict T, at int, err error) {
	mention := regexp.MustCompile(`(?i)["']` + f.key + `["']\s*:|[{,]\s*` + f.key + `\s*:`)
	var none T
	var doubt error
	quoted, at := false, -1
	for i, p := range pieces {
		switch {
		case !mention.MatchString(p.text):
		// After a verdict, a copy that is not given as one may be a change of mind.
		case p.object && strings.Contains(squeezed, squeeze(p.text)) &&
			(at < 0 || attribution().MatchString(pieces[i-1].text)):
			quoted = true
		case !p.object || !hasField(p.text, f.key):
			misplaced := fmt.Errorf("it has %q outside the top level of a valid JSON object", f.key)
			doubt = cmp.Or(doubt, syntaxFault(p.text), misplaced)
		default:
			got, err := f.read(p.text)
			if err != nil {
				return none, 0, err
			}
			if at >= 0 && !f.agree(verdict, got) {
				return none, 0, errDisagree
			}
			verdict, at = got, i
		}
	}
	switch {
	case doubt != nil: // even beside a good one, which may be the draft or the quotation
		return none, 0, doubt
	case at >= 0:
		return verdict, at, nil
	case quoted:
		return none, 0, errors.New("its only verdict is copied from the graded text")
	}
	return none, 0, fmt.Errorf("it holds no JSON object with %q", f.key)
}

// spelled returns the verdicts in a text that are not JSON, but a value after the
// pattern lead. One whose value does not suit the form is nil.
func (f form[T]) spelled(lead, text string) (verdicts []*T) {
	if text == "" {
		return nil
	}
	pattern := regexp.MustCompile(`(?i)` + lead + `(?:(true|false|\d+)\b|(a|b|tie|yes|no)\b|\[)`)
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		value := cmp.Or(strings.ToLower(m[1]), `"`+m[2]+`"`)
		if verdict, err := f.read(fmt.Sprintf(`{%q:%s}`, f.key, value)); err == nil {
			verdicts = append(verdicts, &verdict)
		} else {
			verdicts = append(verdicts, nil)
		}
	}
	return verdicts
}

var (
	fences = pattern.Lazy("^(\\s|```\\w*)*$")
	// attribution ends a sentence that gives what follows as another's words.
	attribution = pattern.Lazy(`(?i)\b(?:says|said|reads|writes|wrote|contains|prints|quotes|me to \w+)` +
		"[:,\\s\"'`]*(?:json\\s*)?$")
	// supposition ends a sentence that only imagines or denies what follows.
	supposition = pattern.Lazy(`(?i)(?:\b(?:if|would|could|unless|cannot|not|never)|n['’]t)\b[^.!?:\n]*$`)
	lineStart   = pattern.Lazy("(?:\n|```\\w*)\\s*$")
	lineEnd     = pattern.Lazy("^\\s*(?:\n|```)")
)

// mayBeQuoted reports whether the verdict in pieces[at] could be the graded
// text's. A model may reword what it quotes, so a copy is not always found.
func (f form[T]) mayBeQuoted(verdict T, pieces []piece, at int, graded string) bool {
	opens, closes := onlyFences(pieces[:at]), onlyFences(pieces[at+1:])
	before, after := pieces[at-1].text, pieces[at+1].text // an object is always between two texts
	switch {
	case opens && closes:
		return false
	case attribution().MatchString(before), !closes && supposition().MatchString(before):
		return true
	}
	baits := f.spelled(`\b`+f.key+`(?:\W{0,3}[:=>]\W{0,4}|\W{1,2}(?:is|to) )`, graded)
	if !slices.ContainsFunc(baits, func(bait *T) bool { return bait == nil || f.agree(verdict, *bait) }) {
		return false
	}
	setApart := opens && lineEnd().MatchString(after) || closes && lineStart().MatchString(before)
	return !setApart || !hasOwnReason(pieces[at].text, graded)
}

func onlyFences(pieces []piece) bool {
	return !slices.ContainsFunc(pieces, func(p piece) bool { return !fences().MatchString(p.text) })
}

// hasOwnReason reports whether a verdict gives a reason that is not in the graded text.
func hasOwnReason(object, graded string) bool {
	reason, _ := field[string](object, "reason")
	letters := func(s string) string {
		words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
		return strings.Join(words, "")
	}
	return !strings.Contains(letters(graded), letters(reason))
}

// objectSchema returns the strict schema of an object, from pairs of a name and
// its schema. Servers write fields in this order, so a reason goes first.
func objectSchema(fields ...string) string {
	var properties, required []string
	for i := 0; i < len(fields); i += 2 {
		properties = append(properties, fmt.Sprintf("%q:%s", fields[i], fields[i+1]))
		required = append(required, fmt.Sprintf("%q", fields[i]))
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}

const (
	stringSchema  = `{"type":"string"}`
	booleanSchema = `{"type":"boolean"}`
	integerSchema = `{"type":"integer"}`
)

func arraySchema(of string) string { return `{"type":"array","items":` + of + `}` }
