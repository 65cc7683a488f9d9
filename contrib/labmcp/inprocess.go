package labmcp

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// Server returns the tools of a server in this process. Each case and trial gets
// a session of its own, in which a handler's context has the values of the
// case's, such as its labtest.World. The server gains a middleware that makes a
// handler's panic the error of that case.
func Server(tb testing.TB, server *mcp.Server) []llm.Tool {
	tb.Helper()
	server.AddReceivingMiddleware(recovering)
	s := &sessions{server: server, byCase: map[*scope.Call]*session{}}
	tb.Cleanup(s.close)
	lister, err := s.get(context.Background())
	if err != nil {
		tb.Fatalf("labmcp: connecting to the server: %v", err)
	}
	return list(tb.Context(), tb, lister, s.get)
}

// recovering keeps a panic from ending the test binary: handlers run in
// goroutines of the SDK, where an eval cannot catch it.
func recovering(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (_ mcp.Result, err error) {
		if call := scope.From(ctx); call != nil {
			defer func() {
				if p := recover(); p != nil {
					err = errors.New("the tool panicked")
					call.Invalidate(fmt.Errorf("labmcp: a handler panicked: %v\n\n%s", p, debug.Stack()))
				}
			}()
		}
		return next(ctx, method, req)
	}
}

type sessions struct {
	server *mcp.Server

	mu     sync.Mutex
	byCase map[*scope.Call]*session // nil stands for all that is outside an eval
}

// session is also the context of the server's handlers. No context crosses a
// transport, so it lends them the values of the case's latest tool call.
type session struct {
	context.Context
	latest atomic.Pointer[context.Context]
	client *mcp.ClientSession
}

func (s *session) Value(key any) any { return (*s.latest.Load()).Value(key) }

func (s *sessions) get(ctx context.Context) (*mcp.ClientSession, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner, values := scope.From(ctx), context.WithoutCancel(ctx)
	if known := s.byCase[owner]; known != nil {
		known.latest.Store(&values)
		return known.client, nil
	}
	fresh := &session{Context: context.Background()}
	fresh.latest.Store(&values)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := s.server.Connect(fresh, serverEnd, nil)
	if err == nil {
		fresh.client, err = connect(context.Background(), clientEnd)
	}
	if err != nil {
		return nil, err
	}
	s.byCase[owner] = fresh
	if owner != nil {
		context.AfterFunc(owner, func() { s.end(owner) })
	}
	return fresh.client, nil
}

func (s *sessions) end(owner *scope.Call) {
	s.mu.Lock()
	ended := s.byCase[owner]
	delete(s.byCase, owner)
	s.mu.Unlock()
	if ended != nil {
		_ = ended.client.Close() // which ends the server's side too
	}
}

func (s *sessions) close() {
	s.mu.Lock()
	left := s.byCase
	s.byCase = map[*scope.Call]*session{}
	s.mu.Unlock()
	for _, open := range left {
		_ = open.client.Close()
	}
}
