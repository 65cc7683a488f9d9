package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// Main runs a package's tests and then looks for stale files in testdata/golden.
// It returns the exit code, which is 1 if it finds any:
//
//	func TestMain(m *testing.M) { os.Exit(golden.Main(m)) }
//
// A file is stale if its test function is gone from the source, or if its test
// ran to the end without the assertion or the case that the file belongs to. The
// files of a subtest that made no assertion are listed without failing, since a
// skipped subtest cannot be told from a deleted one.
//
// Main prints the command that removes stale files, and removes them itself only
// under labreport update. It does not look at all after a failure, or under -run, -skip, -short,
// LABTEST_SHARD or LABTEST_RESUME.
func Main(m interface{ Run() int }) int {
	dir, err := locate(autoDir) // before a test can leave the package's folder
	if code := m.Run(); code != 0 || partial() {
		return code
	}
	var found findings
	if err == nil {
		found, err = findStale(dir)
	}
	if err != nil {
		fmt.Printf("golden: cannot look for stale files: %s\n", safetext.Line(err.Error()))
		return 1
	}
	if len(found.doubtful) > 0 {
		fmt.Printf("golden: not used, so stale unless their subtests were skipped:\n%s\n", removal(found.doubtful))
	}
	if env, _ := settings.Read(); env.UpdateGoldens && env.UpdateBaseline {
		found.stale = slices.DeleteFunc(found.stale, remove)
	}
	if len(found.stale) > 0 {
		fmt.Printf("FAIL: golden: no test uses these files any more; in %s, remove them with:\n%s\n",
			safetext.Line(filepath.Dir(dir.root)), removal(found.stale))
		return 1
	}
	return 0
}

// remove removes a stale file, and reports whether it could.
func remove(f file) bool {
	if f.statInside() != nil || os.Remove(f.path()) != nil {
		return false
	}
	fmt.Println(record.GoldenRemoved + safetext.Line(f.String()))
	return true
}

func partial() bool {
	env, err := settings.Read()
	return err != nil || env.Shards > 1 || env.Resume != "" ||
		settings.Flag("test.run") != "" || settings.Flag("test.skip") != "" || settings.Flag("test.short") == "true"
}

func removal(files []file) string {
	words := []string{"\trm"}
	for _, f := range files {
		words = append(words, safetext.Shell(safetext.Line(f.String())))
	}
	return strings.Join(words, " \\\n\t\t")
}

type findings struct{ stale, doubtful []file }

// layout matches the names that this package makes, and captures the test, the
// subtest and a Scorer's folder. Digits follow the extension of a temporary file
// that an interrupted update left behind.
var layout = regexp.MustCompile(
	`^(` + autoDir + `/[\w-]*\+[0-9a-f]{10})(/[\w.+-]+?)??(?:@\d+)?(\.cases/[\w.+-]+)?\.golden\d*$`,
)

func findStale(dir file) (found findings, err error) {
	declared, err := declaredTests(filepath.Dir(dir.root))
	if err != nil {
		return found, err
	}
	ledger.Lock()
	defer ledger.Unlock()
	used := func(f file) *use { return ledger.files[strings.ToLower(f.path())] }
	active := map[string]bool{} // tests with an assertion in themselves or a subtest
	for _, t := range ledger.tests {
		top, _, _ := strings.Cut(t.tb.Name(), "/")
		active[stem(top)] = true
	}
	err = fs.WalkDir(os.DirFS(dir.root), dir.name, func(name string, entry fs.DirEntry, err error) error {
		f, m := file{dir.root, name}, layout.FindStringSubmatch(name)
		if err != nil || entry.IsDir() || m == nil || used(f) != nil {
			return err
		}
		top, owner := m[1], ledger.tests[m[1]+m[2]]
		folder := used(file{dir.root, path.Dir(name)})
		switch {
		case owner == nil && len(declared) > 0 && !declared[top] && folder == nil:
			found.stale = append(found.stale, f)
		case owner == nil && active[top] && m[2] != "":
			found.doubtful = append(found.doubtful, f)
		case owner == nil || owner.tb.Skipped():
		case m[3] == "" || folder == nil || folder.listed:
			found.stale = append(found.stale, f)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, f := range found.stale {
		content, _ := f.read()
		found.stale = append(found.stale, f.attachments(content)...)
	}
	return found, err
}

var function = regexp.MustCompile(`func\s+([\pL\pN_]+)\s*\(`)

// declaredTests returns the stems of the functions in a folder's test files. It
// reads the source, not the binary, to see tests behind build constraints too.
func declaredTests(dir string) (map[string]bool, error) {
	source := os.DirFS(dir)
	names, err := fs.Glob(source, "*_test.go")
	if err != nil {
		return nil, err
	}
	declared := map[string]bool{}
	for _, name := range names {
		text, err := fs.ReadFile(source, name)
		if err != nil {
			return nil, err
		}
		for _, m := range function.FindAllSubmatch(text, -1) {
			declared[stem(string(m[1]))] = true
		}
	}
	return declared, nil
}
