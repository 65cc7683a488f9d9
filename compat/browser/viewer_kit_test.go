package browser

import (
	"bufio"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/sample"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
	"github.com/golabtest/go-labtest/internal/testkit"
)

var built struct {
	sync.Mutex
	dir string // removed by TestMain
}

// labreport returns the path of the command, which is built once for all tests.
func labreport(t *testing.T) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.dir == "" {
		path := testkit.Labreport(t)
		// Beside the test's own folders, which go when it ends.
		built.dir = filepath.Dir(filepath.Dir(path)) + "-labreport"
		require.NoError(t, os.Rename(filepath.Dir(path), built.dir))
	}
	return filepath.Join(built.dir, "labreport.exe")
}

// A viewer is a real labreport view, in a module of a user's.
type viewer struct {
	*testkit.Module
	t       *testing.T
	cmd     *exec.Cmd
	address string
}

// shopModule returns the module that the sample runs claim to be from.
func shopModule(t *testing.T) *testkit.Module {
	return testkit.NewModule(t, map[string]string{"go.mod": "module example.com/shop\n", "bot/bot.go": "package bot\n"})
}

func startViewer(t *testing.T, m *testkit.Module, args ...string) *viewer {
	t.Helper()
	v := &viewer{Module: m, t: t, cmd: m.Command(append([]string{labreport(t), "view"}, args...)...)}
	out, err := v.cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, v.cmd.Start())
	t.Cleanup(v.kill)
	first, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/\n$`, first)
	v.address = strings.TrimSpace(first)
	return v
}

func (v *viewer) kill() {
	_ = v.cmd.Process.Kill() // it may be dead already
	_ = v.cmd.Wait()
}

// again starts a viewer on the port of one that was killed.
func (v *viewer) again() *viewer {
	address, err := url.Parse(v.address)
	require.NoError(v.t, err)
	return startViewer(v.t, v.Module, "-port", address.Port())
}

func (v *viewer) save(folder string, report *record.Report) {
	v.Write("results/"+folder+"/report.json", sample.Rendered(v.t, stream.WriteReport, report))
}

// open shows one of the viewer's pages in a new tab.
func (v *viewer) open(path string) *tab {
	v.t.Helper()
	p := openAddress(v.t, v.address)
	if path != "" {
		p.do(chromedp.Navigate(v.address + path))
		p.settle()
	}
	return p
}

// viewRuns opens a report of runs in a viewer of its own.
func viewRuns(t *testing.T, runs []*record.Run) (*viewer, *tab) {
	t.Helper()
	v := startViewer(t, shopModule(t))
	v.save("a", sample.Report(runs))
	return v, v.open("run?id=a/report.json")
}

// follow clicks a link or a button, and waits for the page that it leads to.
func (p *tab) follow(selector, path string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
	p.until(`location.pathname == %q && document.readyState == "complete"`, path)
	p.settle()
}
