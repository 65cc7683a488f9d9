package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/golabtest/go-labtest/scenario"
)

type step struct {
	Tool    string
	Retries uint8
}

type common struct{ Seed int64 }

type config struct {
	Common  common `yaml:",inline"`
	TopK    int    `yaml:"top_k"`
	Model   string
	Heat    *float64
	Strict  bool
	Wait    time.Duration
	Host    netip.Addr
	Steps   []step
	Named   map[string]step
	Extra   any
	Verdict scenario.Verdict
	Ignored int `yaml:"-"`
}

func (c config) RunScenario(context.Context, scenario.Folders) (result, error) {
	return result{Verdict: c.Verdict, Metrics: scenario.Metrics{"top_k": c.TopK},
		Tags: map[string]string{"by": "code", "kept": "yes"}}, nil
}

var registry = scenario.Registry{
	"echo":   scenario.FactoryOf(func(c config) (scenario.Scenario, error) { return c, nil }),
	"refuse": scenario.FactoryOf(func(struct{}) (scenario.Scenario, error) { return nil, errors.New("no index") }),
	"nil":    scenario.FactoryOf(func(struct{}) (scenario.Scenario, error) { return nil, nil }),
	"panic":  scenario.FactoryOf(func(struct{}) (scenario.Scenario, error) { panic("boom") }),
}

func folderWith(tb testing.TB, files map[string]string) string {
	dir := tb.TempDir()
	for name, content := range files {
		require.NoError(tb, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

const whole = `name: Wide net
description: Retrieves more.
factory_id: echo
factory_init: true
init_config:
  top_k: 1e1
  seed: 9007199254740993
  model: 4.10
  heat: 0
  strict: yes
  wait: 1m30s
  host: 127.0.0.1
  steps:
    - &search {tool: search, retries: 2}
    - {<<: *search, tool: read}
  named: {first: *search}
  extra: {any: [thing]}
tags: {by: file, version: 2}
gates:
  - top_k >= 10
`

func TestBlueprintAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole)
	require.NoError(t, err)
	for name, files := range map[string]map[string]string{
		"clean":    {"wide.exp.yaml": whole},
		"yml":      {"wide.exp.yml": whole},
		"capitals": {"wide.EXP.YAML": whole},
		"Windows":  {"wide.exp.yaml": "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n")},
		"UTF-16":   {"wide.exp.yaml": wide},
		"markers":  {"wide.exp.yaml": "# a note\n---\n" + whole + "---\n"},
		"with junk": {"wide.exp.yaml": whole, "._wide.exp.yaml": "\x00",
			"wide.exp.yaml~": "", "prompts.yaml": "a: b", "README.md": ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, files)
			names, err := scenario.Blueprints(dir)
			require.NoError(t, err)
			assert.Equal(t, []string{"wide"}, names)

			var got config
			b, err := scenario.Registry{"echo": scenario.FactoryOf(func(c config) (scenario.Scenario, error) {
				got = c
				return c, nil
			})}.Load(dir, "wide")
			require.NoError(t, err)
			assert.Equal(t, config{
				Common: common{Seed: 1<<53 + 1}, TopK: 10, Model: "4.10",
				Heat: new(0.0), Strict: true, Wait: 90 * time.Second,
				Host: netip.MustParseAddr("127.0.0.1"), Steps: []step{{"search", 2}, {"read", 2}},
				Named: map[string]step{"first": {"search", 2}}, Extra: map[string]any{"any": []any{"thing"}},
			}, got)
			assert.Equal(t, []string{"Wide net", "Retrieves more.", "echo"},
				[]string{b.Name, b.Description, b.FactoryID})
		})
	}
}

func TestRunExperimentSavesTheBlueprintAsRun(t *testing.T) {
	dir := folderWith(t, map[string]string{"wide.exp.yaml": whole})
	out, err := scenario.RunExperiment(t.Context(), registry, dir, "wide", t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, result{
		Metrics: scenario.Metrics{"top_k": 10}, Verdict: pass, VerdictNote: "top_k 10, want >= 10",
		Tags: map[string]string{"by": "file", "version": "2", "kept": "yes"}, Summary: "Retrieves more.",
	}, out.RunResult)

	var saved struct {
		Schema    int
		RunID     string `yaml:"run_id"`
		Scenario  string
		Blueprint string
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, out.Folder, "conclusion", "config.yaml")), &saved))
	assert.Equal(t, 1, saved.Schema)
	assert.Equal(t, filepath.Base(out.Folder), saved.RunID)
	assert.Equal(t, "scenario_test.config", saved.Scenario)
	assert.Equal(t, whole, saved.Blueprint)
}

