package browser

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// peakMB returns the most memory that the viewer has had.
func (v *viewer) peakMB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", v.cmd.Process.Pid))
	require.NoError(v.t, err)
	kb, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(v.t, err)
	return kb / 1000
}

// The times are logged, and the memory is asserted.
func TestAThousandSavedRuns(t *testing.T) {
	m := shopModule(t)
	folder := func(i int) string {
		return sample.Started.Add(time.Duration(i)*time.Minute).Format("20060102T150405.000000Z") + "-a"
	}
	small := sample.Rendered(t, stream.WriteReport, sample.Report(sample.FailedGate(t)))
	for i := range 999 {
		m.Write("results/"+folder(i)+"/report.json", small)
	}
	filler, plan := strings.Repeat("some words of an answer ", 12), record.Plan{Name: "TestLarge"}
	large := sample.Rendered(t, stream.WriteReport, sample.Report(sample.Concluded(
		sample.Run(t, plan, 100_000, func(i int) record.Case {
			c := sample.Call(fmt.Sprint("case-", i), []record.Status{pass, pass, pass, wrong}[i%4])
			c.Actual, c.Tags = filler+c.Actual, map[string]string{"topic": fmt.Sprint(i % 7)}
			return c
		}))))
	m.Write("results/"+folder(999)+"/report.json", large)
	t.Logf("the large report has %d MB", len(large)/1e6)

	v := startViewer(t, m)
	p := openAddress(t, v.address+"review") // an error page, which reads nothing
	p.address = v.address
	p.heard()
	timed := func(what, path, selector, text string) {
		began := time.Now()
		p.do(chromedp.Navigate(v.address + path))
		p.shows(selector, text)
		t.Logf("%s: %d ms, %d MB", what, time.Since(began).Milliseconds(), v.peakMB())
	}
	largeCase := "run?id=" + folder(999) + "/report.json#TestLarge?case=case-99998"
	timed("the list", "", pager, "1–50 of 1,000")
	p.shows(".saved", "TestLarge")
	timed("a case of the large run", largeCase, ".opened", "question case-99998")
	timed("the last page of the list", "?page=20", pager, "951–1,000")
	smallCase := "run?id=" + folder(0) + "/report.json#TestSupportBot?case=abroad-teapot"
	timed("a case of a small run", smallCase, ".opened", "Norway")
	timed("a search of the large run", "run?id="+folder(999)+"/report.json#TestLarge?q=case-7777", pager, "of 11")
	timed("its review", "review?section=TestLarge&id="+folder(999)+"/report.json", ".told", "100,000 outputs left")
	assert.Less(t, v.peakMB(), 300)

	v.kill()
	v = v.again()
	timed("a case of the large run, as the first request", largeCase, ".opened", "question case-99998")
}
