package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// mode is the value of LABTEST_REPLAY.
type mode string

const (
	modeReplay mode = ""
	modeRecord mode = "record"
	modePrune  mode = "prune"
	modeLive   mode = "live"
)

func (m mode) records() bool { return m == modeRecord || m == modePrune }

type transport struct {
	test   string
	mode   mode
	dir    string
	next   http.RoundTripper
	reader reader
	masker *secret.Masker
	folder *folder

	repeats repeats
	guesses sync.Map              // see [transport.checkGuess]
	stray   atomic.Pointer[error] // see [transport.invalidate]
}

// Offline implements [wire.Offline].
func (t *transport) Offline() bool { return t.mode == modeReplay }

// RoundTrip implements [http.RoundTripper].
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := deferredError(req); err != nil {
		return nil, err
	}
	r, err := t.reader.read(req)
	if err != nil {
		return t.fail(r, wire.Final(fmt.Errorf("replay: %w", err)))
	}
	resp, err := t.answer(r)
	if err != nil {
		return t.fail(r, err)
	}
	resp.Request = req
	return resp, nil
}

// A lookup is one request on its way to a recording.
type lookup struct {
	*request
	call *scope.Call // nil outside an eval
	file *caseFile
	slot slot
	// old is the request's slot in version 1, if the folder has such a recording of it.
	old *slot
	// masked is the request as a file shows it, once [transport.maskRequest] has run.
	masked *requestText
}

func (t *transport) answer(r *request) (*http.Response, error) {
	ctx := r.http.Context()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.mode == modeLive {
		return t.forward(r, func(*response, error) error { return nil })
	}
	l, err := t.locate(r)
	if err != nil {
		return nil, wire.Final(err)
	}
	release, waited := func() {}, time.Duration(0)
	if t.mode.records() {
		if release, waited, err = t.folder.claim(ctx, l); err != nil {
			t.vacate(l)
			return nil, err
		}
	}

	found, err := t.find(l)
	if found == nil && err == nil && t.mode.records() {
		return t.forward(r, func(got *response, whyNot error) error {
			defer release()
			return t.keep(l, got, whyNot)
		})
	}
	release()
	if found == nil && err == nil {
		err = t.miss(l)
	}
	if err != nil {
		t.vacate(l)
		return nil, wire.Final(err)
	}
	return found.serve(ctx, waited, t.mustWait(l.call)), nil
}

// locate works out in which file and slot a request's recording belongs.
func (t *transport) locate(r *request) (*lookup, error) {
	if len(r.vague) > 0 && t.mode.records() {
		if err := t.checkGuess(r.id, r.vague); err != nil {
			return nil, err
		}
	}
	l := &lookup{request: r, call: scope.From(r.http.Context())}
	l.file = t.folder.fileFor(l.call.Place().Case)
	if err := l.file.refresh(); err != nil {
		return nil, err
	}
	id, trial := t.identify(l), l.call.Place().Trial
	l.slot = slot{id, trial, t.repeats.take(series{l.call, id})}
	if oldID := t.folder.version1ID(r); oldID != "" {
		l.old = &slot{oldID, trial, t.repeats.take(series{l.call, version1Series + oldID})}
	}
	return l, nil
}

// identify returns the id under which a request is, or is to be, recorded.
func (t *transport) identify(l *lookup) string {
	if l.file.hasRequest(l.id) {
		return l.id // as a rule, with no search for the values of variables
	}
	masked := t.maskRequest(l)
	id := l.id
	if *masked != l.named {
		id = masked.id()
	}
	if l.file.hasRequest(id) {
		return id
	}
	return cmp.Or(l.file.requestAlike(*masked, t.mode.records()), id)
}

// vacate gives up the repeat numbers of a request that got no reply to keep.
func (t *transport) vacate(l *lookup) {
	t.repeats.vacate(series{l.call, l.slot.id}, l.slot.repeat)
	if l.old != nil {
		t.repeats.vacate(series{l.call, version1Series + l.old.id}, l.old.repeat)
	}
}

// find returns the reply to give, or nil if none is recorded.
func (t *transport) find(l *lookup) (*response, error) {
	old, err := t.folder.loadVersion1(l.old)
	if err != nil || old != nil && t.mode != modePrune {
		return old, err
	}
	if len(l.guessed) > 0 {
		if err := t.checkGuess(fileSlot{l.file, l.slot}, l.guessed); err != nil {
			return nil, err
		}
	}
	if old != nil {
		return old, t.moveOver(l, old)
	}

	e := l.file.use(l.slot)
	if e == nil {
		var from *caseFile
		if e, from = t.folder.ofAnotherCase(l); e == nil {
			return nil, nil
		}
		if !t.mode.records() {
			from.use(l.slot)
		} else if err := t.save(l, t.restore(l, e)); err != nil { // so that each file stands alone
			return nil, err
		}
	}
	return t.restore(l, e), nil
}

// keep records the reply to a request, or else notes why not.
func (t *transport) keep(l *lookup, got *response, whyNot error) (err error) {
	if whyNot == nil {
		err = t.save(l, got)
	} else {
		why := t.masker.Mask(l.secrets.Scrub(whyNot.Error()))
		t.folder.noteUnrecorded(l, t.maskRequest(l), why)
	}
	if whyNot != nil || err != nil {
		t.vacate(l)
	}
	return err
}

func (t *transport) save(l *lookup, got *response) error {
	e, request := t.maskExchange(l, got)
	if err := l.file.add(e, request); err != nil {
		return wire.Final(fmt.Errorf("replay: %w", err))
	}
	t.folder.noteRecorded(l, e)
	return nil
}

// mustWait reports whether waiting is the only way to have a recorded time
// count: a run judges latency, and the request does not say which case it is from.
func (t *transport) mustWait(call *scope.Call) bool {
	if call != nil {
		return false
	}
	_, timed := scope.Running(t.test)
	return timed
}
