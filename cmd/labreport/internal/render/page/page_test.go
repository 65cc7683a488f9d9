package page_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/history"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/scenario"
)

// How the pages look and behave is tested in a browser, in compat/browser.

func TestHostileTextOpensNoElement(t *testing.T) {
	past := sample.History()
	s, h := &past.Series[0], sample.Hostile
	past.Warnings, s.Warnings = []string{h}, []string{h}
	s.Name, s.Agent, s.Package, s.Metric, s.ByTag[0].Value = h, h, h, h, h
	s.Points[0] = history.Point{
		File: h, Commit: h, Verdict: sample.Hostile, Note: h, Value: new(1.0), Tags: map[string]string{h: h},
	}
	loose := regexp.MustCompile(`.{0,40}(<img|<!--|[\x00\x1b\x16\x{202e}]|ZgotmplZ)`)
	for name, html := range map[string]string{
		"report":  sample.Rendered(t, page.Report, sample.Nasty(t)),
		"diff":    sample.Rendered(t, page.Diff, sample.NastyDiff(t)),
		"history": sample.Rendered(t, page.History, past),
	} {
		assert.Contains(t, html, "pwned", name)
		assert.Empty(t, loose.FindAllString(html, 3), name)
		assert.True(t, utf8.ValidString(html), name)
		assert.Equal(t, strings.Count(html, "<script"), strings.Count(html, "</script"), name)
	}
}

func TestOnlyImagesWithinTheFolderAreEmbedded(t *testing.T) {
	runs := sample.Scenario(t)
	r := runs[0]
	picture, err := os.ReadFile(filepath.Join(r.Folder, "images", "hits.png"))
	require.NoError(t, err)
	outside := filepath.Join(t.TempDir(), "outside.png")
	up, err := filepath.Rel(r.Folder, outside)
	require.NoError(t, err)
	huge := bytes.Clone(picture) // its header claims 30,000 pixels each way
	binary.BigEndian.PutUint64(huge[16:], 30_000<<32|30_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	require.NoError(t, os.WriteFile(outside, picture, 0o644))
	for name, data := range map[string]string{
		"secret.png": "password", "page.svg": "<html/>",
		"long.png": string(picture) + strings.Repeat(" ", 4<<20), "huge.png": string(huge),
		"plot.SVG": `<?xml version="1.0"?>` +
			`<svg xmlns="http://www.w3.org/2000/svg"><rect width="1" height="1"/></svg>`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(r.Folder, name), []byte(data), 0o644))
	}
	require.NoError(t, os.Mkdir(filepath.Join(r.Folder, "folder.png"), 0o755))
	_ = os.Symlink(outside, filepath.Join(r.Folder, "link.png")) // where there are no links, the file is missing

	const unread = "is not shown: it cannot be read"
	for name, want := range map[string]string{
		"images/hits.png": `src="data:image/png;base64,`,
		"plot.SVG":        `src="data:image/svg&#43;xml;base64,`,
		"secret.png":      "it is no PNG", "page.svg": "it is no PNG",
		"long.png": "over 4 MiB", "huge.png": "50 million pixels",
		outside: unread, filepath.ToSlash(up): unread,
		"link.png": unread, "folder.png": unread, "missing.png": unread,
	} {
		r.Files = []string{name}
		html := sample.Rendered(t, page.Report, sample.Report(runs))
		assert.True(t, strings.Contains(html, want), "%s: no %q", name, want)
		assert.Equal(t, strings.HasPrefix(want, "src"), strings.Contains(html, "<img"), name)
	}

	big := append(picture, make([]byte, 3<<20)...)
	require.NoError(t, os.WriteFile(filepath.Join(r.Folder, "big.png"), big, 0o644))
	r.Files = strings.Fields(strings.Repeat("big.png ", 9))
	html := sample.Rendered(t, page.Report, sample.Report(runs))
	assert.Equal(t, 5, strings.Count(html, "<img"), "16 MiB in all")
}

// endless gives every call a long output without keeping any.
type endless string

