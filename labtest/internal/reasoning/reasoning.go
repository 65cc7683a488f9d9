// Package reasoning separates a model's answer from the thinking that it did
// aloud. Open models that are served without a reasoning parser leave both in
// one text, and an answer that was only considered must not be graded.
package reasoning

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/pattern"
)

// A kind of reasoning has a tag that opens it and one that closes it.
type kind struct {
	tags  string                // matches either
	open  func() *regexp.Regexp // matches only at the start of a text
	close func() *regexp.Regexp
}

func between(opener, closer string) kind {
	return kind{opener + "|" + closer, pattern.Lazy(`(?i)^\s*` + opener), pattern.Lazy(`(?i)` + closer)}
}

var kinds = []kind{
	between(`<think>`, `</think>`),
	between(`<thinking>`, `</thinking>`),
	between(`<thought>`, `</thought>`),
	between(`<seed:think>`, `</seed:think>`),
	between(`◁think▷`, `◁/think▷`), // Kimi
	between(`<\|begin_of_thought\|>`, `<\|end_of_thought\|>`),
	between(`\[think\]`, `\[/think\]`),
	// gpt-oss writes to channels, of which only the final one is the answer.
	between(`(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)`,
		`<\|channel\|>final(?: ?<\|constrain\|>\w+)? ?<\|message\|>`),
}

func anyTag() string {
	var tags []string
	for _, k := range kinds {
		tags = append(tags, k.tags)
	}
	return `(?i:` + strings.Join(tags, "|") + `)`
}

// quoted matches the places in which a tag is only text: a JSON string, and code.
const quoted = `[{\[:,]\s*"(?:[^"\\\n]|\\.)*"|` + "```(?s:.*?)```|`[^`\n]*`"

var (
	startsWithTag = pattern.AtStart(anyTag())
	// landmark has a first group if it is a tag.
	landmark  = pattern.Lazy(`(` + anyTag() + `)|` + quoted)
	endOfTurn = pattern.Lazy(`<\|(?:return|end)\|>\s*$`)
)

// Strip returns the answer in a text, and whether there was reasoning beside it.
// A text with no reasoning comes back unchanged.
//
// Reasoning runs from an opening tag to its closing one, or to the end if it was
// cut off. Some chat templates put the opening tag in the prompt, so all that
// comes before a lone closing tag is reasoning too. A tag in a JSON string or in
// code, or one that a sentence only mentions, is ordinary text.
func Strip(text string) (answer string, found bool) {
	if !HasTag(text) {
		return text, false
	}
	var kept strings.Builder
	rest, from := text, 0 // rest[:from] has been searched, and is answer so far
	openerMentioned := false
	for {
		at := landmark().FindStringSubmatchIndex(rest[from:])
		if at == nil {
			break
		}
		start, end := from+at[0], from+at[1]
		from = end
		if at[2] < 0 {
			continue
		}
		switch _, opens, _ := skipBlock(rest[start:end]); {
		case isMention(rest[:start], rest[end:]):
			openerMentioned = opens
		case opens:
			kept.WriteString(rest[:start])
			rest, _, _ = skipBlock(rest[start:])
			from, found = 0, true
		case openerMentioned:
			openerMentioned = false
		default:
			kept.Reset()
			rest, from, found = rest[end:], 0, true
		}
	}
	if !found {
		return text, false
	}
	return strings.TrimSpace(kept.String() + endOfTurn().ReplaceAllString(rest, "")), true
}

// StripLeading removes only the reasoning with which a text opens, which nothing
// that the text quotes can forge. It reports false if that reasoning never ends.
func StripLeading(text string) (rest string, ended bool) {
	for {
		rest, opens, ended := skipBlock(text)
		if !opens || !ended {
			return rest, !opens
		}
		text = rest
	}
}

// HasTag reports whether a text holds a tag of reasoning, even as a mention.
func HasTag(text string) bool {
	for _, first := range []string{"<", "[", "◁"} {
		for _, rest, ok := strings.Cut(text, first); ok; _, rest, ok = strings.Cut(rest, first) {
			// Sums and citations are full of these characters, and go on with no name.
			named := rest != "" && (rest[0] >= 'A' || rest[0] == '/')
			if named && startsWithTag(text[len(text)-len(rest)-len(first):]) {
				return true
			}
		}
	}
	return false
}

// skipBlock returns what follows the reasoning with which a text starts, if it does.
func skipBlock(text string) (rest string, opens, ended bool) {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.open().MatchString(text) })
	if i < 0 {
		return text, false, false
	}
	if end := kinds[i].close().FindStringIndex(text); end != nil {
		return text[end[1]:], true, true
	}
	return "", true, false
}

var (
	wordBefore = pattern.AtEnd(`\pL `)
	wordAfter  = pattern.AtStart(` \p{Ll}|[.,;:)…]|</|$`)
)

// isMention reports whether a tag is the subject of a sentence: in quotes, or between words.
func isMention(before, after string) bool {
	quotedBy := func(mark string) bool { return strings.HasSuffix(before, mark) && strings.HasPrefix(after, mark) }
	return quotedBy(`"`) || quotedBy(`'`) || wordBefore(before) && wordAfter(after)
}

type keepKey struct{}

// Keep asks a model client to leave the reasoning in its reply. A judge does so
// because its model may quote a closing tag from the text that it grades, and
// the real verdict would then be dropped as reasoning.
func Keep(ctx context.Context) context.Context { return context.WithValue(ctx, keepKey{}, true) }

// Kept reports whether ctx comes from [Keep].
func Kept(ctx context.Context) bool { return ctx.Value(keepKey{}) != nil }
