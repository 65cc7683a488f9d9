package secret_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/text/secret"
)

func quote(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func maskNamed(text string) string { return secret.Replace(text, secret.Names(nil).Find(text)) }

// In each row, § stands for the credential.
var named = map[string]string{
	"password":             `{"user":"ann","password":"§"}`,
	"deep in a list":       `{"mcp_servers":[{"authorization_token": "§"}]}`,
	"header in JSON":       `{"tools":[{"headers":{"Authorization":"Bearer §"}}]}`,
	"list of values":       `{"X-Api-Key":["§", "§"]}`,
	"key in a holder":      `{"authentication":{"type":"api_key","key":"§"},"key":"order-1234"}`,
	"assertion":            `{"assertion":"§","subject_token":"§"}`,
	"issued token":         `{"token":"§","data":{"accessToken":"§"}}`,
	"indented":             "{\n  \"client_secret\" :\n    \"§\"\n}",
	"in prose":             `I sent {"api_key": "§"} and it failed.`,
	"cut off":              `{"password":"§`,
	"Python":               `{'password': '§'}`,
	"Go struct":            `{User:ann Password:§}`,
	"Go header":            `map[Authorization:[Bearer §] Accept:[*/*]]`,
	"query":                `Get "https://example.com/v1?q=x&key=§": EOF`,
	"appid":                `https://example.com/weather?appid=§&q=Oslo`,
	"URL in a JSON string": `{"token":"see https://example.com/?api_key=§"}`,
	"user part":            `dial postgres://ann:§@db:5432/shop failed`,
	"header":               "POST /v1\nx-api-key: §\nAccept: */*",
	"curl":                 `curl -H 'Authorization: Bearer §' example.com`,
	"assignment":           `export SHOP_TOKEN=§`,
}

func TestNamedCredentialsAreMaskedAtAnyNesting(t *testing.T) {
	for name, text := range named {
		t.Run(name, func(t *testing.T) {
			text, want := strings.ReplaceAll(text, "§", "s3cr3t-Value"), strings.ReplaceAll(text, "§", secret.Mask)
			for range 4 {
				if got := maskNamed(text); got != want {
					t.Fatalf("got  %s\nwant %s", got, want)
				}
				if again := maskNamed(want); again != want {
					t.Fatalf("masked twice: %s", again)
				}
				text, want = quote(text), quote(want)
			}
		})
	}
}

func TestOddValues(t *testing.T) {
	for name, row := range map[string]struct{ text, want string }{
		"a word":        {`{"password":"swordfish"}`, `{"password":"[redacted]"}`},
		"a number":      {`{"password":123456,"n":1}`, `{"password":"[redacted]","n":1}`},
		"escapes":       {`{"password":"a\"b\\","n":"x"}`, `{"password":"[redacted]","n":"x"}`},
		"Go's %v":       {`map[password:fish has_secret:true]`, `map[password:[redacted] has_secret:true]`},
		"no digit":      {"x-api-key: my-own-key", "x-api-key: [redacted]"},
		"cookies":       {"Cookie: a=b1; c=d2\nHost: x", "Cookie: [redacted]\nHost: x"},
		"generated key": {`{"key":"9f8e7d6c5b4a39281706"}`, `{"key":"[redacted]"}`},
	} {
		t.Run(name, func(t *testing.T) {
			for text, want := range map[string]string{row.text: row.want, quote(row.text): quote(row.want)} {
				if got := maskNamed(text); got != want {
					t.Errorf("got  %s\nwant %s", got, want)
				}
			}
		})
	}
}

var ordinary = map[string]string{
	"limits":      `{"max_tokens":1024,"total_tokens":123456,"ms_to_first_token":1234.5}`,
	"paging":      `{"page_token":"CiAKGjBpNDd2Nmp2Zml2","nextPageToken":"CiAKGjBpNDd2Nmp2Zml2"}`,
	"logprobs":    `[{"token":".getElementById","logprob":-0.1},{"token":" the"}]`,
	"schema":      `{"properties":{"password":{"type":"string","description":"The password"}}}`,
	"flags":       `{"leaked_secret":0.125,"has_password":true,"secret":null,"api_key":""}`,
	"keys":        `{"key":"PROJ-1234","value":"some-thing-1"} https://example.com/?key=color`,
	"thinking":    `{"signature":"EqQBCgIYAhIM1gbcDa9GJwZA2b3hGgxBdjrkzLoky3dl1pk"}`,
	"claims":      `{"assertion":"The sky is blue.","authorization":"approved","cookie":"oat"}`,
	"prose":       "To reset your password: open Settings. The secret: patience. Key: C-sharp-minor.",
	"code":        `password = input("Password: "); api_key=os.environ["KEY"]; token = sha256sum(x)`,
	"variables":   "Client(api_key=settings.API_KEY, password=password) The secret: self-control.",
	"addresses":   "https://example.com:8080/a@b ssh://git@example.com mailto:ann@example.com",
	"a local key": "Run ollama, or anything else.",
}

func TestOrdinaryTextIsLeftAloneWithoutAllocating(t *testing.T) {
	t.Setenv("LOCAL_API_KEY", "ollama")
	t.Setenv("SHOP_API_KEY", "shop-0123456789")
	secret.Note("anything")
	m := secret.NewMasker()
	for name, text := range ordinary {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{text, quote(text)} {
				if got := m.Mask(text); got != text {
					t.Errorf("got  %s\nwant %s", got, text)
				}
			}
			if n := testing.AllocsPerRun(10, func() { m.Mask(text) }); n > 0 {
				t.Errorf("%v allocations", n)
			}
		})
	}
}

