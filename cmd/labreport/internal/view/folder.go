package view

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/cmd/labreport/internal/combine"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/gotest"
	"github.com/golabtest/go-labtest/cmd/labreport/internal/render/page"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/stream"
)

// silence is how long a stream may go untouched before its go test is taken for
// dead. labreport run touches it every few seconds.
const silence = 15 * time.Second

// A folder holds saved runs. Nothing outside it is read, even through a link.
type folder string

// A saved is a file that may hold a report or a stream.
type saved struct {
	folder folder
	id     string // its path in the folder, with slashes
	size   int64
	when   time.Time
	live   bool // a go test is still writing it
	// version changes whenever reading the file would give something else.
	version string
}

func (f folder) saved(id string, info fs.FileInfo) saved {
	s := saved{folder: f, id: id, size: info.Size(), when: info.ModTime()}
	s.live = path.Base(id) == gotest.StreamFile && time.Since(s.when).Abs() < silence
	if s.version = fmt.Sprint(s.size, "-", s.when.UnixNano()); s.live {
		s.version = fmt.Sprint(s.size) // a touch changes nothing
	}
	// A run's folder is named for its start, which outlasts copying.
	stamp, _, _ := strings.Cut(path.Base(path.Dir(id)), "-")
	if started, err := time.Parse("20060102T150405Z", stamp); err == nil {
		s.when = started
	}
	return s
}

// certain reports whether the file is named as labreport run names its own. Any
// other may be some JSON that a scenario left.
func (s saved) certain() bool {
	return path.Base(s.id) == gotest.ReportFile || path.Base(s.id) == gotest.StreamFile
}

// name is what people know the file by.
func (s saved) name() string {
	if s.certain() && path.Dir(s.id) != "." {
		return path.Dir(s.id)
	}
	return s.id
}

// list returns the files, the newest first, and the folders that cannot be read.
func (f folder) list() (files []saved, warnings []string) {
	found := map[string]bool{}
	_ = fs.WalkDir(os.DirFS(string(f)), ".", func(id string, d fs.DirEntry, err error) error {
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			warnings = append(warnings, err.Error())
		case err != nil:
		case d.IsDir() && id != "." && strings.HasPrefix(d.Name(), "."):
			return fs.SkipDir
		case found[gotest.FinalForm(id)]: // a report sorts before its stream
		case d.Type().IsRegular() && gotest.MayBeARun(id):
			if info, err := d.Info(); err == nil {
				files, found[id] = append(files, f.saved(id, info)), true
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b saved) int { return cmp.Or(b.when.Compare(a.when), cmp.Compare(b.id, a.id)) })
	return files, warnings
}

func (f folder) notFound(id string) error {
	return refuse(http.StatusNotFound, "%s holds no saved run %q", f, id)
}

// find returns the file that an address names.
func (f folder) find(id string) (saved, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return saved{}, f.notFound(id)
	}
	defer root.Close()
	for _, name := range []string{gotest.FinalForm(id), id} {
		info, err := root.Lstat(name)
		if err == nil && fs.ValidPath(id) && gotest.MayBeARun(id) && info.Mode().IsRegular() {
			return f.saved(name, info), nil
		}
	}
	return saved{}, f.notFound(id)
}

// errForeign is the error for a file that never was a saved run.
var errForeign = errors.New("it is no saved run")

// read returns the file's report and its page. The text of cases goes into spool.
func (s saved) read(spool *record.Spool) (*record.Report, func() *page.Page, error) {
	file, err := os.OpenInRoot(string(s.folder), s.id)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var report *record.Report
	unfinished := map[*record.Run]bool{}
	switch {
	case s.live:
		report, err = stream.Follow(file, spool, stream.Watcher{
			Run: func(a *record.Arrival) { unfinished[a.Run] = !a.Ended },
		})
	case s.size == 0:
		err = fmt.Errorf("the file is empty: %w", stream.ErrNoEvents)
	default:
		report, err = stream.Read(file, spool)
	}
	switch {
	case !s.certain() && (errors.Is(err, stream.ErrNoReport) || errors.Is(err, stream.ErrNoEvents)):
		return nil, nil, errForeign
	case err != nil:
		return nil, nil, err
	case s.live:
		return report, func() *page.Page { return page.OfLive(report, unfinished) }, nil
	}
	report = combine.Join([]*record.Report{report}, combine.Options{})
	return report, func() *page.Page { return page.OfReport(report) }, nil
}
