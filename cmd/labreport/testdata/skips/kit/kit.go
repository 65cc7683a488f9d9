// Package kit is a team's own helper round labtest.
package kit

import (
	"context"
	"testing"

	"github.com/golabtest/go-labtest/labtest"
)

var Cases = labtest.Cases{{Name: "a", Input: "a", Expected: "a"}}

func Echo(_ context.Context, in string) (string, error) { return in, nil }

func Check(t *testing.T) *labtest.Report { return labtest.Eval(t, Echo, Cases, nil) }

func NeedKey(t testing.TB) { t.Skip("no key") }