func TestBlueprintGatesNeverImproveAVerdict(t *testing.T) {
	for _, c := range []struct {
		name  string
		own   scenario.Verdict
		gates string
		want  scenario.Verdict
	}{
		{"no verdict and no gate", "", "", inconclusive},
		{"a gate holds", "", "top_k == 3", pass},
		{"one of two gates fails", "", "top_k == 3, top_k > 3", fail},
		{"an unknown metric", "", "typo > 0", inconclusive},
		{"a pass alone", pass, "", pass},
		{"a gate fails a pass", pass, "top_k > 3", fail},
		{"an unknown metric doubts a pass", pass, "typo > 0", inconclusive},
		{"a failure stays", fail, "top_k == 3", fail},
		{"a doubt stays", inconclusive, "top_k == 3", inconclusive},
		{"an unknown verdict", "good", "top_k == 3", inconclusive},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := fmt.Sprintf("factory_id: echo\ninit_config: {top_k: 3, verdict: %q}\ngates: [%s]", c.own, c.gates)
			dir := folderWith(t, map[string]string{"a.exp.yaml": plan})
			out, err := scenario.RunExperiment(t.Context(), registry, dir, "a", t.TempDir())
			require.NoError(t, err)
			assert.Equal(t, c.want, out.Verdict)
		})
	}
}

func TestFactoryWithDefaultsAndAnUnjudgedBuilder(t *testing.T) {
	dir := folderWith(t,
		map[string]string{"a.exp.yaml": "factory_id: own\ninit_config: {model: m}\ngates: [top_k == 5]"})
	own := scenario.Registry{"own": func(decode func(any) error) (scenario.Scenario, error) {
		c := config{TopK: 5}
		err := decode(&c)
		return returning(scenario.NewBuilder().Set("top_k", c.TopK).Finalize(), nil), err
	}}
	out, err := scenario.RunExperiment(t.Context(), own, dir, "a", t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, pass, out.Verdict)
}

// words reads itself from a node of version 3 of the YAML library.
type words []string

func (w *words) UnmarshalYAML(n *yaml.Node) error {
	*w = strings.Fields(n.Value)
	return nil
}

func TestAConfigMayReadItsOwnNodes(t *testing.T) {
	var got struct {
		Stop  words
		Later yaml.Node
	}
	own := scenario.Registry{"own": func(decode func(any) error) (scenario.Scenario, error) {
		return config{}, decode(&got)
	}}
	dir := folderWith(t, map[string]string{"a.exp.yaml": "factory_id: own\ninit_config: {stop: a b, later: [c]}"})
	_, err := own.Load(dir, "a")
	require.NoError(t, err)
	assert.Equal(t, words{"a", "b"}, got.Stop)
	assert.Equal(t, yaml.SequenceNode, got.Later.Kind)
}

