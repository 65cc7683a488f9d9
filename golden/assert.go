package golden

import (
	"errors"
	"fmt"
	"testing"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
)

// Assert fails the test unless got is the text in its golden file. CRLF counts
// as LF and a byte-order mark is ignored; everything else has to match. As with
// tb.Error, the test goes on.
func Assert(tb testing.TB, got string, opts ...Option) {
	tb.Helper()
	assert(tb, opts, verbatim(got), diffText)
}

// Bytes is [Assert] for output that has to match byte for byte.
func Bytes(tb testing.TB, got []byte, opts ...Option) {
	tb.Helper()
	assert(tb, opts, verbatim(string(got)), diffBytes)
}

// Value fails the test unless got, as encoding/json writes it, has the structure
// of the JSON in its golden file. Layout and the order of keys do not matter, and
// fields that JSON leaves out are not compared.
//
// Options given by [Cmp] see two values of got's type if the file and the output
// both decode into it without loss, and otherwise plain maps, slices and float64s.
func Value(tb testing.TB, got any, opts ...Option) {
	tb.Helper()
	var given *options
	render := func(o *options) (string, error) {
		given = o
		return encode(got, o)
	}
	assert(tb, opts, render, func(wantJSON, gotJSON string) string {
		return diffValues(wantJSON, gotJSON, got, given.cmp)
	})
}

// A renderer returns an output as it would be saved.
type renderer func(*options) (string, error)

// A differ describes how two outputs differ, or returns "" if they match.
type differ func(want, got string) string

func verbatim(got string) renderer {
	return func(o *options) (string, error) {
		if len(o.cmp) > 0 {
			return "", errors.New("the Cmp option is for golden.Value: for text, use Scrub")
		}
		return o.scrub(got), nil
	}
}

func assert(tb testing.TB, opts []Option, render renderer, diff differ) {
	tb.Helper()
	written, err := compareOrUpdate(tb, opts, render, diff)
	if err != nil {
		tb.Errorf("golden: %s", safetext.Block(err.Error()))
	} else if written != "" {
		tb.Logf("golden: wrote %s", safetext.Line(written))
		announce(tb, written)
	}
}

// announce tells labreport of a rewritten file, since the test passes without
// having compared it.
func announce(tb testing.TB, file string) {
	tb.Helper()
	switch {
	case !settings.JSON():
	case len(tb.Name()) > record.MaxTestName:
		tb.Errorf("golden: go test -json loses results of a test whose name is over %d bytes: shorten it",
			record.MaxTestName)
	default:
		const room = 500 // a long attribute vanishes
		tb.Attr(record.GoldenKey, safetext.Clip(safetext.Line(file), room))
	}
}

func compareOrUpdate(tb testing.TB, opts []Option, render renderer, diff differ) (written string, err error) {
	if _, ok := tb.(interface{ ScoresACase() }); ok {
		// The run would not know of an update, and would pass whatever it accepted.
		return "", errors.New("inside score.Assert, use golden.Scorer instead")
	}
	s, err := newSite(tb, fileExt, opts)
	if err != nil {
		return "", err
	}
	got, err := render(s.options)
	if err != nil {
		return "", err
	}
	masker := secret.NewMasker()
	want, err := s.expected(s.place, "")
	if err == nil {
		if difference := diff(want, likeGolden(masker, want, got)); difference != "" {
			difference = masker.MaskQuoting(difference, want, got)
			err = fmt.Errorf("the output differs from %s\n%s\naccept it: %s", s.place, difference, s.command(""))
		}
	}
	if !s.update {
		return "", err
	}
	if err == nil {
		return "", reserve(s.place, s.id, want)
	}
	got = saveable(masker, got)
	if err := reserve(s.place, s.id, got); err != nil {
		return "", err
	}
	return s.place.String(), s.place.write(got)
}
