package golden_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/scenario"
)

func TestSecretsAreNotSaved(t *testing.T) {
	inNewFolder(t)
	login := func(user, password string) string {
		return fmt.Sprintf(`{"user":%q,"password":%q}`, user, password)
	}
	assert.Empty(t, update(t, text(login("ann", "first-secret"))))
	assert.Empty(t, compare(t, text(login("ann", "other-secret"))))
	assert.Contains(t, compare(t, text(login("bob", "other-secret"))), "+"+login("bob", "[redacted]"))

	run := func(user, update string) scenario.Verdict {
		return eval[string]{answers: map[string]string{"a": login(user, "first-secret")}}.report(t, update).Verdict
	}
	run("ann", "1")
	assert.Equal(t, scenario.Pass, run("ann", ""))
	assert.Equal(t, scenario.Fail, run("bob", ""))
	assert.NotContains(t, fmt.Sprint(tree(t, ".")), "first-secret")

	put(t, "a.golden", login("ann", "first-secret"))
	assert.Empty(t, compare(t, text(login("ann", "first-secret"), named)))
	failure := compare(t, text(login("ann", "other-secret"), named))
	assert.Contains(t, failure, "differs", "a file with no mask is matched exactly")
	assert.NotContains(t, failure, "-secret")
}
