package endtoend

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every planted secret has this at both of its ends, so that one which was cut
// before it was masked is found too, if eight bytes of it are left.
const secretMark = "zq9x"

// A planter makes texts with secrets in them. The user's test puts the name of
// the place where it uses a text for the word PLACE.
type planter struct {
	*rand.Rand
	variables []string // as NAME=value
}

func pick[T any](p planter, from ...T) T { return from[p.IntN(len(from))] }

func jsonText(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// secret returns a value that holds one: by its name, or as that of a variable.
func (p planter) secret() any {
	named := fmt.Sprintf("%s-PLACE-%08x-%[1]s", secretMark, p.Uint32())
	_, variable, _ := strings.Cut(pick(p, p.variables...), "=")
	return pick[any](p,
		map[string]any{pick(p,
			"password", "api_key", "apiKey", "client_secret", "access_token", "authorization_token",
			"subject_token", "assertion", "token", "X-Api-Key"): named},
		map[string]any{"headers": map[string]any{"Authorization": "Bearer " + named}},
		map[string]any{"authentication": map[string]any{"key": named}},
		`Get "https://example.com/v1?q=1&`+pick(p, "key", "appid", "api_key")+"="+named+`": EOF`,
		"postgres://ann:"+named+"@example.com/shop",
		"it said "+variable+" twice",
		"https://example.com/?q="+url.QueryEscape(variable),
	)
}

// text returns a secret at a random depth of objects, lists and JSON in strings.
func (p planter) text() string {
	v, quotings := p.secret(), 0
	for range p.IntN(6) {
		switch p.IntN(3) {
		case 0:
			v = map[string]any{"a": strings.Repeat("so ", p.IntN(40)), "data": v}
		case 1:
			v = []any{1, v}
		default:
			if quotings++; quotings < 2 {
				v = jsonText(v)
			}
		}
	}
	text := jsonText(map[string]any{"at": "shown-PLACE", "value": v})
	return pick(p, text, text, "I sent "+text+" and gave up.")
}

func TestNoSecretIsStoredOrPrinted(t *testing.T) {
	p := planter{Rand: rand.New(rand.NewPCG(12, 4))}
	for i, name := range []string{"SHOP_API_KEY", "SHOP_TOKEN", "SHOP_SECRET", "SHOP_PASSWORD"} {
		middle := []string{"-", "/+=", `"&<\`, " é "}[i]
		p.variables = append(p.variables, fmt.Sprintf("%s=%s-variable%s%d-%[2]s", name, secretMark, middle, i))
	}
	texts := make([]string, 60)
	for i := range texts {
		texts[i] = p.text()
	}
	textsFile := filepath.Join(t.TempDir(), "texts.json")
	require.NoError(t, os.WriteFile(textsFile, []byte(jsonText(texts)), 0o644))
	u := userOf(t, "secrets_test.go")

	// Everything printed goes into the module, beside everything stored.
	run := func(log string, words ...string) string {
		env := append([]string{"TEXTS=" + textsFile, "LABTEST_RESULTS=results"}, p.variables...)
		out := u.test(append(env, words...)...)
		require.NotContains(t, out.Stdout+out.Stderr, "build failed")
		u.Write(log, out.Stdout+out.Stderr)
		return out.Stdout
	}
	run("missing.log", "-v")
	recorded := run("record.log", "LABTEST_REPLAY=record", "LABTEST_UPDATE=1", "-json")
	replayed := run("replay.log", "-json")
	assert.NotContains(t, recorded+replayed, "did not see the real output")
	assert.NotContains(t, replayed, "no recording")
	for name, stream := range map[string]string{"record": recorded, "replay": replayed} {
		for _, format := range []string{"text", "json", "markdown", "html", "junit", "csv"} {
			out := u.labreport(stream, "-format", format)
			require.Contains(t, out.Stdout, "TestEval", out.Stderr)
			u.Write(name+"."+format, out.Stdout+out.Stderr)
		}
	}

	leak := regexp.MustCompile(`(?i)` + secretMark + `-[\w-]{3,}|[\w-]{3}-` + secretMark)
	var all strings.Builder
	require.NoError(t, filepath.WalkDir(u.Dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all.Write(data)
		text := path + "\n" + string(data)
		seen := map[string]bool{}
		for _, at := range leak.FindAllStringIndex(text, -1) {
			if place := strings.Split(text[at[0]:at[1]]+"-", "-")[1]; !seen[place] {
				seen[place] = true
				t.Errorf("%s leaks: %q", strings.TrimPrefix(path, u.Dir), text[max(0, at[0]-80):at[1]])
			}
		}
		return err
	}))

	// The texts did get there, so it is the masks that kept the secrets out.
	for _, place := range strings.Fields(`input expected request reply prompt answer arguments result
		toolerror document user turn error panic output scorererror reason gotequal gotjson gottyped
		sessionprompt sessionreply sessionerror scenarioerror scenarionote golden gotassert`) {
		assert.True(t, strings.Contains(all.String(), "shown-"+place), "nothing shows the %s", place)
	}
}
