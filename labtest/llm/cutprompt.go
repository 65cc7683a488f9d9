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
	return fmt.Errorf("the server cut the prompt to fit its context, and read only %d tokens of its %d bytes: "+
		"shorten it or raise the context (for Ollama, with OLLAMA_CONTEXT_LENGTH)", tokens, size)
}

func promptSize(r compose.Request) int {
	size := len(r.System)
	for _, m := range r.Messages {
		size += len(m.Text)
	}
	for _, round := range r.Rounds {
		for _, item := range round.Turn {
			size += len(item)
		}
		for _, result := range round.Results {
			size += len(result.Text)
		}
	}
	return size
}

// countLonger returns the server's count for r with a few more words in its
// first message. That model call is no part of what is measured.
func (c *client) countLonger(ctx context.Context, r compose.Request) (tokens int, known bool) {
	if len(r.Messages) == 0 {
		return 0, false
	}
	r.Messages, r.Params = slices.Clone(r.Messages), maps.Clone(r.Params)
	r.Messages[0].Text += strings.Repeat(" .", 8)
	if r.Params["max_completion_tokens"] == nil {
		r.Params["max_tokens"] = 16 // the least that the Responses API takes
	}

	// A scope of its own keeps a missing recording from counting against the case.
	apart, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	call, start := scope.From(ctx), time.Now()
	recorder := trace.Record(scope.New(apart, call.Place()))
	got, err := c.ask(recorder, r)
	call.ExcludeFromMetrics(scope.Excluded{
		TookMS: float64(time.Since(start)) / float64(time.Millisecond),
		Usage:  steps.Usage(recorder.Trace().Usage),
	})
	if err != nil {
		return 0, false
	}
	return got.Usage.In, got.Usage.Known
}
