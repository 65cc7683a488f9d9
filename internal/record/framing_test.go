package record

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/scenario"
)

func sampleCases(sizes ...int) []Case {
	dice := rand.NewChaCha8([32]byte{})
	var cases []Case
	for i, size := range sizes {
		noise := make([]byte, size)
		_, _ = dice.Read(noise)
		c := Case{
			Outcome{Name: "c\x16\xff", Index: i, Trial: i % 3, Status: Status(i % 5),
				Score: float64(i%3) / 2, Answered: i%2 == 0, LatencyMS: 1.234567, Fingerprint: 1 << 63},
			Detail{Input: string(noise), Actual: " trailing\u00a0", Source: "a.csv:2"},
		}
		if i%3 == 0 {
			c.Expected = c.Actual
		}
		if i%2 == 1 {
			c.Extra = Extra{Tags: map[string]string{"k": "v"},
				Usage: &Usage{TokensIn: 3, HasTokens: true}, Readable: new(i%4 == 1), Baseline: new(0.0)}
			c.Steps = []steps.Step{{Kind: steps.Tool, Name: "search", Arguments: `{"q":1}`}}
		}
		cases = append(cases, c)
	}
	return cases
}

func frames(t testing.TB, name string, cases []Case) (values []string) {
	run := &Run{Plan: Plan{Name: name, Kind: Eval, Planned: len(cases)}}
	w, err := NewWriter(run, func(key, value string) {
		assert.LessOrEqual(t, len(name)+len(key)+len(value), 4082, "go test would drop it")
		values = append(values, value)
	})
	require.NoError(t, err)
	for i := range cases {
		w.Case(&cases[i])
	}
	run.Verdict = scenario.Pass
	require.NoError(t, w.Close(run))
	return values
}

func receive(t testing.TB, values []string) (a *Arrival, whole bool) {
	spool := new(Spool)
	t.Cleanup(spool.Close)
	r, damaged := NewReader(spool), false
	for _, value := range values {
		got, err := r.Frame([]byte(value))
		if damaged = damaged || err != nil; err == nil {
			a = got
		}
	}
	require.NoError(t, spool.Err())
	return a, a != nil && a.Ended && !a.Lost && !damaged
}

func TestCasesArriveWholeAtAnySizeAndWithAnyBytes(t *testing.T) {
	cases := sampleCases(0, 1, 2900, 2950, 3000, 100, 7, spoolMemory+1, 5, 1<<20)
	for _, name := range []string{"T", strings.Repeat("n", MaxTestName)} {
		a, whole := receive(t, frames(t, name, cases))
		require.True(t, whole)
		assert.Equal(t, scenario.Pass, a.Run.Verdict)
		require.Len(t, a.Run.Cases, len(cases))
		for i, want := range cases {
			got := a.Run.Case(i)
			got.at, got.size = 0, 0
			require.True(t, assert.ObjectsAreEqual(want, got), "case %d", i)
		}
	}
	_, err := NewWriter(&Run{Plan: Plan{Name: strings.Repeat("n", MaxTestName+1)}}, nil)
	assert.ErrorContains(t, err, "shorten")
}

func TestAnyLossIsNoticed(t *testing.T) {
	cases := sampleCases(10, 2000, 9000, 2000, 2000, 10)
	values := frames(t, "T", cases)
	for i := range values {
		flipped := []byte(values[i])
		flipped[len(flipped)/2] ^= 1
		for fault, changed := range map[string][]string{
			"lost":     slices.Delete(slices.Clone(values), i, i+1),
			"cut":      values[:i],
			"repeated": slices.Insert(slices.Clone(values), i, values[i]),
			"damaged":  slices.Replace(slices.Clone(values), i, i+1, string(flipped)),
			"clipped":  slices.Replace(slices.Clone(values), i, i+1, values[i][:len(values[i])-4]),
		} {
			a, whole := receive(t, changed)
			assert.False(t, whole, "frame %d %s", i, fault)
			if fault == "lost" {
				assert.GreaterOrEqual(t, len(a.Run.Cases), len(cases)-2, "only the batch of frame %d may be lost", i)
			}
		}
	}
}

// FuzzFrame seals its input with a right checksum, so as to reach the decoders.
func FuzzFrame(f *testing.F) {
	for _, value := range frames(f, "T", sampleCases(3, 4)) {
		frame, _ := frameText.DecodeString(value)
		f.Add(frame[headerSize:])
	}
	f.Fuzz(func(t *testing.T, batch []byte) {
		frame := append(make([]byte, headerSize), batch...)
		frame[headerSize-1] = firstMark | lastMark
		binary.LittleEndian.PutUint32(frame, crc32.Checksum(frame[4:], crcTable))
		a, _ := receive(t, []string{frameText.EncodeToString(frame), string(batch)})
		for i := range a.Run.Cases {
			c := a.Run.Case(i)
			assert.True(t, c.Score >= 0 && c.Score <= 1 && c.Index >= 0 && c.Status.String() != "")
		}
	})
}

// A field that plain forgets would be dropped from every case that has only it.
