package labels

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/text/safetext"
)

// DefaultFile is where the labels of a test go until it names a file, from the
// folder of its package.
const DefaultFile = "testdata/labels.jsonl"

// Path returns the label file of a saved run, such that its test finds it. dir is
// any folder of the module that the run came from.
//
// A saved run may come from anywhere, so it is not trusted to have a file made
// outside the module, or in a hidden folder such as .git.
func Path(p *record.Plan, dir string) (string, error) {
	root, module, err := findModule(dir)
	if err != nil {
		return "", err
	}
	path := filepath.FromSlash(cmp.Or(p.Labels, DefaultFile))
	if !filepath.IsAbs(path) {
		within, ok := strings.CutPrefix(p.Package+"/", module+"/")
		folder := filepath.Join(root, filepath.FromSlash(within))
		if _, err := os.Stat(folder); !ok || err != nil {
			return "", fmt.Errorf("the module %s has no package %q: "+
				"to label this run, start in the module that it came from",
				safetext.Line(module), p.Package)
		}
		path = filepath.Join(folder, path)
	}
	inside, err := filepath.Rel(root, path)
	hidden := strings.Contains("/"+filepath.ToSlash(inside), "/.") // as is "..", which leads outside
	if (err != nil || hidden) && !Is(path) {
		return "", fmt.Errorf("%s is hidden or outside the module: "+
			"to keep labels there, make the file with the line %s",
			safetext.Line(path), header)
	}
	return path, nil
}

var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// findModule returns the folder and the path of the module that dir is in.
func findModule(dir string) (root, module string, err error) {
	if root, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	for {
		data, _ := os.ReadFile(filepath.Join(root, "go.mod"))
		if found := moduleLine.FindSubmatch(data); found != nil {
			return root, string(found[1]), nil
		}
		if root == filepath.Dir(root) {
			return "", "", fmt.Errorf("%s is in no Go module, and labels are kept beside the tests: "+
				"start in their module",
				safetext.Line(dir))
		}
		root = filepath.Dir(root)
	}
}