func (e endless) Detail(o *record.Outcome) record.Detail {
	return record.Detail{Input: "question " + o.Name, Actual: string(e)}
}

func large(tb testing.TB, cases, bytes int) *record.Report {
	plan := record.Plan{Name: "TestLarge", Rules: []string{"score >= 0.5"}}
	r := sample.Run(tb, plan, cases, func(i int) record.Case {
		if i%100 == 99 {
			return sample.Call(strconv.Itoa(i), record.Wrong)
		}
		return sample.Call(strconv.Itoa(i), record.Passed)
	})
	r.Details = endless("start " + strings.Repeat("x", bytes) + " end")
	return sample.Report(sample.Concluded(r))
}

func TestLongOutputsShareABudget(t *testing.T) {
	html := sample.Rendered(t, page.Report, large(t, 1000, 150_000))
	assert.Less(t, len(html), 50<<20)

	_, data, _ := strings.Cut(html, `data-cases="TestLarge">`)
	var table struct {
		Rows []struct {
			Input  string
			Trials []struct {
				Actual  string
				Clipped bool
			}
		}
	}
	require.NoError(t, json.NewDecoder(strings.NewReader(data)).Decode(&table))
	require.Len(t, table.Rows, 1000, "no case is dropped")
	assert.Equal(t, 990, strings.Count(html, `"clipped":true`))
	assert.Equal(t, "question 0", table.Rows[0].Input, "a short text stays whole")
	assert.Regexp(t, `^start x+ \[\.\.\. \d+ bytes \.\.\.\] x+ end$`, table.Rows[0].Trials[0].Actual)
	assert.Len(t, table.Rows[99].Trials[0].Actual, 150_010, "a wrong case gets more room")
	assert.False(t, table.Rows[99].Trials[0].Clipped)
}

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAnyNumberIsDrawnWithinItsPlot(t *testing.T) {
	place := regexp.MustCompile(` (?:c?[xy][12]?|width)="([^"]*)%"`)
	edges := rapid.SampledFrom([]float64{0, 1, math.MaxFloat64, 5e-324, math.Inf(1), math.NaN()})
	odd := rapid.OneOf(rapid.Float64(), rapid.Float64Range(-2, 2), edges)
	rapid.Check(t, func(rt *rapid.T) {
		x := func() float64 { return odd.Draw(rt, "x") }
		finite := func() float64 { return rapid.Float64().Draw(rt, "finite") } // as JSON holds
		metric := rapid.SampledFrom([]string{"score", "latency_p95_ms", "diff", "other"}).Draw(rt, "metric")
		r := sample.Eval(t, record.Plan{}, record.Passed, record.Wrong, record.Passed)
		r.Cases[0].LatencyMS, r.Cases[1].LatencyMS, r.Metrics[metric] = finite(), finite(), x()
		r.Worst = map[string]float64{metric: finite()}
		in := &record.Interval{Low: finite(), High: finite()}
		r.Gates = []record.Gate{{
			Verdict: scenario.Fail, Metric: metric, Op: ">=", Want: new(x()), Value: new(x()), Interval: in,
		}}
		points := []history.Point{{Value: new(finite()), Interval: in}, {Value: new(finite())}}
		past := &history.History{Series: []history.Series{{Metric: metric, Points: points}}}

		html := sample.Rendered(t, page.Report, sample.Report([]*record.Run{r})) +
			sample.Rendered(t, page.History, past)
		for _, m := range place.FindAllStringSubmatch(html, -1) {
			if p, err := strconv.ParseFloat(m[1], 64); err != nil || !(p >= 0 && p <= 100) {
				rt.Fatalf("%s is off the plot", m[0])
			}
		}
	})
}

func BenchmarkReport(b *testing.B) {
	for _, cases := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			r := large(b, cases, 300)
			for b.Loop() {
				require.NoError(b, page.Report(io.Discard, r))
			}
			b.ReportMetric(float64(len(sample.Rendered(b, page.Report, r))), "page-bytes")
		})
	}
}
