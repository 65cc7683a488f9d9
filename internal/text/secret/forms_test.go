package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/text/secret"
)

func TestANameNeedNotStandBeforeAColon(t *testing.T) {
	mask := func(text string) string { return secret.Replace(text, secret.Names(nil).Find(text)) }
	for name, form := range map[string]string{
		"a list of headers":  `[{"name":"Authorization","value":"Bearer @"}]`,
		"the same, escaped":  `"[{\"name\": \"DB_PASSWORD\", \"value\": \"@\"}]"`,
		"a list in YAML":     "- name: DB_PASSWORD\n  value: @\n",
		"XML":                `<user>ann</user><password>@</password>`,
		"SOAP":               `<wsse:Password Type="text">@</wsse:Password>`,
		"a changed password": `{"password":{"new":"@"}}`,
		"a command":          `vault login --token @ --quiet`,
		"a quoted option":    `{"command":"psql --db-password \"@\" shop"}`,
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, strings.Replace(form, "@", secret.Mask, 1),
				mask(strings.Replace(form, "@", "k3Jd81mQz0Pw", 1)))
		})
	}
	for _, text := range []string{
		`{"name":"colour","value":"k3Jd81mQz0Pw"}`, `log in with <password> and <b>go</b>`, `{"new":"k3Jd81mQz0Pw"}`,
		`the --password option is needed`, `--token --verbose2`, `--token $GH_TOKEN`, `--commit k3Jd81mQz0Pw`,
	} {
		assert.Equal(t, text, mask(text))
	}
}
