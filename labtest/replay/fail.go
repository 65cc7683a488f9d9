package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing/iotest"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// A guess is a value that was taken for a credential because of its name.
type guess struct{ name, value string }

// checkGuess refuses to treat two requests as one when all that tells them apart
// is a value that may be no credential, or one that the reply depends on, such
// as a right and a wrong password. The key is what the two would share.
func (t *transport) checkGuess(key any, guesses []guess) error {
	stored, _ := t.guesses.LoadOrStore(key, guesses)
	first, _ := stored.([]guess)
	for i := range min(len(first), len(guesses)) {
		if first[i].name == guesses[i].name && first[i].value != guesses[i].value {
			return fmt.Errorf("replay: two requests differ only in the value of %[1]s, which may be a "+
				"credential: pass replay.Secret(%[1]s) if it is, and replay.Match(%[1]s) if not",
				strconv.Quote(guesses[i].name))
		}
	}
	return nil
}

// invalidate sees that a run does not pass on what an agent makes up when it
// gets one of our errors. Outside a run, the error is the test's own to judge.
func (t *transport) invalidate(ctx context.Context, err error) {
	call := scope.From(ctx)
	switch {
	case call == nil:
		if underWay, _ := scope.Running(t.test); underWay {
			t.stray.CompareAndSwap(nil, &err)
		}
	case errors.Is(err, ErrMiss), errors.As(err, new(unreadable)):
		call.Unrecorded(err)
	default:
		call.Invalidate(err)
	}
}

type deferredKey struct{}

// fail returns err in the way that does least harm to this caller.
func (t *transport) fail(r *request, err error) (*http.Response, error) {
	req := r.http
	if err = r.secrets.ScrubError(err); wire.IsFinal(err) {
		t.invalidate(req.Context(), err)
	}
	safeURL := t.maskText(r.plain.url)
	switch {
	case wire.IsFinal(err) && req.Header.Get("X-Stainless-Retry-Count") != "":
		// The official SDKs retry every transport error, but hand on the error
		// from reading the body of a response that asks for no retry.
		resp := newResponse(http.StatusFailedDependency, io.NopCloser(iotest.ErrReader(err)))
		resp.Header.Set("X-Should-Retry", "false")
		resp.Request = req
		return resp, nil
	case r.secretInURL || safeURL != r.plain.url:
		// An http.Client quotes the last URL that it asked for in its error. So
		// send it on to the URL without the key, and fail there.
		resp := newResponse(http.StatusSeeOther, io.NopCloser(strings.NewReader(err.Error())))
		resp.Header.Set("Location", safeURL)
		resp.Request = req.WithContext(context.WithValue(req.Context(), deferredKey{}, err))
		return resp, nil
	}
	return nil, err
}

// deferredError returns the error that [transport.fail] redirected req to meet, if any.
func deferredError(req *http.Request) error {
	if req.Response == nil || req.Response.Request == nil {
		return nil
	}
	err, _ := req.Response.Request.Context().Value(deferredKey{}).(error)
	return err
}
