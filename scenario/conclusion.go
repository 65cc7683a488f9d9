package scenario

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/internal/values/plainjson"
)

// schema is the version of the files that this package writes.
const schema = 1

func foldersIn(dir string) Folders {
	in := func(name string) string { return filepath.Join(dir, name) }
	return Folders{in("metrics"), in("datasets"), in("images"), in("other"), in("conclusion")}
}

// prepare writes a conclusion before the scenario starts. A process that is killed
// then still leaves one, and a full disk shows before anything is paid for.
func prepare(dir string, f Folders, s Scenario) error {
	for _, folder := range []string{f.Metrics, f.Datasets, f.Images, f.Other, f.Conclusion} {
		if err := os.Mkdir(folder, 0o755); err != nil {
			return err
		}
	}
	if err := saveConfig(f, filepath.Base(dir), s); err != nil {
		return err
	}
	return saveResult(f, NewBuilder().MarkInconclusive("the run has started and not ended").Finalize())
}

// saveConfig names the scenario but leaves out its fields, which may hold keys.
func saveConfig(f Folders, id string, s Scenario) error {
	config := struct {
		Schema        int       `yaml:"schema"`
		RunID         string    `yaml:"run_id"`
		Started       time.Time `yaml:"started"`
		Scenario      string    `yaml:"scenario"`
		BlueprintFile string    `yaml:"blueprint_file,omitempty"`
		Blueprint     string    `yaml:"blueprint,omitempty"` // its text: decoded, 4.10 would turn into 4.1
	}{Schema: schema, RunID: id, Started: time.Now().UTC()}
	if b, ok := s.(*Blueprint); ok {
		config.BlueprintFile, config.Blueprint, s = b.file, secret.NewMasker().Mask(b.source), b.scenario
	}
	config.Scenario = fmt.Sprintf("%T", s)
	if v := reflect.ValueOf(s); v.Kind() == reflect.Func {
		config.Scenario = runtime.FuncForPC(v.Pointer()).Name()
	}
	data, err := yaml.Marshal(config)
	if err != nil {
		return fmt.Errorf("cannot save the configuration: %w", err)
	}
	return disk.Write(filepath.Join(f.Conclusion, "config.yaml"), data)
}

func saveResult(f Folders, r RunResult) error {
	return saveJSON(filepath.Join(f.Conclusion, "result.json"), struct {
		Schema int `json:"schema"`
		RunResult
	}{schema, deep.MapStrings(r, secret.NewMasker().Mask)})
}

func saveJSON(path string, v any) error {
	// A folder that has gone took the run's other files with it, so it is not made again.
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	text, err := plainjson.Text(v, "  ")
	if err != nil {
		return err
	}
	return disk.Write(path, []byte(text+"\n"))
}

// filesIn lists what it can read of a run's files.
func filesIn(dir string) (files []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if name, _ := filepath.Rel(dir, path); err == nil && !entry.IsDir() && name != ignoreFile {
			files = append(files, filepath.ToSlash(name))
		}
		return nil
	})
	return files
}
