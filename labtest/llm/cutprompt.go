package llm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/steps"
	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Ollama answers a prompt that is longer than its context from what fits: it
// drops the oldest messages, and then the start of what is left. The only sign
// is the count of input tokens, and a count proves nothing without the model's
// tokenizer. So a count that looks wrong is put to a test: a longer prompt has
// to give a larger one.

const padding = " . . . . . . . ."

// signedByOllama reports whether a reply of chat completions is from Ollama.
func signedByOllama(data []byte) bool { return bytes.Contains(data, []byte(`"fp_ollama"`)) }

// checkPromptWasRead returns an error if the server read only a part of r.
// lastPrompt is the count for the request that r continues, or 0.
func (c *client) checkPromptWasRead(ctx context.Context, r compose.Request, got *reply, lastPrompt int) error {
	tokens, size := got.Usage.In, promptSize(r)
	if !got.Usage.Known || tokens >= size { // no token is shorter than a byte
		return nil
	}
	const leastContext, mostBytesPerToken = 2048, 6
	suspect := tokens >= leastContext && tokens%1024 == 0 ||
		got.fromOllama && (tokens%256 == 0 || tokens%500 == 0 || tokens <= lastPrompt ||
			size > leastContext && size > mostBytesPerToken*tokens)
	if !suspect {
		return nil
	}
	longer, known := c.countLonger(ctx, r)
	// A replay may lack the test. Every default context is a power of two.
	if known && longer > tokens || !known && bits.OnesCount(uint(tokens)) != 1 {
		return nil
	}
	return cutError("prompt", tokens, size)
}

func cutError(what string, tokens, size int) error {
	return fmt.Errorf("the server cut the %s to fit its context, and read only %d tokens of its %d bytes: "+
		"shorten it or raise the context (for Ollama, with OLLAMA_CONTEXT_LENGTH)", what, tokens, size)
}

func promptSize(r compose.Request) int {
	size := len(r.System)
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

// countLonger returns the server's count for r with a few more words in its
// first message.
func (c *client) countLonger(ctx context.Context, r compose.Request) (tokens int, known bool) {
	if len(r.Messages) == 0 {
		return 0, false
	}
	r.Messages, r.Params = slices.Clone(r.Messages), maps.Clone(r.Params)
	r.Messages[0].Text += padding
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
	const leastContext = 256 // in tokens, so no shorter text is cut
	return len(text) > leastContext && (c.local || strings.HasSuffix(c.host, ":11434"))
}

// checkTextWasRead returns an error if the server embedded only a part of text.
func (c *client) checkTextWasRead(ctx context.Context, text string, tokens int) error {
	const reserved = 2 // places in the context, for the marks of start and end
	if tokens == 0 || (tokens+reserved)%128 > reserved {
		return nil
	}
	longer := 0
	apart(ctx, func(ctx context.Context) { _, longer, _ = c.embedBatch(ctx, []string{text + padding}) })
	if longer > tokens {
		return nil
	}
	return cutError("text", tokens, len(text))
}
