// Package observe reports model traffic, in the neutral form of package
// dialect, to the journal of a call. It imports no net/http.
package observe

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// NoReply is the error of a model call that was still under way when its
// journal was read.
const NoReply = "the reply had not come when the agent's call ended"

type watchedKey struct{}

// Watch returns the context for sending the request that e reports, so that no
// transport underneath reports it again.
func Watch(ctx context.Context, e *journal.Entry) context.Context {
	return context.WithValue(e.Within(ctx), watchedKey{}, true)
}

// Wanted reports whether a request with this context is in an eval, and is not
// being reported already.
func Wanted(ctx context.Context) bool {
	return journal.From(ctx) != nil && ctx.Value(watchedKey{}) == nil
}

// ReadRequest is [dialect.ReadRequest] for one of the requests that share a pool.
// It keeps body, which the caller must not change.
func ReadRequest(pool *journal.Pool, api dialect.API, body []byte) (dialect.Request, error) {
	earlier, _ := pool.Latest.Load().(*dialect.Bookmark)
	request, mark, err := dialect.ReadRequestAfter(earlier, api, body)
	pool.Latest.Store(mark)
	return request, err
}

// Asked returns the model call that r starts.
func Asked(pool *journal.Pool, r dialect.Request) journal.Call {
	c := journal.Call{Tools: r.Tools, Previous: r.Previous}
	if r.Messages != nil {
		c.Messages = pool.Keep(r.Messages)
	}
	return c
}

// Answered returns c with its reply.
func Answered(c journal.Call, r dialect.Reply) *journal.Call {
	c.ID, c.Model, c.Reasoning, c.Finish, c.Tokens = r.ID, r.Model, r.Reasoning, r.Finish, r.Usage
	if r.Begun || r.Ending.Whole() || r.Refusal != "" {
		c.Reply = &journal.Message{Role: journal.Assistant, Text: cmp.Or(r.Text, r.Refusal), ToolCalls: r.ToolCalls}
	}
	return &c
}

// A Call is one attempt of package llm at a model call. Outside an eval it is
// nil, on which every method is harmless.
type Call struct {
	ctx     context.Context //nolint:containedctx // it names the journals, and outlives no call
	request func() (model string, asked journal.Call)

	mu                     sync.Mutex
	start, firstToken, end time.Duration
	reply                  dialect.Reply
	fault                  string
	billed                 bool
}

// ModelCall reports an attempt that starts now, and returns the context to send
// it with. The caller must not change body. A nil price is the run's for the model.
func ModelCall(ctx context.Context, api dialect.API, body []byte, price *journal.Price) (context.Context, *Call) {
	if journal.From(ctx) == nil {
		return ctx, nil
	}
	pool := journal.PoolOf(ctx)
	c := &Call{ctx: ctx, start: journal.Now(), fault: NoReply, billed: true}
	c.request = sync.OnceValues(func() (string, journal.Call) {
		request, _ := ReadRequest(pool, api, body) // the usage counts even so
		asked := Asked(pool, request)
		asked.Price = price
		return request.Model, asked
	})
	journal.Holding(ctx, len(body))
	return Watch(ctx, journal.Add(ctx, c)), c
}

// FirstToken reports that the first token of the reply has just come.
func (c *Call) FirstToken() {
	if c == nil {
		return
	}
	journal.FirstToken(c.ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.firstToken = cmp.Or(c.firstToken, journal.Now())
}

// End reports as much of the reply as came, and why the attempt failed if it
// did. Billed says that the model may have run.
func (c *Call) End(reply dialect.Reply, err error, billed bool) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.end, c.reply, c.fault, c.billed = journal.Now(), reply, "", billed
	if err != nil {
		c.fault, c.reply.ToolCalls = err.Error(), nil // none of them will be run
	}
}

// Report implements [journal.Reporter].
func (c *Call) Report() journal.Report {
	model, asked := c.request()
	c.mu.Lock()
	defer c.mu.Unlock()
	asked.Billed = c.billed
	return journal.Report{
		Step:   steps.Step{Kind: steps.Model, Name: cmp.Or(model, c.reply.Model), Error: c.fault},
		Source: journal.Client, Call: Answered(asked, c.reply),
		Start: c.start, FirstToken: c.firstToken, End: c.end,
	}
}

// Spent reports what package llm spent on work that is no step, such as embeddings.
func Spent(ctx context.Context, model string, usage dialect.Usage, price *journal.Price) {
	journal.Add(ctx, &journal.Report{
		Step: steps.Step{Name: model}, Source: journal.Client,
		Call: &journal.Call{Tokens: usage, Billed: true, Price: price},
	})
}

// Tool reports a tool call that package llm starts to run now. It returns the
// context for the tool, and the function that ends it.
func Tool(ctx context.Context, call dialect.ToolCall) (context.Context, func(result string, err error)) {
	ctx, timed := journal.Begin(ctx, journal.Report{
		Step:   steps.Step{Kind: steps.Tool, Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}"), NoResult: true},
		Source: journal.Client, CallID: call.ID,
	})
	return ctx, func(result string, err error) {
		var fault string
		if err != nil {
			fault = cmp.Or(err.Error(), "an error with no message")
		}
		timed.Finish(func(r *journal.Report) { r.Result, r.Error, r.NoResult = result, fault, false })
	}
}
