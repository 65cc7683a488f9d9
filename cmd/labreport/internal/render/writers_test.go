package render_test

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
)

var errFull = errors.New("the disk is full")

// disk takes so many bytes and no more.
type disk int

func (d *disk) Write(p []byte) (int, error) {
	if *d -= disk(len(p)); *d < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func keepsItsContract[T any](t *testing.T, formats render.Formats[T], v *T) {
	t.Helper()
	first := map[string]string{}
	for _, f := range formats {
		first[f.Name] = sample.Rendered(t, f.Write, v)
	}
	for _, f := range formats {
		whole := first[f.Name]
		assert.True(t, whole == sample.Rendered(t, f.Write, v), "%s differs the second time", f.Name)
		for _, room := range []int{0, len(whole) / 2, len(whole) - 1} {
			assert.ErrorIs(t, f.Write(new(disk(room)), v), errFull, "%s with room for %d bytes", f.Name, room)
		}
		assert.NoError(t, f.Write(io.Discard, new(T)), "%s of nothing", f.Name)
	}
}

func TestFormatsAreRepeatableAndReportAFailedWrite(t *testing.T) {
	bare := []*record.Run{{}}
	runs := slices.Concat(sample.Comparison(t), sample.Conversations(t), sample.Scenario(t), sample.Nasty(t).Runs, bare)
	keepsItsContract(t, render.Reports, sample.Report(runs))
	keepsItsContract(t, render.Diffs, sample.Regression(t))
	keepsItsContract(t, render.Histories, sample.History())
}

// bulky makes each case's text anew, as a spool does, and notes the most memory
// that is in use meanwhile.
type bulky struct{ peak uint64 }

func (b *bulky) Detail(o *record.Outcome) record.Detail {
	if o.Index%50 == 49 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		b.peak = max(b.peak, m.HeapAlloc)
	}
	return record.Detail{Actual: strings.Repeat("word ", 30_000)}
}

func TestNoFormatKeepsTheOutputsInMemory(t *testing.T) {
	const cases = 400
	r := sample.Concluded(sample.Run(t, record.Plan{}, cases, func(i int) record.Case {
		return sample.Call(strconv.Itoa(i), record.Wrong)
	}))
	for _, name := range []string{"html", "csv"} { // the others read only the worst cases
		f, _ := render.Reports.Named(name)
		details := &bulky{}
		r[0].Details = details
		assert.NoError(t, f.Write(io.Discard, sample.Report(r)))
		assert.Positive(t, details.peak, name)
		assert.Less(t, details.peak, uint64(cases*25_000), name)
	}
}
