package llm

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Ollama answers a prompt that is longer than its context from what fits: it
// drops the oldest messages, and then the start of what is left. It also drops
// the start if the context fills up while it answers. The only sign is the count
// of tokens, which proves nothing without the model's tokenizer. So a count that
// looks wrong is put to a test: a longer prompt has to give a larger one.

// leastContext is the smallest context that a server has by default, in tokens.
// Every default is a power of two.
const leastContext = 2048

// padding returns a text of more than n tokens.
func padding(n int) string { return strings.Repeat(" the", n+4) }

// checkPromptWasRead returns an error if the server answered from only a part of
// r. lastPrompt is the count for the request that r continues, or 0.
func (c *client) checkPromptWasRead(ctx context.Context, r compose.Request, got dialect.Reply, lastPrompt int) error {
	if !got.Usage.Known || len(r.Messages) == 0 {
		return nil
	}
	tokens, size := got.Usage.In, promptSize(r)
	if looksCut(r, got, size, lastPrompt) {
		longer, known := c.countLonger(ctx, r, 0)
		if known && longer <= tokens || !known && isDefaultContext(tokens) { // a replay may lack the test
			return cutError("prompt", tokens, size)
		}
	}
	// The reply took the total past a size that the context may have.
	limit := 1 << bits.Len(uint(tokens+got.Usage.Out-1)) / 2
	if got.FromOllama && limit > tokens && limit >= leastContext && limit-tokens <= maxPadding {
		if longer, known := c.countLonger(ctx, r, limit-tokens); known && longer <= limit {
			return fmt.Errorf("the server cut the prompt while it answered, since %d tokens and a reply of %d "+
				"do not fit its context: %s", tokens, got.Usage.Out, raiseContext)
		}
	}
	return nil
}

// maxPadding, in tokens, keeps a false count from causing a huge request.
const maxPadding = 1 << 17

func isDefaultContext(tokens int) bool {
	return tokens >= leastContext && bits.OnesCount(uint(tokens)) == 1
}

func looksCut(r compose.Request, got dialect.Reply, size, lastPrompt int) bool {
	const mostBytesPerToken = 6 // in all but odd texts
	tokens := got.Usage.In
	switch {
	case tokens > 2*size: // a token is at least a byte, and a template adds few
		return false
	case !got.FromOllama: // or it is, behind a gateway or in another API
		return tokens >= leastContext && tokens%1024 == 0
	case tokens%256 == 0, tokens%500 == 0, tokens > 256 && tokens <= lastPrompt:
		return true
	case size > leastContext && size > mostBytesPerToken*tokens:
		return true
	}
	// Without its oldest messages, a conversation ends up a little short of the context.
	next := 1 << bits.Len(uint(tokens))
	return (len(r.Messages) > 1 || lastPrompt > 0) && next >= leastContext && tokens > next*3/4
}

const raiseContext = "shorten it or raise the context (for Ollama, with OLLAMA_CONTEXT_LENGTH)"

func cutError(what string, tokens, size int) error {
	return fmt.Errorf("the server cut the %s to fit its context, and read only %d tokens of its %d bytes: %s",
		what, tokens, size, raiseContext)
}

func promptSize(r compose.Request) int {
	size := len(r.System)
	for _, t := range r.Tools {
		size += len(t.Description) + len(t.Schema)
	}
	for _, m := range r.Messages {
		size += len(m.Text)
		for _, round := range m.Rounds {
			for _, item := range round.Turn {
				size += len(item)
			}
			for _, result := range round.Results {
				size += len(result.Text)
			}
		}
	}
	return size
}

// countLonger returns the server's count for r with more than extra tokens added
// to its first message.
func (c *client) countLonger(ctx context.Context, r compose.Request, extra int) (tokens int, known bool) {
	r.Messages, r.Params = slices.Clone(r.Messages), maps.Clone(r.Params)
	r.Messages[0].Text += padding(extra)
	if r.Params["max_completion_tokens"] == nil {
		r.Params["max_tokens"] = 16 // the least that the Responses API takes
	}

	apart(ctx, func(ctx context.Context) {
		if got, err := c.ask(ctx, r); err == nil {
			tokens, known = got.Usage.In, got.Usage.Known
		}
	})
	return tokens, known
}

// apart makes a model call that counts in the budgets and in no metric. A scope
// of its own keeps a missing recording from counting against the case.
func apart(ctx context.Context, modelCall func(context.Context)) {
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	call, start := scope.From(ctx), time.Now()
	recorder := trace.Record(scope.New(bare, call.Place()))
	modelCall(recorder)
	call.ExcludeFromMetrics(scope.Excluded{
		TookMS: float64(time.Since(start)) / float64(time.Millisecond),
		Usage:  steps.Usage(recorder.Trace().Usage),
	})
}

// Ollama also embeds only as much of a text as fits, and its embeddings bear no
// signature. A reply has one count for all its texts, so a server that may be
// Ollama is sent each long text alone.

// mayCut reports whether the server might embed only a part of text.
func (c *client) mayCut(text string) bool {
	const leastTokens = 256 // that an embedding model takes, so no shorter text is cut
	return len(text) > leastTokens && (c.local || strings.HasSuffix(c.host, ":11434"))
}

// checkTextWasRead returns an error if the server embedded only a part of text.
func (c *client) checkTextWasRead(ctx context.Context, text string, tokens int) error {
	const reserved = 2 // places in the context, for the marks of start and end
	if tokens == 0 || (tokens+reserved)%128 > reserved {
		return nil
	}
	longer := 0
	apart(ctx, func(ctx context.Context) { _, longer, _ = c.embedBatch(ctx, []string{text + padding(0)}) })
	if longer > tokens {
		return nil
	}
	return cutError("text", tokens, len(text))
}
