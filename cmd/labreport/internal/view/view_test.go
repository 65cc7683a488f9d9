package view_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/testkit/streamtest"
)

const (
	badges    = `class="badge \w+">([A-Z]+)<`
	fileNames = `class="file">([^<]*)<`
)

func TestADamagedRunIsListedAndHidesNoOther(t *testing.T) {
	d := newDesk(t)
	folder := func(day int) string { return fmt.Sprintf("202611%02dT120000.000000Z-abcdefgh", day) }
	d.save(folder(9)+"/report.json", sample.FailedGate(t))
	d.save(folder(9)+"/failures.json", sample.FailedGate(t))
	whole := d.read("results/" + folder(9) + "/report.json")
	d.write("results/"+folder(9)+"/stream.jsonl", "passed over, as its report is beside it")
	damaged := map[int]string{8: whole[:len(whole)/2], 7: "", 6: "\x00\x00junk", 5: `{"schema":99,"runs":[]}`}
	for day, text := range damaged {
		d.write("results/"+folder(day)+"/report.json", text)
	}
	d.save(folder(4)+"/report.json", sample.Comparison(t))
	d.write("results/"+folder(4)+"/metrics/hits.json", `{"hits":3}`)

	html := d.list("/")
	assert.Equal(t, []string{"FAIL", "DAMAGED", "DAMAGED", "DAMAGED", "DAMAGED", "PASS"}, matches(badges, html))
	assert.Contains(t, html, "cut short")
	assert.Contains(t, html, "install a newer labreport")
	opened := d.send(http.MethodGet, "/run?id="+folder(8)+"/report.json", "")
	assert.Equal(t, http.StatusUnprocessableEntity, opened.Code)
	assert.Contains(t, opened.Body.String(), "is damaged")

	d.write("results/"+folder(8)+"/report.json", whole)
	assert.Equal(t, "FAIL", matches(badges, d.list("/"))[1], "a mended file is read again")
}

func TestTheListHasPagesOfRunsAlone(t *testing.T) {
	d := newDesk(t)
	assert.Contains(t, d.get("/"), "No run is saved here yet")
	runs := []*record.Run{sample.Eval(t, record.Plan{}, record.Passed)}
	for i := range 60 {
		folder := fmt.Sprintf("20261103T1200%02d.000000Z-a", i)
		d.save(folder+"/report.json", runs)
		d.write("results/"+folder+"/settings.json", `{"a":1}`)
	}
	for !strings.Contains(d.list("/?page=2")+d.list("/"), "1–50 of 60") { // until the other files are known
	}
	assert.Len(t, matches(fileNames, d.list("/")), 50)
	last := matches(fileNames, d.list("/?page=99"))
	require.Len(t, last, 10)
	assert.Equal(t, "20261103T120000.000000Z-a", last[9])
}

func TestARunIsFollowedUntilItEndsOrDies(t *testing.T) {
	d := newDesk(t)
	const address = "/run?id=a/stream.jsonl"
	lines := strings.SplitAfter(streamtest.Of(streamtest.Run("TestBot", "pwpppppp")), "\n")
	d.write("results/a/stream.jsonl", strings.Join(lines[:len(lines)/2], "")+`{"Time":"20`)

	html := d.get(address)
	assert.Equal(t, []string{"RUNNING"}, matches(badges, html))
	assert.Regexp(t, `\d of 8 trials`, html)
	assert.NotContains(t, html, "cut short")
	assert.Equal(t, []string{"RUNNING"}, matches(badges, d.list("/")))
	assert.Equal(t, http.StatusNoContent, d.send(http.MethodGet, address+"&unless="+d.version(address), "").Code)
	assert.Equal(t, http.StatusConflict, d.send(http.MethodGet, "/queue?id=a/stream.jsonl&section=TestBot", "").Code)

	long := time.Now().Add(-time.Minute)
	require.NoError(t, os.Chtimes(d.path("results/a/stream.jsonl"), long, long))
	assert.Equal(t, []string{"INCONCLUSIVE"}, matches(badges, d.list("/")), "its go test was killed")

	d.save("a/report.json", sample.FailedGate(t))
	assert.Equal(t, []string{"FAIL"}, matches(badges, d.get(address)), "the address now leads to the report")
}

