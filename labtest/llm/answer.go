package llm

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/golabtest/go-labtest/labtest/internal/reasoning"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// answer returns the text of a last reply, with an error if that is no whole answer.
func (c *client) answer(ctx context.Context, r dialect.Reply) (string, error) {
	whole := c.secrets.Redact(r.Text)
	answer, thought := reasoning.Strip(whole)
	text := answer
	if reasoning.Kept(ctx) {
		text = whole
	}
	switch {
	case r.Refusal != "":
		return text, fmt.Errorf("%w: %s", ErrRefused, c.quote(r.Refusal))
	case r.Ending == dialect.Refused:
		return text, fmt.Errorf("%w (%s)", ErrRefused, c.quote(r.Finish))
	case r.Ending == dialect.Truncated, c.usedEveryToken(r):
		return text, fmt.Errorf("%w, after %d bytes of answer: raise the limit with llm.MaxTokens or at the server",
			ErrTruncated, len(answer))
	case r.Ending == dialect.ToolUse:
		return text, errors.New("the model asked for a tool that this request cannot run: give tools to llm.Agent")
	case r.Ending == dialect.Unfinished:
		return text, errors.New("the server gave up on the reply without saying why, " +
			"as Ollama does when a model repeats itself")
	case r.Ending != dialect.Answered:
		return text, fmt.Errorf(`the server gave up on the reply, ending it with "%s"`, c.quote(r.Finish))
	case text == "" && (thought || r.Reasoned):
		return "", errors.New("the reply holds reasoning but no answer")
	case !r.HasText && c.api != dialect.Anthropic: // whose empty answer is an empty list
		return "", errors.New("the reply holds no text")
	}
	return text, nil
}

// usedEveryToken finds the truncated replies that the Responses API of llama.cpp
// and of Ollama calls completed.
func (c *client) usedEveryToken(r dialect.Reply) bool {
	if c.api != dialect.Responses || r.Ending != dialect.Answered {
		return false
	}
	if c.local && isDefaultContext(r.Usage.In+r.Usage.Out) {
		return true // llama.cpp stops when its context is full
	}
	for _, name := range []string{"max_output_tokens", "max_tokens"} {
		if limit, err := strconv.Atoi(fmt.Sprint(c.params[name])); err == nil {
			return r.Usage.Out >= limit
		}
	}
	return false
}
