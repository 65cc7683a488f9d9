package scenario

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Folders holds the absolute paths of one run's folders, all of which exist
// when its scenario starts: results/{run_id}/metrics and so on.
type Folders struct {
	Metrics    string // series of numbers, as a [Tracker] saves them
	Datasets   string // data that the run made or used
	Images     string
	Other      string
	Conclusion string // gets the result and the configuration as run
}

// NewRunFolder makes an empty folder for one run inside results, and returns its
// absolute path. Its name is the run id, as in 20270102T150405.123456Z-k3vq7hxa.
// Ids sort by time and never collide, in one process or across many.
//
// Git does not see the run. A results folder that is new or empty gets a
// .gitignore; in one that holds other things, only the run's folder does.
func NewRunFolder(results string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(results, newRunID()))
	if err == nil {
		err = makeIgnored(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a folder for the run in %s: %w", results, err)
	}
	return dir, nil
}

// makeIgnored makes the folder of a run, and hides it from Git.
func makeIgnored(dir string) error {
	results := filepath.Dir(dir)
	if err := os.MkdirAll(results, 0o755); err != nil {
		return err
	}
	if others, err := os.ReadDir(results); err == nil && len(others) == 0 {
		if err := ignoreAll(results); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if rules, _ := os.ReadFile(filepath.Join(results, ignoreFile)); strings.TrimSpace(string(rules)) != "*" {
		return ignoreAll(dir)
	}
	return nil
}

const ignoreFile = ".gitignore"

func ignoreAll(dir string) error {
	return os.WriteFile(filepath.Join(dir, ignoreFile), []byte("*\n"), 0o644)
}

// lastRun keeps the ids of one process in order on a clock with coarse ticks.
var lastRun struct {
	sync.Mutex
	micros int64
}

func newRunID() string {
	lastRun.Lock()
	defer lastRun.Unlock()
	lastRun.micros = max(lastRun.micros+1, time.Now().UnixMicro())
	return time.UnixMicro(lastRun.micros).UTC().Format("20060102T150405.000000Z-") + strings.ToLower(rand.Text()[:8])
}