func TestOnlyItsOwnPagesAreAnswered(t *testing.T) {
	d := newDesk(t)
	d.save("a.json", sample.FailedGate(t))
	const get, post, refused = http.MethodGet, http.MethodPost, http.StatusForbidden
	link := []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}
	for name, c := range map[string]struct {
		method  string
		headers []string
		want    int
	}{
		"its own page":               {post, []string{"Origin", "http://127.0.0.1:7000"}, http.StatusOK},
		"localhost through a tunnel": {get, []string{"Host", "LocalHost:9000"}, http.StatusOK},
		"a link that is followed":    {get, link, http.StatusOK},
		"another host name":          {get, []string{"Host", "example.com:7000"}, refused},
		"a name that starts alike":   {get, []string{"Host", "localhost.example.com"}, refused},
		"no host name":               {get, []string{"Host", ""}, refused},
		"another site's read":        {get, []string{"Origin", "http://example.com"}, refused},
		"another site's image":       {get, []string{"Sec-Fetch-Site", "cross-site"}, refused},
		"another port's script":      {get, []string{"Sec-Fetch-Site", "same-site"}, refused},
		"another port's write":       {post, []string{"Origin", "http://127.0.0.1:7001"}, refused},
		"a file's write":             {post, []string{"Origin", "null"}, refused},
		"another site's form":        {post, link, refused},
		"a form of an old browser":   {post, []string{"Content-Type", "text/plain"}, refused},
	} {
		t.Run(name, func(t *testing.T) {
			target := map[string]string{get: "/run?id=a.json", post: "/case?id=a.json"}[c.method]
			body := fmt.Sprintf(`{"section":"TestSupportBot","case":"abroad-teapot","name":%q}`, name)
			w := d.send(c.method, target, body, c.headers...)
			assert.Equal(t, c.want, w.Code)
			assert.Contains(t, w.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'")
			written := strings.Contains(d.read("bot/testdata/TestSupportBot-cases.jsonl"), name)
			assert.Equal(t, c.method == post && c.want == http.StatusOK, written)
		})
	}
}

func TestOnlySavedRunsInTheFolderAreRead(t *testing.T) {
	d := newDesk(t)
	d.save("../outside/report.json", sample.FailedGate(t))
	d.save("notes.txt", sample.FailedGate(t))
	d.write("results/keys.json", "hunter2")
	_ = os.Symlink(d.path("outside/report.json"), d.path("results/link.json")) // else the file is missing
	_ = os.Symlink(d.path("outside"), d.path("results/linked"))
	for name, id := range map[string]string{
		"the parent": "../outside/report.json", "an absolute path": d.path("outside/report.json"),
		"a link": "link.json", "a linked folder": "linked/report.json",
		"another extension": "notes.txt", "other text": "keys.json", "nothing": "",
	} {
		w := d.send(http.MethodGet, "/run?id="+url.QueryEscape(id), "")
		assert.Equal(t, http.StatusNotFound, w.Code, name)
		assert.NotContains(t, w.Body.String(), "hunter2", name)
	}
	assert.Empty(t, matches(fileNames, d.list("/")))
}

func TestHostileTextOpensNoElement(t *testing.T) {
	d := newDesk(t)
	d.save("a.json", sample.Nasty(t).Runs)
	for _, html := range []string{
		d.list("/"), d.get("/run?id=a.json"), d.get("/diff?old=a.json&new=a.json"),
		d.send(http.MethodGet, "/run?id="+url.QueryEscape(sample.Hostile), "").Body.String(),
	} {
		assert.Contains(t, html, "pwned")
		assert.Empty(t, matches(`(.{0,40}(<img|<!--|[\x00\x1b\x{202e}]|ZgotmplZ))`, html))
	}
}

// Under -race, this shows that no page changes the reports that all of them share.
func TestPagesAreServedAtOnce(t *testing.T) {
	d := newDesk(t)
	d.save("a.json", sample.FailedGate(t))
	d.save("b.json", sample.Concluded(sample.Shop(t, record.Plan{Name: "TestSupportBot", Agent: "bot"}, 2, 0.05, 350)))
	var all sync.WaitGroup
	for range 3 {
		for _, target := range []string{
			"/", "/run?id=a.json", "/diff?old=a.json&new=b.json", "/diff?old=b.json&new=a.json",
			"/rows?id=a.json&section=TestSupportBot&name=abroad-teapot",
			"/search?id=b.json&section=TestSupportBot&q=norway", "/queue?id=a.json&section=TestSupportBot",
		} {
			all.Go(func() { assert.Equal(t, http.StatusOK, d.send(http.MethodGet, target, "").Code, target) })
		}
	}
	all.Wait()
}
