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

// hopeless marks an error that every later model call would meet too.
type hopeless struct{ error }

func (h hopeless) Unwrap() error { return h.error }

// persist repeats attempt until it succeeds or is not worth repeating.
func (c *client) persist(ctx context.Context, attempt func() error) error {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, MaxInterval: 15 * time.Second,
		Multiplier: 2, RandomizationFactor: 0.25,
	}
	var failures, stalls int // errors other than 429; 429s since any call last got through
	served, since := c.throttle.served.Load(), time.Now()
	for attempts := 1; ; attempts++ {
		err := c.admit(ctx, attempt)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if last := c.diagnose(err); last != nil {
			return last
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
		waitedEnough := stalled && (served == 0 || time.Since(since) > time.Minute)
		if failures > c.retries || waitedEnough || attempts > 10*c.retries {
			if attempts > 1 {
				err = fmt.Errorf("gave up after %d attempts: %w", attempts, err)
			}
			if c.retries > 0 && stalled || served == 0 && unreachable(err) {
				return hopeless{err}
			}
			return err
		}

		pause := pauses.NextBackOff()
		if e, ok := errors.AsType[*serverError](err); ok && e.wait > 0 {
			pause = e.wait + rand.N(e.wait/4+1)
		}
		if sleep(ctx, pause) != nil {
			return fmt.Errorf("%w while waiting to try again after: %w", ctx.Err(), err)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// admit makes an attempt once the limits allow it.
func (c *client) admit(ctx context.Context, attempt func() error) error {
	if err := c.throttle.enter(ctx); err != nil {
		return err
	}
	err := errCut // stands if a transport panics
	defer func() { c.throttle.leave(err == nil, overloaded(err)) }()
	if c.rate != nil {
		if err := c.rate.Wait(ctx); err != nil {
			return wire.Final(fmt.Errorf("llm.RateLimit leaves no time for this model call: "+
				"lower the concurrency or raise the time-out: %w", err))
		}
	}
	err = attempt()
	return err
}

// diagnose returns the error with which to give up after a failed attempt, or
// nil if another attempt may succeed.
func (c *client) diagnose(err error) error {
	stop := func(format string, args ...any) error {
		return hopeless{fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)}
	}
	e, fromServer := errors.AsType[*serverError](err)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)), errors.Is(err, http.ErrSchemeMismatch):
		return hopeless{err}
	case !fromServer && wire.IsFinal(err):
		return err
	case !fromServer:
		return nil
	case e.filtered():
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case e.wrongKey() && len(c.secrets) == 0:
		return stop("no API key is set: set %s or use llm.APIKey", c.keyVariable)
	case e.wrongKey():
		return stop("the API key was refused: check %s or llm.APIKey", c.keyVariable)
	case e.outOfQuota():
		return stop("the quota or credit is exhausted")
	case e.passing() && e.wait > maxWait:
		return stop("the server asks for a wait of %v, and the limit is %v", e.wait.Round(time.Second), maxWait)
	case e.passing():
		return nil
	case e.status == http.StatusForbidden, e.status == http.StatusNotFound:
		// Once a call has got through, these concern one request, not the key, the model or the URL.
		if c.throttle.served.Load() == 0 {
			return hopeless{err}
		}
	}
	return err
}

func overloaded(err error) bool {
	e, ok := errors.AsType[*serverError](err)
	return ok && e.overloaded()
}

func unreachable(err error) bool {
	e, ok := errors.AsType[*net.OpError](err)
	return ok && e.Op == "dial"
}