func TestBadBlueprints(t *testing.T) {
	const echo, with = "factory_id: echo\n", "factory_id: echo\ninit_config:\n  "
	bomb := with + "extra:\n    - &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("    - &a%d [*a%d, *a%d]\n", i+1, i, i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"empty":      {"", `: want keys and values`},
		"a list":     {"- a", `:1: want keys and values`},
		"no factory": {"name: a", `: factory_id is missing: the registry has echo, nil, panic, refuse`},
		"an unknown factory": {
			"name: a\nfactory_id: ecco", `:2: unknown factory_id "ecco": the registry has echo, nil, panic, refuse`,
		},
		"a factory that refuses": {"factory_id: refuse", `:1: factory "refuse": no index`},
		"a nil scenario":         {"factory_id: nil", `:1: factory "nil" returned a nil scenario`},
		"a panic":                {"factory_id: panic", `:1: factory "panic" panicked: boom`},
		"factory_init is false":  {echo + "factory_init: false", `:2: factory_init is false`},
		"no boolean":             {echo + "factory_init: maybe", `:2: factory_init: want true or false, found "maybe"`},
		"an unknown key": {
			echo + "gate: []",
			`:2: unknown key "gate" ` +
				`(known keys: description, factory_id, factory_init, gates, init_config, name, tags)`,
		},
		"text for a list":      {echo + "gates: score > 1", `:2: gates: want a list, found "score > 1"`},
		"a bad rule":           {echo + "gates:\n- a > 1\n- a = 1", `:4: bad rule "a = 1"`},
		"an empty rule":        {echo + "gates:\n-\n- a > 1", `:3: gates[0] is empty`},
		"a mapping for a rule": {echo + "gates:\n- score: 1", `:3: gates[0]: want text, found keys and values`},
		"a key twice":          {echo + "gates: []\ngates: [a > 1]", `:3: the key "gates" was already given in line 2`},
		"a list for tags":      {echo + "tags: [a]", `:2: tags: want keys and values, found a list`},
		"a number for keys":    {echo + "init_config: 3", `:2: init_config: want keys and values, found "3"`},
		"two documents":        {echo + "---\n" + echo, `:3: a second YAML document`},
		"a tab": {
			echo + "tags:\n\ta: b",
			`:3: found character that cannot start any token (line 3 is indented with a tab: use spaces)`,
		},
		"a fence": {
			"```yaml\n" + echo + "```", `: found character that cannot start any token (line 1 is a Markdown fence`,
		},
		"a no-break space": {
			"name:\u00a0a\n" + echo,
			`:2: mapping values are not allowed in this context (line 1 has a no-break space`,
		},
		"a quoted number": {
			with + `top_k: "3"`,
			`:3: init_config.top_k: want a whole number (int), found the text "3": remove the quotes`,
		},
		"a misspelled key": {with + "topk: 3", `:3: unknown key "init_config.topk" (known keys: extra, heat,`},
		"an ignored field": {with + "ignored: 3", `:3: unknown key "init_config.ignored"`},
		"a key inside a list": {
			with + "steps:\n  - toll: a", `:4: unknown key "init_config.steps[0].toll" (known keys: retries, tool)`,
		},
		"a merged key": {with + "named: {a: {<<: {x: 1}}}", `:3: unknown key "init_config.named.a.x"`},
		"a word for a number": {
			with + "top_k: many", `:3: init_config.top_k: want a whole number (int), found "many"`,
		},
		"a fraction":     {with + "top_k: 2.5", `:3: init_config.top_k: want a whole number`},
		"a leading zero": {with + "top_k: 010", `:3: init_config.top_k: YAML reads 010 as octal`},
		"out of range": {
			with + "steps: [{retries: 256}]", `:3: init_config.steps[0].retries: want a whole number (uint8)`,
		},
		"a decimal comma":          {with + "heat: 0,5", `:3: init_config.heat: want a number, found "0,5"`},
		"no unit":                  {with + "wait: 30", `:3: init_config.wait: want a duration, such as 30s`},
		"a type that reads itself": {with + "host: nowhere", `:3: init_config.host: ParseAddr`},
		"a template":               {with + "model: {{name}}", `:3: a key has to be plain text`},
		"an alias in itself":       {with + "extra: &a [*a]", `:3: nested more than 64 levels deep`},
		"deep": {
			with + "extra: " + strings.Repeat("[", 70) + strings.Repeat("]", 70),
			`:3: nested more than 64 levels deep`,
		},
		"too deep to parse": {with + "extra: " + strings.Repeat("[", 500_000), `:3: exceeded max depth`},
		"long aliases": {
			with + "extra: [&a " + strings.Repeat("x", 100_000) + strings.Repeat(", *a", 20) + "]",
			`:3: over the limit of`,
		},
		"a large file":          {echo + "#" + strings.Repeat("x", 1<<20), `: the file is over the limit of 1 MiB`},
		"aliases that multiply": {bomb, `: over the limit of 20000 keys and values`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderWith(t, map[string]string{"a.exp.yaml": c.text})
			results := filepath.Join(dir, "results")
			out, err := scenario.RunExperiment(t.Context(), registry, dir, "a", results)
			if c.text != bomb {
				c.want = filepath.Join(dir, "a.exp.yaml") + c.want
			}
			assert.ErrorContains(t, err, c.want)
			assert.Equal(t, inconclusive, out.Verdict)
			assert.NoDirExists(t, results)
		})
	}
}

func TestBadFolders(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"none": {map[string]string{"notes.txt": ""}, "no blueprints in"},
		"one name twice": {
			map[string]string{"a.exp.yaml": whole, "a.exp.yml": whole}, `are both the blueprint "a"`,
		},
		"a forgotten .exp": {map[string]string{"a.exp.yaml": whole, "b.yaml": whole}, "b.yaml looks like"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := scenario.Blueprints(folderWith(t, c.files))
			assert.ErrorContains(t, err, c.want)
		})
	}
	dir := folderWith(t, map[string]string{"a.exp.yaml": whole, "b.exp.yaml": whole})
	_, err := scenario.Blueprints(filepath.Join(dir, "absent"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, err = registry.Load(dir, "../c")
	assert.ErrorContains(t, err, "it has a, b")
}

func FuzzBlueprint(f *testing.F) {
	for _, seed := range []string{whole, "factory_id: echo\n<<: [{gates: [a=1]}]",
		"&a {<<: *a}", "factory_id: !!binary ZWNobw==", "? [a]\n: b\n---\n"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	path := filepath.Join(dir, "a.exp.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		b, err := registry.Load(dir, "a")
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), path+":"), err)
			require.NotContains(t, err.Error(), `"echo" panicked`)
			return
		}
		for _, rule := range b.Gates {
			_, err := scenario.ParseRule(rule)
			require.NoError(t, err)
		}
	})
}
