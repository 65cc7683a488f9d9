package llm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// client is a model on a server, in any of the APIs.
type client struct {
	api         dialect.API
	model       string
	keyVariable string

	// What the options set.
	base       string
	key, token string
	header     http.Header
	params     map[string]any
	http       http.Client
	stream     bool
	price      *journal.Price
	retries    int
	maxSteps   int
	oneTool    bool
	rate       *rate.Limiter
	broken     error // why no model call can be made

	url, host string
	local     bool   // the server is on loopback
	id        string // see [scope.ModelMade]
	secrets   secret.Values

	memory memory

	// What it has learnt of the server.
	throttle throttle
	avoided  atomic.Uint32 // a compose.Feature
}

// configure applies the options, and then lets authorize set the provider's headers.
func (c *client) configure(path string, opts []Option, authorize func(http.Header)) *client {
	c.header, c.params, c.retries, c.maxSteps = http.Header{}, map[string]any{}, 4, 20
	c.http.Transport = wire.Transport
	c.key, c.token = strings.TrimSpace(c.key), strings.TrimSpace(c.token)
	for _, opt := range opts {
		opt(c)
	}
	if c.model == "" {
		c.misuse("the model's name is empty")
	}

	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	authorize(header)
	maps.Copy(header, c.header)
	c.header = header
	for name, values := range header {
		if strings.ContainsFunc(values[0], func(r rune) bool { return r < ' ' || r == 0x7f }) {
			c.misuse("the header %s holds a line break or another control character", name)
		}
	}

	policy := c.http.CheckRedirect
	c.http.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if err := wire.Redirect(next, via); err != nil || policy == nil {
			return err
		}
		return policy(next, via)
	}
	if t, ok := c.http.Transport.(wire.Offline); ok && t.Offline() {
		c.rate = nil
	}

	base, err := url.Parse(strings.TrimSpace(c.base))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The URL is not shown, because it may hold a key.
		c.misuse("the base URL is not of the form http://host:port/path or https://host/path")
		return c
	}
	c.secrets = wire.Credentials(header, base)
	c.secrets.AddPath(base.Path, secret.Environment())
	c.url, c.host = base.JoinPath(path).String(), base.Host
	secret.Note(c.secrets...)
	c.local = net.ParseIP(base.Hostname()).IsLoopback() || base.Hostname() == "localhost"
	c.id = c.identify(base)
	scope.ModelMade(c.id)
	return c
}

// identify returns a digest of the settings that can change an answer.
func (c *client) identify(base *url.URL) string {
	server := "" // a test's own server has a new port in each run
	if !c.local {
		server = base.Host + c.secrets.Scrub(base.JoinPath("/").Path)
	}
	header := c.header.Clone()
	maps.DeleteFunc(header, func(name string, _ []string) bool { return secret.IsHeader(name) })
	return digest(c.api, c.model, server, header, c.params, c.stream, c.maxSteps, c.oneTool)
}

// digest returns a short name for the values, the same in every process.
func digest(values ...any) string {
	data, _ := json.Marshal(values) // a client whose options are not JSON answers nothing
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Format keeps the key out of a log that prints the model.
func (c *client) Format(f fmt.State, _ rune) {
	fmt.Fprint(f, c.model)
	if c.host != "" {
		fmt.Fprint(f, " at "+c.host)
	}
}

// blame names the model in an error, and stops the run if that is hopeless.
func (c *client) blame(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("llm: %v: %w", c, err)
	if errors.As(err, new(hopeless)) {
		return abortRun(ctx, err)
	}
	return err
}

func abortRun(ctx context.Context, err error) error {
	scope.From(ctx).AbortRun(err)
	return err
}

// quote fits a server's text into an error. Credentials are masked first,
// because a clipped key would no longer be found.
func (c *client) quote(text string) string { return excerpt(c.secrets.Scrub(text)) }
