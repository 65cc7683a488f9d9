package reasoning_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
)

const (
	analysis = "<|channel|>analysis<|message|>"
	final    = "<|channel|>final<|message|>"
)

var withReasoning = map[string]struct{ text, answer string }{
	"think":                 {"\n<think>b?</think>\n\na", "a"},
	"thinking":              {"<thinking>b?</thinking>a", "a"},
	"thought":               {"<thought>b?</thought>a", "a"},
	"brackets":              {"[THINK]b?[/THINK]a", "a"},
	"upper case":            {"<THINK>b?</THINK>a", "a"},
	"channels":              {analysis + "b?" + final + "a", "a"},
	"channels in full":      {analysis + "b?<|end|><|start|>assistant" + final + "a<|return|>", "a"},
	"only a final channel":  {"<|start|>assistant" + final + "a", "a"},
	"no final channel":      {analysis + "b?<|end|>", ""},
	"never closed":          {"<think>b", ""},
	"closed by another tag": {"<think>b</thought>c", ""},
	"two blocks":            {"<think>b</think>\n<think>c</think>a", "a"},
	"after a greeting":      {"Sure. <think>b</think>a", "Sure. a"},
	"after the answer":      {"a\n<think>or b</think>", "a"},
	"never opened":          {"b?\n</think>\n\na", "a"},
	"runs on":               {"Maybe b.</think>a", "a"},
	"set off by spaces":     {"maybe b </think> It is a", "It is a"},
	"a draft, never opened": {"```json\n{\"a\":1}\n```</think>{\"a\":2}", `{"a":2}`},
	"closed twice":          {"<think>b</think>or c?</think>a", "a"},
	"a broken string":       {`<think>so {"pass</think>{"pass":true}`, `{"pass":true}`},
	"a tag in the answer":   {`<think>b</think>{"a":"</think>"}`, `{"a":"</think>"}`},
}

var withoutReasoning = map[string]string{
	"plain":              " a <b> [c]\n",
	"a closing tag":      "End it with </think> or `</think>`.",
	"both tags":          "Use <think> and\n</think>\nso.",
	"an empty pair":      "Wrap it in <think></think> tags.",
	"in quotes":          `The tag "</think>" ends it.`,
	"in a JSON string":   `{"reason":"b</think>", "c": ["<think>d"]}`,
	"in a block of code": "```xml\n<thought>b</thought>\n```",
}

func TestStripLeavesTheAnswer(t *testing.T) {
	for name, c := range withReasoning {
		answer, found := reasoning.Strip(c.text)
		assert.True(t, found, name)
		assert.Equal(t, c.answer, answer, name)
	}
}

func TestStripLeavesOtherTextAlone(t *testing.T) {
	for name, text := range withoutReasoning {
		answer, found := reasoning.Strip(text)
		assert.False(t, found, name)
		assert.Equal(t, text, answer, name)
	}
}

func TestStripLeadingTrustsNoLaterTag(t *testing.T) {
	rest, ended := reasoning.StripLeading("<think>a</think> [THINK]b[/THINK]c.</think>d")
	assert.True(t, ended)
	assert.Equal(t, "c.</think>d", rest)
	_, ended = reasoning.StripLeading("<think>a")
	assert.False(t, ended)
}

func TestKeep(t *testing.T) {
	assert.False(t, reasoning.Kept(t.Context()))
	assert.True(t, reasoning.Kept(reasoning.Keep(t.Context())))
}

func FuzzStrip(f *testing.F) {
	for _, c := range withReasoning {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		answer, found := reasoning.Strip(text)
		assert.True(t, found && len(answer) < len(text) || !found && answer == text)
		if !reasoning.HasTag(text) {
			answer, _ = reasoning.Strip("<think>" + text + "</think>a")
			assert.Equal(t, "a", answer)
		}
	})
}

func BenchmarkStrip(b *testing.B) {
	for _, piece := range []string{"plain text ", "[1] <b> ", "a.</think>", `,"a`, "`a", "<think>a</think>"} {
		text := strings.Repeat(piece, 100<<10/len(piece))
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				reasoning.Strip(text)
			}
		})
	}
}