func TestVariablesAreMaskedInEveryForm(t *testing.T) {
	const value = `p/w+9 "x"&<é>`
	for _, name := range []string{"A_API_KEY", "A_TOKEN", "A_SECRET", "A_PASSWORD", "PGPASSWORD"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value+"\n")
			m := secret.NewMasker()
			for _, write := range []func(string) string{
				strings.Clone, url.QueryEscape, url.PathEscape, quote,
				func(s string) string { return fmt.Sprintf("%q", quote(s)) },
			} {
				if got := m.Mask(write(value)); strings.Trim(got, `\"`) != secret.Mask {
					t.Errorf("%s became %s", write(value), got)
				}
			}
		})
	}
}

func TestVaguelyNamedVariablesNeedAGeneratedValue(t *testing.T) {
	t.Setenv("OPENAI_KEY", "9f8e7d6c5b4a39281706")
	t.Setenv("SORT_KEY", "created_at")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json")
	got := secret.NewMasker().Mask("9f8e7d6c5b4a39281706 created_at /etc/key.json")
	if want := "[redacted] created_at /etc/key.json"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesOverruleTheBuiltInOnes(t *testing.T) {
	const text = `{"a":{"PIN":"red","password":"blue"}}`
	got := secret.Replace(text, secret.Names{"pin": true, "password": false}.Find(text))
	if want := `{"a":{"PIN":"[redacted]","password":"blue"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMessageLosesThePartsOfWhatItQuotes(t *testing.T) {
	const source = `{"api_key":"abcdefgh-ijklmnop-12","password":"red","colour":"blue"}`
	got := secret.NewMasker().MaskQuoting(`got "abcdefgh-i...nop-12", want "red" or "blue" (red)`, source)
	if want := `got "[redacted]...nop-12", want "[redacted]" or "blue" (red)`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNoteReachesAnEarlierMasker(t *testing.T) {
	m := secret.NewMasker()
	secret.Note("noted-key-1", "key-1-overlaps")
	if got := m.Mask("a noted-key-1-overlaps b"); got != "a [redacted] b" {
		t.Error(got)
	}
}

func FuzzMask(f *testing.F) {
	for _, rows := range []map[string]string{named, ordinary} {
		for _, text := range rows {
			f.Add(strings.ReplaceAll(text, "§", "s3cr3t-Value"))
		}
	}
	f.Add(`secret":`)
	f.Fuzz(func(t *testing.T, text string) {
		q := quote(text)
		for _, text := range []string{text, q, quote(q), `{"a":` + q + `,` + q + `:[` + q + `,1234]}`} {
			if got := maskNamed(text); json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
				t.Errorf("%s became %s, which is not JSON", text, got)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	b.Setenv("SHOP_API_KEY", "shop-0123456789")
	m := secret.NewMasker()
	b.Run("short", func(b *testing.B) {
		for b.Loop() {
			m.Mask("The answer is 42.")
		}
	})
	for name, piece := range map[string]string{
		"JSON": `{"role":"user","content":"Where is my order?"},`, "names": `token:"key=`,
		"backslashes": `\`, "holders": `"auth":{`, "addresses": "a://b:",
	} {
		for _, size := range []int{1e4, 1e6} {
			text := `"token":` + strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					m.Mask(text)
				}
			})
		}
	}
}

func TestAPartThatOverlapsAWholeCredentialIsMasked(t *testing.T) {
	const key = "q7Lm2Xw9Rt4Zc8Vbq7Lm2Xw9Rt"
	if got := secret.NewMasker().MaskQuoting("got "+key+"4Zc8Vb", "api_key="+key); got != "got [redacted]" {
		t.Errorf("a part of the key is left in %q", got)
	}
}
