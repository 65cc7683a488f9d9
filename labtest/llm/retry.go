package llm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// maxWait is the longest Retry-After that is waited for. Limits by the minute
// ask for less, and a test cannot sit out a limit by the day.
const maxWait = 2 * time.Minute

// persist repeats attempt until it succeeds or is not worth repeating. It also
// reports whether every later call would fail the same way.
func (c *client) persist(ctx context.Context, attempt func() error) (hopeless bool, err error) {
	pauses := backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: 15 * time.Second}
	var failures, stalls int // errors other than 429; 429s since any call last got through
	served, since := c.throttle.served.Load(), time.Now()
	for attempts := 1; ; attempts++ {
		err := c.admit(ctx, attempt)
		if err == nil {
			return false, nil
		}
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if retry, hopeless, why := c.diagnose(err); !retry {
			return hopeless, why
		}
		if now := c.throttle.served.Load(); now != served {
			served, since, stalls = now, time.Now(), 0
		}
		if overloaded(err) {
			stalls++
		} else {
			failures++
		}
		// A server that has answered before may be sitting out a limit by the minute.
		stalled := stalls > 2*c.retries
		if failures > c.retries || stalled && (served == 0 || time.Since(since) > time.Minute) || attempts > 10*c.retries {
			if attempts > 1 {
				err = fmt.Errorf("gave up after %d attempts: %w", attempts, err)
			}
			return c.retries > 0 && stalled || served == 0 && unreachable(err), err
		}

		pause := pauses.NextBackOff()
		if e, ok := errors.AsType[*serverError](err); ok && e.wait > 0 {
			pause = e.wait + rand.N(e.wait/4+1)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false, fmt.Errorf("%w while waiting to try again after: %w", ctx.Err(), err)
		}
	}
}

// admit makes an attempt once the limits allow it.
func (c *client) admit(ctx context.Context, attempt func() error) error {
	if err := c.throttle.enter(ctx); err != nil {
		return err
	}
	err := errAbandoned // stands if a transport panics
	defer func() { c.throttle.leave(err == nil, overloaded(err)) }()
	if c.rate != nil {
		if err := c.rate.Wait(ctx); err != nil {
			return wire.Final(fmt.Errorf("llm.RateLimit leaves no time for this call: lower the concurrency or raise the time-out: %w", err))
		}
	}
	err = attempt()
	return err
}

// diagnose decides what follows from a failed attempt, and words the error if it is the last.
func (c *client) diagnose(err error) (retry, hopeless bool, why error) {
	e, fromServer := errors.AsType[*serverError](err)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.Is(err, http.ErrSchemeMismatch):
		return false, true, err
	case !fromServer:
		return !wire.IsFinal(err), false, err
	case e.wrongKey() && len(c.secrets) == 0:
		return false, true, fmt.Errorf("no API key is set: set %s or use llm.APIKey: %w", c.keyVariable, err)
	case e.wrongKey():
		return false, true, fmt.Errorf("the API key was refused: check %s or llm.APIKey: %w", c.keyVariable, err)
	case e.outOfQuota():
		return false, true, fmt.Errorf("the quota or credit is exhausted: %w", err)
	case e.passing() && e.wait > maxWait:
		return false, true, fmt.Errorf("the server asks for a wait of %v, and the limit is %v: %w", e.wait.Round(time.Second), maxWait, err)
	case e.status == http.StatusForbidden, e.status == http.StatusNotFound:
		// Once a call has got through, these concern one request, not the key, the model or the URL.
		return false, c.throttle.served.Load() == 0, err
	}
	return e.passing(), false, err
}

func overloaded(err error) bool {
	e, ok := errors.AsType[*serverError](err)
	return ok && e.status == http.StatusTooManyRequests
}

func unreachable(err error) bool {
	e, ok := errors.AsType[*net.OpError](err)
	return ok && e.Op == "dial"
}
